import json
import math
import sys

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
        return [run(mean_of(simulator, relation, repr(mean), seed=seed, **options)) for seed in range(60)]

    tested = [result.simulation["resolution"] for result in results(0) if result.status == "tested"]
    assert len(tested) >= 57
    assert sum(result.status == "refuted" for result in results(np.median(tested))) >= 57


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

    result = run(mean_of(unstable, "<=", 1000, within=(0, None)))
    assert result.status == "refuted"
    assert "diverged" in result.reason
    json.dumps(result.to_json(), allow_nan=False)
    assert run(mean_of(unstable, ">=", "1/4", variance=1)).status == "unknown"
    assert run(same_distribution(unstable, unstable)).status == "unknown"
    assert run(probability_of(unstable, ">=", "0.999", event=("<=", 1))).status == "refuted"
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
