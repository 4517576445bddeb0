"""Turning suggested values into exact ones that meet a plan's constraints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise, takewhile
from math import prod
from random import Random
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator, Frame
from proofs_check.core.evaluation.identities import expanded
from proofs_check.core.evaluation.numbers import Number, Undecided, Undefined, ball_of, real_root, real_roots
from proofs_check.counterexamples.folding import filled, fold, in_order
from proofs_check.counterexamples.plan import CellChoice, CellPlan
from proofs_check.terms.build import FALSE, TRUE, number
from proofs_check.terms.point import Point, Root, Value
from proofs_check.terms.tree import Term

BITS = 320
_MAX_WRITTEN = 400
_MAX_EXPONENT = 6_000
_SURD_WORK = 400
_NO_VALUE = (Undecided, Undefined, RecursionError)


class Unwritable(Exception):
    """A value has no short closed form."""


def fraction(x: Number | arb) -> Fraction:
    """The number itself if it is rational, else the midpoint of its ball."""
    if isinstance(x, fmpq):
        return Fraction(int(x.p), int(x.q))
    ball = x if isinstance(x, arb) else ball_of(x)
    if not ball.is_finite():
        raise Undecided
    mantissa, exponent = map(int, ball.mid().man_exp())
    if abs(exponent) > _MAX_EXPONENT:
        raise Undecided
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """A number that is short to write, in a closed range."""
    (a, p), (b, q) = low.as_integer_ratio(), high.as_integer_ratio()
    return _simplest(a * q, b * p, p * q)


def rounded(x: Fraction, digits: int) -> Fraction:
    (p, q), scale = x.as_integer_ratio(), 10**digits
    return _simplest(p * scale - abs(p), p * scale + abs(p), q * scale)


def _simplest(a: int, b: int, q: int) -> Fraction:
    """From a/q to b/q, and near the middle. Integers are ten times as quick as fractions."""
    if a <= 0 <= b or a == b:
        return Fraction(a if a == b else 0, q)
    if b < 0:
        return -_simplest(-b, -a, q)
    for divisors in ((1,), (2, 3, 4), range(5, 13)) if b < 100 * q else ():
        nearest = [(-((q - d * (a + b)) // (2 * q)), d) for d in divisors]
        if inside := [(n, d) for n, d in nearest if a * d <= n * q <= b * d]:
            return Fraction(*min(inside, key=lambda it: abs(2 * it[0] * q - it[1] * (a + b)) // it[1]))
    place = 2 + ((b - a).bit_length() - q.bit_length()) * 30103 // 100000
    while True:
        up, down = 10 ** max(place, 0), 10 ** max(-place, 0)
        n = ((a + b) * down + q * up) // (2 * q * up) * up
        if a * down <= n * q <= b * down:
            return Fraction(n, down)
        place -= 1


def _beyond(edge: Fraction, gap: Fraction, least: int, most: int) -> Fraction:
    """A short number that lies so many quarters of the gap above the edge."""
    (a, p), (b, q) = edge.as_integer_ratio(), gap.as_integer_ratio()
    return _simplest(4 * a * q + least * b * p, 4 * a * q + most * b * p, 4 * p * q)


def _as_surds(x: Number) -> Term | None:
    """A short sum of rational multiples of square roots, if `x` is one."""
    terms = expanded(x, _SURD_WORK)
    if terms is None or len(terms) > 40:
        return None
    if any(atom[0] != "prime" or k != Fraction(1, 2) for monomial in terms for atom, k in monomial):
        return None
    surds = sorted((prod(atom[1] for atom, _ in monomial), c) for monomial, c in terms.items())
    return fold(
        "add", *(fold("div", fold("mul", c.numerator, fold("sqrt", n)), c.denominator) for n, c in surds)
    )


class Assignment:
    """Exact values for a plan's cells: those suggested where they will do, else the nearest that are found.

    With `random`, a value that will not do is replaced by any that is found. The first cells may be `kept`
    from an earlier assignment, for as long as the same values are suggested.
    """

    def __init__(
        self,
        plan: CellPlan,
        suggested: Mapping[Term, Term],
        budget: Budget,
        random: Random | None = None,
        *,
        kept: Assignment | None = None,
    ) -> None:
        earlier = kept.values.items() if kept else ()
        self.values: dict[Term, Value] = dict(takewhile(lambda it: suggested[it[0]] is it[1], earlier))
        self.feasible = True
        self._evaluator, self._random = Evaluator(Point(self.values), budget), random
        with ctx.workprec(BITS):
            for step in plan.steps[len(self.values) :]:
                self.values[step.cell] = self._choose(step, suggested[step.cell])
                if not self.feasible:
                    break

    def number(self, term: Term) -> Any:
        """Raises Undecided or Undefined."""
        if ctx.prec == BITS or term.op == "number":
            return self._evaluator.value(term)
        with ctx.workprec(BITS):
            return self._evaluator.value(term)

    def close(self, term: Term) -> Value:
        """The exact value of a term in the cells."""
        if term in self.values or term.op == "number":
            return self.values.get(term, term)
        try:
            found = self.number(term)
        except _NO_VALUE:
            raise Unwritable from None
        if isinstance(found, bool):
            return TRUE if found else FALSE
        if isinstance(found, fmpq):
            if found.height_bits() > _MAX_EXPONENT:
                raise Unwritable
            return number(fraction(found))
        if (plain := _as_surds(found)) is not None:
            return plain
        closed = filled(term, {cell: x for cell in term.free if isinstance(x := self.values.get(cell), Term)})
        lengths: dict[Term, int] = {}
        for node in in_order([closed]):
            lengths[node] = 1 + sum(lengths.get(arg, 1) for arg in node.args)
        if closed.free or lengths[closed] > _MAX_WRITTEN or closed.depth > 100:
            raise Unwritable
        return closed

    def _holds(self, formula: Term, cell: Term, value: Value) -> bool:
        try:
            x = real_root(value.coefficients, value.index) if isinstance(value, Root) else self.number(value)  # type: ignore[arg-type]
            if cell.is_integer and not (isinstance(x, fmpq) and x.q == 1):
                return False
            return bool(self._evaluator.value(formula, Frame(self._evaluator.root, {cell: x})))
        except _NO_VALUE:
            return False

    def _choose(self, step: CellChoice, suggested: Term) -> Value:
        if step.required is TRUE and not step.wanted and not step.landmarks:
            return suggested
        fallback = None
        for value in self._candidates(step, suggested):
            if self._holds(step.required, step.cell, value):
                if step.wanted is None or self._holds(step.wanted, step.cell, value):
                    return value
                fallback = fallback or value
        self.feasible = fallback is not None
        return fallback or suggested

    def _located(self, terms: tuple[Term, ...]) -> Iterator[tuple[Fraction, Value | None]]:
        for term in terms:
            try:
                place = term.value if term.op == "number" else fraction(self.number(term))
                yield place, self.close(term)
            except Unwritable:
                yield place, None
            except _NO_VALUE:
                continue

    def _candidates(self, step: CellChoice, suggested: Term) -> Iterator[Value]:
        random = self._random
        if random and step.landmarks and random.random() < 0.5:
            yield from (value for _, value in self._located((random.choice(step.landmarks),)) if value)
        if not step.determined:
            yield suggested
        edges = [*self._located(step.boundaries), *self._algebraic(step)]
        start = next((place for place, _ in self._located((suggested,))), Fraction(0))
        places = [x.value for x in dict.fromkeys(number(place) for place, _ in edges)]
        beside = [] if step.determined else self._around(sorted(places), start, step.cell)
        found = [*edges, *((x.value, x) for x in dict.fromkeys(map(number, beside)))]
        if random:
            random.shuffle(found)
        else:
            found.sort(key=lambda item: (item[1] is not number(item[0]), abs(item[0] - start)))
        yield from (value for _, value in found if value)
        if step.determined:
            yield suggested  # Where the solution is 0/0, any value may do.

    def _around(self, edges: list[Fraction], start: Fraction, cell: Term) -> list[Fraction]:
        """Simple numbers on each side of each edge."""
        if cell.is_integer:
            extra = abs(start) if self._random else 0
            return [Fraction(edge // 1 + k) for edge in edges for k in (-1, 0, 1, extra // 1, -extra // 1)]
        found = [_beyond(a, b - a, 1, 3) for a, b in pairwise(edges)]
        for edge in edges:
            scale = abs(edge) or Fraction(1)
            if not self._random:
                gap = min(abs(start - edge), scale / 4) or scale / 8
            elif self._random.random() < 0.7:
                gap = abs(start) or Fraction(1)
            else:
                gap = scale / 10 ** self._random.choice([1, 3, 9, 40])
            found += [_beyond(edge, gap, -8, -2), _beyond(edge, gap, 2, 8)]
        return found

    def _algebraic(self, step: CellChoice) -> Iterator[tuple[Fraction, Value | None]]:
        if not step.polynomial:
            return
        try:
            coefficients = [self.number(c) for c in step.polynomial]
        except _NO_VALUE:
            return
        if not all(isinstance(c, fmpq) and c.height_bits() < 400 for c in coefficients):
            return
        for factor, _ in fmpq_poly(coefficients).numer().factor()[1] if any(coefficients) else ():
            whole = tuple(map(int, factor.coeffs()))
            count = len(real_roots(whole))
            for index in range(count):
                value = algebraic(whole, index)
                yield fraction(real_root(whole, index)) if whole[0] else Fraction(0), value


def algebraic(coefficients: tuple[int, ...], index: int) -> Value:
    """A real root of an irreducible polynomial, with radicals where that is easy."""
    if len(coefficients) == 2:
        return number(Fraction(-coefficients[0], coefficients[1]))
    if len(coefficients) > 3:
        return Root(coefficients, index)
    constant, middle, leading = coefficients
    centre = Fraction(-middle, 2 * leading)
    radius = fold("sqrt", centre**2 - Fraction(constant, leading))
    return fold("add", centre, radius if index else fold("neg", radius))
