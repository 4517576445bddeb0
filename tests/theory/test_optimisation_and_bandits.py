"""The theorems are proved, need their constants and hypotheses, and their simulations catch planted bugs."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from proofs_check import check
from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.running.examine import examine
from proofs_check.running.targets.loading import load
from proofs_check.terms.build import number
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.point import Outcomes, Point, Table
from theory.optimisation_and_bandits import SECTIONS, learners, simulators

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
        ("hoeffding.above", "tail", "tail**2"),
        ("ucb.cap", "c + 1", "c"),
    ],
)
def test_a_wrong_constant_is_refuted(altered, id, old, new):
    assert altered(id, edit=(old, new)) == "refuted"


def test_hoeffdings_inequality_needs_independence(altered):
    assert altered("hoeffding.above", without="Independent") == "refuted"


def with_decaying_steps(gradient, start, eta, T):
    w = [start]
    for t in range(1, T + 1):
        w.append(w[-1] - eta / t * gradient(w[-1]))
    return np.array(w)


def with_a_squared_denominator(inverse, x):
    return inverse - np.outer(inverse @ x, inverse @ x) / (1 + x @ inverse @ x) ** 2


def with_doubled_steps(gradient, start, eta, T, descend=learners.descend):
    return descend(gradient, start, 2 * eta, T)


def with_one_toss_a_run(rng, p):
    return (rng.random((len(p), 1)) < p).astype(float)


def with_the_least_index(totals, pulls, T, indices=learners.indices):
    return -indices(totals, pulls, T)


@pytest.mark.parametrize(
    ("id", "module", "name", "bug"),
    [
        ("gd.convex.simulated", learners, "descend", with_decaying_steps),
        ("gd.strongly-convex.simulated", learners, "descend", with_decaying_steps),
        ("sgd.simulated", learners, "descend", with_doubled_steps),
        ("hoeffding.simulated", simulators, "coins", with_one_toss_a_run),
        ("ucb.simulated", learners, "indices", with_the_least_index),
        ("elliptical.simulated", learners, "updated_inverse", with_a_squared_denominator),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, id, module, name, bug):
    monkeypatch.setattr(module, name, bug)
    (claim,) = (claim for section in SECTIONS for claim in section.claims if claim.id == id)
    assert examine(claim, [], Budget(30)).status == "refuted"


def follows_the_rule(scope, K=3, T=12):
    """Whether a run of the learner meets the hypothesis `ucb` of the theorem."""
    rewards, played = np.random.default_rng(0).random((T, K)) * [1, 0.5, 0.2], []

    def pull(arms):
        played.append(int(arms[0]))
        return rewards[played.count(played[-1]) - 1, arms]

    def sequence(entries):
        return Outcomes((Table(tuple(((number(t),), x) for t, x in enumerate(entries, 1)), entries[0]),))

    learners.ucb(pull, 1, K, T)
    values = {
        "K": number(K),
        "T": number(T),
        "A": sequence([number(arm + 1) for arm in played]),
        "X": sequence([tuple(number(Fraction(x)) for x in row) for row in rewards]),
    }
    point = Point({scope.variables[name]: value for name, value in values.items()}, (Fraction(1),))
    return refined(lambda: Evaluator(point).value(parse_formula("Surely(ucb)", scope)))


def test_the_theorem_is_about_the_learner_that_is_simulated(audit, monkeypatch):
    assert follows_the_rule(audit["ucb.regret"].scope) is True
    monkeypatch.setattr(
        learners, "indices", lambda totals, pulls, T, own=learners.indices: own(totals, pulls, 2)
    )
    assert follows_the_rule(audit["ucb.regret"].scope) is False
