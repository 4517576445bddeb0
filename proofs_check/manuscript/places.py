"""The places that a side file can name after `at`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.source.outline import Display, Event
from proofs_check.manuscript.steps import StepIds, digest, steps_of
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


def positions_of(place: str, events: Sequence[Event], folder: Path) -> list[int]:
    """The events before which the lines under `at PLACE` may stand."""
    file, _, line = place.rpartition(":")
    if line.isascii() and line.isdigit() and file.endswith(".tex"):
        return [k for k, event in enumerate(events) if _reaches(event, folder / file, int(line[:9]))][:1]
    return (
        [k for k, event in enumerate(events) if _has_label(event, place)]
        or _with_id(place, events)
        or [k + 1 for k, name in sections_of(events) if name == " ".join(place.split())]
        or [0] * (place == START)
    )


def _reaches(event: Event, file: Path, line: int) -> bool:
    if Path(event.at.file) != file:
        return False
    if isinstance(event, Display):
        return max((token.line for token in event.tokens[-1:]), default=event.at.line) >= line
    return event.at.line > line or (event.at.line == line and event.kind == "input")


def _has_label(event: Event, label: str) -> bool:
    if isinstance(event, Display):
        return rf"\label{{{label}}}" in spelled(event.tokens)
    return event.kind == "label" and event.text == label


def _with_id(wanted: str, events: Sequence[Event]) -> list[int]:
    """If no step has this id, as after its label has changed, those that have its formula."""
    ids, alike = StepIds(), []
    for position, event in enumerate(events if "@" in wanted else ()):
        if isinstance(event, Display):
            for step in steps_of(tidy(event.tokens), numbered_rows=event.numbered_rows):
                if ids.next(step.content, step.label) == wanted:
                    return [position]
                alike += [position] * wanted.endswith("@" + digest(step.content))
    return sorted(set(alike))
