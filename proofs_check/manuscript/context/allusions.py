"""What the text cites without a label: "the previous display", "the update rule", "the descent lemma"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from proofs_check.manuscript.context.premises import head_of, names_in
from proofs_check.manuscript.context.scopes import Scopes
from proofs_check.manuscript.discourse.blocks import Block, Genre
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.source.outline import Display

_EARLIER = r"(?:previous|preceding|last|above)"
_DISPLAY = re.compile(
    rf"\bthe (?:{_EARLIER} (?:display|chain)|(?:previous|preceding|above) (?:(?:in)?equality|equation|bound))"
)
_UPDATE = re.compile(r"\bthe (?:update(?: rule)?|recursion|recurrence)\b")
_THEOREM = re.compile(
    r"\b(?:the (?:([a-z-]+) )?)?(lemma|theorem|proposition|corollary)(?: (\d+)(?![.\d]))?\b(?! ?§)"
)
#: How far back a theorem is looked for.
_RECENT = 20


class Allusions:
    """Gives such things labels of its own. These have a `%`, which no label of the author's can have."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._display: Display | None = None
        self._displays, self._update = 0, ""

    def of_given(self, formula: Phrase) -> list[str]:
        name = head_of(formula).name
        if not name or name not in names_in(formula.children[1]):
            return []
        self._update = f"% the updates of section {self._scopes.section}"
        return [self._update]

    def of_line(self, display: Display | None) -> list[str]:
        self._displays += display is not None and display is not self._display
        self._display, block = display or self._display, self._scopes.level.block
        theorem = [f"% {block.title}"] if block and block.genre is Genre.THEOREM else []
        return [*theorem, *[f"% display {self._displays}"] * bool(display)]

    def labels_in(self, text: str) -> list[str]:
        labels = [f"% display {self._displays}"] * bool(_DISPLAY.search(text))
        labels += [self._update] * bool(_UPDATE.search(text))
        if not re.search(r"\bpro(?:of|ve)", text):
            labels += (
                f"% {block.title}" for found in _THEOREM.finditer(text) for block in self._named(found)
            )
        return [label for label in labels if label in self._scopes.index.by_label]

    def _named(self, found: re.Match[str]) -> Iterator[Block]:
        adjective, kind, number = found.groups()
        theorems, proved = self._scopes.theorems, self._scopes.proved
        recent = [it for it in islice(reversed(theorems), _RECENT) if not (proved and it is proved.block)]
        alike = [it for it in recent if it.title.lower().startswith(kind[:3])]
        if number:
            # It must be the same one whether or not the kinds of theorem share a counter.
            place = next(islice(theorems, max(int(number[:4]) - 1, 0), None), None)
            yield from (it for it in alike if it is place and it.title.split()[1] == number)
        elif adjective and re.fullmatch(_EARLIER, adjective):
            yield from alike[:1]
        elif adjective:
            yield from [it for it in alike if re.search(rf"\(.*\b{adjective}\b", it.title.lower())][:1]
