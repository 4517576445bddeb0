"""Writing the reports that `audit` was asked for, and never over the author's own files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from proofs_check.claims.audit import Audit
from proofs_check.errors import InputError
from proofs_check.results import Result
from proofs_check.saving import save

#: The first line of every LaTeX file written here, by which a later run knows that it may replace the file.
SIGNATURE = "% Written by proofs-check; the next run replaces this file."


@dataclass(frozen=True, kw_only=True)
class ReportFiles:
    latex: Path | None = None
    pdf: Path | None = None
    html: Path | None = None
    fragments: Path | None = None

    def check(self, audit: Audit) -> None:
        """Refuses a bad destination before any time is spent on the claims."""
        sources = {Path(file).resolve() for file in {claim.source.file for claim in audit} if file}
        taken: dict[Path, str] = {}
        for flag, path in (("--latex", self.latex), ("--pdf", self.pdf), ("--html", self.html)):
            if path is None:
                continue
            if path.is_dir():
                raise InputError(f"{flag}: {path} is a folder; name a file")
            if path.resolve() in sources or _is_manuscript(path):
                raise InputError(
                    f"{flag}: {path} is not a report, and would be overwritten; name another file"
                )
            if taken.setdefault(path.resolve(), flag) != flag:
                raise InputError(
                    f"{taken[path.resolve()]} and {flag} both name {path}; give each its own file"
                )
        if self.fragments and self.fragments.exists() and not self.fragments.is_dir():
            raise InputError(f"--fragments: {self.fragments} is a file; name a folder")

    def write(self, audit: Audit, results: Mapping[str, Result], *, command: str) -> None:
        # Each format loads its libraries only if it is asked for.
        if self.html:
            from proofs_check.reports.html import html_page

            save(self.html, html_page(audit, results, command=command))
        if self.fragments:
            from proofs_check.reports.latex import latex_fragments

            files = {self.fragments / name: text for name, text in latex_fragments(audit, results).items()}
            for path in filter(_is_foreign, files):
                raise InputError(
                    f"--fragments: proofs-check did not write {path}; move it, or name another folder"
                )
            for path, text in files.items():
                save(path, text, durable=False)
        if self.latex or self.pdf:
            from proofs_check.reports.latex import latex_document

            source = latex_document(audit, results, command=command)
            if self.latex:
                save(self.latex, source)
            if self.pdf:
                self._compile(source, self.pdf)

    def _compile(self, source: str, pdf: Path) -> None:
        from proofs_check.reports.pdf import compile_pdf

        try:
            content = compile_pdf(source)
        except InputError as error:
            names = (pdf.with_name(f"{pdf.stem}{f'-{k}' if k else ''}.tex") for k in count())
            kept = self.latex or next(path for path in names if not _is_foreign(path))
            save(kept, source)
            raise InputError(f"{error}. The LaTeX source is in {kept}") from None
        save(pdf, content)


def _is_foreign(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.readline().strip() != SIGNATURE.encode()
    except OSError:
        return path.exists()


def _is_manuscript(path: Path) -> bool:
    try:
        return path.is_file() and _is_foreign(path) and rb"\documentclass" in path.read_bytes()
    except OSError:
        return False
