"""A comparison of numbers, from the facts about its quantities. The core checks the proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from proofs_check.budget import Budget
from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.core.sequent import Sequent
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.rules import normalizer
from proofs_check.operators import INEQUALITIES, WEAKENED
from proofs_check.provers.scalar import prove_scalar
from proofs_check.running.attempts import Prover
from proofs_check.running.context.abstraction import Abstraction
from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, aggregate
from proofs_check.running.context.derivation.arrays.definitions import at_a_start
from proofs_check.running.context.derivation.expansion import SumExpander
from proofs_check.running.context.derivation.forms import (
    head,
    is_arithmetic,
    outer_parts,
    quantities,
    tidy,
    with_quantities,
)
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Locus,
    Shown,
    Uses,
    Warrant,
    all_of,
    conditions_of,
    facts_used,
    has_lines,
)
from proofs_check.running.context.derivation.laws import (
    beside_the_mean,
    cauchy_schwarz,
    geometric,
    of_powers,
    of_ranges,
    rounded,
    summed,
    unit_weights,
)
from proofs_check.running.context.derivation.magnitudes import triangle
from proofs_check.running.context.derivation.norms import laws_of_norms, norms_beside, supposed_of
from proofs_check.running.context.derivation.patterns import Rule, matches, present_in
from proofs_check.running.context.derivation.peeling import in_logarithms, is_exponential
from proofs_check.terms.binding import expand
from proofs_check.terms.build import (
    FALSE,
    ZERO,
    ge,
    le,
    rebuild,
    sub,
    var,
)
from proofs_check.terms.tree import Term, subterms

#: Processor seconds.
_FOR_A_PART = 0.12
#: Numbers of facts.
_MANY = 70
_PER_RULE = 3
_PER_ROUND = 14
_MAX_STRANGERS = 3
_PER_TOTAL = 5
_MAX_TOTALS = 6
_ONE_SIDED = ("Abs", "sqrt", "exp", "Max", "Min", "if")


def _is_numeric(formula: Term) -> bool:
    """Whether it is made of comparisons."""
    if is_comparison(formula):
        return not formula.random
    return is_arithmetic(formula) and all(map(_is_numeric, formula.args))


def _strangers(parts: Iterable[Term], spoken_of: Iterable[Term]) -> float:
    new = set(parts).difference(spoken_of)
    return sum(0.3 if it.op == "var" else 1 for it in new)


class Pool:
    """The facts that bear on one goal."""

    def __init__(self, expander: SumExpander, goal: Term, place: Locus) -> None:
        self.expander, self.knowledge, self.goal, self.place = expander, expander.knowledge, goal, place
        self.facts = {**self.knowledge.bounds, **dict.fromkeys(place.assumed, NOTHING)}
        self.spoken_of = dict.fromkeys(self._parts(goal))
        self.spoken_of |= dict.fromkeys(
            x for it in self.spoken_of if it.op == "dot" for x in norms_beside(it)
        )
        supposed = (it for formula in place.assumed for it in self._parts(formula) if not it.is_integer)
        self.spoken_of |= dict.fromkeys(supposed if place.is_inductive else ())
        #: With what the goal's own symbols are defined to be.
        self.wanted = list(self.spoken_of)
        self._done: set[Term] = set()
        #: What only the summing of facts has brought in.
        self._derived: set[Term] = set()

    def _parts(self, formula: Term, place: Locus | None = None) -> tuple[Term, ...]:
        """Its quantities, and the basic totals of those."""
        spread = self.expander.spread(formula, place or self.place).formula
        return tuple(dict.fromkeys((*quantities(formula), *quantities(spread))))

    def _wholes(self, *laws: Gathering) -> list[Aggregate]:
        return [it for it in map(aggregate, self.spoken_of) if it and it.law in laws]

    def add(self, facts: Iterable[Shown]) -> None:
        for formula, uses in list(facts):
            if _is_numeric(formula):
                self.facts.setdefault(formula, uses)
                self.spoken_of |= dict.fromkeys(self._parts(formula))

    def widen(self) -> None:
        """By the instances at what is spoken of so far, with the conditions under which they are defined."""
        fresh = [it for it in self.spoken_of if it not in self._done]
        self._done.update(fresh)
        bounding = (
            it
            for it in self.spoken_of
            if it not in self._derived and (self.goal.op != "eq" or it.op != "sum")
        )
        laws = [law for it in bounding for law in self._laws(it, self.place)]
        found = self.instances([self.goal, *self.spoken_of], self.place, laws)
        if self.goal.op == "eq":
            known = self.spoken_of.keys()
            found = [
                it for it in found if it.formula.op not in INEQUALITIES or known >= {*quantities(it.formula)}
            ]
        self.add(map(self._like_the_goal, found))
        defining = (it for it, _ in found if it.op == "eq" and it.args[0] in quantities(self.goal))
        self.wanted += (it for said in defining for it in quantities(said))
        self.add(fact for it in (self.goal, *fresh) for fact in triangle(self.knowledge, it, self.place))
        extrema = self._wholes(Gathering.GREATEST, Gathering.LEAST)
        if not self._wholes(Gathering.TOTAL):
            self.add(
                fact
                for it in extrema
                if it.term in fresh
                for fact in beside_the_mean(self.knowledge, it, self.place)
            )
        covered = set[Term]()
        for total in [it for it in self._wholes(Gathering.TOTAL) if it.term in fresh][: 3 * _MAX_TOTALS]:
            if (
                total.term not in covered
                and len(covered) < 3 * _MAX_TOTALS
                and not self.knowledge.budget.spent
            ):
                covered.update(self._parts(total.term))
                before = set(self.spoken_of)
                is_far = total.term in self._derived
                self.add(
                    it for it in self._summed(total, extrema) if not (is_far and self._leads_away(it.formula))
                )
                self._derived |= self.spoken_of.keys() - before
        # A line is not used only to learn that some letter is not 0.
        telling = (it for it in found if not has_lines(it.uses) or set(quantities(it.formula)) <= self._done)
        needed = (Shown(tidy(it), uses) for formula, uses in telling for it in conditions_of(formula))
        evident = self.knowledge.ranges(self.place)
        self.add(it for it in needed if is_comparison(it.formula) and evident.shows(it.formula) is None)

    def _like_the_goal(self, fact: Shown) -> Shown:
        """In logarithms, if the goal has those and no exponential."""
        parts = outer_parts(self.goal)
        if any(it.op == "log" for it in parts) and not any(map(is_exponential, parts)):
            for (other,), conditions, _ in in_logarithms(fact.formula):
                if (uses := all_of(self.knowledge.shows(it, self.place) for it in conditions)) is not None:
                    return Shown(other, fact.uses | uses)
        return fact

    def _leads_away(self, formula: Term) -> bool:
        terms = {it.binder.args[0] for it in self._wholes(Gathering.TOTAL)}
        wholes = filter(None, map(aggregate, quantities(formula)))
        return formula.op != "eq" and any(it.binder.args[0] not in terms for it in wholes)

    def instances(
        self, terms: list[Term], place: Locus, laws: Iterable[Warrant] = (), most: float = _MAX_STRANGERS
    ) -> list[Shown]:
        knowledge, present = self.knowledge, present_in(*terms)
        spoken_of = {it for term in terms for it in quantities(term)}
        ranked = []
        for source in (*knowledge.sources, *laws):
            if knowledge.budget.spent or not _is_numeric(source.rule.conclusion):
                continue
            near = []
            for values in matches(source.rule, present):
                said = (source.rule.at(values) or source.rule).conclusion
                is_known = all(it in spoken_of for it in quantities(said) if it.bound or it.op == "apply")
                own = quantities(said if is_known else self.expander.spread(said, place).formula)
                shared = [it for it in dict.fromkeys((*own, *quantities(said))) if it in spoken_of]
                is_plain = all(it.op == "var" for it in quantities(said))
                is_defining = said.op == "eq" and said.args[0] in spoken_of
                strangers = min(_strangers(own, spoken_of), _strangers(quantities(said), spoken_of))
                strangers = min(strangers, 1 if is_defining else _MAX_STRANGERS + 1)
                is_linked = any(is_plain or it.op != "var" or it in said.args for it in shared)
                if (is_linked or (shared and strangers < 2)) and strangers <= most:
                    near += [(strangers - 0.1 * len(shared), source, values)] * (said not in self.facts)
            ranked += sorted(near, key=lambda it: it[0])[:_PER_RULE]
        ranked.sort(key=lambda it: it[0] - bool(it[1].known and it[1].known.is_cited))
        made = (knowledge.instance(source, values, place) for _, source, values in ranked[:_PER_ROUND])
        return list(filter(None, made))

    def _summed(self, total: Aggregate, extrema: list[Aggregate]) -> Iterator[Shown]:
        """What compares its terms with others at every point, summed."""
        inside = self.knowledge.inside(total, self.place)
        value, laws = inside.value, [law for it in extrema for law in self._laws(it.term, inside.place)]
        self.add(fact for _, fact in unit_weights(self.knowledge, [total], self.place))
        found = self.instances([value], inside.place, laws)
        found += triangle(self.knowledge, value, inside.place)
        found += (Shown(law) for it in outer_parts(value) for law in rounded(it))
        defining = (it for it in found.copy() if it.formula.op == "eq")
        found += (
            Shown(with_quantities(law, {said.args[1]: said.args[0]}), uses)
            for said, uses in defining
            for law in rounded(said.args[1])
        )
        found = [
            it for it in found if it.formula.op in WEAKENED and not it.formula.free.isdisjoint(inside.point)
        ]
        found = [it for it in found if self.goal.op != "eq" or it.formula.op == "eq"]
        found.sort(key=lambda it: ZERO in it.formula.args and not quantities(it.formula)[1:])
        return summed(self.expander, inside, found[:_PER_TOTAL])

    def _laws(self, quantity: Term, place: Locus) -> Iterator[Warrant]:
        """An extremum bounds each of its values, and so does a sum whose terms are not negative."""
        whole = aggregate(quantity)
        if whole is None or (whole.law.is_cumulative and whole.name not in ("sum", "sum_over", "series")):
            return
        point = [var(f"g'{k}", x.sort) for k, x in enumerate(whole.binder.bound)]
        uses: Uses | None = frozenset(whole.supposed)
        if whole.law is Gathering.TOTAL:
            uses = self.knowledge.everywhere(
                [whole], lambda *at: ge(whole.value(*at), 0), self.place, self.knowledge.shows
            )
        if uses is None:
            return
        bound = (ge if whole.law is Gathering.LEAST else le)(whole.value(*point), quantity)
        guards = whole.membership(*point)
        rule = Rule(frozenset(point), tuple(guards or ()), bound)
        for taken, domain in place.taken:
            if domain == whole.domain and (ground := rule.at(dict(zip(point, taken, strict=True)))):
                yield Warrant(ground._replace(guards=()), uses=uses)
        if guards is not None:
            yield Warrant(rule, uses=uses)
        elif not whole.limits:
            # With no range at all, it is taken to run over what a plain letter can stand for.
            for values in matches(rule, present_in(self.goal)):
                letters = (
                    it.args[0] if it.op == "index" and not it.is_integer else it for it in values.values()
                )
                if all(it.op == "var" for it in letters) and (ground := rule.at(values)):
                    yield Warrant(ground, uses=uses | {f"`{whole.name}` with no range runs over every value"})

    def relate(self) -> None:
        """The totals and products that are spoken of, with each other and with what is said of them."""
        before = set(self.spoken_of)
        if self.goal.op != "eq":
            self.add(cauchy_schwarz(self.expander, self._wholes(Gathering.TOTAL), self.place))
        wholes = self._wholes(Gathering.TOTAL, Gathering.PRODUCT)
        basic = [it for it in wholes if self.expander.spread(it.term, self.place).formula is it.term]
        self.add(of_ranges(self.knowledge, wholes, self.place))
        laws = (geometric, of_powers) if self.goal.op != "eq" else (geometric,)
        self.add(fact for it in basic for law in laws for fact in law(self.knowledge, it, self.place))
        self.wanted += (it for it in self.spoken_of if it not in before)

    def settle(self) -> None:
        """With what speaks of nothing new, where the laws of totals have brought something in."""
        if self._wholes(Gathering.TOTAL, Gathering.PRODUCT) and not self._done.issuperset(self.spoken_of):
            self.add(self.instances([self.goal, *self.spoken_of], self.place, most=0.6))

    def close(self) -> None:
        """With the laws of norms, and with the signs of what the facts have in common."""
        self.add(fact for it in list(self.spoken_of) for fact in at_a_start(self.knowledge, it, self.place))
        for law in list(laws_of_norms(list(self.spoken_of), self.wanted)):
            self.add([Shown(law, supposed_of(*quantities(law)))])
        counts = Counter(it for formula in (self.goal, *self.facts) for it in self._parts(formula))
        near = set(self._parts(self.goal))
        for parts in map(self._parts, self.facts):
            if sum(counts[it] == 1 and not aggregate(it) for it in parts) <= 2:
                near.update(parts)
        signed = [it for it in self.spoken_of if it in near]
        self.add(fact for it in signed for fact in self.knowledge.signs(it, self.place))


class _Numbers:
    """Formulas about unknown numbers alone."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.abstract = pool, Abstraction()
        # The core writes out a short sum, and takes a term out of one that has a case for it.
        self.is_irregular = any(it.op == "sum" and _is_irregular(it) for it in pool.spoken_of)
        counts = [it for it in pool.facts if is_comparison(it) and all(x.is_integer for x in it.free)]
        self.counts, self.normal = counts, normalizer(Sequent(tuple(counts), FALSE))

    def __call__(self, fact: Shown) -> Shown:
        formula, uses = self.pool.expander.spread(fact.formula, self.pool.place)
        sums = [it for it in quantities(formula) if it.op == "sum" and self.is_irregular]
        values = {it: self.normal(lower(expand(self.abstract(it)))).term() for it in sums}
        counted = (self.pool.facts[it] for it in self.counts if sums)
        return Shown(self._rewritten(formula, values), fact.uses.union(uses, *counted))

    def _rewritten(self, term: Term, values: dict[Term, Term]) -> Term:
        if term not in values and any(it in values for it in quantities(term)):
            return rebuild(term, (self._rewritten(arg, values) for arg in term.args))
        return values.get(term) or expand(self.abstract(term))


