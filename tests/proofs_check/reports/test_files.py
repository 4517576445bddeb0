import os
import subprocess
import sys
from dataclasses import replace

import pytest

from proofs_check import InputError
from proofs_check.claims.audit import Audit
from proofs_check.reports.files import ReportFiles
from proofs_check.reports.html import html_page
from proofs_check.reports.latex import latex_document

MANUSCRIPT = r"\documentclass{article}"
PAPER = """
from proofs_check import Section
paper = Section("Squares", vars={"x": "real", "y": "real"})
paper.claim("square", "x**2 >= 0")
paper.claim("slip", "(x + y)**2 <= x**2 + y**2", cites=["square"])
paper.claim("slip.repaired", "(x + y)**2 <= 2*x**2 + 2*y**2", cites=["square"])
paper.theorem("main", "(x + y)**2 <= 3*x**2 + 3*y**2", cites=["slip", "square"])
"""


def test_the_command_writes_the_same_bytes_every_time(tmp_path):
    (tmp_path / "paper.py").write_text(PAPER)
    written = []
    for seed in "12":
        flags = ["--latex", f"{seed}/r.tex", "--html", f"{seed}/r.html", "--fragments", seed]
        command = [sys.executable, "-m", "proofs_check", "audit", "paper.py", "--jobs", "1", *flags]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        written.append({path.name: path.read_text(encoding="utf-8") for path in (tmp_path / seed).iterdir()})
    assert written[0] == written[1]
    assert set(written[0]) > {"r.tex", "r.html", "proofs-check.sty", "slip.tex", "slip.repaired.tex"}
    assert r"\pc@record{slip}{refuted}" in written[0]["proofs-check.sty"]
    assert "<code>proofs-check audit paper.py</code>" in written[0]["r.html"]


@pytest.mark.parametrize("write", [latex_document, html_page])
def test_neither_times_nor_folders_enter_a_report(sample, write):
    audit, results = sample
    report = write(audit, results)
    assert report == write(audit, {id: replace(result, seconds=7.5) for id, result in results.items()})
    assert "main.tex:12" in report
    assert "/home/me" not in report


@pytest.mark.parametrize("write", [latex_document, html_page])
def test_an_empty_audit_has_a_report(write):
    assert "covers 0 claims" in write(Audit([]), {})


def test_without_tex_the_source_is_kept_and_the_manuscript_too(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "main.tex").write_text(MANUSCRIPT)
    for _ in range(2):
        with pytest.raises(InputError, match=r"pdflatex was not found.*install TeX Live.*main-1\.tex"):
            ReportFiles(pdf=tmp_path / "main.pdf").write(*sample, command="proofs-check audit")
    assert (tmp_path / "main.tex").read_text() == MANUSCRIPT
    assert (tmp_path / "main-1.tex").read_text() == latex_document(*sample)


@pytest.mark.parametrize("write", [latex_document, html_page])
def test_a_proof_that_may_be_vacuous_is_marked(sample, write):
    audit, results = sample
    assert "ossibly vacuous" not in write(audit, results)
    report = write(
        audit, {id: replace(it, possibly_vacuous=it.status == "proved") for id, it in results.items()}
    )
    assert "Possibly vacuous." in report
    assert "no point that meets the hypotheses was found" in report
