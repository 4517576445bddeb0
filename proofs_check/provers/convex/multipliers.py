"""Exact multipliers, as functions of the parameters.

Programs at a few points choose the inequalities. The multipliers are then fixed by linear equations, solved
exactly: first those that must hold, then any natural one that leaves the programs feasible.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import TypeAlias

import numpy as np
from flint import fmpq

from proofs_check.budget import Budget
from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.structure.gram import ONE, RING, ZERO, Form, constant, total
from proofs_check.floating import Floats
from proofs_check.provers.convex.program import GramProgram, MonomialTable
from proofs_check.provers.convex.ratios import evaluated, parameters_in
from proofs_check.provers.convex.samples import Samples
from proofs_check.terms.tree import Term

#: By the place of a form, the coefficient of its multiplier. Place 0, the goal's, holds the constant.
Affine: TypeAlias = dict[int, Ratio]
_HALF = constant(fmpq(1, 2))
_RETRIES = 3
_KERNEL = 2e-5


@dataclass(frozen=True)
class Combination:
    """The goal's margin is `rest`, plus multiples of the forms at some places, plus weighted squares."""

    weights: dict[int, Ratio]
    squares: list[tuple[Ratio, Form]]
    rest: Ratio


def combination_of(
    forms: Sequence[Form], signed: Sequence[bool], points: Samples, budget: Budget, *, strict: bool
) -> Combination | None:
    """`forms[0]` is the goal's margin, and simple forms come before others. If it is empty, and `strict`,
    the others are to contradict each other.
    """
    chosen = list(points.chosen)
    for _ in range(_RETRIES):
        found = _attempt(forms, signed, points.values[:, chosen], budget, strict)
        if found is None or (point := _objection(found, signed, points.values)) is None:
            return found
        if point in chosen:
            break
        chosen.append(point)
    return None


def without_hypotheses(goal: Form, points: Samples) -> Combination | None:
    found = _completed(goal, {})
    return found if found and _objection(found, [], points.values) is None else None


