"""The laws that a text names with `\\sim`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofs_check.manuscript.formula.names import IDENTITY
from proofs_check.running.context.means.operators import Averaging, is_named, square
from proofs_check.terms.build import ONE, ZERO, add, constant_value, div, eq, le, mul, sub
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_NAMES = {
    "normal": (2, r"N|Normal|Gaussian"),
    "bernoulli": (1, r"Ber|Bern|Bernoulli"),
    "rademacher": (0, r"Rad|Rademacher"),
    "uniform": (2, r"U|Unif|Uniform"),
}
_FONT = re.compile(r"(?:_(?:cal|sf|rm))?_*$")


class NamedLaw(NamedTuple):
    subject: Term
    #: As in `Sort`.
    name: str
    parameters: tuple[Term, ...]


def law_in(said: Term) -> NamedLaw | None:
    if said.args[0].name.rstrip("_") != "sim" or said.args[1].op not in ("var", "index"):
        return None
    return law_of(*said.args[1:])


def law_of(subject: Term, law: Term) -> NamedLaw | None:
    head, *parameters = law.args if law.op == "apply" else (law,)
    for name, (count, spellings) in _NAMES.items():
        is_named = re.fullmatch(spellings, _FONT.sub("", head.name, count=1)) and len(parameters) == count
        is_scalar = not any(it.shape for it in (subject, *parameters))
        has_mean = name == "normal" and is_named and parameters[0].shape == subject.shape
        if is_named and (is_scalar or has_mean or (name == "normal" and parameters[0] is ZERO)):
            return NamedLaw(subject, name, tuple(parameters))
    return None


def proxy_in(said: Term) -> Term | None:
    """The variance proxy. Authors call one variable σ-sub-Gaussian, and σ²-sub-Gaussian."""
    name, value = said.args[0].name, said.args[-1]
    is_square = any(it.op == "pow" and constant_value(it.args[1]) == 2 for it in (value, *value.args[:1]))
    is_plain = value.op in ("var", "index") or value is ONE
    if not name.startswith("subgaussian") or said.args[1].shape:
        return None
    return value if name != "subgaussian" or is_square else square(value) if is_plain else None


def moments_of(law: NamedLaw, mean: Averaging, size: Term | None = None) -> Iterator[Term]:
    """Its first two, and where it lies."""
    x, of = law.subject, mean.of
    if law.name == "normal":
        centre, variance = law.parameters
        yield eq(of(x), centre)
        factors = variance.args if variance.op == "mul" else (variance,)
        scales = [it for it in factors if not (is_named(it, "eye") or IDENTITY.fullmatch(it.name))]
        is_round = size and len(x.shape) == 1 and (len(scales) == len(factors) - 1 or variance is ONE)
        if not any(it.shape for it in scales) and (is_round if x.shape else len(scales) == len(factors)):
            spread = mul(*scales, *[size or ZERO] * len(x.shape))
            yield eq(of(square(x)), spread if centre is ZERO else add(spread, square(centre)))
        if len(x.shape) == 1 and len(scales) == len(factors) - 1 and not any(it.shape for it in scales):
            gap = x if centre is ZERO else sub(x, centre)
            yield eq(of(notation("outer", gap, gap)), mul(*scales, notation("eye", x.shape[0])))
    elif law.name == "bernoulli":
        yield from (eq(of(x), *law.parameters), eq(of(square(x)), *law.parameters), eq(square(x), x))
    elif law.name == "rademacher":
        yield from (eq(of(x), 0), eq(of(square(x)), 1), eq(square(x), 1))
    else:
        low, high = law.parameters
        centre = div(add(low, high), 2)
        yield from (le(low, x), le(x, high), eq(of(x), centre))
        yield eq(of(square(x)), add(square(centre), div(square(sub(high, low)), 12)))
