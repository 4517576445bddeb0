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
    if not (definition.functions and (formula := definition.formula)) or definition.conditions:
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
        values = {name: values[name] for name in definition.functions}
        if all(it.kind == "symbol" and dummies.isdisjoint(names_in(it)) for it in values.values()):
            yield for_all(_renamed(formula, values), definition.general, ())


def _renamed(node: Phrase, values: dict[str, Phrase]) -> Phrase:
    if node.is_lone:
        return values.get(name_of(node), node)
    return node.over(*(_renamed(it, values) for it in node.children))
