"""Gradients of functions that are given by formulas."""

from __future__ import annotations

from proofs_check.core.check import premises
from proofs_check.core.gradients import derivative_of
from proofs_check.core.scalar.derivative import computed
from proofs_check.core.sequent import Proof
from proofs_check.provers.convex.context import Context, unknowns
from proofs_check.provers.convex.hypotheses import parts_of
from proofs_check.provers.convex.optimality import expansion
from proofs_check.provers.convex.ratios import ratio_term
from proofs_check.terms import build
from proofs_check.terms.binding import instance
from proofs_check.terms.tree import Term, subterms


def formula_of(context: Context, function: Term, u: Term) -> Term | None:
    """Its value at u, if it is a Lambda, or a hypothesis gives it everywhere."""
    if function.op == "lambda":
        return instance(function, u)
    for h in context.stated("forall"):
        body = instance(h, u) if build.fits(u, h.bound[0].sort) and h.args[0].op == "eq" else None
        if body and body.args[0] is build.make("apply", function, u):
            return body.args[1]
    return None


def differentiate(context: Context) -> None:
    wanted = (
        t for t in parts_of(context) if t.op in ("grad", "differentiable") and t.args[1:] and not t.random
    )
    for function, x in dict.fromkeys(t.args for t in wanted):
        u = context.goal.new("u", build.space_of(function))
        if (body := formula_of(context, function, u)) is None:
            continue
        if function.op == "lambda" and not u.shape and not unknowns(body):
            _on_the_line(context, build.make("grad", function, x))
        else:
            _linear(context, function, body, u, x)


def _on_the_line(context: Context, gradient: Term) -> None:
    node = derivative_of(gradient)
    value = computed(node)
    smooth = context.side(premises(context.goal.sequent, "slope", gradient)[0])
    if smooth:
        context.goal = context.goal.then("slope", gradient, sides=(smooth,))
        context.adopt(build.eq(node, value), lambda _: Proof("derivative", (node,), (smooth,)))
        context.goal = context.goal.then("rewrite", node, value, sides=(Proof("assumption"),))
        context.goal = context.goal.then("rewrite", gradient, value, sides=(Proof("assumption"),))


def _linear(context: Context, function: Term, body: Term, u: Term, x: Term) -> None:
    """A quadratic, and multiples of up to two other functions."""
    values, p, q = expansion(context, context.gram.of(body), u, x)
    if len(values) > 2 or any(t.op == "grad" for t in subterms(body)):
        return
    terms = [(f, ratio_term(context.gram, weight)) for f, weight in values.items()]
    with context.restating():
        if terms:
            (f, b), (g, c) = [*terms, (terms[0][0], build.ZERO)][:2]
            context.use("gradient_linear", h=function, f=f, g=g, b=b, c=c, z=x, p=p, q=q)
        else:
            context.use("gradient_quadratic", f=function, z=x, p=p, q=q)
