"""Enclosures of a scalar term over a box.

Intervals are held by their endpoints, which Arb rounds outwards. A wide ball would leak: the square of
[-1, 1] must not reach below 0, or its root could not be taken.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import TypeAlias

from flint import arb, ctx, fmpq

from proofs_check.operators import RELATIONS, UNARY_FUNCTIONS
from proofs_check.operators.records import EVERYWHERE, Course, Function
from proofs_check.terms.templates import X, template
from proofs_check.terms.tree import NAMED, Term

Interval: TypeAlias = tuple[arb, arb]

_ZERO, _ONE, _INFINITY = arb(0), arb(1), arb.pos_inf()


class _NoEnclosure(Exception):
    pass


def enclose(term: Term, box: Mapping[Term, arb]) -> arb | None:
    """A finite ball that holds every value of `term` on the box, if it is certainly defined on all of it."""
    found = bounds(term, {variable: _ends(ball) for variable, ball in box.items()})
    ball = found[0].union(found[1]) if found else None
    return ball if ball is not None and ball.is_finite() else None


def bounds(term: Term, box: Mapping[Term, Interval]) -> Interval | None:
    """Like `enclose`, by endpoints. An infinite one means that there is no bound on that side."""
    try:
        return _Enclosures(box).interval(term)
    except _NoEnclosure:
        return None


def decide(formula: Term, box: Mapping[Term, Interval]) -> bool | None:
    """The formula's truth value, if it is certainly defined and the same on the whole box."""
    try:
        return _Enclosures(box).truth(formula)
    except _NoEnclosure:
        return None


def integer_in(exact: arb) -> int:
    """The value of a ball that is exactly an integer."""
    mantissa, exponent = exact.man_exp()
    return int(mantissa) << int(exponent)


def _ends(low: arb, high: arb | None = None) -> Interval:
    """From below `low` to above `high`. Where Arb has no answer, there is no bound."""
    high = low if high is None else high
    return (low.lower() if low.is_finite() else -_INFINITY, high.upper() if high.is_finite() else _INFINITY)


def _hull(*intervals: Interval) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def _need(condition: bool) -> None:
    if not condition:
        raise _NoEnclosure


def _sum(*terms: Interval) -> Interval:
    return _ends(sum((low for low, _ in terms), _ZERO), sum((high for _, high in terms), _ZERO))


def _product(*factors: Interval) -> Interval:
    return reduce(_multiply, factors)


def _negate(a: Interval) -> Interval:
    return _ends(-a[1], -a[0])


def _times(x: arb, y: arb) -> Interval:
    if x == 0 or y == 0:
        return _ZERO, _ZERO
    product = x * y
    if product.is_finite():
        return product.lower(), product.upper()
    return (_INFINITY, _INFINITY) if (x > 0) == (y > 0) else (-_INFINITY, -_INFINITY)


def _multiply(a: Interval, b: Interval) -> Interval:
    if a[0] >= 0 and b[0] >= 0:
        return _times(a[0], b[0])[0], _times(a[1], b[1])[1]
    return _hull(*(_times(x, y) for x in a for y in b))


def _reciprocal(a: Interval) -> Interval:
    _need(a[0] > 0 or a[1] < 0)
    return _ends(*(1 / end if end.is_finite() else _ZERO for end in reversed(a)))


def _magnitude(a: Interval) -> Interval:
    return a if a[0] >= 0 else _negate(a) if a[1] <= 0 else (_ZERO, max(_negate(a)[1], a[1]))


def _whole_power(base: Interval, n: int) -> Interval:
    if n <= 0:
        return _reciprocal(_whole_power(base, -n)) if n else (_ONE, _ONE)
    low, high = base if n % 2 else _magnitude(base)
    return _ends(low**n, high**n)


def _power(base: Interval, exponent: Interval) -> Interval:
    if exponent[0] == exponent[1] and exponent[0].is_integer() and abs(exponent[0]) < 2**64:
        return _whole_power(base, integer_in(exponent[0]))
    _need(base[0] > 0 or (base[0] == 0 and exponent[0] > 0))
    if base[1] == 0:
        return _ZERO, _ZERO
    return _function(UNARY_FUNCTIONS["exp"], _multiply(exponent, _ends(base[0].log(), base[1].log())))


