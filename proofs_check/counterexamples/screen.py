"""Ground terms in floating point, at many points at once. This only suggests where to look.

A formula's value is its margin, from -1 to 1 and positive where it holds. An undefined value is NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import numpy as np

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined, ball_of
from proofs_check.counterexamples.folding import is_opaque
from proofs_check.floating import CONSTANTS, OPERATIONS, Floats, as_float, operation
from proofs_check.operators import RELATIONS
from proofs_check.terms.build import number
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term

#: Sides that agree this closely count as equal.
TIE = 1e-11
_OPAQUE_SECONDS = 0.1


def _both(a: Floats, b: Floats) -> Floats:
    return np.where(a <= 0, np.fmin(a, b), np.minimum(a, b))


_LOGIC: dict[str, Callable[..., Floats]] = {
    "if": lambda test, then, otherwise: np.where(test > 0, then, otherwise + 0 * test),
    "not": np.negative,
    "and": lambda *parts: reduce(_both, parts, np.float64(1)),
    "or": lambda *parts: reduce(np.fmax, parts, np.float64(np.nan if parts else -1)),
}


def evaluate(nodes: list[Term], known: dict[Term, Floats]) -> None:
    """Adds the values of the nodes, which come operands first, to those that are known."""
    for node in nodes:
        op = node.op
        if op == "number":
            known[node] = np.float64(as_float(node.value))
        elif op in RELATIONS:
            known[node] = _margin(node, known)
        elif op in OPERATIONS or op in _LOGIC:
            known[node] = (_LOGIC.get(op) or operation(op))(*[known[arg] for arg in node.args])
        elif op in CONSTANTS:
            known[node] = CONSTANTS[op]
        elif is_opaque(node):
            known[node] = _by_the_core(node, known)


def excess(relation: Term, known: dict[Term, Floats]) -> Floats:
    """By how much the relation holds."""
    difference = known[relation.args[0]] - known[relation.args[1]]
    if relation.op in ("eq", "ne"):
        return np.abs(difference) if relation.op == "ne" else -np.abs(difference)
    return difference if relation.op in ("gt", "ge") else -difference


def _margin(relation: Term, known: dict[Term, Floats]) -> Floats:
    scale = 1e-300
    for side in relation.args:
        for part in side.args if side.op == "add" and len(side.args) <= 12 else [side]:
            scale = scale + np.abs(known[part])
    return excess(relation, known) / scale + (TIE if relation.op in ("le", "ge", "eq") else -TIE)


def _by_the_core(node: Term, known: dict[Term, Floats]) -> Floats:
    cells = [variable for variable in node.free if not variable.random]
    columns = np.stack(np.broadcast_arrays(0.0, *(known[cell] for cell in cells)), axis=-1)[..., 1:]
    budget = Budget(_OPAQUE_SECONDS)

    def at(values: Floats) -> float:
        if budget.spent or not np.isfinite(values).all():
            return math.nan
        point = Point({cell: number(Fraction(x)) for cell, x in zip(cells, values, strict=True)})
        try:
            found = refined(lambda: Evaluator(point, budget).value(node), (128,))
            return (1.0 if found else -1.0) if isinstance(found, bool) else float(ball_of(found))
        except (Undecided, Undefined):
            return math.nan

    return np.array([at(columns[index]) for index in np.ndindex(columns.shape[:-1])]).reshape(
        columns.shape[:-1]
    )
