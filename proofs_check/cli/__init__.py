"""The command line: its commands, and how its process is set up."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

import click

from proofs_check.cli import audit, completion, explain, figure, gate, init, probe, prove
from proofs_check.cli.endings import status_of


@click.group(
    commands=[audit.audit, explain.explain, figure.figure, gate.gate, init.init, probe.probe, prove.prove]
)
@click.version_option(
    package_name="proofs-check", message="%(package)s %(version)s", help="Show the version."
)
@completion.install
@completion.show
def app() -> None:
    """Check the mathematics of a paper: prove it, refute it, or simulate it."""


def _run(arguments: Sequence[str]) -> None:
    """Left to itself, click would end an interrupted run with the status of a finding."""
    try:
        app(list(arguments), prog_name=completion.PROGRAM, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        raise SystemExit(error.exit_code) from None
    except click.Abort as error:
        raise error.__cause__ or KeyboardInterrupt from None


def exit_status(arguments: Sequence[str]) -> int:
    """Runs one command."""
    return status_of(lambda: _run(arguments))


def main() -> None:
    # Claims run side by side already, and idle BLAS threads would be charged to their budgets.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Like any filter, end quietly when the reader has gone.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Most of a short run is loading modules, and the collector would walk them often, and again at the end.
    gc.set_threshold(50_000, 20, 20)
    status = exit_status(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
