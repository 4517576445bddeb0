import sys

import pytest

from proofs_check import InputError, loading
from proofs_check.loading import load, project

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
