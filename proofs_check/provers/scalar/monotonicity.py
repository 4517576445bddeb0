"""An inequality from its value at an anchor and the sign of a derivative on the way from there."""

from __future__ import annotations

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
from proofs_check.floating import Floats
from proofs_check.provers.scalar.algebra import by_combination
from proofs_check.provers.scalar.families import WAVES
from proofs_check.provers.scalar.proved import Proved, by_rule
from proofs_check.provers.scalar.reading import is_algebraic, nodes
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.binding import fresh, replace, substitute
from proofs_check.terms.build import (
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


def rises_from(task: Task, curve: Curve, anchor: Floats) -> bool:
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
    if strict and not anchor.free and any(node.op in WAVES for node in nodes(task.goal)):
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

    There f >= -C*s, at a point that s > 0 brings as near as we please. For f(x) < 0, a small s contradicts
    that.
    """
    if task.origin == "limit":
        return None
    if task.is_strict:
        nearer = add(curve.x, -1 if upward else 1) if end is None else div(add(curve.x, end), 2)
        step = monotone(task, curve, nearer, upward=upward, strict=True)
        if not all(step):
            return None
        return task.combining(*step, _from_limit_at(task, curve, end, upward, nearer))
    return task.combining(_from_limit_at(task, curve, end, upward, curve.x))


def _from_limit_at(task: Task, curve: Curve, end: Term | None, upward: bool, x: Term) -> Proved | None:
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
