"""Recognising that an irrational expression is exactly 0, which no ball can show.

The expression is expanded into a sum of products of powers of atoms. Every step is an identity, so a sum
that cancels is 0. One that does not cancel may be 0 all the same.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from proofs_check.operators import FUNCTIONS

#: ("prime", p), ("pi",), ("exp", monomial), ("base", sum), ("root", coefficients, index) or (function, sum).
Atom: TypeAlias = tuple[Any, ...]
Powers: TypeAlias = frozenset[tuple[Atom, Fraction]]
Sum: TypeAlias = dict[Powers, Fraction]

MAX_WORK = 4_000
_ONE, _HALF = Fraction(1), Fraction(1, 2)
_UNIT: Powers = frozenset()
_PI: Powers = frozenset({(("pi",), Fraction(1))})
# The squares of the sines of multiples of pi/12.
_SINES = {0: Fraction(0), 2: Fraction(1, 4), 3: Fraction(1, 2), 4: Fraction(3, 4), 6: Fraction(1)}


class _TooMuchWork(Exception):
    pass


def is_zero(number: Any) -> bool:
    """True only if the `numbers.Real` is certainly 0."""
    try:
        expansion = _Multiplier()
        return not expansion.cleared(expansion.of(number))
    except (_TooMuchWork, RecursionError):
        return False


def expanded(number: Any, work: int = MAX_WORK) -> Sum | None:
    try:
        return _Multiplier(work).of(number)
    except (_TooMuchWork, RecursionError):
        return None


def _constant(value: Fraction | int) -> Sum:
    return {_UNIT: Fraction(value)} if value else {}


def _atom(*atom: Any) -> Sum:
    return {frozenset({(atom, Fraction(1))}): Fraction(1)}


def _plus(*sums: Sum) -> Sum:
    total: Sum = {}
    for terms in sums:
        for monomial, coefficient in terms.items():
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _scaled(terms: Sum, factor: Fraction | int) -> Sum:
    exact = factor if isinstance(factor, Fraction) else Fraction(factor)
    return {monomial: exact if c is _ONE else c * exact for monomial, c in terms.items()} if factor else {}


def _primes(value: Fraction) -> dict[Atom, Fraction]:
    """A positive rational as a product of powers. A large factor is left whole, which is still correct."""
    powers: dict[Atom, Fraction] = {}
    for part, direction in ((value.numerator, 1), (value.denominator, -1)):
        for prime, count in fmpz(part).factor() if part.bit_length() <= 80 else [(fmpz(part), 1)]:
            powers["prime", int(prime)] = Fraction(direction * count)
    return powers


def _positive_factors(terms: Sum) -> dict[Atom, Fraction] | None:
    """The sum as a product of powers of positive atoms, if it visibly is one."""
    if len(terms) != 1:
        return None
    [(monomial, coefficient)] = terms.items()
    # Only a positive number is ever given a fractional exponent.
    if coefficient < 0 or any(atom[0] not in ("prime", "pi", "exp") and k % 1 == 0 for atom, k in monomial):
        return None
    powers = _primes(coefficient)
    return powers | {atom: k + powers.get(atom, 0) for atom, k in monomial}


class _Multiplier:
    def __init__(self, work: int = MAX_WORK) -> None:
        self.work_left = work

    def of(self, number: Any) -> Sum:
        if isinstance(number, fmpq):
            return _constant(Fraction(int(number.p), int(number.q)))
        if number.expansion is None:
            number.expansion = self._expand(number.op, number.operands)
        found: Sum = number.expansion
        return found

    def _expand(self, op: str, operands: tuple[Any, ...]) -> Sum:
        self._spend(1)
        if op in ("pi", "root", "opaque"):
            return _atom(op, *operands)
        first, last = self.of(operands[0]), self.of(operands[-1])
        if op in ("add", "mul"):
            return _plus(first, last) if op == "add" else self.times(first, last)
        if op == "pow":
            return self.power(first, last[_UNIT])
        return self.function(op, first)

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise _TooMuchWork

    def product(self, powers: dict[Atom, Fraction]) -> Sum:
        """Whole powers of a prime or a sum are multiplied out, and so are high powers of a root."""
        for atom, k in powers.items():
            if atom[0] == "prime" and floor(k):
                self._spend(abs(floor(k)) * atom[1].bit_length() // 64)
                return _scaled(self.product(powers | {atom: k % 1}), Fraction(atom[1]) ** floor(k))
            if atom[0] == "base" and k >= 1:
                return self.times(self.product(powers | {atom: k - 1}), dict(atom[1]))
            if atom[0] == "root" and k >= len(atom[1]) - 1:
                *lower, leading = atom[1]
                self._spend(len(lower))
                parts = [self.product(powers | {atom: k - len(lower) + j}) for j in range(len(lower))]
                return _plus(
                    *(_scaled(part, Fraction(-c, leading)) for part, c in zip(parts, lower, strict=True))
                )
        return {frozenset((atom, k) for atom, k in powers.items() if k): _ONE}

    def times(self, left: Sum, right: Sum) -> Sum:
        self._spend(len(left) * len(right))
        parts = []
        for first, a in left.items():
            powers = dict(first)
            for second, b in right.items():
                joined = powers | {x: k + powers[x] if x in powers else k for x, k in second}
                parts.append(_scaled(self.product(joined), a * b))
        return _plus(*parts)

    def power(self, base: Sum, exponent: Fraction) -> Sum:
        if (factors := _positive_factors(base)) is not None:
            return self.product({atom: k * exponent for atom, k in factors.items()})
        if len(base) == 1 and exponent == -1:
            [(monomial, coefficient)] = base.items()
            return _scaled(self.product({atom: -k for atom, k in monomial}), 1 / coefficient)
        return self.product({("base", frozenset(base.items())): exponent})

    def function(self, name: str, x: Sum) -> Sum:
        if name == "exp":
            result = _constant(1)
            for monomial, c in x.items():
                [(atom, k)] = monomial if len(monomial) == 1 else [(("",), Fraction(0))]
                undone = atom[0] == "log" and k == 1
                result = self.times(
                    result, self.power(dict(atom[1]), c) if undone else self.product({("exp", monomial): c})
                )
            return result
        if name == "log" and (factors := _positive_factors(x)) is not None:
            return _plus(*(_scaled(self._log(atom), k) for atom, k in factors.items()))
        if name in ("sinh", "cosh"):
            down = _scaled(self.function("exp", _scaled(x, -1)), -1 if name == "sinh" else 1)
            return _scaled(_plus(self.function("exp", x), down), Fraction(1, 2))
        if name in ("tan", "tanh"):
            above, below = (self.function(part + name[3:], x) for part in ("sin", "cos"))
            return self.times(above, self.power(below, Fraction(-1)))
        if name == "erfc":
            return _plus(_constant(1), _scaled(self.function("erf", x), -1))
        if name in ("asinh", "atanh"):
            one = _constant(1)
            if name == "asinh":
                return self.function("log", _plus(x, self.power(_plus(one, self.times(x, x)), _HALF)))
            above, below = (self.function("log", _plus(one, _scaled(x, side))) for side in (1, -1))
            return _scaled(_plus(above, _scaled(below, -1)), _HALF)
        if name == "Gamma" and set(x) == {_UNIT} and (known := self._gamma(x[_UNIT])):
            return known
        if name in ("sin", "cos") and (turn := self._turn(x)):
            return turn[name == "sin"]
        if name in ("sin", "cos") and set(x) <= {_PI}:
            twelfths = (12 * x.get(_PI, Fraction(0)) + 6 * (name == "cos")) % 24
            if (square := _SINES.get(min(twelfths % 12, -twelfths % 12))) is not None:  # type: ignore[call-overload]
                root = self.power(_constant(square), Fraction(1, 2)) if square else {}
                return _scaled(root, 1 if twelfths < 12 else -1)
        if FUNCTIONS[name].odd and all(c < 0 for c in x.values()):
            return _scaled(self.function(name, _scaled(x, -1)), -1) if x else {}
        return _atom(name, frozenset(x.items()))

    def _gamma(self, x: Fraction) -> Sum | None:
        """By its recurrence and its reflection, from its values on (0, 1/2]."""
        self._spend(20)
        if x > 1:
            return _scaled(self.function("Gamma", _constant(x - 1)), x - 1)
        if x in (1, _HALF):
            return self.power({_PI: Fraction(1)}, _HALF) if x == _HALF else _constant(1)
        if x > _HALF or x < 0:
            other = self.times(self.function("Gamma", _constant(1 - x)), self.function("sin", {_PI: x}))
            return self.times({_PI: Fraction(1)}, self.power(other, Fraction(-1)))
        return None

    def _turn(self, angle: Sum) -> tuple[Sum, Sum] | None:
        """The cosine and sine of an angle that has a whole multiple of an inverse circular function in it."""
        for monomial, count in angle.items():
            [(atom, k)] = monomial if len(monomial) == 1 else [(("",), Fraction(0))]
            if atom[0] not in ("atan", "asin", "acos") or k != 1 or count.denominator != 1:
                continue
            x, side = dict(atom[1]), 1 if count > 0 else -1
            square = _plus(_constant(1), _scaled(self.times(x, x), 1 if atom[0] == "atan" else -1))
            root = self.power(square, -_HALF if atom[0] == "atan" else _HALF) if square else {}
            c, s = {"atan": (root, self.times(x, root)), "asin": (root, x), "acos": (x, root)}[atom[0]]
            rest = _plus(angle, {monomial: Fraction(-side)})
            cos, sin = self._turn(rest) or (self.function("cos", rest), self.function("sin", rest))
            return (
                _plus(self.times(cos, c), _scaled(self.times(sin, s), -side)),
                _plus(self.times(sin, c), _scaled(self.times(cos, s), side)),
            )
        return None

    def _log(self, atom: Atom) -> Sum:
        if atom[0] == "exp":
            return {atom[1]: Fraction(1)}
        return _atom("log", frozenset(self.product({atom: Fraction(1)}).items()))

    def cleared(self, terms: Sum) -> Sum:
        """The sum times its denominators, none of which is 0."""
        while below := [
            (a, k) for monomial in terms for a, k in monomial if k < 0 and a[0] in ("base", "root")
        ]:
            atom, k = min(below, key=lambda item: item[1])
            terms = self.times(terms, {frozenset({(atom, Fraction(ceil(-k)))}): Fraction(1)})
        return terms
