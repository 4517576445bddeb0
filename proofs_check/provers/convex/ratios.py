"""Quotients of polynomials in the parameters, as terms and as floats."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from proofs_check.core.scalar.rational import Ratio
from proofs_check.core.structure.gram import MAX_PARAMETERS, Form, Gram
from proofs_check.floating import Floats
from proofs_check.terms import build
from proofs_check.terms.tree import Term


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def _scaled(coefficient: Fraction, factors: list[Term]) -> Term:
    size = build.mul(*[abs(coefficient)] * (abs(coefficient) != 1), *factors)
    return build.neg(size) if coefficient < 0 else size


def _powers(bases: Sequence[Term], exponents: Sequence[Any]) -> list[Term]:
    return [_power(x, int(k)) for x, k in zip(bases, exponents, strict=False) if k]


def _power(base: Term, exponent: int) -> Term:
    """The square of a norm would be read back as an inner product, and not as the parameter's square."""
    if exponent == 1 or base.op in ("sqrt", "Abs"):
        return build.mul(*[base] * exponent)
    return build.power(base, exponent)


def polynomial_term(gram: Gram, polynomial: Any) -> Term:
    return build.add(*(_scaled(_fraction(c), _powers(gram.parameters, k)) for k, c in polynomial.terms()))


def ratio_term(gram: Gram, ratio: Ratio) -> Term:
    """In factors, whose signs are the easiest to prove."""
    if not ratio.top:
        return build.ZERO
    (a, top), (b, bottom) = ratio.top.factor(), ratio.bottom.factor()
    above, below = (
        _powers([polynomial_term(gram, factor) for factor, _ in side], [k for _, k in side])
        for side in (top, bottom)
    )
    term = _scaled(_fraction(a / b), above)
    return build.div(term, build.mul(*below)) if below else term


def form_term(gram: Gram, form: Form) -> Term:
    def part(atoms: tuple[Term, ...], coefficient: Ratio) -> Term:
        return build.mul(
            ratio_term(gram, coefficient), *([build.make("dot", *atoms)] if atoms[1:] else atoms)
        )

    return build.add(*(part(*item) for item in form.items()))


def rational(ratio: Ratio | None) -> Fraction | None:
    if ratio is None or not (ratio.top.is_constant() and ratio.bottom.is_one()):
        return None
    return _fraction(ratio.top.leading_coefficient()) if ratio.top else Fraction(0)


def parameters_in(ratio: Ratio) -> set[int]:
    return {k for side in (ratio.top, ratio.bottom) for k, degree in enumerate(side.degrees()) if degree > 0}


def exactly(ratio: Ratio, values: Sequence[Fraction]) -> Fraction:
    point = [fmpq(*x.as_integer_ratio()) for x in values] + [fmpq(0)] * (MAX_PARAMETERS - len(values))
    return _fraction(ratio.top(*point)) / _fraction(ratio.bottom(*point))


def evaluated(ratio: Ratio, values: Floats) -> Floats:
    """`values` has a row for each parameter, and a column for each point."""

    def of(polynomial: Any) -> Floats:
        found = np.zeros(values.shape[1])
        for exponents, coefficient in polynomial.terms():
            part = float(coefficient)
            for row, k in zip(values, exponents, strict=False):
                part = part * row ** int(k) if k else part
            found += part
        return found

    if (value := rational(ratio)) is not None:
        return np.full(values.shape[1], float(value))
    with np.errstate(all="ignore"):
        return of(ratio.top) / of(ratio.bottom)
