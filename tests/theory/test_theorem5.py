"""The proofs of the ridge risk and of Theorem 5 need their hypotheses, steps and constants."""

from dataclasses import replace

import pytest

from proofs_check.budget import Budget
from proofs_check.loading import load
from proofs_check.terms.parser import parse_formula
from proofs_check.verdicts.examine import examine


@pytest.fixture(scope="module")
def audit():
    return load("rotation-invariance")


def status(audit, claim):
    return examine(claim, audit.cited_by(claim), Budget(2)).status


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("ridge.risk", "(m + sigma**2)", "(m + 2*sigma**2)"),
        ("egu.approximated-update", "w(t) - eta", "w(t) + eta"),
        ("eg.error-simplified", "<= 2*d*", "<= (2*d - 1/2)*"),
        ("theorem5.in-q", "+ q**2", "+ q**2/2"),
    ],
)
def test_a_wrong_constant_or_sign_is_refuted(audit, id, old, new):
    claim = audit[id]
    text = new.join(claim.text.rsplit(old, 1))
    assert status(audit, replace(claim, statement=parse_formula(text, claim.scope))) == "refuted"


@pytest.mark.parametrize(
    ("id", "dropped"), [("ridge.deviation", "X.T @ X"), ("eg.plus-weight-chain.3", "E_cal")]
)
def test_a_dropped_hypothesis_is_caught(audit, id, dropped):
    claim = audit[id]
    kept = tuple(hypothesis for hypothesis in claim.hypotheses if dropped not in str(hypothesis))
    assert status(audit, replace(claim, hypotheses=kept)) == "refuted"


@pytest.mark.parametrize(
    ("id", "dropped"),
    [
        ("theorem5.in-zeta", "theorem5.on-event"),
        ("theorem5.in-zeta", "eg.tail.2"),
        ("theorem5.sharp-in-zeta", "theorem5.mirror-mean"),
    ],
)
def test_the_proof_fails_without_a_step(audit, id, dropped):
    claim = audit[id]
    kept = tuple(citation for citation in claim.cites if citation.id != dropped)
    assert status(audit, replace(claim, cites=kept)) != "proved"


def test_the_proof_does_not_reach_a_smaller_constant(audit):
    claim = audit["theorem5.sharp-in-zeta"]
    tighter = parse_formula(claim.text.replace("2*d*exp(-eta)", "d*exp(-2*eta)"), claim.scope)
    assert status(audit, replace(claim, statement=tighter)) != "proved"
