"""`proofs-check gate`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from proofs_check.commands import options
from proofs_check.commands.options import Jobs, NoCache, Target, Timeout
from proofs_check.errors import InputError


class Style(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def gate(
    target: Target = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default that of the project, or proofs.lock.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Record what is found as the baseline.")] = False,
    style: Annotated[Style, typer.Option("--format", help="How to print the findings.")] = Style.TEXT,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    no_cache: NoCache = False,
    coq: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also require that Coq accepts every proof, written there."),
    ] = None,
) -> None:
    """Fail if the mathematics is worse than the baseline records, or says something else."""
    from proofs_check.gate import outputs
    from proofs_check.gate.judging import Gate
    from proofs_check.loading import load, project
    from proofs_check.saving import save

    settings = options.settings(timeout=timeout, jobs=jobs, no_cache=no_cache)
    keeper = Gate(load(target), settings, project(), path=baseline, runner=options.run_with_progress)
    if junit and junit.resolve() == keeper.path.resolve():
        raise InputError(f"--junit would overwrite the baseline {junit}; name another file")
    assistant = options.coq_project(coq)
    judgement = keeper.judge()
    if assistant:
        judgement = judgement.requiring_kernel(
            assistant.mark(keeper.audit, judgement.results, jobs=settings.jobs)
        )
    if update:
        judgement = keeper.record(judgement)
    writers = {Style.TEXT: outputs.as_text, Style.JSON: outputs.as_json, Style.GITHUB: outputs.as_annotations}
    print(writers[style](judgement))
    if junit:
        save(junit, outputs.as_junit(judgement))
    if not judgement.passed:
        raise typer.Exit(1)
