"""Expectations from the moments of standard normal variables and of points on spheres."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from math import comb, prod
from typing import Any

from mpmath import mp

from proofs_check.crosscheck.mpmath.arithmetic import (
    Arithmetic,
    CannotTell,
    Inexact,
    NoValue,
    clear_sign,
    power,
    smooth,
)

_HALF = Fraction(1, 2)
_MAX_TERMS = 20_000
_MAX_CELLS = 400


class Infinite(NoValue):
    """The expectation is not finite."""


class _Divide(Exception):
    pass


class MomentExpansion(Arithmetic):
    """A sum of terms. Each key is a product of coordinates, and the expansions whose exponentials join it."""

    def __init__(self, terms: dict[tuple[tuple[int, ...], tuple[MomentExpansion, ...]], Any]) -> None:
        self.terms = {key: c for key, c in terms.items() if c != 0}

    @staticmethod
    def of(x: Any) -> MomentExpansion:
        return x if isinstance(x, MomentExpansion) else MomentExpansion({((), ()): x})

    def __add__(self, other: Any) -> Any:
        added = MomentExpansion.of(other).terms
        return MomentExpansion(self.terms | {key: self.terms.get(key, 0) + c for key, c in added.items()})

    def __mul__(self, other: Any) -> Any:
        terms: dict[Any, Any] = {}
        factors = MomentExpansion.of(other).terms
        if len(self.terms) * len(factors) > _MAX_TERMS:
            raise CannotTell
        for (coordinates, exponents), a in self.terms.items():
            for (more, further), b in factors.items():
                key = tuple(sorted(coordinates + more)), exponents + further
                terms[key] = terms.get(key, 0) + a * b
        return MomentExpansion(terms)

    def exp(self) -> MomentExpansion:
        return MomentExpansion({((), (self,)): Fraction(1)})

    def coefficient(self, coordinate: int, degree: int) -> Any:
        """Of this power of the coordinate. It is a plain number unless other coordinates are left."""
        if any(exponents for _, exponents in self.terms):
            raise CannotTell
        terms: dict[Any, Any] = {
            (tuple(k for k in key if k != coordinate), ()): c
            for (key, _), c in self.terms.items()
            if key.count(coordinate) == degree
        }
        return MomentExpansion(terms) if terms.keys() - {((), ())} else terms.get(((), ()), Fraction(0))

    def polynomial(self) -> dict[tuple[int, ...], Any]:
        """Its coefficients, less those that are 0 but for rounding."""
        if any(exponents for _, exponents in self.terms):
            raise CannotTell
        return {key: c for (key, _), c in self.terms.items() if not key or clear_sign(c)}


class Cell:
    """A box in standard normal coordinates, after some reflections of the space."""

    def __init__(
        self,
        names: list[Hashable],
        limits: dict[int, Any],
        mirrors: list[dict[int, Any]],
        tosses: dict[Hashable, Any] | None = None,
    ) -> None:
        """`tosses` has the value and the chance of each discrete variable that has been read."""
        self.names, self.limits, self.mirrors, self.tosses = names, limits, mirrors, tosses or {}

    def toss(self, name: Hashable, chances: dict[int, Any]) -> Fraction:
        if name not in self.tosses:
            ways = ({name: way} for way in chances.items() if clear_sign(way[1]))
            raise _Divide(*(Cell(self.names, self.limits, self.mirrors, self.tosses | way) for way in ways))
        return Fraction(self.tosses[name][0])

    def flat_ends(self, k: int) -> Any:
        """For a coordinate named ("uniform", ...) or ("exponential", ...), which has that standard law."""
        name = self.names[k]
        if not isinstance(name, tuple) or name[0] not in ("uniform", "exponential"):
            return None
        return self.limits.get(k, (Fraction(0), Fraction(1) if name[0] == "uniform" else None))

    @property
    def is_normal(self) -> bool:
        return not self.tosses and not any(map(self.flat_ends, range(len(self.names))))

    def coordinate(self, name: Hashable) -> MomentExpansion:
        """An entry of a point on a sphere is named ("sphere", variable, size, position)."""
        if name not in self.names:
            self.names.append(name)
        weights: dict[int, Any] = {self.names.index(name): Fraction(1)}
        for normal in self.mirrors:
            along = (
                2
                * sum(weights.get(k, 0) * u for k, u in normal.items())
                / sum(u * u for u in normal.values())
            )
            weights |= {k: weights.get(k, 0) - along * u for k, u in normal.items()}
        return MomentExpansion({((k,), ()): c for k, c in weights.items()})

    def sphere_of(self, k: int) -> Any:
        name = self.names[k]
        return name[1:3] if isinstance(name, tuple) and name[0] == "sphere" else None

    def linear_form(self, entries: list[Any]) -> dict[Hashable, Any] | None:
        """The entries' coefficients by the names of the coordinates, if none has a higher degree."""
        terms = [
            (i, key, c)
            for i, x in enumerate(entries)
            for key, c in MomentExpansion.of(x).polynomial().items()
        ]
        if any(len(key) > 1 for _, key, _ in terms):
            return None
        return {(i, *(self.names[k] for k in key)): c for i, key, c in terms}

    def settled(self, x: MomentExpansion) -> Any:
        """The constant that a function on spheres is, if it has no variance; else `x` itself."""
        coordinates = {k for key, _ in x.terms for k in key}
        if (
            self.limits
            or any(exponents for _, exponents in x.terms)
            or not all(map(self.sphere_of, coordinates))
        ):
            return x
        mean = self.integrate(x)
        return x if clear_sign(self.integrate((x - mean) * (x - mean))) else mean

    def resolve(self, x: MomentExpansion) -> Any:
        """A plain number with the sign that `x` has all over this cell, which is divided if need be."""
        coefficients = x.polynomial()
        constant = coefficients.pop((), Fraction(0))
        used = sorted({k for key in coefficients for k in key})
        if not used:
            return constant
        k, degree = used[0], max(map(len, coefficients))
        if used[1:] and any(map(self.flat_ends, used)):
            if degree > 1 or not all(map(self.flat_ends, used)):
                raise CannotTell
            slope = coefficients.pop((used[-1],))
            others = MomentExpansion({(key, ()): -c / slope for key, c in coefficients.items()})
            return slope * self._side(used[-1], others + -constant / slope)
        if (
            any(map(self.sphere_of, used))
            or degree > 2
            or (used[1:] and (degree > 1 or self.limits.keys() & used))
        ):
            raise CannotTell
        leading = coefficients[(k,) * degree]
        if used[1:]:
            normal = {j: coefficients[j,] for j in used}
            normal[k] += power(sum(a * a for a in normal.values()), _HALF) * clear_sign(leading)
            raise _Divide(Cell(self.names, self.limits, [*self.mirrors, normal], self.tosses))
        if degree == 1:
            return leading * self._side(k, -constant / leading)
        slope = coefficients.get((k,), Fraction(0))
        discriminant = slope * slope - 4 * leading * constant
        if clear_sign(discriminant) != 1:
            return leading
        roots = ((way * power(discriminant, _HALF) - slope) / (2 * leading) for way in (1, -1))
        return leading * prod(self._side(k, root) for root in roots)

    def _side(self, k: int, cut: Any) -> int:
        low, high = self.flat_ends(k) or self.limits.get(k, (None, None))
        if low is not None and clear_sign(self.resolve(MomentExpansion.of(cut - low))) != 1:
            return 1
        if high is not None and clear_sign(self.resolve(MomentExpansion.of(high - cut))) != 1:
            return -1
        raise _Divide(
            *(
                Cell(self.names, self.limits | {k: part}, self.mirrors, self.tosses)
                for part in ((low, cut), (cut, high))
            )
        )

    def _without(self, k: int, x: Any, alone: bool) -> Any:
        """The mean over a flat coordinate."""
        (low, high), total = self.flat_ends(k), MomentExpansion({})
        decay = self.names[k][0] == "exponential"  # type: ignore[index]
        for (coordinates, exponents), c in MomentExpansion.of(x).terms.items():
            rates = sum(exponents, MomentExpansion({})).polynomial()
            rate = rates.pop((k,), Fraction(0)) - decay
            if any(k in key for key in rates) or (high is None and clear_sign(rate) != -1):
                endless = alone and clear_sign(c) and not any(k in key for key in rates)
                raise Infinite if endless and len(MomentExpansion.of(x).terms) == 1 else CannotTell
            exponent = MomentExpansion({(key, ()): a for key, a in rates.items()})
            rest = MomentExpansion({(tuple(j for j in coordinates if j != k), (exponent,) * bool(rates)): c})
            total += rest * _flat_integral(coordinates.count(k), rate, low, high)
        return total

    def integrate(self, x: Any) -> Any:
        total: Any = Fraction(0)
        flat, terms = [k for k in range(len(self.names)) if self.flat_ends(k)], MomentExpansion.of(x).terms
        for k in reversed(flat):
            x = self._without(k, x, len(terms) == 1)
        for (coordinates, exponents), c in MomentExpansion.of(x).terms.items():
            rates, powers = sum(exponents, MomentExpansion({})).polynomial(), Counter(coordinates)
            c *= smooth(mp.exp, rates.pop((), Fraction(0)))
            if any(len(key) > 2 or key[0] != key[-1] or self.sphere_of(key[0]) for key in rates):
                raise CannotTell
            for k in {*powers, *self.limits, *(key[0] for key in rates)}:
                alone = len(MomentExpansion.of(x).terms) == 1 and k not in self.limits
                if alone and clear_sign(c) and clear_sign(1 - 2 * rates.get((k, k), 0)) in (0, -1):
                    raise Infinite
                if not self.sphere_of(k) and k not in flat:
                    c *= _normal_integral(
                        powers[k], rates.get((k, k), 0), rates.get((k,), 0), self.limits.get(k)
                    )
            for sphere in set(map(self.sphere_of, powers)) - {None}:
                # A normal vector is a point on the sphere times an independent length.
                own = [n for k, n in powers.items() if self.sphere_of(k) == sphere]
                c *= Fraction(
                    prod(map(_whole_moment, own)), prod(sphere[1] + 2 * j for j in range(sum(own) // 2))
                )
            total += c
        return total * prod(chance for _, chance in self.tosses.values())


def cells(evaluate: Callable[[Cell], Any]) -> Iterator[tuple[Cell, Any]]:
    waiting = [Cell([], {}, [])]
    for count, cell in enumerate(waiting):
        if count > _MAX_CELLS:
            raise CannotTell
        try:
            value = evaluate(cell)
        except _Divide as division:
            waiting += division.args
        else:
            yield cell, value


def haar_matrix(coordinate: Callable[[Hashable], Any], name: Hashable, size: int) -> list[list[Any]]:
    """In the plane a column is on the circle, and the other is at a right angle to it, either way round.

    In space it is Rodrigues' rotation about a uniform quaternion (s, v), or its negative.
    """
    if size > 3:
        raise CannotTell
    sign = coordinate(("sphere", (name, "sign"), 1, 0))
    if size == 1:
        return [[sign]]
    s, *v = (coordinate(("sphere", name, 2 * size - 2, k)) for k in range(2 * size - 2))
    if size == 2:
        return [[s, -sign * v[0]], [v[0], sign * s]]

    def entry(i: int, j: int) -> Any:
        twist = s * s * 2 - 1 if i == j else s * v[3 - i - j] * (2 if (i - j) % 3 == 1 else -2)
        return sign * (v[i] * v[j] * 2 + twist)

    return [[entry(i, j) for j in range(3)] for i in range(3)]


def _flat_integral(n: int, rate: Any, low: Any, high: Any) -> Any:
    """Of z^n exp(rate z), by parts."""

    def ends(k: int, slope: Any) -> Any:
        signed = ((MomentExpansion.of(end), side) for end, side in ((high, 1), (low, -1)) if end is not None)
        return sum(prod([z] * k, start=(z * slope).exp() if slope else 1) * side for z, side in signed)

    if not clear_sign(rate):
        return ends(n + 1, None) * Fraction(1, n + 1)
    return (ends(n, rate) + (_flat_integral(n - 1, rate, low, high) * -n if n else 0)) * power(
        rate, Fraction(-1)
    )


def _whole_moment(n: int) -> int:
    return 0 if n % 2 else prod(range(n - 1, 0, -2))


def _tail_moment(n: int, start: Any) -> Any:
    """E[g^n; g > start] for a standard normal g."""
    if clear_sign(start) == -1:
        return _whole_moment(n) - (-1) ** n * _tail_moment(n, -start)
    scale = Inexact(mp.sqrt(2**n / mp.pi) / 2)
    if n == 0:
        return smooth(lambda x: mp.erfc(x / mp.sqrt(2)), start) / 2
    return scale * smooth(lambda x: mp.gammainc(mp.mpf(n + 1) / 2, x * x / 2), start)


def _normal_integral(n: int, a: Any, b: Any, limits: Any) -> Any:
    """E[g^n exp(a g^2 + b g); g within the limits], by completing the square."""
    if clear_sign(1 - 2 * a) != 1:
        raise CannotTell
    width = power(Fraction(1) - 2 * a, -_HALF)
    centre = b * width * width
    low, high = (None if end is None else (end - centre) / width for end in limits or (None, None))

    def part(j: int) -> Any:
        if low is None:
            return _whole_moment(j) if high is None else (-1) ** j * _tail_moment(j, -high)
        return _tail_moment(j, low) - (0 if high is None else _tail_moment(j, high))

    moment = sum(comb(n, j) * power(centre, n - j) * power(width, j) * part(j) for j in range(n + 1))
    return width * smooth(mp.exp, b * centre / 2) * moment
