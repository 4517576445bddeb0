"""Truncated power series, whose coefficients give derivatives."""

from __future__ import annotations

from collections.abc import Callable

from proofs_check.core.evaluation.numbers import ZERO, Number, Quantity, Undecided, apply, pi, sign

_DERIVATIVES: dict[str, Callable[[Number], Number]] = {
    "exp": lambda x: apply("exp", x),
    "log": lambda x: 1 / x,
    "sin": lambda x: apply("cos", x),
    "cos": lambda x: -apply("sin", x),
    "tan": lambda x: 1 + _square(apply("tan", x)),
    "atan": lambda x: 1 / (1 + x * x),
    "sinh": lambda x: apply("cosh", x),
    "cosh": lambda x: apply("sinh", x),
    "tanh": lambda x: 1 / _square(apply("cosh", x)),
    "asinh": lambda x: 1 / apply("sqrt", 1 + x * x),
    "erf": lambda x: 2 * apply("exp", -x * x) / apply("sqrt", pi()),
    "erfc": lambda x: -_DERIVATIVES["erf"](x),
    "reciprocal": lambda x: -_square(1 / x),
}


def _square(x: Number) -> Number:
    return x * x


class Series(Quantity):
    """A smooth function near a point, by its first Taylor coefficients."""

    def __init__(self, level: int, coefficients: list[Number]) -> None:
        self.level, self.coefficients = level, coefficients

    def coefficients_of(self, x: Number) -> list[Number]:
        if isinstance(x, Series) and x.level == self.level:
            return x.coefficients
        return [x] + [ZERO] * (len(self.coefficients) - 1)

    def plus(self, other: Number) -> Number:
        pairs = zip(self.coefficients, self.coefficients_of(other), strict=True)
        return Series(self.level, [a + b for a, b in pairs])

    def times(self, other: Number) -> Number:
        a, b = self.coefficients, self.coefficients_of(other)
        return Series(self.level, [sum((a[j] * b[k - j] for j in range(k + 1)), ZERO) for k in range(len(a))])

    def sign(self) -> int:
        """The sign near the point, if it is not 0 there."""
        if found := sign(self.coefficients[0]):
            return found
        raise Undecided

    def apply(self, name: str) -> Number:
        *lower, _ = self.coefficients
        value = apply(name, self.coefficients[0])
        if name == "floor":
            sign(self - value)  # Undecided at a jump.
            return value
        if not lower:
            return Series(self.level, [value])
        # f(s)' = f'(s) s'
        inner = Series(self.level, [k * c for k, c in enumerate(self.coefficients) if k])
        slope = inner.coefficients_of(_DERIVATIVES[name](Series(self.level, lower)) * inner)
        return Series(self.level, [value, *(c / k for k, c in enumerate(slope, 1))])
