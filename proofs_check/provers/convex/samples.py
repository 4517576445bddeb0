"""Values of the parameters that meet the hypotheses, in floating point. They only guide the search."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.structure.gram import Gram, margin, parameter_part
from proofs_check.floating import CONSTANTS, OPERATIONS, Floats, operation
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.convex.ratios import evaluated, parameters_in
from proofs_check.terms.tree import Term

_DRAWS = 3_000
_SIMPLE = (1, 1, 1, 2, 1 / 2, 4, 1 / 4, 3 / 2, 10, 1 / 10)
_ENOUGH = 12
_TYPICAL = 3
#: How near to a boundary a chosen point lies. On it, multipliers may be infinite.
_NEAR = 0.03


class Samples(NamedTuple):
    """`values` has a row for each parameter and a column for each point. A few points are `chosen`."""

    values: Floats
    chosen: list[int]


class _Bound(NamedTuple):
    strict: bool
    margin: Ratio
    left: Ratio | None


def _bounds(gram: Gram, hypotheses: Iterable[Term]) -> list[_Bound]:
    orders = (h for h in hypotheses if h.op in INEQUALITIES)
    return [
        _Bound(h.op in ("lt", "gt"), gap, parameter_part(gram.of(h.args[0])))
        for h in orders
        if (gap := parameter_part(gram.of(margin(h)))) is not None
    ]


def _within(bounds: list[_Bound], values: Floats) -> Floats:
    meets = np.isfinite(values).all(axis=0)
    for bound in bounds:
        meets &= evaluated(bound.margin, values) > (1e-12 if bound.strict else -1e-12)
    return values[:, meets]


def samples(gram: Gram, hypotheses: Iterable[Term]) -> Samples | None:
    bounds, random, found = _bounds(gram, hypotheses), np.random.default_rng(0), list[Floats]()
    for spread in (1.2, 2.5, 5.0):
        if sum(part.shape[1] for part in found) < _ENOUGH:
            sizes = np.exp(np.linspace(-spread, spread, 9973))
            # Last of all, 0 is drawn too, in case there is no room for anything else.
            sizes = np.append(sizes, [0] * 2_000 * (spread > 3 and not np.hstack(found).size))
            found.append(_within(bounds, _drawn(gram, random, sizes, 7 * spread)))
    best = np.hstack(found)
    if not best.shape[1]:
        return None
    chosen = list(range(min(_TYPICAL if gram.parameters else 1, best.shape[1])))
    for _, gap, left in bounds:
        if left is not None and len(gap.top) > 1:
            slack = evaluated(gap, best)
            with np.errstate(all="ignore"):
                distance = abs(slack / (abs(evaluated(left, best)) + slack + 1e-12) - _NEAR)
            # A margin is infinite where one of its divisors is 0.
            chosen.append(int(np.argmin(np.nan_to_num(distance, nan=np.inf))))
    return Samples(best, list(dict.fromkeys(chosen))[: 2 * _TYPICAL + 1])


def simple_samples(gram: Gram, hypotheses: Iterable[Term]) -> list[list[Fraction]]:
    """Short fractions: the simplest first, and then some of every kind."""
    bounds, random = _bounds(gram, hypotheses), np.random.default_rng(0)
    values = _within(bounds, _drawn(gram, random, _SIMPLE, 5))
    points = list(dict.fromkeys(map(tuple, values.T[:300])))
    simplest = sorted(points, key=lambda point: sum(abs(np.log(abs(x) or 1e-3)) + (x < 0) for x in point))
    return [
        [Fraction(x).limit_denominator(10**6) for x in point]
        for point in dict.fromkeys(simplest[:2] + points)
    ][:30]


def _drawn(gram: Gram, random: np.random.Generator, sizes: Floats, count: float) -> Floats:
    operands = []
    for atom in gram.parameters:
        computable = atom.op in OPERATIONS and all(arg.sort.is_scalar for arg in atom.args)
        operands.append([parameter_part(gram.of(arg)) for arg in atom.args] if computable else [None])
    values = random.choice(sizes, (len(operands), _DRAWS))
    for k, (atom, given) in enumerate(zip(gram.parameters, operands, strict=True)):
        known = [x for x in given if x is not None and k not in parameters_in(x)]
        if atom.op in CONSTANTS:
            values[k] = CONSTANTS[atom.op]
        elif len(known) == len(given):
            with np.errstate(all="ignore"):
                values[k] = operation(atom.op)(*(evaluated(x, values) for x in known))
        elif atom.is_integer:
            values[k] = random.integers(-1, int(count), _DRAWS)
        elif atom.op not in ("sqrt", "Abs", "exp"):
            values[k] *= np.where(random.random(_DRAWS) < 0.15, -1, 1)
    return values
