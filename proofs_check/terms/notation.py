"""Notation that abbreviates other terms. Each node holds its meaning first, then what was written."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from proofs_check.errors import InputError
from proofs_check.terms.binding import expand, fresh, substitute
from proofs_check.terms.build import (
    ZERO,
    bind,
    conjunction,
    div,
    eq,
    gt,
    lt,
    make,
    mul,
    number,
    power,
    sub,
)
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms

MAX_ORDER = 12


def _indicator(event: Term) -> Term:
    return make("if", event, 1, 0)


def _array(entry: Callable[..., Term], sizes: tuple[Term, ...], *mentioned: Term) -> Term:
    indices = tuple(fresh(name, INTEGER, *sizes, *mentioned) for name in "ij"[: len(sizes)])
    return make("array", entry(*indices), *map(expand, sizes), bound=indices)


def _size(vector: Term) -> Term:
    if len(vector.shape) != 1:
        raise InputError(f"`{vector}` must be a vector here")
    return vector.shape[0]


def _norm(value: Term) -> Term:
    if len(value.shape) == 2:
        raise InputError(f"norm(`{value}`) is ambiguous for a matrix; write norm(A, 2) or norm(A, 'fro')")
    return make("sqrt", make("dot", value, value)) if value.shape else make("Abs", value)


def _norm_1(u: Term) -> Term:
    i = fresh("i", INTEGER, u)
    return bind("sum", i, make("Abs", make("index", u, i)), 1, _size(u))


def _eigmax(matrix: Term) -> Term:
    make("eigmin", matrix)  # so that a complaint is about what was written
    return make("neg", make("eigmin", make("neg", matrix)))


def _semidefinite(matrix: Term) -> Term:
    nonnegative = make("ge", make("eigmin", matrix), 0)
    return conjunction(eq(matrix, make("transpose", matrix)), nonnegative)


def _covariance(left: Term, right: Term, *known: Term) -> Term:
    if left.shape or right.shape:
        raise InputError(
            f"variances and covariances are of scalars, and `{left if left.shape else right}` is not"
        )

    def mean(value: Term) -> Term:
        return make("conditional" if known else "expectation", value, *known)

    centred = [sub(side, mean(side)) for side in (left, right)]
    return mean(power(centred[0], 2) if left is right else mul(*centred))


def _probability(event: Term, given: Term | None = None) -> Term:
    if given is not None:
        return div(_probability(conjunction(given, event)), _probability(given))
    return make("expectation", _indicator(event))


def _conditional_mean(value: Term, given: Term) -> Term:
    """The value need not be defined where the condition fails."""
    zero = _array(lambda *_: ZERO, value.shape) if value.shape else ZERO
    return div(make("expectation", make("if", given, value, zero)), _probability(given))


_CONDITIONED = ("Probability", "Expectation", "Variance", "Covariance")


def _given(name: str, known: Term, *values: Term) -> Term:
    if name in ("Probability", "Expectation"):
        return make("conditional", _indicator(*values) if name == "Probability" else values[0], known)
    return _covariance(values[0], values[-1], known)


def _isotropic(vector: Term, variance: Term) -> Term:
    """Jointly Gaussian entries with mean 0 and covariance `variance` times the identity."""
    size = _size(vector)
    covariance = make("expectation", _outer(vector, vector))
    return conjunction(
        make("gaussian", vector),
        eq(make("expectation", vector), ZERO),
        eq(covariance, mul(variance, _eye(size))),
    )


def _eye(size: Term) -> Term:
    return _array(lambda i, j: _indicator(eq(i, j)), (size, size))


def _outer(u: Term, v: Term) -> Term:
    return _array(lambda i, j: mul(make("index", u, i), make("index", v, j)), (_size(u), _size(v)), u, v)


def _diag(u: Term) -> Term:
    return _array(lambda i, j: mul(_indicator(eq(i, j)), make("index", u, i)), (_size(u),) * 2, u)


# name: (the numbers of arguments it takes, its meaning)
NOTATIONS: dict[str, tuple[tuple[int, ...], Callable[..., Term]]] = {
    "norm": ((1,), _norm),
    "norm 1": ((1,), _norm_1),
    "norm fro": ((1,), lambda a: make("sqrt", make("trace", make("matmul", make("transpose", a), a)))),
    "eigmax": ((1,), _eigmax),
    "PSD": ((1,), _semidefinite),
    "eye": ((1,), _eye),
    "ones": ((1,), lambda size: _array(lambda i: number(1), (size,))),
    "basis": ((2,), lambda k, size: _array(lambda i: _indicator(eq(i, k)), (size,), k)),
    "outer": ((2,), _outer),
    "diag": ((1,), _diag),
    "sign": ((1,), lambda x: make("if", gt(x, 0), 1, make("if", lt(x, 0), -1, 0))),
    "log": ((2,), lambda x, base: div(make("log", x), make("log", base))),
    "KroneckerDelta": ((2,), lambda i, j: _indicator(eq(i, j))),
    "Indicator": ((1,), _indicator),
    "Probability": ((1, 2), _probability),
    "Variance": ((1,), lambda x: _covariance(x, x)),
    "Covariance": ((2,), _covariance),
    "Expectation": ((2,), _conditional_mean),
    "IsotropicNormal": ((2,), _isotropic),
}


def notation(name: str, *args: Term) -> Term:
    if name in _CONDITIONED and args[1:] and args[-1].sort.kind == "algebra":
        if len(args) != 2 + (name == "Covariance"):
            raise InputError(f"{name} takes {1 + (name == 'Covariance')} argument(s) before `{args[-1]}`")
        return make("notation", _given(name, args[-1], *args[:-1]), *args, name=name)
    counts, meaning = NOTATIONS[name]
    if len(args) not in counts:
        raise InputError(f"{name} takes {' or '.join(map(str, counts))} argument(s), not {len(args)}")
    return make("notation", meaning(*args), *args, name=name)


def agreement(left: Term, right: Term, order: Term) -> Term:
    """`left == right + O(x**n)` as x -> 0: both are smooth at 0 and share their first n Taylor terms."""
    variable, exponent = order.args if order.op == "pow" else (order, number(1))
    whole = exponent.op == "number" and exponent.is_integer and 1 <= exponent.value <= MAX_ORDER
    if variable.op != "var" or variable.sort != REAL or not whole:
        raise InputError(
            f"O({order}) must be O(x**n) as a real x tends to 0, with n from 1 to {MAX_ORDER}; "
            "for growth, write O(g, (n, oo))"
        )
    slopes = [sub(left, right)]
    for _ in range(int(exponent.value)):
        slopes.append(bind("derivative", variable, slopes[-1], variable))
    *vanishing, last = (substitute(slope, {variable: ZERO}) for slope in slopes)
    # The last equation says only that the next derivative exists, which bounds the remainder.
    meaning = conjunction(*(eq(slope, ZERO) for slope in vanishing), eq(last, last))
    return make("notation", meaning, left, right, order, name="O")


def require_no_order(term: Term, values: Mapping[Term, Term]) -> None:
    """With another value for its variable, an O(...) would show one limit and mean another."""
    changed = {x for x, value in values.items() if value is not x}
    for part in subterms(term) if changed else ():
        if (part.op, part.name) == ("notation", "O"):
            for x in changed & part.args[3].free:
                raise InputError(f"`{x}` tends to 0 in `{part}`, so it cannot be given a value")
