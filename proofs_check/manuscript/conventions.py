"""Signs that a manuscript means something else by `e`, `\\pi` or `\\log` than the reader does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from proofs_check.manuscript.source.outline import Display, Event
from proofs_check.manuscript.tokens import spelled
from proofs_check.terms.build import PI, E
from proofs_check.terms.tree import Term, subterms

_CONSTANTS = {"e": (E, "Euler's number"), r"\pi": (PI, "3.14...")}
_AS_SYMBOL = re.compile(r"(e|\\pi) ?(?:$|\\in\b|\\sim\b|:|=(?! ?(?:2\.7|3\.1|\\exp)))")
_AS_CONSTANT = re.compile(r"(?i)\b(euler\S*|base|constant|number|factor of|by|than|most|least) *$")
_OTHER_BASE = re.compile(r"(?i)\bbases?(?: of the \w+)?(?: is)?[ -]*(?:2|10|two|ten)\b|\bbinary logarithm")
_LOGARITHM = re.compile(r"(?i)\blog(?:s|arithms?)?\b")


class Conventions:
    def __init__(self, events: Sequence[Event]) -> None:
        #: By the `id` of each display, the line at which its section uses each constant's letter as a symbol.
        self._symbols: dict[int, dict[str, int]] = {}
        self._base_line = 0
        section: dict[str, int] = {}
        for event in events:
            if isinstance(event, Display):
                self._symbols[id(event)] = section
            elif event.kind in ("section", "document"):
                section = {}
            elif event.kind == "inline" and (found := _AS_SYMBOL.match(spelled(event.tokens[:8]).strip())):
                if not _AS_CONSTANT.search(event.text):
                    section.setdefault(found[1], event.at.line)
            elif (
                event.kind == "sentence" and _OTHER_BASE.search(event.text) and _LOGARITHM.search(event.text)
            ):
                self._base_line = self._base_line or event.at.line

    def supposed(self, display: Display, statement: Term) -> Iterator[str]:
        """What the reading of a step in this display supposes against the text."""
        symbols = self._symbols[id(display)]
        parts = set(subterms(statement)) if symbols or self._base_line else set()
        for letter, line in symbols.items():
            constant, meaning = _CONSTANTS[letter]
            if constant in parts:
                yield f"`{letter}` is {meaning}, and not the symbol of line {line}"
        if self._base_line and any(part.op == "log" for part in parts):
            texts = [token.text for token in display.tokens if token.text != " "]
            if any(text == r"\log" and following != "_" for text, following in pairwise(texts)):
                yield rf"`\log` is natural, though line {self._base_line} names another base"
