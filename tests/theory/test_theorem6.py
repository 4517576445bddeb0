"""Appendix C is all there, and Theorem 6 keeps its status only while every step of its proof holds."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from numerics import ApproximatedEGUPlusMinus, Statistics, trajectory
from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.claims.repairs import restates
from proofs_check.results import Status
from proofs_check.running.examine import examine
from proofs_check.running.wording import combined, settled
from proofs_check.terms.parser import parse_formula
from theory.rotation_invariance import SECTIONS

AUDIT = Audit(claim for section in SECTIONS for claim in section.claims)
THEOREM = "theorem6.repaired"
BOUND = "10*sigma**2*log(2*d/delta)/(m*d) + 9*exp(-8/3*sqrt(d) + 2*log(d))"
SAMPLE_SIZE = "m >= 8*sigma**2*log(2*d/delta)"
AMPLE = 30  # processor seconds


def own_evidence(claim, seconds=AMPLE):
    return examine(claim, AUDIT.cited_by(claim), Budget(seconds))


def theorem_status(changed, evidence):
    """That of the repaired theorem with one claim changed, if every other follows from what it cites."""
    results = {}
    for claim in (changed if claim.id == changed.id else claim for claim in AUDIT.ordered):
        own = evidence if claim is changed else claim.result(Status.PROVED)
        results[claim.id] = combined(claim, results) if claim.parts else settled(claim, own, results)
    return results[THEOREM].status


def stating(claim, statement, *assume):
    added = tuple(parse_formula(hypothesis, claim.scope) for hypothesis in assume)
    return replace(
        claim, statement=parse_formula(statement, claim.scope), hypotheses=claim.hypotheses + added
    )


def test_every_printed_step_is_a_claim_with_its_place_and_title():
    with (Path(__file__).parents[1] / "cases" / "steps.tsv").open(encoding="utf-8") as table:
        ids = [row["id"] for row in csv.DictReader(table, delimiter="\t")]
    printed = [AUDIT[id] for id in ids if id.startswith(("aegu.", "theorem6"))]
    assert len(printed) == 34
    assert [claim.id for claim in printed if not (claim.where and claim.title)] == []


def test_every_repair_says_whether_the_error_matters():
    repairs = [claim for claim in AUDIT if claim.id.startswith("aegu.") and claim.repairs]
    assert {claim.repairs for claim in repairs if "breaks the proof" in claim.note} == {
        "aegu.solve-gamma",
        "aegu.event-probability",
        "aegu.signal-error",
    }
    assert [claim.id for claim in repairs if "slip" not in claim.note and "breaks" not in claim.note] == []


def test_the_repaired_theorem_is_the_printed_one():
    theorem = AUDIT[THEOREM]
    hypotheses = f"d >= 1; m >= 1; sigma > 0; d >= 4; k >= 2; d == k**2; 0 < delta < 1; {SAMPLE_SIZE}"
    assert not restates(theorem, AUDIT["theorem6"])
    assert theorem.statement is stating(theorem, f"Probability(e_final <= {BOUND}) >= 1 - delta").statement
    assert set(theorem.hypotheses) == {parse_formula(text, theorem.scope) for text in hypotheses.split(";")}


def test_the_rate_the_steps_and_the_sample_size_are_those_that_are_simulated():
    simulated = AUDIT["theorem6.simulated"]
    eta, T = (simulated.scope.definitions[name].body for name in ("eta", "T"))
    claim = stating(AUDIT["theorem6.radius"], f"eta == {eta} and T == {T}")
    assert own_evidence(claim).status == Status.PROVED
    assert SAMPLE_SIZE in map(str, simulated.hypotheses)
    assert str(AUDIT["figure2.rate-per-theorem"].scope.definitions["eta_theorem"].body) == str(eta)


def test_the_repaired_proof_assumes_nothing_and_cites_no_corrected_step():
    needed = AUDIT.closure([THEOREM])
    assert [c.id for c in needed if c.assumed or c.experiment or f"{c.id}.repaired" in AUDIT] == []
    assert {"eg.gradient", "eg.noise-law.2", "aegu.update"} <= {claim.id for claim in needed}


def test_the_recursion_in_the_claims_is_the_learner_that_is_simulated():
    data = Statistics(n=4, moment=[1.1, 0, 0, 0])
    weight = trajectory(ApproximatedEGUPlusMinus(eta=1 / 4), data, steps=3)[-1, 0]
    at_point = stating(AUDIT["aegu.start"], "x(4, 11/10) == 0", "d == 4")
    assert float(own_evidence(at_point).sides["left"]) == pytest.approx(weight, rel=1e-5)


@pytest.mark.parametrize(
    ("id", "removed"),
    [
        ("theorem6.sharp", "eg.noise-law.2"),
        ("theorem6.on-events", "theorem6.signal-total"),
        ("theorem6.sinh-growth", "aegu.start"),
    ],
)
def test_the_theorem_is_lost_without_a_needed_step(id, removed, enough_for):
    claim = AUDIT[id]
    assert theorem_status(claim, own_evidence(claim)) == Status.PROVED
    weakened = replace(claim, cites=tuple(citation for citation in claim.cites if citation.id != removed))
    assert (
        theorem_status(weakened, own_evidence(weakened, enough_for(claim, AUDIT.cited_by(claim))))
        != Status.PROVED
    )


@pytest.mark.parametrize(
    ("id", "constant", "tighter"),
    [
        ("theorem6.null-total.3", "5.53", "5.52"),
        ("theorem6.signal-constant.1", "3/sqrt(2)", "2"),
        ("theorem6.chernoff-constant", "delta/2", "delta/3"),
    ],
)
def test_a_constant_tightened_past_the_truth_is_refuted_and_opens_a_gap(id, constant, tighter):
    tightened = stating(AUDIT[id], AUDIT[id].text.replace(constant, tighter))
    evidence = own_evidence(tightened)
    assert evidence.status == Status.REFUTED
    assert theorem_status(tightened, evidence) == Status.GAP


def test_the_proof_does_not_give_a_smaller_constant_in_the_theorem(enough_for):
    claim = AUDIT[THEOREM]
    hints = tuple(replace(h, formulas=(h.formulas[0].replace("10*", "9.5*"),)) for h in claim.hints)
    tightened = replace(stating(claim, claim.text.replace("10*", "9.5*")), hints=hints)
    assert own_evidence(tightened, enough_for(claim, AUDIT.cited_by(claim))).status != Status.PROVED
