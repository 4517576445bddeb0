"""Exact expectations over normal and sphere variables.

A random quantity is a sum of terms c * (a product of coordinates) * exp(a polynomial), the coordinates being
independent centred normals, entries of a point on a sphere, or flat: standard uniform or exponential.
A discrete variable has one value on a region. When a sign is needed and depends on the
outcome, the space is cut in two and everything is evaluated again on each part.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from math import perm, prod
from typing import TypeAlias, TypeVar

from flint import fmpq

from proofs_check.core.evaluation.numbers import (
    HALF,
    ONE,
    ZERO,
    Number,
    Quantity,
    Undecided,
    apply,
    pi,
    power,
    sign,
)

#: A coordinate's number, repeated as often as its power, in increasing order.
Coordinates: TypeAlias = tuple[int, ...]
Exponent: TypeAlias = frozenset[tuple[Coordinates, Number]]
Terms: TypeAlias = dict[tuple[Coordinates, Exponent], Number]
Side: TypeAlias = "tuple[Number | None, Number | None]"
_Result = TypeVar("_Result")

MAX_TERMS = 60_000
MAX_REGIONS = 600
_FLAT: Exponent = frozenset()


class Divergent(Undecided):
    """The absolute value certainly has no finite expectation."""


class _RegionSplit(Exception):
    def __init__(self, whole: GaussianBox, *parts: GaussianBox) -> None:
        self.whole, self.parts = whole, parts


@dataclass(frozen=True)
class GaussianBox:
    """A box in the coordinates. Its faces have probability 0 and are left out."""

    level: int
    numbers: dict[Hashable, int] = field(default_factory=dict)
    variances: dict[int, Number] = field(default_factory=dict)
    #: For an entry of a point on a sphere, all the entries of that point.
    spheres: dict[int, Coordinates] = field(default_factory=dict)
    ranges: dict[int, Side] = field(default_factory=dict)
    #: Linear forms that have been made coordinates of their own, in order.
    forms: tuple[tuple[int, dict[int, Number]], ...] = ()

    #: The value of each discrete variable that has been read, and its probability.
    picks: dict[Hashable, tuple[Number, Number]] = field(default_factory=dict)
    #: A flat coordinate has the density exp(-decay z), from 0 to 1 if its decay is 0.
    decays: dict[int, int] = field(default_factory=dict)
    #: Its limits on this region, which are affine in the flat coordinates before it.
    slabs: dict[int, tuple[Terms, Terms | None]] = field(default_factory=dict)

    def pick(self, name: Hashable, atoms: list[tuple[Number, Number]]) -> Number:
        if name not in self.picks:
            possible = (atom for atom in atoms if sign(atom[1]))
            raise _RegionSplit(self, *(replace(self, picks=self.picks | {name: atom}) for atom in possible))
        return self.picks[name][0]

    def flat(self, name: Hashable, decay: int) -> Number:
        self.decays[self._number(name)] = decay
        return self.linear({self._number(name): ONE})

    def _slab(self, k: int) -> tuple[Number, Number | None]:
        if k not in self.slabs:
            return ZERO, None if self.decays[k] else ONE
        low, high = self.slabs[k]
        return self.collect(iter(low.items())), None if high is None else self.collect(iter(high.items()))

    def _flat_integral(self, monomial: Coordinates, rates: dict[Coordinates, Number], alone: bool) -> Number:
        """Of the flat coordinates' part of one term, which is positive; the last coordinate first."""
        own = frozenset(item for item in rates.items() if item[0][0] in self.decays)
        x = self.collect(iter([((tuple(k for k in monomial if k in self.decays), own), ONE)]))
        for k in sorted(self.decays, reverse=True):
            (low, high), parts, x = self._slab(k), self.terms_of(x), ZERO
            for (powers, exponent), c in parts.items():
                others = dict(exponent)
                rate, n = others.pop((k,), ZERO) - self.decays[k], powers.count(k)
                if any(k in key for key in others):
                    raise Undecided
                if high is None and sign(rate) >= 0:
                    raise Divergent if alone and len(parts) == 1 and sign(c) else Undecided
                rest = self.collect(
                    iter([((tuple(j for j in powers if j != k), frozenset(others.items())), c)])
                )
                x += rest * ((ZERO if high is None else _primitive(n, rate, high)) - _primitive(n, rate, low))
        return x

    def _number(self, name: Hashable) -> int:
        return self.numbers.setdefault(name, len(self.numbers))

    def linear(self, form: dict[int, Number]) -> Number:
        return self.collect((((k,), _FLAT), c) for k, c in form.items())

    def normal(self, name: Hashable, variance: Number) -> Number:
        """A centred normal variable with a positive variance, independent of those with other names."""
        self.variances[self._number(name)] = variance
        form: dict[int, Number] = {self._number(name): ONE}
        for y, weights in self.forms:
            # If y is an independent copy of w.z, then z + Cov(z, w.z) (y - w.z) / Var(y) has the law of z.
            slope = sum((form.get(k, ZERO) * w * self.variances[k] for k, w in weights.items()), ZERO)
            slope = slope / self.variances[y]
            form |= {k: form.get(k, ZERO) - slope * w for k, w in weights.items()} | {y: slope}
        return self.linear(form)

    def sphere(self, name: Hashable, size: int) -> list[Number]:
        entries = tuple(self._number((name, k)) for k in range(size))
        self.spheres.update(dict.fromkeys(entries, entries))
        return [self.linear({k: ONE}) for k in entries]

    def collect(self, pairs: Iterator[tuple[tuple[Coordinates, Exponent], Number]]) -> Number:
        terms: Terms = {}
        stack = list(pairs)
        while stack:
            (monomial, exponent), c = stack.pop()
            last = (
                next((k for k in monomial if self._is_last_squared(k, monomial)), None)
                if self.spheres
                else None
            )
            if last is None:
                terms[monomial, exponent] = terms.get((monomial, exponent), ZERO) + c
                continue
            # On a sphere, the last entry's square is 1 less the squares of the others.
            at = monomial.index(last)
            rest = monomial[:at] + monomial[at + 2 :]
            stack.append(((rest, exponent), c))
            stack += [((tuple(sorted((*rest, k, k))), exponent), -c) for k in self.spheres[last][:-1]]
            if len(stack) + len(terms) > MAX_TERMS:
                raise Undecided
        terms = {key: c for key, c in terms.items() if c}
        return (
            terms.get(((), _FLAT), ZERO) if set(terms) <= {((), _FLAT)} else GaussianPolynomial(self, terms)
        )

    def _is_last_squared(self, k: int, monomial: Coordinates) -> bool:
        return k in self.spheres and self.spheres[k][-1] == k and monomial.count(k) > 1

    def side(self, k: int, threshold: Number) -> int:
        """The sign of coordinate `k` less the threshold."""
        low, high = self._slab(k) if k in self.decays else self.ranges.get(k, (None, None))
        if low is not None and sign(low - threshold) >= 0:
            return 1
        if high is not None and sign(high - threshold) <= 0:
            return -1
        if k in self.decays:
            cut = self.terms_of(threshold)
            slabs = ((self.terms_of(low or ZERO), cut), (cut, None if high is None else self.terms_of(high)))
            raise _RegionSplit(self, *(replace(self, slabs=self.slabs | {k: slab}) for slab in slabs))
        halves = ((low, threshold), (threshold, high))
        raise _RegionSplit(self, *(replace(self, ranges=self.ranges | {k: half}) for half in halves))

    def straighten(self, weights: dict[int, Number]) -> _RegionSplit | Undecided:
        """Start again, with this linear form as a coordinate."""
        if not self.ranges.keys().isdisjoint(weights) or len(self.forms) > 64:
            return Undecided()
        y = self._number(object())
        self.variances[y] = sum((w * w * self.variances[k] for k, w in weights.items()), ZERO)
        return _RegionSplit(self, replace(self, forms=(*self.forms, (y, weights))))

    def terms_of(self, x: Number) -> Terms:
        return x.terms if isinstance(x, GaussianPolynomial) and x.level == self.level else {((), _FLAT): x}

    def integral(self, x: Number) -> Number:
        """The expectation of `x` times the indicator of this region."""
        terms = self.terms_of(x)
        total: Number = ZERO
        for (monomial, exponent), c in terms.items():
            rates = dict(exponent)
            if not c:
                continue
            if any(len(m) > 2 or m[0] != m[-1] or m[0] in self.spheres for m in rates):
                raise Undecided
            if self.decays:
                c = c * self._flat_integral(monomial, rates, len(terms) == 1 and bool(sign(c)))
            for k in {*monomial, *(m[0] for m in rates), *self.ranges}.difference(self.spheres, self.decays):
                shrink = 1 - 2 * rates.get((k, k), ZERO) * self.variances[k]
                if sign(shrink) <= 0:
                    raise Divergent if len(terms) == 1 and k not in self.ranges and sign(c) else Undecided
                # exp(a z^2 + b z) tilts a normal law into another.
                variance, rate = self.variances[k] / shrink, rates.get((k,), ZERO)
                moment = _moment(
                    monomial.count(k), rate * variance, variance, self.ranges.get(k, (None, None))
                )
                c = c * moment * apply("exp", rate * rate * variance / 2) / apply("sqrt", shrink)
            for entries in {self.spheres[k] for k in monomial if k in self.spheres}:
                c = c * _sphere_moment([monomial.count(k) for k in entries])
            total += c
        return total * prod((chance for _, chance in self.picks.values()), start=ONE)


