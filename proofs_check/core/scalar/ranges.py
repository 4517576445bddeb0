"""Signs and ranges of terms, from the ranges of their parts and from the hypotheses that bound them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from math import ceil, floor, inf
from typing import Any, NamedTuple

from flint import arb, ctx

from proofs_check.core.evaluation.scalars import bounds as enclosure
from proofs_check.core.scalar.linear import (
    MAX_BITS,
    LinearForm,
    bits,
    combination,
    linear_form,
    rational_value,
)
from proofs_check.core.sequent import Sequent, require
from proofs_check.operators import MIRRORED, OPPOSITE, RELATIONS, UNARY_FUNCTIONS
from proofs_check.operators.records import EVERYWHERE, Course, Function
from proofs_check.terms.build import ZERO, conjuncts, make, neg, number, sub
from proofs_check.terms.templates import X, template
from proofs_check.terms.tree import Term

#: A rational or an infinity, and whether it is excluded.
End = tuple[Any, bool]
Uses = frozenset[Term]
_NOTHING: Uses = frozenset()


class Range(NamedTuple):
    """An interval that holds a term's value wherever the hypotheses in `uses` are true."""

    low: End = (-inf, True)
    high: End = (inf, True)
    uses: Uses = _NOTHING

    def is_(self, op: str, value: Fraction | int = 0) -> bool:
        """Whether every member stands in the relation `op` to `value`."""
        if op == "eq":
            return self.is_("ge", value) and self.is_("le", value)
        if op == "ne":
            return self.is_("gt", value) or self.is_("lt", value)
        end, excluded = self.low if op in ("gt", "ge") else self.high
        return (excluded or op in ("ge", "le")) if end == value else (end > value) == (op in ("gt", "ge"))

    def using(self, *others: Uses) -> Range:
        return Range(self.low, self.high, self.uses.union(*others))


_ALL = Range()


def is_finite(value: object) -> bool:
    return not isinstance(value, float)


def _end(value: Fraction | int, excluded: bool) -> End:
    # Python's integers are far quicker than its fractions.
    return value.numerator if value.denominator == 1 else value, excluded


def _point(value: Fraction | int) -> Range:
    end = _end(value, False)
    return Range(end, end)


def _standing(op: str, other: Range) -> Range:
    """The numbers that stand in the relation `op` to a member of `other`."""
    low = (other.low[0], other.low[1] or op == "gt") if op in ("gt", "ge", "eq") else _ALL.low
    high = (other.high[0], other.high[1] or op == "lt") if op in ("lt", "le", "eq") else _ALL.high
    return Range(low, high, other.uses)


def _from_above(end: End) -> tuple[Any, bool]:
    return end[0], not end[1]


def _meet(a: Range, b: Range) -> Range:
    if a is _ALL or b is _ALL:
        return b if a is _ALL else a
    low, high = max(a.low, b.low), min(a.high, b.high, key=_from_above)
    for one in (a, b):
        if (low, high) == one[:2]:
            return one
    return Range(low, high, a.uses | b.uses)


def _hull(ends: list[End], uses: Uses) -> Range:
    return Range(min(ends), max(ends, key=_from_above), uses)


def _add(a: Range, b: Range) -> Range:
    def plus(x: End, y: End) -> End:
        return x if not is_finite(x[0]) else y if not is_finite(y[0]) else (x[0] + y[0], x[1] or y[1])

    return Range(plus(a.low, b.low), plus(a.high, b.high), a.uses | b.uses)


def _negate(a: Range) -> Range:
    return Range((-a.high[0], a.high[1]), (-a.low[0], a.low[1]), a.uses)


def _times(x: End, y: End) -> End:
    if not x[0] or not y[0]:
        return 0, (x[1] or bool(x[0])) and (y[1] or bool(y[0]))
    if is_finite(x[0]) and is_finite(y[0]):
        return x[0] * y[0], x[1] or y[1]
    return inf if (x[0] > 0) == (y[0] > 0) else -inf, True


