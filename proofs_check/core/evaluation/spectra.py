"""Determinants and least eigenvalues of matrices, given as lists of rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flint import fmpq, fmpq_mat

from proofs_check.core.evaluation.numbers import (
    ZERO,
    Number,
    Real,
    Undecided,
    apply,
    bounded,
    real_root,
    sign,
)

_MAX_SIZE, _MAX_BITS, _MAX_EXPANDED = 40, 2_000, 5
_Rows = list[list[Number]]


def determinant(matrix: _Rows) -> Number:
    if (exact := _rational(matrix)) is not None:
        return bounded(exact.det())
    if len(matrix) > _MAX_EXPANDED:
        raise Undecided
    if len(matrix) == 1:
        return matrix[0][0]
    # By minors, which needs no pivot, and so no sign of a random or a varying entry.
    value: Number = ZERO
    for k, row in enumerate(matrix):
        minor = determinant([other[1:] for other in matrix[:k] + matrix[k + 1 :]])
        value = bounded(value + row[0] * minor * (-1) ** k)
    return value


def least_eigenvalue(symmetric: _Rows) -> Number:
    if len(symmetric) == 1:
        return symmetric[0][0]
    if (exact := _rational(symmetric)) is not None:
        least, *others = _least_roots(exact.charpoly())
        for other in others:
            least = other if sign(other - least) < 0 else least
        return least
    if len(symmetric) > 2 or not all(isinstance(x, fmpq | Real) for row in symmetric for x in row):
        raise Undecided
    (a, b), (_, c) = symmetric
    return (a + c - square_root((a - c) * (a - c) + b * b * 4)) / 2


def square_root(square: Number) -> Number:
    return apply("sqrt", square) if sign(square) else ZERO


def _least_roots(characteristic: Any) -> Iterator[Number]:
    """One for each irreducible factor. All the roots are real, and no two factors share one."""
    for factor, _ in characteristic.factor()[1]:
        monic = (factor / factor.leading_coefficient()).coeffs()
        if len(monic) == 2:
            yield -monic[0]
        elif len(monic) == 3:
            yield (square_root(monic[1] ** 2 - 4 * monic[0]) + monic[1]) / -2
        else:
            yield real_root(tuple(map(int, factor.numer().coeffs())), 0)


def _rational(matrix: _Rows) -> Any:
    small = all(isinstance(x, fmpq) and x.height_bits() <= _MAX_BITS for row in matrix for x in row)
    return fmpq_mat(matrix) if small and len(matrix) <= _MAX_SIZE else None  # type: ignore[arg-type]
