import sys
from pathlib import Path

import pytest

from proofs_check import InputError
from proofs_check.destinations import SIGNATURE
from proofs_check.running.targets import loading
from proofs_check.running.targets.loading import load, project

HEAD = "from proofs_check import Section\n"


def claims_file(*ids, head=HEAD):
    return (
        head
        + "s = Section('S', vars={'x': 'real'})\n"
        + "".join(f"s.claim({id!r}, 'x == x')\n" for id in ids)
    )


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    return write


def ids(target=None):
    return [claim.id for claim in load(target)]


def test_a_file_gives_its_title_and_relative_places(write, capsys):
    write(
        "paper.py",
        '"""A paper.\n\nMore."""\n' + claims_file("a") + "t = s.given()\nt.claim('b', 'x == x')\nprint(1)",
    )
    audit = load("paper.py")
    assert audit.title == "A paper"
    assert [(claim.id, str(claim.source)) for claim in audit] == [("a", "paper.py:6"), ("b", "paper.py:8")]
    assert capsys.readouterr().out == ""


def test_a_section_whose_name_is_reused_is_not_lost(write):
    write("paper.py", claims_file("a") + claims_file("b") + "s.given('T').claim('c', 'x == x')")
    assert ids("paper.py") == ["a", "b", "c"]


def test_a_folder_is_read_in_natural_order_and_its_files_import_each_other(write):
    write("proofs/t10.py", "from t2 import s as base\nmore = base.given('T')\nmore.claim('ten', 'x == x')")
    write("proofs/t2.py", claims_file("two"))
    write("proofs/test_it.py", "raise SystemExit")
    write("proofs/.venv/x.py", "raise SystemExit")
    assert ids("proofs") == ids("proofs/t10.py") == ["two", "ten"]


def test_a_package_may_import_relatively_and_set_the_order(write):
    write("paper/__init__.py", "from .z import s as first")
    write("paper/z.py", claims_file("z"))
    write("paper/a.py", claims_file("a", head=HEAD + "from . import z\n"))
    assert ids("paper") == ["z", "a"]


def test_a_file_is_read_afresh(write):
    for id in "ab":
        write("paper.py", claims_file(id))
        assert ids("paper.py") == [id]


@pytest.mark.parametrize("name", ["theory.py", "statistics.py", "pytest.py", "my draft.v2.py"])
def test_a_file_may_have_any_name(write, name):
    import theory

    write(name, claims_file("mine"))
    assert ids(name) == ["mine"]
    assert sys.modules["theory"] is theory
    assert sys.modules["pytest"] is pytest


def test_a_users_module_does_not_hide_a_bundled_audit_of_its_name(write, monkeypatch, tmp_path):
    write("site/shelf/__init__.py", "")
    write("site/shelf/paper/__init__.py", '"""Bundled."""')
    write("site/shelf/paper/one.py", claims_file("bundled"))
    write("shelf.py", claims_file("mine"))
    sys.path[:0] = [str(tmp_path), str(tmp_path / "site")]
    monkeypatch.setattr(loading, "bundled", lambda: {"paper": "shelf.paper"})
    assert ids("shelf.py") == ["mine"]
    assert [str(claim.source) for claim in load("paper")] == ["shelf/paper/one.py:3"]
    assert ids() == ["bundled"]
    assert ids("shelf.py") == ["mine"]


def test_both_audits_are_bundled():
    assert {"rotation-invariance", "online-learning"} <= loading.bundled().keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ndef (", r"paper.py:2: SyntaxError"),
        ("def f():\n    return 1/0\nf()", r"paper.py:2: ZeroDivisionError"),
        ("import json\njson.loads('')", r"paper.py:2: JSONDecodeError"),
        ("import no_such_module", r"paper.py:1: ModuleNotFoundError"),
        ("raise SystemExit(0)", r"paper.py:1: SystemExit"),
        (claims_file() + "s.claim('a', 'y > 0')", r"^\S*paper.py:3: a: `y` is not declared"),
        (claims_file() + "s.claim('a', 'x > 0', cites=['b'])", r"^paper.py:3: a: no claim has the id"),
        ("x = 1", "makes no claims"),
    ],
)
def test_a_fault_in_the_users_file_is_one_message(write, text, message):
    write("paper.py", text)
    with pytest.raises(InputError, match=message):
        load("paper.py")


@pytest.mark.parametrize(("target", "message"), [("nothing", "no file, folder or"), ("a.txt", "a target is")])
def test_a_bad_target_says_what_would_do(write, target, message):
    write("a.txt", "")
    with pytest.raises(InputError, match=message):
        load(target)


def test_the_projects_table_holds_in_its_subfolders(write, monkeypatch, tmp_path):
    write("pyproject.toml", '[tool.proofs-check]\ntarget = "proofs"\ntimeout = 5\nbaseline = "p.lock"')
    write("proofs/one.py", claims_file("a"))
    monkeypatch.chdir("proofs")
    assert [claim.source.file for claim in load()] == ["proofs/one.py"]
    assert (project().timeout, project().jobs, project().baseline) == (5, None, tmp_path / "p.lock")


@pytest.mark.parametrize(
    ("line", "message"),
    [("timout = 1", "has no `timout`"), ("jobs = '2'", "whole number"), ("jobs =", "line 2")],
)
def test_a_bad_setting_is_named(write, line, message):
    write("pyproject.toml", f"[tool.proofs-check]\n{line}\n")
    with pytest.raises(InputError, match=f"pyproject.toml: .*{message}"):
        project()