def _is_irregular(total: Term) -> bool:
    return rational_value(sub(*total.args[1:])) is not None or any(
        it.op in ("eq", "ne") for it in subterms(total)
    )


def _unchecked(term: Term) -> Iterator[Term]:
    """Its quantities, but for those that stand only in a square, a size or the like, which has a sign."""
    is_square = term.op == "pow" and (rational_value(term.args[1]) or 1) % 2 == 0
    if not is_arithmetic(term):
        yield from quantities(term)
    elif not is_square and term.op not in _ONE_SIDED:
        yield from (it for arg in term.args for it in _unchecked(arg))


def _without_loose(facts: dict[Term, Uses], goal: Term) -> dict[Term, Uses]:
    """Without each fact about a quantity of which nothing else speaks."""
    while True:
        # A bound seldom makes an unknown of use for an equation.
        counted = (it for it in facts if goal.op != "eq" or it.op not in INEQUALITIES)
        counts = Counter(it for formula in (goal, *counted) for it in quantities(formula))
        counts.update(quantities(goal) * (goal.op == "eq"))
        shared = {it for formula in (goal, *facts) if quantities(formula)[1:] for it in quantities(formula)}
        shared.update(quantities(goal))
        tied = {it for it in shared if counts[it] > 1}
        tied.update(it for formula in facts for it in quantities(formula) if it.is_integer)
        kept = {
            formula: uses
            for formula, uses in facts.items()
            if tied.issuperset(_unchecked(formula)) and not tied.isdisjoint(quantities(formula))
        }
        if len(kept) == len(facts):
            return kept
        facts = kept


