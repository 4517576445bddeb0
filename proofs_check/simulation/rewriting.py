"""Running an author's code with its operators watched, for the errors that no way of rounding shows.

After many steps of 0.1, `position == 0` is false however the processor rounds. An integer array wraps round
in silence, and JAX always rounds to nearest. So the author's functions are compiled again from their source.
"""

from __future__ import annotations

import ast
import builtins
import gc
import inspect
import linecache
import operator
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache, partialmethod
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from proofs_check.simulation.rounding import Rounding

_LIBRARIES = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    f"{Path(__file__).parents[1]}/",
    "<frozen",
)
_MOST_OBJECTS = 20_000
#: Each operator's function, and NumPy's, which can be told to work in floating point.
_ARITHMETIC: dict[str, tuple[Callable[[Any, Any], Any], np.ufunc]] = {
    "Add": (operator.add, np.add),
    "Sub": (operator.sub, np.subtract),
    "Mult": (operator.mul, np.multiply),
    "Div": (operator.truediv, np.divide),
    "Pow": (operator.pow, np.power),
    "MatMult": (operator.matmul, np.matmul),
}
_PRODUCTS = ("prod", "cumprod", "power")


class Rewritten:
    """The author's functions that these objects lead to. Those that have no source stay as they are."""

    def __init__(self, *roots: object) -> None:
        self._versions: list[tuple[FunctionType, CodeType, CodeType]] = []
        for function in _functions(list(roots)):
            code = function.__code__
            source = "".join(linecache.getlines(code.co_filename, function.__globals__))
            if new := _compiled(source, code.co_filename).get(_identity(code)):
                self._versions.append((function, code, new))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        try:
            vars(builtins).update(_WATCHERS)
            for function, _, new in self._versions:
                function.__code__ = new
            with jax.disable_jit() if (jax := sys.modules.get("jax")) else nullcontext():
                yield
        finally:
            # The watchers stay, for a function that the code has made meanwhile and kept.
            for function, old, _ in self._versions:
                function.__code__ = old


def _functions(found: list[Any]) -> Iterator[FunctionType]:
    seen = set(map(id, found))
    for item in found:
        onward = [] if isinstance(item, FunctionType | ModuleType) else gc.get_referents(item)
        if isinstance(item, FunctionType):
            onward = [*(item.__closure__ or ()), item.__defaults__, item.__kwdefaults__]
            if not item.__code__.co_filename.startswith(_LIBRARIES):
                yield item
                names = {name for code in _nested(item.__code__) for name in code.co_names}
                named = [item.__globals__]
                for space in named:
                    values = [space[name] for name in sorted(names & space.keys())]
                    onward += values
                    modules = (vars(value) for value in values if isinstance(value, ModuleType))
                    named += [module for module in modules if not any(module is old for old in named)]
        for other in filter(gc.is_tracked, onward):
            if id(other) not in seen and len(seen) < _MOST_OBJECTS:
                seen.add(id(other))
                found.append(other)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _nested(inner)


def _identity(code: CodeType) -> tuple[object, ...]:
    """The instructions will not do: pytest rewrites them, and a notebook compiles each statement apart."""
    end = max((line or 0, column or 0) for _, line, _, column in code.co_positions())
    return code.co_qualname, code.co_firstlineno, end, code.co_freevars


@lru_cache(maxsize=64)
def _compiled(source: str, file: str) -> dict[tuple[object, ...], CodeType]:
    def codes(tree: ast.Module) -> Iterator[CodeType]:
        return _nested(compile(tree, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True))

    try:
        watched = ast.fix_missing_locations(_Watching().visit(ast.parse(source)))
        return dict(zip(map(_identity, codes(ast.parse(source))), codes(watched), strict=True))
    except (SyntaxError, ValueError, RecursionError):
        return {}


class _Watching(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not any(isinstance(sign, ast.Is | ast.IsNot | ast.In | ast.NotIn) for sign in node.ops):
            node.left, *node.comparators = (_call("__side__", x) for x in (node.left, *node.comparators))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = type(node.op).__name__
        return (
            _call("__arithmetic__", ast.Constant(name), node.left, node.right)
            if name in _ARITHMETIC
            else node
        )

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in _PRODUCTS:
            node.func, node.args = ast.Name("__product__", ast.Load()), [node.func, *node.args]
        return node


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _Side:
    """One side of a comparison. Sides that differ by no more than a rounding error count as equal."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def _compared(self, holds: Callable[[Any, Any], Any], other: _Side) -> Any:
        sides = self.value, other.value
        if all(map(_is_number, sides)) and any(np.asarray(side).dtype.kind == "f" for side in sides):
            rounding = Rounding()
            for side in sides:
                rounding.allow_for(np.asarray(side).dtype)
            left, right = (np.asarray(side, dtype=float) for side in sides)
            sizes = np.maximum(abs(left), abs(right))
            # 0 sets no scale, so the numbers beside it do.
            scale = np.where((left == 0) | (right == 0), sizes[np.isfinite(sizes)].max(initial=1), sizes)
            tied = (left != right) & (abs(left - right) < rounding.relative * scale)
            if tied.any():
                return holds(np.where(tied, right, left), right)
        return holds(*sides)

    __eq__: Any = partialmethod(_compared, operator.eq)
    __ne__: Any = partialmethod(_compared, operator.ne)
    __lt__ = partialmethod(_compared, operator.lt)
    __le__ = partialmethod(_compared, operator.le)
    __gt__ = partialmethod(_compared, operator.gt)
    __ge__ = partialmethod(_compared, operator.ge)


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic) or _is_jax(value):
        return value.dtype.kind in "iuf"
    return isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 63)


def _is_jax(value: object) -> bool:
    return type(value).__name__ == "ArrayImpl"


def _arithmetic(name: str, left: Any, right: Any) -> Any:
    function, ufunc = _ARITHMETIC[name]
    if name == "Div" or _is_jax(left) or _is_jax(right):
        left, right = _finite(left), _finite(right)
    result = function(left, right)
    if name in ("Add", "Sub") and _is_jax(result) and result.dtype.kind == "f":
        return _finite(result + np.finfo(result.dtype).eps * (abs(left) + abs(right)))
    return _unwrapped(result, ufunc, left, right)


def _finite(value: Any) -> Any:
    """SciPy and JAX report no overflow, and their infinity may be anything beyond the largest float."""
    if _is_number(value) and np.isinf(value).any():
        return (sys.modules["jax.numpy"] if _is_jax(value) else np).nan_to_num(value, nan=np.nan)
    return value


def _product(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    result = function(*arguments, **options)
    return result if "out" in options else _unwrapped(result, function, *arguments, **options)


def _unwrapped(result: Any, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """The result in floating point, if NumPy's integers were too short for it."""
    if isinstance(result, np.ndarray | np.generic) and result.dtype.kind in "iu":
        with suppress(TypeError):  # It is not NumPy's function.
            wide = function(*arguments, **options | {"dtype": float})
            if not np.allclose(result, wide):
                return wide
    return result


_WATCHERS = {"__side__": _Side, "__arithmetic__": _arithmetic, "__product__": _product}
