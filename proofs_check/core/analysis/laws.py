"""The laws of analysis. Each gives conditions, and what follows from them; `rules` makes a rule of each.

An argument that varies is a Lambda.
"""

from __future__ import annotations

from typing import NamedTuple

from proofs_check.core.analysis import asymptotics
from proofs_check.core.domains import smooth, sufficient
from proofs_check.core.evaluation.quadrature import integral_ball
from proofs_check.core.scalar.derivative import continuous_at_ends, differentiate
from proofs_check.core.sequent import require
from proofs_check.operators import OPERATORS
from proofs_check.operators.analysis import ENDS, FINITE_EXTREMA
from proofs_check.operators.records import NOWHERE
from proofs_check.terms.analysis import criterion
from proofs_check.terms.binding import fresh, instance, renamed_apart
from proofs_check.terms.build import (
    FALSE,
    ONE,
    OO,
    TRUE,
    ZERO,
    add,
    between,
    bind,
    conjunction,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    make,
    mul,
    ne,
    neg,
    negation,
    sub,
)
from proofs_check.terms.tree import INTEGER, REAL, Term, subterms

Hypotheses = tuple[Term, ...]


class Inference(NamedTuple):
    conditions: list[Term]
    conclusion: Term


def ordered(low: Term, high: Term, op: str = "lt") -> Term:
    """low < high or low <= high, where either may be infinite."""
    if low.op not in ENDS and high.op not in ENDS:
        return make(op, low, high)
    return TRUE if ENDS.get(low.op, 0) < ENDS.get(high.op, 0) else FALSE


def _all(*formulas: Term) -> Term:
    return conjunction(*(formula for formula in formulas if formula is not TRUE))


def _is(node: Term, *ops: str) -> None:
    require(node.op in ops, f"`{node}` is none of: {', '.join(ops)}")


def _opened(node: Term, *others: Term) -> tuple[Term, Term]:
    """Its variable, under a name that is free in none of these, and its body there."""
    apart = renamed_apart(node, (node, *others))
    return apart.bound[0], apart.args[0]


def _inside(x: Term, ends: tuple[Term, ...], formula: Term, *guards: Term) -> Term:
    """The formula, between an integral's ends, or from a series' first index on."""
    bounds = [ordered(ends[0], x), ordered(x, ends[1])] if ends[1:] else [ge(x, ends[0])]
    return bind("forall", x, implies(_all(*bounds, *guards), formula))


def _upwards(node: Term, op: str = "le") -> list[Term]:
    return [] if node.op == "series" else [ordered(node.args[1], node.args[2], op)]


def _continuity(function: Term, x: Term) -> list[Term]:
    varying = (term.op for term in subterms(function) if x in term.free)
    require(all(OPERATORS[op].smooth != NOWHERE and op != "index" for op in varying), "it may have jumps")
    return [sufficient(function), *continuous_at_ends(function, x)]


def _alike(node: Term, parts: list[Term], value: Term) -> Term:
    """It exists just if the parts do, and then has this value."""
    theirs = conjunction(*map(criterion, parts))
    own = criterion(node)
    return conjunction(implies(theirs, conjunction(own, eq(node, value))), implies(own, theirs))


def asymptotic(given: Hypotheses, node: Term) -> Inference:
    """What expansions show of a limit, a rate, an `eventually`, or the convergence of a series."""
    decide = asymptotics.summability if node.op == "series" else asymptotics.approached
    return Inference([], decide(given, node))


def divergent_end(given: Hypotheses, node: Term, side: int) -> Inference:
    _is(node, "integral")
    require(side in (1, -1) and ordered(node.args[1], node.args[2]) is not FALSE, "there is no such end")
    require(not asymptotics.converges_at(given, node, side), "it converges there")
    return Inference(_upwards(node, "lt"), negation(criterion(node)))


def convergent_ends(given: Hypotheses, node: Term) -> Inference:
    """An integrand that is continuous inside, and small enough at both ends."""
    _is(node, "integral")
    require(ordered(node.args[1], node.args[2]) is not FALSE, "it does not run upwards")
    require(all(asymptotics.converges_at(given, node, side) for side in (1, -1)), "it diverges at an end")
    x, body = _opened(node)
    return Inference(
        [*_upwards(node), _inside(x, node.args[1:], _all(*_continuity(body, x)))], criterion(node)
    )


def proper(given: Hypotheses, node: Term) -> Inference:
    """An integrand that is continuous between finite ends, and at them."""
    _is(node, "integral")
    require(all(end.op not in ENDS for end in node.args[1:]), "the range is not finite")
    x, body = _opened(node)
    closed = bind("forall", x, implies(between(node.args[1], x, node.args[2]), _all(*_continuity(body, x))))
    return Inference([*_upwards(node), closed], criterion(node))


