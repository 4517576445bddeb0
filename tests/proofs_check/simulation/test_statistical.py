import json
import math
import sys
from functools import partial

import numpy as np
import pytest

from proofs_check import mean_of, probability_of, same_distribution


def uniform(rng, runs):
    return rng.random(runs)


def exponential(rng, runs):
    return rng.exponential(size=runs)


@pytest.mark.parametrize(
    ("relation", "bound", "status"),
    [
        ("<=", "1/2", "tested"),
        (">=", "1/2", "tested"),
        ("==", "1/2", "tested"),
        ("in", ("0.4", "1/2"), "tested"),
        ("<=", "0.45", "refuted"),
        (">=", "0.55", "refuted"),
        ("==", "0.45", "refuted"),
        ("==", "0.55", "refuted"),
        ("in", ("0.55", "0.7"), "refuted"),
        ("in", ("0.3", "0.45"), "refuted"),
    ],
)
def test_each_relation(run, relation, bound, status):
    assert run(mean_of(uniform, relation, bound, within=(0, 1))).status == status
    assert run(mean_of(uniform, relation, bound, variance="1/12")).status == status
    assert run(probability_of(lambda rng, runs: rng.random(runs) < 0.5, relation, bound)).status == status


@pytest.mark.parametrize(
    ("draw", "relation", "mean", "declared"),
    [
        (lambda rng, n: rng.chisquare(1, n), "<=", 1, {"within": (0, None)}),
        (lambda rng, n: rng.pareto(1.5, n), "<=", 2, {"within": (0, None)}),
        (lambda rng, n: rng.lognormal(0, 2, n), ">=", math.e**2, {"variance": 2927}),
        (lambda rng, n: rng.standard_t(2.5, n), "==", 0, {"variance": 5}),
    ],
)
def test_calibration_on_skewed_and_heavy_tailed_data(run, draw, relation, mean, declared):
    def results(violation):
        def simulator(rng, runs):
            return draw(rng, runs) + (-violation if relation == ">=" else violation)

        options = {"runs": 500, "alpha": 0.05, **declared}
        return [run(mean_of(simulator, relation, repr(mean), seed=seed, **options)) for seed in range(30)]

    true = results(0)
    tested = [result.simulation["resolution"] for result in true if result.status == "tested"]
    assert sum(result.status == "refuted" for result in true) <= 1
    assert len(tested) >= 27
    assert sum(result.status == "refuted" for result in results(np.median(tested))) >= 29


def test_it_stops_once_decided_either_way(run):
    for bound, outcome in (("0.9", "holds"), ("0.1", "violated")):
        result = run(mean_of(uniform, "<=", bound, within=(0, 1), runs=10**9))
        assert result.simulation["runs"] < 1000
        assert result.simulation["points"][0]["outcome"] == outcome


def test_no_call_asks_for_more_than_a_chunk(run):
    sizes = []

    def recorded(rng, runs):
        sizes.append(runs)
        return rng.random(runs)

    run(mean_of(recorded, "==", "1/2", within=(0, 1), runs=5001, chunk=100))
    assert (max(sizes), sum(sizes)) == (100, 5001)


@pytest.mark.parametrize(
    "experiment",
    [
        mean_of(exponential, ">=", 100, within=(0, None)),
        mean_of(exponential, "==", 1, within=(0, None)),
        mean_of(exponential, "<=", 0),
        mean_of(uniform, "<=", 3, within=(0, 1)),
        mean_of(uniform, "<=", "0.9", within=(0, 1), runs=10),
        probability_of(uniform, ">=", "-1/2", event=("<=", 1)),
        probability_of(uniform, ">=", "1/2", event=("<=", 1), runs=10),
        same_distribution(uniform, exponential, runs=20),
    ],
)
def test_a_run_that_could_catch_nothing_is_unknown(run, experiment):
    result = run(experiment)
    assert (result.status, result.simulation["resolution"]) == ("unknown", None)
    assert "nothing could have been caught" in result.reason


@pytest.mark.parametrize("runs", [2, 10, 30])
@pytest.mark.parametrize(
    "claim",
    [
        partial(mean_of, exponential, "<=", 1, within=(0, None)),
        partial(mean_of, exponential, "<=", 100, within=(0, None)),
        partial(mean_of, exponential, "<=", 1, within=(0, None), over={"x": (1, 9)}, points=1),
        partial(mean_of, exponential, "==", 1, variance=1),
        partial(probability_of, uniform, "<=", "0.05", event=("<=", "0.05")),
        partial(same_distribution, uniform, uniform),
    ],
)
def test_too_few_runs_test_nothing(run, claim, runs):
    result = run(claim(runs=runs))
    assert (result.status, result.simulation["resolution"]) == ("unknown", None)
    assert "runs" in result.reason
    assert run(claim(runs=500)).status == "tested"


