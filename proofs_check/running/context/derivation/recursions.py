"""A recursion s(k + 1) <= q(k) * s(k) + b(k) is unrolled; also with >= or ==, and backwards."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofs_check.core.scalar.linear import rational_value
from proofs_check.operators import MIRRORED, WEAKENED
from proofs_check.running.context.derivation.forms import head, outer_parts, summands, tidy
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Shown,
    stepping_in,
    throughout,
)
from proofs_check.running.context.derivation.patterns import matches, present_in
from proofs_check.running.context.instances import plain_index
from proofs_check.terms.binding import replace, substitute
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    bind,
    eq,
    ge,
    implies,
    le,
    make,
    mul,
    number,
    power,
    sub,
    var,
)
from proofs_check.terms.tree import INTEGER, Sort, Term

_STARTS = (number(0), number(1))


def unrolled(knowledge: Knowledge, goal: Term, place: Locus) -> Iterator[Shown]:
    """Each bounds a state of which the goal speaks by a far one: earlier, or later if it runs backwards."""
    members, k = _members(knowledge, goal), place.new(INTEGER)
    given = (it.rule.conclusion for it in knowledge.sources if not it.rule.general)
    named = (it.args[1] for it in _members(knowledge, goal, *given) if head(it) in map(head, members))
    for last, start in permutations(list(dict.fromkeys((*named, *_STARTS)))[:4], 2):
        way = 1 if last.free else -1
        later = {it: make("index", it.args[0], add(k, way)) for it in members if it.args[1] is last}
        low, high = (start, sub(last, 1)) if way > 0 else (add(last, 1), start)
        ordered = knowledge.shows(le(low, add(high, 1)), place) if later else None
        if ordered is None or rational_value(sub(last, start)) is not None:
            continue
        for step, uses in _steps(
            knowledge, tidy(replace(goal, later)), inner := place.within(le(low, k), le(k, high))
        ):
            is_next = not {*map(tidy, later.values())}.isdisjoint(outer_parts(step.args[0]))
            if is_next and (found := _solved(knowledge, step, k, (start, last, way), inner)):
                yield Shown(found.formula, ordered | throughout(uses | found.uses, k, low, high))


def _members(knowledge: Knowledge, *formulas: Term) -> list[Term]:
    parts = (it for formula in formulas for it in outer_parts(formula) if it.op == "index")
    return [it for it in parts if head(it) in knowledge.recursive and not it.args[0].shape]


def _steps(knowledge: Knowledge, goal: Term, place: Locus) -> Iterator[Shown]:
    """The recursions that bear on it, those of earlier lines first."""
    for source in sorted(knowledge.sources, key=lambda it: not (it.known and it.known.source.step)):
        if source.rule.conclusion.op in WEAKENED and stepping_in(source.rule, outer_parts):
            facts = (knowledge.instance(source, it, place) for it in matches(source.rule, present_in(goal)))
            for said, uses in (it for it in facts if it and it.formula.op in WEAKENED):
                yield from (Shown(it, uses) for it in (said, make(MIRRORED[said.op], *said.args[::-1])))


def _solved(
    knowledge: Knowledge, step: Term, k: Term, run: tuple[Term, Term, int], place: Locus
) -> Shown | None:
    """The step leads from k to k + way. It is taken from the start until it reaches the last index."""
    start, last, way = run

    def at(term: Term, index: Term) -> Term:
        return tidy(substitute(term, {k: plain_index(index)}))

    state = at(step.args[0], sub(k, way))
    z = var("s'", Sort(state.sort.kind, state.shape))
    parts = list(
        summands(replace(step.args[1], {state: z}), lambda it: it.shape if z.shape else z in it.free)
    )
    ratios, rest = [c for c, it in parts if it is z], [(c, it) for c, it in parts if it is not z]
    if not ratios or any(z in it.free for it in (*ratios, *(mul(*it) for it in rest))):
        return None
    q, end = add(*ratios), sub(last, way)
    uses = NOTHING if step.op == "eq" else knowledge.shows(ge(q, 0), place)
    if q.shape or (uses is None and k in q.free):
        return None

    def growth(first: Term) -> list[Term]:
        """From that index on."""
        if k in q.free:
            i = place.new(INTEGER)
            return [bind("product", i, at(q, i), *(first, end)[::way])]
        return [] if q is ONE else [power(q, plain_index(sub(*(last, first)[::way])))]

    def total(c: Term, part: Term) -> Term:
        outside, inside = ([], [c]) if k in c.free else ([c] * (c is not ONE), [])
        return mul(*outside, bind("sum", k, mul(*growth(add(k, way)), *inside, part), *(start, end)[::way]))

    # The vector 0 has no shape, and so cannot be put in later.
    zero = next(
        (it for it in knowledge.about(at(state, start), place) if it.formula.args[1:] == (ZERO,)), None
    )
    is_zero = zero and state.shape and rest and zero.formula is eq(at(state, start), ZERO)
    value = add(*[mul(*growth(start), at(state, start))] * (not is_zero), *(total(*it) for it in rest))
    uses = (uses or NOTHING) | zero.uses if zero and is_zero else uses
    closed = tidy(make(WEAKENED[step.op], at(state, last), value))
    return Shown(implies(ge(q, 0), closed)) if uses is None else Shown(closed, uses)
