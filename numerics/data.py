"""What a learner sees of a training set. The loss is always L(w) = |Xw - y|^2 / n."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import cycle

from numpy.typing import ArrayLike

from numerics.arguments import Array, count, finite_array


class Data(ABC):
    """One training set, or a batch of them with one row of weights each."""

    n: int
    shape: tuple[int, ...]  # of the weights: (d,) or (runs, d)
    _remedy = ""

    @property
    def d(self) -> int:
        return self.shape[-1]

    @abstractmethod
    def gradient(self, w: Array) -> Array:
        """The gradient 2 X^T (Xw - y) / n, as a new array."""

    @property
    def X(self) -> Array:
        raise ValueError(f"this learner reads X, {self._remedy}")

    @property
    def y(self) -> Array:
        raise ValueError(f"this learner reads y, {self._remedy}")

    @property
    def gram(self) -> Array | None:
        """X^T X / n, or None for the identity."""
        raise ValueError(f"this learner reads X^T X, {self._remedy}")

    @property
    def moment(self) -> Array:
        """X^T y / n."""
        raise ValueError(f"this learner reads X^T y, {self._remedy}")


class Examples(Data):
    """A training set: `X` has one example a row, `y` one label an example.

    >>> import numpy as np
    >>> Examples([[1, 0], [0, 2]], [1, 2]).gradient(np.zeros(2))
    array([-1., -4.])
    """

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        self._X = finite_array("X", X, shape="(examples, features)", dimensions=(2,))
        self._y = finite_array("y", y, shape="(examples,)", dimensions=(1,))
        self.n, self.shape = len(self._X), self._X.shape[1:]
        if len(self._y) != self.n:
            raise ValueError(f"X has {self.n} rows but y has {len(self._y)} labels; give one label a row")

    @property
    def X(self) -> Array:
        return self._X

    @property
    def y(self) -> Array:
        return self._y

    @cached_property
    def gram(self) -> Array:
        return self._X.T @ self._X / self.n

    @cached_property
    def moment(self) -> Array:
        return self._y @ self._X / self.n

    def gradient(self, w: Array) -> Array:
        return (self._X @ w - self._y) @ self._X * (2 / self.n)


class Statistics(Data):
    """Training sets known only by `moment` = X^T y / n and `gram` = X^T X / n (None: the identity).

    `moment` has shape (d,) or (runs, d); `gram` has shape (d, d) or (runs, d, d).
    """

    _remedy = "which sufficient statistics do not hold; give it Examples, or pass dense=True to simulate"

    def __init__(self, *, n: int, moment: ArrayLike, gram: ArrayLike | None = None) -> None:
        self.n = count("n", n)
        self._moment = finite_array("moment", moment, shape="(d,) or (runs, d)", dimensions=(1, 2))
        self.shape = self._moment.shape
        self._gram = None
        if gram is not None:
            self._gram = finite_array("gram", gram, shape="(d, d) or (runs, d, d)", dimensions=(2, 3))
            if self._gram.shape not in ((self.d, self.d), (*self.shape, self.d)):
                raise ValueError(f"gram has shape {self._gram.shape}, but moment has shape {self.shape}")
            if abs(self._gram - self._gram.swapaxes(-1, -2)).max() > 1e-5 * abs(self._gram).max():
                raise ValueError("gram is not symmetric, so it is not X^T X / n")

    @property
    def gram(self) -> Array | None:
        return self._gram

    @property
    def moment(self) -> Array:
        return self._moment

    def gradient(self, w: Array) -> Array:
        gradient = (w if self._gram is None else apply(self._gram, w)) - self._moment
        gradient *= 2
        return gradient


class Stream(Data):
    """Each call of `gradient` uses one example alone: the next that `order` names, by default in passes."""

    _remedy = "but Online shows it only gradients; use it without Online"

    def __init__(self, data: Data, order: Iterator[int] | None = None) -> None:
        self.n, self.shape, self._X, self._y = data.n, data.shape, data.X, data.y
        self._order = order or cycle(range(data.n))

    def gradient(self, w: Array) -> Array:
        i = next(self._order)
        gradient: Array = 2 * (self._X[i] @ w - self._y[i]) * self._X[i]
        return gradient


def apply(matrix: Array, vector: Array) -> Array:
    """Matrix times vector, over any leading batch axis."""
    return (matrix @ vector[..., None])[..., 0]
