from itertools import islice

import mpmath
import numpy as np
import pytest

import numerics as nm

RNG = np.random.default_rng
EXAMPLES = nm.GaussianDesign(d=4, n=9, sigma=0.3).draw(RNG(0))
X, Y = EXAMPLES.X, EXAMPLES.y
FACTORS = ["one-dimensional", "pearson", "least-squares"]


def slope(loss, point):
    """The gradient by complex steps, which shares nothing with the library's."""
    return np.array([loss(point + 1e-30j * e).imag / 1e-30 for e in np.eye(len(point))])


def square_loss(w, rows=slice(None)):
    return np.mean((X[rows] @ w - Y[rows]) ** 2)


def two_sided(v):
    return v[:4] - v[4:]


def exponentiated(v, g):
    return v * np.exp(-0.1 * (np.r_[g, -g] if len(v) == 8 else g))


def normalised(v, g):
    return 2 * exponentiated(v, g) / exponentiated(v, g).sum()


# learner, starting state, next state from state and gradient, weights from state
TEXTBOOK = [
    (nm.GradientDescent(eta=0.1), np.zeros(4), lambda w, g: w - 0.1 * g, np.copy),
    (nm.EGU(eta=0.1, beta=0.3), np.full(4, 0.3), exponentiated, np.copy),
    (nm.EG(eta=0.1, total=2), np.full(4, 0.5), normalised, np.copy),
    (nm.EGUPlusMinus(eta=0.1), np.full(8, 1 / 8), exponentiated, two_sided),
    (nm.EGPlusMinus(eta=0.1, total=2), np.full(8, 0.25), normalised, two_sided),
    (
        nm.ApproximatedEGUPlusMinus(eta=0.1, beta=0.3),
        np.zeros(4),
        lambda w, g: w - 0.1 * np.hypot(w, 0.6) * g,
        np.copy,
    ),
]


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize(("learner", "state", "update", "weights"), TEXTBOOK)
def test_updates_follow_their_definitions(learner, state, update, weights, online):
    path = nm.trajectory(nm.Online(learner) if online else learner, EXAMPLES, steps=12)
    for t, w in enumerate(path):
        rows = [t % 9] if online else slice(None)
        state = update(state, slope(lambda w, rows=rows: square_loss(w, rows), weights(state)))
        np.testing.assert_allclose(w, weights(state), atol=1e-12)


@pytest.mark.parametrize(
    ("learner", "state", "weights"),
    [
        (nm.Spindly(eta=0.1, beta=0.18), np.r_[np.full(4, 0.6), np.zeros(4)], lambda p: p[:4] * p[4:]),
        (nm.SpindlySquared(eta=0.1, beta=0.09), np.full(4, 0.3), np.square),
    ],
)
def test_spindly_nets_descend_in_their_parameters(learner, state, weights):
    for w in nm.trajectory(learner, EXAMPLES, steps=8):
        state = state - 0.1 * slope(lambda p: square_loss(weights(p)), state)
        np.testing.assert_allclose(w, weights(state), atol=1e-12)


@pytest.mark.parametrize("n", [3, 9])
def test_natural_gradient_inverts_the_fisher_matrix(n):
    p = np.r_[np.full(4, 0.6), np.zeros(4)]
    for w in nm.trajectory(nm.SpindlyNaturalGradient(eta=0.1, beta=0.18), nm.Examples(X[:n], Y[:n]), steps=5):
        jacobian = X[:n] @ np.c_[np.diag(p[4:]), np.diag(p[:4])]
        gradient = slope(lambda p: square_loss(p[:4] * p[4:], slice(n)), p)
        p = p - 0.1 * np.linalg.pinv(jacobian.T @ jacobian / n, 1e-12) @ gradient
        np.testing.assert_allclose(w, p[:4] * p[4:], atol=1e-9)


def test_dense_net_descends_in_both_layers():
    def net(p):
        return np.tanh(X @ p[:12].reshape(4, 3)) @ p[12:]

    p = RNG(5).standard_normal(15) / np.sqrt([4] * 12 + [3] * 3)
    for _ in range(6):
        p = p - 0.1 * slope(lambda p: np.mean((net(p) - Y) ** 2), p)
    fitted = nm.fit(nm.DenseNet(eta=0.1, hidden=3), X, Y, steps=6, seed=5)
    np.testing.assert_allclose(fitted.predict(X), net(p), atol=1e-12)


