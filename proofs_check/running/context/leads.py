"""Telling a slip from missing context. That a step fails at a point is weak evidence by itself."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from math import inf
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.core.obligation import obligation_of
from proofs_check.core.refutation import Refutation
from proofs_check.core.scalar.linear import combination, linear_form
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing, names_in
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Situation
from proofs_check.manuscript.discourse.sayings import COUNTERS
from proofs_check.provers.scalar.reading import linear_term
from proofs_check.running.attempts import Seeker
from proofs_check.running.context.instances import UNKNOWNS, atoms_of, up_to
from proofs_check.running.context.offers import offers_for
from proofs_check.running.context.selection import Offer, Selection, holds_at
from proofs_check.running.context.slips import Slip, reversal_of, slips_in
from proofs_check.terms.build import add, eq, ge, gt, lt, make, mul
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term, subterms, variables

#: The reasons that these notions, if they are among the premises, account for.
_EXPLAINS = {
    "convex": ("convex", "strongly_convex"),
    "smooth": ("smooth",),
    "lipschitz": ("lipschitz", "smooth"),
}
_BY_CASES = ("Abs", "Max", "Min", "if", "floor", "ceiling")
#: At so many points a mended step must be seen to hold.
_CONVINCING = 8
#: Below this novelty, a premise brings in no further unknown.
NO_STRANGER = 0.4
#: The surprise of a missing term, or of a number in the place of a symbol.
_FAR_FETCHED = 4.9
_OF_FUNCTIONS = ("convex", "concav", "smooth", "lipschitz", "linear", "monoton", "jensen", "taylor")


class Lead(NamedTuple):
    #: 0 if it is none.
    suspicion: float
    reason: str
    selection: Selection
    refutation: Refutation
    slip: str = ""

    @property
    def is_strong(self) -> bool:
        """A weak one waits until every way to a proof has been tried."""
        return self.suspicion >= 1


def doubts_about(setting: StepSetting, situation: Situation, *, is_annotated: bool = False) -> list[str]:
    """Why the text may say more of the step's symbols than was understood."""
    names = names_in(setting.goal).union(
        *(it.names for it in setting.givens if it.head)
    ) - COUNTERS or names_in(setting.goal)
    unread = [
        f"line {it.at.line} was not understood: {it.text}" for it in situation.unread if it.names & names
    ]
    ops = {known.formula.op for known in situation.classes}
    explained = [word for word, notions in _EXPLAINS.items() if ops.intersection(notions)]
    words = [word for word in setting.reasons if not word.startswith(tuple(explained))]
    if is_annotated and not any(node.kind == "call" for node in setting.goal.walk()):
        words = [word for word in words if not word.startswith(_OF_FUNCTIONS)]
    unknown = [label for label in setting.cites if label not in setting.index.by_label]
    reasons = [f"its reason `{word}` was not understood" for word in words[:2] if names]
    reasons += (f"what `{label}` says was not read" for label in unknown[:1])
    if setting.notation[1].zero_log_line and any(term.op == "log" for term in subterms(situation.statement)):
        reasons.append(f"line {setting.notation[1].zero_log_line} gives 0 log 0 a value")
    return [*setting.hedges, *unread[:2], *reasons]


