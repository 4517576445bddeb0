"""Proof search for statements about real and integer numbers (notes/prover.md)."""

from __future__ import annotations

from typing import Literal

from proofs_check.budget import Budget
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.provers.scalar.strategy import search
from proofs_check.provers.scalar.task import Task

__all__ = ["prove_scalar"]

_MAX_NESTING = 20
_FIRST_ROUND = 3.0


def prove_scalar(
    sequent: Sequent, budget: Budget, *, effort: Literal["quick", "full"] = "full"
) -> Proof | None:
    """A proof of an expanded sequent, if one is found in time.

    A quick search uses only bounds, laws and lemmas.
    """
    depth = 0 if effort == "quick" else _MAX_NESTING
    # Methods take shares of the time, so under a long limit one that fails would hold up one that succeeds.
    first = budget.share(at_most=_FIRST_ROUND) if budget.left > 2 * _FIRST_ROUND else budget
    found = search(Task(sequent, first, depth, search))
    if not found and first is not budget and first.left < _FIRST_ROUND / 2:
        found = search(Task(sequent, budget, depth, search))
    return found.under(sequent) if found else None
