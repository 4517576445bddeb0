"""Truncated power series, whose coefficients give derivatives."""

from __future__ import annotations

from proofs_check.core.evaluation.numbers import ZERO, Number, Quantity, Undecided, apply, sign, value_at
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.templates import template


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
        derivative = "-(1/x)**2" if name == "reciprocal" else FUNCTIONS[name].derivative
        if not derivative:
            raise Undecided
        if not lower:
            return Series(self.level, [value])
        # f(s)' = f'(s) s'
        inner = Series(self.level, [k * c for k, c in enumerate(self.coefficients) if k])
        slope = inner.coefficients_of(value_at(template(derivative), Series(self.level, lower)) * inner)
        return Series(self.level, [value, *(c / k for k, c in enumerate(slope, 1))])
