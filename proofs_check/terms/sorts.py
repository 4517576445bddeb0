"""The types, as they are written."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from proofs_check.errors import InputError
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms.binding import expand
from proofs_check.terms.build import ZERO, constant_value
from proofs_check.terms.syntax import Syntax
from proofs_check.terms.tree import FILTRATION, INTEGER, REAL, SYMMETRIC_LAWS, TRUTH, Sort, Term
from proofs_check.terms.unsupported import refuse_if_unsupported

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
    "filtration": FILTRATION,
    **{name: Sort("real", law=name) for name, law in SCALAR_LAWS.items() if not law.parameters},
}
# name: (number of sizes, number of further parameters, law)
_SIZED = {
    "vector": (1, 0, ""),
    "matrix": (2, 0, ""),
    "orthogonal": (1, 0, "orthogonal"),
    **{law: (1, 0, law) for law in SYMMETRIC_LAWS},
    "normal": (0, 2, "normal"),
    "normal_vector": (1, 1, "normal"),
    "convex_set": (1, 0, ""),
    "sphere": (1, 0, "sphere"),
    "haar": (1, 0, "haar"),
    "random_vector": (1, 0, "random"),
    "measurable_vector": (1, 0, "measurable"),
    **{name: (0, law.parameters, name) for name, law in SCALAR_LAWS.items() if law.parameters},
}
_TYPES = (
    "real, integer, function, sequence, vector(d), matrix(n, d), orthogonal(d), symmetric(d), psd(d), "
    "pd(d), haar(d), normal(mean, variance), "
    "bernoulli(p), rademacher, uniform(a, b), exponential(rate), filtration, "
    "normal_vector(d, variance), sphere(d), random, random_vector(d), event, convex_set(d), sequence(TYPE) "
    "and function(TYPE, ..., RESULT)"
)


def sort_of(node: Syntax, text: str, term_of: Callable[[Syntax], Term]) -> Sort:
    if node.kind == "name" and node.text in _PLAIN:
        return _PLAIN[node.text]
    if node.kind == "call" and node.text in ("sequence", "function"):
        return _mapping_sort(node.text, [sort_of(child, text, term_of) for child in node.children])
    if node.kind != "call" or node.text not in _SIZED or len(node.children) != sum(_SIZED[node.text][:2]):
        refuse_if_unsupported(node.text)
        raise InputError(f"`{text}` is not a type; the types are {_TYPES}")
    count, _, law = _SIZED[node.text]
    given = tuple(expand(term_of(child)) for child in node.children)
    shape, parameters = given[:count], given[count:]
    _check_parameters(shape, parameters)
    if node.text == "convex_set":
        return Sort("set", arguments=(Sort("vector", shape),), result=TRUTH)
    if law in ("orthogonal", "haar") or law in SYMMETRIC_LAWS:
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
    if result == FILTRATION:
        raise InputError(f"a filtration is a sequence already, and no {kind} can hold them")
    if result.law and (kind == "function" or result.law in ("orthogonal", "sphere", "haar")):
        raise InputError(f"a {kind} cannot have {result.law} values")
    plain = replace(result, law="", parameters=())
    return Sort(kind, (), tuple(arguments), plain, result.law, result.parameters)


def size_names(node: Syntax) -> list[str]:
    if node.kind == "call" and node.text in _SIZED:
        return [name for size in node.children[: _SIZED[node.text][0]] for name in _names(size)]
    return [name for child in node.children for name in size_names(child)]


def _names(node: Syntax) -> list[str]:
    return [node.text] if node.kind == "name" else [name for child in node.children for name in _names(child)]
