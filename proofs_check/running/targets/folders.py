"""The files of a folder that is given as a target. Nothing here runs any of them."""

from __future__ import annotations

import re
from pathlib import Path

from proofs_check.destinations import SIGNATURE

_PASSED_OVER = re.compile(r"\..*|__pycache__|node_modules|build|tests?|(test_.*|conftest|__main__)\.py")
_MOST_BYTES = 5_000_000
_COMMENT = re.compile(rb"(\\.)|%[^\r\n]*")
_OPENING = re.compile(rb"\\document(class|style)\b|\\begin\s*\{document\}")
_PIECE = re.compile(rb"\\documentclass\s*(\[[^\]]*\])?\s*\{(standalone|subfiles)\}")
_INPUT = re.compile(rb"\\(?:input|include)\b\s*\{?\s*([^{}\s]+)")


def files_under(folder: Path, suffix: str) -> list[Path]:
    """`__init__.py` first, then in the order of their names, with theorem2 before theorem10."""

    def order(entry: Path) -> tuple[bool, str]:
        return entry.name != "__init__.py", re.sub(r"\d+", lambda digits: digits[0].zfill(12), entry.name)

    files = []
    for entry in sorted(folder.iterdir(), key=order):
        if _PASSED_OVER.fullmatch(entry.name) or (entry / "pyvenv.cfg").exists():
            continue
        if entry.is_dir() and not entry.is_symlink():
            files += files_under(entry, suffix)
        elif entry.suffix.lower() == suffix:
            files.append(entry)
    return files


def import_root(path: Path) -> Path:
    """The folder from which a Python file, or the files of a folder, are imported."""
    folder = path if path.is_dir() else path.parent
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return folder


def manuscripts_in(folder: Path, *, bare: bool) -> list[Path]:
    """The main files of its LaTeX documents. If there is none, and `bare`, those that have no preamble."""
    texts = {}
    for file in filter(Path.is_file, files_under(folder, ".tex")):
        with file.open("rb") as opened:
            content = opened.read(_MOST_BYTES)
        text = _COMMENT.sub(rb"\1", content)
        if not content.startswith(SIGNATURE.encode()) and not _PIECE.search(text):
            texts[file] = text
    mains = [file for file, text in texts.items() if _OPENING.search(text)] or [*texts] * bare
    # A preamble may be a file of its own.
    included = {
        (file.parent / name.decode(errors="surrogateescape").removesuffix(".tex"))
        for file in mains
        for name in _INPUT.findall(texts[file])
    }
    return [file for file in mains if file.with_suffix("") not in included] or mains
