"""The names that braces give to parts of a formula, as in `\\underbrace{a + b}_{(I)}`."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from itertools import accumulate

from proofs_check.manuscript.formula.syntax import Cursor, split, without_layout
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.usage import bare_text
from proofs_check.manuscript.formula.vocabulary import deepens
from proofs_check.manuscript.tokens import WORDS, Stream, Token

_REACH, _LONGEST = 600, 8
_TAG = re.compile(r"\((\d|[A-Za-z]|[ivx]+|[IVX]+|\*+)\)|I{2,3}|IV")
#: A bare letter may be a value that the term is claimed to have.
_FRESH = re.compile(r"[A-Z](_\d)?")
_MENTION = re.compile(r"\(\w+\)|(?<![A-Za-z])[A-Z](_\d)?(?![A-Za-z])|I{2,3}|IV")


def key_of(tokens: Sequence[Token]) -> str:
    return re.sub(f"[{WORDS} ]", "", bare_text(tokens))


def names_in(display: Sequence[Token], used: Container[str]) -> dict[str, list[Token]]:
    """Each with its term, or none if it is taken up otherwise. The `used` letters have a meaning."""
    found: dict[str, list[Token]] = {name: [] for name in renamed_in(display, ":=")}
    letters = {}
    for position, token in enumerate(display):
        if token.text in (r"\underbrace", r"\overbrace"):
            stream = Stream(display[position + 1 : position + _REACH])
            term = without_layout(tidy(stream.argument()))
            label = tidy(stream.argument()) if stream.accept("_") or stream.accept("^") else []
            defines = bool(label) and label[0].text in ("=:", ":=")
            name = key_of(label[defines:])
            is_fresh = _FRESH.fullmatch(name) and name.rstrip("0123456789") not in used
            found |= {it[0]: [] for it in _MENTION.finditer(name)}
            if not term or name in key_of(term):
                continue
            if _TAG.fullmatch(name) or (is_fresh and (defines or name[1:])):
                found[name] = term
            elif is_fresh and not any(it.text == r"\dots" for it in term):  # else it counts the terms
                letters[name] = term
    return found | (letters if len(letters) > 1 else {})


def renamed_in(formula: Sequence[Token], *signs: str) -> list[str]:
    """The name that stands alone before one of these signs, at the start."""
    name, *values = split(without_layout(tidy(formula[: 4 * _LONGEST])), *signs)
    return [key_of(name)] * bool(values)


def name_at(cursor: Cursor, names: Container[str]) -> int:
    """How many of the next tokens spell one of them, or 0."""
    ahead = cursor.tokens[cursor.position :][:_LONGEST]
    for count, depth in enumerate(accumulate(deepens(it.text) for it in ahead), 1):
        after = cursor.peek(count)
        is_whole = after not in ("_", "'", "(", "I", "V") and (
            after != "^" or cursor.peek(count + 1).isdigit()
        )
        if not depth and is_whole and key_of(ahead[:count]) in names:
            return count
    return 0
