"""Proof search for statements about real and integer numbers (notes/prover.md)."""

from __future__ import annotations

from typing import Literal

from proofs_check.budget import Budget
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.provers.scalar.strategy import search
from proofs_check.provers.scalar.task import Task

__all__ = ["prove_scalar"]

_MAX_NESTING = 20


def prove_scalar(
    sequent: Sequent, budget: Budget, *, effort: Literal["quick", "full"] = "full"
) -> Proof | None:
    """A proof of an expanded sequent, if one is found in time. A quick search uses only bounds, laws and lemmas."""
    found = search(Task(sequent, budget, 0 if effort == "quick" else _MAX_NESTING, search))
    return found.under(sequent) if found else None
