"""What a reader calls the facts, lemmas and rules that a proof names."""

from __future__ import annotations

from collections.abc import Iterable

from proofs_check.library import FACTS

#: A rule's idea, with its arguments by number. A rule that is not here only keeps the books.
IDEAS = {
    "arithmetic": "algebra",
    "bisection": "interval arithmetic",
    "bounds": "signs and bounds",
    "evaluation": "computation",
    "congruence": "equal arguments",
    "derivative": "differentiation",
    "increasing": "the sign of the derivative of {0}",
    "exhibit": "the example {0}",
    "identical": "identical distribution",
    "entrywise": "entry by entry",
    "coefficients": "matrix algebra",
    "words": "matrix algebra",
    "asymptotic": "asymptotic expansion",
    "divergent_end": "the integrand's size near an end",
    "convergent_ends": "the integrand's size near the ends",
    "proper": "a continuous integrand",
    "riemann_sums": "Riemann sums",
    "quadrature": "numerical integration, with a proved error",
    "antiderivative": "the antiderivative {1}",
    "substitution": "substituting {1}",
    "reversal": "exchanging the ends",
    "empty_range": "an empty range",
    "additivity": "cutting the range at {1}",
    "linearity": "linearity",
    "comparison": "comparison",
    "domination": "the comparison test",
    "everywhere": "all points but a few",
    "failing_interval": "the interval from {1} to {2}",
    "beyond": "all points beyond {1}",
    "majorant": "the majorant {1}",
    "agreement": "equal terms",
    "telescoping": "telescoping {1}",
    "index_shift": "shifting the index",
    "integral_test": "the integral test",
    "vanishing": "the zeros of {1}",
    "extremum": "an extremum bounds the values",
    "tightest": "an extremum is the tightest bound",
    "attained": "the value at {1}",
    "approximated": "the values along {1}",
}
RULES = "rules for "
#: By the second word of a lemma's name. The first is its function.
_LEMMAS = {
    "tangent": "a tangent of {}",
    "taylor": "a Taylor bound on {}",
    "pade": "a Padé bound on {}",
    "trapezoid": "the trapezoid bound on {}",
    "tail": "a tail bound on {}",
    **dict.fromkeys(("increasing", "decreasing", "monotone", "base", "exponent"), "monotonicity of {}"),
    **dict.fromkeys(("convex", "concave"), "the curvature of {}"),
}
_FUNCTIONS = {
    "power": "powers",
    "root": "roots",
    "square": "squares",
    "euler": "exp",
    "gamma": "Gamma",
    "pythagoras": "sin and cos",
}


def fact_title(name: str) -> str:
    """Anything but a fact of the library is in words already."""
    return FACTS[name].title if name in FACTS else name


def titles_of(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(fact_title, names)))


def lemma_title(name: str) -> tuple[str, bool]:
    """Also whether it is one of the rules of calculation that a reader applies unasked."""
    function, kind, *_ = *name.split("_"), ""
    return _LEMMAS.get(kind, RULES + "{}").format(_FUNCTIONS.get(function, function)), kind not in _LEMMAS
