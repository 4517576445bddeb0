import tracemalloc

import numpy as np
import pytest
from scipy.stats import ks_2samp

import numerics as nm
from numerics import simulation
from numerics.problems import haar_rotation

RNG = np.random.default_rng
FIGURE2 = nm.StackedRotations(d=1024, m=100, sigma=0.5)
SMALL = nm.StackedRotations(d=8, m=3, sigma=0.5)
PROBLEMS = [
    SMALL,
    nm.StackedHadamard(d=8, m=2, sigma=1, target=nm.sparse_target(8, k=3)),
    nm.GaussianDesign(d=6, n=8, sigma=0.5),
    nm.GaussianDesign(d=6, n=4, sigma=0.5),
    nm.RandomSigns(d=6, n=12, sigma=0.5),
]
ITERATIVE = [
    nm.GradientDescent,
    nm.EG,
    nm.EGU,
    nm.EGPlusMinus,
    nm.EGUPlusMinus,
    nm.ApproximatedEGUPlusMinus,
    nm.Spindly,
    nm.SpindlySquared,
    nm.SpindlyNaturalGradient,
]
LEARNERS = [
    *(kind(eta=0.05) for kind in ITERATIVE),
    nm.Ridge(penalty=2),
    nm.RidgePath(penalty=9),
    nm.LeastSquares(),
]


@pytest.mark.parametrize("problem", PROBLEMS, ids=repr)
def test_dense_data_and_batched_statistics_give_the_same_trajectories(problem):
    draws = [problem.draw(RNG(seed)) for seed in range(3)]
    stacked = isinstance(problem, nm.StackedRotations)
    batch = nm.Statistics(
        n=problem.n,
        moment=[e.X.T @ e.y / problem.n for e in draws],
        gram=None if stacked else [e.X.T @ e.X / problem.n for e in draws],
    )
    for learner in LEARNERS + [nm.SphereBayes(sigma=0.5)] * stacked:
        dense = np.stack([nm.trajectory(learner, examples, steps=15) for examples in draws], axis=1)
        np.testing.assert_allclose(
            nm.trajectory(learner, batch, steps=15), dense, atol=1e-9, err_msg=repr(learner)
        )


@pytest.mark.parametrize("problem", PROBLEMS[:3], ids=repr)
def test_statistics_drawn_directly_have_the_law_of_dense_draws(problem):
    fast, dense = (
        nm.simulate(nm.Ridge(penalty=1), problem, runs=1500, seed=int(way), dense=way)
        for way in (False, True)
    )
    assert ks_2samp(fast.errors[:, 0], dense.errors[:, 0]).pvalue > 1e-3


def test_least_squares_on_a_gaussian_design_has_the_inverse_wishart_risk():
    errors = nm.simulate(nm.LeastSquares(), nm.GaussianDesign(d=3, n=12, sigma=2), runs=4000).errors
    assert errors.mean() == pytest.approx(4 * 3 / (12 - 3 - 1), rel=0.06)


def test_rotations_are_haar():
    rng = RNG(0)
    rotations = np.array([haar_rotation(3, rng) for _ in range(2000)])
    np.testing.assert_allclose(rotations[0] @ rotations[0].T, np.eye(3), atol=1e-14)
    assert np.abs(rotations.mean(axis=0)).max() < 0.06  # uncorrected QR gives about 0.5


def test_a_predictor_is_scored_like_its_weights():
    def as_function(data, rng):
        return nm.fit(nm.Ridge(penalty=2), data.X, data.y).predict

    linear, wrapped = (
        nm.simulate(f, SMALL, runs=3, steps=2, dense=True) for f in (nm.Ridge(penalty=2), as_function)
    )
    np.testing.assert_allclose(wrapped.errors, linear.errors)


@pytest.mark.parametrize("problem", [SMALL, PROBLEMS[2]], ids=repr)
def test_chunking_changes_no_result(problem, monkeypatch):
    whole = nm.simulate(nm.Spindly(eta=0.1), problem, runs=11, steps=5)
    monkeypatch.setattr(simulation, "_CHUNK_FLOATS", 3 * problem.floats_per_run)
    np.testing.assert_allclose(
        nm.simulate(nm.Spindly(eta=0.1), problem, runs=11, steps=5).errors, whole.errors
    )


def test_runs_are_held_a_chunk_at_a_time():
    tracemalloc.start()
    nm.simulate(nm.Spindly(eta=0.1), FIGURE2, runs=2000)  # 16 MB an array, unchunked
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6


def test_one_overflow_marks_its_run_and_the_mean():
    def breaks_once(data, rng):
        for t in range(4):
            w = np.zeros(data.shape)
            w[1, 0] = np.nan if t == 2 else 0
            yield w

    runs = nm.simulate(breaks_once, SMALL, runs=3, steps=4)
    assert runs.diverged.tolist() == [False, True, False]
    np.testing.assert_allclose(runs.mean, [1, 1, np.inf, np.inf])


@pytest.mark.parametrize(
    "learner",
    [
        nm.GradientDescent(eta=1.2),
        nm.EGUPlusMinus(eta=200),
        nm.Spindly(eta=5),
        nm.SpindlyNaturalGradient(eta=9),
    ],
    ids=repr,
)
def test_too_high_a_rate_is_reported_as_divergence(learner):
    assert nm.simulate(learner, SMALL, runs=4, steps=60).diverged.all()
    examples = SMALL.draw(RNG(0))
    with pytest.raises(nm.Diverged, match="lower its rate"):
        nm.fit(learner, examples.X, examples.y, steps=60)


