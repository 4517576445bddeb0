"""Goals about sums and means of steps: telescoping potentials, and Jensen's inequality."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.structure.gram import Gram, margin
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.provers.convex import inequalities
from proofs_check.provers.convex.context import Context, Provers, is_norm, named
from proofs_check.provers.convex.functions import Inequality, Sampled, instance_of
from proofs_check.provers.convex.horizons import inductively, iterates, recurrences
from proofs_check.provers.convex.hypotheses import indices_in, plain
from proofs_check.provers.convex.ratios import ratio_term
from proofs_check.provers.convex.reductions import squared
from proofs_check.provers.structured.goal import Goal, ground, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.binding import replace as replaced
from proofs_check.terms.tree import INTEGER, Term, subterms


def _through(context: Context, term: Term, bound: Term) -> Proof | None:
    """The goal with `bound` in the place of `term`, which a hypothesis compares with it."""
    provers = context.provers
    if not context.adopt(replaced(context.goal.sequent.goal, {term: bound}), provers.prove):
        return None
    return context.goal.closed_by(replace(provers, restating=True).prove(context.goal.sequent))


def _structured(provers: Provers, sequent: Sequent, *facts: tuple[str, dict[str, Term]]) -> Proof | None:
    """By the structured prover, from what is assumed of numbers and of these facts' functions."""
    kept = (h for h in sequent.hypotheses if h.op == "convex" or not any(x.shape for x in subterms(h)))
    goal = Goal(sequent).without(set(sequent.hypotheses) - set(kept))
    for name, values in facts:
        goal = goal.with_fact(name, **values)
    return goal.closed_by(provers.structured(goal.sequent, provers.budget.share(0.4)))


def by_potentials(provers: Provers, sequent: Sequent) -> Proof | None:
    """Finds the potentials with which the goal is the average of bounds on single steps."""
    if not provers.may_induct or sequent.goal.op not in ("le", "ge"):
        return None
    gram, gap = Gram(), margin(sequent.goal)
    sums = {a[0]: ratio_term(gram, c) for a, c in gram.of(gap).items() if a and a[0].op == "sum"}
    first = [i for formula in sequent.formulas[::-1] for i in indices_in(ground(formula)) if not i.free][:1]
    ends = [plain(build.sub(end, 1)) for end in indices_in(ground(gap)) if end.free and recurrences(sequent)]
    spans = [term.args[1:] for term in sums] or [(start, end) for end in ends for start in first]
    for low, high in dict.fromkeys(spans):
        # There is no average of no steps.
        if not provers.evident(sequent.proving(some := build.le(low, high))):
            if provers.splits and build.negation(some) not in sequent.hypotheses:
                return _with_or_without_steps(replace(provers, splits=0), sequent, low, high)
            continue
        logarithm = build.make("log", high)
        if logarithm in ground(gap) and low is build.ONE:
            # Steps of size 1/t add up to no more than this.
            k, context = Goal(sequent).new("k", INTEGER), Context(provers, sequent)
            harmonic = build.sub(build.bind("sum", k, build.div(1, k), low, high), 1)
            if context.adopt(build.le(harmonic, logarithm), partial(_structured, provers)):
                return _through(context, logarithm, harmonic)
        same = {term: c for term, c in sums.items() if term.args[1:] == (low, high)}
        for shift in (0, -1) if sums and recurrences(sequent) else (0,):
            if proof := _averaged(provers, sequent, same, low, high, shift):
                return proof
    return None


def _with_or_without_steps(provers: Provers, sequent: Sequent, low: Term, high: Term) -> Proof | None:
    some, horizons = build.le(low, high), list(high.free)
    none = Context(replace(provers, may_induct=False), sequent.assuming(build.negation(some)))
    for n in horizons[:1]:
        none.adopt(build.eq(n, plain(build.add(n, low, -1, build.neg(high)))), provers.evident)
    if not (empty := none.goal.closed_by(none.provers.prove(none.goal.sequent))):
        return None
    found = by_potentials(provers, sequent.assuming(some))
    return found and Proof("cases", (some,), (found, empty))


def _potentials(sequent: Sequent, low: Term) -> list[Term]:
    """Lambdas of the index: distances and values, weighted by 1 or by what the steps so far add up to."""
    k, steps = Goal(sequent).new("k", INTEGER), recurrences(sequent)
    anchors = [x for x in sequent.variables if len(x.shape) == 1]
    taken = dict.fromkeys(t.args[0] for t in subterms(sequent.goal, *steps) if t.op in ("apply", "grad"))
    rooted = any(t.op == "sqrt" and t.args == h.bound for h in steps for t in subterms(h))
    count, found = build.make("sqrt", build.sub(k, low)) if rooted else build.sub(k, low), []
    for x in (build.make("index", x, k) for x in iterates(sequent)):
        near = [z for z in anchors if z.shape == x.shape]
        own = [f for f in taken if f.op == "var" and build.fits(x, build.space_of(f))]
        moving = [
            *(build.make("dot", *[build.sub(x, z)] * 2) for z in near),
            *(build.make("apply", f, x) for f in own),
        ]
        fixed = [build.ONE] if rooted else [build.make("apply", f, z) for f in own for z in near]
        found += [*moving, *(build.mul(count, term) for term in (*moving, *fixed))]
    return [sequence(k, potential) for potential in found]


