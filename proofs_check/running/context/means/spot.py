"""Where a mean stands: what is known there, and what a rule that works it out rests on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Protocol

from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.means.ingredients import Ingredient, is_operator, leaves
from proofs_check.running.context.means.linearity import Linearity
from proofs_check.running.context.means.operators import (
    BOUND,
    Averaging,
    has_means,
    is_nonnegative,
    mapped,
    relation_in,
)
from proofs_check.running.context.means.text import Text
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.tree import INTEGER, Term

Bounds = tuple[Term, ...]
_ranges = lru_cache(maxsize=64)(Ranges)


@dataclass
class Basis:
    """What a rewriting rests on."""

    premises: list[Known] = field(default_factory=list)
    #: For each mean, the symbols that it was taken to hold fixed.
    fixed: dict[Averaging, set[str]] = field(default_factory=dict)
    supposed: list[str] = field(default_factory=list)

    def add(self, other: Basis) -> None:
        self.premises += other.premises
        self.supposed += other.supposed
        for mean, symbols in other.fixed.items():
            self.fixed.setdefault(mean, set()).update(symbols)

    def hold(self, text: Text, mean: Averaging, value: Term) -> None:
        weighing = text.randomness.under(mean)
        for leaf in leaves(value):
            if (
                weighing.holds(leaf, mean)
                and not (leaf.symbol.is_integer or is_operator(leaf.symbol))
                and not leaf.symbol.name.endswith(BOUND)
            ):
                spelled = leaf.symbol.name + "".join(f"[{it}]" for it in leaf.indices)
                self.fixed.setdefault(mean, set()).add(spelled)


class Rewriter(Protocol):
    text: Text
    basis: Basis

    def ground(self, known: Known, term: Term, bounds: Bounds) -> list[Term]: ...

    def visit(self, term: Term, bounds: Bounds) -> Term: ...

    def unfolded(self, term: Term, bounds: Bounds, depth: int = ...) -> Term: ...


@dataclass(frozen=True)
class Spot:
    rewriter: Rewriter
    mean: Averaging
    bounds: Bounds

    @property
    def text(self) -> Text:
        return self.rewriter.text

    @cached_property
    def linearity(self) -> Linearity:
        return Linearity(self.text.randomness, self.mean)

    def under(self, mean: Averaging) -> Spot:
        return replace(self, mean=mean)

    def inside(self, binder: Term, *beside: Term) -> tuple[Spot, Term, Term]:
        """The place of a typical term of a sum or a product, its index, and that term."""
        k = fresh("k", INTEGER, binder, *beside, *self.text.variables, *self.bounds)
        bounds = (*self.bounds, build.le(binder.args[1], k), build.le(k, binder.args[2]))
        return replace(self, bounds=bounds), k, instance(binder, k)

    def use(self, *premises: Known) -> None:
        self.rewriter.basis.premises += premises

    def suppose(self, *conditions: str) -> None:
        self.rewriter.basis.supposed += conditions

    def is_fixed(self, *terms: Term) -> bool:
        return all(map(self.linearity.is_fixed, terms))

    def moving(self, term: Term) -> set[Ingredient]:
        weighing = self.text.randomness.under(self.mean)
        return {it for it in leaves(term) if not weighing.holds(it, self.mean)}

    def worked_out(self, value: Term) -> Term:
        """Its mean."""
        return self.rewriter.visit(self.mean.of(value), self.bounds)

    def notions(self, *names: str) -> Iterator[tuple[Known, tuple[Term, ...]]]:
        """Each given that says one of these, and of what."""
        for known in (it for it in self.text.notions if it.source.standing is Standing.GIVEN):
            name, *operands = relation_in(known.formula).args
            yield from [(known, tuple(operands))] * (name.name.rstrip("_") in names)

    def instances(self, known: Known, term: Term) -> list[Term]:
        """Those at this term whose conditions are met."""
        is_near = not known.formula.free.isdisjoint(term.free)
        return self.rewriter.ground(known, term, self.bounds) if is_near else []

    def decides(self, condition: Term) -> bool | None:
        """Its truth, if the plain bounds on fixed numbers make that evident."""
        plain = self.text.fixed_bounds
        for truth in (True, False):
            if (uses := _ranges((*plain, *self.bounds)).shows(condition, truth)) is not None:
                self.use(*(plain[it] for it in plain if it in uses))
                self.suppose(*(str(it) for it in self.text.usual if it in uses))
                return truth
        return None

    def meets(self, condition: Term) -> bool:
        return all(is_comparison(it) and self.decides(it) for it in build.conjuncts(condition))

    def is_nonnegative(self, term: Term) -> bool:
        """At every outcome."""
        if term.shape or is_nonnegative(term):
            return not term.shape
        if term.op in ("sum", "maximum"):
            inner, _, body = self.inside(term)
            return inner.is_nonnegative(body)
        if term.op == "var" and (defined := self.rewriter.unfolded(term, self.bounds, 1)) is not term:
            return self.is_nonnegative(defined)
        said = {it: known for known in self.text.sure_bounds for it in self.instances(known, term)}
        uses = Ranges((*filter(is_comparison, said), *self.bounds)).shows(build.ge(term, 0))
        self.use(*(said[it] for it in said if it in (uses or ())))
        return uses is not None

    def provided(self, condition: Term, fact: Term) -> Term:
        return fact if self.decides(condition) else build.implies(condition, fact)

    def folded(self, term: Term) -> Term:
        """A sum of equal terms as a multiple, and the equal factors of a product as a power."""
        if term.op not in ("sum", "product") or not term.args[2].is_integer:
            return term
        body, *limits = term.args
        factors = body.args if (term.op, body.op) == ("product", "mul") else (body,)
        own = [it for it in factors if term.bound[0] in it.free]
        count = plain_index(build.add(build.sub(*limits[::-1]), 1))
        if len(own) == len(factors) or not self.decides(build.ge(count, 0)):
            return term
        equal = (build.mul if term.op == "sum" else build.power)(
            build.mul(*(it for it in factors if it not in own)), count
        )
        return build.mul(equal, build.rebuild(term, (build.mul(*own), *limits))) if own else equal

    def settled(self, term: Term) -> Term:
        """Without the cases that cannot arise here."""
        if term.op == "if" and (truth := self.decides(term.args[0])) is not None:
            return self.settled(term.args[2 - truth])
        return term if term.bound or (has_means(term) and term.op == "apply") else mapped(term, self.settled)
