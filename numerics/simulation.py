"""The excess risk of learners over many independent training sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

from numerics.arguments import Array, count, refuse_oversize
from numerics.data import Data
from numerics.learners.interface import Learner, models
from numerics.models import log_error, predict
from numerics.problems import Problem, require_problem
from numerics.training import BLOW_UP

# Floats a chunk of runs. At 96 KiB an array, a step works within the cache and malloc reuses its blocks.
_CHUNK_FLOATS = 12 * 1024


@dataclass(frozen=True, eq=False)
class Runs:
    """`log_errors[r, t - 1]` is ln of run r's excess risk after t steps: inf from an overflow onwards.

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
    problem: Problem,
    *,
    runs: int,
    steps: int = 1,
    seed: int | Generator = 0,
    dense: bool = False,
) -> Runs:
    """Run `learner` on `runs` independent training sets. Equal integer seeds give equal training sets.

    The learner sees sufficient statistics, batched over runs. With `dense` it sees each run's X and y, as
    Online, Priming and DenseNet must.

    >>> from numerics import Ridge, StackedRotations
    >>> runs = simulate(Ridge(penalty=64), StackedRotations(d=64, m=3, sigma=1), runs=10_000)
    >>> print(runs.mean.round(2))
    [0.25]
    """
    return simulate_together([learner], problem, runs=runs, steps=steps, seed=seed, dense=dense)[0]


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
    require_problem(problem)
    runs, steps = count("runs", runs), count("steps", steps)
    refuse_oversize("the table of errors", runs, steps, remedy="split the runs over several calls")
    # Separate streams: the training sets depend neither on the learners nor on the chunks.
    entropy = np.random.default_rng(seed).integers(2**63, size=2)
    data_rng, test_rng, *learner_rngs = np.random.default_rng(entropy).spawn(2 + len(learners))
    tables = [np.empty((runs, steps)) for _ in learners]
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
            _record(learner, data, rng, problem.target, inputs, table[start : start + size])
        finished(start + size)
    return [_with_divergence(table, problem.target) for table in tables]


def _record(
    learner: Learner, data: Data, rng: Generator, target: Array, inputs: Array | None, table: Array
) -> None:
    with np.errstate(all="ignore"):
        for t, model in enumerate(models(learner, data, rng, table.shape[1])):
            if not callable(model):
                table[:, t] = log_error(model, target)
            elif inputs is None:
                raise ValueError("a learner that yields a function needs test inputs; pass dense=True")
            else:
                table[:, t] = np.log(np.mean((predict(model, inputs) - inputs @ target) ** 2))
    table[:, t + 1 :] = table[:, t, None]
    table[np.logical_or.accumulate(~(table < np.inf), axis=1)] = np.inf


def _with_divergence(table: Array, target: Array) -> Runs:
    with np.errstate(divide="ignore"):
        limit = np.log(BLOW_UP) + np.maximum(table[:, 0], np.log(target @ target))
    return Runs(table, (table[:, -1] == np.inf) | (table[:, -1] > limit))
