"""The manual's examples run, its links lead somewhere, and its generated parts are current."""

import doctest
import importlib
import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "notes").glob("*.md"))]
SOURCES = [
    file for package in ("proofs_check", "numerics", "theory") for file in (ROOT / package).rglob("*.py")
]


def with_examples(files):
    return [
        pytest.param(file, id=str(file.relative_to(ROOT)))
        for file in sorted(files)
        if ">>> " in file.read_text("utf-8")
    ]


@pytest.mark.parametrize("page", with_examples(PAGES))
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub(r"^```$", "", page.read_text("utf-8"), flags=re.M)
    examples = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("source", with_examples(SOURCES))
def test_the_examples_in_docstrings(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert attempted and not failed


def test_every_link_has_a_target_and_the_readme_lists_every_page():
    links = {
        page: re.findall(r"\]\((?!http)([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
        for page in PAGES
    }
    assert [
        (page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()
    ] == []
    assert {ROOT / link for link in links[PAGES[0]]} >= set(PAGES[1:])


def test_the_page_of_facts_is_current():
    pages = runpy.run_path(str(ROOT / "benchmarks" / "pages.py"))
    assert (ROOT / "notes" / "facts.md").read_text("utf-8") == pages["facts_page"]()
