"""Random points that meet the hypotheses. They tell which subgoals are worth attempting."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.scalar.rational import whole_exponent
from proofs_check.core.sequent import Sequent
from proofs_check.floating import Floats, as_float
from proofs_check.operators import OPPOSITE
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.proved import ranges_of
from proofs_check.provers.scalar.reading import gap_of, is_unknown, unknowns
from proofs_check.terms.build import make
from proofs_check.terms.tree import Term

_WANTED = 500


def comparison_of(formula: Term) -> Term | None:
    """The formula as a plain comparison, if it is one or the negation of one."""
    if formula.op == "not" and (inner := comparison_of(formula.args[0])):
        return make(OPPOSITE[inner.op], *inner.args)
    return formula if is_comparison(formula) else None


def comparisons_in(hypotheses: tuple[Term, ...]) -> list[Term]:
    """Their equations and inequalities, a bound on Abs(u) being read as two on u."""
    found = []
    for relation in filter(None, map(comparison_of, hypotheses)):
        greater, lesser = relation.args[:: -1 if relation.op in ("lt", "le") else 1]
        if lesser.op == "Abs" and relation.op not in ("eq", "ne"):
            found += [make("le", lesser.args[0], greater), make("ge", lesser.args[0], make("neg", greater))]
        else:
            found.append(relation)
    return found


@lru_cache(maxsize=1 << 14)
def degree_in(term: Term, x: Term) -> float:
    """As written. It is infinite if the term is no polynomial in x."""
    if term is x or x not in unknowns(term):
        return int(term is x)
    if term.op in ("add", "neg", "mul"):
        degrees = [degree_in(arg, x) for arg in term.args]
        return sum(degrees) if term.op == "mul" else max(degrees)
    if term.op == "div" and not degree_in(term.args[1], x):
        return degree_in(term.args[0], x)
    n = whole_exponent(term)
    return n * degree_in(term.args[0], x) if n and n > 0 else np.inf


def _drawn(rng: np.random.Generator, low: Floats, high: Floats, scale: Floats) -> Floats:
    size = len(low)
    kind = rng.random(size)
    exponent = np.select(
        [kind < 0.7, kind < 0.95],
        [scale + rng.normal(0, 0.35, size), rng.uniform(-3, 3, size)],
        rng.uniform(3, 14, size),
    )
    step = np.where(rng.random(size) < 0.03, 0, 10.0**exponent)
    upward = np.where(np.isfinite(low) == np.isfinite(high), rng.random(size) < 0.5, np.isfinite(low))
    inward = np.where(
        upward, np.where(np.isfinite(low), low, 0) + step, np.where(np.isfinite(high), high, 0) - step
    )
    central = step * rng.choice([-1, 1], size)
    inward = np.where((rng.random(size) < 0.2) & (low < central) & (central < high), central, inward)
    evenly = (inward < low) | (inward > high) | (np.isfinite(high - low) & (rng.random(size) < 0.4))
    return np.where(evenly, low + (high - low) * rng.random(size), inward)


def newton_root(points: Points, x: Term, gap: Term, start: Floats) -> Floats:
    """Newton's method, for an equation that is not linear in x."""
    for _ in range(25):
        step = 1e-7 * np.abs(start) + 1e-12
        here, there = (points.with_values({x: at}).value(gap) for at in (start, start + step))
        with np.errstate(all="ignore"):
            start = start - here * step / (there - here)
    return start


def _draw(hypotheses: tuple[Term, ...], also: tuple[Term, ...], size: int) -> Points:
    rng, ranges = np.random.default_rng(size), ranges_of(hypotheses)
    waiting = [relation for relation in comparisons_in(hypotheses) if relation.op != "ne"]
    points, scale = Points({}, size), rng.normal(-0.1, 0.5, size)
    order = list(dict.fromkeys(x for formula in (*hypotheses, *also) for x in unknowns(formula)))
    named = {side for relation in waiting if relation.op == "eq" for side in relation.args}
    for x in sorted(order, key=lambda x: (not x.is_integer, x in named)):
        if not x.sort.is_scalar:
            points = points.with_values({x: rng.random(size) < 0.5})
            continue
        low, high = (np.full(size, as_float(end)) for end, _ in ranges.of(x)[:2])
        ready = [r for r in waiting if all(u is x or u in points.values for u in unknowns(r))]
        waiting = [relation for relation in waiting if relation not in ready]
        for relation in ready:
            if degree_in(gap_of(relation), x) == 1:
                at_0, at_1 = (
                    points.with_values({x: np.full(size, at)}).value(gap_of(relation)) for at in (0.0, 1.0)
                )
                root = at_0 / (at_0 - at_1)
                low = np.where((at_1 > at_0) | (relation.op == "eq"), np.fmax(low, root), low)
                high = np.where((at_1 < at_0) | (relation.op == "eq"), np.fmin(high, root), high)
        values = _drawn(rng, low, high, scale)
        for relation in ready:
            if relation.op == "eq" and degree_in(gap_of(relation), x) > 1:
                values = newton_root(points, x, gap_of(relation), values)
        points = points.with_values(
            {x: np.clip(np.round(values), np.ceil(low), np.floor(high)) if x.is_integer else values}
        )
    meets = np.full(size, True)
    for hypothesis in hypotheses:
        meets &= points.surely(hypothesis, lenient=True)
    return points.where(np.flatnonzero(meets)[:_WANTED])


@lru_cache(maxsize=32)
def sample(hypotheses: tuple[Term, ...], also: tuple[Term, ...]) -> Points:
    """Values for the unknowns of the hypotheses, and for those in `also`."""
    with np.errstate(all="ignore"):
        points = _draw(hypotheses, also, _WANTED + 100)
        return points if points.size > 60 else _draw(hypotheses, also, 12 * _WANTED)


def seems_false(sequent: Sequent) -> bool:
    """A guess, which is not made where points would be dear to draw, or might give f(x) two values."""
    goal, equations = sequent.goal, (h for h in sequent.hypotheses if h.op == "eq")
    entries = {x for formula in sequent.formulas for x in unknowns(formula) if x.op in ("apply", "index")}
    if len({x.args[0] for x in entries}) < len(entries) or not all(
        any(map(is_unknown, h.args)) for h in equations
    ):
        return False
    return bool(sample(sequent.hypotheses, unknowns(goal)).surely(goal, False).any())
