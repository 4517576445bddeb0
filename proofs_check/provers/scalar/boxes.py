"""Bounded domains by bisection, and cutting a line into pieces that each yield to one method."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor, isfinite

import numpy as np

from proofs_check.core.check import premises
from proofs_check.core.scalar.bisection import RationalBox, box_of, halves, settles
from proofs_check.core.scalar.ranges import is_finite
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.floating import Floats, as_float
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.scalar.anchors import anchors_for
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.monotonicity import curve_of
from proofs_check.provers.scalar.proved import Proved, by_whole_rule, evident, narrowed
from proofs_check.provers.scalar.reading import nodes, unknowns
from proofs_check.provers.scalar.samples import comparison_of
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.binding import fresh
from proofs_check.terms.build import FALSE, gt, le, number
from proofs_check.terms.tree import REAL, Term

_MAX_HALVINGS = 44


def _outward(end: Fraction, *, up: bool) -> Term:
    return number(end if end.denominator < 10**12 else Fraction((ceil if up else floor)(end * 2**24), 2**24))


def _tree(task: Task, sequent: Sequent, box: RationalBox) -> str | None:
    orders = [0, 2, 5] if len(box) == 1 else [0, 2] if len(box) == 2 else [0, 1]
    marks, waiting, names = [], [(box, 0)], list(box)
    while waiting:
        box, depth = waiting.pop()
        for order in list(orders):
            try:
                if (order < 5 or (depth > 4 and len(nodes(sequent.goal)) < 60)) and settles(
                    sequent, box, order
                ):
                    marks.append(str(order))
                    break
            except Rejected:
                orders.remove(order)
        else:
            if depth > _MAX_HALVINGS + 8 * len(box) or task.budget.spent:
                return None
            side = max(names, key=lambda x: (box[x][1] - box[x][0]) / (1 + abs(box[x][0] + box[x][1]) / 8))
            marks.append(chr(ord("a") + names.index(side)))
            waiting += [(half, depth + 1) for half in reversed(halves(box, side))]
    return "".join(marks)


def _touches_zero(task: Task, over: tuple[Term, ...], sides: tuple[tuple[Term, Term, Term], ...]) -> bool:
    """Whether the gap vanishes on a grid that has the corners. No enclosure could then settle it."""
    axes = [
        np.linspace(as_float(a.value), as_float(b.value), 121 if len(over) == 1 else 7) for _, a, b in sides
    ]
    grid = [axis.ravel() for axis in np.meshgrid(*axes)]
    points = Points(dict(zip(over, grid, strict=True)), len(grid[0]))
    vanishing = ~(points.sign(task.gap) > 0) & ~(np.abs(points.value(task.gap)) < 1e-290) | (
        points.value(task.gap) == 0
    )
    for hypothesis in task.sequent.hypotheses:
        if (relation := comparison_of(hypothesis)) and relation.op != "ne":
            vanishing &= points.surely(hypothesis) | ~points.surely(hypothesis, False) | (len(over) == 1)
    return bool(vanishing.any()) and len(over) <= 3


def by_bisection(task: Task) -> Proved | None:
    over = (
        unknowns(task.goal)
        if task.goal is not FALSE
        else tuple(dict.fromkeys(x for h in task.sequent.hypotheses for x in unknowns(h)))
    )
    ranges = [task.ranges.of(x) for x in over]
    if not 0 < len(over) <= 4 or not all(is_finite(r.low[0]) and is_finite(r.high[0]) for r in ranges):
        return None
    sides = tuple(
        (x, _outward(r.low[0], up=False), _outward(r.high[0], up=True))
        for x, r in zip(over, ranges, strict=True)
    )
    if task.goal.op in INEQUALITIES and _touches_zero(task, over, sides):
        return None
    limits = [evident(task.ranges, side) for x, low, high in sides for side in (le(low, x), le(x, high))]

    def in_box(inner: Task) -> Proved | None:
        sequent = narrowed(
            inner.sequent, (h for h in inner.sequent.hypotheses if set(unknowns(h)) <= set(over))
        )
        renamed: dict[Term, Term] = {}
        for x in over:
            if x.op != "var" or x.sort != REAL:
                renamed[x] = fresh("u", REAL, *sequent.formulas, *renamed.values())
        real = premises(sequent, "generalize", *renamed.items())[0] if renamed else sequent
        box = tuple((renamed.get(x, x), low, high) for x, low, high in sides)
        tree = _tree(task, real, box_of(box))
        if tree is None:
            return None
        proved = Proved(real, Proof("bisection", (box, tree), (Proof("assumption"),)))
        return by_whole_rule(sequent, "generalize", tuple(renamed.items()), [proved]) if renamed else proved

    return task.after(limits, in_box)


def _simplest_between(low: float, high: float) -> Fraction:
    for digits in range(-300 if max(abs(low), abs(high)) > 1e15 else -15, 18):
        step = Fraction(10) ** -digits
        for unit in (step, step / 2):
            candidate = ceil(Fraction(low) / unit) * unit
            if candidate <= high:
                return candidate
    return Fraction(low)


def by_pieces(task: Task) -> Proved | None:
    """For one unknown.

    The gap is followed by its derivative near a zero, a pole or infinity, and enclosed elsewhere.
    """
    if len(unknowns(task.goal)) != 1:
        return None
    (x,) = unknowns(task.goal)
    curve = curve_of(task, task.gap, x)
    low, high = (as_float(end) for end, _ in task.ranges.of(x)[:2])
    if not curve:
        return None

    def signs(term: Term, at: Floats) -> Floats:
        return Points({curve.t: np.asarray(at, float)}, len(at)).sign(term)

    trouble = [end for end in (low, high) if not isfinite(end)]
    for anchor, _ in anchors_for(task, x, curve.slope_at_x):
        at = float(task.points.value(anchor)[0])
        if not anchor.free and low - 1e-9 <= at <= high + 1e-9 and not signs(curve.function, [at])[0] > 0:
            if low + 1e-9 < at < high - 1e-9:
                return task.by("cases", le(x, anchor), origin="piece")
            trouble.append(at)
    for end in trouble:
        other = high if end <= low + 1e-9 else low
        if not isfinite(end) and not isfinite(other):
            return task.by("cases", le(x, 0), origin="piece")
        for far in () if isfinite(end) else (4, 30):
            cut = Fraction(int(np.sign(end)) * far)
            beyond = task.sequent.assuming((gt if end > 0 else le)(x, cut))
            if low < cut < high and task.on(beyond, 0.06).prove(beyond, quick=True):
                return task.by("cases", le(x, cut), origin="piece")
        if isfinite(end):
            path = end + np.sign(other - end) * np.geomspace(1e-9, 0.9, 200) * min(abs(other - end), 8)
        else:
            path = other + np.sign(end) * np.geomspace(1e60, 0.3, 900) * max(1, abs(other) / 8)
        slopes = signs(curve.slope, path)
        clear = np.flatnonzero(np.abs(slopes) == 1)
        turns = clear[slopes[clear] != slopes[clear[0]]] if len(clear) else clear
        if not len(turns) and (task.origin == "piece" and len(trouble) == 1):
            continue
        stop = turns[0] if len(turns) else len(path) - 1
        cut = _simplest_between(*sorted((path[max(stop - 8, 0)], path[max(stop - 3, 0)])))
        if low < cut < high and (abs(cut) < 1e50 or abs(other) > 1e20):
            return task.by("cases", le(x, cut), origin="piece")
    return None
