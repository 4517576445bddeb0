"""Evaluating witnesses and proved claims again, and deciding when a difference is to be believed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, NoValue, Unclear
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.errors import InternalError
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term, variables

DIGITS = (50, 150, 500, 2500)
_MAX_POINTS = 12
_WITNESS_SECONDS = 3.0
_TRUE, _FALSE, _UNDEFINED, _OUTSIDE = "true", "false", "undefined", "outside the hypotheses"


class Statement(Protocol):
    @property
    def hypotheses(self) -> tuple[Term, ...]: ...

    @property
    def goal(self) -> Term: ...


class Witnessed(Protocol):
    @property
    def sequent(self) -> Statement: ...

    @property
    def point(self) -> Point: ...

    @property
    def undefined(self) -> bool: ...


def confirm_witness(refutation: Witnessed) -> dict[str, int] | None:
    """The precision at which mpmath agrees, or None if it cannot tell. InternalError if it disagrees."""
    expected = _UNDEFINED if refutation.undefined else _FALSE
    digits = _agreement(refutation.sequent, refutation.point, {expected}, Budget(_WITNESS_SECONDS), DIGITS)
    return {"digits": digits[0], "points": 1} if digits else None


def recheck_proved(sequent: Statement, points: Iterable[Point], budget: Budget) -> dict[str, int]:
    """At how many of the points the claim was seen to hold. InternalError names one at which it does not."""
    passed = 0
    for point in points:
        if budget.spent or passed == _MAX_POINTS:
            break
        found = _agreement(sequent, point, {_TRUE, _OUTSIDE}, budget, DIGITS[:3])
        passed += found is not None and found[1] == _TRUE
    return {"digits": DIGITS[0], "points": passed}


def _agreement(
    sequent: Statement, point: Point, expected: set[str], budget: Budget, precisions: tuple[int, ...]
) -> tuple[int, str] | None:
    """An objection must rest on no tie, and recur at the next precision."""
    objection = None
    for digits in precisions:
        with mp.workdps(digits + 10):
            interpreter = Interpreter(point, budget, thorough=_UNDEFINED in expected)
            try:
                verdict = _verdict(interpreter, sequent)
            except Unclear:
                continue
            except (CannotTell, RecursionError):
                return None
        if verdict in expected:
            return digits, verdict
        if verdict == objection and not interpreter.guessed:
            found = "the hypotheses do not hold" if verdict == _OUTSIDE else f"`{sequent.goal}` is {verdict}"
            raise InternalError(f"mpmath contradicts the verdict: at {point}, {found} ({digits} digits)")
        objection = None if interpreter.guessed else verdict
    return None


def _verdict(interpreter: Interpreter, sequent: Statement) -> str:
    try:
        typed = all(map(interpreter.is_well_typed, variables(*sequent.hypotheses, sequent.goal)))
        if not typed or not all(map(interpreter.evaluate, sequent.hypotheses)):
            return _OUTSIDE
    except NoValue:
        return _OUTSIDE
    try:
        return _TRUE if interpreter.evaluate(sequent.goal) else _FALSE
    except NoValue:
        return _UNDEFINED
