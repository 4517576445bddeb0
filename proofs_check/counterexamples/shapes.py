"""Which sizes, and which kinds of distribution and function, each round of the search tries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import product
from random import Random

from proofs_check.budget import Budget
from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples.coins import coins_for, variants
from proofs_check.counterexamples.convex import Bend, has_orbits, needs_models
from proofs_check.counterexamples.exact import Assignment
from proofs_check.counterexamples.folding import filled, fold
from proofs_check.counterexamples.grounding import Grounding, size_variables
from proofs_check.counterexamples.layout import Shape, TooManyCells
from proofs_check.counterexamples.plan import CellPlan
from proofs_check.counterexamples.suggestions import PATTERNS, Suggestions, sequence
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE, ONE, TRUE, ZERO, conjuncts, number
from proofs_check.terms.point import Point, Value
from proofs_check.terms.tree import GIVEN_LAWS, REAL, Term, is_filtration, subterms

_SIZES = (
    (1, 2, 0, -1, 3),
    (2, 1, 4, 3, 6),
    (2, 3, 5, 9, 16, -2),
    (2, 3, 4, 7, 40),
    (2, 3, 12, 25),
    (2, 3, 5, 100),
)
_OUTCOMES = ((2, 3, 1), (2, 3, 4), (2, 3, 4), (3, 2, 6), (2, 3, 4), (3, 4, 8))
#: Numbers of steps, each with a dimension.
_MODELLED = (
    ((1, 1), (2, 1)),
    ((1, 1), (4, 1), (0, 1)),
    ((2, 1), (1, 2)),
    ((3, 1), (9, 1)),
    ((1, 1), (2, 2)),
    ((4, 1),),
)
_LONGEST_VECTOR, _LONGEST_SIDE = 1500, 12
_LONG = ((), (12, 40), (130,), (24, 64, 400), (1500, 5000), (20_000,))


class SizeChoices:
    def __init__(self, sequent: Sequent, suggestions: Suggestions, random: Random) -> None:
        self._variables, self._suggestions, self._random = sequent.variables, suggestions, random
        self.sizes = size_variables(sequent)
        self._discrete = any(x.sort.law in ("random", "measurable") for x in self._variables)
        self._functions = any(x.sort.kind == "function" for x in self._variables)
        self._smooth = any(term.op == "derivative" for term in subterms(*sequent.formulas))
        self._coins = coins_for(sequent) if self._discrete else None
        self.several = bool(self.sizes) or self._discrete
        self._scalars = [x for x in self._variables if x.sort.is_scalar and not x.random]
        self._hypotheses, self._only_models = sequent.hypotheses, needs_models(sequent)
        self.modelled = self._only_models or has_orbits(sequent)

    @cached_property
    def _conditions(self) -> list[Term]:
        """The hypotheses that can be met before anything is written out."""
        parts = (part for formula in self._hypotheses for part in conjuncts(expand(formula)))
        plain = [
            part
            for part in parts
            if part.free.issubset(self._scalars) and not any(term.bound for term in subterms(part))
        ]
        try:
            return Grounding(Sequent(tuple(plain), FALSE), Shape()).hypotheses
        except TooManyCells:
            return []

    def _scalar_values(self, wished: Mapping[Term, int]) -> dict[Term, Value] | None:
        """Values that meet the scalar hypotheses, with sizes near those wished for."""
        random, suggestions = self._random, self._suggestions
        for attempt in range(8):
            plan = self._plan if attempt < 3 else self._new_plan(varied=True)
            suggested = {x: suggestions.small(x, 6 + 2 * attempt) for x in self._scalars}
            suggested |= {x: suggestions.any(x) for x in self.sizes if random.random() < 0.7}
            suggested |= {x: number(size + random.randint(0, attempt // 2)) for x, size in wished.items()}
            assignment = Assignment(plan, suggested, Budget(0.2))
            if assignment.feasible and all(isinstance(assignment.values[x], Term) for x in self.sizes):
                return assignment.values
        return None

    @cached_property
    def _plan(self) -> CellPlan:
        return self._new_plan(varied=False)

    def _new_plan(self, *, varied: bool) -> CellPlan:
        return CellPlan(self._scalars, self._conditions, TRUE, self._random, early=self.sizes, varied=varied)

    def _wishes(self, size: int, level: int) -> Iterator[dict[Term, int]]:
        """All sizes equal; then one at a time above the others."""
        whole = [x for x in self.sizes if x.is_integer]
        if size <= 9 or len(whole) < 2:
            yield dict.fromkeys(whole, size)
        if len(whole) > 1 and size != 1:
            count = 3 if size == 2 + level else 1
            for chosen in self._random.sample(whole, min(count, len(whole))):
                yield {x: size if x is chosen else self._random.randint(1, min(1 + level, 3)) for x in whole}

    def for_round(self, level: int) -> Iterator[Shape]:
        if not self._coins:
            yield from self._on_any_space(level)
            return
        timed, seen = any(map(is_filtration, self._variables)), set()
        for shape in self._on_any_space(level):
            length = max((int(size.value) for _, size in shape.sizes), default=2)
            for coins in variants(self._coins, length, level, timed=timed) if length <= 4 else ():
                uneven = shape.uneven and not coins.parities
                tossed = replace(shape, outcomes=1 << coins.count, uneven=uneven, coins=coins)
                if tossed not in seen:
                    seen.add(tossed)
                    yield tossed

    def without_chance(self) -> Iterator[Shape]:
        """Small sizes on a space of one outcome, where hypotheses on laws are easiest to meet."""
        whole = [x for x in self.sizes if x.is_integer] if self._discrete else []
        coins = self._coins and replace(self._coins, count=0)
        bends = list(Bend)[:2] if self.modelled and self._functions else [None]
        # One at a time is below the others, as two indices may have to differ.
        for low in (whole, *([x] for x in whole[::-1])) if whole else ():
            if values := self._scalar_values({x: 1 if x in low else 2 for x in whole}):
                sizes = tuple((x, value) for x in self.sizes if isinstance(value := values[x], Term))
                yield from (Shape(sizes, bend=bend, coins=coins) for bend in bends)

    def _on_any_space(self, level: int) -> Iterator[Shape]:
        outcomes = _OUTCOMES[level] if self._discrete else (1,)
        uneven = self._discrete and level not in (0, 2)
        if self.modelled:
            yield from self._with_models(level, outcomes[0], uneven)
        if self._only_models:
            return
        polynomials = self._functions and (self._smooth or level in (2, 4))
        seen = set()
        for k, size in enumerate(_SIZES[level] if self.sizes else outcomes):
            for wished in self._wishes(size, level):
                if (values := self._scalar_values(wished) if self.sizes else {}) is None:
                    continue
                sizes = tuple((x, value) for x in self.sizes if isinstance(value := values[x], Term))
                degree = 1 + (level + k) % 3 if polynomials else None
                shape = Shape(sizes, outcomes[k % len(outcomes)], uneven, degree, level // 3)
                if shape not in seen:
                    seen.add(shape)
                    yield shape

    def _with_models(self, level: int, outcomes: int, uneven: bool) -> Iterator[Shape]:
        """Most worst cases lie on a line, and take few steps."""
        spaces = (
            sort for x in self._variables for sort in (x.sort, x.sort.result, *x.sort.arguments) if sort
        )
        dimensions = {x for sort in spaces for size in sort.shape for x in size.free}
        whole, seen = [x for x in self.sizes if x.is_integer], set()
        for bend, (length, dimension) in product(Bend, _MODELLED[level]):
            wished = {x: dimension if x in dimensions else length for x in whole}
            if (values := self._scalar_values(wished) if self.sizes else {}) is not None:
                sizes = tuple((x, value) for x in self.sizes if isinstance(value := values[x], Term))
                shape = Shape(
                    sizes, outcomes, uneven, None, level // 3, bend if self._functions else Bend.NONE
                )
                if shape not in seen:
                    seen.add(shape)
                    yield shape

    def long_points(self, level: int) -> Iterator[Point]:
        """Sizes too large to write out, with sequences, vectors and diagonals that follow a formula."""
        others = [x for x in self._variables if x not in self._scalars and x.sort.law not in GIVEN_LAWS]
        if not all(self._can_follow_a_formula(x) for x in others):
            return
        # Exact moments cost far more than sums do, so they come to each size two rounds later.
        delay = 2 * any(x.random for x in self._variables)
        matrices = any(len(x.shape) == 2 for x in others)
        for size in (size for size in _LONG[max(0, level - delay)] if size <= _LONGEST_SIDE or not matrices):
            count = len(PATTERNS) if size < 100 else 4 if size < 1000 else 2
            # Equal entries are also scaled to have sum 1, and norm 1.
            choices = [(ONE, k) for k in range(count)] + [
                (fold("div", 1, n), 0) for n in (size, fold("sqrt", size))
            ]
            for scale, k in choices if others else choices[: len(self._scalars)]:
                if values := self._scalar_values(next(self._wishes(size, level))):
                    patterns = [PATTERNS[k], *self._random.choices(PATTERNS[: k + 2], k=len(others))]
                    pairs = zip(others, patterns, strict=False)
                    yield Point(values | {x: _following(x, sequence(scale, f), values) for x, f in pairs})

    def _can_follow_a_formula(self, x: Term) -> bool:
        if x.shape:
            return not x.random and all(size in self.sizes for size in x.shape)
        return not x.random and x.sort.kind == "sequence" and x.sort.result == REAL


def _following(variable: Term, formula: Term, values: dict[Term, Value]) -> Value:
    sizes = [int(size.value) for x in variable.shape if isinstance(size := values[x], Term)]
    if not sizes:
        return formula
    longest = 2 * _LONGEST_SIDE if sizes[1:] else _LONGEST_VECTOR
    rows, *columns = (range(1, min(size, longest) + 1) for size in sizes)
    entries = {k: filled(formula.args[0], {formula.bound[0]: number(k)}) for k in rows}
    if not columns:
        return tuple(entries.values())
    return tuple(tuple(entries[i] if i == j else ZERO for j in columns[0]) for i in rows)