@pytest.mark.parametrize("alpha", [1e-9, 1e-100])
@pytest.mark.parametrize("runs", [40, 100, 400, 2000])
@pytest.mark.parametrize(
    "claim",
    [
        partial(mean_of, exponential, "<=", "1/3", within=(0, None)),
        partial(probability_of, uniform, "<=", "0.1", event=("<=", "0.4")),
        partial(same_distribution, uniform, lambda rng, runs: rng.random(runs) + 0.5),
    ],
)
def test_no_effort_lets_a_gross_violation_pass(run, claim, runs, alpha):
    result = run(claim(runs=runs, alpha=alpha))
    assert result.status == "refuted" or (result.status == "unknown" and "runs" in result.reason)


@pytest.mark.parametrize(
    ("simulator", "cause"),
    [
        (lambda rng, runs: rng.random(runs) + 1, "outside its declared range"),
        (lambda rng, runs: rng.random(runs) + np.inf, "outside its declared range"),
        (lambda rng, runs: rng.random(runs) * np.nan, "NaN"),
        (lambda rng, runs: rng.random(runs).mean(), "one number a run"),
        (lambda rng: rng.random(3), "one number a run"),
        (lambda rng, runs: rng.random(runs) + 1j, "real numbers"),
        (lambda rng: None, "real numbers"),
        (lambda rng: 1 / 0, "ZeroDivisionError: division by zero (test_statistical.py"),
        (lambda rng: sys.exit(3), "SystemExit"),
        (lambda rng, runs: np.random.default_rng(0).random(runs), "drew nothing from `rng`"),
    ],
)
def test_a_faulty_simulator_decides_nothing(run, simulator, cause):
    result = run(mean_of(simulator, "<=", "1/100", within=(0, 1)))
    assert result.status == "unknown"
    assert cause in result.reason


def test_a_spawned_generator_is_noise_from_rng(run):
    assert (
        run(mean_of(lambda rng: rng.spawn(1)[0].random(), "<=", 1, within=(0, 2), runs=200)).status
        == "tested"
    )


def test_a_diverged_run_is_never_averaged_away(run):
    def unstable(rng, runs):
        return np.where(rng.random(runs) < 0.01, np.inf, rng.random(runs))

    assert run(mean_of(unstable, "<=", 1000, within=(0, None))).status == "unknown"
    result = run(mean_of(unstable, "<=", "1/4", within=(0, None)))
    assert result.status == "refuted"
    assert "diverged" in result.reason
    json.dumps(result.to_json(), allow_nan=False)
    assert run(mean_of(unstable, ">=", "1/4", variance=1)).status == "unknown"
    assert run(same_distribution(unstable, unstable)).status == "unknown"
    assert run(probability_of(unstable, ">=", "0.999", event=("<=", 1))).status == "unknown"
    assert "diverged" in run(probability_of(unstable, ">=", "0.98", event=("<=", 1))).reason


def test_a_variance_that_the_runs_contradict_refutes_nothing(run):
    for seed in range(20):
        result = run(mean_of(lambda rng, runs: rng.normal(0, 50, runs), "==", 0, variance=1, seed=seed))
        assert result.status == "unknown"
        assert "variance" in result.reason


def test_rounding_refutes_nothing(run):
    def constant(rng, runs):
        return 0 * rng.random(runs) + 0.1 + 0.2

    assert run(mean_of(constant, "==", "0.3", variance=0)).status == "tested"
    assert run(mean_of(constant, "<=", "0.3", within=("0.3", None))).status == "tested"
    assert run(same_distribution(constant, lambda rng: 0 * rng.random() + 0.3, runs=500)).status == "tested"


def test_numbers_are_no_event(run):
    assert "truth values" in run(probability_of(uniform, "<=", "1/2")).reason


def test_equal_means_and_variances_are_not_equal_laws(run):
    assert run(same_distribution(exponential, lambda rng, runs: rng.normal(1, 1, runs))).status == "refuted"
    assert run(same_distribution(exponential, lambda rng, runs: -np.log(rng.random(runs)))).status == "tested"


def shared_scale(rng, runs):
    """Each run has the law of a product of two normals, but one factor is drawn once a call."""
    return rng.normal() * rng.normal(size=runs)


@pytest.mark.parametrize(
    "claim",
    [
        partial(mean_of, lambda rng, runs: shared_scale(rng, runs) ** 2, "<=", 1, within=(0, None)),
        partial(mean_of, lambda rng, runs: rng.normal() + rng.normal(0, 3, runs), "==", 0, variance=10),
        partial(probability_of, lambda rng, runs: rng.random(runs) < rng.random(), "==", "1/2"),
        partial(same_distribution, shared_scale, shared_scale),
    ],
)
def test_runs_that_share_a_draw_refute_nothing(run, claim):
    results = [run(claim(seed=seed)) for seed in range(10)]
    assert "refuted" not in [result.status for result in results]
    assert any("not independent" in result.reason for result in results)


