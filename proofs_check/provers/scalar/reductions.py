"""Turning a goal into plain inequalities between smooth terms."""

from __future__ import annotations

from functools import partial

from proofs_check.core.check import premises
from proofs_check.core.scalar.derivative import computed
from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.sequent import Sequent
from proofs_check.operators import MIRRORED, OPPOSITE
from proofs_check.provers.scalar.factoring import constant_sign
from proofs_check.provers.scalar.proved import (
    Proved,
    by_rule,
    by_whole_rule,
    evident,
    lemma_instance,
    narrowed,
)
from proofs_check.provers.scalar.reading import children, gap_of, is_algebraic, is_unknown, nodes, unknowns
from proofs_check.provers.scalar.samples import comparison_of
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.build import (
    FALSE,
    PI,
    ZERO,
    conjunction,
    eq,
    ge,
    gt,
    le,
    lt,
    make,
    neg,
    negation,
    sub,
)
from proofs_check.terms.tree import Term


def by_rewriting(
    task: Task, old: Term, new: Term, equal: Proved | None, *, origin: str = ""
) -> Proved | None:
    """Proves the goal with `new` for `old`, forgetting the equation."""
    if not equal:
        return None
    rewritten = premises(task.sequent, "rewrite", old, new)[1]
    last = task.prove(
        narrowed(
            rewritten,
            (
                h
                for h in rewritten.hypotheses
                if h is not equal.goal and not (h.op == "eq" and h.args[0] is h.args[1])
            ),
        ),
        origin=origin,
    )
    return last and by_whole_rule(task.sequent, "rewrite", (old, new), [equal, last])


def by_computing_derivative(task: Task, node: Term) -> Proved | None:
    stated = task.sequent.proving(eq(node, computed(node)))
    (smooth,) = premises(stated, "derivative", node)
    # Only hypotheses without the derivative can help, and they do not lead back here.
    defined = task.prove(narrowed(smooth, (h for h in smooth.hypotheses if node not in nodes(h))), 0.5)
    equal = defined and by_rule(stated, "derivative", (node,), [defined])
    return by_rewriting(task, node, computed(node), equal)


def by_relation(task: Task) -> Proved | None:
    """An equation as two inequalities, and the like."""
    goal = task.goal
    if goal.op == "not" and (plain := comparison_of(goal)):
        return task.combining(task.prove(plain))
    if goal.op == "eq" and is_comparison(goal):
        return task.combining(task.prove(conjunction(le(*goal.args), ge(*goal.args))))
    if goal.op == "ne" and is_comparison(goal):
        sign = constant_sign(task, sub(*goal.args))
        if sign:
            return task.combining(task.prove((gt if sign > 0 else lt)(*goal.args)))
        x = unknowns(goal)[0] if unknowns(goal) else None
        if x and task.origin != "sign":
            return task.by("cases", ge(x, 0), origin="sign")
    if goal.op == "or" and goal.args:
        *others, last = sorted(goal.args, key=lambda part: part.depth)
        rest = make(
            "implies",
            conjunction(*(comparison_of(negation(part)) or negation(part) for part in others)),
            last,
        )
        return task.combining(task.prove(rest))
    return None


def _branches(node: Term) -> tuple[Term, Term, Term]:
    args = node.args
    if node.op == "if":
        return args[0], args[1], args[2]
    if node.op == "Abs":
        return ge(args[0], 0), args[0], neg(args[0])
    rest = make(node.op, *args[1:]) if len(args) > 2 else args[1]
    return (le if node.op == "Min" else ge)(args[0], rest), args[0], rest


def by_kink(task: Task) -> Proved | None:
    """Cases on the simplest Abs, Min, Max or case distinction."""
    kinks = [node for node in nodes(task.goal) if node.op in ("Abs", "Min", "Max", "if") and children(node)]
    if not kinks:
        return None
    node = min(kinks, key=lambda kink: kink.depth)
    condition, then, otherwise = _branches(node)

    def resolved(inner: Task, value: Term) -> Proved | None:
        return by_rewriting(inner, node, value, inner.prove(eq(node, value), 0.3, quick=True), origin="case")

    converse = negation(condition) if node.op == "if" else make(MIRRORED[condition.op], *condition.args)
    for case, value in ((condition, then), (converse, otherwise)):
        if task.plausible(case) and (fact := task.prove(case, 0.4)):
            return task.after([fact], partial(resolved, value=value))
    return task.by_cases(condition, partial(resolved, value=then), partial(resolved, value=otherwise))


def by_zero_base(task: Task) -> Proved | None:
    """A power with a positive base is an exponential, so the other bases are taken separately."""
    bases = [
        node.args[0] for node in nodes(task.goal) if node.op == "pow" and rational_value(node.args[1]) is None
    ]
    undecided = [
        base
        for base in bases
        if all(task.ranges.shows(gt(base, 0), truth) is None for truth in (True, False))
    ]
    if not undecided:
        return None
    base = min(undecided, key=lambda base: base.depth)

    def as_it_stands(inner: Task) -> Proved | None:
        return inner.prove(inner.sequent, origin="case")

    def otherwise(inner: Task) -> Proved | None:
        vanishes = inner.prove(eq(base, 0), 0.3, quick=True) if is_unknown(base) else None
        return by_rewriting(inner, base, ZERO, vanishes, origin="case") if vanishes else as_it_stands(inner)

    return task.by_cases(gt(base, 0), as_it_stands, otherwise)


def by_sine(task: Task) -> Proved | None:
    """Two angles agree if their difference has sine 0 and is less than a half turn."""
    goal = task.goal
    if (
        goal.op != "eq"
        or not is_comparison(goal)
        or not any(part.op == "atan" for part in linear_form(gap_of(goal))[0])
    ):
        return None
    gap = gap_of(goal)
    facts = [
        task.prove(fact, 0.5, quick=True) for fact in (eq(make("sin", gap), 0), lt(gap, PI), gt(gap, neg(PI)))
    ]
    return task.combining(*facts, lemma_instance("sin_sign", (gap,)))


def by_contraposition(task: Task) -> Proved | None:
    """Refutes a transcendental hypothesis from the others and the goal's negation."""
    denied = comparison_of(negation(task.goal)) if task.goal is not FALSE else None
    if task.origin == "contraposition" or (task.goal is not FALSE and not denied):
        return None
    for hypothesis in sorted(task.sequent.hypotheses, key=lambda h: -h.depth):
        relation = comparison_of(hypothesis)
        if not relation or is_algebraic(relation) or relation.op == "ne":
            continue
        others = tuple(h for h in task.sequent.hypotheses if h is not hypothesis)
        opposite = Sequent(others, make(OPPOSITE[relation.op], *relation.args)).assuming(
            *filter(None, [denied])
        )
        refuted = task.prove(opposite, 0.7, origin="contraposition")
        if refuted:
            close = partial(_from_hypothesis, hypothesis=hypothesis, facts=[refuted])
            if not denied:
                return close(task)
            return task.by_cases(
                denied, close, partial(_from_hypothesis, hypothesis=negation(denied), facts=[])
            )
    return None


def _from_hypothesis(task: Task, hypothesis: Term, facts: list[Proved]) -> Proved | None:
    return task.combining(*facts, evident(task.ranges, hypothesis))