def test_ridge_path_solves_the_normal_equations():
    for t, w in enumerate(nm.trajectory(nm.RidgePath(penalty=6), EXAMPLES, steps=3), 1):
        np.testing.assert_allclose((X.T @ X + 6 / t * np.eye(4)) @ w, X.T @ Y)


@pytest.mark.parametrize("design", [X, X[:2], np.c_[X, X[:, 0]], 0 * X, X * [1, 1, 1, 1e-9]])
def test_least_squares_is_the_pseudoinverse(design):
    y = Y[: len(design)]
    np.testing.assert_allclose(nm.fit(nm.LeastSquares(), design, y).weights, np.linalg.pinv(design) @ y, 1e-6)


def test_egu_keeps_the_product_of_its_two_sides():
    for model in islice(nm.EGUPlusMinus(eta=0.3, beta=0.2)(EXAMPLES, RNG(0)), 200):
        np.testing.assert_allclose(model.plus * model.minus, 0.04, rtol=1e-12)


@pytest.mark.parametrize("eta", [0.5, 5, 9, 20, 200, 5000])
@pytest.mark.parametrize("sign", [1, -1])
def test_eg_error_is_exact_far_below_the_smallest_float(eta, sign):
    problem = nm.StackedRotations(d=5, m=20, sigma=0.5, target=[0, sign, 0, 0, 0])
    seen = []

    def spy(data, rng):
        seen.append(data.moment[0])
        return nm.EGPlusMinus(eta=eta)(data, rng)

    log_error = nm.simulate(spy, problem, runs=1).log_errors[0, 0]
    with mpmath.workdps(30 + int(eta)):
        exponents = [2 * eta * mpmath.mpf(z) for z in seen[0]]
        total = sum(map(mpmath.cosh, exponents))
        error = sum((mpmath.sinh(a) / total - t) ** 2 for a, t in zip(exponents, problem.target, strict=True))
        assert log_error == pytest.approx(float(mpmath.log(error)), abs=1e-8)


@pytest.mark.parametrize("factors", FACTORS)
def test_priming_follows_its_definition(factors):
    wide, y = X.T, Y[:4]
    p = {
        "one-dimensional": [np.linalg.pinv(column[:, None])[0] @ y for column in wide.T],
        "pearson": [np.corrcoef(column, y)[0, 1] for column in wide.T],
        "least-squares": np.linalg.pinv(wide) @ y,
    }[factors]
    expected = np.diag(p) @ np.linalg.pinv(wide @ np.diag(p)) @ y
    np.testing.assert_allclose(nm.fit(nm.Priming(factors=factors), wide, y).weights, expected)


@pytest.mark.parametrize("factors", FACTORS)
@pytest.mark.parametrize("units", [1, np.array([1, 1, 1e5, 1e-5])])
def test_priming_with_full_column_rank_is_least_squares_and_ignores_a_zero_column(factors, units):
    weights = nm.fit(nm.Priming(factors=factors), np.c_[np.zeros(9), X * units], Y).weights
    assert weights[0] == 0
    np.testing.assert_allclose(weights[1:] * units, np.linalg.pinv(X) @ Y, rtol=1e-5)


def test_pearson_priming_gives_no_weight_where_the_correlation_is_undefined():
    pearson = nm.Priming(factors="pearson")
    assert nm.fit(pearson, np.c_[np.full(9, 0.1), X], Y + 5).weights[0] == 0
    assert not nm.fit(pearson, X, np.full(9, 0.1)).weights.any()


@pytest.mark.parametrize("factors", ["one-dimensional", "pearson", "least-squares"])
@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_priming_does_not_depend_on_the_unit(factors, unit):
    X, y = np.array([[1, 0, 2, 1], [1, 0, 3, -1], [1, 0, 7, 2]]), [1, 2, 4]
    weights, rescaled = (nm.fit(nm.Priming(factors=factors), X * scale, y).weights for scale in (1, unit))
    np.testing.assert_allclose(rescaled * unit, weights, atol=1e-12)


def test_a_run_that_comes_back_from_an_overflow_has_diverged():
    with pytest.raises(nm.Diverged, match="step 1"):
        nm.fit(nm.EGU(eta=200), np.eye(2) * 2**0.5, [2, 2], steps=3)