def _is_hopeless(facts: Iterable[Term], goal: Term) -> bool:
    """Whether the goal moves with a quantity of which nothing speaks."""
    spoken_of = {head(it) for formula in facts for it in quantities(formula)}
    parts = linear_form(sub(*goal.args))[0]
    counts = Counter(head(it) for part in parts for it in quantities(part))
    return any(
        quantities(it) == (it,) and counts[head(it)] == 1 and head(it) not in spoken_of for it in parts
    )


def combinations(
    expander: SumExpander, goal: Term, place: Locus, given: Iterable[Shown] = ()
) -> Iterator[Uses | None]:
    """From the signs of its quantities, then with the facts about those, and twice with the next ones."""
    pool, budget = Pool(expander, goal, place), expander.knowledge.budget
    pool.add(given)
    pool.relate()
    pool.close()
    yield _from_pool(pool, budget.share(0.5, at_most=_FOR_A_PART / 3))
    # With the laws of norms, a further round would bring several times as many.
    most, is_hurried = _MANY // (2 if any(it.shape for it in outer_parts(goal)) else 1), False
    for seconds in (_FOR_A_PART / 2, _FOR_A_PART, _FOR_A_PART):
        tried = len(pool.facts)
        for grow in (pool.widen, pool.relate, pool.settle, pool.close) if tried <= most else ():
            grow()
        time = budget.share(at_most=seconds)
        yield _from_pool(pool, time) if is_hurried or len(pool.facts) > tried else None
        is_hurried = time.spent and seconds < _FOR_A_PART