def _averaged(
    provers: Provers, sequent: Sequent, sums: dict[Term, Term], low: Term, high: Term, shift: int
) -> Proof | None:
    t, count = Goal(sequent).new("t", INTEGER), plain(build.add(high, 1, build.neg(low)))
    potentials = _potentials(sequent, plain(build.add(low, shift)))

    def drop(potential: Term, first: Term, last: Term) -> Term:
        return build.sub(
            *(instance(potential, plain(build.add(i, shift))) for i in (first, build.add(last, 1)))
        )

    def summed(n: Term) -> Term:
        return build.add(
            *(build.mul(c, build.rebuild(term, (*term.args[:2], n))) for term, c in sums.items())
        )

    # At a step t drawn from the range, `single` has the goal's margin for its mean, and each of `free` has 0.
    outside = build.sub(margin(sequent.goal), summed(high))
    single = build.add(outside, *(build.mul(count, c, instance(term, t)) for term, c in sums.items()))
    free = [build.sub(build.mul(count, drop(p, t, t)), drop(p, low, high)) for p in potentials]
    trial = sequent.assuming(build.between(low, t, high)).proving(
        build.ge(single, build.mul(0, build.add(*free)))
    )
    context = Context(replace(provers, may_induct=False), trial)
    sampled = inequalities.with_functions(context, inequalities.with_equations(context))
    attempts = (inequalities.search(context, rows, free) for rows in inequalities.tiers(context, sampled))
    if (found := next(filter(None, attempts), None)) is None:
        return None
    first = len(found[1]) + 1
    weights = {
        potentials[k - first]: ratio_term(context.gram, w) for k, w in found[0].weights.items() if k >= first
    }
    if any(t in weight.free for weight in weights.values()):
        return None

    def dropped(n: Term) -> Term:
        return build.add(*(build.mul(weight, drop(p, low, n)) for p, weight in weights.items()))

    def lemma(n: Term) -> Term:
        share = build.mul(build.add(n, 1, build.neg(low)), build.add(outside, dropped(high)))
        return build.ge(build.add(build.mul(count, build.sub(summed(n), dropped(n))), share), 0)

    return inductively(provers, sequent, lemma, plain(build.sub(low, 1)), high)


def by_mean(provers: Provers, sequent: Sequent) -> Proof | None:
    """Some step meets a bound if the steps do on average."""
    formula, context = sequent.goal, Context(provers, sequent)
    if len(formula.args) < 3 or formula.args[0].op not in ("le", "ge"):
        return None
    (k,), (body, low, high) = formula.bound, formula.args
    small, large = body.args[:: 1 if body.op == "le" else -1]
    rooted = is_norm(small)
    body = build.le(squared(small), squared(large)) if rooted else body
    total = build.ge(build.bind("sum", k, margin(body), low, high), 0)
    if not context.adopt(total, provers.prove):
        return None
    if not context.use("sum_has_term", a=sequence(k, margin(body)), lo=low, hi=high):
        return None
    step = context.choose(context.hypotheses[-1])
    goal = context.goal.then("exhibit", step)
    return goal.closed_by(replace(provers, restating=not rooted).prove(goal.sequent))


def by_extremum(provers: Provers, sequent: Sequent) -> Proof | None:
    """The least of some terms is no more than their mean."""
    for least in (t for t in ground(sequent.goal) if t.op == "minimum"):
        (k,), (body, low, high), context = least.bound, least.args, Context(provers, sequent)
        mean = build.div(build.bind("sum", k, body, low, high), plain(build.add(high, 1, build.neg(low))))
        if context.adopt(build.le(least, mean), partial(_structured, provers)):
            return _through(context, least, mean)
    return None


def by_jensen(provers: Provers, sequent: Sequent) -> Proof | None:
    """A value at an average gives way to the average of the values."""
    for term in (t for t in ground(sequent.goal) if t.op == "apply" and len(t.args) == 2):
        context = Context(provers, sequent)
        inequalities.with_equations(context)
        for point, mean, given in _means(context, term):
            if not context.adopt(build.make("convex", term.args[0]), provers.prove):
                break
            bounded = build.le(build.make("apply", term.args[0], point), mean)
            if context.adopt(bounded, lambda it: _structured(provers, it, named("jensen", given))):  # noqa: B023
                return _through(context, term, mean)
    return None


