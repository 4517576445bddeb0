"""Making a witness short enough to check by hand. Each change is certified again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile

from proofs_check.budget import Budget
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.refutation import Refutation, refute
from proofs_check.counterexamples.exact import Assignment, Unwritable, fraction, rounded
from proofs_check.counterexamples.layout import Layout
from proofs_check.counterexamples.orbits import continued
from proofs_check.counterexamples.plan import CellPlan
from proofs_check.counterexamples.suggestions import PATTERNS, sequence
from proofs_check.terms.build import number
from proofs_check.terms.point import Outcomes, Point, Table, Value
from proofs_check.terms.tree import Term

_SECONDS = 0.5
_MAX_TRIALS = 160
# A simpler value for one variable may lengthen a little those that follow from it.
_SLACK = 1
_PRECISIONS = (96, 384, 2048)
_PLAIN = tuple(map(Fraction, ("0", "1", "2", "-1", "1/2", "3", "-2", "-1/2")))


class Shrinker:
    def __init__(self, refutation: Refutation) -> None:
        text = str(refutation.point)
        self.best, self._budget, self._tried, self._length = refutation, Budget(_SECONDS), {text}, len(text)

    @property
    def _done(self) -> bool:
        return self._budget.spent or len(self._tried) > _MAX_TRIALS

    def _accepts(self, point: Point) -> bool:
        point = continued(point, self.best.sequent) if self.best.point.is_model else point
        text = str(point)
        if self._done or text in self._tried or len(text) > self._length + _SLACK:
            return False
        self._tried.add(text)
        found = refute(self.best.sequent, point, budget=self._budget, precisions=_PRECISIONS)
        # A point at which the claim is undefined is the graver finding.
        if found is None or (self.best.undefined and not found.undefined):
            return False
        self.best, self._length = found, len(text)
        return True

    def simplify_cells(self, plan: CellPlan, layout: Layout, assignment: Assignment) -> None:
        """Cells are changed through the plan, so that those that an equation determines follow."""
        try:
            places = {cell: fraction(assignment.number(cell)) for cell in plan.cells}
        except (Undecided, Undefined):
            return
        current = {
            cell: x if isinstance(x := assignment.values[cell], Term) else number(places[cell])
            for cell in plan.cells
        }
        free = [step.cell for step in plan.steps if not step.determined]
        attempted: set[tuple[Term, ...]] = set()

        def attempt(changes: dict[Term, Fraction]) -> bool:
            nonlocal assignment
            suggested = current | {
                cell: number(round(x) if cell.is_integer else x) for cell, x in changes.items()
            }
            if self._done or suggested == current or tuple(suggested.values()) in attempted:
                return False
            attempted.add(tuple(suggested.values()))
            trial = Assignment(plan, suggested, self._budget, kept=assignment)
            try:
                if not trial.feasible or not self._accepts(layout.point(trial.close)):
                    return False
                moved = (cell for cell in free if trial.values[cell] is not current[cell])
                places.update({cell: fraction(trial.number(cell)) for cell in moved})
            except (Unwritable, Undecided, Undefined):
                return False
            current.update({cell: x for cell, x in trial.values.items() if isinstance(x, Term)})
            assignment = trial
            return True

        reals = [cell for cell in free if not cell.is_integer]
        for largest in {max((abs(places[cell]) for cell in reals), default=0)} - {0}:
            any(
                attempt({cell: Fraction(round(k * places[cell] / largest)) for cell in reals})
                for k in (1, 2, 3, 10)
            )
        any(attempt({cell: rounded(places[cell], digits) for cell in free}) for digits in (1, 2, 3, 5, 8))
        for _ in range(2 if len(free) <= 24 else 0):
            for cell in free:
                any(attempt({cell: x}) for x in (() if self._done else _simpler(places[cell])))

    def simplify_point(self) -> None:
        for variable, value in self.best.point.values.items():
            if isinstance(value, Table) and variable.sort.kind == "sequence" and len(value.entries) > 3:
                scales = dict.fromkeys([number(1), value.entries[0][1], number(-1)])
                formulas = (
                    sequence(c, pattern)
                    for c in scales
                    if isinstance(c, Term) and c.sort.is_scalar
                    for pattern in PATTERNS
                )
                any(self._accepts(self._with(variable, formula)) for formula in formulas)
        for variable, value in self.best.point.values.items():
            if isinstance(value, Term) and value.op == "number" and variable.is_integer and value.value > 2:
                self._lower(int(value.value), lambda n, variable=variable: self._resized(variable, n))  # type: ignore[misc]
        for variable, value in self.best.point.values.items():
            self._accepts(self._with(variable, _tidied(value)))

    def _lower(self, high: int, point_at: Callable[[int], Point]) -> None:
        """Bisection, which among large numbers keeps to round ones."""
        low = 0
        while high - low > max(1, high // 8 if high > 10**4 else 0) and not self._done:
            middle = (
                (low + high) // 2
                if high < 8 * (low + 8)
                else 1 << (low.bit_length() + high.bit_length()) // 2
            )
            middle = int(rounded(Fraction(middle), 2)) if middle > 10**4 else middle
            low, high = (low, middle) if self._accepts(point_at(middle)) else (middle, high)

    def _with(self, variable: Term, value: Value) -> Point:
        return replace(self.best.point, values={**self.best.point.values, variable: value})

    def _resized(self, size: Term, n: int) -> Point:
        values = dict(self._with(size, number(n)).values)
        for variable, value in values.items():
            if variable.shape == (size,) and isinstance(value, tuple):
                values[variable] = value[:n]
        return replace(self.best.point, values=values)


def _simpler(x: Fraction) -> Iterator[Fraction]:
    def options() -> Iterator[Fraction]:
        yield from (*_PLAIN, Fraction(round(x)))
        magnitude = (abs(x).numerator.bit_length() - x.denominator.bit_length()) * 30103 // 100000
        scales = [magnitude // 8, magnitude // 4, magnitude // 2, magnitude, magnitude + 1]
        yield from (Fraction(10) ** k * (1 if x > 0 else -1) for k in dict.fromkeys(scales))
        yield from (rounded(x, k) for k in (1, 2, 3, 4, 6, 9, 13, 20, 35))

    return takewhile(lambda option: option != x, options())


def _tidied(value: Value) -> Value:
    if isinstance(value, Outcomes):
        return Outcomes(tuple(map(_tidied, value.values)))
    if not isinstance(value, Table):
        return value
    rows = [(key, _tidied(entry)) for key, entry in value.entries if entry != value.default]
    rows.sort(key=lambda row: [part.value for part in row[0] if isinstance(part, Term)])
    return Table(tuple(rows), value.default)
