"""The formula that a template of `properties` stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.manuscript.discourse.mentions import Mention, is_indexed, subject_of
from proofs_check.manuscript.formula.syntax import split
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Token, spelled, tokenize

_DUMMIES = ("u", "v", "z", "y", "w", "q", "r", "p")


def filled(template: str, mentions: Sequence[Mention], at: Token) -> list[Token] | None:
    """None if it does not fit these. Besides X, A and B, a template may have further letters.

    `U` and `V` are bound, `Y` is the member after X, and `M` is the length of the list A.
    `J` is the j-th member of the list X, and `W` is all of the last formula.
    `P` is the value that the equation X gives, and `Q` the one that B gives the same symbol.
    """
    values = dict(zip("XABCD", (subject_of(it.tokens) for it in mentions), strict=False))
    taken = {token.text for it in mentions for token in it.tokens}
    values |= zip("UV", ([at.saying(letter)] for letter in _DUMMIES if letter not in taken), strict=False)
    subject, last = mentions[0], mentions[-1]
    if is_indexed(values["X"]) and len(script := split(values["X"], "_")[1]) == 1 and not subject.span:
        values["Y"] = [*values["X"][:-1], at.saying("{"), *script, *map(at.saying, "+1}")]
    if len(ends := split(last.span, r"\le")) == 3 and spelled(ends[0]) == "1":
        values["M"], values["J"] = ends[2], [*values["X"][:-1], at.saying("j")]
    values["W"] = last.tokens
    for letter, mention in zip("PQ", mentions[::2], strict=False):
        *left, right = split(mention.tokens, *RELATIONS)
        is_own = len(split(mention.tokens, "=")) == 2 and [*map(spelled, left)] == [spelled(values["X"])]
        if is_own or (letter == "Q" and not left):
            values[letter] = right
    if not set(re.findall(r"\b[UVYMPQJ]\b", template)) <= values.keys():
        return None
    written = (token._replace(column=at.column) for token in tidy(tokenize(template, at.file, at.line)))
    return [new for token in written for new in values.get(token.text, [token])]
