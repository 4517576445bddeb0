"""`proofs-check audit`."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofs_check.cli import options
from proofs_check.errors import InputError

if TYPE_CHECKING:
    from proofs_check.claims.audit import Audit


class AuditStyle(StrEnum):
    TEXT = "text"
    JSON = "json"
    LINES = "lines"
    SARIF = "sarif"


@click.command()
@options.target
@options.main
@click.option("--only", metavar="GLOB", multiple=True, help="Report only the claims whose ids match.")
@click.option(
    "--at",
    metavar="PLACE",
    multiple=True,
    help="Check only the theorem or display at this label or FILE:LINE.",
)
@click.option("--all", "everything", is_flag=True, help="List every claim, and each defect in full.")
@options.jobs
@options.timeout
@options.no_cache
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@options.style(AuditStyle)
@options.path("--latex", "FILE", "Write the report as LaTeX.")
@options.path("--pdf", "FILE", "Write it as a PDF, with pdflatex.")
@options.path("--html", "FILE", "Write it as one web page.")
@options.path("--fragments", "DIR", "Write each derivation as a file to \\input.")
@options.coq
def audit(
    target: str | None,
    main: str | None,
    only: Sequence[str],
    at: Sequence[str],
    everything: bool,
    jobs: int | None,
    timeout: float | None,
    no_cache: bool,
    watch: bool,
    style: AuditStyle,
    latex: Path | None,
    pdf: Path | None,
    html: Path | None,
    fragments: Path | None,
    coq: Path | None,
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
        ids = _chosen(claims, only, at) if only or at else None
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
        files.write(claims, results, command=_command(target, main, only, at, timeout))

    if watch:
        from proofs_check.cli import watching

        outputs = [path for path in (latex, fragments, coq, pdf and pdf.with_suffix(".tex")) if path]
        watching.watch(check, watching.SourceFiles(target, main, outputs))
    else:
        check()


def _command(
    target: str | None,
    main: str | None,
    patterns: Sequence[str],
    places: Sequence[str],
    timeout: float | None,
) -> str:
    """The command line, with only the options that can change a result."""
    words = [*filter(None, [target]), *(["--main", main] if main else [])]
    words += (word for pattern in patterns for word in ("--only", pattern))
    words += (word for place in places for word in ("--at", place))
    return shlex.join(["proofs-check", "audit", *words, *(["--timeout", f"{timeout:g}"] if timeout else [])])


def _chosen(claims: Audit, patterns: Sequence[str], places: Sequence[str]) -> list[str]:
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
