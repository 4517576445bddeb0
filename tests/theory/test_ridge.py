"""The risk of ridge regression: SymPy's result, mpmath's check, and the real learner."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp

from numerics import Ridge, StackedRotations, simulate
from proofs_check import points
from theory.rotation_invariance.derivations.ridge import LOWER_BOUND, PENALTY, RISK, d, m, sigma
from theory.rotation_invariance.simulations import regression


def test_sympy_derives_the_papers_risk():
    assert RISK.equals(sigma**2 / (m + sigma**2))


def test_mpmath_integrates_the_error_to_the_same_number():
    def error(noise):  # With d = 1 and m = 3, X is three ones, and the noise adds up to N(0, 3 sigma^2).
        return ((3 + noise) / (3 + mp.mpf(1) / 4) - 1) ** 2 * mp.npdf(noise, 0, mp.sqrt(3) / 2)

    with mp.workdps(55):
        assert abs(mp.quad(error, [-20, 0, 20]) - RISK.subs({m: 3, sigma: "1/2"}).evalf(55)) < 1e-50


def test_the_learner_has_that_risk_and_a_wrong_penalty_does_not(seeded):
    @seeded
    @given(points(regression, over={"d": (1, 64), "m": (1, 100), "sigma": ("1/10", 3)}), st.integers(0))
    def has_the_risk(penalty, point, seed):
        problem = StackedRotations(d=point["d"], m=point["m"], sigma=point["sigma"])
        errors = simulate(Ridge(point.value(penalty)), problem, runs=500, seed=seed).errors
        margin = 6 * errors.std() / 500**0.5
        assert abs(errors.mean() - point.value(RISK)) <= margin
        assert errors.mean() >= point.value(LOWER_BOUND) - margin

    has_the_risk(PENALTY)
    with pytest.raises(AssertionError):
        has_the_risk(PENALTY / d)
