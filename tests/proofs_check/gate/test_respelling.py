"""The baseline in respelled/ is as the first release wrote it."""

import shutil
from pathlib import Path

import pytest

from proofs_check.gate.judging import Gate
from proofs_check.manuscript import read_manuscript
from proofs_check.running.project import Project
from proofs_check.running.schedule import Settings, run


def verifying(audit, settings, ids):
    """An edit must fail even if what it says is true."""
    return {claim.id: claim.result("unread" if claim.unread else "proved") for claim in audit}


@pytest.fixture
def failures(tmp_path):
    shutil.copytree(Path(__file__).with_name("respelled"), tmp_path, dirs_exist_ok=True)
    main = tmp_path / "main.tex"

    def after(old="", new="", runner=verifying):
        assert old in main.read_text()
        main.write_text(main.read_text().replace(old, new, 1))
        gate = Gate(
            read_manuscript(main), Settings(timeout=0.1, jobs=1), Project(root=tmp_path), runner=runner
        )
        return [finding.kind for finding in gate.judge().findings if finding.fails]

    return after


def test_the_unchanged_manuscript_passes(failures):
    assert failures(runner=run) == failures() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"\rvert \le", r"\rvert <"),
        (r"\[ x \rvert", r"\[ 2x \rvert"),
        (r"\le y", r"\le y + 1"),
        (r"\le y", r"\le \star y"),
        ("w + 1", "w"),
        ("w + 1", "w - 1"),
        (r"\mod n", r"\mod m"),
        ("%check: using eq:rest", ""),
        ("f ~~", "2f ~~"),
        ("g = h", r"g \ge h"),
        (" ~~ g = h", ""),
        ("-best", "-worst"),
        ("1.5", "15"),
        (r"\le \dots \le", r"\ge \dots \ge"),
        (r"= \dots =", r"< \dots <"),
        ("p_k", "p_n"),
        ("q^{j+1}", "q^{j}+1"),
        ("i > 0", "i > 1"),
        (").t", ")-t"),
        ("{}{t}", "{}{s}"),
        ("J + 1", "J + 2"),
        (r"\[ z \doteq w + 1 \]", ""),
    ],
)
def test_an_edit_fails(failures, old, new):
    assert "gone" in failures(old, new)
