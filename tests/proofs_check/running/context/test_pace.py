"""How a manuscript's steps share their time. The clock is a table of what each step needs."""

from dataclasses import replace

import pytest

from proofs_check.manuscript import read_manuscript
from proofs_check.running.cache import settings_of
from proofs_check.running.context.pace import TURNS, Pace
from proofs_check.running.project import Project


@pytest.fixture
def step(tmp_path):
    (tmp_path / "main.tex").write_text(r"We have \[ (a + b)^2 \le 2 a^2 + 2 b^2. \]")
    return next(iter(read_manuscript(tmp_path / "main.tex")))


def paced(step, needs, turns=TURNS):
    """The results in the order in which they came, and the seconds that were spent."""
    claims, spent = [replace(step, id=str(k)) for k in range(len(needs))], []

    def examine(asked):
        for claim in asked:
            need, allowed = needs[int(claim.id)], claim.turn or 30
            spent.append(min(need, allowed))
            status = "conditional" if need <= allowed else "unknown"
            yield claim.id, claim.result(status, seconds=spent[-1], timed_out=need > allowed)

    return list(Pace(turns, claims).answers(claims, examine)), sum(spent)


def test_quick_steps_come_first_and_a_short_paper_gets_every_turn(step):
    results, _ = paced(step, [3, 0.5, 0.1, 99])
    assert [(id, it.status) for id, it in results] == [
        ("2", "conditional"),
        ("1", "conditional"),
        ("0", "conditional"),
        ("3", "unknown"),
    ]
    assert results[-1][1].timed_out


@pytest.mark.parametrize("count", [40, 400, 4_000])
def test_each_step_is_answered_once_and_the_time_is_bounded(step, count):
    results, spent = paced(step, [99, 0.05] * (count // 2))
    assert sorted(int(id) for id, _ in results) == list(range(count))
    assert sum(it.status == "conditional" for _, it in results) == count // 2
    assert 0.15 * max(count, 400) < round(spent) <= 0.18 * max(count, 400)


def test_a_time_limit_that_the_user_sets_is_each_steps_own(step, tmp_path):
    assert settings_of(Project(root=tmp_path), cached=False).turns == TURNS
    assert not settings_of(Project(root=tmp_path), timeout=20, cached=False).turns
    assert not settings_of(Project(root=tmp_path, timeout=20), cached=False).turns
    assert {it.status for _, it in paced(step, [15] * 50, turns=())[0]} == {"conditional"}


def test_a_step_whose_symbols_are_declared_is_not_hurried(step):
    assert paced(replace(step, supposed=()), [15])[0][0][1].status == "conditional"
