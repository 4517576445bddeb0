"""A step is proved from the text's premises, or shown to fail at a point that meets them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import hidden_dependence
from proofs_check.core.check import Theorem
from proofs_check.core.obligation import obligation_of
from proofs_check.core.refutation import Refutation
from proofs_check.core.witness import explained
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
from proofs_check.errors import InputError, InternalError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.setting import StepSetting, use_of
from proofs_check.manuscript.context.situation import Situation, situation_of
from proofs_check.results import Result, Status
from proofs_check.running.attempts import Prover, Seeker
from proofs_check.running.context.easier import easier_forms
from proofs_check.running.context.leads import NO_STRANGER, Lead, doubts_about, missing_fact, weighed
from proofs_check.running.context.offers import broken_at, offers_for
from proofs_check.running.context.selection import Offer, Selection, first_selection, usual_bounds
from proofs_check.running.disproofs import Disprover, is_limiting
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.wording import of_dossier
from proofs_check.terms.tree import subterms

Examiner = Callable[[Claim, Sequence[Claim], Budget], Result]

# Processor seconds.
_GLANCE = 0.05
_SECOND_GLANCE = 0.15
_FIRST_TRY = 0.7
#: The share of the time that is kept for telling a slip from missing context.
_FOR_SLIPS = 0.3
_MAX_ADDED = 12
#: Under more premises than this, that the search finds no point at all says nothing.
_FEW = 6
#: The premises that speak of little else than the step does are tried first, and then the others.
_NOVELTIES = (1.45, 2.9)
_VERIFIED = (Status.PROVED, Status.CONDITIONAL)


def examine_in_context(claim: Claim, cited: Sequence[Claim], budget: Budget, plainly: Examiner) -> Result:
    """`plainly` examines a claim that has no context."""
    setting = claim.context
    assert isinstance(setting, StepSetting)
    alone = replace(claim, context=None)
    try:
        situation = situation_of(setting)
    except InputError as error:
        return _without_context(alone, error, cited, budget, plainly)
    givens = [
        known.formula
        for known in situation.known
        if known.is_cited or known.source.standing is not Standing.LINE
    ]
    if complaint := situation.conflict or hidden_dependence([situation.statement], givens):
        return plainly(replace(alone, ambiguous=complaint), cited, budget)
    doubts = doubts_about(setting, situation, is_annotated=not claim.supposed)
    doubts += (f"line {it.at.line} was not understood: {it.text}" for it in setting.descriptions)
    is_same = not (setting.is_reread or setting.masked) and not situation.is_reread
    if not claim.supposed and is_same:
        has_text = any(not known.source.is_annotation for known in situation.known)
        counts = usual_bounds(situation, counts_only=True)
        caveats = (*doubts, *["the text says more of its symbols"] * bool(has_text or counts))
        share = 0.35 if has_text or counts else 1
        result = plainly(replace(alone, caveats=(*claim.caveats, *caveats)), cited, budget.share(share))
        if result.status in _VERIFIED or result.status.is_defect or (share == 1 and not result.witness):
            return result
    leans_on: tuple[str, ...] = ()
    if not (claim.supposed or doubts or (claim.caveats and not setting.is_reread)):
        defect, leans_on = _defect(alone, cited, situation, budget.share(0.5), plainly)
        if defect is not None:
            return defect
    try:
        result = _InContext(alone, setting, situation, budget).result()
    except InputError as error:
        return _without_context(alone, error, cited, budget, plainly)
    return replace(
        result,
        leans_on=tuple(dict.fromkeys((*result.leans_on, *leans_on * (result.status not in _VERIFIED)))),
    )


def _without_context(
    claim: Claim, error: InputError, cited: Sequence[Claim], budget: Budget, plainly: Examiner
) -> Result:
    caveats = (*claim.caveats, f"its context could not be read: {error}")
    return plainly(replace(claim, caveats=caveats), cited, budget)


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


class _InContext:
    def __init__(self, claim: Claim, setting: StepSetting, situation: Situation, budget: Budget) -> None:
        self.setting, self.budget, self.prover = setting, budget, Prover()
        self.start = first_selection(claim, situation)
        #: The premises under which no point was seen to fail.
        self.hopeful: list[Selection] = []

    def result(self) -> Result:
        """Premises are added while some point fails, the nearest first. Then a proof is sought."""
        selection, budget = self.start, self.budget
        kept = budget.left * _FOR_SLIPS
        lead: Lead | None = None
        nearest: Selection | None = None
        failure: tuple[Selection, Refutation] | None = None
        for most in _NOVELTIES:
            offer, is_full = None, False
            while not is_full:
                selection = selection.adding(offer) if offer else selection
                added = len(selection.chosen) - len(self.start.chosen)
                seeker = Seeker(selection.obligation.searched, where_defined=True)
                found = seeker.resume(budget.share(0.3, at_most=_GLANCE))
                if not found and (seeker.satisfiable or added <= _FEW):
                    if (proved := self.hoped(selection)) is not None:
                        return proved
                    found = self.second_glance(seeker, selection)
                if not found and failure and offer and offer.is_aside:
                    # It proves nothing and stalls the search. A point that meets the givens meets it too.
                    selection, found = failure[0].ignoring(offer), failure[1]
                if found:
                    failure, offer = (selection, found), broken_at(selection, found.point, budget, most)
                    if not nearest and (not offer or offer.novelty >= NO_STRANGER):
                        nearest = selection
                elif seeker.satisfiable or added <= _FEW:
                    fresh = (
                        it for it in offers_for(selection) if it.novelty <= _NOVELTIES[0] and it.is_certain
                    )
                    failure, offer = None, next(fresh, None) if len(self.hopeful) < 3 else None
                is_full = added >= _MAX_ADDED or budget.left <= kept or not (found or added <= _FEW)
                if offer is None:
                    break
            is_last = most == _NOVELTIES[-1] or is_full or not found
            if failure and (is_last or selection.situation.statement.op == "eq"):
                thorough = is_last and not offer
                lead = weighed(self.setting, *failure, budget.share(0.8), nearest=nearest, thorough=thorough)
                if lead.suspicion:
                    return self.failed(lead)
            if is_last:
                break
        # The first may lack a premise whose need a short search did not show.
        hopeful = list(dict.fromkeys(self.hopeful[:1] + self.hopeful[-1:])) * (not found)
        classes = [(hopeful or [selection])[0].with_classes()] * bool(self.start.situation.classes)
        for lean in (*classes, *hopeful):
            if (proved := self.proved(lean, budget.share(0.7))) is not None:
                return proved
        return self.failed(lead) if lead and found else self.undecided(selection)

    def hoped(self, selection: Selection) -> Result | None:
        """A first try at a proof, from the certain premises that seem to be needed."""
        lean = self.pruned(selection.keeping(it for it in selection.chosen if it.is_certain))
        is_doubtful = not all(it.is_certain for it in selection.chosen)
        if any(set(lean.chosen) == set(it.chosen) for it in self.hopeful) or (
            is_doubtful and self.glance(lean)
        ):
            return None
        self.hopeful.append(lean)
        return self.proved(lean, self.budget.share(0.35, at_most=_FIRST_TRY))

    def glance(self, selection: Selection, seconds: float = _GLANCE) -> Refutation | None:
        return Seeker(selection.obligation.searched, where_defined=True).resume(
            self.budget.share(0.3, at_most=seconds)
        )

    def second_glance(self, seeker: Seeker, selection: Selection) -> Refutation | None:
        found = seeker.resume(self.budget.share(0.3, at_most=_SECOND_GLANCE))
        if found or not is_limiting(seeker.sequent.goal):
            return found
        disprover = Disprover(selection.obligation.stated, self.prover)
        found = disprover.by_closed_forms(self.budget.share(0.4)) or disprover.by_samples(
            self.budget.share(0.5)
        )
        return None if found and found.undefined else found

    def pruned(self, selection: Selection) -> Selection:
        """Without each added premise, but the last, whose absence leaves no failing point either."""
        for offer in [it for it in selection.chosen[:-1] if it not in self.start.chosen][::-1]:
            fewer = selection.keeping(other for other in selection.chosen if other is not offer)
            if not offer.defines and not self.glance(fewer, _GLANCE / 2):
                selection = fewer
        return selection

    def theorem_of(self, selection: Selection, budget: Budget) -> tuple[Claim, Theorem] | None:
        forms = list(easier_forms(selection.claim))
        for claim in forms:
            owed, is_last = obligation_of(claim, ()), claim is forms[-1]
            if not is_last and Seeker(owed.searched).resume(budget.share(0.1, at_most=0.02)):
                continue
            if theorem := self.prover.prove(owed.holds, budget.share(1 if is_last else 0.6)):
                return claim, theorem
        return None

    def proved(self, selection: Selection, budget: Budget) -> Result | None:
        selection = selection.without_strangers()
        found = self.theorem_of(selection, budget)
        if found is None:
            return None
        fewer = self.needed(selection)
        if fewer is not selection and (shorter := self.theorem_of(fewer, Budget(0.2))):
            selection, found = fewer, shorter
        claim, theorems = found[0], {"holds": found[1]}
        seeker = Seeker(selection.obligation.searched, where_defined=True)
        if seeker.gather(1, Budget(0.15)):
            raise InternalError("it has a proof from its premises, and yet fails at a point that meets them")
        if not seeker.satisfiable:
            # Premises that contradict each other prove nothing, and a wrong line can make them so.
            owed = obligation_of(claim, ())
            seeker = Seeker(owed.searched, where_defined=True)
            seeker.gather(1, Budget(0.2))
            has_lines = any(offer.steps for offer in selection.chosen)
            if not seeker.satisfiable and (has_lines or self.prover.prove(owed.vacuous, Budget(0.25))):
                return None
            defined = None if seeker.satisfiable else self.prover.prove(owed.defined, Budget(0.2))
            theorems |= {"defined": defined} if defined else {}
        rechecked = recheck_proved(seeker.sequent, seeker.points[:2], Budget(0.1))
        result = of_dossier(
            claim,
            (),
            AnnotatedDossier(theorems=theorems, satisfiable=seeker.satisfiable, rechecked=rechecked),
        )
        return self.placed(result, selection, selection.chosen) if result.status in _VERIFIED else None

    def needed(self, selection: Selection) -> Selection:
        """Without each bound whose absence lets no point fail."""
        premises = (offer.known.formula for offer in selection.chosen if offer.known)
        guarded = {x for part in subterms(*premises) if part.op == "implies" for x in part.args[0].free}
        # One that met a premise's condition is no longer seen to be needed.
        bounds = (it for it in self.start.chosen if guarded.isdisjoint(it.formula.free))
        for offer in [offer for offer in bounds if offer in selection.chosen]:
            fewer = selection.keeping(other for other in selection.chosen if other is not offer)
            is_needed = offer.formula.free & fewer.variables and Seeker(fewer.obligation.searched).resume(
                Budget(0.01)
            )
            selection = selection if is_needed else fewer
        return selection

    def failed(self, lead: Lead) -> Result:
        selection, found = lead.selection, lead.refutation
        opaque = () if lead.suspicion else selection.claim.uninterpreted
        claim = replace(selection.claim, uninterpreted=opaque, caveats=(lead.reason,))
        dossier = AnnotatedDossier(
            refutation=found, witness=explained(found), confirmation=confirm_witness(found)
        )
        result = self.placed(of_dossier(claim, (), dossier), selection, ())
        lines = tuple(step for offer in selection.chosen for step in offer.steps)
        suspicion = lead.suspicion * bool(dossier.confirmation)
        needs = "" if suspicion else missing_fact(selection.situation.statement)
        return replace(
            result, suspicion=suspicion, slip=lead.slip, needs=needs, leans_on=() if suspicion else lines
        )

    def undecided(self, selection: Selection) -> Result:
        dossier = AnnotatedDossier(
            proof_timed_out=self.prover.timed_out, faults=tuple(self.prover.faults), satisfiable=True
        )
        result = self.placed(of_dossier(selection.claim, (), dossier), selection, ())
        lines = tuple(step for offer in selection.chosen for step in offer.steps)
        reason = "no proof was found from the premises that were read, and no point at which it fails"
        return replace(
            result, reason=reason, needs=missing_fact(selection.situation.statement), leans_on=lines
        )

    def placed(self, result: Result, selection: Selection, used: Sequence[Offer]) -> Result:
        uses = sorted({use_of(offer.known.source) for offer in used if offer.known})
        steps = tuple(dict.fromkeys(step for offer in used for step in offer.steps))
        statement = str(selection.situation.statement)
        return replace(result, statement=statement, uses=tuple(use._asdict() for use in uses), leans_on=steps)
