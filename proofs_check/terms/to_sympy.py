"""Terms as SymPy objects."""

from __future__ import annotations

from typing import Any

import sympy

from proofs_check.errors import InputError
from proofs_check.operators import OPERATORS
from proofs_check.terms.binding import expand
from proofs_check.terms.tree import Term

_OPERATIONS = {
    **{op: getattr(sympy, record.sympy) for op, record in OPERATORS.items() if record.sympy},
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pi": lambda: sympy.pi,
    "E": lambda: sympy.E,
    "oo": lambda: sympy.oo,
    "minus_oo": lambda: -sympy.oo,
    "if": lambda condition, then, otherwise: sympy.Piecewise((then, condition), (otherwise, True)),
}


def to_sympy(term: Term) -> Any:
    """A scalar term or formula for SymPy's algebra. SymPy simplifies as it builds, so x/x comes out as 1."""
    done: dict[Term, Any] = {}

    def convert(node: Term) -> Any:
        if node not in done:
            done[node] = _converted(
                node, [convert(arg) for arg in node.args], [convert(k) for k in node.bound]
            )
        return done[node]

    return convert(expand(term))


def _converted(term: Term, args: list[Any], bound: list[Any]) -> Any:
    op, kind = term.op, term.sort.kind
    if op == "number":
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if op == "var" and term.sort.is_scalar:
        return sympy.Symbol(term.name, **{kind: True})
    if op == "var" and kind != "truth":
        return (
            sympy.Function(term.name, real=True)
            if kind == "function"
            else sympy.IndexedBase(term.name, real=True)
        )
    if op == "apply":
        return args[0](*args[1:])
    if op == "index" and term.args[0].op == "var":
        return args[0][tuple(args[1:])]
    if any(arg.shape for arg in (term, *term.args)):
        raise InputError(f"`{term}` is not scalar, so SymPy cannot hold it")
    if op in ("sum", "product"):
        # SymPy would negate a sum whose limits are reversed; ours is empty.
        last = sympy.Max(args[2], args[1] - 1)
        return (sympy.Sum if op == "sum" else sympy.Product)(args[0], (bound[0], args[1], last))
    if op in ("integral", "series"):
        ends = args[1:] if op == "integral" else (args[1], sympy.oo)
        return (sympy.Integral if op == "integral" else sympy.Sum)(args[0], (bound[0], *ends))
    if op == "limit":
        return sympy.Limit(args[0], bound[0], args[1], dir=("+-", "+", "-")[int(args[2])])
    if op == "derivative":
        slope = sympy.Derivative(args[0], bound[0])
        return slope if args[1] == bound[0] else sympy.Subs(slope, bound[0], args[1])
    if op not in _OPERATIONS:
        raise InputError(f"SymPy has nothing that means `{term}`")
    return _OPERATIONS[op](*args)
