"""Numbers that are exact while they can be, and rigorous balls after that.

A function here expects an argument inside its domain; the evaluator checks that first.
"""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Callable
from math import prod
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz, fmpz_poly

from proofs_check.core.evaluation.identities import Sum, is_zero
from proofs_check.core.evaluation.scalars import integer_in
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.templates import template
from proofs_check.terms.tree import Term

#: Larger rationals become balls. FLINT ends the process when a power does not fit in memory.
MAX_BITS = 40_000
#: With longer coefficients, FLINT may take minutes to tell close roots apart.
MAX_ROOT_BITS = 1_000

Number: TypeAlias = "fmpq | Quantity"
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)


class Undefined(Exception):
    """`term` certainly has no value. A cause that prints a term is dear, and is worded only if it is read."""

    def __init__(self, term: Term, cause: str | Callable[[], str]) -> None:
        super().__init__()
        self.term, self._cause = term, cause

    @property
    def cause(self) -> str:
        return self._cause if isinstance(self._cause, str) else self._cause()

    def __str__(self) -> str:
        return self.cause


class Undecided(Exception):
    """The value could not be found. This is no evidence of anything."""


class Imprecise(Undecided):
    """More precision may find it."""


class Quantity:
    """A number that is not a plain rational. One of a lower `level` is a constant to it.

    It is no ABC, as `isinstance` would then take as long as the arithmetic.
    """

    level = 0

    @abstractmethod
    def plus(self, other: Number) -> Number: ...

    @abstractmethod
    def times(self, other: Number) -> Number: ...

    @abstractmethod
    def sign(self) -> int: ...

    @abstractmethod
    def apply(self, name: str) -> Number:
        """One of the smooth functions of one argument, `reciprocal`, or `floor`."""

    def __add__(self, other: Any) -> Number:
        if isinstance(other, Quantity):
            return other.plus(self) if other.level > self.level else self.plus(other)
        return self.plus(fmpq(other)) if other else self

    def __mul__(self, other: Any) -> Number:
        if isinstance(other, Quantity):
            return other.times(self) if other.level > self.level else self.times(other)
        return self if other == 1 else self.times(fmpq(other)) if other else ZERO

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self.times(-ONE)

    def __sub__(self, other: Number | int) -> Number:
        return ZERO if other is self else self + -other

    def __rsub__(self, other: Number | int) -> Number:
        return -self + other

    def __truediv__(self, other: Any) -> Number:
        return self * apply("reciprocal", other if isinstance(other, Quantity) else fmpq(other))

    def __rtruediv__(self, other: Number | int) -> Number:
        return self.apply("reciprocal") * other


class Real(Quantity):
    """A ball, with the operation that made it, from which an exact tie can be recognised."""

    def __init__(self, ball: arb, op: str, *operands: Any) -> None:
        self.ball, self.op, self.operands = ball, op, operands
        self.expansion: Sum | None = None

    def plus(self, other: Number) -> Number:
        return Real(self.ball + ball_of(other), "add", self, other)

    def times(self, other: Number) -> Number:
        return Real(self.ball * ball_of(other), "mul", self, other)

    def sign(self) -> int:
        if self.ball > 0 or self.ball < 0:
            return 1 if self.ball > 0 else -1
        if self.ball.is_zero() or is_zero(self):
            return 0
        raise Imprecise

    def apply(self, name: str) -> Number:
        if name == "reciprocal":
            return Real(1 / self.ball, "pow", self, -ONE)
        if name == "floor":
            if not (self.ball.rad() < 0.25 and abs(self.ball) < arb(2) ** MAX_BITS):
                raise Imprecise
            nearest = fmpq(integer_in((self.ball + 0.5).mid().floor().mid()))
            if not abs(self.ball - nearest) < 1:
                raise Imprecise
            return nearest - (sign(self - nearest) < 0)
        return Real(FUNCTIONS[name].ball(self.ball), name, self)


def ball_of(x: Number) -> arb:
    if isinstance(x, fmpq):
        return arb(x)
    if isinstance(x, Real):
        return x.ball
    raise Undecided


def bounded(x: Number) -> Number:
    return Real(arb(x), "opaque", x) if isinstance(x, fmpq) and x.height_bits() > MAX_BITS else x


def pi() -> Number:
    return Real(arb.pi(), "pi")


