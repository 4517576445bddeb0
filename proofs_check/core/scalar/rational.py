"""Terms as quotients of polynomials in atoms, an atom being any term that is not arithmetic.

Two atoms are the same when they apply one function to equal quotients.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce
from math import comb
from operator import add, mul
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from proofs_check.core.scalar.linear import MAX_BITS, bits, rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.build import div
from proofs_check.terms.tree import Term

FlintPolynomial = Any  # flint.fmpq_mpoly, whose stubs lack much of its interface

MAX_DEGREE = 200
MAX_TERMS = 20_000


class TooLarge(Rejected):
    """FLINT ends the process when memory runs out, so sizes are checked beforehand."""


def _limit(terms: int, degree: int) -> None:
    if terms > MAX_TERMS or degree > MAX_DEGREE:
        raise TooLarge("the polynomials are too large")


def _product(a: FlintPolynomial, b: FlintPolynomial) -> FlintPolynomial:
    _limit(len(a) * len(b) // 50, a.total_degree() + b.total_degree())
    product = a * b
    _limit(len(product), 0)
    if product and product.leading_coefficient().height_bits() > 5 * MAX_BITS:
        raise TooLarge("the numbers are too large")
    return product


@dataclass(frozen=True, eq=False)
class Ratio:
    """In lowest terms, with a monic denominator that the hypotheses keep from 0."""

    top: FlintPolynomial
    bottom: FlintPolynomial

    @staticmethod
    def reduced(top: FlintPolynomial, bottom: FlintPolynomial) -> Ratio:
        if bottom.is_one():
            return Ratio(top, bottom)
        shared = top.gcd(bottom) * bottom.leading_coefficient()
        return Ratio(top / shared, bottom / shared)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio.reduced(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Ratio.reduced(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.reduced(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __pow__(self, n: int) -> Ratio:
        for side in (self.top, self.bottom):
            used, degree = sum(map(bool, side.degrees())), max(side.total_degree(), 0) * n
            _limit(0, max(degree, n))
            _limit(min(comb(len(side) + n, n), comb(used + degree, used)), 0)
            if any(coefficient.height_bits() * n > 5 * MAX_BITS for coefficient in side.coeffs()):
                raise TooLarge("the numbers are too large")
        return Ratio(self.top**n, self.bottom**n)

    @property
    def inverse(self) -> Ratio:
        return Ratio.reduced(self.bottom, self.top)

    @property
    def key(self) -> str:
        return f"{self.top}|{self.bottom}"


def whole_exponent(term: Term) -> int | None:
    """n, if the term is b**n for a literal integer that is small enough to multiply out."""
    value = rational_value(term.args[1]) if term.op == "pow" else None
    return int(value) if value is not None and value.denominator == 1 and abs(value) <= MAX_DEGREE else None


def operands(term: Term) -> tuple[Term, ...]:
    """The numbers and conditions that a term is a function of. An opaque term has none."""
    if term.op in ("apply", "index"):
        return term.args[1:] if all(arg.sort.is_scalar for arg in term.args[1:]) else ()
    return term.args if term.op in FUNCTIONS or term.op in ("add", "mul", "neg", "div", "pow", "if") else ()


class Field:
    """Normal forms of terms. It cancels only by the terms in `nonzero`; any other reciprocal is an atom."""

    def __init__(self, capacity: int) -> None:
        self.ring = fmpq_mpoly_ctx.get(("v", capacity + -capacity % 8), "lex")
        self.one = self.ring.constant(1)
        self.nonzero: set[Term] = set()
        #: The atom for each variable of the ring. Later atoms lead in the order of monomials.
        self.atoms: dict[int, Term] = {}
        self._powers: list[tuple[FlintPolynomial, Ratio]] = []
        self._by_key: dict[Hashable, Ratio] = {}
        self._by_term: dict[Term, Ratio] = {}

    def of(self, term: Term) -> Ratio:
        if term not in self._by_term:
            self._by_term[term] = self._compute(term)
        return self._by_term[term]

    def unfold(self, atom: Term, value: Term) -> None:
        """Use the equation atom = value from now on, unless the atom has been met before."""
        self._by_key.setdefault(self.key(atom), self.of(value))

    def unfold_power(self, atom: Term, n: int, value: Term) -> None:
        """Let `simplified` use the equation atom**n = value."""
        base = self.of(atom)
        if base.bottom.is_one() and base.top in self.ring.gens():
            self._powers.append((base.top**n, self.of(value)))

    def simplified(self, ratio: Ratio) -> Ratio:
        """With roots raised to their order replaced by their radicands, and the like."""

        def lowered(polynomial: FlintPolynomial, power: FlintPolynomial, value: Ratio) -> Ratio:
            quotient, rest = divmod(polynomial, power)
            return (
                Ratio(rest, self.one) + lowered(quotient, power, value) * value
                if quotient
                else Ratio(rest, self.one)
            )

        for power, value in reversed(self._powers):
            top, bottom = (lowered(side, power, value) for side in (ratio.top, ratio.bottom))
            ratio = top * bottom.inverse if bottom.top else ratio
        return ratio

    def normal(self, term: Term) -> Ratio:
        return self.simplified(self.of(term))

    def knows(self, atom: Term) -> bool:
        return self.key(atom) in self._by_key

    def key(self, atom: Term) -> Hashable:
        if not operands(atom):
            return atom
        head = atom.args[0] if atom.op in ("apply", "index") else None
        return atom.op, head, *(self.normal(arg).key if arg.sort.is_scalar else arg for arg in operands(atom))

    def _compute(self, term: Term) -> Ratio:
        op, args = term.op, term.args
        value = rational_value(term)
        if value is not None and bits(value) <= 2 * MAX_BITS:
            return Ratio(self.ring.constant(fmpq(value.numerator, value.denominator)), self.one)
        if op in ("add", "mul"):
            return reduce(add if op == "add" else mul, map(self.of, args))
        if op == "neg":
            return -self.of(args[0])
        if op == "div":
            return self.of(args[0]) * self._reciprocal(args[1])
        n = whole_exponent(term)
        if n is not None:
            return (self.of(args[0]) if n >= 0 else self._reciprocal(args[0])) ** abs(n)
        return self._atom(term)

    def _reciprocal(self, divisor: Term) -> Ratio:
        value = self.of(divisor)
        if not value.top:
            return value
        return (
            value.inverse
            if divisor in self.nonzero or value.top.is_constant()
            else self._atom(div(1, divisor))
        )

    def _atom(self, term: Term) -> Ratio:
        key = self.key(term)
        if key not in self._by_key:
            index = self.ring.nvars() - 1 - len(self.atoms)
            if index < 0:
                raise TooLarge("there are too many atoms")
            self.atoms[index] = term
            self._by_key[key] = Ratio(self.ring.gen(index), self.one)
        return self._by_key[key]
