"""Follows the pages that build a project as a reader would: writes their files and runs their commands."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import proofs_check.simulation.campaign  # noqa: F401  (once here, and not again in every worker)
from proofs_check.cli import exit_status

NOTES = Path(__file__).parents[4] / "notes"
BLOCK = re.compile(r"^```(?:(?:python|latex) (write|append)=(\S+)|console)\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [
        "tutorial.md",
        "gate.md",
        "probe.md",
        "command-line.md",
        "manuscripts.md",
        "annotations.md",
        "sympy.md",
        "../README.md",
    ],
)
def test_the_commands_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    def output_of(program, *arguments):
        if program == "cd":
            monkeypatch.chdir(*arguments)
            return ""
        if program == "proofs-check":
            assert exit_status(arguments) in (0, 1), capsys.readouterr().err
            return capsys.readouterr().out
        start = [sys.executable, "-m", "pytest"] if program == "pytest" else [program]
        return subprocess.run([*start, *arguments], capture_output=True, text=True, check=True).stdout

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:xdist")
    blocks = BLOCK.findall((NOTES / page).read_text(encoding="utf-8"))
    assert blocks
    for mode, file, content in blocks:
        if file:
            with open(file, mode[0], encoding="utf-8") as opened:
                opened.write(content)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", content, re.M):
            printed = output_of(*shlex.split(command))
            # A line of dots may also stand for no line at all.
            expected = re.sub(r"^\.\.\.\n", "...", shown, flags=re.M)
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
