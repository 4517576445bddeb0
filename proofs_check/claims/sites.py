"""The places in a formula, as it was written, at which it can be edited."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from proofs_check.errors import InputError
from proofs_check.operators import RELATIONS
from proofs_check.terms.build import constant_value, div, neg, number, rebuild
from proofs_check.terms.notation import agreement, notation
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import NAMED, Term

MAX_SITES = 400


@dataclass(frozen=True, eq=False)
class Site:
    """One occurrence of a term. Definitions are left alone, since other claims share them."""

    term: Term
    scope: Scope
    parent: Site | None = None
    position: int = 0

    def holding(self, new: Term) -> Term | None:
        """The whole formula with `new` at this place, or None if that is ill typed."""
        if self.parent is None:
            return new
        around, args = self.parent.term, list(self.parent.term.args)
        args[self.position] = new
        try:
            return self.parent.holding(_rebuilder(around, self.scope)(args))
        except InputError:
            return None

    @property
    def is_given(self) -> bool:
        """Whether it is on the left of a relation, where authors put what is bounded or computed."""
        if self.parent is None:
            return False
        on_the_left = self.parent.term.op in (*RELATIONS, "implies") and self.position == 0
        return on_the_left or self.parent.is_given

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
        subtracted = term.op == "neg" and site.context.op == "add" and site.position > 0
        if (subtracted or constant_value(term) is None) and not (
            term.op == "defined" and term.name not in scope
        ):
            first = int(term.op in NAMED)
            waiting.extend(Site(term.args[k], scope, site, k) for k in range(first, len(term.args)))


def constant_at(site: Site) -> Fraction | None:
    """The literal at this site. In a - 1 it is the 1."""
    subtracted = site.term.op == "neg" and site.context.op == "add" and site.position > 0
    return None if subtracted else constant_value(site.term)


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
