import sys
from importlib.metadata import entry_points

import pytest

from proofs_check.cli import exit_status
from proofs_check.cli.figure import GROUP

PLUGIN = """
def draw(out, *, progress, profile="small"):
    if profile == "huge":
        raise ValueError("that profile is too large")
    progress("counting", 1, 2)
    progress("drawing", 7, 9)
    (out / "mine-summary.csv").write_text(f"profile,score\\n{profile},[red]3\\n")
    return [out / "mine-summary.csv"]
"""


@pytest.fixture(autouse=True)
def installed_plugin(tmp_path, monkeypatch):
    (tmp_path / "my_figure.py").write_text(PLUGIN)
    (record := tmp_path / "mine-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[{GROUP}]\nmine = my_figure:draw\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_anyones_figure_is_drawn_and_its_summary_printed(tmp_path, capsys):
    assert exit_status(["figure", "mine", "--out", "a/b", "--profile", "large"]) == 0
    assert (tmp_path / "a/b/mine-summary.csv").exists()
    printed = capsys.readouterr()
    assert printed.out.split() == ["profile", "score", "large", "[red]3", "wrote", "a/b/mine-summary.csv"]
    assert printed.err == ""


def test_a_terminal_sees_progress(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert exit_status(["figure", "mine"]) == 0
    assert "7/9" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["figure3"], "fashion-mnist, figure2, mine, priming"),
        (["mine", "--no-train"], "does not take --no-train"),
        (["mine", "--profile", "huge"], "too large"),
        (["mine", "--out", "my_figure.py/x"], "my_figure.py is not a folder"),
        (["fashion-mnist", "--data", "nowhere"], "apt-get install dataset-fashion-mnist"),
        (["fashion-mnist", "--profile", "full"], "tiny, quick, paper"),
        (["fashion-mnist", "--no-train"], "no trained network"),
    ],
)
def test_bad_usage_is_explained(arguments, message, capsys):
    assert exit_status(["figure", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_figure2_gets_the_values_of_the_audited_bounds(tmp_path, monkeypatch):
    monkeypatch.setattr("numerics.figures.figure2.figure2", lambda out, **options: options)
    options = entry_points(group=GROUP)["figure2"].load()(tmp_path)
    assert options["lower_bound"] == pytest.approx(2.49133027e-3)
    assert options["upper_bound"] == pytest.approx(3.548e-4, rel=1e-3)
