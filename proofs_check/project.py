"""The `[tool.proofs-check]` table of the user's pyproject.toml."""

from __future__ import annotations

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from proofs_check.errors import InputError

_SETTINGS: dict[str, tuple[tuple[type, ...], str]] = {
    "target": ((str,), "text"),
    "timeout": ((int, float), "a number of seconds"),
    "jobs": ((int,), "a whole number"),
    "baseline": ((str,), "text"),
}


@dataclass(frozen=True, kw_only=True)
class Project:
    #: The folder of the file that has the table, or else the working directory.
    root: Path
    #: As written: a path is relative to `root`.
    target: str | None = None
    timeout: float | None = None
    jobs: int | None = None
    baseline: Path | None = None

    def relative(self, file: str | Path) -> str:
        """The file as results name it."""
        path = Path(os.path.abspath(file))
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)


def project() -> Project:
    """The nearest table in the working directory or above it, within the same repository."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        file = folder / "pyproject.toml"
        table = _table(file) if file.is_file() else None
        if table is not None:
            return _project(file, table)
        if (folder / ".git").exists():
            break
    return Project(root=here)


def _table(file: Path) -> object:
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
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
    return Project(root=file.parent, **{**table, "baseline": baseline})
