"""What follows from how things are drawn: an index with given chances, and independent quantities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations

from proofs_check.core.scalar.linear import rational_value
from proofs_check.manuscript.context.hearsay import Draw
from proofs_check.manuscript.context.premises import Premise, Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.means.distributions import law_in
from proofs_check.running.context.means.linearity import times
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    is_named,
    mapped,
    mean_in,
    relation_in,
    square,
)
from proofs_check.running.context.means.randomness import Ingredient, is_algebra, leaves
from proofs_check.running.context.means.text import Text
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance, replace
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms

#: The instances of a premise at a term.
Ground = Callable[[Known, Term], list[Term]]


def over_an_index(text: Text, mean: Averaging, value: Term) -> tuple[Term, Known] | None:
    """A sum with the same mean, in which the index that is drawn does not occur."""
    for index in (it for it in subterms(value) if it.sort.is_scalar and it.op in ("var", "index")):
        leaf = next(leaves(index))
        draw = text.draws.get(leaf.symbol.name.rstrip("_"))
        if not draw or not index.free <= value.free or text.randomness.is_fixed(mean, index):
            continue
        j = fresh("j", INTEGER, value, *text.variables)
        body, finer = replace(value, {index: j}), Averaging("over", (index,))
        if (mean == Averaging() or mean == finer or mean.time) and _is_unmoved(
            text, draw, (mean, finer), body, j
        ):
            known = Known(build.TRUE, Premise(Standing.GIVEN, draw.at, f"how {index} is drawn", frozenset()))
            sides = body.args[1].args if is_named(body, "Indicator") and body.args[1].op == "eq" else ()
            for k in (it for it in sides if j in sides and it.is_integer and j not in it.free):
                places = (*index.args[1:], k)
                for leaf in (
                    it for it in text.randomness.leaves if it.symbol.name.rstrip("_") == draw.weight
                ):
                    if len(leaf.indices) == len(places):
                        return reduce(lambda row, i: build.make("index", row, i), places, leaf.symbol), known
            for weight, low, high in _chances(text, draw, j, index):
                return build.bind("sum", j, build.mul(weight, body), low, high), known
    return None


def _is_unmoved(text: Text, draw: Draw, means: tuple[Averaging, Averaging], body: Term, j: Term) -> bool:
    """Whether the rest is settled before the index is drawn. What the index picks from is."""
    (mean, finer), randomness = means, text.randomness
    drawn = next(leaves(finer.tags[0])).symbol
    is_next = not (mean.time and finer.time) or rational_value(build.sub(finer.time, mean.time)) in (0, 1)
    if has_means(body) or not is_next:
        return False
    if draw.is_apart and mean == Averaging():
        return drawn not in body.free and all(
            it.symbol is not drawn for x in randomness.equations for it in x.parts
        )
    own, others = randomness.under(finer), randomness.under(mean)
    return all(
        others.holds(it, mean)
        or (finer.time and own.holds(it, finer))
        or (j in it.indices and it.symbol not in own.moving and not randomness.is_estimate(it.symbol))
        for it in leaves(body)
    )


def _chances(text: Text, draw: Draw, j: Term, index: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The chance of j, and its limits. Weights have those of a sum over them."""
    if not draw.weight:
        size = next((x for x in text.variables if x.name == draw.size), build.var(draw.size, INTEGER))
        ends = (build.ONE, size) if draw.first else (build.ZERO, build.sub(size, 1))
        yield from [(build.div(1, size), *ends)] * size.is_integer
        return
    found = []
    for total in subterms(text.goal, *(it.formula for it in text.known)):
        is_whole = total.op == "sum" and total.args[1] is build.ONE and total.args[2].op == "var"
        for weight in subterms(total.args[0]) if is_whole else ():
            if weight.op == "index" and weight.args[1:] == total.bound:
                leaf = next(leaves(weight))
                if leaf.symbol.name.rstrip("_") == draw.weight and leaf.indices[:-1] in ((), index.args[1:]):
                    found.append((build.make("index", weight.args[0], j), total.args[1], total.args[2]))
    yield from found * (len({high for _, _, high in found}) == 1)


def independence_in(text: Text, mean: Averaging, product: Term, ground: Ground) -> Known | None:
    """The premise by which its two factors are independent."""
    if (
        product.op not in ("mul", "dot")
        or len(product.args) != 2
        or mean.form not in ("", "over")
        or mean.time
    ):
        return None
    first, second = (_moving(text, mean, it) for it in product.args)
    if any(it.op in ("sum", "product") for it in subterms(product)) or not first or not second:
        return None
    for known, members in _independent(text):
        if len(members) > 1:
            listed = (dict.fromkeys(next(leaves(it)) for it in x.args[1:]) for x in ground(known, product))
            pairs = (({a}, {b}) for it in listed for a, b in combinations(it, 2))
            if any(pair in ((first, second), (second, first)) for pair in pairs):
                return known
        elif _is_fresh(text, members[0], first, second) or _is_fresh(text, members[0], second, first):
            return known
    return None


def termwise_independence(text: Text, mean: Averaging, *binders: Term) -> Known | None:
    """The premise by which the terms of these sums or products at two indices are independent."""
    if (
        mean.form not in ("", "over")
        or mean.time
        or any(it.args[1:] != binders[0].args[1:] for it in binders)
    ):
        return None
    moving = set[Ingredient]()
    for binder in binders:
        k = fresh("k", INTEGER, *binders, *text.variables)
        body = instance(binder, k)
        if any(it.op in ("sum", "product") for it in subterms(body)) or _moving(
            text, mean, build.add(*binder.args[1:])
        ):
            return None
        moving |= _moving(text, mean, body)
    families = (
        it
        for it, members in _independent(text)
        if len(members) == 1 and moving == {Ingredient(members[0].symbol, (k,))}
    )
    return next(families, None)


