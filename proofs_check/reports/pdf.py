"""Compiling a report with pdflatex, without shell escape and under a time limit."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from proofs_check.errors import InputError

_MOST_PASSES = 4


def compile_pdf(source: str, *, seconds: float = 120.0) -> bytes:
    """The PDF of a document that reads no file of the user's. The same source gives the same bytes."""
    program = shutil.which("pdflatex")
    if program is None:
        raise InputError("pdflatex was not found on PATH; install TeX Live or MiKTeX to make a PDF")
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    # "p" keeps TeX from opening files outside its own folders and this one.
    environment = os.environ | {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    environment |= {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}
    deadline = time.monotonic() + seconds
    with TemporaryDirectory(prefix="proofs-check-") as name:
        folder = Path(name)
        (folder / "report.tex").write_text(source, encoding="utf-8")
        references = b""
        for _ in range(_MOST_PASSES):
            _run(command, folder, environment, deadline - time.monotonic(), seconds)
            earlier, references = references, b"".join(path.read_bytes() for path in folder.glob("*.aux"))
            if references == earlier:
                break
        return (folder / "report.pdf").read_bytes()


def _run(command: list[str], folder: Path, environment: dict[str, str], left: float, limit: float) -> None:
    try:
        run = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=left
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"pdflatex was stopped after {limit:g} seconds") from None
    except OSError as error:
        raise InputError(f"pdflatex could not be started: {error.strerror}") from None
    if run.returncode:
        lines = (run.stdout + run.stderr).decode(errors="replace").splitlines()
        errors = [line.removeprefix("! ") for line in lines if line.startswith("! ")] or lines[-1:]
        raise InputError(f"pdflatex failed: {errors[0] if errors else f'exit status {run.returncode}'}")
