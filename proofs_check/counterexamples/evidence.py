"""What the points tried so far have shown."""

from __future__ import annotations

from collections.abc import Iterable

from flint import ctx, fmpq

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Imprecise, Real, Undecided, Undefined, ball_of
from proofs_check.core.evaluation.operations import entries, entrywise
from proofs_check.core.refutation import Refutation, admit, refute
from proofs_check.core.sequent import Sequent
from proofs_check.terms.point import Point
from proofs_check.terms.tree import NAMED, Term

_PRECISIONS = (96, 512, 3072)
_KEPT = 24
# A tie must be close enough to have shown this power of the smallest number that went into it.
_ORDERS = 3


class Evidence:
    def __init__(self, sequent: Sequent, sizes: Iterable[Term]) -> None:
        self.sequent = sequent
        self.points: list[Point] = []
        self.admitted = self.informative = 0
        self._largest = {size: 0 for size in sizes if size.is_integer}
        self._outcomes = 0
        self._latest: Point | None = None

    def weigh(self, point: Point, budget: Budget) -> Refutation | None:
        def attempt() -> bool | None:
            if (evaluator := admit(self.sequent, point, budget)) is None:
                return None
            self._admit(point)
            return self._holds(evaluator, self.sequent.goal)

        try:
            holds = refined(attempt, _PRECISIONS)
        except Undefined:
            holds = False
        except Undecided:
            holds = None
        if holds:
            self._count(point)
        return refute(self.sequent, point, budget=budget) if holds is False else None

    def _holds(self, evaluator: Evaluator, goal: Term) -> bool | None:
        """None where the goal holds for a trivial reason: a false premise, an empty range, or 0 <= 0."""
        if goal.op in NAMED:
            return self._holds(evaluator, goal.args[0])
        if goal.op == "implies":
            return self._holds(evaluator, goal.args[1]) if evaluator.value(goal.args[0]) else None
        try:
            holds = bool(evaluator.value(goal))
        except Imprecise:
            if goal.op == "eq" and _agree(*map(evaluator.value, goal.args)):
                return True
            raise
        empty = goal.op == "forall" and next(evaluator.instances(goal, evaluator.root), None) is None
        zeros = goal.op in ("le", "ge") and not any(map(evaluator.value, goal.args))
        return None if empty or zeros else holds

    def _admit(self, point: Point) -> None:
        if point is self._latest:
            return
        self._latest = point
        self.admitted += 1
        if len(self.points) < _KEPT:
            self.points.append(point)
        elif self.admitted % 7 == 0:
            self.points[_KEPT // 2 + self.admitted // 7 % (_KEPT // 2)] = point

    def _count(self, point: Point) -> None:
        self.informative += 1
        self._outcomes = max(self._outcomes, len(point.probabilities))
        for size, largest in self._largest.items():
            if isinstance(value := point.values.get(size), Term):
                self._largest[size] = max(largest, int(value.value))

    def describe(self) -> str:
        if not self.informative:
            return "no point was found at which the claim could be put to the test"
        if not self.sequent.variables:
            return "it holds as far as it was evaluated"
        reach = [f"{size} up to {largest}" for size, largest in self._largest.items() if largest]
        reach += [f"up to {self._outcomes} outcomes"] if self._outcomes > 1 else []
        count = f"{self.informative:,} exact point{'s' * (self.informative > 1)}"
        return f"no counterexample at {count} meeting the hypotheses" + (
            f" ({', '.join(reach)})" if reach else ""
        )


def _agree(left: object, right: object) -> bool:
    """To 400 bits; or, when no more precision is to be had, to the 30 that quadrature gives.

    That is no evidence if the sides were made from numbers so unlike that one could vanish beside another.
    """
    bits = max(30 if ctx.prec == _PRECISIONS[-1] else 400, _ORDERS * _spread(entries([left, right])))
    if bits > _PRECISIONS[-1]:
        return False
    differences = entries(entrywise(lambda a, b: a - b, left, right))
    sizes = [abs(ball_of(x)) for x in entries([left, right])]
    scale = sum(sizes) + any(size.is_zero() for size in sizes)
    return all(abs(ball_of(difference)) * 2**bits <= scale for difference in differences)


def _spread(values: Iterable[object]) -> int:
    """How many binary orders from 1 the most extreme of these numbers lies, or of those that made them.

    A fraction counts by its length, since 1 + 1/10**900 holds a small number too.
    """
    widest, seen, stack = 0, set(), list(values)
    while stack:
        if not isinstance(value := stack.pop(), fmpq | Real) or id(value) in seen:
            continue
        seen.add(id(value))
        stack += value.operands if isinstance(value, Real) else ()
        if isinstance(value, fmpq):
            widest = max(widest, value.height_bits())
        elif 0 not in (ball := value.ball):
            mantissa, exponent = ball.mid().man_exp()
            widest = max(widest, abs(int(exponent) + mantissa.bit_length()))
    return widest
