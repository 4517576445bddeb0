"""The experiment of the slides "Learning sparse linear concepts by priming the features".

The rows of a random n x n sign matrix are the examples, and a label is the mean of the first three features.
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from numerics.arguments import Array, count
from numerics.data import Examples, Stream
from numerics.figures.files import Row, write_picture, write_table
from numerics.learners.additive import LeastSquares
from numerics.learners.interface import Learner
from numerics.learners.multiplicative import EGUPlusMinus
from numerics.learners.priming import Priming
from numerics.problems import RandomSigns, sparse_target
from numerics.progress import Progress, silent
from numerics.training import fit

_RELEVANT = 3
_CONSISTENT = 1e-6  # the mean loss on the examples seen at which EGU± stops passing over them
_MOST_PASSES = 1000
_BATCH: dict[str, Learner] = {
    "least squares": LeastSquares(),
    "one-dimensional priming": Priming(factors="one-dimensional"),
    "Pearson priming": Priming(factors="pearson"),
    "least-squares priming": Priming(factors="least-squares"),
}
_ONLINE = "online EGU±"


def priming(
    out: Path, *, progress: Progress = silent, n: int = 128, matrices: int = 5, seed: int = 0
) -> list[Path]:
    """Draw each learner's weights, and its loss on all n rows, against the number of rows it has seen."""
    problem = RandomSigns(d=n, n=n, sigma=0, target=sparse_target(n, k=_RELEVANT))
    rng = np.random.default_rng(seed)
    draws = [problem.draw(rng) for _ in range(count("matrices", matrices))]
    out.mkdir(parents=True, exist_ok=True)

    weights: dict[str, Array] = {}
    losses: dict[str, Array] = {}
    for name in (*_BATCH, _ONLINE):
        paths: list[Array] = []
        for examples in draws:
            progress("priming", len(losses) * matrices + len(paths), (len(_BATCH) + 1) * matrices)
            paths.append(np.array(list(_weights_by_examples_seen(name, examples))))
        weights[name] = paths[0]
        losses[name] = np.array(
            [((w @ e.X.T - e.y) ** 2).mean(axis=1) for w, e in zip(paths, draws, strict=True)]
        )

    numbers: list[Row] = [
        {
            "learner": name,
            "examples": t + 1,
            "mean_loss": loss[:, t].mean(),
            "least_loss": loss[:, t].min(),
            "most_loss": loss[:, t].max(),
        }
        | {f"w{i}": w for i, w in enumerate(weights[name][t], 1)}
        for name, loss in losses.items()
        for t in range(n)
    ]
    marks = [max(1, n * eighths // 8) for eighths in (2, 3, 4)]
    summary: list[Row] = [
        {"learner": name} | {f"loss_after_{t}": loss[:, t - 1].mean() for t in marks}
        for name, loss in losses.items()
    ]
    return [
        *write_picture(_draw(weights, losses), out, "priming"),
        write_table(numbers, out, "priming"),
        write_table(summary, out, "priming-summary"),
    ]


def _weights_by_examples_seen(name: str, examples: Examples) -> Iterator[Array]:
    X, y = examples.X, examples.y
    if name in _BATCH:
        yield from (fit(_BATCH[name], X[:t], y[:t]).weights for t in range(1, examples.n + 1))
        return
    queue: deque[int] = deque()
    updates = EGUPlusMinus(eta=1 / 4)(Stream(examples, iter(queue.popleft, None)), np.random.default_rng(0))
    w = np.zeros(examples.d)
    for t in range(1, examples.n + 1):
        for _ in range(_MOST_PASSES):
            if np.mean((X[:t] @ w - y[:t]) ** 2) <= _CONSISTENT:
                break
            queue.extend(range(t))
            while queue:
                w = next(updates).weights
        yield w


def _draw(weights: dict[str, Array], losses: dict[str, Array]) -> Figure:
    figure = Figure(figsize=(15, 6), layout="constrained")
    grid = figure.subplots(2, len(weights), sharex=True, sharey="row")
    for (top, bottom), (name, loss) in zip(grid.T, losses.items(), strict=True):
        seen = np.arange(1, loss.shape[1] + 1)
        top.plot(seen, weights[name][:, _RELEVANT:], color="#56B4E9", linewidth=0.4, alpha=0.6)
        top.plot(seen, weights[name][:, :_RELEVANT], color="#003F88", linewidth=1.4)
        top.axhline(1 / _RELEVANT, color="black", linestyle=":", linewidth=0.8)
        top.set_title(name)
        bottom.plot(seen, loss.mean(axis=0), color="#CC3311")
        bottom.fill_between(
            seen, loss.min(axis=0), loss.max(axis=0), color="#CC3311", alpha=0.15, linewidth=0
        )
        bottom.set_xlabel("examples seen")
    grid[0, 0].set_ylabel("weights, on the first matrix")
    grid[1, 0].set_ylabel(f"square loss on all rows\n(mean and range of {len(loss)} matrices)")
    handles = [Line2D([], [], color=colour) for colour in ("#003F88", "#56B4E9")]
    grid[0, 0].legend(handles, ["relevant features", "the others"], loc="lower right", fontsize="small")
    return figure
