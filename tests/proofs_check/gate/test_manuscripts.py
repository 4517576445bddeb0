import json
from pathlib import Path

import pytest

from proofs_check.cli import exit_status
from proofs_check.manuscript import read_manuscript

PREAMBLE = "\\documentclass{article}\n%check: real x, y\n\\begin{document}\n"
SQUARE = "\\begin{equation}\\label{eq:square} 2xy \\le x^2 + y^2 \\end{equation}\n"
SHIFT = "\\[ x < x + 1 \\]\n"
TIED = """from proofs_check import Section
s = Section("S", vars={"x": "real", "y": "real"})
s.claim("square", "2*x*y <= x**2 + y**2", label="%s")
"""


@pytest.fixture
def failures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def of(body, *arguments):
        Path("main.tex").write_text(PREAMBLE + body + "\\end{document}\n")
        code = exit_status(["gate", *arguments, "--format", "json"])
        found = [f["kind"] for f in json.loads(capsys.readouterr().out)["findings"] if f["fails"]]
        assert code == bool(found)
        return found

    return of


def test_moving_text_passes_and_editing_a_formula_fails(failures):
    assert failures(SQUARE + SHIFT, "main.tex", "--update") == []
    recorded = Path("proofs.lock").read_bytes()
    moved = "New words.\n\n" + SHIFT + "More.\n" + SQUARE.replace("eq:square", "eq:renamed")
    assert failures(moved, "main.tex") == failures(moved, "main.tex", "--update") == []
    assert Path("proofs.lock").read_bytes() == recorded
    assert failures(SQUARE + SHIFT.replace("1", "2"), "main.tex") == ["gone"]


def test_a_paragraph_that_changes_what_is_supposed_passes(failures):
    step = "\\[ p + q = q + p \\]\n"
    assert failures(step, "main.tex", "--update") == []
    assert failures(step + "Later, $p, q \\in \\mathbb{R}^d$.\n", "main.tex") == []
    assert "p is a vector" in next(iter(read_manuscript("main.tex"))).supposed
    assert failures(step.replace("= q", "= 2q"), "main.tex") == ["lead", "gone"]


@pytest.mark.parametrize(("old", "new"), [("p > 1", "p > 2"), ("k = 2", "k = 3")])
def test_editing_the_premise_or_a_definition_of_an_undeclared_step_fails(failures, old, new):
    step = "%check: let k = 2\n\\[ p > 1 \\implies k p > 1 + 0 \\]\n"
    assert failures(step, "main.tex", "--update") == []
    assert failures(step.replace("1 + 0", "1 \\\\ & + 0"), "main.tex") == []
    assert "gone" in failures(step.replace(old, new, 1), "main.tex")


def test_a_tied_claim_fails_when_its_formula_changes(failures):
    Path("claims").mkdir()
    Path("claims/tied.py").write_text(TIED % "../main.tex#eq:square")
    assert failures(SQUARE, "claims", "--update") == []
    assert failures(SHIFT + SQUARE.replace(" \\le", "% why\n\\le"), "claims") == []
    assert failures(SQUARE.replace("2xy", "3xy"), "claims") == ["changed"]
    assert failures(SHIFT, "claims") == failures(SHIFT, "claims", "--update") == ["untied"]


@pytest.mark.parametrize("label", ["eq:square", "other.tex#eq:square"])
def test_a_tie_to_no_manuscript_fails(failures, label):
    Path("tied.py").write_text(TIED % label)
    assert failures(SQUARE, "tied.py") == ["untied"]


POSITIVE = "For $p > 0$ we have \\[ p^2 + 1 > 0 . \\]\n\n"
LARGE = "For $p > 9$ we have \\[ p^2 + 1 > 0 . \\]\n\n"
SLIP = "Expanding, \\[ (p + q)^2 = p^2 + pq + q^2 . \\]\n"


def test_a_premise_in_the_prose_is_gated_even_if_the_proof_does_not_use_it(failures):
    assert failures(POSITIVE, "main.tex", "--update") == []
    assert failures("Here is a remark. " + POSITIVE.replace("we have", "it holds that"), "main.tex") == []
    assert failures(POSITIVE.replace("p > 0", "p>0", 1), "main.tex") == []
    for edited in ("For $p < 0$ we have", "We have", "For $p > 0$ and $p < 1$ we have"):
        assert failures(POSITIVE.replace("For $p > 0$ we have", edited), "main.tex") == ["changed"]


def test_steps_that_read_alike_keep_their_premises_when_they_change_places(failures):
    assert failures(POSITIVE + LARGE, "main.tex", "--update") == []
    assert failures(LARGE + POSITIVE, "main.tex") == []
    assert failures(LARGE + LARGE, "main.tex") == ["changed"]


def test_a_step_that_becomes_a_given_fails(failures):
    step = "\\[ \\int_0^1 h(s) \\, ds \\le 1 . \\]\n"
    assert failures("Hence " + step, "main.tex", "--update") == []
    assert failures("Assume that " + step, "main.tex") == ["changed"]


def test_a_new_lead_fails_and_a_recorded_one_is_an_erratum(failures, capsys):
    assert failures(SLIP, "main.tex") == ["lead"]
    assert failures(SHIFT, "main.tex", "--update") == []
    assert failures(SHIFT + SLIP, "main.tex") == ["lead"]
    assert failures(SHIFT + SLIP, "main.tex", "--update") == failures(SLIP + SHIFT, "main.tex") == []
    exit_status(["gate", "main.tex", "--format", "json"])
    assert [it["kind"] for it in json.loads(capsys.readouterr().out)["findings"]] == [
        "known-erratum",
        "as-recorded",
    ]
    recorded = json.loads(Path("proofs.lock").read_text())
    for record in recorded["claims"].values():
        record.pop("lead", None)
    Path("proofs.lock").write_text(json.dumps(recorded))
    assert failures(SLIP + SHIFT, "main.tex") == ["lead"]


@pytest.fixture
def released(failures):
    """The body of a manuscript, with the baseline that the first release wrote for it in place."""
    folder = Path(__file__).with_name("released")
    Path("proofs.lock").write_bytes((folder / "proofs.lock").read_bytes())
    return (folder / "main.tex").read_text().removeprefix(PREAMBLE).removesuffix("\\end{document}\n")


def test_the_first_release_s_baseline_passes(failures, released, capsys):
    assert failures(released, "main.tex") == []
    exit_status(["gate", "main.tex"])
    assert "to record the premises of each step" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("y^2 + 1", "y^2 + 2", ["gone"]),
        ("%check: trust Markov\n", "", ["defect"]),
        ("\\[ x^2 + y^2", "%check: trust me\n\\[ x^2 + y^2", ["weaker"]),
        ("$p + 1 > p$", "$(p + 1)^2 = p^2 + p + 1$", ["lead"]),
        ("\\end{lemma}", "\\[ p + 2 > p \\]\\end{lemma}", ["unrecorded"]),
    ],
)
def test_it_still_catches_an_edit(failures, released, old, new, expected):
    assert old in released
    assert failures(released.replace(old, new), "main.tex") == expected
