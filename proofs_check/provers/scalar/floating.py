"""Floating-point values with a running estimate of their error. They guide the search and prove nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import OPPOSITE, is_comparison
from proofs_check.terms.tree import Term

Array = Any
_EPSILON = 4e-16
_UNDERFLOW = 1e-300


def as_float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _pointwise(function: Callable[..., float]) -> Callable[..., Array]:
    def guarded(*values: float) -> float:
        try:
            return float(function(*values))
        except (ValueError, OverflowError):
            return math.nan

    return np.vectorize(guarded, otypes=[float])


def _binomial(n: float, k: float) -> float:
    return math.prod((n - j) / (j + 1) for j in range(int(k))) * (k >= 0) if k < 200 else math.nan


_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("sqrt", "exp", "log", "floor", "sin", "cos", "tan")},
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "atan": np.arctan,
    "asinh": np.arcsinh,
    "Abs": np.abs,
    "ceiling": np.ceil,
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "add": np.add,
    "mul": np.multiply,
    "Min": np.minimum,
    "Max": np.maximum,
    "erf": _pointwise(math.erf),
    "erfc": _pointwise(math.erfc),
    "binomial": _pointwise(_binomial),
    "factorial": _pointwise(lambda n: math.gamma(n + 1)),
}


def _applied(op: str, *operands: tuple[Array, Array]) -> tuple[Array, Array]:
    function, values = _FUNCTIONS[op], [value for value, _ in operands]
    result = function(*values)
    error = _EPSILON * np.abs(result)
    if op in ("add", "neg", "Abs", "Min", "Max"):
        return result, error + sum(slack for _, slack in operands)
    if op == "mul":
        (a, da), (b, db) = operands
        return result, error + np.abs(a) * db + np.abs(b) * da + da * db + _UNDERFLOW * ((a != 0) & (b != 0))
    for k, (value, slack) in enumerate(operands):
        if op in ("factorial", "binomial") or not np.any(slack):
            continue
        for moved in (value + slack, value - slack)[: 1 + (op in ("floor", "ceiling"))]:
            error = error + np.abs(function(*values[:k], moved, *values[k + 1 :]) - result)
    return result, error + _UNDERFLOW * (values[0] != 0)


class Points:
    """Values of the unknowns, an array for each. Whatever cannot be computed is nan."""

    def __init__(self, values: Mapping[Term, Array], size: int, *, noise: float = 0.0) -> None:
        self.values, self.size = dict(values), size
        self._known = {term: (array, noise and noise * np.abs(array)) for term, array in values.items()}

    def with_values(self, changed: Mapping[Term, Array]) -> Points:
        return Points({**self.values, **changed}, self.size)

    def where(self, chosen: Array) -> Points:
        """The points picked by a mask or by their positions."""
        return Points(
            {term: array[chosen] for term, array in self.values.items()}, len(np.arange(self.size)[chosen])
        )

    def value(self, term: Term) -> Array:
        return self.estimate(term)[0]

    def estimate(self, term: Term) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            value, error = self._estimate(term)
        return np.broadcast_to(value, self.size), np.broadcast_to(error, self.size)

    def _estimate(self, term: Term) -> tuple[Array, Array]:
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> tuple[Array, Array]:
        exact = rational_value(term)
        if exact is not None or term.op in ("pi", "E"):
            value = np.float64(
                as_float(exact) if exact is not None else math.pi if term.op == "pi" else math.e
            )
            return value, 0.0 if exact is not None and exact == float(value) else _EPSILON * abs(
                value
            ) + _UNDERFLOW
        if term.op == "if":
            true, false = self.surely(term.args[0]), self.surely(term.args[0], False)
            then, otherwise = map(self._estimate, term.args[1:])
            return np.where(true, then[0], np.where(false, otherwise[0], np.nan)), np.where(
                true, then[1], otherwise[1]
            )
        if term.op not in _FUNCTIONS:
            return np.float64("nan"), 0.0
        operands = map(self._estimate, term.args)
        if len(term.args) > 2:
            return reduce(lambda a, b: _applied(term.op, a, b), operands)
        return _applied(term.op, *operands)

    def sign(self, term: Term) -> Array:
        """1 or -1 where the sign is clear, 0 where the value is within its error of 0, nan where there is
        none.
        """
        value, error = self.estimate(term)
        with np.errstate(all="ignore"):
            return np.where(np.isfinite(value + error), np.sign(value) * (np.abs(value) > 8 * error), np.nan)

    def surely(self, formula: Term, truth: bool = True, *, lenient: bool = False) -> Array:
        """Where the formula clearly has this truth value.

        If `lenient`, sides that nearly agree count as equal.
        """
        op, args = formula.op, formula.args
        if is_comparison(formula):
            (left, slack), (right, more) = map(self.estimate, args)
            op = op if truth else OPPOSITE[op]
            with np.errstate(all="ignore"):
                gap, error = left - right, 8 * (slack + more)
                close = (np.abs(gap) <= error) & (
                    error <= 1e-11 * np.abs(left) + 1e-14 if lenient else error == 0
                )
                apart = {"lt": -gap, "le": -gap, "gt": gap, "ge": gap, "ne": np.abs(gap), "eq": -np.abs(gap)}[
                    op
                ] > error
            return apart | close if op in ("le", "ge", "eq") else apart
        if op == "not":
            return self.surely(args[0], not truth, lenient=lenient)
        if op in ("and", "or", "implies"):
            parts = [
                self.surely(arg, truth != (op == "implies" and k == 0), lenient=lenient)
                for k, arg in enumerate(args)
            ]
            every = (op == "and") == truth
            return reduce(np.logical_and if every else np.logical_or, parts, np.full(self.size, every))
        return self.values[formula] == truth if formula in self.values else np.zeros(self.size, bool)
