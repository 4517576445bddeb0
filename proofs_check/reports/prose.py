"""Sentences that mix text, formulas and references, before any format is chosen."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

#: The LaTeX package that fragments need.
PACKAGE = "proofs-check.sty"
_LONGEST_KEY = 80


@dataclass(frozen=True)
class Formula:
    """LaTeX made by the typesetter, cut where a line may break. Users' text is never one."""

    pieces: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Reference:
    """A claim that the report holds."""

    id: str
    #: What a reader sees, if not the id.
    name: str = ""


Run = str | Formula | Code | Reference


@dataclass(frozen=True)
class Remark:
    """A labelled line under a formula. A `finding` is evidence against it."""

    label: str
    runs: Sequence[Run]
    finding: bool = False
    #: What stands for it until it is asked for, where a format can fold it away.
    folded: str = ""


def prose(text: str) -> list[Run]:
    """Plain text, in which `backticks` mark code."""
    parts = re.split(r"`([^`]+)`", text)
    return [Code(part) if k % 2 else part for k, part in enumerate(parts) if part]


def sentence(text: str) -> list[Run]:
    text = text.strip()
    return prose(text if text.endswith((".", "?", "!")) else text + ".")


def listed(items: Iterable[Run | list[Run]], separator: str = ", ") -> list[Run]:
    runs: list[Run] = []
    for item in items:
        runs += [separator, *(item if isinstance(item, list) else [item])]
    return runs[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def key_of(id: str) -> str:
    """The id as a file name, a URL fragment and a TeX label. A digest keeps altered ids apart."""
    safe = re.sub(r"[^a-z0-9._-]+", "-", id.lower()).strip("._-")[:_LONGEST_KEY]
    if safe == id:
        return id
    return f"{safe or 'claim'}-{hashlib.sha256(id.encode(errors='backslashreplace')).hexdigest()[:8]}"


def fragment_name(id: str) -> str:
    return f"{key_of(id)}.tex"
