"""Turning a goal into ones that are linear in inner products and function values."""

from __future__ import annotations

from dataclasses import replace

from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.structure.gram import margin
from proofs_check.operators import INEQUALITIES, OPPOSITE
from proofs_check.provers.convex import functions
from proofs_check.provers.convex.context import Context, Provers, is_norm, unknowns
from proofs_check.provers.convex.ratios import parameters_in
from proofs_check.provers.structured.goal import ASSUMPTION, Goal, ground
from proofs_check.terms import build
from proofs_check.terms.tree import REAL, Term

_MAX_NAMES = 3


def of_equation(provers: Provers, sequent: Sequent) -> Proof | None:
    context, (left, right) = Context(provers, sequent), sequent.goal.args
    if not (left.shape or right.shape):
        found = all(
            context.adopt(half, provers.prove) for half in (build.le(left, right), build.ge(left, right))
        )
        return context.goal.closed_by(provers.scalar(context.goal.sequent)) if found else None
    x, y = _sides(sequent.goal)
    if len(x.shape) > 1 or not context.use("norm_definite", x=x, y=y):
        return None
    goal = context.goal.without(set(context.hypotheses) - {build.eq(x, y)})
    return goal.closed_by(provers.structured(goal.sequent, provers.budget))


def _sides(relation: Term) -> tuple[Term, Term]:
    """With a vector for 0."""
    left, right = relation.args
    return left if left.shape else build.mul(0, right), right if right.shape else build.mul(0, left)


def _roots(term: Term) -> list[Term]:
    """The square roots among its factors."""
    if term.op in ("mul", "div"):
        return [root for arg in term.args for root in _roots(arg)]
    return [term] * (term.op == "sqrt" and bool(is_norm(term) or unknowns(term)))


def squared(term: Term) -> Term:
    if not _roots(term):
        return build.power(term, 2)
    return term.args[0] if term.op == "sqrt" else build.rebuild(term, map(squared, term.args))


def by_squaring(provers: Provers, sequent: Sequent) -> Proof | None:
    """For a multiple of a norm, or of another root, that is to lie below parameters and roots."""
    if sequent.goal.op not in ("le", "ge"):
        return None
    small, large = sequent.goal.args[:: 1 if sequent.goal.op == "le" else -1]
    context, roots = Context(provers, sequent), [*_roots(small), *_roots(large)]
    if not (_roots(small) and context.parameter(small) and context.parameter(large)):
        return None
    functions.classes(context)
    before = context.goal
    for norm in filter(is_norm, ground(large)):
        context.use("norm_square", x=norm.args[0].args[0])
        context.goal = context.goal.without(set(context.hypotheses[-1:]) - set(before.sequent.hypotheses))
    square = build.le(squared(small), squared(large))
    signs = [build.ge(root.args[0], 0) for root in roots if not is_norm(root)]
    if not all(context.adopt(formula, provers.prove) for formula in (square, *signs)):
        return None
    if not context.adopt(
        build.ge(large, 0), lambda it: provers.scalar(it, also=unknowns(square)) or provers.prove(it)
    ):
        return None
    for norm in filter(is_norm, (*roots, *ground(large))):
        context.goal = context.goal.with_fact("norm_square", x=(x := norm.args[0].args[0]), d=x.shape[0])
    others = {h for h in sequent.hypotheses if unknowns(h)} - {square, *signs}
    goal = context.goal.without(others)
    return goal.closed_by(provers.scalar(goal.sequent, also=unknowns(square)))


def by_contradiction(provers: Provers, sequent: Sequent) -> Proof | None:
    """For a goal on parameters alone."""
    context = Context(provers, sequent.assuming(build.negation(sequent.goal)))
    if not context.adopt(build.FALSE, provers.prove):
        return None
    absurd = context.goal.closed_by(provers.scalar(context.goal.sequent))
    return absurd and Proof("cases", (sequent.goal,), (ASSUMPTION, absurd))


def by_denial(provers: Provers, sequent: Sequent) -> Proof | None:
    """Hypotheses contradict each other if the others show a strict one to be false."""
    for h in (h for h in sequent.hypotheses if h.op in ("lt", "gt")):
        if unknowns(h) or any(map(is_norm, ground(h))):
            context = Context(provers, sequent)

            def prove(wanted: Sequent, h: Term = h) -> Proof | None:
                goal = Goal(wanted).without({h})
                return goal.closed_by(provers.prove(goal.sequent))

            if context.adopt(build.make(OPPOSITE[h.op], *h.args), prove):
                return context.goal.closed_by(provers.scalar(context.goal.sequent, also=unknowns(h)))
    return None


