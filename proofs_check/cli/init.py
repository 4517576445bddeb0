"""`proofs-check init`."""

from __future__ import annotations

from pathlib import Path

import click

from proofs_check.cli import options
from proofs_check.reports.terminal import plain


@click.command()
@click.argument(
    "place",
    type=options.PATH,
    default=".",
    help="A folder for the project; or a .tex file, an archive, or a folder with --main.",
)
@options.main
def init(place: Path, main: str | None) -> None:
    """Write a small working project, or draft a manuscript's side file. Nothing is overwritten."""
    from proofs_check.cli.starter.writing import write_for

    for line in write_for(place, main):
        print(plain(line), flush=True)
