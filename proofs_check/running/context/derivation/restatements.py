"""Goals from which a goal about sums or products follows, and which are nearer to a comparison of terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.structure.entries import entry, lower
from proofs_check.errors import InputError
from proofs_check.running.context.derivation.aggregates import Aggregate, aggregate, gaps, shares, shortened
from proofs_check.running.context.derivation.forms import (
    head,
    outer_parts,
    quantities,
    tidy,
    weighted,
    with_quantities,
)
from proofs_check.running.context.derivation.knowledge import NOTHING, Knowledge, Locus, Shown, Uses, all_of
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import expand, fresh, instance, replace
from proofs_check.terms.build import ONE, add, bind, gt, le, make, mul, sub
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms

_MAX_GAP = 2


def restated(knowledge: Knowledge, goal: Term, wholes: list[Aggregate], place: Locus) -> Iterator[Shown]:
    """`wholes` are those that are added on its sides."""
    sums = [it.term for it in wholes if it.name == "sum"]
    if aligned := _aligned(knowledge, goal, sums, place):
        yield aligned
    exchanged = {it: x for it in sums if (x := _exchanged(it))}
    moves = (*_reindexed(sums), *_shifted(wholes)) if not aligned else ()
    yield from (Shown(replace(goal, it)) for it in (*moves, exchanged) if it)
    yield from _by_entries(goal)
    yield from _logarithms(knowledge, goal, place)
    yield from _named_totals(knowledge, goal, place)


def continued(knowledge: Knowledge, goal: Term, place: Locus) -> Iterator[Shown]:
    """From where an earlier comparison of one side with a total leaves off."""
    for position, side in enumerate(goal.args):
        is_due = any(map(aggregate, quantities(goal.args[1 - position])))
        for said, uses in knowledge.about(side, place) if is_due else ():
            sides = said.args[:: -1 if said.op in ("ge", "gt") else 1]
            is_usable = said.op == "eq" or (said.op != "ne" and goal.op == "le" and sides[position] is side)
            middle = sides[sides[0] is side] if is_usable and side in sides else side
            if middle is not side and middle.sort.is_scalar and any(map(aggregate, quantities(middle))):
                yield Shown(make(goal.op, *(middle, goal.args[1 - position])[:: 1 - 2 * position]), uses)


def _by_entries(goal: Term) -> Iterator[Shown]:
    """With the norms and inner products written out of each vector whose entries are summed."""
    inside = subterms(*(it.binder for it in map(aggregate, quantities(goal)) if it))
    read = {
        x
        for it in inside
        if it.op == "index" and it.args[0].shape
        for x in it.args[0].free
        if x.shape or x.sort.result
    }
    values = {}
    for part in (it for it in outer_parts(goal) if it.sort.is_scalar and it.free & read):
        is_square = part.op == "pow" and part.args[0].name == "norm"
        if "norm oo" in (part.op, part.name):
            k, best = fresh("k", INTEGER, part), fresh("best", REAL, part)
            size, first = (make("Abs", entry(expand(part.args[-1]), it)) for it in (k, ONE))
            values[part] = make(
                "iterate", make("Max", best, size), first, 1, *part.args[-1].shape, bound=(k, best)
            )
        elif is_square or part.op in ("notation", "dot", "trace", "sum"):
            values[part] = lower(expand(part))
    other = tidy(
        with_quantities(
            goal, {x: it for x, it in values.items() if all(y.op != "array" for y in subterms(it))}
        )
    )
    yield from [Shown(other)] * (other is not goal)


def _logarithms(knowledge: Knowledge, goal: Term, place: Locus) -> Iterator[Shown]:
    """With a sum of logarithms for a product of positive factors, which is a side or under a logarithm."""
    bases = [it.args[0] if it.op == "pow" else it for it in goal.args]
    uses: Uses | None = NOTHING
    if any(it.op == "product" for it in goal.args):
        uses = all_of(knowledge.shows(gt(it, 0), place) for it in bases)
        logs = (
            mul(*it.args[1:] * (it is not x), make("log", x)) for it, x in zip(goal.args, bases, strict=True)
        )
        goal = make(goal.op, *logs)
    for log in (it for it in outer_parts(goal) if it.op == "log" and uses is not None):
        if (whole := aggregate(log.args[0])) and whole.name == "product":
            inside = knowledge.inside(whole, place)
            if (each := all_of((uses, knowledge.shows(gt(inside.value, 0), inside.place)))) is not None:
                total = bind("sum", inside.point[0], make("log", inside.value), *whole.limits)
                yield Shown(with_quantities(goal, {log: total}), inside.closed(each))


def _named_totals(knowledge: Knowledge, goal: Term, place: Locus) -> Iterator[Shown]:
    """With a total in the place of the letter that a premise says it to be, if the goal has its terms."""
    heads = {head(x) for it in map(aggregate, quantities(goal)) if it for x in subterms(it.binder.args[0])}
    for letter in (it for it in quantities(goal) if it.op == "var" and heads):
        for said, uses in knowledge.about(letter, place):
            whole = aggregate(said.args[0]) if said.op == "eq" and said.args[1] is letter else None
            if whole and whole.binder.args[0].args and head(whole.binder.args[0]) in heads:
                with suppress(InputError):
                    yield Shown(with_quantities(goal, {letter: whole.term}), uses)


def _shifted(wholes: list[Aggregate]) -> Iterator[dict[Term, Term]]:
    """One of two series with its index moved by 1. As they are written, they converge."""
    series = [it for it in wholes if it.name == "series"]
    for one, other in permutations(series, 2) if len(series) == 2 else ():
        k, (low,), (first,) = fresh("k", INTEGER, one.term), one.limits, other.limits
        if (gap := rational_value(sub(low, first))) in (0, 1):
            later = bind("series", k, one.value(add(k, 1)), first)
            yield {one.term: later if gap else add(one.value(low), later)}


def _reindexed(sums: list[Term]) -> Iterator[dict[Term, Term]]:
    """Two sums of one length: the second over the first's range, in either order."""
    if len(sums) == 2 and sums[0].args[1:] != sums[1].args[1:]:
        (low, high), (first, last) = (it.args[1:] for it in sums)
        if rational_value(sub(sub(high, low), sub(last, first))) == 0:
            k = fresh("k", INTEGER, *sums)
            for index in (add(first, sub(k, low)), sub(last, sub(k, low))):
                yield {sums[1]: bind("sum", k, instance(sums[1], plain_index(index)), low, high)}


