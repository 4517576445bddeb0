"""Reading the scalar structure of formulas, and writing normal forms back as terms."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from proofs_check.core.scalar.linear import LinearForm, linear_form, rational_value
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.core.scalar.rational import Field, FlintPolynomial, Ratio, operands
from proofs_check.terms.build import ONE, ZERO, add, div, mul, neg, number, power, sub
from proofs_check.terms.tree import CONNECTIVES, Term


def children(term: Term) -> tuple[Term, ...]:
    return term.args if term.op in CONNECTIVES or is_comparison(term) else operands(term)


@lru_cache(maxsize=1 << 14)
def _nodes(term: Term) -> tuple[Term, ...]:
    return tuple(dict.fromkeys((*(node for child in children(term) for node in _nodes(child)), term)))


def nodes(*terms: Term) -> list[Term]:
    """The subterms that are not inside an opaque one, operands first."""
    return list(dict.fromkeys(node for term in terms for node in _nodes(term)))


def is_unknown(term: Term) -> bool:
    """Whether it is a variable, an entry, a value of an unknown function, or opaque."""
    closed = term.op in ("number", "pi", "E") or term.op in CONNECTIVES
    return term.op in ("apply", "index") or not (closed or children(term))


@lru_cache(maxsize=1 << 14)
def unknowns(term: Term) -> tuple[Term, ...]:
    return tuple(filter(is_unknown, _nodes(term)))


def is_algebraic(*terms: Term) -> bool:
    """Whether z3 alone can decide formulas made of these, in principle."""
    plain = {"add", "mul", "neg", "div", "number", "sqrt", "Abs", "Min", "Max", "if"}
    return all(
        node.op in plain
        or not node.free
        or is_unknown(node)
        or node.sort.kind == "truth"
        or (node.op == "pow" and rational_value(node.args[1]) is not None)
        for node in nodes(*terms)
    )


def gap_of(relation: Term) -> Term:
    """The greater side minus the lesser."""
    greater, lesser = relation.args[:: -1 if relation.op in ("lt", "le") else 1]
    return greater if lesser is ZERO else neg(lesser) if greater is ZERO else sub(greater, lesser)


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def scaled(coefficient: Fraction | int, *factors: Term) -> Term:
    if not factors or not coefficient:
        return number(coefficient)
    if abs(coefficient) == 1:
        return mul(*factors) if coefficient > 0 else neg(mul(*factors))
    return mul(coefficient, *factors)


def raised(base: Term, exponent: int | Fraction) -> Term:
    return base if exponent == 1 else power(base, exponent)


def linear_term(form: LinearForm) -> Term:
    return add(*(scaled(coefficient, part) for part, coefficient in form[0].items()), *filter(None, form[1:]))


def product_of(factors: Iterable[tuple[Term, int]]) -> Term:
    """Negative powers go below a fraction bar."""
    listed = list(factors)
    top = mul(*(raised(base, n) for base, n in listed if n > 0))
    bottom = mul(*(raised(base, -n) for base, n in listed if n < 0))
    return top if bottom is ONE else div(top, bottom)


def polynomial_term(field: Field, polynomial: FlintPolynomial) -> Term:
    return add(
        *(
            scaled(
                fraction(coefficient), *(raised(field.atoms[k], int(n)) for k, n in enumerate(powers) if n)
            )
            for powers, coefficient in polynomial.terms()
        )
    )


def quotient_term(field: Field, ratio: Ratio) -> Term:
    top = polynomial_term(field, ratio.top)
    return top if ratio.bottom.is_one() else div(top, polynomial_term(field, ratio.bottom))


def sides_of(relation: Term) -> tuple[Term, Term]:
    """The greater and the lesser, with the negative summands moved across if one side is 0."""
    if ZERO not in relation.args:
        greater, lesser = relation.args[:: -1 if relation.op in ("lt", "le") else 1]
        return greater, lesser
    parts, constant = linear_form(gap_of(relation))
    greater, lesser = (
        linear_term(
            ({part: sign * c for part, c in parts.items() if sign * c > 0}, max(sign * constant, Fraction(0)))
        )
        for sign in (1, -1)
    )
    return greater, lesser


def factors_of(ratio: Ratio) -> tuple[Fraction, list[tuple[FlintPolynomial, int]]]:
    """The constant and the irreducible factors, those of the denominator with negative powers."""
    (above, top), (below, bottom) = ratio.top.factor(), ratio.bottom.factor()
    return fraction(above / below), [*((f, int(n)) for f, n in top), *((f, -int(n)) for f, n in bottom)]
