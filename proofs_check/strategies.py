"""A Hypothesis strategy for an author's own property tests. No verdict depends on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any, TypeAlias

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.section import Section, recording
from proofs_check.core.evaluation.evaluator import refined
from proofs_check.core.evaluation.numbers import Undecided
from proofs_check.core.refutation import admit
from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples.exact import Assignment, Unwritable
from proofs_check.counterexamples.folding import filled, fold, minus
from proofs_check.counterexamples.grounding import Grounding, size_variables
from proofs_check.counterexamples.layout import Shape, TooManyCells
from proofs_check.counterexamples.plan import CellPlan
from proofs_check.counterexamples.solving import roots
from proofs_check.errors import InputError
from proofs_check.simulation.design import Design
from proofs_check.simulation.formulas import Unusable, number_at
from proofs_check.simulation.parameters import Space, Variation, read_number
from proofs_check.terms.binding import expand
from proofs_check.terms.build import TRUE, ZERO, conjuncts, make, number, var
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term, subterms, variables

#: Gives an index below its argument. The simplest choice is always 0, toward which Hypothesis shrinks.
_Choose: TypeAlias = Callable[[int], int]
_Values: TypeAlias = dict[Term, Term]

_DENOMINATORS = (1, 2, 3, 4, 5, 10, 100, 1000)
_LARGEST, _LARGEST_SIZE = 20, 6
# Attempts at a first point, and at each that Hypothesis asks for; orders in which to solve the hypotheses.
_FIRST_ATTEMPTS, _ATTEMPTS, _ORDERS = 300, 10, 4
_SEEDS, _SECONDS = 1000, 10


class DrawnPoint(dict[str, Any]):
    """Each variable's value, by its name: an int, a Fraction, or a NumPy array of Fractions."""

    def __init__(self, values: Mapping[str, Any], scope: Scope) -> None:
        super().__init__(values)
        self._scope = scope

    def value(self, formula: object) -> float:
        """The float nearest to a formula in these variables and the section's definitions."""
        term = read_number(formula, self._scope)
        for missing in (x for x in variables(term) if x.name not in self):
            raise InputError(f"`{term}` needs a value for `{missing}`, which this point does not have")
        try:
            return number_at(
                term, {x: np.asarray(self[x.name], dtype=object).tolist() for x in variables(term)}
            )
        except Unusable as error:
            raise InputError(str(error)) from None


def points(
    subject: Claim | Section, *, over: Mapping[str, object] | None = None
) -> st.SearchStrategy[DrawnPoint]:
    """Exact points that certainly meet the hypotheses of a claim or a section.

    `over` confines numbers as it does in a simulation, whose own ranges are the default.

    >>> from hypothesis import find
    >>> weights = Section("Weights", vars={"p": "real", "q": "real"}, assume=["p + 2*q == 1", "q > 0"])
    >>> point = find(points(weights), lambda point: point["p"] > 0)
    >>> point["p"] + 2 * point["q"]
    Fraction(1, 1)
    """
    source = _PointSource(subject, over)
    chance = Random(0)
    if all(source.attempt(chance.randrange) is None for _ in range(_FIRST_ATTEMPTS)):
        raise InputError(
            f"no point with rational values was found to meet {source}. They may contradict each other; "
            "if not, say in `over` where to look"
        )

    @st.composite
    def meeting_the_hypotheses(draw: st.DrawFn) -> DrawnPoint:
        for _ in range(_ATTEMPTS):
            if (point := source.attempt(lambda size: draw(st.integers(0, size - 1)))) is not None:
                return point
        return reject()

    return meeting_the_hypotheses()


