"""What follows where quantities are independent, have one law, or are the steps of a martingale."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from math import inf

from proofs_check.core.scalar.linear import rational_value
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.means.ingredients import Ingredient, is_algebra, leaves, name_of
from proofs_check.running.context.means.linearity import cancelled, times
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    indicated,
    indicator,
    is_named,
    mean_in,
    means_of,
    operands,
)
from proofs_check.running.context.means.spot import Spot
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace, substitute
from proofs_check.terms.build import ONE, add, bind, make, mul, sub
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import INTEGER, Term, subterms


def _is_plain(spot: Spot, *terms: Term) -> bool:
    """The mean is one of which independence is said, and those within the terms are numbers."""
    inner = (mean.of(value) for mean, value in means_of(*terms))
    return spot.mean.form in ("", "over") and not spot.mean.time and spot.is_fixed(*inner)


def _has_binder(term: Term) -> bool:
    return any(it.bound and it.op != "array" for it in subterms(term))


def _families(spot: Spot, *names: str) -> dict[Term, Known]:
    """The sequences whose members are independent."""
    said = ((known, it[0]) for known, it in spot.notions(*names or ("independent", "iid")) if len(it) == 1)
    return {x.args[0]: known for known, x in said if x.op == "index" and {it.op for it in x.args} == {"var"}}


def are_independent(spot: Spot, first: Term, second: Term) -> bool:
    one, other = spot.moving(first), spot.moving(second)
    if not (one and other and _is_plain(spot, first, second)) or one & other:
        return False
    running = {x for it in subterms(first, second) for x in it.bound}
    if any(not running.isdisjoint(index.free) for it in one | other for index in it.indices):
        return False
    has_binders = _has_binder(first), _has_binder(second)
    for known, members in spot.notions("independent") if not any(has_binders) else ():
        for said in (*spot.instances(known, first), *spot.instances(known, second)) if members[1:] else ():
            if _are_in_other_groups(one, other, said.args[1:]):
                spot.use(known)
                return True
    for known, (last, *more) in spot.notions("independent") if not any(has_binders) else ():
        # In "let X ~ P and Y ~ Q be independent", the word was heard of Y alone.
        laws = (it for it in spot.notions("sim") if it[0].source.key[:2] == known.source.key[:2])
        drawn = [x for it, (x, _) in laws if it.source.at.column <= known.source.at.column and x.op == "var"]
        is_last = not more and last in drawn and {Ingredient(last)} in (one, other) and not last.shape
        if is_last and one | other <= set(map(Ingredient, drawn)):
            spot.use(known)
            return True
    for symbol, known in _families(spot).items():
        for (own, rest), (has_own, is_summed) in zip(
            ((one, other), (other, one)), (has_binders, has_binders[::-1]), strict=True
        ):
            is_own = not has_own and all(it.symbol is symbol and len(it.indices) == 1 for it in own)
            if is_own and all(_is_apart(spot, x, it, is_summed=is_summed) for x in own for it in rest):
                spot.use(known)
                return True
    return False


def _are_in_other_groups(one: set[Ingredient], other: set[Ingredient], members: Sequence[Term]) -> bool:
    """Within a tuple, nothing is said to be independent."""
    tuples = (it.args[1:] if it.op == "apply" and name_of(it.args[0]) == "tuple" else [it] for it in members)
    groups = [{next(leaves(x)) for x in it if x.op in ("var", "index")} for it in tuples]
    return (one | other).issubset(chain(*groups)) and not any(it & one and it & other for it in groups)


def _is_apart(spot: Spot, own: Ingredient, leaf: Ingredient, *, is_summed: bool) -> bool:
    """One member of an independent family, from another, or from an iterate that earlier members drive."""
    randomness = spot.text.randomness
    if leaf.symbol is own.symbol and len(leaf.indices) == 1:
        # Of a sum, only the last index is known.
        gap = plain_index(sub(own.indices[0], leaf.indices[0]))
        return bool(spot.decides(build.gt(gap, 0) if is_summed else build.ne(gap, 0)))
    finer = Averaging("over", (make("index", own.symbol, *own.indices),))
    total, defined = Averaging(), {it.head.symbol for it in randomness.equations if it.is_rule}
    causes = randomness.made_of(leaf.symbol) - defined - randomness.states
    drivers = {x for x in causes if not randomness.under(total).holds(Ingredient(x), total)}
    is_driven = leaf.symbol in randomness.states and drivers == {own.symbol}
    is_driven &= randomness.lead_of(own.symbol) != -inf
    return not is_summed and is_driven and randomness.under(finer).holds(leaf, finer)


def by_factors(spot: Spot, value: Term) -> Term | None:
    """The mean of a product is that of the means of its independent parts."""
    if value.op == "dot":
        return make("dot", *map(spot.mean.of, value.args)) if are_independent(spot, *value.args) else None
    factors = list[Term]()
    for it in value.args if value.op == "mul" else [value]:
        is_split = it.op == "exp" and it.args[0].op == "add"
        factors += [make("exp", x) for x in it.args[0].args] if is_split else [it]
    for factor in factors if len(factors) > 1 else ():
        group = [it for it in factors if spot.moving(it) & spot.moving(factor)]
        parts = mul(*group), mul(*(it for it in factors if it not in group))
        if are_independent(spot, *parts):
            return mul(*map(spot.mean.of, parts))
    return None


def has_independent_terms(spot: Spot, *binders: Term) -> bool:
    """Whether the terms of these sums or products at two indices are independent."""
    inner, k, _ = spot.inside(binders[0])
    bodies, limits = [instance(it, k) for it in binders], binders[0].args[1:]
    if any(it.args[1:] != limits or k in it.free for it in binders):
        return False
    if any(map(_has_binder, bodies)) or not _is_plain(spot, *bodies) or not spot.is_fixed(*limits):
        return False
    moving = {it for body in bodies for it in inner.moving(body)}
    used = [known for x, known in _families(spot).items() if moving == {Ingredient(x, (k,))}]
    spot.use(*used)
    return bool(used)


def past_of(spot: Spot, k: Term, term: Term) -> Iterator[Averaging]:
    """Each mean given the round before the one in which the term of index k becomes known."""
    randomness = spot.text.randomness
    kinds = {it.kind: it for it in randomness.means if it.time and randomness.is_coarser(spot.mean, it)}
    for mean in sorted(kinds.values(), key=str) if spot.mean == Averaging() else ():
        for time in (plain_index(sub(k, 1)), k):
            before, after = mean.at(time), mean.at(plain_index(add(time, 1)))
            is_new = randomness.is_fixed(after, term) and not randomness.is_fixed(before, term)
            yield from [before] * (is_new and randomness.is_coarser(before, after))


def has_fair_terms(spot: Spot, total: Term) -> bool:
    """Whether the past tells nothing of the mean of each term."""
    inner, k, body = spot.inside(total)
    pasts = past_of(spot, k, body) if total.op == "sum" and spot.is_fixed(*total.args[1:]) else ()
    return any(spot.is_fixed(*spot.linearity.like_terms(inner.under(it).worked_out(body))) for it in pasts)


def _bilinear(value: Term) -> tuple[Callable[[Term, Term], Term], Term, Term] | None:
    """A product of some kind, and its two factors."""
    parts = operands(value)
    if value.op == "pow" and rational_value(parts[1]) == 2:
        base = parts[0].args[1] if is_named(parts[0], "norm") else parts[0]
        return (partial(make, "dot") if base.shape else mul, base, base) if len(base.shape) < 2 else None
    if value.op == "matmul" and parts[0].op == "transpose":
        return lambda a, b: make("matmul", make("transpose", a), b), parts[0].args[0], parts[1]
    if is_named(value, "outer"):
        return partial(notation, "outer"), parts[0], parts[1]
    is_product = value.op in ("mul", "dot", "matmul") and len(parts) == 2
    return (partial(make, value.op), parts[0], parts[1]) if is_product else None


def _of_sums(spot: Spot, product: Callable[[Term, Term], Term], left: Term, right: Term) -> Term | None:
    """The product of their means, and the covariances of their terms, if those of two indices are known."""
    of = spot.mean.of
    place, i, a = spot.inside(left, right) if left.op == "sum" else (spot, ONE, left)
    _, j, b = place.inside(right, left)
    covariance = sub(of(product(a, b)), product(of(a), of(b)))
    if left.op == "sum" and (
        has_independent_terms(spot, left, right) or (left is right and has_fair_terms(spot, left))
    ):
        row = substitute(covariance, {j: i})
    else:
        row = place.rewriter.visit(bind("sum", j, covariance, *right.args[1:]), place.bounds)
        row = row if row.shape else cancelled(row)
        if any(it.op == "sum" and has_means(it) for it in subterms(row)):
            return None
    return add(product(of(left), of(right)), bind("sum", i, row, *left.args[1:]) if left.op == "sum" else row)


def by_diagonal(spot: Spot, total: Term) -> Term | None:
    """A sum of means of a member and one other, which can be worked out wherever the two differ."""
    inner, j, body = spot.inside(total)

    def partners(term: Term) -> set[Term]:
        values = (it for _, it in means_of(term) if j in it.free)
        return {i for it in values for leaf in leaves(it) for i in leaf.indices if j not in i.free}

    i, *others = partners(body) or [j]
    if others or not (i.free <= total.free and spot.is_fixed(i) and i.is_integer):
        return None
    if not (spot.decides(build.le(total.args[1], i)) and spot.decides(build.le(i, total.args[2]))):
        return None
    if partners(off := spot.rewriter.visit(body, (*inner.bounds, build.ne(i, j)))):
        return None
    own = spot.rewriter.visit(sub(substitute(body, {j: i}), substitute(off, {j: i})), spot.bounds)
    return add(spot.folded(bind("sum", j, off if off.shape else cancelled(off), *total.args[1:])), own)


def by_terms(spot: Spot, value: Term) -> Term | None:
    """The mean of a square, a product or an exponential of sums, from the means of their terms."""
    mean = spot.mean
    product, *factors = _bilinear(value) or (mul, ONE, ONE)
    sums = [it for it in factors if it.op == "sum"]
    if sums and spot.is_fixed(*(end for it in sums for end in it.args[1:])):
        if factors[1].op == "sum":
            return _of_sums(spot, product, *factors)
        return _of_sums(spot, lambda a, b: product(b, a), *factors[::-1])
    if value.op == "exp":
        parts = value.args[0].args if value.args[0].op == "add" else value.args
        scales, totals = zip(*map(spot.linearity.split, parts), strict=True)
        if all(it.op == "sum" for it in totals) and has_independent_terms(spot, *totals):
            k = fresh("k", INTEGER, value)
            each = add(*(times(c, instance(it, k)) for c, it in zip(scales, totals, strict=True)))
            return bind("product", k, mean.of(make("exp", each)), *totals[0].args[1:])
    if value.op == "product" and has_independent_terms(spot, value):
        _, k, body = spot.inside(value)
        return bind("product", k, mean.of(body), *value.args[1:])
    event = indicated(value)
    extreme, level = event.args if event.op in ("ge", "gt") else (ONE, ONE)
    if extreme.op in ("maximum", "minimum") and spot.is_fixed(level) and has_independent_terms(spot, extreme):
        _, k, body = spot.inside(extreme)
        each = mean.of(indicator(build.rebuild(event, (body, level))))
        every = bind("product", k, sub(1, each) if extreme.op == "maximum" else each, *extreme.args[1:])
        return sub(1, every) if extreme.op == "maximum" else every
    return None


def first_copy(spot: Spot, value: Term) -> Term | None:
    """The same function of the first member of an i.i.d. family, or of what it is a copy of."""
    moving = spot.moving(value)
    if len(moving) != 1 or spot.mean != Averaging() or _has_binder(value) or not _is_plain(spot, value):
        return None
    leaf = moving.pop()
    own = make("index", leaf.symbol, *leaf.indices) if len(leaf.indices) == 1 else leaf.symbol
    kept = {it: it for it in subterms(value) if mean_in(it)}
    for known, _ in spot.notions("copy"):
        for said in (
            it for it in spot.instances(known, own) if it.args[1] is own and it.args[2].op in ("var", "index")
        ):
            if said.args[2].shape == own.shape and not spot.is_fixed(said.args[2]):
                spot.use(known)
                return spot.mean.of(replace(value, kept | {own: said.args[2]}))
    is_later = own.op == "index" and (own.args[1].free or own.args[1].value > 1)
    if is_later and (family := _families(spot, "iid").get(leaf.symbol)):
        spot.use(family)
        return spot.mean.of(replace(value, kept | {own: make("index", leaf.symbol, ONE)}))
    return None


def at_the_start(spot: Spot, value: Term) -> Term | None:
    """A martingale keeps its mean."""
    for known, (x, *_) in spot.notions("martingale") if spot.mean == Averaging() else ():
        is_member = value.op == "index" and value.args[0] in x.args[:1]
        if is_member and value.args[1].free and spot.is_fixed(value.args[1]):
            spot.use(known)
            return spot.mean.of(make("index", value.args[0], 0))
    return None


def unconditioned(spot: Spot, value: Term) -> Term | None:
    """The total mean, where what this one is given tells nothing of the value."""
    mean, total, randomness = spot.mean, spot.under(Averaging()), spot.text.randomness
    moving = spot.moving(value)
    if mean == Averaging() or has_means(value) or moving != total.moving(value) or _has_binder(value):
        return None
    names = {x.name.rstrip("_") for x in mean.tags if mean.form == "over" and not mean.time}
    if {it.symbol.name.rstrip("_") for it in moving} <= names:
        return None if any(map(spot.text.is_drawn_given, names)) else total.mean.of(value)
    if mean.form == "given" and all(it.op in ("var", "index") and not is_algebra(it) for it in mean.tags):
        is_of_numbers = all(total.moving(it) and not it.shape for it in mean.tags)
        if is_of_numbers and are_independent(total, value, add(*mean.tags)):
            return total.mean.of(value)
    if not mean.time or len(moving) != 1:
        return None
    leaf = moving.pop()
    lead = randomness.lead_of(leaf.symbol)
    gap = rational_value(sub(leaf.indices[0], mean.time)) if leaf.indices else None
    # The past is that of the recursion which it drives.
    is_next = gap is not None and lead is not None and gap >= 0 and gap + lead >= (mean.form == "given")
    if is_next and mean.form == "given":
        drawn = Averaging("over", (make("index", leaf.symbol, *leaf.indices),))
        is_next = all(is_algebra(it) or randomness.is_fixed(drawn, it) for it in mean.tags)
    if is_next and randomness.is_coarser(total.mean, mean) and (known := _families(spot).get(leaf.symbol)):
        spot.use(known)
        return total.mean.of(value)
    return None
