"""The order in which the structured methods are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

from proofs_check.core.scalar.derivative import computed
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.moments import Tails, growth, is_integrable
from proofs_check.provers.structured import atoms as facts
from proofs_check.provers.structured import fitting, quantifiers, termwise
from proofs_check.provers.structured.atoms import Use
from proofs_check.provers.structured.cauchy_schwarz import cauchy_schwarz
from proofs_check.provers.structured.goal import ASSUMPTION, Goal, atoms, is_scalar
from proofs_check.provers.structured.induction import by_induction, candidates, outside_limits, with_bounds
from proofs_check.provers.structured.lemmas import discharged, following, is_range_guard, saturated, with_uses
from proofs_check.provers.structured.relevance import loose_atoms
from proofs_check.provers.structured.search import ProofSearch
from proofs_check.terms import build
from proofs_check.terms.tree import Term

MAX_PLANS = 10
#: Seconds for a goal before its normal form is known.
AS_WRITTEN = 0.05


def attempt(search: ProofSearch, goal: Goal) -> Proof | None:
    if all(map(is_scalar, goal.sequent.formulas)):
        return _scalar_with_lemmas(search, goal)
    formula = lower(goal.sequent.goal)
    if formula.op == "integrable" and growth(formula.args[0]) < Tails.UNKNOWN:
        # Its form shows it, and the hypotheses' normal forms may be large.
        alone = goal.then("keep").normalized()
        if alone.sequent.goal is build.TRUE:
            return alone.closed_by(ASSUMPTION)
    goal = discharged(search, goal.then("entrywise"), thoroughly=False)
    if _decomposes(goal.sequent.goal) and not (_has_lemmas(search, goal) and goal.sequent.goal.op == "and"):
        return goal.closed_by(_decomposed(search, goal))
    # Cited lines often settle a goal as it was written, and its normal form may be large.
    if proof := _as_written(search, goal):
        return proof
    if _has_lemmas(search, goal):
        goal = discharged(replace(search, glancing=True), goal, thoroughly=True)
        return goal.closed_by(
            replace(search, glanced=search.glanced.union(goal.sequent.hypotheses)).prove(goal.sequent)
        )
    goal = _differentiated(search, goal)
    written = goal.sequent
    goal = goal.normalized()
    if goal.sequent.goal is build.TRUE or goal.sequent.goal in goal.sequent.hypotheses:
        return goal.closed_by(ASSUMPTION)
    if _decomposes(goal.sequent.goal):
        return goal.closed_by(_decomposed(search, goal))
    return _atomic(search, goal, written)


def _has_lemmas(search: ProofSearch, goal: Goal) -> bool:
    """Whether some implication has not yet had its premise looked at."""
    waiting = (
        h.op == "implies" and h not in search.glanced and not is_range_guard(h)
        for h in goal.sequent.hypotheses
    )
    return not search.glancing and search.depth > 0 and any(waiting)


def _as_written(search: ProofSearch, goal: Goal) -> Proof | None:
    formula = goal.sequent.goal
    if formula.op == "integrable" and growth(formula.args[0]) == Tails.UNKNOWN and not search.glancing:
        # A bound is dear to find, and needless if a cited line or the normal form says as much.
        told = {h.op for h in goal.sequent.hypotheses if _concludes_integrable(h)}
        if "forall" in told or ("implies" in told and _has_lemmas(search, goal)):
            return None
        if is_integrable(goal.normal, goal.normal(formula.args[0])):
            return None
        return following(replace(search, glancing=True), goal, list(termwise.domination(goal)))
    if loose_atoms(goal) or is_scalar(formula) or _decomposes(formula):
        return None
    return replace(search, budget=search.budget.share(at_most=AS_WRITTEN)).scalar(goal)


def _concludes_integrable(formula: Term) -> bool:
    if formula.op in ("forall", "implies", "and"):
        parts = formula.args[:1] if formula.bound else formula.args[formula.op == "implies" :]
        return any(map(_concludes_integrable, parts))
    return formula.op == "integrable" and growth(formula.args[0]) == Tails.UNKNOWN


def _differentiated(search: ProofSearch, goal: Goal) -> Goal:
    """Works out the derivatives of sums, whose smoothness the scalar prover could not show."""
    for node in atoms("derivative", goal.sequent.goal):
        if not is_scalar(node):
            value = computed(node)
            if proof := search.each(goal.sequent.proving(build.eq(node, value)), "derivative", node):
                goal = goal.then("rewrite", node, value, sides=(proof,))
    return goal


def _decomposed(search: ProofSearch, outer: Goal) -> Proof | None:
    goal, formula = Goal(outer.sequent), outer.sequent.goal
    if formula.op == "forall":
        index = goal.new(formula.bound[0].name, formula.bound[0].sort)
        return replace(search, named=(*search.named, index)).each(goal.sequent, "fix", index)
    if formula.op != "surely":
        return search.each(goal.sequent, "split" if formula.op == "and" else "intro")
    pairs: list[tuple[Term, Term]] = []
    for variable in (v for v in goal.sequent.variables if v.random):
        sort = replace(variable.sort, law="", parameters=())
        pairs.append((variable, build.var(goal.new(f"{variable.name}_value", sort).name, sort)))
    goal = goal.then("outcome", *pairs)
    return goal.closed_by(search.prove(goal.sequent))


def _scalar_with_lemmas(search: ProofSearch, goal: Goal) -> Proof | None:
    if any(h.op == "implies" for h in goal.sequent.hypotheses):
        goal = discharged(search, goal, thoroughly=False)
        if not search.glancing and any(h.op == "implies" for h in goal.sequent.hypotheses):
            if proof := search.scalar(goal):
                return proof
            goal = discharged(search, goal, thoroughly=True)
    return search.scalar(goal, fully=True)


def _atomic(search: ProofSearch, goal: Goal, original: Sequent) -> Proof | None:
    """Cheap methods first. Each stage keeps what the earlier ones learnt."""
    written = atoms("sum", *reversed(original.formulas))
    start, goal = goal, saturated(search, goal)
    if proof := search.scalar(goal):
        return proof
    glance = replace(search, glancing=True)
    if search.depth > 0 and not search.glancing:
        before, goal = goal, with_uses(search, goal, fitting.closed_forms(search, goal, original))
        if goal is not before and (proof := search.scalar(goal)):
            return proof
    if proof := _termwise(glance, goal, written, first=True):
        return proof
    for uses in _stages(search, original):
        before, goal = goal, with_uses(search, goal, uses(goal))
        if goal is not before and (proof := search.scalar(goal := saturated(search, goal))):
            return proof
    linked, named = quantifiers.with_examples(goal, search.named)
    if linked is not goal:
        linked = saturated(replace(search, named=named), linked.normalized())
        if proof := search.scalar(linked):
            return proof
    if search.glancing:
        return None
    if (thorough := discharged(search, goal, thoroughly=True)) is not goal:
        return thorough.closed_by(_settled(search, thorough).prove(thorough.sequent))
    averages = atoms("sum", goal.sequent.goal) or atoms("expectation", goal.sequent.goal)
    inductions = list(candidates(search, start))
    # A bound that is the same for every length is seldom inductive as it stands.
    uniform = not any(outside_limits(n, start.sequent.goal) for n, _ in inductions)
    if uniform and inductions and (proof := with_bounds(search, start, written)):
        return proof
    return (
        _termwise(replace(glance, budget=search.budget.share(0.3)), goal, written)
        or search.scalar(linked, fully=True, share=0.1 if averages or inductions else 1.0)
        or by_induction(search, start, inductions)
        or (None if uniform else with_bounds(search, start, written))
        or _termwise(search, goal, written)
        or (search.scalar(linked, fully=True) if averages or inductions else None)
    )


def _stages(search: ProofSearch, original: Sequent) -> list[Callable[[Goal], Iterable[Use | list[Use]]]]:
    formula = original.goal
    if search.depth <= 0:
        return []

    def related(goal: Goal) -> Iterable[Use]:
        return (*fitting.relations(search, goal, original), *cauchy_schwarz(goal))

    if search.glancing:
        inner = [related] if len(atoms("sum", formula)) > 2 else []
        return [lambda goal: facts.signs(goal, formula), *inner]
    return [
        lambda goal: facts.signs(goal, formula),
        facts.averaged_hypotheses,
        lambda goal: facts.signs(goal, *reversed(goal.sequent.formulas), known=atoms("sum", formula)),
        related,
        lambda goal: fitting.extensions(search, goal, original),
        lambda goal: (*facts.bounded_terms(goal), *fitting.closed_forms(search, goal, original)),
    ]


def _settled(search: ProofSearch, goal: Goal) -> ProofSearch:
    """A search that no longer works at the implications that are left."""
    return replace(
        search, set_aside=search.set_aside.union(h for h in goal.sequent.hypotheses if h.op == "implies")
    )


def _termwise(search: ProofSearch, goal: Goal, written: list[Term], *, first: bool = False) -> Proof | None:
    """`first` tries only the plan that is most likely to work."""
    if search.depth <= 0 or search.budget.spent:
        return None
    plans = list(termwise.domination(goal))
    linear_only = first or not search.may_induct
    for margin in termwise.margins(goal, "expectation", linear_only)[: 1 if first else None]:
        plans += termwise.over_outcomes(goal, margin)
    for margin in termwise.margins(goal, "sum", linear_only)[: 1 if first else None]:
        plans += islice(termwise.over_sums(goal, margin, written), 2 if first else MAX_PLANS)
    if first and goal.sequent.goal.op not in ("integrable", "lt", "gt"):
        plans = plans[:1]
    return following(search, goal, plans)


def _decomposes(formula: Term) -> bool:
    return formula.op in ("forall", "surely") or (
        formula.op in ("and", "implies") and formula is not build.TRUE
    )
