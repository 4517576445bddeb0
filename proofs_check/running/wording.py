"""Results: the core's verdict on some evidence, put into words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from proofs_check.certificate import write_proofs
from proofs_check.claims.claim import Claim, Outcome
from proofs_check.core.domains import sufficient
from proofs_check.core.evidence import Dependencies, NoAnswer
from proofs_check.core.obligation import limits_of, obligation_of, under_provisos
from proofs_check.core.status import decide
from proofs_check.errors import InternalError
from proofs_check.provers.impasse import Impasse
from proofs_check.results import Result
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.methods import method_of
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import Term
from proofs_check.verdict import Ground, Status, Verdict

_NO_POINT = "no point that meets the hypotheses was found"
_FAILURE = Ground.COUNTEREXAMPLE | Ground.COUNTERMODEL


def unanswered(claim: Claim, reason: str, *, timed_out: bool = False) -> Result:
    return _result(claim, decide(claim, NoAnswer()), reason=reason, timed_out=timed_out)


def of_outcome(claim: Claim, outcome: Outcome) -> Result:
    account = {name: value for name, value in vars(outcome).items() if name != "observed"}
    return _result(claim, decide(claim, outcome.observed), **account)


def of_dossier(claim: Claim, cited: Sequence[Claim], found: AnnotatedDossier) -> Result:
    """The claim's own result, which `settled` makes final."""
    verdict = decide(claim, found, cited)
    if verdict.status == Status.UNREAD or (claim.assumed and claim.fixed):
        return _result(claim, verdict, reason=claim.unread or claim.assumed)
    if Ground.AMBIGUOUS in verdict.grounds:
        return _result(claim, verdict, reason=claim.ambiguous)
    if Ground.CONTRADICTION in verdict.grounds:
        complaint = found.witness.reason if found.witness else found.objection
        raise InternalError(f"it has a proof, and yet {complaint}")
    limits = list(map(_tending, limits_of(claim).values()))
    if Ground.NO_LIMIT in verdict.grounds:
        reason = (
            f"O(...) means that {limits[len(found.limits)]}, and the hypotheses were not shown to allow "
            "that; state a bound with a constant, as in f <= 3*T, or for growth write O(g, (T, oo))"
        )
        return _result(claim, verdict, reason=reason, timed_out=found.proof_timed_out)
    tending = [f"O(...) is as {x}, the other variables being fixed" for x in dict.fromkeys(limits)]
    if verdict.grounds & _FAILURE and Ground.UNINTERPRETED not in verdict.grounds:
        return _of_failure(claim, cited, found, verdict, tending)
    remarks, words = _without_a_point(claim, cited, found, verdict)
    return _result(claim, verdict, reason="; ".join([*remarks, *tending]), **words)


def _tending(order: Term) -> str:
    if order.op == "rate":
        return f"{order.bound[0]} tends to {order.args[1]}"
    return f"{next(iter(order.args[3].free))} tends to 0"


def _of_failure(
    claim: Claim, cited: Sequence[Claim], found: AnnotatedDossier, verdict: Verdict, remarks: list[str]
) -> Result:
    found = found.narrowed if found.narrowed and verdict.status.is_defect else found
    witness, gap = found.witness, Ground.COUNTERMODEL in verdict.grounds
    assert witness is not None
    words: dict[str, Any] = {"witness": witness.refutation.point.texts(), "sides": witness.sides}
    if Ground.PROVISO in verdict.grounds:
        words["timed_out"] = _narrowed_timed_out(claim, cited, found)
    else:
        words["mpmath"] = found.confirmation
    if verdict.status.is_defect:
        words |= {"method": "countermodel" if gap else "counterexample"}
        words |= {"certificate": witness.certificate}
    else:
        remarks = [f"but {_doubt(claim, verdict)}", *remarks]

    def reason(failure: str) -> str:
        lead = f"it does not follow from {'the lines it cites' if cited else 'its hypotheses'}" * gap
        failure = failure if verdict.status.is_defect else failure.rstrip(".")
        return "; ".join([": ".join(filter(None, [lead, failure])), *remarks])

    evident = not remarks and not witness.refutation.undefined and str(witness.offending) == claim.text
    brief = reason("" if evident else witness.failure)
    return _result(claim, verdict, reason=reason(witness.reason), brief=brief, **words)


def _narrowed_timed_out(claim: Claim, cited: Sequence[Claim], found: AnnotatedDossier) -> bool:
    narrowed = found.narrowed and replace(found.narrowed, limits=found.limits)
    return narrowed is not None and of_dossier(under_provisos(claim), cited, narrowed).timed_out


def _doubt(claim: Claim, verdict: Verdict) -> str:
    doubts = {
        Ground.PROVISO: "; ".join(dict.fromkeys(reason for reason, _ in claim.provisos)),
        Ground.CAVEAT: "; ".join(claim.caveats),
        Ground.ALL_INTEGERS: "what is assumed of all integers may be meant from some first one",
        Ground.SUPPOSED: f"that supposes {', '.join(claim.supposed)}",
        Ground.OMITTED_LINE: f"that leaves out what {', '.join(verdict.causes)} says",
        Ground.UNCONFIRMED: "mpmath could not confirm that",
    }
    return "; ".join(text for ground, text in doubts.items() if ground in verdict.grounds)


