"""A project cut into steps, with its side file in place and a survey of how its symbols are used."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.manuscript.clauses import rows_of
from proofs_check.manuscript.formula.conditions import condition
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.names import declared_name
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR
from proofs_check.manuscript.formula.syntax import split, without_layout
from proofs_check.manuscript.formula.typography import LABEL, tidy
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.source.expansion import Expander
from proofs_check.manuscript.source.outline import Display, Event, Mark, outline
from proofs_check.manuscript.source.project import Project, Unavailable
from proofs_check.manuscript.steps import Step, steps_of
from proofs_check.manuscript.tokens import Token, Unread, shallow, spelled, tokenize

SIDE_SUFFIX = ".checks"

_SHAPES = {"real": SCALAR, "vector": VECTOR, "matrix": MATRIX}


def canonical(tokens: Sequence[Token]) -> str:
    """Text that stays the same when only the layout changes. Baselines store its hash."""
    texts = [spelled([token]) for token in without_layout(tokens) if not token.text.startswith(LABEL)]
    return " ".join(texts).rstrip(" .,;")


def labelled_formulas(path: str | os.PathLike[str]) -> dict[str, str]:
    """For each `\\label`, the formula that it names as canonical text; for a theorem's, all its displays."""
    document = Document(path, survey=False)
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
                    parts = [part for step in spanning for part in (step.tokens, *step.conditions)]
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
    def __init__(self, path: str | os.PathLike[str], *, survey: bool = True, side_file: bool = True) -> None:
        self.project = Project(path)
        self._expander = Expander(self.project)
        self.events: list[Event] = outline(self._expander.document(), self._expander.theorems)
        self._macros = self._expander.macros_at_end
        self.has_preamble = any(isinstance(e, Mark) and e.kind == "document" for e in self.events)
        #: The lines of the side file that hold in the whole document.
        self.everywhere: list[Mark] = []
        #: By the `id` of each display.
        self.steps: dict[int, tuple[list[Step], Usage]] = {}
        #: The uses of symbols in the whole document and in each section, and the shapes that the prose gives.
        self.usage, self.sections = Usage(), [Usage()]
        self.shapes: list[dict[str, int]] = [{}]
        self._labels: set[str] = set()
        if survey and side_file:
            self._place_side_file()
        if survey:
            self._survey()

    def formula(self, text: str, at: Token) -> list[Token]:
        """An annotation's text, read with the macros in force where it stands."""
        macros = self._expander.macros_at.get(at, self._macros)
        shift = at.column + len(at.text) - len(text) + len("check: ") - 1
        tokens = [token._replace(column=token.column + shift) for token in tokenize(text, at.file, at.line)]
        return tidy(self._expander.fragment(tokens, macros))

    def labels_in(self, text: str) -> list[str]:
        """A label may hold blanks and commas, so the whole text is tried first."""
        text = re.sub(r"\\(?:eq)?ref\{([^{}]*)\}", r"\1", text.partition("%")[0]).strip()
        if text in self._labels:
            return [text]
        return re.findall(r"[^\s,;]+", re.sub(r"\s\(.*\)$", "", text))

    def _survey(self) -> None:
        for event in self.events:
            if isinstance(event, Display):
                steps, roles = steps_of(tidy(event.tokens), numbered_rows=event.numbered_rows), Roles({})
                for step in steps:
                    for side in (step.left, step.right)[not step.first :]:
                        with suppress(Unread), shallow(step.sign):
                            parser_of(side, step.sign, roles).sum()
                self._labels.update(label for step in steps for label in step.labels)
                self.steps[id(event)] = steps, roles.seen
                self.sections[-1].include(roles.seen)
                self.usage.include(roles.seen)
            elif event.kind in ("section", "document"):
                self.sections.append(Usage())
                self.shapes.append({})
            elif event.kind == "label":
                self._labels.add(event.text)
            elif event.kind == "inline" and any(token.text == r"\in" for token in event.tokens):
                with suppress(Unread), shallow(event.at):
                    self._note_spaces(tidy(event.tokens), event.at)

    def _note_spaces(self, tokens: list[Token], at: Token) -> None:
        if len(split(tokens, r"\in")) > 1:
            for node in condition(parser_of([], at, Roles({})), without_layout(tokens)).walk():
                if node.kind == "space" and node.children[0].kind == "symbol":
                    self.shapes[-1].setdefault(declared_name(node.children[0]), _SHAPES[node.text])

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
                marks = placed.setdefault(self._position(text[3:].partition("%")[0].strip(), at), [])
            elif text and text[0] not in "%#":
                marks.append(Mark("annotation", at, text))
                if marks is self.everywhere and text.startswith(("using", "trust")):
                    raise InputError(
                        f"{at.file}:{number}: say which display this is for, with `at LABEL` above it"
                    )
        self.events = [e for k, event in enumerate(self.events) for e in (*placed.get(k, ()), event)]

    def _position(self, place: str, at: Token) -> int:
        """The event before which the lines under `at PLACE` stand."""
        file, _, line = place.rpartition(":")
        by_line = line.isascii() and line.isdigit() and file.endswith(".tex")
        wanted = (self.project.main.parent / file).as_posix()
        for position, event in enumerate(self.events):
            if isinstance(event, Display):
                end = max((token.line for token in event.tokens[-1:]), default=event.at.line)
                if by_line and Path(event.at.file) == Path(wanted) and end >= int(line[:9]):
                    return position
                if not by_line and rf"\label{{{place}}}" in "".join(token.text for token in event.tokens):
                    return position
            elif (by_line and Path(event.at.file) == Path(wanted) and event.at.line > int(line[:9])) or (
                event.kind == "label" and event.text == place
            ):
                return position
        raise InputError(f"{at.file}:{at.line}: `{place}` is neither a label nor a place such as main.tex:12")
