"""The command line: its commands, and how its process is set up."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from proofs_check.cli import audit, explain, figure, gate, init, probe, prove
from proofs_check.cli.endings import status_of

app = typer.Typer(
    help="Check the mathematics of a paper: prove it, refute it, or simulate it.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(audit.audit)
app.command()(explain.explain)
app.command()(figure.figure)
# A formula may start with a minus sign.
app.command(context_settings={"ignore_unknown_options": True})(prove.prove)
app.command()(gate.gate)
app.command()(probe.probe)
app.command()(init.init)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"proofs-check {version('proofs-check')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def exit_status(arguments: Sequence[str]) -> int:
    """Runs one command."""
    return status_of(lambda: app(list(arguments), prog_name="proofs-check"))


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
