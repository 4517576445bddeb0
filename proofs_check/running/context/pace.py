"""Sharing time among a manuscript's steps: a short turn for each, then longer ones while the time lasts."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace

from proofs_check.claims.claim import Claim
from proofs_check.errors import InternalError
from proofs_check.results import Result

#: Processor seconds for one step.
TURNS = (0.25, 1.0, 4.0)
#: Processor seconds for all of them: so many a step, but no fewer than for `_SHORT` steps.
_PACE = 0.18
_SHORT = 400

Answers = Generator[tuple[str, Result | InternalError], None, None]


def is_paced(claim: Claim) -> bool:
    """An author who has declared a step's symbols wants a verdict on it, and gets the whole time limit."""
    return bool(claim.context and claim.supposed) and not (claim.unread or claim.assumed)


class Pace:
    """A saved result counts for the time that it took, so a run from the cache makes the same choices."""

    def __init__(self, turns: Sequence[float], claims: Sequence[Claim]) -> None:
        self._turns = turns
        self._left = _PACE * max(_SHORT, sum(claim.role != "given" for claim in claims))

    def answers(self, claims: list[Claim], examine: Callable[[list[Claim]], Answers]) -> Answers:
        """One for each claim, as soon as no longer turn is to come for it."""
        cut_short: dict[str, Result] = {}
        by_id = {claim.id: claim for claim in claims}

        def turn(asked: list[Claim], seconds: float) -> Answers:
            timed = [replace(it, turn=seconds) if is_paced(it) else it for it in asked]
            with closing(examine(timed)) as found:
                for id, own in found:
                    cut_short.pop(id, None)
                    if isinstance(own, Result) and is_paced(by_id[id]):
                        self._left -= own.seconds
                        if own.timed_out:
                            cut_short[id] = own
                            continue
                    yield id, own

        yield from turn(claims, self._turns[0] if self._turns else 0)
        for seconds in self._turns[1:]:
            waiting = sorted((id for id in by_id if id in cut_short), key=lambda id: _rank(cut_short[id]))
            # Most steps end well within their turn, which leaves time for a further batch.
            while batch := waiting[: max(0, int(self._left / seconds))]:
                waiting = waiting[len(batch) :]
                yield from turn([by_id[id] for id in batch], seconds)
        yield from cut_short.items()


def _rank(result: Result) -> tuple[bool, int]:
    """A lead that may be hasty comes first. Then the longer statements wait, since they cost more."""
    return not result.suspicion, len(result.statement)
