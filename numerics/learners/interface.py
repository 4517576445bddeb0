"""A learner is any callable `(data, rng)` that yields its model after each step.

>>> def sign_descent(data, rng):
...     w = np.zeros(data.shape)
...     while True:
...         w = w - 0.25 * np.sign(data.gradient(w))
...         yield w
>>> from numerics import fit
>>> fit(sign_descent, [[1, 0], [0, 1]], [1, 0], steps=4).weights
array([1., 0.])

A learner in closed form yields once, or simply returns its model.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

from numerics.arguments import count, non_negative, positive
from numerics.data import Data, Stream
from numerics.models import LogSimplex, Model, TwoSided, real_output

Learner = Callable[[Data, Generator], Iterator[Model] | Model]

_CHECKS: dict[str, Callable[[str, Any], float]] = {
    "eta": non_negative,
    "penalty": non_negative,
    "beta": positive,
    "total": positive,
    "sigma": positive,
    "hidden": count,
}


@dataclass(frozen=True)
class Checked:
    """A parameter's name means the same in every learner, and so does its check."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in _CHECKS and not (value is None and field.default is None):
                object.__setattr__(self, field.name, _CHECKS[field.name](field.name, value))


@dataclass(frozen=True)
class Online:
    """The online form of a gradient learner: a step sees one example, in order, pass after pass.

    The example's loss is (x.w - y)^2, so a rate stated for (x.w - y)^2 / 2 is twice `eta`.
    """

    learner: Learner

    def __post_init__(self) -> None:
        _require_learner(self.learner)

    def __call__(self, data: Data, rng: Generator) -> Iterator[Model] | Model:
        return self.learner(Stream(data), rng)


def _require_learner(learner: object) -> None:
    if isinstance(learner, type) or not callable(learner):
        raise ValueError(f"a learner is a callable such as GradientDescent(eta=0.1), got {learner!r}")


def models(learner: Learner, data: Data, rng: Generator, steps: int) -> Iterator[Model]:
    """The learner's first `steps` models: at least one, each of the right shape."""
    _require_learner(learner)
    result = learner(data, rng)
    model = None
    for model in islice(result, steps) if isinstance(result, Iterator) else [result]:
        if not (isinstance(model, TwoSided | LogSimplex) or callable(model)):
            if not isinstance(model, np.ndarray) or model.shape != data.shape:
                found = f"shape {model.shape}" if isinstance(model, np.ndarray) else type(model).__name__
                raise ValueError(f"the learner must yield an array of data.shape = {data.shape}, got {found}")
            model = real_output(model)
        yield model
    if model is None:
        raise ValueError("the learner yielded no model; yield the weights after each step")
