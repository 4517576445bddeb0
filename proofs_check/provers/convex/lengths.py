"""Goals about norms that are not squared: the triangle inequality and Cauchy-Schwarz make them scalar."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice

from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.structure.gram import ONE, ZERO, Gram, total
from proofs_check.operators import RELATIONS
from proofs_check.provers.convex import functions, inequalities
from proofs_check.provers.convex.context import Context, Provers, is_norm, unknowns
from proofs_check.provers.convex.ratios import ratio_term
from proofs_check.provers.scalar import prove_scalar
from proofs_check.provers.structured.goal import ground
from proofs_check.terms import build
from proofs_check.terms.tree import Term

_MAX_PAIRS = 3
_MAX_LENGTHS = 7
_SECONDS = 0.6


def _plain(term: Term) -> Iterator[Term]:
    """Its norms that are not squared, its inner products and its functions' values."""
    if is_norm(term) or term.op in ("dot", "apply"):
        yield term
    if not (is_norm(term) or term in unknowns(term)) or term.op == "apply":
        for arg in term.args:
            yield from _plain(arg)


def _relations(context: Context) -> list[Term]:
    stated = (h for h in context.hypotheses if h.op in RELATIONS)
    return [h for h in stated if all(side.sort.is_scalar for side in h.args)]


def _parts(context: Context) -> list[Term]:
    return list(
        dict.fromkeys(t for h in (context.goal.sequent.goal, *_relations(context)) for t in _plain(h))
    )


def by_lengths(provers: Provers, sequent: Sequent) -> Proof | None:
    kinked = any(t.op == "Abs" and unknowns(t) for t in ground(sequent.goal))
    if provers.restating or not (kinked or any(map(is_norm, _plain(sequent.goal)))):
        return None
    context = Context(provers, sequent)
    seen = inequalities.with_equations(context)
    sampled = inequalities.with_functions(context, seen)
    if functions.secants(context, [it for it in sampled if not it.lipschitz]):
        seen.difference_update(context.stated("forall"))
        sampled = inequalities.with_functions(context, seen)
    for it in (it for it in sampled if it.lipschitz):
        f, bound = it.function, it.lipschitz[0]
        for x, y in islice(combinations(it.slopes, 2), _MAX_PAIRS):
            context.use("lipschitz_values", f=f, G=bound, x=x, y=y)
        for x, s in ((x, s) for x, slopes in it.slopes.items() for s in slopes):
            context.use("lipschitz_slope", f=f, G=bound, x=x, s=s)
            if s.shape:
                context.use("norm_square", x=s)
    _products(context)
    _triangles(context)
    # To the scalar prover, terms that are written differently have nothing in common.
    for term in (t for t in _parts(context) if t.op != "dot"):
        if (first := context.gram.atom(term)) is not term:
            with context.restating():
                context.adopt(build.eq(term, first), context.provers.prove)
    goal = context.goal.without(set(context.hypotheses) - set(_relations(context)))
    return goal.closed_by(prove_scalar(goal.sequent, provers.budget.share(0.4, at_most=_SECONDS)))


def _products(context: Context) -> None:
    """Two that share a vector are bounded as their difference, and any other by itself."""
    products = [t for t in _parts(context) if t.op == "dot" and t.args[0] is not t.args[1]]
    for one, other in list(combinations(products, 2))[:_MAX_PAIRS]:
        if len(shared := set(one.args) & set(other.args)) == 1:
            x, y = (next(v for v in t.args if v not in shared) for t in (one, other))
            products.append(both := build.make("dot", *shared, build.sub(x, y)))
            with context.restating():
                context.adopt(build.eq(both, build.sub(one, other)), context.provers.prove)
            products = [t for t in products if t not in (one, other)]
    for product in products:
        context.use("dot_bound", x=product.args[0], y=product.args[1])


def _triangles(context: Context) -> None:
    gram = context.gram
    norms = dict.fromkeys(gram.atom(t) for t in _parts(context) if is_norm(t))
    vectors = [x for norm in norms if gram.of(x := norm.args[0].args[0])][:_MAX_LENGTHS]
    for x in vectors:
        context.use("norm_square", x=x)
        for y, z in combinations([other for other in vectors if other is not x], 2):
            if weights := _weights(gram, x, y, z):
                with context.restating():
                    context.use("norm_combination", x=x, y=y, z=z, b=weights[0], c=weights[1])


def _weights(gram: Gram, *vectors: Term) -> tuple[Term, Term] | None:
    """Those with which the first is a combination of the other two, by Cramer's rule."""
    x, y, z = map(gram.of, vectors)
    for one, other in combinations(y | z, 2):
        xs, ys, zs = ([form.get(atom, ZERO) for atom in (one, other)] for form in (x, y, z))
        whole, *minors = (u[0] * v[1] + -(u[1] * v[0]) for u, v in ((ys, zs), (xs, zs), (ys, xs)))
        if whole.top:
            b, c = (minor * whole.inverse for minor in minors)
            return None if total([(-ONE, x), (b, y), (c, z)]) else (ratio_term(gram, b), ratio_term(gram, c))
    return None
