"""Projects that Coq really checks."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner

from proofs_check import Section
from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.claims.jsonl import claim_of
from proofs_check.cli import app
from proofs_check.crosscheck.coq import kernel
from proofs_check.crosscheck.coq.export import CoqProject
from proofs_check.crosscheck.coq.lemmas import CoqLemma
from proofs_check.errors import InputError
from proofs_check.results import Status
from proofs_check.running.examine import examine
from proofs_check.running.schedule import Settings, run

AWKWARD_ID = 'a *) Axiom no : False. (* "η'
N = {"n": "integer"}
CLAIMS = {
    "exp": ("1 + x <= exp(x)", [], {}),
    AWKWARD_ID: ("PI**2 + fun**2 >= 2*PI*fun", [], {}),
    "square-root": ("a/eta + eta*b >= 2*sqrt(a*b)", ["eta > 0", "a > 0", "b > 0"], {}),
    "cases": ("Max(a, b) <= Abs(a) + Abs(b)", [], {}),
    "slope": ("atan(x) >= x - x**3/3", ["x >= 0"], {}),
    "induction": ("2**n >= n**2", ["n >= 4"], N),
    "integers": ("n**2 >= n", [], N),
    "first-order": ("exp(a*x) == 1 + a*x + O(x**2)", [], {}),
    "vacuous": ("x == 7", ["exp(x) < 0"], {}),
    "near-miss": ("x*log(x) >= -36787944/10**8", ["x > 0"], {}),
    "at-equality": ("sqrt(x) < x", ["x >= 1"], {}),
    "negative-base": ("(1 + x)**n >= 1 + n*x", ["n >= 1"], N),
    "floor": ("floor(x) + floor(-x) == 0", [], {}),
    "function": ("f(x) <= f(y)", ["x <= y"], {"f": "function"}),
    "undefined": ("x/x == 1", [], {}),
}


def argument():
    section = Section("argument", vars={"x": "real", "y": "real", **N}, let={"s": "exp(x) + n**2"})
    section.claim("positive", "s > 0")
    section.claim("cites", "y**2 + s > 0", cites=["positive"], hiding=["s"])
    section.chain("chain", "0", "<= x**2", "< x**2 + 1")
    section.given(vars={"a": "sequence"}).claim("sum", "Sum(a[t], (t, 1, n))**2 >= 0")
    section.given(vars={"u": "vector(d)"}).claim("not-scalar", "norm(u)**2 == dot(u, u)")
    return section.claims


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The library is compiled in it once."""
    if not shutil.which("coqc"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"these tests need Coq: {kernel.INSTALL}")
    return tmp_path_factory.mktemp("coq")


@pytest.fixture(scope="module")
def checked(folder):
    claims = [claim_of(id, text, assume=given, vars=types) for id, (text, given, types) in CLAIMS.items()]
    audit = Audit([*claims, *argument()])
    results = run(audit, Settings(jobs=1))
    outcome = CoqProject(folder).export(audit, results, jobs=1)
    assert not outcome.unavailable
    return outcome, outcome.marked(audit, results), (folder / "claims" / "Claims1.v").read_text()


@pytest.fixture
def compiled(folder, checked, tmp_path):
    return shutil.copytree(folder, tmp_path / "coq")


@pytest.mark.parametrize("id", [*CLAIMS, "positive", "cites", "chain"])
def test_coq_accepts(checked, id):
    outcome, results, _ = checked
    assert results[id].kernel_checked, (results[id].status, outcome.left_out.get(id), outcome.in_part.get(id))


def test_less_than_the_claim_earns_no_mark(checked, folder):
    outcome, results, source = checked
    assert list(outcome.in_part) == ["sum"]
    assert outcome.left_out == {"not-scalar": "it is not scalar"}
    assert not results["sum"].kernel_checked
    assert not results["not-scalar"].kernel_checked
    assert "Lemma step_sum" in source
    assert "not_scalar" not in source
    assert "left out  not-scalar: it is not scalar" in (folder / "contents.txt").read_text()


