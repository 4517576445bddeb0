"""The symbols that a formula is made of, and which symbols the text's equations make of which."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.means.operators import Averaging, has_means, mean_in, operands, relation_in
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import sub
from proofs_check.terms.tree import Term, subterms

_SLOPE = re.compile(r"^(?:grad|hess)_|_+$")


class Ingredient(NamedTuple):
    symbol: Term
    #: Under a sum, the last that it has.
    indices: tuple[Term, ...] = ()


def leaves(term: Term, *, inside: bool = False) -> Iterator[Ingredient]:
    """Those outside all means, or also those `inside`."""
    return iter(_leaves(term, inside))


@lru_cache(maxsize=1 << 13)
def _leaves(term: Term, inside: bool) -> tuple[Ingredient, ...]:
    return tuple(dict.fromkeys(_found_in(term, inside)))


def _found_in(term: Term, inside: bool) -> Iterator[Ingredient]:
    if mean_in(term):
        yield from (leaf for arg in term.args[1:] if inside for leaf in leaves(arg, inside=True))
        return
    indices, base = list[Term](), term
    while base.op == "index":
        indices, base = [*base.args[1:], *indices], base.args[0]
    if base.op == "var":
        yield Ingredient(base, tuple(indices) * (not base.shape))
    for part in indices if base.op == "var" else operands(term):
        for leaf in leaves(part, inside=inside):
            if part is not term.args[0] or not term.bound:
                yield leaf
            elif leaf.symbol not in term.bound:
                yield leaf._replace(indices=tuple(_last(index, term) for index in leaf.indices))


def _last(index: Term, binder: Term) -> Term:
    k = binder.bound[0]
    rises = binder.op in ("sum", "product") and linear_form(index)[0].get(k) == 1
    return substitute(index, {k: binder.args[2]}) if rises else index


@lru_cache(maxsize=1 << 12)
def offset(leaf: Ingredient, time: Term | None) -> float | None:
    gaps = (rational_value(sub(index, time)) for index in leaf.indices) if time else ()
    return next((float(gap) for gap in gaps if gap is not None), None)


@lru_cache(maxsize=1 << 10)
def name_of(symbol: Term) -> str:
    return _SLOPE.sub("", symbol.name)


def is_operator(symbol: Term) -> bool:
    """Such as `sup_over`, which the reader put for a sign."""
    return symbol.name.rstrip("_").endswith("_over") or symbol.name.startswith(("member", "norm_"))


@lru_cache(maxsize=1 << 10)
def general_in(formula: Term) -> frozenset[Term]:
    return frozenset(x for it in subterms(formula) if it.op == "forall" for x in it.bound) - formula.free


class Dependence(NamedTuple):
    head: Ingredient
    parts: tuple[Ingredient, ...]
    is_certain: bool

    @property
    def is_recursion(self) -> bool:
        return any(it.symbol is self.head.symbol for it in self.parts)

    @property
    def is_rule(self) -> bool:
        """It defines each member of a sequence, and not just one."""
        lags = (offset(it, index) for it in self.parts for index in self.head.indices if index.free)
        return self.is_certain and any(it is not None for it in lags)


def dependences(known: Sequence[Known]) -> list[Dependence]:
    found = [it for premise in known for it in _equations(premise)]
    return [*found, *(it for premise in known for it in _optima(premise.formula))]


def is_algebra(tag: Term) -> bool:
    return (tag.args[0] if tag.op == "index" else tag).name.rstrip("_") in ("F_cal", "F_scr", "H_cal", "F")


def _equations(premise: Known) -> Iterator[Dependence]:
    relation = relation_in(premise.formula)
    is_member = relation.op == "apply" and relation.args[0].name.startswith("member")
    if premise.source.standing is not Standing.LINE and (relation.op == "eq" or is_member):
        left, right = relation.args[-2:]
        left = left.args[0] if left.op == "pow" and not left.args[1].free else left
        general = general_in(premise.formula)
        if left.op in ("var", "index", "apply") and not has_means(left):
            totals = {it for it in subterms(right) if mean_in(it) == Averaging()}
            parts = leaves(right, inside=has_means(right) and not totals)
            is_certain = premise.source.standing is Standing.GIVEN and bool(premise.source.head)
            yield Dependence(
                next(leaves(left)), tuple(it for it in parts if it.symbol not in general), is_certain
            )


def _optima(formula: Term) -> Iterator[Dependence]:
    """The w of `F(w) <= F(u)` for all u depends on F."""
    relation, general = relation_in(formula), general_in(formula)
    if is_comparison(relation) and all(
        it.op in ("apply", "index") and not has_means(it) for it in relation.args
    ):
        for own, other in (relation.args, relation.args[::-1]):
            if own.args[0] is other.args[0] and other.args[1] in general and general.isdisjoint(own.free):
                for leaf in list(leaves(own.args[1]))[:1]:
                    yield Dependence(leaf, tuple(leaves(own.args[0])), False)
