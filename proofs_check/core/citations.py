"""The values at which a citation uses a claim or a fact."""

from __future__ import annotations

from proofs_check.core.assertion import Citation
from proofs_check.core.schema import Schema
from proofs_check.errors import InputError
from proofs_check.terms.binding import fresh, substitute_sort
from proofs_check.terms.build import make, var
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import parse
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
            values[variable] = value_of(given[name], scope, substitute_sort(variable.sort, values))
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


def value_of(formula: str | Written, scope: Scope, expected: Sort) -> Term:
    """A definition with parameters, given by its name alone, stands for the function that it defines."""
    definition = scope.definitions.get(plain_name(str(formula).strip()))
    if definition and definition.parameters:
        return make("lambda", definition.applied(*definition.parameters), bound=definition.parameters)
    return parse(formula, scope, expected=expected)


def _implied(variable: Term, value: Term) -> list[tuple[Term, Term]]:
    sizes = list(zip(variable.shape, value.shape, strict=False))
    if not variable.sort.parameters:
        return sizes
    base = value.args[0] if value.op == "index" else value
    if base.sort.law == variable.sort.law:
        return [*sizes, *zip(variable.sort.parameters, base.sort.parameters, strict=True)]
    if not value.sort.is_scalar or variable.sort.law != "normal":
        return sizes
    moments = (make("expectation", value), notation("Variance", value))
    return list(zip(variable.sort.parameters, moments, strict=True))
