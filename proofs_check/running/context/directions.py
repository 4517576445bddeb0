"""Whether a premise bounds a quantity on the side on which a step needs it bounded.

Factors are taken to be positive. Where that is wrong a proof may be missed, but none is made.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from proofs_check.core.scalar.linear import linear_form, rational_value
from proofs_check.running.context.instances import ANY_INDEX, UNKNOWNS, atoms_of, parts_of
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import sub
from proofs_check.terms.tree import Term, subterms

_RISING = ("add", "mul", "exp", "log", "sqrt", "expectation", "Max", "Min", "and", "or", "surely")
_FIRST_SIDE = {"lt": -1, "le": -1, "gt": 1, "ge": 1}

#: A quantity, and 1 if the formula gains by its being larger or -1 if by its being smaller.
Pull = tuple[str, int]


@lru_cache(maxsize=1 << 12)
def pulls_of(formula: Term) -> frozenset[Pull]:
    return frozenset(_pulls(formula, 1))


def _pulls(term: Term, sign: int) -> Iterator[Pull]:
    if term.op in ("forall", "sum", "product"):
        yield from _pulls(substitute(term.args[0], {k: ANY_INDEX for k in term.bound if k.is_integer}), sign)
    elif term.op == "implies":
        yield from _pulls(term.args[1], sign)
    elif term.op in _RISING:
        yield from (pull for arg in term.args for pull in _pulls(arg, sign))
    elif term.op in (*_FIRST_SIDE, "div", "neg"):
        first = _FIRST_SIDE.get(term.op, 1 if term.op == "div" else -1)
        for arg, turn in zip(term.args, (first, -first), strict=False):
            yield from _pulls(arg, sign * turn)
    elif term.op == "pow" and term.args[0].op != "add" and (exponent := rational_value(term.args[1])):
        yield from _pulls(term.args[0], sign if exponent > 0 else -sign)
    elif term.op in (*UNKNOWNS, "var"):
        own = max(atoms_of(term), key=len, default=str(term))
        yield from ((own, way) for way in ((1, -1) if term.shape else (sign,)))
    else:
        yield from (pull for part in parts_of(term) for way in (1, -1) for pull in _pulls(part, way))


def rewrites(equation: Term, present: frozenset[str], formulas: list[Term]) -> bool:
    """Whether it gives a value to something that stands in the formulas."""
    while equation.op in ("forall", "implies", "surely"):
        if equation.bound and equation.bound[0].is_integer:
            equation = substitute(equation.args[0], {equation.bound[0]: ANY_INDEX})
        else:
            equation = equation.args[equation.op == "implies"]
    if equation.op != "eq" or any(it.shape for it in equation.args):
        return True
    parts, terms = linear_form(sub(*equation.args))[0], set(subterms(*formulas))
    return any(
        part in terms or (atoms_of(part) <= present and not all(map(str.isidentifier, atoms_of(part))))
        for part in (*equation.args, *parts)
        if part.free
    )