def riemann_sums(given: Hypotheses, node: Term, area: Term) -> Inference:
    """The limit of a sum of f(k/n)/n, with k from 0 or 1 to n - 1 or n, and f continuous on [0, 1]."""
    _is(node, "limit")
    n, total = _opened(node, area)
    require(n.is_integer and node.args[1] is OO and total.op == "sum", "it is no sum that grows")
    require(total.args[1] in (ZERO, ONE) and total.args[2] in (n, sub(n, 1)), "the sum has other limits")
    require(area.args[1:] == (ZERO, ONE), "the integral is not over [0, 1]")
    k, body = _opened(total, area, n)
    same = bind("forall", k, eq(body, div(instance(area, div(k, n)), n)), *total.args[1:])
    conditions = [*proper(given, area).conditions, bind("forall", n, implies(ge(n, 1), same))]
    return Inference(conditions, conjunction(criterion(node), criterion(area), eq(node, area)))


def quadrature(given: Hypotheses, node: Term, low: Term, high: Term) -> Inference:
    _is(node, "integral")
    found = integral_ball(node)
    require(found and low.op == high.op == "number", "it has no enclosure")
    require(found and low.value <= found[0] and found[1] <= high.value, "the enclosure is wider")
    return Inference([], conjunction(criterion(node), between(low, node, high)))


def antiderivative(given: Hypotheses, node: Term, primitive: Term) -> Inference:
    """The fundamental theorem, with limits at the ends."""
    _is(node, "integral")
    require(ordered(node.args[1], node.args[2]) is not FALSE, "it does not run upwards")
    x, body = _opened(node, primitive)
    function = instance(primitive, x)
    inside = _all(sufficient(function), *smooth(function, x), eq(differentiate(function, x), body))
    first, last = bind("limit", x, function, node.args[1], 1), bind("limit", x, function, node.args[2], -1)
    conditions = [*_upwards(node, "lt"), _inside(x, node.args[1:], inside)]
    return Inference(conditions, _alike(node, [first, last], sub(last, first)))


def substitution(given: Hypotheses, node: Term, change: Term, low: Term, high: Term, side: int) -> Inference:
    """x = change(u), which rises (side 1) or falls (-1) from end to end as u runs from low to high."""
    _is(node, "integral")
    require(
        side in (1, -1) and FALSE not in (ordered(low, high), ordered(node.args[1], node.args[2])),
        "a range falls",
    )
    u = fresh("u", REAL, node, change, low, high)
    image = instance(change, u)
    slope = differentiate(image, u) if side > 0 else neg(differentiate(image, u))
    conditions = [
        ordered(low, high),
        _inside(u, (low, high), _all(sufficient(image), *smooth(image, u), gt(slope, 0))),
    ]
    for limit, end in zip(
        (bind("limit", u, image, low, 1), bind("limit", u, image, high, -1)),
        node.args[1:][::side],
        strict=True,
    ):
        # A monotone function that has no limit tends to infinity.
        reached = (
            negation(criterion(limit)) if end.op in ENDS else conjunction(criterion(limit), eq(limit, end))
        )
        conditions.append(reached)
    new = bind("integral", u, mul(instance(node, image), slope), low, high)
    return Inference(conditions, _alike(node, [new], new))


def reversal(given: Hypotheses, node: Term) -> Inference:
    _is(node, "integral", "almost")
    other = make(node.op, node.args[0], node.args[2], node.args[1], bound=node.bound)
    if node.op == "almost":
        return Inference([], conjunction(implies(node, other), implies(other, node)))
    return Inference([], _alike(node, [other], neg(other)))


def empty_range(given: Hypotheses, node: Term) -> Inference:
    _is(node, "integral")
    return Inference([eq(*node.args[1:])], conjunction(criterion(node), eq(node, 0)))


def additivity(given: Hypotheses, node: Term, middle: Term) -> Inference:
    """An integral, cut at a point; a series, less its terms before an index."""
    _is(node, "integral", "series")
    require(middle.sort.is_scalar, "it is cut at a number")
    (x,), (body, low, *high) = node.bound, node.args
    rest = bind(node.op, x, body, middle, *high)
    conditions = [ordered(low, middle, "le"), *(ordered(middle, end, "le") for end in high)]
    if node.op == "series":
        return Inference(
            conditions, _alike(node, [rest], add(bind("sum", x, body, low, sub(middle, 1)), rest))
        )
    first = bind("integral", x, body, low, middle)
    return Inference(conditions, _alike(node, [first, rest], add(first, rest)))


