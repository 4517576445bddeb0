"""Using a general statement, be it a cited claim or a library fact, at particular values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from proofs_check.core.averaging import averaged, needs_averaging
from proofs_check.core.domains import necessary, within_sizes
from proofs_check.errors import InputError
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms.binding import fresh, reads_entries, substitute, substitute_sort
from proofs_check.terms.build import (
    ONE,
    TRUE,
    ZERO,
    bind,
    conjunction,
    conjuncts,
    constant_value,
    eq,
    ge,
    implies,
    make,
)
from proofs_check.terms.notation import notation
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import (
    GIVEN_LAWS,
    INTEGER,
    NAMED,
    SYMMETRIC_LAWS,
    Sort,
    Term,
    is_filtration,
    variables,
)


@dataclass(frozen=True)
class Schema:
    """For all values of its variables that meet the hypotheses, the statement is defined and true."""

    hypotheses: tuple[Term, ...]
    statement: Term

    @property
    def variables(self) -> list[Term]:
        return variables(*self.hypotheses, self.statement)

    def is_averaged(self, values: Mapping[Term, Term]) -> bool:
        return needs_averaging((*self.hypotheses, self.statement), values)

    def at(self, values: Mapping[Term, Term], general: tuple[Term, ...] = (), *, plain: bool = False) -> Term:
        """The implication at `values`, for all values of `general`. It holds surely if the values are random.

        If such a value stands inside a mean, the statement is averaged over it instead.
        Unless `plain`, it also speaks of the domains, and of what the variables' types promise.
        """
        own = self.variables
        if set(values) != set(own):
            raise InputError("every variable needs a value")
        hypotheses = [*size_conditions(own), *self.hypotheses]
        premise, conclusion = conjunction(*hypotheses), self.statement
        if not plain:
            premise = conjunction(*with_domains([*hypotheses, *law_conditions(own)]))
            conclusion = conjunction(*with_domains([conclusion]))
        if self.is_averaged(values):
            formula = averaged(premise, self.statement, values)
        else:
            formula = implies(*(substitute(part, values) for part in (premise, conclusion)))
        if not plain and any(map(reads_entries, values.values())):
            formula = implies(conjunction(*within_sizes(formula)), formula)
        for obligation in _law_obligations(values):
            formula = implies(obligation, formula)
        formula = make("surely", formula) if formula.random else formula
        for variable in reversed(general):
            formula = bind("forall", variable, formula)
        return formula


def with_domains(formulas: Iterable[Term]) -> list[Term]:
    """A point at which a hypothesis is undefined does not meet it."""
    both = (part for formula in formulas for part in (necessary(formula), formula))
    return [part for part in dict.fromkeys(both) if part is not TRUE]


def size_conditions(declared: Iterable[Term]) -> list[Term]:
    """What the types say of their parameters: sizes are at least 1, and each law has a meaning."""
    conditions = []
    for variable in declared:
        sorts = [variable.sort]
        for sort in sorts:
            sorts.extend((*sort.arguments, sort.result) if sort.result else ())
            conditions += [ge(size, 1) for size in sort.shape if constant_value(size) is None]
            conditions += [ge(sort.parameters[1], 0)] if sort.law == "normal" else []
            if sort.law in SCALAR_LAWS and sort.parameters:
                conditions += conjuncts(filled(SCALAR_LAWS[sort.law].valid, *sort.parameters))
    return list(dict.fromkeys(conditions))


def law_conditions(declared: Iterable[Term]) -> list[Term]:
    conditions = []
    for variable in declared:
        if variable.sort.law in ("orthogonal", "haar"):
            identity, transposed = notation("eye", variable.shape[0]), make("transpose", variable)
            products = (make("matmul", transposed, variable), make("matmul", variable, transposed))
            equations = (eq(product, identity) for product in products)
            conditions += [make("surely", it) if it.random else it for it in equations]
        if variable.sort.law in SYMMETRIC_LAWS:
            conditions += _symmetry(variable, variable.sort.law)
        if variable.sort.law == "sphere":
            conditions.append(make("surely", eq(make("dot", variable, variable), ONE)))
        if variable.sort.law in SCALAR_LAWS:
            conditions += _support(variable, variable.sort.law, variable.sort.parameters or (ZERO,))
    return conditions


def _support(value: Term, law: str, parameters: tuple[Term, ...]) -> list[Term]:
    if value.sort.result:
        t = fresh("t", INTEGER, value)
        return [bind("forall", t, it) for it in _support(make("index", value, t), law, parameters)]
    pairs = zip(SCALAR_LAWS[law].support, parameters, strict=True)
    return [make("surely", filled(text, value, parameter)) for text, parameter in pairs]


def _symmetry(value: Term, law: str) -> list[Term]:
    if value.sort.result:
        t = fresh("t", INTEGER, value)
        return [bind("forall", t, condition) for condition in _symmetry(make("index", value, t), law)]
    signs = {"symmetric": [], "psd": ["ge"], "pd": ["gt"]}[law]
    return [eq(value, make("transpose", value)), *(make(sign, make("eigmin", value), 0) for sign in signs)]


def _has_moments(value: Term) -> bool:
    """Whether it is a polynomial in variables that have all moments, or a sequence or an array of such."""
    if not value.random or value.op == "var":
        return value.sort.law != "measurable"
    if value.op in NAMED:
        return _has_moments(value.args[0])
    first, *rest = value.args
    if value.op in ("add", "mul", "neg", "dot", "matmul", "Abs", "Min", "Max"):
        return all(map(_has_moments, value.args))
    natural = value.op == "pow" and rest[0].op == "number" and rest[0].is_integer and rest[0].value >= 0
    linear = value.op in ("div", "index", "sum", "lambda", "array") and not any(it.random for it in rest)
    return (natural or linear) and _has_moments(first)


def _is_entry_of(value: Term, sort: Sort) -> bool:
    """Whether it is a fixed entry of a sequence that has the law of `sort`."""
    while value.op == "index" and not value.args[1].random and sort.is_scalar:
        value = value.args[0]
    return sort.is_scalar and (value.op, value.sort.law, value.sort.parameters) == (
        "var",
        sort.law,
        sort.parameters,
    )


def _law_obligations(values: Mapping[Term, Term]) -> list[Term]:
    """What must hold for the values of the random variables to have the joint law that their types state."""
    random = {variable: value for variable, value in values.items() if variable.random}
    independent = [variable for variable in random if variable.sort.law in GIVEN_LAWS]
    obligations = []
    for variable, value in random.items():
        sort = substitute_sort(variable.sort, values)
        renamed = value.op == "var" and value.sort == sort
        if is_filtration(variable) and not renamed:
            raise InputError(f"`{value}` is not known to be a filtration")
        if sort.law == "measurable":
            continue
        if sort.law == "random":
            if not (renamed or not value.random or (not independent and _has_moments(value))):
                raise InputError(f"`{value}` is not known to have all moments, as `{variable}` has")
        elif renamed:
            if any(other is value and key is not variable for key, other in random.items()):
                raise InputError(f"`{value}` cannot stand for two independent variables")
        elif sort.law in SCALAR_LAWS and _is_entry_of(value, sort) and len(random) == 1:
            continue
        elif sort.law != "normal" or len(random) > 1 or sort.result:
            raise InputError(f"`{value}` does not have the law of `{variable}`")
        elif sort.shape:
            obligations.append(notation("IsotropicNormal", value, sort.parameters[1]))
        else:
            moments = (make("expectation", value), notation("Variance", value))
            obligations.append(conjunction(make("gaussian", value), *map(eq, moments, sort.parameters)))
    return obligations
