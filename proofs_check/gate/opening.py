"""Finding the claims and the baseline that a gate is about. Where that is in doubt, nothing passes."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from proofs_check.claims.audit import Audit
from proofs_check.errors import InputError
from proofs_check.gate.baseline import read_baseline, usual_place
from proofs_check.gate.entries import STEP, entries_of
from proofs_check.gate.judging import Gate, Runner
from proofs_check.gate.matching import records_of
from proofs_check.running.cache import settings_of
from proofs_check.running.project import (
    BASELINE_NAME,
    Project,
    folders_around,
    is_repository,
    project,
    project_in,
)
from proofs_check.running.schedule import Settings, run
from proofs_check.running.targets.folders import files_under
from proofs_check.running.targets.loading import load, named


def open_gate(
    target: str | os.PathLike[str] | None,
    *,
    main: str | None = None,
    baseline: Path | None = None,
    updating: bool = False,
    settings: Callable[[Project], Settings] = settings_of,
    runner: Runner = run,
) -> Gate:
    """Unless `updating`, a baseline that is named, here or in the project's table, must exist."""
    words = [*([os.fspath(target)] if target else []), *(["--main", main] if main else [])]
    words += ["--baseline", str(baseline)] if baseline else []
    command = shlex.join(["proofs-check", "gate", *words, "--update"])
    here = project(target)
    if target is None and not (main or here.target or here.baseline or usual_place(here).exists()):
        here = _project_below(here) or here
    if (stated := baseline or here.baseline) and not stated.exists() and not updating:
        raise InputError(
            f"the baseline {named([stated])} does not exist; correct its name, or run `{command}`"
        )
    configured = settings(here)
    place = Path(target) if target else here.root / (here.target or "")
    places = _Places(here, place if place.exists() else here.root, by_target=target is not None)
    preference = partial(_records_python, [baseline] if baseline else places.existing)
    audit = load(target, here=here, main=main, prefers_python=preference)
    path = baseline or places.of(audit)
    if target is None and here.target is None and not main:
        _require_bundled_are_meant(audit, here, path, is_stated=bool(stated))
    if updating and not baseline:
        places.require_writable(path)
    return Gate(audit, configured, here, path=path, runner=runner, updating=updating, update_command=command)


class _Places:
    """Where the baseline may be: on the way up from the target, or in the working directory's project."""

    def __init__(self, here: Project, place: Path, *, by_target: bool) -> None:
        self._here, self._own = here, usual_place(here)
        self._working = project() if by_target else here
        folders = [] if here.baseline else list(folders_around(place))
        if here.has_table:
            folders = [folder for folder in folders if folder.is_relative_to(here.root)]
        self._upward = [*(folder / BASELINE_NAME for folder in folders), self._own]
        self._usual = usual_place(self._working)
        self.existing = [path for path in dict.fromkeys([*self._upward, self._usual]) if path.exists()]
        theirs, mine = (self._working.root / (self._working.target or "")).resolve(), place.resolve()
        overlap = mine.is_relative_to(theirs) or theirs.is_relative_to(mine)
        is_apart = self._working.target and not overlap and self._usual != self._own
        #: The baseline of the working directory's project, if that names another target.
        self._apart = self._usual if is_apart else None

    def of(self, audit: Audit) -> Path:
        """A baseline is that of these claims if it records any of them."""
        if self.existing in ([], [self._own]):
            return self._own
        entries = entries_of(audit, self._here.root)
        recorded = {path: read_baseline(path) or {} for path in self.existing}
        sharing = [path for path in self.existing if records_of(entries, recorded[path])]
        if nearest := next((path for path in sharing if path != self._apart), None):
            for rival in (self._usual, self._own):
                if rival in sharing and rival != self._apart and recorded[rival] != recorded[nearest]:
                    raise InputError(
                        f"both {named([nearest])} and {named([rival])} record these claims; "
                        "name one with --baseline, or delete the other"
                    )
            return nearest
        # Every claim may have been renamed since a baseline nearby was written.
        doubtful = sharing or [
            path for path in self.existing if path != self._apart and path.parent not in Path.cwd().parents
        ]
        if doubtful and not self._own.exists():
            raise InputError(
                f"there is no {named([self._own])}, and {named(doubtful)} may be that of other claims; "
                "say which is meant with --baseline"
            )
        return self._own

    def require_writable(self, path: Path) -> None:
        """The settings or links of a project that was merely pointed at cannot send a write out of it."""
        is_foreign = path == self._own and self._here.root != self._working.root
        if is_foreign and not path.resolve().is_relative_to(self._here.root.resolve()):
            raise InputError(
                f"the baseline {path.resolve()} lies outside {named([self._here.root])}; "
                "to write it, name it with --baseline"
            )


def _project_below(here: Project) -> Project | None:
    """The one project of a repository, for a hook that runs at its root."""
    if not is_repository(here.root):
        return None
    folders = (file.parent for file in files_under(here.root, ".toml") if file.name == "pyproject.toml")
    found = [inner for inner in map(project_in, folders) if inner and inner.target]
    if len(found) > 1:
        raise InputError(f"this repository has several projects; name one: {named(it.root for it in found)}")
    return found[0] if found else None


def _records_python(baselines: list[Path], manuscripts: list[Path], modules: list[Path]) -> bool:
    """For a folder that holds both, the baseline tells which of them its owner gates."""
    code = "".join(module.read_text(encoding="utf-8", errors="replace") for module in modules)
    for recorded in filter(None, map(read_baseline, baselines)):
        if all(key.startswith(STEP) for key in recorded):
            return False
        if any(f"{quote}{key}{quote}" in code for key in recorded for quote in "'\""):
            return True
    raise InputError(
        f"the folder holds both {named(manuscripts)} and Python claims ({named(modules)}); "
        "name a file, or set `target` under [tool.proofs-check]"
    )


def _require_bundled_are_meant(audit: Audit, here: Project, path: Path, *, is_stated: bool) -> None:
    """So they are where their source lies, or if a baseline records them and that can be no mistake."""
    is_usable = path.is_file() and path.stat().st_size
    is_deliberate = is_usable and (
        is_stated or not any(files_under(here.root, suffix) for suffix in (".py", ".jsonl", ".tex"))
    )
    recorded = (read_baseline(path) or {}) if is_deliberate else {}
    if not any(claim.id in recorded or (here.root / claim.source.file).is_file() for claim in audit):
        raise InputError(
            "there is nothing to gate: name a target, as in `proofs-check gate claims.py`, "
            "or set `target` under [tool.proofs-check] in pyproject.toml"
        )
    print("note: no target is named, so the gate is that of the bundled audits", file=sys.stderr)
