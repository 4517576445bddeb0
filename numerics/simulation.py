"""The error of learners over many training sets: drawn from a problem, or split off the caller's data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from numerics.arguments import Array, count, positive, refuse_oversize
from numerics.data import Data, Examples
from numerics.learners.interface import Learner, models
from numerics.models import Model, log_error, predict
from numerics.problems import Problem, problem_or_examples
from numerics.training import BLOW_UP

# Floats a chunk of runs. At 96 KiB an array, a step works within the cache and malloc reuses its blocks.
_CHUNK_FLOATS = 12 * 1024
_HOLDOUT = 0.2


@dataclass(frozen=True, eq=False)
class Runs:
    """`log_errors[r, t - 1]` is ln of run r's error after t steps: inf from an overflow onwards.

    `diverged[r]` says that run r overflowed or blew up. Such a run stays in every mean.
    """

    log_errors: Array
    diverged: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]

    @property
    def errors(self) -> Array:
        return np.exp(self.log_errors)

    @property
    def mean(self) -> Array:
        """The mean error after each step."""
        return np.exp(self.log_mean)

    @property
    def log_mean(self) -> Array:
        """ln of `mean`, which holds errors too small for a float."""
        return np.asarray(logsumexp(self.log_errors, axis=0) - np.log(len(self.log_errors)))


def simulate(
    learner: Learner,
    problem: Problem | Examples | ArrayLike,
    y: ArrayLike | None = None,
    *,
    runs: int,
    steps: int = 1,
    seed: int | Generator = 0,
    dense: bool = False,
    holdout: float | None = None,
) -> Runs:
    """Run `learner` on `runs` independent training sets. Equal integer seeds give equal training sets.

    The learner sees sufficient statistics, batched over runs. With `dense` it sees each run's X and y, as
    Online, Priming and DenseNet must. The error is the excess risk.

    Given your own X and y, each run trains on a random part of the rows, and its error is the mean squared
    error on the others. `holdout` is their share, by default a fifth.

    >>> from numerics import Ridge, StackedRotations
    >>> runs = simulate(Ridge(penalty=64), StackedRotations(d=64, m=3, sigma=1), runs=10_000)
    >>> print(runs.mean.round(2))
    [0.25]
    """
    source = problem_or_examples(problem, y)
    if isinstance(source, Examples):
        return _on_splits(learner, source, runs, steps, seed, _HOLDOUT if holdout is None else holdout)
    if holdout is not None:
        raise ValueError("holdout is for your own X and y; a problem draws fresh training sets")
    return simulate_together([learner], source, runs=runs, steps=steps, seed=seed, dense=dense)[0]


def simulate_together(
    learners: Sequence[Learner],
    problem: Problem,
    *,
    runs: int,
    steps: int,
    seed: int | Generator = 0,
    dense: bool = False,
    finished: Callable[[int], None] = lambda runs: None,
) -> list[Runs]:
    """`simulate` for several learners on the same draws. `finished` is told how many runs are done."""
    tables = [_table(runs, steps) for _ in learners]
    data_rng, test_rng, *learner_rngs = _streams(seed, 2 + len(learners))
    chunk = 1 if dense else max(1, _CHUNK_FLOATS // problem.floats_per_run)
    for start in range(0, runs, chunk):
        size = min(chunk, runs - start)
        data: Data
        if dense:
            data = examples = problem.draw(data_rng)
            inputs = problem.test_inputs(examples, test_rng)
        else:
            data, inputs = problem.draw_statistics(data_rng, runs=size), None
        for learner, rng, table in zip(learners, learner_rngs, tables, strict=True):
            _record(
                learner, data, rng, partial(_log_excess, problem.target, inputs), table[start : start + size]
            )
        finished(start + size)
    return [_with_divergence(table, problem.target @ problem.target) for table in tables]


def _on_splits(
    learner: Learner, data: Examples, runs: int, steps: int, seed: int | Generator, holdout: float
) -> Runs:
    held = max(1, round(positive("holdout", holdout) * data.n))
    if held >= data.n:
        raise ValueError(f"holding out {held} of {data.n} rows leaves none to train on; lower holdout")
    table, (data_rng, rng) = _table(runs, steps), _streams(seed, 2)
    for row in table:
        test, train = np.split(data_rng.permutation(data.n), [held])
        score = partial(_log_loss, data.X[test], data.y[test])
        _record(learner, Examples(data.X[train], data.y[train]), rng, score, row[None])
    return _with_divergence(table, np.mean(data.y**2))


def _table(runs: int, steps: int) -> Array:
    runs, steps = count("runs", runs), count("steps", steps)
    refuse_oversize("the table of errors", runs, steps, remedy="split the runs over several calls")
    return np.empty((runs, steps))


def _streams(seed: int | Generator, number: int) -> list[Generator]:
    """Separate ones, so that the training sets depend neither on the learners nor on the chunks."""
    return np.random.default_rng(np.random.default_rng(seed).integers(2**63, size=2)).spawn(number)


def _log_loss(X: Array, y: Array, model: Model) -> Array:
    return np.asarray(np.log(np.mean((predict(model, X) - y) ** 2)))


def _log_excess(target: Array, inputs: Array | None, model: Model) -> Array:
    if not callable(model):
        return log_error(model, target)
    if inputs is None:
        raise ValueError("a learner that yields a function needs test inputs; pass dense=True")
    return _log_loss(inputs, inputs @ target, model)


def _record(
    learner: Learner, data: Data, rng: Generator, score: Callable[[Model], Array], table: Array
) -> None:
    with np.errstate(all="ignore"):
        for t, model in enumerate(models(learner, data, rng, table.shape[1])):
            table[:, t] = score(model)
    table[:, t + 1 :] = table[:, t, None]
    table[np.logical_or.accumulate(~(table < np.inf), axis=1)] = np.inf


def _with_divergence(table: Array, error_of_zero: ArrayLike) -> Runs:
    with np.errstate(divide="ignore"):
        limit = np.log(BLOW_UP) + np.maximum(table[:, 0], np.log(error_of_zero))
    return Runs(table, (table[:, -1] == np.inf) | (table[:, -1] > limit))
