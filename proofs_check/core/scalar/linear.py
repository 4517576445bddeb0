"""A term as a rational combination of its non-linear parts."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import comb, factorial, prod

from proofs_check.terms.build import mul
from proofs_check.terms.tree import Term

#: Exact numbers longer than this are not computed.
MAX_BITS = 20_000

#: The coefficient of each part, and the constant term.
LinearForm = tuple[Mapping[Term, Fraction], Fraction]


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def rational_value(term: Term) -> Fraction | None:
    """The value of a term such as 3, 1 - 1/10**6 or x - x."""
    parts, constant = linear_form(term)
    return None if parts else constant


def combination(*scaled: tuple[Fraction | int, LinearForm]) -> LinearForm:
    parts: dict[Term, Fraction] = {}
    for factor, (own, _) in scaled:
        for part, coefficient in own.items():
            parts[part] = parts[part] + factor * coefficient if part in parts else factor * coefficient
    constant = sum((factor * form[1] for factor, form in scaled if form[1]), Fraction(0))
    return {part: coefficient for part, coefficient in parts.items() if coefficient}, constant


@lru_cache(maxsize=1 << 16)
def linear_form(term: Term) -> LinearForm:
    op, args = term.op, term.args
    if op == "number":
        return {}, term.value
    if op in ("add", "neg"):
        return combination(*((1 if op == "add" else -1, linear_form(arg)) for arg in args))
    values = (
        [rational_value(arg) for arg in args] if op in ("mul", "div", "pow", "factorial", "binomial") else []
    )
    known = [value for value in values if value is not None]
    if known and sum(map(bits, known)) <= MAX_BITS:
        if op == "mul":
            rest = mul(*(arg for arg, value in zip(args, values, strict=True) if value is None))
            return combination((prod(known), linear_form(rest)))
        if op == "div" and values[1]:
            return combination((1 / values[1], linear_form(args[0])))
        if op in ("factorial", "binomial") and known == values and 0 <= min(known) <= max(known) <= 1000:
            return {}, Fraction(factorial(int(known[0])) if op == "factorial" else comb(*map(int, known)))
        if op == "pow" and len(known) == 2:
            base, exponent = known
            if (
                exponent.denominator == 1
                and (base or exponent >= 0)
                and bits(base) * abs(exponent) <= MAX_BITS
            ):
                return {}, base**exponent.numerator
    return {term: Fraction(1)}, Fraction(0)
