"""The moves by which a goal is shown or taken apart, each with its price."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice, product
from typing import NamedTuple

from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.provers.scalar.reading import is_algebraic
from proofs_check.running.context.derivation.aggregates import aggregate, shares
from proofs_check.running.context.derivation.arrays.rule import LinearAlgebra
from proofs_check.running.context.derivation.chains import by_a_bound, orders
from proofs_check.running.context.derivation.combination import by_the_provers, combinations
from proofs_check.running.context.derivation.expansion import SumExpander
from proofs_check.running.context.derivation.extrema import by_a_value
from proofs_check.running.context.derivation.forms import head, outer_parts, quantities, tidy, with_quantities
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Locus,
    Solver,
    Uses,
    all_of,
    conditions_of,
    has_lines,
    throughout,
)
from proofs_check.running.context.derivation.magnitudes import course, triangle
from proofs_check.running.context.derivation.peeling import Peeled, peeled
from proofs_check.running.context.derivation.recursions import unrolled
from proofs_check.running.context.derivation.termwise import termwise, with_shares
from proofs_check.terms.binding import instance
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.build import conjunction, conjuncts, eq, make, negation
from proofs_check.terms.tree import Term, subterms, variables

#: Prices: of what is quick or loses nothing, of a good guess, and of what is slow or seldom right.
FREE, GUESS, LONG_SHOT = 0, 1, 2
SAME = "the sides are the same"
_COMBINED, _UNFOLDED = "a combination of what is known", "definitions are put in"
_TERMWISE, _UNROLLED, _PROVERS = "term by term", "a recursion is unrolled", "by the provers"
_OF_VALUES = "an unknown operator depends on the values of its formula alone"
#: A given may define these, and may write those as sums.
_SYMBOLS, _FORMS = ("var", "index", "apply"), ("dot", "trace", "det")
# Processor seconds.
_FOR_VECTORS = 0.05
_FOR_A_HARD_PART = 0.5

#: The outcome of each try. A text names the rule of those that follow.
Tries = Iterable[Uses | str | None]


class Move(NamedTuple):
    rule: str
    price: int
    tries: Callable[[Solver], Tries]


class Moves:
    """For an equation, an inequality with its smaller side first, or a goal that is made of those."""

    def __init__(
        self, expander: SumExpander, goal: Term, place: Locus, is_part: bool, thorough: bool
    ) -> None:
        self.expander, self.knowledge, self.budget = expander, expander.knowledge, expander.knowledge.budget
        self.goal, self.place, self.is_part, self.thorough = goal, place, is_part, thorough
        self.arrays = LinearAlgebra(self.knowledge, goal, place)
        self._rounds = combinations(expander, goal, place)

    def __iter__(self) -> Iterator[Move]:
        """Of those that the allowance covers, the earlier are tried first."""
        goal, place = self.goal, self.place
        if goal.op == "and":
            yield Move("part by part", FREE, lambda prove: [all_of(prove(it, place) for it in goal.args)])
        elif goal.op == "implies":
            inner = place.within(*conjuncts(goal.args[0]))
            yield Move("under its condition", FREE, lambda prove: [prove(goal.args[1], inner)])
        elif goal.op == "forall" and goal.bound[0].shape:
            yield Move("at any vector", FREE, self._at_any_vector)
        elif goal.op in ("le", "eq") and goal.args[0] is goal.args[1]:
            yield Move(SAME, FREE, lambda _: [NOTHING])
        elif is_comparison(goal) and (uses := self.knowledge.shows(goal, place, 0)) is not None:
            yield Move("from the premises and the signs of its parts", FREE, lambda _: [uses])
        elif goal.op in ("le", "lt", "eq"):
            yield from self._for_a_relation()

    def _for_a_relation(self) -> Iterator[Move]:
        goal, place, is_numeric = self.goal, self.place, is_comparison(self.goal)
        yield Move(SAME, FREE, lambda _: self.arrays.identities())
        for it in peeled(goal):
            if (shown := all_of(self.knowledge.shows(tidy(x), place) for x in it.conditions)) is not None:
                price = FREE if it.is_same or not is_numeric else GUESS
                yield Move("what both sides share is taken off", price, partial(self._peeled, it, shown))
                if it.is_same:
                    price = GUESS if goal.op == "eq" else LONG_SHOT
                    yield Move(_COMBINED, price, lambda _: islice(self._rounds, 3))
                    return
        if cases := [
            it for it in outer_parts(goal) if it.op == "if" and it.args[1].shape == it.args[2].shape
        ]:
            yield Move("case by case", FREE, partial(self._by_cases, cases))
        yield Move("value by value", FREE, self._by_values)
        # In an induction, values of functions are nearly always compared by an earlier line.
        is_plain = is_numeric and all(it.op in (*_SYMBOLS, "sum") for it in quantities(goal))
        if not (place.is_inductive and is_plain):
            yield Move(_COMBINED, FREE, lambda _: self.arrays.first(self.budget))
        if is_numeric:
            yield from self._for_numbers()
        else:
            yield Move(_COMBINED, FREE, self._by_arrays)
            yield Move(_UNFOLDED, FREE, self._unfolded)
            yield Move(_UNROLLED, GUESS, self._unrolled)
            for t in () if place.is_guess or place.is_inductive else self._horizons:
                yield Move(f"induction on {t}", GUESS, partial(self._by_induction, t))
        has_arrays = any(it.shape for it in outer_parts(goal))
        if self.is_part and (self.thorough or not is_numeric or (has_arrays and place.is_inductive)):
            seconds = _FOR_A_HARD_PART if self.thorough else _FOR_VECTORS
            yield Move(_PROVERS, LONG_SHOT, partial(self._by_the_provers, seconds))

    def _for_numbers(self) -> Iterator[Move]:
        goal, place = self.goal, self.place
        here = self.knowledge, goal, place
        may_induct = not (place.is_guess or place.is_inductive)
        horizons = self._horizons if may_induct else []
        # Sums that stand on both sides are most often compared term by term.
        is_termwise = all(any(it for _, it in shares(side)) for side in goal.args)
        yield Move(_TERMWISE, FREE if is_termwise else LONG_SHOT, partial(termwise, *here))
        yield Move(_COMBINED, FREE, lambda _: islice(self._rounds, 2))
        # A symbol beside a sum that is no horizon's most often stands for such a sum.
        is_named = any(it.bound and it.args[-1].free.isdisjoint(horizons) for it in quantities(goal))
        inductions = [Move(f"induction on {t}", GUESS, partial(self._by_induction, t)) for t in horizons]
        unfolding = Move(_UNFOLDED, FREE if is_named else GUESS, self._unfolded)
        yield from (unfolding, *inductions) if is_named else (*inductions, unfolding)
        yield Move("the triangle inequality", GUESS, self._by_triangle)
        yield Move("an extremum is at or near one of its values", GUESS, partial(by_a_value, *here))
        yield Move("a sum is put for an equal one", GUESS, self._by_equal_sums)
        if not self.thorough and _is_transcendental(goal):
            yield Move(_PROVERS, GUESS, partial(self._by_the_provers, _FOR_A_HARD_PART))
        yield Move(_COMBINED, GUESS, lambda _: islice(self._rounds, 1))
        if not place.is_guess:
            yield Move(_TERMWISE, GUESS, partial(with_shares, *here))
        yield Move(_COMBINED, GUESS, self._by_arrays)
        if goal.op != "eq":
            yield Move("a sequence is monotone", GUESS, self._by_order)
            yield Move("a bound is put in", GUESS, partial(by_a_bound, *here))
        members = (
            it for it in outer_parts(goal) if it.op == "index" and head(it) in self.knowledge.recursive
        )
        rounds = _lengths(goal) or variables(*(it.args[1] for it in members))[:1]
        for t in (it for it in rounds if may_induct and it not in horizons):
            price = GUESS if goal.op == "eq" else LONG_SHOT
            yield Move(f"induction on {t}", price, partial(self._by_induction, t))
        yield Move(_UNROLLED, LONG_SHOT, self._unrolled)
        yield Move(_COMBINED, LONG_SHOT, lambda _: self._rounds)
        yield Move("an equation is put in", LONG_SHOT, partial(self._unfolded, of_lines=True))

    def _at_any_vector(self, prove: Solver) -> Tries:
        v = self.place.new(self.goal.bound[0].sort)
        uses = prove(instance(self.goal, v), self.place.within())
        yield uses and throughout(uses, v)

    def _peeled(self, rest: Peeled, conditions: Uses, prove: Solver) -> Tries:
        yield all_of(chain([conditions], (prove(it, self.place) for it in rest.parts)))

    def _by_cases(self, choices: list[Term], prove: Solver) -> Tries:
        """Under its condition, the premises that have that condition apply."""
        condition = choices[0].args[0]
        same = [it for it in choices if it.args[0] is condition]
        cases = enumerate((conjuncts(condition), [negation(condition)]), 1)
        yield all_of(
            prove(replaced(self.goal, {it: it.args[k] for it in same}), self.place.within(*case))
            for k, case in cases
        )

    def _by_arrays(self, _: Solver) -> Tries:
        return self.arrays.later(self.budget, thorough=self.thorough)

    def _by_the_provers(self, seconds: float, _: Solver) -> Tries:
        yield by_the_provers(self.expander, self.goal, self.place, self.budget.share(0.7, at_most=seconds))

    def _by_induction(self, t: Term, prove: Solver) -> Tries:
        # What a logarithm needs may have to be carried along.
        needs = [tidy(it) for it in conditions_of(self.goal) if it.op == "gt" and t in it.free]
        needs = [it for it in needs if it.args[0].op == "div" and t in self._horizons]
        yield self.knowledge.by_induction(conjunction(*needs, self.goal), t, self.place, prove)

    def _by_triangle(self, prove: Solver) -> Tries:
        (small, big), place = self.goal.args, self.place
        for law, uses in triangle(self.knowledge, small, place) if self.goal.op != "eq" else ():
            size, bound = law.args
            larger = with_quantities(small, {size: bound})
            way = course(self.knowledge, small, size, (size, bound), place)
            if larger is not small and way and way[0] == 1:
                rest = prove(make(self.goal.op, larger, big), replace(place, is_guess=True))
                yield all_of((uses, way[1], rest))

    def _by_order(self, prove: Solver) -> Tries:
        facts = list(orders(self.knowledge, self.goal, self.place, prove))
        tries = islice(combinations(self.expander, self.goal, self.place, facts), 2 * bool(facts))
        yield next((it for it in tries if it is not None), None)

    def _unrolled(self, prove: Solver) -> Tries:
        goal, place = self.goal, self.place
        for fact in () if place.is_inductive else islice(unrolled(self.knowledge, goal, place), 2):
            state, value = fact.formula.args
            if state.shape:
                yield all_of((fact.uses, prove(replaced(goal, {state: value}), place)))
            else:
                yield from islice(combinations(self.expander, goal, place, [fact]), 3)

    @cached_property
    def _horizons(self) -> list[Term]:
        """Each integer that places a member of a recursion, and counts: it ends a sum, or has a start."""
        goal, members = self.goal, [it for it in outer_parts(self.goal) if it.op == "index"]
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

    def _by_values(self, prove: Solver) -> Tries:
        """An unknown operator gives the same for two formulas that agree everywhere."""
        left, right = self.goal.args
        if self.goal.op == "lt" or left.op != "apply" or right.op != "apply" or aggregate(left):
            return
        (f, one, *rest), (g, other, *same) = left.args, right.args
        if f is g and rest == same and one.op == other.op == "lambda":
            point = [self.place.new(x.sort, k) for k, x in enumerate(one.bound)]
            uses = prove(eq(instance(one, *point), instance(other, *point)), self.place.within())
            yield None if uses is None else uses | {_OF_VALUES}

    def _unfolded(self, prove: Solver, *, of_lines: bool = False) -> Tries:
        """With the value that a given or a line has for each symbol, if it shows more than the equation."""
        goal, place, values = self.goal, self.place, dict[Term, Term]()
        # Between vectors, a recursion is put in too, where it leads to a member that is there.
        # So it is in an induction.
        before = place.assumed if place.is_inductive else [goal] * (not is_comparison(goal))
        uses, earlier = NOTHING, {it for formula in before for it in outer_parts(formula) if it.shape}
        for part in (it for it in outer_parts(goal) if it.op in (*_SYMBOLS, *_FORMS) and not it.random):
            for said, own in self.knowledge.about(part, place):
                if (
                    said.op == "eq"
                    and said.args[0] is part
                    and part not in values
                    and has_lines(own) == of_lines
                ):
                    value = said.args[1]
                    kin = {it for it in subterms(value) if it.op == part.op and head(it) == head(part)}
                    kin = kin if part.op in _SYMBOLS else kin & {part}
                    is_new = kin <= earlier - {part} and value.shape == part.shape and not value.random
                    shows_more = (
                        part not in quantities(goal)
                        or not is_algebraic(value)
                        or any(it.bound or it.op in _FORMS for it in subterms(value))
                    )
                    if is_new and shows_more and (value.is_integer or not part.is_integer):
                        values[part], uses = value, uses | own
        sized = {size for x in goal.free for size in x.free - {x}}
        if values and sized.isdisjoint(values):
            yield all_of((uses, prove(replaced(goal, values), place)))

    def _by_equal_sums(self, prove: Solver) -> Tries:
        """A sum under a function is put for one on the other side that equals it."""
        goal, place = self.goal, self.place
        left, right = ([it for it in map(aggregate, quantities(side)) if it] for side in goal.args)
        outer = {it for side in goal.args for _, it in shares(side)}
        for a, b in list(product(left, right))[:4]:
            if a.domain == b.domain and a not in right and b not in left and outer.isdisjoint((a, b)):
                same = prove(eq(a.term, b.term), place)
                yield None if same is None else all_of((same, prove(replaced(goal, {a.term: b.term}), place)))


def _is_transcendental(goal: Term) -> bool:
    """An inequality without sums that no algebra is likely to show."""
    is_plain = goal.op != "eq" and not any(map(aggregate, quantities(goal)))
    return is_plain and not is_algebraic(goal)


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
