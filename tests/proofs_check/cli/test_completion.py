import os
import shlex
import shutil
import subprocess
import sys

import pytest

from proofs_check.cli import exit_status

#: What each shell is given after the script, to complete `proofs-check audit o`.
ASKING = {
    "bash": "COMP_WORDS=(proofs-check audit o); COMP_CWORD=2; _proofs_check_completion proofs-check; "
    'echo "${COMPREPLY[@]}"',
    "fish": "complete --do-complete 'proofs-check audit o'",
}


@pytest.fixture
def answer(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours.tex").touch()

    def answer(instruction, **variables):
        with monkeypatch.context() as patch:
            for name, value in {"_PROOFS_CHECK_COMPLETE": instruction, **variables}.items():
                patch.setenv(name, value)
            assert exit_status([]) == 0
        return capsys.readouterr().out

    return answer


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("au", ["audit"]),
        ("audit --wa", ["--watch"]),
        ("gate --format s", ["sarif"]),
        ("explain theorem6 rot", ["rotation-invariance"]),
        # These are left to the shell, which knows how to quote files and enter folders.
        ("audit ou", []),
        ("audit --html o", []),
    ],
)
def test_what_is_offered(answer, line, offers):
    words = {"COMP_WORDS": f"proofs-check {line}", "COMP_CWORD": str(len(line.split()))}
    assert answer("complete_bash", **words).split() == offers
    for_zsh = answer("complete_zsh", _TYPER_COMPLETE_ARGS=words["COMP_WORDS"])
    assert (f'"{offers[0]}"' if offers else "_files") in for_zsh


@pytest.mark.parametrize("shell", ASKING)
def test_a_shell_offers_audits_with_files_and_loads_no_checker(answer, tmp_path, shell):
    if not (shutil.which(shell) or os.environ.get("CI")):
        pytest.skip(f"{shell} is not installed")
    command = tmp_path / "proofs-check"
    command.write_text(
        f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -X importtime -m proofs_check 2> imports\n"
    )
    command.chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    script = f"{answer(f'source_{shell}')}\n{ASKING[shell]}"
    ran = subprocess.run([shell, "-c", script], env=os.environ | variables, capture_output=True, text=True)
    assert ran.stdout.split() == ["online-learning", "optimisation-and-bandits", "ours.tex"]
    imports = (tmp_path / "imports").read_text()
    assert "proofs_check.cli" in imports
    assert "proofs_check.claims" not in imports
