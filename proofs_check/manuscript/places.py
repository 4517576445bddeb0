"""The places that a side file can name after `at`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.source.outline import Display, Event
from proofs_check.manuscript.steps import digest, steps_of
from proofs_check.manuscript.tokens import spelled

#: What comes before the first section.
START = "section"


def sections_of(events: Sequence[Event]) -> Iterator[tuple[int, str]]:
    """Where each section starts, with its name as a place: `section Proofs`, `section Proofs (2)`."""
    seen: Counter[str] = Counter()
    for position, event in enumerate(events):
        if not isinstance(event, Display) and event.kind in ("section", "document"):
            title = re.sub(r"\\label\{[^{}]*\}|\\?%", "", event.text)
            name = " ".join([START, *title.split()])
            seen[name] += 1
            yield position, name + f" ({seen[name]})" * (seen[name] > 1)


def position_of(place: str, events: Sequence[Event], folder: Path) -> int | None:
    """The event before which the lines under `at PLACE` stand."""
    file, _, line = place.rpartition(":")
    if line.isascii() and line.isdigit() and file.endswith(".tex"):
        return next((k for k, e in enumerate(events) if _reaches(e, folder / file, int(line[:9]))), None)
    named = (k for k, event in enumerate(events) if _is_named(event, place))
    titled = (k + 1 for k, name in sections_of(events) if name == " ".join(place.split()))
    return next(chain(named, titled), 0 if place == START else None)


def _reaches(event: Event, file: Path, line: int) -> bool:
    if Path(event.at.file) != file:
        return False
    if isinstance(event, Display):
        return max((token.line for token in event.tokens[-1:]), default=event.at.line) >= line
    return event.at.line > line


def _is_named(event: Event, place: str) -> bool:
    if not isinstance(event, Display):
        return event.kind == "label" and event.text == place
    if rf"\label{{{place}}}" in spelled(event.tokens):
        return True
    wanted = re.fullmatch(r".+@([0-9a-f]{6})", place)
    steps = steps_of(tidy(event.tokens)) if wanted else ()
    return any(wanted and digest(step.content) == wanted[1] for step in steps)
