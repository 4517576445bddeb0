"""The exponentiated gradient family. "PlusMinus" is the two-sided form, w = v+ - v-."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from numerics.arguments import Array
from numerics.data import Data
from numerics.learners.interface import Checked
from numerics.models import LogSimplex, TwoSided


@dataclass(frozen=True)
class Unnormalised(Checked):
    """The parameters of a learner whose weights start at scale `beta`, by default 1/(2d)."""

    eta: float
    beta: float | None = None

    def _start(self, data: Data) -> float:
        return 1 / (2 * data.d) if self.beta is None else self.beta


class EGU(Unnormalised):
    """w <- w exp(-eta grad L(w)), from beta."""

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        # Summing the exponent lets a weight that underflowed to 0 come back.
        log_w = np.full(data.shape, np.log(self._start(data)))
        w = np.exp(log_w)
        while True:
            log_w -= self.eta * data.gradient(w)
            w = np.exp(log_w)
            yield w


class EGUPlusMinus(Unnormalised):
    """v± <- v± exp(∓eta grad L(w)), from v± = beta. Its models have `plus`, `minus` and `weights`."""

    def __call__(self, data: Data, rng: Generator) -> Iterator[TwoSided]:
        plus = minus = np.full(data.shape, self._start(data))
        w = plus - minus
        while True:
            factor = np.exp(-self.eta * data.gradient(w))
            plus, minus = plus * factor, minus / factor
            w = plus - minus
            yield TwoSided(plus, minus, w)


class ApproximatedEGUPlusMinus(Unnormalised):
    """w <- w - eta sqrt(w^2 + 4 beta^2) grad L(w), from 0: EGU± to first order in eta."""

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        floor = 4 * self._start(data) ** 2
        w = np.zeros(data.shape)
        while True:
            step = w * w
            step += floor
            np.sqrt(step, out=step)
            step *= data.gradient(w)
            step *= self.eta
            w = w - step
            yield w


@dataclass(frozen=True)
class EG(Checked):
    """EGU with the weights rescaled to sum to `total`, from uniform weights."""

    eta: float
    total: float = 1.0

    def __call__(self, data: Data, rng: Generator) -> Iterator[LogSimplex]:
        exponent, absent = np.zeros(data.shape), np.full(data.shape, -np.inf)
        w = np.full(data.shape, self.total / data.d)
        while True:
            exponent -= self.eta * data.gradient(w)
            model = LogSimplex(_normalise(exponent, self.total), absent, self.total)
            w = model.plus
            yield model


@dataclass(frozen=True)
class EGPlusMinus(Checked):
    """EGU± with all 2d weights rescaled to sum to `total`, from uniform weights.

    Its models have `plus`, `minus` and `weights`, and `log_plus` and `log_minus`, which never underflow.
    """

    eta: float
    total: float = 1.0

    def __call__(self, data: Data, rng: Generator) -> Iterator[LogSimplex]:
        exponent, w = np.zeros(data.shape), np.zeros(data.shape)
        while True:
            exponent -= self.eta * data.gradient(w)
            both = _normalise(np.concatenate([exponent, -exponent], axis=-1), self.total)
            model = LogSimplex(both[..., : data.d], both[..., data.d :], self.total)
            w = model.weights
            yield model


def _normalise(exponent: Array, total: float) -> Array:
    """The logarithms of weights proportional to exp(exponent) that sum to `total`."""
    shifted: Array = exponent - exponent.max(axis=-1, keepdims=True)
    shifted += np.log(total / np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted
