"""Reading the types in `vars` and the definitions in `let`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from proofs_check.errors import InputError
from proofs_check.terms.binding import expand
from proofs_check.terms.build import ZERO, constant_value, var
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Definition, Scope
from proofs_check.terms.syntax import Node, Written, read
from proofs_check.terms.tree import INTEGER, REAL, TRUTH, Sort, Term

_PLAIN = {
    "real": REAL,
    "integer": INTEGER,
    "int": INTEGER,
    "function": Sort("function", result=REAL),
    "sequence": Sort("sequence", result=REAL),
    "random": Sort("real", law="random"),
    "measurable": Sort("real", law="measurable"),
    "relation": TRUTH,
    "event": Sort("truth", law="measurable"),
}
# name: (number of sizes, number of further parameters, law)
_SIZED = {
    "vector": (1, 0, ""),
    "matrix": (2, 0, ""),
    "orthogonal": (1, 0, "orthogonal"),
    "normal": (0, 2, "normal"),
    "normal_vector": (1, 1, "normal"),
    "sphere": (1, 0, "sphere"),
    "random_vector": (1, 0, "random"),
    "measurable_vector": (1, 0, "measurable"),
}
_TYPES = (
    "real, integer, function, sequence, vector(d), matrix(n, d), orthogonal(d), normal(mean, variance), "
    "normal_vector(d, variance), sphere(d), random, random_vector(d), event, sequence(TYPE) "
    "and function(TYPE, ..., RESULT)"
)


def declare(scope: Scope, types: Mapping[str, str]) -> Scope:
    """`scope` with these variables, in any order. A size that is not declared is an integer."""
    trees: dict[str, tuple[Node, str]] = {}
    for written, text in types.items():
        if not isinstance(text, str):
            raise InputError(f"the type of `{written}` must be text, such as 'real'")
        name, kind = _new_name(written, scope), read(text)
        scope = scope.with_spellings([written.strip(), *kind.names])
        if name in trees:
            raise InputError(f"`{name}` is declared twice")
        trees[name] = kind.tree, text
    sizes = [name for tree, _ in trees.values() for name in _size_names(tree)]
    scope = scope.with_variables(
        *(var(name, INTEGER) for name in sizes if name not in trees and name not in scope)
    )
    # Types without parameters come first, since the others refer to them.
    for name, (tree, text) in sorted(trees.items(), key=lambda item: item[1][0].kind != "name"):
        try:
            scope = scope.with_variables(var(name, sort_of(tree, text, scope)))
        except InputError as error:
            raise InputError(f"in the type of `{name}`: {error}") from None
    for name in trees:
        for used in scope.variables[name].free:
            if scope.variables.get(used.name, used) is not used:
                raise InputError(f"the type of `{name}` uses `{used}`, which must be declared before it")
    return scope


def define(scope: Scope, head: str, body: str | Written) -> Scope:
    """`scope` with the definition `head = body`. A parameter has its declared type, or else is real."""
    left, right = read(head), read(body) if isinstance(body, str) else body
    scope, tree = scope.with_spellings([*left.names, *right.names]), left.tree
    if tree.kind not in ("name", "call") or any(child.kind != "name" for child in tree.children):
        raise InputError(f"`{head}` cannot be defined: write a name, or a name with parameters such as f(x)")
    name = _new_name(tree.text, scope)
    parameters = tuple(scope.variables.get(child.text, var(child.text)) for child in tree.children)
    if len(set(parameters)) < len(parameters) or any(parameter.sort.law for parameter in parameters):
        raise InputError(f"the parameters of `{head}` must be distinct, and neither random nor orthogonal")
    meaning = parse(right, scope.with_variables(*parameters))
    for other in meaning.free.difference(parameters):
        if not other.free.isdisjoint(parameters):
            raise InputError(f"in `{head}`, the type of `{other}` depends on a parameter")
    return scope.with_definition(Definition(name, parameters, meaning))


def sort_of(node: Node, text: str, scope: Scope) -> Sort:
    if node.kind == "name" and node.text in _PLAIN:
        return _PLAIN[node.text]
    if node.kind == "call" and node.text in ("sequence", "function"):
        return _mapping_sort(node.text, [sort_of(child, text, scope) for child in node.children])
    if node.kind != "call" or node.text not in _SIZED or len(node.children) != sum(_SIZED[node.text][:2]):
        raise InputError(f"`{text}` is not a type; the types are {_TYPES}")
    count, _, law = _SIZED[node.text]
    given = tuple(expand(parse(Written(text, child), scope)) for child in node.children)
    shape, parameters = given[:count], given[count:]
    _check_parameters(shape, parameters)
    if law == "orthogonal":
        shape *= 2
    if node.text == "normal_vector":
        parameters = (ZERO, *parameters)
    return Sort(("real", "vector", "matrix")[len(shape)], shape, law=law, parameters=parameters)


def _check_parameters(shape: tuple[Term, ...], parameters: tuple[Term, ...]) -> None:
    for size in shape:
        value = constant_value(size)
        if not size.is_integer or (value is not None and value < 1):
            raise InputError(f"the size `{size}` must be an integer, at least 1")
    for parameter in (*shape, *parameters):
        if parameter.random or not parameter.sort.is_scalar:
            raise InputError(f"the parameter `{parameter}` must be a number that is not random")


def _mapping_sort(kind: str, sorts: list[Sort]) -> Sort:
    *arguments, result = sorts
    if (kind == "sequence") == bool(arguments) or any(argument.law for argument in arguments):
        raise InputError(
            "write sequence(TYPE), or function(TYPE, ..., RESULT) with arguments that are not random"
        )
    if result.law and (kind == "function" or result.law in ("orthogonal", "sphere")):
        raise InputError(f"a {kind} cannot have {result.law} values")
    plain = replace(result, law="", parameters=())
    return Sort(kind, (), tuple(arguments), plain, result.law, result.parameters)


def _size_names(node: Node) -> list[str]:
    if node.kind == "call" and node.text in _SIZED:
        return [name for size in node.children[: _SIZED[node.text][0]] for name in _names(size)]
    return [name for child in node.children for name in _size_names(child)]


def _names(node: Node) -> list[str]:
    return [node.text] if node.kind == "name" else [name for child in node.children for name in _names(child)]


def _new_name(written: str, scope: Scope) -> str:
    try:
        node = read(written).tree
    except InputError:
        node = None
    if node is None or node.kind != "name" or node.text in ("pi", "True", "False"):
        raise InputError(f"`{written}` cannot name a variable")
    if node.text in scope:
        raise InputError(f"`{node.text}` is declared twice")
    return node.text
