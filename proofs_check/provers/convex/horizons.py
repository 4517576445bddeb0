"""Goals about any number of steps, by induction."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, product

from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.structure.gram import Gram, margin
from proofs_check.provers.convex import inequalities
from proofs_check.provers.convex.context import Context, Provers
from proofs_check.provers.convex.hypotheses import indices_in, offset, plain
from proofs_check.provers.convex.ratios import ratio_term
from proofs_check.provers.structured.goal import Goal, ground
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.tree import INTEGER, Term, subterms

#: Methods with momentum look ahead by (k + share)/2 times it.
_SHARES = (None, 0, 1, 2, 3)


def recurrences(sequent: Sequent) -> list[Term]:
    """The hypotheses that relate vectors at two indices."""
    universal = (h for h in sequent.hypotheses if h.op == "forall" and h.bound[0].is_integer)
    return [h for h in universal if len(indices_in(t for t in subterms(h) if t.shape)) > 1]


def iterates(sequent: Sequent) -> list[Term]:
    """The sequences that a step gives, or takes at two indices. A step may be written in several parts."""
    universal = [h for h in sequent.hypotheses if h.op == "forall" and h.bound[0].is_integer]
    equations = (h for h in universal if h.args[0].op == "eq" and recurrences(sequent))
    parts = list(subterms(*recurrences(sequent), *equations))
    taken = [t.args[0] for t in parts if t.op == "index" and t.shape]
    given = {t.args[0].args[0] for t in parts if t.op == "eq" and t.args[0].op == "index"}
    return [x for x in dict.fromkeys(taken) if x in given or taken.count(x) > 1]


def _established(context: Context, lemma: Callable[[Term], Term], start: Term, end: Term) -> Term | None:
    """Adds the lemma for all indices from `start` to `end`, if induction proves it."""
    n = context.goal.new("n", INTEGER)
    general = build.bind("forall", n, lemma(n), start, end)

    def prove(wanted: Sequent) -> Proof | None:
        fixed = Goal(wanted).then("fix", n)
        return fixed.closed_by(
            replace(context.provers, may_induct=False).each(fixed.sequent, "induction", n, start)
        )

    return general if context.adopt(general, prove) else None


def inductively(
    provers: Provers, sequent: Sequent, lemma: Callable[[Term], Term], start: Term, end: Term
) -> Proof | None:
    """Proves the lemma from `start` to `end`, and then the goal from its last instance."""
    context = Context(provers, sequent)
    if not context.adopt(build.le(start, end)) or not (general := _established(context, lemma, start, end)):
        return None
    context.goal = context.goal.then("specialize", general, end).without({general})
    context.release(context.hypotheses[-1])
    return context.goal.closed_by(replace(provers, may_induct=False).prove(context.goal.sequent))


def by_feasibility(provers: Provers, sequent: Sequent) -> Proof | None:
    """Projected iterates that start in their set stay there."""
    context = Context(provers, sequent)
    for step in recurrences(sequent) if provers.may_induct else ():
        for left, right in (
            t.args for t in ground(step.args[0]) if t.op == "eq" and t.args[1].op == "project"
        ):
            starts = (h.args[0] for h in context.stated("contains") if h.args[1] is right.args[0])
            start = next((x.args[1] for x in starts if x.op == "index" and x.args[:1] == left.args[:1]), None)
            if start and step.args[1:]:
                end = plain(substitute(left.args[1], {step.bound[0]: step.args[2]}))
                inside = build.make(
                    "contains", build.make("index", left.args[0], step.bound[0]), right.args[0]
                )
                _established(
                    context, partial(instance, build.bind("forall", step.bound[0], inside)), start, end
                )
    return (
        None
        if context.goal.sequent == sequent
        else context.goal.closed_by(provers.prove(context.goal.sequent))
    )


def by_induction(provers: Provers, sequent: Sequent) -> Proof | None:
    """On an index of the goal; if need be, with a distance to the optimum added as a potential."""
    if not provers.may_induct or not recurrences(sequent):
        return None
    formula, context = sequent.goal, Context(provers, sequent)
    ends = [*indices_in(ground(formula)), *(t.args[2] for t in ground(formula) if t.op == "sum")]
    for horizon in dict.fromkeys(x for end in ends for x in end.free if x.is_integer):
        starts = map(build.number, (2, 1, 0))
        start = next(
            (k for k in starts if provers.scalar(sequent.proving(build.le(k, horizon)), quickly=True)), None
        )
        for lemma in chain([formula], _with_pace(sequent), _with_momentum(context, horizon)) if start else ():
            at = partial(instance, build.bind("forall", horizon, lemma))
            if start and (proof := inductively(provers, sequent, at, start, horizon)):
                return proof
    return None


def _with_pace(sequent: Sequent) -> Iterator[Term]:
    """A bound on a sum, less the distance that remains, times the last weight over twice its step size."""
    if sequent.goal.op not in ("le", "ge"):
        return
    gram, gap = Gram(), margin(sequent.goal)
    sums = ((a[0], c) for a, c in gram.of(gap).items() if a and a[0].op == "sum")
    for total, scale in sums:
        last = total.args[2]
        summand = gram.of(instance(total, last))
        anchors = [x for x in sequent.variables if len(x.shape) == 1 and x in total.free]
        for z, (following, size) in product(anchors, _steps(gram, sequent, last)):
            for atoms, weight in summand.items():
                if z in atoms or (atoms and z in atoms[0].args):
                    away = build.sub(following, z)
                    pace = build.div(ratio_term(gram, -(scale * weight) * size.inverse), 2)
                    yield build.ge(gap, build.mul(pace, build.make("dot", away, away)))


def _steps(gram: Gram, sequent: Sequent, index: Term) -> Iterator[tuple[Term, Ratio]]:
    """Of x[index + 1] == x[index] + c*g, projected or not: its left side and c."""
    for step in recurrences(sequent):
        for left, right in (t.args for t in ground(instance(step, index)) if t.op == "eq"):
            if left.op == "index" and len(left.shape) == 1 and offset(left.args[1], index) == 1:
                moved = gram.of(right.args[1] if right.op == "project" else right)
                others = [c for (x,), c in moved.items() if x.args[:1] != left.args[:1]]
                yield from [(left, others[0])] if len(others) == 1 else []


def _with_momentum(context: Context, horizon: Term) -> Iterator[Term]:
    """The goal, with the distance from the start lessened by that from a point which only gradients move."""
    sequent, gram = context.goal.sequent, Gram()
    if sequent.goal.op not in ("le", "ge"):
        return
    gap, moving = margin(sequent.goal), iterates(sequent)
    anchors = [a[0] for a in gram.of(gap) if a[1:] and a[0] is a[1] and a[0].op == "var"]
    for z, x, y, share in product(anchors, [x for x in moving if x in gap.free], moving, _SHARES):
        last, other = (build.make("index", it, horizon) for it in (x, y))
        weight = build.ONE if share is None else build.div(build.add(horizon, share), 2)
        away = build.add(last, build.mul(weight, build.sub(other, last)), build.neg(z))
        if (x is not y or share is None) and _moves_by_gradients(context, away, horizon):
            yield build.ge(
                build.div(gap, ratio_term(gram, gram.of(gap)[z, z])), build.make("dot", away, away)
            )


def _moves_by_gradients(context: Context, vector: Term, horizon: Term) -> bool:
    n = context.goal.new("n", INTEGER)
    step = build.sub(*(substitute(vector, {horizon: k}) for k in (build.add(n, 1), n)))
    inside = (build.le(2, n), build.le(build.add(n, 2), horizon))
    inner = Context(context.provers, context.goal.sequent.assuming(*inside).proving(build.eq(step, 0)))
    inequalities.with_equations(inner)
    return all(atom.op == "grad" for (atom,) in inner.gram.of(step))
