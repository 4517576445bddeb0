import math
import random
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from math import cos

import numpy as np
import pytest
from scipy.special import gamma

from proofs_check import mean_of, never, probability_of, same_distribution, value_of

# Ten steps of a walk end at 0 with probability 252/1024, and below it with 386/1024.
AT_MOST_0, BELOW_0 = "638/1024", "386/1024"
POSITIVE = {"within": (0, None)}


def walk(rng, runs, step=0.1, start=0, dtype=float):
    return (start + rng.choice([-step, step], (runs, 10)).astype(dtype).cumsum(axis=1))[:, -1]


def one_walk(rng):
    position = 0.0
    for up in rng.random(10) < 0.5:
        position += 0.1 if up else -0.1
    return position <= 0


def returns(rng, runs):
    return rng.choice([-0.1, 0.1], (runs, 40)).sum(axis=1) == 0


class Walker:
    def __call__(self, rng):
        return self.is_home(float(rng.choice([-0.1, 0.1], 100).cumsum()[-1]))

    def is_home(self, position, home=0):
        return home <= position <= home


def visits(rng, runs):
    assert runs > 0  # pytest compiles this in its own way
    return (rng.choice([-0.1, 0.1], (runs, 100)).cumsum(axis=1) == 0).sum(axis=1)


def exact_fit(rng, scale=1.0, dtype=float):
    X, w = rng.normal(size=(8, 3)).astype(dtype), (scale * rng.normal(size=3)).astype(dtype)
    return float(np.sum((np.linalg.lstsq(X, X @ w, rcond=None)[0] - w) ** 2))


def reordered(rng, runs):
    terms = 1e12 * rng.random((runs, 6))
    return np.abs(terms.sum(axis=1) - terms[:, ::-1].sum(axis=1))


def softplus(rng, runs):
    return np.log(1 + np.exp(np.where(rng.random(runs) < 0.01, 800, 0)))


def silent_softplus(rng, runs):
    with np.errstate(all="ignore"):
        return np.minimum(softplus(rng, runs), 1e6)


def geometric_mean(rng, runs):
    return (rng.uniform(1e-5, 2e-5, (runs, 100)).prod(axis=1)) ** (1 / 100)


def softmax_sums_to_1(rng, runs):
    weights = np.exp(rng.normal(0, 500, (runs, 3)))
    return (weights / weights.sum(axis=1, keepdims=True)).sum(axis=1) > 0.99


SIN_PI = math.sin(math.pi)


def zeros(rng, runs):
    return 0 * rng.random(runs)


def root_gap(x):
    return (math.sqrt(x + 1) - math.sqrt(x)) * math.sqrt(x)


def unequal_sums(rng):
    for a, b, c in rng.random((100, 3)):
        if (a + b) + c != a + (b + c):
            return {"gap": (a + b) + c - (a + (b + c))}
    return None


