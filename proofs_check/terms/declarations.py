"""Reading the types in `vars` and the definitions in `let`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from proofs_check.errors import InputError
from proofs_check.terms.build import var
from proofs_check.terms.parser import is_index, parse
from proofs_check.terms.scope import Definition, Scope
from proofs_check.terms.sorts import size_names, sort_of
from proofs_check.terms.syntax import Syntax, Written, read
from proofs_check.terms.tree import INTEGER, Term


def declare(scope: Scope, types: Mapping[str, str | Written]) -> Scope:
    """`scope` with these variables, in any order. A size that is not declared is an integer."""
    trees: dict[str, tuple[Syntax, str]] = {}
    for written, text in types.items():
        if not isinstance(text, str | Written):
            raise InputError(f"the type of `{written}` must be text, such as 'real'")
        name, kind = _new_name(written, scope), read(text) if isinstance(text, str) else text
        scope = scope.with_spellings([written.strip(), *kind.names])
        if name in trees:
            raise InputError(f"`{name}` is declared twice")
        trees[name] = kind.tree, kind.text
    sizes = [name for tree, _ in trees.values() for name in size_names(tree)]
    scope = scope.with_variables(
        *(var(name, INTEGER) for name in sizes if name not in trees and name not in scope)
    )
    # Types without parameters come first, since the others refer to them.
    for name, (tree, text) in sorted(trees.items(), key=lambda item: item[1][0].kind != "name"):
        try:
            scope = scope.with_variables(var(name, sort_of(tree, text, partial(_part, text, scope))))
        except InputError as error:
            raise InputError(f"in the type of `{name}`: {error}") from None
    for name in trees:
        for used in scope.variables[name].free:
            if scope.variables.get(used.name, used) is not used:
                raise InputError(f"the type of `{name}` uses `{used}`, which must be declared before it")
    return scope


def define(scope: Scope, head: str, body: str | Written) -> Scope:
    """`scope` with the definition `head = body`.

    A parameter has its declared type. Any other is real, unless it stands where only an integer can.
    """
    left, right = read(head), read(body) if isinstance(body, str) else body
    scope, tree = scope.with_spellings([*left.names, *right.names]), left.tree
    if tree.kind not in ("name", "call") or any(child.kind != "name" for child in tree.children):
        raise InputError(f"`{head}` cannot be defined: write a name, or a name with parameters such as f(x)")
    name = _new_name(tree.text, scope)
    parameters = tuple(scope.variables.get(child.text, var(child.text)) for child in tree.children)
    if len(set(parameters)) < len(parameters) or any(parameter.sort.law for parameter in parameters):
        raise InputError(
            f"the parameters of `{head}` must be distinct, and of plain types such as matrix(d, d)"
        )
    moved: list[Term] = []
    try:
        meaning = parse(right, scope.with_variables(*parameters), moved=moved)
    except InputError:
        parameters = tuple(
            var(it.name, INTEGER) if it.name not in scope and is_index(it.name, right.tree, scope) else it
            for it in parameters
        )
        meaning = parse(right, scope.with_variables(*parameters), moved=moved)
    for other in meaning.free.difference(parameters):
        if not other.free.isdisjoint(parameters):
            raise InputError(f"in `{head}`, the type of `{other}` depends on a parameter")
    return scope.with_definition(Definition(name, parameters, meaning, tuple(dict.fromkeys(moved))))


def _part(text: str, scope: Scope, node: Syntax) -> Term:
    return parse(Written(text, node), scope)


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