def test_the_project_builds_by_itself_on_the_axioms_of_the_standard_library(compiled):
    with (compiled / "claims" / "Claims1.v").open("a") as file:
        file.write("Definition all := (claim_slope, claim_induction). Print Assumptions all.\n")
    listing = (compiled / "_CoqProject").read_text().splitlines()
    paths = [word for line in listing if line.startswith("-") for word in line.split()]
    done = subprocess.run(["coqc", *paths, listing[-1]], cwd=compiled, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    axioms = {
        name.split(".")[-1] for name in re.findall(r"^\S+", done.stdout.split("Axioms:")[1], re.MULTILINE)
    }
    assert "classic" in axioms
    assert axioms <= {"classic", "sig_not_dec", "sig_forall_dec", "functional_extensionality_dep"}


def test_a_forged_certificate_is_rejected(compiled):
    forgeries = {
        # The claim, and another whose result is passed off as its own.
        "false": (("2 + x <= exp(x)", []), ("1 + x <= exp(x)", [])),
        "total-division": (("0/x == 0", []), ("0*x == 0", [])),
        "total-root": (("sqrt(x) >= 0", []), ("sqrt(x) >= 0", ["x >= 0"])),
        "no-integer": (("x**2 >= x", []), ("x**2 >= x", ["x >= 1"])),
        "true": (("x**2 >= 0", []), ("x**2 > 0", [])),
        "outside": (("x**2 > 0", ["x > 0"]), ("x**2 > 0", [])),
        "honest": (("x**2 > 0", []), ("x**2 > 0", [])),
    }
    claims, results = [], {}
    for id, pair in forgeries.items():
        claim, other = (claim_of(id, text, assume=given) for text, given in pair)
        claims.append(claim)
        results[id] = replace(examine(other, [], Budget(10)), kernel_checked=True)
        assert results[id].status in (Status.PROVED, Status.REFUTED)
    outcome = CoqProject(compiled).export(Audit(claims), results, jobs=1)
    assert [id for id, result in outcome.marked(Audit(claims), results).items() if result.kernel_checked] == [
        "honest"
    ]
    assert outcome.left_out["true"].startswith("Coq rejected")
    assert re.findall(r"Lemma (\w+)", (compiled / "claims" / "Claims1.v").read_text()) == ["claim_honest"]


def test_a_lemma_that_fails_or_never_ends_costs_only_itself(compiled):
    result = claim_of("c", "1 == 1").result("proved")
    lemmas = {
        "wrong": CoqLemma("1 = 2", "lra."),
        "endless": CoqLemma("True", "do 1000000000 (do 1000000000 idtac)."),
        "unfinished": CoqLemma("False", "admit."),
        "special_powers": CoqLemma(
            r"power 0 0 = 1 /\ power 0 (1 / 2) = 0 /\ power (-2) 3 = -8 /\ floor (-1 / 2) = -1",
            "repeat split; exact_value.",
        ),
    }
    sources = {name: lemma.source(name, result) for name, lemma in lemmas.items()}
    verdicts = kernel.check(compiled / "library", sources, timeout=1)
    assert [name for name, complaint in verdicts.items() if not complaint] == ["special_powers"]
    assert verdicts["endless"] == "Coq needed more than 1 s"


def test_an_admitted_lemma_is_not_accepted(compiled):
    verdicts = kernel.check(compiled / "library", {"lazy": "Lemma lazy : False. Admitted."}, timeout=5)
    assert "admitted" in verdicts["lazy"]


def test_the_gate_can_require_the_mark_and_the_cache_never_gives_it(compiled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [
        {"id": "scalar", "claim": "x**2 >= 0"},
        {"id": "vector", "claim": "norm(u) >= 0", "vars": {"u": "vector(d)"}},
    ]
    (tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, lines)))
    done = CliRunner().invoke(app, ["gate", "claims.jsonl", "--jobs", "1", "--coq", str(compiled)])
    assert done.exit_code == 1
    assert "vector" in done.stdout
    assert done.stdout.count("no proof assistant") == 1
    done = CliRunner().invoke(app, ["audit", "claims.jsonl", "--jobs", "1", "--format", "json"])
    assert [result["kernel_checked"] for result in json.loads(done.stdout)["claims"]] == [False, False]


@pytest.mark.parametrize("command", [["prove", "--file"], ["audit", "--no-cache"]])
def test_without_coq_the_files_are_written_and_nothing_is_marked(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "claims.jsonl").write_text(json.dumps({"id": "square", "claim": "x**2 >= 0"}))
    done = CliRunner().invoke(
        app, [*command, "claims.jsonl", "--format", "json", "--jobs", "1", "--coq", "out"]
    )
    assert done.exit_code == 0
    assert '"kernel_checked": false' in done.stdout
    assert "apt install coq" in done.stderr
    assert "Lemma claim_square" in (tmp_path / "out" / "claims" / "Claims1.v").read_text()


def test_coq_is_found_under_its_new_name(compiled, tmp_path, monkeypatch):
    """`rocq` stands in for version 9 by calling the old commands, which are then off the path."""
    script = tmp_path / "rocq"
    script.write_text(
        f"#!/bin/sh\nverb=$1; shift; PATH='{os.environ['PATH']}'\n"
        'case $verb in compile) exec coqc "$@";; repl) exec coqtop "$@";; esac; exit 1\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "Small.v").write_text("Definition one := 1.")
    kernel.compile_library(tmp_path, "Small")
    assert (tmp_path / "Small.vo").exists()
    lemmas = {"right": "Lemma right : 1 < 2. lra. Qed.", "wrong": "Lemma wrong : 2 < 1. lra. Qed."}
    verdicts = kernel.check(compiled / "library", lemmas, timeout=5)
    assert (verdicts["right"], verdicts["wrong"][:12]) == ("", "Coq rejected")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "_CoqProject").write_text("mine")
    for place in (tmp_path, tmp_path / "_CoqProject"):
        with pytest.raises(InputError, match="--coq"):
            CoqProject(place)
    assert (tmp_path / "_CoqProject").read_text() == "mine"
