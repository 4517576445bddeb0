"""Many points that meet a claim's hypotheses, at which any variant of its statement can be measured."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, cycle, islice
from random import Random

import numpy as np

from proofs_check.budget import Budget
from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples.exact import Unwritable
from proofs_check.counterexamples.folding import in_order, is_opaque
from proofs_check.counterexamples.grounding import Grounding
from proofs_check.counterexamples.layout import Shape, TooManyCells, flattened
from proofs_check.counterexamples.plan import CellPlan
from proofs_check.counterexamples.population import FEASIBLE, Population
from proofs_check.counterexamples.shapes import SizeChoices
from proofs_check.counterexamples.suggestions import Suggestions
from proofs_check.errors import InputError
from proofs_check.floating import Floats, as_float
from proofs_check.operators import INEQUALITIES
from proofs_check.operators.analysis import LIMITING
from proofs_check.probe.estimates import Estimator, NoEstimate
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE, conjuncts
from proofs_check.terms.tree import Term, subterms

_BEYOND_FLOATS = (NoEstimate, TooManyCells, Unwritable, RecursionError, InputError)
_MAX_SHAPES = 7
#: How many points, by what each costs.
_PLAIN, _WRITTEN_OUT, _LIMITING, _EXACT = 400, 100, 16, 3


@dataclass(frozen=True)
class Margins:
    """A formula at each point, by the comparison in it that comes closest to failing there."""

    #: The side that should be lower; the other; the room between them; its error; the size of their terms.
    rows: Floats

    @property
    def gap(self) -> Floats:
        return self.rows[2]

    @property
    def scale(self) -> Floats:
        return self.rows[4]

    @property
    def doubt(self) -> Floats:
        return self.rows[3] + 1e-9 * self.scale + 1e-10

    @property
    def is_sure(self) -> Floats:
        return np.isfinite(self.gap) & (self.rows[3] <= 0.1 * self.scale + 1e-8)

    @property
    def fails(self) -> Floats:
        return self.gap < -self.doubt

    @property
    def is_telling(self) -> Floats:
        """Sure, and more than 0 <= 0."""
        return self.is_sure & (self.scale > 1e-7)

    @property
    def room(self) -> Floats:
        """From 0 where the sides meet, to 1 where the signs of their terms settle the matter."""
        return np.where(self.gap > self.doubt, self.gap / self.scale, 0)

    @staticmethod
    def joined(readings: Sequence[Margins]) -> Margins:
        return Margins(np.concatenate([it.rows for it in readings], axis=1))


class Sample:
    """Points of one shape. Without a grounding, formulas are about scalars, and are taken as they stand."""

    def __init__(self, values: dict[Term, Floats], count: int, grounding: Grounding | None = None) -> None:
        self.count, self._grounding = count, grounding
        self._estimate, self._formally = Estimator(values, count), Estimator(values, count, formal=True)
        #: Whether an entry of a sequence that nothing has yet mentioned may have any value.
        self.has_free_entries = False
        self._random = np.random.default_rng(0)

    def read(self, formula: Term, *, formally: bool = False) -> Margins | None:
        if self._grounding:
            self._grounding.steps = 0
        try:
            estimate = self._formally if formally and not self._grounding else self._estimate
            return Margins(self._rows(expand(formula), estimate, self._grounding))
        except _BEYOND_FLOATS:
            return None

    def truth(self, formula: Term) -> Floats | None:
        """Where it holds. Unlike a reading, this tells x > 0 from x >= 0."""
        try:
            ground = self._grounding.formula(formula) if self._grounding else expand(formula)
            return (self._estimate(ground) > 0).all(axis=0)
        except _BEYOND_FLOATS:
            return None

    def _rows(self, formula: Term, estimate: Estimator, grounding: Grounding | None) -> Floats:
        op, args = formula.op, formula.args
        if op in ("and", "or") and args:
            parts = [self._rows(arg, estimate, grounding) for arg in args]
            # Beside an inequality, an equation that holds says nothing of the room that there is.
            for arg, rows in zip(args, parts, strict=True) if any(it.op != "eq" for it in args) else ():
                rows[:, (arg.op == "eq") & Margins(rows).is_sure & ~Margins(rows).fails] = 0
            return _extreme(parts, lowest=op == "and")
        if op in (*INEQUALITIES, "eq"):
            low, high = (flattened(grounding.formula(side)) if grounding else [side] for side in args)
            low, high = (high, low) if op in ("ge", "gt") else (low, high)
            pairs = islice(zip(cycle(low), cycle(high)), max(len(low), len(high)))
            return _extreme([self._compared(*pair, estimate, op == "eq") for pair in pairs], lowest=True)
        if grounding:
            return self._rows(grounding.formula(formula), estimate, None)
        first, second = self._estimated(formula, estimate)
        return np.array([0 * first, 0 * first, first, abs(first - second), 0 * first])

    def _compared(self, low: Term, high: Term, estimate: Estimator, is_equation: bool) -> Floats:
        below, above = self._estimated(low, estimate), self._estimated(high, estimate)
        first, second = above - below
        terms = (term for side in (low, high) for term in (side.args if side.op == "add" else [side]))
        scale = sum(np.abs(estimate(term)[0]) for term in terms)
        return np.array(
            [below[0], above[0], -abs(first) if is_equation else first, 10 * abs(first - second), scale]
        )

    def _estimated(self, term: Term, estimate: Estimator) -> Floats:
        new = [cell for cell in term.free if cell not in estimate and not cell.random]
        for cell in sorted(new, key=lambda cell: cell.name):
            if not self.has_free_entries:
                raise NoEstimate
            values = self._random.uniform(0.5, 2.5, self.count)
            estimate.give(cell, np.rint(values) if cell.is_integer else values)
        return estimate(term)


def _extreme(parts: list[Floats], *, lowest: bool) -> Floats:
    if not parts[1:]:
        return parts[0]
    rows = np.array(parts)
    # A comparison of 0 with 0 says less than any other that holds.
    margins = np.where(
        rows[:, 2] == 0, 2.0 * (rows[:, 4] == 0), (rows[:, 2] + rows[:, 3]) / (rows[:, 4] + 1e-13)
    )
    margins = np.where(np.isnan(margins), -np.inf, margins)
    chosen = margins.argmin(axis=0) if lowest else margins.argmax(axis=0)
    return np.take_along_axis(rows, chosen[None, None], axis=0)[0]


def samples_of(sequent: Sequent, budget: Budget) -> list[Sample]:
    """None at all if the claim is beyond floats."""
    random = Random(0)
    suggestions = Suggestions(sequent.formulas, random)
    constants = [x for value in suggestions.constants.values() if np.isfinite(x := as_float(value))]
    if all(x.sort.is_scalar and not x.random for x in sequent.variables):
        with suppress(*_BEYOND_FLOATS):
            if sample := _of_scalars(sequent, constants, random):
                return [sample]
    if any(part.op in LIMITING for part in subterms(*sequent.formulas)):
        return []
    found: list[Sample] = []
    choices = SizeChoices(sequent, suggestions, random)
    is_general = any(it.op == "forall" and not it.args[1:] for it in subterms(*sequent.hypotheses))
    for shape in chain(choices.for_round(0), choices.for_round(2)):
        if len(found) == _MAX_SHAPES or budget.spent:
            break
        if found and any(size.value > 5 for x, size in shape.sizes if x.is_integer):
            continue
        with suppress(*_BEYOND_FLOATS):
            grounding = Grounding(sequent, shape)
            is_dear = any(map(is_opaque, in_order([grounding.goal, *grounding.hypotheses])))
            wanted = _EXACT if is_dear else _WRITTEN_OUT
            values, count = _points(grounding, wanted, constants, random, generic=is_dear)
            if count:
                found.append(Sample(values, count, grounding))
                found[-1].has_free_entries = not is_general
    return found


def _of_scalars(sequent: Sequent, constants: list[float], random: Random) -> Sample | None:
    stated = [part for formula in sequent.hypotheses for part in conjuncts(expand(formula))]
    plain = [part for part in stated if not any(it.bound for it in subterms(part))]
    grounding = Grounding(Sequent(tuple(plain), FALSE), Shape())
    for variable in sequent.variables:
        grounding.layout.value(variable)
    binders = {it.op for it in subterms(*map(expand, sequent.formulas)) if it.bound}
    wanted = _LIMITING if binders.intersection(LIMITING) else _WRITTEN_OUT if binders else _PLAIN
    values, count = _points(grounding, wanted, constants, random, generic=wanted == _LIMITING)
    sample = Sample(values, count)
    met: list[Floats] = [sample.truth(part) for part in stated if part not in plain]
    if not count or any(it is None for it in met):
        return None
    if met:
        kept = np.all(met, axis=0)
        sample = Sample({x: column[kept] for x, column in values.items()}, int(kept.sum()))
    return sample if sample.count and sample.read(sequent.goal) else None


def _points(
    grounding: Grounding, wanted: int, constants: list[float], random: Random, *, generic: bool
) -> tuple[dict[Term, Floats], int]:
    """Of moderate size where the hypotheses allow. If there are to be few, they are `generic`: not 0."""
    cells, hypotheses = grounding.layout.cells, grounding.hypotheses
    if FALSE in hypotheses or not cells:
        return {}, int(FALSE not in hypotheses)
    plan = CellPlan(cells, hypotheses, FALSE, random)
    population = Population(plan, cells, constants, random.getrandbits(32))
    drawn = 12 if population.opaque else 300 + 4 * wanted
    population.start(drawn, drawn)
    values = np.unique(population.values[:, population.scores > FEASIBLE], axis=1)
    values = np.random.default_rng(0).permutation(values, axis=1)
    if not values.size:
        return {}, 0
    orders = np.abs(np.log(np.where(values == 0, 0.05 if generic else 1, np.abs(values))))
    orders = np.where(values == 0, orders, orders / np.where(np.abs(values) < 1, 1.0 if generic else 1.6, 1))
    extremity = np.maximum(orders.max(axis=0), 3.0 if generic else 4.0)
    order = np.argsort(extremity, kind="stable")[:wanted]
    order = order[extremity[order] <= extremity[order[0]] + 3]
    return dict(zip(plan.cells, values[:, order], strict=True)), len(order)
