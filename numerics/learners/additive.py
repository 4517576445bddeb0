"""The rotation-invariant linear learners: gradient descent, ridge and least squares."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from numerics.arguments import Array
from numerics.data import Data, Examples, apply
from numerics.learners.interface import Checked


@dataclass(frozen=True)
class GradientDescent(Checked):
    """w <- w - eta grad L(w), from 0."""

    eta: float

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        w = np.zeros(data.shape)
        while True:
            w = w - self.eta * data.gradient(w)
            yield w


@dataclass(frozen=True)
class Ridge(Checked):
    """w = (X^T X + penalty I)^+ X^T y."""

    penalty: float

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        yield _ridge_solver(data)(self.penalty)


@dataclass(frozen=True)
class RidgePath(Checked):
    """Ridge with `penalty / t` at step t."""

    penalty: float

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        solve = _ridge_solver(data)
        for t in itertools.count(1):
            yield solve(self.penalty / t)


@dataclass(frozen=True)
class LeastSquares:
    """w = X^+ y: of all minimisers of the loss, the shortest."""

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        yield _ridge_solver(data)(0.0)


def _ridge_solver(data: Data) -> Callable[[float], Array]:
    """penalty -> weights, from one decomposition. Directions that X does not span get weight 0."""
    epsilon = np.finfo(np.float64).eps
    if isinstance(data, Examples):
        # The SVD of X keeps the digits that forming X^T X would lose.
        left, singular, right = np.linalg.svd(data.X, full_matrices=False)
        spanned = singular > singular[0] * max(data.n, data.d) * epsilon
        left, singular, right = left[:, spanned], singular[spanned], right[spanned]
        labels = data.y @ left
        return lambda penalty: labels / (singular + penalty / singular) @ right
    if data.gram is None:
        return lambda penalty: data.moment / (1 + penalty / data.n)
    spectrum, basis = np.linalg.eigh(data.gram)
    spectrum = np.where(spectrum > spectrum[..., -1:] * data.d * epsilon, spectrum, np.inf)
    moment = apply(basis.swapaxes(-1, -2), data.moment)
    return lambda penalty: apply(basis, moment / (spectrum + penalty / data.n))
