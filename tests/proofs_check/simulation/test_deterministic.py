import math

import numpy as np
import pytest

from proofs_check import never, sometimes, value_of


@pytest.mark.parametrize(
    ("relation", "factor", "status"),
    [
        ("==", 1 + 1e-10, "tested"),
        ("==", 1 + 1e-8, "refuted"),
        ("==", 1 - 1e-8, "refuted"),
        ("<=", 0.5, "tested"),
        ("<=", 2, "refuted"),
        (">=", 0.5, "refuted"),
    ],
)
def test_a_value_is_held_to_its_tolerance(run, relation, factor, status):
    claim = value_of(lambda x: factor * math.exp(x), relation, "exp(x)", tolerance=1e-9, over={"x": (-5, 5)})
    assert run(claim).status == status


def test_every_entry_counts(run):
    result = run(value_of(lambda: np.array([[1, 1], [1, 1.5]]), "==", 1, tolerance=0, absolute="1/4"))
    assert (result.status, result.sides) == ("refuted", {"left": "1.5", "right": "1.0"})


def test_a_run_supplies_the_rest_of_the_formula(run):
    def length(rng, n):
        v = rng.standard_normal(n)
        return np.abs(v).sum(), {"v": v}

    over = {"n": (1, 9)}
    assert run(value_of(length, ">=", "norm(v)", tolerance=1e-12, over=over)).status == "tested"
    result = run(value_of(length, "==", "norm(v)", tolerance=1e-12, over=over))
    assert (result.status, result.witness["n"], result.witness["v"].count(",")) == ("refuted", "2", 1)


@pytest.mark.parametrize(
    ("function", "formula", "cause"),
    [
        (lambda: 0.0, "exp(-10**6)", "too small"),
        (lambda: 1.0, "exp(10**6)", "too large"),
        (lambda: math.nan, "1", "nan"),
        (lambda: 1.0, "log(0)", "has no value"),
        (lambda: 1.0, "x", "`x` has no value"),
        (lambda: (1.0, {"n": 2, "v": [1.0]}), "norm(v)", "declared type"),
        (lambda: np.zeros(0), "1", "real numbers"),
    ],
)
def test_what_cannot_be_compared_is_unknown(run, function, formula, cause):
    result = run(value_of(function, "==", formula, tolerance=1e-9))
    assert result.status == "unknown"
    assert cause in result.reason


def test_a_witness_refutes_never_and_shows_sometimes(run):
    def divisor(n):
        return next(({"divisor": k} for k in range(2, n) if n % k == 0), None)

    primes, mixed = {"n": [2, 3, 5]}, {"n": [2, 3, 9]}
    assert run(never(divisor, over=primes)).status == "tested"
    assert run(sometimes(divisor, over=primes)).status == "unknown"
    for claim, status in ((never, "refuted"), (sometimes, "tested")):
        result = run(claim(divisor, over=mixed))
        assert (result.status, result.witness) == (status, {"n": "9", "divisor": "3"})


@pytest.mark.parametrize("answer", [True, False, {}])
def test_a_truth_value_is_no_witness(run, answer):
    assert run(never(lambda: answer)).status == "unknown"


def test_the_rounding_of_a_parameter_is_not_held_against_the_code(run):
    options = {"tolerance": 1e-12, "over": {"x": "1.000001"}}
    assert run(value_of(lambda x: x - 1, "==", "x - 1", **options)).status == "tested"
    assert run(value_of(lambda x: x - 1 + 1e-15, "==", "x - 1", **options)).status == "refuted"
