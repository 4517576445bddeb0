"""A digest of all the code and data that a function can reach. When in doubt, it changes.

It covers the function's own code, defaults, closure and globals; the source of its module and of all that
this imports, followed through the author's own files; and the contents of every installed distribution.
Files that are opened during a run are not seen.
"""

from __future__ import annotations

import ast
import copyreg
import hashlib
import importlib.machinery
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

_CHECKER = Path(__file__).resolve().parents[1]
_INSTALLED = {"site-packages", "dist-packages"}


def digest_of_code(*roots: object) -> str:
    reach = _Reach()
    try:
        reach.visit(roots)
    except Exception:
        # An object that cannot be taken apart may hold anything, so no two runs share a digest.
        return os.urandom(16).hex()
    for source in reach.sources():
        reach.digest.update(source)
    reach.digest.update(_environment())
    return reach.digest.hexdigest()


class _Reach:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self._seen: dict[int, tuple[int, object]] = {}
        self._files: dict[Path, str] = {}

    def visit(self, value: object) -> None:
        if value is None or value is Ellipsis or type(value) in (bool, int, float, complex, str):
            self._write(repr(value))
        elif type(value) is bytes:
            self._write(hashlib.sha256(value).hexdigest())
        elif type(value) is tuple:
            self._write(f"tuple of {len(value)}")
            for item in value:
                self.visit(item)
        elif id(value) in self._seen:
            self._write(f"object {self._seen[id(value)][0]}")
        else:
            self._seen[id(value)] = len(self._seen), value
            self.visit(self._parts(value))

    def _write(self, text: str) -> None:
        self.digest.update(f"{len(text)}:{text}".encode(errors="backslashreplace"))

    def _parts(self, value: Any) -> tuple[object, ...]:
        if isinstance(value, ModuleType):
            self._is_own(vars(value))
            return ("module", value.__name__)
        if isinstance(value, CodeType):
            return (value.co_code, value.co_consts, value.co_names, value.co_varnames)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            module = sys.modules.get(value.__module__)
            if module and not self._is_own(vars(module)):
                return (value.__module__, value.__qualname__)
            members = [(name, member) for name, member in vars(value).items() if _is_written(name, member)]
            return (value.__qualname__, value.__bases__, *members)
        if isinstance(value, staticmethod | classmethod) or type(value).__name__ == "method":
            return (value.__func__, getattr(value, "__self__", None))
        if isinstance(value, property) or type(value).__name__ == "cached_property":
            return (getattr(value, "fget", None) or value.func,)
        if type(value) in (set, frozenset):
            return ("set", *sorted(value, key=repr))
        if type(value) in (list, dict, MappingProxyType):
            return (type(value).__name__, *(value if type(value) is list else value.items()))
        if callable(value) and hasattr(value, "__wrapped__"):
            return (type(value), value.__wrapped__)
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return (type(value), reduced)
        return tuple(tuple(part) if isinstance(part, Iterator) else part for part in reduced)

    def _function(self, function: FunctionType) -> tuple[object, ...]:
        closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
        if not self._is_own(function.__globals__):
            # A library's decorator holds the author's function in its closure.
            return (function.__module__, function.__qualname__, closure)
        names = sorted(set(_names(function.__code__)))
        used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
        # `settings.SCALE` may have been set after the module was read.
        modules = [vars(value) for _, value in used if isinstance(value, ModuleType)]
        used += [(name, own[name]) for own in filter(self._is_own, modules) for name in names if name in own]
        return (function.__code__, function.__defaults__, function.__kwdefaults__, closure, *used)

    def _is_own(self, namespace: dict[str, Any]) -> bool:
        """Is this module the author's? If so, its file is noted."""
        file = namespace.get("__file__")
        if not file:
            return str(namespace.get("__name__")).partition(".")[0] not in sys.stdlib_module_names
        if _is_library(Path(file)):
            return False
        self._files.setdefault(Path(file), namespace.get("__package__") or "")
        return True

    def sources(self) -> list[bytes]:
        """Digests of the noted files and all that they import, wherever the project is checked out."""
        pending, done = list(self._files.items()), {}
        while pending:
            file, package = pending.pop()
            if file not in done and file.is_file():
                source = file.read_bytes()
                done[file] = hashlib.sha256(source).digest()
                root = file.parents[min(package.count(".") + bool(package), len(file.parents) - 1)]
                for name in _imports(source, package) if file.suffix == ".py" else ():
                    pending += _own_modules(name, root)
        # A package's __init__ runs too. What it imports counts only where something names the package.
        packages = {folder / "__init__.py" for file in done for folder in file.parents} - done.keys()
        around = [hashlib.sha256(file.read_bytes()).digest() for file in packages if file.is_file()]
        return sorted([*done.values(), *around])


def _is_written(name: str, member: object) -> bool:
    """Leaves out what Python, abc and dataclasses add to a class."""
    generated = name.startswith(("__", "_abc_")) or type(member).__name__.endswith("_descriptor")
    return isinstance(member, FunctionType) or not generated


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _is_library(file: Path) -> bool:
    file = file.resolve()
    homes = (_CHECKER, Path(sysconfig.get_path("stdlib")).resolve())
    return not _INSTALLED.isdisjoint(file.parts) or any(map(file.is_relative_to, homes))


@lru_cache(maxsize=1024)
def _imports(source: bytes, package: str) -> list[str]:
    """The names of all modules that the source may import, within functions too."""
    names: list[str] = []
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return names
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                parts = alias.name.split(".")
                names += [".".join(parts[: k + 1]) for k in range(len(parts))]
        elif isinstance(node, ast.ImportFrom):
            above = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            base = ".".join(filter(None, [*above, node.module]))
            names += filter(None, [base, *(f"{base}.{alias.name}".lstrip(".") for alias in node.names)])
    return names


def _own_modules(name: str, root: Path) -> Iterator[tuple[Path, str]]:
    """The file and package of each module of the author's that `name` may mean, found without running it."""
    top, *rest = name.split(".")
    find = importlib.machinery.PathFinder.find_spec
    try:
        installed = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        installed = find(top)
    for spec in (installed, find(top, [str(root)])):
        if spec and spec.origin and (not spec.has_location or _is_library(Path(spec.origin))):
            continue
        for part in rest:
            spec = spec and find(part, list(spec.submodule_search_locations or ()))
        if spec and spec.origin:
            is_package = spec.submodule_search_locations is not None
            yield Path(spec.origin), name if is_package else name.rpartition(".")[0]


@cache
def _environment() -> bytes:
    """Python, this engine, and the hashes that installed distributions record of their own files."""
    folders = {Path(entry) for entry in sys.path if not _INSTALLED.isdisjoint(Path(entry).parts)}
    records = [record for folder in folders for record in folder.glob("*.dist-info/RECORD")]
    eggs = sorted(egg.name for folder in folders for egg in folder.glob("*.egg-info"))
    engine = [file for part in ("simulation", "core/evaluation") for file in (_CHECKER / part).glob("*.py")]
    digests = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in (*records, *engine))
    return repr((sys.version, eggs, digests)).encode()
