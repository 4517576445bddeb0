"""The formulas that stand beside a display's own: in a tag, over a sign, under a brace, between rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Stream, Token, plain, spelled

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


def words_in(tokens: list[Token]) -> Iterator[str]:
    for position, token in enumerate(tokens):
        if token.text in (*_IN_TEXT, r"\text", r"\mbox", r"\textrm"):
            yield re.sub(
                r"\$[^$]*\$", "$", plain(Stream(tokens[position + 1 : position + _REACH]).argument())
            )


def reasons_in_words(tokens: list[Token]) -> Iterator[str]:
    """Those that are neither a symbol, as in `\\text{Reg}`, nor part of a formula, in lower case."""
    for position, token in enumerate(tokens):
        if token.text in _OVER_SIGNS:
            yield from (
                it.lower() for it in words_in(Stream(tokens[position + 1 : position + _REACH]).argument())
            )
    for words in words_in(tokens):
        if re.search(r"\w\w\w\W+\w|\w\W+\w\w\w|\(\w{4}", words) or rf"\tag{{{words}" in spelled(tokens):
            yield re.sub(r"\b(?:otherwise|else|for all|[ivx]+|\w)\b|[=<>]", "", words.lower())


def words_above(tokens: list[Token], sign: Token) -> Iterator[str]:
    """Those of the last `\\intertext` before this sign, in lower case."""
    end = next(
        (k for k, token in enumerate(tokens) if (token.line, token.column) == (sign.line, sign.column)),
        len(tokens),
    )
    starts = [k for k in range(end) if tokens[k].text.endswith("intertext")]
    for start in starts[-1:]:
        yield " ".join(next(words_in(tokens[start:end]), "").lower().replace("$", "$1").split())


def _between_dollars(tokens: list[Token]) -> Iterator[list[Token]]:
    edges = [position for position, token in enumerate(tokens) if token.text in ("$", r"\(", r"\)")]
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        yield tidy(tokens[start + 1 : end])
