"""The operations that need only their operands' values, each with its domain.

A vector is a list of numbers, and a matrix a list of rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

from flint import fmpq

from proofs_check.core.evaluation import numbers
from proofs_check.core.evaluation.numbers import (
    ONE,
    ZERO,
    Number,
    Undecided,
    Undefined,
    apply,
    bounded,
    sign,
    value_at,
    whole,
)
from proofs_check.core.evaluation.spectra import determinant, least_eigenvalue, square_root
from proofs_check.operators import RELATIONS, UNARY_FUNCTIONS
from proofs_check.operators.records import EVERYWHERE
from proofs_check.terms.build import disjunction, var
from proofs_check.terms.templates import X, filled, template
from proofs_check.terms.tree import Term


def entrywise(operation: Callable[..., Any], *operands: Any) -> Any:
    for operand in operands:
        if isinstance(operand, list):
            rows = (x if isinstance(x, list) else [x] * len(operand) for x in operands)
            return [entrywise(operation, *entries) for entries in zip(*rows, strict=True)]
    return operation(*operands)


def entries(value: Any) -> list[Number]:
    return [entry for part in value for entry in entries(part)] if isinstance(value, list) else [value]


@lru_cache(maxsize=1 << 12)
def rational(number: Term) -> fmpq:
    return fmpq(*number.value.as_integer_ratio())


def total(terms: Iterable[Number]) -> Number:
    result: Number = ZERO
    for term in terms:
        result = bounded(result + term)
    return result


def product(factors: Iterable[Number]) -> Number:
    result: Number = ONE
    for factor in factors:
        result = bounded(result * factor)
    return result


def integer(x: Number) -> int:
    if (found := int(x.p) if isinstance(x, fmpq) and x.q == 1 else whole(x)) is None:
        raise Undecided
    return found


def equal(left: Any, right: Any) -> bool:
    """One entry that certainly differs settles it, whatever is known of the others."""
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        return bool(left == right)
    doubt = None
    for difference in entries(entrywise(lambda a, b: a - b, left, right)):
        try:
            if sign(difference):
                return False
        except Undecided as undecided:
            doubt = undecided
    if doubt:
        raise doubt
    return True


def matmul(left: Any, right: Any) -> Any:
    if isinstance(left[0], list):
        return [matmul(row, right) for row in left]
    if isinstance(right[0], list):
        return [matmul(left, column) for column in transpose(right)]
    return total(a * b for a, b in zip(left, right, strict=True))


def transpose(matrix: list[list[Number]]) -> list[list[Number]]:
    return [list(column) for column in zip(*matrix, strict=True)]


def identity(size: int) -> list[list[Number]]:
    return [[ONE if i == j else ZERO for j in range(size)] for i in range(size)]


def inverse(matrix: list[list[Number]]) -> list[list[Number]] | None:
    """By Gauss-Jordan elimination. None if the matrix is singular."""
    size = len(matrix)
    rows = [row + unit for row, unit in zip(matrix, identity(size), strict=True)]
    for k in range(size):
        found = next((i for i in range(k, size) if sign(rows[i][k])), None)
        if found is None:
            return None
        rows[k], rows[found] = rows[found], rows[k]
        pivot = [entry / rows[k][k] for entry in rows[k]]
        rows = [[bounded(a - row[k] * b) for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[size:] for row in rows]


def _require(condition: object, term: Term, cause: str) -> None:
    if not condition:
        raise Undefined(term, cause)


def _divide(term: Term, a: Number, b: Number) -> Number:
    _require(sign(b), term, "its divisor is 0")
    return bounded(a / b)


def _power(term: Term, base: Number, exponent: Number) -> Number:
    if isinstance(exponent, fmpq) and exponent.q == 1 and exponent >= 0:
        return numbers.power(base, exponent)
    side = sign(base)
    if side == 0:
        direction = sign(exponent)
        _require(direction >= 0, term, "it is a negative power of 0")
        return ZERO if direction else ONE
    if side < 0:
        count = whole(exponent)
        _require(count is not None, term, "its base is negative and its exponent is not an integer")
        exponent = fmpq(count or 0)
    return numbers.power(base, exponent)


def _function(term: Term, x: Number) -> Number:
    name = term.op
    if name == "Abs":
        return x * sign(x)
    if name == "ceiling":
        return -apply("floor", -x)
    domain = UNARY_FUNCTIONS[name].domain
    return apply(name, x if domain == EVERYWHERE else _inside(term, template(domain), x))


def _inside(term: Term, condition: Term, x: Number) -> Number:
    """`x`, if it meets the condition; at an end of the domain, that end exactly."""
    if condition.op == "and":
        return reduce(lambda found, part: _inside(term, part, found), condition.args, x)
    if condition.op == "or":
        with suppress(Undefined):
            return _inside(term, condition.args[0], x)
        return _inside(term, disjunction(*condition.args[1:]), x)
    left, right = (value_at(side, x) for side in condition.args)
    side = sign(left - right)
    if side not in RELATIONS[condition.op].holds_at:
        entry = var("each entry") if term.shape else term.args[0]
        raise Undefined(term, lambda: f"it needs {filled(UNARY_FUNCTIONS[term.op].domain, entry)}")
    return x if side or X not in condition.args else right if condition.args[0] is X else left


def _extreme(term: Term, best: Number, *others: Number) -> Number:
    for other in others:
        if sign(other - best) == (1 if term.op == "Max" else -1):
            best = other
    return best


def _invert(term: Term, matrix: Any) -> Any:
    found = inverse(matrix)
    _require(found, term, "the matrix is singular")
    return found


def _eigmin(term: Term, matrix: Any) -> Number:
    _require(equal(matrix, transpose(matrix)), term, "the matrix is not symmetric")
    return least_eigenvalue(matrix)


def _spectral_norm(_: Term, matrix: Any) -> Number:
    wide = matrix if len(matrix) <= len(matrix[0]) else transpose(matrix)
    return square_root(-least_eigenvalue(entrywise(lambda x: -x, matmul(wide, transpose(wide)))))


def _max_norm(_: Term, vector: list[Number]) -> Number:
    return reduce(lambda a, b: b if sign(b - a) > 0 else a, (x * sign(x) for x in vector))


def _index(term: Term, base: Any, *indices: Number) -> Any:
    if callable(base):
        return base(*indices)
    for position in map(integer, indices):
        if not 1 <= position <= len(base):
            raise Undefined(term, f"an index is outside 1..{len(base)}")
        base = base[position - 1]
    return base


def _relate(term: Term, left: Any, right: Any) -> bool:
    if term.op in ("eq", "ne"):
        return equal(left, right) == (term.op == "eq")
    return sign(left - right) in RELATIONS[term.op].holds_at


#: Called with the term and its operands. Those in ENTRYWISE are given one entry of each array at a time.
ENTRYWISE: dict[str, Callable[..., Number]] = {
    **dict.fromkeys(UNARY_FUNCTIONS, _function),
    "add": lambda _, *terms: total(terms),
    "mul": lambda _, *factors: product(factors),
    "neg": lambda _, x: -x,
    "div": _divide,
    "pow": _power,
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(RELATIONS, _relate),
    **dict.fromkeys(("Min", "Max"), _extreme),
    **dict.fromkeys(("index", "apply"), _index),
    **dict.fromkeys(("dot", "matmul"), lambda _, left, right: matmul(left, right)),
    "pi": lambda _: numbers.pi(),
    "E": lambda _: apply("exp", ONE),
    "not": lambda _, truth: not truth,
    "binomial": lambda _, n, k: numbers.binomial(integer(n), integer(k)),
    "transpose": lambda _, matrix: transpose(matrix),
    "trace": lambda _, matrix: total(row[k] for k, row in enumerate(matrix)),
    "det": lambda _, matrix: determinant(matrix),
    "eigmin": _eigmin,
    "norm 2": _spectral_norm,
    "norm oo": _max_norm,
    "inverse": _invert,
    "invertible": lambda _, matrix: inverse(matrix) is not None,
}
