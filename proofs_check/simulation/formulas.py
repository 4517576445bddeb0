"""A claim's formulas at a parameter point, by the evaluator that certifies witnesses."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from flint import fmpq

from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Imprecise, Undecided, Undefined, ball_of, sign
from proofs_check.terms import point as exact
from proofs_check.terms.build import number, sub
from proofs_check.terms.tree import Term

Point: TypeAlias = dict[Term, Fraction]
_Read = TypeVar("_Read")


class Unusable(Exception):
    """Nothing can be concluded at this point. The message says why."""


class OutOfTime(Exception):
    """The claim's budget of processor time is spent."""


def number_at(term: Term, point: Mapping[Term, Any]) -> float:
    """The nearest float, but 0 only for 0 itself. A value in `point` may be a nested list of numbers."""
    return _evaluated(term, point, _float)


def is_rounded(term: Term, point: Point) -> bool:
    """Whether the value certainly differs from the nearest float."""
    nearest = number_at(term, point)
    try:
        return math.isfinite(nearest) and number_at(sub(term, number(Fraction(nearest))), point) != 0
    except Unusable:  # No enclosure tells them apart, as with sqrt(2)**2 and 2.
        return False


def rational_at(term: Term, point: Point) -> Fraction:
    """The exact value if it is rational, and otherwise its first 12 digits."""

    def rational(value: Any) -> Fraction:
        nearest = _float(value)
        if math.isinf(nearest):
            raise Unusable(f"`{term}` is too large for floating point")
        return (
            Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else Fraction(f"{nearest:.12g}")
        )

    return _evaluated(term, point, rational)


def holds_at(formula: Term, point: Point) -> bool:
    """Only if it certainly does."""
    try:
        return _evaluated(formula, point, bool)
    except Unusable:
        return False


def _evaluated(term: Term, point: Mapping[Term, Any], read: Callable[[Any], _Read]) -> _Read:
    values = exact.Point({variable: _exact(value) for variable, value in point.items()})
    try:
        return refined(lambda: read(Evaluator(values).value(term)))
    except Undefined as undefined:
        raise Unusable(f"`{undefined.term}` has no value: {undefined.cause}") from None
    except Undecided:
        raise Unusable(f"`{term}` could not be evaluated; does each value have its declared type?") from None


def _exact(value: Any) -> exact.Value:
    return tuple(map(_exact, value)) if isinstance(value, list) else number(Fraction(value))


def _float(value: Any) -> float:
    direction, ball = sign(value), ball_of(value)
    if not direction:
        return 0.0
    if ball.rel_accuracy_bits() < 60:
        raise Imprecise
    return float(ball) or direction * math.ulp(0)
