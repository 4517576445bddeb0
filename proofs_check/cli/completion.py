"""The flags that teach a shell to complete the command line."""

from __future__ import annotations

import os
from pathlib import Path

import click

from proofs_check.errors import InputError

PROGRAM = "proofs-check"
#: Under the home folder: the file that each shell reads.
_STARTUP = {"bash": ".bashrc", "zsh": ".zshrc", "fish": f".config/fish/completions/{PROGRAM}.fish"}


def _shell() -> str:
    shell = Path(os.environ.get("SHELL", "")).name
    if shell not in _STARTUP:
        raise InputError(f"completion is for bash, zsh and fish, and the variable SHELL names `{shell}`")
    return shell


def _script(command: click.Command, shell: str) -> str:
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    start = "(( $+functions[compdef] )) || { autoload -Uz compinit; compinit; }\n" * (shell == "zsh")
    return start + completer(command, {}, PROGRAM, "_PROOFS_CHECK_COMPLETE").source()


def _show(context: click.Context, parameter: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        print(_script(context.command, _shell()))
        context.exit()


def _install(context: click.Context, parameter: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        shell = _shell()
        script, file = _script(context.command, shell), Path.home() / _STARTUP[shell]
        file.parent.mkdir(parents=True, exist_ok=True)
        if not (file.exists() and script.encode() in file.read_bytes()):
            with file.open("a", encoding="utf-8") as startup:
                startup.write(f"\n{script}\n")
        print(f"Completion is in {file}, and works from the next shell on.")
        context.exit()


install = click.option(
    "--install-completion",
    is_flag=True,
    expose_value=False,
    callback=_install,
    help="Install completion for your shell.",
)
show = click.option(
    "--show-completion", is_flag=True, expose_value=False, callback=_show, help="Only print its script."
)
