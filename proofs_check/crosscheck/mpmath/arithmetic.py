"""Fractions, and mpmath numbers that carry an estimate of their error."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mpmath import mp

from proofs_check.terms.point import Root

#: A difference is believed only if it is this many times its estimated error.
SAFETY = 1000
MAX_FACTORIAL = 2_000
_MAX_BITS = 20_000
# mpmath needs as many extra bits for exp(x) or sin(x) as x has before its point.
_MAX_MAGNITUDE = 4_000


class NoValue(Exception):
    """The term is undefined."""


class CannotTell(Exception):
    """The term is beyond this evaluator."""


class Unclear(CannotTell):
    """It may not be, with more digits."""


class Arithmetic:
    """The operators that follow from addition, multiplication and `reciprocal`."""

    def __add__(self, other: Any) -> Any:
        raise NotImplementedError

    def __mul__(self, other: Any) -> Any:
        raise NotImplementedError

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return Fraction(0) if other is self else self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * power(other, -1)

    def __rtruediv__(self, other: Any) -> Any:
        return power(self, -1) * other


class Inexact(Arithmetic):
    def __init__(self, value: Any, error: Any = 0) -> None:
        self.value, self.error = value, error + mp.ldexp(abs(value), 2 - mp.prec)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Inexact | Fraction | int):
            return NotImplemented
        if other == 0:
            return self
        y = inexact(other)
        return Inexact(self.value + y.value, self.error + y.error)

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Inexact | Fraction | int):
            return NotImplemented
        if other in (0, 1):
            return self if other else Fraction(0)
        y = inexact(other)
        return Inexact(
            self.value * y.value, self.error * (abs(y.value) + y.error) + y.error * abs(self.value)
        )


def inexact(x: Any) -> Inexact:
    if isinstance(x, Fraction | int):
        return Inexact(mp.mpf(x.numerator) / x.denominator)
    if not isinstance(x, Inexact):
        raise CannotTell
    return x


def height(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def manageable(x: Any) -> Any:
    return inexact(x) if isinstance(x, Fraction) and height(x) > _MAX_BITS else x


def clear_sign(x: Any) -> int | None:
    """None if the number is too near 0 to say."""
    if isinstance(x, Fraction | int):
        return (x > 0) - (x < 0)
    x = inexact(x)
    return int(mp.sign(x.value)) if abs(x.value) > SAFETY * x.error else None


def smooth(function: Callable[[Any], Any], argument: Any, *, relative: bool = False) -> Any:
    """The error is found by moving the argument, whose own error must be small, absolutely or relatively."""
    x = inexact(argument)
    if not relative and mp.mag(x.value) > _MAX_MAGNITUDE:
        raise CannotTell
    if SAFETY * x.error > (abs(x.value) if relative else 1):
        raise Unclear
    try:
        value = function(x.value)
        if not x.error and mp.isint(value):
            return Fraction(int(value))
        error = max(abs(function(x.value + step) - value) for step in (x.error, -x.error))
        # Rounding can take an argument just past the end of a domain, where the value is complex.
        return Inexact(mp.re(value), error + abs(mp.im(value)))
    except (OverflowError, ValueError, ZeroDivisionError):
        raise CannotTell from None


def logarithm(x: Any) -> Any:
    return Fraction(0) if x == 1 else smooth(mp.log, x, relative=True)


def power(base: Any, exponent: Any) -> Any:
    """For a positive base, or an `int` exponent that is allowed."""
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        exponent = int(exponent)
    rational = isinstance(base, Fraction | int)
    if not isinstance(exponent, int):
        if isinstance(exponent, Fraction) and exponent.denominator == 2:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator)) if rational else None
            exact = root is not None and root * root == base
            return power(root if exact else smooth(mp.sqrt, base, relative=True), exponent.numerator)
        return smooth(mp.exp, exponent * logarithm(base))
    if exponent in (0, 1):
        return base if exponent else Fraction(1)
    if base in (0, 1, -1):
        return Fraction(base if exponent % 2 else abs(base))
    if rational and height(base) * abs(exponent) <= _MAX_BITS:
        return Fraction(base) ** exponent
    if 0 < exponent <= 16:
        half = power(base, exponent // 2)
        return half * half * power(base, exponent % 2)
    if exponent.bit_length() > _MAX_MAGNITUDE:
        raise CannotTell
    x = inexact(base)
    if SAFETY * abs(exponent) * x.error > abs(x.value):
        raise Unclear
    return smooth(lambda value: value**exponent, x, relative=True)


def whole(x: Any) -> int:
    if not isinstance(x, Fraction | int) or x.denominator != 1:
        raise CannotTell
    return int(x)


def binomial(n: int, k: int) -> Any:
    if k < 0 or 0 <= n < k:
        return Fraction(0)
    k = min(k, n - k) if n >= 0 else k
    if k > MAX_FACTORIAL:
        top = n if n >= 0 else k - n - 1
        above, *below = (smooth(mp.factorial, x) for x in (top, k, top - k))
        return above / math.prod(below) * (-1 if n < 0 and k % 2 else 1)
    return manageable(Fraction(math.prod(range(n - k + 1, n + 1)) // math.factorial(k)))


def real_root(root: Root) -> Inexact:
    try:
        found, error = mp.polyroots(root.coefficients[::-1], maxsteps=400, extraprec=mp.prec, error=True)
        return Inexact(sorted(x for x in found if not mp.im(x))[root.index], error)
    except (mp.NoConvergence, IndexError):
        raise CannotTell from None
