"""Reading the formulas in citations and hints."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from proofs_check.claims.formulas import not_random
from proofs_check.claims.hints import Citation, Hint
from proofs_check.core.facts import schema_of
from proofs_check.core.schema import Schema
from proofs_check.errors import InputError
from proofs_check.library import FACTS
from proofs_check.provers.advice import Advice
from proofs_check.terms.binding import fresh, substitute_sort
from proofs_check.terms.build import make, var
from proofs_check.terms.declarations import declare
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import parse, parse_formula
from proofs_check.terms.scope import Scope
from proofs_check.terms.spelling import plain_name
from proofs_check.terms.syntax import Written
from proofs_check.terms.tree import INTEGER, Sort, Term


def values_for(
    schema: Schema, citation: Citation, scope: Scope, *, by_name: bool = True
) -> tuple[dict[Term, Term], tuple[Term, ...]]:
    """A value for each variable of the schema, and the variables over which the instance is general.

    A variable takes the formula given for it; else the size or parameter that another's value implies;
    else whatever has its name in `scope`; else it stays general.
    """
    general = [var(plain_name(name), INTEGER) for name in citation.forall]
    scope = scope.with_variables(*general)
    own = {variable.name: variable for variable in schema.variables}
    given = {plain_name(name): text for name, text in citation.bindings}
    for name in given.keys() - own.keys():
        raise InputError(f"`{citation.id}` has no variable `{name}`; it has {', '.join(own) or 'none'}")
    values: dict[Term, Term] = {}
    for name, variable in own.items():
        if name in given:
            values[variable] = _value(given[name], scope, substitute_sort(variable.sort, values))
    for variable, value in list(values.items()):
        for parameter, implied in _implied(variable, value):
            if parameter.op == "var":
                values.setdefault(parameter, implied)
    for name, variable in own.items():
        if variable in values:
            continue
        if by_name and name in scope and (name in scope.variables or not scope.definitions[name].parameters):
            values[variable] = parse(name, scope)
        elif variable.sort.is_scalar and not variable.sort.law and by_name:
            values[variable] = fresh(name, variable.sort, *values.values(), *scope.variables.values())
            general.append(values[variable])
        else:
            raise InputError(f"`{citation.id}` needs a value for `{name}`")
    return values, tuple(general)


def _value(formula: str | Written, scope: Scope, expected: Sort) -> Term:
    """A definition with parameters, given by its name alone, stands for the function that it defines."""
    definition = scope.definitions.get(plain_name(str(formula).strip()))
    if definition and definition.parameters:
        return make("lambda", definition.applied(*definition.parameters), bound=definition.parameters)
    return parse(formula, scope, expected=expected)


def _implied(variable: Term, value: Term) -> list[tuple[Term, Term]]:
    sizes = list(zip(variable.shape, value.shape, strict=False))
    if variable.sort.law != "normal":
        return sizes
    base = value.args[0] if value.op == "index" else value
    if base.sort.law == "normal":
        return [*sizes, *zip(variable.sort.parameters, base.sort.parameters, strict=True)]
    if not value.sort.is_scalar:
        return sizes
    moments = (make("expectation", value), notation("Variance", value))
    return list(zip(variable.sort.parameters, moments, strict=True))


def advice_of(hints: Sequence[Hint], scope: Scope, prepare: Callable[[Term], Term]) -> tuple[Advice, ...]:
    """`prepare` does to each formula what was done to the goal."""
    advice = []
    for hint in hints:
        read = Advice(hint.kind, by=advice_of(hint.by, scope, prepare))
        if hint.fact:
            advice.append(_use(hint.fact, scope, prepare))
        elif hint.kind == "substitution":
            name, expression = str(hint.formulas[0]), parse(hint.formulas[1], scope)
            scope = declare(scope, {name: "real"})
            advice.append(replace(read, terms=(parse(name, scope), prepare(expression))))
        elif hint.kind == "induction":
            variable, start = (parse(text, scope) for text in hint.formulas)
            if variable.op != "var" or not (variable.is_integer and start.is_integer):
                raise InputError("induction needs an integer variable and an integer start")
            advice.append(replace(read, terms=(variable, prepare(start))))
        else:
            formulas = (not_random(parse_formula(text, scope)) for text in hint.formulas)
            advice.append(replace(read, terms=tuple(map(prepare, formulas))))
    return tuple(advice)


def _use(citation: Citation, scope: Scope, prepare: Callable[[Term], Term]) -> Advice:
    if citation.id not in FACTS:
        close = get_close_matches(citation.id, FACTS, n=3) or ["see notes/facts.md"]
        raise InputError(f"the library has no fact `{citation.id}` ({', '.join(close)})")
    schema = schema_of(citation.id)
    values, general = values_for(schema, citation, scope, by_name=False)
    schema.at(values, general)  # a value of the wrong type or law is an error in the claim
    named = tuple((variable.name, prepare(value)) for variable, value in values.items())
    return Advice("use", arguments=(citation.id, named, *general))
