"""Proving a relation between sums or means by one between their terms.

The goal G(S1, S2, ...) >= 0 is replaced by its tangent at the sums S, whose terms add up to G again. For a
linear G that is termwise comparison; for others it is the usual proof of Jensen's inequality.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, permutations

from proofs_check.core.scalar.derivative import differentiate
from proofs_check.core.structure import moments
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.structured.atoms import Use, use
from proofs_check.provers.structured.goal import Goal, atoms, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace, substitute
from proofs_check.terms.build import ZERO, add, mul, sub
from proofs_check.terms.tree import INTEGER, REAL, Term

MAX_HYPOTHESES = 3

Limits = tuple[Term, ...]


def _margin(relation: Term) -> Term | None:
    if relation.op not in (*INEQUALITIES, "eq"):
        return None
    return sub(*relation.args[::-1]) if relation.op in ("le", "lt") else sub(*relation.args)


def margins(goal: Goal, op: str, linear_only: bool) -> list[Term]:
    """Terms that suffice if they are not negative: the goal's margin, less those of some hypotheses."""
    own = _margin(goal.sequent.goal)
    if own is None or not atoms(op, own):
        return []
    if linear_only and any(atoms(op, slope) for slope in slopes_of(goal, own, atoms(op, own))):
        return []
    stated = (
        h for h in goal.sequent.hypotheses if h.op != "eq" and not {ZERO, build.ONE}.intersection(h.args)
    )
    known = [margin for margin in map(_margin, stated) if margin and atoms(op, margin)][:MAX_HYPOTHESES]
    groups = (group for size in range(len(known), 0, -1) for group in combinations(known, size))
    return [own, *(sub(own, add(*group)) for group in groups if goal.sequent.goal.op != "eq")]


def slopes_of(goal: Goal, margin: Term, parts: list[Term]) -> list[Term]:
    names: list[Term] = []
    for _ in parts:
        names.append(fresh("s", REAL, *goal.sequent.formulas, *names))
    general = replace(margin, dict(zip(parts, names, strict=True)), within_expectations=False)
    back = dict(zip(names, parts, strict=True))
    return [goal.normal.operand(substitute(differentiate(general, name), back)) for name in names]


def over_sums(goal: Goal, margin: Term, written: list[Term]) -> Iterator[list[Use]]:
    """Alternative ways to bound the margin's sums term by term."""
    normal = goal.normal
    k, sums = goal.new("k", INTEGER), atoms("sum", margin)
    name = {"eq": "sum_congruence"}.get(goal.sequent.goal.op, "sum_monotone")
    for limits in dict.fromkeys(limits for total in sums for limits in _boxes(total)):
        parts = [total for total in sums if limits in _boxes(total)]
        terms = [_outermost(total, limits, k) for total in parts]
        slopes = slopes_of(goal, margin, parts)
        varying = add(*map(mul, slopes, terms))
        rest = normal.operand(sub(margin, add(*map(mul, slopes, parts))))
        bodies = [(varying, span) for span in _spans(goal, limits, written)]
        if rest is not ZERO:
            for span in _spans(goal, limits, written):
                outside = sub(margin, build.bind("sum", k, varying, *span))
                count = add(sub(span[1], span[0]), 1)
                bodies.append((add(varying, build.div(normal.operand(outside), normal.operand(count))), span))
        weights = [build.div(term, total) for term, total in _constraints(goal, limits, k)]
        if weights:
            # The rest is shared out by a distribution, and the difference of two adds up to 0.
            bodies += [(add(varying, mul(rest, weight)), limits) for weight in weights if rest is not ZERO]
            uniform = build.div(1, normal.operand(add(sub(limits[1], limits[0]), 1)))
            pairs = permutations([*weights, uniform] if len(weights) == 1 else weights, 2)
            bodies += [(add(varying, mul(rest, weights[0]), sub(p, q)), limits) for p, q in pairs]
        for body, (low, high) in bodies:
            values = {"a": sequence(k, ZERO), "b": sequence(k, body), "lo": low, "hi": high}
            if goal.sequent.goal.op in ("lt", "gt"):
                yield [use("sum_strictly_monotone", **values)]
            yield [use(name, **values)]


def _boxes(total: Term) -> list[Limits]:
    """The ranges of a sum and of the sums directly inside it that could be taken first."""
    body = total.args[0]
    inner = _boxes(body) if body.op == "sum" else []
    return [
        total.args[1:],
        *(limits for limits in inner if all(total.bound[0] not in end.free for end in limits)),
    ]


