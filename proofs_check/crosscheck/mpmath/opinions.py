"""Evaluating witnesses and proved claims again, and deciding when a difference is to be believed."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, NoValue, Unclear
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.crosscheck.mpmath.quadrature import FINE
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


def recheck_proved(
    sequent: Statement, points: Iterable[Point], budget: Budget, patience: Budget | None = None
) -> dict[str, int]:
    """At how many points the claim was seen to hold, and to how many digits at least.

    Until there is one, it may also spend `patience`. InternalError names a point at which the claim fails.
    """
    reached: list[int] = []
    for point in points:
        allowed = budget if reached or not patience or patience.left < budget.left else patience
        if allowed.spent or len(reached) == _MAX_POINTS:
            break
        found = _agreement(sequent, point, {_TRUE, _OUTSIDE}, allowed, DIGITS[:3], rough=not reached)
        if found and found[1] == _TRUE:
            # A rough estimate counts only until there is a better one.
            reached = [digits for digits in reached if digits >= FINE] + [min(found[0], DIGITS[0])]
    return {"digits": min(reached, default=DIGITS[0]), "points": len(reached)}


def failure_seen(sequent: Statement, point: Point, budget: Budget) -> bool | None:
    """A first look: True if the goal seems undefined at the point, False if false, and otherwise None."""
    with mp.workdps(DIGITS[0] + 10), suppress(CannotTell, RecursionError):
        return {_UNDEFINED: True, _FALSE: False}.get(_verdict(Interpreter(point, budget), sequent))
    return None


def _agreement(
    sequent: Statement,
    point: Point,
    expected: set[str],
    budget: Budget,
    precisions: tuple[int, ...],
    *,
    rough: bool = False,
) -> tuple[int, str] | None:
    """An objection must rest on no tie and no quadrature, and recur at the next precision."""
    objection = None
    for digits in precisions:
        with mp.workdps(digits + 10):
            interpreter = Interpreter(point, budget, thorough=_UNDEFINED in expected, rough=rough)
            try:
                verdict = _verdict(interpreter, sequent)
            except Unclear:
                continue
            except (CannotTell, RecursionError):
                return None
        reached = min([digits, *interpreter.quadratures])
        if reached < FINE and (interpreter.guessed or verdict not in expected):
            return None
        if verdict in expected:
            return reached, verdict
        certain = not (interpreter.guessed or interpreter.quadratures)
        if verdict == objection and certain:
            found = "the hypotheses do not hold" if verdict == _OUTSIDE else f"`{sequent.goal}` is {verdict}"
            raise InternalError(f"mpmath contradicts the verdict: at {point}, {found} ({digits} digits)")
        objection = verdict if certain else None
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
