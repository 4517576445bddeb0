"""Steps with expectations and probabilities: what linearity gives, and what it must not."""

import os
import re
from pathlib import Path

import pytest

from proofs_check.manuscript import read_manuscript
from proofs_check.running.schedule import Settings, run

CASES = Path(__file__).parents[3] / "cases"
FILES = ("means.txt", "laws.txt", "dependence.txt", "noise.txt")
IS_THOROUGH = int(os.environ.get("PROOFS_CHECK_FUZZ", "1")) > 1


def cases():
    setting = ""
    for line in (it for name in FILES for it in (CASES / name).read_text().splitlines()):
        found = re.fullmatch(r"(verified|lead|open|no lead)(\*?) (.*)", line)
        if not found:
            setting = line
        elif found[2] or IS_THOROUGH:
            yield pytest.param(setting, found[3], found[1], id=found[3])


@pytest.fixture
def checked(tmp_path):
    def checked(setting, step):
        macros = r"\newcommand{\E}{\mathbb{E}}\DeclareMathOperator{\Var}{Var}"
        end = r"\end{proof}" * ("begin{proof}" in setting)
        (tmp_path / "main.tex").write_text(f"{macros}\n{setting} Then \\[ {step}. \\]\n{end}")
        return list(run(read_manuscript(tmp_path / "main.tex"), Settings(timeout=5)).values())[-1]

    return checked


@pytest.mark.parametrize(("setting", "step", "expected"), list(cases()))
def test_a_step_with_means(checked, setting, step, expected):
    result = checked(setting, step)
    if expected == "verified":
        assert result.status == "conditional"
    elif expected == "no lead":
        assert result.status in ("conditional", "unknown")
        assert not result.lead
    else:
        assert result.status == "unknown"
        assert result.lead or expected == "open"


def test_the_result_lists_what_was_held_fixed_and_put_in(checked):
    setting = r"Let $y_t = 2 g_t$, and assume that $\E_t[g_t] = m_t$."
    result = checked(setting, r"\E_t[w_t y_t] = 2 w_t m_t")
    assert "E_(t)[.] holds w[t] fixed" in result.rests_on
    assert {use["statement"] for use in result.uses} == {"y_t=2g_t", r"\mathbb{E}_t[g_t]=m_t"}
    assert result.statement.startswith("E_over(")
