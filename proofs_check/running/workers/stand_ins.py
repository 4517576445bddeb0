"""What a new interpreter gets in place of an object that cannot be pickled.

Locks and pools belong to threads, so it gets new ones. Any other object, such as a generator or an open file,
stays in the forked worker, and is used there.
"""

from __future__ import annotations

import operator
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial, partialmethod
from multiprocessing.pool import Pool
from queue import SimpleQueue
from typing import Any

_FIXED = {"__class__", "__del__", "__init__", "__new__", "__init_subclass__", "__subclasshook__"}
_FIXED |= {"__getattribute__", "__getattr__", "__reduce__", "__reduce_ex__", "__class_getitem__", "__hash__"}
_PROCESS_POOLS = {
    Pool: ("_processes", "_initializer", "_initargs"),
    ProcessPoolExecutor: ("_max_workers", "_mp_context", "_initializer", "_initargs"),
}

#: Sends an operation to the object at a place among those kept, and gives what `perform` made of it.
_ask: Callable[[int, bytes], bytes]


def connect(ask: Callable[[int, bytes], bytes]) -> None:
    global _ask
    _ask = ask


def renewal(value: Any) -> tuple[Any, ...] | None:
    """For pickle: how to make a lock or a pool like this one, unused."""
    if type(value) is type(threading.Lock()):
        return threading.Lock, ()
    if type(value) is type(threading.RLock()):
        return threading.RLock, ()
    if type(value) is threading.local:
        return threading.local, (), vars(value)
    if type(value) is SimpleQueue and value.empty():
        return SimpleQueue, ()
    if isinstance(value, ThreadPoolExecutor):
        unused = {"_threads": set(), "_work_queue": SimpleQueue(), "_idle_semaphore": threading.Semaphore(0)}
        return object.__new__, (type(value),), vars(value) | unused
    for kind, options in _PROCESS_POOLS.items():
        if isinstance(value, kind):
            return _Later, (partial(type(value), *(getattr(value, option) for option in options)),)
    return None


class _Later:
    """A pool that starts on first use, when the modules that its processes need are whole."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._made = cache(make)

    def __getattr__(self, name: str) -> object:
        return getattr(self._made(), name)


def remote(place: int, value: object) -> tuple[Any, ...]:
    """For pickle: an object with the same methods, which passes every use on."""
    kind = type(value)
    special = [name for name in dir(kind) if name.startswith("__") and callable(getattr(kind, name, None))]
    return _remote, (place, kind.__name__, set(special) - _FIXED)


def _remote(place: int, title: str, special: set[str]) -> object:
    def use(self: object, name: str, /, *arguments: object, **keywords: object) -> object:
        return answer(operator.methodcaller(name, *arguments, **keywords))

    def answer(operation: Callable[[Any], object]) -> Any:
        kind, value = pickle.loads(_ask(place, pickle.dumps(operation)))
        if kind == "error":
            raise value
        return stand_in if kind == "itself" else partial(use, stand_in, value) if kind == "method" else value

    methods: dict[str, object] = {name: partialmethod(use, name) for name in special}
    methods |= {
        "__getattr__": lambda self, name: answer(operator.attrgetter(name)),
        "__hash__": object.__hash__,
    }
    stand_in: object = type(title, (), methods)()
    return stand_in


def perform(kept: object, request: bytes) -> bytes:
    try:
        operation = pickle.loads(request)
        before = pickle.dumps(operation)
        value = operation(kept)
        if pickle.dumps(operation) != before:
            raise TypeError(f"a {type(kept).__name__} cannot be pickled, so it cannot change its arguments")
        if getattr(value, "__self__", None) is kept:
            return pickle.dumps(("method", value.__name__))
        return pickle.dumps(("itself", None) if value is kept else ("value", value))
    except Exception as error:
        return pickle.dumps(("error", error))