def regions(level: int, evaluate: Callable[[GaussianBox], _Result]) -> Iterator[tuple[GaussianBox, _Result]]:
    """A partition of the space, up to probability 0, with what `evaluate` gives on each part."""
    pending, doubt = [GaussianBox(level)], None
    for count, region in enumerate(pending):
        if count > MAX_REGIONS:
            raise Undecided
        try:
            result = evaluate(region)
        except _RegionSplit as cut:
            if cut.whole is not region:
                raise
            pending += cut.parts
        except Undecided as undecided:
            doubt = undecided  # Another part may yet show that the whole is undefined.
        else:
            yield region, result
    if doubt:
        raise doubt


def _moment(order: int, mean: Number, variance: Number, limits: Side) -> Number:
    """The integral of z^order against a normal density p between the limits, by parts."""
    low, high = limits
    edges: list[tuple[Number, Number]] = []
    mass: Number = ONE
    if low is not None or high is not None:
        width = apply("sqrt", 2 * variance)
        ends = [(end, (end - mean) / width, side) for end, side in ((low, 1), (high, -1)) if end is not None]
        edges = [(end, side * apply("exp", -u * u) / (width * apply("sqrt", pi()))) for end, u, side in ends]
        tails = [apply("erfc", u if low is not None else -u) / 2 for _, u, _ in ends]
        mass = tails[0] - tails[1] if len(tails) == 2 else tails[0]
    before: Number = ZERO
    moment = mass
    for k in range(order):
        boundary = sum((power(end, fmpq(k)) * density for end, density in edges), ZERO)
        before, moment = moment, mean * moment + variance * (k * before + boundary)
    return moment