def real_roots(coefficients: tuple[int, ...]) -> list[arb]:
    """Disjoint balls in increasing order, for a polynomial without repeated roots."""
    if max(c.bit_length() for c in coefficients) > MAX_ROOT_BITS:
        raise Undecided
    roots: Any = fmpz_poly(list(coefficients)).complex_roots()
    if len(roots) != len(coefficients) - 1:
        raise Undecided
    return sorted((root.real for root, _ in roots if root.imag.is_zero()), key=arb.mid)


def real_root(coefficients: tuple[int, ...], index: int) -> Number:
    if len(coefficients) < 2 or not coefficients[0] or not 0 <= index < len(real := real_roots(coefficients)):
        raise Undecided
    return Real(real[index], "root", coefficients, index)


def sign(x: Number) -> int:
    return x.sign() if isinstance(x, Quantity) else (x > 0) - (x < 0)


def apply(name: str, x: Number) -> Number:
    if name == "sqrt":
        return power(x, HALF)
    if isinstance(x, Quantity):
        return x.apply(name)
    if name in ("reciprocal", "floor"):
        return 1 / x if name == "reciprocal" else fmpq(x.floor())
    exact = FUNCTIONS[name].exact(int(x.p)) if x.q == 1 else None
    if exact is None:
        return Real(FUNCTIONS[name].ball(arb(x)), name, x)
    return value_at(template(exact), x) if isinstance(exact, str) else fmpq(exact)


def value_at(formula: Term, x: Number) -> Number:
    """Of an expression from a record, which is defined there."""
    op, args = formula.op, [value_at(arg, x) for arg in formula.args]
    if op in ("var", "pi", "number"):
        return x if op == "var" else pi() if op == "pi" else fmpq(*formula.value.as_integer_ratio())
    value: Number = _ARITHMETIC[op](*args) if op in _ARITHMETIC else apply(op, *args)
    return value


def whole(x: Number) -> int | None:
    """`x` as an integer, or None if it is certainly not one."""
    below = apply("floor", x)
    if not isinstance(below, fmpq) or (isinstance(x, Quantity) and x.level):
        raise Undecided
    return None if sign(x - below) else int(below.p)


def power(base: Number, exponent: Number) -> Number:
    """The base is positive, unless the exponent is a plain integer; then it is not 0 if that is negative."""
    if isinstance(exponent, fmpq):
        if exponent.q == 1:
            return _whole_power(base, int(exponent.p))
        if isinstance(base, fmpq) and exponent.q < 1000:
            root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
            if root ** int(exponent.q) == base:
                return _whole_power(root, int(exponent.p))
        if isinstance(base, fmpq | Real):
            ball = ball_of(base)
            return Real(ball.sqrt() if exponent == HALF else ball ** arb(exponent), "pow", base, exponent)
    return apply("exp", exponent * apply("log", base))


def _whole_power(base: Number, n: int) -> Number:
    if n in (0, 1):
        return base if n else ONE
    if isinstance(base, fmpq):
        if base in (0, 1, -1):
            return base if n % 2 else abs(base)
        if base.height_bits() * abs(n) <= MAX_BITS:
            return base**n
    if isinstance(base, fmpq | Real):
        ball = ball_of(base)
        if n.bit_length() > 4096:
            raise Undecided
        # Arb's power of a ball that holds 0 is not a number.
        return Real(ball * ball if n == 2 else ball**n, "pow", base, fmpq(n))
    if abs(n) > 64:
        raise Undecided
    if n < 0:
        return _whole_power(base.apply("reciprocal"), -n)
    half = _whole_power(base, n // 2)
    return half * half * (base if n % 2 else ONE)


def binomial(n: int, k: int) -> Number:
    """n (n - 1) ... (n - k + 1) / k!, and 0 if k < 0."""
    if k < 0 or 0 <= n < k:
        return ZERO
    if n < 0:
        return binomial(k - n - 1, k) * (-1 if k % 2 else 1)
    k = min(k, n - k)
    if k * n.bit_length() <= MAX_BITS:
        return fmpq(fmpz(n - k + 1).rising(k), fmpz.fac_ui(fmpz(k)))
    above, *below = (apply("factorial", fmpq(m)) for m in (n, k, n - k))
    return above / prod(below)


_ARITHMETIC: dict[str, Any] = {
    "add": lambda *terms: sum(terms, ZERO),
    "mul": lambda *factors: prod(factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": power,
}
