"""What follows where quantities are independent, have one law, or are the steps of a martingale."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.core.scalar.linear import rational_value
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.means.linearity import times
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    indicated,
    indicator,
    is_named,
    mapped,
    mean_in,
    means_of,
)
from proofs_check.running.context.means.randomness import Ingredient, is_algebra, leaves
from proofs_check.running.context.means.spot import Spot
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace
from proofs_check.terms.build import ONE, add, bind, make, mul, sub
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
            is_of_symbols = all(it.op in ("var", "index") for it in said.args[1:])
            if is_of_symbols and one | other <= {next(leaves(it)) for it in said.args[1:]}:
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


def _is_apart(spot: Spot, own: Ingredient, leaf: Ingredient, *, is_summed: bool) -> bool:
    """One member of an independent family, from another, or from an iterate that earlier members drive."""
    randomness = spot.text.randomness
    if leaf.symbol is own.symbol and len(leaf.indices) == 1:
        # Of a sum, only the last index is known.
        gap = plain_index(sub(own.indices[0], leaf.indices[0]))
        return bool(spot.decides(build.gt(gap, 0) if is_summed else build.ne(gap, 0)))
    finer, total = Averaging("over", (make("index", own.symbol, *own.indices),)), Averaging()
    rules = [it for it in randomness.equations if it.head.symbol is leaf.symbol and it.is_recursion]
    drivers = {it.symbol for x in rules for it in x.parts if not randomness.under(total).holds(it, total)}
    return (
        not is_summed and drivers == {leaf.symbol, own.symbol} and randomness.under(finer).holds(leaf, finer)
    )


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
    bodies = [instance(it, k) for it in binders]
    if any(it.args[1:] != binders[0].args[1:] or k in it.free for it in binders):
        return False
    if any(map(_has_binder, bodies)) or not (
        _is_plain(spot, *bodies) and spot.is_fixed(*binders[0].args[1:])
    ):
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


def by_terms(spot: Spot, value: Term) -> Term | None:
    """The mean of a square, a product or an exponential of sums, from the means of their terms."""
    mean, is_square = spot.mean, value.op == "pow" and rational_value(value.args[1]) == 2
    base = value.args[0] if is_square else None
    base = base.args[1] if base and is_named(base, "norm") else base
    sums = (base, base) if base else value.args if value.op in ("mul", "dot") else ()
    if len(sums) == 2 and all(it.op == "sum" for it in sums):
        if not (has_independent_terms(spot, *sums) or (base and has_fair_terms(spot, base))):
            return None
        # Only terms of one index covary.
        k, op = fresh("k", INTEGER, value), "dot" if all(it.shape for it in sums) else "mul"
        a, b = (instance(it, k) for it in sums)
        covariance = sub(mean.of(make(op, a, b)), make(op, mean.of(a), mean.of(b)))
        return add(make(op, *map(mean.of, sums)), bind("sum", k, covariance, *sums[0].args[1:]))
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
    if (
        event.op in ("ge", "gt")
        and event.args[0].op in ("maximum", "minimum")
        and spot.is_fixed(event.args[1])
    ):
        extreme, level = event.args
        if has_independent_terms(spot, extreme):
            _, k, body = spot.inside(extreme)
            each = mean.of(indicator(build.rebuild(event, (body, level))))
            each = sub(1, each) if extreme.op == "maximum" else each
            every = bind("product", k, each, *extreme.args[1:])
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
        if (
            value.op == "index"
            and value.args[0] in x.args[:1]
            and value.args[1].free
            and spot.is_fixed(value.args[1])
        ):
            spot.use(known)
            return spot.mean.of(make("index", value.args[0], 0))
    return None


def gathered(spot: Spot, term: Term) -> Term:
    """With one mean for each product of the means of independent terms."""
    mean = mean_in(term.args[0]) if term.op == "product" else None
    if mean and all(term.bound[0] not in it.free for it in mean.tags):
        value = term.args[0].args[1]
        whole = build.rebuild(term, (value, *term.args[1:]))
        if has_independent_terms(spot.under(mean), whole):
            is_exp = value.op == "exp"
            return mean.of(
                make("exp", bind("sum", term.bound[0], value.args[0], *term.args[1:])) if is_exp else whole
            )
    return mapped(term, lambda it: gathered(spot, it)) if has_means(term) and not mean_in(term) else term


def unconditioned(spot: Spot, value: Term) -> Term | None:
    """The total mean, where what this one is given tells nothing of the value."""
    mean, total, randomness = spot.mean, spot.under(Averaging()), spot.text.randomness
    moving = spot.moving(value)
    if mean == Averaging() or has_means(value):
        return None
    if moving != total.moving(value) or _has_binder(value):
        return None
    if mean.form == "given" and all(it.op in ("var", "index") and not is_algebra(it) for it in mean.tags):
        is_of_numbers = all(total.moving(it) and not it.shape for it in mean.tags)
        if is_of_numbers and are_independent(total, value, add(*mean.tags)):
            return total.mean.of(value)
    if not mean.time or len(moving) != 1:
        return None
    leaf = moving.pop()
    drives = {it.symbol for x in randomness.equations if x.is_recursion for it in x.parts}
    gap = rational_value(sub(leaf.indices[0], mean.time)) if leaf.indices else None
    # The past is that of the recursion which it drives.
    is_next = gap is not None and gap >= 0 and leaf.symbol in drives
    if is_next and mean.form == "given":
        drawn = Averaging("over", (make("index", leaf.symbol, *leaf.indices),))
        is_next = all(is_algebra(it) or randomness.is_fixed(drawn, it) for it in mean.tags)
    if is_next and randomness.is_coarser(total.mean, mean) and (known := _families(spot).get(leaf.symbol)):
        spot.use(known)
        return total.mean.of(value)
    return None
