"""Envelopes and hulls by closing a duality gap, and classes of functions by trying their definitions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

from mpmath import mp

from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, Inexact, NoValue, clear_sign, inexact
from proofs_check.crosscheck.mpmath.arrays import broadcast, contract, leaves

_HALF = Fraction(1, 2)
_STEP, _SLACK = Fraction(1, 2**70), Fraction(1, 2**35)


def _exact(x: Any) -> Fraction:
    if isinstance(x, Fraction | int):
        return Fraction(x)
    negative, mantissa, exponent, _ = mp.mpf(inexact(x).value)._mpf_
    return Fraction(-int(mantissa) if negative else int(mantissa)) * Fraction(2) ** int(exponent)


def _blurred(value: Fraction, sources: list[Any], factor: Fraction) -> Any:
    """With the error of what it was computed from."""
    errors = [x.error for x in sources if isinstance(x, Inexact)]
    return Inexact(inexact(value).value, sum(errors) * inexact(factor).value) if errors else value


def _minus(u: Any, v: Any) -> Any:
    return broadcast(operator.sub, u, v)


def _inner(u: Any, v: Any) -> Any:
    return contract([*leaves(u)], [*leaves(v)])


def _solution(rows: list[list[Fraction]]) -> list[Fraction] | None:
    """Of a positive semidefinite system, whose last column is its right side; None if it is singular."""
    if not rows:
        return []
    (pivot, *top), *others = rows
    if not pivot:
        return None
    later = _solution([[x - row[0] * y / pivot for x, y in zip(row[1:], top, strict=True)] for row in others])
    return None if later is None else [(top[-1] - sum(map(operator.mul, top, later))) / pivot, *later]


class Planes:
    """curvature/2 |x|^2 + min over y of max_i (<slope_i, y> + intercept_i) + |x - y|^2/(2 smoothing)."""

    def __init__(self, curvature: Any, smoothing: Any, planes: list[Any]) -> None:
        self.data = list(leaves([curvature, smoothing, planes]))
        self.curvature, self.smoothing = curvature, _exact(smoothing)
        self.planes = [([*map(_exact, leaves(slope))], _exact(intercept)) for slope, intercept in planes]

    def _heights(self, y: list[Fraction]) -> list[Fraction]:
        return [_inner(slope, y) + intercept for slope, intercept in self.planes]

    def _best(self, x: list[Fraction]) -> tuple[list[list[Fraction]], Fraction]:
        """The slopes at x, and the value."""
        s, heights = self.smoothing, self._heights(x)
        if not s:
            return [g for (g, _), h in zip(self.planes, heights, strict=True) if h == max(heights)], max(
                heights
            )
        order = sorted(
            range(len(heights)), key=lambda k: s * _inner(*[self.planes[k][0]] * 2) / 2 - heights[k]
        )
        for first, *rest in (face for n in range(len(x) + 1) for face in combinations(order, n + 1)):
            base = self.planes[first][0]
            edges = [_minus(self.planes[k][0], base) for k in rest]
            sides = [
                (heights[k] - heights[first]) / s - _inner(e, base) for k, e in zip(rest, edges, strict=True)
            ]
            shares = _solution(
                [[*(_inner(e, other) for other in edges), b] for e, b in zip(edges, sides, strict=True)]
            )
            if shares is None or min([1 - sum(shares), *shares]) < 0:
                continue
            slope = contract([1, *shares], [base, *edges])
            moved = self._heights([a - s * b for a, b in zip(x, slope, strict=True)])
            if max(moved) == moved[first]:
                return [slope], moved[first] + s * _inner(slope, slope) / 2
        raise CannotTell

    def _sensitivity(self, x: list[Fraction]) -> Any:
        sizes = sum(abs(entry) for entry in (*x, *leaves([g for g, _ in self.planes]), self.smoothing))
        return (1 + sizes) ** 2 * (1 + (1 / self.smoothing if self.smoothing else 0))

    def __call__(self, point: Any) -> Any:
        given = list(leaves(point))
        x = list(map(_exact, given))
        value = _blurred(self._best(x)[1], given + self.data, self._sensitivity(x))
        return value + _HALF * self.curvature * _inner(given, given)

    def gradient(self, point: Any) -> list[Any]:
        given = list(leaves(point))
        x = list(map(_exact, given))
        slope, *others = self._best(x)[0]
        if any(other != slope for other in others):
            raise NoValue
        blurred = (_blurred(entry, given + self.data, self._sensitivity(x)) for entry in slope)
        return [a + self.curvature * b for a, b in zip(blurred, given, strict=True)]


class Corners:
    def __init__(self, vertices: list[Any]) -> None:
        self.vertices = vertices

    def nearest(self, x: Any) -> list[Any]:
        """The gradient of the envelope of the support function, by Moreau's decomposition."""
        return Planes(0, 1, [[vertex, 0] for vertex in self.vertices]).gradient(x)


