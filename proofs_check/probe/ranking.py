"""Which variants of a failed claim seem to hold, and which of them its author most probably meant."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf

import numpy as np

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.edits import Edit, EditKind, edits_of, repeats_itself
from proofs_check.core.domains import sufficient
from proofs_check.operators import INEQUALITIES, RELATIONS
from proofs_check.probe.fitting import fitted_edits
from proofs_check.probe.hypotheses import Hypothesis, assumes_the_statement, hypotheses_for
from proofs_check.probe.oddities import length, oddities, one_sided, rearranges
from proofs_check.probe.proposals import WEIGHTS, Marks, Proposal
from proofs_check.probe.samples import Margins, samples_of
from proofs_check.probe.screening import Screen
from proofs_check.running.disproofs import is_limiting
from proofs_check.terms.build import TRUE, ZERO, conjunction, conjuncts, implies, number
from proofs_check.terms.tree import Term

_LONGER = 2
_INSERTING = (EditKind.TERM, EditKind.FACTOR)
_SMALL = tuple(map(number, (2, 3, 4)))


class Ranking:
    def __init__(self, claim: Claim, screen: Screen, budget: Budget, *, undefined: bool) -> None:
        self._claim, self._screen, self._budget, self._undefined = claim, screen, budget, undefined
        sequent = screen.opened(claim.statement)
        self._goal, self._is_rough = sequent.goal, is_limiting(sequent.goal)
        with np.errstate(all="ignore"):
            found = [(it, it.read(sequent.goal)) for it in samples_of(sequent, budget.share(0.3))]
        self._samples = [(sample, written) for sample, written in found if written]
        # At some sizes, only rounding lets floats meet a hypothesis such as Invertible(X.T @ X).
        steady = [it for it in self._samples if undefined or it[1].is_sure.mean() > 0.8]
        self._samples = steady or self._samples
        self._oddities = oddities(claim.statement, claim.hypotheses)
        #: By how much a proposal's doubt can fall short of its surprise.
        self._slack = (
            WEIGHTS["odd"] * min(self._oddities, 2) + WEIGHTS["longer"] * _LONGER - WEIGHTS["equation"]
        )
        sources: list[Edit | Hypothesis] = [
            *self._domain(),
            *edits_of(claim.statement, claim.scope, claim.hypotheses),
        ]
        sources += hypotheses_for(claim)
        with np.errstate(all="ignore"):
            sources += () if undefined else fitted_edits(claim.statement, claim.scope, self._read)
        self._waiting = sorted(sources, key=lambda it: it.surprise)[::-1]
        self._seen: set[tuple[Term, Term]] = set()
        self._ready: list[tuple[float, int, Proposal]] = []

    def up_to(self, limit: float) -> Iterator[Proposal]:
        """The least doubtful first. A later call goes on from there."""
        waiting, ready = self._waiting, self._ready
        while True:
            bar = min(ready[0][0] if ready else inf, limit) + self._slack
            if waiting and waiting[-1].surprise <= bar and not self._budget.spent:
                with np.errstate(all="ignore"):
                    proposal = self._weighed(waiting.pop())
                if proposal:
                    heappush(ready, (proposal.doubt, len(self._seen), proposal))
            elif ready and ready[0][0] <= limit:
                yield heappop(ready)[2]
            else:
                return

    def _read(self, statement: Term) -> Margins | None:
        if self._budget.spent:
            return None
        goal = self._screen.opened(statement).goal
        readings = [it for sample, _ in self._samples if (it := sample.read(goal))]
        return Margins.joined(readings) if 0 < len(readings) == len(self._samples) else None

    def _domain(self) -> Iterator[Hypothesis]:
        """What the statement needs in order to be defined, and lacks."""
        conditions = conjuncts(sufficient(self._claim.statement)) if self._undefined else []
        conditions = [it for it in conditions if it.free and not is_limiting(it)]
        tried = zip(conditions, self._screen.sequents(conditions), strict=True)
        lacking = [condition for condition, sequent in tried if self._screen.fails(sequent)]
        for condition in lacking[:] if lacking[1:] else ():
            others = conjunction(*(other for other in lacking if other is not condition))
            if not self._screen.fails(next(self._screen.sequents([implies(others, condition)]))):
                lacking.remove(condition)
        if lacking:
            yield Hypothesis(0.0, conjunction(*lacking))

    def _weighed(self, source: Edit | Hypothesis) -> Proposal | None:
        if isinstance(source, Hypothesis):
            return self._narrowed(source) if self._is_new(self._claim.statement, source.formula) else None
        statement = source.statement
        return self._edited(source, statement) if statement and self._is_new(statement, TRUE) else None

    def _is_new(self, statement: Term, bound: Term) -> bool:
        count = len(self._seen)
        self._seen.add((statement, bound))
        return len(self._seen) > count

    def _edited(self, edit: Edit, statement: Term) -> Proposal | None:
        claim, site = self._claim, edit.site
        # To move its end is no repair of an integral that diverges.
        moves_an_end = any(it.context.op == "integral" and it.position for it in site.ancestry())
        copies_a_side = (
            edit.kind in _INSERTING and edit.part in claim.statement.args and edit.part not in _SMALL
        )
        if (self._undefined and moves_an_end) or copies_a_side or repeats_itself(statement):
            return None
        goal = self._screen.opened(statement).goal
        if not self._is_rough and self._screen.is_broken(goal):
            return None
        seen = []
        for sample, written in self._samples:
            if reading := sample.read(goal):
                if self._breaks(reading, written, goal.op == "eq"):
                    return None
                seen.append((sample, written, reading))
        relations = [it for it in (site.term, *(it.context for it in site.ancestry())) if it.op in RELATIONS]
        is_equation = bool(relations) and relations[-1].op == "eq" and edit.kind is not EditKind.RELATION
        if (odd := oddities(statement, claim.hypotheses) - self._oddities) > 0:
            return None
        is_of_size = edit.kind is EditKind.CONSTANT or (edit.kind is EditKind.FACTOR and edit.part in _SMALL)
        longer = max(-_LONGER, min(length(statement) - length(claim.statement), _LONGER))
        marks: Marks = {
            "odd": max(-2, odd),
            "longer": 0 if is_of_size and not site.counts else longer,
            "lost symbol": len(claim.statement.free - statement.free),
            "found symbol": self._finds_a_symbol(edit.kind, statement),
            "bounded": site.is_given and not (is_equation or is_of_size),
            "equation": is_equation,
        }
        # Of a chain, only the links that were changed say how good the edit is.
        changed = conjunction(*(link for link in conjuncts(goal) if link not in conjuncts(self._goal)))
        if changed is not goal:
            seen = [(sample, written, it) for sample, written, _ in seen if (it := sample.read(changed))]
        is_exact = is_equation or edit.kind is EditKind.STRICTNESS
        if not any(reading.is_telling.any() for *_, reading in seen):
            # Both sides of an equation may well be 0.
            is_measured = is_exact and any(reading.is_sure.any() for *_, reading in seen)
            marks |= {"unmeasured": not is_measured, "unmeasured inequality": not is_exact}
            return Proposal(edit, statement, marks, is_measured)
        if not is_exact:
            written, reading = Margins.joined([it[1] for it in seen]), Margins.joined([it[2] for it in seen])
            if (looseness := _looseness(reading, written, changed, edit.kind)) is None:
                return None
            marks |= looseness
            marks["identity"] = not (marks.get("room", 1) or is_of_size) and rearranges(statement)
        formal = [sample.read(changed, formally=True) if self._is_rough else it for sample, _, it in seen]
        sides = Margins.joined([it for it in formal if it]).rows[:2] if any(formal) else None
        room = Margins.joined([it[2] for it in seen]).room
        return Proposal(edit, statement, marks, is_measured=True, sides=sides, room=room)

    def _finds_a_symbol(self, kind: EditKind, statement: Term) -> bool:
        old = self._claim.statement
        balances = kind is EditKind.FACTOR and one_sided(old) - one_sided(statement)
        return kind in _INSERTING and bool(balances or statement.free - old.free)

    def _breaks(self, reading: Margins, written: Margins, is_equation: bool) -> bool:
        """Floats lose their way at a few points, and more so under an integral."""
        expected = np.ones_like(written.is_sure) if self._undefined else written.is_sure
        if (expected & ~reading.is_sure).mean() > 0.4 or (expected & np.isnan(reading.gap)).mean() > 0.1:
            return True
        if self._is_rough:
            return bool((reading.gap < -reading.doubt - 1e-5 * reading.scale).mean() > 0.15 * is_equation)
        return bool(reading.fails.mean() > (0.08 if is_equation else 0.012))

    def _narrowed(self, hypothesis: Hypothesis) -> Proposal | None:
        claim = self._claim
        if assumes_the_statement(hypothesis.formula, claim.statement):
            return None
        bound = self._screen.opened(hypothesis.formula, as_given=True).goal
        if not self._is_rough and self._screen.is_broken(self._goal, given=bound):
            return None
        met, held, depths, is_measured = 0, 0, set[float](), False
        kept = []
        for sample, written in self._samples:
            if (inside := sample.truth(bound)) is None:
                continue
            if (inside & (written.fails | (self._undefined & np.isnan(written.gap)))).any():
                return None
            holds, is_measured = written.is_telling & ~written.fails, is_measured or written.is_sure.any()
            met, held = met + (inside & holds).sum(), held + holds.sum()
            kept.append(Margins(written.rows[:, inside]))
            if bound.op in (*INEQUALITIES, "and") and (depth := sample.read(bound)):
                depths.update(depth.gap[inside])
        marks: Marks = {
            "hypothesis": 1,
            "odd": min(0, oddities(claim.statement, (*claim.hypotheses, bound)) - self._oddities),
        }
        # The points may all solve an equation among the hypotheses in the one way that != rules out.
        if hypothesis.is_rare or not is_measured or (bound.op == "ne" and not met):
            marks["unmeasured"] = not (hypothesis.is_rare or is_measured)
            return Proposal(hypothesis, claim.statement, marks, is_measured=False)
        # With n >= 1, the bound n <= 2 leaves no claim worth the name.
        if not met or 0 < len(depths) < 3 or _is_split(Margins.joined(kept)):
            return None
        is_spoken_of = not hypothesis.overrides and any(
            hypothesis.formula.free <= it.free for it in claim.hypotheses
        )
        marks |= {"narrow": 1 - met / held, "overrides": hypothesis.overrides, "spoken of": is_spoken_of}
        return Proposal(hypothesis, claim.statement, marks, is_measured=True)


def _is_split(reading: Margins) -> bool:
    """Whether both sides vary, and yet one number lies between them, as in Probability(A) >= -delta."""
    low, high = reading.rows[:2, reading.is_telling]
    return bool(low.size > 12 and min(np.ptp(low), np.ptp(high)) > 1e-6 and low.max() <= high.min() + 1e-9)


def _looseness(reading: Margins, written: Margins, formula: Term, kind: EditKind) -> Marks | None:
    """None if the signs of its terms alone make it true, unless a sign is all that it asserts."""
    room = reading.room[reading.is_telling]
    if room.min() > 0.999:
        return {} if kind is EditKind.RELATION and ZERO in formula.args else None
    if _is_split(reading):
        return None
    failed = written.fails & reading.is_telling
    spare = np.maximum(reading.gap - reading.doubt, 0)[failed]
    excess = spare / (spare - written.gap[failed])
    return {
        "apart": np.sqrt(room.min()),
        "room": room.mean(),
        "excess": np.sqrt(excess.min()) if excess.size and kind is not EditKind.RELATION else 0,
    }
