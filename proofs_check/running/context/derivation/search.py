"""The rules by which a goal is taken apart, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice, product
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.obligation import obligation_of
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Proof
from proofs_check.provers.scalar.reading import is_algebraic
from proofs_check.running.attempts import contained
from proofs_check.running.context.derivation.aggregates import aggregate, shares
from proofs_check.running.context.derivation.arrays.rule import LinearAlgebra
from proofs_check.running.context.derivation.combination import by_combination, by_the_provers
from proofs_check.running.context.derivation.expansion import SumExpander
from proofs_check.running.context.derivation.extrema import by_a_value
from proofs_check.running.context.derivation.forms import head, outer_parts, quantities, tidy, with_quantities
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Uses,
    all_of,
    conditions_of,
    throughout,
)
from proofs_check.running.context.derivation.magnitudes import course, triangle
from proofs_check.running.context.derivation.peeling import peeled
from proofs_check.running.context.derivation.recursions import unrolled
from proofs_check.running.context.derivation.termwise import termwise, with_shares
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.binding import instance
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.build import (
    conjunction,
    conjuncts,
    eq,
    implies,
    make,
)
from proofs_check.terms.tree import Term, subterms, variables

_TURNED = {"ge": "le", "gt": "lt"}
#: A given may define these, and may write those as sums.
_SYMBOLS, _FORMS = ("var", "index", "apply"), ("dot", "trace", "det")
_MAX_DEPTH = 9
_MAX_PARTS = 150
_MAX_LINES = 40
#: The share of the time that is left.
_FOR_A_GUESS = 0.4
# Processor seconds.
_LEAST = 0.15
_FOR_VECTORS = 0.05
_FOR_A_HARD_PART = 0.5
_SAME, _UNFOLDED, _TERMWISE = "the sides are the same", "definitions are put in", "term by term"
_UNROLLED = "a recursion is unrolled"
_OF_VALUES = "an unknown operator depends on the values of its formula alone"


def derived(start: Selection, budget: Budget, *, thorough: bool = False) -> Selection | None:
    """The premises from which the step was derived. If `thorough`, all the provers work at its parts."""
    statement, uses, found = start.situation.statement, None, list[_Part]()
    with contained("the derivation", []):
        uses = _Search(Knowledge(start, budget), thorough, found).prove(tidy(statement), Locus(), 0)
    if uses is None:
        return None
    offers = sorted((it for it in uses if isinstance(it, Offer)), key=lambda it: str(it.formula))
    supposed = sorted(it for it in uses if isinstance(it, str))
    situation = replace(start.situation, supposed=(*start.situation.supposed, *supposed))
    # No point gives an unknown operator its laws, so then only one that meets the premises is asked for.
    checked = implies(statement, statement) if supposed else None
    selection = replace(start, situation=situation, chosen=tuple(offers), checked=checked)
    claim = selection.claiming(statement)
    lines = [f"Given {it.formula}" for it in offers if not it.defines]
    lines += [f"Given {it.defines[0]} == {it.defines[1]}" for it in offers if it.defines]
    told = list(islice(found[-1].lines(), _MAX_LINES + 1))
    lines = [*dict.fromkeys(lines), *told[:_MAX_LINES], *["..."] * bool(told[_MAX_LINES:])]
    # The core is handed the step as its own premise, which is no proof: `derivation` stands in for one.
    claim = replace(claim, hypotheses=(*claim.hypotheses, statement), derivation=tuple(lines))
    return replace(selection, derived=(claim, check(obligation_of(claim, ()).holds, Proof("assumption"))))


class _Part(NamedTuple):
    """A goal that was shown, with the parts that its rule led to."""

    goal: Term
    place: Locus
    rule: str
    parts: list[_Part]
    uses: Uses

    def lines(self, depth: int = 0, assumed: int = 0) -> Iterator[str]:
        condition = " and ".join(map(str, self.place.assumed[assumed:]))
        yield f"{'  ' * depth}{self.goal}{condition and f', if {condition}'}   [{self.rule}]"
        for part in (it for it in self.parts if it.rule != _SAME):
            yield from part.lines(depth + 1, len(self.place.assumed))


class _Search:
    def __init__(self, knowledge: Knowledge, thorough: bool, found: list[_Part]) -> None:
        self.knowledge, self.budget, self.thorough = knowledge, knowledge.budget, thorough
        self.expander = SumExpander(knowledge)
        self._done: dict[tuple[Term, Locus], _Part | None] = {}
        self._uncombined: set[tuple[Term, Locus]] = set()
        #: What the rule that is being tried has shown so far.
        self._found = found

    def prove(self, goal: Term, place: Locus, depth: int) -> Uses | None:
        goal = tidy(make(_TURNED[goal.op], *goal.args[::-1]) if goal.op in _TURNED else goal)
        if (goal, place) not in self._done and depth <= _MAX_DEPTH and _is_tractable(goal):
            self._done[goal, place] = None
            outer, self._found = self._found, []
            try:
                self._done[goal, place] = self._shown(goal, place, depth)
            finally:
                self._found = outer
        if (part := self._done.get((goal, place))) is None:
            return None
        self._found.append(part)
        return part.uses

    def _shown(self, goal: Term, place: Locus, depth: int) -> _Part | None:
        rule = ""
        for outcome in self._tries(goal, place, depth):
            if isinstance(outcome, str):
                rule = outcome
            elif outcome is not None:
                return _Part(goal, place, rule, self._found, outcome)
            elif self.budget.spent:
                break
            self._found = []
        return None

    @contextmanager
    def _within(self, share: float) -> Iterator[None]:
        """So that a wrong guess leaves time for the other rules."""
        whole, self.budget = self.budget, self.budget.share(at_most=max(share * self.budget.left, _LEAST))
        try:
            yield
        finally:
            self.budget = whole

    def _combined(self, goal: Term, place: Locus) -> Uses | None:
        if (goal, place) in self._uncombined:
            return None
        self._uncombined.add((goal, place))
        return by_combination(self.expander, goal, place, self.budget)

    def _tries(self, goal: Term, place: Locus, depth: int) -> Iterator[Uses | str | None]:
        """The outcome of each try, after the name of its rule."""
        knowledge = self.knowledge

        def inner(part: Term, at: Locus = place) -> Uses | None:
            with self._within(_FOR_A_GUESS if at.is_guess and not place.is_guess else 1):
                return self.prove(part, at, depth + 1)

        if goal.op == "and":
            yield "part by part"
            yield all_of(map(inner, goal.args))
        elif goal.op == "implies":
            yield "under its condition"
            yield inner(goal.args[1], place.within(*conjuncts(goal.args[0])))
        elif goal.op == "forall" and goal.bound[0].shape:
            v = place.new(goal.bound[0].sort)
            yield "at any vector"
            uses = inner(instance(goal, v), place.within())
            yield uses and throughout(uses, v)
        if goal.op not in ("le", "lt", "eq"):
            return
        yield _SAME
        yield NOTHING if goal.op != "lt" and goal.args[0] is goal.args[1] else None
        is_numeric = is_comparison(goal)
        yield "from the premises and the signs of its parts"
        yield knowledge.shows(goal, place, 0) if is_numeric else None
        arrays = LinearAlgebra(knowledge, goal, place)
        yield from arrays.identities()
        for parts, conditions, is_same in peeled(goal):
            if (shown := all_of(knowledge.shows(tidy(it), place) for it in conditions)) is not None:
                if not is_same and goal.op == "eq" and any(map(aggregate, quantities(goal))):
                    # Terms are often moved between sums, and then no part equals its counterpart.
                    yield "a combination of what is known"
                    yield self._combined(goal, place)
                yield "what both sides share is taken off"
                with self._within(1 if is_same else _FOR_A_GUESS):
                    outcome = all_of(chain([shown], map(inner, parts)))
                yield outcome
                if is_same:
                    yield "a combination of what is known"
                    yield self._combined(goal, place)
                    return
        yield "value by value"
        yield self._by_values(goal, place, inner)
        # In an induction, values of functions are nearly always compared by an earlier line.
        is_plain = (
            place.is_inductive and is_numeric and all(it.op in (*_SYMBOLS, "sum") for it in quantities(goal))
        )
        yield from () if is_plain else arrays.first(self.budget)
        if not is_numeric:
            yield from arrays.later(self.budget, thorough=self.thorough)
            yield _UNFOLDED
            yield self._unfolded(goal, place, inner)
            yield _UNROLLED
            yield from self._unrolled(goal, place, inner)
        else:
            yield from self._for_numbers(goal, place, inner, arrays)
        has_arrays = any(it.shape for it in outer_parts(goal))
        if depth and (self.thorough or not is_numeric or (has_arrays and place.is_inductive)):
            seconds = _FOR_A_HARD_PART if self.thorough else _FOR_VECTORS
            yield "by the provers"
            yield by_the_provers(self.expander, goal, place, self.budget.share(0.5, at_most=seconds))

    def _for_numbers(
        self, goal: Term, place: Locus, inner: Callable[..., Uses | None], arrays: LinearAlgebra
    ) -> Iterator[Uses | str | None]:
        knowledge, may_guess = self.knowledge, not place.is_guess
        # Sums that stand on both sides are most often compared term by term.
        is_termwise = all(any(it for _, it in shares(side)) for side in goal.args)
        yield _TERMWISE
        yield from termwise(knowledge, goal, place, inner) if is_termwise else ()
        yield "a combination of what is known"
        yield self._combined(goal, place)
        if not self.thorough and _is_transcendental(goal):
            # The signs of its symbols are most often enough, and their definitions would hide those.
            yield "by the provers"
            yield by_the_provers(self.expander, goal, place, self.budget.share(0.9, at_most=_FOR_A_HARD_PART))
        yield from arrays.later(self.budget, thorough=self.thorough)
        horizons = self._horizons(goal) if may_guess and not place.is_inductive else []
        # A symbol beside a sum that is no horizon's most often stands for such a sum.
        is_named = any(it.bound and it.args[-1].free.isdisjoint(horizons) for it in quantities(goal))
        # What stands for a formula in the horizon would not move with it.
        said = (fact.formula for it in quantities(goal) if horizons for fact in knowledge.about(it, place))
        is_named |= any(it.op == "eq" and (it.args[1].free - it.args[0].free) & {*horizons} for it in said)
        yield "the triangle inequality"
        yield from self._by_triangle(goal, place, inner) if goal.op != "eq" else ()
        yield "an extremum is at or near one of its values"
        yield from by_a_value(knowledge, goal, place, inner)
        yield _TERMWISE
        yield from with_shares(knowledge, goal, place, inner) if is_termwise and may_guess else ()
        yield "a sum is put for an equal one"
        yield from self._by_equal_sums(goal, place, inner)
        yield _UNFOLDED
        yield self._unfolded(goal, place, inner) if is_named else None
        for t in horizons:
            # What a logarithm needs may have to be carried along.
            needs = [tidy(it) for it in conditions_of(goal) if it.op == "gt" and t in it.free]
            needs = [it for it in needs if it.args[0].op == "div"]
            yield f"induction on {t}"
            yield knowledge.by_induction(conjunction(*needs, goal), t, place, inner)
        yield _TERMWISE
        yield from termwise(knowledge, goal, place, inner) if not is_termwise else ()
        yield from with_shares(knowledge, goal, place, inner) if may_guess and not is_termwise else ()
        yield _UNROLLED
        yield from self._unrolled(goal, place, inner)
        yield _UNFOLDED
        yield self._unfolded(goal, place, inner) if not is_named else None
        for t in _lengths(goal) if may_guess and not place.is_inductive else ():
            yield f"induction on {t}"
            yield None if t in horizons else knowledge.by_induction(goal, t, place, inner)

    def _by_triangle(
        self, goal: Term, place: Locus, prove: Callable[..., Uses | None]
    ) -> Iterator[Uses | None]:
        small, big = goal.args
        for law, uses in triangle(self.knowledge, small, place):
            size, bound = law.args
            larger, way = (
                with_quantities(small, {size: bound}),
                course(self.knowledge, small, size, (size, bound), place),
            )
            if larger is not small and way and way[0] == 1:
                yield all_of((uses, way[1], prove(make(goal.op, larger, big), replace(place, is_guess=True))))

    def _unrolled(self, goal: Term, place: Locus, prove: Callable[..., Uses | None]) -> Iterator[Uses | None]:
        for fact in () if place.is_inductive else islice(unrolled(self.knowledge, goal, place), 2):
            state, value = fact.formula.args
            if state.shape:
                yield all_of((fact.uses, prove(replaced(goal, {state: value}), place)))
            else:
                yield by_combination(self.expander, goal, place, self.budget, [fact])

    def _horizons(self, goal: Term) -> list[Term]:
        """Each integer that places a member of a recursion, and counts: it ends a sum, or has a start."""
        members = [it for it in outer_parts(goal) if it.op == "index"]
        summed = {head(it) for total in quantities(goal) if total.bound for it in subterms(total)}
        members = [it for it in members if head(it) in self.knowledge.recursive | summed]
        started = {it.args[0] for it in members if not it.args[1].free}
        limits = (end for it in quantities(goal) if it.bound for end in it.args[1:])
        counting = {
            x for it in (*limits, *(it for it in quantities(goal) if it.op == "var")) for x in it.free
        }
        return [
            t
            for t in variables(*(it.args[1] for it in members))
            if t in counting or any(it.args[0] in started and t in it.args[1].free for it in members)
        ][:2]

    def _by_values(self, goal: Term, place: Locus, prove: Callable[..., Uses | None]) -> Uses | None:
        """An unknown operator gives the same for two formulas that agree everywhere."""
        left, right = goal.args
        if goal.op == "lt" or left.op != "apply" or right.op != "apply" or aggregate(left):
            return None
        (f, one, *rest), (g, other, *same) = left.args, right.args
        if f is not g or rest != same or not one.op == other.op == "lambda":
            return None
        point = [place.new(x.sort, k) for k, x in enumerate(one.bound)]
        uses = prove(eq(instance(one, *point), instance(other, *point)), place.within())
        return None if uses is None else uses | {_OF_VALUES}

    def _unfolded(self, goal: Term, place: Locus, prove: Callable[[Term], Uses | None]) -> Uses | None:
        """With each symbol that a given defines put in, where that could show more than the equation does."""
        values: dict[Term, Term] = {}
        # Between vectors, a recursion is put in too, where it leads to a member that is there.
        # So it is in an induction.
        before = place.assumed if place.is_inductive else [goal] * (not is_comparison(goal))
        uses, earlier = NOTHING, {it for formula in before for it in outer_parts(formula) if it.shape}
        for part in (it for it in outer_parts(goal) if it.op in (*_SYMBOLS, *_FORMS) and not it.random):
            for said, own in self.knowledge.about(part, place):
                is_given = not any(it.steps for it in own if isinstance(it, Offer))
                if said.op == "eq" and said.args[0] is part and part not in values and is_given:
                    value = said.args[1]
                    kin = {it for it in subterms(value) if it.op == part.op and head(it) == head(part)}
                    kin = kin if part.op in _SYMBOLS else kin & {part}
                    is_new = kin <= earlier - {part} and value.shape == part.shape and not value.random
                    shows_more = part not in quantities(goal) or any(
                        it.bound or it.op in _FORMS for it in subterms(value)
                    )
                    if is_new and shows_more and (value.is_integer or not part.is_integer):
                        values[part], uses = value, uses | own
        sized = {size for x in goal.free for size in x.free - {x}}
        found = prove(replaced(goal, values)) if values and sized.isdisjoint(values) else None
        return None if found is None else found | uses

    def _by_equal_sums(
        self, goal: Term, place: Locus, prove: Callable[[Term], Uses | None]
    ) -> Iterator[Uses | None]:
        """A sum under a function is put for one on the other side that equals it."""
        left, right = ([it for it in map(aggregate, quantities(side)) if it] for side in goal.args)
        outer = {it for side in goal.args for _, it in shares(side)}
        for a, b in list(product(left, right))[:4]:
            if a.domain == b.domain and a not in right and b not in left and outer.isdisjoint((a, b)):
                same = prove(eq(a.term, b.term))
                yield None if same is None else all_of((same, prove(replaced(goal, {a.term: b.term}))))


def _is_transcendental(goal: Term) -> bool:
    """An inequality in plain symbols that no algebra is likely to show."""
    is_plain = goal.op != "eq" and all(it.op in ("var", "index") for it in quantities(goal))
    return is_plain and not is_algebraic(goal)


def _is_tractable(goal: Term) -> bool:
    """No time limit stops the normal form of a huge one."""
    return not goal.random and len(outer_parts(goal)) <= _MAX_PARTS


def _lengths(goal: Term) -> list[Term]:
    """An integer that ends sums or products, and on which no term of theirs depends."""
    wholes = [it for it in quantities(goal) if it.op in ("sum", "product")]
    ends = [
        t for t in variables(*(it.args[2] for it in wholes)) if all(t not in it.args[0].free for it in wholes)
    ]
    # Plain sums that are only added gain nothing from it.
    linear = {it.term for side in goal.args for _, it in shares(side) if it and it.name == "sum"}
    is_plain = all(it in linear and not any(x.bound for x in subterms(it.args[0])) for it in wholes)
    return [t for t in ends if t in quantities(goal) or not is_plain][:1]
