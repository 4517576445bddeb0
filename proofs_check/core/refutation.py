"""Checking a counterexample. This is the only place where a `Refutation` is made."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import PRECISIONS, Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.sequent import Sequent, opened
from proofs_check.terms.point import Point


@dataclass(frozen=True)
class Refutation:
    """At `point`, every hypothesis holds and the goal is false or, if `undefined`, has no value."""

    sequent: Sequent
    point: Point
    undefined: bool


def admit(sequent: Sequent, point: Point, budget: Budget | None = None) -> Evaluator | None:
    """An evaluator at the point, if it is well typed and meets the hypotheses. May raise Undecided."""
    chances = point.probabilities
    if (
        sum(chances) != 1
        or min(chances) <= 0
        or any(f.random or f.sort.kind != "truth" for f in sequent.formulas)
    ):
        return None
    evaluator = Evaluator(point, budget)
    for variable in sequent.variables:
        evaluator.variables.check(variable)
    try:
        return evaluator if all(map(evaluator.value, sequent.hypotheses)) else None
    except Undefined:
        return None


def refute(
    sequent: Sequent, point: Point, *, budget: Budget | None = None, precisions: Iterable[int] = PRECISIONS
) -> Refutation | None:
    """None unless the point is certainly a counterexample. It gives values to the `opened` sequent."""
    sequent = opened(sequent)

    def attempt() -> Refutation | None:
        evaluator = admit(sequent, point, budget)
        try:
            if evaluator is None or evaluator.value(sequent.goal):
                return None
        except Undefined:
            return Refutation(sequent, point, undefined=True)
        return Refutation(sequent, point, undefined=False)

    try:
        return refined(attempt, precisions)
    except Undecided:
        return None
