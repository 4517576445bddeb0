"""What follows from how things are drawn: an index with given chances."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from proofs_check.core.scalar.linear import rational_value
from proofs_check.manuscript.context.hearsay import Draw
from proofs_check.manuscript.context.premises import Premise, Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.means.ingredients import leaves, name_of
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    is_named,
)
from proofs_check.running.context.means.text import Text
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, replace
from proofs_check.terms.tree import INTEGER, Term, subterms


def over_an_index(text: Text, mean: Averaging, value: Term) -> tuple[Term, Known] | None:
    """A sum with the same mean, in which the index that is drawn does not occur."""
    for index in (it for it in subterms(value) if it.sort.is_scalar and it.op in ("var", "index")):
        leaf = next(leaves(index))
        draw = text.draws.get(leaf.symbol.name.rstrip("_"))
        if not draw or not index.free <= value.free or text.randomness.is_fixed(mean, index):
            continue
        j = fresh("j", INTEGER, value, *text.variables)
        body, finer = replace(value, {index: j}), Averaging("over", (index,))
        is_over_it = mean in (Averaging(), finer) or (mean.time and not draw.is_once)
        if is_over_it and _is_unmoved(text, draw, (mean, finer), body, j):
            known = Known(build.TRUE, Premise(Standing.GIVEN, draw.at, f"how {index} is drawn", frozenset()))
            sides = body.args[1].args if is_named(body, "Indicator") and body.args[1].op == "eq" else ()
            for k in (it for it in sides if j in sides and it.is_integer and j not in it.free):
                places = (*index.args[1:], k)
                for leaf in (
                    it for it in text.randomness.leaves if it.symbol.name.rstrip("_") == draw.weight
                ):
                    if len(leaf.indices) == len(places):
                        return reduce(lambda row, i: build.make("index", row, i), places, leaf.symbol), known
            for weight, low, high in _chances(text, draw, j, index, body):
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


def _size_of(text: Text, j: Term, index: Term, body: Term) -> list[Term]:
    """The n of `1/n sum a_i`, if no other sum in the text is over what the index picks from."""

    def picked(term: Term, k: Term) -> set[str]:
        members = (it.args[0] for it in subterms(term) if it.op == "index" and it.args[1:] == (k,))
        return {name_of(it) for it in members}

    own, said = picked(body, j), subterms(text.goal, *(it.formula for it in text.known))
    limits = {it.args[1:] for it in said if it.op == "sum" and own & picked(it.args[0], it.bound[0])}
    ends = [n for first, n in limits if len(limits) == 1 and first is build.ONE and n.op == "var"]
    # Up to a round, to an m < n, or short of a list's end, the sum is over a part.
    bounds = (it.formula.args for it in text.known if it.formula.op in ("lt", "le"))
    parts = {small for small, large in bounds if large.op == "var"} | index.free
    listed = {it for name in own for it in text.setting.evidence[-1].sizes.get(f"{name.rstrip('_')}[]", ())}
    return [n for n in ends if n not in parts and n.name != "t" and listed <= {(n.name,)}]


def _chances(text: Text, draw: Draw, j: Term, index: Term, body: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The chance of j, and its limits. Weights have those of a sum over them."""
    if not (draw.weight or draw.size):
        yield from ((build.div(1, n), build.ONE, n) for n in _size_of(text, j, index, body))
        return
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
