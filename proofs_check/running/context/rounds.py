"""A line that is a lead or a defect is no premise for another, so what leaned on one is examined again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from proofs_check.claims.claim import Claim
from proofs_check.results import Result, Status

MAX_ROUNDS = 6
VERIFIED = (Status.PROVED, Status.CONDITIONAL)


def is_flagged(result: Result) -> bool:
    return result.status.is_defect or result.suspicion > 0


def without_wrong_lines(
    claims: Mapping[str, Claim],
    found: dict[str, Result],
    examine: Callable[[list[Claim]], Mapping[str, Result]],
) -> dict[str, Result]:
    """`found` has the claims' own results so far. This gives those that change."""
    changed: dict[str, Result] = {}
    struck: dict[str, set[str]] = {}
    for round in range(MAX_ROUNDS + 1):
        wrong = {id for id, result in (found | changed).items() if is_flagged(result)}
        again = []
        for id, result in (found | changed).items():
            context = claims[id].context
            if context and wrong.intersection(result.leans_on):
                # The last round leaves out every line, and so ends the matter.
                struck[id] = struck.get(id, set()) | (set(claims) if round == MAX_ROUNDS else wrong)
                again.append(replace(claims[id], context=context.without(struck[id])))
        if not again:
            break
        before = found | changed
        changed |= {id: it if before[id].suspicion else _inherited(it) for id, it in examine(again).items()}
    return changed


def _inherited(result: Result) -> Result:
    """A step that fails only without a wrong line is no news, unless it shows a slip of its own."""
    return replace(result, suspicion=result.suspicion / 2 if result.slip else 0)


def ranked(results: Mapping[str, Result]) -> dict[str, Result]:
    """With each lead's rank, and the lines that a verified step needs and that were not verified."""
    leads = sorted(
        (id for id, result in results.items() if result.suspicion), key=lambda id: -results[id].suspicion
    )
    ranks, final = {id: rank for rank, id in enumerate(leads, 1)}, dict(results)

    def open_lines(id: str, seen: set[str]) -> list[str]:
        lines = [line for line in results[id].leans_on if line not in seen and not seen.add(line)]  # type: ignore[func-returns-value]
        known = [line for line in lines if line in results and results[line].status in VERIFIED]
        return [line for line in lines if line not in known] + [
            it for line in known for it in open_lines(line, seen)
        ]

    for id, result in results.items():
        if id in ranks:
            final[id] = replace(result, lead=ranks[id])
        elif result.leans_on and result.status in VERIFIED:
            final[id] = replace(
                result, rests_on=tuple(dict.fromkeys((*open_lines(id, set()), *result.rests_on)))
            )
    return final
