"""Running the Python files of an audit, the user's or bundled ones, whatever their names clash with."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from proofs_check.errors import InputError, PlacedError
from proofs_check.running.targets.folders import files_under, import_root

# What the last call of `import_files` left in `sys.modules` and `sys.path`, for its experiments to use.
_left_modules: list[str] = []
_left_paths: list[str] = []


def import_bundled(name: str) -> list[ModuleType]:
    """An installed module and, if it is a package, all the modules in it."""
    top, *inner = name.split(".")

    def shadows(folder: Path) -> bool:
        place = folder.joinpath(top, *inner)
        return _provides(folder, top) and not _provides(place.parent, place.name)

    _forget_last()
    path, loaded = sys.path[:], getattr(sys.modules.get(top), "__file__", None)
    foreign = loaded and shadows(import_root(Path(loaded)))
    sys.path[:] = [entry for entry in path if not shadows(Path(entry))]
    try:
        with _set_aside([top] if foreign else []):
            module = import_module(name)
            file = Path(module.__file__ or "")
            if file.name != "__init__.py":
                return [module]
            root = import_root(file)
            return [import_module(_dotted(other, root)) for other in files_under(file.parent, ".py")]
    finally:
        sys.path[:] = path


def import_files(
    files: Sequence[Path], *, target: Path, roots: Sequence[Path], bundled: Collection[str]
) -> list[ModuleType]:
    """The target's files, and then the user's other modules that those import from `roots`.

    They are run afresh each time, from the first root. `bundled` names the packages whose names the user's
    files may take.
    """
    _forget_last()
    taken = [name for name in bundled if _provides(roots[0], name)]
    with _set_aside(taken), _first_on_path(roots), _running(target, roots):
        before = set(sys.modules)
        try:
            modules = [_import_file(file, roots[0]) for file in files]
        finally:
            added = {name: module for name, module in sys.modules.items() if name not in before}
            own = {name: module for name, module in added.items() if _belongs(name, module, roots)}
            _left_modules.extend(own)
    return [*modules, *own.values()]


def _import_file(file: Path, root: Path) -> ModuleType:
    name = _dotted(file, root)
    top = name.partition(".")[0]
    holder = sys.modules.get(top)
    free = _belongs(top, holder, [root]) if holder else top not in sys.stdlib_module_names
    if free and all("." not in part for part in file.relative_to(root).with_suffix("").parts):
        return import_module(name)
    # Such as statistics.py or draft.v2.py: it can be run, though not imported by that name.
    spec = spec_from_file_location("_audit_" + name.replace(".", "_"), file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    _left_modules.append(spec.name)
    spec.loader.exec_module(module)
    return module


def _dotted(file: Path, root: Path) -> str:
    return ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def _provides(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").is_file() or (folder / name).is_dir()


def _belongs(name: str, module: ModuleType, roots: Sequence[Path]) -> bool:
    """Whether it was found in one of these folders, and not in an environment that lies under one."""
    attributes = getattr(module, "__dict__", {})
    place = attributes.get("__file__") or next(iter(attributes.get("__path__", ())), None)
    top = name.partition(".")[0]
    if not isinstance(place, str) or top == __package__:
        return False
    return any(Path(place).is_relative_to(root / top) or Path(place) == root / f"{top}.py" for root in roots)


def _forget_last() -> None:
    for name in _left_modules:
        sys.modules.pop(name, None)
    sys.path[:] = [entry for entry in sys.path if entry not in _left_paths]
    _left_modules.clear()
    _left_paths.clear()
    invalidate_caches()


@contextmanager
def _set_aside(tops: Collection[str]) -> Iterator[None]:
    """Frees these package names for a while, if they are in use."""

    def removed(names: Collection[str]) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in names}

    saved = removed(tops)
    try:
        yield
    finally:
        removed(saved)
        sys.modules.update(saved)
        _left_modules[:] = [name for name in _left_modules if name not in saved]


@contextmanager
def _first_on_path(roots: Sequence[Path]) -> Iterator[None]:
    """Afterwards the folders stay last on the path, where they hide nothing that the checker imports."""
    _left_paths.extend(entry for entry in dict.fromkeys(map(str, roots)) if entry not in sys.path)
    sys.path[:] = [str(roots[0]), *sys.path, *_left_paths]
    # Python trusts bytecode if the source has the same size and second, so it can miss an edit of one digit.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        sys.path.remove(str(roots[0]))


@contextmanager
def _running(target: Path, roots: Sequence[Path]) -> Iterator[None]:
    """Sends what the user's code prints to standard error, and turns what it raises into one message."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        raise InputError(
            f"{error.filename or target}:{error.lineno or 1}: SyntaxError: {error.msg}"
        ) from None
    except PlacedError:
        raise
    except (Exception, SystemExit) as error:
        places = [
            f"{frame.f_code.co_filename}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if (module := sys.modules.get(name := frame.f_globals.get("__name__", ""))) is None
            or name.startswith("_audit_")
            or _belongs(name, module, roots)
            if any(Path(frame.f_code.co_filename).is_relative_to(root) for root in roots)
        ]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{places[-1] if places else target}: {kind}{error}") from None
