"""Which premises a step needs: each is added once a failing point shows that it is missing."""

from __future__ import annotations

from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.refutation import Refutation
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Situation
from proofs_check.results import Result
from proofs_check.running.attempts import Seeker
from proofs_check.running.context.conclusions import Concluder
from proofs_check.running.context.derivation.arrays.definitions import with_closed_forms
from proofs_check.running.context.derivation.search import derived
from proofs_check.running.context.leads import Lead, weighed
from proofs_check.running.context.offers import broken_at, offers_for
from proofs_check.running.context.rounds import VERIFIED
from proofs_check.running.context.selection import Offer, Selection, first_selection
from proofs_check.running.context.slips import NEAR
from proofs_check.running.context.witnesses import (
    NOVELTIES,
    Failure,
    despite,
    pursued,
    saw_it_hold,
    seeker_for,
)
from proofs_check.running.disproofs import Disprover, is_limiting

# Processor seconds.
_GLANCE = 0.05
_SECOND_GLANCE = 0.15
_FIRST_TRY = 0.7
#: The share of the time that is kept for telling a slip from missing context.
_FOR_SLIPS = 0.35
_MAX_ADDED = 12
#: Under more premises than this, that the search finds no point at all says nothing.
_FEW = 6


class Inquiry:
    def __init__(self, claim: Claim, setting: StepSetting, situation: Situation, budget: Budget) -> None:
        self.setting, self.budget, self.allowed = setting, budget, budget.left
        self.start = with_closed_forms(first_selection(claim, situation), budget)
        self.concluder = Concluder(setting, situation, self.start)
        self.selection = self.start
        #: A short turn ended the derivation, so a longer one is worth having.
        self.is_underived = False
        #: The premises under which no point was seen to fail.
        self.hopeful: list[Selection] = []
        #: The last point that failed, unless the step was then seen to hold under a further premise.
        self.failure: Failure | None = None
        self.nearest: Failure | None = None

    def result(self) -> Result:
        result = self.sought()
        is_hurried = self.budget.left <= self.allowed * _FOR_SLIPS or self.concluder.prover.timed_out
        is_hurried |= self.is_underived
        return replace(result, timed_out=is_hurried and result.status not in VERIFIED)

    def sought(self) -> Result:
        """Premises are added while some point fails, the nearest first. Then a proof is sought."""
        if (proved := self.derived(self.budget.share(0.35, at_most=_FIRST_TRY))) is not None:
            return proved
        lead: Lead | None = None
        for most in NOVELTIES:
            if (proved := self.narrowed(most)) is not None:
                return proved
            if not (self.failure and self.fails):
                break
            is_last = most == NOVELTIES[-1] or self.failure.is_thorough or self.is_full
            if is_last or self.start.situation.statement.op == "eq":
                lead = self.weighed(self.failure)
                if lead.is_strong and self.concluder.is_faithful(lead.selection):
                    return self.concluder.failed(lead)
            if is_last:
                break
        if (proved := self.proved_at_last()) is not None:
            return proved
        if not self.fails:
            failure = self.failure and pursued(self.failure, self.budget.share(0.4))
            lead = failure and self.weighed(failure)
        if lead and not self.concluder.is_faithful(lead.selection):
            lead = lead._replace(suspicion=0)
        if lead and (self.fails or lead.suspicion):
            return self.concluder.failed(lead)
        return self.concluder.undecided(self.selection)

    @property
    def fails(self) -> bool:
        """Under all the premises that were added. Otherwise it holds, or the search has stalled."""
        return self.failure is not None and self.failure.selection is self.selection

    @property
    def added(self) -> int:
        return len(self.selection.chosen) - len(self.start.chosen)

    @property
    def is_full(self) -> bool:
        """There is no room or time for a further premise."""
        return self.added >= _MAX_ADDED or self.budget.left <= self.allowed * _FOR_SLIPS

    def weighed(self, failure: Failure) -> Lead:
        """One slow search can use up the time that was kept for this, which then runs over."""
        return weighed(
            self.setting, failure, Budget(max(0.8 * self.budget.left, self.allowed * _FOR_SLIPS / 2))
        )

    def proved_at_last(self) -> Result | None:
        # The first may lack a premise whose need a short search did not show.
        hopeful = list(dict.fromkeys(self.hopeful[:1] + self.hopeful[-1:])) * (not self.fails)
        classes = [(hopeful or [self.selection])[0].with_classes()] * bool(self.start.situation.classes)
        if (proved := self.derived(self.budget.share(0.5), thorough=True)) is not None:
            return proved
        for lean in (*classes, *hopeful):
            if (proved := self.concluder.proved(lean, self.budget.share(0.7))) is not None:
                return proved
        return None

    def derived(self, budget: Budget, *, thorough: bool = False) -> Result | None:
        selection = derived(self.start, budget, thorough=thorough)
        self.is_underived |= budget.spent and not thorough and self.allowed < 2 * _FIRST_TRY
        return self.concluder.proved(selection, budget) if selection else None

    def narrowed(self, most: float) -> Result | None:
        """Adds premises of at most this novelty, until there is a proof or a reason to stop."""
        offer: Offer | None = None
        while True:
            last = self.failure if self.fails else None
            self.selection = selection = self.selection.adding(offer) if offer else self.selection
            seeker = seeker_for(selection)
            found = seeker.resume(self.budget.share(0.3, at_most=_GLANCE))
            if not found and (seeker.satisfiable or self.added <= _FEW):
                if (proved := self.hoped(selection)) is not None:
                    return proved
                found = self.second_glance(seeker, selection)
            if not found and last and offer:
                self.failure = despite(last, offer, seeker)
                if self.failure and offer.is_aside:
                    # It proves nothing and stalls the search.
                    self.selection, found = self.failure.selection, last.refutation
            elif not found and saw_it_hold(seeker):
                self.failure = None
            if found:
                offer = self.failed(found, most)
            else:
                offer = self.next_to_hope_on() if self.added <= _FEW else None
            if self.is_full or not offer:
                return None

    def failed(self, found: Refutation, most: float) -> Offer | None:
        """Notes the failure, and gives the premise to add next."""
        offer = broken_at(self.selection, found.point, self.budget, most)
        is_thorough = not (offer or broken_at(self.selection, found.point, self.budget, NOVELTIES[-1]))
        is_excused = bool(self.failure and self.failure.is_excused)
        self.failure = Failure(self.selection, found, is_thorough, is_excused, nearest=self.nearest)
        if not self.nearest and offer and offer.novelty >= NEAR:
            self.nearest = self.failure
        return offer

    def next_to_hope_on(self) -> Offer | None:
        """No point fails and no proof was found, so a short search may have missed a need."""
        offers = offers_for(self.selection) if len(self.hopeful) < 3 else ()
        return next((it for it in offers if it.novelty <= NOVELTIES[0] and it.is_certain), None)

    def hoped(self, selection: Selection) -> Result | None:
        """A first try at a proof, from the certain premises that seem to be needed."""
        lean = self.pruned(selection.keeping(it for it in selection.chosen if it.is_certain))
        is_doubtful = not all(it.is_certain for it in selection.chosen)
        if any(set(lean.chosen) == set(it.chosen) for it in self.hopeful) or (
            is_doubtful and self.fails_at_a_glance(lean)
        ):
            return None
        self.hopeful.append(lean)
        return self.concluder.proved(lean, self.budget.share(0.35, at_most=_FIRST_TRY))

    def fails_at_a_glance(self, selection: Selection, seconds: float = _GLANCE) -> bool:
        return seeker_for(selection).refutes(self.budget.share(0.3, at_most=seconds))

    def second_glance(self, seeker: Seeker, selection: Selection) -> Refutation | None:
        found = seeker.resume(self.budget.share(0.3, at_most=_SECOND_GLANCE))
        if found or not is_limiting(seeker.sequent.goal):
            return found
        disprover = Disprover(selection.obligation.stated, self.concluder.prover)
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
