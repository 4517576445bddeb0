"""Bounds on a mean that come from what the text says of its variables: their range, or their tails."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.core.scalar.linear import rational_value
from proofs_check.manuscript.context.premises import Standing
from proofs_check.running.context.instances import with_plain_indices
from proofs_check.running.context.means.distributions import proxy_in
from proofs_check.running.context.means.independence import (
    are_independent,
    first_copy,
    has_fair_terms,
    has_independent_terms,
    past_of,
)
from proofs_check.running.context.means.integration import ends_of, laws_of, limits_of
from proofs_check.running.context.means.linearity import cancelled, times
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    indicated,
    mean_in,
    relation_in,
    square,
)
from proofs_check.running.context.means.spot import Spot
from proofs_check.terms import build
from proofs_check.terms.build import ONE, add, bind, div, ge, gt, le, make, mul, neg, sub
from proofs_check.terms.tree import Term

_DEPTH = 4


def bounds_on(spot: Spot, value: Term) -> Iterator[Term]:
    own = spot.mean.of(value)
    event = indicated(value)
    if event.op in ("ge", "gt") and spot.is_fixed(event.args[1]):
        yield from _on_tail(spot, own, *event.args)
    elif value.op == "exp":
        if proxy := proxy_of(spot, value.args[0]):
            yield le(own, make("exp", cancelled(add(spot.worked_out(value.args[0]), div(proxy, 2)))))
        yield from _by_peeling(spot, own, value.args[0])
    elif (
        value.op == "pow" and rational_value(value.args[1]) == 2 and (ends := limits_of(spot, value.args[0]))
    ):
        # (x - a)(b - x) is never negative.
        yield le(own, sub(mul(add(*ends), spot.mean.of(value.args[0])), mul(*ends)))
    if not event.args and not value.shape and (ends := limits_of(spot, value)):
        yield from (le(ends[0], own), le(own, ends[1]))


def _on_tail(spot: Spot, own: Term, quantity: Term, level: Term) -> Iterator[Term]:
    """The inequalities of Markov and Chebyshev, and the tails of a sub-Gaussian variable."""
    is_size = quantity.op == "Abs"
    value = quantity.args[0] if is_size else quantity
    centre, proxy = cancelled(spot.worked_out(value)), proxy_of(spot, value)
    if is_size:
        tails = [(cancelled(sub(level, centre if centre is build.ZERO else make("Abs", centre))), own, 2)]
    else:
        tails = [(cancelled(sub(level, centre)), own, 1), (cancelled(sub(centre, level)), sub(1, own), 1)]
        if low := ends_of(spot, value)[0]:
            yield le(mul(cancelled(sub(level, low)), own), sub(centre, low))
    for gap, chance, sides in (it for it in tails if spot.decides(ge(it[0], 0)) is not False):
        if not is_size:
            variance = sub(spot.mean.of(square(value)), square(centre))
            yield spot.provided(ge(gap, 0), le(mul(square(gap), chance), variance))
        if proxy:
            bound = times(build.number(sides), make("exp", neg(cancelled(div(square(gap), mul(2, proxy))))))
            yield spot.provided(ge(gap, 0), spot.provided(gt(proxy, 0), le(chance, bound)))


def proxy_of(spot: Spot, term: Term, depth: int = _DEPTH) -> Term | None:
    """A v for which E exp(s (x - E x)) <= exp(v s**2/2) at every s."""
    parts = {rest: scale for rest, scale in spot.linearity.like_terms(term).items() if rest is not ONE}
    rests, found = list(parts), list[Term]()
    for k, rest in enumerate(rests):
        others = add(*rests[k + 1 :])
        is_apart = not rests[k + 1 :] or are_independent(spot, rest, others)
        if not (is_apart and (own := _proxy_of_one(spot, rest, depth))):
            return None
        found.append(mul(square(parts[rest]), own))
    return cancelled(add(*found)) if found else None


def _proxy_of_one(spot: Spot, x: Term, depth: int) -> Term | None:
    if (total := _as_sum(spot, x)).op == "sum":
        (inner, k, body), each = spot.inside(total), None
        if has_independent_terms(spot, total):
            each = proxy_of(inner, body, depth)
        elif has_fair_terms(spot, total):
            # Only a range is sure to hold given the past too.
            scale, step = spot.linearity.split(body)
            each = (own := _proxy_of_range(inner, step)) and cancelled(mul(square(scale), own))
        return each and spot.folded(bind("sum", k, each, *total.args[1:]))
    for law in (it for it in laws_of(spot, x, build.make("exp", x)) if it.family.proxy and it.subject is x):
        return law.at(law.family.proxy)
    for known, _ in spot.notions("subgaussian", "subgaussian_by_proxy") if spot.mean == Averaging() else ():
        for said in (it for it in spot.instances(known, x) if it.args[1] is x):
            if (proxy := proxy_in(said)) and spot.is_fixed(proxy):
                spot.use(known)
                return proxy
    if (proxy := _proxy_of_range(spot, x)) or not depth:
        return proxy
    defined = copy.args[1] if (copy := first_copy(spot, x)) else spot.rewriter.unfolded(x, spot.bounds, 1)
    return None if defined is x else proxy_of(spot, defined, depth - 1)


def _proxy_of_range(spot: Spot, x: Term) -> Term | None:
    """Hoeffding's lemma."""
    ends = limits_of(spot, x)
    return cancelled(div(square(sub(*ends)), 4)) if ends else None


