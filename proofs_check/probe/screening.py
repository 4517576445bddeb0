"""Ruling out variants of a claim cheaply, so that the provers see only those that may be true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.obligation import obligation_of
from proofs_check.core.refutation import refute
from proofs_check.core.sequent import Sequent
from proofs_check.core.witness import read_certificate
from proofs_check.crosscheck.mpmath.opinions import failure_seen
from proofs_check.results import Result
from proofs_check.running.attempts import Seeker
from proofs_check.running.disproofs import is_limiting
from proofs_check.terms.build import make
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term

GLANCE = 0.05
_LOOK = 0.5
_PRECISIONS = (96, 384)


class Screen:
    """Tries other statements under a claim's hypotheses. What broke one is tried first on the next."""

    def __init__(self, claim: Claim, cited: Sequence[Claim], budget: Budget) -> None:
        self._claim, self._cited, self._budget = claim, cited, budget
        self._points: list[Point] = []
        #: With hidden definitions, a point at which a statement has no value shows nothing.
        self._argued = obligation_of(claim, cited).argued is not None

    def sequents(self, statements: Sequence[Term]) -> Iterator[Sequent]:
        """What each would have to meet. As one conjunction, they share the cost of reading the citations."""
        if statements:
            owed = obligation_of(replace(self._claim, statement=make("and", *statements)), self._cited)
            sequent = owed.argued or owed.stated
            yield from map(sequent.proving, sequent.goal.args)

    def known_to_fail(self, sequent: Sequent) -> bool:
        for position, point in enumerate(self._points):
            found = refute(sequent, point, budget=self._budget, precisions=_PRECISIONS)
            if found and not (found.undefined and self._argued):
                self._points.insert(0, self._points.pop(position))
                return True
        return False

    def seems_to_fail(self, sequent: Sequent) -> bool:
        """Where no evaluator can decide, mpmath's estimate at a witness is reason enough to pass it over."""
        points = self._points[:2] if is_limiting(sequent.goal) and not self._argued else []
        return any(failure_seen(sequent, it, self._budget.share(at_most=_LOOK)) is not None for it in points)

    def fails(self, sequent: Sequent, *, seconds: float = GLANCE) -> bool:
        """True is certain; False only means that no such point was found."""
        if self.known_to_fail(sequent):
            return True
        found = Seeker(sequent, where_defined=self._argued).resume(self._budget.share(at_most=seconds))
        if found:
            self._points.insert(0, found.point)
        return found is not None

    def learn_from(self, result: Result) -> None:
        if result.certificate and "witness" in result.certificate:
            self._points.insert(0, read_certificate(result.certificate)[1])
