"""An inequality from its value at an anchor and the sign of a derivative on the way from there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from proofs_check.core.check import premises
from proofs_check.core.domains import sufficient
from proofs_check.core.scalar.derivative import differentiate, growth
from proofs_check.core.sequent import Rejected
from proofs_check.errors import InputError
from proofs_check.provers.scalar.algebra import by_combination
from proofs_check.provers.scalar.anchors import anchors_for
from proofs_check.provers.scalar.factoring import by_product, isolations, normal_form
from proofs_check.provers.scalar.floating import Array
from proofs_check.provers.scalar.proved import Proved, by_rule, lemma_instance
from proofs_check.provers.scalar.reading import is_algebraic, is_unknown, nodes, sides_of, unknowns
from proofs_check.provers.scalar.task import Method, Task
from proofs_check.terms.binding import fresh, replace, substitute
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    conjuncts,
    div,
    eq,
    ge,
    gt,
    le,
    lt,
    make,
    mul,
    neg,
    power,
    sub,
)
from proofs_check.terms.tree import REAL, Term

_SHARES = (0.02, 0.3, 0.6, 0.9)


@dataclass(frozen=True)
class Curve:
    """A term as a function of one of its unknowns, `x`, written in a new real variable `t`."""

    x: Term
    t: Term
    function: Term
    slope: Term

    @cached_property
    def slope_at_x(self) -> Term:
        return substitute(self.slope, {self.t: self.x})

    def at(self, value: Term) -> Term:
        return substitute(self.function, {self.t: value})


def curve_of(task: Task, term: Term, x: Term) -> Curve | None:
    t = fresh("t", REAL, term, *task.sequent.formulas)
    with suppress(Rejected, InputError):
        function = replace(term, {x: t})
        curve = Curve(x, t, function, differentiate(function, t))
        return curve if curve.at(x) is term else None
    return None


def rises_from(task: Task, curve: Curve, anchor: Array) -> bool:
    """Whether, at the samples, the function is defined and never falls on the way from the anchor to x."""
    x = task.points.value(curve.x)
    with np.errstate(all="ignore"):
        direction = np.sign(x - anchor)
        if np.any(task.points.sign(curve.slope_at_x) * direction < 0):
            return False
        chosen = np.arange(max(len(x), 300) * 2) % len(x)
        x, anchor, direction = x[chosen], anchor[chosen], direction[chosen]
        share = np.random.default_rng(0).random(len(x)) ** 2
        at = np.where(
            np.isinf(anchor), x - direction * (1 + np.abs(x)) * share * 20, anchor + (x - anchor) * share
        )
        points = task.points.where(chosen).with_values({curve.t: at})
        undefined = np.isnan(points.value(curve.slope)) & (np.abs(at) < 5) & (np.abs(x) < 5)
        return not np.any(points.sign(curve.slope) * direction < 0) and undefined.mean() < 0.08


def monotone(
    task: Task, curve: Curve, anchor: Term, *, upward: bool, strict: bool = False
) -> list[Proved | None]:
    """Facts: the anchor lies below x (or above it), and the function is no greater there than at x."""
    function, (low, high) = (
        (curve.function, (anchor, curve.x)) if upward else (neg(curve.function), (curve.x, anchor))
    )
    op = "lt" if strict else "le"
    order = task.prove(make(op, low, high), 0.3, quick=True)
    if not order:
        return [None]
    arguments = (function, curve.t, low, high, op)
    sequent = task.sequent.proving(growth(function, curve.t, low, high, op))
    continuous, smooth, rising = premises(sequent, "increasing", *arguments)
    parts = []
    for premise in (continuous, smooth):
        parts.append(task.prove(premise, 0.4))
        if not parts[-1]:
            return [None]
    # The domain conditions let the derivative's normal form cancel.
    inner = task.on(rising)
    domain = task.prove(rising.proving(sufficient(rising.goal)), 0.3, quick=True)
    noted = task.noting(
        *(c for c in conjuncts(sufficient(rising.goal)) if c not in rising.hypotheses),
        *(c for c in conjuncts(sufficient(task.goal)) if not is_algebraic(c)),
    )
    parts.append(
        inner.after([domain] if domain else [], lambda known: noted.prove(known.sequent, origin="derivative"))
    )
    proved = [part for part in parts if part]
    return [order, by_rule(sequent, "increasing", arguments, proved) if len(proved) == 3 else None]


def from_anchor(task: Task, curve: Curve, anchor: Term) -> Proved | None:
    value = curve.at(anchor)
    strict = task.is_strict and not np.all(task.points.sign(value) != 0)
    if strict and not anchor.free and any(node.op in ("sin", "cos") for node in nodes(task.goal)):
        # A periodic slope may vanish further on. There it is enough that it is not negative.
        for step in (1, -1):
            if np.any(step * task.points.value(sub(curve.x, anchor)) > 3):
                return task.by("cases", le(curve.x, add(anchor, step)), origin="piece")
    start = task.prove((gt if task.is_strict and not strict else ge)(value, 0), 0.6)

    def side(upward: bool, inner: Task) -> Proved | None:
        return inner.combining(start, *monotone(inner, curve, anchor, upward=upward, strict=strict))

    if not start:
        return None
    position = task.points.sign(sub(curve.x, anchor))
    for upward in (True, False):
        if not np.any(position == (-1 if upward else 1)) and task.prove(
            (le if upward else ge)(anchor, curve.x), 0.2, quick=True
        ):
            return side(upward, task)
    return task.by_cases(le(anchor, curve.x), partial(side, True), partial(side, False))


def _limit_point(end: Term | None, upward: bool, s: Term) -> Term:
    if end is None:
        return div(-1 if upward else 1, power(s, 2))
    signed = power(s, 2) if upward else neg(power(s, 2))
    return signed if end is ZERO else add(end, signed)


def from_limit(task: Task, curve: Curve, end: Term | None, upward: bool) -> Proved | None:
    """The anchor is infinite, or outside the domain.

    There f >= -C*s, at a point that s > 0 brings as near as we please. For f(x) < 0, a small s contradicts that.
    """
    if task.origin == "limit":
        return None
    if task.is_strict:
        nearer = add(curve.x, -1 if upward else 1) if end is None else div(add(curve.x, end), 2)
        step = monotone(task, curve, nearer, upward=upward, strict=True)
        if not all(step):
            return None
        return task.combining(*step, from_limit_at(task, curve, end, upward, nearer))
    return task.combining(from_limit_at(task, curve, end, upward, curve.x))


def from_limit_at(task: Task, curve: Curve, end: Term | None, upward: bool, x: Term) -> Proved | None:
    value = curve.at(x)
    s = fresh("s", REAL, curve.t, *task.sequent.formulas)
    near = _limit_point(end, upward, s)
    small = Fraction(1, 10)
    trial = task.points.with_values({s: np.geomspace(1e-3, 0.1, task.points.size)})
    with np.errstate(all="ignore"):
        worst = np.nanmax(np.where(trial.sign(curve.at(near)) < 0, -trial.value(div(curve.at(near), s)), 0))
    if not worst < 1e3:
        return None
    constant = 10 * int(worst + 1)
    room = div(1, add(make("Abs", x), 1)) if end is None else make("Abs", sub(x, end))
    chosen = make("Min", small, room, div(neg(value), 2 * constant))
    basics = [gt(s, 0), le(s, small), le(s, room), le(mul(2 * constant, s), neg(value))]

    def contradict(inner: Task) -> Proved | None:
        named = inner.sequent.assuming(eq(s, chosen))
        has_room = inner.prove(gt(room, 0), 0.2, quick=True)
        told = [eq(s, chosen), gt(room, 0), lt(value, 0)]
        facts = [has_room, *(by_combination(told, basic) for basic in basics)]
        # Nothing more may be known of s, or the samples would find no point at all.
        plain = task.on(task.sequent.assuming(*basics[:3]))
        tail = task.prove(
            task.sequent.assuming(*basics[:2]).proving(ge(add(curve.at(near), mul(constant, s)), 0)),
            0.5,
            origin="limit",
        )
        moved = Curve(x, curve.t, curve.function, curve.slope)
        steps = monotone(plain, moved, near, upward=upward) if tail else []
        last = inner.on(named).after(
            facts,
            lambda known: known.combining(*facts[1:], tail, *steps, known.prove(lt(value, 0), quick=True)),
        )
        return last and by_rule(inner.sequent, "define", (s, chosen), [last])

    stated = task.on(task.sequent.proving(ge(value, 0)))
    return stated.by_cases(lt(value, 0), contradict, lambda inner: inner.prove(inner.goal, quick=True))


@dataclass(frozen=True)
class Plan:
    cost: float
    method: Method


def _difficulty(task: Task, curve: Curve) -> float:
    """Roughly, how far the derivative's numerator is from a polynomial in one function of x, which z3 decides."""
    problem, ratio = normal_form(task, curve.slope_at_x)
    if not ratio.top:
        return 0
    top = ratio.top / ratio.top.term_content()
    atoms = [
        atom for k, atom in problem.field.atoms.items() if top.degrees()[k] > 0 and curve.x in unknowns(atom)
    ]
    kinds = {
        None if is_algebraic(atom) else atom.args if atom.op in ("sin", "cos") else atom for atom in atoms
    }
    inverse = sum(atom.op in ("log", "atan", "erfc") for atom in atoms)
    nested = sum(not is_algebraic(*atom.args) for atom in atoms if not is_unknown(atom))
    return 1.2 * max(len(kinds) - 1, 0) + 0.5 * inverse + nested + len(top) / 60


