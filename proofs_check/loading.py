"""From a TARGET to the audit that it names."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.claims.jsonl import read_claims
from proofs_check.claims.section import Section, recording
from proofs_check.errors import InputError
from proofs_check.importing import import_bundled, import_path
from proofs_check.project import Project, project
from proofs_check.verdicts.obligation import obligation_of

__all__ = ["Project", "bundled", "load", "project", "validated"]


def bundled() -> dict[str, str]:
    """The module of each installed audit, by name."""
    return {entry.name: entry.module for entry in entry_points(group="proofs_check.audits")}


def load(target: str | os.PathLike[str] | None = None) -> Audit:
    """Without a target, that of the project's settings; without that, all bundled audits."""
    here = project()
    if target is not None:
        return validated(_named(os.fspath(target), Path(), here))
    if here.target is not None:
        return validated(_named(here.target, here.root, here))
    audits = [_installed(module) for module in bundled().values()]
    if not audits:
        raise InputError("no audit is installed; name a file or a folder")
    title = "; ".join(audit.title for audit in audits if len(audit))
    return validated(Audit((claim for audit in audits for claim in audit), title=title))


def validated(audit: Audit) -> Audit:
    """Reads every citation and hint now, so that a bad one is reported before any time is spent."""
    for claim in audit:
        if (claim.cites or claim.hints) and not claim.experiment and not claim.unread:
            obligation_of(claim, audit.cited_by(claim))
    return audit


def _named(target: str, folder: Path, here: Project) -> Audit:
    path = folder / target
    if target and os.path.exists(path):
        return _at(path, here)
    installed = bundled()
    if target in installed:
        return _installed(installed[target])
    raise InputError(f"`{target}` is no file, folder or bundled audit ({', '.join(installed) or 'none'})")


def _at(path: Path, here: Project) -> Audit:
    suffix = path.suffix.lower()
    if path.is_dir() or path.suffix == ".py":
        packages = {module.partition(".")[0] for module in bundled().values()}
        with recording() as made:
            modules = import_path(path, project_root=here.root, bundled=packages)
        claims = _claims(modules, made)
        if not claims:
            raise InputError(f"{path}: it makes no claims; make a Section, then call its `claim`")
        title = _title(modules[0]) or path.resolve().name
    elif suffix == ".jsonl":
        claims, title = read_claims(path), path.name
    elif suffix == ".tex":
        from proofs_check.manuscript import read_manuscript

        manuscript = read_manuscript(path)
        claims, title = list(manuscript), manuscript.title
    else:
        raise InputError(f"{path}: a target is a .py, .jsonl or .tex file, a folder, or a bundled audit")
    return Audit(_relative_to(here, claims), title=title)


def _installed(name: str) -> Audit:
    modules = import_bundled(name)
    depth = name.count(".") + hasattr(modules[0], "__path__")
    site = Project(root=Path(modules[0].__file__ or "").parents[depth])
    return Audit(_relative_to(site, _claims(modules)), title=_title(modules[0]))


def _claims(modules: Iterable[ModuleType], made: Iterable[Section] = ()) -> list[Claim]:
    """Those of the modules' sections. One that was `made` but has no name comes just before the next made."""
    values = (value for module in modules for value in vars(module).values())
    items = (item for value in values for item in (value if type(value) in (list, tuple) else [value]))
    # A section and its untitled `given` children share one list.
    named = {id(item.claims): item.claims for item in items if isinstance(item, Section)}
    before: dict[int, list[Claim]] = {}
    nameless: list[Claim] = []
    for key, claims in {id(section.claims): section.claims for section in made}.items():
        if key in named:
            before[key], nameless = nameless, []
        else:
            nameless += claims
    return [*(claim for key in named for claim in (*before.get(key, ()), *named[key])), *nameless]


def _title(module: ModuleType) -> str:
    return " ".join(inspect.cleandoc(module.__doc__ or "").partition("\n\n")[0].split()).removesuffix(".")


def _relative_to(here: Project, claims: Iterable[Claim]) -> Iterator[Claim]:
    for claim in claims:
        file = claim.source.file and here.relative(claim.source.file)
        yield replace(claim, source=Source(file, claim.source.line))
