"""What holds of every mean, beyond linearity: positivity, and the inequalities that follow from it."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.operators import OPPOSITE
from proofs_check.running.context.means.linearity import Linearity, cancelled
from proofs_check.running.context.means.operators import (
    BOUND,
    Averaging,
    indicator,
    is_named,
    is_nonnegative,
    is_size,
    operands,
    range_of,
    square,
)
from proofs_check.running.context.means.spot import Spot
from proofs_check.terms import build
from proofs_check.terms.binding import instance, renamed_apart, substitute
from proofs_check.terms.build import add, bind, conjuncts, ge, le, make, mul, sub, var
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import REAL, Term, subterms

_RANGED = ("exists", "forall")


def signs(mean: Averaging, value: Term) -> Iterator[Term]:
    if is_nonnegative(value):
        yield make("gt" if value.op == "exp" else "ge", mean.of(value), 0)
    if is_named(value, "Indicator"):
        yield le(mean.of(value), 1)


def inequalities(spot: Spot, value: Term) -> Iterator[Term]:
    of, parts = spot.mean.of, operands(value)
    own, exponent = of(value), rational_value(parts[1]) if value.op == "pow" else None
    if is_named(value, "Indicator"):
        yield from _of_event(spot, parts[0])
    # Jensen's inequality.
    elif exponent == 2:
        yield le(square(of(parts[0])), own)
        if is_named(parts[0], "norm"):
            yield le(square(of(parts[0].args[1])), own)
    elif exponent and (exponent == 4 or spot.is_nonnegative(parts[0])):
        yield make("le" if 0 < exponent < 1 else "ge", own, build.power(of(parts[0]), parts[1]))
        yield from [le(square(of(square(parts[0]))), own)] * (exponent == 4)
    elif is_size(value):
        yield le(notation("norm", of(parts[0])) if parts[0].shape else make("Abs", of(parts[0])), own)
        yield le(square(own), of(square(parts[0])))
    elif value.op in ("exp", "Max", "log", "sqrt", "Min") and not value.shape:
        yield make("ge" if value.op in ("exp", "Max") else "le", own, make(value.op, *map(of, parts)))
    elif value.op == "div" and spot.is_fixed(parts[0]) and all(map(spot.is_nonnegative, parts)):
        yield ge(own, build.div(parts[0], of(parts[1])))
    elif value.op in ("mul", "dot") and len(parts) == 2 and not value.shape:
        yield le(square(own), mul(*(of(square(it)) for it in parts)))


def tail_in(linearity: Linearity, value: Term) -> Term | None:
    """The event of an indicator, as a quantity above a fixed level; or else its complement is that."""
    event = value.args[1] if is_named(value, "Indicator") else build.TRUE
    if event.op not in ("ge", "gt", "le", "lt") or not is_comparison(event) or linearity.is_fixed(event):
        return None
    event = linearity.tail(event)
    return event if event.op in ("ge", "gt") else make(OPPOSITE[event.op], *event.args)


def at_level(linearity: Linearity, pattern: Term, value: Term, general: frozenset[Term]) -> Term | None:
    """The pattern, with its level at that of another tail of the same quantity."""
    event, wanted = pattern.args[1] if is_named(pattern, "Indicator") else None, tail_in(linearity, value)
    for x in (it for it in general if event and wanted and it in event.free and it.sort == REAL):
        level = var(x.name + BOUND)
        own = tail_in(linearity, substitute(pattern, {x: level}))
        if own and wanted and own.args[0] is wanted.args[0] and level in own.args[1].free:
            start, end = (substitute(own.args[1], {level: it}) for it in (build.ZERO, build.ONE))
            if cancelled(sub(own.args[1], add(start, mul(sub(end, start), level)))) is build.ZERO:
                found = cancelled(build.div(sub(wanted.args[1], start), sub(end, start)))
                return substitute(pattern, {x: found})
    return None


def at_rate(linearity: Linearity, pattern: Term, value: Term, general: frozenset[Term]) -> Term | None:
    """The pattern, with its exponent at that of another power or exponential of the same quantity."""
    if pattern.op == "pow" and pattern.args[0] is value and pattern.args[1] in general:
        return build.power(value, 1)
    rates = [x for x in general & pattern.free if x.sort == REAL]
    if len(rates) != 1 or not pattern.op == value.op == "exp":
        return None
    own, wanted = map(
        linearity.like_terms, (substitute(pattern.args[0], {rates[0]: build.ONE}), value.args[0])
    )
    ratios = (build.div(wanted[it], own[it]) for it in own if it in wanted and it is not build.ONE)
    return next((substitute(pattern, {rates[0]: cancelled(it)}) for it in ratios), None)


def between(spot: Spot, value: Term, other: Term, *, is_order: bool) -> Iterator[Term]:
    """Two tails of one quantity are ordered as their levels are. And Chernoff's bound."""
    linearity = spot.linearity

    def provided(condition: Term, fact: Term) -> list[Term]:
        condition = make(condition.op, cancelled(sub(*condition.args)), 0)
        return [] if spot.decides(condition) is False else [spot.provided(condition, fact)]

    tail, rival = tail_in(linearity, value), tail_in(linearity, other)
    if not tail:
        return
    (quantity, level), own = tail.args, linearity.mean.of(indicator(tail))
    if rival and rival.args[0] is quantity and rival is not tail:
        is_within = make("gt" if (tail.op, rival.op) == ("ge", "gt") else "ge", level, rival.args[1])
        yield from provided(is_within, le(own, linearity.mean.of(indicator(rival))))
    elif other.op == "exp" and is_order:
        scale, rest = linearity.split(other.args[0])
        terms, rates = linearity.like_terms(quantity), linearity.like_terms(other.args[0])
        first, last = (next((x for x in it if x is not build.ONE), None) for it in (terms, rates))
        if not (first and last):
            return
        rate = cancelled(build.div(rates.get(first, rates[last]), terms[first]))
        exponent, shift = mul(rate, quantity), mul(rate, level)
        if rest in value.args[1].args[:1] and linearity.is_fixed(value.args[1].args[1]):
            exponent, shift = other.args[0], mul(scale, value.args[1].args[1])
        bound = mul(make("exp", build.neg(shift)), linearity.mean.of(make("exp", exponent)))
        yield from provided(ge(rate, 0), le(own, bound))
        yield from provided(le(rate, 0), le(sub(1, own), bound))


