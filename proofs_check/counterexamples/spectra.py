"""Determinants, inverses and eigenvalues of small matrices, as formulas in their entries."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

from proofs_check.counterexamples.folding import fold, minus
from proofs_check.counterexamples.layout import TooManyCells
from proofs_check.terms.build import number
from proofs_check.terms.tree import Term

_MAX_DETERMINANT = 5
_Rows = list[list[Term]]


def _cofactor(matrix: _Rows, i: int, j: int) -> Term:
    minor = determinant([row[:j] + row[j + 1 :] for row in matrix[:i] + matrix[i + 1 :]])
    return fold("neg", minor) if (i + j) % 2 else minor


def determinant(matrix: _Rows) -> Term:
    if len(matrix) > _MAX_DETERMINANT:
        raise TooManyCells
    terms = (fold("mul", row[0], _cofactor(matrix, i, 0)) for i, row in enumerate(matrix))
    return fold("add", *terms) if matrix else number(1)


def _inverse(matrix: _Rows) -> _Rows:
    whole, size = determinant(matrix), range(len(matrix))
    return [[fold("div", _cofactor(matrix, j, i), whole) for j in size] for i in size]


def _least_eigenvalue(matrix: _Rows) -> Term:
    """By the formulas for a quadratic and for a cubic with three real roots."""
    size = len(matrix)
    if size > 3:
        raise TooManyCells
    if size == 1:
        return matrix[0][0]
    mean = fold("div", fold("add", *(row[k] for k, row in enumerate(matrix))), size)
    centred = [[minus(x, mean) if i == j else x for j, x in enumerate(row)] for i, row in enumerate(matrix)]
    squares = fold("add", *(fold("pow", x, 2) for row in centred for x in row))
    spread = fold("sqrt", fold("div", squares, 2 if size == 2 else 6))
    if size == 2:
        return minus(mean, spread)
    skew = fold("div", determinant(centred), fold("mul", -2, fold("pow", spread, 3)))
    angle = fold("div", fold("acos", fold("Max", -1, fold("Min", 1, skew))), 3)
    return fold("if", fold("gt", squares, 0), minus(mean, fold("mul", 2, spread, fold("cos", angle))), mean)


def _spectral_norm(matrix: _Rows) -> Term:
    lines = matrix if len(matrix) <= len(matrix[0]) else list(zip(*matrix, strict=True))
    if len(lines[0]) == 1:
        return fold("Abs", lines[0][0])
    gram = [[fold("neg", fold("add", *map(partial(fold, "mul"), u, v))) for v in lines] for u in lines]
    return fold("sqrt", fold("neg", _least_eigenvalue(gram)))


def _max_norm(vector: list[Term]) -> Term:
    magnitudes = [fold("Abs", x) for x in vector]
    return fold("Max", *magnitudes) if vector[1:] else magnitudes[0]


def definite(matrix: _Rows, relation: str) -> Term:
    """That the least eigenvalue is at least 0 (`ge`), or above it (`gt`), by Sylvester's criterion."""
    if len(matrix) > _MAX_DETERMINANT:
        raise TooManyCells
    places = range(len(matrix))
    leading = [tuple(places[: k + 1]) for k in places]
    chosen = leading if relation == "gt" else (c for k in places for c in combinations(places, k + 1))
    minors = (determinant([[matrix[i][j] for j in rows] for i in rows]) for rows in chosen)
    return fold("and", *(fold(relation, minor, 0) for minor in minors))


#: Each takes its one operand, written out.
OF_ARRAYS: dict[str, Callable[..., Any]] = {
    "det": determinant,
    "inverse": _inverse,
    "invertible": lambda matrix: fold("ne", determinant(matrix), 0),
    "eigmin": _least_eigenvalue,
    "norm 2": _spectral_norm,
    "norm oo": _max_norm,
}
