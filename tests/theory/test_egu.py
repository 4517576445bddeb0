"""EGU± and its first order in the rate: SymPy's result, mpmath's check, and the real learners."""

from functools import partial
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from scipy.stats import binom
from sympy import lambdify, sqrt

from numerics import ApproximatedEGUPlusMinus, EGUPlusMinus, StackedRotations, simulate
from numerics.models import TwoSided
from proofs_check import points
from theory.rotation_invariance.derivations.egu import EXACT_STEP, UPDATE, V_MINUS, V_PLUS, beta, eta, g, w


def problem(point):
    return StackedRotations(d=round(point.value("d")), m=point["m"], sigma=point["sigma"])


def test_sympy_derives_the_papers_weights_and_update():
    root = sqrt(w**2 + 4 * beta**2)
    assert [(w + root) / 2, (-w + root) / 2, w - eta * root * g] == [V_PLUS, V_MINUS, UPDATE]


def test_mpmath_finds_the_same_taylor_coefficients():
    point = {w: 3, g: -2, beta: 1}
    exact, linear = (lambdify(eta, step.subs(point), "mpmath") for step in (EXACT_STEP, UPDATE))
    with mp.workdps(55):
        value, slope = mp.taylor(exact, 0, 1)
        assert abs(value - linear(0)) < 1e-50 and abs(value + slope - linear(1)) < 1e-50


def linearised(eta, beta, data, rng):
    """The planted bug: the product of its two weights drifts."""
    plus = minus = np.full(data.shape, beta)
    while True:
        step = eta * data.gradient(plus - minus)
        plus, minus = plus * (1 - step), minus * (1 + step)
        yield TwoSided(plus, minus, plus - minus)


def test_the_weights_of_egu_follow_from_their_difference(audit, seeded):
    weights = lambdify([w, beta], [V_PLUS, V_MINUS])

    @seeded
    @given(points(audit["egu.simulated"]), st.integers(0))
    def follow(learner, point, seed):
        rng, start = np.random.default_rng(seed), point.value(beta)
        for model in islice(learner(point.value(eta), start)(problem(point).draw(rng), rng), 10):
            assert np.allclose([model.plus, model.minus], weights(model.weights, start), rtol=1e-8, atol=0)

    follow(EGUPlusMinus)
    with pytest.raises(AssertionError):
        follow(partial(partial, linearised))


def test_the_approximation_takes_that_update_and_obeys_theorem_6(audit, seeded):
    update, claim = lambdify([w, g, eta, beta], UPDATE), audit["theorem6.simulated"]

    @seeded
    @given(points(claim), st.integers(0))
    def obeys(start, point, seed):
        learner = ApproximatedEGUPlusMinus(point.value(eta), point.value(start))
        data = problem(point).draw_statistics(np.random.default_rng(seed), runs=5)
        for before, after in pairwise(islice(learner(data, None), 4)):
            assert np.allclose(after, update(before, data.gradient(before), learner.eta, learner.beta))
        errors = simulate(learner, problem(point), runs=500, steps=round(point.value("T")), seed=seed).errors
        failures = np.sum(errors[:, -1] > point.value(str(claim.experiment.terms["threshold"])))
        assert failures <= binom.isf(1e-9, 500, point.value("delta"))

    obeys("1/(2*d)")
    with pytest.raises(AssertionError):
        obeys("1e-9")