def _means(context: Context, term: Term) -> Iterator[tuple[Term, Term, dict[str, Term]]]:
    """Each way to read the argument as a weighted sum: that sum, the same of the values, and the weights."""
    (f, point), form = term.args, context.gram.of(term.args[1])
    total, scale = point, build.ONE
    if len(form) == 1 and len(atoms := next(iter(form))) == 1:
        total, scale = atoms[0], ratio_term(context.gram, form[atoms])
    if total.op == "div":
        total, scale = total.args[0], build.div(scale, total.args[1])
    if total.op != "sum":
        return
    (k,), (body, low, high) = total.bound, total.args
    factors = body.args if body.op == "mul" else (body,)
    for place in reversed(range(len(factors))):
        value, weights = factors[place], factors[:place] + factors[place + 1 :]
        if value.shape == body.shape:
            values = build.bind("sum", k, build.mul(*weights, build.make("apply", f, value)), low, high)
            given = {"f": f, "a": sequence(k, build.mul(scale, *weights)), "w": sequence(k, value)}
            yield build.mul(scale, total), build.mul(scale, values), given | {"lo": low, "hi": high}


def by_tangents(context: Context, sampled: list[Sampled]) -> Proof | None:
    """Bounds on the values in the goal's expectations and sums, for the structured prover to add up."""
    formula = context.goal.sequent.goal
    sums = [] if recurrences(context.goal.sequent) else [t for t in ground(formula) if t.op == "sum"]
    if not sums and not any(t.op == "expectation" for t in ground(formula)):
        return None
    random = [t for t in subterms(formula) if t.op == "apply" and t.random and t.free <= formula.free]
    for it in sampled:
        for y in it.slopes:
            for bound in _bounds(it, y):
                context.use(bound.fact, **bound.values or {})
        for y in (t.args[1] for t in random if t.args[0] is it.function):
            for bound in _bounds(it, y):
                _on_average(context, bound.formula)
        for total in sums:
            k = context.goal.new("k", INTEGER)
            values = (t for t in ground(instance(total, k)) if t.op == "apply" and t.args[0] is it.function)
            for bound in (bound for t in values for bound in _bounds(it, t.args[1])):
                _in_total(context, k, bound.formula, *total.args[1:])
    goal = context.goal.without({h for h in context.hypotheses if h.op in CONVEXITY_OPS})
    return goal.closed_by(context.provers.structured(goal.sequent, context.provers.budget.share(0.7)))


def _bounds(it: Sampled, y: Term) -> Iterator[Inequality]:
    """On the value at y, from each other point."""
    for x in (x for x in it.slopes if x is not y):
        yield from (instance_of("descent_lemma", f=it.function, L=L, x=x, y=y) for L in it.smoothness)
        for mu, s in product((mu for mu in it.curvatures if mu.op != "neg"), it.slopes[x]):
            yield instance_of("subgradient_inequality", f=it.function, mu=mu, x=x, y=y, s=s)


def _in_total(context: Context, k: Term, relation: Term, low: Term, high: Term) -> None:
    """Adds the sum of a relation that holds at every index."""
    provers, gap = replace(context.provers, may_induct=False, splits=0), margin(relation)
    if context.adopt(each := build.bind("forall", k, build.le(0, gap), low, high), provers.prove):
        context.use("sum_monotone", a=sequence(k, build.ZERO), b=sequence(k, gap), lo=low, hi=high)
        context.goal = context.goal.without({each})


def _on_average(context: Context, relation: Term) -> None:
    """Adds the mean of a relation that holds at every outcome."""
    provers = context.provers

    def pointwise(sequent: Sequent) -> Proof | None:
        goal, pairs = Goal(sequent), list[tuple[Term, Term]]()
        for x in (x for x in sequent.variables if x.random):
            plain_sort = replace(x.sort, law="", parameters=())
            pairs.append((x, fresh(x.name, plain_sort, *sequent.formulas, *(y for _, y in pairs))))
        goal = goal.then("outcome", *pairs)
        return goal.closed_by(provers.prove(goal.sequent))

    def mean(sequent: Sequent) -> Proof | None:
        goal = Goal(sequent).with_fact("expectation_monotone", X=build.ZERO, Y=margin(relation))
        goal = goal.without({h for h in sequent.hypotheses if h.op in CONVEXITY_OPS})
        return goal.closed_by(provers.structured(goal.sequent, provers.budget.share(0.4)))

    if context.adopt(surely := build.make("surely", build.le(0, margin(relation))), pointwise):
        context.adopt(build.ge(build.make("expectation", margin(relation)), 0), mean)
        context.goal = context.goal.without({surely})
