"""Checking again whenever a source is saved.

Files are polled. That needs no thread, which the forked workers would lack, and it sees the same whether an
editor writes in place or renames, on a mounted or a shared folder too.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from proofs_check.cli.endings import status_of
from proofs_check.errors import InputError
from proofs_check.reports.terminal import complain
from proofs_check.running.cache import checker_digest
from proofs_check.running.project import project
from proofs_check.running.targets.folders import import_root
from proofs_check.running.workers.limits import die_with

_SOURCES = (
    *(".tex", ".sty", ".cls", ".def", ".cfg", ".clo", ".ltx", ".inc", ".tikz", ".checks"),
    *(".py", "pyproject.toml"),
)
_MOST_ENTRIES = 20_000
#: Seconds between looks, and for a run to end after it was told to.
_PAUSE, _GRACE = 0.15, 2.0

_Stamps = dict[str, tuple[int, ...]]


class SourceFiles:
    """All that the target might read, since a broken file tells nothing of what it includes."""

    def __init__(self, target: str | None, main: str | None, outputs: Collection[Path]) -> None:
        here = project(target)
        path = (
            Path(target) if target else here.root / here.target if here.target else Path() if main else None
        )
        if path is None or not path.exists():
            raise InputError(
                "--watch needs a file or a folder" + f", and `{target}` is neither" * bool(target)
            )
        path = Path(os.path.abspath(path))
        self._files = [str(path), str(here.root / "pyproject.toml")] if path.is_file() else []
        self._folders = [path if path.is_dir() else path.parent]
        if path.is_dir() or path.suffix == ".py":
            # Python files may import from these.
            self._folders += [import_root(path), here.root, project().root]
        self._outputs = {os.path.abspath(output) for output in outputs}
        self._pause = _PAUSE

    def stamps(self) -> _Stamps:
        found: _Stamps = {}
        start = time.process_time()
        for file in (*self._files, *self._sources()):
            with suppress(OSError):
                status = os.stat(file)
                found[file] = status.st_ino, status.st_size, status.st_mtime_ns
        # Looking takes no more than a twentieth of a core.
        self._pause = max(_PAUSE, 20 * (time.process_time() - start))
        return found

    def after_a_pause(self) -> _Stamps:
        time.sleep(self._pause)
        return self.stamps()

    def _sources(self) -> Iterator[str]:
        """The nearest first, in case the folder is a whole home."""
        waiting, seen, room = deque(map(str, self._folders)), set(), _MOST_ENTRIES
        while waiting and room > 0:
            if (folder := waiting.popleft()) in seen or os.path.exists(f"{folder}/pyvenv.cfg"):
                continue
            seen.add(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    room -= 1
                    if (
                        entry.name.startswith((".", "__pycache__", "node_modules"))
                        or entry.path in self._outputs
                    ):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    elif entry.name.lower().endswith(_SOURCES):
                        yield entry.path


def watch(check: Callable[[], None], sources: SourceFiles) -> None:
    """Until it is interrupted. Each run is a process: a further save ends it, and it leaves no state."""
    # What is loaded here, no run loads again.
    for module in ("manuscript", "running.context.examination", "running.examine", "reports.manuscript"):
        import_module(f"proofs_check.{module}")
    checker_digest()
    stamps = sources.stamps()
    while True:
        # Cleared, so that the screen holds one report.
        print("\x1b[H\x1b[2J" * sys.stdout.isatty(), end="", flush=True)
        complain("Checking...")
        with _running(check) as run:
            is_over = False
            while (now := sources.after_a_pause()) == stamps:
                if run.exitcode == -signal.SIGPIPE:
                    return
                if run.exitcode is not None and not is_over:
                    is_over = True
                    stopped = (
                        f"The check was killed ({signal.strsignal(-run.exitcode)}). "
                        if run.exitcode < 0
                        else ""
                    )
                    complain(f"{stopped}Watching for changes. Ctrl-C ends it.")
        # An editor may save in several steps, or save several files.
        while (stamps := sources.after_a_pause()) != now:
            now = stamps


@contextmanager
def _running(check: Callable[[], None]) -> Iterator[multiprocessing.process.BaseProcess]:
    parent = os.getpid()

    def alone() -> None:
        die_with(parent)
        # Ctrl-C reaches both processes, and only the parent acts on it.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        status = status_of(check)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.exit(status)

    run = multiprocessing.get_context("fork").Process(target=alone)
    run.start()
    try:
        yield run
    finally:
        run.terminate()
        run.join(_GRACE)
        run.kill()
        run.join()
        run.close()