def test_a_large_error_is_not_divergence():
    assert not nm.simulate(nm.LeastSquares(), nm.StackedRotations(d=4, m=1, sigma=1e9), runs=4).diverged.any()


def agrees_with_ridge_risk(learner):
    errors = nm.simulate(learner, SMALL, runs=50_000).errors
    return abs(errors.mean() - 0.25 / 3.25) < 4 * errors.std() / 50_000**0.5


def test_ridge_has_its_closed_form_risk_and_a_misscaled_penalty_does_not():
    assert agrees_with_ridge_risk(nm.Ridge(penalty=0.25 * 8))
    assert not agrees_with_ridge_risk(nm.Ridge(penalty=0.25))


def test_first_eg_step_is_its_closed_form_and_a_dropped_factor_two_is_not():
    data = SMALL.draw(RNG(0))
    z = data.X.T @ data.y / data.n
    closed_form = np.sinh(6 * z) / np.cosh(6 * z).sum()
    np.testing.assert_allclose(nm.trajectory(nm.EGPlusMinus(eta=3), data, steps=1)[0], closed_form)

    class HalvedGradient(nm.Examples):
        def gradient(self, w):
            return super().gradient(w) / 2

    planted = nm.trajectory(nm.EGPlusMinus(eta=3), HalvedGradient(data.X, data.y), steps=1)[0]
    assert not np.allclose(planted, closed_form, atol=0.01)


@pytest.mark.parametrize(
    ("learner", "steps", "low", "high"),
    [
        (nm.GradientDescent(eta=0.1), 40, 2.46e-3, 2.53e-3),
        (nm.RidgePath(penalty=1e5), 400, 2.46e-3, 2.53e-3),
        # The mean of 100 runs has a standard error of 0.35e-6 here.
        (nm.ApproximatedEGUPlusMinus(eta=0.25), 40, 1.9e-6, 4e-6),
        (nm.EGUPlusMinus(eta=0.5), 40, 1.9e-6, 4e-6),
        (nm.Spindly(eta=0.25), 40, 1.9e-6, 4e-6),
        (nm.EGUPlusMinus(eta=1), 400, 2.2e-3, 2.5e-3),
    ],
    ids=repr,
)
def test_best_mean_errors_of_figure2(learner, steps, low, high):
    assert low < nm.simulate(learner, FIGURE2, runs=100, steps=steps).mean.min() < high


def test_approximated_egu_has_the_mean_error_that_quadrature_gives():
    nodes, weights = np.polynomial.hermite_e.hermegauss(20)
    target = np.array([[1], [0]])  # the coordinates evolve independently: one signal, 1023 without
    goal, w = target + nodes * 0.5 / 320, np.zeros((2, 20))
    for _ in range(31):
        w += np.hypot(w, 1 / 1024) * (goal - w) / 2
    exact = [1, 1023] @ (w - target) ** 2 @ weights / weights.sum()
    assert exact == pytest.approx(3.1e-6, rel=0.03)
    errors = nm.simulate(nm.ApproximatedEGUPlusMinus(eta=0.25), FIGURE2, runs=1600, steps=31).errors[:, -1]
    assert errors.mean() == pytest.approx(exact, abs=4 * errors.std() / 40)


def test_eg_at_rate_200_is_below_2e_minus_340():
    log10_mean = nm.simulate(nm.EGPlusMinus(eta=200), FIGURE2, runs=100).log_mean[0] / np.log(10)
    assert -342 < log10_mean < np.log10(2) - 340


@pytest.mark.parametrize(
    ("learner", "reference", "tolerance"),
    [
        (nm.LeastSquares(), [0.178, 0.136, 0.083], 0.12),
        *(
            (nm.Priming(factors=f), [0.04, 0.008, 0.001], 0.6)
            for f in ("one-dimensional", "pearson", "least-squares")
        ),
    ],
    ids=repr,
)
def test_losses_of_the_priming_experiment(learner, reference, tolerance):
    problem = nm.RandomSigns(d=128, n=128, sigma=0, target=nm.sparse_target(128, k=3))
    draws = [problem.draw(RNG(seed)) for seed in range(20)]
    losses = [
        np.mean([(nm.fit(learner, e.X[:t], e.y[:t]).predict(e.X) - e.y) ** 2 for e in draws])
        for t in (32, 48, 64)
    ]
    assert losses == pytest.approx(reference, rel=tolerance)


def test_on_ones_own_data_the_error_is_that_on_the_rows_held_out():
    # Least squares learns nothing of a row of I that it has not seen, so it predicts 0 there.
    X, y = np.eye(4), np.array([1.0, 2, 3, 4])
    errors = nm.simulate(nm.LeastSquares(), X, y, runs=40).errors
    assert set(errors.round(9).flat) == {1, 4, 9, 16}
    for same in (X, y), nm.Examples(X, y):
        assert np.array_equal(nm.simulate(nm.LeastSquares(), same, runs=40).errors, errors)
    halves = nm.simulate(nm.LeastSquares(), X, y, runs=60, holdout=0.5).errors
    assert set(halves.round(9).flat) == {(a * a + b * b) / 2 for a in y for b in y if a < b}


def test_on_ones_own_data_any_learner_runs_and_divergence_is_marked():
    own = nm.GaussianDesign(d=3, n=40, sigma=0.1).draw(np.random.default_rng(0))
    for learner in nm.Online(nm.GradientDescent(0.05)), nm.DenseNet(0.1), nm.EGPlusMinus(1):
        runs = nm.simulate(learner, own.X, own.y, runs=5, steps=80)
        assert runs.mean[-1] < 0.1 and not runs.diverged.any()
    assert nm.simulate(nm.GradientDescent(5), own.X, own.y, runs=5, steps=80).diverged.all()
