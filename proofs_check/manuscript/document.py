"""A project as a list of events, with the lines of its side file in place."""

from __future__ import annotations

import os

from proofs_check.errors import InputError
from proofs_check.manuscript.formula.syntax import without_layout
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.rows import rows_of
from proofs_check.manuscript.side_file import with_side_file
from proofs_check.manuscript.source.outline import Display, Event, Marker, outline
from proofs_check.manuscript.source.project import SourceTree
from proofs_check.manuscript.source.typesetting import typeset, typeset_formula
from proofs_check.manuscript.steps import canonical, steps_of
from proofs_check.manuscript.tokens import Token, shallow, spelled, tokenize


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
    def __init__(
        self,
        path: str | os.PathLike[str] | SourceTree,
        *,
        side_file: bool = True,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        self.project = path if isinstance(path, SourceTree) else SourceTree(path, folder)
        tokens, self._meanings = typeset(self.project)
        self.events: list[Event] = outline(tokens)
        self.has_preamble = any(isinstance(e, Marker) and e.kind == "document" for e in self.events)
        #: The lines of the side file that hold in the whole document.
        self.everywhere: list[Marker] = []
        if side_file:
            self.everywhere, self.events = with_side_file(self.project, self.events, self._meanings.moment)

    def formula(self, text: str, at: Token) -> list[Token]:
        """An annotation's text, read with the macros in force where it stands."""
        shift = at.column + len(at.text) - len(text) + len("check: ") - 1
        tokens = [token._replace(column=token.column + shift) for token in tokenize(text, at.file, at.line)]
        return tidy(typeset_formula(tokens, self._meanings.at(at.moment)))

    def signs_of(self, text: str, at: Token) -> list[str]:
        """One for each letter, digit or sign that it would print there; none if it cannot be typeset."""
        try:
            with shallow(at):
                return [spelled([token]) for token in without_layout(self.formula(text, at))]
        except InputError:
            return []
