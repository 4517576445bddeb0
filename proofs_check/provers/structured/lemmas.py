"""Putting cited lines and library facts to use: instantiating them, and proving their conditions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from proofs_check.core.check import premises
from proofs_check.core.sequent import Proof, Rejected
from proofs_check.errors import InputError
from proofs_check.provers.structured import atoms as facts
from proofs_check.provers.structured import quantifiers
from proofs_check.provers.structured.atoms import Use
from proofs_check.provers.structured.goal import ASSUMPTION, Goal
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import Term

ROUNDS = 3


def saturated(search: ProofSearch, goal: Goal) -> Goal:
    """Uses universal hypotheses, unfolds recursions, and discharges the conditions that are easy."""
    done: set[tuple[Term, Term]] = set()
    unfolded: set[Use] = set()
    goal = discharged(search, goal, thoroughly=False)
    for _ in range(ROUNDS):
        before = goal
        goal = quantifiers.specialized(goal, search.named, done)
        for step in (*facts.unfoldings(goal), *facts.inverses(goal)):
            if step not in unfolded:
                unfolded.add(step)
                goal = goal.with_fact(step.fact, **dict(step.values))
        if goal is before or search.budget.spent:
            break
        goal = discharged(search, goal.then("entrywise").normalized(), thoroughly=False)
    return goal


def discharged(search: ProofSearch, goal: Goal, *, thoroughly: bool) -> Goal:
    """Detaches every implication whose premise is known or, if `thoroughly`, can be proved."""
    tried = set(search.set_aside) if thoroughly else set[Term]()
    while pending := [h for h in goal.sequent.hypotheses if h.op == "implies" and h not in tried]:
        implication = pending[0]
        tried.add(implication)
        if proof := _evident(search, goal, implication):
            goal = goal.then("detach", implication, sides=(proof,))
        elif thoroughly and search.depth > 0 and not is_range_guard(implication):
            aside = search.set_aside.union(pending)
            inner = replace(
                search,
                budget=search.budget.share(1 / (len(pending) + 1)),
                depth=search.depth - 1,
                set_aside=aside,
            )
            if proof := inner.prove(premises(goal.sequent, "detach", implication)[0]):
                goal = goal.then("detach", implication, sides=(proof,))
    return quantifiers.without_truisms(goal)


def _evident(search: ProofSearch, goal: Goal, implication: Term) -> Proof | None:
    """A proof of its premise, if each part of that is a hypothesis or follows from plain bounds."""
    parts, hypotheses = conjuncts(implication.args[0]), set(goal.sequent.hypotheses)
    if hypotheses.issuperset(parts):
        return ASSUMPTION
    known = quantifiers.plain_bounds(goal)
    if not all(part in hypotheses or quantifiers.is_evident(part, known) for part in parts):
        return None
    premise = Goal(premises(goal.sequent, "detach", implication)[0])
    for part in dict.fromkeys(part for part in parts if part not in hypotheses):
        alone = Goal(premise.sequent.proving(part))
        alone = alone.without(set(alone.sequent.hypotheses).difference(known))
        if (proof := alone.closed_by(replace(search, glancing=True).prove(alone.sequent))) is None:
            return None
        premise = premise.then("cut", part, sides=(proof,))
    return premise.closed_by(ASSUMPTION)


def with_uses(search: ProofSearch, goal: Goal, uses: Iterable[Use | list[Use]]) -> Goal:
    """Adds the facts whose side conditions are proved at a glance. A list is followed until one fails."""
    glance = replace(search, glancing=True, depth=min(search.depth, 2) - 1)
    for steps in list(uses):
        for step in steps if isinstance(steps, list) else [steps]:
            if step in goal.used:
                continue
            if search.budget.spent or (extended := using(glance, goal, step)) is None:
                break
            goal = replace(extended, used=goal.used | {step}) if extended is not goal else goal
    return goal


def using(search: ProofSearch, goal: Goal, step: Use, *, tidy: bool = True) -> Goal | None:
    """The goal with a fact's statement among its hypotheses, if the side conditions can be proved."""
    if step.fact not in search.facts:
        return None
    try:
        extended = goal.with_fact(step.fact, **dict(step.values))
        added = extended.sequent.hypotheses[-1]
        while extended is not goal and added.op == "implies" and added not in goal.sequent.hypotheses:
            proof = search.prove(premises(extended.sequent, "detach", added)[0])
            if proof is None:
                return None
            extended = extended.then("detach", added, sides=(proof,))
            added = added.args[1]
        if tidy and goal.sequent.goal not in extended.sequent.hypotheses:
            extended = extended.then("entrywise").normalized()
    except (Rejected, InputError):
        return None
    return goal if extended.sequent == goal.sequent else extended


def following(search: ProofSearch, goal: Goal, plans: list[list[Use]]) -> Proof | None:
    for place, plan in enumerate(plans):
        share = search.budget.share(1 if search.glancing else 1 / min(3, len(plans) - place + 0.25))
        inner, attempt = replace(search, budget=share, depth=search.depth - 1, may_induct=False), goal
        for step in plan:
            if (extended := using(inner, attempt, step)) is None:
                break
            attempt = extended
        else:
            if proof := search.scalar(attempt, fully=True, share=0.2):
                return proof
    return None


def is_range_guard(implication: Term) -> bool:
    """Whether it only says that an index must be in range, which the scalar prover handles by itself."""
    premise, conclusion = implication.args
    bounds = (
        part.op in ("le", "lt") and all(side.is_integer for side in part.args) for part in conjuncts(premise)
    )
    return all(bounds) and not any(
        part.op in ("forall", "surely", "implies") for part in conjuncts(conclusion)
    )
