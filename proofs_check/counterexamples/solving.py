"""Where an expression vanishes, as terms in its other variables. A root given here may be spurious."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias

from proofs_check.counterexamples.folding import fold, minus
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.build import ONE, PI, ZERO
from proofs_check.terms.templates import X, template
from proofs_check.terms.tree import Term

#: Coefficients, the constant one first.
Coefficients: TypeAlias = list[Term]
_Ratio: TypeAlias = tuple[Coefficients, Coefficients]

MAX_DEGREE = 12
MAX_DEPTH = 120
_MAX_ROOTS = 6


class _NotRational(Exception):
    pass


@lru_cache(maxsize=1 << 12)
def roots(expression: Term, x: Term) -> tuple[Term, ...]:
    if x not in expression.free or expression.depth > MAX_DEPTH:
        return ()
    if expression.op in ("mul", "neg"):
        found = [root for factor in expression.args for root in roots(factor, x)]
    elif (polynomial := as_polynomial(expression, x)) is None:
        found = []
    else:
        kernel, coefficients = polynomial
        found = [root for value in _zeros(coefficients) for root in _preimages(kernel, value, x)]
    return tuple(dict.fromkeys(found))[:_MAX_ROOTS]


@lru_cache(maxsize=1 << 10)
def as_polynomial(expression: Term, x: Term) -> tuple[Term, Coefficients] | None:
    """A term u, and the numerator of the expression as a polynomial in u, if x occurs only through u."""
    kernels: set[Term] = set()
    known: dict[Term, _Ratio] = {}

    def ratio(term: Term) -> _Ratio:
        if x not in term.free:
            return [term], [ONE]
        if term not in known:
            known[term] = compute(term)
        return known[term]

    def compute(term: Term) -> _Ratio:
        op, args = term.op, term.args
        if op in ("add", "mul"):
            constant = fold(op, *(arg for arg in args if x not in arg.free))
            parts = map(ratio, [constant, *(arg for arg in args if x in arg.free)])
            return reduce(_add if op == "add" else _multiply, parts)
        if op == "neg":
            return _multiply(ratio(args[0]), ([fold("neg", 1)], [ONE]))
        if op == "div":
            return _multiply(ratio(args[0]), ratio(args[1])[::-1])
        whole = op == "pow" and args[1].op == "number" and args[1].is_integer
        if whole and 0 < abs(args[1].value) <= MAX_DEGREE and not (term in expression.args and _alone(term)):
            result = reduce(_multiply, [ratio(args[0])] * int(abs(args[1].value)))
            return result if args[1].value > 0 else result[::-1]
        kernels.add(term)
        if len(kernels) > 1:
            raise _NotRational
        return [ZERO, ONE], [ONE]

    def _alone(power: Term) -> bool:
        return all(arg is power or x not in arg.free for arg in expression.args)

    try:
        coefficients = ratio(expression)[0] if expression.depth <= MAX_DEPTH else []
    except _NotRational:
        return None
    while coefficients and coefficients[-1] is ZERO:
        coefficients = coefficients[:-1]
    return (kernels.pop(), coefficients) if kernels and len(coefficients) > 1 else None


def _times(p: Coefficients, q: Coefficients) -> Coefficients:
    if p == [ONE] or q == [ONE]:
        return q if p == [ONE] else p
    if len(p) + len(q) - 2 > MAX_DEGREE:
        raise _NotRational
    return [
        fold("add", *(fold("mul", a, q[k - j]) for j, a in enumerate(p) if 0 <= k - j < len(q)))
        for k in range(len(p) + len(q) - 1)
    ]


def _plus(p: Coefficients, q: Coefficients) -> Coefficients:
    return [fold("add", *p[k : k + 1], *q[k : k + 1]) for k in range(max(len(p), len(q)))]


def _add(a: _Ratio, b: _Ratio) -> _Ratio:
    if a[1] == b[1]:
        return _plus(a[0], b[0]), a[1]
    return _plus(_times(a[0], b[1]), _times(b[0], a[1])), _times(a[1], b[1])


def _multiply(a: _Ratio, b: _Ratio) -> _Ratio:
    return _times(a[0], b[0]), _times(a[1], b[1])


def _zeros(coefficients: Coefficients) -> list[Term]:
    constant, *middle, leading = coefficients
    if constant is ZERO:
        return [ZERO, *(_zeros(coefficients[1:]) if middle else [])]
    if all(c is ZERO for c in middle):
        return _radicals(fold("div", fold("neg", constant), leading), Fraction(len(middle) + 1))
    if len(middle) > 1:
        return []
    centre = fold("div", middle[0], fold("mul", -2, leading))
    spread = minus(fold("pow", centre, 2), fold("div", constant, leading))
    return [fold("add", centre, radius) for radius in _radicals(spread, Fraction(2))]


def _radicals(value: Term, exponent: Fraction) -> list[Term]:
    """The numbers whose power is `value`."""
    if exponent == 1 or value is ZERO:
        return [value]

    def root(radicand: Term) -> Term:
        return fold("sqrt", radicand) if exponent == 2 else fold("pow", radicand, 1 / exponent)

    if exponent.denominator > 1:
        return [root(value)]
    return [root(value), fold("neg", root(fold("neg", value) if exponent % 2 else value))]


def _preimages(kernel: Term, value: Term, x: Term) -> list[Term]:
    """Values of x at which the kernel has this value."""
    if kernel is x:
        return [value]
    op, args = kernel.op, kernel.args
    if op in ("Min", "Max", "if"):
        equations = [(arg, value) for arg in args if arg.sort.is_scalar]
    elif op == "pow" and args[1].op == "number":
        equations = [(args[0], base) for base in _radicals(value, args[1].value)] if args[1].value else []
    elif op == "pow" and x not in args[1].free:
        equations = [(args[0], fold("pow", value, fold("div", 1, args[1])))]
    elif op == "pow" and x not in args[0].free:
        equations = [(args[1], fold("div", fold("log", value), fold("log", args[0])))]
    else:
        equations = [(args[0], argument) for argument in _inverses(op, value)]
    return [root for left, right in equations for root in roots(minus(left, right), x)]


def _inverses(op: str, y: Term) -> list[Term]:
    function = FUNCTIONS.get(op)
    if function and function.crest is not None and y.op == "number" and 2 * y.value in range(-2, 3):
        angle = (Fraction(0), Fraction(1, 6), Fraction(1, 2))[abs(int(2 * y.value))]
        angle *= 1 if y.value > 0 else -1
        turns = [angle, 1 - angle, angle + 2, -1 - angle]
        return [fold("mul", turn + Fraction(function.crest - 0.5), PI) for turn in turns]
    return [_folded(template(inverse), y) for inverse in function.inverses] if function else []


def _folded(formula: Term, x: Term) -> Term:
    if not formula.args:
        return x if formula is X else formula
    return fold(formula.op, *(_folded(arg, x) for arg in formula.args))
