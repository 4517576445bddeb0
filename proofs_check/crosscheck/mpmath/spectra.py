"""Eigenvalues, by mpmath's QL iteration."""

from __future__ import annotations

from typing import Any

from mpmath import mp

from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, Inexact, inexact

_MAX_SIZE = 12


def eigenvalues(symmetric: list[list[Any]]) -> list[Any]:
    """In rising order. None moves by more than the sum of the entries' errors (Weyl)."""
    if len(symmetric) == 1:
        return symmetric[0]
    if len(symmetric) > _MAX_SIZE:
        raise CannotTell
    rows = [list(map(inexact, row)) for row in symmetric]
    error = sum(x.error for row in rows for x in row)
    with mp.extraprec(30):
        found = mp.eigsy(mp.matrix([[x.value for x in row] for row in rows]), eigvals_only=True)
    return [Inexact(+value, error) for value in sorted(found)]
