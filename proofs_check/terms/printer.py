"""Terms as text that the parser reads back."""

from __future__ import annotations

from proofs_check.terms.binding import renamed_apart
from proofs_check.terms.build import ZERO
from proofs_check.terms.tree import NAMED, RELATIONS, Sort, Term

OR, AND, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)
CALL_NAMES = {
    "sum": "Sum",
    "product": "Product",
    "forall": "ForAll",
    "exists": "Exists",
    "array": "Array",
    "not": "Not",
    "implies": "Implies",
    "expectation": "Expectation",
    "surely": "Surely",
    "integrable": "Integrable",
    "gaussian": "Gaussian",
    "invertible": "Invertible",
}


def show(term: Term, at_least: int = OR) -> str:
    """`term` as text, in brackets if it binds less tightly than `at_least`."""
    text, strength = _show(term)
    return f"({text})" if strength < at_least else text


def show_sort(sort: Sort) -> str:
    if sort.result:
        result = show_sort(
            Sort(sort.result.kind, sort.result.shape, (), sort.result.result, sort.law, sort.parameters)
        )
        parts = [*map(show_sort, sort.arguments), result]
        return sort.kind if parts == ["real"] else f"{sort.kind}({', '.join(parts)})"
    if sort.law == "normal":
        return (
            _call("normal_vector", (*sort.shape, sort.parameters[1]))
            if sort.shape
            else _call("normal", sort.parameters)
        )
    if sort.law in ("orthogonal", "sphere"):
        return _call(sort.law, sort.shape[:1])
    if sort.kind == "truth":
        return "event" if sort.law else "a relation"
    if sort.law:
        return _call(f"{sort.law}_{sort.kind}", sort.shape) if sort.shape else sort.law
    return _call(sort.kind, sort.shape) if sort.shape else sort.kind


def _call(name: str, args: tuple[Term, ...]) -> str:
    return f"{name}({', '.join(map(show, args))})"


def _show(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    if op == "number":
        return _show_number(term)
    if op in ("var", "pi", "E"):
        return term.name or op, ATOM
    if op == "add":
        rest = (
            f" - {show(arg.args[0], PRODUCT)}" if arg.op == "neg" else f" + {show(arg, PRODUCT)}"
            for arg in args[1:]
        )
        return show(args[0], PRODUCT) + "".join(rest), SUM
    if op in ("mul", "div", "matmul"):
        sign = {"mul": "*", "div": "/", "matmul": " @ "}[op]
        first = show(args[0], POWER if op == args[0].op == "mul" else PRODUCT)
        return sign.join([first, *(show(arg, POWER) for arg in args[1:])]), PRODUCT
    if op == "neg":
        return "-" + show(args[0], POWER), SIGN
    if op == "pow":
        return f"{show(args[0], ATOM)}**{show(args[1], ATOM)}", POWER
    if op in RELATIONS:
        return f"{show(args[0], SUM)} {RELATIONS[op]} {show(args[1], SUM)}", RELATION
    if op in ("and", "or"):
        return _show_connective(term)
    if op in NAMED:
        if (op, term.name) == ("notation", "O"):
            (x,), known = args[3].free, "" if args[2] is ZERO else f"{show(args[2], SUM)} + "
            return f"{show(args[1], SUM)} == {known}O({show(args[3])}, ({x}, 0))", RELATION
        return (_call(term.name, args[1:]) if args[1:] else term.name), ATOM
    if op == "index":
        return f"{show(args[0], ATOM)}[{', '.join(map(show, args[1:]))}]", ATOM
    if op == "apply":
        return _call(show(args[0], ATOM), args[1:]), ATOM
    if op == "transpose":
        return show(args[0], ATOM) + ".T", ATOM
    if op == "if":
        return f"Piecewise(({show(args[1])}, {show(args[0])}), ({show(args[2])}, True))", ATOM
    return (_show_binder(term) if term.bound else _call(CALL_NAMES.get(op, op), args)), ATOM


def _show_number(term: Term) -> tuple[str, int]:
    if term.name:
        return term.name, ATOM
    return str(term.value), PRODUCT if term.value.denominator > 1 else SIGN if term.value < 0 else ATOM


def _show_connective(term: Term) -> tuple[str, int]:
    if not term.args:
        return ("True" if term.op == "and" else "False"), ATOM
    if term.name == "chain":
        rest = (f" {RELATIONS[link.op]} {show(link.args[1], SUM)}" for link in term.args)
        return show(term.args[0].args[0], SUM) + "".join(rest), RELATION
    return f" {term.op} ".join(show(arg, RELATION) for arg in term.args), AND if term.op == "and" else OR


def _show_binder(term: Term) -> str:
    # A free variable may share a bound one's name if their sorts differ.
    term = renamed_apart(term, term.args[0].free.difference(term.bound))
    body, *rest = map(show, term.args)
    names = [variable.name for variable in term.bound]
    if term.op == "lambda":
        return f"Lambda({names[0] if len(names) == 1 else '(' + ', '.join(names) + ')'}, {body})"
    if term.op == "derivative":
        plain = f"Derivative({body}, {names[0]})"
        return plain if term.args[1] is term.bound[0] else f"Subs({plain}, {names[0]}, {rest[0]})"
    if term.op == "iterate":
        return f"Iterate({body}, ({names[1]}, {rest[0]}), ({names[0]}, {rest[1]}, {rest[2]}))"
    if term.op == "array":
        ranges = [f"({name}, 1, {size})" for name, size in zip(names, rest, strict=True)]
    else:
        ranges = [f"({names[0]}, {', '.join(rest) or show_sort(term.bound[0].sort)})"]
    return f"{CALL_NAMES[term.op]}({body}, {', '.join(ranges)})"
