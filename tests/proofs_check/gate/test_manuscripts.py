import json
from pathlib import Path

import pytest

from proofs_check.cli import exit_status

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
    assert failures("Both $p, q \\in \\mathbb{R}^d$.\n" + step, "main.tex") == []
    assert failures(step.replace("= q", "= 2q"), "main.tex") == ["unrecorded", "gone"]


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
