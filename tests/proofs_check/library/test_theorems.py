"""Every theorem follows from the axioms, by a saved proof that the core accepts."""

import json
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from proofs_check import InputError, Section, use
from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs
from proofs_check.core import facts
from proofs_check.core.check import check, premises
from proofs_check.core.sequent import Rejected
from proofs_check.core.structure.rules import LAWS
from proofs_check.library import FACTS, saved
from proofs_check.library.axioms import AXIOMS
from proofs_check.library.theorems import THEOREMS
from proofs_check.running.examine import examine

RELEASED = Path(__file__).with_name("version1")
CERTIFY = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "certify.py"))
replayed, goal_of = CERTIFY["replayed"], CERTIFY["goal_of"]


@pytest.fixture
def edit(monkeypatch, tmp_path):
    """`edit(name=fact)` changes a copy of the library, whose certificates are in `tmp_path`."""
    shutil.copytree(saved.CERTIFICATES, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(saved, "CERTIFICATES", tmp_path)
    monkeypatch.setattr(saved, "INDEX", tmp_path / saved.INDEX.name)

    def forget():
        for remembered in (facts.schema_of, saved.index, saved.is_established):
            remembered.cache_clear()

    def change(**changed):
        for name, fact in changed.items():
            monkeypatch.setitem(THEOREMS, name, fact)
        forget()

    yield change
    forget()


def used(name):
    return premises(goal_of(name), "fact", name, tuple((v.name, v) for v in facts.schema_of(name).variables))


@pytest.mark.parametrize("name", THEOREMS)
def test_a_theorem_follows_from_what_comes_before_it(name):
    """If this fails after a change to the library, run `python benchmarks/certify.py`."""
    entry = CERTIFY["entry_of"](name, replayed(name))
    assert saved.index()[name] == entry
    assert set(entry["axioms"]) <= {*AXIOMS, *LAWS.values()}


def test_nothing_is_saved_or_hinted_for_what_is_no_theorem():
    files = {path.stem for path in saved.CERTIFICATES.iterdir()} - {saved.INDEX.stem}
    assert files == saved.index().keys() == THEOREMS.keys() >= CERTIFY["HINTS"].keys()
    assert THEOREMS.keys().isdisjoint(AXIOMS)


@pytest.mark.parametrize(
    "change",
    [
        {"claim": "Probability(X >= t) <= Expectation(X)/(2*t)"},
        {"assume": ["t > 0", "Integrable(X)"]},
        {"vars": {"X": "measurable", "t": "integer"}},
    ],
)
def test_a_changed_statement_neither_replays_nor_can_be_used(edit, change):
    assert used("markov")
    edit(markov=replace(FACTS["markov"], **change))
    with pytest.raises(Rejected, match="for another statement"):
        replayed("markov")
    with pytest.raises(Rejected, match="no theorem with a certificate"):
        used("markov")


def test_a_missing_certificate_fails_and_the_command_makes_it_again(edit, tmp_path):
    (tmp_path / "markov.json").unlink()
    with pytest.raises(Rejected, match="has no certificate"):
        replayed("markov")
    CERTIFY["certify"]()
    assert "expectation_positive" in replayed("markov").facts


def test_a_proof_that_uses_its_own_theorem_fails(edit, tmp_path):
    certificate = json.loads((tmp_path / "markov.json").read_text())
    steps = certificate["proofs"]["holds"]["steps"]
    next(arguments for rule, arguments, _ in steps if rule == "fact")[0] = "markov"
    (tmp_path / "markov.json").write_text(json.dumps(certificate))
    with pytest.raises(Rejected, match="does not come before it"):
        replayed("markov")


def test_certificates_of_the_first_release_replay():
    """`every_fact` uses each released fact at its own variables, so none can change unnoticed."""
    proofs = {path.stem: read_proofs(json.loads(path.read_bytes())) for path in RELEASED.iterdir()}
    assert len(proofs["every_fact"]) == 33
    for name, (sequent, proof) in proofs["every_fact"].items():
        assert name in check(sequent, proof).facts
    assert "chernoff" in check(*proofs["chernoff"]["holds"]).facts


def test_a_result_names_the_theorems_that_it_uses_and_the_axioms_under_them():
    section = Section("Tails", vars={"x": "real", "Z": "normal(0, 1)"})
    hint = use("chernoff", X="Z", c=1, t="x")
    result = examine(section.claim("tail", "Probability(Z >= x) <= exp(1/2 - x)", by=[hint]), (), Budget(30))
    assert result.status == "proved"
    assert {"chernoff", "expectation_positive", "linearity of expectation"} <= set(result.rests_on)


def test_an_unknown_name_gets_the_nearest_ones():
    claim = Section("Slip", vars={"x": "real"}).claim("slip", "x <= x", by=[use("cauchy_shwartz")])
    with pytest.raises(InputError, match=r"cauchy_schwarz, cauchy_schwarz_norms"):
        examine(claim, (), Budget(30))


def test_a_claim_about_numbers_parses_no_fact():
    program = (
        "from proofs_check.budget import Budget; from proofs_check.claims.jsonl import claim_of;"
        "from proofs_check.running.examine import examine; from proofs_check.core.facts import schema_of;"
        "result = examine(claim_of('c', 'x**2 >= 0'), (), Budget(30));"
        "print(result.status, schema_of.cache_info().currsize)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["proved", "0"]
