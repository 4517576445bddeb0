"""`proofs-check figure`: draw a figure that an installed package offers.

An entry point of the group below names a function `(out: Path, *, progress, **options) -> list[Path]`. It
calls `progress(task, done, total)`, and raises ValueError on bad input. A `*-summary.csv` is also printed.
"""

from __future__ import annotations

import csv
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from proofs_check.cli import options
from proofs_check.destinations import require_folder
from proofs_check.errors import InputError
from proofs_check.reports.terminal import console, plain

GROUP = "proofs_check.figures"
_FLAGS = {"profile": "--profile", "data": "--data", "train": "--no-train"}


@click.command()
@click.argument("name", help="Such as figure2, priming or fashion-mnist.")
@options.path("--out", "DIR", "The folder to write to.", default="figures")
@click.option("--profile", metavar="SIZE", help="fashion-mnist: tiny, quick (the default) or paper.")
@options.path("--data", "DIR", "fashion-mnist: the data set's folder.")
@click.option("--no-train", is_flag=True, help="fashion-mnist: only draw what the checkpoints hold so far.")
def figure(name: str, out: Path, profile: str | None, data: Path | None, no_train: bool) -> None:
    """Run an experiment and write its picture as PNG and PDF, and its numbers as CSV."""
    from importlib.metadata import entry_points

    offered = entry_points(group=GROUP)
    if name not in offered.names:
        raise InputError(
            f"there is no figure `{name}`; installed are: {', '.join(sorted(offered.names)) or 'none'}"
        )
    given = {"profile": profile, "data": data and data.expanduser(), "train": False if no_train else None}
    chosen = {option: value for option, value in given.items() if value is not None}
    draw = offered[name].load()
    for option in chosen:
        if option not in inspect.signature(draw).parameters:
            raise InputError(f"the figure `{name}` does not take {_FLAGS[option]}")
    out = out.expanduser()
    # Found out now, not after the experiment.
    require_folder("--out", out)
    out.mkdir(parents=True, exist_ok=True)
    try:
        with _progress_by_task() as progress:
            paths: list[Path] = draw(out, progress=progress, **chosen)
    except (ValueError, ModuleNotFoundError) as error:
        raise InputError(str(error)) from error
    for path in paths:
        if re.search(r"-summary(-\d+)?\.csv$", path.name):
            _print_table(path)
    for path in paths:
        print(plain(f"wrote {path}"))


@contextmanager
def _progress_by_task() -> Iterator[Callable[[str, int, int], None]]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    # Updates can be a minute apart, which rich's default window is too short to take a speed from.
    bar = Progress(
        *columns,
        console=console(stderr=True),
        transient=True,
        speed_estimate_period=600,
        refresh_per_second=4,
    )

    def report(task: str, done: int, total: int) -> None:
        if not bar.tasks or bar.tasks[0].description != plain(task):
            for previous in bar.task_ids:
                bar.remove_task(previous)
            bar.add_task(plain(task), completed=done, total=total)
        bar.update(bar.task_ids[0], completed=done)

    if not sys.stderr.isatty():
        yield lambda task, done, total: None
        return
    with bar:
        yield report


def _print_table(path: Path) -> None:
    from rich.table import Column, Table

    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    table = Table(*(Column(plain(title).replace("_", " "), overflow="fold") for title in header), box=None)
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)
