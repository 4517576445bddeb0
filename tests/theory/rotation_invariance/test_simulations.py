from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import numerics
from proofs_check.budget import Budget
from proofs_check.running.examine import examine
from theory.rotation_invariance import experiments, simulations
from theory.rotation_invariance.signed_permutations import failure_of_theorem_1

SECTIONS = (simulations.simulated, experiments.invariance, experiments.figure2, experiments.priming)
CLAIMS = {claim.id: claim for section in SECTIONS for claim in section.claims if claim.experiment}


def status(id):
    return examine(CLAIMS[id], (), Budget(120)).status


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(d=st.integers(1, 64), m=st.integers(1, 100), sigma=st.fractions("1/10", 3), seed=st.integers(0))
@pytest.mark.parametrize("id", ["ridge.simulated", "theorem2.simulated-bayes"])
def test_the_runs_obey_their_bounds_off_the_grid_and_under_any_seed(id, d, m, sigma, seed):
    claim = CLAIMS[id]
    effort = replace(claim.experiment.effort, runs=2000, seed=seed)
    experiment = replace(claim.experiment, over={"d": d, "m": m, "sigma": sigma}, effort=effort)
    result = experiment.bound_to(claim.scope).run(claim, Budget(120))
    assert result.simulation["points"][0]["outcome"] in ("holds", "consistent")


def test_a_dropped_factor_2_in_the_gradient_is_caught(monkeypatch):
    monkeypatch.setattr(numerics.Examples, "gradient", lambda data, w: data.gram @ w - data.moment)
    assert status("eg.simulated") == "refuted"


def test_an_update_of_one_side_only_is_caught(monkeypatch):
    def lopsided(learner, data, rng):
        for model in sound(learner, data, rng):
            yield type(model)(model.plus, np.full(data.shape, learner.beta), model.weights)

    sound = numerics.EGUPlusMinus.__call__
    monkeypatch.setattr(numerics.EGUPlusMinus, "__call__", lopsided)
    assert status("egu.simulated") == "refuted"


@pytest.mark.parametrize(
    ("id", "name", "bug"),
    [
        ("ridge.simulated", "Ridge", lambda Ridge: lambda penalty: Ridge(penalty=2 * penalty)),
        ("ridge.simulated", "Ridge", lambda Ridge: lambda penalty: Ridge(penalty=penalty**0.5)),
        ("theorem2.simulated", "LeastSquares", lambda _: lambda: numerics.EGPlusMinus(eta=5)),
        ("theorem5.simulated", "EGPlusMinus", lambda EG: lambda eta: EG(eta=eta / 8)),
        ("theorem6.simulated", "ApproximatedEGUPlusMinus", lambda _: numerics.GradientDescent),
        ("slides.priming-helps", "Priming", lambda _: lambda factors: numerics.LeastSquares()),
    ],
)
def test_a_wrong_learner_is_caught(monkeypatch, id, name, bug):
    monkeypatch.setattr(numerics, name, bug(getattr(numerics, name)))
    assert status(id) == "refuted"


def test_a_dense_net_that_rescales_one_feature_is_caught(monkeypatch):
    def skewed(learner, data, rng):
        scale = np.where(np.arange(data.d) == 0, 0.0, 1.0)
        for model in sound(learner, numerics.Examples(data.X * scale, data.y), rng):
            yield lambda inputs, model=model: model(inputs * scale)

    sound = numerics.DenseNet.__call__
    monkeypatch.setattr(numerics.DenseNet, "__call__", skewed)
    assert status("invariance.gd-dense") == "refuted"


def test_theorem_1_fails_for_a_learner_that_knows_the_first_feature():
    witness = failure_of_theorem_1(np.random.default_rng(1), lambda data, rng: np.eye(data.d)[0], 2)
    assert len(set(witness["losses"].split(", "))) > 1