def linearity(given: Hypotheses, node: Term, *parts: tuple[Term, Term]) -> Inference:
    """The body is a combination of other bodies. Each part is a coefficient and a node."""
    _is(node, "integral", "series")
    require(all(it.op == node.op and it.args[1:] == node.args[1:] for _, it in parts), "the ranges differ")
    x, body = _opened(node, *(term for part in parts for term in part))
    same = _inside(x, node.args[1:], eq(body, add(*(mul(c, instance(it, x)) for c, it in parts))))
    value = add(*(it if c is ONE else mul(c, it) for c, it in parts))
    whole = _alike(node, [it for _, it in parts], value)
    # A combination may converge where its parts do not.
    return Inference([*_upwards(node), same], whole if [c for c, _ in parts] == [ONE] else whole.args[0])


def comparison(given: Hypotheses, node: Term, greater: Term) -> Inference:
    _is(node, "integral", "series")
    require(greater.op == node.op and greater.args[1:] == node.args[1:], "the ranges differ")
    x, body = _opened(node, greater)
    conditions = [*_upwards(node), _inside(x, node.args[1:], le(body, instance(greater, x)))]
    return Inference(conditions, implies(conjunction(criterion(node), criterion(greater)), le(node, greater)))


def domination(given: Hypotheses, node: Term, greater: Term) -> Inference:
    _is(node, "series")
    require(greater.op == node.op and greater.args[1:] == node.args[1:], "the ranges differ")
    k, body = _opened(node, greater)
    below = _inside(k, node.args[1:], le(make("Abs", body), instance(greater, k)))
    return Inference([below], implies(criterion(greater), criterion(node)))


def everywhere(given: Hypotheses, node: Term, *exceptions: Term) -> Inference:
    """What holds at all points but a few holds almost everywhere."""
    _is(node, "almost")
    x, body = _opened(node, *exceptions)
    return Inference(
        [*_upwards(node), _inside(x, node.args[1:], body, *(ne(x, e) for e in exceptions))], node
    )


def failing_interval(given: Hypotheses, node: Term, low: Term, high: Term) -> Inference:
    _is(node, "almost")
    x, body = _opened(node, low, high)
    nested = [ordered(node.args[1], low, "le"), lt(low, high), ordered(high, node.args[2], "le")]
    return Inference([*nested, _inside(x, (low, high), negation(body))], negation(node))


def beyond(given: Hypotheses, node: Term, start: Term) -> Inference:
    """What holds between `start` and the point, on each side that counts, holds eventually."""
    _is(node, "eventually")
    (x, body), (_, point, side) = _opened(node, start), node.args
    require(start.sort.is_scalar, "it starts at a number")
    ends = (point, start) if side.value > 0 else (start, point)
    if side.value:
        return Inference([ordered(*ends), _inside(x, ends, body)], node)
    return Inference(
        [lt(start, point), _inside(x, (start, sub(mul(2, point), start)), body, ne(x, point))], node
    )


def majorant(given: Hypotheses, node: Term, bound: Term) -> Inference:
    """A rate holds for whatever is eventually below something that has it."""
    _is(node, "rate")
    x, body = _opened(node, bound)
    (excess, order), above = body.args, instance(bound, x)
    below = bind("eventually", x, le(excess, above), *node.args[1:])
    return Inference([below, bind("rate", x, make("pair", above, order), *node.args[1:])], node)


def agreement(given: Hypotheses, node: Term, other: Term) -> Inference:
    """Two limits, rates or extrema whose bodies agree wherever that matters."""
    _is(node, "limit", "rate", "sup", "inf")
    require(other.op == node.op and other.args[1:] == node.args[1:], "they are of different kinds")
    require(other.bound[0].sort == node.bound[0].sort, "the variables differ in type")
    x, body = _opened(node, other)
    theirs = instance(other, x)
    if node.op == "rate":
        same = bind("eventually", x, conjunction(*map(eq, body.args, theirs.args)), *node.args[1:])
        return Inference([same], conjunction(implies(node, other), implies(other, node)))
    if node.op == "limit":
        same = bind("eventually", x, eq(body, theirs), *node.args[1:])
    else:
        require(body.args[0] is theirs.args[0], "the sets differ")
        same = bind("forall", x, implies(body.args[0], eq(body.args[1], theirs.args[1])))
    return Inference([same], _alike(node, [other], other))