def _multiply(a: Range, b: Range) -> Range:
    if a.low[0] >= 0 and b.low[0] >= 0:
        return Range(_times(a.low, b.low), _times(a.high, b.high), a.uses | b.uses)
    return _hull([_times(x, y) for x in a[:2] for y in b[:2]], a.uses | b.uses)


def _reciprocal(a: Range) -> Range:
    if not a.is_("ge"):
        return _negate(_reciprocal(_negate(a))) if a.is_("le") else _ALL
    if not a.is_("gt"):  # 1/0 is 0
        return _standing("ge", _point(0)).using(a.uses)
    low, high = (
        (Fraction(1, x) if x and is_finite(x) else 0 if x else inf, out) for x, out in (a.high, a.low)
    )
    return Range(low, high, a.uses) if is_finite(low[0]) else _ALL


def _magnitude(a: Range) -> Range:
    return _meet(_maximum(a, _negate(a)), _standing("ge", _point(0)))


def _maximum(a: Range, b: Range) -> Range:
    return Range(max(a.low, b.low), max(a.high, b.high, key=_from_above), a.uses | b.uses)


def _whole_power(a: Range, n: int) -> Range:
    if n <= 0:
        return _reciprocal(_whole_power(a, -n)) if n else _point(1)
    a = a if n % 2 else _magnitude(a)
    if any(is_finite(x) and abs(x) not in (0, 1) and bits(x) * n > MAX_BITS for x, _ in a[:2]):
        return _standing("gt" if a.is_("gt") else "ge", _point(0)).using(a.uses) if a.is_("ge") else _ALL
    low, high = ((x**n if is_finite(x) else x, out) for x, out in a[:2])
    return Range(low, high, a.uses)


@lru_cache(maxsize=1 << 12)
def _enclosed(closed: Term) -> Range:
    def exact(end: arb, otherwise: End) -> End:
        if not end.is_finite():
            return otherwise
        mantissa, exponent = map(int, end.man_exp())
        return _end(mantissa * Fraction(2) ** exponent, False) if abs(exponent) < MAX_BITS else otherwise

    with ctx.workprec(192):
        ends = enclosure(closed, {})
    return Range(exact(ends[0], _ALL.low), exact(ends[1], _ALL.high)) if ends else _ALL


@lru_cache(maxsize=1 << 12)
def _meets(domain: str, low: End, high: End) -> bool:
    """Whether every number between these ends does."""
    ranges = Ranges(())
    ranges._known[X] = Range(low, high)
    return ranges.shows(template(domain)) is not None


def _through(function: Function, a: Range) -> Range:
    least, greatest, closed = function.image
    image = Range(
        (least, not (closed and is_finite(least))), (greatest, not (closed and is_finite(greatest)))
    )
    if function.domain != EVERYWHERE:
        if not _meets(function.domain, a.low, a.high):
            return _ALL
        image = image.using(a.uses)
    if function.course not in (Course.RISING, Course.FALLING, Course.VALLEY):
        return image
    a = _magnitude(a) if function.course is Course.VALLEY else a
    ends = (a.high, a.low) if function.course is Course.FALLING else (a.low, a.high)
    for (end, excluded), ops in zip(ends, (("ge", "gt"), ("le", "lt")), strict=True):
        if is_finite(end):
            value = _enclosed(make(function.name, number(end)))
            image = _meet(image, _standing(ops[excluded], value).using(a.uses))
    return image


@lru_cache(maxsize=1 << 14)
def _normalised(left: Term, right: Term) -> tuple[frozenset[tuple[Term, Fraction]], Fraction, Fraction]:
    """(q, scale, shift) with left - right = scale*q + shift, where all multiples of q have the same q."""
    parts, shift = combination((1, linear_form(left)), (-1, linear_form(right)))
    scale = parts[min(parts, key=id)] if parts else Fraction(1)
    return frozenset((part, coefficient / scale) for part, coefficient in parts.items()), scale, shift


