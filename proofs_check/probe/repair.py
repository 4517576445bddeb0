"""Searching for the small change that makes a failed claim what its author meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import exp

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.probe.proposals import Proposal
from proofs_check.probe.ranking import Ranking
from proofs_check.probe.screening import Screen
from proofs_check.results import Result, Status
from proofs_check.running.disproofs import is_limiting
from proofs_check.running.examine import examine
from proofs_check.terms.build import implies

#: The doubt of "the slip is none of these", which is always a rival.
_SOMETHING_ELSE = 6.8
#: How probable the best proposal must be, among its rivals. One that is this far behind does not count.
_SURE, _FAR_BEHIND = 0.65, 2.5
_MAX_DOUBT = 12.0
#: Added to the doubt of a rival that says less than the best everywhere.
_LOOSER = 1.2
_FOR_A_RIVAL = 0.3


class Repairs:
    """Each that it gives has been proved from the cited lines, as any claim is."""

    def __init__(self, claim: Claim, cited: Sequence[Claim], failure: Result, budget: Budget) -> None:
        self._claim, self._cited, self._budget = claim, cited, budget
        self._screen = Screen(claim, cited, budget)
        self._screen.learn_from(failure)
        undefined = failure.status == Status.ILL_DEFINED
        self._ranking = Ranking(claim, self._screen, budget.share(0.6), undefined=undefined)

    def likeliest(self) -> Iterator[Proposal]:
        """Those that can be proved, the likeliest first. No two say the same."""
        found: list[Proposal] = []
        while not self._budget.spent:
            if not (proposal := next(self._ranking.up_to(_reach(found)), None)):
                return
            is_new = not (proposal.is_far_fetched or any(map(proposal.is_like, found)))
            if is_new and self._stands(proposal) and self._is_proved(proposal, self._budget.share(0.4)):
                found.append(proposal)
                yield proposal

    def convincing(self) -> Proposal | None:
        """The likeliest, unless others fit about as well, or it fits badly."""
        standing: list[Proposal] = []
        while not self._budget.spent:
            best = standing[0] if standing else None
            rivals = [it for k, it in enumerate(standing) if not any(map(it.is_like, standing[:k]))]
            limit = _reach(standing) if best else _SOMETHING_ELSE
            if proposal := next(self._ranking.up_to(limit), None):
                # Only the first of those that are alike is tried, and the others wait behind it.
                if any(map(proposal.is_like, standing)) or self._stands(proposal, is_rival=bool(best)):
                    standing.append(proposal)
                continue
            if not best:
                return None
            doubts = (it.doubt + _LOOSER * it.is_looser_than(best) for it in rivals)
            odds = sum(exp(best.doubt - doubt) for doubt in (_SOMETHING_ELSE, *doubts))
            if 1 / odds < _SURE and best.is_measured:
                return None
            result = self._examined(best, self._budget.share(0.85 if best.is_measured else 0.4))
            if _proves(result, best):
                return self._widest(best, standing) if 1 / odds >= _SURE else None
            # Past one that may well be right, another would only mislead.
            if best.is_measured and not result.status.is_defect:
                return None
            del standing[0]
        return None

    def _widest(self, proved: Proposal, others: list[Proposal]) -> Proposal:
        """If x >= -1 will do, then x >= 0 asks too much, though authors forget it more often."""

        def share_lost(proposal: Proposal) -> float:
            return proposal.marks.get("narrow", 1)

        wider = [it for it in others if it.is_like(proved) and share_lost(it) < share_lost(proved) - 0.05]
        for proposal in sorted(wider, key=share_lost)[:2] if proved.is_measured else ():
            if self._stands(proposal) and self._is_proved(proposal, self._budget.share(0.5)):
                return proposal
        return proved

    def _stands(self, proposal: Proposal, *, is_rival: bool = False) -> bool:
        """Whether it survives the search. Most that floats could not measure are false, so need a proof."""
        goal = implies(proposal.bound, proposal.statement)
        if not is_limiting(goal) and self._screen.fails(next(self._screen.sequents([goal]))):
            return False
        if proposal.is_measured or not is_rival:
            return True
        return self._is_proved(proposal, self._budget.share(0.1, at_most=_FOR_A_RIVAL))

    def _is_proved(self, proposal: Proposal, budget: Budget) -> bool:
        return _proves(self._examined(proposal, budget), proposal)

    def _examined(self, proposal: Proposal, budget: Budget) -> Result:
        result = examine(proposal.applied_to(self._claim), self._cited, budget)
        if not proposal.narrows:
            self._screen.learn_from(result)
        return result


def _proves(result: Result, proposal: Proposal) -> bool:
    """A hypothesis that nothing may meet is no repair."""
    return result.status == Status.PROVED and not (result.possibly_vacuous and proposal.narrows)


def _reach(leading: Sequence[Proposal]) -> float:
    """The most doubt with which another still counts beside these."""
    return min(leading[0].doubt + _FAR_BEHIND, _MAX_DOUBT) if leading else _MAX_DOUBT
