"""The proofs of the ridge risk and of Theorem 5 need their hypotheses, steps and constants."""

import pytest


@pytest.mark.parametrize(
    ("id", "edit"),
    [
        ("ridge.risk", ("(m + sigma**2)", "(m + 2*sigma**2)")),
        ("egu.approximated-update", ("w(t) - eta", "w(t) + eta")),
        ("eg.error-simplified", ("<= 2*d*", "<= (2*d - 1/2)*")),
        ("theorem5.in-q", ("+ q**2", "+ q**2/2")),
    ],
)
def test_a_wrong_constant_or_sign_is_refuted(altered, id, edit):
    assert altered(id, edit=edit) == "refuted"


@pytest.mark.parametrize(
    ("id", "dropped"), [("ridge.deviation", "X.T @ X"), ("eg.plus-weight-chain.3", "E_cal")]
)
def test_a_dropped_hypothesis_is_caught(altered, id, dropped):
    assert altered(id, without=dropped) == "refuted"


@pytest.mark.parametrize(
    ("id", "dropped"),
    [
        ("theorem5.in-zeta", "theorem5.on-event"),
        ("theorem5.in-zeta", "eg.tail.2"),
        ("theorem5.sharp-in-zeta", "theorem5.mirror-mean"),
    ],
)
def test_the_proof_fails_without_a_step(altered, id, dropped):
    assert altered(id, without=dropped, seconds=None) != "proved"


def test_the_proof_does_not_reach_a_smaller_constant(altered):
    assert (
        altered("theorem5.sharp-in-zeta", edit=("2*d*exp(-eta)", "d*exp(-2*eta)"), seconds=None) != "proved"
    )
