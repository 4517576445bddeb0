"""The learners, run on problems that meet the theorems' hypotheses."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from theory.optimisation_and_bandits import learners
from theory.optimisation_and_bandits.learners import Array

#: Chooses the direction of a feature, having seen the inverse of the design matrix.
Chooser = Callable[[Generator, Array], Array]


def _random_direction(rng: Generator, d: int) -> Array:
    v = rng.standard_normal(d)
    return v / np.linalg.norm(v)


def _gaps(rng: Generator, d: int, T: int, L: float, mu: float, eta: float, R: float) -> Array:
    """f(w[t]) - f(0), where f is mu-strongly convex and L-smooth.

    It is a quadratic plus Huber functions, with the kink at which they are the worst case for T steps.
    """
    weights, kink = (L - mu) * np.linspace(1, 0, d), R / (2 * L * eta * T + 1)
    start = R * _random_direction(rng, d)
    w = learners.descend(lambda w: mu * w + weights * w.clip(-kink, kink), start, eta, T)
    slopes = w.clip(-kink, kink)
    values: Array = np.sum(mu * w**2 / 2 + weights * slopes * (w - slopes / 2), axis=1)
    return values


def final_gap(rng: Generator, d: int, T: int, L: float, eta: float, R: float) -> float:
    return float(_gaps(rng, d, T, L, 0, eta, R)[T])


def gap_ratio(rng: Generator, d: int, T: int, L: float, mu: float, eta: float) -> float:
    gaps = _gaps(rng, d, T, L, mu, eta, 1)
    return float(gaps[T] / gaps[0])


def mean_squared_gradient(
    rng: Generator, runs: int, d: int, T: int, L: float, eta: float, sigma: float
) -> Array:
    """Along SGD on L*sum(1 - cos(w)), from a point at which that is L*d."""

    def noisy_gradient(w: Array) -> Array:
        return L * np.sin(w) + rng.normal(0, sigma / np.sqrt(d), w.shape)

    w = learners.descend(noisy_gradient, np.full((runs, d), np.pi / 2), eta, T)
    return np.asarray(np.sum((L * np.sin(w[:T])) ** 2, axis=2).mean(axis=0))


def coins(rng: Generator, p: Array) -> Array:
    """One independent toss for each probability."""
    return (rng.random(p.shape) < p).astype(float)


def sample_mean(rng: Generator, runs: int, T: int, a: float, b: float, mu: float) -> Array:
    draws = a + (b - a) * coins(rng, np.full((runs, T), (mu - a) / (b - a)))
    return np.asarray(draws.mean(axis=1))


def ucb_regret(rng: Generator, runs: int, K: int, T: int, Delta: float) -> Array:
    mu = np.full(K, (1 - Delta) / 2)
    mu[-1] += Delta
    pulls = learners.ucb(lambda arms: coins(rng, mu[arms]), runs, K, T)
    return np.asarray(pulls @ (mu[-1] - mu))


FEATURES: dict[str, Chooser] = {
    "random": lambda rng, inverse: _random_direction(rng, len(inverse)),
    "least explored": lambda rng, inverse: np.linalg.eigh(inverse).eigenvectors[:, -1],
}


def elliptical_potential(rng: Generator, choose: Chooser, d: int, T: int, lam: float, B: float) -> float:
    inverse, potential = np.eye(d) / lam, 0.0
    for _ in range(T):
        x = B * choose(rng, inverse)
        potential += min(1.0, float(x @ inverse @ x))
        inverse = learners.updated_inverse(inverse, x)
    return potential
