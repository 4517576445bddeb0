"""One worker: a forked process on a socket of its own, which shares no lock or queue with any other."""

from __future__ import annotations

import ctypes
import faulthandler
import gc
import multiprocessing
import multiprocessing.util
import os
import pickle
import resource
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from proofs_check.running.workers.limits import die_with, limit_memory, lost_to

#: Bytes in a job's number, and in the length that precedes an answer.
_WORD = 8
_STOPS = (signal.SIGINT, signal.SIGTERM)
_OMP_PAUSE_SOFT = 1


class Worker:
    """Runs `task`, which is to `serve` the socket that it gets. No method waits for it, but `close`."""

    def __init__(self, task: Callable[[socket.socket], None]) -> None:
        self.task = task
        # Its end stays open here too, so that writing to a dead worker raises no SIGPIPE.
        self._ours, self._theirs = socket.socketpair()
        self._ours.setblocking(False)
        self._theirs.setblocking(True)
        self._received = bytearray()
        self._spent = -1.0
        self._status: int | None = None
        parent, threads = os.getpid(), threading.active_count()
        # The copy must not run the caller's handlers, nor ever return to the caller's code.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        try:
            self._pid = _fork()
            if not self._pid:
                _leave(parent)
                task(self._theirs)
        except BaseException:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            raise
        finally:
            if os.getpid() != parent:
                os._exit(1)
        try:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            #: The caller has threads that the copy lacks. OpenBLAS has just ended its own: they do not count.
            self.lacks_threads: bool = threads > 1 or psutil.Process().num_threads() > 1
        except BaseException:  # such as a Ctrl-C that was held back
            self.close()
            raise

    def fileno(self) -> int:
        return self._ours.fileno()

    def give(self, number: int) -> None:
        self._ours.send(number.to_bytes(_WORD))

    def has_taken(self) -> bool:
        """Whether it has read the number that it was given last."""
        try:
            return not self._theirs.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return True

    def listen(self) -> bool:
        """Reads what has been sent, and says whether there was anything."""
        before = len(self._received)
        with suppress(BlockingIOError):
            while piece := self._ours.recv(1 << 16):
                self._received += piece
        return len(self._received) > before

    def has_answered(self) -> bool:
        return len(self._received) == _WORD + int.from_bytes(self._received[:_WORD])

    def take_answer(self) -> Any:
        message, self._received = self._received, bytearray()
        try:
            return pickle.loads(message[_WORD:])
        except Exception as error:
            return lost_to(error)

    def exit_status(self) -> int | None:
        """Negative for a signal, and None while it lives."""
        if self._status is None:
            try:
                ended, status = os.waitpid(self._pid, os.WNOHANG)
                self._status = os.waitstatus_to_exitcode(status) if ended else None
            except ChildProcessError:  # The caller ignores SIGCHLD, or collects all its children itself.
                self._status = -signal.SIGKILL
        return self._status

    def is_stalled(self) -> bool:
        """Whether it waits for a lock, and none of its processes has run since the last call."""
        with suppress(psutil.Error):
            worker = psutil.Process(self._pid)
            family = [worker, *worker.children(recursive=True)]
            before, self._spent = self._spent, sum(sum(member.cpu_times()[:4]) for member in family)
            return self._spent == before and worker.status() == psutil.STATUS_SLEEPING and self._on_a_lock()
        return False

    def _on_a_lock(self) -> bool:
        """Unless Linux says that it waits for something else, such as a clock or a pipe."""
        with suppress(OSError):
            place = Path(f"/proc/{self._pid}/wchan").read_text()
            return "futex" in place or place in ("", "0")
        return True

    def close(self) -> None:
        """Kills it, and all that it started."""
        with suppress(ProcessLookupError, ChildProcessError):
            if self._status is None:
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)
        self._ours.close()
        self._theirs.close()


def _fork() -> int:
    # Python and JAX warn that the copy may deadlock. The pool sees to that.
    warnings.filterwarnings("ignore", r".*fork\(\)", module=__name__)
    # GNU's OpenMP, as in PyTorch, would wait for its threads in the copy. Told first, it starts new ones.
    with suppress(OSError):
        mapped = Path("/proc/self/maps").read_bytes().splitlines()
        for file in {os.fsdecode(line.split(maxsplit=5)[-1]) for line in mapped if b"/libgomp" in line}:
            with suppress(OSError, AttributeError):  # The call came with OpenMP 5.
                ctypes.CDLL(file, os.RTLD_NOLOAD).omp_pause_resource_all(_OMP_PAUSE_SOFT)
    return os.fork()


def become_worker(parent: int) -> None:
    die_with(parent)
    # Terms and their caches are many and long-lived, and walking them would take a tenth of the time.
    gc.set_threshold(50_000, 20, 20)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
    sys.stdout = sys.stderr
    # A job may start processes of its own, even if the caller is a pool's worker, which may not.
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method("fork", force=True)


def _leave(parent: int) -> None:
    """Makes a fresh copy of the caller into a worker."""
    # The finalizers of the caller's garbage could delete its files, or wait for its threads.
    gc.freeze()
    os.setpgid(0, 0)
    for number in (signal.SIGPROF, signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    # Ctrl-C is the caller's to act on, and printing from outside the terminal's group must not stop a job.
    for number in (signal.SIGINT, signal.SIGTTOU):
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, (*_STOPS, signal.SIGPROF))
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    limit_memory()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Standard output is for results, whatever an experiment or a dying library prints.
    os.dup2(2, 1)
    # As in a process of multiprocessing's own: its queues and proxies let go of the caller's connections.
    multiprocessing.util._run_after_forkers()  # type: ignore[attr-defined]
    become_worker(parent)


def serve(answer: Callable[[int], object], line: socket.socket) -> None:
    """Replies to each number with `answer(number)`."""
    me = os.getpid()
    while number := line.recv(_WORD, socket.MSG_WAITALL):
        outcome = answer(int.from_bytes(number))
        if os.getpid() != me:
            return  # The job forked, and its copy has come back here too.
        try:
            message = pickle.dumps(outcome)
        except Exception as error:
            message = pickle.dumps(lost_to(error))
        line.sendall(len(message).to_bytes(_WORD) + message)
