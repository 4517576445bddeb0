"""Turning a goal into plain inequalities between smooth terms in few unknowns."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from proofs_check.core.check import premises
from proofs_check.core.scalar.derivative import computed
from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import OPPOSITE, is_comparison, is_finite
from proofs_check.core.sequent import Sequent
from proofs_check.provers.scalar.anchors import root_of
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
from proofs_check.terms.binding import fresh, replace
from proofs_check.terms.build import (
    FALSE,
    PI,
    ZERO,
    conjunction,
    div,
    eq,
    ge,
    gt,
    le,
    lt,
    make,
    mul,
    neg,
    negation,
    number,
    power,
    sub,
)
from proofs_check.terms.tree import REAL, Term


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

    for stated, value in ((condition, then), (comparison_of(negation(condition)), otherwise)):
        weak = (
            stated and make({"lt": "le", "gt": "ge"}.get(stated.op, stated.op), *stated.args)
            if node.op != "if"
            else stated
        )
        if weak and task.plausible(weak) and (fact := task.prove(weak, 0.4)):
            return task.after([fact], lambda inner, value=value: resolved(inner, value))  # type: ignore[misc]
    return task.by_cases(
        condition, lambda inner: resolved(inner, then), lambda inner: resolved(inner, otherwise)
    )


def by_zero_base(task: Task) -> Proved | None:
    """A power with a positive base is an exponential, so the other bases are taken separately."""
    for node in sorted(nodes(task.goal), key=lambda node: node.args[0].depth if node.args else 0):
        if node.op == "pow" and rational_value(node.args[1]) is None:
            base = node.args[0]
            if task.ranges.shows(gt(base, 0)) is None and task.ranges.shows(le(base, 0)) is None:

                def otherwise(inner: Task, base: Term = base) -> Proved | None:
                    vanishes = inner.prove(eq(base, 0), 0.3, quick=True)
                    if vanishes and is_unknown(base):
                        return by_rewriting(inner, base, ZERO, vanishes, origin="case")
                    return inner.prove(inner.sequent, origin="case")

                return task.by_cases(
                    gt(base, 0), lambda inner: inner.prove(inner.sequent, origin="case"), otherwise
                )
    return None


def by_elimination(task: Task) -> Proved | None:
    """Solves an equation among the hypotheses for one of the goal's unknowns."""
    for equation in task.sequent.hypotheses:
        if (
            equation.op == "eq"
            and is_comparison(equation)
            and (len(unknowns(task.goal)) > 1 or len(unknowns(equation)) <= 2)
        ):
            candidates = sorted(reversed(unknowns(equation)), key=lambda x: x not in equation.args)
            for x in candidates:
                value = root_of(gap_of(equation), x) if x in unknowns(task.goal) else None
                if (
                    value
                    and (value.is_integer or not x.is_integer)
                    and (equal := task.prove(eq(x, value), 0.1, quick=True))
                ):
                    return by_rewriting(task, x, value, equal, origin="case")
    return None


def by_partial_products(task: Task) -> Proved | None:
    """Where a*b*c is fixed, the products a*b and b are better coordinates than a and b: a = x/y, b = y/z, c = z/x."""
    for equation in task.sequent.hypotheses:
        parts = linear_form(gap_of(equation))[0] if equation.op == "eq" and is_comparison(equation) else {}
        factors = next(iter(parts)).args if len(parts) == 1 and next(iter(parts)).op == "mul" else ()
        if len(set(factors)) >= 3 and all(x.op == "var" and not x.is_integer for x in factors):
            a, b = factors[:2]
            u = fresh("u", REAL, *task.sequent.formulas)
            named = task.on(task.sequent.assuming(eq(u, mul(a, b))))
            restated = eq(mul(u, *factors[2:]), mul(*factors))
            facts = [
                named.prove(formula, 0.1, quick=True)
                for formula in (gt(u, 0), replace(equation, {restated.args[1]: restated.args[0]}))
            ]

            def moved(
                inner: Task, a: Term = a, value: Term = div(u, b), equation: Term = equation
            ) -> Proved | None:
                equal = inner.prove(eq(a, value), 0.1, quick=True)
                spent = {equation, eq(value.args[0], mul(a, value.args[1]))}
                rest = inner.on(narrowed(inner.sequent, set(inner.sequent.hypotheses) - spent))
                return inner.after(
                    [equal],
                    lambda known: by_rewriting(
                        rest.on(rest.sequent.assuming(eq(a, value))),
                        a,
                        value,
                        evident(known.ranges, eq(a, value)),
                        origin="case",
                    ),
                )

            last = named.after(facts, moved)
            return last and by_rule(task.sequent, "define", (u, mul(a, b)), [last])
    return None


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


