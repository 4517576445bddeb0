"""A comparison of numbers, from the facts about its quantities. The core checks the proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.core.sequent import Sequent
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.rules import normalizer
from proofs_check.provers.scalar import prove_scalar
from proofs_check.running.attempts import Prover
from proofs_check.running.context.abstraction import Abstraction
from proofs_check.running.context.derivation.aggregates import Gathering, aggregate
from proofs_check.running.context.derivation.forms import (
    factors,
    head,
    is_arithmetic,
    outer_parts,
    quantities,
    tidy,
)
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Shown,
    Uses,
    Warrant,
    conditions_of,
    throughout,
)
from proofs_check.running.context.derivation.norms import laws_of_norms, norms_beside, supposed_of
from proofs_check.running.context.derivation.patterns import Rule, matches, present_in
from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.selection import Offer
from proofs_check.terms.binding import expand, instance, replace, substitute
from proofs_check.terms.build import (
    FALSE,
    ZERO,
    add,
    bind,
    conjunction,
    eq,
    ge,
    gt,
    le,
    make,
    mul,
    power,
    rebuild,
    sub,
    var,
)
from proofs_check.terms.tree import INTEGER, Term, subterms

#: Processor seconds.
_FOR_A_PART = 0.12
_ROUNDS = 2
_PER_RULE = 3
_PER_ROUND = 14
_MAX_STRANGERS = 3
_WEAK = {"lt": "le", "le": "le", "gt": "ge", "ge": "ge", "eq": "eq"}


def _is_numeric(formula: Term) -> bool:
    """Whether it is made of comparisons."""
    if is_comparison(formula):
        return not formula.random
    return is_arithmetic(formula) and all(map(_is_numeric, formula.args))


def _has_lines(uses: Uses) -> bool:
    return any(it.steps for it in uses if isinstance(it, Offer))


def _strangers(formula: Term, spoken_of: Iterable[Term]) -> float:
    new = set(quantities(formula)).difference(spoken_of)
    return sum(0.3 if it.op == "var" else 1 for it in new)


class Pool:
    """The facts that bear on one goal."""

    def __init__(self, knowledge: Knowledge, goal: Term, place: Locus) -> None:
        self.knowledge, self.goal, self.place = knowledge, goal, place
        self.facts = {**knowledge.bounds, **dict.fromkeys(place.assumed, NOTHING)}
        self.spoken_of = dict.fromkeys(quantities(goal))
        self.spoken_of |= dict.fromkeys(
            x for it in self.spoken_of if it.op == "dot" for x in norms_beside(it)
        )
        supposed = (it for formula in place.assumed for it in quantities(formula) if not it.is_integer)
        self.spoken_of |= dict.fromkeys(supposed if place.is_inductive else ())
        #: With what the goal's own symbols are defined to be.
        self.wanted = list(self.spoken_of)
        #: What is left of the sums that telescope.
        self.ends: list[Term] = []
        self._done: set[Term] = set()

    def add(self, facts: Iterable[Shown]) -> None:
        for formula, uses in list(facts):
            if _is_numeric(formula):
                self.facts.setdefault(formula, uses)
                self.spoken_of |= dict.fromkeys(quantities(formula))

    def widen(self) -> None:
        """By the instances at what is spoken of so far, with the conditions under which they are defined."""
        fresh = [it for it in self.spoken_of if it not in self._done]
        self._done.update(fresh)
        laws = [law for it in fresh for law in self._laws(it)]
        found = self._instances([self.goal, *self.spoken_of], self.place, laws)
        self.add(found)
        defining = (it for it, _ in found if it.op == "eq" and it.args[0] in quantities(self.goal))
        self.wanted += (it for said in defining for it in quantities(said))
        for formula, uses in [fact for it in fresh if it.op == "sum" for fact in self._summed(it)]:
            self.facts.setdefault(formula, uses)
        # A line is not used only to learn that some letter is not 0.
        telling = (it for it in found if not _has_lines(it.uses) or set(quantities(it.formula)) <= self._done)
        needed = (Shown(tidy(it), uses) for formula, uses in telling for it in conditions_of(formula))
        evident = self.knowledge.ranges(self.place)
        self.add(it for it in needed if is_comparison(it.formula) and evident.shows(it.formula) is None)

    def _instances(self, terms: list[Term], place: Locus, laws: Iterable[Warrant] = ()) -> list[Shown]:
        knowledge, present = self.knowledge, present_in(*terms)
        spoken_of = {it for term in terms for it in quantities(term)}
        ranked = []
        for source in (*knowledge.sources, *laws):
            if knowledge.budget.spent or not _is_numeric(source.rule.conclusion):
                continue
            near = []
            for values in matches(source.rule, present):
                said = (source.rule.at(values) or source.rule).conclusion
                shared = [it for it in quantities(said) if it in spoken_of]
                is_plain = all(it.op == "var" for it in quantities(said))
                is_defining = said.op == "eq" and said.args[0] in spoken_of
                strangers = min(_strangers(said, spoken_of), 1 if is_defining else _MAX_STRANGERS + 1)
                is_linked = any(is_plain or it.op != "var" or it in said.args for it in shared)
                if (is_linked or (shared and strangers < 2)) and strangers <= _MAX_STRANGERS:
                    near += [(strangers - 0.1 * len(shared), source, values)] * (said not in self.facts)
            ranked += sorted(near, key=lambda it: it[0])[:_PER_RULE]
        ranked.sort(key=lambda it: it[0] - bool(it[1].known and it[1].known.is_cited))
        made = (knowledge.instance(source, values, place) for _, source, values in ranked[:_PER_ROUND])
        return list(filter(None, made))

    def _summed(self, total: Term) -> Iterator[Shown]:
        """What compares its terms with others at every index, summed."""
        k, (low, high) = self.place.new(INTEGER), total.args[1:]
        inner = self.place.within(le(low, k), le(k, high))
        term = tidy(instance(total, k))
        found = [it for it in self._instances([term], inner)[:4] if it.formula.op in _WEAK]
        for said in [it.formula for it in found]:
            moving = [it for it in quantities(said) if k in it.free]
            heads = [head(it) for it in moving]
            for it in moving:
                if heads.count(head(it)) > 1:
                    self.ends += (tidy(substitute(it, {k: end})) for end in (low, high))
                elif it not in quantities(term):
                    found += self.knowledge.signs(it, inner)
        self.spoken_of |= dict.fromkeys(self.ends)
        for said, uses in found:
            if k in said.free:
                sums = (bind("sum", k, side, low, high) for side in said.args)
                yield Shown(tidy(make(_WEAK[said.op], *sums)), throughout(uses, k, low, high))

    def _laws(self, quantity: Term) -> Iterator[Warrant]:
        """An extremum bounds each of its values, and so does a finite sum whose terms are not negative."""
        whole = aggregate(quantity)
        if whole is None or (whole.law is Gathering.TOTAL and whole.name != "sum"):
            return
        point = [var(f"g'{k}", x.sort) for k, x in enumerate(whole.binder.bound)]
        guards = whole.conditions(*point)
        uses: Uses | None = frozenset(whole.supposed)
        if whole.law is Gathering.TOTAL:
            uses = self.knowledge.everywhere(
                [whole], lambda k: ge(whole.value(k), 0), self.place, self.knowledge.shows
            )
        if uses is None:
            return
        bound = (ge if whole.law is Gathering.LEAST else le)(whole.value(*point), quantity)
        rule = Rule(frozenset(point), tuple(guards), bound)
        if guards or whole.name in ("sup", "inf"):
            yield Warrant(rule, uses=uses)
        elif not whole.limits:
            # With no range at all, it is taken to run over what a plain letter can stand for.
            for values in matches(rule, present_in(self.goal)):
                if all(it.op == "var" for it in values.values()) and (ground := rule.at(values)):
                    yield Warrant(ground, uses=uses | {f"`{whole.name}` with no range runs over every value"})

    def close(self) -> None:
        """With the laws of norms, and with the signs of what the facts have in common."""
        for law in list(laws_of_norms(list(self.spoken_of), self.wanted)):
            self.add([Shown(law, supposed_of(*quantities(law)))])
        counts = Counter(it for formula in (self.goal, *self.facts) for it in quantities(formula))
        near = set(quantities(self.goal))
        for formula in self.facts:
            if sum(counts[it] == 1 and it.op != "sum" for it in quantities(formula)) <= 1:
                near.update(quantities(formula))
        signed = [it for it in self.spoken_of if it in near or it in self.ends]
        self.add(fact for it in signed for fact in self.knowledge.signs(it, self.place))


class _Numbers:
    """Formulas about unknown numbers alone, with sums in the core's normal form."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.abstract = pool, Abstraction()
        counts = [it for it in pool.facts if is_comparison(it) and all(x.is_integer for x in it.free)]
        self.counts, self.normal = counts, normalizer(Sequent(tuple(counts), FALSE))
        self.uses = NOTHING

    def __call__(self, formula: Term) -> Term:
        sums = [it for it in quantities(formula) if it.op == "sum"]
        values = {it: self.normal(lower(expand(self.abstract(self._split(it))))).term() for it in sums}
        return self._rewritten(formula, values)

    def _rewritten(self, term: Term, values: dict[Term, Term]) -> Term:
        if term not in values and any(it in values for it in quantities(term)):
            return rebuild(term, (self._rewritten(arg, values) for arg in term.args))
        return values.get(term) or expand(self.abstract(term))

    def _split(self, total: Term) -> Term:
        """b**(k + c) is b**k * b**c for a positive b, so that sums of either are multiples of one."""
        images = {}
        for part in (it for it in outer_parts(total.args[0]) if it.op == "pow" and it.args[1].is_integer):
            base, exponent = part.args
            slope = linear_form(exponent)[0].get(total.bound[0])
            if slope and base.free <= total.free and (uses := self._positive(base)) is not None:
                moving = plain_index(mul(slope, total.bound[0]))
                rest = plain_index(sub(exponent, moving))
                images[part] = mul(power(base, moving), *[power(base, rest)] * (rest is not ZERO))
                self.uses |= uses
        return rebuild(total, (replace(total.args[0], images), *total.args[1:]))

    def _positive(self, base: Term) -> Uses | None:
        return self.pool.knowledge.shows(gt(base, 0), self.pool.place)

    def geometric(self, total: Term) -> Iterator[Shown]:
        """(b - 1) * Sum(b**k) telescopes, for exponents that rise or fall by 1 and are not negative."""
        moving = (
            [it for it in factors(total.args[0]) if total.bound[0] in it[0].free] if total.op == "sum" else []
        )
        if len(moving) != 1 or (moving[0][0].op, moving[0][1]) != ("pow", 1):
            return
        total = tidy(rebuild(total, (moving[0][0], *total.args[1:])))
        (base, exponent), low, high = total.args[0].args, *total.args[1:]
        slope = linear_form(exponent)[0].get(total.bound[0])
        if slope in (1, -1) and base.free <= total.free and exponent.is_integer:
            first, last = (plain_index(instance(total, it).args[1]) for it in (low, high)[:: int(slope)])
            is_plain = rational_value(sub(sub(last, first), sub(high, low))) == 0
            guard = conjunction(ge(first, 0), le(low, add(high, 1)))
            if is_plain and (uses := self.pool.knowledge.shows(guard, self.pool.place)) is not None:
                ends = sub(power(base, plain_index(add(last, 1))), power(base, first))
                yield Shown(eq(mul(sub(base, 1), total), ends), uses)