@pytest.mark.parametrize("declared", [{"within": (0, None)}, {"variance": "1/4"}])
def test_an_early_stop_does_not_outrun_the_check_of_a_declaration(run, declared):
    def rare_losses(rng, runs):
        return 1 - 100.0 * (rng.random(runs) < 0.01)

    for seed in range(10):
        result = run(mean_of(rare_losses, "<=", "1/10", seed=seed, **declared))
        assert result.status == "unknown"
        assert "declared" in result.reason


def test_a_declaration_broken_at_one_point_is_not_trusted_at_another(run):
    def rarer_losses(rng, runs, k):
        return 1 - 1.0 * k * (rng.random(runs) < 1 / k)

    claim = mean_of(rarer_losses, "<=", "1/2", within=(0, None), over={"k": {"often": 2, "seldom": 10**9}})
    assert "outside its declared range" in run(claim).reason


def test_a_mean_plainly_beyond_its_bound_is_not_tested(run):
    for unit in (1, 1e-200):
        far = mean_of(
            lambda rng, runs, u=unit: u * rng.normal(10, 1, runs), "<=", 0, within=(f"-10**6*{unit}", None)
        )
        assert run(far).status == "unknown"
        level = mean_of(
            lambda rng, runs, u=unit: u * rng.normal(0, 1, runs), "<=", 0, within=(f"-10*{unit}", None)
        )
        assert run(level).status == "tested"


@pytest.mark.parametrize(
    ("draw", "mean", "bound", "ceiling"),
    [
        (lambda rng, runs, mean: rng.exponential(mean, runs), 1, 1000, None),
        (lambda rng, runs, mean: rng.random(runs) < mean, 0.01, 0.5, 1),
        (lambda rng, runs, mean: rng.random(runs) < mean, 0, 0.5, 1),
    ],
)
def test_the_resolution_of_a_loose_bound_allows_for_the_spread_at_the_bound(run, draw, mean, bound, ceiling):
    def result(mean, seed):
        return run(mean_of(partial(draw, mean=mean), "<=", str(bound), within=(0, ceiling), seed=seed))

    violating = bound + result(mean, 0).simulation["resolution"]
    assert {result(violating, seed).status for seed in range(10)} == {"refuted"}


def test_a_side_that_cannot_fail_does_not_blind_the_other(run):
    assert run(mean_of(exponential, "in", (0, 1), within=(0, None))).status == "tested"
    assert run(probability_of(uniform, "==", 1, event=("<=", 1))).status == "tested"


def test_one_failure_refutes_a_probability_of_1(run):
    def fails_once(rng, runs):
        draws = rng.random(runs)
        return (draws > draws.min()) | (runs != 625)

    result = run(probability_of(fails_once, ">=", 1))
    assert (result.status, result.simulation["points"][0]["estimate"]) == ("refuted", 1249 / 1250)


def test_rounding_decides_no_event(run):
    def tenths(rng, runs):
        return 0.1 * rng.integers(1, 4, runs)

    result = run(probability_of(tenths, ">=", "0.99", event=("<=", "0.3")))
    assert result.status == "unknown"
    assert "rounding" in result.reason
    assert run(probability_of(tenths, ">=", "0.99", event=("<=", "0.2"))).status == "refuted"
    assert run(probability_of(tenths, "==", "1/3", event=("<", "0.2"))).status == "tested"


def test_single_precision_refutes_nothing(run):
    def tenths(rng, runs, top, dtype):
        return (rng.integers(1, 3, runs).clip(max=top) / 10).astype(dtype)

    single, double = (partial(tenths, top=2, dtype=dtype) for dtype in (np.float32, np.float64))
    assert run(same_distribution(single, double)).status == "tested"
    assert run(probability_of(single, ">=", "0.9", event=("<=", "0.2"))).status == "unknown"
    constant = partial(tenths, top=1, dtype=np.float32)
    assert run(mean_of(constant, "==", "0.1", variance=0)).status == "tested"


def test_laws_that_differ_only_among_tiny_values_are_not_tested(run):
    def errors(rng, runs, small):
        return np.where(rng.random(runs) < 0.2, 1, small)

    result = run(same_distribution(partial(errors, small=1e-20), partial(errors, small=1e-40)))
    assert result.status == "unknown"
    assert "logarithms" in result.reason


def test_a_mean_five_standard_errors_too_large_is_not_tested(run):
    def result(mean):
        def draws(rng, runs):
            return mean * rng.permutation(np.resize([0.0, 2.0], runs))

        return run(mean_of(draws, "<=", 1, within=(0, None), runs=256))

    assert (result(1.45).status, result(1).status) == ("unknown", "tested")
