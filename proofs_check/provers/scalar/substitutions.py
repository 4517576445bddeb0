"""Changes of variable."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from proofs_check.core.check import premises
from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison, is_finite
from proofs_check.provers.scalar.anchors import root_of
from proofs_check.provers.scalar.proved import Proved, by_rule, by_whole_rule, evident, narrowed
from proofs_check.provers.scalar.reading import children, gap_of, is_algebraic, is_unknown, nodes, unknowns
from proofs_check.provers.scalar.reductions import by_rewriting
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.binding import fresh, replace
from proofs_check.terms.build import div, eq, ge, gt, make, mul, number, power
from proofs_check.terms.tree import REAL, Term


def _equations(task: Task) -> list[Term]:
    return [h for h in task.sequent.hypotheses if h.op == "eq" and is_comparison(h)]


def by_elimination(task: Task) -> Proved | None:
    """Solves an equation among the hypotheses for one of the goal's unknowns."""
    own = unknowns(task.goal)
    for equation in _equations(task):
        if len(own) == 1 and len(unknowns(equation)) > 2:
            continue
        for x in sorted(unknowns(equation), key=lambda x: x in equation.args)[::-1]:
            value = root_of(gap_of(equation), x) if x in own else None
            fits = value and (value.is_integer or not x.is_integer)
            if value and fits and (equal := task.prove(eq(x, value), 0.1, quick=True)):
                return by_rewriting(task, x, value, equal, origin="case")
    return None


def _fixed_product(equation: Term) -> Term | None:
    product, *others = list(linear_form(gap_of(equation))[0]) or [equation]
    of_reals = product.op == "mul" and all(x.op == "var" and not x.is_integer for x in product.args)
    return product if of_reals and not others and len(set(product.args)) >= 3 else None


def by_partial_products(task: Task) -> Proved | None:
    """Where a*b*c is fixed, a*b and b are better coordinates than a and b.

    It is a = x/y, b = y/z, c = z/x.
    """
    found = [(equation, product) for equation in _equations(task) if (product := _fixed_product(equation))]
    if not found:
        return None
    equation, product = found[0]
    (a, b, *rest), u = product.args, fresh("u", REAL, *task.sequent.formulas)
    definition, solved = eq(u, mul(a, b)), eq(a, div(u, b))

    def moved(inner: Task) -> Proved | None:
        kept = inner.on(narrowed(inner.sequent, set(inner.sequent.hypotheses) - {equation, definition}))
        return by_rewriting(kept, a, div(u, b), evident(kept.ranges, solved), origin="case")

    named = task.on(task.sequent.assuming(definition))
    restated = (gt(u, 0), replace(equation, {product: mul(u, *rest)}), solved)
    last = named.after([named.prove(formula, 0.1, quick=True) for formula in restated], moved)
    return last and by_rule(task.sequent, "define", (u, mul(a, b)), [last])


def _self_contained_part(goal: Term, u: Term) -> Term | None:
    """The largest subterm outside which its unknowns do not occur, if naming it gains something."""
    uses = Counter(child for node in nodes(goal) for child in children(node))
    for part in reversed(nodes(goal)):
        if part.sort != REAL or is_unknown(part) or not part.free or part in goal.args:
            continue
        if len(unknowns(part)) == 1 and (uses[part] == 1 or is_algebraic(part)):
            continue
        if (uses[part] > 1 or not is_algebraic(goal)) and _hides(goal, part, u):
            return part
    return None


def _hides(formula: Term, part: Term, u: Term) -> bool:
    return set(unknowns(part)).isdisjoint(unknowns(replace(formula, {part: u})))


def by_abstraction(task: Task) -> Proved | None:
    """A new variable for a subterm, of which only its range is kept."""
    u = fresh("u", REAL, *task.sequent.formulas)
    part = _self_contained_part(task.goal, u)
    if not part:
        return None
    ends = zip(task.ranges.of(part)[:2], (("ge", "gt"), ("le", "lt")), strict=True)
    limits = [
        make(ops[out], part, number(end))
        for (end, out), ops in ends
        if is_finite(end) and end.denominator < 10**9
    ]

    def generalized(inner: Task) -> Proved | None:
        kept = narrowed(inner.sequent, (h for h in inner.sequent.hypotheses if _hides(h, part, u)))
        return inner.on(kept).by("generalize", (part, u))

    return task.after([fact for limit in limits if (fact := evident(task.ranges, limit))], generalized)


def _root_order(term: Term) -> int | None:
    exponent = rational_value(term.args[1]) if term.op == "pow" else Fraction(term.op == "sqrt", 2)
    return exponent.denominator if exponent and exponent.numerator == 1 < exponent.denominator <= 6 else None


def by_naming_roots(task: Task) -> Proved | None:
    """The root of an unknown becomes the variable, and the unknown its power."""
    roots = [(node, n) for node in nodes(task.goal) if (n := _root_order(node)) and is_unknown(node.args[0])]
    if not roots or roots[0][0].args[0].is_integer:
        return None
    (root, order), u = roots[0], fresh("u", REAL, *task.sequent.formulas)
    x = root.args[0]

    def named(inner: Task) -> Proved | None:
        general = inner.on(premises(inner.sequent, "generalize", (root, u))[0])
        equal = evident(general.ranges, eq(x, power(u, order)))
        last = by_rewriting(general, x, power(u, order), equal, origin="case")
        return last and by_whole_rule(inner.sequent, "generalize", ((root, u),), [last])

    sign = gt if task.ranges.shows(gt(x, 0)) is not None else ge
    return task.after(
        [task.prove(fact, 0.2, quick=True) for fact in (sign(root, 0), eq(x, power(root, order)))], named
    )
