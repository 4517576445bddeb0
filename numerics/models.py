"""What a learner yields after a step: a weight vector, a pair of them, or any function of the inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from numerics.arguments import Array


@dataclass(frozen=True, eq=False)
class TwoSided:
    """The weights w = plus - minus of EGU±."""

    plus: Array
    minus: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class LogSimplex:
    """The weights w = plus - minus of EG and EG±, kept as logarithms; together they sum to `total`."""

    log_plus: Array
    log_minus: Array
    total: float

    @cached_property
    def plus(self) -> Array:
        return np.exp(self.log_plus)

    @cached_property
    def minus(self) -> Array:
        return np.exp(self.log_minus)

    @cached_property
    def weights(self) -> Array:
        return self.plus - self.minus

    def log_error(self, target: Array) -> Array:
        """ln |w - target|^2, accurate even where w rounds to a target that is a corner of the simplex."""
        larger = np.maximum(self.log_plus, self.log_minus)
        smaller = np.minimum(self.log_plus, self.log_minus)
        log_size = larger + np.log(-np.expm1(smaller - larger))
        log_gap = np.where(target == 0, log_size, np.log(np.abs(self.weights - target)))
        for i in np.flatnonzero(np.abs(target) == self.total):
            toward, away = (self.log_plus, self.log_minus)[:: 1 if target[i] > 0 else -1]
            # total - (toward_i - away_i) is the sum of all other weights plus away_i: no cancellation.
            terms = np.concatenate([np.delete(toward, i, axis=-1), away, away[..., i : i + 1]], axis=-1)
            log_gap[..., i] = logsumexp(terms, axis=-1)
        return np.asarray(logsumexp(2 * log_gap, axis=-1))


Predictor = Callable[[Array], Array]
Model = Array | TwoSided | LogSimplex | Predictor


def weights_of(model: Model) -> Array:
    if isinstance(model, TwoSided | LogSimplex):
        return model.weights
    if callable(model):
        raise ValueError("this learner is not linear and has no weight vector; use its predictions")
    return model


def real_output(output: ArrayLike) -> Array:
    """A cast alone would drop an imaginary part, and read what a mask hides."""
    if np.iscomplexobj(output) or np.ma.is_masked(output):
        raise ValueError("the learner gave complex or masked numbers; it must give real ones")
    return np.asarray(output, dtype=np.float64)


def predict(model: Model, inputs: Array) -> Array:
    if not callable(model):
        return inputs @ weights_of(model)
    predictions = real_output(model(inputs))
    if predictions.shape != (len(inputs),):
        raise ValueError(
            f"the learner's predictor returned shape {predictions.shape} for {len(inputs)} inputs; "
            "return one number an input"
        )
    return predictions


def log_error(model: Model, target: Array) -> Array:
    """ln |w - target|^2 for each run."""
    gap = weights_of(model) - target
    error = np.einsum("...i,...i", gap, gap)
    # The log domain is slow, and adds digits only once the gap nears the rounding of w.
    if isinstance(model, LogSimplex) and np.any(error < 1e-12 * model.total**2):
        return model.log_error(target)
    return np.asarray(np.log(error))
