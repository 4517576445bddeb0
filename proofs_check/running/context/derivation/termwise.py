"""Sums, integrals and extrema over one domain are compared value by value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, shares, shortened
from proofs_check.running.context.derivation.forms import factors, head, outer_parts, quantities, tidy
from proofs_check.running.context.derivation.knowledge import NOTHING, Knowledge, Locus, Solver, Uses, all_of
from proofs_check.running.context.derivation.patterns import matches, present_in
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import instance, replace, substitute
from proofs_check.terms.build import ONE, ZERO, add, div, ge, gt, le, make, mul, neg, sub
from proofs_check.terms.tree import INTEGER, REAL, Term

_MAX_GAP = 2
_CURVED = ("log", "exp", "sqrt", "pow")


class Weights(NamedTuple):
    """Numbers that add up to 1 over a range."""

    value: Term
    uses: Uses


def termwise(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Uses | None]:
    """The goal is an equation, or has its smaller side first."""
    wholes = [it for side in goal.args for _, it in shares(side) if it]
    # One that does not vary with the point is a constant there. To open it again would never end.
    wholes = [it for it in wholes if not place.point or it.term.free.intersection(place.point)]
    if not wholes or goal.op == "lt":
        return
    sums = [it.term for it in wholes if it.name == "sum"]
    if aligned := _aligned(knowledge, goal, sums, place):
        yield all_of((aligned[1], prove(aligned[0], place)))
    else:
        yield from _Comparison(knowledge, goal, place, wholes[0]).tries(prove)


class _Comparison:
    def __init__(self, knowledge: Knowledge, goal: Term, place: Locus, first: Aggregate) -> None:
        self.knowledge, self.goal, self.place, self.first = knowledge, goal, place, first
        sides = [list(shares(side)) for side in goal.args]
        #: On each side: the aggregates over that domain with their coefficients, and all else.
        self.own = [[(c, it) for c, it in side if it and it.domain == first.domain] for side in sides]
        self.rests = [
            _total(_times(c, it.term) if it else c for c, it in side if not it or it.domain != first.domain)
            for side in sides
        ]
        self.wholes = [it for side in self.own for _, it in side]
        self.k = place.new(INTEGER)

    def holds(self, solve: Solver, weight: Term = ZERO, null: Term = ZERO) -> Uses | None:
        """At each point, with that share of the rest, and with a term whose total is 0."""

        def at(*point: Term) -> Term:
            small, big = (
                _total((*(_times(c, it.value(*point)) for c, it in side), _times(weight, rest)))
                for side, rest in zip(self.own, self.rests, strict=True)
            )
            return make(self.goal.op, small, _total((big, null)))

        return self.knowledge.everywhere(self.wholes, at, self.place, solve)

    def tries(self, prove: Solver) -> Iterator[Uses | None]:
        outside, place = make(self.goal.op, *self.rests), self.place
        if self.first.law is not Gathering.TOTAL:
            signs = self._one_choice()
            yield None if signs is None else all_of((signs, self.holds(prove, ONE)))
            return
        is_even = self.rests[0] is self.rests[1]
        if is_even or self.wholes[1:]:
            apart = prove(outside, place)
            yield None if apart is None else all_of((apart, self.holds(prove)))
        elif self.goal.op != "eq" and (each := self.holds(self.knowledge.shows)) is not None:
            yield all_of((each, prove(outside, place)))
        if not self.first.is_finite:
            return
        ends = {x for it in self.first.limits for x in it.free}
        if any(it.op == "index" and it.free & ends for rest in self.rests for it in outer_parts(rest)):
            return  # It is about the end of a recursion.
        given = list(self._distributions())
        for weight, uses in () if is_even else (*given, *self._others()):
            yield all_of((uses, self.holds(prove, weight, self._tangent(weight))))
        for p, q in permutations(given[:2], 2) if self.goal.op != "eq" else ():
            yield all_of((p.uses, q.uses, self.holds(prove, p.value, sub(q.value, p.value))))

    def _distributions(self) -> Iterator[Weights]:
        """Those that a premise gives, among the quantities of the terms."""
        present = present_in(*(it.value(self.k) for it in self.wholes))
        for source in self.knowledge.sources:
            total, value = (*source.rule.conclusion.args, ZERO, ZERO)[:2]
            if (source.rule.conclusion.op, total.op, value) == ("eq", "sum", ONE):
                pattern = source.rule._replace(conclusion=tidy(instance(total, self.k)))
                for values in matches(pattern, present):
                    fact = self.knowledge.instance(source, values, self.place)
                    if (
                        fact
                        and fact.formula.op == "eq"
                        and fact.formula.args[0].args[1:] == self.first.limits
                    ):
                        p = tidy(instance(fact.formula.args[0], self.k))
                        yield from [Weights(p, fact.uses)] * (p in present.get(head(p), ()))

    def _others(self) -> Iterator[Weights]:
        """The terms of a positive sum by which the others are divided, over that sum; and equal ones."""
        low, high = self.first.limits
        for divisor in (it for side in self.own for c, _ in side for it, bar in factors(c) if bar < 0):
            is_total = divisor.op == "sum" and divisor.args[1:] == (low, high)
            if is_total and (positive := self.knowledge.shows(gt(divisor, 0), self.place)) is not None:
                yield Weights(div(instance(divisor, self.k), divisor), positive)
        if (uses := self.knowledge.shows(le(low, high), self.place, 0)) is not None:
            yield Weights(div(1, plain_index(add(sub(high, low), 1))), uses)

    def _tangent(self, weight: Term) -> Term:
        """For Jensen. Any multiple of a(k) - weight(k) * Sum(a) adds up to 0, so the best is taken."""
        gain = sub(*self.rests[::-1])
        curved = [it for part in outer_parts(gain) if part.op in _CURVED for it in quantities(part)]
        total = next((it for it in curved if it.op == "sum" and it.args[1:] == self.first.limits), None)
        if total is None or self.goal.op == "eq":
            return ZERO
        s = self.place.new(REAL, 1)
        try:
            slope = substitute(differentiate(replace(gain, {total: s}), s), {s: total})
        except Rejected:
            return ZERO
        return mul(slope, sub(instance(total, self.k), mul(weight, total)))

    def _one_choice(self) -> Uses | None:
        """The signs by which at most one extremum works against the goal.

        At a point where that one is nearly attained, each of the others is bounded by its value.
        """
        shows, first, against = self.knowledge.shows, self.first, 0
        uses = shows(le(*first.limits), self.place, 0) if first.is_finite else NOTHING
        for c, whole in (*((neg(c), it) for c, it in self.own[0]), *self.own[1]):
            above, below = (shows(tidy(it), self.place) for it in (ge(c, 0), le(c, 0)))
            uses = all_of((uses, below if above is None else above))
            against += (above is None) == (whole.law is Gathering.GREATEST)
        # An equation is wanted both ways.
        return uses if against <= 1 and (self.goal.op != "eq" or len(self.wholes) - against <= 1) else None


def _aligned(knowledge: Knowledge, goal: Term, sums: list[Term], place: Locus) -> tuple[Term, Uses] | None:
    """With the terms written out by which nearly equal ranges differ."""

    def gaps(total: Term) -> list[float]:
        found = (rational_value(sub(*it)) for it in zip(total.args[1:], sums[0].args[1:], strict=True))
        return [_MAX_GAP + 1 if it is None else float(it) for it in found]

    near = [it for it in sums if max(map(abs, gaps(it))) <= _MAX_GAP]
    if len({it.args[1:] for it in near}) < 2:
        return None
    low = max(near, key=lambda it: gaps(it)[0]).args[1]
    high = min(near, key=lambda it: gaps(it)[1]).args[2]
    uses = knowledge.shows(le(low, add(high, 1)), place, 0)
    return None if uses is None else (replace(goal, {it: shortened(it, low, high) for it in near}), uses)


def _times(c: Term, value: Term) -> Term:
    return ZERO if ZERO in (c, value) else value if c is ONE else mul(c, value)


def _total(terms: Iterable[Term]) -> Term:
    return add(*(it for it in terms if it is not ZERO))
