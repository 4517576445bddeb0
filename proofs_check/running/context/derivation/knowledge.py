"""What is evident at a place in a derivation: the premises' instances, and the signs that follow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import inf
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.domains import necessary
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.core.schema import size_conditions
from proofs_check.core.sequent import Sequent
from proofs_check.core.structure.normal import RESERVED
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.provers.scalar import prove_scalar
from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, aggregate, shortened
from proofs_check.running.context.derivation.forms import factors, head, outer_parts, quantities, tidy
from proofs_check.running.context.derivation.norms import is_norm, supposed_of, vector_in
from proofs_check.running.context.derivation.patterns import (
    Rule,
    Values,
    matched,
    rules_in,
)
from proofs_check.running.context.offers import with_own_definitions
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    bind,
    conjunction,
    conjuncts,
    eq,
    ge,
    gt,
    implies,
    le,
    make,
    number,
    sub,
    var,
)
from proofs_check.terms.tree import INTEGER, Sort, Term, subterms, variables

_DEPTH = 5
#: Processor seconds.
_FOR_A_SIGN = 0.02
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
    #: The goal came of a guess, on which no other is piled.
    is_guess: bool = False
    #: Where the values of aggregates are being compared.
    point: tuple[Term, ...] = ()
    #: Each point that has been taken, with the domain that it lies in.
    taken: tuple[tuple[tuple[Term, ...], object], ...] = ()

    def new(self, sort: Sort, position: int = 0) -> Term:
        return var(f"j'{self.depth}{'_' * position}", sort)

    def speaks_of(self, term: Term) -> bool:
        """Whether the term has one of its own variables, or one of which it has a condition on the step's."""
        own = {x for x in term.free if RESERVED in x.name}
        ground = (it for it in self.assumed if all(RESERVED not in x.name for x in it.free))
        return bool(own) or any(it.free & term.free for it in ground)

    def within(self, *formulas: Term) -> Locus:
        return replace(self, assumed=(*self.assumed, *map(tidy, formulas)), depth=self.depth + 1)


class Inside(NamedTuple):
    """An aggregate, at any one point of its domain."""

    whole: Aggregate
    point: tuple[Term, ...]
    place: Locus
    outside: Locus
    #: What makes it grow with its values. None if that is not known.
    order: Uses | None

    @property
    def value(self) -> Term:
        return self.whole.value(*self.point)

    def closed(self, uses: Uses) -> Uses:
        """From what was used at the point, what is used at all of them."""
        uses = throughout(uses, self.point[0], *self.whole.limits) if self.whole.is_finite else uses
        return uses.union(self.order or (), self.whole.supposed)


Solver = Callable[[Term, Locus], Uses | None]


def all_of(parts: Iterable[Uses | None]) -> Uses | None:
    found = NOTHING
    for uses in parts:
        if uses is None:
            return None
        found |= uses
    return found


def has_lines(uses: Uses) -> bool:
    return any(it.steps for it in uses if isinstance(it, Offer))


def facts_used(facts: Iterable[Term], goal: Term, budget: Budget) -> list[Term] | None:
    """Those that a quick proof about numbers keeps, once the core has checked it. None if there is none."""
    sequent = Sequent(tuple(facts), goal)
    proof = prove_scalar(sequent, budget, effort="quick")
    if proof is None:
        return None
    check(sequent, proof)
    return [it for k, it in enumerate(sequent.hypotheses) if proof.rule != "keep" or k in proof.arguments]


def throughout(uses: Uses, index: Term, *limits: Term | int) -> Uses:
    """Each instance at the index, at all of its range."""
    return frozenset(
        replace(it, formula=bind("forall", index, it.formula, *limits))
        if isinstance(it, Offer) and index in it.formula.free
        else it
        for it in uses
    )


