"""Calling the search and the provers. They are not trusted, so their failures cost only the attempt."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.core.check import Theorem, check
from proofs_check.core.domains import sufficient
from proofs_check.core.refutation import Refutation
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.counterexamples import HuntState, find_counterexample
from proofs_check.errors import InternalError
from proofs_check.provers.advice import Advice
from proofs_check.provers.analysis.setting import AnalysisMemory
from proofs_check.provers.portfolio import find_proof
from proofs_check.provers.scalar.memory import Recollection
from proofs_check.terms.build import FALSE, TRUE
from proofs_check.terms.point import Point
from proofs_check.worst_cases import worst_cases

#: A turn that is shorter is not worth a semidefinite program.
_FOR_WORST_CASES = 0.1


class Seeker:
    """The search for a counterexample to one sequent, over several turns."""

    def __init__(self, sequent: Sequent, *, where_defined: bool = False) -> None:
        """With `where_defined`, a point at which the goal has no value is passed over."""
        self.sequent = sequent
        self.search: HuntState | None = None
        self.faults: list[str] = []
        self._where_defined, self._worst_cases = where_defined, worst_cases(sequent)

    @property
    def satisfiable(self) -> bool:
        return self.search is not None and self.search.satisfiable

    @property
    def points(self) -> tuple[Point, ...]:
        return self.search.points if self.search else ()

    @property
    def over(self) -> bool:
        return bool(self.faults) or (self.search is not None and self.search.finished)

    def gather(self, count: int, budget: Budget) -> Refutation | None:
        """Search only until so many points are known that meet the hypotheses."""
        while len(self.points) < count and not self.over and not budget.spent:
            self.resume(budget.share(at_most=0.002))
        return self._refutation()

    def _refutation(self) -> Refutation | None:
        with contained("the search", self.faults):
            return self.search.refutation if self.search else None
        return None

    def _worst_case(self, budget: Budget) -> HuntState | None:
        found = None
        for found in self._worst_cases if self.search and budget.left > _FOR_WORST_CASES else ():
            if found or budget.spent:
                break
        if not (found and self.search):
            return None
        return replace(
            self.search, found=lambda: found, undefined=found.undefined, satisfiable=True, finished=True
        )

    def resume(self, budget: Budget) -> Refutation | None:
        refutation = self._refutation() if self.refutes(budget) else None
        if refutation and self._where_defined and refutation.undefined:
            return self.resume(budget) if self._narrowed() else None
        return refutation

    def refutes(self, budget: Budget) -> bool:
        """Whether `resume` finds a counterexample, without the time that it takes to shrink one."""
        if not self.over:
            with contained("the search", self.faults):
                self.search = self._worst_case(budget.share(0.7)) or find_counterexample(self.sequent, budget)
        if self.search and self.search.undefined and self._where_defined:
            return self._narrowed() and self.refutes(budget)
        return bool(self.search and self.search.found)

    def _narrowed(self) -> bool:
        """Starts again where the goal is sure to have a value, unless it has done so."""
        narrowed = self.sequent.assuming(sufficient(self.sequent.goal))
        if narrowed == self.sequent:
            return False
        self.sequent, self.search = narrowed, None
        return True


class Prover:
    """Finds proofs, and gives out only those that the core accepts."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.findings, self._recollection = AnalysisMemory(), Recollection()
        self._cut_short: dict[Sequent, bool] = {}

    @property
    def timed_out(self) -> bool:
        """Whether the last attempt at some goal failed with its time used up."""
        return any(cut for sequent, cut in self._cut_short.items() if sequent.goal is not FALSE)

    def prove(self, sequent: Sequent, budget: Budget, advice: Sequence[Advice] = ()) -> Theorem | None:
        allowed, theorem = budget.left, None
        with contained("the prover", self.faults), self._recollection.in_use():
            trivial = sequent.goal is TRUE
            proof = Proof("assumption") if trivial else find_proof(sequent, budget, advice, self.findings)
            theorem = check(sequent, proof) if proof else None
        # Methods take fractions of what is left, so even a prover that is short of time leaves some.
        self._cut_short[sequent] = theorem is None and budget.left <= allowed / 2
        return theorem


@contextmanager
def contained(culprit: str, faults: list[str]) -> Iterator[None]:
    try:
        yield
    except InternalError:
        raise
    except Exception as error:
        if os.environ.get("PROOFS_CHECK_DEBUG"):
            traceback.print_exc()
        if isinstance(error, Rejected):
            faults.append(f"the core did not accept a proof ({error})"[:300])
        else:
            faults.append(f"{culprit} failed with {type(error).__name__}: {error}"[:300])
