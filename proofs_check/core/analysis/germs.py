"""Asymptotic expansions as t tends to infinity, over the powers, logarithms and exponentials of t.

A monomial is exp(c1*b1 + c2*b2 + ...), where each base b tends to infinity, and outgrows the next. A base
is a monomial, or an integer k for the k-fold logarithm of t. So t is exp(1*log t), and two monomials are
either one function, or their quotient tends to 0 or to infinity.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from math import factorial
from typing import Any, NamedTuple, TypeAlias

from proofs_check.core.analysis.constants import Constants, rational
from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.sequent import Rejected, require

Monomial: TypeAlias = tuple[tuple[Any, Ratio], ...]
UNIT: Monomial = ()


class Inconclusive(Rejected):
    """What is wanted is hidden in an error term. More terms may show it."""


class Germ(NamedTuple):
    """The sum of the terms, the largest first, plus O(error). A coefficient may be 0 without showing it."""

    terms: tuple[tuple[Monomial, Ratio], ...] = ()
    error: Monomial | None = None

    @property
    def bound(self) -> Monomial | None:
        """It is O of this; with None, it is eventually 0."""
        return self.terms[0][0] if self.terms else self.error


class GermAlgebra:
    """Each result keeps `length` terms."""

    def __init__(self, constants: Constants, length: int) -> None:
        self.constants, self.length = constants, length
        self.one = self.constant(constants(1))

    def logarithm(self, depth: int) -> Monomial:
        """The logarithm of t, taken so many times."""
        return ((depth + 1, self.constants(1)),)

    def compare(self, a: Monomial | int, b: Monomial | int) -> int:
        if a is b or (isinstance(a, int) and isinstance(b, int)):
            return 0 if a is b else (a < b) - (a > b)  # type: ignore[operator]
        return self.leading_base(self.product(self._monomial(a), self.raised(self._monomial(b), -1)))[1]

    def leading_base(self, monomial: Monomial) -> tuple[Any, int]:
        """The base that decides how it grows, and 1 if it does, -1 if it tends to 0, or 0."""
        signs = ((base, self.constants.sign(c)) for base, c in monomial)
        return next(((base, sign) for base, sign in signs if sign), (None, 0))

    def _monomial(self, base: Monomial | int) -> Monomial:
        return self.logarithm(base) if isinstance(base, int) else base

    def product(self, a: Monomial, b: Monomial) -> Monomial:
        """It merges two sorted sums, so it also adds the terms of germs."""
        merged, i, j = [], 0, 0
        while i < len(a) and j < len(b):
            order = self.compare(a[i][0], b[j][0])
            key, c = a[i] if order > 0 else b[j] if order < 0 else (a[i][0], a[i][1] + b[j][1])
            merged += [(key, c)] if c.top else []
            i, j = i + (order >= 0), j + (order <= 0)
        return (*merged, *a[i:], *b[j:])

    def raised(self, monomial: Monomial, exponent: Ratio | int) -> Monomial:
        times = self.constants(exponent) if isinstance(exponent, int) else exponent
        return tuple((base, c * times) for base, c in monomial) if times.top else UNIT

    def constant(self, c: Ratio | Fraction | int, monomial: Monomial = UNIT) -> Germ:
        value = c if isinstance(c, Ratio) else self.constants(c)
        return Germ(((monomial, value),) if value.top else ())

    def add(self, *germs: Germ) -> Germ:
        terms: Monomial = reduce(self.product, (germ.terms for germ in germs), UNIT)
        errors = [germ.error for germ in germs if germ.error is not None]
        errors += [monomial for monomial, _ in terms[self.length : self.length + 1]]
        if not errors:
            return Germ(terms)
        error = reduce(lambda a, b: a if self.compare(a, b) >= 0 else b, errors)
        return Germ(tuple(term for term in terms[: self.length] if self.compare(term[0], error) > 0), error)

    def scaled(self, germ: Germ, c: Ratio | Fraction | int, monomial: Monomial = UNIT) -> Germ:
        value = c if isinstance(c, Ratio) else self.constants(c)
        if not value.top:
            return Germ()
        terms = tuple((self.product(own, monomial), coefficient * value) for own, coefficient in germ.terms)
        return Germ(terms, None if germ.error is None else self.product(germ.error, monomial))

    def subtract(self, a: Germ, b: Germ) -> Germ:
        return self.add(a, self.scaled(b, -1))

    def multiply(self, *germs: Germ) -> Germ:
        def times(a: Germ, b: Germ) -> Germ:
            rest = [] if a.error is None or b.bound is None else [Germ((), self.product(a.error, b.bound))]
            return self.add(*(self.scaled(b, c, monomial) for monomial, c in a.terms), *rest)

        return reduce(times, germs) if germs else self.one

    def trimmed(self, germ: Germ) -> Germ:
        """With a first coefficient that is not 0, or with no terms if it is eventually 0."""
        for k, (_, c) in enumerate(germ.terms):
            if self.constants.sign(c):
                return Germ(germ.terms[k:], germ.error)
        if germ.error is not None:
            raise Inconclusive("all known terms cancel")
        return Germ()

    def sign(self, germ: Germ) -> int:
        """Its eventual sign."""
        terms = self.trimmed(germ).terms
        return self.constants.sign(terms[0][1]) if terms else 0

    def parts(self, germ: Germ) -> tuple[Germ, Ratio, Germ]:
        """What tends to infinity, the constant, and what tends to 0."""
        if germ.error is not None and self.compare(germ.error, UNIT) >= 0:
            raise Inconclusive("the error does not tend to 0")
        sizes = [(term, self.compare(term[0], UNIT)) for term in germ.terms]
        large, level, small = (tuple(term for term, size in sizes if size == k) for k in (1, 0, -1))
        return Germ(large), level[0][1] if level else self.constants(0), Germ(small, germ.error)

    def escape(self, germ: Germ) -> int:
        """1 or -1 if it tends to that infinity, and 0 if it is bounded."""
        for monomial, c in germ.terms:
            if self.compare(monomial, UNIT) > 0 and (sign := self.constants.sign(c)):
                return sign
        if germ.error is not None and self.compare(germ.error, UNIT) > 0:
            raise Inconclusive("the error is not bounded")
        return 0

    def series(self, coefficients: Iterable[Ratio | Fraction | int], small: Germ) -> Germ:
        """A function with these first Taylor coefficients, at a germ that tends to 0."""
        summands, power = [], self.one
        for c in coefficients:
            summands.append(self.scaled(power, c))
            power = self.multiply(power, small)
        return self.add(*summands, Germ((), power.bound))

    def _factored(self, germ: Germ) -> tuple[Monomial, Ratio, Germ]:
        """As monomial * c * (1 + small), with c not 0."""
        germ = self.trimmed(germ)
        require(germ.terms, "a term is eventually 0 where it must not be")
        monomial, c = germ.terms[0]
        return (
            monomial,
            c,
            self.scaled(Germ(germ.terms[1:], germ.error), c.inverse, self.raised(monomial, -1)),
        )

    def power(self, germ: Germ, exponent: Ratio | int) -> Germ:
        p = self.constants(exponent) if isinstance(exponent, int) else exponent
        n = rational(p)
        if n is not None and n.denominator == 1 and 0 <= n <= 6:
            return self.multiply(*[germ] * int(n))
        monomial, c, small = self._factored(germ)
        require((n is not None and n.denominator == 1) or self.constants.sign(c) > 0, "a base is negative")
        binomials = [self.constants(1)]
        for k in range(1, self.length):
            binomials.append(binomials[-1] * (p - self.constants(k - 1)) * self.constants(Fraction(1, k)))
        return self.scaled(
            self.series(binomials, small), self.constants.power(c, p), self.raised(monomial, p)
        )

    def log(self, germ: Germ) -> Germ:
        monomial, c, small = self._factored(germ)
        require(self.constants.sign(c) > 0, "a logarithm's argument is negative")
        large = Germ(tuple((self._monomial(base), times) for base, times in monomial))
        rest = self._taylor(lambda k: Fraction((-1) ** (k + 1), k) if k else 0, small)
        return self.add(large, self.constant(self.constants.value("log", c)), rest)

    def exp(self, germ: Germ) -> Germ:
        if germ.error is not None and (size := self.compare(germ.error, UNIT)) >= 0:
            if not size:
                return Germ((), germ.terms)
            # The lesser terms cannot make up for as much again as half of the first.
            monomial, c = self.trimmed(germ).terms[0]
            return Germ((), ((monomial, c * self.constants(Fraction(2 + self.constants.sign(c), 2))),))
        large, c, small = self.parts(germ)
        rest = self._taylor(lambda k: Fraction(1, factorial(k)), small)
        return self.scaled(rest, self.constants.value("exp", c), large.terms)

    def _taylor(self, coefficient: Callable[[int], Fraction | int], small: Germ) -> Germ:
        return self.series(map(coefficient, range(self.length)), small)

    def is_summable(self, monomial: Monomial | None) -> bool:
        """Whether its integral up to infinity is finite, by comparison with 1/(t log t log log t ...)."""
        if monomial is None:
            return True
        base, sign = self.leading_base(reduce(self.product, map(self.logarithm, range(4)), monomial))
        require(sign >= 0 or self.compare(base, 4) >= 0, "there are too many logarithms")
        return sign < 0