def _from_pool(pool: Pool, budget: Budget) -> Uses | None:
    numbers = _Numbers(pool)
    goal, spread = numbers(Shown(pool.goal))
    facts = _without_loose(dict(numbers(Shown(*it)) for it in pool.facts.items() if _is_numeric(it[0])), goal)
    used = None if _is_hopeless(facts, goal) else facts_used(facts, goal, budget)
    return None if used is None or _is_contradictory(used) else spread.union(*map(facts.__getitem__, used))


def _is_contradictory(facts: list[Term]) -> bool:
    return len(facts) > 1 and bool(prove_scalar(Sequent(tuple(facts), FALSE), Budget(0.1), effort="quick"))


def by_the_provers(expander: SumExpander, goal: Term, place: Locus, budget: Budget) -> Uses | None:
    """With all their methods, from the signs of its quantities and the givens that speak of little else."""
    pool = Pool(expander, goal, place)
    pool.add(it for it in pool.instances([goal], place, most=0.3) if not has_lines(it.uses))
    pool.add(fact for it in quantities(goal) for fact in pool.knowledge.signs(it, place))
    facts = {it: uses for it, uses in pool.facts.items() if it.free & goal.free and _is_numeric(it)}
    if Ranges(facts).shows(goal, False) is not None:
        return None
    sequent, abstract = Sequent(tuple(facts), goal), Abstraction()
    forms = [*dict.fromkeys((sequent, sequent.mapped(abstract))[:: -1 if is_comparison(goal) else 1])]
    for form in forms:
        if Prover().prove(form.mapped(expand), budget.share(1 if form is forms[-1] else 0.6)):
            numeric = [expand(abstract(it)) for it in facts]
            return None if _is_contradictory(numeric) else NOTHING.union(*facts.values())
    return None
