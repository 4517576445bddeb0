"""A goal under search, as the methods see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.sequent import Argument, Sequent
from proofs_check.provers.scalar.algebra import by_combination
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.proved import (
    Proved,
    Unprovable,
    by_rule,
    by_whole_rule,
    narrowed,
    ranges_of,
    with_facts,
)
from proofs_check.provers.scalar.reading import gap_of, nodes, unknowns
from proofs_check.provers.scalar.samples import sample
from proofs_check.terms.build import conjuncts, negation
from proofs_check.terms.tree import Term

Method = Callable[["Task"], "Proved | None"]

#: Seconds. A subgoal that is given less would fail however easy it is.
_LEAST_USEFUL = 0.04


@dataclass(frozen=True)
class Task:
    sequent: Sequent
    budget: Budget
    #: How many more methods may be nested. At 0 only algebra is tried.
    depth: int
    search: Method = field(repr=False)
    #: The name of the method that set this goal.
    origin: str = ""
    #: Hypotheses that only say that some term is defined. They are dropped once that term is gone.
    domains: frozenset[Term] = frozenset()
    #: Points that are known to meet the hypotheses, so that none need be drawn.
    samples: Points | None = None

    @property
    def goal(self) -> Term:
        return self.sequent.goal

    @property
    def gap(self) -> Term:
        return gap_of(self.goal)

    @property
    def is_strict(self) -> bool:
        return self.goal.op in ("lt", "gt")

    @property
    def ranges(self) -> Ranges:
        return ranges_of(self.sequent.hypotheses)

    @property
    def points(self) -> Points:
        return self.samples or sample(self.sequent.hypotheses, unknowns(self.goal))

    def plausible(self, formula: Term) -> bool:
        return not self.points.surely(formula, False).any()

    def on(self, sequent: Sequent, share: float = 1.0, *, samples: Points | None = None) -> Task:
        return replace(self, sequent=sequent, budget=self.budget.share(share), samples=samples)

    def noting(self, *conditions: Term) -> Task:
        """The same task, with these among its `domains`."""
        return replace(self, domains=self.domains.union(conditions))

    def prove(
        self, goal: Sequent | Term, share: float = 1.0, *, origin: str = "", quick: bool = False
    ) -> Proved | None:
        """Searches for a subgoal. A formula is proved from this task's hypotheses."""
        sequent = goal if isinstance(goal, Sequent) else self.sequent.proving(goal)
        if origin in ("derivative", "factor"):
            present = set(nodes(sequent.goal))
            stale = {h for h in self.domains if h.args and h.args[0] not in present}
            sequent = narrowed(sequent, set(sequent.hypotheses) - stale)
        depth = 0 if quick else max(self.depth - 1, 0)
        share = min(1.0, max(share, _LEAST_USEFUL / (self.budget.left or 1)))
        with suppress(Unprovable):
            return self.search(replace(self.on(sequent, share), depth=depth, origin=origin))
        return None

    def prove_all(self, goals: Sequence[Sequent | Term], *, origin: str = "") -> list[Proved] | None:
        found = []
        for k, goal in enumerate(goals):
            part = self.prove(goal, 1.0 if k == len(goals) - 1 else 0.85, origin=origin)
            if not part:
                return None
            found.append(part)
        return found

    def by(self, name: str, *arguments: Argument, origin: str = "") -> Proved | None:
        """Applies a rule, and searches for its premises."""
        parts = self.prove_all(premises(self.sequent, name, *arguments), origin=origin)
        if parts is None:
            return None
        if name in ("cases", "cut", "split", "intro"):
            return by_rule(self.sequent, name, arguments, parts)
        return by_whole_rule(self.sequent, name, arguments, parts)

    def by_cases(self, condition: Term, then: Method, otherwise: Method) -> Proved | None:
        first = then(self.on(self.sequent.assuming(condition), 0.9))
        second = first and otherwise(self.on(self.sequent.assuming(negation(condition))))
        return by_rule(self.sequent, "cases", (condition,), [first, second]) if first and second else None

    def after(self, facts: Sequence[Proved | None], method: Method) -> Proved | None:
        """The method's proof, with these facts as further hypotheses."""
        known = [fact for fact in facts if fact]
        if len(known) < len(facts):
            return None
        last = method(self.on(self.sequent.assuming(*(fact.goal for fact in known))))
        return last and with_facts(self.sequent, known, last)

    def combining(self, *facts: Proved | None) -> Proved | None:
        """For a goal that is a linear consequence of the facts."""
        stated = [part for fact in facts if fact for part in conjuncts(fact.goal)]
        return self.after(facts, lambda _: by_combination(stated, self.goal))
