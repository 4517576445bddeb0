"""Terms as SymPy objects. A vector is a column, and entries count from 0 there."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from proofs_check.errors import InputError
from proofs_check.operators import OPERATORS, RELATIONS
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms.point import Copies, Envelope, Hull, Outcomes, Root, Table, Value
from proofs_check.terms.printer import show_sort
from proofs_check.terms.scope import Appearance
from proofs_check.terms.tree import NAMED, Term

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(sympy, record.sympy) for op, record in OPERATORS.items() if record.sympy},
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pi": lambda: sympy.pi,
    "E": lambda: sympy.E,
    "oo": lambda: sympy.oo,
    "minus_oo": lambda: -sympy.oo,
    "if": lambda condition, then, otherwise: sympy.Piecewise((then, condition), (otherwise, True)),
    "apply": lambda function, *arguments: function(*arguments),
}
# These take whole vectors and matrices. The others act on each entry.
_OF_ARRAYS: dict[str, Callable[..., Any]] = {
    "dot": lambda u, v: sympy.Trace(u.T * v),
    "transpose": sympy.Transpose,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "inverse": sympy.Inverse,
    "invertible": lambda a: sympy.Ne(sympy.Determinant(a), 0, evaluate=False),
}
_NOTATIONS: dict[str, Callable[..., Any]] = {
    "eye": sympy.Identity,
    "outer": lambda u, v: u * v.T,
    "O": lambda left, right, order: sympy.Eq(left, right + sympy.Order(order), evaluate=False),
}
_OF_LAWS = ("Probability", "Expectation", "Variance", "Covariance")


def to_sympy(term: Term, symbols: Mapping[str, Appearance] | None = None) -> Any:
    """SymPy simplifies as it builds, so x/x comes out as 1. A relation is left undecided.

    `symbols` says how the author made the free ones. Any other is real, or an integer.
    """
    return _Converter(symbols or {}).of(term)


def value_to_sympy(value: Value) -> Any:
    """A table is a Lambda, and a random variable the tuple of its values, outcome by outcome."""
    if isinstance(value, Term):
        return to_sympy(value)
    if isinstance(value, Root):
        return sympy.CRootOf(sympy.Poly(value.coefficients[::-1], sympy.Dummy("x")), value.index)
    if isinstance(value, Outcomes):
        return sympy.Tuple(*map(value_to_sympy, value.values))
    if isinstance(value, Envelope):
        return _envelope(value)
    if isinstance(value, Hull):
        raise InputError("SymPy has nothing that means a convex hull")
    if isinstance(value, Copies):
        raise InputError("SymPy has nothing that means a sequence of independent copies")
    if not isinstance(value, Table):
        rows = (part if isinstance(part, tuple) else (part,) for part in value)
        return sympy.ImmutableMatrix([list(map(value_to_sympy, row)) for row in rows])
    if any(isinstance(part, tuple) for key, _ in value.entries for part in key):
        raise InputError("SymPy has nothing that means a table of a function of vectors")
    names = sympy.symbols(f"x:{len(value.entries[0][0]) if value.entries else 1}")
    pieces = [
        (value_to_sympy(entry), sympy.And(*map(sympy.Eq, names, map(value_to_sympy, key))))
        for key, entry in value.entries
    ]
    return sympy.Lambda(names, sympy.Piecewise(*pieces, (value_to_sympy(value.default), True)))


def _envelope(function: Envelope) -> Any:
    """On the line, the best mean of the planes is one of two of them."""
    if any(isinstance(slope, tuple) for slope, _ in function.planes):
        raise InputError("SymPy has nothing that means a function of vectors")
    curvature, smoothing = map(value_to_sympy, (function.curvature, function.smoothing))
    u = sympy.Symbol("u", real=True)
    planes = sorted(tuple(map(value_to_sympy, plane)) for plane in function.planes)
    values = [g * u + b - smoothing * g**2 / 2 for g, b in planes]
    for (low, a), (high, b) in combinations(planes, 2) if smoothing else ():
        if low != high:
            rise = (b - a) / (high - low)
            g = sympy.Max(low, sympy.Min(high, (u + rise) / smoothing))
            values.append(g * u + a + (g - low) * rise - smoothing * g**2 / 2)
    return sympy.Lambda(u, curvature * u**2 / 2 + sympy.Max(*values, evaluate=False))


class _Converter:
    def __init__(self, symbols: Mapping[str, Appearance]) -> None:
        self._symbols = symbols
        self._done: dict[Term, Any] = {}

    def of(self, term: Term) -> Any:
        if term not in self._done:
            try:
                self._done[term] = self._converted(term)
            except InputError:
                raise
            except (TypeError, ValueError) as error:  # As when it finds a part to be complex or infinite.
                raise InputError(f"SymPy cannot hold `{term}`: {error}") from None
        return self._done[term]

    def _converted(self, term: Term) -> Any:
        op = term.op
        if op == "number":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        if op == "var":
            return self._variable(term)
        if op == "notation" and term.name in _NOTATIONS:
            return _NOTATIONS[term.name](*map(self.of, term.args[1:]))
        if op == "expectation" or (op == "notation" and term.name in _OF_LAWS):
            from sympy import stats

            name, operands = (term.name, term.args[1:]) if op == "notation" else ("Expectation", term.args)
            return getattr(stats, name)(*map(self.of, operands))
        if op in NAMED:
            return self.of(term.args[0])
        if term.bound:
            return self._binder(term)
        if op == "grad" and not term.shape:
            u = sympy.Dummy("u", real=True)
            return sympy.Subs(sympy.Derivative(self.of(term.args[0])(u), u), u, self.of(term.args[1]))
        args = list(map(self.of, term.args))
        arrays = [arg for arg in term.args if arg.shape]
        if op in RELATIONS:
            zero = sympy.ZeroMatrix(*self.of(arrays[0]).shape) if arrays else None
            sides = (x if arg.shape or not arrays else zero for arg, x in zip(term.args, args, strict=True))
            return _OPERATIONS[op](*sides, evaluate=False)
        if op == "index" and arrays:
            return MatrixElement(args[0], args[1] - 1, args[2] - 1 if args[2:] else 0)
        if op == "index" and term.args[0].op == "var":
            return args[0][args[1]]
        if op == "matmul":
            left, right = args
            if len(term.args[0].shape) == 2:
                return left * right
            return right.T * left if term.shape else sympy.Trace(left.T * right)
        if op in _OF_ARRAYS:
            return _OF_ARRAYS[op](*args)
        if op not in _OPERATIONS:
            raise _unknown(term)
        if op == "add" and arrays:
            return sum(args[1:], args[0])
        if len(arrays) == 1 and (op in ("mul", "neg") or (op == "div" and term.args[0].shape)):
            return sympy.prod(args) if op == "mul" else _OPERATIONS[op](*args)
        return self._entrywise(term, _OPERATIONS[op], args)

    def _entrywise(self, term: Term, operation: Callable[..., Any], args: list[Any]) -> Any:
        if not term.shape:
            return operation(*args)
        i, j = sympy.symbols("i j", cls=sympy.Dummy, integer=True)
        column = j if term.shape[1:] else 0
        entries = (MatrixElement(x, i, column) if isinstance(x, sympy.MatrixExpr) else x for x in args)
        return sympy.FunctionMatrix(*self._shape(term), sympy.Lambda((i, j), operation(*entries)))

    def _shape(self, term: Term) -> list[Any]:
        return [*map(self.of, term.shape), 1][:2]

    def _binder(self, term: Term) -> Any:
        op, x = term.op, term.bound[0]
        in_place = op == "derivative" and term.args[1] is x
        # What a free symbol assumes does not hold of a bound one of that name.
        hidden = set() if in_place else {k.name for k in term.bound}
        inner = _Converter({name: it for name, it in self._symbols.items() if name not in hidden})
        if op not in ("sum", "product", "derivative", "integral", "series", "limit", "array", "lambda"):
            raise _unknown(term)
        body, k, rest = inner.of(term.args[0]), inner.of(x), list(map(self.of, term.args[1:]))
        if op == "lambda":
            return sympy.Lambda(tuple(map(inner.of, term.bound)), body)
        if op == "array":
            places = sympy.symbols("i j", cls=sympy.Dummy, integer=True)
            shifted = {inner.of(index): place + 1 for index, place in zip(term.bound, places, strict=False)}
            entry = sympy.Lambda(places, body.subs(shifted))
            return sympy.FunctionMatrix(*self._shape(term), entry)

        def over(body: Any) -> Any:
            if op in ("sum", "product"):
                # SymPy would negate a sum whose limits are reversed; ours is empty.
                last = sympy.Max(rest[1], rest[0] - 1)
                return (sympy.Sum if op == "sum" else sympy.Product)(body, (k, rest[0], last))
            if op == "derivative":
                slope = sympy.Derivative(body, k)
                return slope if in_place else sympy.Subs(slope, k, rest[0])
            if op == "limit":
                return sympy.Limit(body, k, rest[0], dir=("+-", "+", "-")[int(rest[1])])
            return (
                sympy.Integral(body, (k, *rest))
                if op == "integral"
                else sympy.Sum(body, (k, *rest, sympy.oo))
            )

        return self._entrywise(term, over, [body])

    def _variable(self, variable: Term) -> Any:
        sort, result = variable.sort, variable.sort.result
        name, assumed = self._symbols.get(variable.name, (variable.name, None))
        assumptions = (
            {"integer" if variable.is_integer else "real": True} if assumed is None else dict(assumed)
        )
        if sort.kind in ("function", "sequence") and result and result.is_scalar and not variable.random:
            return (sympy.Function if sort.kind == "function" else sympy.IndexedBase)(name, **assumptions)
        if not (sort.is_scalar or sort.shape):
            raise InputError(f"SymPy has nothing that means `{variable}`, which is {show_sort(sort)}")
        if not variable.random:
            if sort.shape:
                return sympy.MatrixSymbol(name, *self._shape(variable))
            return sympy.Symbol(name, **assumptions)
        from sympy.stats import Normal, rv

        if sort.shape:
            return rv.RandomMatrixSymbol(name, *self._shape(variable))
        if sort.law in SCALAR_LAWS:
            from sympy import stats

            return getattr(stats, SCALAR_LAWS[sort.law].sympy)(name, *map(self.of, sort.parameters))
        if sort.law != "normal":
            return rv.RandomSymbol(sympy.Symbol(name))
        mean, variance = map(self.of, sort.parameters)
        return Normal(name, mean, sympy.sqrt(variance))


def _unknown(term: Term) -> InputError:
    return InputError(f"SymPy has nothing that means `{term}`")
