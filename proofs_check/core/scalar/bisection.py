"""Inequalities on a box, by halving it until Arb's enclosures or Taylor forms decide each piece."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from flint import arb, ctx, fmpq

from proofs_check.core.domains import smooth
from proofs_check.core.evaluation.scalars import bounds, decide
from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.sequent import Sequent, require
from proofs_check.terms.build import conjunction, le, sub
from proofs_check.terms.tree import REAL, Term

PRECISION = 96
RationalBox = Mapping[Term, tuple[fmpq, fmpq]]


def box_of(sides: tuple[tuple[Term, Term, Term], ...]) -> RationalBox:
    for x, low, high in sides:
        require(x.op == "var" and x.sort == REAL, "a box is of real variables")
        require(low.op == high.op == "number" and low.value <= high.value, "a box has rational corners")
    return {
        x: (fmpq(*low.value.as_integer_ratio()), fmpq(*high.value.as_integer_ratio()))
        for x, low, high in sides
    }


def halves(box: RationalBox, x: Term) -> list[RationalBox]:
    low, high = box[x]
    return [{**box, x: (low, (low + high) / 2)}, {**box, x: ((low + high) / 2, high)}]


@lru_cache(maxsize=256)
def _smoothness(function: Term, over: tuple[Term, ...]) -> Term:
    return conjunction(*(condition for x in over for condition in smooth(function, x)))


def _ball(function: Term, box: RationalBox, *, centre: bool = False) -> arb:
    ends = bounds(
        function, {x: (arb((a + b) / 2),) * 2 if centre else (arb(a), arb(b)) for x, (a, b) in box.items()}
    )
    return ends[0].union(ends[1]) if ends else arb.nan()


def _taylor(function: Term, box: RationalBox, order: int, depth: int = 1) -> arb:
    """Taylor's polynomial at the centre, with Lagrange's remainder of that order, in Horner's form."""
    if order == 0:
        return _ball(function, box)
    total = _ball(function, box, centre=True)
    for x, (low, high) in box.items():
        total += (
            arb(0, arb((high - low) / 2).upper())
            * _taylor(differentiate(function, x), box, order - 1, depth + 1)
            / depth
        )
    return total


def settles(sequent: Sequent, box: RationalBox, order: int) -> bool:
    """Whether the goal holds on the whole box, or (at order 0) a hypothesis fails on all of it."""
    goal = sequent.goal
    with ctx.workprec(PRECISION):
        ends = {x: (arb(low), arb(high)) for x, (low, high) in box.items()}
        if order == 0:
            return decide(goal, ends) is True or any(decide(h, ends) is False for h in sequent.hypotheses)
        if goal.op not in ("gt", "ge", "lt", "le"):
            return False
        gap = sub(*goal.args[:: 1 if goal.op in ("gt", "ge") else -1])
        usable = bounds(gap, ends) is not None and decide(_smoothness(gap, tuple(box)), ends) is True
        return usable and bool(_taylor(gap, box, order) > 0)


def bisection(sequent: Sequent, sides: tuple[tuple[Term, Term, Term], ...], tree: str) -> list[Sequent]:
    """H |- G, from H |- the point is in the box, which `tree` cuts into pieces that are each settled.

    In the tree, read from the root, the letters a, b ... halve that side, and a digit is a piece's order.
    """
    waiting = [box_of(sides)]
    for mark in tree:
        require(waiting, "the tree is too long")
        box = waiting.pop()
        if mark in "0123456789":
            require(settles(sequent, box, int(mark)), "a piece is not settled")
        else:
            require(0 <= ord(mark) - ord("a") < len(sides), "there is no such side")
            waiting += reversed(halves(box, sides[ord(mark) - ord("a")][0]))
    require(not waiting, "the tree does not cover the box")
    return [
        sequent.proving(conjunction(*(side for x, low, high in sides for side in (le(low, x), le(x, high)))))
    ]
