"""What algebra has made of each goal. Methods, and the turns of one prover, set the same goals again."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

from proofs_check.budget import Budget
from proofs_check.provers.scalar.proved import Proved, Unprovable

#: A goal that failed is tried again only with this many times the seconds.
_MORE = 1.5
# Every prover ends in the scalar one, and none of those between need know of this.
_in_use: ContextVar[Recollection | None] = ContextVar("recollection", default=None)


class Recollection:
    def __init__(self) -> None:
        self.proved: dict[Hashable, Proved] = {}
        self.false: set[Hashable] = set()
        #: With the seconds that it was allowed; or infinity, if it gave up with most of them left.
        self.failed: dict[Hashable, float] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        before = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(before)


def recalled(goal: Hashable, budget: Budget, attempt: Callable[[], Proved | None]) -> Proved | None:
    """What `attempt` gives or raises, which it is asked for only if that is not known."""
    known, allowed = _in_use.get() or Recollection(), budget.left
    if goal in known.false:
        raise Unprovable
    if goal in known.proved or allowed <= _MORE * known.failed.get(goal, -1):
        return known.proved.get(goal)
    try:
        found = attempt()
    except Unprovable:
        known.false.add(goal)
        raise
    if found:
        known.proved[goal] = found
    else:
        # Side conditions get a quarter of the time, and one that lacked it may have been the cause.
        known.failed[goal] = inf if budget.left > 0.8 * allowed else allowed
    return found
