"""Every theorem follows from the axioms, by a saved proof that the core accepts."""

import json
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from proofs_check import InputError, Section, induction, use
from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs
from proofs_check.claims.jsonl import claim_of
from proofs_check.core import facts
from proofs_check.core.check import check, premises
from proofs_check.core.obligation import obligation_of
from proofs_check.core.sequent import Rejected
from proofs_check.core.structure.rules import LAWS
from proofs_check.library import FACTS, saved
from proofs_check.library.axioms import AXIOMS
from proofs_check.library.fact import Fact
from proofs_check.library.theorems import SEQUENCES, THEOREMS
from proofs_check.provers.portfolio import find_proof
from proofs_check.provers.structured.fitting import pattern_of, relations
from proofs_check.provers.structured.goal import Goal
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.provers.structured.strategy import attempt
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
        for remembered in (facts.schema_of, saved.index, saved.is_established, pattern_of):
            remembered.cache_clear()

    def change(**changed):
        for name, fact in changed.items():
            monkeypatch.setitem(THEOREMS, name, fact)
        forget()

    yield change
    forget()


def used(name):
    return premises(goal_of(name), "fact", name, tuple((v.name, v) for v in facts.schema_of(name).variables))


@pytest.mark.parametrize("name", FACTS)
def test_a_theorem_follows_from_what_comes_before_it_and_the_index_is_current(name):
    """If this fails after a change to the library, run `python benchmarks/certify.py`."""
    entry = CERTIFY["entry_of"](name)
    assert saved.index()[name] == entry
    assert set(entry["axioms"]) <= {*AXIOMS, *LAWS.values()}


def test_nothing_is_saved_or_hinted_for_what_is_no_theorem():
    files = {path.stem for path in saved.CERTIFICATES.iterdir()} - {saved.INDEX.stem}
    assert files == THEOREMS.keys() >= CERTIFY["HINTS"].keys()
    assert list(saved.index()) == list(FACTS)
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
    CERTIFY["certify"]("markov")
    assert "expectation_positive" in replayed("markov").facts


def test_a_proof_that_uses_its_own_theorem_fails(edit, tmp_path):
    certificate = json.loads((tmp_path / "markov.json").read_text())
    steps = certificate["proofs"]["holds"]["steps"]
    next(arguments for rule, arguments, _ in steps if rule == "fact")[0] = "markov"
    (tmp_path / "markov.json").write_text(json.dumps(certificate))
    with pytest.raises(Rejected, match="does not come before it"):
        replayed("markov")


@pytest.mark.parametrize(
    ("assumed", "stated", "hypotheses", "statement"),
    [
        (
            ["ForAll(0 <= a[k] <= 1, (k, lo, hi))"],
            "Product(1 - a[k], (k, lo, hi)) >= 1 - Sum(a[k], (k, lo, hi))",
            ["ForAll(0 <= u[i] <= 1, (i, 1, d))"],
            "Product(1 - u[i], (i, 1, d)) + Sum(u[i], (i, 1, d)) >= 1",
        ),
        (  # Only the side condition tells what c is.
            ["lo <= hi + 1", "c >= 0", "ForAll(0 <= a[k] <= c, (k, lo, hi))"],
            "Product(a[k], (k, lo, hi)) <= c**(hi - lo + 1)",
            ["ForAll(0 <= u[i] <= 3, (i, 1, d))"],
            "Product(u[i], (i, 1, d)) <= 3**d",
        ),
    ],
)
def test_adding_a_theorem_is_enough_for_the_prover_to_use_it(
    edit, monkeypatch, assumed, stated, hypotheses, statement
):
    """The prover does not induct on the size of a vector, so it needs the theorem."""
    claim = claim_of("claim", statement, assume=hypotheses, vars={"u": "vector(d)"})
    goal = obligation_of(claim, ()).holds
    edit(new=Fact("New", vars=SEQUENCES | {"c": "real"}, assume=assumed, claim=stated))
    assert find_proof(goal, Budget(0.5)) is None
    monkeypatch.setitem(CERTIFY["HINTS"], "new", [induction("hi", start="lo - 1")])
    CERTIFY["certify"]("new")
    assert {"new", "product_step"} <= set(check(goal, find_proof(goal, Budget(30))).facts)


def test_a_theorem_on_vectors_is_matched_entry_by_entry(edit):
    types = {"u": "vector(d)", "v": "vector(d)"}
    edit(new=Fact("New", vars=types, claim="norm(u) - norm(v) <= norm(u - v)"))
    CERTIFY["certify"]("new")
    claim = claim_of("claim", "norm(2*u) <= norm(v) + norm(2*u - v)", vars=types)
    written = Goal(obligation_of(claim, ()).holds).then("entrywise")
    found = relations(ProofSearch(Budget(30), attempt, ["new"]), written.normalized(), written.sequent)
    entries = [[str(value.args[0]) for _, value in use.values if value.shape] for use in found]
    assert ["2*u[k]", "v[k]"] in entries
    assert ["v[k]", "2*u[k] - v[k]"] not in entries  # It would speak of norm(2*v - 2*u).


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
