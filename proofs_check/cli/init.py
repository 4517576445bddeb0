"""`proofs-check init`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from proofs_check.cli.options import Main
from proofs_check.reports.terminal import plain


def init(
    place: Annotated[
        Path,
        typer.Argument(
            metavar="[PLACE]",
            help="A folder for the project; or a .tex file, an archive, or a folder with --main.",
        ),
    ] = Path(),
    main: Main = None,
) -> None:
    """Write a small working project, or draft a manuscript's side file. Nothing is overwritten."""
    from proofs_check.cli.starter.writing import write_for

    for line in write_for(place, main):
        print(plain(line), flush=True)
