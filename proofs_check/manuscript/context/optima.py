"""What it means to be a minimiser or a maximiser."""

from __future__ import annotations

import re

from proofs_check.manuscript.context.premises import free_letters, with_letter
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.binders import binder
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase

OPTIMA = {"argmin": "le", "argmax": "ge"}
_A_RANGE = re.compile(r"\b(?:rang(?:es?|ing)|simplex|ball|feasible|admissible|constrain\w+)\b")


def range_in_words(formula: Phrase, sentence: str) -> str:
    """The word by which the sentence may restrict an `argmin` that has no range of its own."""
    domains = (it.children[1].kind for it in formula.walk() if it.kind == "binder" and it.text in OPTIMA)
    return found[0] if (found := _A_RANGE.search(sentence)) and "all" in domains else ""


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
