"""Turning a worker into a new interpreter, where libraries start their threads afresh."""

from __future__ import annotations

import os
import socket
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from proofs_check.running.workers.limits import Immovable, lost_to
from proofs_check.running.workers.parcel import pack, unpack
from proofs_check.running.workers.process import become_worker, serve

_START = f"import sys; sys.path[:] = sys.argv[4:]; import {__name__} as it; it.main(*map(int, sys.argv[1:4]))"


def serving_afresh(answer: Callable[[int], object]) -> Callable[[socket.socket], None]:
    """What a worker is to do. The packing is done here in the caller, whose threads it may need."""
    try:
        return partial(_restart, pack(answer))
    except Exception as error:
        return partial(serve, _refusal(error))


def _restart(parcel: bytes, line: socket.socket) -> None:
    with tempfile.TemporaryFile() as file:
        file.write(parcel)
        file.seek(0)
        for descriptor in (line.fileno(), file.fileno()):
            os.set_inheritable(descriptor, True)
        arguments = line.fileno(), file.fileno(), os.getppid(), *sys.path, Path(__file__).parents[3]
        os.execv(sys.executable, [sys.executable, "-c", _START, *map(str, arguments)])


def main(line: int, parcel: int, parent: int) -> None:
    """The new interpreter's program."""
    become_worker(parent)
    os.set_inheritable(line, False)
    try:
        with open(parcel, "rb") as file:
            answer = unpack(file.read())
    except (Exception, Immovable) as error:
        answer = _refusal(error)
    try:
        serve(answer, socket.socket(fileno=line))
    finally:
        os._exit(1)


def _refusal(error: BaseException) -> Callable[[int], object]:
    lost = lost_to(Immovable(f"{type(error).__name__}: {error}"))
    return lambda number: lost
