"""Inequalities that hold at each outcome, and are worth taking a mean of, plain or conditional."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import product

from proofs_check.core.facts import schema_of
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.probability.reading import margin_of
from proofs_check.provers.structured.atoms import MAX_ATOMS, Use, use
from proofs_check.provers.structured.goal import Goal, atoms
from proofs_check.provers.structured.termwise import slopes_of
from proofs_check.terms.binding import expand, replace, substitute
from proofs_check.terms.build import ZERO, add, make, mul, neg, power, space_of, sub
from proofs_check.terms.tree import Term, subterms

MAX_POINTS = 3


def closed(op: str, goal: Goal, *formulas: Term) -> list[Term]:
    """The parts with this operator that stand under no binder of their own variables."""
    free = set(goal.sequent.variables)
    return [part for part in subterms(*formulas) if part.op == op and part.free <= free]


def not_negative(margin: Term, *given: Term) -> Use:
    """That its mean is not negative, or its mean `given` F[t]."""
    if given:
        return use("conditional_monotone", X=ZERO, Y=margin, F=given[0].args[0], t=given[0].args[1])
    return use("expectation_monotone", X=ZERO, Y=margin)


def weighted_hypotheses(goal: Goal) -> Iterator[Use]:
    """A bound on a conditional mean, times the factor that stands beside its operand in one of the goal's."""
    normal = goal.normal
    products = [Counter(m) for it in atoms("expectation", goal.sequent.goal) for m, _ in normal(it.args[0])]
    for relation in (h.args[0] for h in goal.sequent.hypotheses if h.op == "surely"):
        if relation.op in (*INEQUALITIES, "eq") and any(it.op == "conditional" for it in subterms(relation)):
            means = closed("conditional", goal, relation)
            operands = [Counter(m) for it in means for m, _ in normal(it.args[0])]
            rests = (
                tuple((whole - part).elements()) for whole in products for part in operands if part <= whole
            )
            for rest in dict.fromkeys(((), *rests)):
                margin = mul(Polynomial.of(*rest).term(), margin_of(relation))
                yield from map(not_negative, (margin, neg(margin)) if relation.op == "eq" else (margin,))


def squares(goal: Goal, formula: Term) -> Iterator[Use]:
    """A conditional mean's distance from its operand, its mean, 0 and what is known has a square."""
    known = [
        h.args[0] for h in goal.sequent.hypotheses if h.op == "measurable_in" and h.args[0].sort.is_scalar
    ]
    means = [it for it in closed("conditional", goal, formula) if it.sort.is_scalar][:MAX_POINTS]
    for k, mean in enumerate(means):
        others = (mean.args[0], make("expectation", mean.args[0]), ZERO, *known, *means[:k])
        yield from (not_negative(power(sub(mean, other), 2)) for other in others[:MAX_ATOMS])


def products(goal: Goal) -> Iterator[list[Use]]:
    """The Cauchy-Schwarz inequality, for a conditional mean of a product beside those of the squares."""
    means = atoms("conditional", goal.sequent.goal.args[0])
    for body, algebra in (it.args for it in means if it.args[0].op == "mul" and len(it.args[0].args) == 2):
        if any(it.args[0] is power(x, 2) for it in means for x in body.args):
            x, y = body.args
            yield [use("conditional_cauchy_schwarz", X=x, Y=y, F=algebra.args[0], t=algebra.args[1])]


def tangents(goal: Goal) -> Iterator[list[Use]]:
    """For Surely(G(conditional means) >= 0): the tangent of G at those means has the conditional mean G."""
    relation = goal.sequent.goal.args[0]
    if relation.op not in (*INEQUALITIES, "eq"):
        return
    margin = margin_of(relation)
    found = atoms("conditional", margin)
    for algebra in dict.fromkeys(it.args[1] for it in found):
        means = [it for it in found if it.args[1] is algebra]
        if inner := [it for it in atoms("Abs", margin) if set(atoms("conditional", it)) & set(means)]:
            sides = (
                replace(margin, {inner[0]: mul(sign, inner[0].args[0])}, within_expectations=False)
                for sign in (1, -1)
            )
        else:
            sides = (side for side in (margin, neg(margin))[: 1 + (relation.op == "eq")])
        yield [
            not_negative(
                add(side, *map(mul, slopes_of(goal, side, means), (sub(it.args[0], it) for it in means))),
                algebra,
            )
            for side in sides
        ]


def with_functions(goal: Goal, formula: Term) -> tuple[Goal, list[Term]]:
    """Adds the bounds that a function's class gives between the formula's points; returns their margins."""
    margins = []
    for stated in [h for h in goal.sequent.hypotheses if h.op in ("smooth", "convex", "strongly_convex")]:
        f, constant = stated.args[0], (*stated.args[1:], ZERO)[0]
        points = [it.args[1] for it in closed("apply", goal, formula) if it.args[0] is f][:MAX_POINTS]
        certain = (it for it in goal.sequent.formulas[::-1] if it.op != "implies")
        slopes = [it.args[1] for it in closed("grad", goal, *certain) if it.args[0] is f]
        smooth = any(h.op in ("smooth", "differentiable") and h.args[0] is f for h in goal.sequent.hypotheses)
        for x, y in _pairs(goal, slopes or points, points):
            values = {"f": f, "x": x, "y": y, "L": constant, "mu": constant}
            if stated.op == "smooth":
                goal = _with(goal, values, "smoothness")
            elif smooth:
                values["s"] = make("grad", f, x)
                goal = _with(goal, values, "convexity", "differentiable", "gradient")
            elif x.random:
                continue
            else:
                goal = _with(goal, values, "convexity", "subgradient_exists")
                exists = next(it for it in subterms(*goal.sequent.hypotheses[::-1]) if it.op == "exists")
                values["s"] = goal.new("slope", exists.bound[0].sort)
                goal = goal.then("choose", exists, values["s"])
            name = "descent_lemma" if stated.op == "smooth" else "subgradient_inequality"
            goal, (name, given) = _with(goal, values, name), _named(name, values)
            schema = schema_of(name)
            relation = substitute(expand(schema.statement), {v: given[v.name] for v in schema.variables})
            margins.append(lower(margin_of(relation)))
    return goal, margins


def _pairs(goal: Goal, anchors: list[Term], points: list[Term]) -> list[tuple[Term, Term]]:
    """Those in which the point is a step from the anchor, if there are any."""
    tidy = goal.normal.operand
    starts = list({tidy(x): x for x in anchors}.values())[:MAX_POINTS]
    pairs = [(x, y) for x, y in product(starts, points) if tidy(x) is not tidy(y) and (x.random or y.random)]
    return [(x, y) for x, y in pairs if y.random and tidy(x) in subterms(tidy(y))] or pairs


def _named(name: str, values: dict[str, Term]) -> tuple[str, dict[str, Term]]:
    size = space_of(values["f"]).shape
    return (name, values | {"d": size[0]}) if size else (f"{name}_1d", values)


def _with(goal: Goal, values: dict[str, Term], *facts: str) -> Goal:
    for name, given in (_named(fact, values) for fact in facts):
        goal = goal.with_fact(name, **given)
    return goal
