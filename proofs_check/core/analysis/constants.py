"""The coefficients of expansions: quotients of polynomials, whose signs come from the hypotheses."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import prod

from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined, sign
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.scalar.rational import Field, FlintPolynomial, Ratio
from proofs_check.core.sequent import Rejected
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.build import ONE, add, div, make, mul, number, power
from proofs_check.terms.point import Point
from proofs_check.terms.templates import template
from proofs_check.terms.tree import Term

_CAPACITY = 48
SIGNS = {1: "gt", -1: "lt", 0: "eq"}


class UnknownSign(Rejected):
    """The hypotheses do not state the sign of `constant`. With it, the rule may apply."""

    def __init__(self, constant: Term) -> None:
        super().__init__(f"the sign of `{constant}` is needed")
        self.constant = constant


def rational(c: Ratio) -> Fraction | None:
    if not (c.top.is_constant() and c.bottom.is_one()):
        return None
    value = c.top.leading_coefficient() if c.top else None
    return Fraction(0) if value is None else Fraction(int(value.p), int(value.q))


class Constants:
    def __init__(self, hypotheses: tuple[Term, ...]) -> None:
        self._ranges, self._field = Ranges(hypotheses), Field(_CAPACITY)
        self._signs: dict[str, int] = {}

    def __call__(self, value: Term | Fraction | int) -> Ratio:
        return self._field.of(value if isinstance(value, Term) else number(value))

    def term(self, c: Ratio) -> Term:
        return self._written(c.top) if c.bottom.is_one() else div(*map(self._written, (c.top, c.bottom)))

    def _written(self, polynomial: FlintPolynomial) -> Term:
        summands = []
        for powers, coefficient in polynomial.terms():
            atoms = ((self._field.atoms[k], int(n)) for k, n in enumerate(powers) if n)
            factors = [number(Fraction(int(coefficient.p), int(coefficient.q)))]
            factors += [atom if n == 1 else power(atom, n) for atom, n in atoms]
            summands.append(mul(*(factor for factor in factors if factor is not ONE)))
        return add(*summands)

    def value(self, name: str, c: Ratio) -> Ratio:
        """Of a function, at a point of its domain."""
        at = rational(c)
        exact = FUNCTIONS[name].exact(int(at)) if at is not None and at.denominator == 1 else None
        if exact is None:
            return self(make(name, self.term(c)))
        return self(template(exact) if isinstance(exact, str) else exact)

    def power(self, base: Ratio, exponent: Ratio) -> Ratio:
        """The base is positive; or it is not 0, and the exponent is an integer."""
        n = rational(exponent)
        if n is not None and n.denominator == 1:
            return (base if n > 0 else base.inverse) ** abs(int(n))
        return base if rational(base) == 1 else self(power(self.term(base), self.term(exponent)))

    def sign(self, c: Ratio) -> int:
        if (value := rational(c)) is not None:
            return (value > 0) - (value < 0)
        if c.key not in self._signs:
            (above, top), (below, bottom) = c.top.factor(), c.bottom.factor()
            signs = (self._stated(self._written(factor)) ** int(n) for factor, n in (*top, *bottom))
            self._signs[c.key] = prod(signs, start=1 if above * below > 0 else -1)
        return self._signs[c.key]

    def _stated(self, constant: Term) -> int:
        for found, op in SIGNS.items():
            if self._ranges.shows(make(op, constant, 0)) is not None:
                return found
        if not constant.free:
            with suppress(Undecided, Undefined):
                return refined(lambda: sign(Evaluator(Point({})).value(constant)), (96, 384))
        raise UnknownSign(constant)