def weighed(
    setting: StepSetting,
    selection: Selection,
    found: Refutation,
    budget: Budget,
    *,
    nearest: Selection | None,
    thorough: bool,
) -> Lead:
    """`found` meets the premises at the values that the step speaks of; if `thorough`, all of them.

    `nearest` has the first few premises. What follows from those is seen sooner.
    """
    situation = selection.situation
    # A doubtful reading of the formula is borne out if one small edit makes the step follow.
    misgivings = [
        it for it in situation.caveats if it in selection.base.caveats and not situation.uninterpreted
    ]
    hedges = [*setting.hedges, *setting.notation[0].supposed(situation.statement)]
    hedges += (it for it in situation.caveats if it not in misgivings)
    if hedges:
        return Lead(0, hedges[0], selection, found)
    counts = [x for x in variables(selection.claim.statement) if x.is_integer and not x.random]
    natural = [ge(x, 0) for x in counts]
    is_odd = any(holds_at(it, found.point, budget) is False for it in natural)
    if is_odd and _holds_within(natural, selection, budget):
        return Lead(0, "it fails only where an integer is negative", selection, found)
    if situation.statement.op == "eq":
        # What a proof goes on to say seldom makes an identity true.
        at = setting.goal.at
        later = [it for it in situation.unread if it.block in setting.moment.blocks and it.at.line > at.line]
        situation = replace(situation, unread=[it for it in situation.unread if it not in later])
    doubts = [*misgivings, *doubts_about(setting, situation)]
    doubts += (f"`{name}` is read but not interpreted" for name in situation.uninterpreted)
    strangers = _unexplained(selection)
    doubts += (f"nothing that was read says what `{x}` is" for x in strangers[:1])
    whole = (
        None
        if doubts or not thorough
        else _under_all_premises(selection, found, budget.share(0.3, at_most=0.4))
    )
    if whole:
        selection, found = whole
    elif not doubts:
        doubts = ["the point meets the premises only at the values that the step speaks of"]
    # Between two numbers, or beside an operator of which little is known, some edit always does.
    is_editable = bool(selection.claim.statement.free)
    if situation.uninterpreted and situation.statement.op != "eq":
        is_editable = any(offer.known.is_cited for offer in selection.chosen if offer.known)
    slip, is_equation = None, situation.statement.op == "eq"
    # Some far-fetched edit mends most inequalities that only lack a premise.
    most = inf if is_equation else _FAR_FETCHED
    lean = selection.keeping(it for it in selection.chosen if it.is_certain and not it.steps)
    if is_editable and is_equation and len(lean.chosen) < len(selection.chosen):
        # An identity mostly rests on the givens alone, and each further equation makes points scarce.
        slip = _slip(lean, found.point, budget.share(0.4), _FAR_FETCHED)
    if is_editable and not slip and nearest and len(nearest.chosen) + 2 < len(selection.chosen):
        slip = _slip(nearest, found.point, budget.share(0.5), most)
    slip = slip or (_slip(selection, found.point, budget, most) if is_editable else None)
    if slip:
        suspicion = 2 + bool(whole) + is_equation - 0.5 * bool(misgivings or strangers) - slip.surprise / 10
        return Lead(
            suspicion, f"the likely slip is that {slip.description}", selection, found, slip.description
        )
    if misgivings:
        return Lead(0, misgivings[0], selection, found)
    if whole:
        return Lead(1, "nothing that was left unread speaks of its symbols", selection, found)
    # How random variables depend on each other is mostly said in words.
    is_random = any(x.random for x in selection.claim.statement.free)
    is_closed = not (strangers or situation.uninterpreted or is_random)
    suspicion, reason = _weak_sign(setting, situation, selection, thorough=thorough, is_closed=is_closed)
    if suspicion and _fails_wherever_plausible(selection, budget):
        return Lead(suspicion, reason, selection, found)
    return Lead(0, doubts[0], selection, found)


def _weak_sign(
    setting: StepSetting, situation: Situation, selection: Selection, *, thorough: bool, is_closed: bool
) -> tuple[float, str]:
    """Why a failure that no edit mends may still be a slip, though some text was not read."""
    statement, names = selection.claim.statement, names_in(setting.goal) - COUNTERS
    if thorough and not setting.reasons and _is_plain_algebra(statement):
        return 0.5, "nothing that was left unread is likely to mend it"
    if thorough and not setting.reasons and _has_its_condition(selection):
        return 0.5, "the text's condition on these numbers is not enough"
    if is_closed and _only_rearranges(statement):
        return 0.4, "its sides speak of the same quantities"
    is_read = not any(it.names & names for it in situation.unread)
    if is_closed and thorough and is_read and statement.op == "eq" and not _may_define(selection):
        return 0.3, "nothing that was left unread speaks of its own symbols"
    return 0, ""


def _may_define(selection: Selection) -> bool:
    """One side is a lone quantity that no premise speaks of."""
    claim = selection.claim
    spoken = frozenset().union(*map(atoms_of, claim.hypotheses))
    return any(it.op in ("var", *UNKNOWNS) and str(it) not in spoken for it in claim.statement.args)


def _fails_wherever_plausible(selection: Selection, budget: Budget) -> bool:
    """Both where its numbers are small and positive, and where they are large, if the premises allow that.

    Otherwise it may only lack a bound that the author thought too plain to state.
    """
    numbers = [x for x in variables(selection.claim.statement) if x.sort.is_scalar and not x.random]
    counts, reals = ([x for x in numbers if x.is_integer == it] for it in (True, False))
    regions = [it for x in reals for it in (gt(x, 0), lt(x, 1))], [gt(x, 1) for x in reals]
    return not any(_holds_within([*it, *(ge(x, 1) for x in counts)], selection, budget) for it in regions)


def _holds_within(bounds: list[Term], selection: Selection, budget: Budget) -> bool:
    seeker = Seeker(selection.obligation.searched.assuming(*bounds), where_defined=True)
    return not seeker.refutes(budget.share(0.3, at_most=0.1)) and seeker.satisfiable


def _only_rearranges(statement: Term) -> bool:
    """It has the same two or more unknowns on both sides, so that it brings in no new fact."""
    sides = {atoms_of(side) for side in statement.args}
    return is_comparison(statement) and len(sides) == 1 and len(sides.pop()) > 1


def _unexplained(selection: Selection) -> list[Term]:
    """The symbols that stand on one side only, and of which no given says more than a bound."""
    statement = selection.claim.statement
    if len(statement.args) != 2 or not selection.base.supposed:
        return []
    left, right = (side.free for side in statement.args)
    said = [
        selection.unfolded(it.formula)
        for it in selection.situation.known
        if it.source.standing is not Standing.POSSIBLE
    ]
    related = {
        x for formula in said if len({y for y in formula.free if not y.is_integer}) > 1 for x in formula.free
    }
    sizes = {size for x in statement.free for size in x.free - {x}}
    lonely = [x for x in variables(statement) if (x in left) != (x in right) and x not in related | sizes]
    return (
        lonely
        if left and right and left - right and right - left
        else [x for x in lonely if not x.is_integer and not any(x in it.free for it in said)]
    )


