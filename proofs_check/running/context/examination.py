"""A step is proved from the text's premises, or shown to fail at a point that meets them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import hidden_in_statement
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.setting import StepSetting, use_of
from proofs_check.manuscript.context.situation import Situation, situation_of
from proofs_check.results import Result, Status
from proofs_check.running.context.calculus.dependence import at_one_index, unstated_dependence
from proofs_check.running.context.calculus.examination import examine_with_calculus
from proofs_check.running.context.conclusions import ties_in
from proofs_check.running.context.inquiry import Inquiry
from proofs_check.running.context.leads import doubts_about, weighed_by_operands
from proofs_check.running.context.means.examination import examine_means
from proofs_check.running.context.rounds import VERIFIED
from proofs_check.running.context.selection import usual_bounds

#: Processor seconds. A step with such operators has mostly used up its turn in vain.
_FOR_OPERANDS = 0.25

Examiner = Callable[[Claim, Sequence[Claim], Budget], Result]


def examine_in_context(claim: Claim, cited: Sequence[Claim], budget: Budget, plainly: Examiner) -> Result:
    """`plainly` examines a claim that has no context."""
    setting = claim.context
    assert isinstance(setting, StepSetting)
    result = _examined(claim, setting, cited, budget, plainly)
    if result.status is not Status.CONDITIONAL or not setting.ranges:
        return result
    narrowed, alone = replace(setting, is_narrowed=True), replace(claim, context=None)
    timed_out = False
    with suppress(InputError):
        other = _from_the_text(
            alone, narrowed, at_one_index(narrowed, situation_of(narrowed)), cited, budget, plainly
        )
        if other.status in VERIFIED:
            return result
        timed_out = other.timed_out
    doubt = f"an extremum over `{min(setting.ranges)}` may be meant within the bounds that the text gives it"
    return replace(plainly(replace(alone, ambiguous=doubt), cited, budget), timed_out=timed_out)


def _examined(
    claim: Claim, setting: StepSetting, cited: Sequence[Claim], budget: Budget, plainly: Examiner
) -> Result:
    alone = replace(claim, context=None)
    try:
        situation = at_one_index(setting, situation_of(setting))
    except InputError as error:
        return _without_context(alone, error, cited, budget, plainly)
    complaint = situation.conflict or hidden_in_statement(situation.statement, ties_in(setting, situation))
    if complaint := complaint or unstated_dependence(setting, situation):
        return plainly(replace(alone, ambiguous=complaint), cited, budget)
    if claim.supposed:
        return _from_the_text(alone, setting, situation, cited, budget, plainly)
    doubts = doubts_about(setting, situation, is_annotated=True)
    doubts += (f"line {it.at.line} was not understood: {it.text}" for it in setting.descriptions)
    if not (setting.is_reread or setting.masked or situation.is_reread):
        has_text = any(not known.source.is_annotation for known in situation.known)
        counts = usual_bounds(situation, counts_only=True)
        caveats = (*doubts, *["the text says more of its symbols"] * bool(has_text or counts))
        share = 0.35 if has_text or counts else 1
        result = plainly(replace(alone, caveats=(*claim.caveats, *caveats)), cited, budget.share(share))
        if result.status in VERIFIED or result.status.is_defect or (share == 1 and result.witness is None):
            return result
    leans_on: tuple[str, ...] = ()
    if not (doubts or (claim.caveats and not setting.is_reread)):
        defect, leans_on = _defect(alone, cited, situation, budget.share(0.5), plainly)
        if defect is not None:
            return defect
    result = _from_the_text(alone, setting, situation, cited, budget, plainly)
    return replace(
        result,
        leans_on=tuple(dict.fromkeys((*result.leans_on, *leans_on * (result.status not in VERIFIED)))),
    )


def _from_the_text(
    claim: Claim,
    setting: StepSetting,
    situation: Situation,
    cited: Sequence[Claim],
    budget: Budget,
    plainly: Examiner,
) -> Result:
    examiner = partial(examine_means, claim, setting, examiner=partial(Inquiry, claim, setting))
    try:
        result = examine_with_calculus(claim, setting, situation, budget, examiner)
    except InputError as error:
        return _without_context(claim, error, cited, budget, plainly)
    if result.status not in VERIFIED and not result.suspicion:
        time = Budget(min(max(budget.left, _FOR_OPERANDS), 3 * _FOR_OPERANDS))
        with suppress(InputError):
            lead = weighed_by_operands(setting, claim, situation, time)
            result = lead.without_witness(result) if lead and lead.suspicion else result
    # What the text only asserts is like a line that was not verified.
    sources = (it.source for it in situation.known if it.source.is_asserted)
    unchecked = (f"{it.text} in line {it.at.line}" for it in sources if use_of(it)._asdict() in result.uses)
    return replace(result, leans_on=tuple(dict.fromkeys((*result.leans_on, *unchecked))))


def _without_context(
    claim: Claim, error: InputError, cited: Sequence[Claim], budget: Budget, plainly: Examiner
) -> Result:
    reason = f"its context could not be read: {error}"
    # Without its context a mean would be a function of its operand's value, which it is not.
    ambiguous = claim.ambiguous or reason * bool(claim.uninterpreted)
    return plainly(replace(claim, caveats=(*claim.caveats, reason), ambiguous=ambiguous), cited, budget)


def _defect(
    claim: Claim, cited: Sequence[Claim], situation: Situation, budget: Budget, plainly: Examiner
) -> tuple[Result | None, tuple[str, ...]]:
    """A failure at a point that meets every premise; or else the lines that stand in the way of one."""
    lines = [known for known in situation.known if known.source.standing is Standing.LINE]
    givens = [known.formula for known in situation.known if known not in lines]
    hypotheses = (*givens, *usual_bounds(situation, counts_only=True))
    whole = replace(
        claim,
        statement=situation.statement,
        scope=situation.scope,
        provisos=(*claim.provisos, *situation.provisos),
        caveats=situation.caveats,
    )
    for extra in ((), *[[known.formula for known in lines]] * bool(lines)):
        narrowed = replace(whole, hypotheses=tuple(dict.fromkeys((*hypotheses, *extra))))
        result = plainly(narrowed, cited, budget.share(0.6))
        if not result.status.is_defect or result.status == Status.VACUOUS:
            return None, tuple(step for known in lines if extra for step in known.source.step.split())
    return result, ()
