"""SymPy objects as syntax trees, node by node. What is not listed here is refused.

A tree has the shape that SymPy shows, with its order of terms and its fractions: baselines record that shape.

>>> import sympy
>>> x = sympy.Symbol("x", positive=True)
>>> unknowns([sympy.log(x) <= x - 1])["x"].type
'real'
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import singledispatch
from itertools import count
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from proofs_check.errors import InputError
from proofs_check.operators import FUNCTIONS
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms.ranges_of_sympy import with_reversed_ranges
from proofs_check.terms.scope import Appearance
from proofs_check.terms.spelling import plain_name
from proofs_check.terms.syntax import Origin, Syntax, Written

_CALLS = (
    {getattr(sympy, it.sympy): it.calls[0] for op, it in FUNCTIONS.items() if op != "sqrt"}
    | {
        getattr(sympy, name): name
        for name in ("sign", "KroneckerDelta", "And", "Or", "Not", "Implies", "Piecewise")
    }
    | {sympy.Sum: "Sum", sympy.Product: "Product", sympy.Derivative: "Derivative", sympy.Lambda: "Lambda"}
    | {sympy.Integral: "Integral"}
)
_SIGNS = {"positive": ">", "negative": "<", "zero": "==", "nonnegative": ">=", "nonpositive": "<="}
_SIGNS["nonzero"] = "!="
_MAX_POWER = 16
_ZERO, _ONE, _TWO = (Syntax("number", digit) for digit in "012")


class Unknown(NamedTuple):
    """A name in a SymPy object, its type, and what its symbol assumes."""

    appearance: Appearance
    type: str | Written
    assumed: tuple[Syntax, ...] = ()


def from_sympy(value: object, hypotheses: Iterable[Syntax] = (), bound: Collection[str] = ()) -> Written:
    """The `hypotheses`, which do not speak of the names in `bound`, can only make the tree shorter."""
    value = _immutable(value)
    if not isinstance(value, sympy.Basic):
        raise InputError(f"a formula is text or a SymPy object, not {type(value).__name__}")
    for part in sympy.preorder_traversal(value):
        _require_distinct_names(part)
        _require_numbers(part)
    tree = _with_plain_indices(_node(value), value)
    if any(node.text in ("Sum", "Product") for node in tree.walk()):
        tree = with_reversed_ranges(tree, hypotheses, _said_by_symbols(value), bound)
    return Written(str(value), tree)


def _with_plain_indices(tree: Syntax, value: Any) -> Syntax:
    """A Dummy's number differs from run to run. A bound one can do without it."""
    taken, names = {node.text for node in tree.walk()}, {}
    for dummy in sorted(value.atoms(sympy.Dummy), key=lambda it: it.dummy_index):
        if _name(dummy) not in map(_name, _free(value)):
            spare = (plain_name(f"{dummy.name}_{k}") for k in count(1))
            names[plain_name(_name(dummy))] = name = next(it for it in spare if it not in taken)
            taken.add(name)

    def renamed(node: Syntax) -> Syntax:
        if node.kind == "name" and node.text in names:
            return _authors(names[node.text])
        return replace(node, children=tuple(map(renamed, node.children)))

    return renamed(tree) if names else tree


def _free(value: Any) -> set[Any]:
    return {x for x in value.free_symbols if not isinstance(x, sympy.Indexed)}


def _said_by_symbols(value: Any) -> list[Syntax]:
    sizes = (size for matrix in value.atoms(sympy.MatrixSymbol) for size in matrix.shape)
    assumed = [tree for unknown in _unknowns(value) for tree in unknown.assumed]
    return [*assumed, *(_series([_node(size), _ZERO], ">=") for size in sizes)]


def _require_distinct_names(value: Any) -> None:
    """Here a variable is its name, so two that meet would become one, and a sum would capture a free one."""
    inside = {x for part in value.args for x in _free(part)}
    functions = {call.func for call in value.atoms(AppliedUndef)}
    names = [plain_name(_name(x)) for x in (*inside, *functions)]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"two different symbols are named `{twice[0]}`")


