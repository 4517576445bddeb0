"""The places in a formula, as it was written, at which it can be edited."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from proofs_check.errors import InputError
from proofs_check.operators import RELATIONS
from proofs_check.operators.analysis import FINITE_EXTREMA
from proofs_check.terms.build import constant_value, div, neg, number, rebuild
from proofs_check.terms.notation import agreement, notation
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import NAMED, Term

MAX_SITES = 400
RANGED = ("sum", "product", "series", "forall", "exists", *FINITE_EXTREMA)


@dataclass(frozen=True, eq=False)
class Site:
    """One occurrence of a term. Definitions are left alone, since other claims share them."""

    term: Term
    scope: Scope
    parent: Site | None = None
    position: int = 0

    def around(self, new: Term) -> Term:
        """The term just above, with `new` at this place. InputError if that is ill typed."""
        args = list(self.context.args)
        args[self.position] = new
        return _rebuilder(self.context, self.scope)(args)

    def holding(self, new: Term) -> Term | None:
        """The whole formula with `new` at this place, or None if that is ill typed."""
        try:
            return self.parent.holding(self.around(new)) if self.parent else new
        except InputError:
            return None

    def ancestry(self) -> Iterator[Site]:
        """This site and those above it, but for the whole formula."""
        site = self
        while site.parent:
            yield site
            site = site.parent

    @cached_property
    def bound(self) -> tuple[Term, ...]:
        """The variables that are bound here, the innermost first."""
        return tuple(x for site in self.ancestry() if not site.position for x in site.context.bound)

    @cached_property
    def is_given(self) -> bool:
        """Whether it is on the left of a relation, where authors put what is bounded or computed."""
        return any(it.context.op in (*RELATIONS, "implies") and not it.position for it in self.ancestry())

    @property
    def is_index(self) -> bool:
        return self.context.op in ("index", *RANGED) and self.position > 0

    @cached_property
    def counts(self) -> bool:
        """Whether it is, or stands in, a subscript or a limit of a sum."""
        return any(site.is_index for site in self.ancestry())

    @property
    def is_subtracted(self) -> bool:
        """Such as the -b of a - b."""
        return self.term.op == "neg" and self.context.op == "add" and self.position > 0

    @property
    def is_exponent(self) -> bool:
        return self.parent is not None and self.parent.term.op == "pow" and self.position == 1

    @property
    def context(self) -> Term:
        """The term by which a reader finds this place."""
        return self.parent.term if self.parent else self.term


def sites(formula: Term, scope: Scope) -> Iterator[Site]:
    """Outermost first. A literal such as -8/3 is one site."""
    waiting = deque([Site(formula, scope)])
    for _ in range(MAX_SITES):
        if not waiting:
            return
        site = waiting.popleft()
        yield site
        term = site.term
        if (site.is_subtracted or constant_value(term) is None) and not (
            term.op == "defined" and term.name not in scope
        ):
            first = int(term.op in NAMED)
            waiting.extend(Site(term.args[k], scope, site, k) for k in range(first, len(term.args)))


def constant_at(site: Site) -> Fraction | None:
    """The literal at this site. In a - 1 it is the 1."""
    return None if site.is_subtracted else constant_value(site.term)


def literal(value: Fraction) -> Term:
    """The term that the parser makes of this number."""
    top = number(abs(value.numerator))
    top = neg(top) if value < 0 else top
    return top if value.denominator == 1 else div(top, value.denominator)


def _rebuilder(term: Term, scope: Scope) -> Callable[[list[Term]], Term]:
    """A named node's meaning follows from its arguments, so it is made anew."""
    if term.op == "defined":
        return lambda args: scope.definitions[term.name].applied(*args[1:])
    if term.op == "notation":
        return lambda args: agreement(*args[1:]) if term.name == "O" else notation(term.name, *args[1:])
    return lambda args: rebuild(term, args)
