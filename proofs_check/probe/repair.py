"""Searching for a small change that makes a failed claim provable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.witness import read_certificate
from proofs_check.probe.edits import Edit, Family, repairs
from proofs_check.probe.screening import Screen
from proofs_check.results import Result, Status
from proofs_check.terms import build
from proofs_check.terms.tree import Term
from proofs_check.verdicts.examine import examine

_STRICT = {"le": "lt", "ge": "gt"}
_LONGER_LOOK = 0.15


def proved_repairs(claim: Claim, cited: Sequence[Claim], failure: Result, budget: Budget) -> Iterator[Edit]:
    """Each has been proved from the cited lines as any claim is. At most one comes from each family."""
    screen, seen = Screen(claim, cited, budget), {(claim.statement, build.TRUE)}
    if failure.certificate and "witness" in failure.certificate:
        screen.remember(read_certificate(failure.certificate)[1])
    for family in repairs(claim):
        fresh = [edit for edit in family if (edit.statement, edit.bound) not in seen]
        seen.update((edit.statement, edit.bound) for edit in fresh)
        for edit in _survivors(fresh, screen, budget):
            result = examine(edit.applied_to(claim), cited, budget.share(0.6))
            if result.status == Status.PROVED:
                yield edit
            elif result.certificate and "witness" in result.certificate:
                screen.remember(read_certificate(result.certificate)[1])
                continue
            # A bolder edit of the same place would be further from what the author meant.
            break
        if budget.spent:
            return


def _survivors(family: Family, screen: Screen, budget: Budget) -> Iterator[Edit]:
    statements = [build.implies(edit.bound, edit.statement) for edit in family]
    for edit, sequent in zip(family, screen.sequents(statements), strict=True):
        if budget.spent:
            return
        if screen.fails(sequent):
            continue
        if all(screen.fails(idle, seconds=_LONGER_LOOK) for idle in screen.sequents(_idle(edit))):
            yield edit


def _idle(edit: Edit) -> list[Term]:
    """Formulas that would hold everywhere if the edit left nothing to say."""
    if edit.bound is not build.TRUE:
        # With x >= 0, the bound x <= 0 leaves a single value.
        bound = edit.bound
        return [build.negation(build.make(_STRICT[bound.op], *bound.args) if bound.op in _STRICT else bound)]
    statement = edit.statement
    if statement.op in _STRICT and statement.free:
        return [build.eq(*statement.args)]
    return (
        [build.FALSE] if statement.op != "eq" or statement.args[0] is not statement.args[1] else [build.TRUE]
    )