def _by_peeling(spot: Spot, own: Term, exponent: Term) -> Iterator[Term]:
    """Bounds on the generating functions of a sum's terms, given the past, multiply."""
    scale, total = spot.linearity.split(exponent)
    total = _as_sum(spot, total)
    if total.op != "sum" or not spot.is_fixed(*total.args[1:]):
        return
    inner, k, body = spot.inside(total)
    for past in past_of(spot, k, body):
        each = past.of(make("exp", times(scale, body)))
        for bound in _stated_bounds(inner, each):
            yield le(own, bind("product", k, bound, *total.args[1:]))


def _stated_bounds(spot: Spot, mean: Term) -> Iterator[Term]:
    """The fixed numbers that a premise or a line puts above this conditional mean."""
    wanted = spot.rewriter.visit(mean, spot.bounds)
    for known in (it for it in spot.text.known if it.source.standing is not Standing.POSSIBLE):
        said = relation_in(known.formula)
        if said.op == "le" and mean_in(said.args[0]) and spot.text.is_sure(known.source):
            for small, large in (it.args for it in spot.instances(known, mean)):
                is_plain = spot.is_fixed(large) and not has_means(large)
                if is_plain and spot.rewriter.visit(small, spot.bounds) is wanted:
                    spot.use(known)
                    yield large


def _as_sum(spot: Spot, term: Term) -> Term:
    """`M[n]` as the sum of the increments that the text names, if it starts at 0."""
    if term.op != "index" or term.args[0].op != "var" or not spot.decides(ge(term.args[1], 0)):
        return term
    givens = [
        it for it in spot.text.known if it.source.standing is Standing.GIVEN and spot.text.is_sure(it.source)
    ]
    starts = [it for it in givens if it.formula is build.eq(make("index", term.args[0], 0), 0)]
    for known in givens if starts else ():
        said = relation_in(known.formula)
        for k in (it for it in said.free if it.is_integer and said.op == "eq"):
            rise = sub(make("index", term.args[0], k), make("index", term.args[0], sub(k, 1)))
            if with_plain_indices(said.args[1]) is with_plain_indices(rise) and known.formula is bind(
                "forall", k, said
            ):
                spot.use(known, *starts)
                return bind("sum", k, said.args[0], 1, term.args[1])
    return term
