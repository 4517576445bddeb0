"""The options that commands share, and the run that they configure."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from proofs_check.claims.audit import Audit
    from proofs_check.crosscheck.coq.export import CoqProject
    from proofs_check.reports.diagnostics import Diagnostic
    from proofs_check.results import Result
    from proofs_check.running.project import Project
    from proofs_check.running.schedule import Settings

#: With more steps than this, a manuscript's findings are shown as they come, before the report ranks them.
_LONG = 50
PATH = click.Path(path_type=Path, readable=False)
_Option = Callable[[Callable[..., None]], Callable[..., None]]


class Style(StrEnum):
    TEXT = "text"
    JSON = "json"


def _targets(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[CompletionItem]:
    """The shell completes files by itself, but only if nothing else is offered here."""
    from click.shell_completion import CompletionItem

    from proofs_check.running.targets.installed import bundled

    audits = [name for name in bundled() if name.startswith(incomplete)]
    if not audits:
        return [CompletionItem(incomplete, type="file")]
    files = (name for name in os.listdir() if name.startswith(incomplete) and not name.startswith("."))
    return [CompletionItem(name) for name in sorted({*audits, *files})]


def path(flag: str, metavar: str, help: str, *, default: str | None = None) -> _Option:
    return click.option(flag, type=PATH, metavar=metavar, help=help, default=default, show_default=True)


def style(styles: type[StrEnum]) -> _Option:
    return click.option(
        "--format",
        "style",
        type=click.Choice([it.value for it in styles]),
        callback=lambda context, parameter, value: styles(value),
        default="text",
        show_default=True,
        help="How to print the results.",
    )


target = click.argument(
    "target",
    required=False,
    help="A .tex, .py or .jsonl file, a folder, a .zip or .tar.gz, or a bundled audit. "
    "By default, the target in [tool.proofs-check].",
    shell_complete=_targets,
)
main = click.option(
    "--main", type=click.Path(readable=False), help="The main .tex file, if a folder or archive has several."
)
jobs = click.option("--jobs", type=int, metavar="N", help="Worker processes; by default one a core.")
timeout = click.option("--timeout", type=float, metavar="S", help="Processor seconds for each claim.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write saved results.")
coq = path("--coq", "DIR", "Write a Coq project there, and have Coq check it.")


def opened(
    target: str | None,
    *,
    main: str | None = None,
    timeout: float | None,
    jobs: int | None,
    no_cache: bool,
    watching: bool = False,
) -> tuple[Audit, Settings, Project]:
    """The target's claims, and how its project and these flags say to check them."""
    from proofs_check.running.cache import settings_of
    from proofs_check.running.targets.loading import load, project

    here = project(target)
    settings = settings_of(here, timeout=timeout, jobs=jobs, cached=not no_cache, keeps_late=watching)
    return load(target, here=here, main=main), settings, here


def sources(audit: Audit, here: Project) -> set[Path]:
    return {
        here.root / claim.source.file for claim in audit if claim.source.file and claim.source.packed is None
    }


def print_diagnostics(found: Iterable[Diagnostic], *, sarif: bool, root: Path) -> None:
    from proofs_check.reports.diagnostics import as_lines
    from proofs_check.reports.sarif import as_sarif

    print(as_sarif(found, root=root) if sarif else as_lines(found), end="", flush=True)


def coq_project(folder: Path | None) -> CoqProject | None:
    if folder is None:
        return None
    from proofs_check.crosscheck.coq.export import CoqProject

    return CoqProject(folder)


def run_with_progress(
    audit: Audit, settings: Settings, ids: Iterable[str] | None = None
) -> dict[str, Result]:
    from proofs_check.running.schedule import needed, run

    ids = None if ids is None else list(ids)
    total = len(needed(audit, ids))
    with progress_bar(total) as advance:

        def tell(result: Result) -> None:
            if total > _LONG and result.role and (result.suspicion or result.status.is_defect):
                _announce(result)
            advance(result)

        return run(audit, settings, ids, tell)


def _announce(finding: Result) -> None:
    from proofs_check.reports.terminal import plain

    what = (
        finding.status if finding.status.is_defect else f"perhaps a slip: {finding.slip or finding.statement}"
    )
    # On a terminal, the line of the progress bar is cleared first.
    start = "\r\x1b[K" * sys.stderr.isatty()
    print(start + plain(f"{finding.file}:{finding.line}: {what}")[:200], file=sys.stderr, flush=True)


@contextmanager
def progress_bar(total: int, *, wanted: bool = True) -> Iterator[Callable[[Result], None]]:
    """On standard error, if that is a terminal."""
    if not wanted or not sys.stderr.isatty():
        yield lambda result: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    from proofs_check.reports.terminal import console, plain

    latest = TextColumn("{task.description}", markup=False)
    with Progress(
        *(BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), latest),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda result: bar.update(task, advance=1, description=plain(result.id)[:40])
