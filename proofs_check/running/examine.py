"""Gathering a claim's own evidence, supposing that the lines it cites are true.

It depends on no other result, so all claims can be examined at once, and what is found can be saved.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import with_doubts
from proofs_check.core.check import Theorem
from proofs_check.core.domains import sufficient
from proofs_check.core.obligation import limits_of, obligation_of, under_provisos
from proofs_check.core.refutation import Refutation, refute
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.status import decide
from proofs_check.core.witness import explained
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
from proofs_check.errors import InputError, InternalError
from proofs_check.operators.convexity import FUNCTION_OPS
from proofs_check.provers.advice import Advice
from proofs_check.provers.impasse import Impasse, impasse
from proofs_check.provers.scalar.proved import evident, ranges_of
from proofs_check.provers.structured.goal import is_scalar
from proofs_check.results import Result
from proofs_check.running.attempts import Prover, Seeker
from proofs_check.running.disproofs import Disprover, is_limiting, speaks_of_all_indices
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.hints import advice_for
from proofs_check.running.instances import at_zero, beyond_evaluation
from proofs_check.running.wording import of_dossier, of_outcome
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE, TRUE, conjuncts, disjunction, negation
from proofs_check.verdict import Ground

# Processor seconds. Most false claims fail within a glance, and most true ones are proved at the first try.
_GLANCE = 0.02
_FIRST_TRY = 2.0
_SECOND_LOOK = 0.25
_FAIR_SEARCH = 1.0
_LAST_SEARCH = 3.0
_QUADRATURE = 5.0

_RECHECKED_POINTS = 8


def load_for(claims: Iterable[Claim]) -> None:
    """Imports the large parts that only some claims need, so that no worker does it on a claim's time."""
    for claim in (claim for claim in claims if not claim.experiment):
        import_module("z3")
        if claim.context:
            import_module("proofs_check.running.context.examination")
        if claim.context or is_limiting(claim.statement, *claim.hypotheses):
            import_module("proofs_check.provers.analysis.strategy")


def examine(claim: Claim, cited: Sequence[Claim], budget: Budget) -> Result:
    """`cited` has one claim for each of `claim.cites`. `wording.settled` makes the result final."""
    return examine_with_evidence(claim, cited, budget)[0]


def examine_with_evidence(
    claim: Claim, cited: Sequence[Claim], budget: Budget
) -> tuple[Result, AnnotatedDossier]:
    start, found = time.process_time(), AnnotatedDossier()
    if claim.context and not (claim.unread or claim.assumed):
        from proofs_check.running.context.examination import examine_in_context

        result = examine_in_context(claim, cited, budget, examine)
    elif claim.experiment:
        result = of_outcome(claim, claim.experiment.run(claim, budget))
    else:
        claim = with_doubts(claim, cited)
        if not (claim.unread or claim.ambiguous or (claim.assumed and claim.fixed)):
            found = _dossier(claim, cited, budget)
        result = of_dossier(claim, cited, found)
    return replace(result, seconds=round(time.process_time() - start, 3)), found


def _dossier(claim: Claim, cited: Sequence[Claim], budget: Budget) -> AnnotatedDossier:
    limits, prover = list[Theorem](), Prover()
    for sequent in limits_of(claim):
        theorem = prover.prove(sequent, budget.share(0.3, at_most=_FAIR_SEARCH))
        if theorem is None:
            return AnnotatedDossier(limits=tuple(limits), proof_timed_out=prover.timed_out)
        limits.append(theorem)
    found = replace(_Examination(claim, cited, budget).dossier(), limits=tuple(limits))
    if claim.provisos and Ground.PROVISO in decide(claim, found, cited).grounds:
        return replace(found, narrowed=_Examination(under_provisos(claim), cited, budget).dossier())
    return found


def _is_plainly_defined(sequent: Sequent) -> bool:
    ranges = ranges_of(sequent.mapped(expand).hypotheses)
    return all(evident(ranges, part) for part in conjuncts(expand(sufficient(sequent.goal))))


