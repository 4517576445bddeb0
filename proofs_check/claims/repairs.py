"""What the repair of a theorem may change."""

from __future__ import annotations

from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError
from proofs_check.results import Result


def restates(repair: Claim, original: Claim) -> bool:
    """Whether this repair changes what a theorem says, which only a false theorem's repair may."""
    same = repair.statement is original.statement and set(repair.hypotheses) == set(original.hypotheses)
    return original.theorem and not same


def require_faithful(repair: Claim, original: Claim, result: Result) -> None:
    """`result` is that of `original`."""
    if restates(repair, original) and not result.status.is_false:
        raise InputError(
            f"{repair.source}: {repair.id} must keep the statement and hypotheses of {original.id}, "
            f"which is {result.status}, not false; give a different theorem an id of its own"
        )
