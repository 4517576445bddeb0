"""The algorithms, as one would run them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def descend(gradient: Callable[[Array], Array], start: Array, eta: float, T: int) -> Array:
    """The iterates w[0], ..., w[T]. With a noisy gradient this is SGD."""
    w = [start]
    for _ in range(T):
        w.append(w[-1] - eta * gradient(w[-1]))
    return np.array(w)


def updated_inverse(inverse: Array, x: Array) -> Array:
    """The inverse of V + outer(x, x) from that of V, by Sherman and Morrison's formula."""
    image = inverse @ x
    return inverse - np.outer(image, image) / (1 + x @ image)


def indices(totals: Array, pulls: Array, T: int) -> Array:
    """The upper confidence bound of each arm, which is infinite for a new one."""
    n = np.maximum(pulls, 1)
    return np.where(pulls > 0, totals / n + np.sqrt(np.log(T) / n), np.inf)


def ucb(pull: Callable[[NDArray[np.intp]], Array], runs: int, K: int, T: int) -> Array:
    """How often each arm is pulled in each of several runs. `pull` takes one arm for each run."""
    totals, pulls, each = np.zeros((runs, K)), np.zeros((runs, K)), np.arange(runs)
    for _ in range(T):
        arms = indices(totals, pulls, T).argmax(axis=1)
        totals[each, arms] += pull(arms)
        pulls[each, arms] += 1
    return pulls