def _require_numbers(value: Any) -> None:
    """To SymPy exp(A) is a matrix function, and Sum(A)*Sum(B) a matrix product. Ours act on each entry."""
    arrays = list(filter(_is_array, value.args))
    if isinstance(value, sympy.Mul):
        misread = len(arrays) > 1 and not isinstance(value, sympy.MatMul)
    else:
        scalar = isinstance(value, sympy.Function | sympy.Pow | sympy.Product | sympy.Min | sympy.Max)
        misread = bool(arrays) and scalar and not isinstance(value, sympy.Piecewise | AppliedUndef)
    if misread:
        raise InputError(
            f"SymPy's `{value}` has no meaning here: apply a function to entries with `applyfunc`, "
            "and put a product of matrices inside its sum or its cases"
        )


def _is_array(value: Any) -> bool:
    if isinstance(value, sympy.MatrixExpr):
        return bool(_sizes(value))
    numbers = sympy.Trace | sympy.Determinant | sympy.DotProduct | MatrixElement | Relational | AppliedUndef
    return not isinstance(value, numbers) and any(map(_is_array, value.args))


def unknowns(values: Iterable[object]) -> dict[str, Unknown]:
    """Those of these SymPy objects, by their plain names."""
    found: dict[str, Unknown] = {}
    symbolic: list[Any] = [value for value in map(_immutable, values) if isinstance(value, sympy.Basic)]
    for unknown in (unknown for value in symbolic for unknown in _unknowns(value)):
        name = plain_name(unknown.appearance[0])
        first = found.setdefault(name, unknown)
        if (first.appearance[0], *first[1:]) != (unknown.appearance[0], *unknown[1:]):
            raise InputError(f"two different symbols are named `{name}`")
    # SymPy does not ask that a size be made of integer symbols.
    matrices = (matrix for value in symbolic for matrix in value.atoms(sympy.MatrixExpr))
    sizes = {plain_name(_name(x)) for matrix in matrices for x in sympy.Tuple(*matrix.shape).free_symbols}
    return {name: it._replace(type="integer") if name in sizes else it for name, it in found.items()}


def _immutable(value: object) -> object:
    return sympy.ImmutableMatrix(value) if isinstance(value, sympy.MatrixBase) else value


def _unknowns(value: Any) -> Iterator[Unknown]:
    entries = value.atoms(sympy.Indexed)
    for whole in sorted((*value.atoms(AppliedUndef), *entries), key=str):
        if isinstance(whole, AppliedUndef):
            name, kind, assumptions = whole.name, "function", dict(whole.func.default_assumptions)
        elif not isinstance(whole.base, sympy.IndexedBase):
            raise InputError(f"SymPy's `{whole}` has no meaning here: declare a random vector in `vars`")
        else:
            name, kind, assumptions = whole.base.name, "sequence", dict(whole.assumptions0)
        if _assumed(name, assumptions) != ("real", []):
            raise InputError(f"state what is assumed of `{name}` as a hypothesis, not in the symbol")
        yield Unknown((name, (("real", True),) * bool(assumptions.get("real"))), kind)
    for symbol in sorted(value.free_symbols - {entry.base.label for entry in entries}, key=str):
        if _is_of_stats(symbol):
            yield from _random(symbol)
        elif isinstance(symbol, sympy.Symbol):
            kind, assumed = _assumed(_name(symbol), symbol.assumptions0)
            yield Unknown((_name(symbol), tuple(sorted(symbol.assumptions0.items()))), kind, tuple(assumed))
        elif isinstance(symbol, sympy.MatrixSymbol):
            sizes = _sizes(symbol)
            yield Unknown((_name(symbol), None), _type(("real", "vector", "matrix")[len(sizes)], *sizes))
            yield from _unknowns(sympy.Tuple(*sizes))
        elif isinstance(symbol, sympy.Idx):
            ends = {">=": symbol.lower, "<=": symbol.upper}
            ends = {sign: end for sign, end in ends.items() if end is not None and not end.is_infinite}
            within = [_series([_node(symbol), _node(end)], sign) for sign, end in ends.items()]
            assumed = _assumed(_name(symbol), symbol.label.assumptions0)[1]
            yield Unknown((_name(symbol), None), "integer", (*assumed, *within))
            for end in ends.values():
                yield from _unknowns(end)


