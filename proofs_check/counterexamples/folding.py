"""Scalar terms with their constants worked out. A folded term may be defined where its source is not."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from proofs_check.operators import OPPOSITE, RELATIONS
from proofs_check.terms.build import FALSE, ONE, TRUE, ZERO, Operand, make, number, rebuild, terms_of
from proofs_check.terms.tree import Term

UNDEFINED = make("div", 1, 0)
_MAX_BITS = 4_000
_OF_NUMBERS: dict[str, Callable[..., Fraction | int]] = {
    "Abs": abs,
    "Min": min,
    "Max": max,
    "floor": math.floor,
    "ceiling": math.ceil,
}


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def fold(op: str, *operands: Operand) -> Term:
    return _folded(op, terms_of(operands))


@lru_cache(maxsize=1 << 14)
def _folded(op: str, args: tuple[Term, ...]) -> Term:
    if op in ("add", "mul"):
        return _combined(op, args)
    if op in ("and", "or"):
        unit, decisive = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
        parts = list(dict.fromkeys(part for arg in args for part in (arg.args if arg.op == op else [arg])))
        return (
            decisive
            if decisive in parts
            else parts[0]
            if len(parts) == 1
            else make(op, *parts)
            if parts
            else unit
        )
    if op == "implies":
        return fold("or", fold("not", args[0]), args[1])
    if op == "not":
        return _negated(args[0])
    if op == "if" and args[0] in (TRUE, FALSE):
        return args[1] if args[0] is TRUE else args[2]
    if op == "neg" and args[0].op in ("neg", "number"):
        return args[0].args[0] if args[0].args else number(-args[0].value)
    if op == "div" and (args[1] is ONE or (args[0] is ZERO and args[1] is not ZERO)):
        return args[0]
    if op in RELATIONS and args[0] is args[1]:
        return TRUE if op in ("le", "ge", "eq") else FALSE
    if op == "div" and args[0].op == "neg":
        return fold("neg", fold("div", args[0].args[0], args[1]))
    if op == "pow" and args[1].op == "number":
        if args[1] in (ZERO, ONE):
            return args[0] if args[1] is ONE else ONE
        if args[0].op == "sqrt" and args[1].value % 2 == 0:
            return fold("pow", args[0].args[0], args[1].value / 2)
    if args and all(arg.op == "number" and bits(arg.value) < _MAX_BITS for arg in args):
        return _of_numbers(op, [arg.value for arg in args]) or make(op, *args)
    return make(op, *args)


def minus(left: Operand, right: Operand) -> Term:
    return fold("add", left, fold("neg", right))


def _combined(op: str, args: Sequence[Term]) -> Term:
    unit, constant, rest = ONE if op == "mul" else ZERO, None, []
    if op == "mul" and ZERO in args:
        return ZERO
    for arg in args:
        if arg.op != "number" or (constant is not None and bits(constant) >= _MAX_BITS):
            rest.append(arg)
        elif constant is None:
            constant = arg.value
        elif arg is not unit:
            constant = constant * arg.value if op == "mul" else constant + arg.value
    first = unit if constant is None else number(constant)
    if not rest or (op == "mul" and first is ZERO):
        return first
    if op == "mul" and first.value.numerator < 0:
        return fold("neg", _combined(op, [number(-first.value), *rest]))
    if first is not unit:
        rest.insert(0, first)
    return rest[0] if len(rest) == 1 else make(op, *rest)


def _negated(formula: Term) -> Term:
    if formula.op in RELATIONS:
        return make(OPPOSITE[formula.op], *formula.args)
    if formula.op in ("and", "or"):
        return fold("or" if formula.op == "and" else "and", *map(_negated, formula.args))
    return formula.args[0] if formula.op == "not" else make("not", formula)


def _of_numbers(op: str, values: list[Fraction]) -> Term | None:
    first, last = values[0], values[-1]
    if op in RELATIONS:
        return TRUE if getattr(operator, op)(first, last) else FALSE
    if op in _OF_NUMBERS:
        return number(_OF_NUMBERS[op](*values))
    if op == "div" and last:
        return number(first / last)
    if op == "pow" and last.denominator == 1 and (first or last > 0) and bits(first) * abs(last) < _MAX_BITS:
        return number(first ** int(last))
    if op == "sqrt" and first >= 0:
        root = Fraction(math.isqrt(first.numerator), math.isqrt(first.denominator))
        return number(root) if root * root == first else None
    return None


def in_order(roots: Iterable[Term], known: Container[Term] = ()) -> list[Term]:
    """The nodes, operands first; opaque ones are leaves. No recursion, as a term may be very deep."""
    done: dict[Term, None] = {}
    stack = [(root, False) for root in roots]
    while stack:
        term, ready = stack.pop()
        if ready:
            done[term] = None
        elif term not in done and term not in known:
            stack.append((term, True))
            if term.args and not is_opaque(term):
                stack += [(arg, False) for arg in term.args]
    return list(done)


def is_opaque(term: Term) -> bool:
    return bool(term.bound) or term.op in ("expectation", "surely", "integrable", "gaussian")


def filled(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with these values for its variables, folded again. Opaque parts are left as they are."""
    new: dict[Term, Term] = {}
    for node in in_order([term]):
        if node.op == "var" or node.free.isdisjoint(values) or is_opaque(node):
            new[node] = values.get(node, node)
        else:
            args = [new[arg] for arg in node.args]
            new[node] = fold(node.op, *args) if not node.name else rebuild(node, args)
    return new[term]
