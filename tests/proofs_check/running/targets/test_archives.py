import gzip
import io
import stat
import tarfile
import zipfile
from pathlib import Path

import pytest

from proofs_check import InputError
from proofs_check.cli import exit_status
from proofs_check.reports.theorems import source_line
from proofs_check.running.targets import archives
from proofs_check.running.targets.loading import load


def document(body, preamble=""):
    return f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


PAPER = {
    "paper/main.tex": document("\\input{../common}\n\\input{parts/é}"),
    "common.tex": "\\[ 1 < 2 \\]",
    "paper/parts/é.tex": "\n\\[ 3 < 4 \\] % third",
    "paper/figure.png": "\0",
    "__MACOSX/paper/._main.tex": document("$x$"),
    "claims.py": "open('ran', 'w')",
    "pyproject.toml": "[tool.proofs-check]\nnonsense = 1",
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def header(name, **fields):
    member = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(member, field, value)
    return member


def tarred(files, *others):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, text in files.items():
            archive.addfile(header(name, size=len(text.encode())), io.BytesIO(text.encode()))
        for member in others:
            archive.addfile(member)
    return buffer.getvalue()


def written(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")


def steps(content, name="paper.zip", **options):
    Path(name).write_bytes(content)
    return [(str(claim.source), claim.unread or claim.text) for claim in load(name, **options)]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(PAPER)),
        (
            "a.ZIP",
            zipped({name.replace("/", "\\").replace("é", "e\u0301"): it for name, it in PAPER.items()}),
        ),
        ("a.tar", tarred(PAPER)),
        ("a.tgz", gzip.compress(tarred({f"./{name}": text for name, text in PAPER.items()}))),
        ("2401.01234v2", gzip.compress(tarred(PAPER))),
    ],
    ids=range(5),
)
def test_files_are_named_as_in_the_archive_and_nothing_is_written(name, content):
    assert steps(content, name) == [("common.tex:1", "1 < 2"), ("paper/parts/é.tex:2", "3 < 4")]
    assert [source_line(claim) for claim in load(name)] == ["\\[ 1 < 2 \\]", "\\[ 3 < 4 \\] % third"]
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(
    "name", ["2401.01234v2", "2401.01234v2.gz", "2401.01234v2.tex.gz", "2401.01234v2.tar.gz"]
)
def test_a_single_gzipped_file(name):
    assert steps(gzip.compress(document("\\[ 1 < 2 \\]").encode()), name) == [("2401.01234v2.tex:3", "1 < 2")]


def test_a_single_file_that_the_browser_unpacked():
    assert steps(document("\\[ 1 < 2 \\]").encode(), "2401.01234") == [("2401.01234:3", "1 < 2")]


def test_no_name_or_link_leads_out_of_the_archive(tmp_path):
    written({"mine.tex": "\\[ 7 < 8 \\]"})
    names = ["mine", "../mine", f"{tmp_path}/mine", "link", "far", "near", "hard"]
    files = {"main.tex": document("".join(f"\\input{{{it}}}" for it in names)), "own.tex": "\\[ 1 < 2 \\]"}
    links = {"link.tex": "mine.tex", "far.tex": f"{tmp_path}/mine.tex", "near.tex": "own.tex"}
    members = [header(name, type=tarfile.SYMTYPE, linkname=to) for name, to in links.items()]
    members.append(header("hard.tex", type=tarfile.LNKTYPE, linkname="own.tex"))
    found = [text for _, text in steps(tarred(files | {"../mine.tex": "\\[ 5 < 6 \\]"}, *members), "a.tar")]
    assert all("not found" in text or "outside the archive" in text for text in found[:5])
    assert found[5:] == ["1 < 2"] * 2
    link = zipfile.ZipInfo("near.tex")
    link.external_attr = stat.S_IFLNK << 16
    assert steps(zipped(files | {link: "own.tex"}))[5] == ("near.tex:1", "1 < 2")


