"""What is evident at a place in a derivation: the premises' instances, and the signs that follow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.domains import necessary
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.core.schema import size_conditions
from proofs_check.core.structure.normal import RESERVED
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, aggregate, shortened
from proofs_check.running.context.derivation.forms import head, outer_parts, quantities, tidy
from proofs_check.running.context.derivation.norms import is_norm, supposed_of, vector_in
from proofs_check.running.context.derivation.patterns import Rule, Values, matched, rules_in
from proofs_check.running.context.offers import with_own_definitions
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import (
    ZERO,
    add,
    bind,
    conjunction,
    conjuncts,
    eq,
    implies,
    le,
    make,
    number,
    sub,
    var,
)
from proofs_check.terms.tree import INTEGER, Sort, Term, subterms, variables

_DEPTH = 5
_SIGNS = ((("ge", 1), ("gt", 0), ("ge", 0)), (("lt", 0), ("le", 0), ("lt", 1), ("le", 1)))

#: The instances of premises that something rests on, and what it supposes of unknown operators.
Uses = frozenset[Offer | str]
NOTHING: Uses = frozenset()


class Shown(NamedTuple):
    formula: Term
    uses: Uses = NOTHING


class Warrant(NamedTuple):
    rule: Rule
    #: None for a condition under which the step is defined, and for a law.
    known: Known | None = None
    uses: Uses = NOTHING


@dataclass(frozen=True)
class Locus:
    """What is assumed under the sums and inductions that have been opened."""

    assumed: tuple[Term, ...] = ()
    depth: int = 0
    #: The goal is not the step's own, and so is not known to be defined.
    is_inductive: bool = False
    #: Where the values of aggregates are being compared.
    point: tuple[Term, ...] = ()

    def new(self, sort: Sort, position: int = 0) -> Term:
        return var(f"j'{self.depth}{'_' * position}", sort)

    def speaks_of(self, term: Term) -> bool:
        """Whether the term has one of its own variables, or one of which it has a condition on the step's."""
        own = {x for x in term.free if RESERVED in x.name}
        ground = (it for it in self.assumed if all(RESERVED not in x.name for x in it.free))
        return bool(own) or any(it.free & term.free for it in ground)

    def within(self, *formulas: Term) -> Locus:
        return replace(self, assumed=(*self.assumed, *map(tidy, formulas)), depth=self.depth + 1)


Solver = Callable[[Term, Locus], Uses | None]


def all_of(parts: Iterable[Uses | None]) -> Uses | None:
    found = NOTHING
    for uses in parts:
        if uses is None:
            return None
        found |= uses
    return found


def throughout(uses: Uses, index: Term, low: Term | int, high: Term) -> Uses:
    """Each instance at the index, at all of its range."""
    return frozenset(
        replace(it, formula=bind("forall", index, it.formula, low, high))
        if isinstance(it, Offer) and index in it.formula.free
        else it
        for it in uses
    )


def conditions_of(formula: Term) -> list[Term]:
    """Under which it is defined. One from under an unknown operator would speak of all values."""
    parts = conjuncts(necessary(formula))
    return [it for it in parts if all(part.args[1:] for part in subterms(it) if part.op == "forall")]


def _stepping(rule: Rule, parts: Callable[[Term], Iterable[Term]]) -> set[Term | str]:
    members = [it for it in parts(rule.conclusion) if it.op in ("index", "apply") and it.free & rule.general]
    heads = [head(it) for it in members if any(x.is_integer for x in it.free)]
    return {it for it in heads if heads.count(it) > 1}


def _is_brief(source: Warrant) -> bool:
    """Whether it is likely to show a sign."""
    said = source.rule.conclusion
    is_line = bool(source.known and source.known.source.step)
    return len(quantities(said)) <= (5 if said.op == "eq" and not is_line else 2)


