"""The operators on NumPy's floats, for the searches. This proves nothing. An undefined value is NaN."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import cache, reduce
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

from proofs_check.operators import FUNCTIONS, OPERATORS, RELATIONS
from proofs_check.operators.records import EVERYWHERE
from proofs_check.terms.templates import X, Y, template
from proofs_check.terms.tree import Term

Floats: TypeAlias = Any

OPERATIONS = frozenset(op for op, record in OPERATORS.items() if record.numpy)
CONSTANTS = {"pi": np.float64(math.pi), "E": np.float64(math.e)}


def as_float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


@cache
def operation(op: str) -> Callable[..., Floats]:
    record = OPERATORS[op]
    # SciPy takes long to load, and most claims do without it.
    module, _, name = record.numpy.rpartition(".")
    function: Callable[..., Floats] = getattr(import_module(f"scipy.{module}") if module else np, name)
    if record.arity is None:
        return lambda *operands: reduce(function, operands)
    if op == "binomial":
        return lambda n, k: _binomial(function, n, k)
    if record.domain == EVERYWHERE:
        return function
    # Outside a domain, NumPy and SciPy give an infinity or NaN; but of integers, SciPy gives 0.
    may_look_defined = op in FUNCTIONS and FUNCTIONS[op].of_integers

    def within_domain(*operands: Floats) -> Floats:
        values = function(*operands)
        if not may_look_defined and not np.count_nonzero(np.isinf(values)):
            return values
        return np.where(_holds(template(record.domain), {X: operands[0], Y: operands[-1]}), values, np.nan)

    return within_domain


def _binomial(of_naturals: Callable[..., Floats], n: Floats, k: Floats) -> Floats:
    top, sign = np.where(n < 0, k - n - 1, n), np.where((n < 0) & (k % 2 == 1), -1, 1)
    return np.where((k < 0) | (k > top), 0.0, sign * np.round(of_naturals(top, k)))


def _holds(term: Term, known: dict[Term, Floats]) -> Floats:
    if not term.args:
        return known[term] if term in known else float(term.value)
    operands = [_holds(arg, known) for arg in term.args]
    if term.op in RELATIONS or term.op in ("and", "or"):
        return reduce(getattr(operator, f"__{term.op}__"), operands)
    return operation(term.op)(*operands)
