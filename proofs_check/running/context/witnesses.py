"""From a point at which a step fails to one that its author would accept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.refutation import Refutation
from proofs_check.core.scalar.ranges import Ranges, is_comparison
from proofs_check.manuscript.context.premises import Standing
from proofs_check.operators import RELATIONS
from proofs_check.running.attempts import Seeker
from proofs_check.running.context.instances import UNKNOWNS, atoms_of, up_to
from proofs_check.running.context.offers import broken_at, offers_for
from proofs_check.running.context.selection import Offer, Selection, holds_at, is_bound
from proofs_check.terms.build import add, conjuncts, eq, ge, gt, lt
from proofs_check.terms.tree import Term, subterms, variables

#: The premises that speak of little else than the step does are tried first, and then the others.
NOVELTIES = (1.45, 2.9)
#: A search that saw the step hold at fewer points than this has only stalled.
_TELLING = 3
#: At so many, it probably does hold.
CONVINCING = 8
_MAX_ADDED = 5
_BY_CASES = ("Abs", "Max", "Min", "if", "floor", "ceiling", "sqrt", "sign")
#: The letters that mostly count something, the likeliest name of a dimension first.
_COUNTS = ("d", "n", "p", "m", "k", "N", "K", "T")


class Failure(NamedTuple):
    """The step fails at a point that meets these premises."""

    selection: Selection
    refutation: Refutation
    #: No premise is left that the point does not meet, but for those that the selection ignores.
    is_thorough: bool = False
    #: The step was seen to hold under one that it ignores.
    is_excused: bool = False
    #: It was seen to hold where all its numbers are positive.
    needs_a_sign: bool = False
    #: Bounds that the text does not give, that the point meets, and that the author would grant.
    granted: tuple[Term, ...] = ()
    #: An earlier one, under only the premises that speak of nothing else than the step does.
    nearest: Failure | None = None


def seeker_for(selection: Selection) -> Seeker:
    return Seeker(selection.obligation.searched, where_defined=True)


def saw_it_hold(seeker: Seeker, times: int = _TELLING) -> bool:
    return bool(seeker.search and not seeker.search.found and seeker.search.informative >= times)


def despite(failure: Failure, offer: Offer, seeker: Seeker) -> Failure | None:
    """What is left of a failure, now that this search has found none under the offer too."""
    selection = failure.selection
    passed = failure._replace(selection=selection.ignoring(offer))
    if not saw_it_hold(seeker) or _cannot_mend(offer.formula, selection.situation.statement):
        return passed
    # An earlier line may speak of other things too. A point that meets the givens meets it.
    is_cited = bool(offer.known and offer.known.is_cited)
    is_aside = offer.is_aside or (offer.steps and not is_cited and offer.formula.free - selection.variables)
    is_excused = failure.is_excused or saw_it_hold(seeker, CONVINCING)
    return passed._replace(is_excused=is_excused) if is_aside else None


def _cannot_mend(premise: Term, statement: Term) -> bool:
    """No inequality makes true an identity without cases, though it may leave only points where all is 0."""
    parts = list(subterms(statement))
    has_roots = any(it.op == "pow" and not it.args[1].is_integer for it in parts)
    is_identity = statement.op == "eq" and not has_roots and not any(it.op in _BY_CASES for it in parts)
    is_inequality = (
        is_comparison(premise) and premise.op != "eq" and not all(it.is_integer for it in premise.args)
    )
    return is_identity and is_inequality and is_self_contained(statement)


def is_self_contained(statement: Term) -> bool:
    """One side has no unknown that the other lacks, so that it brings in no new fact."""
    if statement.op not in RELATIONS:
        return False
    fewer, more = sorted(map(atoms_of, statement.args), key=len)
    # A lone unknown is what the other side defines or bounds, and to compare several with 0 relates them.
    is_lone = any(it.op in ("var", *UNKNOWNS) for it in statement.args)
    return fewer <= more and not is_lone and (bool(fewer) or len(more) <= 1)


def pursued(failure: Failure, budget: Budget) -> Failure | None:
    """With the near premises that its point does not meet. None if the step then holds.

    A premise under which no point is found at all, such as that of another case, is passed over.
    """
    for _ in range(_MAX_ADDED):
        selection, point = failure.selection, failure.refutation.point
        offer = broken_at(selection, point, budget, NOVELTIES[0])
        if not offer or budget.spent:
            return failure._replace(
                is_thorough=not (offer or broken_at(selection, point, budget, NOVELTIES[1]))
            )
        seeker = seeker_for(wider := selection.adding(offer))
        if found := seeker.resume(budget.share(0.4, at_most=0.12)):
            failure = failure._replace(selection=wider, refutation=found)
        elif left := despite(failure, offer, seeker):
            failure = left
        else:
            return None
    return failure._replace(is_thorough=False)


def plausible(failure: Failure, budget: Budget) -> Failure | None:
    """With counts and sizes as they are mostly meant, and positive numbers if it fails at such.

    None if it holds then. A new point may not meet a premise that the old one happened to.
    """
    firm, size = list(_meant(failure.selection)), len(failure.selection.chosen)
    for bounds in ([*firm, *_positive(failure.selection)], firm):
        selection = within(failure.selection, bounds)
        failure = failure._replace(granted=tuple(bounds))
        if all(holds_at(it.formula, failure.refutation.point, budget) for it in selection.chosen[size:]):
            return failure
        seeker = seeker_for(selection)
        if found := seeker.resume(budget.share(0.5, at_most=0.12)):
            return failure._replace(selection=selection, refutation=found)
        failure = failure._replace(needs_a_sign=saw_it_hold(seeker))
    return None if failure.needs_a_sign else failure


def within(selection: Selection, bounds: Sequence[Term]) -> Selection:
    """Under those of the bounds that go against no premise, and no earlier bound."""
    known = [*filter(is_comparison, selection.claim.hypotheses)]
    start = len(known)
    for bound in bounds:
        ranges = Ranges(known)
        known += [bound] * (ranges.shows(bound) is None and ranges.shows(bound, False) is None)
    return selection.adding(*map(Offer, known[start:]))


def _meant(selection: Selection) -> Iterator[Term]:
    """What the givens were said under; that no count or base is negative; that a size is the named one."""
    offers = (*selection.chosen, *(it for it in offers_for(selection) if it.novelty <= NOVELTIES[0]))
    for formula in (selection.unfolded(it.formula) for it in offers if it.is_certain and not it.steps):
        inner = formula.args[0] if formula.op == "forall" else formula
        guards = conjuncts(inner.args[0]) if inner.op == "implies" else ()
        yield from (it for it in guards if is_bound(it) and it.free <= formula.free & selection.variables)
    statement = selection.claim.statement
    numbers = {x.name: x for x in variables(statement) if x.sort.is_scalar and not x.random}
    yield from (ge(x, 0) for x in numbers.values() if x.is_integer)
    powers = (it for it in subterms(statement) if it.op == "pow" and it.free <= statement.free)
    yield from (
        ge(it.args[0], 0) for it in powers if all(x.free for x in it.args) and not (it.shape or it.random)
    )
    sizes = {size for x in statement.free for size in x.shape}
    indices = {x for it in subterms(statement) if it.op == "index" for x in it.args[1].free}
    names = [numbers[name] for name in _COUNTS if name in numbers and numbers[name] not in sizes | indices]
    unnamed = (numbers[name] for name in ("dim", "last", "rows") if name in numbers)
    yield from map(eq, names, unnamed)


def _positive(selection: Selection) -> Iterator[Term]:
    statement = selection.claim.statement
    for part in subterms(statement):
        if (
            part.op in ("var", "index")
            and part.sort.is_scalar
            and not part.random
            and part.free <= statement.free
        ):
            yield ge(part, 1) if part.is_integer or part.name in ("n", "N", "T") else gt(part, 0)


def fails_at_every_size(failure: Failure, budget: Budget) -> bool:
    """Both where its numbers are small, and where they are large, if the premises allow that.

    Otherwise it may only lack a bound that the author thought too plain to state.
    """
    selection = within(failure.selection, failure.granted)
    reals = [x for x in variables(selection.claim.statement) if x.sort.kind == "real" and not x.random]
    regions = [lt(x, 1) for x in reals], [gt(x, 1) for x in reals]
    seekers = (seeker_for(within(selection, bounds)) for bounds in regions)
    return all(it.refutes(budget.share(0.4, at_most=0.08)) or not it.satisfiable for it in seekers)


def under_all_premises(failure: Failure, budget: Budget) -> Failure | None:
    """At a point at which each premise holds from the start up to the indices that the step speaks of."""
    selection = failure.selection
    defined = {offer.known for offer in selection.chosen if offer.defines}
    free = selection.without_strangers().variables
    general = [
        known
        for known in selection.situation.known
        if known.formula.op == "forall"
        and len(known.formula.args) == 1
        and known not in defined
        and known.source.standing is not Standing.LINE
        and not known.formula.free.isdisjoint(x for x in free if not x.is_integer)
    ]
    if not general:
        return failure
    classes = {known.source for known in selection.situation.classes}
    if any(known.source in classes for known in general) and all(it.is_certain for it in selection.chosen):
        selection, general = selection.with_classes(), [it for it in general if it.source not in classes]
    counters = [
        x
        for x in variables(selection.claim.statement)
        if x.is_integer and not any(x in y.free for y in free - {x})
    ]
    ranged = [up_to(known.formula, add(*counters, 1), 0) for known in general]
    if None in ranged:
        return None
    wider = selection.adding(
        *(Offer(formula, known) for formula, known in zip(ranged, general, strict=True) if formula)
    )
    again = seeker_for(wider).resume(budget)
    is_sound = again and all(
        holds_at(it.formula, again.point, budget) is not False for it in offers_for(wider) if not it.defines
    )
    return failure._replace(selection=wider, refutation=again) if again and is_sound else None
