"""`proofs-check probe`."""

from __future__ import annotations

import click

from proofs_check.cli import options
from proofs_check.cli.options import Style


@click.command()
@click.argument("id", help="The claim to probe.")
@options.target
@options.main
@options.jobs
@options.timeout
@options.no_cache
@options.style(Style)
def probe(
    id: str,
    target: str | None,
    main: str | None,
    jobs: int | None,
    timeout: float | None,
    no_cache: bool,
    style: Style,
) -> None:
    """Find needless hypotheses, slack constants and uncaught mutants; or, for a defect, a proved repair."""
    from proofs_check.probe import outputs, questions
    from proofs_check.reports.explain import named

    claims, settings, _ = options.opened(target, main=main, timeout=timeout, jobs=jobs, no_cache=no_cache)
    id = named(claims, id)
    probes = questions.probe(claims, options.run_with_progress(claims, settings, [id]), id, settings)
    print((outputs.as_json if style == Style.JSON else outputs.as_text)(probes))
