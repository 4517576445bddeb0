"""The claims of a manuscript that stand at a place."""

from __future__ import annotations

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError


def claims_at(claims: Iterable[Claim], place: str) -> list[Claim]:
    """Those of the theorem with its proof, or of the display, that has this label or stands at FILE:LINE."""
    placed = [claim for claim in claims if claim.places]
    if not placed:
        raise InputError("the target is no manuscript, or has no relation; --only chooses claims by id")
    if labelled := [claim for claim in placed if place in claim.places]:
        return labelled
    file, _, digits = place.rpartition(":")
    if file and digits.isascii() and digits.isdigit() and len(digits) < 10:
        return _at_line(placed, file, int(digits))
    labels = {label for claim in placed for label in claim.places if isinstance(label, str)}
    close = get_close_matches(place, sorted(labels), n=3)
    advice = f"close to it: {', '.join(close)}" if close else "a place is a label or FILE:LINE"
    raise InputError(f"no display, and no theorem with a relation, has the label `{place}`; {advice}")


def _at_line(claims: list[Claim], name: str, line: int) -> list[Claim]:
    spans = {span for claim in claims for span in claim.places if not isinstance(span, str)}
    file = _file_called(name, {span[0] for span in spans})
    spans = {span for span in spans if span[0] == file}
    around = [span for span in spans if span[1] <= line <= span[2]]
    if not around:
        _, first, last = min(spans, key=lambda span: (min(abs(span[1] - line), abs(span[2] - line)), span))
        raise InputError(
            f"no relation, and no theorem or proof with one, stands at {name}:{line}; "
            f"the nearest is at {name}:{first if first > line else last}"
        )
    # The last of a claim's places is its own display. An inline formula does not stand for its whole line.
    if displayed := [
        it for it in claims if it.places[-1] in around and not it.is_inline and it.role != "statement"
    ]:
        return displayed
    found = [claim for claim in claims if any(span in claim.places for span in around)]
    theorems = {claim.within for claim in found if claim.within}
    return [claim for claim in claims if claim in found or claim.within in theorems]


def _file_called(name: str, files: set[str]) -> str:
    """By its path from here, or else by the end of its path."""
    paths, ending = {file: Path(os.path.abspath(file)) for file in sorted(files)}, Path(name).parts
    found = [file for file, path in paths.items() if path == Path(os.path.abspath(name))]
    found = found or [file for file, path in paths.items() if path.parts[-len(ending) :] == ending]
    if len(found) > 1:
        raise InputError(f"`{name}` may be {' or '.join(found)}; give more of its path")
    if not found:
        close = get_close_matches(name, paths, n=3, cutoff=0)
        raise InputError(
            f"`{name}` is no file of the manuscript that has a relation, as is {' or '.join(close)}"
        )
    return found[0]
