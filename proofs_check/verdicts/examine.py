"""A claim's own evidence, supposing that the lines it cites are true.

It depends on no other result, so all claims can be examined at once, and what is found can be saved.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import hidden_dependence, wider_readings
from proofs_check.core.certificate import write_proofs
from proofs_check.core.check import Theorem
from proofs_check.core.domains import sufficient
from proofs_check.core.evidence import Observation
from proofs_check.core.witness import Refutation, certify
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
from proofs_check.errors import InternalError
from proofs_check.results import Result, Status
from proofs_check.terms.build import TRUE, conjuncts, disjunction, negation
from proofs_check.terms.tree import Term
from proofs_check.verdicts.attempts import Hunt, Prover
from proofs_check.verdicts.methods import method_of
from proofs_check.verdicts.obligation import limits_of, obligation_of
from proofs_check.verdicts.status import DISPUTED

# Processor seconds. Most false claims fail within a glance, and most true ones are proved at the first try.
_GLANCE = 0.02
_FIRST_TRY = 2.0
_SECOND_LOOK = 0.25
_FAIR_SEARCH = 1.0
_LAST_SEARCH = 3.0

_RECHECKED_POINTS = 8


def examine(claim: Claim, cited: Sequence[Claim], budget: Budget) -> Result:
    """`cited` has one claim for each of `claim.cites`. `status.settle` makes the result final."""
    start = time.process_time()
    if claim.unread:
        result = claim.result(Status.UNREAD, reason=claim.unread)
    elif claim.experiment:
        account = dict(vars(claim.experiment.run(claim, budget)))
        statuses = {Observation.VIOLATION: Status.REFUTED, Observation.SUPPORT: Status.TESTED}
        result = claim.result(statuses.get(account.pop("observed"), Status.UNKNOWN), **account)
    elif claim.assumed and claim.fixed:
        result = claim.result(Status.ASSUMED, reason=claim.assumed)
    else:
        result = _of_formula(claim, cited, budget)
    return replace(result, seconds=round(time.process_time() - start, 3))


def _of_formula(claim: Claim, cited: Sequence[Claim], budget: Budget) -> Result:
    # A claim made in Python is refused for this; a manuscript's other steps must still be checked.
    if claim.fixed and (complaint := hidden_dependence([claim.statement], claim.hypotheses)):
        return claim.result(Status.UNKNOWN, reason=complaint)
    limits, prover = limits_of(claim), Prover()
    for sequent, x in limits.items():
        if not prover.prove(sequent, budget.share(0.3, at_most=_FAIR_SEARCH)):
            reason = (
                f"O(...) means that {x} tends to 0, and the hypotheses were not shown to allow that; "
                "for growth, state a bound with a constant, as in f <= 3*T"
            )
            return claim.result(Status.UNKNOWN, reason=reason, timed_out=prover.timed_out)
    result = _Examination(claim, cited, budget).result()
    if result.status.is_defect and result.status != Status.VACUOUS:
        wider = () if claim.fixed else wider_readings(claim.statement, claim.hypotheses)
        if provisos := (*claim.provisos, *wider):
            result = _under_provisos(replace(claim, provisos=provisos), cited, budget, result)
    tending = [f"O(...) is as {x} tends to 0, the other variables being fixed" for x in limits.values()]
    return replace(result, reason="; ".join(filter(None, dict.fromkeys([result.reason, *tending]))))


def _under_provisos(claim: Claim, cited: Sequence[Claim], budget: Budget, failure: Result) -> Result:
    """A failure is a defect only at a point that also meets all that the author may have meant."""
    reasons, formulas = zip(*claim.provisos, strict=True)
    narrower = replace(claim, hypotheses=(*claim.hypotheses, *formulas))
    result = _Examination(narrower, cited, budget).result()
    if result.status.is_defect and result.status != Status.VACUOUS:
        return result
    return claim.result(
        Status.UNKNOWN,
        reason=f"{failure.reason.rstrip('.')}; but {'; '.join(dict.fromkeys(reasons))}",
        witness=failure.witness,
        sides=failure.sides,
        timed_out=result.timed_out,
    )


class _Examination:
    """Search and proof take turns, each turn longer than the last."""

    def __init__(self, claim: Claim, cited: Sequence[Claim], budget: Budget) -> None:
        self.claim, self.cited, self.budget = claim, cited, budget
        self.obligation = owed = obligation_of(claim, cited)
        self.prover = Prover()
        self.theorems: dict[str, Theorem] = {}
        # In a manuscript the cited lines are all that is known of the symbols, so only the argument can fail.
        self.argument_only = claim.fixed and bool(cited)
        sequent = (owed.argued or owed.stated) if self.argument_only else owed.stated
        self.main = Hunt(sequent.assuming(sufficient(sequent.goal)) if claim.supposed else sequent)
        separate = owed.argued and not self.argument_only and not claim.assumed
        self.argument = Hunt(owed.argued, where_defined=True) if owed.argued and separate else None

    def result(self) -> Result:
        share = self.budget.share
        if self.claim.assumed:
            found = self._search(share(0.9, at_most=_FAIR_SEARCH))
            return self.claim.result(Status.ASSUMED, reason=self.claim.assumed) if found is None else found
        turns: tuple[Callable[[], Result | None], ...] = (
            lambda: self._search(share(0.2, at_most=_GLANCE)),
            lambda: self._gather(share(0.08, at_most=_SECOND_LOOK)),
            lambda: self._vacuity(share(0.1, at_most=_SECOND_LOOK)),
            lambda: self._prove(share(0.12, at_most=_FIRST_TRY)),
            lambda: self._search(share(0.1, at_most=_FAIR_SEARCH)),
            lambda: self._vacuity(share(0.15, at_most=_LAST_SEARCH)),
            lambda: self._prove(share(0.85)),
            lambda: self._search(share(0.9, at_most=_LAST_SEARCH)),
        )
        for turn in turns:
            result = turn()
            if result is not None:
                return result
        return self._undecided()

    def _search(self, budget: Budget) -> Result | None:
        refutation = self.main.resume(budget.share(0.5) if self.argument else budget)
        if refutation:
            return self._failure(self._gravest(refutation), of_argument=self.argument_only)
        countermodel = self.argument.resume(budget) if self.argument else None
        if not countermodel:
            return None
        # A false statement never follows from true lines; `refuted` says more than `gap`.
        refutation = self.main.resume(self.budget.share(0.5, at_most=_FAIR_SEARCH))
        if refutation:
            return self._failure(self._gravest(refutation), of_argument=False)
        vacuous = self._vacuity(self.budget.share(0.5, at_most=_FAIR_SEARCH))
        return self._failure(countermodel, of_argument=True) if vacuous is None else vacuous

    def _gather(self, budget: Budget) -> Result | None:
        """mpmath will need points, and finding them first may show that the claim is false."""
        return self._search(budget) if self.main.gather(_RECHECKED_POINTS, budget) else None

    def _gravest(self, refutation: Refutation) -> Refutation:
        """A point at which the statement has no value comes before one at which it is false."""
        sequent = refutation.sequent
        if refutation.status == Status.ILL_DEFINED or self.claim.supposed or sufficient(sequent.goal) is TRUE:
            return refutation
        never_false = sequent.proving(disjunction(sequent.goal, negation(sequent.goal)))
        found = Hunt(never_false).resume(self.budget.share(0.2, at_most=_GLANCE))
        return (certify(sequent, found.point) if found else None) or refutation

    def _failure(self, refutation: Refutation, *, of_argument: bool) -> Result:
        if self.claim.uninterpreted:
            names = ", ".join(f"`{name}`" for name in self.claim.uninterpreted)
            reason = f"it depends on the meaning of {names}, which is read but not interpreted"
            return self.claim.result(Status.UNKNOWN, reason=reason)
        claim, confirmation = self.claim, confirm_witness(refutation)
        point = {"witness": refutation.witness, "sides": refutation.sides, "mpmath": confirmation}
        unusable = [c.id for c in self.cited if of_argument and (c.unread or c.experiment or c.supposed)]
        if claim.caveats:
            doubt = "; ".join(claim.caveats)
        elif claim.supposed:
            doubt = f"that supposes {', '.join(claim.supposed)}"
        elif unusable:
            doubt = f"that leaves out what {', '.join(unusable)} says"
        elif confirmation is None:
            doubt = "mpmath could not confirm that"
        else:
            gap = of_argument and refutation.status == Status.REFUTED
            grounds = "the lines it cites" if self.cited else "its hypotheses"
            return claim.result(
                Status.GAP if gap else refutation.status,
                method="countermodel" if gap else "counterexample",
                reason=f"it does not follow from {grounds}: {refutation.reason}"
                if gap
                else refutation.reason,
                certificate=refutation.certificate,
                **point,
            )
        return claim.result(Status.UNKNOWN, reason=f"{refutation.reason.rstrip('.')}; but {doubt}", **point)

    def _vacuity(self, budget: Budget) -> Result | None:
        if self.main.satisfiable or not self.obligation.vacuous.hypotheses:
            return None
        theorem = self.prover.prove(self.obligation.vacuous, budget)
        if theorem is None:
            return None
        offending = " and ".join(f"`{hypothesis}`" for hypothesis in self._offending())
        reason = f"no point meets {offending or 'the conditions that its types impose'}"
        caveats = list(self.claim.caveats)
        if self.claim.fixed and any(map(_is_about_all_integers, self.claim.hypotheses)):
            caveats.append("what is assumed of all integers may be meant from some first one")
        if caveats:
            return self.claim.result(Status.UNKNOWN, reason=f"{reason}; but {'; '.join(caveats)}")
        if self.claim.supposed:
            return self.claim.result(Status.UNKNOWN, reason=f"{reason}, if {', '.join(self.claim.supposed)}")
        certificate = write_proofs({"vacuous": theorem})
        return self.claim.result(
            Status.VACUOUS, method=method_of(theorem.proof), reason=reason, certificate=certificate
        )

    def _offending(self) -> list[object]:
        """The hypotheses, less each one without which the others are still proved contradictory."""
        budget, kept = self.budget.share(0.5, at_most=_FAIR_SEARCH), self.claim.hypotheses
        for hypothesis in self.claim.hypotheses:
            others = tuple(other for other in kept if other is not hypothesis)
            if not others or budget.spent:
                break
            sequent = obligation_of(replace(self.claim, hypotheses=others, cites=(), hints=()), ()).vacuous
            hunt = Hunt(sequent.proving(TRUE))
            hunt.resume(budget.share(0.2, at_most=_GLANCE))
            if not hunt.satisfiable and self.prover.prove(sequent, budget.share(0.4)):
                kept = others
        return list(kept)

    def _prove(self, budget: Budget) -> Result | None:
        owed, theorems = self.obligation, self.theorems
        goals = {"defined": (owed.defined, owed.open_advice), "holds": (owed.holds, owed.advice)}
        for name, (sequent, advice) in goals.items():
            if name not in theorems:
                allowance = budget.share(0.3 if self.claim.supposed else 0.6) if name == "defined" else budget
                theorem = self.prover.prove(sequent, allowance, advice)
                theorems |= {name: theorem} if theorem else {}
        if "holds" not in theorems or ("defined" not in theorems and not self.claim.supposed):
            return None
        # A proof shows nothing against a contradiction in the hypotheses, and mpmath needs points.
        look = self.budget.share(0.3, at_most=_SECOND_LOOK)
        refutation = self.main.gather(1, look)
        if refutation:
            return self._disputed(refutation.reason)
        vacuous = self._vacuity(self.budget.share(0.5, at_most=_FAIR_SEARCH))
        if vacuous is None and "defined" not in theorems and not self.main.satisfiable:
            # Whatever is defined nowhere holds wherever it is defined.
            return self.claim.result(Status.UNKNOWN, reason="no point was found at which it is defined")
        return self._proved() if vacuous is None else vacuous

    def _proved(self) -> Result:
        claim, theorems = self.claim, self.theorems
        try:
            # It has an allowance of its own, so that a proof found at the last moment is re-checked too.
            mpmath = recheck_proved(self.main.sequent, self.main.points, Budget(_SECOND_LOOK))
        except InternalError as error:
            return self._disputed(str(error))
        facts = sorted({fact for theorem in theorems.values() for fact in theorem.facts})
        domain = () if "defined" in theorems else conjuncts(sufficient(claim.statement))
        supposed = [*claim.supposed, *map(str, domain)]
        remarks = [f"it supposes {', '.join(supposed)}"] if supposed else []
        possibly_vacuous = not self.main.satisfiable and bool(self.main.sequent.hypotheses)
        if possibly_vacuous:
            remarks.append("no point that meets the hypotheses was found")
        return claim.result(
            Status.CONDITIONAL if supposed else Status.PROVED,
            method=method_of(theorems["holds"].proof),
            reason="; ".join(remarks),
            rests_on=[*supposed, *facts],
            mpmath=mpmath,
            possibly_vacuous=possibly_vacuous,
            certificate=write_proofs(theorems),
        )

    def _disputed(self, complaint: str) -> Result:
        """It follows from the cited lines and yet fails at a point, so look hard for an exact witness."""
        if self.argument_only:
            # The cited lines hold at that point, so none of them can be to blame.
            raise InternalError(f"it has a proof, and yet {complaint}")
        refutation = self.main.resume(self.budget.share(0.9, at_most=_LAST_SEARCH))
        if refutation:
            return replace(self._failure(refutation, of_argument=False), method=DISPUTED)
        return self.claim.result(Status.UNKNOWN, method=DISPUTED, reason=complaint)

    def _undecided(self) -> Result:
        search, timed_out = self.main.search, self.prover.timed_out
        if "holds" in self.theorems:
            remarks = [
                f"it holds where it is defined, but `{sufficient(self.claim.statement)}` was not proved"
            ]
        else:
            remarks = ["no proof was found" + (" in the time allowed" if timed_out else "")]
        remarks += dict.fromkeys([*self.prover.faults, *self.main.faults])
        if search and search.informative:
            reason = "; ".join([*remarks, search.description])
            return self.claim.result(Status.TESTED, method="search", reason=reason, timed_out=timed_out)
        remarks.append(
            "no point could be evaluated"
            if self.main.satisfiable
            else "no point that meets the hypotheses was found"
        )
        timed_out = timed_out or (search is not None and not search.finished)
        return self.claim.result(Status.UNKNOWN, reason="; ".join(remarks), timed_out=timed_out)


def _is_about_all_integers(hypothesis: Term) -> bool:
    is_unbounded = hypothesis.op == "forall" and len(hypothesis.args) == 1
    return is_unbounded and hypothesis.bound[0].is_integer and hypothesis.args[0].op != "implies"
