"""Choosing the form of a goal, a variable and an anchor for an argument by derivative."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from proofs_check.core.domains import sufficient
from proofs_check.operators import FUNCTIONS
from proofs_check.provers.scalar.anchors import anchors_for
from proofs_check.provers.scalar.factoring import by_product, isolations, normal_form
from proofs_check.provers.scalar.families import TRANSIENT, WAVES
from proofs_check.provers.scalar.monotonicity import Curve, curve_of, from_anchor, from_limit, rises_from
from proofs_check.provers.scalar.proved import Proved, lemma_instance
from proofs_check.provers.scalar.reading import is_algebraic, is_unknown, nodes, sides_of, unknowns
from proofs_check.provers.scalar.task import Method, Task
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    conjuncts,
    div,
    eq,
    ge,
    gt,
    make,
    mul,
    sub,
)
from proofs_check.terms.tree import Term


@dataclass(frozen=True)
class CalculusPlan:
    cost: float
    method: Method


def _difficulty(task: Task, curve: Curve) -> float:
    """Roughly, how far the derivative's numerator is from a polynomial in one function of x, which z3
    decides.
    """
    problem, ratio = normal_form(task, curve.slope_at_x)
    if not ratio.top:
        return 0
    top = ratio.top / ratio.top.term_content()
    atoms = [
        atom for k, atom in problem.field.atoms.items() if top.degrees()[k] > 0 and curve.x in unknowns(atom)
    ]
    kinds = {None if is_algebraic(atom) else atom.args if atom.op in WAVES else atom for atom in atoms}
    inverse = sum(atom.op in TRANSIENT for atom in atoms)
    nested = sum(not is_algebraic(*atom.args) for atom in atoms if not is_unknown(atom))
    return 1.2 * max(len(kinds) - 1, 0) + 0.5 * inverse + nested + len(top) / 60


def plans_for(task: Task, x: Term) -> Iterator[CalculusPlan]:
    curve = curve_of(task, task.gap, x)
    if not curve:
        return
    difficulty = None
    values = task.points.value(x)
    for anchor, is_end in anchors_for(task, x, curve.slope_at_x):
        where = task.points.value(anchor)
        if np.isfinite(where).mean() < 0.7 or not rises_from(task, curve, where):
            continue
        at_anchor = task.points.with_values({curve.t: where})
        signs = at_anchor.sign(curve.function)
        defined = (
            not at_anchor.surely(sufficient(curve.function), False).any() and np.isfinite(signs).mean() > 0.6
        )
        if (defined and np.any(signs < 0)) or not (defined or is_end):
            continue
        difficulty = _difficulty(task, curve) if difficulty is None else difficulty
        if defined:
            yield CalculusPlan(
                difficulty
                + np.any(signs > 0) * (0.7 if anchor.free <= task.goal.free else 2.2)
                + 0.1 * bool(anchor.free),
                partial(from_anchor, curve=curve, anchor=anchor),
            )
        else:
            yield CalculusPlan(
                difficulty + 2,
                partial(from_limit, curve=curve, end=anchor, upward=bool(np.all(values >= where))),
            )
    for upward, (end, _) in zip((True, False), task.ranges.of(x)[:2], strict=True):
        if isinstance(end, float) and rises_from(task, curve, np.full(len(values), end)):
            yield CalculusPlan(
                _difficulty(task, curve) + 2, partial(from_limit, curve=curve, end=None, upward=upward)
            )


def _logarithm(task: Task, term: Term) -> Term:
    """Taken apart as far as the factors are evidently positive."""
    op, args = term.op, term.args
    if op in ("exp", "E"):
        return args[0] if args else ONE
    if op in ("mul", "div", "pow", "sqrt") and all(
        task.ranges.shows(gt(arg, 0)) is not None for arg in args[: 1 if op == "pow" else None]
    ):
        logs = [_logarithm(task, arg) for arg in args[: 1 if op == "pow" else None]]
        return (
            add(*logs)
            if op == "mul"
            else sub(*logs)
            if op == "div"
            else mul(args[1], logs[0])
            if op == "pow"
            else div(logs[0], 2)
        )
    return make("log", term)


def _logarithmic(task: Task) -> Term:
    return (gt if task.is_strict else ge)(sub(*(_logarithm(task, side) for side in sides_of(task.goal))), 0)


def _in_logarithms(task: Task, goal: Term, inner: Method) -> Proved | None:
    sides = sides_of(task.goal)
    signs = task.prove_all([gt(side, 0) for side in sides])

    def compare(known: Task) -> Proved | None:
        expansions = [
            known.prove(eq(make("log", side), taken), 0.2, quick=True)
            for side, taken in zip(sides, (goal.args[0].args[0], goal.args[0].args[1].args[0]), strict=True)
        ]
        logs = (
            inner(
                known.noting(*(gt(side, 0) for side in sides if not is_algebraic(side))).on(
                    known.sequent.proving(goal)
                )
            )
            if all(expansions)
            else None
        )
        return logs and known.combining(
            logs, *(signs or ()), lemma_instance("log_increasing", sides), *expansions
        )

    return task.after(signs, compare) if signs else None


def _anew(task: Task) -> Proved | None:
    return task.prove(task.sequent, origin="logarithm")


def _by_isolation(task: Task, multiplier: Term, alone: Term, inner: Method) -> Proved | None:
    conditions = [gt(multiplier, 0), *conjuncts(sufficient(alone)), (gt if task.is_strict else ge)(alone, 0)]
    return by_product(task, mul(multiplier, alone), conditions, inner)


def _has_powers(term: Term) -> bool:
    return any(node.op in ("exp", "pow") and not is_algebraic(node) for node in nodes(term))


def _isolating_plans(task: Task, x: Term) -> Iterator[CalculusPlan]:
    for multiplier, alone in isolations(task, x):
        if task.plausible(gt(multiplier, 0)):
            goal = (gt if task.is_strict else ge)(alone, 0)
            other = task.on(task.sequent.assuming(sufficient(alone)).proving(goal), samples=task.points)
            method = partial(_by_isolation, multiplier=multiplier, alone=alone)
            functions = [node for node in nodes(multiplier) if node.op in FUNCTIONS and node.free]
            for plan in plans_for(other, x):
                yield CalculusPlan(
                    plan.cost + 0.3 * max(len(functions), 1), partial(method, inner=plan.method)
                )


def _logarithmic_plans(task: Task) -> Iterator[CalculusPlan]:
    if task.origin == "logarithm" or not _has_powers(task.goal):
        return
    if any(side is ZERO or not task.plausible(gt(side, 0)) for side in sides_of(task.goal)):
        return
    other = task.on(task.sequent.proving(_logarithmic(task)), samples=task.points)
    clean = not _has_powers(other.goal) and all(
        is_algebraic(*n.args) for n in nodes(other.goal) if n.op == "log"
    )
    yield CalculusPlan(1.1 if clean else 4.5, partial(_in_logarithms, goal=other.goal, inner=_anew))
    for x in unknowns(task.goal)[:4] if _has_powers(other.goal) else ():
        for plan in plans_for(other, x):
            yield CalculusPlan(plan.cost + 0.4, partial(_in_logarithms, goal=other.goal, inner=plan.method))


def all_plans(task: Task) -> list[CalculusPlan]:
    """For the goal as it stands, with a logarithm isolated, and between the logarithms of its sides."""
    plans = list(_logarithmic_plans(task))
    for x in unknowns(task.goal)[:5]:
        if not task.budget.spent:
            plans += [*plans_for(task, x), *_isolating_plans(task, x)]
    return sorted(plans, key=lambda plan: plan.cost)


def by_derivative(task: Task) -> Proved | None:
    plans = all_plans(task)[:3]
    for k, plan in enumerate(plans):
        if found := plan.method(task.on(task.sequent, 0.85 if k < len(plans) - 1 else 1)):
            return found
    return None


def by_concavity(task: Task) -> Proved | None:
    """A function that rises and then falls is least at an end: which one, the sign of its slope tells."""
    for x in unknowns(task.goal)[:4]:
        curve = curve_of(task, task.gap, x)
        if not curve or task.budget.spent:
            continue
        rising = ge(curve.slope_at_x, 0)
        if not (task.points.surely(rising).any() and task.points.surely(rising, False).any()):
            continue
        methods = []
        for case in (rising, make("not", rising)):
            branch = task.on(task.sequent.assuming(case))
            plans = list(plans_for(branch, x)) if branch.points.size else []
            if not plans:
                break
            methods.append(min(plans, key=lambda plan: plan.cost).method)
        if len(methods) == 2 and (found := task.on(task.sequent, 0.8).by_cases(rising, *methods)):
            return found
    return None
