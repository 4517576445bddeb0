import json
import os
import random
import subprocess
import sys
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from proofs_check import InputError, Result, mean_of, never, probability_of, same_distribution, value_of


def scaled(rng, runs, x):
    return x * rng.random(runs)


def test_a_violation_is_shrunk_and_confirmed_on_fresh_draws(run):
    def jumps(rng, runs, n):
        return rng.random(runs) + (n >= 17)

    result = run(mean_of(jumps, "<=", 1, within=(0, 2), over={"n": (1, 50), "x": (1, 2)}))
    assert (result.status, result.witness) == ("refuted", {"n": "17", "x": "1"})
    *search, last = result.simulation["points"]
    assert {point["stage"] for point in search} == {"search"}
    assert (last["stage"], last["outcome"]) == ("confirmation", "violated")
    assert last["interval"][0] > last["bound"] == 1
    assert last["estimate"] not in [point["estimate"] for point in search]
    assert Result.from_json(json.loads(json.dumps(result.to_json(), allow_nan=False))) == result


def test_a_violation_that_fresh_draws_do_not_repeat_is_no_refutation(run):
    first = []

    def once(rng, runs):
        first.append(rng.bit_generator.seed_seq.entropy)
        return rng.random(runs) + 100 * (first[-1] == first[0])

    result = run(mean_of(once, "<=", 1, within=(0, None), over={"n": [1, 2]}))
    assert result.status == "unknown"
    assert "fresh draws did not confirm" in result.reason


def test_the_search_climbs_to_a_narrow_violation(run):
    def peak(x, n):
        return 1.001 - abs(x - 37) / 100

    def found(seed):
        claim = value_of(peak, "<=", 1, tolerance=0, over={"x": (0, 64), "n": (1, 50)}, points=50, seed=seed)
        return run(claim).status == "refuted"

    # Blind sampling of the 65 values would find it in about half of these.
    assert sum(map(found, range(12))) >= 9


def test_every_point_meets_the_hypotheses_and_its_ranges(run):
    seen = []
    over = {"n": (1, 1000), "x": ("1/n", "sqrt(n)")}
    result = run(
        never(lambda n, x, y: seen.append((n, x, y)), over=over), let={"y": "2*n"}, assume=["x*n > 5"]
    )
    assert result.status == "tested"
    assert len(seen) > 10
    assert all(5 / n < x <= n**0.5 + 1e-9 and y == 2 * n and type(y) is int for n, x, y in seen)


def test_a_witness_is_exact(run):
    result = run(never(lambda: {"found": 1}, over={"x": "1/3"}), assume=["3*x == 1"])
    assert Fraction(result.witness["x"]) == Fraction(1, 3)


@pytest.mark.parametrize("over", [{"x": (1, 2)}, {"x": 1}, {"n": 1}, {"n": 1, "x": (9, "n")}])
def test_nothing_is_refuted_outside_the_hypotheses(run, over):
    assert run(never(lambda: {"found": 1}, over=over), assume=["x > 5"]).status == "unknown"


def test_every_case_is_tried(run):
    cases = {f"case {k}": k for k in range(40)}
    result = run(never(lambda k: {"at": k} if k == 39 else None, over={"k": cases}, points=1))
    assert result.witness == {"k": "case 39", "at": "39"}


def test_an_error_at_one_point_hides_no_violation_at_another(run):
    def fragile(n):
        return 1 / (n - 1)

    assert run(value_of(fragile, "<=", 5, tolerance=0, over={"n": (1, 4)})).status == "unknown"
    assert run(value_of(fragile, "<=", "0.9", tolerance=0, over={"n": (1, 4)})).status == "refuted"


@pytest.mark.parametrize("values", [1, (1, 2)])
def test_a_spent_budget_is_a_time_out(run, values):
    result = run(mean_of(scaled, "<=", "x/2", within=(0, "x"), over={"x": values}), seconds=0)
    assert (result.status, result.timed_out) == ("unknown", True)


