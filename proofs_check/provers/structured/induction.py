"""Induction on the length of a sum, product or recursion."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs_check.core.check import premises
from proofs_check.core.sequent import Proof
from proofs_check.core.structure.entries import lower
from proofs_check.provers.structured import closed_forms
from proofs_check.provers.structured.goal import Goal
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms import build
from proofs_check.terms.tree import Term, subterms


def candidates(search: ProofSearch, goal: Goal) -> Iterator[tuple[Term, Term | None]]:
    """Each variable that ends a sum, product or recursion, with its least value if that is known."""
    if not search.may_induct or search.depth <= 0:
        return
    ends = [t.args[-1] for t in subterms(lower(goal.sequent.goal)) if t.op in ("sum", "product", "iterate")]
    steps = [h.args[-1] for h in goal.sequent.hypotheses if h.op == "forall" and len(h.args) == 3]
    others, normal = goal.sequent.variables, goal.normal
    for n in others:
        counts = any(n in end.free for end in ends) or (steps and n in goal.sequent.goal.free)
        if counts and n.is_integer and all(n not in other.free for other in others if other is not n):
            starts = (build.number(k) for k in range(8, -2, -1) if normal.knows(normal(n) - k))
            yield n, next(starts, None)


def by_induction(search: ProofSearch, goal: Goal, inductions: list[tuple[Term, Term | None]]) -> Proof | None:
    for place, (n, start) in enumerate(inductions):
        inner = replace(search, budget=search.budget.share(0.6 / (len(inductions) - place)), may_induct=False)
        if start is not None:
            proof = inner.each(goal.sequent, "induction", n, start)
        else:
            condition = build.ge(n, 0)
            above, below = premises(goal.sequent, "cases", condition)
            first = inner.each(above, "induction", n, build.ZERO)
            second = first and inner.prove(below)
            proof = Proof("cases", (condition,), (first, second)) if first and second else None
        if proof:
            return goal.closed_by(proof)
    return None


def with_bounds(search: ProofSearch, goal: Goal, written: list[Term]) -> Proof | None:
    """Guesses a closed form or a bound for each sum, and proves the guess by induction."""
    if not search.may_induct or search.depth <= 0:
        return None
    for steps in closed_forms.guesses(goal, written, search.budget):
        attempt = goal
        for guess in steps:
            inner = replace(search, budget=search.budget.share(0.5), depth=search.depth - 1)
            lemma = Goal(attempt.sequent.proving(guess)).normalized()
            proof = lemma.closed_by(
                by_induction(inner, Goal(lemma.sequent), list(candidates(inner, lemma)))
                if guess is steps[-1]
                else replace(inner, may_induct=False).prove(lemma.sequent)
            )
            if proof is None:
                break
            attempt = attempt.then("cut", guess, sides=(proof,))
        else:
            goal = attempt.normalized()
            if proof := search.scalar(goal, fully=True, share=0.3):
                return proof
    return None


def outside_limits(n: Term, term: Term) -> bool:
    return term is n or any(outside_limits(n, arg) for arg in (term.args[:1] if term.bound else term.args))
