"""Sums, integrals and extrema, interpreted or not, as values that are gathered over a domain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from proofs_check.core.scalar.linear import rational_value
from proofs_check.operators import INEQUALITIES
from proofs_check.running.context.derivation.forms import head, quantities, summands, tidy, weighted
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import instance
from proofs_check.terms.build import ONE, ZERO, add, conjunction, conjuncts, le, lt, make, mul, neg, sub, var
from proofs_check.terms.tree import REAL, Sort, Term

_INFINITE = ("infinity", "minusInfinity", "oo", "minus_oo")
_DISCRETE = ("sum", "sum_over")


class Gathering(Enum):
    #: Linear, and not negative where its values are not.
    TOTAL = auto()
    #: The least upper bound of one value or more, or the greatest lower one.
    GREATEST = auto()
    LEAST = auto()
    PRODUCT = auto()

    @property
    def is_cumulative(self) -> bool:
        return self in (Gathering.TOTAL, Gathering.PRODUCT)


_LAWS = {
    **dict.fromkeys(("sum", "series", "integral", "sum_over", "integral_over", "lim_over"), Gathering.TOTAL),
    **dict.fromkeys(("maximum", "sup", "max_over", "sup_over"), Gathering.GREATEST),
    **dict.fromkeys(("minimum", "inf", "min_over", "inf_over"), Gathering.LEAST),
    **dict.fromkeys(("product", "prod_over"), Gathering.PRODUCT),
}


#: What an unknown operator is, when its condition gives so many limits.
_OVER_A_RANGE = {
    ("sum_over", 1): "series",
    **dict.fromkeys((("max_over", 2), ("sup_over", 2)), "maximum"),
    **dict.fromkeys((("min_over", 2), ("inf_over", 2)), "minimum"),
}


class Aggregate(NamedTuple):
    term: Term
    name: str
    #: The node that binds its variables, and what it says of their range.
    binder: Term
    limits: tuple[Term, ...]

    @property
    def law(self) -> Gathering:
        return _LAWS[self.name]

    @property
    def is_finite(self) -> bool:
        """Whether it runs over the integers between its two limits."""
        return self.name in ("sum", "product", "maximum", "minimum")

    @property
    def domain(self) -> tuple[object, ...]:
        """The same for those that can be compared value by value."""
        inside = self.binder.args[0]
        stated = (
            tidy(make("lambda", _count(inside.args[0]), bound=self.binder.bound))
            if inside.op == "pair"
            else None
        )
        is_set = self.name.endswith("_over")
        kind = is_set if self.name in _DISCRETE or self.law is not Gathering.TOTAL else self.name
        return kind, tuple(x.sort for x in self.binder.bound), self.limits, stated

    def value(self, *point: Term) -> Term:
        inside = tidy(instance(self.binder, *point))
        return inside.args[1] if inside.op == "pair" else inside

    def of(self, point: Sequence[Term], value: Term) -> Term:
        """The same total or product of another value."""
        if not self.name.endswith("_over"):
            return tidy(make(self.name, value, *self.limits, bound=tuple(point)))
        # The reader has one such operator for each type of term.
        operands = (make("lambda", value, bound=tuple(point)), *self.limits)
        sorts = (replace(operands[0].sort, result=REAL), *self.term.args[0].sort.arguments[1:])
        return tidy(make("apply", var(self.name, Sort("function", arguments=sorts, result=REAL)), *operands))

    def membership(self, *point: Term) -> list[Term] | None:
        """What makes the point one of those that it runs over, where that is known."""
        conditions = self.conditions(*point)
        if self.is_finite or self.name in ("sup", "inf", "series"):
            return conditions
        # A sum over x > 0 runs over some of those numbers only.
        is_discrete = all(x.is_integer for x in point) or any(it.op == "apply" for it in conditions)
        is_stated = not self.law.is_cumulative or (self.name == "sum_over" and is_discrete)
        return conditions if conditions and is_stated else None

    def conditions(self, *point: Term) -> list[Term]:
        """They hold throughout its domain, if its `order` does. An end of an integral does not count."""
        inside, limits, x = instance(self.binder, *point), self.limits, point[0]
        if inside.op == "pair":
            return conjuncts(tidy(inside.args[0]))
        if len(limits) == 1 and limits[0].op == "lambda":
            event = tidy(instance(limits[0], *point))
            return conjuncts(event.args[0]) if event.args[1:] == (ONE, ZERO) else []
        if self.is_finite or self.name == "series":
            return [le(limits[0], x), *(le(x, it) for it in limits[1:])]
        ends = zip(limits, ((limits[0], x), (x, limits[1])), strict=True) if self._is_interval else ()
        return [lt(*sides) for end, sides in ends if _is_number(end)]

    @property
    def _is_interval(self) -> bool:
        return self.name.startswith("integral") and len(self.limits) == 2

    @property
    def order(self) -> list[Term] | None:
        """What makes it grow with its values. None if nothing does: a measure may be signed."""
        if any(str(head(it)).startswith("measure") for it in self.limits):
            return None
        if not self._is_interval:
            return []
        low, high = (it.name or it.op for it in self.limits)
        if (low.startswith("minus") and low in _INFINITE) or high in ("infinity", "oo"):
            return []
        return [le(*self.limits)] if all(map(_is_number, self.limits)) else None

    @property
    def supposed(self) -> list[str]:
        return [] if self.is_finite else [f"what `{self.name}` runs over stands only where it is written"]


def _is_number(end: Term) -> bool:
    return end.sort.is_scalar and (end.name.rstrip("_") or end.op) not in _INFINITE


def _count(event: Term) -> Term:
    return make("if", event, 1, 0)


@lru_cache(maxsize=1 << 12)
def aggregate(term: Term) -> Aggregate | None:
    if term.random or not term.sort.is_scalar:
        return None
    if term.op in ("sup", "inf") and (ends := _limits(term.args[0].args[0], term.bound))[1:]:
        binder = make("lambda", term.args[0].args[1], bound=term.bound)
        return Aggregate(term, "maximum" if term.op == "sup" else "minimum", binder, ends)
    if term.op in _LAWS:
        return Aggregate(term, term.op, term, term.args[1:])
    if term.op == "iterate" and term.args[0].op in ("Max", "Min") and len(term.args[0].args) == 2:
        (k, best), (kept, value), (first, *limits) = term.bound, term.args[0].args, term.args[1:]
        binder = make("lambda", value, bound=(k,))
        is_extremum = kept is best and best not in value.free and tidy(instance(binder, limits[0])) is first
        name = term.args[0].op.lower() + "imum"
        return Aggregate(term, name, binder, tuple(limits)) if is_extremum else None
    if term.op != "apply" or term.args[1].op != "lambda":
        return None
    operator, binder, *limits = term.args
    name = operator.name.rstrip("_")
    # In `\int u \, dx` the u depends on x, though nothing shows it.
    is_explicit = binder.args[0] is ONE or not binder.args[0].free.isdisjoint(binder.bound)
    found = Aggregate(term, name, binder, tuple(limits)) if name in _LAWS and is_explicit else None
    if found and len(limits) == 1 and limits[0].op == "lambda" and len(binder.bound) == 1:
        ends = _limits(conjunction(*found.conditions(*limits[0].bound)), limits[0].bound)
        if plain := _OVER_A_RANGE.get((name, len(ends))):
            return found._replace(name=plain, limits=ends)
    return found


def _limits(condition: Term, bound: tuple[Term, ...]) -> tuple[Term, ...]:
    """Those of `low <= k`, or of `low <= k and k <= high`, for an integer. Either may be strict."""
    k, parts, found = bound[0], conjuncts(condition), list[Term]()
    for side, part in enumerate(parts if k.is_integer and len(parts) <= 2 and not bound[1:] else ()):
        pair = part.args[:: -1 if part.op in ("ge", "gt") else 1]
        if part.op not in INEQUALITIES or pair[1 - side] is not k:
            return ()
        found.append(plain_index(add(pair[side], (1 - 2 * side) * (part.op in ("lt", "gt")))))
    return tuple(found) if all(it.is_integer and k not in it.free for it in found) else ()


def shares(term: Term) -> Iterator[tuple[Term, Aggregate | None]]:
    """It is the sum of these coefficients, each times its aggregate if it has one."""
    for c, part in summands(term, lambda it: any(map(aggregate, quantities(it)))):
        whole = aggregate(part)
        yield (c if whole else weighted(c, part)), whole


def gaps(ones: Sequence[Term], others: Sequence[Term]) -> list[Fraction | None]:
    return [rational_value(sub(*it)) for it in zip(ones, others, strict=True)]


def shortened(total: Term, low: Term, high: Term) -> Term:
    """A sum or product with its terms outside these limits written out.

    They differ from its own by whole numbers, lie within those, and have low <= high + 1.
    """
    first, last = total.args[1:]
    before, after = (int(rational_value(add(a, neg(b))) or 0) for a, b in ((low, first), (last, high)))
    places = (*(add(first, k) for k in range(before)), *(add(high, k + 1) for k in range(after)))
    is_empty = rational_value(add(low, neg(high))) == 1
    inner = [make(total.op, total.args[0], low, high, bound=total.bound)] * (not is_empty)
    # An empty sum of vectors keeps its shape.
    nothing = [mul(0, instance(total, first))] * bool(total.shape and not (inner or places))
    return tidy((add if total.op == "sum" else mul)(*inner, *nothing, *(instance(total, k) for k in places)))
