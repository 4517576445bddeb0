"""Vectors and matrices as nested lists."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from proofs_check.crosscheck.mpmath.arithmetic import NoValue, manageable, whole


def broadcast(function: Callable[..., Any], *values: Any) -> Any:
    for value in values:
        if isinstance(value, list):
            rows = ([v[k] if isinstance(v, list) else v for v in values] for k in range(len(value)))
            return [broadcast(function, *row) for row in rows]
    return function(*values)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def accumulated(function: Callable[[Any, Any], Any], values: list[Any]) -> Any:
    return reduce(lambda a, b: broadcast(lambda x, y: manageable(function(x, y)), a, b), values)


def contract(left: Any, right: Any) -> Any:
    """left @ right, as a combination of the rows of `right`."""
    if isinstance(left[0], list):
        return [contract(row, right) for row in left]
    return accumulated(
        operator.add, [broadcast(operator.mul, *pair) for pair in zip(left, right, strict=True)]
    )


def flipped(matrix: list[list[Any]]) -> list[list[Any]]:
    return [[row[j] for row in matrix] for j in range(len(matrix[0]))]


def entry_at(array: list[Any], index: Any) -> Any:
    if not 1 <= whole(index) <= len(array):
        raise NoValue
    return array[int(index) - 1]
