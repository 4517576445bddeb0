"""Where output may go: a file is replaced only if it is empty, or is itself output of the same kind.

The marks by which each kind is known are those of every release, so they may never change.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from proofs_check.errors import InputError
from proofs_check.saving import is_stream, save

#: The first line of every LaTeX file that is written.
SIGNATURE = "% Written by proofs-check; the next run replaces this file."
#: What `--coq` writes in its folder.
COQ_ENTRIES = ("_CoqProject", "contents.txt", "claims", "library")
_HEAD_BYTES = 1024
#: Such a file may be a source even when it is empty.
_SOURCE_SUFFIXES = (".py", ".jsonl", ".checks", ".toml", ".lock", ".tex", ".sty", ".bib")


@dataclass(frozen=True)
class Output:
    name: str
    recognises: Callable[[Path], bool]
    suffix: str = ""


def opens_with(pattern: str) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern.encode(), file.read(_HEAD_BYTES)))

    return recognises


def _is_pdf_report(path: Path) -> bool:
    """By the creator of the file itself, since a paper may include pages of a report."""
    content = path.read_bytes() if opens_with("%PDF-")(path) else b""
    numbers = re.findall(rb"/Info (\d+) 0 R", content)
    information = (
        content.rpartition(b"\n%s 0 obj" % numbers[-1])[2].partition(b"endobj")[0] if numbers else b""
    )
    # hyperref writes it in UTF-16, with octal escapes.
    return b"/Creator(proofs-check)" in re.sub(rb"\\(376|377|000)| ", b"", information)


_SIGNED = rf"{re.escape(SIGNATURE)}\s+\\"
LATEX = Output("a LaTeX report of proofs-check", opens_with(_SIGNED + "documentclass"), ".tex")
FRAGMENT = Output("a fragment of proofs-check", opens_with(_SIGNED + "(pcfragment|NeedsTeXFormat)"), ".tex")
PDF = Output("a PDF report of proofs-check", _is_pdf_report)
HTML = Output(
    "a web page of proofs-check",
    opens_with(r'(?s)<!DOCTYPE html>.*<meta name="generator" content="proofs-check">'),
)
# The gate has read it by then, and refuses what is none.
BASELINE = Output("a baseline", lambda path: True, ".lock")
# Whoever wrote them, results of tests are no source.
JUNIT = Output("JUnit XML", opens_with(r"(<\?xml[^>]*>)?\s*<testsuites?[\s/>]"))


@dataclass(frozen=True)
class Destination:
    flag: str
    path: Path
    output: Output

    def is_free(self) -> bool:
        path = self.path
        if not path.exists() or is_stream(path):
            return True
        if path.is_dir():
            return False
        if path.stat().st_size:
            return self.output.recognises(path)
        suffix = path.resolve().suffix.lower()
        return suffix == self.output.suffix or suffix not in _SOURCE_SUFFIXES

    def check(self) -> None:
        if self.path.is_dir():
            raise InputError(f"{self.flag}: {self.path} is a folder; name a file")
        if not self.is_free():
            raise InputError(
                f"{self.flag}: {self.path} would be overwritten, and is not {self.output.name}; "
                "move it, or name another place"
            )
        if not is_stream(self.path):
            require_folder(self.flag, Path(os.path.realpath(self.path)).parent)

    def write(self, content: str | bytes, *, durable: bool = True) -> None:
        # Again, since the file may have been made during the run.
        self.check()
        save(self.path, content, durable=durable)


def require_folder(flag: str, folder: Path) -> None:
    """That files can be put there, once it is made."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{flag}: {nearest} is not a folder that can be written to")


def check_all(
    destinations: Iterable[Destination], *, read: Iterable[Path] = (), coq: Path | None = None
) -> None:
    """For use before a run, which reads these files and has this folder for Coq."""
    taken = {os.path.realpath(path): "" for path in read}
    for destination in destinations:
        destination.check()
        flag, path, place = destination.flag, destination.path, os.path.realpath(destination.path)
        if is_stream(path):
            continue
        other = taken.setdefault(place, flag)
        if not other:
            raise InputError(f"{flag}: {path} would be overwritten, and this run reads it; name another file")
        if coq and any(Path(place).is_relative_to(coq.resolve() / name) for name in COQ_ENTRIES):
            other = "--coq"
        if other != flag:
            raise InputError(f"{other} and {flag} both name {path}; give each its own file")
