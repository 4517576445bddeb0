"""`proofs-check explain`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

import click

from proofs_check.cli import options
from proofs_check.errors import InputError


@click.command()
@click.argument("id", help="The claim to explain; in a manuscript, also a label or FILE:LINE.")
@options.target
@options.main
@click.option(
    "--all", "everything", is_flag=True, help="Show the whole tree, and the proof's side conditions too."
)
@options.jobs
@options.timeout
@options.no_cache
def explain(
    id: str,
    target: str | None,
    main: str | None,
    everything: bool,
    jobs: int | None,
    timeout: float | None,
    no_cache: bool,
) -> None:
    """Show a claim's proof, where it breaks, and what it rests on."""
    from proofs_check.claims.claim import REPAIRED
    from proofs_check.reports.explain import named, print_explanation
    from proofs_check.running.project import project

    is_unnamed = target is None and not main and project(None).target is None
    target = _manuscript_of(id) if is_unnamed else target
    claims, settings, _ = options.opened(target, main=main, timeout=timeout, jobs=jobs, no_cache=no_cache)
    try:
        id = named(claims, id)
    except InputError as error:
        if target is not None or not is_unnamed:
            raise
        advice = f"Those are the bundled audits. For your own, type `{_command(id)}`."
        raise InputError(f"{error}\n{advice}") from None
    repairs = [claim.id + REPAIRED for claim in claims.closure([id]) if claim.id + REPAIRED in claims]
    results = options.run_with_progress(claims, settings, [id, *repairs])
    print_explanation(claims, results, id, everything=everything)


def _command(place: str) -> str:
    return shlex.join(["proofs-check", "explain", place, "TARGET"])


def _manuscript_of(place: str) -> str | None:
    """The FILE of FILE:LINE; or, if that is only a part of a document, the working directory."""
    from proofs_check.running.targets.manuscripts import manuscripts_in

    file = place.rpartition(":")[0]
    if not file.endswith(".tex"):
        return None
    if not os.path.isfile(file):
        raise InputError(f"there is no {file} here; name its folder or archive, as in `{_command(place)}`")
    mains = manuscripts_in(Path(), bare=False)
    is_here = Path(file).resolve().is_relative_to(Path.cwd())
    return os.curdir if is_here and mains and not any(map(Path(file).samefile, mains)) else file