@cache
def _image(name: str) -> Interval:
    ends = UNARY_FUNCTIONS[name].image[:2]
    return _ends(*(arb(end if isinstance(end, float) else fmpq(*end.as_integer_ratio())) for end in ends))


def _wave(function: Function, crest: float, a: Interval) -> Interval:
    """It is monotone between its extremes, which are a multiple of pi apart."""
    first, last = _ends(a[0] / arb.pi() - crest, a[1] / arb.pi() - crest)
    if not (last - first < 2 and abs(first) < arb(2) ** (ctx.prec - 4)):
        return _image(function.name)
    turns = range(integer_in(first.ceil()), integer_in(last.floor()) + 1)
    extremes = [(_image(function.name)[k % 2 == 0],) * 2 for k in turns]
    return _hull(*(_ends(function.ball(end)) for end in a), *extremes)


def _function(function: Function, a: Interval) -> Interval:
    if function.domain != EVERYWHERE:
        _need(_Enclosures({X: a}).truth(template(function.domain)) is True)
    if function.of_integers:
        a = _ends(a[0].ceil(), a[1].ceil())
    if function.crest is not None:
        low, high = _wave(function, function.crest, a)
    elif function.course is None:
        low, high = _ends(function.ball(a[0].union(a[1])))
    else:
        a = _magnitude(a) if function.course is Course.VALLEY else a
        low, high = _ends(*map(function.ball, a[::-1] if function.course is Course.FALLING else a))
    least, greatest = _image(function.name)
    return max(low, least), min(high, greatest)


class _Enclosures:
    def __init__(self, box: Mapping[Term, Interval]) -> None:
        self.known = {variable: _ends(*interval) for variable, interval in box.items()}

    def interval(self, term: Term) -> Interval:
        if term not in self.known:
            self.known[term] = self._compute(term)
        return self.known[term]

    def _compute(self, term: Term) -> Interval:
        op, args = term.op, term.args
        if op == "number":
            return _ends(arb(fmpq(term.value.numerator, term.value.denominator)))
        if op in ("pi", "E"):
            return _ends(arb.pi() if op == "pi" else _ONE.exp())
        if op in NAMED:
            return self.interval(args[0])
        if op == "if":
            chosen = self.truth(args[0])
            return _hull(*map(self.interval, args[1:] if chosen is None else [args[2 - chosen]]))
        _need(term.sort.is_scalar and (op in UNARY_FUNCTIONS or op in _OPERATIONS))
        if op == "mul" and len(args) == 2 and args[0] is args[1]:
            return _whole_power(self.interval(args[0]), 2)
        operands = map(self.interval, args)
        return _OPERATIONS[op](*operands) if op in _OPERATIONS else _function(UNARY_FUNCTIONS[op], *operands)

    def truth(self, formula: Term) -> bool | None:
        """None if the formula is defined on the box, but not known to be constant."""
        op, args = formula.op, formula.args
        if op in NAMED:
            return self.truth(args[0])
        if op in RELATIONS:
            left, right = map(self.interval, args)
            below, above = left[0] < right[1], left[1] > right[0]
            meet = left[0] <= right[1] and right[0] <= left[1]
            signs = (sign for sign, possible in ((-1, below), (0, meet), (1, above)) if possible)
            truths = {sign in RELATIONS[op].holds_at for sign in signs}
            return truths.pop() if len(truths) == 1 else None
        if op == "not":
            inner = self.truth(args[0])
            return None if inner is None else not inner
        _need(op in ("and", "or", "implies"))
        decisive = op != "and"
        verdicts = []
        for k, arg in enumerate(args):
            verdict = self.truth(arg)
            verdicts.append(not verdict if verdict is not None and (op, k) == ("implies", 0) else verdict)
            if verdicts[-1] is decisive and formula.name != "chain":
                break
        return decisive if decisive in verdicts else None if None in verdicts else not decisive


_OPERATIONS: dict[str, Callable[..., Interval]] = {
    "add": _sum,
    "mul": _product,
    "neg": _negate,
    "div": lambda a, b: _multiply(a, _reciprocal(b)),
    "pow": _power,
    "Abs": _magnitude,
    "Min": lambda *all_: (min(low for low, _ in all_), min(high for _, high in all_)),
    "Max": lambda *all_: (max(low for low, _ in all_), max(high for _, high in all_)),
}