def test_the_result_depends_on_the_seed_alone(run):
    def simulation(seed):
        return run(mean_of(scaled, "<=", "x/2", within=(0, "x"), over={"x": (1, 900)}, seed=seed)).simulation

    assert simulation(0) == simulation(0)
    assert simulation(0)["points"] != simulation(1)["points"]


def test_another_process_agrees_and_leaves_no_files(tmp_path):
    script = """
import sys
from proofs_check import Section, mean_of
from proofs_check.budget import Budget
import numerics
def error(rng, runs, x):
    problem = numerics.StackedRotations(d=2, m=1, sigma=x)
    return numerics.simulate(numerics.LeastSquares(), problem, runs=runs, seed=rng).errors[:, 0]
experiment = mean_of(error, "<=", "x**2", within=(0, None), over={"x": (1, 900)}, runs=500)
claim = Section("", vars={"x": "real"}).experiment("claim", experiment)
print(claim.experiment.run(claim, Budget(60)).simulation)
print({"hypothesis", "sympy", "z3"} & set(sys.modules))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | more, text=True
        )
        for more in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "CI": "true"})
    )
    assert first == second
    assert "set()" in first
    assert not list(tmp_path.iterdir())


def test_what_partial_fixed_stays_fixed(run):
    claim = mean_of(partial(scaled, x=1), "==", "1/2", within=(0, 1), over={"x": 5})
    assert run(claim).status == "tested"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mean_of(scaled, "<", 1), "relation must be"),
        (lambda: mean_of(scaled, "in", 1), "two bounds"),
        (lambda: mean_of(3, "<=", 1), "function"),
        (lambda: mean_of(lambda: 1, "<=", 1), "must take `rng`"),
        (lambda: mean_of(scaled, "<=", 1), "takes `x`"),
        (lambda: mean_of(scaled, "<=", 0.5, over={"x": 1}), "float"),
        (lambda: mean_of(scaled, "<=", lambda x: x, over={"x": 1}), "formula as text"),
        (lambda: mean_of(scaled, "<=", "n", over={"x": 1}), "value for `n`"),
        (lambda: mean_of(scaled, "<=", "x > 1", over={"x": 1}), "must be a number"),
        (lambda: mean_of(scaled, "<=", 1, within=1), "floor, ceiling"),
        (lambda: mean_of(scaled, "<=", 1, alpha=0.0), "alpha"),
        (lambda: mean_of(scaled, "<=", 1, runs=0), "runs"),
        (lambda: mean_of(scaled, "<=", 1, samples=5), "unknown option"),
        (lambda: probability_of(scaled, "<=", 1, event="<= 1"), "event"),
        (lambda: same_distribution(scaled, scaled, runs=10**7), "at most"),
        (lambda: never(lambda: None, over={"x": (2, 1)}), "empty"),
        (lambda: never(lambda: None, over={"x": []}), "no value"),
        (lambda: never(lambda: None, over={"x": "1/0"}), "no value"),
        (lambda: never(lambda: None, over={"x": (1, 2, 3)}), "low, high"),
        (lambda: never(lambda: None, over={"n": "1/2"}), "not whole"),
        (lambda: never(lambda: None, over={"n": range(10**9)}), "at most"),
        (lambda: never(lambda: None, over={"y": 1}), "must declare"),
        (lambda: never(lambda: None, over={"x": (0, "n"), "n": 1}), "before `x`"),
        (lambda: never(lambda: None, over={"learner": {"a": 1}}), "does not take"),
    ],
)
def test_bad_input_names_its_cause(claim_of, make, message):
    with pytest.raises(InputError, match=message):
        claim_of(make())


def test_noise_from_the_global_generators_is_fixed_by_the_seed_too(run):
    def careless(rng):
        return rng.random() * random.random() * np.random.rand()

    def simulation():
        careless(np.random.default_rng(0))
        before = random.getstate()
        result = run(mean_of(careless, "==", "1/8", within=(0, 1), runs=500))
        assert random.getstate() == before
        return result.simulation

    assert simulation() == simulation()
