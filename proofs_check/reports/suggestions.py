"""Suggested repairs for a terminal. They follow the verdicts, which need not wait for them."""

from __future__ import annotations

from collections.abc import Mapping

from proofs_check.claims.audit import Audit
from proofs_check.reports.text import say, words
from proofs_check.reports.theorems import is_manuscript, with_places
from proofs_check.results import Result

_MOST_LISTED = 10


def print_suggestions(audit: Audit, results: Mapping[str, Result], *, everything: bool) -> None:
    claims = [
        claim for claim in audit if claim.id in results and results[claim.id].repairs and not claim.parts
    ]
    if not claims:
        return
    say("\n", words("Suggested repairs, each proved", "bold underline"))
    by_place = is_manuscript(audit)
    for claim in claims if everything else claims[:_MOST_LISTED]:
        text = results[claim.id].suggestion
        name, text = (str(claim.source), with_places(text, audit)) if by_place else (claim.id, text)
        say(words(f"  {name}  ", "bold"), text)
    if claims[_MOST_LISTED:] and not everything:
        say(f"  ... and {len(claims) - _MOST_LISTED:,} more, which --all lists")