def _outermost(total: Term, limits: Limits, k: Term) -> Term:
    if total.args[1:] == limits:
        return instance(total, k)
    return build.rebuild(total, (_outermost(total.args[0], limits, k), *total.args[1:]))


def _spans(goal: Goal, limits: Limits, written: list[Term]) -> list[Limits]:
    """The ranges as written that the normal form has moved to `limits`, then those themselves."""
    normal = goal.normal
    near = (
        tuple(map(normal.operand, total.args[1:]))
        for total in written
        if all(
            (normal(end) - normal(own)).is_constant for end, own in zip(total.args[1:], limits, strict=True)
        )
    )
    return list(dict.fromkeys((*near, limits)))[:3]


def _constraints(goal: Goal, limits: Limits, k: Term) -> Iterator[tuple[Term, Term]]:
    """The terms and the value of each sum that a hypothesis fixes, as in Sum(p[i]) == 1."""
    for hypothesis in goal.sequent.hypotheses:
        for total, value in permutations(hypothesis.args if hypothesis.op == "eq" else (), 2):
            if total.op == "sum" and total.args[1:] == limits and value is not ZERO:
                yield instance(total, k), value


def over_outcomes(goal: Goal, margin: Term) -> Iterator[list[Use]]:
    """The bound on the margin's expectations that one outcome at a time gives."""
    normal, means = goal.normal, atoms("expectation", margin)
    slopes = slopes_of(goal, margin, means)
    rest = normal.operand(sub(margin, add(*map(mul, slopes, means))))
    for constant in dict.fromkeys((rest, ZERO) if rest.free else (rest,)):
        body, uses = constant, []
        for slope, mean in (pair for pair in zip(slopes, means, strict=True) if pair[0] is not ZERO):
            uses.append(use("expectation_linear", c=slope, X=mean.args[0], Y=body))
            body = add(mul(slope, mean.args[0]), body)
        # The normal form is linear by itself wherever it sees that every part is integrable.
        if all(moments.is_integrable(normal, Polynomial([item])) for item in normal(body)):
            uses = []
        uses.append(use("expectation_monotone", X=ZERO, Y=body))
        if goal.sequent.goal.op == "eq":
            uses.append(use("expectation_monotone", X=body, Y=ZERO))
        yield uses


def domination(goal: Goal) -> Iterator[list[Use]]:
    """For Integrable(X): one generous bound, made of all that the hypotheses offer."""
    if goal.sequent.goal.op != "integrable":
        return
    hypotheses = goal.sequent.hypotheses
    value = goal.sequent.goal.args[0]
    known = [
        h.args[0]
        for h in hypotheses
        if h.op == "integrable" and moments.growth(h.args[0]) == moments.Tails.UNKNOWN
    ]
    relations = [
        part for h in hypotheses if h.op == "surely" for part in _conclusions(h.args[0]) if part.random
    ]
    limits = [side for part in relations for side in part.args if side.sort.is_scalar and not side.random]
    literal = max([Fraction(1), *(abs(build.constant_value(limit) or Fraction(0)) for limit in limits)])
    constant = add(literal, *(build.make("Abs", limit) for limit in dict.fromkeys(limits) if limit.free))
    larger = (_majorant(value, constant), mul(16, build.power(constant, 2))) if limits else ()
    for bound in dict.fromkeys((constant, *(build.make("Abs", term) for term in known), *larger)):
        yield [use("dominated", X=value, Y=bound)]


def _conclusions(formula: Term) -> list[Term]:
    if formula.op in ("and", "implies"):
        return [part for arg in formula.args[formula.op == "implies" :] for part in _conclusions(arg)]
    return [formula]


def _majorant(term: Term, bound: Term) -> Term:
    """A bound on the size of `term`, if each of its random parts is at most `bound` in size."""
    if not term.random:
        return build.make("Abs", term)
    if term.op in ("add", "mul", "exp", "cosh"):
        return build.rebuild(term, (_majorant(arg, bound) for arg in term.args))
    if term.op in ("div", "pow") and not term.args[1].random:
        return build.make(term.op, _majorant(term.args[0], bound), build.make("Abs", term.args[1]))
    return _majorant(term.args[0], bound) if term.op == "neg" else bound
