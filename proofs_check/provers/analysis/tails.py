"""Numerical bounds on a series or an improper integral with no parameters: a head, and a small tail."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import ceil

import numpy as np

from proofs_check.core.evaluation.quadrature import integral_ball
from proofs_check.core.scalar.linear import rational_value
from proofs_check.operators.analysis import ENDS
from proofs_check.provers.analysis.plotting import Sketch
from proofs_check.provers.analysis.series import restarted
from proofs_check.provers.analysis.setting import Setting, stated_parts
from proofs_check.provers.scalar.proved import Proved
from proofs_check.terms.binding import instance, replace
from proofs_check.terms.build import OO, ZERO, add, bind, div, make, mul, neg, number, power, sub
from proofs_check.terms.tree import REAL, Term

_NEAR = Fraction(1, 10**10)
_FAR = 30


def enclosure(setting: Setting, node: Term) -> list[Proved | None]:
    """Facts that bound it. One that is None could not be proved."""
    if node.op == "series":
        start = number((rational_value(node.args[1]) or 0) + _FAR)
        moved = restarted(setting, node, start)
        return [moved and moved[0], *_tail(setting, bind("series", node.bound[0], node.args[0], start), -1)]
    if ball := integral_ball(node):
        return [setting.law("quadrature", node, *map(number, ball))]
    x, (low, high) = node.bound[0], node.args[1:]
    plot = Sketch(setting, x, low, high, node.args[0])
    for side, end, place in ((1, low, plot.low), (-1, high, plot.high)) if setting.depth > 0 else ():
        if end.op in ENDS:
            cut = number(-side * _FAR)
        elif not np.isfinite(plot.points([place]).value(node.args[0])[0]):
            cut = add(end, side * _NEAR)
        else:
            continue
        if link := setting.law("additivity", node, cut):
            tail, rest = stated_parts(link, node)[::side]
            return [link, *_tail(setting, tail, side), *enclosure(setting.deeper(), rest)]
    return [None]


def _shapes(x: Term, end: Term, side: int) -> Iterator[Term]:
    """Whose integrals and sums are known, the smallest first."""
    if end.op in ENDS:
        far = x if side < 0 else neg(x)
        yield from (make("exp", neg(div(far, k))) for k in (1, 2, 4, 16))
        yield from (div(1, power(far, k)) for k in (4, 2) if not x.is_integer)
    else:
        gap = x if end is ZERO else sub(x, end) if side > 0 else sub(end, x)
        yield from (number(1), power(gap, Fraction(-1, 4)), power(gap, Fraction(-1, 2)))


def _tail(setting: Setting, node: Term, side: int) -> list[Proved | None]:
    """It lies between multiples of a shape that falls more slowly towards its end on this side."""
    own, x = node.bound[0], setting.new("x", REAL, node)
    ends = (*node.args[1:], OO)[:2]
    end, body = ends[side < 0], replace(instance(node, own), {own: x})
    plot = Sketch(setting, x, *ends, body)
    cut, steps = (plot.low, plot.high)[side > 0], np.arange(60)
    places = cut - side * 5 * steps if end.op in ENDS else cut - side * float(_NEAR) * (1 - 0.85**steps)
    points = plot.points(places)
    values = points.value(body)
    for shape in _shapes(own, end, side):
        ratios = np.nan_to_num(np.abs(values) / points.value(replace(shape, {own: x})))
        if ratios[30:].max() > 1.01 * ratios[:30].max() or not ratios.max() < 1e9:
            continue
        bound = mul(Fraction(ceil(2000 * ratios.max()) + 1, 1000), shape)
        sides = (ZERO if (values >= 0).all() else neg(bound), bound)
        below, above = (bind(node.op, own, it, *node.args[1:]) for it in sides)
        facts = [setting.share(0.4).law("comparison", *pair) for pair in ((below, node), (node, above))]
        found = [setting.exists(node), setting.value(below), setting.value(above)] if all(facts) else []
        return [*facts, *(it.fact if it else None for it in found)]
    return [None]
