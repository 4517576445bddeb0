"""What a worker may use, and how it is held to that."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proofs_check.errors import InputError, InternalError

#: Bytes that a worker may map beyond what it inherits.
MEMORY = 4 << 30
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Lost:
    """A job that gave no answer."""

    reason: str
    timed_out: bool = False


class Immovable(BaseException):
    """A job cannot do its work in a new interpreter. It is no Exception, lest the author's code carry on."""


def processor_limit(timeout: float) -> float:
    """Provers stop at `timeout` by themselves; this is for a call that never looks at the clock."""
    return 1.25 * timeout + 1


def waiting_limit(timeout: float) -> float:
    """For code that sleeps or deadlocks. It is wide, so that a busy machine does not reach it."""
    return 10 * processor_limit(timeout) + 10


def outcome_of(job: Callable[[int], object], seconds: float, number: int) -> object:
    """What the job returns or raises. After so many processor seconds, the process ends instead."""
    # The default action of SIGPROF ends the process, even in the middle of a C call.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return job(number)
    except (InputError, InternalError) as error:
        return error
    except BaseException as error:
        return lost_to(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def lost_to(error: BaseException) -> Lost:
    if isinstance(error, MemoryError):
        return Lost(f"it needs more than {MEMORY >> 30} GiB of memory")
    if isinstance(error, Immovable):
        cause = "it needs threads that a fork lacks, and cannot be moved to a new interpreter"
        return Lost(f"{cause}: {error}"[:400])
    return Lost(f"the check failed with {type(error).__name__}: {error}"[:400])


def limit_memory() -> None:
    # Only Linux has this file, and only Linux enforces the limit. A lower limit already in force stays.
    with suppress(OSError):
        wanted = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > wanted:
            resource.setrlimit(resource.RLIMIT_AS, (wanted, hard))


def die_with(parent: int) -> None:
    """This process ends when `parent` does, and the copies that it forks end when it does."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
    else:
        _watch(parent)
    me = os.getpid()
    # Linux's signal would come as soon as the thread that forked has ended.
    os.register_at_fork(after_in_child=lambda: _watch(me) if os.getppid() == me else None)


def _watch(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
