"""A recursion s(k + 1) <= q(k) * s(k) + b(k) is unrolled, and so is one with >= or an equation."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.running.context.derivation.forms import head, outer_parts, summands, tidy
from proofs_check.running.context.derivation.knowledge import (
    NOTHING,
    Knowledge,
    Locus,
    Shown,
    stepping_in,
    throughout,
)
from proofs_check.running.context.derivation.laws import WEAK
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
    """Each bounds a state of which the goal speaks, by the state at the start."""
    members = [it for it in outer_parts(goal) if it.op == "index" and head(it) in knowledge.recursive]
    lasts = list(dict.fromkeys(it.args[1] for it in members if it.args[1].free and not it.args[0].shape))
    if len(lasts) != 1:
        return
    last, k = lasts[0], place.new(INTEGER)
    later = {it: make("index", it.args[0], add(k, 1)) for it in members if it.args[1] is last}
    present = present_in(tidy(replace(goal, later)))
    given = (it.rule.conclusion for it in knowledge.sources if not it.rule.general)
    named = {
        it.args[1]
        for said in (goal, *given)
        for it in outer_parts(said)
        if head(it) in map(head, later) and it.args
    }
    for start in sorted(_STARTS, key=lambda it: it not in named):
        ordered, inner = (
            knowledge.shows(le(start, last), place),
            place.within(le(start, k), le(k, sub(last, 1))),
        )
        for source in sorted(knowledge.sources, key=lambda it: not (it.known and it.known.source.step)):
            is_recursion = source.rule.conclusion.op in WEAK and stepping_in(source.rule, outer_parts)
            for values in matches(source.rule, present) if is_recursion and ordered is not None else ():
                fact = knowledge.instance(source, values, inner)
                is_next = (
                    fact
                    and fact.formula.op in WEAK
                    and set(later.values()) & set(outer_parts(fact.formula.args[0]))
                )
                if fact and is_next and (found := _solved(knowledge, fact.formula, k, (start, last), inner)):
                    uses = throughout(fact.uses | found.uses, k, start, sub(last, 1))
                    yield Shown(found.formula, uses.union(ordered or ()))


def _solved(knowledge: Knowledge, step: Term, k: Term, ends: tuple[Term, Term], place: Locus) -> Shown | None:
    def at(term: Term, index: Term) -> Term:
        return tidy(substitute(term, {k: plain_index(index)}))

    state, (start, last) = at(step.args[0], sub(k, 1)), ends
    z = var("s'", Sort(state.sort.kind, state.shape))
    parts = list(
        summands(replace(step.args[1], {state: z}), lambda it: it.shape if z.shape else z in it.free)
    )
    ratios, rest = [c for c, it in parts if it is z], [(c, it) for c, it in parts if it is not z]
    if not ratios or any(z in it.free for it in (*ratios, *(mul(*it) for it in rest))):
        return None
    q, end = add(*ratios), sub(last, 1)
    uses = NOTHING if step.op == "eq" else knowledge.shows(ge(q, 0), place)
    if q.shape or (uses is None and k in q.free):
        return None

    def growth(first: Term) -> list[Term]:
        """From that index on."""
        if k in q.free:
            i = place.new(INTEGER)
            return [bind("product", i, at(q, i), first, end)]
        return [] if q is ONE else [power(q, plain_index(sub(last, first)))]

    def total(c: Term, part: Term) -> Term:
        outside, inside = ([], [c]) if k in c.free else ([c] * (c is not ONE), [])
        return mul(*outside, bind("sum", k, mul(*growth(add(k, 1)), *inside, part), start, end))

    # The vector 0 has no shape, and so cannot be put in later.
    zero = next(
        (it for it in knowledge.about(at(state, start), place) if it.formula.args[1:] == (ZERO,)), None
    )
    is_zero = zero and state.shape and rest and zero.formula is eq(at(state, start), ZERO)
    value = add(*[mul(*growth(start), at(state, start))] * (not is_zero), *(total(*it) for it in rest))
    uses = (uses or NOTHING) | zero.uses if zero and is_zero else uses
    closed = tidy(make(WEAK[step.op], at(state, last), value))
    return Shown(implies(ge(q, 0), closed)) if uses is None else Shown(closed, uses)
