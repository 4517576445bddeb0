"""Each total as a combination of basic ones, whose terms are products of powers.

A factor has a negative exponent only if it is not 0, and a fractional one only if it is not negative.
So exponents add and multiply freely.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.structure.polynomial import is_indicator, is_reciprocal, order
from proofs_check.provers.scalar.reading import raised, scaled
from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, aggregate, gaps
from proofs_check.running.context.derivation.forms import is_arithmetic, quantities, tidy, with_quantities
from proofs_check.running.context.derivation.knowledge import NOTHING, Inside, Knowledge, Locus, Shown, Uses
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import ONE, ZERO, E, add, div, make, mul, power, rebuild, sub
from proofs_check.terms.tree import Term, subterms

_MAX_MONOMIALS = 40
_HALF = Fraction(1, 2)

#: Each factor with its exponent.
Monomial = frozenset[tuple[Term, Fraction]]
#: The coefficient of each monomial.
Expansion = dict[Monomial, Fraction]


def _single(factors: Iterable[tuple[Term, Fraction | int]], times: Fraction | int = 1) -> Expansion:
    powers: dict[Term, Fraction] = {}
    for factor, exponent in factors:
        powers[factor] = powers.get(factor, Fraction(0)) + exponent
    return {frozenset(it for it in powers.items() if it[1]): Fraction(times)} if times else {}


def _plus(parts: Iterable[Expansion]) -> Expansion:
    found: Expansion = {}
    for monomial, c in (it for part in parts for it in part.items()):
        found[monomial] = found.get(monomial, 0) + c
    return {monomial: c for monomial, c in found.items() if c}


def times(one: Expansion, other: Expansion) -> Expansion:
    return _plus(_single((*m, *n), a * b) for m, a in one.items() for n, b in other.items())


def quotient(one: Monomial, other: Monomial) -> Monomial:
    """Formally: nothing is known of its new exponents."""
    return next(iter(_single((*one, *((factor, -exponent) for factor, exponent in other)))))


def moving_part(monomial: Monomial, point: Iterable[Term]) -> Monomial:
    return frozenset(it for it in monomial if not it[0].free.isdisjoint(point))


def monomial_term(monomial: Monomial) -> Term:
    turned = ((x.args[1], -e) if is_reciprocal(x) else (x, e) for x, e in monomial)
    listed = sorted(turned, key=lambda it: order(it[0]))
    above, below = (
        mul(*(make("sqrt", x) if e * s == _HALF else raised(x, e * s) for x, e in listed if e * s > 0))
        for s in (1, -1)
    )
    return above if below is ONE else div(above, below)


def _term(expansion: Expansion) -> Term:
    parts = (scaled(c, *[monomial_term(m)] * bool(m)) for m, c in expansion.items())
    return add(*sorted(parts, key=order))


class SumExpander:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        #: What the expansion that is being made rests on.
        self._uses = NOTHING
        self._done: dict[tuple[Term, Locus], tuple[Expansion, Uses]] = {}

    def spread(self, formula: Term, place: Locus) -> Shown:
        """The same, in basic totals."""
        self._uses = NOTHING
        return Shown(self._spread(formula, place), self._uses)

    def expanded(self, value: Term, inside: Inside) -> tuple[Expansion, Uses]:
        self._uses = NOTHING
        return self._of(value, inside.place, inside.point), self._uses

    def total(self, inside: Inside, value: Term) -> Shown:
        """Of that value at its point, over its domain."""
        self._uses = NOTHING
        return Shown(_term(self._total(inside, value)), self._uses)

    def _shows(self, op: str, term: Term, place: Locus) -> bool:
        uses = self.knowledge.shows(tidy(make(op, term, 0)), place)
        self._uses |= uses or NOTHING
        return uses is not None

    def _spread(self, term: Term, place: Locus) -> Term:
        wholes = (it for it in map(aggregate, quantities(term)) if it and it.law.is_cumulative)
        return with_quantities(term, {it.term: _term(self._whole(it, place)) for it in wholes})

    def _whole(self, whole: Aggregate, place: Locus) -> Expansion:
        place = place if place.speaks_of(whole.term) else Locus()
        if (whole.term, place) not in self._done:
            outer, self._uses = self._uses, NOTHING
            inside = self.knowledge.inside(whole, place)
            if whole.law is Gathering.TOTAL:
                found = self._total(inside, inside.value)
            else:
                factor = _term(self._of(inside.value, inside.place, inside.point))
                found, self._uses = _single([(whole.of(inside.point, factor), 1)]), inside.closed(self._uses)
            self._done[whole.term, place], self._uses = (found, self._uses), outer
        found, uses = self._done[whole.term, place]
        self._uses |= uses
        return found

    def _total(self, inside: Inside, value: Term, *, is_final: bool = False) -> Expansion:
        outer, self._uses = self._uses, NOTHING
        monomials = self._of(value, inside.place, inside.point)
        self._uses = outer | inside.closed(self._uses)
        # Only an integral between two numbers has an order to its limits.
        parts, ends = [], inside.whole.limits if inside.whole.order else ()
        for monomial, c in monomials.items():
            moving = moving_part(monomial, inside.point)
            if not moving and inside.whole.name == "sum":
                basic = self._count(inside, monomial)
            elif not moving and ends and self._shows("gt", length := sub(*ends[::-1]), inside.outside):
                basic = self._of(length, inside.outside, ())
            else:
                basic = self._basic(inside, moving, is_final)
            parts.append(times({monomial - moving: c}, basic))
        return _plus(parts)

    def _count(self, inside: Inside, constant: Monomial) -> Expansion:
        """Of a sum's terms. Within Sum(1/n, (i, 1, n)) the n is not 0, but outside it may be."""
        count, place = plain_index(add(sub(*inside.whole.limits[::-1]), 1)), inside.outside
        needs = [("gt" if e % 1 else "ne", x) for x, e in constant if e < 0 or e % 1]
        is_plain = self._shows("ge", count, place) and (
            all(self._shows(*it, place) for it in needs) or self._shows("gt", count, place)
        )
        return self._of(count if is_plain else make("Max", count, 0), place, ())

    def _basic(self, inside: Inside, monomial: Monomial, is_final: bool) -> Expansion:
        whole, value = inside.whole, monomial_term(monomial)
        found = _single([(whole.of(inside.point, value), 1)])
        if is_final:
            return found
        if whole.name == "sum" and (moved := _reindexed(whole, inside.point[0], value)):
            inside = self.knowledge.inside(moved, inside.outside)
            return self._total(inside, inside.value, is_final=True)
        for factor, exponent in monomial:
            if exponent == 1 and (inner := aggregate(factor)) and _commute(whole, inner, inside.point):
                rest = monomial_term(monomial - {(factor, exponent)})
                other = self.knowledge.inside(inner, inside.place)
                turned = aggregate(inner.of(other.point, whole.of(inside.point, mul(rest, other.value))))
                # Of the two orders, the one is taken that comes first in the alphabet.
                if turned and _key(turned, whole) < _key(whole, inner):
                    self._uses |= frozenset(
                        ["sums may be exchanged"] * (not (whole.is_finite or inner.is_finite))
                    )
                    return self._whole(turned, inside.outside)
        return found

    def _of(self, term: Term, place: Locus, point: tuple[Term, ...]) -> Expansion:
        def of(part: Term) -> Expansion:
            return self._of(part, place, point)

        op, args, value = term.op, term.args, rational_value(term)
        if value is not None:
            return _single((), value)
        if (whole := aggregate(term)) and whole.law.is_cumulative:
            return self._whole(whole, place)
        if not is_arithmetic(term):
            return _single([(term, 1)])
        if op in ("add", "neg"):
            return times(_plus(map(of, args)), _single((), 1 if op == "add" else -1))
        if op in ("mul", "div"):
            parts = [*map(of, args)] if op == "mul" else [of(args[0]), self._power(args[1], -1, place, point)]
            is_small = reduce(int.__mul__, map(len, parts)) <= _MAX_MONOMIALS
            return reduce(times, parts) if is_small else _single([(term, 1)])
        exponent = _HALF if op == "sqrt" else rational_value(args[1]) if op == "pow" else None
        is_fixed = term.free.isdisjoint(point)
        if exponent is not None and (exponent.denominator == 1 or not is_fixed):
            return self._power(args[0], exponent, place, point)
        found = None if is_fixed else self._function(term, place, point)
        return _single([(self._spread(term, place), 1)]) if found is None else found

    def _function(self, term: Term, place: Locus, point: tuple[Term, ...]) -> Expansion | None:
        def of(part: Term, place: Locus = place) -> Expansion:
            return self._of(part, place, point)

        op, args = term.op, term.args
        if op == "if":
            if is_indicator(term) or args[2] is not ZERO:
                return None
            # What is shown under the condition is not known without it.
            return of(mul(make("if", args[0], 1, 0), args[1]))
        if op in ("Min", "Max") and len(args) == 2:
            return of(div((add if op == "Max" else sub)(add(*args), make("Abs", sub(*args))), 2))
        if op == "exp" or (op == "pow" and self._shows("gt", args[0], place)):
            base = E if op == "exp" else _term(of(args[0]))
            powers = ((monomial_term(m), c) for m, c in of(args[-1]).items())
            return reduce(
                times, (self._exponential(base, x, c, place, point) for x, c in powers), _single(())
            )
        inner = of(args[0]) if op in ("Abs", "log") else {}
        if op == "Abs" and len(inner) > 1:
            c = inner[min(inner, key=lambda m: order(monomial_term(m)))]
            return _single([(make(op, _term(times(inner, _single((), 1 / c)))), 1)], abs(c))
        for monomial, c in inner.items() if len(inner) == 1 else ():
            if op == "Abs":
                return _single(((self._size(x, place), e) for x, e in monomial), abs(c))
            if c > 0 and self._are_positive(monomial, args[0], place):
                logs = (
                    times(of(x.args[0]) if x.op == "exp" else _log(x), _single((), e)) for x, e in monomial
                )
                return _plus((*logs, *[_log(scaled(c))] * (c != 1)))
        return _single([(rebuild(term, (_term(of(it)) for it in args)), 1)])

    def _are_positive(self, monomial: Monomial, whole: Term, place: Locus) -> bool:
        """Where the whole is positive, no factor is 0."""
        if all(self._shows("gt", x, place) for x, _ in monomial):
            return True
        return self._shows("gt", whole, place) and all(self._shows("ge", x, place) for x, _ in monomial)

    def _exponential(
        self, base: Term, x: Term, c: Fraction, place: Locus, point: tuple[Term, ...]
    ) -> Expansion:
        """A positive base to the power c*x."""
        if base is E and x.op == "log" and self._shows("gt", x.args[0], place):
            return self._power(x.args[0], c, place, point)
        return _single([(base if x is ONE else make("exp", x) if base is E else power(base, x), c)])

    def _size(self, factor: Term, place: Locus) -> Term:
        return factor if self._shows("ge", factor, place) else make("Abs", factor)

    def _power(
        self, base: Term, exponent: Fraction | int, place: Locus, point: tuple[Term, ...]
    ) -> Expansion:
        is_whole = exponent.denominator == 1
        base = base.args[0] if base.op == "Abs" and exponent % 2 == 0 else base
        if base.op == "sqrt" and exponent % 2 == 0 and self._shows("ge", base.args[0], place):
            return self._power(base.args[0], exponent // 2, place, point)
        inner = self._of(base, place, point)
        if is_whole and 0 <= exponent <= 6 and len(inner) ** exponent <= _MAX_MONOMIALS:
            return reduce(times, [inner] * int(exponent), _single(()))
        needed = "ne" if is_whole else "ge" if exponent > 0 else "gt"
        for monomial, c in inner.items() if len(inner) == 1 and -6 <= exponent <= 6 else ():
            if (is_whole or c > 0) and all(self._shows(needed, x, place) for x, _ in monomial):
                root = [(scaled(c), exponent)] * (not is_whole and c != 1)
                return _single(
                    (*((x, e * exponent) for x, e in monomial), *root), c ** int(exponent * is_whole)
                )
        if self._shows(needed, base, place):
            return _single([(_term(inner), exponent)])
        return _single([(div(1, _term(inner)) if exponent == -1 else power(_term(inner), exponent), 1)])


def _log(factor: Term) -> Expansion:
    return _single([(make("log", factor), 1)])


def _key(outer: Aggregate, inner: Aggregate) -> tuple[str, ...]:
    return (*(str(it.domain) for it in (outer, inner)), order(outer.term))


def _commute(outer: Aggregate, inner: Aggregate, point: tuple[Term, ...]) -> bool:
    is_box = all(it.free.isdisjoint(point) for it in inner.limits)
    names = {outer.name, inner.name}
    return is_box and inner.law is Gathering.TOTAL and ("sum" in names or names == {"sum_over"})


def _reindexed(whole: Aggregate, k: Term, value: Term) -> Aggregate | None:
    """So that the lowest member in it is a[k]. Then sums telescope."""
    places = [x for it in subterms(value) if it.op in ("index", "apply") for x in it.args[1:] if k in x.free]
    places = [it for it in places if it.is_integer and it.free <= value.free and linear_form(it)[0].get(k)]
    slopes = {linear_form(it)[0][k] for it in places}
    if slopes not in ({1}, {-1}) or None in (offsets := gaps(places, [places[0]] * len(places))):
        return None
    lowest = min(places, key=lambda it: offsets[places.index(it)] or 0)
    rest = plain_index(sub(lowest, mul(*slopes, k)))
    if lowest is k or k in rest.free:
        return None
    limits = [plain_index(substitute(lowest, {k: it})) for it in whole.limits][:: int(*slopes)]
    moved = substitute(value, {k: plain_index(mul(*slopes, sub(k, rest)))})
    return aggregate(tidy(make("sum", moved, *limits, bound=(k,))))
