"""Scalar terms in floating point at many points at once, integrals and limits included. This proves nothing.

Each point is taken twice, a little apart and on different grids, so that the two values show the error.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from proofs_check.counterexamples.folding import is_opaque
from proofs_check.counterexamples.screen import evaluate
from proofs_check.floating import CONSTANTS, OPERATIONS, Floats, as_float, operation
from proofs_check.operators import RELATIONS
from proofs_check.operators.analysis import ENDS
from proofs_check.terms.tree import Term

_MAX_RANGE, _MAX_FLOATS, _MAX_KEPT = 2_000, 1_000_000, 20_000
_NODES = 200
_OVER_RANGES: dict[str, tuple[Callable[..., Floats], float]] = {
    "sum": (np.sum, 0.0),
    "product": (np.prod, 1.0),
    "maximum": (np.max, -np.inf),
    "minimum": (np.min, np.inf),
}
_LOGIC: dict[str, Callable[..., Floats]] = {
    "if": lambda test, then, otherwise: np.where(test > 0, then, otherwise) + 0 * test,
    "not": np.negative,
    "and": lambda *parts: np.fmin.reduce(np.broadcast_arrays(1.0, *parts)),
    "or": lambda *parts: np.fmax.reduce(np.broadcast_arrays(-1.0, *parts)),
    "implies": lambda premise, conclusion: np.where(premise < 0, 1.0, conclusion),
}


class NoEstimate(Exception):
    """The term is of a kind that floats do not serve."""


@dataclass
class _Frame:
    """A bound variable's values lie along a new first axis."""

    known: dict[Term, Floats]
    shape: tuple[int, ...]
    variable: Term | None = None
    parent: _Frame | None = None

    def along(self, values: Floats) -> Floats:
        return np.reshape(values, (-1, *[1] * len(self.shape)))


