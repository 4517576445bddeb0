"""The order in which things are tried. The claim alone fixes it; the budget says where to pause."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb

from proofs_check.budget import Budget
from proofs_check.core.domains import necessary
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.evaluation.scalars import bounds, decide
from proofs_check.core.refutation import Refutation
from proofs_check.core.sequent import Sequent, opened
from proofs_check.counterexamples.evidence import Evidence
from proofs_check.counterexamples.exact import Assignment, Unwritable, fraction, rounded
from proofs_check.counterexamples.folding import fold, minus
from proofs_check.counterexamples.grounding import Grounding
from proofs_check.counterexamples.layout import Layout, Shape, TooManyCells
from proofs_check.counterexamples.orbits import continued
from proofs_check.counterexamples.plan import CellPlan
from proofs_check.counterexamples.population import Population
from proofs_check.counterexamples.screen import TIE
from proofs_check.counterexamples.shapes import SizeChoices
from proofs_check.counterexamples.shrinking import Shrinker
from proofs_check.counterexamples.suggestions import Suggestions
from proofs_check.floating import Floats, as_float
from proofs_check.operators import INEQUALITIES, RELATIONS
from proofs_check.terms.build import FALSE, TRUE, conjuncts, number
from proofs_check.terms.point import Point
from proofs_check.terms.tree import GIVEN_LAWS, Term

Work: TypeAlias = Iterator[None]

_SECONDS_A_POINT = 0.4
_FEW_CELLS = 12
_MAX_GENERATIONS = 500
_MAX_FLOATS = 1_500_000


class _RoundSize(NamedTuple):
    """What one round spends on a claim that has no sizes."""

    exact_points: int
    float_points: int
    array_operations: int
    z3_seconds: float = 0


_EFFORTS = (
    _RoundSize(8, 256, 1_000),
    _RoundSize(24, 2_048, 5_000, 0.1),
    _RoundSize(50, 8_192, 14_000),
    _RoundSize(80, 2_048, 25_000, 0.3),
    _RoundSize(120, 32_768, 45_000),
    _RoundSize(160, 2_048, 70_000),
)


@dataclass(frozen=True)
class HuntState:
    #: Gives the counterexample, if there is one. Shrinking it takes longer than finding it most often does.
    found: Callable[[], Refutation] | None
    #: Before it was shrunk, the goal had no value at the counterexample.
    undefined: bool
    #: A point that meets the hypotheses was certified.
    satisfiable: bool
    #: At how many such points the goal was seen to hold, and not trivially.
    informative: int
    description: str
    #: Some of the points that meet the hypotheses.
    points: tuple[Point, ...]
    #: Nothing is left to try.
    finished: bool

    @property
    def refutation(self) -> Refutation | None:
        return self.found() if self.found else None


def find_counterexample(sequent: Sequent, budget: Budget) -> HuntState:
    """Searches until the budget is spent. A later call with the same sequent goes on from there."""
    try:
        return _hunt_for(sequent).resume(budget)
    except BaseException:
        _hunt_for.cache_clear()
        raise


@lru_cache(maxsize=8)
def _hunt_for(sequent: Sequent) -> Hunt:
    return Hunt(sequent)


@dataclass(frozen=True)
class CellProblem:
    """Cells are wanted that meet the plan's constraints and reach its target."""

    plan: CellPlan
    layout: Layout


def _beside(limit: arb, strict: bool) -> arb:
    """Just above a strict lower limit."""
    if not strict or not limit.is_finite():
        return limit
    return (limit + (abs(limit) * 2.0**-50 if limit != 0 else arb(2) ** -100_000)).mid()