class Ranges:
    """What the hypotheses say directly of each term."""

    def __init__(self, hypotheses: Iterable[Term]) -> None:
        self.hypotheses = dict.fromkeys(hypotheses)
        self._bounded: dict[object, Range] = {}
        self._avoided: dict[object, Uses] = {}
        self._compared: dict[Term, list[tuple[str, Term, Uses]]] = {}
        self._known: dict[Term, Range] = {}
        for hypothesis in self.hypotheses:
            self._assume(hypothesis)

    def _assume(self, hypothesis: Term) -> None:
        relation = hypothesis.args[0] if hypothesis.op == "not" else hypothesis
        if not is_comparison(relation):
            return
        op, uses = relation.op if relation is hypothesis else OPPOSITE[relation.op], frozenset([hypothesis])
        self._note(op, *relation.args, uses=uses)
        self._note_magnitude(op, *relation.args, uses=uses)
        self._note_magnitude(MIRRORED[op], *reversed(relation.args), uses=uses)

    def _note_magnitude(self, op: str, left: Term, right: Term, *, uses: Uses) -> None:
        if left.op == "Abs" and op in ("lt", "le"):
            self._note(op, left.args[0], right, uses=uses)
            self._note(MIRRORED[op], left.args[0], neg(right), uses=uses)

    def _note(self, op: str, left: Term, right: Term, *, uses: Uses) -> None:
        key, scale, shift = _normalised(left, right)
        if op == "ne":
            self._avoided[key, -shift / scale] = uses
            return
        bound = _standing(op if scale > 0 else MIRRORED[op], _point(-shift / scale)).using(uses)
        self._bounded[key] = _meet(self._bounded.get(key, _ALL), bound)
        if len(key) > 1:
            self._compared.setdefault(left, []).append((op, right, uses))
            self._compared.setdefault(right, []).append((MIRRORED[op], left, uses))

    def of(self, term: Term) -> Range:
        if term not in self._known:
            value = rational_value(term)
            if value is not None:
                return self._known.setdefault(term, _point(value))
            # The first estimate is stored before it is improved, since comparisons go round in circles.
            self._known[term] = found = self._stated(term)
            self._known[term] = found = _meet(found, self._from_parts(term))
            for op, other, uses in self._compared.get(term, ()):
                found = _meet(found, _standing(op, self.of(other)).using(uses))
            self._known[term] = self._sharpened(term, found)
        return self._known[term]

    def _stated(self, term: Term) -> Range:
        key, scale, shift = _normalised(term, ZERO)
        bound = self._bounded.get(key)
        return _add(_multiply(bound, _point(scale)), _point(shift)) if bound else _ALL

    def _sharpened(self, term: Term, found: Range) -> Range:
        if any(is_finite(end) and bits(end) > 2 * MAX_BITS for end, _ in found[:2]):
            return _ALL
        if (0, False) in found[:2] and (uses := self._avoids_zero(term)) is not None:
            found = _meet(found, _standing("gt" if found.is_("ge") else "lt", _point(0))).using(
                uses, found.uses
            )
        if term.is_integer:
            (low, above), (high, below) = found[:2]
            least = (floor(low) + 1 if above else ceil(low), False) if is_finite(low) else found.low
            most = (ceil(high) - 1 if below else floor(high), False) if is_finite(high) else found.high
            return Range(least, most, found.uses)
        return found

    def _avoids_zero(self, term: Term) -> Uses | None:
        key, scale, shift = _normalised(term, ZERO)
        stated = self._avoided.get((key, -shift / scale))
        whole = term.op == "pow" and term.args[1].is_integer
        if stated is None and (whole or term.op in _ZERO_AT_ZERO):
            return _all_of(self._relation("ne", arg) for arg in (term.args[:1] if whole else term.args))
        return stated

    def _combined(self, form: LinearForm) -> Range:
        scaled = (_multiply(self.of(part), _point(coefficient)) for part, coefficient in form[0].items())
        return reduce(_add, scaled, _point(form[1]))

    def _from_parts(self, term: Term) -> Range:
        op = term.op
        if op not in _BY_PARTS and op != "pow":
            return _ALL if term.free else _enclosed(term)
        parts = [self.of(arg) for arg in term.args[op == "if" :]]
        found = self._power(term, *parts) if op == "pow" else _BY_PARTS[op](*parts)
        if op == "mul" and len(parts) == 2 and term.args[0] is term.args[1]:
            found = _whole_power(parts[0], 2)
        if op == "add" and len(linear_form(term)[0]) != sum(len(linear_form(arg)[0]) for arg in term.args):
            found = _meet(found, self._combined(linear_form(term)))
        return found if term.free else _meet(found, _enclosed(term))

    def _power(self, term: Term, base: Range, exponent: Range) -> Range:
        value = rational_value(term.args[1])
        if value is not None and value.denominator == 1:
            return _whole_power(base, value.numerator)
        if base.is_("gt"):
            return _BY_PARTS["exp"](_multiply(exponent, _BY_PARTS["log"](base))).using(base.uses)
        if base.is_("ge") and exponent.is_("ge"):
            top = (1, False) if base.is_("le", 1) else _ALL.high
            return Range((0, False), top, base.uses | exponent.uses)
        return _ALL

    def _relation(self, op: str, difference: Term) -> Uses | None:
        found = self.of(difference)
        return found.uses if found.is_(op) else self._avoids_zero(difference) if op == "ne" else None

    def shows(self, formula: Term, truth: bool = True) -> Uses | None:
        """The hypotheses from which the formula has this truth value, if that is evident."""
        op, args = formula.op, formula.args
        if truth and formula in self.hypotheses:
            return frozenset([formula])
        if is_comparison(formula):
            return self._relation(op if truth else OPPOSITE[op], args[0] if args[1] is ZERO else sub(*args))
        if op == "not":
            return self.shows(args[0], not truth)
        if op not in ("and", "or", "implies"):
            return None
        parts = (self.shows(arg, truth != (op == "implies" and k == 0)) for k, arg in enumerate(args))
        if (op == "and") == truth:
            return _all_of(parts)
        found = next((uses for uses in parts if uses is not None), None)
        if found is None and op == "implies" and truth:
            found = Ranges((*self.hypotheses, *conjuncts(args[0]))).shows(args[1])
            return None if found is None else frozenset(h for h in found if h in self.hypotheses)
        return found


