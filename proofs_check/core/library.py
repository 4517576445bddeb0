"""The library of facts: general textbook statements, trusted, each with a numerical test.

A fact's hypotheses are its side conditions. They must be proved at every use.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Fact:
    title: str
    vars: Mapping[str, str]
    assume: tuple[str, ...]
    claim: str


_RANGE = {"lo": "integer", "hi": "integer"}
_SEQUENCES = {**_RANGE, "a": "sequence", "b": "sequence", "c": "sequence"}
_RANDOM = {"X": "measurable", "Y": "measurable", "W": "measurable", "c": "real", "t": "real"}
_NORMAL = {"mu": "real", "v": "real", "t": "real", "Z": "normal(mu, v)"}
_NORMAL_VECTOR = {**_RANGE, "d": "integer", "v": "real", "c": "real", "z": "normal_vector(d, v)"}
_SQUARE = {"A": "matrix(d, d)", "B": "matrix(d, d)"}
_K = "(k, lo, hi)"
_A, _B, _C = (f"Sum({name}[k], {_K})" for name in "abc")
_NORM = "sqrt(Sum({}**2, (k, lo, hi)))"
_SQUARES = f"exp(c*Sum(z[k]**2, {_K}))"


def _recursion(title: str, state: str) -> Fact:
    last, before = (f"Iterate(f(k, x), (x, start), (k, lo, {high}))" for high in ("hi", "hi - 1"))
    return Fact(
        title,
        {**_RANGE, "start": state, "f": f"function(integer, {state}, {state})"},
        (),
        f"Implies(hi < lo, {last} == start) and Implies(hi >= lo, {last} == f(hi, {before}))",
    )


FACTS: dict[str, Fact] = {
    "sum_monotone": Fact(
        "Termwise comparison of sums", _SEQUENCES, (f"ForAll(a[k] <= b[k], {_K})",), f"{_A} <= {_B}"
    ),
    "sum_strictly_monotone": Fact(
        "Strict termwise comparison of sums",
        _SEQUENCES,
        ("lo <= hi", f"ForAll(a[k] < b[k], {_K})"),
        f"{_A} < {_B}",
    ),
    "sum_congruence": Fact(
        "Sums of equal terms", _SEQUENCES, (f"ForAll(a[k] == b[k], {_K})",), f"{_A} == {_B}"
    ),
    "sum_dominates_term": Fact(
        "A sum of non-negative terms is at least each of them",
        _SEQUENCES,
        (f"ForAll(a[k] >= 0, {_K})",),
        f"{_A} >= 0 and ForAll(a[j] <= {_A}, (j, lo, hi))",
    ),
    "sum_triangle": Fact(
        "The triangle inequality for sums", _SEQUENCES, (), f"Abs({_A}) <= Sum(Abs(a[k]), {_K})"
    ),
    "cauchy_schwarz": Fact(
        "The Cauchy-Schwarz inequality for sums",
        _SEQUENCES,
        (f"ForAll(a[k] >= 0 and b[k] >= 0 and c[k]**2 <= a[k]*b[k], {_K})",),
        f"{_A} >= 0 and {_B} >= 0 and {_C}**2 <= {_A}*{_B}",
    ),
    "cauchy_schwarz_norms": Fact(
        "The Cauchy-Schwarz inequality, with norms",
        _SEQUENCES,
        (),
        f"Abs(Sum(a[k]*b[k], {_K})) <= {_NORM.format('a[k]')}*{_NORM.format('b[k]')}",
    ),
    "minkowski": Fact(
        "The triangle inequality for Euclidean norms",
        _SEQUENCES,
        (),
        f"{_NORM.format('(a[k] + b[k])')} <= {_NORM.format('a[k]')} + {_NORM.format('b[k]')}",
    ),
    "binomial_theorem": Fact(
        "The binomial theorem",
        {"n": "integer", "x": "real", "y": "real"},
        ("n >= 0",),
        "Sum(binomial(n, k)*x**k*y**(n - k), (k, 0, n)) == (x + y)**n",
    ),
    "product_step": Fact(
        "The last factor of a product",
        _SEQUENCES,
        (),
        f"Product(a[k], {_K}) == Piecewise((Product(a[k], (k, lo, hi - 1))*a[hi], hi >= lo), (1, True))",
    ),
    "product_positive": Fact(
        "A product of positive factors", _SEQUENCES, (f"ForAll(a[k] > 0, {_K})",), f"Product(a[k], {_K}) > 0"
    ),
    "product_monotone": Fact(
        "Factorwise comparison of products",
        _SEQUENCES,
        (f"ForAll(0 <= a[k] <= b[k], {_K})",),
        f"0 <= Product(a[k], {_K}) <= Product(b[k], {_K})",
    ),
    "recursion_step": _recursion("The last step of a recursion", "real"),
    "vector_recursion_step": _recursion("The last step of a recursion on vectors", "vector(d)"),
    "inverse": Fact(
        "The inverse of a matrix",
        _SQUARE,
        ("Invertible(A)",),
        "inverse(A) @ A == eye(d) and A @ inverse(A) == eye(d)",
    ),
    "inverse_unique": Fact(
        "A right inverse is the inverse", _SQUARE, ("A @ B == eye(d)",), "Invertible(A) and inverse(A) == B"
    ),
    "dominated": Fact(
        "What an integrable variable dominates is integrable",
        _RANDOM,
        ("Integrable(Y)", "Surely(Abs(X) <= Y)"),
        "Integrable(X)",
    ),
    "expectation_linear": Fact(
        "Linearity of expectation",
        _RANDOM,
        ("Integrable(X)", "Integrable(Y)"),
        "Expectation(c*X + Y) == c*Expectation(X) + Expectation(Y)",
    ),
    "expectation_monotone": Fact(
        "Monotonicity of expectation",
        _RANDOM,
        ("Integrable(X)", "Integrable(Y)", "Surely(X <= Y)"),
        "Expectation(X) <= Expectation(Y)",
    ),
    "expectation_positive": Fact(
        "A positive variable has a positive mean",
        _RANDOM,
        ("Integrable(X)", "Surely(X > 0)"),
        "Expectation(X) > 0",
    ),
    "expectation_cauchy_schwarz": Fact(
        "The Cauchy-Schwarz inequality for expectations",
        _RANDOM,
        ("Integrable(X)", "Integrable(Y)", "Surely(X >= 0 and Y >= 0 and W**2 <= X*Y)"),
        "Expectation(X) >= 0 and Expectation(Y) >= 0 and Expectation(W)**2 <= Expectation(X)*Expectation(Y)",
    ),
    "probability_range": Fact(
        "A probability lies between 0 and 1", {"A": "event"}, (), "0 <= Probability(A) <= 1"
    ),
    "markov": Fact(
        "Markov's inequality",
        _RANDOM,
        ("t > 0", "Integrable(X)", "Surely(X >= 0)"),
        "Probability(X > t) <= Probability(X >= t) <= Expectation(X)/t",
    ),
    "chernoff": Fact(
        "The Chernoff bound",
        _RANDOM,
        ("c >= 0", "Integrable(exp(c*X))"),
        "Probability(X > t) <= Probability(X >= t) <= exp(-c*t)*Expectation(exp(c*X))",
    ),
    "union_bound": Fact(
        "The union bound",
        {**_RANGE, "A": "sequence(event)"},
        (),
        f"Probability(Exists(A[k], {_K})) <= Sum(Probability(A[k]), {_K})",
    ),
    "normal_distribution": Fact(
        "The distribution function of a Gaussian",
        _NORMAL,
        ("v > 0",),
        "Probability(Z > t) == Probability(Z >= t) == erfc((t - mu)/sqrt(2*v))/2"
        " and Probability(Z == t) == 0",
    ),
    "normal_two_sided": Fact(
        "The distribution function of a Gaussian's absolute value",
        _NORMAL,
        ("v > 0", "t >= 0"),
        "Probability(Abs(Z) > t) == Probability(Abs(Z) >= t)"
        " == (erfc((t - mu)/sqrt(2*v)) + erfc((t + mu)/sqrt(2*v)))/2",
    ),
    "normal_tail": Fact(
        "The Gaussian tail bound",
        _NORMAL,
        ("v > 0", "t >= 0"),
        "Probability(Z - mu >= t) <= exp(-t**2/(2*v))/2"
        " and Probability(Abs(Z - mu) >= t) <= exp(-t**2/(2*v))",
    ),
    "normal_absolute_mean": Fact(
        "The mean deviation of a Gaussian", _NORMAL, (), "Expectation(Abs(Z - mu)) == sqrt(2*v/pi)"
    ),
    "normal_square_mgf": Fact(
        "The moment generating function of a centred Gaussian's square",
        _NORMAL,
        ("2*t*v < 1",),
        "Expectation(exp(t*(Z - mu)**2)) == 1/sqrt(1 - 2*t*v)",
    ),
    "chi_square_mgf": Fact(
        "The moment generating function of a sum of squared Gaussians",
        _NORMAL_VECTOR,
        ("1 <= lo <= hi + 1", "hi <= d", "2*c*v < 1"),
        f"Expectation({_SQUARES}) == (1 - 2*c*v)**(-(hi - lo + 1)/2)",
    ),
    "independent_coordinates": Fact(
        "The coordinates of a Gaussian vector are independent",
        {**_NORMAL_VECTOR, "P": "function(real, relation)"},
        ("1 <= lo <= hi + 1", "hi <= d"),
        f"Probability(ForAll(P(z[k]), {_K})) == Probability(P(z[1]))**(hi - lo + 1)",
    ),
    "normal_rotation": Fact(
        "A centred Gaussian vector and its rotations and reflections have one law",
        {**_NORMAL_VECTOR, "f": "function(vector(d), real)", "V": "orthogonal(d)"},
        ("Integrable(f(z))",),
        "Expectation(f(V @ z)) == Expectation(f(z))",
    ),
}
