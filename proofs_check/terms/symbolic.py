"""The bridge to SymPy. Objects cross it as trees or as text for our own parser; SymPy never reads text.

>>> import sympy
>>> x = sympy.Symbol("x", positive=True)
>>> text_of(sympy.log(x) <= x - 1)
'log(x) <= x - 1'
>>> declarations([sympy.log(x) <= x - 1])
({'x': 'real'}, ['x > 0'])
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.str import StrPrinter

from proofs_check.errors import InputError
from proofs_check.terms.binding import expand
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import FUNCTIONS, RELATIONS, Term

_SIGNS = {"positive": "> 0", "negative": "< 0", "zero": "== 0", "nonnegative": ">= 0", "nonpositive": "<= 0"}
_SIGNS["nonzero"] = "!= 0"
_OPERATIONS = {
    **{name: getattr(sympy, name) for name in FUNCTIONS},
    **{
        op: getattr(sympy, op.capitalize())
        for op in (*RELATIONS, "add", "mul", "pow", "and", "or", "not", "implies")
    },
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pi": lambda: sympy.pi,
    "E": lambda: sympy.E,
    "if": lambda condition, then, otherwise: sympy.Piecewise((then, condition), (otherwise, True)),
}


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Float(self, number: Any) -> str:
        digits = repr(float(number))
        raise InputError(
            f"the Float {digits} is not exact: write Rational('{digits}'), or the formula as text"
        )

    def _print_Symbol(self, symbol: Any) -> str:
        return _name(symbol.name)

    def _print_Dummy(self, symbol: Any) -> str:
        return f"{_name(symbol.name)}_{symbol.dummy_index}"

    def _print_Exp1(self, _: Any) -> str:
        return "exp(1)"

    def _print_Relational(self, relation: Any) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)}"

    def _called(self, formula: Any) -> str:
        return f"{type(formula).__name__}({', '.join(map(self._print, formula.args))})"

    _print_And = _print_Or = _print_Not = _print_Implies = _called

    def _print_Function(self, call: Any) -> str:
        _name(type(call).__name__)
        return self._called(call)

    def _refused(self, value: Any) -> str:
        raise InputError(
            f"SymPy's `{value}` has no meaning here: write the formula as text, over real numbers"
        )

    _print_ImaginaryUnit = _print_EulerGamma = _print_GoldenRatio = _print_Catalan = _refused
    _print_TribonacciConstant = _print_MatrixSymbol = _print_RandomSymbol = _print_Xor = _refused


def _name(name: str) -> str:
    if not name.isidentifier() or name in ("pi", "True", "False"):
        raise InputError(f"`{name}` cannot name a symbol: use letters, digits and _")
    return name


def text_of(value: object) -> str:
    """A SymPy object in the syntax of formulas."""
    if isinstance(value, bool):
        raise InputError(
            f"Python has already evaluated this formula to {value}: write it as text, or use Eq and Ne"
        )
    if not isinstance(value, sympy.Basic):
        raise InputError(f"a formula is text or a SymPy object, not {type(value).__name__}")
    return str(_Printer().doprint(value))


def _assumed(symbol: Any, name: str) -> list[str]:
    beyond = ["prime", "composite", "irrational", "transcendental", "imaginary", "infinite", "noninteger"]
    beyond += [] if symbol.is_integer else ["rational", "algebraic"]
    for assumption in beyond:
        if getattr(symbol, f"is_{assumption}"):
            raise InputError(
                f"`{name}` is assumed {assumption}, which cannot be stated; use a real or integer symbol"
            )
    if symbol.is_real is False or not symbol.is_commutative:
        raise InputError(f"`{name}` is not a real number")
    signs = [f"{name} {sign}" for assumption, sign in _SIGNS.items() if getattr(symbol, f"is_{assumption}")]
    parity = "==" if symbol.is_even else "!=" if symbol.is_odd else ""
    return [*signs[:1], *([f"{name} {parity} 2*floor({name}/2)"] if parity else [])]


def declarations(values: Iterable[object]) -> tuple[dict[str, str], list[str]]:
    """The type of each name in these SymPy objects, and their symbols' assumptions as hypotheses."""
    found: dict[str, tuple[str, list[str]]] = {}

    def note(name: str, kind: str, hypotheses: list[str]) -> None:
        if found.setdefault(name, (kind, hypotheses)) != (kind, hypotheses):
            raise InputError(f"two different symbols are named `{name}`")

    for value in values:
        if not isinstance(value, sympy.Basic):
            continue
        bases = {entry.base.label for entry in value.atoms(sympy.Indexed)}
        for whole in (*value.atoms(AppliedUndef), *value.atoms(sympy.Indexed)):
            name = _name(whole.name if isinstance(whole, AppliedUndef) else str(whole.base))
            if whole.is_integer or _assumed(whole, name):
                raise InputError(f"state what is assumed of `{name}` as a hypothesis, not in the symbol")
            note(name, "function" if isinstance(whole, AppliedUndef) else "sequence", [])
        for symbol in sorted(value.free_symbols - bases, key=str):
            if isinstance(symbol, sympy.Symbol | sympy.Idx):
                name = text_of(symbol)
                note(name, "integer" if symbol.is_integer else "real", _assumed(symbol, name))
    return {name: kind for name, (kind, _) in found.items()}, [
        h for _, assumed in found.values() for h in assumed
    ]


def from_sympy(value: object, scope: Scope) -> Term:
    """The term for a SymPy object whose names `scope` declares. `declarations` gives its assumptions."""
    return parse(text_of(value), scope)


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
    if op == "derivative":
        slope = sympy.Derivative(args[0], bound[0])
        return slope if args[1] == bound[0] else sympy.Subs(slope, bound[0], args[1])
    if op not in _OPERATIONS:
        raise InputError(f"SymPy has nothing that means `{term}`")
    return _OPERATIONS[op](*args)
