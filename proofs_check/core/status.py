"""The only place where a claim's status is decided (notes/statuses.md)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from proofs_check.core.assertion import Assertion
from proofs_check.core.domains import sufficient
from proofs_check.core.evidence import Dependencies, Dossier, NoAnswer, Observation
from proofs_check.core.obligation import limits_of, obligation_of, under_provisos
from proofs_check.core.sequent import opened, require
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import Term
from proofs_check.verdict import Ground, Status, Verdict

_OBSERVED = {
    Observation.VIOLATION: Status.REFUTED,
    Observation.SUPPORT: Status.TESTED,
    Observation.NOTHING: Status.UNKNOWN,
}


def decide(
    claim: Assertion,
    evidence: Dossier | Observation | NoAnswer | Dependencies,
    cited: Sequence[Assertion] = (),
) -> Verdict:
    """Raises `Rejected` if the evidence is about something else. A dossier needs the claims that are cited.

    A claim is decided twice. Its own evidence supposes that what it cites is true, so that all claims can be
    examined at once. That verdict is then among the `Dependencies`, which give the final one.
    """
    if isinstance(evidence, NoAnswer):
        return Verdict(Status.UNKNOWN)
    if isinstance(evidence, Dependencies):
        require((evidence.own is None) == bool(claim.parts), "only a claim with no parts has evidence")
        if evidence.own is None:
            return _of_parts(claim, evidence.others)
        return _with_citations(claim, evidence.own, evidence.others)
    if claim.unread:
        return Verdict(Status.UNREAD)
    require(isinstance(evidence, Observation) == bool(claim.experiment), "the evidence is of the wrong kind")
    if isinstance(evidence, Observation):
        return Verdict(_OBSERVED[evidence])
    if claim.assumed and claim.fixed:
        return Verdict(Status.ASSUMED)
    if claim.ambiguous:
        return Verdict(Status.UNKNOWN, Ground.AMBIGUOUS)
    if limits_of(claim).keys() - {theorem.sequent for theorem in evidence.limits}:
        return Verdict(Status.UNKNOWN, Ground.NO_LIMIT)
    verdict = _of_formula(claim, cited, evidence)
    if not (claim.provisos and _fails_at_a_point(verdict)):
        require(evidence.narrowed is None, "the claim needs no provisos")
        return verdict
    # A failure is a defect only at a point that also meets all that the author may have meant.
    narrowed = evidence.narrowed and _of_formula(under_provisos(claim), cited, evidence.narrowed)
    if narrowed and _fails_at_a_point(narrowed):
        return narrowed
    return Verdict(Status.UNKNOWN, verdict.grounds | Ground.PROVISO)


def _fails_at_a_point(verdict: Verdict) -> bool:
    return verdict.status.is_defect and verdict.status != Status.VACUOUS


def _of_formula(claim: Assertion, cited: Sequence[Assertion], found: Dossier) -> Verdict:
    owed, theorems = obligation_of(claim, cited), found.theorems
    goals = {"vacuous": owed.vacuous, "defined": owed.defined, "holds": owed.holds}
    for name, theorem in theorems.items():
        require(theorem.sequent == goals.get(name), f"the theorem `{name}` is about something else")
    proved = "holds" in theorems and bool("defined" in theorems or claim.supposed)
    disputed = proved and bool(found.refutation or found.objection)
    # No cited line is to blame for a point at which they all hold, nor for one that contradicts vacuity.
    if (disputed and owed.argument_only) or ("vacuous" in theorems and found.refutation):
        return Verdict(Status.UNKNOWN, Ground.CONTRADICTION)
    if found.refutation:
        failure = _of_failure(claim, cited, found)
        return replace(failure, grounds=failure.grounds | Ground.DISPUTE) if disputed else failure
    if claim.assumed:
        return Verdict(Status.ASSUMED)
    if "vacuous" in theorems:
        doubts = Ground.CAVEAT if claim.caveats else Ground.NONE
        if claim.fixed and any(map(_is_about_all_integers, claim.hypotheses)):
            doubts |= Ground.ALL_INTEGERS
        doubts = doubts or (Ground.SUPPOSED if claim.supposed else Ground.NONE)
        return Verdict(Status.UNKNOWN if doubts else Status.VACUOUS, Ground.VACUITY | doubts)
    if disputed:
        return Verdict(Status.UNKNOWN, Ground.DISPUTE)
    if not proved:
        return Verdict(Status.TESTED if found.informative else Status.UNKNOWN)
    if "defined" not in theorems and not found.satisfiable:
        # Whatever is defined nowhere holds wherever it is defined.
        return Verdict(Status.UNKNOWN, Ground.NOWHERE_DEFINED)
    domain = () if "defined" in theorems else conjuncts(sufficient(claim.statement))
    facts = sorted({*owed.laws, *(fact for theorem in theorems.values() for fact in theorem.facts)})
    status = Status.CONDITIONAL if claim.supposed else Status.PROVED
    return Verdict(status, Ground.PROOF, rests_on=(*claim.supposed, *map(str, domain), *facts))


def _is_about_all_integers(hypothesis: Term) -> bool:
    is_unbounded = hypothesis.op == "forall" and len(hypothesis.args) == 1
    return is_unbounded and hypothesis.bound[0].is_integer and hypothesis.args[0].op != "implies"


def _of_failure(claim: Assertion, cited: Sequence[Assertion], found: Dossier) -> Verdict:
    owed, refutation = obligation_of(claim, cited), found.refutation
    assert refutation is not None
    target = (owed.argued if found.of_argument else None) or owed.stated
    # A point that meets further hypotheses is a counterexample all the same.
    is_own = refutation.sequent == opened(refutation.sequent.proving(target.goal))
    require(is_own and set(target.hypotheses) <= set(refutation.sequent.hypotheses), "the witness is foreign")
    if owed.argument_only:
        require(found.of_argument, "the witness must meet the cited lines")
    elif found.of_argument:
        require(owed.argued and not refutation.undefined, "the witness shows nothing of the argument")
    omitted = tuple(line.id for line in cited if found.of_argument and (line.supposed or not line.is_formula))
    doubts = {
        Ground.UNINTERPRETED: bool(claim.uninterpreted),
        Ground.CAVEAT: bool(claim.caveats),
        Ground.SUPPOSED: bool(claim.supposed),
        Ground.OMITTED_LINE: bool(omitted),
        Ground.UNCONFIRMED: not found.confirmation,
    }
    for doubt, applies in doubts.items():
        if applies:
            return Verdict(Status.UNKNOWN, Ground.COUNTEREXAMPLE | doubt, causes=omitted)
    if refutation.undefined:
        return Verdict(Status.ILL_DEFINED, Ground.COUNTEREXAMPLE)
    if found.of_argument:
        return Verdict(Status.GAP, Ground.COUNTERMODEL)
    return Verdict(Status.REFUTED, Ground.COUNTEREXAMPLE)


def _with_citations(claim: Assertion, own: Verdict, others: Mapping[str, Verdict]) -> Verdict:
    cited = {citation.id: others[citation.id] for citation in claim.cites}
    unproved = tuple(id for id, line in cited.items() if line.status != Status.PROVED)
    defects = tuple(id for id, line in cited.items() if line.status.is_defect)
    # A false line proves anything, so a dispute may be the fault of a citation rather than of the checker.
    if Ground.DISPUTE in own.grounds and not unproved:
        return Verdict(Status.UNKNOWN, Ground.CONTRADICTION)
    if own.status.is_false or own.status == Status.UNREAD or claim.assumed:
        return own
    if own.status == Status.GAP:
        return Verdict(Status.GAP, own.grounds, blocked_by=defects)
    if defects:
        status = Status.UNKNOWN if claim.supposed or claim.caveats else Status.GAP
        return Verdict(status, Ground.CITED_DEFECT, blocked_by=defects)
    if own.status not in (Status.PROVED, Status.CONDITIONAL):
        return own
    rests_on = _distinct([unproved, own.rests_on, *(line.rests_on for line in cited.values())])
    if unproved:
        return Verdict(Status.CONDITIONAL, own.grounds | Ground.CITED_UNPROVED, unproved, rests_on)
    return Verdict(own.status, own.grounds, rests_on=rests_on)


def _of_parts(claim: Assertion, others: Mapping[str, Verdict]) -> Verdict:
    """The gravest defect among them, else the weakest status."""
    weakest = min(claim.parts, key=lambda id: others[id].status.strength)
    parts, status = [others[id] for id in claim.parts], others[weakest].status
    return Verdict(
        status,
        causes=(weakest,),
        rests_on=() if status.is_defect else _distinct(part.rests_on for part in parts),
        blocked_by=_distinct(part.blocked_by for part in parts if part.status.is_defect),
    )


def _distinct(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))
