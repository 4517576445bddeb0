"""Telling which Python files of a folder are meant as claims, from their text alone."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

#: `Section`, and its methods.
_MAKERS = frozenset({"Section", "given", "claim", "theorem", "assumption", "experiment", "chain", "parts"})


@dataclass(frozen=True)
class _Module:
    imports: tuple[Path, ...] = ()
    imports_checker: bool = False
    #: It calls `Section` or a method of that name.
    makes: bool = False
    #: It does so with an id and a formula in quotes, which is a claim wherever the section comes from.
    states: bool = False
    #: It has a function, or another name, by which a file that imports it may do so.
    lends: bool = False


def claim_modules(files: Sequence[Path], roots: Sequence[Path], bundled: Collection[str]) -> list[Path]:
    """Those of `files` that can make claims, and their packages. Imports are looked for under `roots`."""
    read = cache(lambda file: _read(file, roots, {"proofs_check", *bundled}))
    inside = set(files)

    def is_meant(file: Path) -> bool:
        reached = [file]
        for known in reached:
            reached += (other for other in read(known).imports if other not in reached)
        if read(file).states:
            return True
        # Claims from outside the folder are part of it only through the file that imports them.
        return any(read(other).imports_checker for other in reached) and (
            read(file).makes
            or any(read(other).lends or (read(other).makes and other not in inside) for other in reached[1:])
        )

    meant = set(filter(is_meant, files))
    packages = {folder / "__init__.py" for file in meant for folder in file.parents}
    return [file for file in files if file in meant or file in packages]


def _read(file: Path, roots: Sequence[Path], checkers: Collection[str]) -> _Module:
    source = file.read_bytes() if file.is_file() else b""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Importing it runs nothing, and shows its author the slip.
        return _Module(states=bool(re.search(rb"proofs_check|\.(claim|theorem|chain|parts)\(", source)))
    nodes = list(ast.walk(tree))
    named = [(node, name) for node in nodes for name in _imported(node)]
    # The checker may lie under a root, as in its own checkout, and is still no file of the user's.
    found = (_located(name, _bases(node, file, roots)) for node, name in named if name[0] != "proofs_check")
    calls = [node for node in nodes if isinstance(node, ast.Call) and _is_maker(node.func)]
    deferred = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda)]
    called = {call.func for call in calls} - {inner for node in deferred for inner in ast.walk(node)}
    renamed = any(isinstance(node, ast.alias) and node.name == "Section" and node.asname for node in nodes)
    return _Module(
        imports=tuple(dict.fromkeys(filter(None, found))),
        imports_checker=any(name[0] in checkers for _, name in named),
        makes=bool(calls) or renamed,
        states=any(sum(map(_is_text, call.args[:2])) == 2 for call in calls),
        lends=renamed or any(_is_maker(node) and node not in called for node in nodes),
    )


def _is_maker(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr in _MAKERS and getattr(node.value, "id", "") != "itertools"
    return isinstance(node, ast.Name) and node.id == "Section"


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _imported(node: ast.AST) -> Iterator[list[str]]:
    if isinstance(node, ast.Import):
        yield from (alias.name.split(".") for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ([*(node.module.split(".") if node.module else ()), alias.name] for alias in node.names)


def _bases(node: ast.AST, file: Path, roots: Sequence[Path]) -> Sequence[Path]:
    level = getattr(node, "level", 0)
    return file.parents[level - 1 : level] if level else [*roots, file.parent]


def _located(name: list[str], bases: Sequence[Path]) -> Path | None:
    """The file of this module, or of the module in which this is a name."""
    for parts in (name, name[:-1]):
        for base in bases:
            place = base.joinpath(*parts)
            for file in (place / "__init__.py", place.parent / f"{place.name}.py"):
                if file.is_file():
                    return file
    return None
