"""Whatever a mean is over, it is linear, and leaves alone what it holds fixed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.scalar.rational import Field, TooLarge
from proofs_check.errors import InputError
from proofs_check.operators import MIRRORED, OPPOSITE
from proofs_check.provers.scalar.reading import linear_term, quotient_term
from proofs_check.running.context.means.operators import (
    Averaging,
    has_means,
    indicator,
    is_named,
    is_size,
    mapped,
    mean_in,
    operands,
    square,
)
from proofs_check.running.context.means.randomness import Randomness
from proofs_check.terms import build
from proofs_check.terms.binding import renamed_apart
from proofs_check.terms.build import ONE, make, rebuild
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms

_MAX_TERMS = 64
_INDEX = re.compile(r"\[[^][]*\]")
_FROM_ABOVE = ("le", "lt", "ne")


def order(term: Term) -> tuple[str, str]:
    """It does not change with the letter of an index."""
    text = str(term)
    return _INDEX.sub("", text), text


def times(*factors: Term) -> Term:
    return build.mul(*(it for it in factors if it is not ONE))


def cancelled(term: Term) -> Term:
    """A number as a quotient of polynomials in lowest terms. It is the same wherever it has a value."""
    parts = list(subterms(term := _by_inner_products(term)))
    field = Field(2 * len(parts))
    field.nonzero.update(it.args[it.op == "div"] for it in parts if it.op in ("div", "pow"))
    # Its spelling then depends on its value alone.
    symbols = (it for it in parts if it.op in ("var", "index") and it.sort.is_scalar and it.free <= term.free)
    try:
        for symbol in sorted(symbols, key=order):
            field.of(symbol)
        return quotient_term(field, field.of(term))
    except TooLarge:
        return term


def _by_inner_products(term: Term) -> Term:
    """With those of sums and multiples multiplied out, and the terms of each sum cancelled."""
    is_square = term.op == "pow" and is_named(term.args[0], "norm") and rational_value(term.args[1]) == 2
    vectors = term.args[0].args[1:] * 2 if is_square else term.args * (term.op == "dot")
    if len(vectors) == 2 and len(vectors[0].shape) == 1:
        pairs = [(a, b, *sorted((u, v), key=order)) for (a, u), (b, v) in product(*map(_multiples, vectors))]
        return build.add(*(times(a, b, square(u) if u is v else make("dot", u, v)) for a, b, u, v in pairs))
    if term.op == "sum" and not term.shape:
        body = cancelled(term.args[0])
        return body if body is build.ZERO else rebuild(term, (body, *term.args[1:]))
    is_arithmetic = term.op in ("add", "neg", "mul", "div", "pow") and not term.shape
    return rebuild(term, map(_by_inner_products, term.args)) if is_arithmetic else term


def _multiples(vector: Term) -> list[tuple[Term, Term]]:
    """The numbers and vectors of which it is a combination."""
    parts = vector.args
    inner = [it for it in parts if it.shape]
    if vector.op == "add" and len(inner) == len(parts):
        return [it for part in parts for it in _multiples(part)]
    if (
        vector.op not in ("neg", "mul", "div", "sum")
        or len(inner) != 1
        or (vector.op == "div" and parts[1].shape)
    ):
        return [(ONE, vector)]
    found = [(rebuild(vector, (a if it.shape else it for it in parts)), u) for a, u in _multiples(inner[0])]
    return found if all(u.free.isdisjoint(vector.bound) for _, u in found) else [(ONE, vector)]


def _is_bilinear(term: Term) -> bool:
    return term.op in ("dot", "matmul") or is_named(term, "outer")


def _is_frobenius(term: Term) -> bool:
    gram = term.args[0].args[0] if term.op == "sqrt" and term.args[0].op == "trace" else term
    return gram is not term and gram.op == "matmul" and gram.args[0] is _transposed(gram.args[1])


def _is_aggregate(term: Term) -> bool:
    """A sum over a set, or an integral that is not interpreted."""
    return term.op == "apply" and term.args[0].name.rstrip("_") in ("sum_over", "integral_over")


def _over(term: Term, *parts: Term) -> Term:
    return notation(term.name, *parts) if term.op == "notation" else rebuild(term, parts)


@dataclass(frozen=True)
class Linearity:
    randomness: Randomness
    mean: Averaging

    def is_fixed(self, term: Term) -> bool:
        return self.randomness.is_fixed(self.mean, term)

    def linear_in(self, term: Term) -> list[int]:
        """The operands in which it is jointly linear, the others being fixed."""
        parts = operands(term)
        moving = [k for k, part in enumerate(parts) if not self.is_fixed(part)]
        if term.op in ("add", "neg", "trace", "transpose"):
            return list(range(len(parts)))
        is_first = term.op in ("div", "sum") or (term.op == "index" and bool(parts[0].shape))
        is_linear = (
            (_is_aggregate(term) and moving == [1])
            or term.op == "lambda"
            or (is_first and moving == [0])
            or ((term.op == "mul" or _is_bilinear(term)) and len(moving) == 1)
            or (term.op == "if" and 0 not in moving)
        )
        return moving if is_linear else []

    def parts_of(self, term: Term) -> Term:
        """The mean of the term, as far inside as it goes."""
        if self.is_fixed(term):
            return term
        term = renamed_apart(term, self.mean.tags) if term.bound else term
        if places := self.linear_in(term):
            return _over(
                term, *(self.parts_of(it) if k in places else it for k, it in enumerate(operands(term)))
            )
        scale, rest = self.split(term)
        if scale is not ONE or rest is not term:
            return times(scale, self.parts_of(rest) if self.linear_in(rest) else self._whole(rest))
        return self._whole(term)

    def _whole(self, term: Term) -> Term:
        event = term.args[1] if is_named(term, "Indicator") else build.TRUE
        if event.op == "not":
            return build.sub(1, self.parts_of(indicator(event.args[0])))
        if is_comparison(event) and not self.is_fixed(event):
            event = self.tail(event)
            if event.op in _FROM_ABOVE:
                return build.sub(1, self.mean.of(indicator(make(OPPOSITE[event.op], *event.args))))
            term = indicator(event)
        return term if self.is_fixed(term) else self.mean.of(term)

    def tail(self, event: Term) -> Term:
        """The same comparison, with what moves on the left and what is fixed on the right."""
        parts, constant = linear_form(build.sub(*event.args))
        moving = sorted((it for it in parts if not self.is_fixed(it)), key=order)
        if not moving:
            return event
        unit = parts[moving[0]]
        fixed = {it: -parts[it] / unit for it in sorted(parts, key=order) if it not in moving}
        sides = ({it: parts[it] / unit for it in moving}, Fraction(0)), (fixed, -constant / unit)
        return make(event.op if unit > 0 else MIRRORED[event.op], *map(linear_term, sides))

    def like_terms(self, term: Term) -> dict[Term, Term]:
        """The fixed multiple of each thing that moves in it, and for 1 the rest."""
        found: dict[Term, list[Term]] = {}
        for scale, rest in map(self.split, self._summands(term)):
            found.setdefault(rest, []).append(scale)
        totals = ((rest, cancelled(build.add(*scales))) for rest, scales in found.items())
        return {rest: scale for rest, scale in totals if scale is not build.ZERO}

    def split(self, term: Term) -> tuple[Term, Term]:
        """A fixed number, and what it multiplies."""
        if self.is_fixed(term):
            return (ONE, term) if term.shape else (term, ONE)
        parts = operands(term)
        if term.op == "neg":
            scale, rest = self.split(parts[0])
            return build.neg(scale), rest
        if term.op == "transpose":
            scale, rest = self.split(parts[0])
            return scale, _transposed(rest)
        if term.op == "pow" and parts[1] is ONE:
            return self.split(parts[0])
        if term.op == "mul" or _is_bilinear(term):
            scales, rests = zip(*map(self.split, parts), strict=True)
            if term.op == "mul":
                return times(*scales), _product(rests)
            rests = tuple(sorted(rests, key=order)) if term.op == "dot" else rests
            is_square = term.op == "dot" and rests[0] is rests[1]
            return times(*scales), square(rests[0]) if is_square else _over(term, *rests)
        if term.op == "div":
            (a, top), (b, bottom) = map(self.split, parts)
            return a if b is ONE else build.div(a, b), top if bottom is ONE else build.div(top, bottom)
        if term.op == "pow" and (n := rational_value(parts[1])) and n > 0 and n.denominator == 1:
            is_squared = n == 2 and is_size(parts[0])
            scale, rest = self.split(operands(parts[0])[0] if is_squared else parts[0])
            rest = square(rest) if is_squared else build.power(rest, n)
            return ONE if scale is ONE else build.power(scale, n), rest
        if is_size(term):
            scale, rest = self.split(parts[0])
            return ONE if scale is ONE else make("Abs", scale), _over(term, rest)
        if term.op == "exp" and parts[0].op == "add":
            fixed = [it for it in parts[0].args if self.is_fixed(it)]
            rest = build.add(*sorted((it for it in parts[0].args if it not in fixed), key=order))
            return make("exp", build.add(*fixed)) if fixed else ONE, make("exp", rest)
        if term.op == "sum":
            scale, rest = self.split(parts[0])
            if term.bound[0] not in scale.free and rest is not ONE:
                return scale, rebuild(term, (rest, *parts[1:]))
        return ONE, term

    def multiplied_out(self, term: Term) -> Term:
        return build.add(*self._summands(term))

    def _summands(self, term: Term) -> list[Term]:
        parts = operands(term)
        if self.is_fixed(term) or mean_in(term):
            return [term]
        if term.op == "add":
            found: list[Term] = []
            for it in (it for part in parts for it in self._summands(part)):
                contrary = it.args[0] if it.op == "neg" else build.neg(it)
                found.remove(contrary) if contrary in found else found.append(it)
            return found or [term]
        if term.op in ("neg", "div", "sum", "trace", "transpose"):
            return [rebuild(term, (it, *parts[1:])) for it in self._summands(parts[0])]
        if term.op == "pow" and rational_value(parts[1]) == 2 and _is_frobenius(parts[0]):
            return self._summands(parts[0].args[0])
        if term.op == "pow" and (n := rational_value(parts[1])) in (2, 3, 4):
            is_squared = n == 2 and is_size(parts[0])
            base = operands(parts[0])[0] if is_squared else parts[0]
            term = make("dot", base, base) if base.shape and is_squared else build.mul(*[base] * int(n or 0))
            parts = term.args
        if term.op == "mul" or _is_bilinear(term):
            products = [_over(term, *chosen) for chosen in product(*map(self._summands, parts))]
            if len(products) > _MAX_TERMS:
                raise InputError("it has too many terms")
            return products
        if term.op in ("Max", "Min") and not term.shape:
            return [rebuild(term, sorted(map(cancelled, parts), key=order))]
        if term.op == "exp":
            pairs = self.like_terms(parts[0]).items()
            return [make("exp", build.add(*(times(scale, rest) for rest, scale in pairs)))]
        if is_named(term, "Indicator") and (event := parts[0]).op in ("and", "or", "not") and event.args:
            each = list(map(indicator, event.args))
            if event.op == "and":
                return self._summands(build.mul(*each))
            return self._summands(
                build.sub(1, each[0] if event.op == "not" else build.mul(*(build.sub(1, it) for it in each)))
            )
        return [term]

    def by_second_moments(self, term: Term) -> Term | None:
        """The mean of a quadratic form in one vector, from that of its outer square."""
        is_square = term.op == "pow" and rational_value(term.args[1]) == 2
        base = term.args[0] if is_square else term
        for inner, v in (term.args, term.args[::-1]) if term.op == "mul" and len(term.args) == 2 else ():
            if inner.op == "dot" and v in inner.args and self.is_fixed(u := inner.args[inner.args[0] is v]):
                return make("matmul", self.mean.of(notation("outer", v, v)), u)
        if is_square and base.op == "dot":
            fixed, moving = sorted(base.args, key=lambda it: not self.is_fixed(it))
            spread = self.mean.of(notation("outer", moving, moving))
            return make("dot", fixed, make("matmul", spread, fixed)) if self.is_fixed(fixed) else None
        sides = base.args[1:] * 2 if is_square and is_named(base, "norm") else term.args * (term.op == "dot")
        if len(sides) != 2 or len(sides[0].shape) != 1:
            return None
        (left, v), (right, w) = map(self._maps, sides)
        factors = [*(_transposed(it) for it in reversed(left)), *right, self.mean.of(notation("outer", v, v))]
        return make("trace", reduce(lambda a, b: make("matmul", a, b), factors)) if v is w else None

    def _maps(self, vector: Term) -> tuple[list[Term], Term]:
        """The fixed matrices, from the left, that make it of another vector."""
        if vector.op == "matmul":
            matrix, inner = sorted(vector.args, key=lambda it: -len(it.shape))
            if self.is_fixed(matrix):
                rest, last = self._maps(inner)
                return [matrix if matrix is vector.args[0] else _transposed(matrix), *rest], last
        return [], vector

    def stripped(self, term: Term) -> Term | None:
        """What it is the mean of. A mean that stands in no linear place is fixed, and stays."""
        return self._stripped(term) if self.is_fixed(term) else None

    def _stripped(self, term: Term) -> Term:
        if mean_in(term) == self.mean:
            return term.args[1]
        if (
            not has_means(term)
            or mean_in(term)
            or any(x in tag.free for x in term.bound for tag in self.mean.tags)
        ):
            return term
        parts = operands(term)
        holding = [k for k, part in enumerate(parts) if has_means(part)]
        if term.op in ("div", "sum", "trace", "transpose") or (term.op == "index" and parts[0].shape):
            holding = [0]
        elif _is_aggregate(term):
            holding = [1]
        elif term.op == "mul" or _is_bilinear(term):
            holding = holding[-1:]
        elif term.op not in ("add", "neg", "lambda"):
            return term
        return _over(term, *(self._stripped(it) if k in holding else it for k, it in enumerate(parts)))

    def towered(self, term: Term) -> Term:
        """With the same mean, and without the finer means in it."""
        if not has_means(term) or self.is_fixed(term):
            return term
        if inner := next((it for it in _outermost(term) if self.randomness.is_coarser(self.mean, it)), None):
            bare = Linearity(self.randomness, inner).stripped(term)
            if bare is not None and bare is not term:
                return self.towered(bare)
        places = self.linear_in(term)
        if any(x in tag.free for x in term.bound for tag in self.mean.tags):
            return term
        return _over(term, *(self.towered(it) if k in places else it for k, it in enumerate(operands(term))))


def _transposed(matrix: Term) -> Term:
    return matrix.args[0] if matrix.op == "transpose" else make("transpose", matrix)


def _outermost(term: Term) -> Iterable[Averaging]:
    if mean := mean_in(term):
        return [mean]
    return [it for part in operands(term) if has_means(part) for it in _outermost(part)]


def _product(factors: Iterable[Term]) -> Term:
    """Equal factors become a power, and exponentials one."""
    counts, exponents = Counter[Term](), list[Term]()
    for factor in (it for part in factors for it in (part.args if part.op == "mul" else (part,))):
        n = rational_value(factor.args[1]) if factor.op == "pow" else None
        if factor.op == "exp":
            exponents += factor.args[0].args if factor.args[0].op == "add" else factor.args
        elif n and n > 0 and n.denominator == 1:
            counts[factor.args[0]] += int(n)
        elif factor is not ONE:
            counts[factor] += 1
    found = [it if n == 1 or is_named(it, "Indicator") else build.power(it, n) for it, n in counts.items()]
    found += [make("exp", build.add(*sorted(exponents, key=order)))] * bool(exponents)
    return build.mul(*sorted(found, key=order))


def tidy_events(term: Term) -> Term:
    """An event that is defined by its indicator is that event."""
    term = mapped(term, tidy_events)
    is_event = term.op == "gt" and term.args[1] is build.ZERO and is_named(term.args[0], "Indicator")
    return term.args[0].args[1] if is_event else term
