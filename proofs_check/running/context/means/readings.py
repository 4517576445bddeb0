"""Steps without means from which a step with means follows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Head, Premise, Standing
from proofs_check.manuscript.context.situation import Known, Situation
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.operators import INEQUALITIES
from proofs_check.running.context.instances import Occurrence, occurrences, with_plain_indices
from proofs_check.running.context.means import laws
from proofs_check.running.context.means.concentration import bounds_on
from proofs_check.running.context.means.distributions import law_in, proxy_in
from proofs_check.running.context.means.ingredients import general_in, leaves
from proofs_check.running.context.means.linearity import Linearity, cancelled
from proofs_check.running.context.means.normal import Normal
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    is_named,
    mapped,
    mean_in,
    means_of,
    range_of,
    relation_in,
    within,
)
from proofs_check.running.context.means.spot import Basis, Spot
from proofs_check.running.context.means.text import Text
from proofs_check.running.context.means.unknowns import Unknowns
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.build import bind, rebuild
from proofs_check.terms.tree import Term, subterms, variables

_RELATIONS = (*INEQUALITIES, "eq")
_RATES = ("lambda", "theta", "s", "t", "eta")
_MAX_FACTS = 60
#: Of all their formulas together.
_MAX_SIZE = 800

#: A premise about unknown numbers, the same with its means, and what that form rests on.
Fact = tuple[Known, Term, Basis]


@dataclass(eq=False)
class Reduction:
    text: Text
    situation: Situation
    basis: Basis
    #: What each premise's own rewriting rests on.
    bases: list[tuple[Premise, Basis]] = field(default_factory=list)
    #: How many means stand on one side only, and in no premise.
    strangers: int = 0
    #: It is about one outcome; or about random variables, so that a failing point is a model of the text.
    is_pointwise: bool = False
    is_exact: bool = False
    #: No mean is left in it as a number of which a point may say what no law allows.
    is_model: bool = False


def situation_with(text: Text, statement: Term, known: list[Known], *new: Term) -> Situation:
    """A law that was understood is unread no more."""
    situation = text.situation
    read = {it.source.key for it in text.notions if law_in(said := relation_in(it.formula)) or proxy_in(said)}
    unread = [it for it in situation.unread if it.key not in read]
    scope = situation.scope.with_variables(*new)
    names = {x.name for x in situation.chance}
    spoken = statement.free.union(
        *(it.formula.free for it in known if it.formula.free & statement.free & {*new})
    )
    unknown = sorted(map(str, text.unexplained & spoken)) if statement.op != "eq" else []
    opaque = tuple(name for name in situation.uninterpreted if name not in names)
    return replace(
        situation,
        statement=statement,
        known=known,
        unread=unread,
        scope=scope,
        uninterpreted=opaque,
        caveats=(*situation.caveats, *(f"nothing but a law says what `{x}` is" for x in unknown[:1])),
        chance=frozenset(),
    )


class Reader:
    """With `in_full`, operands are multiplied out, and the text's definitions are put in."""

    def __init__(self, text: Text, *, in_full: bool = False) -> None:
        self.text, self.normal = text, Normal(text, in_full=in_full)
        self.unknowns = Unknowns(text.randomness)
        #: What the laws that were offered rest on.
        self._needs = Basis()
        self.laws, self.most = text.laws, _MAX_SIZE // (1 + in_full)

    def by_moments(self) -> Reduction:
        """Each mean is an unknown number, of which the premises and their means say something."""
        text = self.text
        goal, basis = self.normal(text.goal)
        spoken = [text.goal, goal]
        if self.normal.in_full:
            spoken += (self.normal.unfolded(value, text.bounds) for _, value in means_of(text.goal))
            spoken += self._generating(goal)
        terms = occurrences(spoken, text.variables)
        is_worked_out = self.normal.in_full and not has_means(goal)
        facts = [*self._stated(terms), *(() if is_worked_out else self._averaged(terms))]
        is_pointwise = not has_means(text.goal) or text.is_pointwise(text.goal)
        plain = [it for it in text.known if not has_means(it.formula)]
        plain = [it for it in plain if is_pointwise or not text.is_pointwise(it.formula)]
        return self._reading(goal, basis, plain, facts, terms)

    def _generating(self, goal: Term) -> Iterator[Term]:
        """Chernoff's bound on a tail is tried at each rate that the step has in an exponent."""
        text = self.text
        is_known = any(_has_exp(value) for it in text.known for _, value in means_of(it.formula))
        exponents = [it for it in subterms(goal) if it.op == "exp"]
        if not (is_known or text.notions) or any(_has_exp(value) for _, value in means_of(goal)):
            return
        for mean, value in dict.fromkeys(means_of(goal)):
            if tail := laws.tail_in(Linearity(text.randomness, mean), value):
                rates = [x for x in variables(*exponents) if x.name in _RATES and x not in value.free]
                for rate in (it for x in rates if x.sort.is_scalar for it in (x, build.neg(x))):
                    yield mean.of(build.make("exp", build.mul(rate, tail.args[0])))

    def by_outcomes(self, *, is_towered: bool = False) -> Reduction | None:
        """A relation that is linear in one mean follows from the same relation at every outcome."""
        text, goal = self.text, self.text.goal
        for mean in dict.fromkeys(mean for mean, _ in means_of(goal)) if goal.op in _RELATIONS else ():
            linearity = Linearity(text.randomness, mean)
            sides = [linearity.stripped(side) for side in goal.args]
            if None not in sides and (bare := rebuild(goal, filter(None, sides))) is not goal:
                break
        else:
            return None
        if is_towered:
            if (whole := rebuild(bare, map(linearity.towered, bare.args))) is bare:
                return None
            bare, finer = whole, [it for it in means_of(bare) if it[0] != mean]
        bare, basis = self.normal(bare)
        for other, _ in finer if is_towered else ():
            basis.hold(text, other, bare)
        for side in goal.args:
            basis.hold(text, mean, side)
        terms = occurrences([bare, goal], text.variables)
        facts = [it for it in self._stated(terms) if self._is_usable(it)]
        plain = [
            it if self._is_usable(it) else _possible(it) for it in text.known if not has_means(it.formula)
        ]
        # Where nothing is random, a failing point is a model of the text.
        for known in (it for it in text.known if has_means(it.formula)):
            with suppress(InputError):
                plain.append(_possible(known._replace(formula=_certainly(known.formula))))
        return replace(self._reading(bare, basis, plain, facts, terms), is_pointwise=True)

    def _is_usable(self, known: Known) -> bool:
        return self.text.is_sure(known.source) or not self.text.is_pointwise(known.formula)

    def _stated(self, terms: list[Occurrence]) -> Iterator[Known]:
        has_sets = any(range_of(it, "sum_over") for it in subterms(self.text.goal))
        for known in (it for it in self.text.known if has_means(it.formula)):
            general = general_in(known.formula)
            if self.text.goal.op == "eq" and known.source.step and relation_in(known.formula).op != "eq":
                continue
            # Under a sum over a set, the step speaks of fixed values only.
            if all(x.is_integer for x in general) or (
                has_sets and not self.text.is_pointwise(self.text.goal)
            ):
                yield known
            with suppress(InputError):
                wanted = [*terms, *self._at_other_levels(known.formula, terms)]
                found = self.text.instances(known.formula, wanted, self.text.bounds) if general else ()
                yield from (_derived(known, it) for it in found)

    def _at_other_levels(self, formula: Term, terms: list[Occurrence]) -> Iterator[Occurrence]:
        """The step's tails and moments, written as a premise about all levels or rates writes its own."""
        general = general_in(formula)
        for mean, value in means_of(formula) if general else ():
            linearity = Linearity(self.text.randomness, mean)
            for term, spans in (it for it in terms if mean_in(it.term) == mean):
                found = (it(linearity, value, term.args[1], general) for it in (laws.at_level, laws.at_rate))
                yield from (Occurrence(mean.of(it), spans) for it in found if it)

    def _averaged(self, terms: list[Occurrence]) -> Iterator[Known]:
        """The mean of each premise that holds at every outcome."""
        text = self.text
        means = list(dict.fromkeys(mean for it in terms if (mean := mean_in(it.term))))
        members = {(it.args[0], bool(it.args[1].free)) for it in subterms(text.goal) if it.op == "index"}
        is_unrolled = len(members) > len({family for family, _ in members})
        # An equation seldom comes from inequalities.
        wanted = ("eq",) if text.goal.op == "eq" else _RELATIONS
        for known in sorted(text.known, key=lambda it: len(general_in(it.formula))) if means else ():
            is_other = any(mean != it for mean, _ in means_of(known.formula) for it in means)
            is_general = any(not x.is_integer for x in general_in(known.formula))
            if relation_in(known.formula).op not in wanted or not text.is_sure(known.source):
                continue
            with suppress(InputError):
                is_due = is_other or is_general or text.is_pointwise(known.formula)
                instances = list(text.instances(known.formula, terms, text.bounds)) if is_due else []
                # A recursion is unrolled by induction, which needs it at every index.
                instances += [known.formula] * bool(instances and is_unrolled and not is_general)
                for found in instances:
                    yield from (_derived(known, it) for mean in means if (it := self._mean_of(mean, found)))

    def _mean_of(self, mean: Averaging, formula: Term) -> Term | None:
        randomness, relation, guards, inner = (
            self.text.randomness,
            relation_in(formula),
            list[Term](),
            formula,
        )
        while inner is not relation:
            guards += inner.args[:1] if inner.op == "implies" else inner.args[1:]
            inner = inner.args[inner.op == "implies"]
        if not all(randomness.is_fixed(mean, it) for it in guards) or randomness.is_fixed(mean, relation):
            return None
        return within(
            formula, lambda it: rebuild(it, (x if x is build.ZERO else mean.of(x) for x in it.args))
        )

    def _reading(
        self, goal: Term, basis: Basis, plain: list[Known], facts: list[Known], terms: list[Occurrence]
    ) -> Reduction:
        statement = self.unknowns(goal)
        own = statement.free.intersection(self.unknowns.found.values())
        reading = Reduction(self.text, self.text.situation, basis)
        every = self._normal(facts)
        found = self._near(every, statement)
        spoken = [*terms, *occurrences([it for _, it, _ in found], self.text.variables)]
        said = {x for known, _, _ in found for x in known.formula.free}
        found = self._without_instances(found)
        by_laws = self._by_laws(spoken, own, said, every) if own or not self.normal.in_full else []
        reading.strangers = len(self._strangers(statement, said, found, by_laws))
        reading.is_model = not own and (self.normal.in_full or not has_means(self.text.goal))
        found += (*by_laws, *self._starts(spoken))
        reading.bases = [(known.source, its) for known, _, its in found]
        reading.bases.append((self.laws, self._needs))
        known = [*plain, *{it.formula: it for it, _, _ in found[::-1]}.values()]
        # In full, the sums that made horizons of some integers may be gone.
        usual = [it for it in self.text.usual if self.normal.in_full or not it.args[0].is_integer]
        known += (Known(it, self.laws) for it in usual)
        self._needs.supposed += map(str, usual)
        # A symbol that has a bound is not supposed positive for its name, as a noise may be ε.
        rates = (x for x in self.text.variables if x.name in RATES and self.text.is_pointwise(x))
        known += (Known(build.le(x, x), self.laws) for x in rates if x.sort.kind == "real")
        means = self.unknowns.found.values()
        reading.situation = replace(
            situation_with(self.text, statement, known, *means), means=frozenset(means)
        )
        if reading.is_model and has_means(self.text.goal):
            read = {it.source.key for it in (*self.text.known, *basis.premises)}
            unread = [it for it in reading.situation.unread if it.key not in read]
            reading.situation = replace(reading.situation, unread=unread)
        return reading

    def _by_laws(
        self, terms: list[Occurrence], own: frozenset[Term], said: set[Term], stated: list[Fact]
    ) -> list[Fact]:
        """What the laws say of the means that are spoken of. In full, they may lead to others."""
        derived, present, further = self._normal(list(self._laws(terms))), own | said, list[Fact]()
        if self.normal.in_full:
            # The events of a union have bounds of their own.
            links = [it for x, it, _ in derived if x.formula.free & own]
            unions = occurrences(
                (it for it in links if any(x.op == "sum" for x in subterms(it))), self.text.variables
            )
            parts = [it for it in unions if it.spans and it not in terms]
            derived += self._normal(list(self._laws(parts)))
            inner = (it for it in terms if mean_in(it.term) and has_means(it.term.args[1]))
            for term, spans in (*parts, *occurrences((it.term.args[1] for it in inner), self.text.variables)):
                present |= self._means_in(self.unknowns(term, frozenset(k for k, _, _ in spans)))
            further = [it for it in stated if len(self._means_in(it[0].formula)) == 1]
            bounded = present.union(*(self._means_in(it[0].formula) for it in further))
            linked = (self._means_in(it[0].formula) for it in derived if it[0].formula.free & own)
            reached = {x for it in linked if it <= bounded for x in it} - present
            further, present = [it for it in further if it[0].formula.free & reached], present | reached
        return [
            *further,
            *_without_shifts([it for it in derived if self._means_in(it[0].formula) <= present]),
        ]

    def _strangers(
        self, statement: Term, said: set[Term], facts: list[Fact], by_laws: list[Fact]
    ) -> frozenset[Term]:
        own, stated = self._means_in(statement), [*{it.source.key: it.formula for it, _, _ in facts}.values()]
        # An equation that only passes the question on to another mean says nothing of this one.
        lonely = {x for x in said - own if sum(x in it.free for it in stated) == 1}
        passing = (it for it in stated if relation_in(it).op == "eq" and self._means_in(it) & lonely)
        said = said.difference(*(it.free for it in passing))
        if not self.normal.in_full and statement.op != "eq":
            said.update(
                *(it.formula.free for it, _, _ in (*facts, *by_laws) if len(it.formula.free & own) > 1)
            )
        if self.normal.in_full and any(is_named(it, "Indicator") for _, it in means_of(self.text.goal)):
            # A tail bound is a slip of another only if both are exponential, or neither is.
            alike = (it.formula for it, _, _ in by_laws if _has_exp(it.formula) == _has_exp(statement))
            said.update(*(it.free for it in alike if it.free - self._means_in(it)))
        own &= cancelled(build.sub(*statement.args)).free if is_comparison(statement) else own
        return own - said - frozenset.intersection(*(it.free for it in statement.args or [statement]))

    def _normal(self, facts: list[Known]) -> list[Fact]:
        found, size = list[Fact](), 0
        for known in list({it.formula: it for it in facts[::-1]}.values())[::-1][:_MAX_FACTS]:
            if (size := size + sum(1 for _ in subterms(known.formula))) > self.most:
                break
            with suppress(InputError):
                formula, basis = self.normal(known.formula, is_premise=known.source is not self.laws)
                formula = self._at_one_index(formula)
                if formula.free and not _is_empty(relation_in(formula)):
                    found.append((known._replace(formula=self.unknowns(formula)), formula, basis))
        return found

    def _at_one_index(self, formula: Term) -> Term:
        """What is said of each of some copies is said of the first."""
        if (
            formula.op != "forall"
            or formula.bound[0] in relation_in(formula).free
            or not formula.bound[0].is_integer
        ):
            return formula
        first, *last = formula.args[1:] or [build.ONE]
        said = instance(formula, first)
        said = build.implies(build.le(first, *last), said) if last else said
        is_met = said.op == "implies" and Ranges(self.text.bounds).shows(said.args[0]) is not None
        return said.args[1] if is_met else said

    def _without_instances(self, facts: list[Fact]) -> list[Fact]:
        """The examiner makes those that only put in an index."""
        general = {
            it[0].source.key: self._means_in(it[0].formula) for it in facts if _is_general(it[0].formula)
        }
        return [
            it
            for it in facts
            if _is_general(it[0].formula)
            or general.get(it[0].source.key) != self._means_in(it[0].formula)
            or not self._means_in(it[0].formula)
        ]

    def _means_in(self, formula: Term) -> frozenset[Term]:
        return formula.free.intersection(self.unknowns.found.values())

    def _near(self, facts: list[Fact], statement: Term) -> list[Fact]:
        """Those that are tied to the step by their means, the closest first."""
        wanted = own = self._means_in(statement)
        if not own and not has_means(self.text.goal):
            return facts[:_MAX_FACTS]
        # The mean of a premise is of no use if it brings in a mean of which no other premise speaks.
        for _ in range(3):
            sources: dict[Term, set[object]] = defaultdict(set)
            for known, _, _ in facts:
                for mean in self._means_in(known.formula):
                    sources[mean].add(known.source.key)
            facts = [
                it
                for it in facts
                if it[0].source.step
                or it[0].source.head
                or all(len(sources[x]) > 1 for x in self._means_in(it[0].formula) - own)
            ]
        near = [it for it in facts if not self._means_in(it[0].formula)]
        for _ in range(3):
            near += [it for it in facts if it not in near and it[0].formula.free & wanted]
            wanted = wanted.union(*(self._means_in(it[0].formula) for it in near))
        return near[:_MAX_FACTS]

    def _laws(self, terms: list[Occurrence]) -> Iterator[Known]:
        averaged = [
            (mean, it.term.args[1], it.spans) for it in dict.fromkeys(terms) if (mean := mean_in(it.term))
        ]
        for mean, value, spans in averaged[:_MAX_FACTS]:
            with suppress(InputError):
                is_order = self.text.goal.op != "eq"
                inside = (it for k, low, high in spans for it in (build.le(low, k), build.le(k, high)))
                spot, self.normal.basis = Spot(self.normal, mean, (*self.text.bounds, *inside)), self._needs
                signs = list(laws.signs(mean, value))
                found = [*signs, *(laws.inequalities(spot, value) if is_order else ())]
                others = (it for other, it, at in averaged if other == mean and not (spans or it is value))
                found += (law for it in others for law in laws.between(spot, value, it, is_order=is_order))
                found += bounds_on(spot, value) if self.normal.in_full and is_order else ()
                for formula in found:
                    for index, low, high in reversed(spans):
                        formula = bind("forall", index, formula, *(low, high) * (formula not in signs))
                    yield Known(formula, self.laws)
                if len(spans) == 1 and self.text.randomness.states.isdisjoint(value.free):
                    # The text may well mean these to have one law.
                    (index, low, high), own = spans[0], mean.of(value)
                    if Occurrence(first := substitute(own, {index: low}), ()) in terms:
                        yield _possible(
                            Known(bind("forall", index, build.eq(own, first), low, high), self.laws)
                        )
                if value.op in ("mul", "dot") and not spans:
                    # The text may well mean these to be independent.
                    apart = rebuild(value, map(mean.of, value.args))
                    yield _possible(Known(build.eq(mean.of(value), apart), self.laws))

    def _starts(self, terms: list[Occurrence]) -> Iterator[Fact]:
        """The first member of a sequence of means may be the mean of something fixed."""
        means = [it for it in terms if mean_in(it.term)]
        firsts = [(term, *spans[0][:2]) for term, spans in means if len(spans) == 1]
        # An unrolled recursion has the first member beside a later one.
        starts = [it for it in leaves(self.text.goal, inside=True) if self.text.randomness.is_start(it)]
        rounds = ((it.term, k) for it in means if not it.spans for k in variables(it.term) if k.is_integer)
        firsts += ((term, k, it.indices[0]) for term, k in rounds for it in starts if it.symbol in term.free)
        for term, index, first in dict.fromkeys(firsts):
            start, basis = self.normal(substitute(term, {index: first}))
            if not has_means(start) and self.normal(term)[0] is term:
                member = with_plain_indices(
                    substitute(self.unknowns(term, frozenset([index])), {index: first})
                )
                yield Known(build.eq(member, start), self.laws), start, basis