class Estimator:
    """A truth value is 1 or -1, and no value is NaN."""

    def __init__(self, values: Mapping[Term, Floats], count: int, *, formal: bool = False) -> None:
        """With `formal`, a binder's value only tells its operands apart, and is linear in its body."""
        self._given: dict[Term, Floats] = {}
        self._second, self._formal = np.repeat([0.0, 1.0], count), formal
        self._root = _Frame({}, (2 * count,))
        for variable, column in values.items():
            self.give(variable, column)

    def __contains__(self, variable: Term) -> bool:
        return variable in self._given

    def give(self, variable: Term, values: Floats) -> None:
        # Equal values stay equal.
        nudged = values if variable.is_integer else values * (1 + 1e-12 * np.sin(1e3 * values + 1))
        self._given[variable] = np.concatenate([values, nudged])

    def __call__(self, term: Term) -> Floats:
        """Two rows, with a column for each point."""
        if len(self._root.known) > _MAX_KEPT:
            self._root.known.clear()
        return (self._value(term, self._root) + 0 * self._second).reshape(2, -1)

    def _value(self, term: Term, frame: _Frame) -> Floats:
        while frame.parent and frame.variable not in term.free:
            frame = frame.parent
        if term not in frame.known:
            frame.known[term] = self._computed(term, frame)
        return frame.known[term]

    def _computed(self, term: Term, frame: _Frame) -> Floats:
        op = term.op
        if op == "number":
            return np.float64(as_float(term.value))
        if op in CONSTANTS or op in ENDS:
            return CONSTANTS.get(op) or np.float64(ENDS[op] * np.inf)
        if term in self._given:
            return self._given[term]
        if term.shape:
            raise NoEstimate
        if term.bound:
            return self._of_binder(term, frame)
        if is_opaque(term) and not frame.parent:
            known = {x: self._value(x, frame) for x in term.free if not x.random}
            evaluate([term], known)
            return known[term]
        if op in RELATIONS:
            left, right = (self._value(side, frame) for side in term.args)
            sign = np.sign(left - right) * (np.abs(left - right) > 1e-13 * np.abs(left))
            return np.where(np.isin(sign, list(RELATIONS[op].holds_at)), 1.0, -1.0) + 0 * sign
        if op not in OPERATIONS and op not in _LOGIC:
            raise NoEstimate
        return (_LOGIC.get(op) or operation(op))(*[self._value(arg, frame) for arg in term.args])

    def _of_binder(self, term: Term, frame: _Frame) -> Floats:
        op, x = term.op, term.bound[0]
        if not x.sort.is_scalar or term.bound[1:]:
            raise NoEstimate
        ends = [self._value(end, frame) for end in term.args[1:]]

        def at(places: Floats, part: Term = term.args[0]) -> Floats:
            shape = (len(places), *frame.shape)
            if np.prod(shape) > _MAX_FLOATS:
                raise NoEstimate
            return np.broadcast_to(self._value(part, _Frame({x: places}, shape, x, frame)), shape)

        if self._formal:
            mixed = sum(np.arctan(end) / (k + 7) for k, end in enumerate(ends))
            body = term.args[0].args[1] if term.args[0].op == "pair" else term.args[0]
            return at(frame.along([2.0 if x.is_integer else 0.37]), body)[0] * np.exp(mixed)
        if op in _OVER_RANGES:
            low, high = ends
            length = int(np.clip(np.nan_to_num(np.max(high - low)), 0, _MAX_RANGE))
            places, (reduced, unit) = low + frame.along(np.arange(length + 1.0)), _OVER_RANGES[op]
            found = reduced(np.where(places <= high, at(places), unit), axis=0)
            return np.where(high - low <= length, found, np.nan)
        if op == "derivative":
            step = 1e-3 * (1 + self._second) * np.clip(np.abs(ends[0]), 0.02, 1)
            far, near, back, last = at(ends[0] + step * frame.along([2, 1, -1, -2]))
            return (8 * (near - back) - (far - last)) / (12 * step)
        if op == "integral":
            return self._integral(at, frame, *ends)
        if op == "series":
            counts = frame.along(np.arange(512.0))
            terms = at(ends[0] + counts)
            # Far out, a quotient of two huge numbers stands for a tiny one.
            sums = np.cumsum(np.where(np.isfinite(terms) | (counts < 24), terms, 0), axis=0)
            return _extrapolated(
                *(np.where(self._second, sums[n // 2 - 1], sums[n - 1]) for n in (128, 256, 512))
            )
        if op == "limit":
            sizes = frame.along([1.0, 2, 4]) * np.where(self._second, 2.0**9, 2.0**12)
            side = np.where(ends[1] < 0, -1, 1)
            return _extrapolated(*at(np.where(np.isinf(ends[0]), -side * sizes, ends[0] + side / sizes)))
        if op in ("sup", "inf"):
            (condition, body), sign = term.args[0].args, 1 if op == "sup" else -1

            def height(places: Floats) -> Floats:
                places = np.rint(places) if x.is_integer else places
                found = np.where(at(places, condition) > 0, sign * at(places, body), -np.inf)
                return np.where(np.isnan(found), -np.inf, found)

            return sign * self._highest(height, frame)
        raise NoEstimate

    def _integral(self, at: Callable[[Floats], Floats], frame: _Frame, low: Floats, high: Floats) -> Floats:
        """By the double exponential rule. One that diverges grows with the reach of the grid."""
        step = np.where(self._second, 6.8, 7.6) / _NODES
        t = step * frame.along(np.arange(_NODES) - _NODES / 2 + 0.41)
        u, slope = np.pi / 2 * np.sinh(t), step * np.pi / 2 * np.cosh(t)
        if np.isfinite(low).all() and np.isfinite(high).all():
            near = (high - low) / (1 + np.exp(2 * np.abs(u)))
            places, weights = np.where(u < 0, low + near, high - near), (high - low) / 2 / np.cosh(u) ** 2
        elif np.isinf(low).all() and np.isinf(high).all():
            places, weights = np.sinh(u), np.cosh(u) * (np.sign(high) - np.sign(low)) / 2
        else:
            start, way = (low, np.sign(high)) if np.isinf(high).all() else (high, np.sign(low))
            places, weights = start + way * np.exp(u), np.exp(u) * np.sign(high - low)
        terms = at(places) * weights * slope
        return np.where(np.isfinite(terms) | (np.abs(t) < 1.3), terms, 0).sum(axis=0)

    def _highest(self, height: Callable[[Floats], Floats], frame: _Frame) -> Floats:
        """On a wide grid, and then ever closer around the best place."""
        reach = np.where(self._second, 14.0, 17.0)
        steps, width = frame.along(np.arange(-150, 151) / 150), 1 / 150
        best = np.zeros(frame.shape)
        for _ in range(8):
            places = best + steps
            heights = height(np.sinh(places * reach) / 1000)
            best = np.take_along_axis(places, heights.argmax(axis=0)[None], axis=0)[0]
            steps, width = frame.along(np.linspace(-width, width, 21)), width / 10
        return heights.max(axis=0)


def _extrapolated(first: Floats, second: Floats, third: Floats) -> Floats:
    """Aitken's limit of three values whose errors fall geometrically, or NaN if they do not fall."""
    ratio = (third - second) / (second - first)
    limit = np.where(np.abs(ratio) < 0.97, third + (third - second) * ratio / (1 - ratio), np.nan)
    return np.where(np.abs(third - second) <= 1e-7 * np.abs(third), third, limit)
