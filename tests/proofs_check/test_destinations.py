"""No output replaces a file that is not output of its kind."""

import os
import shutil
from pathlib import Path

import pytest

from proofs_check.cli import exit_status, options
from proofs_check.destinations import PDF
from proofs_check.errors import InputError
from proofs_check.reports.files import ReportFiles

SIGNED = "% Written by proofs-check; the next run replaces this file.\n"
CREATOR = r"/Creator(\376\377" + "".join(rf"\000{letter}" for letter in "proofs-check") + ")"
#: How each kind of file opened in the first release, and what of a PDF names its creator.
RELEASED = {
    "--latex": SIGNED + "\\documentclass[10pt,a4paper]{article}\n",
    "--html": '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta name="generator" content="proofs-check">\n',
    "--pdf": f"%PDF-1.5\n171 0 obj\n<<\n{CREATOR}\n>>\nendobj\n172 0 obj\n<<\n/Info 171 0 R\n>>\n",
    "--junit": '<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n',
    "--baseline": '{"version": 1, "claims": {}}',
}


def writing(flag, path, *more):
    verb = ["gate", "--update"] if flag in ("--junit", "--baseline") else ["audit"]
    return exit_status([*verb, "claims.jsonl", "--jobs", "1", flag, str(path), *more])


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch, without_workers):
    monkeypatch.chdir(tmp_path)
    Path("claims.jsonl").write_text('{"id": "shift", "claim": "x < x + 1"}')


@pytest.fixture
def refused(monkeypatch, capsys):
    """Asserts that the command stops before any claim is checked, and changes no file."""

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def check(*arguments):
        before = contents()
        with monkeypatch.context() as patch:
            patch.setattr(options, "run_with_progress", lambda *run: pytest.fail("the claims were checked"))
            assert writing(*arguments) == 2
        assert contents() == before
        return capsys.readouterr().err

    return check


@pytest.mark.parametrize("flag", RELEASED)
def test_the_users_files_are_refused_by_any_name(refused, flag):
    mine = {"appendix.tex": r"\section{Proofs}", "index.html": "<!DOCTYPE html>", "figure.pdf": "%PDF-1.5"}
    mine |= {"data.xml": '<?xml version="1.0"?><data/>', "data.json": '{"version": 1}'}
    mine |= {f"report{other}": text for other, text in RELEASED.items() if other != flag}
    for name, text in mine.items():
        Path(name).write_text(text)
    Path("soft").symlink_to("appendix.tex")
    os.link("appendix.tex", "hard")
    Path("__init__.py").touch()
    for name in (*mine, "soft", "hard", "__init__.py", "claims.jsonl", ".", "claims.jsonl/below"):
        assert name.removesuffix("/below") in refused(flag, name)


@pytest.mark.parametrize("flag", RELEASED)
def test_earlier_output_and_empty_files_are_replaced(flag):
    if flag == "--pdf" and not (shutil.which("pdflatex") or os.environ.get("CI")):
        pytest.skip("pdflatex is not installed")
    Path("released").write_text(RELEASED[flag])
    Path("empty").touch()
    Path("link").symlink_to("empty")
    for name in ("released", "empty", "link"):
        assert writing(flag, name) == 0
    assert Path("link").is_symlink()
    assert min(Path(name).stat().st_size for name in ("released", "empty")) > len(RELEASED[flag])


def test_a_paper_that_includes_pages_of_a_report_is_no_report():
    Path("paper.pdf").write_text(RELEASED["--pdf"].replace("/Info 171", "/Info 172"))
    assert not PDF.recognises(Path("paper.pdf"))


def test_outputs_do_not_replace_each_other_or_what_is_read(refused):
    assert "both name" in refused("--latex", "out", "--html", "out")
    assert "both name" in refused("--latex", "out/shift.tex", "--fragments", "out")
    assert "both name" in refused("--html", "out/contents.txt", "--coq", "out")
    assert "both name" in refused("--junit", "proofs.lock")
    Path("report.tex").write_text(RELEASED["--latex"] + r"\begin{document}\[ 1 < 2 \]\end{document}")
    assert exit_status(["audit", "report.tex", "--latex", "report.tex"]) == 2


def test_a_fragment_replaces_only_a_fragment(refused):
    assert writing("--fragments", ".") == writing("--fragments", ".") == 0
    for text in ("my proof", RELEASED["--latex"]):
        Path("shift.tex").write_text(text)
        assert "shift.tex" in refused("--fragments", ".")
    assert "not a folder" in refused("--fragments", "shift.tex")


def test_a_file_that_is_made_during_the_run_is_kept():
    files = ReportFiles(html=Path("page"))
    files.destinations([])[0].check()
    Path("page").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        files.write(options.opened("claims.jsonl", timeout=1, jobs=1, no_cache=True)[0], {}, command="")


def test_the_users_files_in_a_coq_project_are_kept(refused, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert writing("--coq", "coq") == 0
    Path("coq/claims/Claims1_mine.v").write_text("mine")
    assert writing("--coq", "coq") == 0
    assert Path("coq/claims/Claims1_mine.v").exists()
    for name in ("coq/claims/Claims2.v", "coq/contents.txt"):
        Path(name).write_text("mine")
        assert name in refused("--coq", "coq")
        Path(name).unlink()
    Path("coq/library/Laws.vo").symlink_to("../../claims.jsonl")
    assert "Laws.vo" in refused("--coq", "coq")