def _exchanged(total: Term) -> Term | None:
    """Sum(Sum(a, (j, low, k)), (k, low, n)) is Sum(Sum(a, (k, j, n)), (j, low, n))."""
    if total.op != "sum":
        return None
    k = fresh("k", INTEGER, total)
    j, ((c, inner), *others) = fresh("j", INTEGER, total), shares(tidy(instance(total, k)))
    if others or not inner or inner.name != "sum":
        return None
    (low, high), (first, last) = total.args[1:], inner.limits
    ahead, late = rational_value(sub(last, k)), rational_value(sub(add(first, k), add(last, low)))
    if ahead is None or late is None or late < 0:
        return None
    row = bind("sum", k, weighted(c, inner.value(j)), sub(j, ahead), high)
    return bind("sum", j, row, first, add(high, ahead))


def _aligned(knowledge: Knowledge, goal: Term, sums: list[Term], place: Locus) -> Shown | None:
    """With the terms written out by which nearly equal ranges differ."""

    def apart(total: Term) -> list[float]:
        return [_MAX_GAP + 1 if it is None else float(it) for it in gaps(total.args[1:], sums[0].args[1:])]

    near = [it for it in sums if max(map(abs, apart(it))) <= _MAX_GAP]
    if len({it.args[1:] for it in near}) < 2:
        return None
    low = max(near, key=lambda it: apart(it)[0]).args[1]
    high = min(near, key=lambda it: apart(it)[1]).args[2]
    uses = knowledge.shows(le(low, add(high, 1)), place, 0)
    return None if uses is None else Shown(replace(goal, {it: shortened(it, low, high) for it in near}), uses)
