"""Writing the reports that `audit` was asked for, and never over the author's own files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from proofs_check.claims.audit import Audit
from proofs_check.destinations import FRAGMENT, HTML, LATEX, PDF, Destination
from proofs_check.errors import InputError
from proofs_check.reports.prose import PACKAGE, fragment_name
from proofs_check.results import Result
from proofs_check.saving import is_stream, save


@dataclass(frozen=True, kw_only=True)
class ReportFiles:
    latex: Path | None = None
    pdf: Path | None = None
    html: Path | None = None
    fragments: Path | None = None

    def destinations(self, ids: Iterable[str]) -> list[Destination]:
        """Every file that may be written for these claims."""
        named = (("--latex", self.latex, LATEX), ("--pdf", self.pdf, PDF), ("--html", self.html, HTML))
        found = [Destination(flag, path, output) for flag, path, output in named if path]
        if self.fragments:
            names = (PACKAGE, *map(fragment_name, ids))
            found += (Destination("--fragments", self.fragments / name, FRAGMENT) for name in names)
        return found

    def write(self, audit: Audit, results: Mapping[str, Result], *, command: str) -> None:
        # Each format loads its libraries only if it is asked for.
        if self.html:
            from proofs_check.reports.html import html_page

            Destination("--html", self.html, HTML).write(html_page(audit, results, command=command))
        if self.fragments:
            from proofs_check.reports.latex import latex_fragments

            for name, text in latex_fragments(audit, results).items():
                Destination("--fragments", self.fragments / name, FRAGMENT).write(text, durable=False)
        if self.latex or self.pdf:
            from proofs_check.reports.latex import latex_document

            source = latex_document(audit, results, command=command)
            if self.latex:
                Destination("--latex", self.latex, LATEX).write(source)
            if self.pdf:
                self._compile(source, self.pdf)

    def _compile(self, source: str, pdf: Path) -> None:
        from proofs_check.reports.pdf import compile_pdf

        try:
            content = compile_pdf(source)
        except InputError as error:
            kept = self.latex or _keep_beside(pdf, source)
            raise InputError(f"{error}. The LaTeX source is in {kept}") from None
        Destination("--pdf", pdf, PDF).write(content)


def _keep_beside(pdf: Path, source: str) -> Path:
    """Nobody named this file, so not even an empty one or a link is taken."""
    stem = Path("report") if is_stream(pdf) else pdf.with_suffix("")
    names = (Path(f"{stem}{f'-{k}' if k else ''}.tex") for k in count())
    kept = next(
        path for path in names if not os.path.lexists(path) or (path.is_file() and LATEX.recognises(path))
    )
    save(kept, source)
    return kept
