"""From a TARGET to the audit that it names."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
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
from proofs_check.running.targets.folders import files_under, import_root
from proofs_check.running.targets.importing import import_bundled, import_files
from proofs_check.running.targets.installed import bundled
from proofs_check.running.targets.manuscripts import (
    Paper,
    manuscripts_in,
    only_one,
    paper_in_file,
    paper_in_folder,
    refuse_main,
)

__all__ = ["Project", "bundled", "load", "named", "project", "validated"]

#: Given a folder's manuscripts and its Python claims, whether the claims are meant.
Preference = Callable[[list[Path], list[Path]], bool]
_MOST_NAMED = 8


def load(
    target: str | os.PathLike[str] | None = None,
    *,
    here: Project | None = None,
    main: str | None = None,
    prefers_python: Preference = lambda manuscripts, modules: False,
) -> Audit:
    """Without a target, that of the project's settings; without that, all bundled audits.

    `main` is the main file of the manuscript in a folder, by default the working directory, or in an archive.
    """
    here = here or project(target)
    if target is not None:
        return validated(_named(os.fspath(target), Path(), here, main, prefers_python))
    if here.target is not None:
        # The user works in this project, which could as well have named the Python files one by one.
        return validated(_named(here.target, here.root, here, main, lambda manuscripts, modules: True))
    if main:
        return load(os.curdir, here=here, main=main)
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


def _named(target: str, folder: Path, here: Project, main: str | None, prefers_python: Preference) -> Audit:
    path = folder / target
    if not (target and os.path.exists(path)):
        installed = bundled()
        if target not in installed:
            raise InputError(
                f"`{target}` is no file, folder or bundled audit ({', '.join(installed) or 'none'})"
            )
        refuse_main(main, target)
        return _installed(installed[target])
    if here.target is not None and path.resolve() == (here.root / here.target).resolve():
        main = main or here.main
    if not path.is_dir():
        return _of_file(path, here, main)
    return _of_paper(paper_in_folder(path, main), here) if main else _of_folder(path, here, prefers_python)


def _of_folder(path: Path, here: Project, prefers_python: Preference) -> Audit:
    folder = Path(os.path.abspath(path))
    files = files_under(folder, ".py")
    modules = claim_modules(files, _roots(folder, here), _bundled_packages())
    documents = _documents(folder, here, bare=not modules)
    if modules and (not documents or prefers_python(documents, modules)):
        return _of_python(path, modules, here, others=files)
    if not documents:
        raise InputError(f"{path}: it holds no manuscript, and no Python file that makes claims")
    document = folder / only_one([file.relative_to(folder) for file in documents], path)
    if modules:
        _note(f"the folder is taken as {named(documents)}; to run its claims, name them: {named(modules)}")
    if document.suffix == ".jsonl":
        return _of_file(document, here, None)
    return _of_paper(Paper(document, folder), here)


def _documents(folder: Path, here: Project, *, bare: bool) -> list[Path]:
    """What can be read without running it. The folder's own settings may say which is meant."""
    found = manuscripts_in(folder, bare=bare)
    if here.root == folder and here.target:
        stated = Path(os.path.normpath(folder / here.target))
        if stated in (files_under(folder, ".tex") if found else files_under(folder, ".jsonl")):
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
    # It may quote a stranger's manuscript.
    print(f"note: {message if message.isprintable() else ascii(message)[1:-1]}", file=sys.stderr)


def _of_file(path: Path, here: Project, main: str | None) -> Audit:
    if path.suffix == ".py":
        refuse_main(main, path)
        return _of_python(path, [Path(os.path.abspath(path))], here)
    if path.suffix.lower() == ".jsonl":
        refuse_main(main, path)
        return Audit(_relative_to(here, read_claims(path)), title=path.name)
    if paper := paper_in_file(path, main):
        return _of_paper(paper, here)
    raise InputError(
        f"{path}: a target is a .py, .jsonl or .tex file, a folder, a .zip or .tar.gz, or a bundled audit"
    )


def _of_paper(paper: Paper, here: Project) -> Audit:
    audit = paper.read(_note)
    return audit if paper.archive else Audit(_relative_to(here, audit), title=audit.title)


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
