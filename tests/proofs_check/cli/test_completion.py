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
    last = line.split()[-1]
    assert answer("bash_complete", **words).split() == ([f"plain,{it}" for it in offers] or [f"file,{last}"])
    assert answer("zsh_complete", **words).split()[:2] == (["plain", *offers] if offers else ["file", last])


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_script_is_installed_once_after_what_was_there(tmp_path, monkeypatch, capsys, shell):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    file = tmp_path / (".config/fish/completions/proofs-check.fish" if shell == "fish" else f".{shell}rc")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    assert exit_status(["--show-completion"]) == 0
    script = capsys.readouterr().out
    assert f"_PROOFS_CHECK_COMPLETE={shell}_complete" in script
    assert [exit_status(["--install-completion"]) for _ in range(2)] == [0, 0]
    assert file.read_text() == f"mine\n{script}"
    monkeypatch.setenv("SHELL", "/bin/csh")
    assert exit_status(["--install-completion"]) == 2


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
    script = f"{answer(f'{shell}_source')}\n{ASKING[shell]}"
    ran = subprocess.run([shell, "-c", script], env=os.environ | variables, capture_output=True, text=True)
    assert ran.stdout.split() == ["online-learning", "optimisation-and-bandits", "ours.tex"]
    imports = (tmp_path / "imports").read_text()
    assert "proofs_check.cli" in imports
    assert "proofs_check.claims" not in imports
