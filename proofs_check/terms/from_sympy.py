"""SymPy objects as syntax trees, node by node. What is not listed here is refused.

A tree has the shape that SymPy shows, with its order of terms and its fractions: baselines record that shape.

>>> import sympy
>>> x = sympy.Symbol("x", positive=True)
>>> declarations([sympy.log(x) <= x - 1])[0]
{'x': 'real'}
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from proofs_check.errors import InputError
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.spelling import plain_name
from proofs_check.terms.syntax import Origin, Syntax, Written

_CALLS = (
    {getattr(sympy, it.sympy): it.calls[0] for op, it in FUNCTIONS.items() if op != "sqrt"}
    | {
        getattr(sympy, name): name
        for name in ("sign", "KroneckerDelta", "And", "Or", "Not", "Implies", "Piecewise")
    }
    | {sympy.Determinant: "det", sympy.Trace: "trace", sympy.Transpose: "transpose", sympy.Identity: "eye"}
    | {sympy.Sum: "Sum", sympy.Product: "Product", sympy.Derivative: "Derivative", sympy.Lambda: "Lambda"}
    | {sympy.Integral: "Integral"}
)
_SIGNS = {"positive": ">", "negative": "<", "zero": "==", "nonnegative": ">=", "nonpositive": "<="}
_SIGNS["nonzero"] = "!="
_ZERO, _ONE, _TWO = (Syntax("number", digit) for digit in "012")


def from_sympy(value: object) -> Written:
    if not isinstance(value, sympy.Basic):
        raise InputError(f"a formula is text or a SymPy object, not {type(value).__name__}")
    return Written(str(value), _node(value))


def declarations(values: Iterable[object]) -> tuple[dict[str, str], list[Written]]:
    """The type of each name in these SymPy objects, and what their symbols assume."""
    found: dict[str, tuple[str, str, list[Syntax]]] = {}
    for value in values:
        for name, kind, assumed in _unknowns(value) if isinstance(value, sympy.Basic) else ():
            if found.setdefault(plain_name(name), (name, kind, assumed)) != (name, kind, assumed):
                raise InputError(f"two different symbols are named `{plain_name(name)}`")
    hypotheses = [
        Written(f"what {name} assumes", tree) for name, _, trees in found.values() for tree in trees
    ]
    return {name: kind for name, kind, _ in found.values()}, hypotheses


def _unknowns(value: Any) -> Iterator[tuple[str, str, list[Syntax]]]:
    entries = value.atoms(sympy.Indexed)
    for whole in sorted((*value.atoms(AppliedUndef), *entries), key=str):
        if isinstance(whole, AppliedUndef):
            name, kind, assumptions = whole.name, "function", whole.func.default_assumptions
        else:
            name, kind, assumptions = whole.base.name, "sequence", whole.assumptions0
        if _assumed(name, dict(assumptions)) != ("real", []):
            raise InputError(f"state what is assumed of `{name}` as a hypothesis, not in the symbol")
        yield name, kind, []
    for symbol in sorted(value.free_symbols - {entry.base.label for entry in entries}, key=str):
        if isinstance(symbol, sympy.Symbol):
            yield _name(symbol), *_assumed(_name(symbol), symbol.assumptions0)
        elif isinstance(symbol, sympy.MatrixSymbol):
            if not all(size.is_Symbol or size.is_Integer for size in symbol.shape):
                raise InputError(f"each size of `{symbol}` must be a symbol or a number")
            yield _name(symbol), "matrix({}, {})".format(*symbol.shape), []
            for size in (size for size in symbol.shape if size.is_Symbol):
                yield _name(size), *_assumed(_name(size), size.assumptions0)
        elif isinstance(symbol, sympy.Idx):
            ends = {">=": symbol.lower, "<=": symbol.upper}
            ends = {sign: end for sign, end in ends.items() if end is not None and not end.is_infinite}
            within = [_series([_node(symbol), _node(end)], sign) for sign, end in ends.items()]
            yield _name(symbol), "integer", [*_assumed(_name(symbol), symbol.label.assumptions0)[1], *within]
            for end in ends.values():
                yield from _unknowns(end)


def _assumed(name: str, assumptions: dict[str, bool]) -> tuple[str, list[Syntax]]:
    """A type and hypotheses that say all that the assumptions say of a real number."""
    is_complex = assumptions.get("complex") and not assumptions.get("real")
    try:
        symbol = sympy.Symbol(name, **{"real": True, **assumptions})
    except ValueError:
        symbol = None
    if symbol is None or is_complex or not symbol.is_real:
        raise InputError(f"`{name}` is not a real number; use a real or an integer symbol")
    kind = "integer" if symbol.is_integer else "real"
    sign = [word for word in _SIGNS if getattr(symbol, f"is_{word}")][:1]
    parity = [word for word in ("even", "odd") if getattr(symbol, f"is_{word}")]
    stated = sympy.Symbol(name, **dict.fromkeys([kind, *sign, *parity], True)).assumptions0
    for word, holds in sorted(symbol.assumptions0.items() - stated.items()):
        raise InputError(
            f"`{name}` is assumed {'' if holds else 'not '}{word}, which cannot be stated; "
            "use a real or an integer symbol"
        )
    x = _authors(name)
    doubled_half = _series([_TWO, _call("floor", _series([x, _TWO], "/"))], "*")
    return kind, [
        *(_series([x, _ZERO], _SIGNS[word]) for word in sign),
        *(_series([x, doubled_half], "==" if word == "even" else "!=") for word in parity),
    ]


def _name(symbol: Any) -> str:
    if isinstance(symbol, sympy.Idx):
        return _name(symbol.label)
    return f"{symbol.name}_{symbol.dummy_index}" if isinstance(symbol, sympy.Dummy) else str(symbol.name)


def _authors(name: str, *arguments: Syntax) -> Syntax:
    if not name.isidentifier() or plain_name(name) in ("pi", "True", "False"):
        raise InputError(f"`{name}` cannot name a symbol: use letters, digits and _")
    kind = "call" if arguments else "name"
    return Syntax(kind, plain_name(name), children=arguments, typed=name, origin=Origin.AUTHOR)


def _call(name: str, *arguments: Syntax) -> Syntax:
    return Syntax("call" if arguments else "name", name, children=arguments, origin=Origin.LANGUAGE)


def _series(operands: Sequence[Syntax], *signs: str) -> Syntax:
    """One sign stands between all the operands."""
    between = signs * (len(operands) - 1) if len(signs) == 1 else signs
    return Syntax("series", "", children=tuple(operands), signs=between) if between else operands[0]


def _negative(node: Syntax) -> Syntax:
    return Syntax("prefix", "-", children=(node,))


@singledispatch
def _node(value: Any) -> Syntax:
    if type(value) in _CALLS:
        return _call(_CALLS[type(value)], *map(_node, value.args))
    if value is sympy.pi or isinstance(value, BooleanAtom):
        return _call(str(value))
    if value in (sympy.oo, -sympy.oo):
        return _call("oo") if value > 0 else _negative(_call("oo"))
    if value is sympy.E:
        return _call("exp", _ONE)
    raise InputError(f"SymPy's `{value}` has no meaning here: write the formula as text, over real numbers")


@_node.register(sympy.Float)
def _float(value: Any) -> Syntax:
    digits = repr(float(value))
    raise InputError(f"the Float {digits} is not exact: write Rational('{digits}'), or the formula as text")


@_node.register(sympy.Rational)
def _rational(value: Any) -> Syntax:
    top, bottom = (Syntax("number", str(abs(part))) for part in (value.p, value.q))
    return _series([_negative(top) if value < 0 else top, *[bottom] * (value.q > 1)], "/")


@_node.register(sympy.Symbol)
@_node.register(sympy.Idx)
@_node.register(sympy.IndexedBase)
@_node.register(sympy.MatrixSymbol)
def _symbol(value: Any) -> Syntax:
    return _node(value.label) if isinstance(value, sympy.Idx) else _authors(_name(value))


@_node.register(AppliedUndef)
def _applied(value: Any) -> Syntax:
    return _authors(value.name, *map(_node, value.args))


@_node.register(sympy.Indexed)
@_node.register(sympy.Tuple)
def _listed(value: Any) -> Syntax:
    return Syntax(
        "tuple" if isinstance(value, sympy.Tuple) else "index", "", children=(*map(_node, value.args),)
    )


@_node.register(sympy.MatAdd)
def _matrix_sum(value: Any) -> Syntax:
    return _series(list(map(_node, value.args)), "+")


@_node.register(sympy.MatMul)
def _matrix_product(value: Any) -> Syntax:
    scalars = [_node(factor) for factor in value.args if not factor.is_Matrix]
    matrices = [_node(factor) for factor in value.args if factor.is_Matrix]
    return _series([*scalars, _series(matrices, "@")], "*")


@_node.register(sympy.Inverse)
def _inverse(value: Any) -> Syntax:
    return _call("inverse", _node(value.arg))


@_node.register(sympy.Min)
@_node.register(sympy.Max)
def _extreme(value: Any) -> Syntax:
    return _call(type(value).__name__, *map(_node, sorted(value.args, key=sympy.default_sort_key)))


@_node.register(sympy.UnevaluatedExpr)
def _held(value: Any) -> Syntax:
    return _node(value.args[0])


@_node.register(sympy.Subs)
def _at_a_point(value: Any) -> Syntax:
    return _call("Subs", *(_node(item) for item in (value.expr, *value.variables, *value.point)))


@_node.register(sympy.Limit)
def _limit(value: Any) -> Syntax:
    body, x, point, direction = value.args
    # The variable is bound, so nothing else declares its type.
    kind = _call("integer" if x.is_integer else "real")
    typed = Syntax("tuple", "", children=(_node(x), kind))
    return _call("Limit", _node(body), typed, _node(point), Syntax("string", str(direction)))


@_node.register(sympy.Order)
def _order(value: Any) -> Syntax:
    if any(point not in (0, sympy.oo) for point in value.point):
        raise InputError(f"`{value}` is not about a variable that tends to 0 or to oo")
    return _call("O", *map(_node, value.args))


@_node.register(Relational)
def _relation(value: Any) -> Syntax:
    # A Symbol is a Boolean too.
    if value.rel_op not in ("==", "!=") or not any(
        isinstance(side, Boolean) and not isinstance(side, sympy.Expr) for side in value.args
    ):
        return _series([_node(value.lhs), _node(value.rhs)], value.rel_op)
    return _equivalence(value) if value.rel_op == "==" else _call("Not", _equivalence(value))


@_node.register(sympy.Equivalent)
def _equivalence(value: Any) -> Syntax:
    sides = list(map(_node, value.args))
    return _call("And", *(_call("Implies", sides[k - 1], side) for k, side in enumerate(sides)))


@_node.register(sympy.Add)
def _sum(value: Any) -> Syntax:
    first, *rest = map(_node, value.as_ordered_terms())
    unsigned = [_without_minus(term) for term in rest]
    operands = [plain or term for plain, term in zip(unsigned, rest, strict=True)]
    return _series([first, *operands], *("-" if plain else "+" for plain in unsigned))


def _without_minus(term: Syntax) -> Syntax | None:
    """Its negative, if it starts with a minus sign."""
    if term.kind == "prefix":
        return term.children[0]
    first = _without_minus(term.children[0]) if term.signs[:1] in (("*",), ("/",)) else None
    return first and replace(term, children=(first, *term.children[1:]))


@_node.register(sympy.Mul)
def _product(value: Any) -> Syntax:
    unevaluated = value.args[0] is sympy.S.One or any(
        factor.is_Number or (factor.is_Pow and factor.base.is_Integer and factor.exp.is_Integer)
        for factor in value.args[1:]
    )
    coefficient, rest = (sympy.S.One, value) if unevaluated else value.as_coeff_Mul()
    if not coefficient.is_Rational:
        return _node(coefficient)
    above = [_node(sympy.Integer(abs(coefficient.p)))] * (abs(coefficient.p) != 1)
    below = [_node(sympy.Integer(coefficient.q))] * (coefficient.q != 1)
    for factor in rest.args if unevaluated else rest.as_ordered_factors():
        if (
            isinstance(factor, sympy.Pow)
            and factor.is_commutative
            and factor.exp.as_coeff_Mul()[0].is_negative
        ):
            raised = sympy.Pow(factor.base, _negated(factor.exp), evaluate=False)
            below.append(_node(factor.base if raised.exp is sympy.S.One else raised))
        else:
            above.append(_node(factor))
    first, *others = above or [_ONE]
    top = _series([_negative(first) if coefficient < 0 else first, *others], "*")
    return _series([top, _series(below, "*")], "/") if below else top


def _negated(exponent: Any) -> Any:
    """Without the arithmetic that `-exponent` would do on its other factors."""
    coefficient, *factors = sympy.Mul.make_args(exponent)
    return sympy.Mul(*[-coefficient] * (coefficient != -1 or not factors), *factors, evaluate=False)


@_node.register(sympy.Pow)
def _power(value: Any) -> Syntax:
    base = _node(value.base)
    if value.exp is sympy.S.Half:
        return _call("sqrt", base)
    if value.is_commutative and value.exp.is_Rational and value.exp in (-1, -sympy.S.Half):
        return _series([_ONE, base if value.exp == -1 else _call("sqrt", base)], "/")
    return Syntax("power", "", children=(base, _node(value.exp)))
