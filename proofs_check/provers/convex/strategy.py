"""The order in which the methods for convex functions are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from proofs_check.budget import Budget
from proofs_check.core.sequent import Proof, Rejected, Sequent
from proofs_check.errors import InputError
from proofs_check.operators import INEQUALITIES, RELATIONS
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.provers.convex import (
    averages,
    functions,
    horizons,
    hypotheses,
    inequalities,
    lengths,
    reductions,
)
from proofs_check.provers.convex.calculus import formula_of
from proofs_check.provers.convex.context import Context, Provers, unknowns
from proofs_check.provers.convex.functions import Sampled
from proofs_check.provers.convex.samples import samples
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.structured.goal import ASSUMPTION, Goal, ground
from proofs_check.terms import build
from proofs_check.terms.tree import REAL, Term, subterms


def is_convex_goal(sequent: Sequent) -> bool:
    """Whether it speaks of a class of functions or a convex set, or of all vectors with nothing random."""
    return any(t.op in CONVEXITY_OPS for t in subterms(*sequent.formulas)) or any(
        t.op == "forall" and len(t.bound[0].shape) == 1 and not any(x.random for x in t.free)
        for t in subterms(*sequent.hypotheses)
    )


def prove_convex(
    sequent: Sequent, budget: Budget, structured: Callable[[Sequent, Budget], Proof | None]
) -> Proof | None:
    provers = Provers(budget, prove, structured)
    proof = prove(provers, sequent)
    return proof or (reductions.by_denial(provers, sequent) if sequent.goal is build.FALSE else None)


def prove(provers: Provers, sequent: Sequent) -> Proof | None:
    formula = sequent.goal
    if set(build.conjuncts(formula)) <= set(sequent.hypotheses):
        return ASSUMPTION
    if provers.budget.spent:
        return None
    try:
        if formula.op in ("and", "implies"):
            return provers.each(sequent, "split" if formula.op == "and" else "intro")
        if formula.op == "forall":
            return provers.each(
                sequent, "fix", Goal(sequent).new(formula.bound[0].name, formula.bound[0].sort)
            )
        if formula.op in CONVEXITY_OPS:
            return _predicate(provers, sequent)
        if not unknowns(formula) and (proof := provers.scalar(sequent, quickly=True)):
            return proof
        if formula.op == "eq":
            return reductions.of_equation(provers, sequent)
        if formula.op == "exists":
            return averages.by_mean(provers, sequent)
        if formula.op in INEQUALITIES or formula is build.FALSE:
            brief = replace(provers, budget=provers.budget.share(0.6))
            return reductions.by_squaring(brief, sequent) or _inequality(provers, sequent)
        context = Context(provers, sequent)
        inequalities.with_equations(context)
        return context.goal.closed_by(provers.scalar(context.goal.sequent))
    except (Rejected, InputError):
        return None


def _predicate(provers: Provers, sequent: Sequent) -> Proof | None:
    formula, context = sequent.goal, Context(provers, sequent)
    functions.classes(context)
    if proof := context.side(context.goal.sequent):
        return context.goal.closed_by(proof)
    seen = inequalities.with_equations(context, reach=formula.op == "contains")
    if formula.op in ("subgradient", "contains"):
        inequalities.with_functions(context, seen)
    elif not context.side(context.goal.sequent):
        _by_definition(context, formula)
    proof = context.goal.closed_by(context.side(context.goal.sequent))
    return proof or (horizons.by_induction(provers, sequent) if formula.op == "contains" else None)


def _by_definition(context: Context, formula: Term) -> None:
    f, constant, provers = formula.args[0], (*formula.args[1:], build.ZERO)[0], context.provers
    given = formula_of(context, f, context.goal.new("u", build.space_of(f)))
    if (
        formula.op in ("differentiable", "smooth")
        and given
        and not formula.args[1 + (formula.op == "smooth") :]
    ):
        context.use("differentiable_by_definition", f=f)
    if formula.op in ("smooth", "lipschitz"):
        context.use(f"{formula.op}_by_definition", f=f, c=constant)
    if formula.op in ("convex", "strongly_convex"):
        # A formula's derivative has one variable fewer to deal with than its chords.
        names = ["strongly_convex_by_definition", "monotone_gradient"][
            :: -1 if given and not unknowns(given) else 1
        ]
        for name, share in zip(names, (0.6, 1), strict=True):
            context.provers = replace(provers, budget=provers.budget.share(share))
            if context.use(name, f=f, c=constant):
                break
        context.provers = provers
        context.use("convexity", f=f)
        context.release(build.implies(build.make("strongly_convex", f, 0), formula))


def _inequality(provers: Provers, sequent: Sequent) -> Proof | None:
    formula, context = sequent.goal, Context(provers, sequent)
    seen = inequalities.with_equations(context)
    found = inequalities.search(context, []) if formula.op in INEQUALITIES else None
    if found and (proof := inequalities.concluded(context, sequent, *found)):
        return proof
    on_numbers = not any(t.shape or unknowns(t) for t in ground(context.goal.sequent.goal))
    if (
        on_numbers
        and formula.op in INEQUALITIES
        and (proof := context.goal.closed_by(_on_the_line(context, [])))
    ):
        return proof
    if formula.op in INEQUALITIES and (proof := lengths.by_lengths(provers, sequent)):
        return proof
    if provers.splits and (kink := reductions.kink_of(context)):
        return reductions.by_cases(replace(provers, splits=provers.splits - 1), sequent, kink)
    if formula.op in INEQUALITIES and context.parameter(build.sub(*formula.args)) and not provers.restating:
        return reductions.by_contradiction(provers, sequent) or horizons.by_induction(provers, sequent)
    for attempt in _attempts(context, sequent, seen):
        if attempt or provers.budget.spent:
            return attempt
    return None


def _attempts(context: Context, sequent: Sequent, seen: set[Term]) -> Iterator[Proof | None]:
    provers = context.provers
    if sequent.goal is build.FALSE:
        _steep_points(context)
    sampled = inequalities.with_functions(context, seen)
    yield from _combinations(context, sequent, sampled)
    if provers.restating:
        return
    if functions.secants(context, sampled):
        seen.difference_update(context.stated("forall"))
        yield from _combinations(context, sequent, inequalities.with_functions(context, seen))
    if any(not build.space_of(it.function).shape for it in sampled):
        yield context.goal.closed_by(_on_the_line(context, sampled))
    yield reductions.by_naming(provers, sequent)
    if sequent.goal is build.FALSE:
        return
    yield horizons.by_feasibility(provers, sequent)
    yield averages.by_extremum(provers, sequent)
    yield averages.by_jensen(provers, sequent)
    yield averages.by_potentials(provers, sequent)
    yield horizons.by_induction(provers, sequent)
    # A gradient step from each point, for what is assumed of all points; and then one step of history.
    further = [
        build.sub(x, build.div(slopes[0], it.smoothness[0]))
        for it in sampled
        for x, slopes in it.slopes.items()
        if it.smoothness and slopes
    ]
    further += dict.fromkeys(build.div(1, L) for it in sampled for L in it.smoothness if _on_lines(context))
    indexed = bool(hypotheses.indices_in(hypotheses.parts_of(context)))
    universal = any(not h.bound[0].is_integer for h in context.stated("forall"))
    for reach, more in [(0, further)] * (universal and 0 < len(further) < 5) + [(1, [])] * indexed:
        wider = Context(provers, sequent)
        yield from _combinations(
            wider,
            sequent,
            inequalities.with_functions(wider, inequalities.with_equations(wider, reach), more),
        )
    yield averages.by_tangents(context, sampled)


def _on_lines(context: Context) -> bool:
    """Whether something is assumed of all step sizes, as in a line search."""
    return any(h.bound[0].sort == REAL for h in context.stated("forall"))


def _combinations(context: Context, sequent: Sequent, sampled: list[Sampled]) -> Iterator[Proof | None]:
    for rows in inequalities.tiers(context, sampled):
        if samples(context.gram, context.hypotheses) is None:
            if context.adopt(build.FALSE):
                yield context.goal.closed_by(context.provers.scalar(context.goal.sequent))
            yield reductions.by_tightness(context.provers, sequent)
            return
        if found := inequalities.search(context, rows):
            yield inequalities.concluded(context, sequent, *found)


def _steep_points(context: Context) -> None:
    """Where a strongly convex function is steeper than any bound that is assumed."""
    bounds = (t for h in context.stated("forall") for t in subterms(h) if t.op in INEQUALITIES)
    sides = (side for t in bounds if any(part.op == "grad" for part in subterms(t)) for side in t.args)
    limits = [x for x in sides if not unknowns(x) and x.free <= set(context.goal.sequent.variables)]
    limits += [h.args[1] for h in context.stated("lipschitz")]
    bound = build.add(1, *(build.power(x, 2) for x in dict.fromkeys(limits)))
    for h in context.stated("strongly_convex") if limits else ():
        if h.args[1].op != "neg" and context.use(
            "subgradients_unbounded", f=h.args[0], mu=h.args[1], c=bound
        ):
            context.choose(context.hypotheses[-1])


def _on_the_line(context: Context, sampled: list[Sampled]) -> Proof | None:
    """Functions of a number make a problem that the scalar prover can read."""
    inner = context.aside(context.goal.sequent)
    for row in (*functions.tangents(sampled), *functions.interpolations(sampled)):
        inner.use(row.fact, **row.values or {})
    readable = (h for h in inner.hypotheses if h.op in RELATIONS and not any(t.shape for t in ground(h)))
    goal = inner.goal.without(set(inner.hypotheses) - set(readable))
    if any(t.shape or t.bound for t in ground(goal.sequent.goal)):
        return None
    return goal.closed_by(prove_scalar(goal.sequent, context.provers.budget.share(0.6)))
