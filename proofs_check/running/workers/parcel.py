"""Packing a function, with all that it reaches, for a new interpreter.

The author's modules travel as they now stand in memory. To import them again would repeat their side effects,
and lose what has been set in them since. Libraries are imported, and then given the caller's settings.
"""

from __future__ import annotations

import functools
import io
import linecache
import os
import pickle
import sys
import sysconfig
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from proofs_check.running.workers import libraries, stand_ins

_PROTOCOL = pickle.HIGHEST_PROTOCOL
_MACHINERY = {"__builtins__", "__loader__", "__path__", "__spec__", "__warningregistry__"}
# What cloudpickle sends by value is one list for the whole process.
_packing = threading.Lock()


class _Call:
    """Is unpickled as the value of this call."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


def pack(function: object) -> bytes:
    stream = io.BytesIO()
    packer = _Packer(stream)
    with _packing:
        added = (packer.own & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[name] for name in added]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            # Settings come first, since they decide how arrays are read.
            packer.dump([_Call(*call) for call in libraries.settings()])
            packer.dump(function)
            while calls := packer.loose_ends():
                packer.dump(calls)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


def unpack(parcel: bytes) -> Any:
    stream = io.BytesIO(parcel)
    unpickler = pickle.Unpickler(stream)
    unpickler.load()
    function = unpickler.load()
    while stream.tell() < len(parcel):
        unpickler.load()
    return function


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, _PROTOCOL)
        self._modules = {
            name: module
            for name, module in sys.modules.copy().items()
            if issubclass(type(module), ModuleType)
        }
        self.own = _own_packages(self._modules)
        self._reached: set[str] = set()
        self._words: set[str] = set()
        self._sent: set[tuple[str, str]] = set()
        self._classes: list[type] = []

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if issubclass(kind, ModuleType):
            return self._module(value)
        if kind is CodeType:
            strings = [constant for constant in value.co_consts if isinstance(constant, str)]
            self._words.update(word for name in (*value.co_names, *strings) for word in name.split("."))
            file, (make, arguments) = value.co_filename, self.dispatch_table[kind](value)
            return _located, (_Call(make, *arguments), file, linecache.getlines(file))
        if kind is FunctionType:
            home = self._modules.get(value.__globals__.get("__name__"))
            if home and vars(home) is value.__globals__ and self._is_own(home.__name__):
                self.globals_ref.setdefault(id(value.__globals__), _Call(vars, home))
            self._reach(value.__module__)
        elif issubclass(kind, type):
            self._classes += [value] * (
                self._is_own(value.__module__) or value.__module__ not in self._modules
            )
            self._reach(value.__module__)
        elif isinstance(value, io.TextIOWrapper) or kind not in self.dispatch_table:
            return self._instance(value)
        return super().reducer_override(value)

    def loose_ends(self) -> list[_Call]:
        """What the modules and classes met so far still lack. Sending it may bring up more."""
        for name in sorted(self._modules):
            package, _, last = name.rpartition(".")
            if last in self._words and (not package or package in self._reached):
                self._reach(name)
        calls = [_Call(*call) for kind in self._classes for call in libraries.registrations(kind)]
        self._classes = []
        for name in sorted(self._reached):
            module, own = self._modules[name], self._is_own(name)
            contents = {
                key: value
                for key, value in vars(module).copy().items()
                if (name, key) not in self._sent
                and (self._travels(name, key, value) if own else self._is_setting(key, value))
            }
            self._sent.update((name, key) for key in contents)
            calls += [_Call(_fill, module if own else name, contents)] if contents else []
        return calls

    def _travels(self, module: str, key: str, value: object) -> bool:
        # A notebook holds much that no simulator needs, and a package of tests holds every test.
        if module == "__main__" or value is self._modules.get(f"{module}.{key}", self):
            return key in self._words and key not in _MACHINERY
        return key not in _MACHINERY

    def _is_setting(self, key: str, value: object) -> bool:
        """What the author may have put in a library's module: a constant, or a function of their own."""
        is_patch = type(value) is FunctionType and self._is_own(value.__globals__.get("__name__"))
        return not key.startswith("_") and (is_patch or type(value) in (bool, int, float, str))

    def _is_own(self, module: object) -> bool:
        return str(module).partition(".")[0] in self.own

    def _reach(self, name: str) -> None:
        top = str(name).partition(".")[0]
        # A library's private modules hold the state of its threads and devices, which is to start afresh.
        if top in self.own or not (
            top in sys.stdlib_module_names or top == "proofs_check" or "._" in f".{name}"
        ):
            self._reached |= {name} & self._modules.keys()

    def _module(self, module: ModuleType) -> Any:
        name, contents = module.__name__, vars(module)
        if self._modules.get(name) is not module:
            state = {key: value for key, value in contents.items() if key not in _MACHINERY}
            return ModuleType, (name,), state
        self._reach(name)
        if not self._is_own(name):
            return import_module, (name,)
        package = self._modules.get(name.rpartition(".")[0])
        folders = list(contents["__path__"]) if "__path__" in contents else None
        return _empty_module, (name, package, contents.get("__file__"), folders)

    def _instance(self, value: Any) -> Any:
        if special := libraries.reference(value) or stand_ins.renewal(value):
            return special
        try:
            reduced = value.__reduce_ex__(_PROTOCOL)
        except Exception:
            return stand_ins.left_behind, (type(value).__name__,)
        if not isinstance(reduced, str) or not self._is_own(getattr(value, "__module__", None)):
            return reduced
        # It asks to be looked up in its module, which will still be empty.
        if hasattr(value, "cache_parameters"):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return object.__new__, (type(value),), vars(value)


def _own_packages(modules: dict[str, ModuleType]) -> set[str]:
    """The top-level modules that are neither installed nor, in any part, compiled."""
    folders = [os.path.abspath(entry) for entry in sys.path]
    installed = {folder for folder in folders if any(Path(folder).glob("*.dist-info"))}
    installed |= {folder for folder in folders if folder.endswith(("site-packages", "dist-packages"))}
    homes = tuple(os.path.join(folder, "") for folder in (*installed, sysconfig.get_path("stdlib")))
    tops, others = set[str](), {"proofs_check", *sys.stdlib_module_names}
    for name, module in modules.items():
        # A lazy module would be loaded by an ordinary look.
        contents = object.__getattribute__(module, "__dict__")
        if isinstance(file := contents.get("__file__"), str) and contents.get("__name__") == name:
            is_own = file.endswith(".py") and not file.startswith(homes)
            (tops if is_own else others).add(name.partition(".")[0])
    return {"__main__"} | (tops - others)


def _empty_module(name: str, package: object, file: str | None, folders: list[str] | None) -> ModuleType:
    module = sys.modules.setdefault(name, ModuleType(name))
    if file:
        module.__file__ = file
    if file and name != "__main__":
        module.__spec__ = spec_from_file_location(name, file, submodule_search_locations=folders)
    if folders is not None:
        module.__path__ = folders
    if package:
        vars(package).setdefault(name.rpartition(".")[2], module)
    return module


def _located(code: CodeType, file: str, lines: list[str]) -> CodeType:
    """cloudpickle drops the file's name, and a notebook's cells are in no file. Scrutiny needs the source."""
    linecache.cache[file] = 0, None, lines, file
    return code.replace(co_filename=file)


def _fill(module: ModuleType | str, contents: dict[str, object]) -> None:
    with suppress(ImportError):
        vars(import_module(module) if isinstance(module, str) else module).update(contents)


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)
