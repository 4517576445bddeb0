import math

import numpy as np
import pytest
from scipy import stats

from proofs_check.simulation import intervals

# draws, mean, floor, variance
LAWS = {
    "rare": (lambda rng, n: (rng.random(n) < 0.02) * 1.0, 0.02, 0, 0.0196),
    "nearly sure": (lambda rng, n: (rng.random(n) < 0.98) * 1.0, 0.98, 0, 0.0196),
    "chi-square": (lambda rng, n: rng.chisquare(1, n), 1, 0, 2),
    "minus lognormal": (lambda rng, n: -rng.lognormal(0, 1.5, n), -math.exp(1.125), None, 80.6),
    "Student": (lambda rng, n: rng.standard_t(2.5, n), 0, None, 5),
    "Pareto": (lambda rng, n: rng.pareto(1.2, n), 5, 0, None),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("offset", [0, -0.5, 3])
def test_a_lower_bound_seldom_passes_the_mean_however_often_one_looks(law, offset):
    draw, mean, floor, variance = LAWS[law]
    rng, alpha, repeats = np.random.default_rng(0), 0.1, 100
    for kind, declared in ((intervals.Betting, {"floor": floor}), (intervals.Catoni, {"variance": variance})):
        if None in declared.values():
            continue
        misses = 0
        for _ in range(repeats):
            sequence, ends = kind(**declared, near=mean + offset, alpha=alpha), []
            for size in (5, 10, 20, 40, 80):
                sequence.add(draw(rng, size))
                ends.append(sequence.lower)
            misses += max(ends) > mean
        assert misses <= alpha * repeats


def test_the_bounds_are_near_the_gaussian_rate():
    values = np.random.default_rng(0).exponential(size=40_000)
    ideal = math.sqrt(2 * math.log(1e9) / len(values))
    for sequence in (
        intervals.Betting(floor=0, near=1, alpha=1e-9),
        intervals.Catoni(variance=1, near=1, alpha=1e-9),
    ):
        sequence.add(values)
        assert 0.9 * ideal < values.mean() - sequence.lower < 1.2 * ideal


@pytest.mark.parametrize(("successes", "runs"), [(1, 10), (7, 50), (50, 50)])
def test_the_binomial_bound_leaves_exactly_alpha_in_the_tail(successes, runs):
    lower = intervals.binomial_lower(successes, runs, 1e-9)
    assert stats.binom.sf(successes - 1, runs, lower) == pytest.approx(1e-9, rel=1e-6, abs=0)


def test_the_binomial_resolution_has_the_stated_power():
    least = stats.binom.isf(1e-9, 500, 0.1)
    violated = 0.1 + intervals.binomial_resolution(0.1, 500, 1e-9)
    assert stats.binom.sf(least, 500, violated) == pytest.approx(intervals.POWER)


def test_the_kolmogorov_distance_is_scipys():
    first, second = np.random.default_rng(0).integers(5, size=(2, 200)).astype(float)
    expected = stats.ks_2samp(first, second).statistic
    assert max(
        intervals.kolmogorov_lead(first, second), intervals.kolmogorov_lead(second, first)
    ) == pytest.approx(expected)
