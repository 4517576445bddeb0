"""From a choice of premises to a result: a proof and its checks, a failing point, or neither."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import hidden_in_statement
from proofs_check.core.check import Theorem
from proofs_check.core.obligation import obligation_of
from proofs_check.core.witness import explained
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
from proofs_check.errors import InternalError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.setting import StepSetting, use_of
from proofs_check.manuscript.context.situation import Situation
from proofs_check.results import Result
from proofs_check.running.attempts import Prover, Seeker
from proofs_check.running.context.easier import easier_forms
from proofs_check.running.context.leads import Lead, missing_fact
from proofs_check.running.context.rounds import VERIFIED
from proofs_check.running.context.selection import Offer, Selection
from proofs_check.running.context.witnesses import seeker_for
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.wording import of_dossier
from proofs_check.terms.tree import Term, subterms


@lru_cache(maxsize=4)
def ties_in(setting: StepSetting, situation: Situation) -> list[Term]:
    """The premises that may make one of the step's symbols a function of another."""
    return [
        known.formula
        for known in situation.known
        if known.is_cited
        or not (known.source.standing is Standing.LINE or known.source.is_foreign_to(setting.moment))
    ]


class Concluder:
    def __init__(self, setting: StepSetting, situation: Situation, start: Selection) -> None:
        self.setting, self.start, self.ties, self.prover = (
            setting,
            start,
            ties_in(setting, situation),
            Prover(),
        )

    def is_faithful(self, selection: Selection) -> bool:
        """No premise in it has a binder that hides a dependence."""
        premises = (offer.known.formula for offer in selection.chosen if offer.known)
        return not any(hidden_in_statement(it, self.ties) for it in premises if it.op != "forall")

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
        seeker = seeker_for(selection)
        if seeker.gather(1, Budget(0.15)):
            if not selection.derived:
                raise InternalError("it has a proof, and yet fails at a point that meets its premises")
            # The rules of a derivation are not the core's, so the point has the last word.
            self.prover.faults.append("a derivation was overruled by a point at which the step fails")
            return None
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
            # A step that has no value anywhere, as with an index past its end, holds wherever it has one.
            has_value = seeker.satisfiable and claim.statement is selection.claim.statement
            if not has_value and Seeker(selection.obligation.stated).gather(1, Budget(0.1)):
                return None
        rechecked = recheck_proved(seeker.sequent, seeker.points[:2], Budget(0.1))
        result = of_dossier(
            claim,
            (),
            AnnotatedDossier(theorems=theorems, satisfiable=seeker.satisfiable, rechecked=rechecked),
        )
        return self.placed(result, selection, selection.chosen) if result.status in VERIFIED else None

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
