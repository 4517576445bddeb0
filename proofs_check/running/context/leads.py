"""Telling a slip from missing context. That a step fails at a point is weak evidence by itself.

A step's suspicion is the weight of its best sign, less the weights of the doubts. Both follow the share of
wrong steps among the marked ones that have them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.refutation import Refutation
from proofs_check.core.scalar.linear import combination, linear_form
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.manuscript.context.premises import Premise, Standing, names_in
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Situation
from proofs_check.manuscript.discourse.sayings import COUNTERS
from proofs_check.operators import RELATIONS
from proofs_check.provers.scalar.reading import linear_term
from proofs_check.results import Result
from proofs_check.running.context.instances import UNKNOWNS, atoms_of, parts_of
from proofs_check.running.context.operands import at_one_place, works_on_operands
from proofs_check.running.context.selection import Selection, is_bound
from proofs_check.running.context.slips import FAR_FETCHED, Fit, Slip, slip_in
from proofs_check.running.context.witnesses import (
    Failure,
    fails_at_every_size,
    is_self_contained,
    plausible,
    pursued,
    seeker_for,
    under_all_premises,
)
from proofs_check.terms.build import make
from proofs_check.terms.tree import Term, subterms, variables

#: The reasons that these notions, if they are among the premises, account for.
_EXPLAINS = {
    "convex": ("convex", "strongly_convex"),
    "smooth": ("smooth",),
    "lipschitz": ("lipschitz", "smooth"),
}
_OF_FUNCTIONS = ("convex", "concav", "smooth", "lipschitz", "linear", "monoton", "jensen", "taylor")
#: Processor seconds for testing a sign. It is worth nothing without that, so it has them even late in a turn.
_TO_BEAR_OUT = 0.2


class _Weighed(NamedTuple):
    """A sign of a slip, or a doubt about it."""

    weight: float
    reason: str
    is_of_unread_text: bool = False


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
        return self.suspicion >= 1.3

    def without_witness(self, result: Result) -> Result:
        """In the place of this result, which showed nothing."""
        found = replace(result, reason=self.reason, suspicion=self.suspicion, slip=self.slip, needs="")
        return replace(found, brief=None, witness=None, sides=None, mpmath=None, leans_on=())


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


def weighed(setting: StepSetting, failure: Failure, budget: Budget) -> Lead:
    if excuse := _excuse(setting, failure.selection):
        return Lead(0, excuse, *failure[:2])
    situation = failure.selection.situation
    if situation.uninterpreted and works_on_operands(situation):
        return Lead(0, "the point gives its operators no meaning", *failure[:2])
    return _at_a_plausible_point(failure, budget, partial(_lead, setting))


def weighed_by_operands(
    setting: StepSetting, claim: Claim, situation: Situation, budget: Budget
) -> Lead | None:
    """Its point is no witness, since the operators are not those that were written."""
    if not works_on_operands(situation):
        return None

    def lead(failure: Failure, budget: Budget) -> Lead:
        slip, doubts = slip_in(failure, budget), [_Weighed(0.5, ""), *_doubts(setting, failure)]
        # Random variables with the same law have the same chances.
        is_alike = bool(slip and situation.chance and slip.is_of_an_index)
        if not slip or is_alike or slip.fit is not Fit.TIGHT or slip.surprise > FAR_FETCHED:
            return Lead(0, "", *failure[:2])
        return _balanced(_sign_of(slip, failure.selection), doubts, failure, slip)

    selection = at_one_place(claim, situation)
    if _excuse(setting, selection):
        return None
    found = seeker_for(selection).resume(budget.share(0.3, at_most=0.06))
    return _at_a_plausible_point(Failure(selection, found), budget, lead) if found else None


def _at_a_plausible_point(
    failure: Failure, budget: Budget, lead_of: Callable[[Failure, Budget], Lead]
) -> Lead:
    """Most steps have no sign, so a point is held to the further premises only once it has shown one."""
    accepted = plausible(failure, budget.share(0.3))
    excused = Lead(0, "it holds where its numbers are as they are mostly meant", *failure[:2])
    lead = lead_of(accepted, budget) if accepted else excused
    if not lead.suspicion or (failure.is_thorough and lead.refutation is failure.refutation):
        return lead
    confirmed = pursued(Failure(lead.selection, lead.refutation), Budget(_TO_BEAR_OUT))
    return (
        lead._replace(selection=confirmed.selection, refutation=confirmed.refutation)
        if confirmed
        else excused
    )


def _excuse(setting: StepSetting, selection: Selection) -> str:
    """Why no sign can make it a lead."""
    situation = selection.situation
    excuses = [
        *setting.hedges * (not setting.is_affirmed),
        *setting.notation[0].supposed(situation.statement),
    ]
    excuses += (it for it in situation.caveats if it not in selection.base.caveats or situation.uninterpreted)
    return "".join(excuses[:1])


def _lead(setting: StepSetting, failure: Failure, budget: Budget) -> Lead:
    doubts, situation = list(_doubts(setting, failure)), failure.selection.situation
    # Beside an operator of which little is known, some edit mends any inequality.
    is_cited = any(offer.known.is_cited for offer in failure.selection.chosen if offer.known)
    is_editable = situation.statement.op == "eq" or is_cited or not situation.uninterpreted
    if is_editable and not failure.is_excused and (slip := slip_in(failure, budget.share(0.9))):
        if slip.moves_unknowns and _needs_a_fact(failure.selection):
            # Unknowns can be moved about until any inequality follows, so the fact is likelier in the text.
            doubts = [it._replace(weight=2) if it.is_of_unread_text else it for it in doubts]
        return _balanced(_sign_of(slip, failure.selection), doubts, failure, slip)
    if strangers := _unrelated(failure.selection):
        doubts.append(_Weighed(1, f"nothing that was read relates `{strangers[0]}` to the other side"))
    is_read = failure.is_thorough and not doubts
    if is_read and (whole := under_all_premises(failure, budget.share(0.5, at_most=0.4))):
        return Lead(1, "nothing that was left unread speaks of its symbols", *whole[:2])
    sign = _weak_sign(setting, failure)
    lead = _balanced(sign, doubts, failure)
    is_borne_out = lead.suspicion and fails_at_every_size(failure, Budget(_TO_BEAR_OUT))
    return lead if is_borne_out else _balanced(_Weighed(0, ""), doubts, failure)


def _balanced(sign: _Weighed, doubts: list[_Weighed], failure: Failure, slip: Slip | None = None) -> Lead:
    suspicion = round(sign.weight - sum(it.weight for it in doubts), 2)
    if suspicion > 0:
        return Lead(suspicion, sign.reason, *failure[:2], slip.description if slip else "")
    # The author can do most about the text that was not understood, however little it weighs.
    heaviest = sorted(doubts, key=lambda it: -it.weight)[:1]
    unread = [it for it in doubts if it.is_of_unread_text][:1]
    reason = ", and ".join(dict.fromkeys(it.reason for it in heaviest + unread if it.reason))
    return Lead(
        0, reason or "the point meets the premises only at the values that the step speaks of", *failure[:2]
    )


def _sign_of(slip: Slip, selection: Selection) -> _Weighed:
    statement, is_equation = selection.claim.statement, selection.situation.statement.op == "eq"
    weight = {Fit.TIGHT: 2.3 + 0.4 * is_equation, Fit.REVERSED: 2.2, Fit.LOOSE: 1.1}[slip.fit]
    weight += 0.4 * is_self_contained(statement) * (slip.fit is not Fit.LOOSE)
    weight -= slip.surprise / 10 + 1.2 * (slip.surprise > FAR_FETCHED)
    return _Weighed(weight, f"the likely slip is that {slip.description}")


def _weak_sign(setting: StepSetting, failure: Failure) -> _Weighed:
    """Why a failure that no edit mends may still be a slip, though some text was not read."""
    selection = failure.selection
    situation, statement = selection.situation, selection.claim.statement
    # How random variables depend on each other is mostly said in words, and so is what an arrow rests on.
    if any(x.random for x in statement.free) or statement.op not in RELATIONS:
        return _Weighed(0, "")
    is_equation = statement.op == "eq"
    if not situation.statement.free:
        return _Weighed(0.9, "it has no symbol of which the text could say more")
    if _is_about_numbers(selection) and (is_self_contained(statement) or _is_accounted_for(selection)):
        return _Weighed(
            0.7 + 0.2 * is_equation, "it is about plain numbers, and fails for small and large ones"
        )
    is_read = not any(it.names & names_in(setting.goal) - COUNTERS for it in _unread(setting, situation))
    is_met = failure.is_thorough or is_self_contained(statement)
    if is_equation and is_read and is_met and not _may_define(selection):
        return _Weighed(0.5, "nothing that was left unread speaks of its own symbols")
    return _Weighed(0, "")


def _doubts(setting: StepSetting, failure: Failure) -> Iterator[_Weighed]:
    situation = failure.selection.situation
    yield from (_Weighed(1.1, it) for it in setting.hedges[:1])
    # A doubtful reading of the formula is borne out if one small edit makes the step follow.
    yield from (_Weighed(0.9, it) for it in situation.caveats[:1])
    yield from (
        _Weighed(0.9, f"`{name}` is read but not interpreted") for name in situation.uninterpreted[:1]
    )
    for x in _unexplained(failure.selection)[:1]:
        yield _Weighed(0.9, f"nothing that was read says what `{x}` is")
    given = {x for it in situation.known if it.source.standing is Standing.GIVEN for x in it.formula.free}
    functions = [x for x in variables(situation.statement) if x.sort.kind == "function" and x not in given]
    yield from (_Weighed(0.1, f"nothing that is given says what `{x}` is") for x in functions[:1])
    if failure.is_excused:
        yield _Weighed(3, "it holds wherever an earlier line was seen to hold")
    if failure.needs_a_sign:
        yield _Weighed(1.2, "it was not seen to fail where its numbers are positive")
    unread = doubts_about(setting, replace(situation, unread=_unread(setting, situation)))
    yield from (_Weighed(0.15, it, is_of_unread_text=True) for it in unread[len(setting.hedges) :][:2])


def _unread(setting: StepSetting, situation: Situation) -> list[Premise]:
    """What a proof goes on to say seldom makes an identity true."""
    blocks = setting.moment.blocks if situation.statement.op == "eq" else ()
    return [it for it in situation.unread if not (it.block in blocks and it.at.line > setting.goal.at.line)]


def _needs_a_fact(selection: Selection) -> bool:
    return selection.situation.statement.op != "eq" and not is_self_contained(selection.claim.statement)


def _unrelated(selection: Selection) -> list[Term]:
    """The symbols of one side only, which need a definition or a fact that no chosen given supplies."""
    statement = selection.claim.statement
    if statement.op not in RELATIONS or not (statement.op == "eq" or _needs_a_fact(selection)):
        return []
    givens = (it for it in selection.chosen if it.known and not (it.steps or it.defines))
    related = {x for it in givens if not is_bound(it.formula) for x in selection.unfolded(it.formula).free}
    left, right = (side.free for side in statement.args)
    return [x for x in variables(statement) if x in (left ^ right) - related and not x.is_integer]


def _is_about_numbers(selection: Selection) -> bool:
    """Vectors and functions have properties that go unsaid, but not if both sides only carry them along."""
    is_carried = len({frozenset(_pieces_of(side)) for side in selection.situation.statement.args}) == 1
    return is_carried or all(x.sort.is_scalar for x in selection.claim.statement.free)


def _pieces_of(term: Term) -> Iterator[Term]:
    """Its largest parts that are more than arithmetic on plain numbers."""
    parts = () if term.op == "index" else parts_of(term)
    if term.shape or term.bound or term.op == "apply" or any(it.shape for it in parts):
        yield term
    else:
        yield from (piece for it in parts for piece in _pieces_of(it))


def _is_accounted_for(selection: Selection) -> bool:
    """The givens speak of each of its unknowns, and one of them relates some."""
    statement = selection.claim.statement
    said = (it for it in selection.chosen if it.known and it.is_certain and not (it.steps or it.defines))
    givens = [selection.unfolded(it.formula) for it in said]
    is_related = any(len(it.free & statement.free) > 1 for it in givens if it.op != "eq")
    return is_related and statement.free <= {x for it in givens for x in it.free}


def _may_define(selection: Selection) -> bool:
    """One side is a lone quantity that no premise speaks of."""
    claim = selection.claim
    spoken = frozenset().union(*map(atoms_of, claim.hypotheses))
    return any(it.op in ("var", *UNKNOWNS) and str(it) not in spoken for it in claim.statement.args)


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
    sizes |= {x for it in subterms(statement) if it.op == "index" for x in it.args[1].free if x.is_integer}
    lonely = [x for x in variables(statement) if (x in left) != (x in right) and x not in related | sizes]
    return (
        lonely
        if left and right and left - right and right - left
        else [x for x in lonely if not x.is_integer and not any(x in it.free for it in said)]
    )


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
