"""Cuts a display into rows, and rows into items: tokens, and brackets with all that they hold."""

from __future__ import annotations

from proofs_check.manuscript.formula.typography import LABEL
from proofs_check.manuscript.formula.vocabulary import (
    GAP,
    IMPLICATIONS,
    RELATIONS,
    ROW,
    closes,
    opens,
)
from proofs_check.manuscript.tokens import Token

#: A token, or a bracket with all that it holds.
Item = list[Token]
TABLES = (r"\begin{array}", r"\begin{cases}", r"\begin{dcases}", r"\begin{matrix}")
_SEPARATORS = {*RELATIONS, *IMPLICATIONS, GAP, ROW, r"\{"}


def items_of(tokens: list[Token]) -> list[Item]:
    """A bracket without a partner is an item of its own, and so spoils only its side."""
    partner: dict[int, int] = {}
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if opens(token.text):
            opened.append(position)
        elif token.text == "}":
            while opened and tokens[opened[-1]].text != "{":
                opened.pop()
            partner |= {opened.pop(): position} if opened else {}
        elif closes(token.text) and opened and tokens[opened[-1]].text != "{":
            partner[opened.pop()] = position
        elif token.text in RELATIONS and position and tokens[position - 1].text == "&":
            while opened and not tokens[opened[-1]].text.startswith((r"\begin", "{", r"\{")):
                opened.pop()
    items, position = [], 0
    while position < len(tokens):
        end = partner.get(position, position) + 1
        items.append(tokens[position:end])
        position = end
    return items


def _opened(items: list[Item]) -> list[Item]:
    """The items, with those undone that only lay out relations: bare braces, or a table that stands alone."""
    alone = not any(item[0].text in RELATIONS for item in items)
    found: list[Item] = []
    takes_argument = False
    for item in items:
        first = item[0].text
        inside = items_of(item[1:-1]) if first == "{" or (alone and first in TABLES) else []
        is_argument = first == "{" and takes_argument
        is_operator = len(item) == 1 and item[0].is_command and not first.startswith(LABEL)
        takes_argument = is_argument or first in ("_", "^") or (is_operator and first not in _SEPARATORS)
        if not is_argument and any(inner[0].text in RELATIONS for inner in inside):
            found += _opened(inside[first == r"\begin{array}" :])
        elif not (first == r"\{" and len(item) == 1 and not found):
            found.append(item)
    return found


def rows_of(tokens: list[Token], *, numbered: bool) -> list[tuple[list[Item], list[str]]]:
    """Each row with the labels that name it."""
    rows: list[tuple[list[Item], list[str]]] = [([], [])]
    for item in _opened(items_of(tokens)):
        rows[-1][1].extend(token.text.removeprefix(LABEL) for token in item if token.text.startswith(LABEL))
        if item[0].text == ROW:
            rows.append(([], [] if numbered else rows[0][1]))
        elif not item[0].text.startswith(LABEL):
            rows[-1][0].append([token for token in item if not token.text.startswith(LABEL)])
    return rows
