"""The code that the simulated claims run: the learners of `numerics` on the paper's problems."""

import math
from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

import numerics
from numerics import Learner, StackedRotations, simulate
from numerics.arguments import Array
from numerics.problems import haar_rotation

_TUNING_RUNS = 64
_TUNING_SEED = 2024


def _error(
    learner: Learner, rng: Generator, runs: int, d: int, m: int, sigma: float, steps: int = 1
) -> Array:
    problem = StackedRotations(d=d, m=m, sigma=sigma)
    return simulate(learner, problem, runs=runs, steps=steps, seed=rng).errors[:, -1]


def ridge_error(rng: Generator, runs: int, d: int, m: int, sigma: float) -> Array:
    return _error(numerics.Ridge(penalty=sigma**2 * d), rng, runs, d, m, sigma)


def invariant_error(rng: Generator, runs: int, learner: str, d: int, m: int, sigma: float, T: int) -> Array:
    chosen: dict[str, Learner] = {
        "gradient descent": numerics.GradientDescent(eta=0.1),
        "ridge": numerics.Ridge(penalty=sigma**2 * d),
        "least squares": numerics.LeastSquares(),
    }
    return _error(chosen[learner], rng, runs, d, m, sigma, T)


def bayes_error(rng: Generator, runs: int, d: int, m: int, sigma: float) -> Array:
    return _error(numerics.SphereBayes(sigma=sigma), rng, runs, d, m, sigma)


def eg_error(rng: Generator, runs: int, d: int, m: int, sigma: float, eta: float) -> Array:
    return _error(numerics.EGPlusMinus(eta=eta), rng, runs, d, m, sigma)


def eg_error_in_units(
    rng: Generator, runs: int, d: int, m: int, sigma: float, eta: float, unit: float
) -> Array:
    """The error itself is too small for a float."""
    problem = StackedRotations(d=d, m=m, sigma=sigma)
    log_errors = simulate(numerics.EGPlusMinus(eta=eta), problem, runs=runs, seed=rng).log_errors
    return np.exp(log_errors[:, 0] - math.log(unit))


def approximated_egu_error(
    rng: Generator, runs: int, d: int, m: int, sigma: float, eta: float, T: float
) -> Array:
    return _error(numerics.ApproximatedEGUPlusMinus(eta=eta), rng, runs, d, m, sigma, round(T))


def eg_first_weight(
    rng: Generator, d: int, m: int, sigma: float, eta: float, s: int
) -> tuple[float, dict[str, Array]]:
    """v+ or v- of the first feature after one step on a real X, and that run's zeta = X^T noise / n."""
    examples = StackedRotations(d=d, m=m, sigma=sigma).draw(rng)
    model = next(numerics.EGPlusMinus(eta=eta)(examples, rng))
    zeta = examples.X.T @ (examples.y - examples.X[:, 0]) / examples.n
    return (model.plus if s == 1 else model.minus)[0], {"zeta": zeta}


def egu_products(rng: Generator, d: int, m: int, sigma: float, eta: float, beta: float, T: int) -> Array:
    """v+ v- for every feature at every step, on a real X."""
    examples = StackedRotations(d=d, m=m, sigma=sigma).draw(rng)
    models = islice(numerics.EGUPlusMinus(eta=eta, beta=beta)(examples, rng), T)
    return np.array([model.plus * model.minus for model in models])


def approximated_egu_step(
    rng: Generator, d: int, m: int, sigma: float, eta: float, beta: float
) -> tuple[float, dict[str, float]]:
    """The first weight after its third step on a real X, and the weight and gradient before that step."""
    examples = StackedRotations(d=d, m=m, sigma=sigma).draw(rng)
    *_, before, after = numerics.trajectory(numerics.ApproximatedEGUPlusMinus(eta, beta), examples, steps=3)
    return after[0], {"w": before[0], "g": examples.gradient(before)[0]}


@cache
def _best_step(learner: Learner, d: int, m: int, sigma: float, T: int) -> int:
    """Chosen on draws of its own, so that the error measured there is not biased by the choice."""
    problem = StackedRotations(d=d, m=m, sigma=sigma)
    return int(simulate(learner, problem, runs=_TUNING_RUNS, steps=T, seed=_TUNING_SEED).mean.argmin()) + 1


def error_at_best_step(
    rng: Generator, runs: int, learner: Learner, d: int, m: int, sigma: float, T: int
) -> Array:
    steps = _best_step(learner, d, m, sigma, T)
    if isinstance(learner, numerics.RidgePath):  # Its steps do not build on each other.
        learner, steps = numerics.Ridge(penalty=learner.penalty / steps), 1
    return _error(learner, rng, runs, d, m, sigma, steps)


def tuned_error(
    rng: Generator,
    runs: int,
    learner: Callable[..., Learner],
    eta: float,
    d: int,
    m: int,
    sigma: float,
    T: int,
) -> Array:
    return error_at_best_step(rng, runs, learner(eta=eta), d, m, sigma, T)


@cache
def _training_set(d: int, n: int) -> tuple[Array, Array, Array, Array]:
    """A fixed X, y, test input and rotation: invariance is claimed of each, not of their average."""
    rng = np.random.default_rng([d, n])
    examples = numerics.GaussianDesign(d=d, n=n, sigma=0.1).draw(rng)
    return examples.X, examples.y, rng.standard_normal((1, d)), haar_rotation(d, rng)


def prediction(rng: Generator, learner: Learner, d: int, n: int, T: int) -> float:
    X, y, x, _ = _training_set(d, n)
    return float(numerics.fit(learner, X, y, steps=T, seed=rng).predict(x)[0])


def rotated_prediction(rng: Generator, learner: Learner, d: int, n: int, T: int) -> float:
    X, y, x, U = _training_set(d, n)
    return float(numerics.fit(learner, X @ U.T, y, steps=T, seed=rng).predict(x @ U.T)[0])


def rotation_that_matters(rng: Generator, learner: Learner, d: int, n: int, T: int) -> dict[str, Any] | None:
    problem = numerics.GaussianDesign(d=d, n=n, sigma=0.1)
    found = numerics.check_rotation_invariance(learner, problem, steps=T, seed=rng).witness
    return None if found is None else vars(found)


def priming_beats_least_squares(rng: Generator, factors: str, n: int, t: int) -> bool:
    """After t rows of the slides' n x n sign matrix, by the loss on all n."""
    rows = numerics.RandomSigns(d=n, n=n, sigma=0, target=numerics.sparse_target(n, k=3)).draw(rng)

    def loss(learner: Learner) -> float:
        return float(np.mean((numerics.fit(learner, rows.X[:t], rows.y[:t]).predict(rows.X) - rows.y) ** 2))

    return loss(numerics.Priming(factors=factors)) < loss(numerics.LeastSquares())
