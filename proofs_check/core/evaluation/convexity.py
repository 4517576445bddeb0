"""Functions and sets whose classes can be read off their data, and gradients of formulas."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import Any, TypeAlias

from proofs_check.core.evaluation.numbers import HALF, ONE, ZERO, Number, Undecided, Undefined, sign
from proofs_check.core.evaluation.operations import entries, equal, inverse, matmul
from proofs_check.core.evaluation.series import Series
from proofs_check.terms.tree import Term

_MAX_FACES = 5_000
Coordinates: TypeAlias = list[Number]


def _balanced(
    points: list[Coordinates], gains: list[Number], smoothing: Number
) -> tuple[Coordinates, Number]:
    """g = sum w_i points_i, and the greatest value of sum w_i gains_i - smoothing/2 |g|^2 on the simplex.

    That is concave, so weights that meet the conditions of Karush, Kuhn and Tucker attain it.
    """
    places = range(len(points))
    faces = chain.from_iterable(combinations(places, k + 1) for k in range(len(points[0]) + 1))
    products = [[smoothing * matmul(u, v) for v in points] for u in points]
    for face in islice(faces, _MAX_FACES):
        system = inverse(
            [*([*(products[i][j] for j in face), ONE] for i in face), [*[ONE] * len(face), ZERO]]
        )
        if system is None:
            continue
        *weights, level = matmul(system, [*(gains[i] for i in face), ONE])
        others = (gains[i] - matmul([products[i][j] for j in face], weights) for i in places if i not in face)
        if all(sign(weight) >= 0 for weight in weights) and all(sign(x - level) <= 0 for x in others):
            mean = matmul(weights, [points[i] for i in face])
            return mean, level + HALF * smoothing * matmul(mean, mean)
    raise Undecided


@dataclass(frozen=True, eq=False)
class Polytope:
    vertices: list[Coordinates]

    def nearest(self, x: Coordinates) -> Coordinates:
        return _balanced(self.vertices, [matmul(v, x) for v in self.vertices], ONE)[0]


@dataclass(frozen=True, eq=False)
class SmoothedMaximum:
    """A `point.Envelope`, evaluated: curvature/2 |x|^2 + h(x).

    h is convex, and its subgradients fill the hull of the slopes. So h grows linearly at most. If two slopes
    differ, its gradient has the Lipschitz constant 1/smoothing and no smaller one, or else h has a kink.
    """

    curvature: Number
    smoothing: Number
    slopes: list[Coordinates]
    intercepts: list[Number]

    def _gains(self, x: Coordinates) -> list[Number]:
        if len(x) != len(self.slopes[0]):
            raise Undecided
        return [matmul(slope, x) + b for slope, b in zip(self.slopes, self.intercepts, strict=True)]

    def __call__(self, point: Any, *more: Any) -> Any:
        if more:
            raise Undecided
        x = entries(point)
        return (
            HALF * self.curvature * matmul(x, x) + _balanced(self.slopes, self._gains(x), self.smoothing)[1]
        )

    def subgradients(self, x: Coordinates) -> list[Coordinates]:
        """Those whose hull is all of them."""
        gains = self._gains(x)
        slope, value = _balanced(self.slopes, gains, self.smoothing)
        active = (g for g, gain in zip(self.slopes, gains, strict=True) if not sign(gain - value))
        slopes = [slope] if sign(self.smoothing) else active
        return [[a + self.curvature * b for a, b in zip(g, x, strict=True)] for g in slopes]

    @property
    def is_differentiable(self) -> bool:
        return bool(sign(self.smoothing)) or _all_equal(self.slopes)

    def is_in(self, op: str, constant: Number = ZERO) -> bool:
        if op in ("convex", "strongly_convex"):
            return sign(self.curvature - constant) >= 0
        if op == "lipschitz":
            short = (sign(matmul(g, g) - constant * constant) <= 0 for g in self.slopes)
            return not sign(self.curvature) and sign(constant) >= 0 and all(short)
        if op == "differentiable" or not self.is_differentiable:
            return self.is_differentiable
        greatest = self.curvature if _all_equal(self.slopes) else self.curvature + ONE / self.smoothing
        return sign(constant - greatest) >= 0 and sign(constant + self.curvature) >= 0


def _all_equal(vectors: list[Coordinates]) -> bool:
    return all(equal(vector, vectors[0]) for vector in vectors[1:])


def _gradient(function: Callable[[Any], Any], point: Any, level: int) -> Coordinates:
    """Every coordinate is a series, so that a kink or a jump in any of them leaves this undecided."""
    x, found = entries(point), []
    function(point)
    for k in range(len(x)):
        near = [Series(level, [entry, ONE if i == k else ZERO]) for i, entry in enumerate(x)]
        try:
            found.append(near[0].coefficients_of(function(near if isinstance(point, list) else near[0]))[1])
        except Undefined:
            raise Undecided from None
    return found


def operation(term: Term, operands: list[Any], level: int) -> Any:
    """Of an operator of `operators.convexity`. `level` is one that no series has yet."""
    op, (holder, *rest) = term.op, operands[:: -1 if term.op == "contains" else 1]
    if op in ("contains", "project"):
        if not isinstance(holder, Polytope):
            raise Undecided
        nearest = holder.nearest(rest[0])
        return nearest if op == "project" else equal(nearest, rest[0])
    known = isinstance(holder, SmoothedMaximum)
    if op not in ("grad", "subgradient", "differentiable") or not rest:
        if not known:
            raise Undecided
        return holder.is_in(op, *rest)
    slopes = holder.subgradients(entries(rest[0])) if known else [_gradient(holder, rest[0], level)]
    if op == "subgradient":
        return equal(Polytope(slopes).nearest(entries(rest[1])), entries(rest[1]))
    if op == "differentiable":
        return _all_equal(slopes)
    if not _all_equal(slopes):
        raise Undefined(term, "the function has a kink there")
    return slopes[0] if term.shape else slopes[0][0]