MAIN = {"main.tex": document("\\[ 1 < 2 \\]")}
TWO = tarred(MAIN | {"b.tex": "b"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(header("a.png", size=2 * 10**9).tobuf()), "unpacks to over 1,000 MB"),
        (gzip.compress(header("a", type=tarfile.XHDTYPE, size=10**9).tobuf() + bytes(10**5)), "too long"),
        (zipped(dict.fromkeys("abcdefghijk", "")), "over 10 members"),
        (tarred(dict.fromkeys("abcdefghijk", "")), "over 10 members"),
        (zipped(dict.fromkeys("abc", "x" * 400_000)), "over 1 MB of text"),
        (gzip.compress(b"x" * 2_000_000), "over 1 MB of text"),
        (zipped(MAIN, zipfile.ZIP_BZIP2), "another method"),
        (zipped(MAIN)[:-30], "damaged"),
        (gzip.compress(TWO)[:-30], "damaged"),
        (TWO[:1024] + b"x" + TWO[1025:], "damaged"),
        (zipped({"a.pdf": ""}), "no LaTeX document"),
        (gzip.compress(b"%PDF-1.5"), "no LaTeX document"),
        (b"%PDF-1.5", "is a PDF"),
    ],
    ids=range(13),
)
def test_what_is_refused(monkeypatch, content, message):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 10)
    monkeypatch.setattr(archives, "MAX_TEXT", 10**6)
    with pytest.raises(InputError, match=f"^paper.zip.*{message}"):
        steps(content)


@pytest.mark.parametrize(
    "others",
    [
        {"b.tex": document("$b$").replace("{article}", "[main]{subfiles}")},
        {"b.tex": document("$b$").replace("article", "standalone")},
        {"b.tex": document("$b$", "\\title{Formatting Instructions For the Conference}")},
        {"b.tex": document("Dear editor, the fee of \\$5 is paid.")},
        {"b.tex": document("$b$"), "00README.XXX": "b.tex ignore\n"},
        {"b.tex": document("$b$"), "00README": "main.tex toplevelfile\r\n"},
        {
            "b.tex": document("$b$"),
            "00README.json": '{"sources": [{"filename": "main.tex", "usage": "toplevel"}]}',
        },
        {"c/b.tex": document("$b$"), "main.tex": document("\\[ 1 < 2 \\]\\import{c/}{b}")},
        {"__MACOSX/b.tex": document("$b$"), "00README.json": "[1]"},
    ],
)
def test_what_is_no_rival_of_the_main_file(others):
    written(MAIN | others, "folder")
    assert steps(zipped(MAIN | others)) == [("main.tex:3", "1 < 2")]
    assert load("folder").title == "main.tex"


def test_of_several_documents_one_must_be_chosen():
    # Authors write their paper into the sample, so its name says nothing.
    files = MAIN | {"old version/sample.tex": document("\\[ 3 < 4 \\]")}
    with pytest.raises(
        InputError, match=r"choose one:\n  --main main.tex\n  --main 'old version/sample.tex'$"
    ):
        steps(zipped(files))
    written(files, "folder")
    for target in ("paper.zip", "folder"):
        for main in ("old version/sample.tex", "sample"):
            assert [claim.text for claim in load(target, main=main)] == ["3 < 4"]
        with pytest.raises(InputError, match=r"has no file `other\.tex`; choose one"):
            load(target, main="other.tex")
    with pytest.raises(InputError, match="is neither"):
        load("folder/main.tex", main="main.tex")
    written({"pyproject.toml": '[tool.proofs-check]\ntarget = "folder"\nmain = "main.tex"'})
    assert [claim.text for claim in load()] == ["1 < 2"]


def test_a_file_alone_says_what_to_type_for_what_lies_above_it(capsys):
    main = document("\\input{../common}", "\\usepackage{../macros}")
    written({"notes/week/main.tex": main, "notes/common.tex": "\\[ 1 < 2 \\]", "notes/macros.sty": ""})
    (lost,) = load("notes/week/main.tex")
    assert lost.unread.endswith("give the target as `notes --main week/main.tex`")
    assert "`../macros.sty` is outside" in capsys.readouterr().err
    assert [claim.text for claim in load("notes", main="week/main.tex")] == ["1 < 2"]


def test_a_referee_annotates_and_gates_an_archive(capsys):
    files = {"main.tex": document("\\[ x^2 \\ge x \\]"), "main.checks": "real x\n", "proofs.lock": "damaged"}
    Path("v1.zip").write_bytes(zipped(files))
    assert exit_status(["gate", "v1.zip", "--format", "lines"]) == 1
    assert capsys.readouterr().out.startswith("main.tex:3: error: x**2 >= x: ")
    assert exit_status(["init", "v1.zip"]) == 0
    assert Path("v1.checks").read_text() == "real x\n"
    Path("v1.checks").write_text("real x\nassume x \\ge 1\n")
    assert exit_status(["gate", "v1.zip"]) == 0
    assert sorted(path.name for path in Path().iterdir()) == ["v1.checks", "v1.zip"]
