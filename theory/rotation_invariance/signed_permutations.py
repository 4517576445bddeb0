"""Theorem 1 on the finite group of signed permutations, where each expectation is a sum of fractions.

The inputs are a random signed permutation of the columns of one matrix, whose last row is the test input.
Labels are x.w plus noise of -1 or 1, for w = U^T e_1, which is one of the 2d signed unit vectors.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from statistics import mean

import numpy as np
from numpy.random import Generator

from numerics import Learner, fit

Row = tuple[int, ...]
# With two examples, small integers and rates that are powers of 2, two steps involve no rounding.
_EXAMPLES = _STEPS = 2


def failure_of_theorem_1(rng: Generator, learner: Learner, d: int) -> dict[str, object] | None:
    """Inputs on which the learner's expected loss depends on U, or lies below the Bayes loss."""
    inputs = rng.integers(-1, 2, size=(_EXAMPLES + 1, d))
    orbit = [
        inputs[:, order] * signs for order in permutations(range(d)) for signs in product((1, -1), repeat=d)
    ]
    targets = [*np.eye(d, dtype=int), *-np.eye(d, dtype=int)]

    @cache
    def predicted(rows: tuple[Row, ...], y: Row) -> Fraction:
        return Fraction(fit(learner, rows[:-1], y, steps=_STEPS).predict(rows[-1:])[0])

    losses: list[Fraction] = []
    posteriors: defaultdict[object, list[Fraction]] = defaultdict(list)
    for target in targets:
        squares = []
        for matrix, noise in product(orbit, product((1, -1), repeat=_EXAMPLES)):
            *clean, label = (matrix @ target).tolist()
            seen = tuple(map(tuple, matrix.tolist())), tuple(a + b for a, b in zip(clean, noise, strict=True))
            squares.append((predicted(*seen) - label) ** 2)
            posteriors[seen].append(Fraction(label))
        losses.append(mean(squares) + 1)  # The test label's own noise adds 1.
    centred = [(labels, mean(labels)) for labels in posteriors.values()]
    bayes = mean((label - centre) ** 2 for labels, centre in centred for label in labels) + 1
    if len(set(losses)) == 1 and losses[0] >= bayes:
        return None
    return {"inputs": inputs, "losses": ", ".join(map(str, losses)), "Bayes loss": bayes}
