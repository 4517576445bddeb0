"""The one entry to proof search."""

from __future__ import annotations

from collections.abc import Sequence

from proofs_check.budget import Budget
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.provers.advice import Advice
from proofs_check.provers.scalar import prove_scalar


def find_proof(sequent: Sequent, budget: Budget, advice: Sequence[Advice] = ()) -> Proof | None:
    """A proof of an expanded sequent for the core to check, if one is found in time."""
    return prove_scalar(sequent, budget)
