"""The state of one search: its time, how deep it may go, and what it has learnt."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.errors import InputError
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.structured.goal import ASSUMPTION, Goal, ground
from proofs_check.provers.structured.relevance import has_loose_atom
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import Term

#: Seconds for one attempt that is only worth making if it is easy.
GLANCE = 0.15


@dataclass(frozen=True)
class ProofSearch:
    """`depth` is how many more times a side condition may itself be given a full search."""

    budget: Budget
    strategy: Callable[[ProofSearch, Goal], Proof | None]
    #: The axioms and theorems that it may use.
    facts: Collection[str]
    depth: int = 3
    #: Indices and values that the proof has fixed.
    named: tuple[Term, ...] = ()
    #: Only cheap methods, for a goal that may well be false.
    glancing: bool = False
    #: Implications that an enclosing search is discharging or has given up on.
    set_aside: frozenset[Term] = frozenset()
    #: Implications whose premises have had their glance.
    glanced: frozenset[Term] = frozenset()
    may_induct: bool = True
    failed: set[tuple[Sequent, int]] = field(default_factory=set)
    found: dict[Term, list[tuple[Sequent, Proof]]] = field(default_factory=dict)

    def prove(self, sequent: Sequent) -> Proof | None:
        places = {hypothesis: place for place, hypothesis in enumerate(sequent.hypotheses)}
        if all(part in places for part in conjuncts(sequent.goal)):
            return ASSUMPTION
        for earlier, proof in self.found.get(sequent.goal, ()):
            if all(hypothesis in places for hypothesis in earlier.hypotheses):
                return Proof("keep", tuple(places[h] for h in earlier.hypotheses), (proof,))
        if self.budget.spent or (self.glancing and (sequent, self.depth) in self.failed):
            return None
        try:
            result = self.strategy(self, Goal(sequent))
        except (Rejected, InputError, RecursionError):
            result = None
        if result:
            self.found.setdefault(sequent.goal, []).append((sequent, result))
        else:
            self.failed.add((sequent, self.depth))
        return result

    def each(self, sequent: Sequent, rule: str, *arguments: Term) -> Proof | None:
        """Applies a rule and proves all its premises."""
        proofs = []
        for premise in premises(sequent, rule, *arguments):
            if (proof := self.prove(premise)) is None:
                return None
            proofs.append(proof)
        return Proof(rule, arguments, tuple(proofs))

    def scalar(self, goal: Goal, *, fully: bool = False, share: float = 1.0) -> Proof | None:
        """The scalar prover, without the hypotheses that it could not use."""
        mentioned = {t for f in goal.sequent.formulas if f.op not in ("forall", "surely") for t in ground(f)}
        mentioned.add(goal.sequent.goal)
        goal = goal.without({h for h in goal.sequent.hypotheses if h not in mentioned})
        if set(conjuncts(goal.sequent.goal)) <= set(goal.sequent.hypotheses):
            return goal.closed_by(ASSUMPTION)
        if not fully and has_loose_atom(goal):
            return None
        if fully and not self.glancing:
            return goal.closed_by(prove_scalar(goal.sequent, self.budget.share(share)))
        return goal.closed_by(prove_scalar(goal.sequent, self.budget.share(at_most=GLANCE), effort="quick"))
