"""Ruling out variants of a claim cheaply, so that the provers see only those that may be true."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import ctx

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.obligation import obligation_of
from proofs_check.core.refutation import refute
from proofs_check.core.sequent import Sequent, opened
from proofs_check.core.witness import read_certificate
from proofs_check.results import Result
from proofs_check.running.attempts import Seeker
from proofs_check.terms.build import TRUE, make
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term

GLANCE = 0.05
_KEPT = 4
_PRECISIONS = (96, 384)


class Screen:
    """Tries other statements under a claim's hypotheses. What broke one is tried first on the next."""

    def __init__(self, claim: Claim, cited: Sequence[Claim], budget: Budget) -> None:
        self._claim, self._cited, self._budget = claim, cited, budget
        self._points: list[Point] = []
        owed = obligation_of(claim, cited)
        #: With hidden definitions, a point at which a statement has no value shows nothing.
        self._argued = owed.argued is not None
        self._sequent, self._hide = owed.argued or owed.stated, owed.hide
        self._evaluators: dict[int, Evaluator] = {}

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

    def opened(self, statement: Term, *, as_given: bool = False) -> Sequent:
        """As the search sees it, with the citations of the claim itself. A hypothesis stays closed."""
        sequent = self._sequent.proving(self._hide(statement))
        return sequent if as_given else opened(sequent)

    def is_broken(self, goal: Term, *, given: Term = TRUE) -> bool:
        """As `known_to_fail` but far sooner, since each point remembers the values of shared parts."""
        with ctx.workprec(_PRECISIONS[0]):
            for point in self._points[:_KEPT]:
                if id(point) not in self._evaluators:
                    self._evaluators[id(point)] = Evaluator(point, self._budget)
                value = self._evaluators[id(point)].value
                if all(x.random or x in point.values for x in goal.free | given.free):
                    with suppress(Undecided, Undefined, RecursionError):
                        if value(given) and not self._holds(value, goal):
                            return True
        return False

    def _holds(self, value: Callable[[Term], object], goal: Term) -> bool:
        try:
            return bool(value(goal))
        except Undefined:
            return self._argued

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
