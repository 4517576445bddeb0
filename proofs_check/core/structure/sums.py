"""Finite sums in normal form: linear, free of Kronecker deltas, factored, and over standard ranges."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice, permutations, product
from typing import TypeVar

from proofs_check.core.structure.place import IndexRange, IndexRanges, NormalForms
from proofs_check.core.structure.polynomial import Monomial, Polynomial, is_indicator, order
from proofs_check.terms import build
from proofs_check.terms.binding import replace, substitute
from proofs_check.terms.tree import Term, subterms

MAX_UNROLLED = 64
MAX_LABELLINGS = 120
MAX_FORMS = 8
_Item = TypeVar("_Item")


def limits_of(ranges: Iterable[IndexRange]) -> list[Term]:
    return [limit.term() for span in ranges for limit in (span.low, span.high)]


def total(normal: NormalForms, ranges: IndexRanges, body: Polynomial) -> Polynomial:
    """The sum of `body` over a box: no limit depends on an index. `normal` knows nothing of the indices."""
    if not ranges:
        return body
    return Polynomial.total(_summed(normal, ranges, monomial) * coefficient for monomial, coefficient in body)


def _summed(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial:
    if (ranges, monomial) not in normal.summed:
        normal.summed[ranges, monomial] = _by_first_step(normal, ranges, monomial)
    return normal.summed[ranges, monomial]


def _by_first_step(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial:
    for step in (_merged, _factored, _without_delta, _contracted, _reversed, _shifted, _standard_range):
        if (result := step(normal, ranges, monomial)) is not None:
            return result
    body = build.mul(*monomial)
    labellings = (normal.closed_sum(spans, body) for spans in islice(permutations(ranges), MAX_LABELLINGS))
    best = min(labellings, key=lambda labelled: order(labelled.atoms[0]))
    return normal.atom(best.atoms[0]) * best.content(signed=True)


def _total_of(normal: NormalForms, ranges: Iterable[IndexRange], body: Term) -> Polynomial:
    spans = tuple(ranges)
    return total(normal, spans, normal.within(spans)(body))


def _others(ranges: IndexRanges, span: IndexRange) -> IndexRanges:
    return tuple(other for other in ranges if other is not span)


def _merged(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """Sum_i a(i) Sum_j b(i, j) = Sum_i,j a(i) b(i, j)."""
    indices = [span.variable for span in ranges]
    for k, atom in enumerate(monomial):
        inner_sum = atom.op == "sum" and not atom.free.isdisjoint(indices)
        if inner_sum and all(limit.free.isdisjoint(indices) for limit in atom.args[1:]):
            span, body = normal.open(atom, *indices, *monomial, *limits_of(ranges))
            rest = Polynomial.of(*monomial[:k], *monomial[k + 1 :])
            return total(normal, (*ranges, span), rest * normal.within((*ranges, span))(body))
    return None


def _factored(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """Sum_i,j c a(i) b(j) = c (Sum_i a(i)) (Sum_j b(j)), and a sum of ones is its number of terms."""
    if not monomial and len(ranges) == 1:
        count = ranges[0].high - ranges[0].low + 1
        if normal.knows(count):
            return count
        return Polynomial() if normal.knows(count * -1) else normal(build.make("Max", count.term(), 0))
    groups = components(ranges, lambda a, b: any({a.variable, b.variable} <= atom.free for atom in monomial))
    fixed = [atom for atom in monomial if atom.free.isdisjoint(span.variable for span in ranges)]
    if len(groups) == 1 and not fixed:
        return None
    result = Polynomial.of(*fixed)
    for group in groups:
        indices = [span.variable for span in group]
        result *= _summed(normal, tuple(group), tuple(a for a in monomial if not a.free.isdisjoint(indices)))
    return result


def components(items: Iterable[_Item], linked: Callable[[_Item, _Item], bool]) -> list[list[_Item]]:
    groups: list[list[_Item]] = []
    for item in items:
        joined, apart = [item], []
        for group in groups:
            if any(linked(item, other) for other in group):
                joined = group + joined
            else:
                apart.append(group)
        groups = [*apart, joined]
    return groups


def _without_delta(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """Sum_k f(k, [k = c]) = Sum_k f(k, 0) + [c in range] (f(c, 1) - f(c, 0))."""
    body = build.mul(*monomial)
    bound_inside = {variable for term in subterms(body) for variable in term.bound}
    for delta in filter(is_indicator, subterms(body)):
        test = delta.args[0]
        if (
            test.op != "eq"
            or not test.args[0].is_integer
            or test.random
            or not test.free.isdisjoint(bound_inside)
        ):
            continue
        for span in ranges:
            k, gap = span.variable, normal.within(ranges)(build.sub(*test.args))
            slope = gap.terms.get((k,), 0)
            place = (Polynomial.of(k) - gap * slope).term()
            if abs(slope) != 1 or k in place.free or not place.is_integer:
                continue
            elsewhere = replace(body, {delta: build.ZERO})
            jump = substitute(build.sub(body, elsewhere), {k: place})
            guarded = build.make("if", build.between(span.low.term(), place, span.high.term()), jump, 0)
            return _total_of(normal, ranges, elsewhere) + _total_of(normal, _others(ranges, span), guarded)
    return None


def _contracted(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """An equation in force, such as X.T @ X == n*eye(d), gives the sum over one index."""
    inside = normal.within(ranges)
    for span in ranges if normal.equations else ():
        others = _others(ranges, span)
        moving = [atom for atom in monomial if span.variable in atom.free]
        forms = [
            [atom, *(same for known in normal.equations for same in known.equals(inside, atom))]
            for atom in moving
        ]
        for equation, factors in product(normal.equations, islice(product(*forms), MAX_FORMS)):
            value = equation.contracted(normal.within(others), span, factors)
            if value is not None:
                return total(normal, others, value * Polynomial.of(*(a for a in monomial if a not in moving)))
    return None


def _shifted(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """Shifts an index so that the lowest entry read is a[k], not a[k + c]. Sums then telescope."""
    positions = [index for term in subterms(*monomial) if term.op == "index" for index in term.args[1:]]
    for span in ranges:
        k = span.variable
        gaps = [
            normal.within(ranges)(position) - Polynomial.of(k)
            for position in positions
            if position.free == {k}
        ]
        shift = int(min((gap.constant for gap in gaps if gap.is_constant), default=0))
        if shift:
            moved = IndexRange(k, span.low + shift, span.high + shift)
            body = substitute(build.mul(*monomial), {k: build.sub(k, shift)})
            return _total_of(normal, (*_others(ranges, span), moved), body)
    return None


def _reversed(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """Sum_k a[c - k] is taken in the other order."""
    positions = [index for term in subterms(*monomial) if term.op == "index" for index in term.args[1:]]
    for span in ranges:
        k, low, high = span
        slopes = {normal(position).terms.get((k,)) for position in positions if k in position.free}
        if slopes == {-1}:
            body = substitute(build.mul(*monomial), {k: (low + high - Polynomial.of(k)).term()})
            return _total_of(normal, ranges, body)
    return None


def _standard_range(normal: NormalForms, ranges: IndexRanges, monomial: Monomial) -> Polynomial | None:
    """Writes out a short sum; else takes terms off or puts them on, until it runs from 1 to T, not T + c."""
    for span in ranges:
        k, low, high = span
        others, count = _others(ranges, span), high - low + 1

        def at(value: Polynomial, k: Term = k, others: IndexRanges = others) -> Polynomial:
            return _total_of(normal, others, substitute(build.mul(*monomial), {k: value.term()}))

        def over(low: Polynomial, high: Polynomial, k: Term = k, others: IndexRanges = others) -> Polynomial:
            return _summed(normal, (*others, IndexRange(k, low, high)), monomial)

        if normal.knows(count * -1):
            return Polynomial()
        if count.is_constant:
            if count.constant <= MAX_UNROLLED:
                return Polynomial.total(at(low + step) for step in range(int(count.constant)))
            continue
        top, bottom = high.constant, low.constant - 1
        if max(abs(top), abs(bottom)) > MAX_UNROLLED or not normal.knows(count):
            continue
        if top < 0:
            return over(low, high + 1) - at(high + 1)
        if bottom > 0:
            return over(low - 1, high) - at(low - 1)
        if top > 0 and normal.knows(count - 1):
            return over(low, high - 1) + at(high)
        if bottom < 0 and normal.knows(count - 1):
            return over(low + 1, high) + at(low)
    return None
