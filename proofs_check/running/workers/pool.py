"""Reused worker processes, under limits on processor time, waiting time and memory.

A worker is a fork, which is quick and holds all that the caller does, but none of the caller's other threads.
A job that fails for want of them, as one that uses JAX does, begins again in a new interpreter.
"""

from __future__ import annotations

import os
import signal
import socket
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from multiprocessing.connection import wait
from typing import Any, TypeVar

from proofs_check.errors import InputError, InternalError
from proofs_check.running.workers.limits import MEMORY, Lost, outcome_of, processor_limit, waiting_limit
from proofs_check.running.workers.process import Worker, serve

__all__ = ["MEMORY", "Lost", "available_cores", "in_workers", "processor_limit", "waiting_limit"]

#: Seconds between looks at a silent worker. Its socket cannot tell of its death, since others hold it open.
_TICK = 0.05
#: Seconds without any work, after which a fork that lacks threads is taken to wait for one.
_STALL = 1.0
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_workers(
    function: Callable[[_Key], _Value],
    keys: Sequence[_Key],
    *,
    timeout: float,
    jobs: int | None = None,
    failed: Callable[[_Value], bool] = lambda value: False,
) -> Generator[tuple[_Key, _Value | Lost | InputError | InternalError], None, None]:
    """Each key with its outcome, as they finish. Closing the generator kills the workers.

    Values are pickled, but `function` and the keys may hold anything. `failed` tells a value which says that
    the code could not run, as some libraries refuse to in a fork.
    """
    pool = _Pool(lambda number: function(keys[number]), len(keys), timeout, jobs or available_cores(), failed)
    try:
        while pool.waiting or pool.busy:
            for number, outcome in pool.advance():
                yield keys[number], outcome
    finally:
        pool.close()


@dataclass
class _Job:
    number: int
    #: It is to run in a new interpreter, and there is only one such try.
    moved: bool = False
    #: What came of it in a fork, if that was more than a stall.
    first: object = None
    #: Its worker was started for it.
    founder: bool = False
    deadline: float = 0.0
    next_look: float = 0.0


class _Pool:
    def __init__(
        self,
        job: Callable[[int], object],
        count: int,
        timeout: float,
        size: int,
        failed: Callable[[Any], bool],
    ) -> None:
        self.waiting = deque(map(_Job, range(count)))
        self.busy: dict[Worker, _Job] = {}
        self._idle: list[Worker] = []
        self._answer = partial(outcome_of, job, processor_limit(timeout))
        self._in_fork = partial(serve, self._answer)
        self._timeout, self._size, self._failed = timeout, size, failed
        self._finished: list[tuple[int, Any]] = []

    @cached_property
    def _in_interpreter(self) -> Callable[[socket.socket], None]:
        # Few runs come this far, and the others need not load cloudpickle.
        from proofs_check.running.workers.interpreter import serving_afresh

        return serving_afresh(self._answer)

    def advance(self) -> list[tuple[int, Any]]:
        """Waits briefly, and gives the outcomes that have become known."""
        self._assign()
        wait([worker.fileno() for worker in self.busy], _TICK)
        for worker, job in list(self.busy.items()):
            self._look_at(worker, job)
        self._assign()
        finished, self._finished = self._finished, []
        return finished

    def close(self) -> None:
        for worker in [*self.busy, *self._idle]:
            worker.close()

    def _assign(self) -> None:
        while self.waiting and len(self.busy) < self._size:
            job = self.waiting.popleft()
            task = self._in_interpreter if job.moved else self._in_fork
            worker = next((worker for worker in self._idle if worker.task is task), None)
            job.founder = worker is None
            if worker:
                self._idle.remove(worker)
            self.busy[worker := worker or Worker(task)] = job
            worker.give(job.number)
            job.deadline = time.monotonic() + waiting_limit(self._timeout)
            job.next_look = time.monotonic() + _TICK

    def _look_at(self, worker: Worker, job: _Job) -> None:
        # In this order, so that all that a dead worker sent has been read.
        status, heard, now = worker.exit_status(), worker.listen(), time.monotonic()
        suspect = worker.lacks_threads and not job.moved
        if worker.has_answered():
            del self.busy[worker]
            self._idle.append(worker)
            self._answered(job, worker.take_answer(), suspect)
        elif status is not None:
            # A worker that died between jobs costs none. One that dies as it starts does, or none might end.
            blameless = not (job.founder or worker.has_taken())
            self._dismiss(worker)
            if blameless:
                self.waiting.appendleft(job)
            else:
                self._died(job, status, suspect)
        elif now > job.deadline and not heard:
            self._dismiss(worker)
            reason = f"it was stopped after waiting {waiting_limit(self._timeout):g} s"
            self._finished.append((job.number, Lost(reason, timed_out=True)))
        elif suspect and now > job.next_look:
            job.next_look = now + _STALL
            if worker.is_stalled() and not heard:
                self._dismiss(worker)
                self._move(job)

    def _answered(self, job: _Job, outcome: object, suspect: bool) -> None:
        if job.first is not None and isinstance(outcome, Lost) and not outcome.timed_out:
            self._finished.append((job.number, job.first))
        elif suspect and not isinstance(outcome, Lost | InputError | InternalError) and self._failed(outcome):
            self._move(job, outcome)
        else:
            self._finished.append((job.number, outcome))

    def _died(self, job: _Job, status: int, suspect: bool) -> None:
        if status == -signal.SIGPROF:
            lost = Lost(f"it ran past the time limit of {self._timeout:g} s and was stopped", timed_out=True)
        else:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            lost = Lost(f"its worker died ({cause}), perhaps for lack of memory")
        # Numba and macOS's frameworks end a fork with a signal.
        if suspect and status < 0 and -status not in (signal.SIGPROF, signal.SIGKILL):
            self._move(job, lost)
        else:
            self._finished.append((job.number, lost))

    def _move(self, job: _Job, first: object = None) -> None:
        self.waiting.append(_Job(job.number, moved=True, first=first))

    def _dismiss(self, worker: Worker) -> None:
        worker.close()
        del self.busy[worker]
