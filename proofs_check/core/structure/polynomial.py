"""Polynomials with rational coefficients whose indeterminates are terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from math import gcd, lcm
from typing import TypeAlias

from proofs_check.core.sequent import require
from proofs_check.terms import build
from proofs_check.terms.tree import Term

MAX_PRODUCTS = 5_000

#: Atoms in a fixed order, each repeated as often as its power.
Monomial: TypeAlias = tuple[Term, ...]


@lru_cache(maxsize=1 << 16)
def order(term: Term) -> str:
    """A sort key that is the same in every process."""
    return str(term)


def is_indicator(term: Term) -> bool:
    return term.op == "if" and term.args[1:] == (build.ONE, build.ZERO)


def is_reciprocal(term: Term) -> bool:
    return term.op == "div" and term.args[0] is build.ONE


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        total: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
        self.terms = {monomial: coefficient for monomial, coefficient in total.items() if coefficient}

    @staticmethod
    def of(*atoms: Term, times: int | Fraction = 1) -> Polynomial:
        return Polynomial([(_monomial(atoms), Fraction(times))])

    @staticmethod
    def total(parts: Iterable[Polynomial]) -> Polynomial:
        return Polynomial(item for part in parts for item in part.terms.items())

    @staticmethod
    def product(parts: Iterable[Polynomial]) -> Polynomial:
        result = Polynomial.of()
        for part in parts:
            result *= part
        return result

    def __iter__(self) -> Iterator[tuple[Monomial, Fraction]]:
        """The constant comes last."""
        return iter(self._sorted)

    @cached_property
    def _sorted(self) -> list[tuple[Monomial, Fraction]]:
        return sorted(self.terms.items(), key=lambda item: (not item[0], [*map(order, item[0])]))

    def __len__(self) -> int:
        return len(self.terms)

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial.total((self, Polynomial.of(times=other) if isinstance(other, int) else other))

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + other * -1

    def __mul__(self, other: Polynomial | int | Fraction) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial((monomial, coefficient * other) for monomial, coefficient in self.terms.items())
        require(len(self) * len(other) <= MAX_PRODUCTS, "the normal form is too large")
        pairs = ((left, right) for left in self.terms.items() for right in other.terms.items())
        return Polynomial((_monomial(m + n), a * b) for (m, a), (n, b) in pairs)

    @property
    def constant(self) -> Fraction:
        return self.terms.get((), Fraction(0))

    @property
    def is_constant(self) -> bool:
        return not any(self.terms)

    @property
    def atoms(self) -> list[Term]:
        return list(dict.fromkeys(atom for monomial, _ in self for atom in monomial))

    def content(self, *, signed: bool = False) -> Fraction:
        """The divisor that leaves coprime integers, the first of them positive if `signed`."""
        values = [coefficient for _, coefficient in self] or [Fraction(1)]
        size = Fraction(gcd(*(c.numerator for c in values)), lcm(*(c.denominator for c in values)))
        return -size if signed and values[0] < 0 else size

    def primitive(self, *, signed: bool = False) -> Polynomial:
        return self * (1 / self.content(signed=signed))

    def term(self) -> Term:
        return self._term

    @cached_property
    def _term(self) -> Term:
        parts = [(_product(monomial, abs(coefficient)), coefficient < 0) for monomial, coefficient in self]
        return build.add(*(build.neg(part) if negative else part for part, negative in parts))


def _monomial(atoms: Monomial) -> Monomial:
    ordered = sorted(atoms, key=order)
    return tuple(a for k, a in enumerate(ordered) if not (k and a is ordered[k - 1] and is_indicator(a)))


def _product(monomial: Monomial, coefficient: Fraction) -> Term:
    above = [build.number(coefficient.numerator)] if coefficient.numerator != 1 else []
    below = [build.number(coefficient.denominator)] if coefficient.denominator != 1 else []
    for atom in dict.fromkeys(monomial):
        side, base = (below, atom.args[1]) if is_reciprocal(atom) else (above, atom)
        count = monomial.count(atom)
        side.append(build.power(base, count) if count > 1 else base)
    return build.div(build.mul(*above), build.mul(*below)) if below else build.mul(*above)