class _PointSource:
    """Chosen values are moved to meet the hypotheses, as a witness's are. The core then checks them."""

    def __init__(self, subject: Claim | Section, over: Mapping[str, object] | None) -> None:
        claim = _claim_of(subject)
        self._scope = claim.scope
        own = claim.experiment.space if isinstance(claim.experiment, Design) else Space()
        space = own if over is None else Space.read(over, claim.scope)
        if over is not None and space.labelled:
            raise InputError("`over` takes only numbers here; draw other cases with `sampled_from`")
        self._ranges = {parameter.variable: parameter for parameter in space.parameters}
        self._hypotheses = (*claim.hypotheses, *map(_within, space.parameters))
        for x in variables(*self._hypotheses):
            if not _is_drawable(x):
                raise InputError(
                    f"a hypothesis speaks of `{x}`, but only numbers, vectors and matrices are drawn"
                )
        named = claim.scope.variables.values() if isinstance(subject, Section) else variables(claim.statement)
        # The goal is there only to name the variables.
        goal = make("and", TRUE, *(make("eq", x, x) for x in named if _is_drawable(x)))
        self._sequent = Sequent(self._hypotheses, goal)
        self._sizes = size_variables(self._sequent)
        self._scalars = list(
            dict.fromkeys([*self._ranges, *(x for x in self._sequent.variables if not x.shape)])
        )
        self._grounding = cache(lambda sizes: Grounding(self._sequent, Shape(sizes)))
        self._plan = cache(self._new_plan)

    def __str__(self) -> str:
        return ", ".join(f"`{hypothesis}`" for hypothesis in self._hypotheses)

    def attempt(self, choose: _Choose) -> DrawnPoint | None:
        with suppress(Unusable, Unwritable, TooManyCells, Undecided):
            values: _Values = {}
            for x in self._scalars:
                values[x] = number(self._suggested(x, values, choose))
            order, seed = choose(_ORDERS), choose(_SEEDS)
            if self._sizes:
                values = _terms(_assigned(self._plan(None, order), values, seed))
            sizes = tuple((x, values[x]) for x in self._sizes)
            layout = self._grounding(sizes).layout
            values |= {cell: number(_small(cell, choose)) for cell in layout.cells if cell not in values}
            plan = self._plan(sizes, order)
            try:
                assignment = _assigned(plan, values, seed)
            except Unwritable:
                assignment = _assigned(plan, _along_chords(plan, values), seed)
            point = layout.point(assignment.close)
            drawn = {x.name: _plain(point.values[x], x.is_integer) for x in self._sequent.variables}
            if refined(lambda: admit(self._sequent, point, Budget(_SECONDS))):
                return DrawnPoint(dict(sorted(drawn.items())), self._scope)
        return None

    def _suggested(self, x: Term, earlier: _Values, choose: _Choose) -> Fraction:
        if x not in self._ranges:
            return Fraction(1 + choose(_LARGEST_SIZE)) if x in self._sizes else _small(x, choose)
        grid = self._ranges[x].values({name: term.value for name, term in earlier.items()})
        if not grid:
            raise Unwritable
        if len(grid) == 1 or not self._ranges[x].spans:
            return grid[choose(len(grid))]
        # One choice, which the value grows with, so that shrinking can bisect.
        parts = int(max(b - a for a, b in pairwise(grid))) if x.is_integer else 10
        k, part = divmod(choose(parts * (len(grid) - 1) + 1), parts)
        step = (grid[k + 1] - grid[k]) * part / parts if part else 0
        return grid[k] + (math.floor(step) if x.is_integer else step)

    def _new_plan(self, sizes: tuple[tuple[Term, Term], ...] | None, order: int) -> CellPlan:
        """For all cells at these sizes; with None, for the scalars, which decide the sizes."""
        if sizes is not None:
            grounding = self._grounding(sizes)
            return CellPlan(
                grounding.layout.cells, grounding.hypotheses, TRUE, Random(order), varied=order > 0
            )
        parts = (part for formula in self._hypotheses for part in conjuncts(expand(formula)))
        plain = [part for part in parts if not any(term.bound or term.shape for term in subterms(part))]
        required = Grounding(Sequent(tuple(plain), TRUE), Shape()).hypotheses
        return CellPlan(self._scalars, required, TRUE, Random(order), early=self._sizes, varied=order > 0)


def _claim_of(subject: object) -> Claim:
    if isinstance(subject, Section):
        with recording():  # Lest it become one of the file's claims.
            return subject.given("Points").claim("points", TRUE)
    if not isinstance(subject, Claim):
        raise InputError(f"points takes a claim or a section, not {type(subject).__name__}")
    return subject


def _is_drawable(x: Term) -> bool:
    return not x.random and x.sort.kind in ("integer", "real", "vector", "matrix")


def _within(parameter: Variation) -> Term:
    x, listed = parameter.variable, parameter.listed
    if parameter.spans:
        return make("and", make("le", listed[0], x), make("le", x, listed[1]))
    # As two inequalities, or the plan would commit to one of the values.
    return make("or", *(make("and", make("le", value, x), make("le", x, value)) for value in listed))


def _small(cell: Term, choose: _Choose) -> Fraction:
    k = choose(2 * _LARGEST + 1)
    denominator = 1 if cell.is_integer else _DENOMINATORS[choose(len(_DENOMINATORS))]
    return Fraction(math.ceil(k / 2) * (1 if k % 2 else -1), denominator)


def _assigned(plan: CellPlan, suggested: _Values, seed: int = 0) -> Assignment:
    """Rational values. With seed 0 they are the nearest to those suggested, which would often be the same."""
    assignment = Assignment(plan, suggested, Budget(_SECONDS), Random(seed) if seed else None)
    if not assignment.feasible or len(_terms(assignment)) < len(plan.cells):
        raise Unwritable
    return assignment


def _terms(assignment: Assignment) -> _Values:
    return {x: it for x, it in assignment.values.items() if isinstance(it, Term) and it.op == "number"}


def _along_chords(plan: CellPlan, suggested: _Values) -> _Values:
    """To solve norm(w) == 1 for one entry takes a root. But a chord from a rational point ends in another."""
    t = var("t#")
    for equation in (formula for formula in plan.required if formula.op == "eq"):
        cells = [cell for cell in plan.cells if cell in equation.free and not cell.is_integer]
        start = _terms(_assigned(plan, suggested | dict.fromkeys(cells, ZERO)))
        chord = {x: fold("add", start[x], fold("mul", t, minus(suggested[x], start[x]))) for x in cells}
        for end in roots(filled(minus(*equation.args), start | chord), t):
            if end.op == "number" and end is not ZERO:
                suggested = suggested | {x: filled(chord[x], {t: end}) for x in cells}
    return suggested


def _plain(value: object, whole: bool) -> Any:
    if isinstance(value, tuple):
        return np.array([_plain(part, whole) for part in value], dtype=object)
    if not (isinstance(value, Term) and value.op == "number"):
        raise Unwritable
    return int(value.value) if whole else value.value
