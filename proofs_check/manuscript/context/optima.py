"""What it means to be a minimiser or a maximiser."""

from __future__ import annotations

import re

from proofs_check.manuscript.context.premises import free_letters, names_in, with_letter
from proofs_check.manuscript.discourse.conventions import RESTRICTION
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.binders import binder
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase

OPTIMA = {"argmin": "le", "argmax": "ge"}
_A_RANGE = re.compile(rf"{RESTRICTION.pattern}|\brang(?:es?|ing)\b")


def _optima(formula: Phrase) -> list[Phrase]:
    return [it for it in formula.walk() if it.kind == "binder" and it.text in OPTIMA]


def has_bare_optimum(formula: Phrase) -> bool:
    """An `argmin` with no range of its own."""
    return any(it.children[1].kind == "all" for it in _optima(formula))


def doubt_of_optimum(formula: Phrase, sentence: str) -> str:
    """The word that may restrict a bare `argmin`, or the symbol that may hide its variable; else ""."""
    if has_bare_optimum(formula) and (found := _A_RANGE.search(sentence)):
        return found[0]
    for variables, _, objective in (it.children for it in _optima(formula)):
        own = {*map(name_of, variables.children)}
        # Nobody adds a constant to an objective, but for the value of a function in its linear model.
        for term in _terms(objective):
            if own.isdisjoint(names_in(term)) and all(it.kind != "call" for it in term.walk()):
                return min(names_in(term), default="")
    return ""


def _terms(total: Phrase) -> list[Phrase]:
    return [x for it in total.children for x in _terms(it)] if total.kind in ("add", "group") else [total]


def optimality(point: Phrase, optimum: Phrase) -> Phrase | None:
    """That the point lies in the domain of this `argmin` or `argmax`, and that no other there is better."""
    if optimum.kind != "binder" or optimum.text not in OPTIMA or point.kind != "symbol":
        return None
    (variable, *others), domain, body = optimum.children[0].children, *optimum.children[1:]
    name, indices = name_of(variable), free_letters(point).keys()
    scripted = (
        it for it in optimum.walk() if it.kind == "symbol" and it.text == variable.text and it.children
    )
    # An entry `x_i` of the variable would not become one of the point.
    has_entries = any(
        it.children[0].text.isdigit() or not free_letters(it).keys() <= indices for it in scripted
    )
    bound = {name_of(x) for it in optimum.walk() if it.kind == "variables" for x in it.children}
    if others or has_entries or not variable.is_lone or bound & indices or name not in free_letters(body):
        return None
    best = conditions.relation(OPTIMA[optimum.text], with_letter(body, name, point), body)
    within = [with_letter(it, name, point) for it in domain.children if domain.kind == "where"]
    within += [Phrase("counted", point.at, "", (point, *domain.children))] * (domain.kind == "range")
    return conditions.conjunction([*within, binder("forall", point.at, [variable], domain, best)], point.at)
