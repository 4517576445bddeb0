"""The order in which methods are tried."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from proofs_check.core.check import premises
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.errors import InputError
from proofs_check.provers.scalar import boxes, calculus, integers, reductions, substitutions
from proofs_check.provers.scalar.algebra import REFINING, by_algebra
from proofs_check.provers.scalar.cones import by_cones
from proofs_check.provers.scalar.factoring import by_factors, by_squaring
from proofs_check.provers.scalar.polynomials import homogenised, polynomial_goal
from proofs_check.provers.scalar.proved import Proved, Unprovable, by_rule, evident
from proofs_check.provers.scalar.reading import is_algebraic, nodes, unknowns
from proofs_check.provers.scalar.relevance import connected, separate_groups, tiers, without_evident
from proofs_check.provers.scalar.squares import by_squares
from proofs_check.provers.scalar.tangents import by_tangents
from proofs_check.provers.scalar.task import Method, Task
from proofs_check.terms.build import FALSE
from proofs_check.terms.tree import Term

#: Seconds for z3 and the simplest lemmas before any other method, by the method that set the goal.
_FIRST_ATTEMPT = {"": 0.1, "derivative": 0.015, "factor": 0.03}


def search(task: Task) -> Proved | None:
    """Raises `Unprovable` if the goal is found to be false."""
    goal = task.goal
    if found := evident(task.ranges, goal):
        return found
    if task.budget.spent:
        return None
    if goal.op in ("and", "implies"):
        return _by_parts(task, "split" if goal.op == "and" else "intro")
    for node in nodes(*connected(task.sequent).formulas):
        if node.op == "derivative":
            with suppress(Rejected, InputError):
                if found := reductions.by_computing_derivative(replace(task, depth=task.depth + 1), node):
                    return found
            break
    groups = separate_groups(task.sequent)
    try:
        found = _by_methods(task.on(without_evident(connected(task.sequent)))) if goal is not FALSE else None
    except Unprovable:
        found = None
    return found or _by_contradiction(task, groups)


def _by_parts(task: Task, name: str) -> Proved | None:
    parts = []
    for premise in premises(task.sequent, name):
        part = search(task.on(premise))
        if not part:
            return None
        parts.append(part)
    return by_rule(task.sequent, name, (), parts)


_consistent: set[tuple[object, ...]] = set()


def _by_contradiction(task: Task, groups: list[tuple[Term, ...]]) -> Proved | None:
    """Hypotheses that have nothing to do with the goal still prove it if they contradict each other."""
    for group in groups:
        if group in _consistent or task.budget.spent:
            continue
        try:
            inner = task.on(Sequent(group, FALSE), 1.0 if task.goal is FALSE else 0.3)
            if found := _by_methods(inner if task.goal is FALSE else replace(inner, depth=0)):
                return found if task.goal is FALSE else task.combining(found)
        except Unprovable:
            if len(_consistent) > 10_000:
                _consistent.clear()
            _consistent.add(group)
    return None


def _by_lemmas(task: Task, level: int, seconds: float = float("inf")) -> Proved | None:
    budget = task.budget.share(at_most=seconds)
    *smaller, whole = tiers(task.sequent) if task.goal is not FALSE else [task.sequent]
    for selection in smaller:
        with suppress(Unprovable):
            if found := by_algebra(selection, budget.share(0.35), level=min(level, 2)):
                return found
    return by_algebra(whole, budget, level=level)


def _by_methods(task: Task) -> Proved | None:
    if task.depth == 0:
        return _by_lemmas(task, 2)
    if found := _by_lemmas(task.on(task.sequent, 0.4), 1, _FIRST_ATTEMPT.get(task.origin, 0.04)):
        return found
    if task.budget.spent:
        return None
    if not task.plausible(task.goal):
        raise Unprovable
    for method, share in _methods(task):
        if task.budget.spent:
            break
        with suppress(Rejected, InputError):
            if found := method(task.on(task.sequent, share)):
                return found
    return None


def _by_polynomial(task: Task) -> Proved | None:
    goal = polynomial_goal(task)
    if not goal:
        return None
    even = homogenised(goal) or goal
    cones = by_cones(task.on(task.sequent, 0.4), even) if not even.equations else None
    return cones or by_squares(task, even if not even.equations else goal)


def _algebraic_methods(task: Task) -> Iterator[tuple[Method, float]]:
    if any(node.op in ("Abs", "Min", "Max", "if") for node in nodes(task.goal)):
        yield partial(_by_lemmas, level=1), 0.2
        yield reductions.by_kink, 0.8
    yield substitutions.by_naming_roots, 0.7
    yield _by_polynomial, 0.4
    if task.origin != "factor":
        yield by_tangents, 0.3
        yield by_factors, 0.8
    yield by_squaring, 0.6
    yield substitutions.by_partial_products, 0.7
    yield substitutions.by_elimination, 0.6
    yield partial(_by_lemmas, level=1), 0.6


def _methods(task: Task) -> Iterator[tuple[Method, float]]:
    """Each with the share of the remaining time that it may take."""
    goal = task.goal
    is_inequality = is_comparison(goal) and goal.op not in ("eq", "ne")
    algebraic = is_algebraic(goal)
    yield integers.by_enumeration, 0.6
    if not is_inequality or not task.points.size:
        yield partial(_by_lemmas, level=3), 0.3
        yield reductions.by_sine, 0.5
        yield integers.by_induction, 0.5
        yield reductions.by_zero_base, 0.5
        yield reductions.by_relation, 0.8
        yield boxes.by_bisection, 0.4
        yield reductions.by_contraposition, 0.7
        yield partial(_by_lemmas, level=REFINING), 1
        return
    if algebraic and len(unknowns(goal)) > 1:
        yield from _algebraic_methods(task)
    if task.origin == "limit":
        yield partial(_by_lemmas, level=3), 0.4
    if task.origin == "derivative":
        yield by_factors, 0.85
    yield boxes.by_bisection, 0.3
    yield substitutions.by_abstraction, 0.5
    if task.origin in ("", "logarithm"):
        yield partial(_by_lemmas, level=3, seconds=0.12), 0.4
    if task.origin != "case":
        yield integers.by_induction, 0.5
    yield reductions.by_kink, 0.8
    yield reductions.by_zero_base, 0.9
    if task.origin == "case" and any(node.op == "pow" and not is_algebraic(node) for node in nodes(goal)):
        yield partial(_by_lemmas, level=2, seconds=0.12), 0.15
    if not algebraic:
        yield by_tangents, 0.5
        yield substitutions.by_elimination, 0.85
        yield calculus.by_derivative, 0.85 if task.origin else 0.7
        if task.origin != "limit":
            yield boxes.by_pieces, 0.85
        yield calculus.by_concavity, 0.6
    if task.origin not in ("derivative", "factor") and not algebraic:
        yield by_factors, 0.5
    yield reductions.by_contraposition, 0.5
    yield partial(_by_lemmas, level=REFINING), 0.7 if any(x.is_integer for x in unknowns(goal)) else 1
    yield integers.by_first_values, 1
