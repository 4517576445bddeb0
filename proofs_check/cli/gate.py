"""`proofs-check gate`."""

from __future__ import annotations

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from proofs_check.cli import options
from proofs_check.cli.options import Jobs, Main, NoCache, Target, Timeout


class GateStyle(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    LINES = "lines"
    SARIF = "sarif"


def gate(
    target: Target = None,
    main: Main = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default that of the project, or proofs.lock.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Record what is found as the baseline.")] = False,
    style: Annotated[GateStyle, typer.Option("--format", help="How to print the findings.")] = GateStyle.TEXT,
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
    from proofs_check.destinations import BASELINE, JUNIT, Destination, check_all
    from proofs_check.gate import outputs
    from proofs_check.gate.opening import open_gate
    from proofs_check.running.cache import settings_of

    keeper = open_gate(
        target,
        main=main,
        baseline=baseline,
        updating=update,
        settings=partial(settings_of, timeout=timeout, jobs=jobs, cached=not no_cache),
        runner=options.run_with_progress,
    )
    report = Destination("--junit", junit, JUNIT) if junit else None
    record = Destination("--baseline", keeper.path, BASELINE) if update else None
    read = [*options.sources(keeper.audit, keeper.here), *([] if update else [keeper.path])]
    check_all(filter(None, [record, report]), read=read, coq=coq)
    assistant = options.coq_project(coq)
    judgement = keeper.judge()
    if assistant:
        judgement = judgement.requiring_kernel(
            assistant.mark(keeper.audit, judgement.results, jobs=keeper.settings.jobs)
        )
    if update:
        judgement = keeper.record(judgement)
    writers = {
        GateStyle.TEXT: outputs.as_text,
        GateStyle.JSON: outputs.as_json,
        GateStyle.GITHUB: outputs.as_annotations,
    }
    if style in writers:
        print(writers[style](judgement))
    else:
        found = outputs.as_diagnostics(judgement, keeper.audit)
        options.print_diagnostics(found, sarif=style == GateStyle.SARIF, root=keeper.here.root)
        print(*outputs.summary(judgement), sep="\n", file=sys.stderr)
    if report:
        report.write(outputs.as_junit(judgement))
    if not judgement.passed:
        raise typer.Exit(1)
