"""The files of a folder that is given as a target. Nothing here runs any of them."""

from __future__ import annotations

import re
from pathlib import Path

_PASSED_OVER = re.compile(
    r"\..*|__pycache__|__MACOSX|node_modules|build|tests?|(test_.*|conftest|__main__)\.py"
)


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
