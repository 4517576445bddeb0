"""Forking a process in which other threads may be at work."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path

#: Seconds for which a fork waits for other threads to return from compiled code.
_LONGEST_WAIT = 5.0
#: Seconds for which a thread may keep the GIL meanwhile.
_TURN = 0.1
_OMP_PAUSE_SOFT = 1

_one_at_a_time = threading.RLock()
os.register_at_fork(
    before=_one_at_a_time.acquire,
    after_in_parent=_one_at_a_time.release,
    after_in_child=_one_at_a_time.release,
)


def fork() -> int:
    """As `os.fork`, but it leaves the other threads unharmed.

    OpenBLAS ends its own threads at a fork, and a matrix product that is under way then never returns. So the
    GIL is kept until every other Python thread is at rest: none can begin a product without it.
    """
    # Python and JAX warn that the copy may deadlock. The pool sees to that.
    warnings.filterwarnings("ignore", r".*fork\(\)", module=__name__)
    if sys.platform != "linux":
        return os.fork()
    _end_openmp_threads()
    if threading.active_count() == 1:
        return os.fork()
    with _one_at_a_time:
        usual, end = sys.getswitchinterval(), time.monotonic() + _LONGEST_WAIT
        sys.setswitchinterval(_TURN)
        try:
            time.sleep(1e-4)  # A thread that was waiting for the GIL already would not heed the new interval.
            libc = ctypes.PyDLL(None)  # Its calls keep the GIL, unlike Python's own sleeping and reading.
            while _may_be_in_a_product(libc) and time.monotonic() < end:
                libc.usleep(500)
            return os.fork()
        finally:
            sys.setswitchinterval(usual)


def _end_openmp_threads() -> None:
    """GNU's OpenMP would wait for them in the copy. Told first, it starts new ones on both sides."""
    with suppress(OSError):
        mapped = Path("/proc/self/maps").read_bytes().splitlines()
        for file in {os.fsdecode(line.split(maxsplit=5)[-1]) for line in mapped if b"/libgomp" in line}:
            with suppress(OSError, AttributeError):  # The call came with OpenMP 5.
                ctypes.CDLL(file, os.RTLD_NOLOAD).omp_pause_resource_all(_OMP_PAUSE_SOFT)


def _may_be_in_a_product(libc: ctypes.PyDLL) -> bool:
    def status(task: int | None) -> bytes:
        text = ctypes.create_string_buffer(4096)
        file = libc.open(f"/proc/self/task/{task}/status".encode(), os.O_RDONLY)
        libc.read(file, text, len(text) - 1)
        libc.close(file)
        return text.value

    me = threading.get_native_id()
    others = [thread.native_id for thread in threading.enumerate() if thread.native_id != me]
    only_python_threads = b"\nThreads:\t%d\n" % (len(others) + 1) in status(me)
    return not only_python_threads and any(b"\nState:\tR" in status(task) for task in others)
