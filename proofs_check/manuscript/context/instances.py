"""The cases of a definition such as `R(f) = f(0)^2`, since no quantifier ranges over functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from proofs_check.manuscript.context.premises import Premise, for_all, names_bound_in, names_in
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of

_MAX_INSTANCES = 6


def instances(definition: Premise, formulas: Sequence[Phrase]) -> Iterator[Phrase]:
    """At each function that these formulas apply it to."""
    functions = definition.functions or _summed_parameters(definition)
    if not (functions and (formula := definition.formula)) or definition.conditions:
        return
    left = formula.children[0]
    symbol, *arguments = left.children
    uses = (it for root in formulas if root is not formula for it in root.walk())
    calls = (it for it in uses if it.kind == "call" and outline_of(it.children[0]) == outline_of(symbol))
    cases = {outline_of(it): it.children[1:] for it in calls if len(it.children) == len(left.children)}
    cases.pop(outline_of(left), None)
    dummies = names_bound_in(formula) | definition.bound
    for case in islice(cases.values(), _MAX_INSTANCES):
        values = {name_of(x): it for x, it in zip(arguments, case, strict=True)}
        values = {name: values[name] for name in functions}
        if all(it.kind == "symbol" and dummies.isdisjoint(names_in(it)) for it in values.values()):
            yield for_all(_renamed(formula, values), definition.general, ())


def _summed_parameters(definition: Premise) -> set[str]:
    """`D(P, Q) = \\sum_x P(x)/Q(x)` is of any P and Q, unless a further symbol in it may depend on them."""
    is_supposed = definition.is_hypothesis or definition.is_case or definition.is_asserted
    if is_supposed or not (definition.formula and definition.head.is_call):
        return set()
    left, right = definition.formula.children
    totals = [it.children for it in right.walk() if it[:3:2] == ("binder", "sum")]
    called = {name_of(it.children[0]) for *_, term in totals for it in term.walk() if it.kind == "call"}
    found = {name_of(it) for it in left.children[1:] if it.is_lone} - definition.bound
    ranges = {name for _, domain, term in totals for name in names_in(domain) - names_in(term)}
    return found if found <= called and names_in(right) <= names_in(left) | ranges else set()


def _renamed(node: Phrase, values: dict[str, Phrase]) -> Phrase:
    if node.is_lone:
        return values.get(name_of(node), node)
    return node.over(*(_renamed(it, values) for it in node.children))
