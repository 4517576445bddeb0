"""How a formula moves with one of its parts, and the triangle inequality for sums and integrals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import and_

from proofs_check.core.domains import sufficient
from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.provers.scalar.reading import product_of
from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, aggregate
from proofs_check.running.context.derivation.forms import (
    Factor,
    factors,
    outer_parts,
    quantities,
    summands,
    tidy,
    weighted,
    with_quantities,
)
from proofs_check.running.context.derivation.knowledge import NOTHING, Knowledge, Locus, Shown, Uses, all_of
from proofs_check.running.context.derivation.norms import is_norm, norm_like, supposed_of, vector_in
from proofs_check.terms.binding import instance
from proofs_check.terms.build import ONE, add, bind, conjuncts, div, eq, ge, le, make, mul, neg, number, sub
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms


def course(
    knowledge: Knowledge, term: Term, part: Term, ends: tuple[Term, Term], place: Locus
) -> tuple[int, Uses] | None:
    """1 if the term never falls while the part rises from one end to the other, and -1 if it never rises."""
    z = place.new(REAL)
    moved = with_quantities(term, {part: z})
    signs = dict(fact for it in quantities(le(*ends)) for fact in knowledge.signs(it, place))
    between = place.within(le(ends[0], z), le(z, ends[1]), *signs)
    try:
        slope = tidy(differentiate(moved, z))
    except Rejected:
        return None
    defined = all_of(
        knowledge.shows(tidy(it), between) for it in conjuncts(sufficient(moved)) if z in it.free
    )
    for way, sign in ((1, ge(slope, 0)), (-1, le(slope, 0))) if defined is not None else ():
        if (uses := all_of((defined, knowledge.shows(sign, between)))) is not None:
            return way, uses.union(*signs.values())
    return None


def _has_total(term: Term) -> bool:
    return any(
        it.op == "sum" or ((whole := aggregate(it)) and whole.law is Gathering.TOTAL) for it in subterms(term)
    )


def triangle(knowledge: Knowledge, formula: Term, place: Locus) -> Iterator[Shown]:
    """Bounds on the size of each thing in it that has a total."""
    sizes = (it for it in outer_parts(formula) if it.op == "Abs" or (is_norm(it) and vector_in(it).shape))
    sizes = (it for it in sizes if _has_total(it.args[-1]))
    for size in sizes:
        for value, uses in (*_as_mean(knowledge, size.args[-1], place), (size.args[-1], NOTHING)):
            majorant = _Majorant(knowledge, size)
            bound = tidy(majorant(value, place))
            yield from [Shown(le(size, bound), majorant.uses | uses)] * (bound is not size)


def _as_mean(knowledge: Knowledge, value: Term, place: Locus) -> Iterator[Shown]:
    """Sum(w*u) - Sum(w*v) is Sum(w*(u - v)), and Sum(w*u) + r is Sum(w*(u + r)) if Sum(w) is 1."""
    k, parts = place.new(INTEGER), list(summands(value, _has_total))
    totals = [(c, it) for c, it in parts if it.op == "sum" and not c.shape]
    if not totals or not parts[1:] or any(it.args[1:] != totals[0][1].args[1:] for _, it in totals):
        return
    terms, (low, high) = [_factors(mul(c, tidy(instance(it, k)))) for c, it in totals], totals[0][1].args[1:]
    # Of two numbers, the first is taken for the weight.
    numbers = [it for it in reduce(and_, terms) if not it[0].shape and it[0] is not number(-1)]
    shared = Counter(numbers[: -1 if not value.shape and len(terms) == 1 else None])
    weight, rest = product_of(shared.elements()), [weighted(*it) for it in parts if it not in totals]
    is_even = (
        weight.op == "div"
        and weight.args[0] is ONE
        and rational_value(sub(add(weight.args[1], low), high)) == 1
    )
    needed = le(low, high) if is_even else tidy(eq(bind("sum", k, weight, low, high), 1))
    if (uses := knowledge.shows(needed, place) if rest else NOTHING) is not None:
        inner = add(*(_product(it - shared) for it in terms), *rest)
        yield Shown(bind("sum", k, weighted(weight, inner), low, high), uses)


def _product(parts: Counter[Factor]) -> Term:
    minus = number(-1), 1
    return weighted(
        neg(ONE) if parts[minus] % 2 else ONE, product_of(it for it in parts.elements() if it != minus)
    )


def _factors(value: Term) -> Counter[Factor]:
    (c, part), *others = summands(value, lambda it: it.shape)
    return Counter(factors(value) if others or not value.shape else (*factors(c), (part, 1)))


class _Majorant:
    """`uses` gathers what the terms that it gives rest on."""

    def __init__(self, knowledge: Knowledge, size: Term) -> None:
        self.knowledge, self.size = knowledge, size
        self.uses: Uses = supposed_of(size)

    def _shows(self, formula: Term, place: Locus) -> bool:
        uses = self.knowledge.shows(tidy(formula), place)
        self.uses |= uses or NOTHING
        return uses is not None

    def __call__(self, value: Term, place: Locus) -> Term:
        """At least the size of the value."""
        whole = Aggregate(value, "sum", value, value.args[1:]) if value.op == "sum" else aggregate(value)
        inside = self.knowledge.inside(whole, place) if whole and whole.law is Gathering.TOTAL else None
        if inside and inside.order is not None:
            outer, self.uses = self.uses, NOTHING
            larger = self(inside.value, inside.place)
            self.uses = outer | inside.closed(self.uses)
            return inside.whole.of(inside.point, larger)
        if value.op == "neg" or (value.op == "add" and _has_total(value)):
            parts = list(summands(value, lambda _: False))
            plain = [weighted(*it) for it in parts if not _has_total(it[1])] if value.op == "add" else []
            kept = [it for _, it in parts if not plain or _has_total(it)]
            return add(*(self(it, place) for it in (*kept, *[add(*plain)] * bool(plain))))
        if value.op == "mul" and sum(bool(arg.shape) for arg in value.args) <= 1:
            return mul(*(self(arg, place) for arg in value.args))
        if value.op == "div" and not value.args[1].shape and self._shows(ge(value.args[1], 0), place):
            return div(self(value.args[0], place), value.args[1])
        if value.shape:
            return norm_like(self.size, value)
        return value if self._shows(ge(value, 0), place) else make("Abs", value)
