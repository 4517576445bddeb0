"""Proving an inequality as a combination of hypotheses, interpolation inequalities and squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, permutations

from proofs_check.core.check import premises
from proofs_check.core.sequent import Argument, Proof, Sequent
from proofs_check.core.structure.gram import Form, margin
from proofs_check.operators import INEQUALITIES
from proofs_check.provers.convex import calculus, functions, hypotheses
from proofs_check.provers.convex.context import Context, is_norm, unknowns
from proofs_check.provers.convex.functions import Inequality, Sampled
from proofs_check.provers.convex.multipliers import Combination, combination_of, without_hypotheses
from proofs_check.provers.convex.optimality import first_order
from proofs_check.provers.convex.ratios import form_term, parameters_in, polynomial_term, ratio_term
from proofs_check.provers.convex.samples import samples
from proofs_check.terms import build
from proofs_check.terms.tree import Term

_COMPARISONS = (*INEQUALITIES, "eq")
_MAX_NORMS = 4
_FEW_PAIRS = 12
_MANY_POINTS = 5


def with_equations(context: Context, reach: int = 0) -> set[Term]:
    """All that costs little. It gives the hypotheses that have been dealt with."""
    seen: set[Term] = set()
    hypotheses.unpack(context, seen)
    hypotheses.unfold_sums(context)
    hypotheses.at_indices(context, reach)
    hypotheses.unpack(context, seen)
    functions.classes(context)
    if not context.provers.restating:
        calculus.differentiate(context)
    hypotheses.relate_parameters(context)
    hypotheses.unfold_absolute(context)
    hypotheses.bound_extremes(context)
    hypotheses.eliminate(context)
    hypotheses.relate_exponentials(context)
    return seen


def with_functions(context: Context, seen: set[Term], more: Sequence[Term] = ()) -> list[Sampled]:
    """Subgradients, and the hypotheses on all points at those at hand and at `more`."""
    if not context.provers.restating:
        functions.members(context)
        first_order(context)
        functions.gradients(context)
        hypotheses.eliminate(context)
    points = [*functions.points_of(context), *(x for _, x in functions.members(context)), *more]
    hypotheses.at_points(context, functions.distinct(context, points), seen)
    hypotheses.unfold_absolute(context)
    hypotheses.square_norms(context)
    hypotheses.eliminate(context)
    if context.provers.restating:
        return []
    found = functions.sampled(context)
    _quadratics(context, found)
    _vanishing(context, found)
    return found


def _quadratics(context: Context, sampled: list[Sampled]) -> None:
    """Where the two constants agree, the gradient is affine. No multiplier would show that."""
    for it in sampled:
        for mu, L in ((mu, L) for mu in it.curvatures for L in it.smoothness if context.same(mu, L)):
            for x, y in (pair for pair in pairwise(it.slopes) if pair[0].shape):
                context.use("interpolation", f=it.function, mu=mu, L=L, x=x, y=y)
                change = build.sub(*(build.make("grad", it.function, point) for point in (y, x)))
                with context.restating():
                    context.use("norm_definite", x=change, y=build.mul(mu, build.sub(y, x)))
            hypotheses.eliminate(context)


def _vanishing(context: Context, sampled: list[Sampled]) -> None:
    """Likewise where a norm is at most 0."""
    flat = [it for it in sampled if any(not context.gram.of(bound) for bound in it.lipschitz)]
    for row in (row for row in functions.tangents(flat) if row.fact == "lipschitz_slope"):
        context.use(row.fact, **row.values or {})
    for h in context.stated("le"):
        norm = h.args[0].args[0] if h.args[0].op == "pow" else build.make("sqrt", h.args[0])
        if is_norm(norm) and context.gram.of(h.args[0]) and not context.gram.of(h.args[1]):
            with context.restating():
                context.use("norm_definite", x=(x := norm.args[0].args[0]), y=build.mul(0, x))
    hypotheses.eliminate(context)


def _relations(context: Context) -> list[Term]:
    comparisons = (h for h in context.hypotheses if h.op in _COMPARISONS)
    return [h for h in comparisons if all(side.sort.is_scalar for side in h.args)]


def stated(context: Context) -> list[Inequality]:
    return [Inequality(h) for h in _relations(context) if any(context.gram.of(margin(h)))]


def tiers(context: Context, sampled: list[Sampled]) -> Iterator[list[Inequality]]:
    """Growing sets of inequalities. Simple ones have simple multipliers, so they get the first try."""
    angles = list(functions.angles(context))
    # So many points are the steps of a method written out, and a bound on that is likely to be tight.
    long = all(len(it.slopes) > _MANY_POINTS and it.smoothness for it in sampled) and bool(sampled)
    basic = [*stated(context), *angles, *functions.tangents([] if long else sampled)]
    yield from [] if long else [basic]
    if sharp := list(functions.interpolations(sampled)):
        # Among many points, what the sharp inequalities imply would only slow the search.
        rough = [it for it in sampled if not it.smoothness or it.lipschitz]
        few = [*stated(context), *angles, *functions.tangents(rough)]
        yield [*(basic if len(sharp) <= _FEW_PAIRS else few), *sharp]
    if _norms(context, sampled):
        yield [*(row for row in stated(context) if row.formula.op != "eq"), *basic, *sharp]
        yield [*stated(context), *basic, *sharp]


def _norms(context: Context, sampled: list[Sampled]) -> bool:
    """Norms that are not squared are parameters. This ties them to inner products, if there are any."""
    gram = context.gram
    forms = [
        _goal_form(context),
        *(gram.of(margin(h)) for h in _relations(context) if h.op != "le" or unknowns(h)),
    ]
    present = {gram.parameters[k] for form in forms for c in form.values() for k in parameters_in(c)}
    if not any(map(is_norm, present)):
        return False
    norms = sorted(filter(is_norm, gram.parameters), key=lambda norm: norm not in present)[:_MAX_NORMS]
    vectors = [norm.args[0].args[0] for norm in norms]
    for x in vectors:
        context.use("norm_square", x=x)
    for x, y in (pair for pair in combinations(vectors, 2) if pair[0].shape == pair[1].shape):
        context.use("dot_bound", x=x, y=y)
    for it in sampled:
        for x, y in permutations(it.slopes, 2) if it.lipschitz else ():
            if any(context.same(build.sub(x, y), v) for v in vectors):
                context.use("lipschitz_values", f=it.function, G=it.lipschitz[0], x=x, y=y)
    return True


def _goal_form(context: Context) -> Form:
    goal = context.goal.sequent.goal
    return {} if goal is build.FALSE else context.gram.of(margin(goal))


def search(
    context: Context, rows: list[Inequality], free: Sequence[Term] = ()
) -> tuple[Combination, list[Inequality]] | None:
    """The terms in `free` are taken to be 0, and have the places after the rows."""
    gram, goal = context.gram, context.goal.sequent.goal
    unique: dict[object, tuple[Inequality, Form]] = {}
    for row in rows:
        form = gram.of(margin(row.formula))
        if any(form):
            unique.setdefault((row.formula.op == "eq", *((a, c.key) for a, c in form.items())), (row, form))
    rows = [row for row, _ in unique.values()]
    forms = [_goal_form(context), *(form for _, form in unique.values()), *map(gram.of, free)]
    signed = [True, *(row.formula.op != "eq" for row in rows), *[False] * len(free)]
    if (points := samples(gram, context.hypotheses)) is None:
        return None
    strict = goal.op in ("lt", "gt", "or")
    found = None if strict and not forms[0] else without_hypotheses(forms[0], points)
    if forms[1:] and (not found or (strict and not found.rest.top)):
        found = combination_of(forms, signed, points, context.provers.budget, strict=strict)
    return (found, rows) if found else None


def concluded(
    context: Context, original: Sequent, found: Combination, rows: list[Inequality]
) -> Proof | None:
    gram, provers = context.gram, context.provers
    ratios = [*found.weights.values(), found.rest, *(c for w, u in found.squares for c in (w, *u.values()))]
    factors = (factor for ratio in ratios for factor, _ in ratio.bottom.factor()[1])
    for divisor in dict.fromkeys(polynomial_term(gram, factor) for factor in factors):
        if not context.adopt(build.ne(divisor, 0)):
            fewer = replace(provers, splits=provers.splits - 1)
            return fewer.each(original, "cases", build.eq(divisor, 0)) if provers.splits else None
    weighted = [(ratio_term(gram, weight), form_term(gram, vector)) for weight, vector in found.squares]
    for place, weight in found.weights.items():
        formula, fact, values = rows[place - 1]
        if fact and values and formula not in context.hypotheses:
            context.use(fact, **values)
            for h in context.stated("implies"):
                if h.args[1] is formula:
                    context.release(h)
        weighted.append((ratio_term(gram, weight), formula))
    arguments: tuple[Argument, ...] = (context.eliminations, ratio_term(gram, found.rest), *weighted)
    signs = context.side(premises(context.goal.sequent, "combination", *arguments)[0])
    return context.goal.closed_by(signs and Proof("combination", arguments, (signs,)))
