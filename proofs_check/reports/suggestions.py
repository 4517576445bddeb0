"""Suggested repairs for a terminal. They follow the verdicts, which need not wait for them."""

from __future__ import annotations

from collections.abc import Mapping

from proofs_check.claims.audit import Audit
from proofs_check.reports.text import say, words
from proofs_check.results import Result

_MOST_LISTED = 10


def print_suggestions(audit: Audit, results: Mapping[str, Result], *, everything: bool) -> None:
    claims = [
        claim for claim in audit if claim.id in results and results[claim.id].repairs and not claim.parts
    ]
    if not claims:
        return
    say("\n", words("Suggested repairs, each proved", "bold underline"))
    for claim in claims if everything else claims[:_MOST_LISTED]:
        say(words(f"  {claim.id}  ", "bold"), results[claim.id].suggestion)
    if claims[_MOST_LISTED:] and not everything:
        say(f"  ... and {len(claims) - _MOST_LISTED:,} more, which --all lists")