TRUE = {
    "walk": partial(probability_of, walk, "==", AT_MOST_0, event=("<=", 0)),
    "walk, strictly": partial(probability_of, walk, "==", BELOW_0, event=("<", 0)),
    "long steps": partial(probability_of, partial(walk, step=1e9 + 0.1), "==", AT_MOST_0, event=("<=", 0)),
    "tiny steps": partial(probability_of, partial(walk, step=0.1 / 2**100), "==", AT_MOST_0, event=("<=", 0)),
    "tiny threshold": partial(probability_of, walk, "==", AT_MOST_0, event=("<=", "1e-20")),
    "single precision": partial(
        probability_of,
        lambda rng, runs: walk(rng, runs, 0.1, dtype="f").astype(float),
        "==",
        AT_MOST_0,
        event=("<=", 0),
    ),
    "truth values": partial(
        probability_of, lambda rng, runs: walk(rng, runs) <= 0, "==", AT_MOST_0, runs=10**5
    ),
    "indicator": partial(mean_of, returns, "==", "binomial(40, 20)/2**40", within=(0, 1)),
    "compared in the code": partial(mean_of, visits, ">=", 7, within=(0, 50)),
    "compared in a method": partial(probability_of, Walker(), ">=", "0.079", runs=500),
    "compared for a witness": partial(
        never, lambda n: None if np.cumsum([0.1] * n)[-1] == n / 10 else {"n": n}, over={"n": 100}
    ),
    "integer product": partial(
        value_of, lambda n: np.arange(1, n + 1).prod(), ">=", "n", tolerance=0, over={"n": [21, 100]}
    ),
    "integer power": partial(
        mean_of, lambda rng, runs: 2 ** rng.integers(64, 70, runs) > 0, "==", 1, variance=0
    ),
    "unreported overflow": partial(
        value_of, lambda n: gamma(n) / gamma(n + 1), "==", "1/n", tolerance=1e-9, over={"n": 171}
    ),
    "exact fit": partial(mean_of, exact_fit, "<=", 0, runs=100, **POSITIVE),
    "large fit": partial(mean_of, partial(exact_fit, scale=1e14), "<=", 0, runs=100, **POSITIVE),
    "fit, tiny bound": partial(mean_of, exact_fit, "<=", "1e-40", runs=100, **POSITIVE),
    "fit, single": partial(mean_of, partial(exact_fit, dtype="f"), "<=", "1e-20", runs=100, **POSITIVE),
    "fit, event": partial(probability_of, exact_fit, "==", 1, event=("<=", 0), runs=100),
    "unmoved": partial(mean_of, lambda rng: (rng.random() * SIN_PI) ** 2, "<=", 0, runs=100, **POSITIVE),
    "reordered": partial(mean_of, reordered, "<=", 0, **POSITIVE),
    "reordered, event": partial(probability_of, reordered, "==", 0, event=(">", 0)),
    "reordered, law": partial(same_distribution, reordered, zeros),
    "unmoved, law": partial(same_distribution, lambda rng, runs: rng.random(runs) * SIN_PI, zeros),
    "parameter": partial(
        mean_of,
        lambda rng, runs, x: zeros(rng, runs) + (x - 1),
        "==",
        "x - 1",
        variance=0,
        over={"x": "1 + 1e-6"},
    ),
    "cancelled constant": partial(
        mean_of,
        lambda rng, runs, x: root_gap(x) * rng.random(runs),
        "<=",
        "1/4",
        within=(0, 1),
        over={"x": (10**14, 10**15)},
        points=5,
    ),
    "overflow": partial(mean_of, softplus, "<=", 9, **POSITIVE),
    "overflow, capped": partial(
        mean_of, lambda rng, runs: np.minimum(softplus(rng, runs), 1e6), "<=", 9, **POSITIVE
    ),
    "overflow, silenced": partial(mean_of, silent_softplus, "<=", 9, **POSITIVE),
    "overflow, event": partial(probability_of, softplus, "==", 1, event=("<=", 1000)),
    "overflow, law": partial(
        same_distribution,
        lambda rng, runs: np.log(np.exp(800 + rng.random(runs))),
        lambda rng, runs: 800 + rng.random(runs),
    ),
    "underflow": partial(mean_of, geometric_mean, ">=", "1e-5", within=(0, "2e-5")),
    "underflow, event": partial(
        probability_of, lambda rng, runs: np.exp(-1000 * rng.random(runs)), "==", 1, event=(">", 0)
    ),
    "NaN": partial(probability_of, softmax_sums_to_1, "==", 1),
    "value": partial(value_of, lambda x: x + 0.2, "==", "x + 0.2", tolerance=0, over={"x": (0, 1)}),
    "value, definition": partial(
        value_of, lambda y: math.log(y), "==", "log(y)", tolerance=1e-12, over={"x": "1e-9"}
    ),
    "value, quotient": partial(
        value_of, lambda x: (1 - cos(x)) / x**2, "<=", "1/2", tolerance=1e-9, over={"x": ("1e-8", 1)}
    ),
    "saturation": partial(
        probability_of, lambda rng, runs: np.tanh(rng.normal(30, 1, runs)), "==", 1, event=("<", 1)
    ),
    "value, 0": partial(value_of, exact_fit, "==", 0, tolerance=1e-9),
    "value, roots": partial(
        value_of, root_gap, "==", "(sqrt(x + 1) - sqrt(x))*sqrt(x)", tolerance=1e-12, over={"x": (1, 10**18)}
    ),
    "value, cosine": partial(
        value_of, lambda x: 1 - math.cos(x), "==", "1 - cos(x)", tolerance=1e-12, over={"x": ("1e-10", 1)}
    ),
    "value, single": partial(
        value_of, lambda x: np.exp(np.float32(x)), "==", "exp(x)", tolerance=1e-9, over={"x": (0, 1)}
    ),
    "value, overflow": partial(
        value_of,
        lambda x: np.exp(x - 100) / (1 + np.exp(x)),
        ">=",
        "exp(-101)",
        tolerance=0,
        over={"x": (1, 800)},
    ),
    "witness": partial(never, lambda x: {"x": x} if (x + 1) - 1 > x else None, over={"x": (0, 1)}),
    "witness, searched": partial(never, unequal_sums),
}


