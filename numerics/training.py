"""Running a learner on one's own data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from numerics.arguments import Array, count, finite_array, require_instance
from numerics.data import Data, Examples
from numerics.learners.interface import Learner, models
from numerics.models import Model, predict, weights_of

# A run has blown up once it ends this many times worse than both its first step and predicting 0.
BLOW_UP = 1e6


class Diverged(ArithmeticError):
    """A learner's weights overflowed or its loss blew up."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A learner's last model."""

    model: Model
    d: int

    @property
    def weights(self) -> Array:
        return weights_of(self.model)

    def predict(self, X: ArrayLike) -> Array:
        inputs = finite_array("X", X, shape="(examples, features)", dimensions=(2,))
        if inputs.shape[1] != self.d:
            raise ValueError(f"X has {inputs.shape[1]} features, but the model was fitted on {self.d}")
        return predict(self.model, inputs)


def fit(learner: Learner, X: ArrayLike, y: ArrayLike, *, steps: int = 1, seed: int | Generator = 0) -> Fitted:
    """The model after `steps` steps on (X, y). Raises Diverged if the run does.

    >>> from numerics import Ridge
    >>> fit(Ridge(penalty=1), [[1, 0], [0, 1]], [2, 4]).weights
    array([1., 2.])
    """
    data = Examples(X, y)

    def loss(model: Model) -> float:
        return float(np.mean((predict(model, data.X) - data.y) ** 2))

    def overflows(model: Model) -> bool:
        # The loss costs n times as much as the weights' length, so it is computed only on suspicion.
        suspect = not callable(model) and not np.square(weights_of(model)).sum() < 1e200
        return suspect and not np.isfinite(loss(model))

    with np.errstate(all="ignore"):
        path = models(learner, data, np.random.default_rng(seed), count("steps", steps))
        last = next(path)
        limit = BLOW_UP * max(loss(last), float(np.mean(data.y**2)))
        # Multiplicative updates can come back from an overflow, to weights that are stuck at 0.
        for t, model in enumerate(path, start=1):
            if overflows(last):
                raise Diverged(f"{learner!r} diverged: its loss overflows at step {t}; lower its rate")
            last = model
        final = loss(last)
    if not np.isfinite(final) or final > limit:
        raise Diverged(f"{learner!r} diverged: its loss is {final:.3g} after {steps} steps; lower its rate")
    return Fitted(last, data.d)


def trajectory(learner: Learner, data: Data, *, steps: int, seed: int | Generator = 0) -> Array:
    """The weights after steps 1 to `steps`, of shape (steps, *data.shape).

    A learner that stops early keeps its last weights. Raises Diverged at the first that are not finite.
    """
    require_instance("data", data, Data, remedy="Examples(X, y) or Statistics(...)")
    path = np.empty((count("steps", steps), *data.shape))
    with np.errstate(all="ignore"):
        taken: Iterator[Model] = models(learner, data, np.random.default_rng(seed), steps)
        for t, model in enumerate(taken):
            path[t] = weights_of(model)
            if not np.isfinite(path[t]).all():
                raise Diverged(f"{learner!r} diverged: its weights overflow at step {t + 1}; lower its rate")
    path[t + 1 :] = path[t]
    return path
