"""Reused worker processes, under limits on processor time, waiting time and memory."""

from __future__ import annotations

import ctypes
import faulthandler
import multiprocessing
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pebble

from proofs_check.errors import InputError, InternalError

#: Bytes that a worker may map beyond what it inherits.
MEMORY = 4 << 30
_PR_SET_PDEATHSIG = 1
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

# Pebble's threads poll at this interval, which would otherwise add 0.1 s to every run.
pebble.CONSTS.sleep_unit = 0.01

_job: Callable[[Any], Any]


@dataclass(frozen=True)
class Lost:
    """A job that gave no answer."""

    reason: str
    timed_out: bool = False


def processor_limit(timeout: float) -> float:
    """Provers stop at `timeout` by themselves; this is for a call that never looks at the clock."""
    return 1.25 * timeout + 1


def waiting_limit(timeout: float) -> float:
    """For code that sleeps or deadlocks. It is wide, so that a busy machine does not reach it."""
    return 10 * processor_limit(timeout) + 10


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_workers(
    function: Callable[[_Key], _Value], keys: Sequence[_Key], *, timeout: float, jobs: int | None = None
) -> Generator[tuple[_Key, _Value | Lost | InputError | InternalError], None, None]:
    """Each key with its outcome, as they finish. Closing the generator kills the workers.

    Workers are forked, so only keys and values are pickled: `function` may hold anything.
    """
    if not keys:
        return
    pool = pebble.ProcessPool(
        max_workers=min(jobs or available_cores(), len(keys)),
        initializer=_start,
        initargs=(function, os.getpid()),
        context=multiprocessing.get_context("fork"),  # type: ignore[arg-type, unused-ignore]
    )
    try:
        futures: dict[Future[Any], _Key] = {
            pool.schedule(_work, (key, timeout), timeout=waiting_limit(timeout)): key for key in keys
        }
        for future in as_completed(futures):
            yield futures[future], _outcome(future, timeout)
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()


def _outcome(future: Future[Any], timeout: float) -> Any:
    try:
        return future.result()
    except TimeoutError:
        return Lost(f"it was stopped after waiting {waiting_limit(timeout):g} s", timed_out=True)
    except pebble.ProcessExpired as error:
        if error.exitcode == -signal.SIGPROF:
            return Lost(f"it ran past the time limit of {timeout:g} s and was stopped", timed_out=True)
        cause = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit status {error.exitcode}"
        return Lost(f"its worker died ({cause}), perhaps for lack of memory")


def _work(key: object, timeout: float) -> object:
    # The default action of SIGPROF ends the process, even in the middle of a C call.
    signal.setitimer(signal.ITIMER_PROF, processor_limit(timeout))
    try:
        return _job(key)
    except (InputError, InternalError) as error:
        return error
    except MemoryError:
        return Lost(f"it needs more than {MEMORY >> 30} GiB of memory")
    except (Exception, SystemExit) as error:
        return Lost(f"the check failed with {type(error).__name__}: {error}"[:400])
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _start(function: Callable[[Any], Any], parent: int) -> None:
    global _job
    _job = function
    for number in (signal.SIGPROF, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    _die_with(parent)
    _limit_memory()
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
    # Standard output is for results, whatever an experiment or a dying library prints.
    os.dup2(2, 1)
    sys.stdout = sys.stderr


def _die_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
    else:
        threading.Thread(target=watch, daemon=True).start()


def _limit_memory() -> None:
    # Only Linux has this file, and only Linux enforces the limit. A lower limit already in force stays.
    with suppress(OSError):
        wanted = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > wanted:
            resource.setrlimit(resource.RLIMIT_AS, (wanted, hard))
