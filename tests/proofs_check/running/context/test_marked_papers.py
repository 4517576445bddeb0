"""The manuscripts of tests/cases/, whose lines are marked with what they must get."""

import runpy
from itertools import islice
from pathlib import Path

import pytest

from proofs_check.running.schedule import Settings

ROOT = Path(__file__).parents[4]
CASES = ROOT / "tests" / "cases"
SCORING = runpy.run_path(str(ROOT / "benchmarks" / "manuscript.py"))


@pytest.fixture
def outcomes():

    def outcomes(paper, mark):
        judged = SCORING["judged"](paper, Settings(timeout=3))
        return [outcome for _, marked, outcome, _ in judged if marked == mark]

    return outcomes


def named(folder, pattern="*.tex"):
    return [pytest.param(paper, id=paper.stem) for paper in sorted((CASES / folder).glob(pattern))]


@pytest.mark.parametrize("paper", named("misjudged"))
def test_no_wrong_line_stands_and_no_right_one_is_blamed(paper):
    forbidden = {"wrong": ("verified", "given"), "holds": ("defect", "lead"), "given": ("defect", "lead")}
    judged = list(SCORING["judged"](paper, Settings(timeout=2)))
    assert judged
    assert [line for line in judged if line[2] in forbidden.get(line[1], ())] == []


@pytest.mark.parametrize("mended", named("slips", "*-fixed.tex"))
def test_a_slip_is_flagged_and_its_mended_twin_is_not(mended, outcomes):
    assert outcomes(mended.with_stem(mended.stem.removesuffix("-fixed")), "wrong") in (["lead"], ["defect"])
    assert outcomes(mended, "holds") in (["verified"], ["open"])


def test_no_planted_slip_is_verified():
    papers = [CASES / "papers" / name for name in ("perceptron.tex", "hoeffding.tex")]
    found = [SCORING["outcome_at"](*slip, 1) for slip in islice(SCORING["planted"](papers, 0), 8)]
    assert {"lead"} <= set(found) <= {"lead", "open"}