def _under_all_premises(
    selection: Selection, found: Refutation, budget: Budget
) -> tuple[Selection, Refutation] | None:
    """A point at which each premise holds from the start up to the indices that the step speaks of."""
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
        return selection, found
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
    again = Seeker(wider.obligation.searched, where_defined=True).resume(budget)
    is_sound = again and all(
        holds_at(it.formula, again.point, budget) is not False for it in offers_for(wider) if not it.defines
    )
    return (wider, again) if again and is_sound else None


def _is_plain_algebra(statement: Term) -> bool:
    """An identity between numbers in the same unknowns, or with none. What is unread seldom makes it true."""
    parts = list(subterms(statement))
    if any(it.bound or it.shape or it.random or it.op in ("apply", *_BY_CASES) for it in parts):
        return False
    is_identity = statement.op == "eq" and atoms_of(statement.args[0]) == atoms_of(statement.args[1])
    return not statement.free or (
        is_identity and not any(side.op in ("var", "index") for side in statement.args)
    )


def _has_its_condition(selection: Selection) -> bool:
    """It is about plain numbers, each of which the premises speak of, and a given relates some of them."""
    statement = selection.claim.statement
    if not all(x.sort.is_scalar and not x.random for x in statement.free):
        return False
    givens = [
        selection.unfolded(offer.formula)
        for offer in selection.chosen
        if offer.known and offer.is_certain and not (offer.steps or offer.defines)
    ]
    is_related = any(len(it.free & statement.free) > 1 for it in givens if it.op != "eq")
    return is_related and statement.free <= {x for it in givens for x in it.free}


def _slip(selection: Selection, point: Point, budget: Budget, most: float) -> Slip | None:
    """One small change, of at most this surprise, after which no point fails."""
    situation, points = selection.situation, [point]

    def mends(slip: Slip) -> bool:
        try:
            changed = selection.unfolded(slip.statement)
        except InputError:
            return False
        if budget.spent or not all(holds_at(changed, other, budget) for other in points):
            return False
        if _wipes_out(selection.claim.statement, changed, points, budget):
            return False
        search = _against(selection, slip, budget).search
        points[:0] = [search.refutation.point] if search and search.refutation else []
        is_unbroken = search and not search.refutation and search.informative >= _CONVINCING
        return bool(is_unbroken) and _is_tight(selection, slip, budget)

    turned = next(filter(mends, reversal_of(situation.statement)), None)
    slips = slips_in(situation.statement, situation.scope, situation.uninterpreted, most)
    return next(filter(mends, takewhile(lambda _: not budget.spent, slips)), turned)


def _wipes_out(statement: Term, changed: Term, points: list[Point], budget: Budget) -> bool:
    """A side of an inequality that becomes 0, as `1 - a/a` does, is below or above almost anything."""

    def is_zero(side: Term) -> bool:
        return all(holds_at(eq(side, 0), point, budget) for point in points)

    is_inequality = is_comparison(statement) and statement.op == changed.op != "eq"
    pairs = zip(statement.args, changed.args, strict=True) if is_inequality else ()
    return any(new is not old and is_zero(new) and not is_zero(old) for old, new in pairs)


def _against(selection: Selection, slip: Slip, budget: Budget) -> Seeker:
    """The mended step may need a premise that the step's own witness happened to meet."""
    for _ in range(3):
        owed = obligation_of(selection.claiming(slip.statement), ())
        seeker = Seeker(owed.searched, where_defined=True)
        found = seeker.resume(budget.share(0.4, at_most=0.12))
        near = (it for it in offers_for(selection) if it.novelty < NO_STRANGER and not it.defines)
        offer = found and next(
            (it for it in near if holds_at(it.formula, found.point, budget) is False), None
        )
        if not offer:
            break
        selection = selection.adding(offer)
    return seeker


def _is_tight(selection: Selection, slip: Slip, budget: Budget) -> bool:
    """Almost any inequality can be weakened until it follows. The right change leaves no room."""
    statement = selection.situation.statement
    if statement.op == "eq" or slip.statement.op != statement.op or not is_comparison(statement):
        return True
    nearly = (add(mul(15, new), old) for new, old in zip(slip.statement.args, statement.args, strict=True))
    owed = obligation_of(selection.claiming(make(statement.op, *nearly)), ())
    return Seeker(owed.searched, where_defined=True).refutes(budget.share(0.3, at_most=0.15))


def missing_fact(statement: Term) -> str:
    """The statement, with what is common to both sides cancelled."""
    if not is_comparison(statement):
        return str(statement)
    left, right = map(linear_form, statement.args)
    parts, constant = combination((1, left), (-1, right))
    sides = (
        linear_term(
            (
                {part: sign * c for part, c in parts.items() if (part in left[0]) == (sign > 0)},
                sign * constant * (sign < 0),
            )
        )
        for sign in (1, -1)
    )
    return str(make(statement.op, *sides))
