import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from proofs_check.cli import exit_status
from proofs_check.cli.watching import SourceFiles
from proofs_check.running import schedule


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text):
    """As editors do: under another name, and then renamed."""
    Path(name).parent.mkdir(exist_ok=True)
    Path("draft~").write_text(text)
    Path("draft~").replace(name)


@pytest.mark.parametrize(
    ("name", "is_seen"),
    [
        *((name, True) for name in ("main.tex", "new/part.tex", "main.checks", "pyproject.toml")),
        *((name, False) for name in ("main.aux", ".#main.tex", "report.tex", "fragments/a.tex")),
    ],
)
def test_which_saves_are_seen(name, is_seen):
    save("main.tex", "a")
    sources = SourceFiles("main.tex", None, [Path("report.tex"), Path("fragments")])
    before = sources.stamps()
    save(name, "b")
    assert (sources.stamps() != before) == is_seen


@pytest.mark.parametrize("target", [[], ["online-learning"]])
def test_there_must_be_files_to_watch(target, capsys):
    assert exit_status(["audit", *target, "--watch"]) == 2
    assert "--watch needs a file or a folder" in capsys.readouterr().err


def test_a_session():
    claims = "from proofs_check import Section\nfrom bound import B\nSection('S').claim('a', f'{B} < 1')\n"
    save("claims.py", claims)
    command = [sys.executable, "-m", "proofs_check", "audit", "claims.py", "--watch", "--format", "lines"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as session:
        (limit := threading.Timer(120, session.kill)).start()

        def until(start):
            lines = []
            while not (line := session.stdout.readline()).startswith(start):
                assert line, lines
                lines.append(line)
            return "".join(lines)

        try:
            assert "No module named 'bound'" in until("Watching")
            save("bound.py", "print('stuck', flush=True)\nimport time\ntime.sleep(1000)")
            until("stuck")
            save("bound.py", "B = 2")
            assert until("Watching").startswith("Checking...\nclaims.py:3: error: refuted: a: 2 < 1")
            save("bound.py", "B = 0")
            assert until("Watching") == "Checking...\n"
            session.send_signal(signal.SIGINT)
            assert (session.stdout.read().strip(), session.wait()) == ("", 130)
        finally:
            limit.cancel()
            session.kill()


PAPER = r"""\documentclass{article}
\begin{document}
Let $a > 1$.
Let $c$ be as in line 2 of the algorithm.

Then
\[ a^2 > 1 \]
and so
\[ a^2 + 1 > 2 , \]
while
\[ c > 0 . \]
\end{document}
"""


def test_moved_lines_are_not_checked_again_and_are_named_anew(monkeypatch, capsys):
    examined, examinations = [], schedule._examinations

    def counting(questions, settings):
        examined.extend(questions)
        return examinations(questions, settings)

    def audited(text, *options):
        save("main.tex", text)
        examined.clear()
        assert exit_status(["audit", "main.tex", "--format=json", "--jobs=1", "--timeout=20", *options]) == 0
        return [it | {"seconds": 0, "mpmath": 0} for it in json.loads(capsys.readouterr().out)["claims"]]

    monkeypatch.setattr(schedule, "_examinations", counting)
    audited(PAPER)
    moved = PAPER.replace("Let $c$", "\n\nLet $c$").replace("Then", "% a remark\nThen")
    from_cache = audited(moved)
    assert not examined
    assert from_cache == audited(moved, "--no-cache")
    assert "line 6 was not understood" in from_cache[-1]["reason"]
    assert audited("\n" + moved)[0]["uses"][0]["line"] == 4
    assert not examined
    assert audited(moved.replace("a > 1", "a > 0"))[0]["status"] == "unknown"
