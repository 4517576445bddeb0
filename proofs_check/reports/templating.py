"""The files in templates/, which both formats fill in."""

from __future__ import annotations

from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from proofs_check.reports.summary import MEANINGS
from proofs_check.reports.terminal import POSSIBLY_VACUOUS
from proofs_check.reports.theorems import why_open


def templates(**syntax: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        **syntax,
    )
    environment.globals |= {"meanings": MEANINGS, "vacuity": POSSIBLY_VACUOUS, "why_open": why_open}
    return environment


def asset(name: str) -> str:
    """A file that is included as it stands."""
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")
