"""`proofs-check probe`."""

from __future__ import annotations

from typing import Annotated

import typer

from proofs_check.cli import options
from proofs_check.cli.options import Format, Jobs, Main, NoCache, Style, Target, Timeout


def probe(
    id: Annotated[str, typer.Argument(metavar="ID", help="The claim to probe.")],
    target: Target = None,
    main: Main = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    no_cache: NoCache = False,
    style: Format = Style.TEXT,
) -> None:
    """Find needless hypotheses, slack constants and uncaught mutants; or, for a defect, a proved repair."""
    from proofs_check.probe import outputs, questions
    from proofs_check.reports.explain import named

    claims, settings, _ = options.opened(target, main=main, timeout=timeout, jobs=jobs, no_cache=no_cache)
    id = named(claims, id)
    probes = questions.probe(claims, options.run_with_progress(claims, settings, [id]), id, settings)
    print((outputs.as_json if style == Style.JSON else outputs.as_text)(probes))
