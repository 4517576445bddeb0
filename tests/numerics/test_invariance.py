import numpy as np
import pytest

import numerics as nm

TALL = nm.GaussianDesign(d=4, n=20, sigma=0.1)


def uneven_start(data, rng):
    """Gradient descent with a planted bug: one coordinate of the random start is wider than the others."""
    w = rng.standard_normal(data.d) * np.r_[20, np.ones(data.d - 1)]
    yield w - 0.1 * data.gradient(w)


def coin_then_ridge(data, rng):
    """Invariant, with predictions on two atoms that rounding moves."""
    return nm.Ridge(penalty=1 if rng.random() < 0.9 else 5)(data, rng)


@pytest.mark.parametrize(
    "learner",
    [
        nm.GradientDescent(eta=0.1),
        nm.Online(nm.GradientDescent(eta=0.02)),
        nm.Ridge(penalty=1),
        nm.LeastSquares(),
    ],
    ids=repr,
)
def test_additive_learners_pass(learner):
    result = nm.check_rotation_invariance(learner)
    assert result.passed and not result.randomised and result.gap < 1e-12


@pytest.mark.parametrize("learner", [nm.DenseNet(eta=0.05), coin_then_ridge])
def test_randomised_invariant_learners_pass(learner):
    result = nm.check_rotation_invariance(learner, steps=4, trials=2, samples=200)
    assert result.passed and result.randomised


@pytest.mark.parametrize(
    "learner",
    [
        *(
            kind(eta=0.1)
            for kind in (
                nm.EG,
                nm.EGU,
                nm.EGPlusMinus,
                nm.EGUPlusMinus,
                nm.ApproximatedEGUPlusMinus,
                nm.Spindly,
                nm.SpindlySquared,
            )
        ),
        *(nm.Priming(factors=factors) for factors in ("one-dimensional", "pearson", "least-squares")),
    ],
    ids=repr,
)
def test_sparse_learners_fail_with_a_witness_that_replays(learner):
    result = nm.check_rotation_invariance(learner, samples=60)
    w = result.witness
    assert not result
    np.testing.assert_allclose(w.U @ w.U.T, np.eye(len(w.U)), atol=1e-12)
    original = nm.fit(learner, w.X, w.y, steps=10).predict([w.x])
    rotated = nm.fit(learner, w.X @ w.U.T, w.y, steps=10).predict([w.U @ w.x])
    np.testing.assert_allclose([original, rotated], [w.original, w.rotated])
    assert abs(original - rotated) > 1e-3


def test_a_start_that_is_not_invariant_is_caught():
    result = nm.check_rotation_invariance(uneven_start, trials=6)
    assert result.randomised and not result.passed


def test_priming_passes_with_more_examples_than_features():
    assert nm.check_rotation_invariance(nm.Priming(factors="pearson"), TALL)


def test_natural_gradient_is_invariant_only_as_a_flow():
    coarse, fine = (
        nm.check_rotation_invariance(
            nm.SpindlyNaturalGradient(eta=1 / steps), TALL, steps=steps, trials=1, tolerance=1
        ).gap
        for steps in (20, 200)
    )
    assert coarse > 1e-4
    assert fine == pytest.approx(coarse / 10, rel=0.3)


def test_a_small_start_does_not_hide_a_violation():
    assert not nm.check_rotation_invariance(nm.Spindly(eta=0.1, beta=1e-12), samples=60)
    assert nm.check_rotation_invariance(nm.GradientDescent(eta=1e-20))
    with pytest.raises(ValueError, match="too small"):
        nm.check_rotation_invariance(nm.Spindly(eta=0.1, beta=1e-30), samples=60)


def test_predictions_that_are_not_numbers_do_not_pass():
    def lookup(data, rng):
        return lambda inputs: np.where(np.isin(inputs[:, 0], data.X[:, 0]), 0, np.nan)

    with pytest.raises(ValueError, match="not finite"):
        nm.check_rotation_invariance(lookup)


def test_ones_own_data_is_what_is_rotated():
    X, y = [[1, 2, 0], [0, 1, 3]], [1, -1]
    assert nm.check_rotation_invariance(nm.Ridge(1.0), X, y).passed
    witness = nm.check_rotation_invariance(nm.EGUPlusMinus(0.01), X, y).witness
    assert (witness.X.tolist(), witness.y.tolist()) == (X, y)