def _without_a_point(
    claim: Claim, cited: Sequence[Claim], found: AnnotatedDossier, verdict: Verdict
) -> tuple[list[str], dict[str, Any]]:
    """The clauses of the reason, and other fields of the result."""
    if verdict.status == Status.ASSUMED:
        return [claim.assumed], {}
    if Ground.UNINTERPRETED in verdict.grounds:
        names = ", ".join(f"`{name}`" for name in claim.uninterpreted)
        return [f"it depends on the meaning of {names}, which is read but not interpreted"], {}
    if Ground.DISPUTE in verdict.grounds:
        return [found.objection], {}
    if Ground.NOWHERE_DEFINED in verdict.grounds:
        return ["no point was found at which it is defined"], {}
    if Ground.VACUITY in verdict.grounds:
        return _of_vacuity(claim, found, verdict)
    if Ground.PROOF in verdict.grounds:
        return _of_proof(claim, cited, found)
    if "holds" in found.theorems:
        shortfall = f"it holds where it is defined, but `{sufficient(claim.statement)}` was not proved"
    else:
        shortfall = "no proof was found" + " in the time allowed" * found.proof_timed_out
    if verdict.status == Status.TESTED:
        last, words = found.searched, {"method": "search", "timed_out": found.proof_timed_out}
    else:
        last = "no point could be evaluated" if found.satisfiable else _NO_POINT
        words = {"timed_out": found.proof_timed_out or found.search_timed_out}
    return [shortfall, *found.faults, last, *_of_impasse(found.impasse)], words


def _of_impasse(impasse: Impasse | None) -> list[str]:
    if impasse is None:
        return []
    given = " and ".join(f"`{hypothesis}`" for hypothesis in impasse.subgoal.hypotheses)
    return [
        f"the proof is stuck at `{impasse.subgoal.goal}`{given and f', given {given}'}",
        f"try the hint `{impasse.hint}`",
    ]


def _of_vacuity(claim: Claim, found: AnnotatedDossier, verdict: Verdict) -> tuple[list[str], dict[str, Any]]:
    offending = " and ".join(f"`{hypothesis}`" for hypothesis in found.offending)
    reason, theorem = (
        f"no point meets {offending or 'the conditions that its types impose'}",
        found.theorems["vacuous"],
    )
    if verdict.status.is_defect:
        certificate = write_proofs({"vacuous": theorem})
        return [reason], {"method": method_of(theorem.proof), "certificate": certificate}
    if Ground.SUPPOSED in verdict.grounds:
        return [f"{reason}, if {', '.join(claim.supposed)}"], {}
    return [reason, f"but {_doubt(claim, verdict)}"], {}


def _of_proof(
    claim: Claim, cited: Sequence[Claim], found: AnnotatedDossier
) -> tuple[list[str], dict[str, Any]]:
    domain = () if "defined" in found.theorems else conjuncts(sufficient(claim.statement))
    remarks = [f"it supposes {', '.join([*claim.supposed, *map(str, domain)])}"] if claim.supposed else []
    possibly_vacuous = not found.satisfiable and bool(obligation_of(claim, cited).searched.hypotheses)
    words: dict[str, Any] = {"mpmath": found.rechecked, "possibly_vacuous": possibly_vacuous}
    if claim.derivation:
        words |= {"method": "derivation", "derivation": claim.derivation}
    else:
        words |= {
            "method": method_of(found.theorems["holds"].proof),
            "certificate": write_proofs(found.theorems),
        }
    return remarks + [_NO_POINT] * possibly_vacuous, words


def settled(claim: Claim, own: Result, results: Mapping[str, Result]) -> Result:
    """`results` holds the final result of each cited claim."""
    verdict = decide(claim, Dependencies(results, own))
    if Ground.CONTRADICTION in verdict.grounds:
        raise InternalError(f"{claim.id}: it has a proof, and yet {own.reason}")
    result = replace(own, **_fields(verdict))

    def named(ids: Sequence[str]) -> str:
        return ", ".join(f"{id} ({results[id].status})" for id in ids)

    if Ground.CITED_DEFECT in verdict.grounds:
        reason = f"it cites {named(verdict.blocked_by)}"
        return replace(
            result, method="citation", reason=reason, brief=None, timed_out=False, possibly_vacuous=False
        )
    if Ground.CITED_UNPROVED in verdict.grounds:
        reason = "; ".join(filter(None, [f"it follows from {named(verdict.causes)}", own.reason]))
        return replace(result, reason=reason)
    return result


def combined(claim: Claim, results: Mapping[str, Result]) -> Result:
    """The result of a claim made of parts. `results` holds theirs."""
    verdict = decide(claim, Dependencies(results))
    parts, weakest = [results[id] for id in claim.parts], results[verdict.causes[0]]
    looks = [part.mpmath for part in parts if part.mpmath]
    rechecked = verdict.status in (Status.PROVED, Status.CONDITIONAL) and len(looks) == len(parts)
    return _result(
        claim,
        verdict,
        method="its parts",
        reason=f"{weakest.id}: {weakest.reason or weakest.status}" * (verdict.status != Status.PROVED),
        brief=None if weakest.brief is None else ": ".join(filter(None, [weakest.id, weakest.brief])),
        witness=weakest.witness,
        sides=weakest.sides,
        mpmath={key: min(look[key] for look in looks) for key in looks[0]} if rechecked else None,
        timed_out=not verdict.status.is_defect and any(part.timed_out for part in parts),
        possibly_vacuous=not verdict.status.is_defect and any(part.possibly_vacuous for part in parts),
        seconds=round(sum(part.seconds for part in parts), 3),
    )


def _result(claim: Claim, verdict: Verdict, **words: Any) -> Result:
    return claim.result(**_fields(verdict), **words)


def _fields(verdict: Verdict) -> dict[str, Any]:
    return {field.name: getattr(verdict, field.name) for field in fields(Verdict)}
