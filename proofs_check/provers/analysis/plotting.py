"""A body in floating point, at one choice of its parameters. This only steers the search."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import floor, inf

import numpy as np
import sympy

from proofs_check.core.domains import smooth, sufficient
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.floating import Floats
from proofs_check.operators.analysis import ENDS
from proofs_check.provers.analysis.guessing import Symbols
from proofs_check.provers.analysis.setting import Setting
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.reading import nodes, unknowns
from proofs_check.terms.build import PI, make, mul, neg, number, rebuild, sub
from proofs_check.terms.tree import Term, subterms

_GRID = (np.arange(120) + 0.4321) / 120
_MAX_STEPS = 30
_SIMPLE = sorted({Fraction(p, q) for q in (1, 2, 3, 4) for p in range(-12 * q, 12 * q + 1)}, key=abs)
_ROUND_POINTS = [*map(number, _SIMPLE), *(mul(number(it), PI) for it in _SIMPLE if it and abs(it) <= 8)]
_ROUND_VALUES = [*map(float, _SIMPLE), *(float(it) * np.pi for it in _SIMPLE if it and abs(it) <= 8)]


class Sketch:
    """Of terms in x, between two ends."""

    def __init__(self, setting: Setting, x: Term, low: Term, high: Term, *terms: Term) -> None:
        self.setting, self.x, self.ends = setting, x, (low, high)
        parameters = [u for term in (*terms, low, high) for u in unknowns(term) if u.sort.is_scalar]
        points = setting.points(*(u for u in parameters if x not in u.free))
        # Values of moderate size, with no coincidence among them.
        with np.errstate(all="ignore"):
            oddness = sum(
                (np.abs(np.log(np.abs(v) / 2.3)) for v in points.values.values()), np.zeros(points.size)
            )
        best = int(np.argmin(np.nan_to_num(oddness, posinf=50))) if points.size else None
        self._fixed = {u: 1.3 if best is None else points.values[u][best] for u in points.values}
        self.low, self.high = (
            ENDS[end.op] * inf if end.op in ENDS else self.number(end) for end in self.ends
        )
        stretched = 2 * _GRID / (1 - _GRID)
        if np.isfinite(self.low):
            self.grid = self.low + ((self.high - self.low) * _GRID if np.isfinite(self.high) else stretched)
        else:
            self.grid = self.high - stretched[::-1] if np.isfinite(self.high) else np.log(stretched) * 3

    def points(self, places: Floats) -> Points:
        values = {u: np.full(len(places), value) for u, value in self._fixed.items()}
        return Points(values | {self.x: np.asarray(places, float)}, len(places))

    def number(self, term: Term) -> float:
        return float(self.points([np.nan]).value(term)[0])

    def __call__(self, term: Term) -> Floats:
        return self.points(self.grid).value(term)

    def is_tame(self, term: Term) -> bool:
        """Whether the ends are finite, and it has a moderate value at each."""
        ends = [self.low, self.high]
        return bool(np.isfinite(ends).all() and (np.abs(self.points(ends).value(term)) < 1e9).all())

    def agree(self, one: Term, other: Term) -> bool:
        a, b = self(one)[10:-10], self(other)[10:-10]
        with np.errstate(all="ignore"):
            return bool(np.mean(np.abs(a - b) <= 1e-7 * (np.abs(a) + np.abs(b)) + 1e-11) > 0.8)

    def resolved(self, term: Term) -> Term:
        """With each case, kink and step as it is in the middle of the range."""
        if self.x not in term.free or term.bound or not term.args or not term.sort.is_scalar:
            return term
        middle = self.points(self.grid[50:51])
        if term.op == "if":
            return self.resolved(term.args[1 if middle.surely(term.args[0])[0] else 2])
        args = [self.resolved(arg) for arg in term.args]
        if term.op in ("Abs", "Min", "Max", "floor", "ceiling"):
            values = [float(middle.value(arg)[0]) for arg in args]
            if term.op in ("Min", "Max"):
                return args[values.index((min if term.op == "Min" else max)(values))]
            if term.op == "Abs" or not np.isfinite(values[0]):
                return args[0] if values[0] >= 0 else neg(args[0])
            return number(floor(values[0]) + (term.op == "ceiling"))
        return rebuild(term, args)

    def real(self, term: Term) -> Term:
        """With log(-u) for log(u) where u is negative, which changes an antiderivative by a constant."""
        term = rebuild(term, map(self.real, term.args))
        is_negative = term.op == "log" and self(term.args[0])[50] < 0
        return make("log", neg(term.args[0])) if is_negative else term

    def _boundaries(self, term: Term) -> list[Term]:
        """Terms at whose zeros it may have a pole, a kink or a jump."""
        tests = [sufficient(term), *smooth(term, self.x), term]
        found = [sub(*it.args) for it in subterms(*tests) if is_comparison(it)]
        for part in nodes(term):
            if part.op == "Abs":
                found.append(part.args[0])
            elif part.op in ("Min", "Max"):
                found += [sub(a, b) for k, a in enumerate(part.args) for b in part.args[:k]]
            elif part.op in ("floor", "ceiling"):
                steps = np.unique(np.floor(self(part.args[0])))
                few = len(steps) <= _MAX_STEPS and np.isfinite(steps).all()
                found += [sub(part.args[0], int(k)) for k in steps[1:]] if few else []
                found.append(make("sin", mul(PI, part.args[0])))
        explicit = (
            it
            for it in found
            if self.x in it.free and all(u is self.x or self.x not in u.free for u in unknowns(it))
        )
        return list(dict.fromkeys(explicit))

    def breaks(self, term: Term) -> Iterator[Term]:
        """Points between the ends at which it may not be smooth. Raises `CaseNeeded` if that depends."""
        for boundary in self._boundaries(term):
            if boundary.free == {self.x}:
                value, around = (self.points(np.add(_ROUND_VALUES, h)).value(boundary) for h in (0, 0.05))
                around = np.abs(around)
                zeros = [_ROUND_POINTS[k] for k in np.flatnonzero((np.abs(value) < 1e-13) & (around > 1e-11))]
                signs = np.sign(self(boundary))
                inside = list(filter(self._is_inside, zeros[:60]))
                yield from inside
                if inside or not ((signs > 0).any() and (signs < 0).any()):
                    continue
            yield from filter(self._is_inside, self._solved(boundary))

    def _solved(self, boundary: Term) -> list[Term]:
        limits = (
            make(op, self.x, end)
            for op, end in zip(("gt", "lt"), self.ends, strict=True)
            if end.op not in ENDS
        )
        if self.setting.assuming(*limits).ranges.of(boundary).is_("ne"):
            return []
        symbols = Symbols(self.setting.ranges, self.x, boundary)
        budget = self.setting.budget.share(0.3, at_most=0.4)
        return list(symbols.terms(budget, lambda: sympy.solve(symbols(boundary), symbols(self.x))))

    def _is_inside(self, place: Term) -> bool:
        low, high = self.ends
        gaps = [sub(*pair) for pair in ((place, low), (high, place)) if all(it.op not in ENDS for it in pair)]
        if not any(gap.free for gap in gaps):
            return all(self.number(gap) > 1e-12 for gap in gaps)
        points = self.setting.points(*gaps)
        if points.size and not np.all([points.value(gap) > 1e-12 for gap in gaps], axis=0).any():
            return False
        return all((found := self.setting.sign(gap)) and found[0] > 0 for gap in gaps)
