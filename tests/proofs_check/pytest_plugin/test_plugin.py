import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from proofs_check import InputError, Section, assert_status
from proofs_check.cli import exit_status

CLAIMS = """from proofs_check import Section
s = Section("S", vars={"x": "real"})
s.claim("square", "x**2 >= 0")
s.claim("erratum", "x**2 > 0")
s.claim("citing", "x**2 + 1 > 0", cites=["erratum"])
"""
WHOLE = "(no claim is gone)"


@pytest.fixture
def outcomes(tmp_path, monkeypatch):
    """Runs pytest from another folder on a project with a baseline, and gives each item's outcome."""
    (tmp_path / "paper").mkdir()
    monkeypatch.chdir(tmp_path / "paper")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    Path("claims.py").write_text(CLAIMS)
    Path("test_it.py").write_text(
        'from proofs_check import claim_tests\ntest_it = claim_tests("claims.py")\n'
    )
    assert exit_status(["gate", "claims.py", "--update"]) == 0

    def of(*arguments, plugin="proofs_check.pytest_plugin"):
        command = [sys.executable, "-m", "pytest", "-p", plugin, "--junitxml=out.xml", *arguments]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        return {case.get("name"): case[0].tag if len(case) else "passed" for case in cases}

    return of


def test_each_claim_is_an_item_and_errata_are_expected_failures(outcomes):
    expected = {"square": "passed", "erratum": "skipped", "citing": "skipped", WHOLE: "passed"}
    assert outcomes() == expected
    assert outcomes("paper/test_it.py::test_it::square") == {"square": "passed"}


def test_it_works_under_xdist(outcomes):
    pytest.importorskip("xdist")
    assert outcomes("-p", "xdist.plugin", "-n", "1", "-k", "erratum") == {"erratum": "skipped"}


def test_an_erratum_that_changes_or_is_mended_fails(outcomes):
    Path("claims.py").write_text(CLAIMS.replace("x**2 > 0", "x**2 > -1").replace('"square"', '"renamed"'))
    # `citing` is as it was recorded but now proved, so only the strictness of its xfail makes it fail.
    failures = {"erratum": "failure", "citing": "failure", WHOLE: "failure"}
    assert outcomes() == {"renamed": "passed", **failures}
    assert outcomes("--lf", "-x") == {"erratum": "failure"}


def test_without_the_plugin_nothing_passes_unchecked(outcomes):
    assert outcomes(plugin="no:none") == {"test_it": "failure"}


def test_the_items_find_the_targets_baseline_and_need_one_that_is_named(outcomes):
    Path("claims.py").write_text(CLAIMS.replace("x**2 >= 0", "x**2 >= -1"))
    head = "from proofs_check import claim_tests\n"
    Path("../test_above.py").write_text(head + 'test_it = claim_tests("paper/claims.py")')
    Path("../test_typo.py").write_text(head + 'test_it = claim_tests("paper/claims.py", baseline="no.lock")')
    found = outcomes("test_above.py", "test_typo.py", "--continue-on-collection-errors", "-k", "square")
    assert found == {"square": "failure", "test_it": "error"}


def test_the_plugin_is_installed_and_imports_nothing():
    script = """import sys, pytest, importlib.metadata as m
[entry] = m.entry_points(group="pytest11", name="proofs_check")
before = set(sys.modules)
entry.load()
print(sorted(set(sys.modules) - before))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (
        done.stdout == "['proofs_check', 'proofs_check.pytest_plugin', 'proofs_check.pytest_plugin.marks']\n"
    )


def test_an_assertion_checks_one_claim_and_what_it_cites():
    s = Section("S", vars={"x": "real"})
    slip = s.claim("slip", "x**2 > 0")
    s.claim("citing", "x**2 + 1 > 0", cites=[slip])
    assert assert_status(slip, "refuted").witness == {"x": "0"}
    with pytest.raises(AssertionError, match=r"citing should be proved, and is gap.*slip"):
        assert_status("citing", within=s)
    with pytest.raises(InputError, match="`true` is no status"):
        assert_status(slip, "true")