class _Examination:
    """Search and proof take turns, each turn longer than the last. A turn that ends it gives the dossier."""

    def __init__(self, claim: Claim, cited: Sequence[Claim], budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        self.advice = advice_for(claim, cited)
        self.obligation = owed = obligation_of(claim, cited)
        self.prover, self._allowance = Prover(), min(budget.left / 10, 2 * _SECOND_LOOK)
        self.theorems: dict[str, Theorem] = {}
        self.main = Seeker(owed.searched)
        #: Where points that meet the hypotheses come from.
        self.sample = self.main
        separate = not owed.argument_only and not claim.assumed
        self.argument = Seeker(owed.argued, where_defined=True) if owed.argued and separate else None

    def dossier(self) -> AnnotatedDossier:
        share = self.budget.share
        if self.claim.assumed:
            return self._search(share(0.9, at_most=_FAIR_SEARCH)) or self._found()
        # On numbers alone, hypotheses that no point met at a glance are most often contradictory.
        is_plain = all(map(is_scalar, self.obligation.vacuous.hypotheses))
        turns: tuple[Callable[[], AnnotatedDossier | None], ...] = (
            lambda: self._search(share(0.2, at_most=_GLANCE)),
            lambda: self._vacuity(share(0.05, at_most=2 * _GLANCE)) if is_plain else None,
            lambda: self._gather(share(0.08, at_most=_SECOND_LOOK)),
            lambda: self._vacuity(share(0.1, at_most=_SECOND_LOOK)),
            lambda: self._prove_plainly(share(0.2, at_most=2 * _SECOND_LOOK)),
            lambda: self._prove(share(0.25, at_most=_FIRST_TRY)),
            lambda: self._search(share(0.1, at_most=_FAIR_SEARCH)),
            lambda: self._vacuity(share(0.15, at_most=_LAST_SEARCH)),
            lambda: self._prove(share(0.85)),
            lambda: self._search(share(0.9, at_most=_LAST_SEARCH)),
        )
        if speaks_of_all_indices(self.main.sequent):
            turns = (*turns[:6], self._by_formulas, *turns[6:])
        if beyond_evaluation(self.main.sequent):
            turns = (
                self._take_an_instance,
                lambda: self._vacuity(share(0.1, at_most=_SECOND_LOOK)),
                lambda: self._prove_plainly(share(0.2, at_most=2 * _SECOND_LOOK)),
                lambda: self._prove(share(0.85)),
            )
        if is_limiting(*self.main.sequent.formulas):
            turns = self._limiting_turns()
        for turn in turns:
            if found := turn():
                return found
        search = self.main.search
        return self._found(
            informative=bool(search and search.informative),
            searched=search.description if search else "",
            faults=tuple(dict.fromkeys([*self.prover.faults, *self.main.faults])),
            impasse=self._impasse(),
            proof_timed_out=self.prover.timed_out,
            search_timed_out=search is not None and not search.finished,
        )

    def _limiting_turns(self) -> tuple[Callable[[], AnnotatedDossier | None], ...]:
        """Closed forms are dear, and serve a proof as well as a counterexample, so their turn is long."""
        share, disprover, failing = (
            self.budget.share,
            Disprover(self.main.sequent, self.prover),
            self._failing,
        )

        return (
            lambda: self._search(share(0.2, at_most=_GLANCE)),
            lambda: self._vacuity(share(0.05, at_most=_SECOND_LOOK)),
            lambda: failing(disprover.by_closed_forms(share(0.7))),
            lambda: self._prove(share(0.6 if self.main.sequent.variables else 0.92)),
            lambda: failing(disprover.by_samples(share(0.7))),
            lambda: self._prove(share()),
        )

    def _take_an_instance(self) -> None:
        if instance := at_zero(self.main.sequent, self.budget.share(0.2, at_most=_FAIR_SEARCH)):
            self.sample = Seeker(instance)
            self.sample.gather(1, self.budget.share(0.2, at_most=_FAIR_SEARCH))

    def _by_formulas(self) -> AnnotatedDossier | None:
        """No table meets a hypothesis such as a[t + 1] <= a[t]/2 at every t, but a formula may."""
        disprover = Disprover(self.main.sequent, self.prover)
        return self._failing(disprover.by_samples(self.budget.share(0.15, at_most=_FAIR_SEARCH)))

    def _failing(self, refutation: Refutation | None) -> AnnotatedDossier | None:
        return self._failure(refutation, of_argument=self.obligation.argument_only) if refutation else None

    def _found(self, **evidence: Any) -> AnnotatedDossier:
        return AnnotatedDossier(theorems=self.theorems, satisfiable=self.sample.satisfiable, **evidence)

    def _search(self, budget: Budget) -> AnnotatedDossier | None:
        refutation = self.main.resume(budget.share(0.5) if self.argument else budget)
        if refutation:
            return self._failure(self._gravest(refutation), of_argument=self.obligation.argument_only)
        countermodel = self.argument.resume(budget) if self.argument else None
        if not countermodel:
            return None
        # A false statement never follows from true lines; `refuted` says more than `gap`.
        refutation = self.main.resume(self.budget.share(0.5, at_most=_FAIR_SEARCH))
        if refutation:
            return self._failure(self._gravest(refutation), of_argument=False)
        vacuous = self._vacuity(self.budget.share(0.5, at_most=_FAIR_SEARCH))
        return vacuous or self._failure(countermodel, of_argument=True)

    def _gather(self, budget: Budget) -> AnnotatedDossier | None:
        """mpmath will need points, and finding them first may show that the claim is false."""
        return self._search(budget) if self.main.gather(_RECHECKED_POINTS, budget) else None

    def _gravest(self, refutation: Refutation) -> Refutation:
        """A point at which the statement has no value comes before one at which it is false."""
        sequent = refutation.sequent
        if refutation.undefined or self.claim.supposed or _is_plainly_defined(sequent):
            return refutation
        never_false = sequent.proving(disjunction(sequent.goal, negation(sequent.goal)))
        found = Seeker(never_false).resume(self.budget.share(0.2, at_most=_GLANCE))
        return (refute(sequent, found.point) if found else None) or refutation

    def _failure(self, refutation: Refutation, *, of_argument: bool) -> AnnotatedDossier:
        confirmation = None if self.claim.uninterpreted else confirm_witness(refutation)
        return self._found(
            refutation=refutation,
            witness=explained(refutation),
            of_argument=of_argument,
            confirmation=confirmation,
        )

    def _vacuity(self, budget: Budget) -> AnnotatedDossier | None:
        if self.sample.satisfiable or not self.obligation.vacuous.hypotheses:
            return None
        theorem = self.prover.prove(self.obligation.vacuous, budget)
        if theorem is None:
            return None
        return AnnotatedDossier(theorems={"vacuous": theorem}, offending=self._offending())

    def _offending(self) -> tuple[str, ...]:
        """The hypotheses, less each one without which the others are still proved contradictory."""
        budget, kept = self.budget.share(0.5, at_most=_FAIR_SEARCH), self.claim.hypotheses
        for hypothesis in self.claim.hypotheses:
            others = tuple(other for other in kept if other is not hypothesis)
            if not others or budget.spent:
                break
            sequent = obligation_of(replace(self.claim, hypotheses=others, cites=()), ()).vacuous
            seeker = Seeker(sequent.proving(TRUE))
            seeker.refutes(budget.share(0.2, at_most=_GLANCE))
            if not seeker.satisfiable and self.prover.prove(sequent, budget.share(0.4)):
                kept = others
        return tuple(map(str, kept))

    def _prove_plainly(self, budget: Budget) -> None:
        """Universal hypotheses slow a proof, so a goal that seems true without them is first tried so."""
        holds, searched = self.obligation.holds, self.obligation.searched
        parts = (part for h in self.claim.hypotheses for part in conjuncts(h))
        universal = {part for part in parts if part.op == "forall" or part.op in FUNCTION_OPS}
        # What is assumed of a function everywhere is there for a goal that speaks of it.
        functions = {x for part in universal for x in part.free if x.sort.kind == "function"}
        if not universal or functions & searched.goal.free or self.claim.hints or self.claim.cites:
            return
        others = (part for h in searched.hypotheses for part in conjuncts(h) if part not in universal)
        seeker = Seeker(Sequent(tuple(others), searched.goal))
        if (
            not seeker.refutes(budget.share(at_most=2 * _GLANCE))
            and seeker.search
            and seeker.search.informative > 3
        ):
            theorem = Prover().prove(holds, budget, [Advice("forget", tuple(map(expand, universal)))])
            self.theorems |= {"holds": theorem} if theorem else {}

    def _impasse(self) -> Impasse | None:
        """A manuscript's step takes no hints. The time for this is an allowance of its own."""
        if self.claim.fixed:
            return None
        owed, budget = self.obligation, Budget(self._allowance)
        name = "defined" if "holds" in self.theorems else "holds"
        known = owed.defined if name == "defined" else owed.holds

        def follows(part: Sequent) -> bool:
            part = part.mapped(lambda formula: expand(formula if name == "defined" else owed.hide(formula)))
            return (
                Prover().prove(known.assuming(*part.hypotheses).proving(part.goal), budget.share(0.4))
                is not None
            )

        statement = self.claim.statement
        stated = Sequent(self.claim.hypotheses, sufficient(statement) if name == "defined" else statement)
        if stated.goal is FALSE:
            return None
        with suppress(InputError, Rejected):
            return impasse(stated, self.advice[name], follows)
        return None

    def _prove(self, budget: Budget) -> AnnotatedDossier | None:
        owed, theorems = self.obligation, self.theorems
        for name, sequent in (("defined", owed.defined), ("holds", owed.holds)):
            if name not in theorems:
                allowance = budget.share(0.3 if self.claim.supposed else 0.6) if name == "defined" else budget
                theorem = self.prover.prove(sequent, allowance, self.advice[name])
                theorems |= {name: theorem} if theorem else {}
        if "holds" not in theorems or ("defined" not in theorems and not self.claim.supposed):
            return None
        # A proof shows nothing against a contradiction in the hypotheses, and mpmath needs points.
        refutation = self.sample.gather(1, self.budget.share(0.3, at_most=_SECOND_LOOK))
        if refutation:
            return self._disputed(explained(refutation).reason)
        return self._vacuity(self.budget.share(0.5, at_most=_FAIR_SEARCH)) or self._rechecked()

    def _rechecked(self) -> AnnotatedDossier:
        seeker = self.sample
        try:
            # It has an allowance of its own, so that a proof found at the last moment is re-checked too.
            patience = self.budget.share(0.5, at_most=_QUADRATURE)
            rechecked = recheck_proved(seeker.sequent, seeker.points, Budget(_SECOND_LOOK), patience)
        except InternalError as error:
            return self._disputed(str(error))
        return self._found(rechecked=rechecked)

    def _disputed(self, objection: str) -> AnnotatedDossier:
        """It follows from the cited lines and yet fails at a point, so look hard for an exact witness."""
        if not self.obligation.argument_only:
            refutation = self.main.resume(self.budget.share(0.9, at_most=_LAST_SEARCH))
            if refutation:
                return self._failure(refutation, of_argument=False)
        return self._found(objection=objection)
