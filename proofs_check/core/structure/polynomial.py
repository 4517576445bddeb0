"""Polynomials with rational coefficients whose indeterminates are terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import TypeAlias

from proofs_check.core.sequent import require
from proofs_check.terms import build
from proofs_check.terms.tree import Term

MAX_PRODUCTS = 5_000
_ZERO, _ONE = Fraction(0), Fraction(1)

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
    """It is never changed, so an operation that does nothing gives back its operand."""

    __slots__ = ("_sorted", "_term", "terms")

    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        total: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
        self.terms = {m: c for m, c in total.items() if c is _ONE or c}
        self._sorted: list[tuple[Monomial, Fraction]] | None = None
        self._term: Term | None = None

    @staticmethod
    def of(*atoms: Term, times: int | Fraction = 1) -> Polynomial:
        return Polynomial([(_monomial(atoms), _ONE if times == 1 else Fraction(times))])

    @staticmethod
    def total(parts: Iterable[Polynomial]) -> Polynomial:
        listed = list(parts)
        if len(listed) == 1:
            return listed[0]
        return Polynomial([item for part in listed for item in part.terms.items()])

    @staticmethod
    def product(parts: Iterable[Polynomial]) -> Polynomial:
        result = _UNIT
        for part in parts:
            result *= part
        return result

    def __iter__(self) -> Iterator[tuple[Monomial, Fraction]]:
        """The constant comes last."""
        if len(self.terms) < 2:
            return iter(self.terms.items())
        if self._sorted is None:
            self._sorted = sorted(self.terms.items(), key=lambda item: (not item[0], [*map(order, item[0])]))
        return iter(self._sorted)

    def __len__(self) -> int:
        return len(self.terms)

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial.total((self, Polynomial.of(times=other) if isinstance(other, int) else other))

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + other * -1

    def __mul__(self, other: Polynomial | int | Fraction) -> Polynomial:
        if not isinstance(other, Polynomial):
            if other == 1:
                return self
            factor = other if isinstance(other, Fraction) else Fraction(other)
            return Polynomial([(monomial, _times(c, factor)) for monomial, c in self.terms.items()])
        require(len(self.terms) * len(other.terms) <= MAX_PRODUCTS, "the normal form is too large")
        if self is _UNIT:
            return other
        left, right = self.terms.items(), other.terms.items()
        return Polynomial([(_monomial(m + n), _times(a, b)) for m, a in left for n, b in right])

    @property
    def constant(self) -> Fraction:
        return self.terms.get((), _ZERO)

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
        if self._term is None:
            parts = [(_product(monomial, c), c.numerator < 0) for monomial, c in self]
            self._term = build.add(*(build.neg(part) if negative else part for part, negative in parts))
        return self._term


_UNIT = Polynomial([((), _ONE)])


def _times(a: Fraction, b: Fraction) -> Fraction:
    return b if a is _ONE else a if b is _ONE else a * b


@lru_cache(maxsize=1 << 14)
def _monomial(atoms: Monomial) -> Monomial:
    ordered = sorted(atoms, key=order)
    return tuple(a for k, a in enumerate(ordered) if not (k and a is ordered[k - 1] and is_indicator(a)))


def _product(monomial: Monomial, coefficient: Fraction) -> Term:
    """Without the coefficient's sign."""
    above = [build.number(abs(coefficient.numerator))] if abs(coefficient.numerator) != 1 else []
    below = [build.number(coefficient.denominator)] if coefficient.denominator != 1 else []
    for atom in dict.fromkeys(monomial):
        side, base = (below, atom.args[1]) if is_reciprocal(atom) else (above, atom)
        count = monomial.count(atom)
        side.append(build.power(base, count) if count > 1 else base)
    return build.div(build.mul(*above), build.mul(*below)) if below else build.mul(*above)
