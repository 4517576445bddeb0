"""A step that only works on what its sums, integrals or extrema are taken of, tried at one place in them.

That is a model of these operators, with all the weight on one point. It shows a slip, and proves nothing.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs_check.manuscript.context.situation import Situation
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.binding import instance
from proofs_check.terms.build import gt, mul, rebuild, var
from proofs_check.terms.tree import Term, subterms

_WEIGHT = var("weight°")
#: The operators that no point gives a value, as they are interpreted and as they are only read.
_ADDING = ("integral", "series", "integral_over", "sum_over")
_PICKING = ("sup", "inf", "limit", "sup_over", "inf_over", "max_over", "min_over", "lim_over")


@dataclass(frozen=True, eq=False)
class _AtOnePlace(Selection):
    def unfolded(self, term: Term) -> Term:
        return _collapsed(super().unfolded(term))


def works_on_operands(situation: Situation) -> bool:
    """Whether its sides have the same such operators, over the same ranges."""
    sides = situation.statement.args
    ranges = [{_range_of(it) for it in subterms(side) if _operator_of(it)} for side in sides]
    return len(sides) == 2 and bool(ranges[0]) and ranges[0] == ranges[1]


def at_one_place(selection: Selection) -> Selection:
    situation = selection.situation
    others = tuple(name for name in situation.uninterpreted if name not in (*_ADDING, *_PICKING))
    chosen = (*selection.chosen, Offer(gt(_WEIGHT, 0)))
    return _AtOnePlace(selection.base, replace(situation, uninterpreted=others), chosen)


def _operator_of(term: Term) -> str:
    is_read = term.op == "apply" and len(term.args) > 1 and term.args[1].op == "lambda"
    name = term.args[0].name.rstrip("_") if is_read else term.op
    return name if name in (*_ADDING, *_PICKING) else ""


def _range_of(term: Term) -> tuple[object, ...]:
    limits = term.args[2 if term.op == "apply" else 1 :]
    return _operator_of(term), *(_body_of(it) if it.op == "lambda" else it for it in limits)


def _body_of(binder: Term) -> Term:
    """All variables of one type are at the same place, so that neither their names nor their order matter."""
    return instance(binder, *(var(f"{x.sort.kind}°", x.sort) for x in binder.bound))


def _collapsed(term: Term) -> Term:
    if name := _operator_of(term):
        body = _collapsed(_body_of(term.args[1] if term.op == "apply" else term))
        return mul(_WEIGHT, body) if name in _ADDING else body
    return rebuild(term, map(_collapsed, term.args)) if any(map(_operator_of, subterms(term))) else term