def probes(size: int | None, near: list[Any]) -> list[Any]:
    """Vectors of this size, or numbers: around those that are `near`, at several scales."""
    count = size or 1
    directions = [[Fraction(1 + (k * i) % 3) * (-1) ** (k * (i + 1)) for i in range(count)] for k in range(4)]
    scales = (Fraction(1, 3), Fraction(1, 50), Fraction(40), Fraction(2))
    centres = [x for x in ([*leaves(x)] for x in near) if len(x) == count][:3] or [[Fraction(0)] * count]
    found = [
        [a + side * scale * b for a, b in zip(centres[k % len(centres)], direction, strict=True)]
        for k, (direction, scale) in enumerate(zip(directions, scales, strict=True))
        for side in (1, -1)
    ]
    return [x if size else x[0] for x in (*centres, *found)]


def _rise(f: Callable[[Any], Any], x: Any, direction: Any, step: Fraction = _STEP) -> Any:
    return (f(broadcast(lambda a, b: a + step * b, x, direction)) - f(x)) / step


def _axes(x: Any) -> list[Any]:
    return (
        [[Fraction(i == k) for i in range(len(x))] for k in range(len(x))]
        if isinstance(x, list)
        else [Fraction(1)]
    )


def gradient(f: Any, x: Any) -> Any:
    if isinstance(f, Planes):
        found = f.gradient(x)
    else:
        sides = [[inexact(_rise(f, x, axis, step)) for step in (_STEP, -_STEP)] for axis in _axes(x)]
        if any(abs(a.value - b.value) > float(_SLACK) * (1 + abs(a.value)) for a, b in sides):
            raise CannotTell
        found = [Inexact(a.value, abs(a.value - b.value) + a.error + b.error) for a, b in sides]
    return found if isinstance(x, list) else found[0]


def is_subgradient(f: Any, x: Any, slope: Any) -> bool:
    """As far as a few directions tell."""
    around = _axes(x) + probes(len(x) if isinstance(x, list) else None, [])[1:]
    directions = (broadcast(operator.mul, direction, side) for direction in around for side in (1, -1))
    return all(clear_sign(_rise(f, x, v) - _inner(slope, v) + _SLACK) != -1 for v in directions)


def is_in(op: str, f: Any, constant: Any, points: list[Any]) -> bool:
    """Whether the definition of a class holds at these points."""
    kinked = isinstance(f, Planes) and not f.smoothing and any(g != f.planes[0][0] for g, _ in f.planes)
    if kinked and op in ("smooth", "differentiable"):
        return False
    margins = [constant] if op in ("smooth", "lipschitz") else []
    for x, y in pairwise(points) if op != "differentiable" else ():
        distance = _inner(_minus(x, y), _minus(x, y))
        if op in ("convex", "strongly_convex"):
            middle = broadcast(lambda a, b: (a + 2 * b) / 3, x, y)
            margins.append((f(x) + 2 * f(y)) / 3 - f(middle) - constant * distance / 9)
        else:
            change = _minus(gradient(f, x), gradient(f, y)) if op == "smooth" else f(x) - f(y)
            margins.append(constant * constant * distance - _inner(change, change))
    return all(clear_sign(margin) != -1 for margin in margins)
