"""The theorems are proved, need their constants and hypotheses, and their simulations catch planted bugs."""

from pathlib import Path

import numpy as np
import pytest

from proofs_check import check
from proofs_check.budget import Budget
from proofs_check.running.examine import examine
from proofs_check.running.targets.loading import load
from theory.optimisation_and_bandits import SECTIONS, learners

FOLDER = str(Path(learners.__file__).parent)


@pytest.fixture(scope="module")
def audit():
    return load(FOLDER)


def test_every_formula_is_proved_and_every_simulation_passes(audit):
    results = check(FOLDER)
    assert {id: result.status for id, result in results.items()} == {
        claim.id: "tested" if claim.experiment else "proved" for claim in audit
    }
    assert [id for id, result in results.items() if result.possibly_vacuous] == []
    assert all(results[claim.id].mpmath["points"] for claim in audit if claim.theorem)


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("gd.convex", "2*eta", "7*eta"),
        ("gd.strongly-convex", "**T", "**(3*T)"),
        ("elliptical.potential", "2*d", "d"),
    ],
)
def test_a_wrong_constant_is_refuted(altered, id, old, new):
    assert altered(id, edit=(old, new)) == "refuted"


def with_decaying_steps(gradient, start, eta, T):
    w = [start]
    for t in range(1, T + 1):
        w.append(w[-1] - eta / t * gradient(w[-1]))
    return np.array(w)


def with_a_squared_denominator(inverse, x):
    return inverse - np.outer(inverse @ x, inverse @ x) / (1 + x @ inverse @ x) ** 2


@pytest.mark.parametrize(
    ("id", "name", "bug"),
    [
        ("gd.convex.simulated", "descend", with_decaying_steps),
        ("gd.strongly-convex.simulated", "descend", with_decaying_steps),
        ("elliptical.simulated", "updated_inverse", with_a_squared_denominator),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, id, name, bug):
    monkeypatch.setattr(learners, name, bug)
    (claim,) = (claim for section in SECTIONS for claim in section.claims if claim.id == id)
    assert examine(claim, [], Budget(30)).status == "refuted"
