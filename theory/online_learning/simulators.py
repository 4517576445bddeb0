"""The three algorithms, played against adversaries."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Vector = NDArray[np.float64]
#: Chooses a round's gradient or losses, having seen the learner's play.
Adversary = Callable[[Generator, Vector], Vector]

_ROUNDING = 1e-9


def _random_direction(rng: Generator, w: Vector) -> Vector:
    return rng.standard_normal(len(w))


def _against_the_learner(rng: Generator, w: Vector) -> Vector:
    return w if w.any() else _random_direction(rng, w)


def _one_direction(rng: Generator, w: Vector) -> Vector:
    return np.ones_like(w)


def _coin_flips(rng: Generator, p: Vector) -> Vector:
    return rng.integers(2, size=len(p)).astype(float)


def _against_the_favourites(rng: Generator, p: Vector) -> Vector:
    """The experts that hold the first half of the weight lose."""
    order = np.argsort(-p, kind="stable")
    losses = np.zeros_like(p)
    losses[order] = np.cumsum(p[order]) - p[order] < 1 / 2 - _ROUNDING
    return losses


GRADIENTS = {"random": _random_direction, "adaptive": _against_the_learner, "constant": _one_direction}
LOSSES = {"random": _coin_flips, "adaptive": _against_the_favourites}


def gradient_descent_regret(
    rng: Generator, adversary: Adversary, d: int, T: int, D: float, G: float, eta: float
) -> float:
    """On linear losses with gradients of length G, from the centre of a ball of radius D."""
    w, total, paid = np.zeros(d), np.zeros(d), 0.0
    for _ in range(T):
        direction = adversary(rng, w)
        g = G * direction / np.linalg.norm(direction)
        paid += float(g @ w)
        total += g
        w = w - eta * g
        w = w * D / max(D, float(np.linalg.norm(w)))
    return paid + D * float(np.linalg.norm(total))


def exponential_weights_regret(rng: Generator, adversary: Adversary, N: int, T: int, eta: float) -> float:
    totals, paid = np.zeros(N), 0.0
    for _ in range(T):
        weights = np.exp(-eta * (totals - totals.min()))
        p = weights / weights.sum()
        losses = adversary(rng, p)
        paid += float(p @ losses)
        totals += losses
    return paid - float(totals.min())


def failure_of_telescoping(
    rng: Generator, running_maximum: bool, T: int, alpha: float, beta_2: float
) -> dict[str, object] | None:
    """Gradients on which the step fails, for Adam without momentum on [-1, 1], where x_star = 1 and D = 2."""
    gradients = rng.standard_cauchy(T)
    x = v = moment = weight = weighted = 0.0
    for t, g in enumerate(gradients, start=1):
        v = beta_2 * v + (1 - beta_2) * g**2
        moment = max(moment, v) if running_maximum else v / (1 - beta_2**t)
        previous, weight = weight, np.sqrt(moment * t) / alpha
        weighted += (x - 1) ** 2 * (weight - previous)
        x = min(1.0, max(-1.0, x - g / weight))
    if weighted <= 4 * weight * (1 + _ROUNDING):
        return None
    return {"g": gradients, "left": weighted, "right": 4 * weight}
