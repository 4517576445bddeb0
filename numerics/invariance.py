"""Is a learner rotation invariant: is its prediction at Ux after (X U^T, y) that at x after (X, y)?"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from numerics.arguments import Array, count, positive
from numerics.data import Examples
from numerics.learners.interface import Learner
from numerics.problems import GaussianDesign, Problem, haar_rotation, problem_or_examples
from numerics.training import fit

_TEST_INPUTS = 4
# Relative to the labels: predictions this small may be all that rounding left of a cancellation.
_RESIDUE = 1e-13


@dataclass(frozen=True, eq=False)
class RotationWitness:
    """Trained on (X, y) the learner predicts `original` at x; on (X U^T, y) it predicts `rotated` at Ux.

    Each holds one prediction, or for a randomised learner a sample of them.
    """

    X: Array
    y: Array
    U: Array
    x: Array
    original: Array
    rotated: Array


@dataclass(frozen=True, eq=False)
class Invariance:
    """The largest `gap` seen, and the `threshold` beyond which a gap is a violation.

    A gap is a difference of predictions relative to their size or, if the learner is `randomised`, the
    Kolmogorov distance between two samples of predictions.
    """

    gap: float
    threshold: float
    randomised: bool
    witness: RotationWitness | None

    @property
    def passed(self) -> bool:
        return self.witness is None

    def __bool__(self) -> bool:
        return self.passed


def check_rotation_invariance(
    learner: Learner,
    problem: Problem | Examples | ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    steps: int = 10,
    trials: int = 3,
    samples: int = 400,
    alpha: float = 1e-9,
    tolerance: float = 1e-7,
    seed: int | Generator = 0,
) -> Invariance:
    """Search `trials` training sets and rotations for a violation. Passing is evidence, not proof.

    The default problem has 5 Gaussian examples of 8 features. Given your own X and y in its place, each
    trial rotates those. A learner whose predictions vary from run to run is run `samples` times each way,
    and is wrongly failed with probability at most `alpha`.
    Differences below `tolerance`, relative to the predictions, count as rounding.

    >>> from numerics import EGUPlusMinus, GradientDescent
    >>> [check_rotation_invariance(L(eta=0.1)).passed for L in (GradientDescent, EGUPlusMinus)]
    [True, False]
    """
    trials, samples = count("trials", trials), count("samples", samples)
    tolerance = positive("tolerance", tolerance)
    if positive("alpha", alpha) >= 1:
        raise ValueError(f"alpha must be below 1, got {alpha}")
    # Dvoretzky-Kiefer-Wolfowitz for each of the two samples, and a union bound over all comparisons.
    critical = math.sqrt(2 * math.log(4 * trials * _TEST_INPUTS / alpha) / samples)
    if critical >= 1:
        least = math.floor(critical**2 * samples) + 1
        raise ValueError(f"{samples} samples can show no violation at alpha = {alpha}; use at least {least}")
    source = problem_or_examples(GaussianDesign(d=8, n=5, sigma=0.1) if problem is None else problem, y)
    rng = np.random.default_rng(seed)

    results = []
    for _ in range(trials):
        examples = source if isinstance(source, Examples) else source.draw(rng)
        X, y, U = examples.X, examples.y, haar_rotation(source.d, rng)
        inputs = rng.standard_normal((_TEST_INPUTS, source.d))
        original = _sampler(learner, X, y, inputs, steps, rng)
        rotated = _sampler(learner, X @ U.T, y, inputs @ U.T, steps, rng)
        before, after = original(3), rotated(3)
        scale = float(max(np.abs(before).max(), np.abs(after).max())) or 1.0
        randomised = False
        gaps = np.abs(before[0] - after[0]) / scale
        # A few equal runs do not show that a learner is deterministic, so a violation is sampled in full.
        if gaps.max() > tolerance or _varies(before, after):
            before, after = original(samples), rotated(samples)
            randomised = _varies(before, after)
            if randomised:
                slack = tolerance * scale
                gaps = np.array([_kolmogorov(a, b, slack) for a, b in zip(before.T, after.T, strict=True)])
            else:
                before, after = before[:1], after[:1]
                gaps = np.abs(before[0] - after[0]) / scale
        threshold, i = critical if randomised else tolerance, int(gaps.argmax())
        if gaps[i] > threshold:
            if np.ptp([before[:, i], after[:, i]]) < _RESIDUE * np.abs(y).max():
                raise ValueError(
                    f"the predictions, of size {scale:.1g}, are too small to tell a violation from rounding; "
                    "raise `steps`, or the learner's rate or starting scale"
                )
            witness = RotationWitness(X, y, U, inputs[i], before[:, i], after[:, i])
            return Invariance(float(gaps[i]), threshold, randomised, witness)
        results.append(Invariance(float(gaps[i]), threshold, randomised, None))
    return max(results, key=lambda result: result.gap / result.threshold)


def _sampler(
    learner: Learner, X: Array, y: Array, inputs: Array, steps: int, rng: Generator
) -> Callable[[int], Array]:
    def predictions(runs: int) -> Array:
        sample = np.array([fit(learner, X, y, steps=steps, seed=rng).predict(inputs) for _ in range(runs)])
        if not np.isfinite(sample).all():
            raise ValueError(
                "the learner's prediction at a new input is not finite, so it cannot be compared"
            )
        return sample

    return predictions


def _varies(*samples: Array) -> bool:
    return any((sample != sample[0]).any() for sample in samples)


def _kolmogorov(first: Array, second: Array, slack: float) -> float:
    """The largest F(t) - G(t + slack), either way round: rounding must not split an atom in two."""
    first, second = np.sort(first), np.sort(second)
    return max(
        float(np.max(np.arange(1, len(a) + 1) - np.searchsorted(b, a + slack, side="right"))) / len(a)
        for a, b in ((first, second), (second, first))
    )
