"""The formulas that stand beside a display's own: in a tag, over a sign, under a brace, between rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Stream, Token, plain

_IN_TEXT = {r"\tag", r"\intertext", r"\shortintertext", r"\footnote"}
_OVER_SIGNS = {r"\overset", r"\stackrel", r"\underset"}
_BRACES = {r"\underbrace", r"\overbrace"}
_CARRIERS = _IN_TEXT | _OVER_SIGNS | _BRACES
#: Enough for any remark; a longer look ahead would be slow on a display made of them.
_REACH = 600


def remarks_in(tokens: list[Token]) -> Iterator[list[Token]]:
    for position, token in enumerate(tokens):
        if token.text not in _CARRIERS:
            continue
        stream = Stream(tokens[position + 1 : position + _REACH])
        stream.accept("*")
        argument = stream.argument()
        if token.text in _IN_TEXT:
            yield from _between_dollars(argument)
        elif token.text in _OVER_SIGNS:
            yield from (tidy(argument), *_between_dollars(argument))
        elif stream.accept("_") or stream.accept("^"):
            label = tidy(stream.argument())
            yield tidy(argument) + label if label and label[0].text in RELATIONS else label


def words_between_rows(tokens: list[Token]) -> Iterator[str]:
    for position, token in enumerate(tokens):
        if token.text.endswith("intertext"):
            yield re.sub(
                r"\$[^$]*\$", "$", plain(Stream(tokens[position + 1 : position + _REACH]).argument())
            )


def _between_dollars(tokens: list[Token]) -> Iterator[list[Token]]:
    edges = [position for position, token in enumerate(tokens) if token.text in ("$", r"\(", r"\)")]
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        yield tidy(tokens[start + 1 : end])
