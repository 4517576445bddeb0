"""SymPy's sums and products whose limits may be reversed.

Ours are then empty. SymPy's sum from a to b < a - 1 is minus that from b + 1 to a - 1, and its product is the
reciprocal. So that second range is written out, unless the hypotheses plainly make it empty.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy

from proofs_check.terms.syntax import Origin, Syntax

_UNDOING = {"Sum": "-", "Product": "/"}
_ARITHMETIC = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b}
_MAX_FACTS = 3


def with_reversed_ranges(
    tree: Syntax, hypotheses: Iterable[Syntax], own: Sequence[Syntax], bound: Collection[str]
) -> Syntax:
    """`own` is what the tree's symbols assume. Those named in `bound` are not the ones in `hypotheses`."""
    # One with a range might itself be read in the light of the others.
    plain = [it for it in hypotheses if not any(node.text in _UNDOING for node in it.walk())]
    given, assumed = ([fact for it in group for fact in _comparisons(it)] for group in (plain, own))
    return _rewritten(tree, list(dict.fromkeys((*assumed, *_apart(given, bound)))))


def _rewritten(node: Syntax, facts: list[Syntax]) -> Syntax:
    binder = node.text if node.origin is Origin.LANGUAGE else ""
    if binder not in _UNDOING:
        inner = _apart(facts, _bound_by(binder, node.children))
        return replace(node, children=tuple(_rewritten(child, inner) for child in node.children))
    body, *inner_ranges, outermost = node.children
    body = replace(node, children=(body, *inner_ranges)) if inner_ranges else body
    k, low, high = (_rewritten(part, facts) for part in outermost.children)

    def over(first: Syntax, last: Syntax) -> Syntax:
        # A limit may mention a free variable that has the index's name.
        ends = [
            _joined(*pair, "<=")
            for end, pair in ((first, (first, k)), (last, (k, last)))
            if _apart([end], [k.text])
        ]
        summand = _rewritten(body, [*ends, *_apart(facts, [k.text])])
        return replace(node, children=(summand, replace(outermost, children=(k, first, last))))

    endless = any((end.text, end.origin) == ("oo", Origin.LANGUAGE) for end in outermost.walk())
    if endless or _is_positive(_value(high) - _value(low) + 2, [*facts, *_of_maxima(high)], _MAX_FACTS):
        return over(low, high)
    between = over(_next_to(high, "+"), _next_to(low, "-"))
    return _joined(over(low, high), between, _UNDOING[binder])


def _bound_by(binder: str, parts: Sequence[Syntax]) -> list[str]:
    if binder in ("Lambda", "Subs"):
        return [node.text for node in parts[binder == "Subs"].walk()]
    return [part.children[0].text for part in parts if part.kind == "tuple" and part.children]


def _joined(left: Syntax, right: Syntax, sign: str) -> Syntax:
    return Syntax("series", "", children=(left, right), signs=(sign,))


def _next_to(end: Syntax, sign: str) -> Syntax:
    moved = _joined(end, Syntax("number", "1"), sign)
    return Syntax("number", str(_value(moved))) if end.kind == "number" and _value(moved) >= 0 else moved


def _apart(facts: list[Syntax], names: Collection[str]) -> list[Syntax]:
    return [it for it in facts if not any(node.kind == "name" and node.text in names for node in it.walk())]


def _comparisons(node: Syntax) -> Iterator[Syntax]:
    """What it implies, as `a < b` and `a <= b`."""
    if node.signs[:1] == ("and",) or (node.kind, node.text) == ("call", "And"):
        for part in node.children:
            yield from _comparisons(part)
    for left, sign, right in zip(node.children, node.signs, node.children[1:], strict=False):
        if sign in ("<", "<=", "=="):
            yield _joined(left, right, "<" if sign == "<" else "<=")
        if sign in (">", ">=", "=="):
            yield _joined(right, left, "<" if sign == ">" else "<=")


def _of_maxima(node: Syntax) -> list[Syntax]:
    is_maximum = (node.text, node.origin) == ("Max", Origin.LANGUAGE)
    return [_joined(part, node, "<=") for part in node.children if is_maximum]


def _value(node: Syntax) -> Any:
    """As a polynomial, in whose variables nothing is assumed."""
    if node.kind == "number" and node.text.isdigit():
        return sympy.Integer(node.text)
    if (node.kind, node.text) == ("prefix", "-"):
        return -_value(node.children[0])
    if node.signs and _ARITHMETIC.keys() >= set(node.signs):
        total, *rest = map(_value, node.children)
        for sign, operand in zip(node.signs, rest, strict=True):
            total = _ARITHMETIC[sign](total, operand)
        return total
    return sympy.Symbol(node.text if node.kind == "name" else repr(node), real=True)


def _is_positive(value: Any, facts: list[Syntax], depth: int) -> bool:
    """A fact is solved for one variable, which then gives way to the fact's slack."""
    if value.is_positive:
        return True
    for fact in facts if depth else ():
        low, high = map(_value, fact.children)
        slack = sympy.Dummy(positive=True) if fact.signs == ("<",) else sympy.Dummy(nonnegative=True)
        for x in value.free_symbols & (high - low).free_symbols:
            if (slope := (high - low).diff(x)).is_Rational and slope:
                solved = value.xreplace({x: x + (slack - high + low) / slope}).expand()
                if _is_positive(solved, [it for it in facts if it is not fact], depth - 1):
                    return True
    return False
