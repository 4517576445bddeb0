"""Which premises a step needs: each is added once a failing point shows that it is missing."""

from __future__ import annotations

from dataclasses import replace
from enum import Flag, auto

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.refutation import Refutation
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.context.situation import Situation
from proofs_check.results import Result
from proofs_check.running.attempts import Seeker
from proofs_check.running.context.conclusions import Concluder, seeker_for
from proofs_check.running.context.derivation.search import derived
from proofs_check.running.context.leads import NO_STRANGER, Lead, weighed
from proofs_check.running.context.offers import broken_at, offers_for
from proofs_check.running.context.rounds import VERIFIED
from proofs_check.running.context.selection import Offer, Selection, first_selection
from proofs_check.running.disproofs import Disprover, is_limiting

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


class _Stop(Flag):
    """How things stood when no further premise was added."""

    FAILS = auto()
    #: There was no room or time for more.
    FULL = auto()
    OFFERS_LEFT = auto()


class Inquiry:
    def __init__(self, claim: Claim, setting: StepSetting, situation: Situation, budget: Budget) -> None:
        self.setting, self.budget, self.allowed = setting, budget, budget.left
        self.start = first_selection(claim, situation)
        self.concluder = Concluder(setting, situation, self.start)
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
        is_hurried = self.budget.left <= self.allowed * _FOR_SLIPS or self.concluder.prover.timed_out
        is_hurried |= self.is_underived
        return replace(result, timed_out=is_hurried and result.status not in VERIFIED)

    def sought(self) -> Result:
        """Premises are added while some point fails, the nearest first. Then a proof is sought."""
        if (proved := self.derived(self.budget.share(0.35, at_most=_FIRST_TRY))) is not None:
            return proved
        lead: Lead | None = None
        for most in _NOVELTIES:
            outcome = self.narrowed(most)
            if isinstance(outcome, Result):
                return outcome
            stop = outcome
            is_last = most == _NOVELTIES[-1] or stop is not _Stop.FAILS
            if self.failure and (is_last or self.start.situation.statement.op == "eq"):
                thorough = is_last and not stop & _Stop.OFFERS_LEFT
                budget = self.budget.share(0.8)
                lead = weighed(self.setting, *self.failure, budget, nearest=self.nearest, thorough=thorough)
                if lead.is_strong and self.concluder.is_faithful(lead.selection):
                    return self.concluder.failed(lead)
            if is_last:
                break
        fails = _Stop.FAILS in stop
        # The first may lack a premise whose need a short search did not show.
        hopeful = list(dict.fromkeys(self.hopeful[:1] + self.hopeful[-1:])) * (not fails)
        classes = [(hopeful or [self.selection])[0].with_classes()] * bool(self.start.situation.classes)
        if (proved := self.derived(self.budget.share(0.5), thorough=True)) is not None:
            return proved
        for lean in (*classes, *hopeful):
            if (proved := self.concluder.proved(lean, self.budget.share(0.7))) is not None:
                return proved
        if not (lead and fails):
            return self.concluder.undecided(self.selection)
        is_faithful = self.concluder.is_faithful(lead.selection)
        return self.concluder.failed(lead if is_faithful else lead._replace(suspicion=0))

    def derived(self, budget: Budget, *, thorough: bool = False) -> Result | None:
        selection = derived(self.start, budget, thorough=thorough)
        self.is_underived |= budget.spent and not thorough and self.allowed < 2 * _FIRST_TRY
        return self.concluder.proved(selection, budget) if selection else None

    def narrowed(self, most: float) -> Result | _Stop:
        """Adds premises of at most this novelty, until there is a proof or a reason to stop."""
        offer: Offer | None = None
        while True:
            self.selection = selection = self.selection.adding(offer) if offer else self.selection
            added = len(selection.chosen) - len(self.start.chosen)
            seeker = seeker_for(selection)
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
