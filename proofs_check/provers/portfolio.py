"""The one entry to proof search: the author's hints are followed in order, and search does the rest."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.moments import Tails, growth
from proofs_check.library import FACTS
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING
from proofs_check.provers.advice import Advice
from proofs_check.provers.analysis.setting import AnalysisMemory
from proofs_check.provers.convex.horizons import recurrences
from proofs_check.provers.convex.strategy import is_convex_goal, prove_convex
from proofs_check.provers.matrices import prove_with_matrices
from proofs_check.provers.probability.strategy import by_the_library, is_probabilistic, prove_probabilistic
from proofs_check.provers.structured.focus import focused
from proofs_check.provers.structured.goal import Goal, atoms, ground
from proofs_check.provers.structured.quantifiers import instantiated
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.provers.structured.strategy import attempt
from proofs_check.terms.build import conjuncts, eq, ge
from proofs_check.terms.tree import Term, subterms


def find_proof(
    sequent: Sequent,
    budget: Budget,
    advice: Sequence[Advice] = (),
    findings: AnalysisMemory | None = None,
    facts: Collection[str] = FACTS,
) -> Proof | None:
    """A proof of an expanded sequent for the core to check, if one is found in time."""
    try:
        analytic = _is_analytic(sequent) and not is_probabilistic(sequent)
        strategy = partial(_with_analysis, findings or AnalysisMemory()) if analytic else attempt
        return _advised(sequent, ProofSearch(budget, strategy, facts), advice)
    except Rejected:
        return None


def closed_forms(
    sequent: Sequent, budget: Budget, findings: AnalysisMemory
) -> Iterator[tuple[tuple[Term, ...], Term | None]]:
    """Cases, each with the goal free of integrals and the like, or with None if one has no value there."""
    from proofs_check.provers.analysis.strategy import reductions, setting_for

    base = partial(_without_analysis, ProofSearch(budget, attempt, FACTS))
    return reductions(setting_for(sequent.hypotheses, budget, base, findings), sequent.goal)


def _is_analytic(sequent: Sequent) -> bool:
    return any(part.op in LIMITING or part.op in FINITE_EXTREMA for part in subterms(*sequent.formulas))


def _with_analysis(findings: AnalysisMemory, search: ProofSearch, goal: Goal) -> Proof | None:
    # It loads SymPy, which other claims do without.
    from proofs_check.provers.analysis.strategy import prove_analytic

    base = partial(_without_analysis, search)
    return goal.closed_by(prove_analytic(goal.sequent, search.budget, base, findings))


def _without_analysis(search: ProofSearch, sequent: Sequent, budget: Budget) -> Proof | None:
    plain = replace(search, strategy=attempt, budget=budget)
    return plain.prove(sequent) if _is_analytic(sequent) else _unaided(sequent, plain)


def _advised(sequent: Sequent, search: ProofSearch, advice: Sequence[Advice]) -> Proof | None:
    if not advice or not sequent.goal.args:
        return _unaided(sequent, search)
    first, *rest = advice
    goal = Goal(sequent)
    if first.kind == "without":
        return _defined(goal, search, first.terms, rest)
    if first.kind == "forget":
        goal = goal.without(set(first.terms))
        return goal.closed_by(_advised(goal.sequent, search, rest))
    if first.kind == "focus":
        goal = focused(goal, set(first.terms))
        return goal.closed_by(_advised(goal.sequent, search, rest))
    if first.kind == "cases":
        later = [replace(first, terms=first.terms[1:])] if first.terms[1:] else []
        return _branches(sequent, search, "cases", first.terms[:1], [rest, [*later, *rest]])
    if first.kind == "induction":
        return _inductive(sequent, replace(search, may_induct=False), first, rest)
    if first.kind == "lemma":
        proof = _advised(
            sequent.proving(first.terms[0]), replace(search, budget=search.budget.share(0.7)), first.by
        )
        # A lemma that fails may be meant for another case, or for the other obligation.
        goal = goal.then("cut", first.terms[0], sides=(proof,)) if proof else goal
    elif first.kind == "substitution":
        variable, expression = first.terms
        goal = goal.then("define", variable, expression)
        same = search.prove(goal.sequent.proving(eq(expression, variable)))
        goal = goal.then("rewrite", expression, variable, sides=(same,)) if same else goal
    elif first.kind == "instantiate":
        goal = instantiated(goal, dict(cast("tuple[tuple[str, Term], ...]", first.arguments)))
    else:
        goal = goal.then("fact", *first.arguments)
    return goal.closed_by(_advised(goal.sequent, search, rest))


def _unaided(sequent: Sequent, search: ProofSearch) -> Proof | None:
    def structured(part: Sequent, budget: Budget) -> Proof | None:
        return replace(search, budget=budget).prove(part)

    def general(share: float, at_most: float = math.inf) -> Proof | None:
        return prove_with_matrices(
            sequent, replace(search, budget=search.budget.share(share, at_most=at_most))
        )

    def pointwise(part: Sequent, budget: Budget) -> Proof | None:
        return find_proof(part, budget, facts=search.facts)

    if is_probabilistic(sequent):
        return prove_probabilistic(sequent, search, pointwise)
    if found := by_the_library(sequent, search, pointwise):
        return found
    if is_convex_goal(sequent):
        # The others know nothing of classes, and the time is better spent on a worst case.
        rest = 0.3 if any(t.op == "apply" for t in ground(sequent.goal)) else 1
        return prove_convex(sequent, search.budget.share(0.85), structured) or general(rest)
    proof = None
    if recurrences(sequent) and not any(x.shape[1:] for x in subterms(*sequent.formulas)):
        # Potentials serve any recurrence on vectors, but most such goals need none.
        proof = general(0.4, 0.5) or prove_convex(sequent, search.budget.share(0.6), structured)
    return proof or prove_with_matrices(sequent, search)


def _defined(goal: Goal, search: ProofSearch, cited: tuple[Term, ...], advice: list[Advice]) -> Proof | None:
    """Definedness seldom needs the cited lines or the hints, which are meant for the statement."""
    if aside := [hint for hint in advice if hint.kind == "focus"]:
        bare = goal.without({part for term in cited for part in conjuncts(term)})
        if proof := bare.closed_by(
            _advised(bare.sequent, replace(search, budget=search.budget.share(0.5)), aside)
        ):
            return proof
    if is_probabilistic(goal.sequent):
        first = _unaided(goal.sequent, replace(search, budget=search.budget.share(0.5), may_induct=False))
        return first or _advised(goal.sequent, search, advice)
    if _is_analytic(goal.sequent):
        return search.prove(goal.sequent) or (_advised(goal.sequent, search, advice) if advice else None)
    means = atoms("integrable", lower(goal.sequent.goal))
    needs_bound = any(growth(mean.args[0]) == Tails.UNKNOWN for mean in means)
    # A fact that gives a mean's value also says that it exists.
    new = set(atoms("integrable", goal.sequent.goal)).difference(subterms(*goal.sequent.hypotheses))
    hinted = any(hint.kind == "use" for hint in advice) and needs_bound and new
    if hinted and (proof := _advised(goal.sequent, replace(search, budget=search.budget.share(0.5)), advice)):
        return proof
    alone = goal if needs_bound else goal.without({part for term in cited for part in conjuncts(term)})
    brief = replace(search, budget=search.budget.share(0.5), may_induct=False)
    return alone.closed_by(prove_with_matrices(alone.sequent, brief)) or _advised(
        goal.sequent, search, advice
    )


def _inductive(sequent: Sequent, search: ProofSearch, hint: Advice, rest: list[Advice]) -> Proof | None:
    """Where the variable may lie below the start, that is a case of its own."""
    reached = ge(*hint.terms)
    if reached in sequent.hypotheses or search.prove(sequent.proving(reached)):
        return _branches(sequent, search, "induction", hint.terms, [[], rest, rest])
    return _branches(sequent, search, "cases", (reached,), [[hint, *rest], rest])


def _branches(
    sequent: Sequent, search: ProofSearch, rule: str, arguments: tuple[Term, ...], advice: list[list[Advice]]
) -> Proof | None:
    proofs = []
    for premise, hints in zip(premises(sequent, rule, *arguments), advice, strict=True):
        if (proof := _advised(premise, search, hints)) is None:
            return None
        proofs.append(proof)
    return Proof(rule, arguments, tuple(proofs))
