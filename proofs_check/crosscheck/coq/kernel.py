"""Running Coq: one process for many lemmas, each under a limit on processor time."""

from __future__ import annotations

import os
import re
import resource
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event
from typing import NamedTuple

from proofs_check.running.workers.pool import MEMORY, waiting_limit

INSTALL = (
    "install Coq with Interval and Coquelicot"
    " (on Debian: apt install coq libcoq-interval libcoq-coquelicot coinor-csdp)"
)
PREAMBLE = """From ProofsCheck Require Import Laws Evaluation.
Open Scope R_scope.
Unset Lia Cache.
Unset Nra Cache.
"""
# Processor seconds for what is no lemma's fault: compiling or loading the library.
_CHORE = 300.0
_GRACE = 10.0


class CoqUnavailable(Exception):
    """Coq cannot be run, or cannot use the library."""


class _Died(Exception):
    pass


class Programs(NamedTuple):
    compiler: tuple[str, ...]
    shell: tuple[str, ...]


def programs() -> Programs:
    """Coq is called Rocq from version 9 on, and its old commands are then optional."""
    for found in (Programs(("coqc",), ("coqtop",)), Programs(("rocq", "compile"), ("rocq", "repl"))):
        if all(shutil.which(command[0]) for command in found):
            return found
    raise CoqUnavailable(f"neither coqc nor rocq was found; {INSTALL}")


def compile_library(folder: Path, module: str) -> None:
    command = [*programs().compiler, "-q", "-noglob", "-Q", ".", "ProofsCheck", f"{module}.v"]
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=waiting_limit(_CHORE),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CoqUnavailable(f"{command[0]} failed: {error}") from None
    if done.returncode:
        raise CoqUnavailable(f"Coq could not compile {module}.v ({_complaint(done.stderr)}); {INSTALL}")


def _complaint(output: str) -> str:
    return (
        " ".join(re.split("(?:Coq|Rocq) <", output.partition("Error:")[2])[0].split())[:200] or "no message"
    )


def check(
    library: Path, sources: Mapping[str, str], *, timeout: float, stop: Event | None = None
) -> dict[str, str]:
    """For each lemma, by its name: "" if Coq accepted it or else why not."""
    verdicts: dict[str, str] = {}
    while waiting := [name for name in sources if name not in verdicts]:
        # After a crash, a new process needs the accepted lemmas that later ones use.
        for name in reversed([name for name, complaint in verdicts.items() if not complaint]):
            if any(re.search(rf"\b{name}\b", sources[later]) for later in waiting):
                waiting.insert(0, name)
        with tempfile.TemporaryDirectory() as scratch, _CoqSession(library, Path(scratch), stop) as session:
            try:
                for name in waiting:
                    verdicts[name] = session.prove(name, sources[name], timeout)
            except _Died:
                verdicts[name] = "Coq crashed on it, or ran out of time or memory"
    return verdicts


def _processor_time(pid: int | str) -> float:
    """Of a process and those below it, such as CSDP. Raises OSError where the system does not tell."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    with suppress(OSError):
        seconds += sum(map(_processor_time, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return seconds


class _CoqSession:
    def __init__(self, library: Path, scratch: Path, stop: Event | None) -> None:
        self._scratch, self._marks, self._stop = scratch, count(), stop
        self._process = subprocess.Popen(
            [*programs().shell, "-q", "-quiet", "-w", "-all", "-Q", str(library.resolve()), "ProofsCheck"],
            cwd=scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        with suppress(AttributeError, OSError, ValueError):
            resource.prlimit(self._process.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))

    def __enter__(self) -> _CoqSession:
        output = "Error: it crashed"
        try:
            with suppress(_Died):
                output = self._ask(PREAMBLE + "Set Printing Width 100000.", _CHORE)
            if "Error:" in output:
                raise CoqUnavailable(f"Coq could not load the library ({_complaint(output)})")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        with self._process:
            self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def prove(self, name: str, source: str, seconds: float) -> str:
        """A file that fails to load leaves no trace."""
        (self._scratch / "lemma.v").write_text(source, encoding="utf-8", errors="replace")
        output = self._ask('Load "./lemma.v".', seconds)
        if "User interrupt" in output:
            return f"Coq needed more than {seconds:g} s"
        if "Error:" in output:
            return f"Coq rejected the script: {_complaint(output)}"
        # `Inspect` puts stars before what has no proof. `Print Assumptions` takes minutes on Interval.
        newest = self._ask("Inspect 1.", _CHORE)
        return "" if f"{name} :" in newest and "*** [" not in newest else "it is admitted, or missing"

    def _clock(self) -> float:
        try:
            return _processor_time(self._process.pid)
        except OSError:
            return time.monotonic()

    def _ask(self, commands: str, seconds: float) -> str:
        """Coq's answer. When the time is up it is interrupted, and if that does not help, given up."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        mark, output = f"mark'{next(self._marks)}'", b""
        start, deadline, interrupted = (
            self._clock(),
            time.monotonic() + waiting_limit(seconds),
            False,
        )
        with suppress(BrokenPipeError):
            stdin.write(f"{commands}\nLocate {mark}.\n".encode())
        while mark.encode() not in output:
            if self._stop and self._stop.is_set():
                raise CoqUnavailable("the run was stopped")
            if select.select([stdout], [], [], 0.1)[0]:
                if not (more := os.read(stdout.fileno(), 1 << 16)):
                    raise _Died
                output += more
            elif self._clock() > start + seconds or time.monotonic() > deadline:
                if interrupted:
                    raise _Died
                self._signal(signal.SIGINT)
                seconds, deadline, interrupted = seconds + _GRACE, deadline + waiting_limit(_GRACE), True
        return output.decode(errors="replace")