def _primitive(n: int, rate: Number, z: Number) -> Number:
    """Of z^n exp(rate z)."""
    if not sign(rate):
        return power(z, fmpq(n + 1)) / (n + 1)
    parts = (power(z, fmpq(n - j)) * (-1) ** j * perm(n, j) / power(rate, fmpq(j + 1)) for j in range(n + 1))
    return apply("exp", rate * z) * sum(parts, ZERO)


def _sphere_moment(powers: list[int]) -> Number:
    if any(k % 2 for k in powers):
        return ZERO
    odd = prod(prod(range(1, k, 2)) for k in powers)
    return fmpq(odd, prod(range(len(powers), len(powers) + sum(powers), 2)))


class GaussianPolynomial(Quantity):
    def __init__(self, region: GaussianBox, terms: Terms) -> None:
        self.region, self.level, self.terms = region, region.level, terms

    def plus(self, other: Number) -> Number:
        terms = self.terms.copy()
        for key, c in self.region.terms_of(other).items():
            terms[key] = terms[key] + c if key in terms else c
            if not terms[key]:
                del terms[key]
        return (
            GaussianPolynomial(self.region, terms)
            if len(terms) > 1
            else self.region.collect(iter(terms.items()))
        )

    def times(self, other: Number) -> Number:
        factors = self.region.terms_of(other)
        if len(self.terms) * len(factors) > MAX_TERMS:
            raise Undecided
        return self.region.collect(
            ((tuple(sorted(m + n)), _added(e, f) if e and f else e or f), a * b)
            for (m, e), a in self.terms.items()
            for (n, f), b in factors.items()
        )

    def apply(self, name: str) -> Number:
        if name in ("sinh", "cosh"):
            up, down = self.apply("exp"), apply("exp", -self)
            return (up - down if name == "sinh" else up + down) * HALF
        if name == "exp" and not any(exponent for _, exponent in self.terms):
            exponent = frozenset((monomial, c) for (monomial, _), c in self.terms.items() if monomial)
            return GaussianPolynomial(
                self.region, {((), exponent): apply("exp", self.terms.get(((), _FLAT), ZERO))}
            )
        (monomial, exponent), c = next(iter(self.terms.items()))
        if len(self.terms) == 1 and not monomial and name == "log":
            return apply("log", c) + self.region.collect(((m, _FLAT), rate) for m, rate in exponent)
        if len(self.terms) == 1 and not monomial and name == "reciprocal":
            return GaussianPolynomial(
                self.region, {((), frozenset((m, -rate) for m, rate in exponent)): 1 / c}
            )
        raise Undecided

    def sign(self) -> int:
        region = self.region
        terms = {key: c for key, c in self.terms.items() if sign(c)}
        if not any(monomial for monomial, _ in terms):
            signs = {sign(c): GaussianPolynomial(region, {key: c}) for key, c in terms.items()}
            if len(signs) < 2:
                return sum(signs)
            if len(terms) == 2:
                return sign(signs[1].apply("log") - apply("log", -signs[-1]))
        if any(exponent or not region.spheres.keys().isdisjoint(monomial) for monomial, exponent in terms):
            raise Undecided
        coefficients = {monomial: c for (monomial, _), c in terms.items()}
        constant = coefficients.pop((), ZERO)
        k, *others = sorted({k for monomial in coefficients for k in monomial})
        degree = max(map(len, coefficients))
        if others and not region.decays.keys().isdisjoint((k, *others)):
            if degree > 1 or not region.decays.keys() >= {k, *others}:
                raise Undecided
            leading = coefficients.pop((others[-1],))
            rest = region.linear({monomial[0]: c for monomial, c in coefficients.items()}) + constant
            return sign(leading) * region.side(others[-1], -rest / leading)
        if degree == 1 and others:
            raise region.straighten({monomial[0]: c for monomial, c in coefficients.items()})
        if degree > 2 or others:
            raise Undecided
        leading = coefficients[(k,) * degree]
        if degree == 1:
            return sign(leading) * region.side(k, -constant / leading)
        centre = -coefficients.get((k,), ZERO) / (2 * leading)
        spread = centre * centre - constant / leading
        if sign(spread) < 0:
            return sign(leading)
        radius = apply("sqrt", spread) if sign(spread) else ZERO
        return sign(leading) * region.side(k, centre - radius) * region.side(k, centre + radius)


def _added(left: Exponent, right: Exponent) -> Exponent:
    rates = dict(left)
    rates |= {monomial: rates.get(monomial, ZERO) + rate for monomial, rate in right}
    return frozenset((monomial, rate) for monomial, rate in rates.items() if rate)