def conditions_of(formula: Term) -> list[Term]:
    """Under which it is defined. One from under an unknown operator would speak of all values."""
    parts = conjuncts(necessary(formula))
    return [it for it in parts if all(part.args[1:] for part in subterms(it) if part.op == "forall")]


def stepping_in(rule: Rule, parts: Callable[[Term], Iterable[Term]]) -> set[Term | str]:
    members = [it for it in parts(rule.conclusion) if it.op in ("index", "apply") and it.free & rule.general]
    heads = [head(it) for it in members if any(x.is_integer for x in it.free)]
    return {it for it in heads if heads.count(it) > 1}


def _is_brief(source: Warrant) -> bool:
    """Whether it is likely to show a sign."""
    said = source.rule.conclusion
    is_line = bool(source.known and source.known.source.step)
    is_product = all(it.op != "add" for it in outer_parts(said))
    return len(quantities(said)) <= (5 if is_product or (said.op == "eq" and not is_line) else 2)


def _is_plain(formula: Term) -> bool:
    """A comparison of letters, and of at most one member of a sequence."""
    others = [it.op for it in quantities(formula) if it.op != "var"]
    return is_comparison(formula) and others in ([], ["index"])


class Knowledge:
    def __init__(self, start: Selection, budget: Budget) -> None:
        self.start, self.budget = start, budget
        statement = start.situation.statement
        self.domain = [tidy(it) for it in (*conditions_of(statement), *size_conditions(statement.free))]
        self.bounds = {it: NOTHING for it in self.domain if is_comparison(it)}
        self.bounds |= {tidy(it.formula): frozenset([it]) for it in start.chosen if it.is_certain}
        self._signs: dict[tuple[Term, Locus], list[Shown]] = {}
        self._signed: dict[tuple[Term, Locus], Uses | None] = {}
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
    def _ground(self) -> dict[Term, Uses]:
        plain = (it for it in self.sources if it.known and not (it.rule.general or it.rule.guards))
        givens = [it for it in plain if it.known and not it.known.source.step]
        return {it.rule.conclusion: frozenset([Offer(it.rule.conclusion, it.known)]) for it in givens}

    @cached_property
    def distributions(self) -> list[tuple[Warrant, Aggregate]]:
        """The totals that a premise says to be 1."""
        said = (
            it for it in self.sources if it.rule.conclusion.op == "eq" and it.rule.conclusion.args[1] is ONE
        )
        wholes = ((it, aggregate(it.rule.conclusion.args[0])) for it in said)
        return [(source, it) for source, it in wholes if it and it.law is Gathering.TOTAL]

    @cached_property
    def recursive(self) -> set[Term | str]:
        """The sequences of which a premise relates two members."""
        return {it for source in self.sources for it in stepping_in(source.rule, outer_parts)}

    @cached_property
    def stepping(self) -> set[Term | str]:
        """Those, and the sequences that are defined by one of them."""
        said = (
            it.rule.conclusion for it in self.sources if it.rule.conclusion.op == "eq" and it.rule.general
        )
        defined = (it.args[0] for it in said if not self.recursive.isdisjoint(map(head, outer_parts(it))))
        return self.recursive.union(map(head, defined))

    @cached_property
    def numeric_recursions(self) -> set[Term | str]:
        return {it for source in self.sources for it in stepping_in(source.rule, quantities)}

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
        if (given := self._ground.get(formula)) is not None:
            return given
        if depth <= 0:
            return None
        if (formula.bound or formula.op == "implies") and (stated := self._stated(formula)) is not None:
            return stated
        for fact in self.about(formula, place, depth):
            if fact.formula is formula:
                return fact.uses
        signs = [fact for it in quantities(formula) for fact in self.signs(it, place, depth)]
        counts = (it for it in outer_parts(formula) if it.op == "binomial")
        signs += (fact for it in counts for fact in self._of_binomial(it, place))
        shown = self._by_ranges(formula, signs, place) if signs else None
        is_tied = is_comparison(formula) and quantities(formula)[1:]
        return self._by_algebra(formula, place) if shown is None and is_tied else shown

    def _of_binomial(self, count: Term, place: Locus) -> Iterator[Shown]:
        n, k = count.args
        for needed, least in ((le(0, n), 0), (conjunction(le(0, k), le(k, n)), 1)):
            if (uses := self.shows(needed, place, 0)) is not None:
                yield Shown(ge(count, least), uses)

    def _by_algebra(self, formula: Term, place: Locus) -> Uses | None:
        """No ranges show `1 - eta*mu > 0` from `eta <= 1/L` and `mu < L`."""
        numbers, place = quantities(formula), place if place.speaks_of(formula) else Locus()
        if (formula, place) not in self._signed and all(it.op in ("var", "index") for it in numbers):
            self._signed[formula, place] = None
            stated = [fact for it in numbers for fact in self.about(it, place, 1, briefly=True)]
            known = self._with_bounds(formula, [it for it in stated if _is_plain(it.formula)], place)
            known = {it: uses for it, uses in known.items() if _is_plain(it)}
            ties = (quantities(it) for it in known if it.op != "ne")
            if {it for tie in ties if tie[1:] for it in tie}.issuperset(numbers):
                used = facts_used(known, formula, self.budget.share(at_most=_FOR_A_SIGN))
                self._signed[formula, place] = None if used is None else all_of(map(known.get, used))
        return self._signed.get((formula, place))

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
        # A gap such as f(x) - f(y) has its sign from a comparison of its parts.
        is_gap = any(it.op == "eq" and x.op == "add" for it, _ in facts for x, _ in factors(it.args[1]))
        between = (fact for it in list(others)[1:4] * is_gap for fact in self.about(it, place, depth))
        facts += [
            it for it in between if is_comparison(it.formula) and others.keys() >= {*quantities(it.formula)}
        ]
        facts += [fact for it in others for fact in self.signs(it, place, depth)]
        facts += self._by_form(quantity, place, depth)
        known = self._with_bounds(quantity, facts, place)
        within = Ranges(known).of(quantity)
        if within.is_("gt", within.high[0]) and within.high[0] < inf:
            return []
        uses = NOTHING.union(*(known[it] for it in within.uses))
        ends = (next((it for it in side if within.is_(*it)), None) for side in _SIGNS)
        found = [Shown(make(end[0], quantity, end[1]), uses) for end in ends if end]
        if is_gap and not within.is_("ge"):
            tried = ((it, self._by_algebra(it, place)) for it in (gt(quantity, 0), ge(quantity, 0)))
            found += islice((Shown(it, uses) for it, uses in tried if uses is not None), 1)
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
        if whole := aggregate(quantity):
            yield from self._by_values(whole, place, depth)
        for source, whole in self.distributions if quantity.op in ("index", "apply") and depth > 1 else ():
            point = [var(f"h'{k}", x.sort) for k, x in enumerate(whole.binder.bound)]
            values = matched(whole.value(*point), quantity, source.rule.general.union(point), {})
            if values and len(values) == len(point) + len(source.rule.general):
                fact = self.instance(source, {x: values[x] for x in source.rule.general}, place, 1)
                yield from self._as_weight(quantity, [values[x] for x in point], fact, place) if fact else ()

    def _as_weight(self, weight: Term, point: list[Term], fact: Shown, place: Locus) -> Iterator[Shown]:
        """One of some numbers that are not negative and add up to 1 is at most 1."""
        whole = aggregate(fact.formula.args[0]) if fact.formula.op == "eq" else None
        if whole and whole.value(*point) is weight and (conditions := whole.membership(*point)) is not None:
            inside = self.inside(whole, place)
            given = self.about(inside.value, inside.place, 1)
            signed = next((it.uses for it in given if Ranges([it.formula]).shows(ge(inside.value, 0))), None)
            uses = all_of((fact.uses, signed, *(self.shows(it, place, 0) for it in conditions)))
            yield from [] if uses is None else [Shown(le(weight, 1), inside.closed(uses))]

    def _by_values(self, whole: Aggregate, place: Locus, depth: int) -> Iterator[Shown]:
        """An empty product is 1, and a sum is positive only if it has a term."""
        is_product = whole.law is Gathering.PRODUCT
        has_terms = self.shows(le(*whole.limits), place, 0) if whole.is_finite else None
        known = NOTHING
        for ends in _SIGNS if is_product else (_SIGNS[0][1:],):
            for op, end in ends:
                is_strict = op in ("gt", "lt")
                if (op[0] == "l" and not end) or (is_strict and not whole.is_finite):
                    continue
                may_be_empty = (is_product and not end) or (whole.law.is_cumulative and not is_strict)
                count = has_terms if whole.is_finite and not may_be_empty else NOTHING
                each = self.everywhere(
                    [whole],
                    lambda *at, op=op, end=end: make(op, whole.value(*at), end),
                    place,
                    lambda it, at: self.shows(it, at, depth),
                )
                if count is not None and each is not None:
                    # An upper bound on a product needs the lower one.
                    known |= each | count
                    yield Shown(make(op, whole.term, end), known)
                    break
            else:
                return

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
        inside = self.inside(wholes[0], place)
        formula, at = tidy(goal(*inside.point)), replace(inside.place, point=inside.point)
        if inside.order is None and formula.op != "eq":
            return None
        if not (wholes[0].is_finite or place.is_inductive):
            defined = (it for whole in wholes for it in conditions_of(whole.value(*inside.point)))
            at = replace(at, assumed=(*at.assumed, *map(tidy, defined)))
        uses = solve(formula, at)
        return None if uses is None else inside.closed(uses).union(*(it.supposed for it in wholes))

    def inside(self, whole: Aggregate, place: Locus) -> Inside:
        point = tuple(place.new(x.sort, k) for k, x in enumerate(whole.binder.bound))
        order = None if whole.order is None else all_of(self.shows(it, place) for it in whole.order)
        inner = place.within(*whole.conditions(*point) if order is not None else ())
        return Inside(whole, point, replace(inner, taken=(*place.taken, (point, whole.domain))), place, order)

    def by_induction(self, goal: Term, t: Term, place: Locus, solve: Solver) -> Uses | None:
        """From its least value up to t itself. What the premises say of t stays about t."""
        least = self.ranges(place).of(t).low[0] if t.is_integer else -1
        if least < 0 or any(t in x.free for x in goal.free if x is not t):
            return None
        first, n = min(int(least), 2), place.new(INTEGER)
        place = replace(place, is_inductive=True)
        # A rate such as 1/T, which the recursion itself has, stays as it is.
        rates = {it: var(f"r'{k}", it.sort) for k, it in enumerate(self._rates(goal, t))}
        held, back = replaced(goal, rates), {x: it for it, x in rates.items()}

        def at(value: Term, where: Locus) -> Term:
            return tidy(substitute(self._at(held, t, value, where), back))

        base = solve(at(number(first), place), place)
        if base is None:
            return None
        inner = place.within(le(first, n), le(n, sub(t, 1)))
        before = tidy(substitute(held, {t: n, **back}))
        step = solve(at(add(n, 1), inner), replace(inner, assumed=(*inner.assumed, *conjuncts(before))))
        step = None if step is None else throughout(step, n, first, sub(t, 1))
        return all_of((base, step, self.shows(le(first, t), place, 0)))

    def _rates(self, goal: Term, t: Term) -> list[Term]:
        steps = (it.rule.conclusion for it in self.sources if stepping_in(it.rule, outer_parts))
        stated = {it for it in subterms(*steps) if it.op == "div" and t in it.free}
        return [it for it in subterms(goal) if it in stated and it.free <= goal.free]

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
