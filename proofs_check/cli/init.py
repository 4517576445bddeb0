"""`proofs-check init`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from proofs_check.reports.terminal import plain


def init(
    place: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A folder for the project, or a manuscript's .tex file.")
    ] = Path(),
) -> None:
    """Write a small working project, or draft a manuscript's side file. Nothing is overwritten."""
    from proofs_check.cli.starter.writing import write_project, write_side_file

    is_manuscript = place.suffix.lower() == ".tex" and not place.is_dir()
    for line in write_side_file(place) if is_manuscript else write_project(place):
        print(plain(line), flush=True)
