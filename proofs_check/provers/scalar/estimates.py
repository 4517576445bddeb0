"""Floating-point values with a running estimate of their error. They guide the search and prove nothing."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce

import numpy as np

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.floating import CONSTANTS, OPERATIONS, Floats, as_float, operation
from proofs_check.operators import FUNCTIONS, OPPOSITE
from proofs_check.terms.tree import Term

_EPSILON = 4e-16
_UNDERFLOW = 1e-300


def _applied(op: str, *operands: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    function, values = operation(op), [value for value, _ in operands]
    result = function(*values)
    error = _EPSILON * np.abs(result)
    if op in ("add", "neg", "Abs", "Min", "Max"):
        return result, error + sum(slack for _, slack in operands)
    if op == "mul":
        (a, da), (b, db) = operands
        return result, error + np.abs(a) * db + np.abs(b) * da + da * db + _UNDERFLOW * ((a != 0) & (b != 0))
    record = FUNCTIONS.get(op)
    for k, (value, slack) in enumerate(operands):
        if (record and record.of_integers) or not np.count_nonzero(slack):
            continue
        for moved in (value + slack, value - slack)[: 1 + bool(record and record.rounds)]:
            error = error + np.abs(function(*values[:k], moved, *values[k + 1 :]) - result)
    return result, error + _UNDERFLOW * (values[0] != 0)


class Points:
    """Values of the unknowns, an array for each. Whatever cannot be computed is nan."""

    def __init__(self, values: Mapping[Term, Floats], size: int, *, noise: float = 0.0) -> None:
        self.values, self.size = dict(values), size
        self._known = {term: (array, noise and noise * np.abs(array)) for term, array in values.items()}

    def with_values(self, changed: Mapping[Term, Floats]) -> Points:
        return Points({**self.values, **changed}, self.size)

    def where(self, chosen: Floats) -> Points:
        """The points picked by a mask or by their positions."""
        return Points(
            {term: array[chosen] for term, array in self.values.items()}, len(np.arange(self.size)[chosen])
        )

    def value(self, term: Term) -> Floats:
        return self.estimate(term)[0]

    def estimate(self, term: Term) -> tuple[Floats, Floats]:
        if term not in self._known:
            with np.errstate(all="ignore"):
                self._estimate(term)
        value, error = self._known[term]
        return self._at_each(value), self._at_each(error)

    def _at_each(self, values: Floats) -> Floats:
        return values if getattr(values, "shape", ()) == (self.size,) else np.full(self.size, values)

    def _estimate(self, term: Term) -> tuple[Floats, Floats]:
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> tuple[Floats, Floats]:
        exact = rational_value(term)
        if exact is not None or term.op in CONSTANTS:
            value = CONSTANTS[term.op] if exact is None else np.float64(as_float(exact))
            return value, 0.0 if exact == float(value) else _EPSILON * abs(value) + _UNDERFLOW
        if term.op == "if":
            true, false = self.surely(term.args[0]), self.surely(term.args[0], False)
            then, otherwise = map(self._estimate, term.args[1:])
            return np.where(true, then[0], np.where(false, otherwise[0], np.nan)), np.where(
                true, then[1], otherwise[1]
            )
        if term.op not in OPERATIONS:
            return np.float64("nan"), 0.0
        operands = map(self._estimate, term.args)
        if len(term.args) > 2:
            return reduce(lambda a, b: _applied(term.op, a, b), operands)
        return _applied(term.op, *operands)

    def sign(self, term: Term) -> Floats:
        """1 or -1 where the sign is clear, 0 where the value is within its error of 0, nan where there is
        none.
        """
        value, error = self.estimate(term)
        with np.errstate(all="ignore"):
            return np.where(np.isfinite(value + error), np.sign(value) * (np.abs(value) > 8 * error), np.nan)

    def surely(self, formula: Term, truth: bool = True, *, lenient: bool = False) -> Floats:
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
                size = np.abs(gap) if op in ("eq", "ne") else gap
                apart = (-size if op in ("lt", "le", "eq") else size) > error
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
