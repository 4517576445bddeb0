"""Choosing the few premises that a step needs: each is added only once a point shows that it is missing."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.check import Theorem
from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Imprecise, Undecided, Undefined
from proofs_check.core.obligation import Obligation, obligation_of
from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known, Situation
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.operators import RELATIONS
from proofs_check.running.context.quadratics import of_eigenvalues
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import ONE, TRUE, ZERO, add, conjuncts, ge, gt, make, mul, sub
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term, subterms, variables

#: After "for $\\lambda > 0$, define ...", such a letter stays within that range.
_PARAMETERS = ("lambda", "mu", "sigma", "delta")
_HORIZONS = ("N", "T")
_FROM_THE_TEXT = "the text means what was read"


@dataclass(frozen=True)
class Offer:
    """An instance of a premise; or a definition, which is put in for its symbol; or a supposition."""

    formula: Term
    known: Known | None = None
    defines: tuple[Term, Term] | None = None
    reach: int = 0
    #: Roughly, how many quantities it speaks of that the step does not.
    novelty: float = field(default=0, compare=False)
    #: An earlier line that is not cited and speaks of other things too, or a definition of one of those.
    is_aside: bool = field(default=False, compare=False)

    @property
    def is_certain(self) -> bool:
        return self.known is None or self.known.source.standing is not Standing.POSSIBLE

    @property
    def steps(self) -> list[str]:
        return self.known.source.step.split() if self.known else []


@dataclass(frozen=True, eq=False)
class Selection:
    """The step under some of its premises."""

    base: Claim
    situation: Situation
    chosen: tuple[Offer, ...]
    ignored: frozenset[Known | None] = frozenset()
    #: If the step has been derived from just these premises: the claim that has it as a lemma, and its proof.
    derived: tuple[Claim, Theorem] | None = None
    #: What a point must then meet in the step's place.
    checked: Term | None = None

    def ignoring(self, offer: Offer) -> Selection:
        return replace(self, ignored=self.ignored | {offer.known})

    def adding(self, *offers: Offer) -> Selection:
        return replace(self, chosen=(*self.chosen, *offers))

    def keeping(self, offers: Iterable[Offer]) -> Selection:
        return replace(self, chosen=tuple(offers), derived=None, checked=None)

    @cached_property
    def variables(self) -> set[Term]:
        return {x for formula in (self.claim.statement, *self.claim.hypotheses) for x in formula.free}

    def without_strangers(self) -> Selection:
        """Without the premises that share no symbol with the step, nor with those that do."""
        linked, groups = (
            set(self.claim.statement.free),
            {it: self.unfolded(it.formula).free for it in self.chosen},
        )
        for _ in self.chosen:
            linked.update(*(free for offer, free in groups.items() if not offer.defines and free & linked))
        return self.keeping(offer for offer, free in groups.items() if offer.defines or free & linked)

    def with_classes(self) -> Selection:
        """With all that "convex" and the like mean, in the place of their instances."""
        sources = {known.source for known in self.situation.classes}
        kept = (it for it in self.chosen if it.is_certain and not (it.known and it.known.source in sources))
        gradients = (Offer(TRUE, defines=it) for it in self.situation.gradients.items())
        return self.keeping((*kept, *gradients, *(Offer(it.formula, it) for it in self.situation.classes)))

    def unfolded(self, term: Term) -> Term:
        values = dict(offer.defines for offer in self.chosen if offer.defines)
        for _ in values:
            if present := {x: value for x, value in values.items() if x in term.free}:
                term = substitute(term, present)
        return term

    def claiming(self, statement: Term) -> Claim:
        situation = self.situation
        hypotheses = [
            part
            for offer in self.chosen
            if not offer.defines
            for part in conjuncts(self.unfolded(offer.formula))
        ]
        statement = self.unfolded(statement)
        names = {x.name for x in variables(statement, *hypotheses)}
        subjects = ((text, text.split()[0].strip("`")) for text in situation.supposed)
        types = [text for text, subject in subjects if subject in names or subject not in situation.scope]
        supposed = (
            *types,
            *(str(offer.formula) for offer in self.chosen if not (offer.known or offer.defines)),
        ) or (_FROM_THE_TEXT,)
        return replace(
            self.base,
            statement=statement,
            hypotheses=tuple(dict.fromkeys(hypotheses)),
            scope=situation.scope,
            supposed=supposed,
            uninterpreted=situation.uninterpreted,
            cites=(),
            caveats=(),
            provisos=(),
            context=None,
        )

    @cached_property
    def claim(self) -> Claim:
        return self.claiming(self.checked or self.situation.statement)

    @cached_property
    def obligation(self) -> Obligation:
        return obligation_of(self.claim, ())


def holds_at(formula: Term, point: Point, budget: Budget) -> bool | None:
    """No precision shows that two irrational sides are equal, so it is enough that they are close."""
    if not formula.free <= point.values.keys() | {x for x in formula.free if x.random}:
        return None

    def value() -> object:
        evaluator = Evaluator(point, budget.share(at_most=0.02))
        try:
            return evaluator.value(formula)
        except Imprecise:
            if not (is_comparison(formula) and formula.op in ("eq", "le", "ge")):
                raise
            # Squares, since an absolute value asks for the very sign that cannot be found.
            gap, side = sub(*formula.args), formula.args[0]
            return evaluator.value(gt(add(mul(side, side), 1), mul(10**12, gap, gap)))

    try:
        return bool(refined(value, (96,)))
    except (Undecided, Undefined, KeyError):
        return None


def first_selection(base: Claim, situation: Situation) -> Selection:
    """With the plain bounds on its numbers, and what is supposed of those that have none."""
    ground = [
        known
        for known in situation.known
        if is_bound(known.formula) and known.source.standing is Standing.GIVEN
    ]
    kept: list[Known] = []
    # Of two bounds that exclude each other, the later is meant.
    for known in sorted(ground, key=lambda known: -known.source.born):
        if Ranges(it.formula for it in kept).shows(known.formula, False) is None:
            kept.append(known)
    rest = (it for it in situation.known if it in kept or it not in ground)
    situation = replace(situation, known=[it._replace(formula=of_eigenvalues(it.formula)) for it in rest])
    chosen = [Offer(known.formula, known) for known in kept]
    return Selection(base, situation, (*chosen, *map(Offer, usual_bounds(situation))))


def usual_bounds(situation: Situation, *, counts_only: bool = False) -> list[Term]:
    """Horizons and counts are positive, and so are rates, where the text does not say."""
    formulas = [situation.statement, *(known.formula for known in situation.known)]
    bounded = {
        x
        for known in situation.known
        if is_bound(known.formula) and known.source.standing is Standing.GIVEN
        for x in known.formula.args
    }
    terms = list(subterms(*formulas))
    opposite = {name for it in situation.unread if it.is_opposite for name in it.names}
    free = [x for x in variables(*formulas) if x not in bounded and x.name not in opposite]
    limits = {x for term in terms if term.op in ("sum", "product") for x in term.args[2].free}
    found = [ge(x, 1) for x in free if x.is_integer and x in limits]
    givens = [it.formula for it in situation.known if it.source.standing is Standing.GIVEN]
    if counts_only:
        return [it for it in found if not _may_deny(givens, it)]
    found += (gt(x, 0) for x in free if x.name in RATES and x.sort.kind == "real" and not x.random)
    parts = list(subterms(situation.statement))
    divisors = {it for part in parts if part.op == "div" for it in _factors(part.args[1])}
    horizons = [x for x in free if x in divisors and x.name in _HORIZONS and x not in limits and not x.shape]
    found += (ge(x, 1) if x.is_integer else gt(x, 0) for x in horizons if x.sort.is_scalar and not x.random)
    moduli = (x for it in situation.classes for x in it.formula.args[1:])
    found += (gt(x, 0) for x in moduli if x in free)
    defining = [it.formula for it in situation.known if it.source.head and not it.source.step]
    for x in (x for x in free if x not in limits and x in situation.statement.free):
        if x.is_integer:
            ranges = _guards_on(x, formulas[1:])
            found += ranges[:2] or _range_beside(x, situation.statement) or _as_power(x, parts)
            found += [] if ranges else _range_of_extrema(x, givens)
            found += _past_the_start(x, parts, givens)
        elif x.name in _PARAMETERS:
            found += _guards_on(x, defining)[:2]
    found += (
        it
        for x in free
        if x.name == "t" and x.sort.is_scalar and x in situation.statement.free
        for it in _as_time(x, parts, givens)
    )
    return [it for it in dict.fromkeys(found) if not _may_deny(givens, it)]


def _as_time(t: Term, parts: list[Term], givens: list[Term]) -> list[Term]:
    """Beside a list `b_1, ..., b_T`, a t lies in its range. In `q**t` it counts the steps of a sequence."""
    counting = [it for it in givens if it.op == "forall" and it.bound[0].is_integer and not it.args[1:]]
    ranges = {
        tuple(substitute(it, {said.bound[0]: t}) for it in _guards_on(said.bound[0], [said]))
        for said in counting
        if t.is_integer
    }
    whole = [it for it in ranges if any(x.name == "T" for guard in it for x in guard.args)]
    is_power = any(it.op == "pow" and it.args[0].free and it.args[1] is t for it in parts)
    is_counted = is_power and any(it.bound[0].name == "t" for it in counting)
    return [*whole[0]] if len(whole) == 1 else [ge(t, 0)] * is_counted


def _may_deny(givens: list[Term], positive: Term) -> bool:
    """Whether the text defines the symbol by something whose sign is the step's own business."""
    values = [it.args[1] for it in givens if it.op == "eq" and it.args[0] is positive.args[0]]
    if positive.op != "gt":
        gaps = (sub(it, positive.args[1]) for it in values if positive.op == "le")
        is_beyond = any((rational_value(it) or 0) > 0 for it in gaps)
        return is_beyond or (
            positive.op == "ge" and positive.args[1] is ONE and any(map(_may_be_zero, values))
        )
    for value in (it for it in values if it.sort.is_scalar):
        terms = value.args if value.op == "add" else (value,)
        ranges = Ranges(filter(is_bound, givens))
        if any(it.op in ("sum", "neg") for it in terms) or ranges.shows(gt(value, 0), False) is not None:
            return True
    return False


