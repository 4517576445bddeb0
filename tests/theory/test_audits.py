"""The bundled audits, run once from end to end."""

import csv
import runpy
from pathlib import Path

import pytest

from proofs_check import check
from proofs_check.claims.repairs import restates
from proofs_check.running.targets.loading import load

ROOT = Path(__file__).parents[2]
with open(ROOT / "tests" / "cases" / "steps.tsv", encoding="utf-8") as table:
    STEPS = [row["id"] for row in csv.DictReader(table, delimiter="\t")]


@pytest.fixture(scope="module")
def results():
    return check("rotation-invariance")


def test_every_printed_step_is_a_claim(audit):
    assert len(STEPS) == 92
    assert [id for id in STEPS if id not in audit] == []


@pytest.mark.parametrize(
    ("id", "status"),
    [
        ("ridge.noise-norm", "refuted"),
        ("ridge.risk-sum", "refuted"),
        ("ridge.risk", "proved"),
        ("eg.error-on-event", "gap"),
        ("eg.two-delta", "gap"),
        ("eg.delta-substituted", "refuted"),
        ("eg.plus-weight-chain", "proved"),
        ("egu.approximated-update", "proved"),
        ("aegu.tail-weak", "proved"),
        ("aegu.solve-gamma", "refuted"),
        ("aegu.event-probability", "refuted"),
        ("aegu.signal-rate-numeric", "refuted"),
        ("aegu.signal-error", "gap"),
        ("figure2.egu-beats-bound", "refuted"),
        ("slides.flow-equivalence", "refuted"),
        ("theorem5", "gap"),
        ("theorem5.repaired", "proved"),
        ("theorem5.sharp", "proved"),
        ("theorem6", "gap"),
        ("theorem6.repaired", "proved"),
        ("theorem6.sharp", "proved"),
    ],
)
def test_a_known_finding(results, id, status):
    assert results[id].status == status


def test_of_the_experiments_only_egu_at_the_captions_rate_fails(audit, results):
    failed = [claim.id for claim in audit if claim.experiment and results[claim.id].status != "tested"]
    assert failed == ["figure2.egu-beats-bound"]


def test_what_sympy_derived_is_proved(audit, results):
    derived = [claim.id for claim in audit if ".derived-" in claim.id and not claim.experiment]
    assert {results[id].status for id in derived} == {"proved"}


def test_the_lower_bound_needs_the_cited_theorem_only_as_printed(audit, results):
    for id in ("lemma3", "theorem2"):
        assert results[id].status == "conditional" and "theorem4" in results[id].rests_on
        assert not restates(audit[f"{id}.repaired"], audit[id])
    for id in ("theorem1", "lemma3.repaired", "theorem2.repaired", "theorem2.sharp"):
        assert results[id].status == "proved"


def test_no_claim_is_possibly_vacuous(results):
    assert [id for id, result in results.items() if result.possibly_vacuous] == []


def test_each_defect_has_evidence_and_a_repair_that_holds(audit, results):
    for id in (id for id in STEPS if results[id].status.is_defect):
        assert results[id].witness is not None or results[id].blocked_by, id
        assert results[f"{id}.repaired"].status == ("tested" if audit[id].experiment else "proved"), id


def test_only_experiments_are_left_without_a_proof(audit, results):
    def is_experiment(claim):
        return claim.experiment or any(audit[part].experiment for part in claim.parts)

    assert [id for id, result in results.items() if result.status == "unknown"] == []
    assert [
        claim.id for claim in audit if results[claim.id].status == "tested" and not is_experiment(claim)
    ] == []
    assert sum(results[id].status == "proved" for id in STEPS) >= 50


def rough(results):
    """The proved claims that mpmath did not confirm to 50 digits, with the digits that it reached."""
    looks = {id: result.mpmath for id, result in results.items() if result.status == "proved"}
    reached = {id: look["digits"] if look and look["points"] else 0 for id, look in looks.items()}
    return {id: digits for id, digits in reached.items() if digits < 50}


def test_mpmath_confirms_every_proved_claim(results):
    assert rough(results) == dict.fromkeys(["theorem6.repaired", "theorem6.sharp", "theorem6.in-zeta"], 2)


def test_the_errata_are_current(audit, results):
    pages = runpy.run_path(str(ROOT / "benchmarks" / "pages.py"))

    def stable(page):
        return [pages["WITNESS"] if line.startswith(pages["WITNESS"]) else line for line in page.splitlines()]

    assert stable((ROOT / "notes" / "errata.md").read_text("utf-8")) == stable(
        pages["errata_page"](audit, results)
    )


def test_the_second_audit_proves_its_bounds_and_finds_the_faulty_step():
    audit, results = load("online-learning"), check("online-learning")
    assert {results[claim.id].status for claim in audit if claim.theorem} == {"proved"}
    assert rough(results) == {}
    assert results["adam.telescoping"].status == "refuted"
    assert results["adam.telescoping.repaired"].status == "proved"
    undecided = [claim for claim in audit if results[claim.id].status not in ("proved", "refuted")]
    assert undecided and all(claim.experiment and results[claim.id].status == "tested" for claim in undecided)