class Knowledge:
    def __init__(self, start: Selection, budget: Budget) -> None:
        self.start, self.budget = start, budget
        statement = start.situation.statement
        self.domain = [tidy(it) for it in (*conditions_of(statement), *size_conditions(statement.free))]
        self.bounds = {it: NOTHING for it in self.domain if is_comparison(it)}
        self.bounds |= {tidy(it.formula): frozenset([it]) for it in start.chosen if it.is_certain}
        self._signs: dict[tuple[Term, Locus], list[Shown]] = {}
        self._ranges: dict[Locus, Ranges] = {}
        self._inducting: set[Term | str] = set()

    @cached_property
    def sources(self) -> list[Warrant]:
        """The givens first."""
        found = [Warrant(rule) for it in self.domain if it not in self.bounds for rule in rules_in(it)]
        taken = {offer.known for offer in self.start.chosen}
        for known in self.start.situation.known:
            if known.source.standing is not Standing.POSSIBLE and known not in taken:
                with suppress(InputError):
                    found += (Warrant(rule, known) for rule in rules_in(with_own_definitions(known)))
        return found

    @cached_property
    def sides(self) -> dict[Term | str, list[tuple[Term, Warrant]]]:
        """By its `head`: each thing that stands alone on a side of a conclusion, or is one."""
        found: dict[Term | str, list[tuple[Term, Warrant]]] = {}
        for source in self.sources:
            said = source.rule.conclusion
            for side in (said, *said.args[: 2 * (said.sort.kind == "truth" and said.op != "apply")]):
                side = side.args[0] if side.op == "Abs" else side
                found.setdefault(head(side), []).append((side, source))
        return found

    @cached_property
    def recursive(self) -> set[Term | str]:
        """The sequences of which a premise relates two members."""
        return {it for source in self.sources for it in _stepping(source.rule, outer_parts)}

    @cached_property
    def numeric_recursions(self) -> set[Term | str]:
        return {it for source in self.sources for it in _stepping(source.rule, quantities)}

    def instance(self, source: Warrant, values: Values, place: Locus, depth: int = _DEPTH) -> Shown | None:
        """With the conditions that are not evident. None if one of those is false, or is no comparison."""
        rule = source.rule.at(values)
        if rule is None:
            return None
        uses, left = source.uses, []
        for guard in rule.guards:
            if (shown := self.shows(guard, place, depth - 1)) is not None:
                uses |= shown
            elif is_comparison(guard) and self.ranges(place).shows(guard, False) is None:
                left.append(guard)
            else:
                return None
        if source.known:
            uses |= {Offer(implies(conjunction(*rule.guards), rule.conclusion), source.known)}
        return Shown(implies(conjunction(*left), rule.conclusion), uses)

    def about(
        self, term: Term, place: Locus, depth: int = _DEPTH, *, briefly: bool = False
    ) -> Iterator[Shown]:
        """The instances in which it stands alone on a side, and whose conditions are evident."""
        for side, source in self.sides.get(head(term), ()):
            if briefly and not _is_brief(source):
                continue
            values = matched(side, term, source.rule.general, {})
            if values is not None and len(values) == len(source.rule.general) and not self.budget.spent:
                fact = self.instance(source, values, place, depth)
                yield from [fact] if fact and fact.formula.op != "implies" else []

    def ranges(self, place: Locus) -> Ranges:
        if place not in self._ranges:
            self._ranges[place] = Ranges((*self.bounds, *place.assumed))
        return self._ranges[place]

    def shows(self, formula: Term, place: Locus, depth: int = _DEPTH) -> Uses | None:
        """What makes it evident, if anything does."""
        if (plain := self.ranges(place).shows(formula)) is not None:
            return NOTHING.union(*(self.bounds.get(it, NOTHING) for it in plain))
        if depth <= 0:
            return None
        if (formula.bound or formula.op == "implies") and (stated := self._stated(formula)) is not None:
            return stated
        for fact in self.about(formula, place, depth):
            if fact.formula is formula:
                return fact.uses
        signs = [fact for it in quantities(formula) for fact in self.signs(it, place, depth)]
        return self._by_ranges(formula, signs, place) if signs else None

    def _stated(self, formula: Term) -> Uses | None:
        """A lemma's hypothesis that is a given, or a given at one index."""
        index = var("g'0", INTEGER)
        for known in (it for it in self.start.situation.known if it.source.standing is Standing.GIVEN):
            said = known.formula
            is_general = said.op == "forall" and said.bound[0].is_integer and not said.args[1:]
            for pattern in (said, *(substitute(said.args[0], {x: index}) for x in said.bound if is_general)):
                values = matched(tidy(pattern), formula, frozenset([index]), {})
                if values is not None and tidy(substitute(pattern, values)) is formula:
                    return frozenset([Offer(formula, known)])
        return None

    def _with_bounds(self, term: Term, facts: list[Shown], place: Locus) -> dict[Term, Uses]:
        """The facts, and what is known here of their quantities."""
        near = {it for formula in (term, *dict(facts)) for it in quantities(formula)}
        here = (*self.bounds.items(), *((it, NOTHING) for it in place.assumed))
        near |= {x for it, _ in here if not near.isdisjoint(quantities(it)) for x in quantities(it)}
        return {**dict(facts), **{it: uses for it, uses in here if not near.isdisjoint(quantities(it))}}

    def _by_ranges(self, formula: Term, facts: list[Shown], place: Locus) -> Uses | None:
        known = self._with_bounds(formula, facts, place)
        ranges = Ranges(known)
        used = ranges.shows(formula)
        # Bounds that contradict each other show nothing.
        if used is None or ranges.shows(formula, False) is not None:
            return None
        return NOTHING.union(*(known[it] for it in used))

    def signs(self, quantity: Term, place: Locus, depth: int = _DEPTH) -> list[Shown]:
        """Where it lies beside 0 and 1."""
        if not place.speaks_of(quantity):
            place = Locus()
        if (quantity, place) not in self._signs and depth > 0 and not self.budget.spent:
            # It is stored before it is known, since comparisons go round in circles.
            self._signs[quantity, place] = []
            self._signs[quantity, place] = self._found_signs(quantity, place, depth - 1)
        return self._signs.get((quantity, place), [])

    def _found_signs(self, quantity: Term, place: Locus, depth: int) -> list[Shown]:
        facts = [it for it in self.about(quantity, place, depth, briefly=True) if is_comparison(it.formula)]
        others = dict.fromkeys(it for fact in facts for it in quantities(fact.formula))
        facts += [fact for it in others for fact in self.signs(it, place, depth)]
        facts += self._by_form(quantity, place, depth)
        known = self._with_bounds(quantity, facts, place)
        within = Ranges(known).of(quantity)
        if within.is_("gt", within.high[0]) and within.high[0] < inf:
            return []
        uses = NOTHING.union(*(known[it] for it in within.uses))
        ends = (next((it for it in side if within.is_(*it)), None) for side in _SIGNS)
        found = [Shown(make(end[0], quantity, end[1]), uses) for end in ends if end]
        if not within.is_("gt") and head(quantity) in self.numeric_recursions - self._inducting:
            found += self._by_recursion(quantity, place, ("gt", "ge")[: 2 - within.is_("ge")])
        return found

    def _by_form(self, quantity: Term, place: Locus, depth: int) -> Iterator[Shown]:
        if is_norm(quantity):
            laws, vector = supposed_of(quantity), vector_in(quantity)
            yield Shown(make("ge", quantity, 0), laws)
            for said, uses in self.about(vector, place, depth) if vector.shape else ():
                if said.op in ("eq", "ne") and said.args == (vector, ZERO):
                    yield Shown(make(said.op, quantity, 0), uses | laws)
        for vector in quantity.args if quantity.op == "dot" else ():
            zero = (it.uses for it in self.about(vector, place, depth) if it.formula is eq(vector, ZERO))
            yield from (Shown(eq(quantity, 0), uses) for uses in zero)
        whole = aggregate(quantity)
        for op in ("gt", "ge") if whole or quantity.op == "product" else ():
            # An empty product is 1, and a sum is positive only if it has a term.
            over = whole or Aggregate(quantity, "sum", quantity, quantity.args[1:])
            if op == "gt" and whole and not whole.is_finite:
                continue
            has_to_have_terms = whole and whole.is_finite and (op == "gt" or whole.law is not Gathering.TOTAL)
            count = self.shows(le(*over.limits), place, 0) if has_to_have_terms else NOTHING
            each = self.everywhere(
                [over],
                lambda *at, op=op, over=over: make(op, over.value(*at), 0),
                place,
                lambda it, at: self.shows(it, at, depth),
            )
            if count is not None and each is not None:
                yield Shown(make(op, quantity, 0), count | each)
                break

    def _by_recursion(self, member: Term, place: Locus, signs: tuple[str, ...]) -> list[Shown]:
        self._inducting.add(head(member))
        goals = ((make(op, member, 0), t) for op in signs for t in variables(member) if t.is_integer)
        tried = ((goal, self.by_induction(goal, t, place, self.shows)) for goal, t in goals)
        found = next(([Shown(goal, uses)] for goal, uses in tried if uses is not None), [])
        self._inducting.remove(head(member))
        return found

    def everywhere(
        self, wholes: list[Aggregate], goal: Callable[..., Term], place: Locus, solve: Solver
    ) -> Uses | None:
        """That the goal holds at each point of their one domain."""
        first = wholes[0]
        point = [place.new(x.sort, k) for k, x in enumerate(first.binder.bound)]
        values = [it.value(*point) for it in wholes]
        formula = tidy(goal(*point))
        order = None if first.order is None else all_of(self.shows(it, place) for it in first.order)
        if order is None and formula.op != "eq":
            return None
        assumed = first.conditions(*point) if order is not None else []
        if not (first.is_finite or place.is_inductive):
            assumed += (it for value in values for it in conditions_of(value))
        uses = solve(formula, replace(place.within(*assumed), point=tuple(point)))
        if uses is None:
            return None
        uses = throughout(uses, point[0], *first.limits) if first.is_finite else uses
        return uses.union(order or (), *(it.supposed for it in wholes))

    def by_induction(self, goal: Term, t: Term, place: Locus, solve: Solver) -> Uses | None:
        """From its least value up to t itself. What the premises say of t stays about t."""
        least = self.ranges(place).of(t).low[0] if t.is_integer else -1
        if least < 0 or any(t in x.free for x in goal.free if x is not t):
            return None
        first, n = min(int(least), 2), place.new(INTEGER)
        place = replace(place, is_inductive=True)
        base = solve(self._at(goal, t, number(first), place), place)
        if base is None:
            return None
        inner = place.within(le(first, n), le(n, sub(t, 1)))
        before = tidy(substitute(goal, {t: n}))
        step = solve(
            self._at(goal, t, add(n, 1), inner), replace(inner, assumed=(*inner.assumed, *conjuncts(before)))
        )
        step = None if step is None else throughout(step, n, first, sub(t, 1))
        return all_of((base, step, self.shows(le(first, t), place, 0)))

    def _at(self, goal: Term, t: Term, value: Term, place: Locus) -> Term:
        """With the last term of each sum or product up to t written out, and all terms of a short one."""
        shorter = {}
        for total in (it for it in outer_parts(goal) if it.op in ("sum", "product") and t in it.args[2].free):
            total = tidy(substitute(total, {t: value}))
            low, high = total.args[1:]
            if rational_value(sub(high, low)) in (-1, 0, 1):
                shorter[total] = shortened(total, low, sub(low, 1))
            elif Ranges(place.assumed).shows(le(low, high)) is not None:
                shorter[total] = shortened(total, low, sub(high, 1))
        return tidy(replaced(tidy(substitute(goal, {t: value})), shorter))
