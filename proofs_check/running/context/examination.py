"""A step is proved from the text's premises, or shown to fail at a point that meets them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Flag, auto
from functools import partial

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import hidden_in_statement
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
from proofs_check.running.context.derivation.search import derived
from proofs_check.running.context.easier import easier_forms
from proofs_check.running.context.leads import NO_STRANGER, Lead, doubts_about, missing_fact, weighed
from proofs_check.running.context.means.examination import examine_means
from proofs_check.running.context.offers import broken_at, offers_for
from proofs_check.running.context.selection import Offer, Selection, first_selection, usual_bounds
from proofs_check.running.disproofs import Disprover, is_limiting
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.wording import of_dossier
from proofs_check.terms.tree import Term, subterms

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
    if complaint := situation.conflict or hidden_in_statement(situation.statement, _ties(setting, situation)):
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
        if result.status in _VERIFIED or result.status.is_defect or (share == 1 and not result.witness):
            return result
    leans_on: tuple[str, ...] = ()
    if not (doubts or (claim.caveats and not setting.is_reread)):
        defect, leans_on = _defect(alone, cited, situation, budget.share(0.5), plainly)
        if defect is not None:
            return defect
    result = _from_the_text(alone, setting, situation, cited, budget, plainly)
    return replace(
        result,
        leans_on=tuple(dict.fromkeys((*result.leans_on, *leans_on * (result.status not in _VERIFIED)))),
    )


def _ties(setting: StepSetting, situation: Situation) -> list[Term]:
    """The premises that may make one of the step's symbols a function of another."""
    return [
        known.formula
        for known in situation.known
        if known.is_cited
        or not (known.source.standing is Standing.LINE or known.source.is_foreign_to(setting.moment))
    ]


def _from_the_text(
    claim: Claim,
    setting: StepSetting,
    situation: Situation,
    cited: Sequence[Claim],
    budget: Budget,
    plainly: Examiner,
) -> Result:
    try:
        return examine_means(claim, setting, situation, budget, partial(_InContext, claim, setting))
    except InputError as error:
        return _without_context(claim, error, cited, budget, plainly)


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


def _seeker(selection: Selection) -> Seeker:
    return Seeker(selection.obligation.searched, where_defined=True)


class _Stop(Flag):
    """How things stood when no further premise was added."""

    FAILS = auto()
    #: There was no room or time for more.
    FULL = auto()
    OFFERS_LEFT = auto()