def _may_be_zero(count: Term) -> bool:
    """As `n - k` and `floor(x)`. An `n - 1` is within what is supposed of a horizon."""
    terms = count.args if count.op == "add" else (count,)
    return count.op == "floor" or any(it.op == "neg" and it.free for it in terms)


def _guards_on(x: Term, formulas: list[Term]) -> list[Term]:
    """The bounds under which they hold for all x."""
    general = (it for it in formulas if it.op == "forall" and it.bound[0] is x and it.args[0].op == "implies")
    guards = (guard for it in general for guard in conjuncts(it.args[0].args[0]))
    # The last round is often one before the horizon.
    plain = (
        it for it in guards if is_bound(it) or (it.op == "le" and it.args[1].is_integer and it.depth == 4)
    )
    return list(dict.fromkeys(it for it in plain if x in it.args))


def _factors(term: Term) -> list[Term]:
    base = term.args[: 1 if term.op == "pow" else None]
    return [it for arg in base for it in _factors(arg)] if term.op in ("mul", "sqrt", "pow") else [term]


def _as_power(index: Term, parts: list[Term]) -> list[Term]:
    """In `a[t] <= q**t * a[0]`, the t counts steps from the start."""
    members = [it for it in parts if it.op == "index" and len(it.args) == 2]
    rows = {it.args[0] for it in members if index in it.args[1].free}
    starts = [it.args[1] for it in members if it.args[0] in rows and it.args[1] in (ZERO, ONE)]
    is_power = any(it.op == "pow" and index in it.args[1].free for it in parts)
    return [ge(index, starts[0])] if is_power and len(starts) == 1 else []


