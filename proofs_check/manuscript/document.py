"""A project as a list of events, with the lines of its side file in place."""

from __future__ import annotations

import os
import re

from proofs_check.errors import InputError
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.places import position_of
from proofs_check.manuscript.rows import rows_of
from proofs_check.manuscript.source.expansion import Expander
from proofs_check.manuscript.source.outline import Display, Event, Mark, outline
from proofs_check.manuscript.source.project import Project, Unavailable
from proofs_check.manuscript.steps import canonical, steps_of
from proofs_check.manuscript.tokens import Token, tokenize

SIDE_SUFFIX = ".checks"


def labelled_formulas(path: str | os.PathLike[str]) -> dict[str, str]:
    """For each `\\label`, the formula that it names as canonical text; for a theorem's, all its displays."""
    document = Document(path, side_file=False)
    found: dict[str, list[str]] = {}
    environments: list[list[str]] = []
    for event in document.events:
        if isinstance(event, Display):
            tokens = tidy(event.tokens)
            for label in (label for labels in environments for label in labels):
                found.setdefault(label, []).append(canonical(tokens))
            steps = steps_of(tokens, numbered_rows=event.numbered_rows)
            for items, labels in rows_of(tokens, numbered=event.numbered_rows):
                for label in labels:
                    # A row such as `&\le c` states nothing without the side above it.
                    spanning = [step for step in steps if label in step.labels and event.numbered_rows]
                    parts = [
                        part
                        for step in spanning
                        for part in (step.tokens, *(c.tokens for c in step.conditions))
                    ]
                    row = [token for item in items for token in item]
                    found.setdefault(label, []).extend(map(canonical, parts or [row]))
        elif event.kind == "enter":
            environments.append([])
        elif event.kind == "leave":
            del environments[-1:]
        elif event.kind == "label" and environments:
            environments[-1].append(event.text)
    return {label: " ".join(filter(None, texts)) for label, texts in found.items()}


class Document:
    def __init__(self, path: str | os.PathLike[str], *, side_file: bool = True) -> None:
        self.project = Project(path)
        self._expander = Expander(self.project)
        self.events: list[Event] = outline(self._expander.document(), self._expander.theorems)
        self._macros = self._expander.macros_at_end
        self.has_preamble = any(isinstance(e, Mark) and e.kind == "document" for e in self.events)
        #: The lines of the side file that hold in the whole document.
        self.everywhere: list[Mark] = []
        if side_file:
            self._place_side_file()

    def formula(self, text: str, at: Token) -> list[Token]:
        """An annotation's text, read with the macros in force where it stands."""
        macros = self._expander.macros_at.get(at, self._macros)
        shift = at.column + len(at.text) - len(text) + len("check: ") - 1
        tokens = [token._replace(column=token.column + shift) for token in tokenize(text, at.file, at.line)]
        return tidy(self._expander.fragment(tokens, macros))

    def _place_side_file(self) -> None:
        try:
            path = self.project.find(self.project.main.stem + SIDE_SUFFIX, "")
        except Unavailable:
            return
        placed: dict[int, list[Mark]] = {}
        marks = self.everywhere
        for number, line in enumerate(self.project.text(path).split("\n"), 1):
            text = re.sub(r"(?i)^\s*%+\s*check\s*:", "", line).strip()
            at = Token("%" + text, path.as_posix(), number, -len("check: ") + 1)
            if text.startswith("at "):
                place = text[3:].partition("%")[0].strip()
                position = position_of(place, self.events, self.project.main.parent)
                if position is None:
                    raise InputError(
                        f"{at.file}:{number}: `{place}` is neither a label, a step's id, "
                        "`section TITLE`, nor a place such as main.tex:12"
                    )
                marks = placed.setdefault(position, [])
            elif text and text[0] not in "%#":
                marks.append(Mark("annotation", at, text))
                if marks is self.everywhere and text.startswith(("using", "trust")):
                    raise InputError(
                        f"{at.file}:{number}: say which display this is for, with `at LABEL` above it"
                    )
        self.events = [e for k, event in enumerate(self.events) for e in (*placed.get(k, ()), event)]
