"""Sums, integrals and extrema over one domain are compared value by value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace as changed
from itertools import islice, permutations, product
from typing import NamedTuple

from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.running.context.derivation.aggregates import (
    Aggregate,
    Gathering,
    aggregate,
    shares,
)
from proofs_check.running.context.derivation.forms import (
    factors,
    head,
    outer_parts,
    quantities,
    summands,
    tidy,
    weighted,
)
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Solver,
    Uses,
    all_of,
)
from proofs_check.running.context.derivation.laws import unit_weights
from proofs_check.running.context.derivation.restatements import continued, restated
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import replace, substitute
from proofs_check.terms.build import ONE, ZERO, add, conjunction, div, ge, gt, le, make, mul, neg, sub
from proofs_check.terms.tree import REAL, Term, subterms

_CURVED = ("log", "exp", "sqrt", "pow")


class Weights(NamedTuple):
    """Numbers that add up to 1 over a range."""

    value: Term
    uses: Uses


def termwise(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Uses | None]:
    """The goal is an equation, or has its smaller side first."""
    if goal.op == "lt":
        return
    yield from _factorwise(knowledge, goal, place, prove)
    for comparison in _comparisons(knowledge, goal, place):
        yield from comparison.tries(prove)


def with_shares(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Uses | None]:
    """The same for the goal restated, or with a share of what stands beside the totals at each point."""
    aside = changed(place, is_guess=True)
    for other, uses in restated(knowledge, goal, _wholes(goal, place), place):
        yield all_of((uses, prove(other, place)))
    for other, uses in islice(continued(knowledge, goal, place), 2):
        yield all_of((uses, prove(other, aside)))
    for comparison in _comparisons(knowledge, goal, aside):
        yield from comparison.guesses(prove) if comparison.first.law is Gathering.TOTAL else ()


def _wholes(goal: Term, place: Locus) -> list[Aggregate]:
    wholes = [it for side in goal.args for _, it in shares(side) if it and it.law is not Gathering.PRODUCT]
    # One that does not vary with the point is a constant there. To open it again would never end.
    return [it for it in wholes if not place.point or it.term.free.intersection(place.point)]


def _comparisons(knowledge: Knowledge, goal: Term, place: Locus) -> Iterator[_Comparison]:
    wholes = sorted(_wholes(goal, place) * (goal.op != "lt"), key=lambda it: it.law is not Gathering.TOTAL)
    for kind in list(dict.fromkeys(map(_kind, wholes)))[:2]:
        yield _Comparison(knowledge, goal, place, next(it for it in wholes if _kind(it) == kind))


def _kind(whole: Aggregate | None) -> object:
    return whole and (whole.domain, whole.law if whole.law.is_cumulative else None)


class _Comparison:
    def __init__(self, knowledge: Knowledge, goal: Term, place: Locus, first: Aggregate) -> None:
        self.knowledge, self.goal, self.place, self.first = knowledge, goal, place, first
        sides = [list(shares(side)) for side in goal.args]
        #: On each side: the aggregates over that domain with their coefficients, and all else.
        self.own = [[(c, it) for c, it in side if it and _kind(it) == _kind(first)] for side in sides]
        self.rests = [
            _total(weighted(c, it.term) if it else c for c, it in side if _kind(it) != _kind(first))
            for side in sides
        ]
        self.wholes = [it for side in self.own for _, it in side]
        self.point = knowledge.inside(first, place).point

    def holds(self, solve: Solver, weight: Term = ZERO, null: Term = ZERO) -> Uses | None:
        """At each point, with that share of the rest, and with a term whose total is known."""

        def at(*point: Term) -> Term:
            small, big = (
                _total((*(weighted(c, it.value(*point)) for c, it in side), weighted(weight, rest)))
                for side, rest in zip(self.own, self.rests, strict=True)
            )
            return make(self.goal.op, small, _total((big, null)))

        return self.knowledge.everywhere(self.wholes, at, self.place, solve)

    def tries(self, prove: Solver) -> Iterator[Uses | None]:
        outside, place = make(self.goal.op, *self.rests), self.place
        aside = changed(place, is_guess=True)
        if self.first.law is not Gathering.TOTAL:
            signs = self._one_choice() if self.wholes[1:] else None
            yield None if signs is None else all_of((signs, self.holds(prove, ONE)))
        elif self.rests[0] is self.rests[1] or self.wholes[1:]:
            apart = prove(outside, aside)
            yield None if apart is None else all_of((apart, self.holds(prove)))
        elif self.goal.op != "eq" and (each := self.holds(self.knowledge.shows)) is not None:
            yield all_of((each, prove(outside, aside)))

    def guesses(self, prove: Solver) -> Iterator[Uses | None]:
        for potential in self._potentials():
            yield from self._telescoped(prove, potential)
        given, others = (
            [Weights(p, it.uses) for p, it in unit_weights(self.knowledge, self.wholes, self.place)],
            list(self._others()),
        )
        for weight, uses in () if self.rests[0] is self.rests[1] else (*given, *others):
            yield all_of((uses, self.holds(prove, weight, self._tangent(weight))))
        has_logs = any(it.op == "log" for whole in self.wholes for it in subterms(whole.term))
        pairs = (*permutations(given[:2], 2), *product(given[:1], others * has_logs))
        for p, q in pairs if self.goal.op != "eq" else ():
            yield all_of((p.uses, q.uses, self.holds(prove, p.value, sub(q.value, p.value))))

    def _potentials(self) -> Iterator[Term]:
        """The parts of the rest that speak of where a recursion starts or ends, at the point."""
        if self.first.name != "sum":
            return
        gain, (low, high) = sub(*self.rests[::-1]), self.first.limits
        for sign, offset, end in ((ONE, 0, low), (neg(ONE), 0, add(high, 1)), (ONE, 1, sub(low, 1))):
            members = {
                it: make("index", it.args[0], sub(self.point[0], offset))
                for it in outer_parts(gain)
                if it.op == "index"
                and it.args[1:] == (plain_index(end),)
                and head(it) in self.knowledge.stepping
            }
            own = [weighted(*it) for it in summands(gain, _has_any(members)) if _has_any(members)(it[1])]
            yield from [tidy(weighted(sign, replace(add(*own), members)))] if own else []

    def _telescoped(self, prove: Solver, potential: Term) -> Iterator[Uses | None]:
        """Each term is paid for by the fall of the potential, and perhaps by a share of what is left."""
        (k,), (low, high) = self.point, self.first.limits
        first, after, last = (tidy(substitute(potential, {k: it})) for it in (low, add(k, 1), add(high, 1)))
        count, small, big = plain_index(add(sub(high, low), 1)), *self.rests
        if (uses := self.knowledge.shows(ge(count, 0), self.place, 0)) is None:
            return
        start, fall = set(quantities(first)) - set(quantities(potential)), sub(potential, after)
        parts = summands(sub(big, small), _has_any(start))
        moving = start | set(quantities(last)) - set(quantities(potential))
        spare = _total(weighted(c, it) for c, it in parts if moving.isdisjoint(quantities(mul(c, it))))
        for each in dict.fromkeys((ZERO, spare)):
            rest = make(self.goal.op, add(small, sub(first, last), each), big)
            share = ZERO if each is ZERO else div(each, count)
            counted = uses if each is ZERO else self.knowledge.shows(gt(count, 0), self.place, 0)
            if counted is not None and (outside := prove(rest, self.place)) is not None:
                yield all_of((counted, outside, self.holds(prove, null=_total((fall, share)))))

    def _others(self) -> Iterator[Weights]:
        """The terms of a positive total that divides the others or is under a logarithm; and equal ones."""
        divisors = (it for side in self.own for c, _ in side for it, bar in factors(c) if bar < 0)
        logs = (it.args[0] for rest in self.rests for it in outer_parts(rest) if it.op == "log")
        for whole in filter(None, map(aggregate, (*divisors, *logs))):
            is_alike = _kind(whole) == _kind(self.first)
            if is_alike and (positive := self.knowledge.shows(gt(whole.term, 0), self.place)) is not None:
                yield Weights(div(whole.value(*self.point), whole.term), positive)
        if self.first.is_finite:
            low, high = self.first.limits
            if (uses := self.knowledge.shows(le(low, high), self.place, 0)) is not None:
                yield Weights(div(1, plain_index(add(sub(high, low), 1))), uses)

    def _tangent(self, weight: Term) -> Term:
        """For Jensen. Any multiple of a(k) - weight(k) * Sum(a) adds up to 0, so the best is taken."""
        gain = sub(*self.rests[::-1])
        curved = (it for part in outer_parts(gain) if part.op in _CURVED for it in quantities(part))
        whole = next((it for it in map(aggregate, curved) if _kind(it) == _kind(self.first)), None)
        if whole is None or self.goal.op == "eq":
            return ZERO
        s, total = self.place.new(REAL, len(self.point)), whole.term
        try:
            slope = substitute(differentiate(replace(gain, {total: s}), s), {s: total})
        except Rejected:
            return ZERO
        return mul(slope, sub(whole.value(*self.point), mul(weight, total)))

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


def _factorwise(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Uses | None]:
    """Both sides are products over one domain. So are a power, and the exponential of a sum."""
    products = [it for it in map(aggregate, quantities(goal)) if it and it.law is Gathering.PRODUCT]
    if not products:
        return
    inside, needs = knowledge.inside(products[0], place), list[Term]()
    limits, wholes = inside.whole.limits, products[:1]

    def factor(term: Term) -> Term | None:
        whole, op = aggregate(term), term.op
        if whole and _kind(whole) == _kind(inside.whole):
            return whole.value(*inside.point)
        if op in ("mul", "div") and None not in (parts := list(map(factor, term.args))):
            return make(op, *filter(None, parts))
        if op == "exp":
            terms = [(c, it) for c, it in shares(term.args[0])]
            if all(it and it.law is Gathering.TOTAL and it.domain == inside.whole.domain for _, it in terms):
                wholes.extend(it for _, it in terms if it)
                return make(op, add(*(weighted(c, it.value(*inside.point)) for c, it in terms if it)))
        if (
            op == "pow"
            and inside.whole.is_finite
            and rational_value(sub(term.args[1], sub(*limits[::-1]))) == 1
        ):
            needs.append(ge(term.args[1], 0))
            return term.args[0]
        return term if term is ONE else None

    sides = goal.args
    if logs := [it.args[0] for it in sides if it.op == "log"]:
        needs += (gt(it, 0) for it in logs)
        sides = tuple(it.args[0] if it.op == "log" else make("exp", it) for it in sides)
    small, big = map(factor, sides)
    if small and big:
        each = conjunction(*[le(0, small)] * (goal.op != "eq"), make(goal.op, small, big))
        uses = all_of(knowledge.shows(it, place) for it in needs)
        yield (
            None
            if uses is None
            else all_of((uses, knowledge.everywhere(wholes, lambda *_: each, place, prove)))
        )


def _has_any(parts: Iterable[Term]) -> Callable[[Term], bool]:
    return lambda term: not set(parts).isdisjoint(outer_parts(term))


def _total(terms: Iterable[Term]) -> Term:
    return add(*(it for it in terms if it is not ZERO))
