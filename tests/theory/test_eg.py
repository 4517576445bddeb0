"""EG± after one step: SymPy's weights and bound, mpmath's check, and the real learner."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from sympy import Rational, exp, lambdify, oo

from numerics import EGPlusMinus, StackedRotations, Statistics, simulate
from proofs_check import points
from theory.rotation_invariance.derivations.eg import (
    BOUND,
    OFF_EVENT,
    ON_EVENT,
    V_MINUS,
    V_PLUS,
    d,
    eta,
    fixed,
    m,
    sigma,
    zeta,
)


def test_sympy_derives_the_papers_ratio_and_the_terms_of_its_bound():
    assert (V_MINUS / V_PLUS).equals(exp(-4 * eta * (1 + zeta[0, 0])))  # (7)
    assert 8 * d * exp(-m * d / (32 * sigma**2)) == 4 * OFF_EVENT
    assert (ON_EVENT * exp(eta)).subs(d, 5).limit(eta, oo) == 2 * (5 - 1)


def test_mpmath_integrates_the_error_to_less_than_the_bound():
    # With d = 1, m = 16 and sigma = 1/4, zeta has the deviation 1/16. It only scales the rate, here 1.
    weight = lambdify(eta, (V_PLUS - V_MINUS).subs({zeta[0, 0]: 0, d: 1}).doit(), "mpmath")
    with mp.workdps(50):
        mean = mp.quad(lambda z: (1 - weight(1 + z)) ** 2 * mp.npdf(z, 0, mp.mpf(1) / 16), [-1, 0, 1])
    assert (1 - mp.tanh(2)) ** 2 < mean < BOUND.subs({d: 1, m: 16, sigma: Rational(1, 4), eta: 1})


def test_the_learner_has_those_weights(seeded):
    @seeded
    @given(points(fixed, over={"d": (1, 4), "eta": ("1/100", "1/2")}))
    def has_them(point):
        moment = np.eye(point["d"])[0] + point["zeta"].astype(float)
        model = next(EGPlusMinus(point["eta"])(Statistics(n=1, moment=moment), None))
        assert [model.plus[0], model.minus[0]] == pytest.approx([point.value(V_PLUS), point.value(V_MINUS)])

    has_them()


def test_the_learner_obeys_the_bound_and_a_wrong_rate_does_not(audit, seeded):
    @seeded
    @given(points(audit["theorem5.simulated"]), st.integers(0))
    def obeys(rate, point, seed):
        problem = StackedRotations(d=point["d"], m=point["m"], sigma=point["sigma"])
        errors = simulate(EGPlusMinus(point.value(rate)), problem, runs=500, seed=seed).errors
        assert errors.mean() <= point.value(BOUND) + 6 * errors.std() / 500**0.5

    obeys(eta)
    with pytest.raises(AssertionError):
        obeys(eta / 4)
