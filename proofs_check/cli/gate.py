"""`proofs-check gate`."""

from __future__ import annotations

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path

import click

from proofs_check.cli import options


class GateStyle(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    LINES = "lines"
    SARIF = "sarif"


@click.command()
@options.target
@options.main
@options.path("--baseline", "FILE", "By default that of the project, or proofs.lock.")
@click.option("--update", is_flag=True, help="Record what is found as the baseline.")
@options.style(GateStyle)
@options.path("--junit", "FILE", "Also write JUnit XML.")
@options.jobs
@options.timeout
@options.no_cache
@options.path("--coq", "DIR", "Also require that Coq accepts every proof, written there.")
def gate(
    target: str | None,
    main: str | None,
    baseline: Path | None,
    update: bool,
    style: GateStyle,
    junit: Path | None,
    jobs: int | None,
    timeout: float | None,
    no_cache: bool,
    coq: Path | None,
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
        raise SystemExit(1)
