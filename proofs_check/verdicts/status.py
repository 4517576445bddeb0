"""A claim's status, from its own evidence and the results of what it cites (notes/statuses.md)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError, InternalError
from proofs_check.results import Result, Status

#: The `method` of a claim's own evidence when a proof from the cited lines stands against an evaluation.
DISPUTED = "disputed"
#: The `method` of a claim that cites a defect.
BLOCKED = "citation"
_FALSE = (Status.VACUOUS, Status.ILL_DEFINED, Status.REFUTED)


def settle(claim: Claim, own: Result, results: Mapping[str, Result]) -> Result:
    """`own` is what `examine` found, and `results` holds the final result of each cited claim."""
    cited = [results[id] for id in dict.fromkeys(citation.id for citation in claim.cites)]
    unproved = [result for result in cited if result.status != Status.PROVED]
    if own.method == DISPUTED:
        if not unproved:
            raise InternalError(f"{claim.id}: it has a proof, and yet {own.reason}")
        # A false line proves anything, so the fault may lie with a citation rather than with the checker.
        own = replace(own, method="counterexample" if own.status.is_defect else "")
    if own.status in (*_FALSE, Status.UNREAD) or claim.assumed:
        return own
    defects = tuple(result.id for result in cited if result.status.is_defect)
    if own.status == Status.GAP:
        return replace(own, blocked_by=defects)
    if defects:
        return _blocked(claim, own, defects, results)
    if own.status not in (Status.PROVED, Status.CONDITIONAL):
        return own
    open_ids = [result.id for result in unproved]
    rests_on = _distinct([open_ids, own.rests_on, *(result.rests_on for result in cited)])
    if not unproved:
        return replace(own, rests_on=rests_on)
    named = ", ".join(f"{result.id} ({result.status})" for result in unproved)
    return replace(
        own,
        status=Status.CONDITIONAL,
        rests_on=rests_on,
        reason="; ".join(filter(None, [f"it follows from {named}", own.reason])),
    )


def _blocked(claim: Claim, own: Result, defects: tuple[str, ...], results: Mapping[str, Result]) -> Result:
    named = ", ".join(f"{id} ({results[id].status})" for id in defects)
    return replace(
        own,
        status=Status.UNKNOWN if claim.supposed or claim.caveats else Status.GAP,
        method=BLOCKED,
        reason=f"it cites {named}",
        blocked_by=defects,
        rests_on=(),
        timed_out=False,
        possibly_vacuous=False,
    )


def combine(claim: Claim, results: Mapping[str, Result]) -> Result:
    """A claim made of parts has the gravest defect among them, else the weakest status."""
    parts = [results[id] for id in claim.parts]
    weakest = min(parts, key=lambda part: part.status.strength)
    defects = [part for part in parts if part.status.is_defect]
    return claim.result(
        weakest.status,
        method="its parts",
        reason=f"{weakest.id}: {weakest.reason or weakest.status}" if weakest.status != Status.PROVED else "",
        witness=weakest.witness,
        sides=weakest.sides,
        rests_on=() if defects else _distinct(part.rests_on for part in parts),
        blocked_by=_distinct(part.blocked_by for part in defects),
        timed_out=not defects and any(part.timed_out for part in parts),
        possibly_vacuous=not defects and any(part.possibly_vacuous for part in parts),
        seconds=round(sum(part.seconds for part in parts), 3),
    )


def restates(repair: Claim, original: Claim) -> bool:
    """Whether this repair changes what a theorem says, which only a false theorem's repair may."""
    same = repair.statement is original.statement and set(repair.hypotheses) == set(original.hypotheses)
    return original.theorem and not same


def require_faithful(repair: Claim, original: Claim, result: Result) -> None:
    """`result` is that of `original`."""
    if restates(repair, original) and result.status not in _FALSE:
        raise InputError(
            f"{repair.source}: {repair.id} must keep the statement and hypotheses of {original.id}, "
            f"which is {result.status}, not false; give a different theorem an id of its own"
        )


def _distinct(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))