def _without_loose(facts: dict[Term, Uses], goal: Term) -> dict[Term, Uses]:
    """Without each fact about a quantity of which nothing else speaks."""
    while True:
        counts = Counter(it for formula in (goal, *facts) for it in quantities(formula))
        shared = {it for formula in (goal, *facts) if quantities(formula)[1:] for it in quantities(formula)}
        shared.update(quantities(goal))
        kept = {
            formula: uses
            for formula, uses in facts.items()
            if all(it.is_integer or (counts[it] > 1 and it in shared) for it in quantities(formula))
            or any(it.op == "Abs" for it in subterms(formula) if quantities(formula)[1:])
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


def by_combination(knowledge: Knowledge, goal: Term, place: Locus, budget: Budget) -> Uses | None:
    """The signs of its quantities are tried alone first, so that no premise is used without need."""
    pool = Pool(knowledge, goal, place)
    pool.close()
    uses = _from_pool(pool, budget.share(0.5, at_most=_FOR_A_PART / 2))
    if uses is not None or budget.spent:
        return uses
    before = len(pool.facts)
    for _ in range(_ROUNDS):
        pool.widen()
    pool.close()
    return _from_pool(pool, budget.share(at_most=_FOR_A_PART)) if len(pool.facts) > before else None


def _from_pool(pool: Pool, budget: Budget) -> Uses | None:
    numbers = _Numbers(pool)
    pool.add(fact for it in list(pool.spoken_of) for fact in numbers.geometric(it))
    goal = numbers(pool.goal)
    facts = _without_loose({numbers(it): uses for it, uses in pool.facts.items() if _is_numeric(it)}, goal)
    sequent = Sequent(tuple(facts), goal)
    proof = None if _is_hopeless(facts, goal) else prove_scalar(sequent, budget, effort="quick")
    if proof is None:
        return None
    check(sequent, proof)
    kept = proof.arguments if proof.rule == "keep" else range(len(facts))
    used = [it for k, it in enumerate(facts) if k in kept]
    if _is_contradictory(used):
        return None
    has_sums = any(it.op == "sum" for it in pool.spoken_of)
    return numbers.uses.union(
        *(pool.facts[it] for it in numbers.counts if has_sums), *map(facts.__getitem__, used)
    )


def _is_contradictory(facts: list[Term]) -> bool:
    return len(facts) > 1 and bool(prove_scalar(Sequent(tuple(facts), FALSE), Budget(0.1), effort="quick"))


def by_the_provers(knowledge: Knowledge, goal: Term, place: Locus, budget: Budget) -> Uses | None:
    """With all their methods, from the signs of its quantities alone."""
    pool = Pool(knowledge, goal, place)
    pool.add(fact for it in quantities(goal) for fact in knowledge.signs(it, place))
    facts = {it: uses for it, uses in pool.facts.items() if it.free & goal.free and _is_numeric(it)}
    if Ranges(facts).shows(goal, False) is not None:
        return None
    sequent, abstract = Sequent(tuple(facts), goal), Abstraction()
    for form in dict.fromkeys((sequent, sequent.mapped(abstract))[:: -1 if is_comparison(goal) else 1]):
        if Prover().prove(form.mapped(expand), budget.share(0.6)):
            numeric = [expand(abstract(it)) for it in facts]
            return None if _is_contradictory(numeric) else NOTHING.union(*facts.values())
    return None
