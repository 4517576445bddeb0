"""Derivatives, and what their sign says of a function."""

from __future__ import annotations

from functools import lru_cache

from proofs_check.core.domains import smooth, sufficient
from proofs_check.core.logic import require_new
from proofs_check.core.sequent import Sequent, require
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.binding import renamed_apart, substitute
from proofs_check.terms.build import (
    ONE,
    ZERO,
    add,
    conjunction,
    constant_value,
    disjunction,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    make,
    mul,
    neg,
    number,
    power,
    sub,
)
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import REAL, Term, subterms


def _sum(*terms: Term) -> Term:
    return add(*(term for term in terms if term is not ZERO))


def _product(*factors: Term) -> Term:
    return ZERO if ZERO in factors else mul(*(factor for factor in factors if factor is not ONE))


@lru_cache(maxsize=1 << 14)
def differentiate(term: Term, x: Term) -> Term:
    """The derivative of a scalar term, right wherever it is defined and `domains.smooth`.

    Raises `Rejected`.
    """
    op, args = term.op, term.args
    require(term.sort.is_scalar, f"`{term.op}` is not a scalar")
    if term is x or x not in term.free:
        return ONE if term is x else ZERO
    if op == "derivative":
        return differentiate(computed(term), x)
    if op == "sum" and x not in args[1].free | args[2].free:
        term = renamed_apart(term, [x])
        return make("sum", differentiate(term.args[0], x), *args[1:], bound=term.bound)
    if op == "if" and x not in args[0].free:
        return make("if", args[0], *(differentiate(arg, x) for arg in args[1:]))
    known = op in FUNCTIONS and FUNCTIONS[op].derivative
    require(known or op in ("add", "neg", "mul", "div", "pow", "Min", "Max"), f"`{op}` has no derivative")
    slopes = [differentiate(arg, x) for arg in args]
    if known:
        return _product(filled(known, args[0]), slopes[0])
    if op == "neg":
        return _product(number(-1), slopes[0])
    if op == "add":
        return _sum(*slopes)
    if op == "mul":
        return _sum(*(_product(*args[:k], slope, *args[k + 1 :]) for k, slope in enumerate(slopes)))
    if op == "div":
        first = ZERO if slopes[0] is ZERO else div(slopes[0], args[1])
        return first if slopes[1] is ZERO else _sum(first, neg(div(_product(term, slopes[1]), args[1])))
    if op == "pow":
        return _sum(_product(_base_slope(*args), slopes[0]), _product(term, make("log", args[0]), slopes[1]))
    rest = make(op, *args[1:]) if len(args) > 2 else args[1]
    return make("if", make("le" if op == "Min" else "ge", args[0], rest), slopes[0], differentiate(rest, x))


def _base_slope(base: Term, exponent: Term) -> Term:
    value = constant_value(exponent)
    if value is None:
        return mul(exponent, power(base, sub(exponent, 1)))
    return _product(number(value), ONE if value == 1 else base if value == 2 else power(base, value - 1))


def computed(node: Term) -> Term:
    """The value of a `derivative` node, where it is defined."""
    return substitute(differentiate(node.args[0], node.bound[0]), {node.bound[0]: node.args[1]})


def derivative(sequent: Sequent, node: Term) -> list[Sequent]:
    """H |- the derivative is what the rules of calculus give; from H |- the function is smooth at the
    point.
    """
    require(
        node.op == "derivative" and sequent.goal is eq(node, computed(node)), "that is not the derivative"
    )
    return [sequent.proving(sufficient(node))]


def continuous_at_ends(function: Term, x: Term) -> list[Term]:
    """With these, a function that is smooth inside an interval and defined at its ends is continuous
    there.
    """
    varying = [term for term in subterms(function) if x in term.free]
    require(not any(term.bound for term in varying), "the function has a binder")
    powers = [term.args for term in varying if term.op == "pow" and constant_value(term.args[1]) is None]
    return [
        disjunction(gt(base, 0), (gt if x in exponent.free else ge)(exponent, 0)) for base, exponent in powers
    ]


def growth(function: Term, x: Term, low: Term, high: Term, op: str) -> Term:
    return implies(
        make(op, low, high), make(op, substitute(function, {x: low}), substitute(function, {x: high}))
    )


def increasing(sequent: Sequent, function: Term, x: Term, low: Term, high: Term, op: str) -> list[Sequent]:
    """H |- a <= b -> f(a) <= f(b), where f is continuous on [a, b], and f' >= 0 on (a, b).

    Likewise with <.
    """
    require(op in ("le", "lt") and sequent.goal is growth(function, x, low, high, op), "that is not the goal")
    require_new(sequent.assuming(eq(low, high)), x, REAL)
    closed = sequent.assuming(lt(low, high), le(low, x), le(x, high))
    inside = sequent.assuming(lt(low, x), lt(x, high))
    return [
        closed.proving(conjunction(sufficient(function), *continuous_at_ends(function, x))),
        inside.proving(conjunction(*smooth(function, x))),
        inside.proving((ge if op == "le" else gt)(differentiate(function, x), 0)),
    ]