def telescoping(given: Hypotheses, node: Term, primitive: Term) -> Inference:
    _is(node, "series")
    k, body = _opened(node, primitive)
    steps = _inside(k, node.args[1:], eq(body, sub(instance(primitive, add(k, 1)), instance(primitive, k))))
    limit = bind("limit", k, instance(primitive, k), OO, -1)
    return Inference([steps], _alike(node, [limit], sub(limit, instance(primitive, node.args[1]))))


def index_shift(given: Hypotheses, node: Term, start: Term) -> Inference:
    _is(node, "series")
    k, _ = _opened(node, start)
    other = bind("series", k, instance(node, add(k, sub(node.args[1], start))), start)
    return Inference([], _alike(node, [other], other))


def integral_test(given: Hypotheses, node: Term, curve: Term) -> Inference:
    """The terms are the values of a function that falls and is not negative."""
    _is(node, "series")
    (k, body), low, x = _opened(node, curve), node.args[1], fresh("x", REAL, node, curve)
    function = instance(curve, x)
    falls = _all(
        sufficient(function), *smooth(function, x), ge(function, 0), le(differentiate(function, x), 0)
    )
    area = bind("integral", x, function, low, OO)
    near = conjunction(criterion(node), between(area, node, add(instance(node, low), area)))
    conditions = [_inside(k, (low,), eq(body, instance(curve, k))), _inside(x, (low,), falls)]
    return Inference(conditions, implies(criterion(area), near))


def vanishing(given: Hypotheses, number: Term, function: str) -> Inference:
    """A number is 0 if its exponential is 1, or if it is small and its sine is 0."""
    require(function in ("exp", "sin"), "there is no such test")
    if function == "exp":
        return Inference([eq(make("exp", number), 1)], eq(number, 0))
    return Inference([eq(make("sin", number), 0), between(-3, number, 3)], eq(number, 0))


def _not_beyond(node: Term, value: Term, bound: Term) -> Term:
    return (le if FINITE_EXTREMA.get(node.op, node.op) == "sup" else ge)(value, bound)


def _inhabited(node: Term) -> Term:
    return bind("exists", node.bound[0], node.args[0].args[0])


def extremum(given: Hypotheses, node: Term) -> Inference:
    """It bounds the values, of which there are some. Over a finite range, it is one of them."""
    _is(node, "sup", "inf", *FINITE_EXTREMA)
    x, body = _opened(node)
    if node.op in FINITE_EXTREMA:
        low, high = node.args[1:]
        bounds = bind("forall", x, _not_beyond(node, body, node), low, high)
        return Inference([le(low, high)], conjunction(bounds, bind("exists", x, eq(body, node), low, high)))
    bounds = bind("forall", x, implies(body.args[0], _not_beyond(node, body.args[1], node)))
    return Inference([], implies(criterion(node), conjunction(bounds, _inhabited(node))))


def tightest(given: Hypotheses, node: Term, bound: Term) -> Inference:
    """With some value, and a bound on all, the extremum exists and lies within that bound."""
    _is(node, "sup", "inf")
    x, body = _opened(node, bound)
    bounds = bind("forall", x, implies(body.args[0], _not_beyond(node, body.args[1], bound)))
    within = conjunction(criterion(node), _not_beyond(node, node, bound))
    return Inference([bounds], implies(_inhabited(node), within))


def attained(given: Hypotheses, node: Term, point: Term) -> Inference:
    _is(node, "sup", "inf")
    condition, value = instance(node, point).args
    return Inference(
        [condition], conjunction(_inhabited(node), implies(criterion(node), _not_beyond(node, value, node)))
    )


def approximated(given: Hypotheses, node: Term, sequence: Term) -> Inference:
    """Along a sequence of points, the values are bounded by the extremum, and so is their limit."""
    _is(node, "sup", "inf")
    n = fresh("n", INTEGER, node, sequence)
    condition, value = instance(node, instance(sequence, n)).args
    limit = bind("limit", n, value, OO, -1)
    bounded = bind("rate", n, make("pair", value if node.op == "sup" else neg(value), 1), OO, -1)
    follows = conjunction(bounded, implies(criterion(limit), _not_beyond(node, limit, node)))
    eventually = bind("eventually", n, condition, OO, -1)
    return Inference([eventually], conjunction(_inhabited(node), implies(criterion(node), follows)))


LAWS = {
    law.__name__: law
    for law in (
        *(asymptotic, divergent_end, convergent_ends, quadrature, antiderivative, substitution, reversal),
        *(empty_range, additivity, linearity, comparison, domination, everywhere, failing_interval, beyond),
        *(majorant, agreement, telescoping, index_shift, integral_test),
        *(extremum, tightest, attained, approximated, vanishing, proper, riemann_sums),
    )
}