def first_copy(text: Text, mean: Averaging, value: Term) -> tuple[Term, Known] | None:
    """The same function of the first member of an i.i.d. family."""
    moving = _moving(text, mean, value)
    if len(moving) != 1 or mean != Averaging() or any(it.bound for it in subterms(value) if it.op != "array"):
        return None
    leaf = moving.pop()
    is_later = len(leaf.indices) == 1 and (leaf.indices[0].op == "var" or leaf.indices[0].value > 1)
    for known, members in _independent(text) if is_later else ():
        if relation_in(known.formula).args[0].name == "iid" and [it.symbol for it in members] == [
            leaf.symbol
        ]:
            own, first = (build.make("index", leaf.symbol, it) for it in (*leaf.indices, build.ONE))
            return replace(value, {own: first}), known
    return None


def gathered(text: Text, term: Term, used: list[Known]) -> Term:
    """With one mean for each product of the means of independent terms."""
    mean = mean_in(term.args[0]) if term.op == "product" else None
    if mean and all(term.bound[0] not in it.free for it in mean.tags):
        value = term.args[0].args[1]
        whole = build.rebuild(term, (value, *term.args[1:]))
        if known := termwise_independence(text, mean, whole):
            used.append(known)
            exponent = (
                build.bind("sum", term.bound[0], value.args[0], *term.args[1:]) if value.op == "exp" else None
            )
            return mean.of(build.make("exp", exponent) if exponent else whole)
    return (
        mapped(term, lambda it: gathered(text, it, used)) if has_means(term) and not mean_in(term) else term
    )


def by_density(text: Text, mean: Averaging, value: Term, ground: Ground) -> tuple[Term, Known] | None:
    """The integral that is the mean of a function of one normal number."""
    moving = _moving(text, mean, value)
    for known in (it for it in text.notions if it.source.standing is Standing.GIVEN and mean == Averaging()):
        for law in filter(None, map(law_in, ground(known, value))):
            if law.name == "normal" and moving == {*list(leaves(law.subject))[:1]} and not law.subject.shape:
                z, (centre, variance) = fresh("z", REAL, value, *text.variables), law.parameters
                gap = z if centre is build.ZERO else build.sub(z, centre)
                density = build.make(
                    "exp", build.neg(build.div(square(gap), times(build.number(2), variance)))
                )
                body = build.mul(replace(value, {law.subject: z}), density)
                total = build.bind("integral", z, body, build.MINUS_OO, build.OO)
                if not _moving(text, mean, build.add(*law.parameters)) and law.subject.free.isdisjoint(
                    x for x in total.free if not x.is_integer
                ):
                    return build.div(
                        total, build.make("sqrt", times(build.number(2), build.PI, variance))
                    ), known
    return None


def fresh_noise_in(text: Text, mean: Averaging, value: Term) -> Known | None:
    """The premise by which the past tells nothing of it."""
    moving = _moving(text, mean, value)
    if not mean.time or len(moving) != 1 or moving != _moving(text, Averaging(), value):
        return None
    if any(it.op in ("sum", "product") for it in subterms(value)):
        return None
    leaf, drives = (
        moving.pop(),
        {it.symbol for x in text.randomness.equations if x.is_recursion for it in x.parts},
    )
    noises = (it for it, members in _independent(text) if [x.symbol for x in members] == [leaf.symbol])
    gap = rational_value(build.sub(leaf.indices[0], mean.time)) if leaf.indices else None
    # The past is that of the recursion which it drives.
    is_next = gap is not None and gap >= 0 and leaf.symbol in drives
    if is_next and mean.form == "given":
        drawn = Averaging("over", (build.make("index", leaf.symbol, *leaf.indices),))
        is_next = all(is_algebra(it) or text.randomness.is_fixed(drawn, it) for it in mean.tags)
    return next(noises, None) if is_next and text.randomness.is_coarser(Averaging(), mean) else None


def _moving(text: Text, mean: Averaging, value: Term) -> set[Ingredient]:
    return {it for it in leaves(value, inside=True) if not text.randomness.under(mean).holds(it, mean)}


def _independent(text: Text) -> Iterator[tuple[Known, list[Ingredient]]]:
    for known in (it for it in text.notions if it.source.standing is Standing.GIVEN):
        name, *members = relation_in(known.formula).args
        if name.name in ("independent", "iid") and all(it.op in ("var", "index") for it in members):
            yield known, [next(leaves(it)) for it in members]


def _is_fresh(text: Text, family: Ingredient, noise: set[Ingredient], others: set[Ingredient]) -> bool:
    """One member of an independent family, beside other members, or iterates that earlier members drive."""
    (own, *more), randomness = noise, text.randomness
    if more or own.symbol is not family.symbol or len(own.indices) != 1:
        return False
    finer, total = (
        Averaging("over", (build.make("index", own.symbol, *own.indices),)),
        randomness.under(Averaging()),
    )

    def is_apart(leaf: Ingredient) -> bool:
        if leaf.symbol is own.symbol:
            return len(leaf.indices) == 1 and bool(rational_value(build.sub(*leaf.indices, *own.indices)))
        rules = [it for it in randomness.equations if it.head.symbol is leaf.symbol and it.is_recursion]
        drivers = {it.symbol for rule in rules for it in rule.parts if not total.holds(it, Averaging())}
        return drivers == {leaf.symbol, own.symbol} and randomness.under(finer).holds(leaf, finer)

    return all(map(is_apart, others))
