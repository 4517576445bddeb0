"""`proofs-check audit`."""

from __future__ import annotations

import shlex
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proofs_check.cli import options
from proofs_check.cli.options import Coq, Jobs, Main, NoCache, Target, Timeout
from proofs_check.errors import InputError

if TYPE_CHECKING:
    from proofs_check.claims.audit import Audit


class AuditStyle(StrEnum):
    TEXT = "text"
    JSON = "json"
    LINES = "lines"
    SARIF = "sarif"


def audit(
    target: Target = None,
    main: Main = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Report only the claims whose ids match.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="PLACE", help="Check only the theorem or display at this label or FILE:LINE."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List every claim, and each defect in full.")
    ] = False,
    jobs: Jobs = None,
    timeout: Timeout = None,
    no_cache: NoCache = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file is saved.")] = False,
    style: Annotated[
        AuditStyle, typer.Option("--format", help="How to print the results.")
    ] = AuditStyle.TEXT,
    latex: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the report as LaTeX.")] = None,
    pdf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as a PDF, with pdflatex.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as one web page.")] = None,
    fragments: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each derivation as a file to \\input.")
    ] = None,
    coq: Coq = None,
) -> None:
    """Check every claim and report. The exit status is 0 whatever is found.

    Outside a project, and without a target, it checks the bundled audits.
    """
    from proofs_check.destinations import check_all
    from proofs_check.probe.suggestions import with_suggestions
    from proofs_check.reports.diagnostics import diagnostics_of
    from proofs_check.reports.files import ReportFiles
    from proofs_check.reports.json import audit_json
    from proofs_check.reports.listing import print_audit
    from proofs_check.reports.manuscript import print_manuscript
    from proofs_check.reports.suggestions import print_suggestions
    from proofs_check.reports.theorems import is_manuscript

    def check() -> None:
        claims, settings, here = options.opened(
            target, main=main, timeout=timeout, jobs=jobs, no_cache=no_cache, watching=watch
        )
        ids = _chosen(claims, only or [], at or []) if only or at else None
        files = ReportFiles(latex=latex, pdf=pdf, html=html, fragments=fragments)
        destinations = files.destinations(ids or (claim.id for claim in claims))
        check_all(destinations, read=options.sources(claims, here), coq=coq)
        assistant = options.coq_project(coq)
        found = options.run_with_progress(claims, settings, ids)
        results = found if ids is None else {id: found[id] for id in ids}
        results = assistant.mark(claims, results, jobs=settings.jobs) if assistant else results
        if style == AuditStyle.TEXT and not is_manuscript(claims):
            print_audit(claims, results, everything=everything or bool(only), target=target)
        mended = with_suggestions(claims, {**found, **results}, settings, ids)
        results = {id: mended[id] for id in results}
        if style == AuditStyle.TEXT and is_manuscript(claims):
            print_manuscript(claims, results, everything=everything or bool(only))
        elif style == AuditStyle.TEXT:
            print_suggestions(claims, results, everything=everything or bool(only))
        elif style == AuditStyle.JSON:
            print(audit_json(results.values()))
        else:
            diagnostics = diagnostics_of(claims, results, everything=everything)
            options.print_diagnostics(diagnostics, sarif=style == AuditStyle.SARIF, root=here.root)
        files.write(claims, results, command=_command(target, main, only or [], at or [], timeout))

    if watch:
        from proofs_check.cli import watching

        outputs = [path for path in (latex, fragments, coq, pdf and pdf.with_suffix(".tex")) if path]
        watching.watch(check, watching.SourceFiles(target, main, outputs))
    else:
        check()


def _command(
    target: str | None, main: str | None, patterns: list[str], places: list[str], timeout: float | None
) -> str:
    """The command line, with only the options that can change a result."""
    words = [*filter(None, [target]), *(["--main", main] if main else [])]
    words += (word for pattern in patterns for word in ("--only", pattern))
    words += (word for place in places for word in ("--at", place))
    return shlex.join(["proofs-check", "audit", *words, *(["--timeout", f"{timeout:g}"] if timeout else [])])


def _chosen(claims: Audit, patterns: list[str], places: list[str]) -> list[str]:
    """The ids that match, those of their parts, and those at the places, in the author's order."""
    from proofs_check.claims.selection import claims_at

    wanted: set[str] = set()
    for place in places:
        try:
            wanted.update(claim.id for claim in claims_at(claims, place))
        except InputError as error:
            raise InputError(f"--at: {error}") from None
    for pattern in patterns:
        matches = [claim for claim in claims if claim.id == pattern or fnmatchcase(claim.id, pattern)]
        if not matches:
            raise InputError(f"--only: {claims.complaint_about(pattern)}")
        wanted |= {id for claim in matches for id in (claim.id, *claim.parts)}
    return [claim.id for claim in claims if claim.id in wanted]
