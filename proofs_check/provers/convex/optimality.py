"""Fermat's rule: a hypothesis on all points that is tight at one gives subgradients there."""

from __future__ import annotations

from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.structure.gram import ONE, ZERO, Form, constant, margin, total
from proofs_check.provers.convex.context import Context
from proofs_check.provers.convex.functions import curvatures, distinct, points_of
from proofs_check.provers.convex.ratios import form_term, ratio_term
from proofs_check.provers.structured.goal import ground
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.tree import Term


def first_order(context: Context) -> None:
    for universal in context.stated("forall"):
        sort = universal.bound[0].sort
        if sort.kind in ("real", "vector"):
            u = context.goal.new("u", sort)
            body, region = instance(universal, u), None
            if body.op == "implies" and body.args[0].op == "contains" and body.args[0].args[0] is u:
                body, region = body.args[1], body.args[0].args[1]
            if body.op in ("le", "ge") and any(t.op == "apply" and t.args[1:] == (u,) for t in ground(body)):
                with context.restating():
                    _apply(context, margin(body), u, region)


def _apply(context: Context, gap: Term, u: Term, region: Term | None) -> None:
    gram = context.gram
    form = gram.of(gap)
    first = next((c for atoms, c in form.items() if _is_value(atoms, u)), None)
    own = [t.args[1] for t in ground(gap) if t.op == "apply" and u not in t.free]
    nearby = distinct(context, (x for x in (*own, *points_of(context)) if build.fits(x, u.sort)))
    z = next((x for x in nearby if not gram.of(substitute(gap, {u: x}))), None)
    if z is None or first is None:
        return
    values, p, q = expansion(context, total([(-first.inverse, form)]), u, z)
    (f, _), *others = values.items()
    if len(others) > 1 - bool(region):
        return
    given = {"f": f, "z": z, "p": p, "q": q, "mu": (*curvatures(context, f), build.ZERO)[0]}
    if region:
        used = context.use("fermat_constrained", K=region, **given)
    elif others:
        g, b = others[0]
        nu = (*curvatures(context, g), build.ZERO)[0]
        used = context.use("fermat_sum", g=g, nu=nu, b=ratio_term(gram, -b), **given)
    else:
        used = context.use("fermat", **given)
    if used and context.hypotheses[-1].op == "exists":
        context.choose(context.hypotheses[-1])


def _is_value(atoms: tuple[Term, ...], u: Term) -> bool:
    return bool(atoms) and atoms[0].op == "apply" and atoms[0].args[1:] == (u,)


def expansion(context: Context, form: Form, u: Term, z: Term) -> tuple[dict[Term, Ratio], Term, Term]:
    """The weights of functions at u; and the gradient at z and half the curvature of the quadratic rest."""
    values = {atoms[0].args[0]: c for atoms, c in form.items() if _is_value(atoms, u)}
    return values, *_taylor(context, {atoms: c for atoms, c in form.items() if not _is_value(atoms, u)}, u, z)


def _taylor(context: Context, rest: Form, u: Term, z: Term) -> tuple[Term, Term]:
    gram = context.gram
    if not u.shape:
        term = form_term(gram, rest)
        before, here, after = (substitute(term, {u: build.add(z, k)}) for k in (-1, 0, 1))
        slope, bend = build.sub(after, before), build.add(after, before, build.mul(-2, here))
        return form_term(gram, gram.of(build.div(slope, 2))), form_term(gram, gram.of(build.div(bend, 2)))
    q: Ratio = rest.get((u, u), ZERO)
    linear: Form = {(v,): c for atoms, c in rest.items() if u in atoms for v in atoms if v is not u}
    gradient = total([(ONE, linear), (constant(2) * q, gram.of(z))])
    return form_term(gram, gradient) if gradient else build.mul(0, z), ratio_term(gram, q)
