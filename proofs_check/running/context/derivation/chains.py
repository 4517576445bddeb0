"""An inequality with a link put in: a bound on one of its parts, or the steps of a monotone sequence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace as changed
from itertools import islice, product

from proofs_check.core.scalar.linear import rational_value
from proofs_check.operators import WEAKENED
from proofs_check.provers.scalar.reading import is_algebraic
from proofs_check.running.context.derivation.forms import is_arithmetic, outer_parts, tidy, with_quantities
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Shown,
    Solver,
    Uses,
    all_of,
    has_lines,
    throughout,
)
from proofs_check.running.context.derivation.laws import rounded
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import replace
from proofs_check.terms.build import add, le, make, sub
from proofs_check.terms.tree import INTEGER, Term

_MAX_LINKS = 3


def _leanings(knowledge: Knowledge, term: Term, way: int, place: Locus) -> Iterator[tuple[Term, int]]:
    """Its parts: with `way` each that it seems to rise with, and with `-way` the others. This only guides."""
    yield from [(term, way)] * bool(term.free)
    for k, arg in enumerate(term.args if is_arithmetic(term) and term.op not in ("if", "Abs") else ()):
        others = term.args[:k] + term.args[k + 1 :]
        # A power falls with its exponent if its base is below 1.
        limit = {"mul": 0, "div": 0, "pow": k}.get(term.op)
        turns = (term.op, k) in (("neg", 0), ("div", 1))
        if limit is not None:
            turns ^= sum(knowledge.shows(le(it, limit), place, 2) is not None for it in others) % 2 == 1
        yield from _leanings(knowledge, arg, -way if turns else way, place)


def by_a_bound(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Uses | None]:
    """A bound is put for a part of one side. Where all is algebraic, a combination does that."""
    links = []
    for position, side in enumerate(goal.args):
        for part, way in _leanings(knowledge, side, 1 - 2 * position, place):
            for bound, fact in _bounds(knowledge, part, way, place):
                middle = with_quantities(side, {part: bound})
                gain = len((bound.free - side.free) & goal.args[1 - position].free)
                is_telling = gain or (fact.formula.op != "eq" and (bound.args or part.args))
                if is_telling and part not in outer_parts(bound) and not is_algebraic(side, middle):
                    links.append((gain + has_lines(fact.uses), position, middle, fact))
    # What is put in need not be defined wherever the step is.
    aside = changed(place, is_inductive=True)
    for _, position, middle, fact in sorted(links, key=lambda it: -it[0])[:_MAX_LINKS]:
        side, other, way = goal.args[position], goal.args[1 - position], 1 - 2 * position
        rest = prove(make(goal.op, *(middle, other)[::way]), aside)
        if rest is not None:
            yield all_of((rest, fact.uses, prove(le(*(side, middle)[::way]), aside.within(fact.formula))))


def _bounds(knowledge: Knowledge, part: Term, way: int, place: Locus) -> Iterator[tuple[Term, Shown]]:
    """From above if `way` is 1, and from below if it is -1. A mere letter is bounded in its turn."""
    for bound, fact in _stated_bounds(knowledge, part, way, place):
        yield bound, fact
        for far, (_, uses) in () if bound.args else _stated_bounds(knowledge, bound, way, place):
            yield from [(far, Shown(le(*(part, far)[::way]), fact.uses | uses))] * bool(far.args)


def _stated_bounds(knowledge: Knowledge, part: Term, way: int, place: Locus) -> Iterator[tuple[Term, Shown]]:
    plain = (Shown(*it) for it in knowledge.bounds.items())
    stated = knowledge.about(part, place)
    for fact in (*plain, *stated, *(Shown(it, NOTHING) for it in (*place.assumed, *rounded(part)))):
        op = WEAKENED.get(fact.formula.op)
        for turn in {"le": [way], "ge": [-way], "eq": [1, -1]}.get(op or "", ()):
            near, far = fact.formula.args[::turn]
            yield from [(far, fact)] * bool(near is part and far.free)


def orders(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Shown]:
    """Between two members of one sequence, the way round that the goal needs, if each step goes that way."""
    parts = dict.fromkeys(_leanings(knowledge, sub(*goal.args), 1, place))
    smalls, bigs = ([it for it, way in parts if way == own and not is_arithmetic(it)] for own in (1, -1))
    runs = (
        (small, first, last, way)
        for small, big in product(smalls, bigs)
        for first, last in product(*(dict.fromkeys(x.args[1] for x in _members(it)) for it in (small, big)))
        if small is not big and _moved(small, first, last) is big
        for way in (1, -1)
    )
    k = place.new(INTEGER)
    for small, first, last, way in islice(runs, 2 * _MAX_LINKS):
        low, high = (first, last)[::way]
        is_a_step = small is goal.args[0] and rational_value(sub(high, low)) == 1
        if not is_a_step and (ordered := knowledge.shows(le(low, high), place, 0)) is not None:
            inner = changed(place.within(le(low, k), le(k, sub(high, 1))), is_inductive=True)
            step = le(*(_moved(small, first, it) for it in (k, add(k, 1))[::way]))
            if (uses := prove(step, inner)) is not None:
                whole = le(small, _moved(small, first, last))
                yield Shown(whole, ordered | throughout(uses, k, low, sub(high, 1)))


def _members(term: Term) -> list[Term]:
    return [it for it in outer_parts(term) if it.op == "index" and len(it.args) == 2]


def _moved(term: Term, index: Term, to: Term) -> Term:
    """With each member at or near that index moved along with it."""
    gaps = ((it, rational_value(sub(it.args[1], index))) for it in _members(term))
    moved = {it: make("index", it.args[0], plain_index(add(to, gap))) for it, gap in gaps if gap is not None}
    return tidy(replace(term, moved))
