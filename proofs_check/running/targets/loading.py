"""From a TARGET to the audit that it names."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.claims.jsonl import read_claims
from proofs_check.claims.section import Section, recording
from proofs_check.errors import InputError
from proofs_check.running.hints import advice_for
from proofs_check.running.project import Project, project
from proofs_check.running.targets.claim_modules import claim_modules
from proofs_check.running.targets.folders import files_under, import_root, manuscripts_in
from proofs_check.running.targets.importing import import_bundled, import_files

__all__ = ["Project", "bundled", "load", "named", "project", "validated"]

#: Given a folder's manuscripts and its Python claims, whether the claims are meant.
Preference = Callable[[list[Path], list[Path]], bool]
_MOST_NAMED = 8


def bundled() -> dict[str, str]:
    """The module of each installed audit, by name."""
    return {entry.name: entry.module for entry in entry_points(group="proofs_check.audits")}


def load(
    target: str | os.PathLike[str] | None = None,
    *,
    here: Project | None = None,
    prefers_python: Preference = lambda manuscripts, modules: False,
) -> Audit:
    """Without a target, that of the project's settings; without that, all bundled audits."""
    here = here or project(target)
    if target is not None:
        return validated(_named(os.fspath(target), Path(), here, prefers_python))
    if here.target is not None:
        # The user works in this project, which could as well have named the Python files one by one.
        return validated(_named(here.target, here.root, here, lambda manuscripts, modules: True))
    audits = [_installed(module) for module in bundled().values()]
    if not audits:
        raise InputError("no audit is installed; name a file or a folder")
    title = "; ".join(audit.title for audit in audits if len(audit))
    papers = {claim.id: audit.title for audit in audits for claim in audit} if audits[1:] else None
    return validated(Audit((claim for audit in audits for claim in audit), title=title, papers=papers))


def validated(audit: Audit) -> Audit:
    """Reads every citation and hint now, so that a bad one is reported before any time is spent."""
    for claim in audit:
        if (claim.cites or claim.hints) and claim.is_formula:
            advice_for(claim, audit.cited_by(claim))
    return audit


def named(files: Iterable[Path]) -> str:
    """Files for a message, as they can be typed in the working directory."""
    names = [os.path.relpath(file) for file in files]
    shown = ", ".join(name if name.isprintable() else ascii(name) for name in names[:_MOST_NAMED])
    return f"{shown} and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else shown


def _named(target: str, folder: Path, here: Project, prefers_python: Preference) -> Audit:
    path = folder / target
    if target and os.path.exists(path):
        return _of_folder(path, here, prefers_python) if path.is_dir() else _of_file(path, here)
    installed = bundled()
    if target in installed:
        return _installed(installed[target])
    raise InputError(f"`{target}` is no file, folder or bundled audit ({', '.join(installed) or 'none'})")


def _of_folder(path: Path, here: Project, prefers_python: Preference) -> Audit:
    folder = Path(os.path.abspath(path))
    files = files_under(folder, ".py")
    modules = claim_modules(files, _roots(folder, here), _bundled_packages())
    documents = _documents(folder, here, bare=not modules)
    if modules and (not documents or prefers_python(documents, modules)):
        return _of_python(path, modules, here, others=files)
    if not documents:
        raise InputError(f"{path}: it holds no manuscript, and no Python file that makes claims")
    if len(documents) > 1:
        raise InputError(f"{path} holds several manuscripts; name one: {named(documents)}")
    if modules:
        _note(f"the folder is taken as {named(documents)}; to run its claims, name them: {named(modules)}")
    return _of_file(documents[0], here)


def _documents(folder: Path, here: Project, *, bare: bool) -> list[Path]:
    """What can be read without running it. The folder's own settings may say which is meant."""
    found = manuscripts_in(folder, bare=bare)
    if here.root == folder and here.target:
        stated = Path(os.path.normpath(folder / here.target))
        if stated in (found or files_under(folder, ".jsonl")):
            return [stated]
    return found


def _of_python(path: Path, files: list[Path], here: Project, *, others: Iterable[Path] = ()) -> Audit:
    target = Path(os.path.abspath(path))
    with recording() as made:
        modules = import_files(files, target=target, roots=_roots(target, here), bundled=_bundled_packages())
    ran = {vars(module).get("__file__") for module in modules}
    if left := [file for file in others if str(file) not in ran and not _is_empty(file)]:
        _note(f"not run, since no claim was seen in them: {named(left)}")
    claims = _claims(modules, made)
    if not claims:
        raise InputError(f"{path}: it makes no claims; make a Section, then call its `claim`")
    return Audit(_relative_to(here, claims), title=_title(modules[0]) or path.resolve().name)


def _is_empty(file: Path) -> bool:
    return file.is_file() and not file.stat().st_size


def _roots(target: Path, here: Project) -> list[Path]:
    return [import_root(target), here.root, project().root]


def _bundled_packages() -> set[str]:
    return {module.partition(".")[0] for module in bundled().values()}


def _note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)


def _of_file(path: Path, here: Project) -> Audit:
    suffix = path.suffix.lower()
    if path.suffix == ".py":
        return _of_python(path, [Path(os.path.abspath(path))], here)
    if suffix == ".jsonl":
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
        yield replace(claim, source=Source(file, claim.source.line, os.path.abspath(claim.source.file)))