def _objection(found: Combination, signed: Sequence[bool], values: Floats) -> int | None:
    """A point at which a weight is negative."""
    weights = [
        found.rest,
        *(w for w, _ in found.squares),
        *(w for k, w in found.weights.items() if signed[k]),
    ]
    least = np.nan_to_num([evaluated(weight, values) for weight in weights], nan=0.0).min(axis=0)
    wrong = np.flatnonzero(least < -1e-9)
    return int(wrong[np.argsort(least[wrong])[len(wrong) // 8]]) if len(wrong) else None


def _attempt(
    forms: Sequence[Form], signed: Sequence[bool], values: Floats, budget: Budget, strict: bool
) -> Combination | None:
    absurd = strict and not forms[0]
    program = GramProgram(
        MonomialTable([{(): -ONE} if absurd else forms[0], *forms[1:]], values), signed, strict and not absurd
    )
    used = _support(program, len(values.T), budget)
    if used is None:
        return None
    if not absurd:
        return _Pinning(forms, program, used, values, budget).result()
    # Only ratios matter, so one multiplier is 1, and its form stands for the goal.
    found = program.multipliers(0, used)
    if found is None or not used:
        return None
    place = min(range(len(used)), key=lambda k: (not signed[used[k]], -len(forms[used[k]])))
    first, sign = used.pop(place), ONE if found[place] > 0 else -ONE
    forms = [total([(-sign, forms[first])]), *forms[1:]]
    rest = _Pinning(
        forms, GramProgram(MonomialTable(forms, values), signed, True), used, values, budget
    ).result()
    return rest and Combination({first: sign, **rest.weights}, rest.squares, rest.rest)


def _support(program: GramProgram, count: int, budget: Budget) -> list[int] | None:
    """Few forms that will do at all the points."""
    everything, sizes = list(range(1, len(program.signed))), dict[int, float]()
    for point in range(count):
        if point and program.multipliers(point, sorted(sizes)) is not None:
            continue
        if budget.spent or program.multipliers(point, everything) is None:
            return None
        costs = [program.signed[k] * (0.01 if k in sizes else 1 + k / len(everything)) for k in everything]
        found = program.multipliers(point, everything, costs=np.array(costs))
        shares = dict.fromkeys(everything, 1.0)
        if found is not None and everything:
            weighed = abs(found) * abs(program.table.entries[point][:, everything]).max(axis=0)
            shares = dict(zip(everything, weighed / (weighed.max() or 1), strict=True))
        for least in (1e-3, 1e-6, -1):
            wanted = sizes | {k: max(x, sizes.get(k, 0)) for k, x in shares.items() if x > least}
            if least < 0 or program.multipliers(point, sorted(wanted)) is not None:
                sizes = wanted
                break
    used = sorted(sizes)
    for k in sorted(used, key=lambda k: (sizes[k] > 1e-2, -k)):
        if budget.spent:
            return None
        fewer = [other for other in used if other != k]
        if all(program.multipliers(point, fewer) is not None for point in range(count)):
            used = fewer
    return used


class _Pinning:
    def __init__(
        self, forms: Sequence[Form], program: GramProgram, used: list[int], values: Floats, budget: Budget
    ) -> None:
        self.forms, self.program, self.used, self.values, self.budget = forms, program, used, values, budget
        self.weights: dict[int, Affine] = {k: {k: ONE} for k in used}
        self.entries: dict[tuple[Term, ...], Affine] = {}
        for k in (0, *used):
            for atoms, coefficient in forms[k].items():
                self.entries.setdefault(atoms, {})[k] = -coefficient if k else coefficient
        self.vectors = list(dict.fromkeys(u for atoms in self.entries if atoms[1:] for u in atoms))
        self.equations: list[Floats] = []

    @property
    def free(self) -> list[int]:
        return sorted({k for weight in self.weights.values() for k in weight if k})

    def entry(self, u: Term, v: Term) -> Affine:
        found = self.entries.get((u, v)) or self.entries.get((v, u)) or {}
        return found if u is v else total([(_HALF, found)])

    def result(self) -> Combination | None:
        while self.free and not self.budget.spent:
            forced = next(filter(_varies, self._forced()), None)
            if forced is not None:
                self._impose(forced)
                continue
            solutions = list(self._solutions())
            if any(found is None for found in solutions):
                return None
            kernel = list(self._kernel(solutions))
            if not (
                any(map(self._annulled, kernel)) or any(map(self._tried, self._candidates(solutions, kernel)))
            ):
                return None
        if self.free:
            return None
        weights = {k: weight[0] for k, weight in self.weights.items() if weight}
        return _completed(
            total([(ONE, self.forms[0]), *((-w, self.forms[k]) for k, w in weights.items())]), weights
        )

    def _forced(self) -> Iterator[Affine]:
        yield from (entry for atoms, entry in self.entries.items() if len(atoms) == 1)
        for u in self.vectors:
            yield from () if self.entry(u, u) else (self.entry(u, v) for v in self.vectors)

    def _rows(self, equation: Affine) -> Floats:
        rows = np.zeros((self.values.shape[1], len(self.forms)))
        for k, coefficient in equation.items():
            rows[:, k] = evaluated(coefficient, self.values)
        return np.nan_to_num(rows, posinf=0, neginf=0)

    def _impose(self, equation: Affine) -> None:
        self.equations.append(self._rows(equation))
        k = min(filter(None, equation), key=lambda k: len(equation[k].key))
        unit = total([(-equation[k].inverse, equation)])

        def substituted(old: Affine) -> Affine:
            return total([(ONE, old), (old[k], unit)]) if k in old else old

        self.weights = {place: substituted(weight) for place, weight in self.weights.items()}
        self.entries = {atoms: substituted(entry) for atoms, entry in self.entries.items()}

    def _solutions(self, *more: Floats) -> Iterator[Floats | None]:
        for point in range(self.values.shape[1]):
            yield self.program.multipliers(
                point, self.used, [rows[point] for rows in (*self.equations, *more)]
            )

    def _tried(self, equation: Affine) -> bool:
        if not _varies(equation) or self.budget.spent:
            return False
        if any(found is None for found in self._solutions(self._rows(equation))):
            return False
        self._impose(equation)
        return True

    def _image(self, null: dict[Term, Ratio]) -> Iterator[Affine]:
        """The entries of the squares' matrix times this vector, each as it stands when it is asked for."""
        return (total((c, self.entry(u, v)) for v, c in null.items()) for u in self.vectors)

    def _annulled(self, null: dict[Term, Ratio]) -> bool:
        rows = [self._rows(equation) for equation in self._image(null) if equation]
        if not any(map(_varies, self._image(null))) or any(x is None for x in self._solutions(*rows)):
            return False
        for equation in filter(_varies, self._image(null)):
            self._impose(equation)
        return True

    def _candidates(self, solutions: list[Floats], kernel: list[dict[Term, Ratio]]) -> Iterator[Affine]:
        for null in kernel:
            yield from self._image(null)
        yield from sorted((entry for atoms, entry in self.entries.items() if atoms), key=len)
        yield from () if self.program.strict else [self.entries.get((), {})]
        for one, other in combinations(self.weights.values(), 2) if len(self.used) < 7 else ():
            yield total([(ONE, one), (-ONE, other)])
        # Where a minor is greatest.
        for (u, v), k in product(combinations(self.vectors, 2), self.free):
            a, b, c = self.entry(u, u), self.entry(u, v), self.entry(v, v)
            yield total([(a.get(k, ZERO), c), (c.get(k, ZERO), a), (constant(-2) * b.get(k, ZERO), b)])
        for k in self.free:
            found = np.array([solution[self.used.index(k)] for solution in solutions if solution is not None])
            for scale, size, _ in self._fits(found)[:3]:
                yield from ({0: -scale * _near(size, limit), k: ONE} for limit in (0.2, 1e-2, 1e-4, 1e-6))

    def _kernel(self, solutions: list[Floats]) -> Iterator[dict[Term, Ratio]]:
        """Worst cases: combinations of vectors on which the squares vanish, if they can be recognised."""
        vectors, bases = self.program.table.vectors, []
        places = [vectors.index(u) for u in self.vectors]
        for point, found in enumerate(solutions):
            sizes, directions = np.linalg.eigh(
                self.program.residual(point, self.used, found)[places][:, places]
            )
            size = abs(self.program.table.entries[point][:, 0]).max()
            bases.append(_echelon(directions[:, sizes < _KERNEL * size].T))
        for rows in zip(*bases, strict=True) if len({len(basis) for basis in bases}) == 1 else ():
            null = {}
            for u, entries in zip(self.vectors, np.array(rows).T, strict=True):
                if abs(entries).max() > 1e-3:
                    scale, size, spread = self._fits(entries)[0]
                    null[u] = scale * _recognised(size) if spread < 1e-2 else ZERO
            if all(c.top for c in null.values()):
                yield null

    @cached_property
    def _monomials(self) -> tuple[list[dict[int, int]], Floats]:
        present = sorted(
            {p for k in (0, *self.used) for c in self.forms[k].values() for p in parameters_in(c)}
        )
        found = [
            dict(zip(chosen, exponents, strict=True))
            for count in range(4)
            for chosen in combinations(present[:7], count)
            for exponents in product((1, -1, 2, -2), repeat=count)
        ]
        ones = np.ones(self.values.shape[1])
        with np.errstate(all="ignore"):
            return found, np.array(
                [np.prod([ones, *(self.values[p] ** k for p, k in m.items())], 0) for m in found]
            )

    def _fits(self, found: Floats) -> list[tuple[Ratio, float, float]]:
        """Monomials of which the values are most nearly a multiple; the multiple; and its relative spread."""
        monomials, values = self._monomials
        with np.errstate(all="ignore"):
            quotients = found / values
            spreads = np.nan_to_num(quotients.std(axis=1) / abs(quotients.mean(axis=1)), nan=np.inf)
        fits = []
        for best in np.argsort(spreads + 1e-3 * np.array([len(m) for m in monomials]), kind="stable")[:3]:
            scale = ONE
            for p, k in monomials[best].items():
                factor = Ratio(RING.gen(p), ONE.top) ** abs(k)
                scale *= factor if k > 0 else factor.inverse
            fits.append((scale, float(np.nan_to_num(quotients[best].mean())), float(spreads[best])))
        return fits


def _varies(equation: Affine) -> bool:
    return any(equation)


def _near(x: float, error: float) -> Ratio:
    options = (Fraction(x).limit_denominator(2**k) for k in range(50))
    found = next((near for near in options if abs(near - x) <= error * abs(x)), Fraction(0))
    return constant(fmpq(found.numerator, found.denominator))


def _recognised(x: float) -> Ratio:
    """The fraction that is nearest for its length."""
    options = (Fraction(x).limit_denominator(2**k) for k in range(15))
    found = min(
        options, key=lambda near: max(abs(near - x), 1e-5) * near.denominator**2 + (abs(near - x) > 2e-3)
    )
    return constant(fmpq(found.numerator, found.denominator))


def _echelon(rows: Floats) -> Floats:
    rows, done = rows.copy(), 0
    for column in range(rows.shape[1]):
        if done < len(rows) and abs(rows[done:, column]).max() > 1e-2:
            best = done + int(abs(rows[done:, column]).argmax())
            rows[[done, best]] = rows[[best, done]]
            pivot = rows[done] / rows[done, column]
            rows -= np.outer(rows[:, column], pivot)
            rows[done], done = pivot, done + 1
    return rows


def _completed(left: Form, weights: dict[int, Ratio]) -> Combination | None:
    """Completes squares, each time where that divides by least."""
    rest, squares = left.get((), ZERO), []
    matrix: dict[Term, Form] = {}
    for atoms, coefficient in left.items():
        if len(atoms) == 1:
            return None
        for u, v in (atoms, atoms[::-1]) if atoms else ():
            matrix.setdefault(u, {})[v,] = coefficient if u is v else coefficient * _HALF
    while matrix:
        if any((u,) not in row for u, row in matrix.items()):
            return None
        options = {u: total([(row[u,].inverse, row)]) for u, row in matrix.items()}
        u = min(
            options,
            key=lambda u: sum(len(c.bottom) * 4 + c.bottom.total_degree() - 4 for c in options[u].values()),
        )
        squares.append((matrix[u][u,], options[u]))
        reduced = {v: total([(ONE, row), (-row.get((u,), ZERO), options[u])]) for v, row in matrix.items()}
        matrix = {v: row for v, row in reduced.items() if row}
    return Combination(weights, squares, rest)