def test_a_fault_in_the_settings_of_other_tools_is_no_obstacle(write):
    write("pyproject.toml", "name = {{ template }}")
    assert not project().has_table


SCRIPT = "open('ran', 'w')\n"
SETTING = HEAD + "s = Section('S', vars={'x': 'real'})\nBOUND = 'x + 1'\n"
DOCUMENT = "\\documentclass{article}\n\\begin{document}\\[ %s \\]\\end{document}"


def test_only_the_python_that_makes_claims_is_run(write, capsys):
    write("paper/claims.py", SETTING + "s.claim('a', 'x == x')")
    write("paper/setup.py", SCRIPT + "from setuptools import setup\nsetup(install_requires=['proofs_check'])")
    write("paper/train.py", SCRIPT + "import itertools\nitertools.chain('ab', 'cd')\nrun.experiment(name)")
    write("paper/plot.py", SCRIPT + "from claims import BOUND\nfrom proofs_check import prove")
    write("paper/models/__init__.py", SCRIPT)
    write("paper/python2.py", "print 'old'")
    assert ids("paper") == ["a"]
    assert not Path("ran").exists()
    left = "paper/models/__init__.py, paper/plot.py, paper/python2.py, paper/setup.py, paper/train.py"
    assert left in capsys.readouterr().err


@pytest.mark.parametrize(
    ("shared", "claims"),
    [
        ("", "from shared import s, BOUND\ns.claim(chr(97), 'x < ' + BOUND)"),
        ("", "import shared\nshared.s.theorem(id='a', statement='x == x')"),
        ("", "from shared import *\nt = Section('T')\ngetattr(t, 'claim')('a', '1 < 2')"),
        ("def add(id):\n    s.claim(id, 'x == x')", "from shared import add\nadd('a')"),
        ("state = s.claim", "from shared import state\nstate('a', 'x == x')"),
        ("", "import importlib\nimportlib.import_module('shared').s.claim('a', 'x == x')"),
    ],
)
@pytest.mark.parametrize("home", ["proofs/shared.py", "shared.py"])
def test_claims_are_found_however_their_section_is_reached(write, home, shared, claims):
    write(home, SETTING + shared)
    write("proofs/lemma.py", claims)
    assert ids("proofs") == ["a"]


def test_claims_outside_a_folder_belong_to_it_if_it_imports_them(write):
    write("shared.py", claims_file("a"))
    write("proofs/all.py", "import shared")
    assert ids("proofs") == ["a"]


def test_a_slip_in_a_file_of_claims_is_not_passed_over(write):
    write("proofs/good.py", claims_file("a"))
    write("proofs/slip.py", "from good import s\ns.claim('b', 'x == x'")
    with pytest.raises(InputError, match=r"slip\.py:2: SyntaxError"):
        load("proofs")


def test_a_bundled_audit_has_the_same_claims_as_its_folder():
    folder = Path(__file__).parents[4] / "theory" / "online_learning"
    assert ids(folder) == ids("online-learning")


def test_a_folder_with_a_manuscript_is_that_manuscript(write, capsys):
    write("sub/tex/paper.tex", "\\input{preamble}\n\\begin{document}\\[ 1 < 2 \\]\\end{document}")
    write("sub/tex/preamble.tex", "\\documentclass{article}")
    write("sub/tex/section.tex", "% \\documentclass{article}")
    write("sub/figure.tex", (DOCUMENT % "3 < 4").replace("{article}", "[tikz]{standalone}"))
    write("sub/report.tex", SIGNATURE + "\n" + DOCUMENT % "5 < 6")
    Path("sub/broken.py").symlink_to("nowhere")
    write("sub/__init__.py", SCRIPT)
    write("sub/claims.py", SCRIPT + claims_file("a"))
    write("sub/pyproject.toml", '[tool.proofs-check]\ntarget = "claims.py"')
    assert [(claim.text, claim.source.file) for claim in load("sub")] == [("1 < 2", "tex/paper.tex")]
    assert "sub/claims.py" in capsys.readouterr().err
    write("sub/rebuttal.tex", DOCUMENT % "7 < 8")
    with pytest.raises(InputError, match=r"choose one:\s+--main rebuttal\.tex\s+--main tex/paper\.tex"):
        load("sub")
    write("sub/pyproject.toml", '[tool.proofs-check]\ntarget = "rebuttal.tex"')
    assert [claim.text for claim in load("sub")] == ["7 < 8"]
    assert not Path("ran").exists()


def test_latex_without_a_preamble_is_a_manuscript_only_where_there_are_no_claims(write):
    write("sub/notes.tex", "\\[ 1 < 2 \\]")
    assert [claim.text for claim in load("sub")] == ["1 < 2"]
    write("sub/claims.py", claims_file("a"))
    assert ids("sub") == ["a"]


def test_the_folder_that_ones_own_project_names_gives_its_claims(write):
    write("pyproject.toml", '[tool.proofs-check]\ntarget = "."')
    write("main.tex", DOCUMENT % "1 < 2")
    write("claims.py", claims_file("a"))
    assert ids() == ["a"]


def test_a_folder_with_neither_runs_nothing(write):
    write("sub/__init__.py", SCRIPT)
    with pytest.raises(InputError, match="no manuscript, and no Python file that makes claims"):
        load("sub")
    assert not Path("ran").exists()