@pytest.mark.parametrize("name", TRUE)
def test_floating_point_refutes_no_true_claim(run, name):
    result = run(TRUE[name](), let={"y": "exp(x)"})
    assert (result.status, result.timed_out) == ("unknown", False)
    assert "floating point may have caused it" in result.reason


def tiny(rng, runs, size=1e-40):
    return size * rng.exponential(size=runs)


def logistic(rng, runs):
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(rng.normal(0, 500, runs)))


def ruin(rng):
    """How many draws it takes depends on rounding."""
    wealth = 0.3
    while 0 < wealth < 3:
        wealth += rng.choice([-0.1, 0.1])
    return wealth <= 0


FALSE = {
    "tiny mean": partial(mean_of, tiny, "<=", "1e-40/2", **POSITIVE),
    "tinier mean": partial(mean_of, partial(tiny, size=1e-250), "<=", "1e-251", **POSITIVE),
    "tiny mean, from below": partial(mean_of, tiny, ">=", "2e-40", variance="1e-80"),
    "tiny event": partial(probability_of, tiny, ">=", "0.7", event=("<=", "1e-40")),
    "tiny laws": partial(same_distribution, tiny, partial(tiny, size=2e-40)),
    "tiny value": partial(
        value_of, lambda x: 2 * math.exp(-x), "==", "exp(-x)", tolerance=1e-9, over={"x": 300}
    ),
    "small mean against 0": partial(mean_of, partial(tiny, size=1e-9), "<=", 0, **POSITIVE),
    "rare event against 0": partial(mean_of, lambda rng, runs: rng.random(runs) < 0.002, "<=", 0, **POSITIVE),
    "exact ties": partial(probability_of, partial(walk, step=1), "==", BELOW_0, event=("<=", 0)),
    "exact ties, strictly": partial(probability_of, partial(walk, step=0.25), ">=", "0.42", event=("<", 0)),
    "exact ties of a parameter": partial(
        probability_of,
        lambda rng, runs, x: walk(rng, runs, x),
        "==",
        BELOW_0,
        event=("<=", 0),
        over={"x": "1/2"},
    ),
    "exact ties in the code": partial(
        probability_of, lambda rng, runs: walk(rng, runs, 0.5) == 0, ">=", "0.3"
    ),
    "no ties in the code": partial(probability_of, lambda rng: rng.normal() == 0, ">=", "1/2"),
    "integers that fit": partial(
        value_of, lambda n: np.arange(1, n).prod() ** 2, "<=", 9, tolerance=0, over={"n": 9}
    ),
    "clipped": partial(
        probability_of, lambda rng, runs: np.maximum(rng.normal(size=runs), 0), "<=", "0.4", event=("<=", 0)
    ),
    "rounded": partial(
        probability_of, lambda rng, runs: np.round(rng.normal(size=runs)), "<=", "0.6", event=("<=", 0)
    ),
    "beyond the ties": partial(probability_of, walk, ">=", "0.7", event=("<=", 0)),
    "beyond the ties, below": partial(probability_of, walk, "<=", "0.3", event=("<=", 0)),
    "beyond the ties, truth values": partial(probability_of, one_walk, ">=", "0.99"),
    "a tie of two computations": partial(
        probability_of, lambda rng: (lambda x: x / 3 < x / 3)(rng.random()), ">=", "1/2"
    ),
    "a parameter singled out": partial(
        mean_of, lambda rng, runs, x: {0.1: 3}[x] * rng.random(runs), "<=", 1, over={"x": "0.1"}, **POSITIVE
    ),
    "exact values of a cosine": partial(
        probability_of, lambda rng, runs: np.cos(rng.integers(2, size=runs)), ">=", "0.6", event=("<", 1)
    ),
    "stopped walk": partial(probability_of, ruin, "<=", "0.1", runs=300),
    "discrete laws": partial(same_distribution, walk, partial(walk, start=0.2)),
    "beside an overflow": partial(mean_of, softplus, "<=", "1/2", **POSITIVE),
    "harmless overflow": partial(mean_of, logistic, "<=", "0.4", within=(0, 1)),
    "harmless underflow": partial(
        mean_of, lambda rng, runs: 1 + np.exp(-1000 * rng.random(runs)), "<=", "1/2", **POSITIVE
    ),
    "spawned": partial(mean_of, lambda rng: rng.spawn(1)[0].random(), "<=", "1/4", **POSITIVE),
    "global noise": partial(
        mean_of, lambda rng: rng.random() + random.random() + np.random.rand(), "<=", 1, **POSITIVE
    ),
    "beside cancellation": partial(
        value_of,
        lambda x: root_gap(1 / x) + (x == 1),
        "==",
        "(sqrt(1/x + 1) - sqrt(1/x))/sqrt(x)",
        tolerance=1e-12,
        over={"x": ("1e-18", 1)},
    ),
    "witness": partial(never, lambda rng: {"v": rng.normal(size=3) / 3, "code": object()}),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_still_refuted(run, name):
    result = run(FALSE[name]())
    assert result.status == "refuted", result.reason


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("overflow", "gave inf"),
        ("overflow, capped", "NumPy reported overflow"),
        ("reordered", "moves by up to"),
        ("compared in the code", "near ties taken as ties"),
        ("unmoved", "may be a rounded 0"),
    ],
)
def test_the_cause_is_named(run, name, cause):
    assert cause in run(TRUE[name]()).reason


