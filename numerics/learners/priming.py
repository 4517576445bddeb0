"""Priming: scale each feature by a prime factor, then apply least squares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from numerics.arguments import Array
from numerics.data import Data


def _least_squares(X: Array, y: Array) -> Array:
    return np.asarray(np.linalg.lstsq(X, y, rcond=None)[0], dtype=np.float64)


def _one_dimensional(X: Array, y: Array) -> Array:
    X, units = _rescaled(X)
    return _ratio(y @ X, (X * X).sum(axis=0)) / units


def _pearson(X: Array, y: Array) -> Array:
    # Shifting by the first example makes a constant column exactly 0, which its rounded mean would not.
    X, y = _rescaled(X - X[0])[0], _rescaled(y - y[0])[0]
    X, y = X - X.mean(axis=0), y - y.mean()
    return _ratio(y @ X, np.linalg.norm(X, axis=0) * np.linalg.norm(y))


def _rescaled(columns: Array) -> tuple[Array, Array]:
    """Each column over a power of 2 near its size, so that its squares neither overflow nor vanish."""
    units = np.ldexp(0.5, np.frexp(np.abs(columns).max(axis=0))[1])
    return columns / units, units


def _ratio(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


_FACTORS: dict[str, Callable[[Array, Array], Array]] = {
    "one-dimensional": _one_dimensional,
    "pearson": _pearson,
    "least-squares": _least_squares,
}


@dataclass(frozen=True)
class Priming:
    """w = diag(p) (X diag(p))^+ y, where `factors` chooses p:

    - "one-dimensional": least squares on each feature alone;
    - "pearson": each feature's correlation with the labels;
    - "least-squares": X^+ y.

    A factor that is undefined is 0, so its feature gets weight 0: that of a zero column and, under
    "pearson", that of a constant column, or every factor if the labels are constant.
    """

    factors: str

    def __post_init__(self) -> None:
        if self.factors not in _FACTORS:
            raise ValueError(f"factors must be one of {', '.join(_FACTORS)}; got {self.factors!r}")

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        factors = _FACTORS[self.factors](data.X, data.y) * data.X.any(axis=0)
        yield factors * _least_squares(data.X * factors, data.y)
