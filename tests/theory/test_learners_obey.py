"""Monte Carlo runs of the real learners obey the audit's bounds, wherever Hypothesis looks."""

from functools import partial
from itertools import islice

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from numerics import ApproximatedEGUPlusMinus, EGPlusMinus, EGUPlusMinus, Ridge, StackedRotations, simulate
from numerics.models import TwoSided
from proofs_check import points

RUNS = 500
seeds = st.integers(0, 2**32)
# A planted bug is only to be found, so nothing is shrunk.
seeded = settings(max_examples=25, derandomize=True, database=None, deadline=None, phases=[Phase.generate])


def problem(point):
    return StackedRotations(d=round(point.value("d")), m=point["m"], sigma=point.value("sigma"))


def errors(learner, point, seed, steps=1):
    return simulate(learner, problem(point), runs=RUNS, steps=steps, seed=seed).errors[:, -1]


def stated(claim, role, point):
    """One of the claim's own formulas, at the point."""
    return point.value(str(claim.experiment.terms[role]))


def margin(values):
    return 6 * values.std() / len(values) ** 0.5


def test_ridge_has_the_closed_form_risk_and_obeys_theorem_2(audit):
    @seeded
    @given(point=points(audit["ridge.simulated"]), seed=seeds)
    def obeys(penalty, point, seed):
        found = errors(Ridge(penalty=point.value(penalty)), point, seed)
        assert abs(found.mean() - stated(audit["ridge.simulated"], "at most", point)) <= margin(found)
        assert found.mean() >= stated(audit["theorem2.simulated"], "at least", point) - margin(found)

    obeys("sigma**2*d")
    with pytest.raises(AssertionError):
        obeys("sigma**2")


def test_eg_obeys_theorem_5(audit):
    @seeded
    @given(point=points(audit["theorem5.simulated"]), seed=seeds)
    def obeys(rate, point, seed):
        found = errors(EGPlusMinus(eta=point.value(rate)), point, seed)
        assert found.mean() <= stated(audit["theorem5.simulated"], "at most", point) + margin(found)

    obeys("eta")
    with pytest.raises(AssertionError):
        obeys("eta/4")


def test_approximated_egu_obeys_theorem_6(audit):
    @seeded
    @given(point=points(audit["theorem6.simulated"]), seed=seeds)
    def obeys(learner, point, seed):
        found = errors(learner(eta=point.value("eta")), point, seed, round(point.value("T")))
        failures = np.sum(found > stated(audit["theorem6.simulated"], "threshold", point))
        assert failures <= binom.isf(1e-9, RUNS, point.value("delta"))

    obeys(ApproximatedEGUPlusMinus)
    with pytest.raises(AssertionError):
        obeys(partial(ApproximatedEGUPlusMinus, beta=1e-9))


class LinearisedEGU(EGUPlusMinus):
    def __call__(self, data, rng):
        plus = minus = np.full(data.shape, self.beta)
        while True:
            step = self.eta * data.gradient(plus - minus)
            plus, minus = plus * (1 - step), minus * (1 + step)
            yield TwoSided(plus, minus, plus - minus)


def test_egu_keeps_the_product_of_its_weights(audit):
    @seeded
    @given(point=points(audit["egu.simulated"]), seed=seeds)
    def obeys(learner, point, seed):
        rng = np.random.default_rng(seed)
        models = learner(eta=point.value("eta"), beta=point.value("beta"))(problem(point).draw(rng), rng)
        products = [model.plus * model.minus for model in islice(models, point["T"])]
        assert np.allclose(products, point.value("beta**2"), rtol=1e-12, atol=0)

    obeys(EGUPlusMinus)
    with pytest.raises(AssertionError):
        obeys(LinearisedEGU)