def _without_shifts(facts: list[Fact]) -> Iterator[Fact]:
    """One sign that holds at every index is enough for a sequence."""
    seen = set[tuple[str, Term, Term]]()
    for fact in sorted(facts, key=lambda it: (not _is_general(it[0].formula), it[0].formula.depth)):
        formula = fact[0].formula
        said = formula.args[0] if _is_general(formula) else formula
        is_sign = said.op in _RELATIONS and said.args[0].op == "index" and not said.args[1].free
        key = (said.op, said.args[0].args[0], said.args[1]) if is_sign else None
        yield from [fact] * (key not in seen)
        seen.update([key] if key and said is not formula else ())


def _is_empty(relation: Term) -> bool:
    is_plain = is_comparison(relation) and relation.op in ("eq", "le", "ge")
    return len(set(relation.args)) == 1 or (is_plain and cancelled(build.sub(*relation.args)) is build.ZERO)


def _has_exp(formula: Term) -> bool:
    return any(it.op == "exp" for it in subterms(formula))


def _is_general(formula: Term) -> bool:
    return formula.op == "forall" and len(formula.args) == 1


def _derived(known: Known, formula: Term) -> Known:
    """It defines no symbol, whatever its premise does."""
    return known._replace(
        formula=formula, source=replace(known.source, head=Head()) if known.source.head else known.source
    )


def _possible(known: Known) -> Known:
    return known._replace(source=replace(known.source, standing=Standing.POSSIBLE, head=Head()))


def _certainly(term: Term) -> Term:
    if not has_means(term):
        return term
    return _certainly(term.args[1]) if mean_in(term) else mapped(term, _certainly)
