"""Sums, integrals and extrema, interpreted or not, as values that are gathered over a domain."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from proofs_check.core.scalar.linear import rational_value
from proofs_check.running.context.derivation.forms import head, quantities, tidy
from proofs_check.terms.binding import instance
from proofs_check.terms.build import ONE, ZERO, add, conjuncts, div, le, lt, make, mul, neg
from proofs_check.terms.tree import Term

_INFINITE = ("infinity", "minusInfinity", "oo", "minus_oo")


class Gathering(Enum):
    #: Linear, and not negative where its values are not.
    TOTAL = auto()
    #: The least upper bound of one value or more, or the greatest lower one.
    GREATEST = auto()
    LEAST = auto()


_LAWS = {
    **dict.fromkeys(("sum", "series", "integral", "sum_over", "integral_over", "lim_over"), Gathering.TOTAL),
    **dict.fromkeys(("maximum", "sup", "max_over", "sup_over"), Gathering.GREATEST),
    **dict.fromkeys(("minimum", "inf", "min_over", "inf_over"), Gathering.LEAST),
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
        return self.name in ("sum", "maximum", "minimum")

    @property
    def domain(self) -> tuple[object, ...]:
        """The same for those that can be compared value by value."""
        inside = self.binder.args[0]
        stated = (
            tidy(make("lambda", _count(inside.args[0]), bound=self.binder.bound))
            if inside.op == "pair"
            else None
        )
        kind = self.name if self.law is Gathering.TOTAL else self.name.endswith("_over")
        return kind, tuple(x.sort for x in self.binder.bound), self.limits, stated

    def value(self, *point: Term) -> Term:
        inside = tidy(instance(self.binder, *point))
        return inside.args[1] if inside.op == "pair" else inside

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
    is_explicit = not binder.args[0].free.isdisjoint(binder.bound)
    return Aggregate(term, name, binder, tuple(limits)) if name in _LAWS and is_explicit else None


def shares(term: Term) -> Iterator[tuple[Term, Aggregate | None]]:
    """It is the sum of these coefficients, each times its aggregate if it has one."""
    places = [k for k, arg in enumerate(term.args) if any(map(aggregate, quantities(arg)))]
    if found := aggregate(term):
        yield ONE, found
    elif term.op in ("add", "neg"):
        parts = (share for arg in term.args for share in shares(arg))
        yield from ((c if term.op == "add" else neg(c), it) for c, it in parts)
    elif places and term.op == "mul":
        others = term.args[: places[-1]] + term.args[places[-1] + 1 :]
        yield from ((mul(*others, *[c] * (c is not ONE)), it) for c, it in shares(term.args[places[-1]]))
    elif 0 in places and term.op == "div":
        yield from ((div(c, term.args[1]), it) for c, it in shares(term.args[0]))
    else:
        yield term, None


def shortened(total: Term, low: Term, high: Term) -> Term:
    """A sum or product with its terms outside these limits written out.

    They differ from its own by whole numbers, lie within those, and have low <= high + 1.
    """
    first, last = total.args[1:]
    before, after = (int(rational_value(add(a, neg(b))) or 0) for a, b in ((low, first), (last, high)))
    places = (*(add(first, k) for k in range(before)), *(add(high, k + 1) for k in range(after)))
    is_empty = rational_value(add(low, neg(high))) == 1
    inner = [make(total.op, total.args[0], low, high, bound=total.bound)] * (not is_empty)
    return tidy((add if total.op == "sum" else mul)(*inner, *(instance(total, k) for k in places)))
