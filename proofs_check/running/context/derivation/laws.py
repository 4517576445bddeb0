"""The laws of sums and products, at those that are spoken of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.operators import WEAKENED
from proofs_check.provers.scalar.reading import product_of
from proofs_check.running.context.derivation.aggregates import (
    Aggregate,
    Gathering,
    aggregate,
    gaps,
    shortened,
)
from proofs_check.running.context.derivation.expansion import (
    Monomial,
    SumExpander,
    monomial_term,
    moving_part,
    quotient,
    times,
)
from proofs_check.running.context.derivation.forms import factors, head, quantities, tidy, with_quantities
from proofs_check.running.context.derivation.knowledge import Inside, Knowledge, Locus, Shown, all_of
from proofs_check.running.context.derivation.magnitudes import course
from proofs_check.running.context.derivation.patterns import matches, present_in
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import replace, substitute
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    bind,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    make,
    mul,
    power,
    sub,
)
from proofs_check.terms.tree import INTEGER, Term

_MAX_TOTALS = 7


def summed(expander: SumExpander, inside: Inside, facts: Sequence[Shown]) -> Iterator[Shown]:
    """Each fact at the point, summed: as it is, times a weight, and put into a term of the total."""
    own = {moving_part(it, inside.point) for it in expander.expanded(inside.value, inside)[0]}
    listed = sorted(filter(None, own), key=lambda it: str(monomial_term(it)))
    for fact in facts:
        parts = [
            moving_part(m, inside.point) for it in fact.formula.args for m in expander.expanded(it, inside)[0]
        ]
        plain = [fact] * (
            any(it in own for it in parts if it) or any(map(aggregate, quantities(fact.formula)))
        )
        for said, uses in dict.fromkeys((*plain, *_carried(expander, inside, fact, listed))):
            if said.op == "eq" or inside.order is not None:
                sides = [expander.total(inside, side) for side in said.args]
                uses = inside.closed(uses).union(*(it.uses for it in sides))
                yield Shown(make(WEAKENED[said.op], *(it.formula for it in sides)), uses)


def _carried(expander: SumExpander, inside: Inside, fact: Shown, own: list[Monomial]) -> Iterator[Shown]:
    """What the fact says of these monomials."""
    (said, uses), knowledge = fact, expander.knowledge
    small, big = said.args[:: -1 if WEAKENED[said.op] == "ge" else 1]
    if ZERO in said.args and said.op != "eq" and not quantities(said)[1:]:
        return
    if small.op == "Abs" and any(dict(it).get(small.args[0]) == 2 for it in own) and said.op != "eq":
        small, big = power(small.args[0], 2), power(big, 2)
        said = le(small, big)
        yield Shown(said, uses)
    parts = [moving_part(m, inside.point) for it in said.args for m in expander.expanded(it, inside)[0]]
    for monomial in own:
        value = monomial_term(monomial)
        for weight in (quotient(monomial, it) for it in parts if it and it != monomial):
            if all(0 < e / dict(monomial).get(x, -e) <= 1 for x, e in weight):
                w = monomial_term(weight)
                if (
                    signed := uses if said.op == "eq" else knowledge.shows(ge(w, 0), inside.place)
                ) is not None:
                    yield Shown(make(WEAKENED[said.op], *(mul(w, it) for it in said.args)), uses | signed)
        for part, other in (said.args, said.args[::-1]):
            if part in quantities(value) and dict(monomial).get(part) != 1 and part not in quantities(other):
                if said.op == "eq":
                    yield Shown(eq(value, replace(value, {part: other})), uses)
                elif found := course(knowledge, value, part, (small, big), inside.place):
                    sides = (with_quantities(value, {part: it}) for it in (small, big)[:: found[0]])
                    yield Shown(le(*sides), uses | found[1])


def cauchy_schwarz(expander: SumExpander, wholes: Sequence[Aggregate], place: Locus) -> Iterator[Shown]:
    """For terms a, b >= 0 and c with c**2 == a*b. One of them may be 1, or a weight of another."""
    knowledge = expander.knowledge
    for first in {it.domain: it for it in wholes}.values():
        inside = knowledge.inside(first, place)
        values = [it.value(*inside.point) for it in wholes if it.domain == first.domain][:_MAX_TOTALS]
        moving = [[it for it in factors(x) if not it[0].free.isdisjoint(inside.point)] for x in values]
        weights = [
            x
            for own in moving
            if own[1:]
            for x, side in own
            if side > 0 and x.op in ("index", "apply", "pow")
        ]
        written = list(dict.fromkeys(map(product_of, moving)))
        terms = {x: expander.expanded(x, inside) for x in dict.fromkeys((*written, *weights[:2], ONE))}
        squares = {
            x: expander.expanded(mul(*(power(y, 2 * s) for y, s in factors(x))), inside) for x in terms
        }
        for a, b in combinations(terms, 2) if inside.order is not None else ():
            whole = times(terms[a][0], terms[b][0])
            for c in (it for it, square in squares.items() if square[0] == whole and it not in (a, b)):
                if (uses := all_of(knowledge.shows(ge(it, 0), inside.place) for it in (a, b))) is not None:
                    totals = [expander.total(inside, it) for it in (a, b, c)]
                    uses = inside.closed(uses | terms[a][1] | terms[b][1] | squares[c][1])
                    x, y, z = (it.formula for it in totals)
                    yield Shown(le(power(z, 2), mul(x, y)), uses.union(*(it.uses for it in totals)))


def of_ranges(knowledge: Knowledge, wholes: Sequence[Aggregate], place: Locus) -> Iterator[Shown]:
    """Of two that have the same terms."""
    for big, small in permutations(wholes, 2):
        if big.law is not small.law or big.domain == small.domain or big.domain[1] != small.domain[1]:
            continue
        inside = knowledge.inside(small, place)
        if big.value(*inside.point) is not inside.value:
            continue
        if all(it.is_finite or it.name == "series" for it in (big, small)):
            yield from _by_limits(knowledge, big, small, place)
        elif big.law is Gathering.TOTAL and (conditions := big.membership(*inside.point)) is not None:
            within = all_of(knowledge.shows(it, inside.place) for it in conditions)
            around = knowledge.inside(big, place)
            signs = None if within is None else knowledge.shows(ge(around.value, 0), around.place)
            if within is not None and signs is not None and small.membership(*inside.point) is not None:
                yield Shown(le(small.term, big.term), inside.closed(within) | around.closed(signs))


def _by_limits(knowledge: Knowledge, big: Aggregate, small: Aggregate, place: Locus) -> Iterator[Shown]:
    (first, *last), (low, *high) = big.limits, small.limits
    apart = gaps(big.limits, small.limits) if last and high else [None]
    if all(it is not None and abs(it) <= 2 for it in apart):
        low, end = first if (apart[0] or 0) > 0 else low, last[0] if (apart[1] or 0) < 0 else high[0]
        if (uses := knowledge.shows(le(low, add(end, 1)), place, 0)) is not None:
            yield Shown(eq(big.term, shortened(big.term, low, end)), uses)
        return
    steps = (le(first, low), *(le(low, add(it, 1)) for it in high), *map(le, high, last))
    if len(last) <= len(high) and (uses := all_of(knowledge.shows(it, place) for it in steps)) is not None:
        k, name = place.new(INTEGER), big.name if last else "sum"
        ranges = (first, sub(low, 1)), *((add(it, 1), *last) for it in high)
        kept = (it for it in ranges if not it[1:] or rational_value(sub(*it)) != 1)
        parts = (tidy(bind(name if it[1:] else "series", k, big.value(k), *it)) for it in kept)
        yield Shown(eq(big.term, (mul if name == "product" else add)(small.term, *parts)), uses)


def geometric(knowledge: Knowledge, total: Aggregate, place: Locus) -> Iterator[Shown]:
    """(r - 1) times a sum whose terms have the ratio r telescopes."""
    if total.name not in ("sum", "series"):
        return
    inside = knowledge.inside(total, place)
    k, value, (low, *high) = inside.point[0], inside.value, total.limits

    def at(index: Term | int) -> Term:
        return substitute(value, {k: plain_index(add(index))})

    guards = [le(low, add(it, 1)) for it in high]
    slope = linear_form(value.args[1])[0].get(k) if value.op == "pow" else None
    if slope in (1, -1) and k not in value.args[0].free | plain_index(sub(value.args[1], mul(slope, k))).free:
        # Its base may have any sign if no exponent is negative.
        ratio, ends = value.args[0], (low, *(add(it, 1) for it in high))
        ends = ends if slope == 1 else (*high, sub(low, 1))
        if not value.args[1].is_integer or len(ends) != len(total.limits) or not (high or slope == 1):
            return
        guards.append(ge(plain_index(at(ends[0]).args[1]), 0))
    elif (bases := _bases(value, k)) is not None:
        ratio, ends = div(at(1), at(0)), (low, *(add(it, 1) for it in high))
        guards += (gt(it, 0) for it in bases)
    else:
        return
    if (uses := all_of(knowledge.shows(tidy(it), place) for it in guards)) is not None:
        law = eq(mul(sub(1, ratio), total.term), sub(*map(at, ends)) if high else at(low))
        yield Shown(law if high else implies(lt(make("Abs", ratio), 1), law), uses)


def of_powers(knowledge: Knowledge, total: Aggregate, place: Locus) -> Iterator[Shown]:
    """A sum of falling powers of k + c lies between two integrals."""
    k = place.new(INTEGER)
    value = total.value(k) if total.name == "sum" else ZERO
    if value.op != "div" or value.args[0] is not ONE:
        return
    below = value.args[1]
    base = below.args[0] if below.op in ("sqrt", "pow") else below
    p = Fraction(1, 2) if below.op == "sqrt" else 1 if base is below else rational_value(below.args[1])
    if not p or p < 0 or any(k in it.free for it in linear_form(sub(base, k))[0]):
        return
    first, last = (plain_index(substitute(base, {k: it})) for it in total.limits)
    if (uses := all_of(knowledge.shows(it, place) for it in (gt(first, 0), le(*total.limits)))) is not None:

        def term(x: Term) -> Term:
            return div(1, with_quantities(below, {base: x}))

        def area(x: Term) -> Term:
            root = make("sqrt", x) if p == Fraction(1, 2) else power(x, 1 - p)
            return make("log", x) if p == 1 else div(root, 1 - p)

        yield Shown(le(total.term, add(term(first), sub(area(last), area(first)))), uses)
        if first is not ONE and (before := knowledge.shows(gt(first, 1), place)) is not None:
            yield Shown(le(total.term, sub(area(last), area(plain_index(sub(first, 1))))), uses | before)
        yield Shown(ge(total.term, sub(area(add(last, 1)), area(first))), uses)
        yield Shown(ge(total.term, mul(add(sub(last, first), 1), term(last))), uses)


def beside_the_mean(knowledge: Knowledge, extremum: Aggregate, place: Locus) -> Iterator[Shown]:
    """The least of some numbers is at most their mean, and the greatest is at least that."""
    if extremum.is_finite and (uses := knowledge.shows(le(*extremum.limits), place, 0)) is not None:
        k, (low, high) = place.new(INTEGER), extremum.limits
        sides = (
            mul(plain_index(add(sub(high, low), 1)), extremum.term),
            bind("sum", k, extremum.value(k), low, high),
        )
        yield Shown(tidy((le if extremum.law is Gathering.LEAST else ge)(*sides)), uses)


def _unmasked(term: Term) -> Term:
    """The term of a sum that runs over a part of its range."""
    return term.args[1] if term.op == "if" and term.args[2] is ZERO else term


def _as_share(knowledge: Knowledge, p: Term, inside: Inside) -> Iterator[tuple[Term, Shown]]:
    """If it is defined as a term over the total of those terms."""
    for said, uses in knowledge.about(p, inside.place, briefly=True):
        if said.op == "eq" and said.args[0] is p and said.args[1].op == "div":
            term, divisor = said.args[1].args
            is_fixed = divisor.free.isdisjoint(inside.point) and not term.shape
            needed = eq(divisor, inside.whole.of(inside.point, term)), gt(divisor, 0)
            if (
                is_fixed
                and (known := all_of(knowledge.shows(it, inside.outside) for it in needed)) is not None
            ):
                yield p, Shown(eq(inside.whole.of(inside.point, p), 1), known | inside.closed(uses))


def unit_weights(knowledge: Knowledge, wholes: list[Aggregate], place: Locus) -> Iterator[tuple[Term, Shown]]:
    """Each part of their terms that a premise says to add up to 1 over their one domain."""
    first, inside = wholes[0], knowledge.inside(wholes[0], place)
    point = inside.point
    present = present_in(*(it.value(*point) for it in wholes))
    defined = (it for parts in present.values() for it in parts if it.op in ("index", "apply"))
    for p in (it for it in defined if not it.free.isdisjoint(point) and not it.shape):
        yield from _as_share(knowledge, p, inside)
    for source, whole in knowledge.distributions:
        pattern = (
            source.rule._replace(conclusion=_unmasked(whole.value(*point)))
            if whole.domain[:2] == first.domain[:2]
            else None
        )
        for values in matches(pattern, present) if pattern else ():
            fact = knowledge.instance(source, values, place)
            found = aggregate(fact.formula.args[0]) if fact and fact.formula.op == "eq" else None
            if fact and found and found.domain == first.domain:
                p = _unmasked(found.value(*point))
                yield from [(found.value(*point), fact)] * (p in present.get(head(p), ()))


def rounded(term: Term) -> list[Term]:
    """The bounds on it, if it is a floor or a ceiling."""
    if term.op == "floor":
        return [le(sub(term.args[0], 1), term), le(term, term.args[0])]
    return [le(term.args[0], term), le(term, add(term.args[0], 1))] if term.op == "ceiling" else []


def _bases(value: Term, k: Term) -> list[Term] | None:
    """Those of a product of powers whose exponents are multiples of k."""
    found = list[Term]()
    for factor, _ in factors(value):
        while factor.op == "sqrt" or (factor.op == "pow" and rational_value(factor.args[1]) is not None):
            factor = factor.args[0]
        if factor.op not in ("exp", "pow") or any(k in it.free for it in factor.args[:-1]):
            return None
        if [it for it in factors(factor.args[-1]) if k in it[0].free] != [(k, 1)]:
            return None
        found += factor.args[:-1]
    return found
