"""The tangent-line method: each curved summand is bounded by its tangent at a symmetric point of equality."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import pi

import numpy as np

from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.scalar.linear import linear_form
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import gap_of, scaled, unknowns
from proofs_check.provers.scalar.samples import degree_in, newton_root
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import ONE, PI, add, div, ge, lt, make, mul, number, sub
from proofs_check.terms.tree import REAL, Term


def _recognised(value: float) -> Term | None:
    for image, written in (
        (value, number),
        (value / pi, lambda q: mul(q, PI)),
        (value**2, lambda q: make("sqrt", q)),
    ):
        if abs(image) < 1e6 and abs((near := Fraction(image).limit_denominator(60)) - image) < 1e-9:
            return written(near)
    return None


def _centre(task: Task, over: tuple[Term, ...], equations: list[Term]) -> Term | None:
    """The common value of the variables at which the equations hold and the gap vanishes."""
    value: Term | None = ONE
    if equations:
        diagonal = substitute(equations[0], dict.fromkeys(over, over[0]))
        value = _recognised(float(newton_root(Points({}, 1), over[0], diagonal, np.ones(1))[0]))
    return (
        value
        if value and Points({}, 1).sign(substitute(task.gap, dict.fromkeys(over, value)))[0] == 0
        else None
    )


def _scales(over: tuple[Term, ...], equations: list[Term]) -> Iterator[dict[Term, Term]]:
    """Functions of each variable in which to take tangents: those whose sum an equation fixes."""
    for equation in equations:
        own = {unknowns(part)[0]: part for part in linear_form(equation)[0] if len(unknowns(part)) == 1}
        if own.keys() == set(over) and any(x is not part for x, part in own.items()):
            yield own
        elif not own:
            yield {x: make("log", x) for x in over}
    yield {x: x for x in over}


def _summed(task: Task, goals: list[Term]) -> Proved | None:
    facts = task.prove_all(goals, origin="tangent")
    return task.combining(*facts) if facts else None


def by_tangents(task: Task) -> Proved | None:
    over = unknowns(task.goal)
    if (
        len(over) < 2
        or task.origin in ("tangent", "logarithm")
        or any(x.op != "var" or x.sort != REAL for x in over)
    ):
        return None
    equations = [
        gap_of(h)
        for h in task.sequent.hypotheses
        if h.op == "eq" and is_comparison(h) and set(unknowns(h)) == set(over)
    ]
    centre = _centre(task, over, equations)
    if not centre:
        return None
    point = dict.fromkeys(over, centre)
    if any(
        Points({}, 1).surely(substitute(h, point), False, lenient=True)[0] for h in task.sequent.hypotheses
    ):
        return None
    parts, constant = linear_form(task.gap)
    groups: dict[object, list[Term]] = defaultdict(list)
    for part, coefficient in parts.items():
        groups[unknowns(part) if len(unknowns(part)) == 1 else part].append(scaled(coefficient, part))
    for scale in _scales(over, equations):
        bounds, lower = [], []
        for summand in (add(*group) for group in groups.values()):
            steps = (
                mul(
                    substitute(div(differentiate(summand, x), differentiate(g, x)), point),
                    sub(g, substitute(g, point)),
                )
                for x, g in scale.items()
                if x in summand.free
            )
            tangent = add(substitute(summand, point), *steps)
            curved = len(unknowns(summand)) == 1 or any(degree_in(summand, x) == np.inf for x in over)
            usable = curved and task.plausible(ge(summand, tangent))
            bounds += [ge(summand, tangent)] if usable else []
            lower.append(tangent if usable else summand)
        rest = make("gt" if task.is_strict else "ge", add(*lower, constant), 0)
        if len(bounds) > 1 and task.plausible(rest):
            # A summand has one variable, so it needs to be told what the equation implies for that one.
            limits = [lt(x, mul(len(over), centre)) for x in over if equations]
            known = [
                fact
                for limit in limits
                if task.plausible(limit) and (fact := task.prove(limit, 0.05, quick=True))
            ]
            return task.after(known, partial(_summed, goals=[rest, *bounds]))
    return None
