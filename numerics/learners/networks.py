"""Two-layer networks: the spindly one, with one hidden node an input, and one with a dense first layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from numerics.arguments import Array
from numerics.data import Data, apply
from numerics.learners.interface import Checked
from numerics.learners.multiplicative import Unnormalised
from numerics.models import Predictor


class Spindly(Unnormalised):
    """Gradient descent on w = u * v, from u = sqrt(2 beta), v = 0. To first order in eta it is EGU±."""

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        u, v = np.full(data.shape, np.sqrt(2 * self._start(data))), np.zeros(data.shape)
        w = u * v
        while True:
            step = self.eta * data.gradient(w)
            u, v = u - step * v, v - step * u
            w = u * v
            yield w


class SpindlySquared(Unnormalised):
    """Gradient descent on w = u * u, from u = sqrt(beta). To first order it is EGU at the rate 4 eta."""

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        u = np.full(data.shape, np.sqrt(self._start(data)))
        w = u * u
        while True:
            u -= 2 * self.eta * data.gradient(w) * u
            w = u * u
            yield w


class SpindlyNaturalGradient(Unnormalised):
    """Natural gradient descent on w = u * v, from Spindly's start.

    With J = dw/d(u, v), a step is -eta (J^T G J)^+ J^T grad L, where G = X^T X / n. For invertible G the
    flow (eta -> 0) is rotation invariant; a finite step departs from it by the product of its two parts.
    """

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        u, v = np.full(data.shape, np.sqrt(2 * self._start(data))), np.zeros(data.shape)
        while True:
            # J = diag(norm) Q with orthonormal rows in Q, which reduces the 2d x 2d inverse to d x d.
            norm, gradient = np.hypot(u, v), data.gradient(u * v)
            if data.gram is None:
                direction = gradient / norm
            else:
                fisher = norm[..., :, None] * data.gram * norm[..., None, :]
                # A diverged run must not stop the others; its gradient keeps it non-finite.
                fisher[~np.isfinite(fisher)] = 0
                direction = apply(np.linalg.pinv(fisher, 1e-13, hermitian=True), norm * gradient)
            step = self.eta * direction / norm
            u, v = u - step * v, v - step * u
            yield u * v


@dataclass(frozen=True)
class DenseNet(Checked):
    """Gradient descent on a . tanh(W x), with `hidden` nodes and independent Gaussian starting weights."""

    eta: float
    hidden: int = 8

    def __call__(self, data: Data, rng: Generator) -> Iterator[Predictor]:
        X, y = data.X, data.y
        first = rng.standard_normal((data.d, self.hidden)) / np.sqrt(data.d)
        second = rng.standard_normal(self.hidden) / np.sqrt(self.hidden)
        while True:
            activation = np.tanh(X @ first)
            step = (activation @ second - y) * (2 * self.eta / data.n)
            first = first - X.T @ (np.outer(step, second) * (1 - activation**2))
            second = second - step @ activation
            yield partial(_dense_prediction, first, second)


def _dense_prediction(first: Array, second: Array, inputs: Array) -> Array:
    return np.tanh(inputs @ first) @ second
