import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from proofs_check import InternalError, Result, Section, Status
from proofs_check.claims.audit import Audit
from proofs_check.cli import exit_status
from proofs_check.reports import text
from proofs_check.reports.explain import print_explanation
from proofs_check.reports.listing import print_audit
from proofs_check.running import examine

PAPER = r'''"""A note [/on] squares."""
from proofs_check import Section

s = Section("Lemma \x1b[2J1", vars={"x": "real"})
s.claim("slip", "x**2 > 0", where="p. 3, η")
s.claim("slip.repaired", "x**2 >= 0")
s.chain("chain", "0", "<= x**2", "< x**2 + 1")
s.theorem("main", "x**2 + 1 > 0", cites=["slip", "chain"])
s.theorem("main.repaired", "x**2 + 1 > 0", cites=["slip.repaired", "chain"])
'''


@pytest.fixture(autouse=True)
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("paper.py").write_text(PAPER, encoding="utf-8")
    return lambda *arguments: (exit_status(arguments), *capsys.readouterr())


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["1 + x <= exp(x)"], "proved"),
        (["-x**2 <= 0"], "proved"),
        (["-x = 1", "--assume", "-1 = x"], "proved"),
        (["n**2 >= n", "--integer", "n"], "proved"),
        (["n**2 >= n"], "refuted"),
        (["dot(u, v) >= 0", "--var", "u, v = vector(d)"], "refuted"),
    ],
)
def test_prove_exits_0_only_on_a_proof(command, arguments, status):
    code, out, err = command("prove", *arguments, "--format", "json")
    assert (code, json.loads(out)["status"], err) == (int(status != "proved"), status, "")


def test_a_bad_line_costs_only_itself(command):
    lines = [
        {"id": "z", "claim": "x < x + 1"},
        {"id": "y", "claim": "2x > 0"},
        {"id": "x.repaired", "claim": "1 > 2"},
    ]
    Path("c.jsonl").write_text("\n".join(map(json.dumps, lines)))
    code, out, err = command("prove", "--file", "c.jsonl", "--format", "json", "--jobs", "2")
    results = [(r["id"], r["status"], r["line"]) for r in map(json.loads, out.splitlines())]
    assert results == [("z", "proved", 1), ("y", "unknown", 2), ("x.repaired", "refuted", 3)]
    assert code == 2
    assert err.startswith("error: c.jsonl:2: an operator is missing")


def test_audit_prints_json_and_exits_0_whatever_it_finds(command):
    code, out, err = command("audit", "paper.py", "--format", "json")
    report = json.loads(out)
    assert (code, err, report["schema"]) == (0, "", 1)
    assert report["summary"] == {"proved": 5, "gap": 1, "refuted": 1}
    expected = {"id": "slip", "statement": "x**2 > 0", "witness": {"x": "0"}, "file": "paper.py", "line": 5}
    assert report["claims"][0].items() >= expected.items()
    assert report["claims"][0].keys() >= {"method", "reason", "rests_on", "blocked_by", "seconds"}


def test_only_reports_the_matches_with_their_true_statuses(command):
    _, out, _ = command("audit", "paper.py", "--only", "ma*", "--format", "json")
    assert {r["id"]: r["status"] for r in json.loads(out)["claims"]} == {
        "main": "gap",
        "main.repaired": "proved",
    }


def test_the_text_report_shows_each_defect_and_takes_users_text_literally(command):
    _, out, _ = command("audit", "paper.py")
    for shown in ("A note [/on] squares", r"Lemma \x1b[2J1", "p. 3, η; paper.py:5", "x = 0", "+ x**2 >= 0"):
        assert shown in out
    assert "\x1b" not in out


