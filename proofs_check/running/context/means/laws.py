"""What holds of every mean, beyond linearity: positivity, and the inequalities that follow from it."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.core.scalar.linear import rational_value
from proofs_check.running.context.means.linearity import Linearity
from proofs_check.running.context.means.operators import (
    Averaging,
    indicator,
    is_named,
    is_size,
    mean_in,
    operands,
    square,
)
from proofs_check.terms import build
from proofs_check.terms.binding import renamed_apart
from proofs_check.terms.build import add, bind, conjuncts, ge, le, make, mul, sub
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_RANGED = ("exists", "forall")


def is_nonnegative(term: Term) -> bool:
    if mean_in(term):
        return is_nonnegative(term.args[1])
    if term.op in ("add", "mul", "div", "Min"):
        return all(map(is_nonnegative, term.args))
    if term.op == "pow":
        return (rational_value(term.args[1]) or 1) % 2 == 0 or is_nonnegative(term.args[0])
    if term.op in ("sum", "product", "Max"):
        return any(map(is_nonnegative, term.args[: None if term.op == "Max" else 1]))
    has_sign = term.op in ("exp", "sqrt") or is_size(term) or is_named(term, "Indicator")
    return not term.shape and (has_sign or (term.op == "number" and term.value >= 0))


def signs(mean: Averaging, value: Term) -> Iterator[Term]:
    if is_nonnegative(value):
        yield make("gt" if value.op == "exp" else "ge", mean.of(value), 0)
    if is_named(value, "Indicator"):
        yield le(mean.of(value), 1)


def inequalities(linearity: Linearity, value: Term) -> Iterator[Term]:
    of, parts = linearity.mean.of, operands(value)
    own, exponent = of(value), rational_value(parts[1]) if value.op == "pow" else None
    if is_named(value, "Indicator"):
        yield from _of_event(linearity, parts[0])
    # Jensen's inequality.
    elif exponent == 2:
        yield le(square(of(parts[0])), own)
        if is_named(parts[0], "norm"):
            yield le(square(of(parts[0].args[1])), own)
    elif exponent and (exponent == 4 or (is_nonnegative(parts[0]) and not parts[0].shape)):
        yield make("le" if 0 < exponent < 1 else "ge", own, build.power(of(parts[0]), parts[1]))
        yield from [le(square(of(square(parts[0]))), own)] * (exponent == 4)
    elif is_size(value):
        yield le(notation("norm", of(parts[0])) if parts[0].shape else make("Abs", of(parts[0])), own)
        yield le(square(own), of(square(parts[0])))
    elif value.op in ("exp", "Max", "log", "sqrt", "Min") and not value.shape:
        yield make("ge" if value.op in ("exp", "Max") else "le", own, make(value.op, *map(of, parts)))
    elif value.op == "div" and linearity.is_fixed(parts[0]) and all(map(is_nonnegative, parts)):
        yield ge(own, build.div(parts[0], of(parts[1])))
    elif value.op in ("mul", "dot") and len(parts) == 2 and not value.shape:
        yield le(square(own), mul(*(of(square(it)) for it in parts)))


def by_generating_function(linearity: Linearity, value: Term, other: Term) -> Iterator[Term]:
    """Chernoff's bound, if the one is the indicator of a tail and the other an exponential of the same."""
    event = value.args[1] if is_named(value, "Indicator") else build.TRUE
    if event.op in ("ge", "gt", "le", "lt") and other.op == "exp" and linearity.is_fixed(event.args[1]):
        rate, rest = linearity.split(other.args[0])
        if rest is event.args[0]:
            bound = mul(make("exp", build.neg(mul(rate, event.args[1]))), linearity.mean.of(other))
            yield build.implies(make(event.op[0] + "e", rate, 0), le(linearity.mean.of(value), bound))


def _of_event(linearity: Linearity, event: Term) -> Iterator[Term]:
    def chance(it: Term) -> Term:
        return linearity.mean.of(indicator(it))

    own, parts = chance(event), event.args
    if event.op == "or" and parts:
        yield le(own, add(*map(chance, parts)))
        yield from (le(chance(it), own) for it in parts)
    elif event.op == "and" and parts:
        yield le(sub(1, own), add(*(sub(1, chance(it)) for it in parts)))
        yield from (le(own, chance(it)) for it in parts)
    elif event.op in _RANGED and (found := _range_of(event)):
        body, *limits = found
        if all(map(linearity.is_fixed, limits)) and all(
            event.bound[0] not in it.free for it in linearity.mean.tags
        ):
            fails = (own, chance(body)) if event.op == "exists" else (sub(1, own), sub(1, chance(body)))
            yield le(fails[0], bind("sum", event.bound[0], fails[1], *limits))
    elif event.op in ("ge", "gt") and linearity.is_fixed(parts[1]):
        value, level = parts
        if value.op == "Abs":
            tails = make(event.op, value.args[0], level), make(event.op, build.neg(value.args[0]), level)
            yield le(own, add(*map(chance, tails)))
            yield le(
                own,
                add(
                    chance(tails[0]),
                    chance(make(event.op.replace("g", "l"), value.args[0], build.neg(level))),
                ),
            )
        if value.op == "maximum" and all(map(linearity.is_fixed, value.args[1:])):
            each = renamed_apart(value, (level, *linearity.mean.tags))
            yield le(
                own, bind("sum", each.bound[0], chance(make(event.op, each.args[0], level)), *each.args[1:])
            )
        # Markov's inequality, and Chebyshev's.
        if is_nonnegative(value):
            yield le(mul(level, own), linearity.mean.of(value))
        spread = linearity.mean.of(square(operands(value)[0] if is_size(value) else value))
        yield build.implies(ge(level, 0), le(mul(square(level), own), spread))


def _range_of(event: Term) -> tuple[Term, Term, Term] | None:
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