def by_abstraction(task: Task) -> Proved | None:
    """A new variable for a subterm outside which its unknowns do not occur, with the range that it has."""
    uses = Counter(child for node in nodes(task.goal) for child in children(node))
    for part in reversed(nodes(task.goal)):
        if not part.sort.is_scalar or is_unknown(part) or not part.free or part in task.goal.args:
            continue
        if len(unknowns(part)) == 1 and (uses[part] == 1 or is_algebraic(part)):
            continue
        u = fresh("u", REAL, *task.sequent.formulas)
        if uses[part] == 1 and is_algebraic(task.goal):
            continue
        general = replace(task.goal, {part: u}) if not part.is_integer else task.goal
        if set(unknowns(general)) & set(unknowns(part)):
            continue
        facts = []
        for (end, excluded), ops in zip(task.ranges.of(part)[:2], (("ge", "gt"), ("le", "lt")), strict=True):
            if is_finite(end) and end.denominator < 10**9:
                facts.append(evident(task.ranges, make(ops[excluded], part, number(end))))

        def generalized(inner: Task, part: Term = part, u: Term = u) -> Proved | None:
            hidden = set(unknowns(part))
            sequent = narrowed(
                inner.sequent,
                (h for h in inner.sequent.hypotheses if hidden.isdisjoint(unknowns(replace(h, {part: u})))),
            )
            return inner.on(sequent).by("generalize", (part, u))

        return task.after([fact for fact in facts if fact], generalized)
    return None


def by_naming_roots(task: Task) -> Proved | None:
    """The root of an unknown becomes the variable, and the unknown its power."""
    for root in nodes(task.goal):
        exponent = (
            Fraction(1, 2)
            if root.op == "sqrt"
            else rational_value(root.args[1])
            if root.op == "pow"
            else None
        )
        if exponent and exponent.numerator == 1 < exponent.denominator <= 6 and is_unknown(root.args[0]):
            x, u = root.args[0], fresh("u", REAL, *task.sequent.formulas)
            sign = task.ranges.shows(gt(x, 0)) is not None
            stated = ((gt if sign else ge)(root, 0), eq(x, power(root, exponent.denominator)))

            def named(
                inner: Task, root: Term = root, u: Term = u, equation: Term = stated[1]
            ) -> Proved | None:
                (general,) = premises(inner.sequent, "generalize", (root, u))
                equation = replace(equation, {root: u})
                later = inner.on(general)
                last = by_rewriting(later, *equation.args, evident(later.ranges, equation), origin="case")
                return last and by_whole_rule(inner.sequent, "generalize", ((root, u),), [last])

            return (
                None
                if x.is_integer
                else task.after([task.prove(fact, 0.2, quick=True) for fact in stated], named)
            )
    return None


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

            def close(inner: Task, refuted: Proved = refuted, hypothesis: Term = hypothesis) -> Proved | None:
                return inner.combining(refuted, evident(inner.ranges, hypothesis))

            if not denied:
                return close(task)
            return task.by_cases(
                denied, close, lambda inner: inner.combining(evident(inner.ranges, negation(denied)))
            )
    return None
