"""Noisy linear regression problems: y = X target + N(0, sigma^2 I).

Every design has E[x x^T] = I on its test inputs, so the excess risk of weights w is |w - target|^2.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from numerics.arguments import Array, count, finite_array, non_negative, refuse_oversize
from numerics.data import Examples, Statistics, apply

_FRESH_TEST_INPUTS = 256


def sparse_target(d: int, *, k: int = 1) -> Array:
    """The weights whose prediction is the mean of the first k of d features.

    >>> sparse_target(4, k=2)
    array([0.5, 0.5, 0. , 0. ])
    """
    d, k = count("d", d), count("k", k)
    if k > d:
        raise ValueError(f"k must be at most d = {d}, got {k}")
    return np.where(np.arange(d) < k, 1 / k, 0.0)


def haar_rotation(d: int, rng: Generator) -> Array:
    """A uniformly distributed orthogonal matrix."""
    q, r = np.linalg.qr(rng.standard_normal((d, d)))
    # QR is unique, and so Haar, only once the diagonal of R is made positive.
    return np.asarray(q * np.copysign(1, np.diagonal(r)))


class Problem(ABC):
    """A distribution of training sets with `n` examples of `d` features. The target defaults to e_1."""

    def __init__(self, *, d: int, n: int, sigma: float, target: ArrayLike | None = None) -> None:
        self.d, self.n, self.sigma = count("d", d), count("n", n), non_negative("sigma", sigma)
        chosen = sparse_target(self.d) if target is None else target
        self.target = finite_array("target", chosen, shape="(d,)", dimensions=(1,)).copy()
        if len(self.target) != self.d:
            raise ValueError(f"target has {len(self.target)} entries, but d is {self.d}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: d={self.d}, n={self.n}, sigma={self.sigma}>"

    @property
    def floats_per_run(self) -> int:
        """The size of one run's sufficient statistics."""
        return self.d * (self.d + 1)

    def draw(self, rng: Generator) -> Examples:
        """One training set, with its dense X."""
        refuse_oversize("a dense X", self.n, self.d, remedy="shrink it, or use sufficient statistics")
        X = self._design(self.n, rng)
        return Examples(X, X @ self.target + self.sigma * rng.standard_normal(self.n))

    def draw_statistics(self, rng: Generator, *, runs: int) -> Statistics:
        """The sufficient statistics of `runs` independent training sets, with the law that `draw` gives."""
        refuse_oversize("X^T X", self.d, self.d, remedy="lower d, or use StackedRotations")
        grams, moments = zip(*(self._statistics(rng) for _ in range(count("runs", runs))), strict=True)
        return Statistics(n=self.n, moment=np.stack(moments), gram=np.stack(grams))

    def test_inputs(self, examples: Examples, rng: Generator) -> Array:
        """Inputs on which the mean squared gap to the target's predictions estimates the excess risk."""
        return self._design(_FRESH_TEST_INPUTS, rng)

    def _statistics(self, rng: Generator) -> tuple[Array, Array]:
        examples = self.draw(rng)
        return examples.gram, examples.moment

    @abstractmethod
    def _design(self, n: int, rng: Generator) -> Array: ...


def problem_or_examples(given: object, y: ArrayLike | None) -> Problem | Examples:
    """A caller's own data may come as `X, y`, as `(X, y)` or as `Examples(X, y)`."""
    X: Any = given
    if isinstance(given, Problem | Examples):
        if y is not None:
            raise ValueError(
                f"{type(given).__name__} has its own labels; pass options by name, as in steps=5"
            )
        return given
    if y is None and not (isinstance(given, tuple) and len(given) == 2):
        raise ValueError(
            "give a problem such as GaussianDesign(d=8, n=5, sigma=0.1), or your own X and y; "
            f"got only {type(given).__name__}"
        )
    return Examples(*X) if y is None else Examples(X, y)


class StackedRotations(Problem):
    """X is m copies of sqrt(d) V, for a Haar-distributed rotation V. The test inputs are its rows."""

    def __init__(self, *, d: int, m: int, sigma: float, target: ArrayLike | None = None) -> None:
        self.m = count("m", m)
        super().__init__(d=d, n=self.m * count("d", d), sigma=sigma, target=target)

    @property
    def floats_per_run(self) -> int:
        return self.d

    def draw_statistics(self, rng: Generator, *, runs: int) -> Statistics:
        # X^T X = n I and X^T noise ~ N(0, n sigma^2 I) whatever V is, so V need not be drawn.
        noise = rng.standard_normal((count("runs", runs), self.d))
        return Statistics(n=self.n, moment=self.target + self.sigma / self.n**0.5 * noise)

    def test_inputs(self, examples: Examples, rng: Generator) -> Array:
        return examples.X[: self.d]

    def _design(self, n: int, rng: Generator) -> Array:
        return np.tile(np.sqrt(self.d) * haar_rotation(self.d, rng), (self.m, 1))


class StackedHadamard(StackedRotations):
    """X is m copies of Sylvester's d x d Hadamard matrix; d is a power of 2."""

    def __init__(self, *, d: int, m: int, sigma: float, target: ArrayLike | None = None) -> None:
        super().__init__(d=d, m=m, sigma=sigma, target=target)
        if self.d.bit_count() != 1:
            raise ValueError(f"d must be a power of 2 for a Hadamard design, got {d}")

    def _design(self, n: int, rng: Generator) -> Array:
        from scipy.linalg import hadamard

        return np.tile(hadamard(self.d, dtype=np.float64), (self.m, 1))


class GaussianDesign(Problem):
    """X has independent standard normal entries."""

    def _design(self, n: int, rng: Generator) -> Array:
        return rng.standard_normal((n, self.d))

    def _statistics(self, rng: Generator) -> tuple[Array, Array]:
        if self.n < self.d:
            return super()._statistics(rng)
        # Bartlett: X^T X = R R^T for this triangular R, and then X^T noise = sigma R g, at any n.
        root = np.tril(rng.standard_normal((self.d, self.d)), -1)
        np.fill_diagonal(root, np.sqrt(rng.chisquare(float(self.n) - np.arange(self.d))))
        gram = root @ root.T / self.n
        return gram, gram @ self.target + self.sigma / self.n * apply(root, rng.standard_normal(self.d))


class RandomSigns(Problem):
    """X has independent entries, -1 or 1 with equal probability."""

    def _design(self, n: int, rng: Generator) -> Array:
        return rng.choice([-1.0, 1.0], size=(n, self.d))
