"""`proofs-check explain`."""

from __future__ import annotations

from typing import Annotated

import typer

from proofs_check.cli import options
from proofs_check.cli.options import Jobs, Main, NoCache, Target, Timeout


def explain(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="The claim to explain; in a manuscript, also FILE:LINE.")
    ],
    target: Target = None,
    main: Main = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show the whole tree, and the proof's side conditions too.")
    ] = False,
    jobs: Jobs = None,
    timeout: Timeout = None,
    no_cache: NoCache = False,
) -> None:
    """Show a claim's proof, where it breaks, and what it rests on."""
    from proofs_check.claims.claim import REPAIRED
    from proofs_check.reports.explain import named, print_explanation

    claims, settings, _ = options.opened(target, main=main, timeout=timeout, jobs=jobs, no_cache=no_cache)
    id = named(claims, id)
    repairs = [claim.id + REPAIRED for claim in claims.closure([id]) if claim.id + REPAIRED in claims]
    results = options.run_with_progress(claims, settings, [id, *repairs])
    print_explanation(claims, results, id, everything=everything)