def _doubtful(domain: Term, hypotheses: list[Term]) -> list[Term]:
    """The conditions that do not plainly follow from the hypotheses' bounds on single cells."""
    box = dict.fromkeys(domain.free, (arb.neg_inf(), arb.pos_inf()))
    for formula in hypotheses:
        if formula.op not in INEQUALITIES:
            continue
        below, above = formula.args if formula.op in ("lt", "le") else formula.args[::-1]
        strict = formula.op in ("lt", "gt")
        if above in box and (limit := bounds(below, box)):
            box[above] = max(box[above][0], _beside(limit[0], strict)), box[above][1]
        if below in box and (limit := bounds(above, box)):
            box[below] = box[below][0], min(box[below][1], -_beside(-limit[1], strict))
    return [part for part in conjuncts(domain) if part not in hypotheses and not decide(part, box)]


class Hunt:
    def __init__(self, sequent: Sequent) -> None:
        self._sequent, self._random = opened(sequent), Random(0)
        self._suggestions = Suggestions(sequent.formulas, self._random)
        self._shapes = SizeChoices(self._sequent, self._suggestions, self._random)
        self._evidence = Evidence(self._sequent, self._shapes.sizes)
        self._domain = necessary(self._sequent.goal)
        self._groundings: dict[Shape, Grounding | None] = {}
        self._turns = itertools.count()
        self._tried: set[object] = set()
        self._refutation: Callable[[], Refutation] | None = None
        self._undefined = False
        self._budget, self._finished, self._work = Budget(0), False, self._rounds()

    def resume(self, budget: Budget) -> HuntState:
        self._budget = budget
        while not (self._finished or self._refutation or budget.spent):
            self._finished = next(self._work, True) is True
        evidence = self._evidence
        return HuntState(
            self._refutation,
            self._undefined,
            evidence.admitted > 0,
            evidence.informative,
            evidence.describe(),
            tuple(evidence.points),
            self._finished or self._refutation is not None,
        )

    def _rounds(self) -> Work:
        if all(variable.sort.law in GIVEN_LAWS for variable in self._sequent.variables):
            yield from self._weigh(Point({}))
            return
        plain = self._shapes.without_chance()
        if self._shapes.modelled:  # A model of a function at each outcome is dear.
            yield from self._meet(plain)
        for level in range(len(_EFFORTS)):
            if self._shapes.sizes or None in self._groundings.values():
                for point in self._shapes.long_points(level):
                    yield from self._weigh(point)
            for shape in self._shapes.for_round(level):
                try:
                    yield from self._attack(shape, level)
                except (TooManyCells, Unwritable, RecursionError):
                    self._groundings[shape] = None
                yield
                yield from self._meet(plain)

    def _meet(self, shapes: Iterator[Shape]) -> Work:
        """Looks at these for a first point that meets the hypotheses."""
        while not self._evidence.admitted and (shape := next(shapes, None)):
            with suppress(TooManyCells, Unwritable, RecursionError):
                yield from self._sample(shape, 1)

    def _attack(self, shape: Shape, level: int) -> Work:
        if shape not in self._groundings:
            try:
                self._groundings[shape] = Grounding(self._sequent, shape)
            except TooManyCells:
                yield from self._sample(shape, level)
                raise
        grounding = self._groundings[shape]
        if grounding is None or FALSE in grounding.hypotheses:
            return
        layout, goal, hypotheses = grounding.layout, self._sequent.goal, grounding.hypotheses
        outside = fold("not", fold("and", *_doubtful(grounding.formula(self._domain), hypotheses)))
        premises = []
        while goal.op == "implies":
            premises.append(grounding.formula(goal.args[0]))
            goal = goal.args[1]
        parts = conjuncts(goal) or [goal]
        parts = self._random.sample(parts, min(len(parts), 4))
        targets = [fold("not", grounding.formula(part)) for part in parts]
        # Sizes share a round's effort, and so do a goal's parts.
        share = 1 / len(targets) / (4 if self._shapes.several else 1)

        def problem(required: list[Term], target: Term, *, varied: bool = level > 0) -> CellProblem:
            return CellProblem(CellPlan(layout.cells, required, target, self._random, varied=varied), layout)

        if not layout.cells:
            yield from self._realise(problem([], FALSE), {})
            return
        for attempt in range(3 + level if len(layout.cells) <= 4 * _FEW_CELLS else 0):
            if not self._evidence.admitted:
                plain = problem(hypotheses, FALSE, varied=attempt + level > 0)
                for turn in (0, 1):
                    yield from self._realise(plain, self._suggestions.for_cells(layout.cells, turn))
        if outside is not FALSE and level < 4:
            yield from self._pursue(problem(hypotheses, outside), level, share / 4)
        for target in targets:
            current = problem([*hypotheses, *premises], target)
            yield from self._pursue(current, level, share)
            if level < 2 and sum(formula.op == "eq" for formula in current.plan.required) > 1:
                yield from self._guess(current, level)

    def _sample(self, shape: Shape, level: int) -> Work:
        """A goal that cannot be written out can still be evaluated where the hypotheses hold."""
        grounding = Grounding(self._sequent.proving(FALSE), shape)
        layout = grounding.layout
        for variable in self._sequent.variables:
            layout.value(variable)
        for attempt in range(2 + level if FALSE not in grounding.hypotheses else 0):
            plan = CellPlan(layout.cells, grounding.hypotheses, FALSE, self._random, varied=attempt > 0)
            suggested = self._suggestions.for_cells(layout.cells, attempt)
            yield from self._realise(CellProblem(plan, layout), suggested)

    def _pursue(self, problem: CellProblem, level: int, share: float) -> Work:
        plan, effort = problem.plan, _EFFORTS[level]
        constants = [x for value in self._suggestions.constants.values() if np.isfinite(x := as_float(value))]
        population = Population(plan, problem.layout.cells, constants, self._random.getrandbits(32))
        weight = 1 + population.cost / 300 + population.opaque / 40
        for _ in range(max(1, round(effort.exact_points * share / weight))):
            suggested = self._suggestions.for_cells(plan.cells, next(self._turns))
            yield from self._realise(problem, suggested, self._random)
        if plan.target is FALSE and self._evidence.admitted:
            return
        if population.opaque <= 30 * level:
            yield from self._climb(problem, population, level, share)
        if effort.z3_seconds and len(plan.cells) <= _FEW_CELLS and share > 0.05:
            yield from self._ask_z3(problem, effort.z3_seconds)

    def _guess(self, problem: CellProblem, level: int) -> Work:
        """Equations that overlap are often met by 0 and 1, just where solving them divides by 0."""
        layout = problem.layout
        plan = CellPlan(layout.cells, problem.plan.required, problem.plan.target, self._random, solving=False)
        population = Population(plan, layout.cells, [], level)
        if not population.opaque:
            population.start(4096, 8, small=True)
            for column in population.nearest(2):
                yield from self._round_off(CellProblem(plan, layout), population.values[:, column], (2,))

    def _climb(self, problem: CellProblem, population: Population, level: int, share: float) -> Work:
        effort = _EFFORTS[level]
        generations = min(round(effort.array_operations * share / population.cost), _MAX_GENERATIONS)
        if population.opaque:
            generations //= population.opaque
            population.start(6 * (level + 1), 4)
        else:
            affordable = max(256, _MAX_FLOATS // population.cost)
            population.start(min(effort.float_points, affordable), 96 if level else 64)
        disappointments = 0
        for generation in range(generations + 1):
            if generation:
                population.climb()
            if generation == generations // 3 and level:
                population.measure_absolutely()
            best = int(population.scores.argmax())
            if population.scores[best] > 10 * TIE:
                disappointments += 1
                if disappointments <= 3 + 2 * level:
                    yield from self._round_off(problem, population.values[:, best], (2, 15))
                population.discard(best)
            yield
        chosen = population.nearest(round(4 * level * share))
        for column in chosen:
            yield from self._round_off(problem, population.values[:, column], (2, 4, 15) if level else (3,))
        for column in chosen[1:4] if len(problem.plan.cells) <= 4 and level > 1 else ():
            yield from self._polish(problem, population.values[:, column])

    def _round_off(self, problem: CellProblem, column: Floats, precisions: tuple[int, ...]) -> Work:
        values = list(map(float, column))
        for digits in precisions if np.isfinite(values).all() else ():
            floor = max(map(abs, values)) / 10 ** (digits + 2) if digits < 15 else 0
            suggested = {
                cell: number(
                    round(x) if cell.is_integer else rounded(Fraction(x if abs(x) >= floor else 0), digits)
                )
                for cell, x in zip(problem.plan.cells, values, strict=True)
            }
            yield from self._realise(problem, suggested)

    def _polish(self, problem: CellProblem, column: Floats) -> Work:
        """Newton's method, a cell at a time and at high precision, for where the sides are closest."""
        plan = problem.plan
        if plan.target.op not in RELATIONS:
            return
        gap = minus(*plan.target.args)
        place = {cell: Fraction(float(x)) for cell, x in zip(plan.cells, column, strict=True)}

        free = [step.cell for step in plan.steps if not step.determined and not step.cell.is_integer]

        def at(changes: dict[Term, Fraction]) -> Fraction:
            suggested = {cell: number(x) for cell, x in (place | changes).items()}
            trial = Assignment(plan, suggested, Budget(_SECONDS_A_POINT))
            if not trial.feasible:
                raise Undecided
            return fraction(trial.number(gap))

        for cell in free * 4:
            h = (abs(place[cell]) or Fraction(1)) / 2**100
            try:
                before, here, after = (at({cell: place[cell] + k * h}) for k in (-1, 0, 1))
                step = h * (after - before) / (2 * (after - 2 * here + before))
            except (Undecided, Undefined, ZeroDivisionError):
                return
            place[cell] = rounded(place[cell] - step, 60)
            yield
        yield from self._realise(problem, {cell: number(x) for cell, x in place.items()})

    def _ask_z3(self, problem: CellProblem, seconds: float) -> Work:
        from proofs_check.counterexamples.models import find_model

        plan = problem.plan
        model = find_model(plan.cells, [*plan.required, plan.target], seconds)
        if model:
            found = Assignment(CellPlan([], [], TRUE, self._random), {}, self._budget)
            found.values.update(model)
            yield from self._submit(problem, found)
        yield

    def _realise(
        self, problem: CellProblem, suggested: dict[Term, Term], random: Random | None = None
    ) -> Work:
        assignment = Assignment(problem.plan, suggested, Budget(_SECONDS_A_POINT), random)
        if assignment.feasible:
            yield from self._submit(problem, assignment)
        yield

    def _submit(self, problem: CellProblem, assignment: Assignment) -> Work:
        try:
            point = problem.layout.point(assignment.close)
        except Unwritable:
            return
        found = yield from self._certified(
            continued(point, self._sequent) if self._shapes.modelled else point
        )
        if found:
            self._conclude(found, (problem.plan, problem.layout, assignment))
        yield

    def _weigh(self, point: Point) -> Work:
        if found := (yield from self._certified(point)):
            self._conclude(found)
        yield

    def _conclude(self, found: Refutation, cells: tuple[CellPlan, Layout, Assignment] | None = None) -> None:
        @cache
        def shrunk() -> Refutation:
            shrinker = Shrinker(found)
            if cells:
                with suppress(TooManyCells, RecursionError):
                    shrinker.simplify_cells(*cells)
            shrinker.simplify_point()
            return shrinker.best

        self._refutation, self._undefined = shrunk, found.undefined

    def _certified(self, point: Point) -> Generator[None, None, Refutation | None]:
        used = self._sequent.variables
        point = replace(point, values={x: point.values[x] for x in used if x in point.values})
        key = (*point.values.values(), point.probabilities)
        if key in self._tried:
            return None
        self._tried.add(key)
        limit = _SECONDS_A_POINT if point.values else 5 * _SECONDS_A_POINT
        whole, budget = self._budget.left >= limit, self._budget.share(at_most=limit)
        found = self._evidence.weigh(point, budget)
        if found or whole or not budget.spent:
            return found
        # The pause is the caller's, and must not cost the point its turn.
        yield
        return self._evidence.weigh(point, Budget(limit))