def test_explain_shows_the_tree_where_it_breaks_and_the_proof(command):
    code, out, _ = command("explain", "main", "paper.py")
    assert code == 0
    for shown in (
        "├─ slip  refuted",
        "   └─ chain.2  proved",
        "+ citation slip.repaired",
        "Proof of main, if the lines it cites were true",
    ):
        assert shown in out
    assert "x = 0" in out.partition("Where it breaks")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["prove"], "either a formula"),
        (["prove", "x > 0", "--file", "c.jsonl"], "either a formula"),
        (["prove", "--file", "absent.jsonl"], "absent.jsonl: No such file"),
        (["prove", "--asume"], "no option --asume"),
        (["prove", "x >"], "ends too early"),
        (["prove", "x > 0", "--var", "x"], "NAME=TYPE"),
        (["prove", "x > 0", "--var", "x=real", "--integer", "x"], "declared both"),
        (["prove", "x > 0", "--timeout", "nan"], "timeout must be"),
        (["audit", "paper.py", "--jobs", "0"], "jobs must be"),
        (["audit", "paper.py", "--format", "xml"], "xml"),
        (["audit", "paper.py", "--only", "mian"], "close to it: main"),
        (["audit", "absent.py"], "no file"),
        (["explain", "mian", "paper.py"], "close to it: main"),
    ],
)
def test_bad_usage_exits_2_with_its_cause(command, arguments, cause):
    code, out, err = command(*arguments)
    assert (code, out) == (2, "")
    assert cause in err


def test_a_disagreement_exits_3(command, monkeypatch):
    def disagree(refutation):
        raise InternalError("mpmath finds it true")

    monkeypatch.setattr(examine, "confirm_witness", disagree)
    code, out, err = command("prove", "x > 0")
    assert code == 3
    assert "refuted" not in out
    assert err.startswith("internal error: claim: mpmath finds it true")


def test_a_proof_that_may_be_vacuous_says_so(capsys):
    section = Section("S", vars={"x": "real"})
    claim = section.claim("c", "x**2 >= 0")
    for possibly_vacuous in (False, True):
        result = claim.result("proved", possibly_vacuous=possibly_vacuous)
        for show in (
            lambda it: text.print_verdict(it),
            lambda it: text.print_line(it),
            lambda it: print_audit(Audit([claim]), {"c": it}),
            lambda it: print_explanation(Audit([claim]), {"c": it}, "c"),
        ):
            show(result)
            assert ("possibly vacuous" in capsys.readouterr().out) == possibly_vacuous


def launched(*arguments, flags=(), **options):
    command = [sys.executable, *flags, "-m", "proofs_check", *arguments]
    return subprocess.run(
        command, **{"stdout": subprocess.PIPE, **options}, stderr=subprocess.PIPE, text=True
    )


def test_help_loads_no_mathematics():
    imported = {line.split()[-1] for line in launched("--help", flags=["-Ximporttime"]).stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"sympy", "z3", "numpy", "flint", "mpmath"}


def test_modules_in_the_working_directory_do_not_stand_in_for_ours():
    for name in ("click", "random", "sympy", "tomllib", "gmpy2"):
        Path(f"{name}.py").write_text("open('ran', 'w')")
    Path("main.tex").write_text(r"\documentclass{article}\begin{document}\[ 1 < 2 \]\end{document}")
    done = launched("audit", ".", "--format", "json")
    assert json.loads(done.stdout)["summary"] == {"proved": 1}
    assert not Path("ran").exists()


def test_standard_output_is_added_to_even_if_it_is_a_file():
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        launched("gate", "paper.py", "--junit", "/dev/stdout", stdout=log)
    assert re.fullmatch(r"(?s)earlier\n.*The gate fails.*</testsuites>\n", Path("log").read_text())


def test_an_ascii_terminal_gets_escapes():
    done = launched("explain", "main", "paper.py", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert r"p. 3, \u03b7" in done.stdout


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = launched("prove", "x > 0", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, "")


def test_a_simulation_is_summarised_and_its_false_alarms_are_totalled(capsys):
    record = {"runs": 2000, "alpha": 1e-9, "resolution": 0.01234, "seed": 7, "points": [{"stage": "search"}]}
    result = Result(id="a", status=Status.TESTED, statement="s", simulation=record)
    text.print_verdict(result)
    text.print_summary([result, result])
    out = capsys.readouterr().out
    assert "2,000 runs, false-alarm chance 1e-09, resolution 0.012, seed 7\n" in out
    assert "at most 2e-09" in out
