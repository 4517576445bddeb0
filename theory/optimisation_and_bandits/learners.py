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