def _past_the_start(index: Term, parts: list[Term], givens: list[Term]) -> list[Term]:
    """After `V[0] == I` and `V[t] == V[t - 1] + M[t]`, there is no V before 0, and no M before 1."""
    rules = [_members(it, it.bound[0]) for it in givens if it.op == "forall" and it.args[0].op == "eq"]
    stated = {side for it in givens if it.op in RELATIONS for side in it.args if side.op == "index"}
    fixed = [it.args for it in subterms(*givens) if it.op == "index" and it.args[1] in (ZERO, ONE)]
    rows = {it.args[0] for it in stated if it.args[1] in (ZERO, ONE)}
    starts = {row: min(it[1].value for it in fixed if it[0] is row) for row in rows}
    for members in rules:
        for row in [row for row, shifts in members.items() if row in starts and len(shifts) > 1]:
            first = starts[row] - min(members[row])
            starts = {it: first + min(shifts) for it, shifts in members.items()} | starts
    stepping = {row for it in rules if any(len(shifts) > 1 for shifts in it.values()) for row in it}
    own = _members(parts[0], index)
    least = [starts[row] - min(shifts) for row, shifts in own.items() if row in starts and row in stepping]
    return [ge(index, max(least))] if least else []


def _members(formula: Term, index: Term) -> dict[Term, set[Fraction]]:
    """For each sequence, how far from the index its members lie."""
    found: dict[Term, set[Fraction]] = {}
    for it in subterms(formula):
        if it.op == "index" and not it.args[0].shape and index in it.args[1].free and index.is_integer:
            shift = rational_value(sub(it.args[1], index))
            found |= {} if shift is None else {it.args[0]: {shift, *found.get(it.args[0], ())}}
    return found


def _range_beside(index: Term, statement: Term) -> list[Term]:
    """The j of `a[j]` lies in the range of a sum over `a[i]`."""
    terms = set(subterms(statement))
    for total in subterms(statement):
        if total.op == "sum" and total.free <= statement.free - {index}:
            members = (it for it in subterms(total.args[0]) if it.op == "index" and it.args[1] in total.bound)
            if any(make("index", member.args[0], index) in terms for member in members):
                return [ge(index, total.args[1]), ge(total.args[2], index)]
    return []


def _range_of_extrema(index: Term, givens: list[Term]) -> list[Term]:
    """After `m == Sup(a[i], (i, 1, n))`, an i is one of those."""
    extrema = (it for it in subterms(*givens) if it.op in ("maximum", "minimum") and it.bound == (index,))
    limits = {it.args[1:] for it in extrema}
    return [it for low, high in limits if len(limits) == 1 for it in (ge(index, low), ge(high, index))]


def is_bound(formula: Term) -> bool:
    """A comparison of a number with something plain, such as `eta <= 1/L`."""
    is_plain = all(
        term.op not in ("index", "apply", "grad", "sum", "expectation") and not term.shape
        for term in subterms(formula)
    )
    return (
        is_comparison(formula)
        and formula.op != "eq"
        and is_plain
        and formula.depth <= 3
        and any(side.op == "var" for side in formula.args)
    )
