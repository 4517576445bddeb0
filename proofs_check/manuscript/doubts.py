"""The hypotheses that a display's sentence and reasons may give, and that no annotation does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from proofs_check.manuscript.annotations import Doubt
from proofs_check.manuscript.attributes import Attribute, attributes_in
from proofs_check.manuscript.context import StepContext, formula_of, spoken_of
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.syntax import split
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.prose import denies
from proofs_check.manuscript.remarks import remarks_in
from proofs_check.manuscript.source.outline import Display
from proofs_check.manuscript.tokens import Token, Unread, shallow, spelled

#: With more such formulas in scope, a step that shares a symbol with one is never a defect.
MAX_PROVISOS = 20

_OF_FUNCTIONS = re.compile(r"(?i)\b(convexity|concavity|smoothness|linearity|monotonicity|lipschitz|jensen)")


def doubts_around(
    display: Display, remarks: list[list[Token]], context: StepContext, *, cites: bool
) -> list[Doubt]:
    """If it `cites` a line, that is taken to be what its words mean."""
    around = map(tidy, (*display.before.formulas, *display.after.formulas))
    found = [
        _stated(formula, display, context) for formula in (*around, *remarks, *remarks_in(display.tokens))
    ]
    if not cites:
        attributes = (*attributes_in(display.before), *attributes_in(display.after))
        found += (_attributed(attribute, display, context) for attribute in attributes)
        found += _appeals(display, context)
    doubts = list(filter(None, found))
    if len(doubts) <= MAX_PROVISOS:
        return doubts
    names = frozenset[str]().union(*(doubt.names for doubt in doubts))
    return [Doubt("its sentence has many formulas, which no annotation assumes", names)]


def _stated(inline: list[Token], display: Display, context: StepContext) -> Doubt | None:
    with suppress(Unread), shallow(display.at):
        condition = formula_of(inline, Roles(context.declared))
        if condition.kind != "space" and not context.assumes(condition):
            reason = f"its sentence says `{spelled(inline)}`, which no annotation assumes"
            return Doubt(reason, spoken_of(condition), formula=None if denies(display) else condition)
    return None


def _attributed(attribute: Attribute, display: Display, context: StepContext) -> Doubt | None:
    """A sign is a formula like any other. Another word is taken to mean what the author assumes."""
    at = display.at
    with suppress(Unread), shallow(at):
        subject = tidy(attribute.subject)
        if len(split(subject, *RELATIONS)) > 1:
            return None
        values = parser_of([], at, Roles(context.declared)).values(subject)
        names = frozenset[str]().union(*map(spoken_of, values))
        if attribute.sign and not any(map(context.declared.get, names)):
            return _stated([*subject, at.saying(attribute.sign), at.saying("0")], display, context)
        if names - context.described:
            said = f"`{attribute.word}` of `{spelled(subject)}`"
            return Doubt(f"its sentence says {said}, of which nothing is assumed", names - context.described)
    return None


def _appeals(display: Display, context: StepContext) -> Iterator[Doubt]:
    """A reason such as "by convexity" may speak of any unknown function."""
    functions = {name.rstrip("_") for name, is_function in context.declared.items() if is_function}
    if functions := functions - context.described:
        words = (display.before.words, "".join(token.text for token in display.tokens), display.after.words)
        if found := _OF_FUNCTIONS.search(" ".join(words)):
            for name in sorted(functions):
                reason = f"the text appeals to `{found[1]}`, and nothing is assumed of `{name}`"
                yield Doubt(reason, frozenset({name}))
