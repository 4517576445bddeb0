"""The annotations of `main.checks`, each put where its `at` says."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.manuscript.comments import KEYWORDS, annotation_in, close_keyword
from proofs_check.manuscript.places import positions_of
from proofs_check.manuscript.source.outline import Event, Marker
from proofs_check.manuscript.source.project import SIDE_SUFFIX, NotOpened, SourceTree
from proofs_check.manuscript.tokens import ANNOTATION, Token

_AT = re.compile(r"(?i)at(?:[\s:]+([^%]*).*)?")
_AT_AFTER = re.compile(r"(?i)[^%]*?\sat\s+([^%]+).*")


def with_side_file(
    project: SourceTree, events: list[Event], last_moment: int
) -> tuple[list[Marker], list[Event]]:
    """The annotations that hold in the whole document, and the events with all others among them."""
    path = None
    with suppress(NotOpened):
        path = project.find(project.main.stem + SIDE_SUFFIX)
    if not path:
        return [], events
    everywhere: list[Marker] = []
    placed: dict[int, list[Marker]] = {}
    marks, moment, misplaced = everywhere, last_moment, ""
    for number, line in enumerate(project.text(path).split("\n"), 1):
        text, doubt = _said(line)
        where = f"{path}:{number}"
        if not text:
            continue
        if (heading := _AT.fullmatch(text)) and not doubt:
            position = _position((heading[1] or "").strip(), events, project, where)
            marks, misplaced = placed.setdefault(position, []), ""
            moment = events[position].at.moment if position < len(events) else last_moment
            continue
        keyword = close_keyword(re.split("[^A-Za-z]", text)[0])
        # A line that starts no annotation may be meant as an `at`, and then those below it belong elsewhere.
        if not keyword:
            doubt = f"a line starts with `at` or with one of {', '.join(KEYWORDS)}"
        elif marks is everywhere and keyword in ("using", "trust") and not (misplaced or doubt):
            raise InputError(f"{where}: say which display this is for, with `at LABEL` above it")
        elif (
            keyword != "trust"
            and (after := _AT_AFTER.fullmatch(text))
            and positions_of(after[1].strip(), events, project.main.parent)
        ):
            raise InputError(f"{where}: put `at {after[1].strip()}` on a line of its own, above this one")
        at = Token(
            ANNOTATION + text, path.as_posix(), number, 1 - len("check: "), 0, doubt or misplaced, moment
        )
        if not keyword:
            marks, misplaced = everywhere, f"line {number} is not understood, and may name its place"
        marks.append(Marker("annotation", at, text))
    placed_events = [e for k, event in enumerate(events) for e in (*placed.get(k, ()), event)]
    return everywhere, placed_events + placed.get(len(events), [])


def _said(line: str) -> tuple[str, str]:
    """The text of a line without its `%check:`, and why that is in doubt if it is."""
    text = re.sub(r"(?i)^check\s*:", "", line.strip()).strip()
    if text.startswith("%"):
        return annotation_in(text, (*KEYWORDS, "at")) or ("", "")
    return "" if text.startswith("#") else text, ""


def _position(place: str, events: list[Event], project: SourceTree, where: str) -> int:
    positions = positions_of(place, events, project.main.parent) if place else []
    if len(positions) > 1:
        lines = " and ".join(f"{Path(events[k].at.file).name}:{events[k].at.line}" for k in positions[:2])
        raise InputError(f"{where}: `{place}` stands at both {lines}; name a line or a step's id")
    if not positions:
        raise InputError(
            f"{where}: `{place}` is neither a label, a step's id, `section TITLE`, "
            "nor a place such as main.tex:12"
        )
    return positions[0]
