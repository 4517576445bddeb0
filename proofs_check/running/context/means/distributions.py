"""The laws that a text names with `\\sim`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from proofs_check.library.distributions import DISTRIBUTIONS, NORMAL, Distribution
from proofs_check.manuscript.formula.names import IDENTITY
from proofs_check.running.context.means.linearity import cancelled
from proofs_check.running.context.means.operators import Averaging, is_named, square
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import (
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    add,
    constant_value,
    disjunction,
    eq,
    le,
    mul,
    power,
    sub,
    var,
)
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term

_FONT = re.compile(r"(?:_(?:cal|sf|rm))?_*$")
_ENDS = {"oo": OO, "-oo": MINUS_OO}
_LETTERS = {x: var(x) for x in "abs"} | {x: var(x, INTEGER) for x in "mnk"}


class NamedLaw(NamedTuple):
    subject: Term
    family: Distribution
    parameters: tuple[Term, ...]

    def at(self, formula: str, point: Term = ZERO) -> Term:
        """A formula of its family's record."""
        values = {"a": ZERO, "k": point, "s": point}
        values |= zip(self.family.parameters, self.parameters, strict=True)
        term = _parsed(formula)
        return substitute(term, {_LETTERS[x]: it for x, it in values.items() if _LETTERS[x] in term.free})

    def second_moment(self) -> Term:
        if not self.family.pair:
            return self.at(self.family.moments[1])
        low, high, chance = map(self.at, self.family.pair)
        return add(square(low), mul(chance, sub(square(high), square(low))))

    @property
    def is_of_vectors(self) -> bool:
        """An identity matrix says so, whatever shapes the symbols were given."""
        if self.family is not NORMAL:
            return False
        variance = self.parameters[1]
        return bool(self.subject.shape or variance.shape or (variance is not ONE and scale_of(variance)))

    @property
    def is_symmetric(self) -> bool:
        """About 0."""
        return self.family.is_symmetric and cancelled(self.at(self.family.moments[0])) is ZERO

    @property
    def counts(self) -> list[Term]:
        """The parameters that are whole numbers."""
        return [it for x, it in zip(self.family.parameters, self.parameters, strict=True) if x in "mn"]


@lru_cache(maxsize=1 << 8)
def _parsed(formula: str) -> Term:
    return _ENDS.get(formula) or parse(formula, Scope().with_variables(*_LETTERS.values()))


def law_in(said: Term) -> NamedLaw | None:
    if said.args[0].name.rstrip("_") != "sim" or said.args[1].op not in ("var", "index"):
        return None
    return law_of(*said.args[1:])


def law_of(subject: Term, law: Term) -> NamedLaw | None:
    head, *parameters = law.args if law.op == "apply" else (law,)
    for family in (it for it in DISTRIBUTIONS if len(it.parameters) == len(parameters)):
        is_scalar = not any(it.shape for it in (subject, *parameters))
        is_normal = family is NORMAL and (parameters[0] is ZERO or parameters[0].shape == subject.shape)
        if re.fullmatch(family.names, _FONT.sub("", head.name, count=1)) and (is_scalar or is_normal):
            return NamedLaw(subject, family, tuple(parameters))
    return None


def proxy_in(said: Term) -> Term | None:
    """The variance proxy. Authors call one variable σ-sub-Gaussian, and σ²-sub-Gaussian."""
    name, value = said.args[0].name, said.args[-1]
    is_square = any(it.op == "pow" and constant_value(it.args[1]) == 2 for it in (value, *value.args[:1]))
    is_plain = value.op in ("var", "index") or value is ONE
    if not name.startswith("subgaussian") or said.args[1].shape:
        return None
    return value if name != "subgaussian" or is_square else square(value) if is_plain else None


def scale_of(variance: Term) -> Term | None:
    """The s of a covariance matrix `s I`."""
    factors = variance.args if variance.op == "mul" else (variance,)
    scales = [it for it in factors if not (is_named(it, "eye") or IDENTITY.fullmatch(it.name))]
    is_round = len(scales) == len(factors) - 1 or variance is ONE
    return mul(*scales) if is_round and not any(it.shape for it in scales) else None


def moments_of(law: NamedLaw, mean: Averaging, size: Term | None = None) -> Iterator[Term]:
    """Its first two, where it lies, and what it asks of its parameters."""
    x, of, family = law.subject, mean.of, law.family
    if law.is_of_vectors:
        centre, scale = law.parameters[0], scale_of(law.parameters[1])
        yield eq(of(x), centre)
        if len(x.shape) == 1 and scale:
            gap = x if centre is ZERO else sub(x, centre)
            if size:
                yield eq(of(square(gap)), mul(scale, size))
                yield eq(of(power(notation("norm", gap), 4)), mul(square(scale), size, add(size, 2)))
            yield eq(of(notation("outer", gap, gap)), mul(scale, notation("eye", x.shape[0])))
        return
    yield from (it for it in map(law.at, family.given) if it.free)
    if family.pair:
        low, high, chance = map(law.at, family.pair)
        yield from (disjunction(eq(x, low), eq(x, high)), eq(of(x), add(low, mul(chance, sub(high, low)))))
    else:
        yield eq(of(x), law.at(family.moments[0]))
        yield from [le(law.at(family.low), x)] if family.low != "-oo" else ()
        yield from [le(x, law.at(family.high))] if family.high != "oo" else ()
    yield eq(of(square(x)), law.second_moment())