def _is_of_stats(value: Any) -> bool:
    """Asked so, because sympy.stats is slow to import."""
    return type(value).__module__.startswith("sympy.stats")


def _random(symbol: Any) -> Iterator[Unknown]:
    """One that SymPy gives no law has no type here either, and must be declared."""
    space = symbol.pspace
    if type(space).__name__ == "PSpace":
        yield Unknown((_name(symbol), None), "")
        return
    law = getattr(space, "distribution", None) if type(space).__name__.startswith("Single") else None
    kind = type(law).__name__.removesuffix("Distribution").lower()
    if (
        law is None
        or kind not in ("normal", *SCALAR_LAWS)
        or (kind == "bernoulli" and law.args[1:] != (1, 0))
    ):
        raise InputError(
            f"the law of `{symbol}` has no meaning here: of sympy.stats there is Normal, "
            "Bernoulli (of 0 and 1), Rademacher, Uniform and Exponential, "
            "with parameters that are not random. Declare another type in `vars`, and use RandomSymbol"
        )
    if _assumed(_name(symbol), symbol.symbol.assumptions0) != ("real", []):
        raise InputError(f"`{symbol}` has a law, so its symbol can assume only that it is real")
    if kind in SCALAR_LAWS:
        parameters = law.args[: SCALAR_LAWS[kind].parameters]
        yield Unknown((_name(symbol), None), _type(kind, *parameters))
        yield from _unknowns(sympy.Tuple(*parameters))
        return
    proper = (_series([_node(law.std), _ZERO], ">"),) * (not law.std.is_positive)
    yield Unknown((_name(symbol), None), _type("normal", law.mean, law.std**2), proper)
    yield from _unknowns(sympy.Tuple(law.mean, law.std))


def _type(name: str, *parameters: Any) -> Written:
    text = f"{name}({', '.join(map(str, parameters))})" if parameters else name
    return Written(text, _call(name, *map(_node, parameters)))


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
    for word, holds in sorted(symbol.assumptions0.items() - stated.items(), key=lambda it: (not it[1], it)):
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
    if _is_of_stats(symbol):
        return _name(symbol.symbol)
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
    if _is_of_stats(value):
        return _of_stats(value)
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
    if len({side.shape for side in value.args if isinstance(side, sympy.MatrixExpr)}) > 1:
        raise InputError(f"the sides of `{value}` differ in shape")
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
    return _signed_sum(value.as_ordered_terms())


def _signed_sum(terms: Sequence[Any]) -> Syntax:
    first, *rest = map(_node, terms)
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


def _of_stats(value: Any) -> Syntax:
    kind = type(value).__name__.removesuffix("Matrix")
    if kind in ("RandomSymbol", "RandomMatrixSymbol"):
        return _authors(_name(value))
    if kind not in ("Expectation", "Probability", "Variance", "Covariance"):
        raise InputError(f"SymPy's `{value}` has no meaning here: write it with Expectation or Probability")
    if kind in ("Expectation", "Probability") and any(given.has(sympy.Eq) for given in value.args[1:]):
        raise InputError(f"`{value}` is conditional on an equation, which may have probability 0")
    return _call(kind, *map(_node, value.args))


# Matrices. A size that is plainly 1 is dropped: a row or a column is a vector, and a 1 x 1 matrix a number.


def _sizes(matrix: Any) -> list[Any]:
    return [size for size in matrix.shape if size != 1]