def _of_event(spot: Spot, event: Term) -> Iterator[Term]:
    linearity = spot.linearity

    def chance(it: Term) -> Term:
        return linearity.mean.of(indicator(it))

    own, parts = chance(event), event.args
    if event.op == "or" and parts:
        yield le(own, add(*map(chance, parts)))
        yield from (le(chance(it), own) for it in parts)
    elif event.op == "and" and parts:
        yield le(sub(1, own), add(*(sub(1, chance(it)) for it in parts)))
        yield from (le(own, chance(it)) for it in parts)
    elif event.op in _RANGED and (found := _between_limits(event)):
        body, *limits = found
        if all(map(linearity.is_fixed, limits)) and all(
            event.bound[0] not in it.free for it in linearity.mean.tags
        ):
            fails = (own, chance(body)) if event.op == "exists" else (sub(1, own), sub(1, chance(body)))
            yield le(fails[0], bind("sum", event.bound[0], fails[1], *limits))
    elif event.op == "exists" and len(event.args) == 1:
        yield from (le(own, it) for it in _over_sets(spot, event))
    elif event.op in ("ge", "gt") and linearity.is_fixed(parts[1]):
        value, level = parts
        yield le(chance(build.gt(value, level)), chance(ge(value, level)))
        # A supremum may reach a level that none of its values does.
        if extreme := range_of(value, "max_over", *["sup_over"] * (event.op == "gt")):
            x, member = extreme[0].bound[0], instance(extreme[1], *extreme[0].bound)
            if is_named(member, "Indicator") and len(extreme[0].bound) == 1 and x not in level.free:
                some = build.conjunction(member.args[1], make(event.op, extreme[0].args[0], level))
                yield from (le(own, it) for it in _over_sets(spot, bind("exists", x, some)))
        if value.op == "Abs":
            tails = make(event.op, value.args[0], level), make(event.op, build.neg(value.args[0]), level)
            yield le(own, add(*map(chance, tails)))
            below = make(event.op.replace("g", "l"), value.args[0], build.neg(level))
            yield le(own, add(chance(tails[0]), chance(below)))
        if value.op == "maximum" and all(map(linearity.is_fixed, value.args[1:])):
            each = renamed_apart(value, (level, *linearity.mean.tags))
            yield le(
                own, bind("sum", each.bound[0], chance(make(event.op, each.args[0], level)), *each.args[1:])
            )
        # Markov's inequality, and Chebyshev's.
        if spot.is_nonnegative(value):
            yield le(mul(level, own), linearity.mean.of(value))
        spread = linearity.mean.of(square(operands(value)[0] if is_size(value) else value))
        yield build.implies(ge(level, 0), le(mul(square(level), own), spread))


def _over_sets(spot: Spot, event: Term) -> Iterator[Term]:
    """The union bound, over each set that the step sums over."""
    for total in subterms(spot.text.goal):
        found = range_of(total, "sum_over")
        if found and len(total.args) == 3 and [x.sort for x in found[0].bound] == [event.bound[0].sort]:
            x = var(f"each{BOUND}", event.bound[0].sort)
            weight, said = instance(found[1], x), conjuncts(instance(event, x))
            domain = conjuncts(weight.args[1]) if is_named(weight, "Indicator") else [weight]
            domain = [make("le", *it.args[::-1]) if it.op == "ge" and it not in said else it for it in domain]
            if set(domain) <= set(said) and spot.is_fixed(found[1]) and x not in event.free:
                rest = build.conjunction(*(it for it in said if it not in domain))
                each = make("lambda", spot.mean.of(indicator(rest)), bound=(x,))
                yield make("apply", total.args[0], each, found[1])


def _between_limits(event: Term) -> tuple[Term, Term, Term] | None:
    """The body and the limits of an event about all or some integers between two."""
    k, body = event.bound[0], event.args[0]
    if len(event.args) == 3:
        return body, event.args[1], event.args[2]
    is_implication = (event.op, body.op) == ("forall", "implies")
    parts = conjuncts(body.args[0] if is_implication else body)
    lows = [it for it in parts if it.op == "le" and it.args[1] is k and it.args[0].is_integer]
    highs = [it for it in parts if it.op == "le" and it.args[0] is k and it.args[1].is_integer]
    rest = build.conjunction(*(it for it in parts if it not in (*lows[:1], *highs[:1])))
    if not (k.is_integer and lows and highs and (is_implication or event.op == "exists")):
        return None
    low, high = lows[0].args[0], highs[0].args[1]
    body = build.implies(rest, body.args[1]) if is_implication else rest
    return None if k in low.free | high.free else (body, low, high)
