"""What a new interpreter gets in place of an object that cannot be pickled.

Locks and pools of threads are made anew. Any other, such as a generator or an open file, is left behind,
which costs only the jobs that use it.
"""

from __future__ import annotations

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NoReturn

from proofs_check.running.workers.limits import Immovable

_USES = "getattribute setattr bool call contains enter exit getitem iter len next repr setitem"


def renewal(value: Any) -> tuple[Any, ...] | None:
    """For pickle: how to make a lock, a pool or a standard stream like this one, unused."""
    if type(value) is type(threading.Lock()):
        return threading.Lock, ()
    if type(value) is type(threading.RLock()):
        return threading.RLock, ()
    if type(value) is threading.local:
        return threading.local, (), vars(value)
    if isinstance(value, ThreadPoolExecutor):
        unused = {"_threads": set(), "_work_queue": SimpleQueue(), "_idle_semaphore": threading.Semaphore(0)}
        return object.__new__, (type(value),), vars(value) | unused
    if type(value) is SimpleQueue and value.empty():
        return SimpleQueue, ()
    if value is sys.stdout or value is sys.stderr:
        return getattr, (sys, "stderr")
    return None


def left_behind(kind: str) -> object:
    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise Immovable(f"a {kind} cannot be pickled")

    return type(kind, (), {f"__{use}__": refuse for use in _USES.split()})()