def by_tightness(provers: Provers, sequent: Sequent) -> Proof | None:
    """Where the parameters have no room, some bound on them is an equation."""
    context = Context(provers, sequent)
    bounds = (h for h in sequent.hypotheses if h.op in ("le", "ge") and not unknowns(h))
    tight = (build.eq(*h.args) for h in bounds if build.eq(*h.args) not in sequent.hypotheses)
    return (
        context.goal.closed_by(provers.prove(context.goal.sequent))
        if any(map(context.adopt, tight))
        else None
    )


def kink_of(context: Context) -> Term | None:
    """An absolute value or an extreme, of which no hypothesis has yet given the value."""
    settled = {h.args[0] for h in context.stated("eq")}
    bounds = (h for h in context.hypotheses if h.op in INEQUALITIES and unknowns(h))
    relations = [h for h in (context.goal.sequent.goal, *bounds) if h.op in INEQUALITIES]
    gram = context.gram
    present = {
        gram.parameters[k] for h in relations for c in gram.of(margin(h)).values() for k in parameters_in(c)
    }
    parts = (
        t
        for h in relations
        for t in ground(h)
        if t.op in ("Abs", "Min", "Max") and (unknowns(t) or gram.atom(t) in present)
    )
    kinks = (t for t in parts if len(t.args) <= 2)
    return next((t for t in kinks if t not in settled and not t.shape), None)


def by_cases(provers: Provers, sequent: Sequent, kink: Term) -> Proof | None:
    first, second = (kink.args[0], build.neg(kink.args[0])) if kink.op == "Abs" else kink.args
    condition = build.make("le" if kink.op == "Min" else "ge", first, second)
    proofs = []
    for case, value in ((condition, first), (build.negation(condition), second)):
        context = Context(provers, sequent.assuming(case))
        if (equal := provers.scalar(context.goal.sequent.proving(build.eq(kink, value)))) is None:
            return None
        goal = context.goal.then("rewrite", kink, value, sides=(equal,))
        if (proof := goal.closed_by(provers.prove(goal.sequent))) is None:
            return None
        proofs.append(proof)
    return Proof("cases", (condition,), tuple(proofs))


def by_naming(provers: Provers, sequent: Sequent) -> Proof | None:
    """Unknowns that are multiplied, or are known to be strictly positive, become parameters."""
    context = Context(provers, sequent)
    if provers.names:
        return None
    for h in context.stated("ne"):
        if len(max(side.shape for side in h.args if side is not build.ZERO or not h.args[0].shape)) == 1:
            _apart(context, h)
    parts = dict.fromkeys(t for formula in context.goal.sequent.formulas for t in ground(formula))
    wanted = [x for t in parts if t.sort.is_scalar for x in _nonlinear(t)]
    strict = [margin(h) for h in context.hypotheses if h.op in ("lt", "gt") and unknowns(h)]
    names: list[Term] = []
    signs = replace(provers, may_induct=False, names=(build.ZERO,))
    for term in functions.distinct(context, (*wanted, *strict))[:_MAX_NAMES]:
        names.append(name := context.goal.new("value", REAL))
        known = [build.ge(term, 0)] * context.adopt(build.ge(term, 0), signs.prove)
        context.goal = context.goal.then("define", name, term)
        for relation in (build.gt(name, 0), build.ge(name, 0))[: 1 + len(known)]:
            context.adopt(relation, lambda it: provers.scalar(it, also=unknowns(term)) or signs.prove(it))  # noqa: B023
        for old in (x for x in wanted if context.same(x, term)):
            same = replace(signs, restating=True, names=tuple(names)).prove(
                context.goal.sequent.proving(build.eq(old, name))
            )
            context.goal = context.goal.then("rewrite", old, name, sides=(same,)) if same else context.goal
    return (
        context.goal.closed_by(replace(provers, names=tuple(names)).prove(context.goal.sequent))
        if names
        else None
    )


def _nonlinear(term: Term) -> list[Term]:
    """Its operands that have unknowns, and in which it is not linear."""
    if term.op == "mul":
        return [x for x in term.args if unknowns(x)][:-1]
    operands = term.args[1:] if term.op == "div" else term.args[:1] if term.op in ("pow", "sqrt") else ()
    return [x for x in operands if unknowns(x) and not is_norm(term)]


def _apart(context: Context, inequation: Term) -> None:
    """Vectors that differ are some way apart."""
    x, y = _sides(inequation)
    gap = build.make("dot", build.sub(x, y), build.sub(x, y))

    def prove(sequent: Sequent) -> Proof | None:
        inner = Context(context.provers, sequent)
        goal = inner.goal.without(
            set(inner.hypotheses) - {inequation, *(h for h in inner.hypotheses if not unknowns(h))}
        )
        goal = goal.with_fact("norm_definite", x=x, y=y, d=x.shape[0])
        return goal.closed_by(context.provers.structured(goal.sequent, context.provers.budget.share(0.3)))

    context.adopt(build.gt(gap, 0), prove)
