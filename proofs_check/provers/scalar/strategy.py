"""The order in which methods are tried."""

from __future__ import annotations

from contextlib import suppress

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.sequent import Sequent
from proofs_check.provers.scalar.algebra import by_algebra
from proofs_check.provers.scalar.proved import Proved, Unprovable, by_rule, evident
from proofs_check.provers.scalar.relevance import connected, separate_groups, tiers
from proofs_check.terms.build import FALSE


def prove(sequent: Sequent, budget: Budget, depth: int) -> Proved | None:
    if found := evident(Ranges(sequent.hypotheses), sequent.goal):
        return found
    if sequent.goal.op in ("and", "implies"):
        name = "split" if sequent.goal.op == "and" else "intro"
        parts = []
        for premise in premises(sequent, name):
            part = prove(premise, budget, depth)
            if not part:
                return None
            parts.append(part)
        return by_rule(sequent, name, (), parts)
    selections = tiers(connected(sequent)) if sequent.goal is not FALSE else []
    selections += [Sequent(group, sequent.goal) for group in separate_groups(sequent)]
    for selection in selections:
        with suppress(Unprovable):
            if found := by_algebra(selection, budget.share(0.6)):
                return found
    return None