@_node.register(sympy.MatrixExpr)
def _by_entries(value: Any) -> Syntax:
    if _is_of_stats(value):
        return _of_stats(value)
    taken = {str(symbol) for symbol in value.atoms(sympy.Symbol, sympy.MatrixSymbol)}
    free = (sympy.Symbol(name, integer=True) for k in count() if (name := f"i{k}") not in taken)
    places = [sympy.S.One if size == 1 else next(free) for size in value.shape]
    try:
        entry = value[places[0] - 1, places[1] - 1]
    except (NotImplementedError, IndexError, ValueError, TypeError):
        entry = value
    if entry.has(value):
        raise InputError(
            f"SymPy's `{value}` has no meaning here: write it with sums and products of matrices"
        )
    ranges = [
        _node(sympy.Tuple(k, 1, size)) for k, size in zip(places, value.shape, strict=True) if size != 1
    ]
    return _call("Array", _node(entry), *ranges) if ranges else _node(entry)


@_node.register(sympy.ImmutableDenseMatrix)
@_node.register(sympy.ImmutableSparseMatrix)
def _explicit(value: Any) -> Syntax:
    terms = []
    for place, entry in sorted(value.todok().items()) or [((0, 0), sympy.S.Zero)]:
        numbers = (sympy.Tuple(k + 1, size) for k, size in zip(place, value.shape, strict=True) if size != 1)
        units = [_call("basis", *map(_node, pair)) for pair in numbers]
        terms.append(_series([_node(entry), *([_call("outer", *units)] if units[1:] else units)], "*"))
    return _series(terms, "+")


@_node.register(MatrixElement)
def _entry(value: Any) -> Syntax:
    matrix, *place = value.args
    if any(k.is_negative or (size == 1 and k != 0) for k, size in zip(place, matrix.shape, strict=True)):
        raise InputError(f"in `{value}`, count entries from 0, and write 0 for the only row or column")
    indices = [_node(k + 1) for k, size in zip(place, matrix.shape, strict=True) if size != 1]
    return Syntax("index", "", children=(_node(matrix), *indices)) if indices else _node(matrix)


@_node.register(sympy.Identity)
def _identity(value: Any) -> Syntax:
    return _call("eye", _node(value.rows)) if _sizes(value) else _ONE


@_node.register(sympy.Transpose)
@_node.register(sympy.Adjoint)
@_node.register(sympy.Trace)
@_node.register(sympy.Determinant)
def _of_matrix(value: Any) -> Syntax:
    name = {sympy.Trace: "trace", sympy.Determinant: "det"}.get(type(value), "transpose")
    return _call(name, _node(value.arg)) if len(_sizes(value.arg)) == 2 else _node(value.arg)


@_node.register(sympy.DotProduct)
def _dot(value: Any) -> Syntax:
    factors = list(map(_node, value.args))
    return _call("dot", *factors) if _sizes(value.args[0]) else _series(factors, "*")


@_node.register(sympy.MatAdd)
def _matrix_sum(value: Any) -> Syntax:
    return _signed_sum(value.args)


@_node.register(sympy.MatMul)
def _matrix_product(value: Any) -> Syntax:
    first, *rest = (factor for factor in value.args if isinstance(factor, sympy.MatrixExpr))
    product = _node(first)
    for factor in rest:
        pair, outside = [product, _node(factor)], (first.rows != 1) + (factor.cols != 1)
        if factor.rows == 1:
            product = _call("outer", *pair) if outside == 2 else _series(pair, "*")
        else:
            product = _series(pair, "@") if outside else _call("dot", *pair)
    scalar = sympy.Mul(*(factor for factor in value.args if not isinstance(factor, sympy.MatrixExpr)))
    if scalar in (1, -1):
        return product if scalar == 1 else _negative(product)
    return _series([_node(scalar), product], "*")


@_node.register(sympy.MatPow)
def _matrix_power(value: Any) -> Syntax:
    base, exponent = _node(value.base), value.exp
    if not _sizes(value):
        return Syntax("power", "", children=(base, _node(exponent)))
    if not (exponent.is_Integer and abs(exponent) <= _MAX_POWER):
        raise InputError(f"in `{value}`, the power of a matrix must be a whole number, {_MAX_POWER} at most")
    factors = [_call("inverse", base) if exponent < 0 else base] * abs(int(exponent))
    return _series(factors, "@") if factors else _identity(value)
