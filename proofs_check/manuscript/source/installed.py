"""What LaTeX and the common packages define, as pdflatex reported it in installed.txt."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

KERNEL = "latex.fmt"
LOADS, CONDITIONAL, IN_BODY, PERHAPS = "+", "?", "~", "*"


@cache
def _entries() -> dict[str, list[str]]:
    text = files(__package__).joinpath("installed.txt").read_text("ascii")
    entries = (entry.split() for entry in re.split(r"\n(?! )", text) if entry and entry[0] != "#")
    return {file: words for file, *words in entries}


@cache
def _owners() -> dict[str, dict[str, str]]:
    owners: dict[str, dict[str, str]] = defaultdict(dict)
    for file, words in _entries().items():
        for word in words:
            name = word.lstrip(LOADS + CONDITIONAL + IN_BODY)
            owners[name][file] = PERHAPS if name.endswith(PERHAPS) else word.removesuffix(name)
    return owners


def loaded_by(file: str) -> list[str] | None:
    """The file with all that it loads, or None if nothing is known of it."""
    words = _entries().get(file)
    return None if words is None else [file, *(word[1:] for word in words if word[0] == LOADS)]


@cache
def owners_of(command: str) -> dict[str, str]:
    """The files that define it, each with its mark: CONDITIONAL, IN_BODY, PERHAPS or none."""
    name, owners = command[1:].removesuffix("*") or "*", _owners()
    if len(name) == 1 and not name.isalpha():
        return {} if name in "+<?0123456789" else {KERNEL: ""}
    prefixes = (name[:3] + "*", name[:4] + "*") if len(name) > 10 or name.startswith("pdf") else ()
    return {file: mark for key in (*prefixes, name) for file, mark in owners.get(key, {}).items()}
