"""The project that a target belongs to, and the `[tool.proofs-check]` table of its pyproject.toml."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from proofs_check.errors import InputError

BASELINE_NAME = "proofs.lock"
_SETTINGS: dict[str, tuple[tuple[type, ...], str]] = {
    "target": ((str,), "text"),
    "main": ((str,), "text"),
    "timeout": ((int, float), "a number of seconds"),
    "jobs": ((int,), "a whole number"),
    "baseline": ((str,), "text"),
}


@dataclass(frozen=True, kw_only=True)
class Project:
    #: The folder of the file that has the table, or of the baseline, or else the working directory.
    root: Path
    has_table: bool = False
    #: As written: a path is relative to `root`.
    target: str | None = None
    #: The main file, if the target is a folder or an archive.
    main: str | None = None
    timeout: float | None = None
    jobs: int | None = None
    baseline: Path | None = None

    def relative(self, file: str | Path) -> str:
        """The file as results name it."""
        path = Path(os.path.abspath(file))
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)


def project(target: str | os.PathLike[str] | None = None) -> Project:
    """That of the target, if it is a path that lies in one; else that of the working directory."""
    working = Path.cwd()
    if target and os.path.exists(target):
        folders = list(folders_around(Path(target)))
        if found := _nearest(folders):
            return found
        for folder in folders:
            # A baseline above the working directory may well be that of other claims.
            if (folder / BASELINE_NAME).exists() and folder not in working.parents:
                return Project(root=folder)
    return _nearest(folders_around(working)) or Project(root=working)


def folders_around(path: Path) -> Iterator[Path]:
    """The folder that it is or lies in, and those above, as far as the repository's root."""
    path = Path(os.path.abspath(path))
    for folder in (path, *path.parents) if path.is_dir() else path.parents:
        yield folder
        if is_repository(folder):
            return


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def project_in(folder: Path) -> Project | None:
    """The one whose table is in this very folder."""
    file = folder / "pyproject.toml"
    table = _table(file) if file.is_file() else None
    return None if table is None else _project(file, table)


def _nearest(folders: Iterable[Path]) -> Project | None:
    return next(filter(None, map(project_in, folders)), None)


def _table(file: Path) -> object:
    try:
        text = file.read_text(encoding="utf-8-sig")
        # A fault in the settings of other tools is theirs to report.
        tools = tomllib.loads(text).get("tool") if "proofs-check" in text else None
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from None
    return tools.get("proofs-check") if isinstance(tools, dict) else None


def _project(file: Path, table: object) -> Project:
    if not isinstance(table, dict):
        raise InputError(f"{file}: tool.proofs-check must be a table")
    for name, value in table.items():
        if name not in _SETTINGS:
            raise InputError(f"{file}: [tool.proofs-check] has no `{name}`; it has {', '.join(_SETTINGS)}")
        types, description = _SETTINGS[name]
        if type(value) not in types:
            raise InputError(f"{file}: in [tool.proofs-check], `{name}` must be {description}, not {value!r}")
    baseline = file.parent / table["baseline"] if "baseline" in table else None
    return Project(root=file.parent, has_table=True, **{**table, "baseline": baseline})