def test_what_jax_computes_is_scrutinised_too(tmp_path):
    # In a process of its own, since JAX's threads would be with every later test.
    if not find_spec("jax"):
        pytest.skip("JAX is not installed")
    (tmp_path / "script.py").write_text(JAX)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert done.stdout.split() == ["unknown", "unknown", "unknown", "refuted"], done.stderr


JAX = """
import jax, jax.numpy as jnp
from proofs_check import Section, value_of
from proofs_check.budget import Budget
from proofs_check.running.examine import examine

quotient = jax.jit(lambda x: (1 - jnp.cos(x)) / x**2)
for code, relation, formula, x in [
    (lambda x: float(jnp.exp(x)), "==", "exp(x)", 1),
    (lambda x: float(jnp.minimum(jnp.log(1 + jnp.exp(x)), 1e4)), "<=", "x + 1", 100),
    (lambda x: float(quotient(x)), ">=", "0.49", "1e-4"),
    (lambda x: float(quotient(x)), ">=", "0.49", 1),
]:
    experiment = value_of(code, relation, formula, tolerance=1e-9, over={"x": x})
    print(examine(Section("S", vars={"x": "real"}).experiment("e", experiment), (), Budget(60)).status)
"""


def test_rounding_and_tracing_are_put_back_even_if_the_code_fails(run):
    def fussy(one=1.0):
        assert (one / 10, one / 3) == (0.1, 1 / 3)
        return 2.0

    def debugger(frame, event, argument):
        return None

    before, code = sys.gettrace(), fussy.__code__
    sys.settrace(debugger)
    try:
        reason, after = run(value_of(fussy, "<=", 1, tolerance=0)).reason, sys.gettrace()
    finally:
        sys.settrace(before)
    assert "gives something else" in reason
    assert (fussy(), after) == (2, debugger)
    assert fussy.__code__ is code
    assert cos is math.cos
    assert isinstance(np.cos, np.ufunc)