def _all_of(parts: Iterable[Uses | None]) -> Uses | None:
    total = _NOTHING
    for uses in parts:
        if uses is None:
            return None
        total |= uses
    return total


def is_comparison(formula: Term) -> bool:
    return formula.op in RELATIONS and formula.args[0].sort.is_scalar and formula.args[1].sort.is_scalar


_ZERO_AT_ZERO = {"mul", "div", "neg", "Abs"} | {
    name
    for name, function in UNARY_FUNCTIONS.items()
    if function.odd and function.course is Course.RISING and function.domain == EVERYWHERE
}
_BY_PARTS: dict[str, Callable[..., Range]] = {
    **{name: partial(_through, function) for name, function in UNARY_FUNCTIONS.items()},
    "add": lambda *terms: reduce(_add, terms),
    "mul": lambda *factors: reduce(_multiply, factors),
    "div": lambda a, b: _multiply(a, _reciprocal(b)),
    "neg": _negate,
    "Abs": _magnitude,
    "Max": lambda *all_: reduce(_maximum, all_),
    "Min": lambda *all_: _negate(reduce(_maximum, map(_negate, all_))),
    "if": lambda a, b: _hull([*a[:2], *b[:2]], a.uses | b.uses),
    "floor": lambda a: _add(a, Range((-1, True), (0, False))),
    "ceiling": lambda a: _add(a, Range((0, False), (1, True))),
}


def bounds(sequent: Sequent) -> list[Sequent]:
    """H |- G, where interval arithmetic shows G from the bounds in H."""
    require(Ranges(sequent.hypotheses).shows(sequent.goal) is not None, "the bounds do not show the goal")
    return []
