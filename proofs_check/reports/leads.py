"""Steps of a manuscript that fail at a point, though too little is declared to call them wrong."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from proofs_check.claims.claim import Claim
from proofs_check.operators import RELATIONS
from proofs_check.results import Result, Status
from proofs_check.terms.tree import subterms


def ranked_hints(claims: Iterable[Claim], results: Mapping[str, Result]) -> list[Claim]:
    """The likeliest slips first. A step that may be a definition or a condition is no hint."""
    failing = [
        claim
        for claim in claims
        if claim.supposed
        and not claim.caveats
        and claim.statement.op in RELATIONS
        and results[claim.id].status == Status.UNKNOWN
        and results[claim.id].witness
    ]
    return sorted(failing, key=_reliance_on_context)


def _reliance_on_context(claim: Claim) -> tuple[float, bool, int]:
    """Sides made of the same unknowns suggest plain algebra; others, a fact from the text."""
    left, right = (
        {term for term in subterms(side) if term.op in ("var", "apply", "index") and term.free <= side.free}
        for side in claim.statement.args
    )
    return len(left ^ right) / max(len(left | right), 1), claim.statement.op != "eq", len(left | right)