class _InContext:
    def __init__(self, claim: Claim, setting: StepSetting, situation: Situation, budget: Budget) -> None:
        self.setting, self.budget, self.prover = setting, budget, Prover()
        self.start = first_selection(claim, situation)
        self.allowed, self.ties = budget.left, _ties(setting, situation)
        self.selection = self.start
        #: A short turn ended the derivation, so a longer one is worth having.
        self.is_underived = False
        #: The premises under which no point was seen to fail.
        self.hopeful: list[Selection] = []
        #: The last point that failed, with the premises that it met, and the first such premises that
        #: left out nothing about the step's own symbols.
        self.failure: tuple[Selection, Refutation] | None = None
        self.nearest: Selection | None = None

    def result(self) -> Result:
        result = self.sought()
        is_hurried = self.budget.left <= self.allowed * _FOR_SLIPS or self.prover.timed_out
        is_hurried |= self.is_underived
        return replace(result, timed_out=is_hurried and result.status not in _VERIFIED)

    def sought(self) -> Result:
        """Premises are added while some point fails, the nearest first. Then a proof is sought."""
        if (proved := self.derived(self.budget.share(0.35, at_most=_FIRST_TRY))) is not None:
            return proved
        lead: Lead | None = None
        for most in _NOVELTIES:
            stop = self.narrowed(most)
            if isinstance(stop, Result):
                return stop
            is_last = most == _NOVELTIES[-1] or stop is not _Stop.FAILS
            if self.failure and (is_last or self.start.situation.statement.op == "eq"):
                thorough = is_last and not stop & _Stop.OFFERS_LEFT
                budget = self.budget.share(0.8)
                lead = weighed(self.setting, *self.failure, budget, nearest=self.nearest, thorough=thorough)
                if lead.suspicion and self.is_faithful(lead.selection):
                    return self.failed(lead)
            if is_last:
                break
        fails = isinstance(stop, _Stop) and _Stop.FAILS in stop
        # The first may lack a premise whose need a short search did not show.
        hopeful = list(dict.fromkeys(self.hopeful[:1] + self.hopeful[-1:])) * (not fails)
        classes = [(hopeful or [self.selection])[0].with_classes()] * bool(self.start.situation.classes)
        if (proved := self.derived(self.budget.share(0.5), thorough=True)) is not None:
            return proved
        for lean in (*classes, *hopeful):
            if (proved := self.proved(lean, self.budget.share(0.7))) is not None:
                return proved
        return self.failed(lead._replace(suspicion=0)) if lead and fails else self.undecided(self.selection)

    def derived(self, budget: Budget, *, thorough: bool = False) -> Result | None:
        selection = derived(self.start, budget, thorough=thorough)
        self.is_underived |= budget.spent and not thorough and self.allowed < 2 * _FIRST_TRY
        return self.proved(selection, budget) if selection else None

    def narrowed(self, most: float) -> Result | _Stop:
        """Adds premises of at most this novelty, until there is a proof or a reason to stop."""
        offer: Offer | None = None
        while True:
            self.selection = selection = self.selection.adding(offer) if offer else self.selection
            added = len(selection.chosen) - len(self.start.chosen)
            seeker = _seeker(selection)
            found = seeker.resume(self.budget.share(0.3, at_most=_GLANCE))
            seems_true = not found and (seeker.satisfiable or added <= _FEW)
            if seems_true:
                if (proved := self.hoped(selection)) is not None:
                    return proved
                found = self.second_glance(seeker, selection)
            if not found and self.failure and offer and offer.is_aside:
                # It proves nothing and stalls the search. A point that meets the givens meets it too.
                self.selection, found = self.failure[0].ignoring(offer), self.failure[1]
            if found:
                self.failure = self.selection, found
                offer = broken_at(self.selection, found.point, self.budget, most)
                if not self.nearest and (not offer or offer.novelty >= NO_STRANGER):
                    self.nearest = self.selection
            elif seeker.satisfiable or added <= _FEW:
                self.failure, offer = None, self.next_to_hope_on()
            is_late = self.budget.left <= self.allowed * _FOR_SLIPS
            is_full = added >= _MAX_ADDED or is_late or not (found or added <= _FEW)
            if is_full or not offer:
                signs = {_Stop.FAILS: found, _Stop.FULL: is_full, _Stop.OFFERS_LEFT: offer}
                return _Stop(sum(flag.value for flag, present in signs.items() if present))

    def next_to_hope_on(self) -> Offer | None:
        """No point fails and no proof was found, so a short search may have missed a need."""
        offers = offers_for(self.selection) if len(self.hopeful) < 3 else ()
        return next((it for it in offers if it.novelty <= _NOVELTIES[0] and it.is_certain), None)

    def is_faithful(self, selection: Selection) -> bool:
        """No premise in it has a binder that hides a dependence."""
        premises = (offer.known.formula for offer in selection.chosen if offer.known)
        return not any(hidden_in_statement(it, self.ties) for it in premises if it.op != "forall")

    def hoped(self, selection: Selection) -> Result | None:
        """A first try at a proof, from the certain premises that seem to be needed."""
        lean = self.pruned(selection.keeping(it for it in selection.chosen if it.is_certain))
        is_doubtful = not all(it.is_certain for it in selection.chosen)
        if any(set(lean.chosen) == set(it.chosen) for it in self.hopeful) or (
            is_doubtful and self.fails_at_a_glance(lean)
        ):
            return None
        self.hopeful.append(lean)
        return self.proved(lean, self.budget.share(0.35, at_most=_FIRST_TRY))

    def fails_at_a_glance(self, selection: Selection, seconds: float = _GLANCE) -> bool:
        return _seeker(selection).refutes(self.budget.share(0.3, at_most=seconds))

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
            if not offer.defines and not self.fails_at_a_glance(fewer, _GLANCE / 2):
                selection = fewer
        return selection

    def theorem_of(self, selection: Selection, budget: Budget) -> tuple[Claim, Theorem] | None:
        forms = list(easier_forms(selection.claim))
        for claim in forms:
            owed, is_last = obligation_of(claim, ()), claim is forms[-1]
            if not is_last and Seeker(owed.searched).refutes(budget.share(0.1, at_most=0.02)):
                continue
            if theorem := self.prover.prove(owed.holds, budget.share(1 if is_last else 0.6)):
                return claim, theorem
        return None

    def proved(self, selection: Selection, budget: Budget) -> Result | None:
        selection = selection if selection.derived else selection.without_strangers()
        found = (
            (selection.derived or self.theorem_of(selection, budget)) if self.is_faithful(selection) else None
        )
        if found is None:
            return None
        fewer = selection if selection.derived else self.needed(selection)
        if fewer is not selection and (shorter := self.theorem_of(fewer, Budget(0.2))):
            selection, found = fewer, shorter
        claim, theorems = found[0], {"holds": found[1]}
        seeker = _seeker(selection)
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
            is_needed = offer.formula.free & fewer.variables and Seeker(fewer.obligation.searched).refutes(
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
