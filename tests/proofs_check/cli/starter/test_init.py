import json
import re
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest

from proofs_check.cli import exit_status
from proofs_check.cli.starter import workflow
from proofs_check.gate.baseline import read_baseline


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_it_adds_to_a_project_and_overwrites_nothing():
    Path("pyproject.toml").write_text("[project]\nname = 'mine'\n")
    assert exit_status(["init"]) == 0
    assert Path("pyproject.toml").read_text() == "[project]\nname = 'mine'\n"
    assert (
        "run: proofs-check gate claims.py --format github" in Path(".github/workflows/proofs.yml").read_text()
    )
    assert 'claim_tests("claims.py")' in Path("test_claims.py").read_text()
    assert {record.status for record in read_baseline(Path("proofs.lock")).values()} == {"proved", "tested"}
    Path("claims.py").write_text("raise SystemExit('this is mine')")
    Path("proofs.lock").unlink()
    before = contents()
    assert exit_status(["init"]) == 0
    assert contents() == before


def test_in_a_repository_the_workflow_is_where_github_looks(capsys):
    Path(".git").mkdir()
    (home := Path(".github/workflows")).mkdir(parents=True)
    (home / "proofs.yml").write_text("mine")
    Path("my paper").mkdir()
    Path("my paper/claims.py").write_text("raise SystemExit('this is mine')")
    for _ in range(2):
        assert exit_status(["init", "my paper"]) == 0
    assert "kept .github/workflows/proofs-2.yml" in capsys.readouterr().out
    assert sorted(Path().rglob("*.yml")) == [home / "proofs-2.yml", home / "proofs.yml"]
    assert (home / "proofs.yml").read_text() == "mine"
    text = (home / "proofs-2.yml").read_text()
    assert 'working-directory: "my paper"\n        run: proofs-check gate --format github' in text
    assert [bool(re.fullmatch("[0-9a-f]{40}", pin)) for pin in re.findall(r"uses: .*@(\S+)", text)] == [
        True
    ] * 2
    assert f"z3-solver=={version('z3-solver')}\n" in text
    assert "ruff" not in text


def test_it_drafts_a_side_file_once():
    Path("main.tex").write_text("Let $\\eta > 0$. \\[ \\eta \\le 2\\eta \\]\n")
    assert exit_status(["init", "main.tex"]) == 0
    assert "% real \\eta" in Path("main.checks").read_text()
    Path("main.checks").write_text("mine")
    assert exit_status(["init", "main.tex"]) == 0
    assert Path("main.checks").read_text() == "mine"


def test_a_missing_manuscript_or_another_file_is_refused():
    Path("notes.txt").touch()
    assert exit_status(["init", "absent.tex"]) == exit_status(["init", "notes.txt"]) == 2
    assert list(contents()) == [Path("notes.txt")]


GIT = {"url": "https://example.org/it.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.parametrize(
    ("origin", "source", "marked"),
    [
        (GIT, "git+https://example.org/it.git@abc", False),
        ({"url": "file:///src/it", "dir_info": {}}, "file:///src/it", True),
        (None, workflow.PLACEHOLDER, True),
    ],
)
def test_the_workflow_never_installs_by_name(monkeypatch, origin, source, marked):
    installed = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(workflow.metadata, "distribution", lambda name: installed)
    found, remark = workflow.install_source()
    assert (found, "REPLACE" in remark) == (source, marked)