def plans_for(task: Task, x: Term) -> Iterator[Plan]:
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
            yield Plan(
                difficulty + 0.7 * np.any(signs > 0) + 0.1 * bool(anchor.free),
                partial(from_anchor, curve=curve, anchor=anchor),
            )
        else:
            yield Plan(
                difficulty + 2,
                partial(from_limit, curve=curve, end=anchor, upward=bool(np.all(values >= where))),
            )
    for upward, (end, _) in zip((True, False), task.ranges.of(x)[:2], strict=True):
        if isinstance(end, float) and rises_from(task, curve, np.full(len(values), end)):
            yield Plan(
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


def _isolating_plans(task: Task, x: Term) -> Iterator[Plan]:
    for multiplier, alone in isolations(task, x):
        if task.plausible(gt(multiplier, 0)):
            goal = (gt if task.is_strict else ge)(alone, 0)
            other = task.on(task.sequent.assuming(sufficient(alone)).proving(goal), samples=task.points)
            for plan in plans_for(other, x):
                yield Plan(
                    plan.cost
                    + (
                        0.3
                        if is_algebraic(multiplier) or task.ranges.shows(gt(multiplier, 0)) is not None
                        else 1.2
                    ),
                    partial(_by_isolation, multiplier=multiplier, alone=alone, inner=plan.method),
                )


def _logarithmic_plans(task: Task) -> Iterator[Plan]:
    if task.origin == "logarithm" or not _has_powers(task.goal):
        return
    if any(side is ZERO or not task.plausible(gt(side, 0)) for side in sides_of(task.goal)):
        return
    other = task.on(task.sequent.proving(_logarithmic(task)), samples=task.points)
    yield Plan(4.5 if _has_powers(other.goal) else 1.1, partial(_in_logarithms, goal=other.goal, inner=_anew))
    for x in unknowns(task.goal)[:4] if _has_powers(other.goal) else ():
        for plan in plans_for(other, x):
            yield Plan(plan.cost + 0.4, partial(_in_logarithms, goal=other.goal, inner=plan.method))


def all_plans(task: Task) -> list[Plan]:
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
