"""benchmarks/real_papers.py, on a repository made here."""

import hashlib
import importlib
import json
import os
import subprocess
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
MAIN = r"""\documentclass{article}
\input{macros}
\begin{document}
\input{parts/square}
\end{document}
"""
SQUARE = r"""Let $a$ and $b$ be real numbers. Expanding the square gives
\begin{align}
  \both^2 &= (a + b) \cdot (a + b) \\
  &= a^2 + CROSS + b^2.
\end{align}
"""
NAMES = {"repository": "someone/notes", "main": "main.tex", "kind": "factor", "part": "tuning"}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("real_papers")


def git(folder, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    plain = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True, env=plain).strip()


@pytest.fixture
def commit(tmp_path):
    """It supplies a missing factor and moves the display down a line. The macros are behind a link."""
    clone = tmp_path / "someone+notes"
    (clone / "parts").mkdir(parents=True)
    (clone / "main.tex").write_text(MAIN)
    (clone / "parts" / "macros.tex").write_text(r"\newcommand{\both}{(a + b)}")
    (clone / "macros.tex").symlink_to("parts/macros.tex")
    git(clone, "init")
    for text in SQUARE.replace("CROSS", "ab"), "\n" + SQUARE.replace("CROSS", "2ab"):
        (clone / "parts" / "square.tex").write_text(text)
        git(clone, "add", ".")
        git(clone, "commit", "-m", "Edit")
    return git(clone, "rev-parse", "HEAD")


def test_only_the_steps_that_a_fix_touches_are_counted(script, commit, tmp_path, capsys):
    fix = script.Fix(**NAMES, commit=commit, file="parts/square.tex", before=4, after=5)
    prose = script.Fix(**NAMES, commit=commit, file="parts/square.tex", before=1, after=2)
    (before, after), elsewhere = script.errors(script.Bench(tmp_path, jobs=1), [fix, prose])
    assert before in script.FLAGGED
    assert after == "verified"
    assert elsewhere == ("unread", "unread")
    assert "verified before the fix" not in capsys.readouterr().out


def test_a_bare_clone_is_measured_and_slips_are_planted_in_it(script, commit, tmp_path, capsys):
    git(tmp_path, "clone", "--bare", "someone+notes", "mirror/someone+notes/repo")
    bench, sources = script.Bench(tmp_path / "mirror", jobs=1), [script.Source(**NAMES, commit=commit)]
    script.documents(bench, sources, first=1, sample=1, seed=0)
    assert "read 1 of 1 (100.0%), verified 1 of 1 (100.0%)" in capsys.readouterr().out
    counts = script.planted(bench, sources, first=None, sample=2, seed=0)
    assert counts["defect"] + counts["lead"] == 2


def test_missing_clones_are_named(script, tmp_path, capsys):
    with pytest.raises(SystemExit):
        script.main(["documents", "--clones", str(tmp_path), "--part", "tuning"])
    assert "Naereen/phd-thesis" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["real_errors.jsonl", "real_documents.jsonl"])
def test_a_repositorys_name_decides_its_part(name):
    for entry in map(json.loads, (BENCHMARKS / name).read_text().splitlines()):
        parity = hashlib.sha256(entry["repository"].lower().encode()).digest()[0] % 2
        assert entry["part"] == ("tuning", "untouched")[parity]
