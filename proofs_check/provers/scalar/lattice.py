"""Finding one argument of exp, log or sin as a rational combination of others."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import TypeVar

from proofs_check.terms.tree import Term

Vector = Mapping[Hashable, Fraction]
_Key = TypeVar("_Key")


def _minus(a: Mapping[_Key, Fraction], factor: Fraction, b: Mapping[_Key, Fraction]) -> dict[_Key, Fraction]:
    result = {key: a.get(key, 0) - factor * b.get(key, 0) for key in (*a, *b)}
    return {key: value for key, value in result.items() if value}


class Span:
    """Independent vectors, each named by a term, in echelon form."""

    def __init__(self) -> None:
        self._rows: list[tuple[Vector, dict[Term, Fraction]]] = []

    def _reduce(self, vector: Vector) -> tuple[Vector, dict[Term, Fraction]]:
        combination: dict[Term, Fraction] = {}
        for row, made_of in self._rows:
            pivot = next(iter(row))
            if pivot in vector:
                factor = vector[pivot] / row[pivot]
                vector, combination = _minus(vector, factor, row), _minus(combination, -factor, made_of)
        return vector, combination

    def express(self, vector: Vector) -> dict[Term, Fraction] | None:
        rest, combination = self._reduce(vector)
        return None if rest else combination

    def add(self, name: Term, vector: Vector) -> None:
        rest, combination = self._reduce(vector)
        if rest:
            self._rows.append((rest, _minus({name: Fraction(1)}, Fraction(1), combination)))
