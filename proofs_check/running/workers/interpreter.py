"""Running jobs in a new interpreter, where libraries start their threads afresh.

It is the child of an ordinary worker, whose limits it inherits. That worker passes jobs and outcomes on, and
keeps for it the objects that cannot be pickled.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple

from proofs_check.running.workers import stand_ins
from proofs_check.running.workers.limits import Unmoved
from proofs_check.running.workers.parcel import pack, unpack
from proofs_check.running.workers.process import become_worker, pickled

_START = f"import sys; sys.path[:] = sys.argv[3:]; import {__name__} as it; it.main(*map(int, sys.argv[1:3]))"


class _Request(NamedTuple):
    place: int
    operation: bytes


class Interpreter:
    """Made in the caller, whose threads pickling may need, and called in a worker."""

    def __init__(self, answer: Callable[[int], object]) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        try:
            self._parcel, self._kept = pack(answer)
        except Exception as error:
            self._parcel, self._obstacle = b"", Unmoved.by(error)

    def __call__(self, number: int) -> object:
        if not self._parcel:
            return self._obstacle
        with suppress(EOFError, OSError):
            if self._child is None or self._child.poll() is not None:
                self._start()
            self._line.send(number)
            while isinstance(message := self._line.recv(), _Request):
                self._line.send_bytes(stand_ins.perform(self._kept[message.place], message.operation))
            return message
        if self._child is None:
            return Unmoved("Python could not be started")
        # The pool learns how the interpreter ended from this process's own end.
        if (status := self._child.wait()) < 0:
            signal.raise_signal(-status)
        os._exit(status)

    def _start(self) -> None:
        self._line, theirs = Pipe()
        with theirs:
            arguments = map(str, (theirs.fileno(), os.getpid(), *sys.path, Path(__file__).parents[3]))
            self._child = subprocess.Popen(
                [sys.executable, "-c", _START, *arguments], pass_fds=[theirs.fileno()]
            )
        self._line.send_bytes(self._parcel)


def main(descriptor: int, parent: int) -> None:
    """The new interpreter's program."""
    become_worker(parent)
    os.set_inheritable(descriptor, False)
    with suppress(EOFError, OSError):
        _serve(Connection(descriptor))
    os._exit(1)


def _serve(line: Connection) -> None:
    turn, me = threading.Lock(), os.getpid()
    parcel, number = line.recv_bytes(), line.recv()

    def ask(place: int, operation: bytes) -> bytes:
        if os.getpid() != me:
            raise RuntimeError("an object that cannot be pickled is out of reach of this process")
        with turn:
            line.send(_Request(place, operation))
            return line.recv_bytes()

    stand_ins.connect(ask)
    try:
        answer = unpack(parcel)
    except Exception as error:
        answer = Unmoved.by(error)
    while True:
        outcome = answer if isinstance(answer, Unmoved) else answer(number)
        if os.getpid() != me:
            return  # The job forked, and its copy has come back here too.
        with turn:
            line.send_bytes(pickled(outcome))
            number = line.recv()
