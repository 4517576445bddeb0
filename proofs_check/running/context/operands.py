"""A step that only works on the operands of its sums, integrals, extrema or chances, tried at one place.

That is a model of these operators, with all the weight on one point. It shows a slip, and proves nothing.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs_check.claims.claim import Claim
from proofs_check.manuscript.context.situation import Situation
from proofs_check.running.context.selection import Offer, Selection, first_selection
from proofs_check.terms.binding import instance
from proofs_check.terms.build import conjunction, gt, implies, mul, rebuild, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms

_WEIGHT = var("weight°")
#: The operators that no point gives a value, as they are interpreted and as they are only read.
_ADDING = ("integral", "series", "integral_over", "sum_over")
_PICKING = ("sup", "inf", "limit", "sup_over", "inf_over", "max_over", "min_over", "lim_over")
_CHANCE = "Probability"
_OPERATORS = (*_ADDING, *_PICKING, _CHANCE)


@dataclass(frozen=True, eq=False)
class _AtOnePlace(Selection):
    def unfolded(self, term: Term) -> Term:
        return _collapsed(super().unfolded(term))


def works_on_operands(situation: Situation) -> bool:
    """Whether its sides have the same such operators, over the same ranges."""
    sides = situation.statement.args
    ranges = [{_range_of(it) for it in subterms(side) if _operator_of(it)} for side in sides]
    # An inequality between chances is tried at each outcome where means are examined.
    is_open = situation.statement.op == "eq" or not any((_CHANCE,) in it for it in ranges)
    return len(sides) == 2 and is_open and bool(ranges[0]) and ranges[0] == ranges[1]


def at_one_place(claim: Claim, situation: Situation) -> Selection:
    others = tuple(name for name in situation.uninterpreted if name not in _OPERATORS)
    # What is said of laws does not hold of one outcome.
    known = [it for it in situation.known if it.formula.free.isdisjoint(situation.chance)]
    start = first_selection(claim, replace(situation, known=known, uninterpreted=others))
    return _AtOnePlace(claim, start.situation, (*start.chosen, Offer(gt(_WEIGHT, 0))))


def _operator_of(term: Term) -> str:
    name = term.args[0].name.rstrip("_") if term.op == "apply" else term.op
    return name if name in _OPERATORS else ""


def _range_of(term: Term) -> tuple[object, ...]:
    limits = term.args[2 if term.op == "apply" else 1 :]
    return _operator_of(term), *(_body_of(it) if it.op == "lambda" else it for it in limits)


def _body_of(binder: Term) -> Term:
    """All variables of one type are at the same place, so that neither their names nor their order matter."""
    places = [var(f"{x.sort.kind}°", x.sort) for x in binder.bound]
    return instance(binder, *places) if places else binder


def _collapsed(term: Term) -> Term:
    if term.op == "eq" and all(_operator_of(it) == _CHANCE for it in term.args):
        # The search finds the edge of an event in a formula, and not in its indicator.
        left, right = (_collapsed(it.args[1]) for it in term.args)
        return conjunction(implies(left, right), implies(right, left))
    if name := _operator_of(term):
        body = _collapsed(_body_of(term.args[1] if term.op == "apply" else term))
        body = notation("Indicator", body) if body.sort.kind == "truth" else body
        return mul(_WEIGHT, body) if name in _ADDING else body
    return rebuild(term, map(_collapsed, term.args)) if any(map(_operator_of, subterms(term))) else term
