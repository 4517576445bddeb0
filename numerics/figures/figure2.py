"""Figure 2 of "The downside of rotation invariance in neural net training": excess risk against steps."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from numerics.arguments import Array, positive
from numerics.figures.files import Row, write_picture, write_table
from numerics.learners.additive import GradientDescent, RidgePath
from numerics.learners.interface import Learner
from numerics.learners.multiplicative import ApproximatedEGUPlusMinus, EGUPlusMinus
from numerics.learners.networks import Spindly
from numerics.problems import GaussianDesign, Problem, StackedRotations
from numerics.progress import Progress, silent
from numerics.simulation import Runs, simulate_together

D, M, SIGMA, DELTA = 1024, 100, 0.5, 0.001

_CAPTION: dict[str, Learner] = {
    "GD, η = 0.1": GradientDescent(eta=0.1),
    "ridge, λ = 10⁵/t": RidgePath(penalty=1e5),
    "spindly, η = 1/4": Spindly(eta=1 / 4),
    "Approx. EGU±, η = 1/2": ApproximatedEGUPlusMinus(eta=1 / 2),
    "EGU±, η = 1": EGUPlusMinus(eta=1),
}
# Theorem 6 has eta = 1/4; and EGU± contracts by |1 - 2 eta w| near the target, so eta = 1 is not stable.
_CORRECTED: dict[str, Learner] = dict(list(_CAPTION.items())[:3]) | {
    "Approx. EGU±, η = 1/4": ApproximatedEGUPlusMinus(eta=1 / 4),
    "EGU±, η = 1/2": EGUPlusMinus(eta=1 / 2),
}
_RATES = {"the caption's rates": _CAPTION, "corrected rates": _CORRECTED}
_COLOURS = ("#0072B2", "#56B4E9", "#009E73", "#E69F00", "#CC3311")


def figure2(
    out: Path,
    *,
    lower_bound: float,
    upper_bound: float,
    progress: Progress = silent,
    d: int = D,
    m: int = M,
    sigma: float = SIGMA,
    runs: int = 100,
    steps: int = 400,
    seed: int = 0,
) -> list[Path]:
    """Draw the five learners on both designs, with the values of Theorem 2's and Theorem 6's bounds."""
    bounds = {
        "lower_bound": positive("lower_bound", lower_bound),
        "upper_bound": positive("upper_bound", upper_bound),
    }
    problems = {
        "stacked rotations": StackedRotations(d=d, m=m, sigma=sigma),
        "Gaussian": GaussianDesign(d=d, n=m * d, sigma=sigma),
    }
    out.mkdir(parents=True, exist_ok=True)
    results = {
        design: _run(design, problem, runs, steps, seed, progress) for design, problem in problems.items()
    }

    figure = Figure(figsize=(12, 8.5), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for row, (design, by_learner) in zip(grid, results.items(), strict=True):
        for axes, (rates, learners) in zip(row, _RATES.items(), strict=True):
            _draw(axes, {name: by_learner[name] for name in learners}, lower_bound, upper_bound)
            axes.set_title(f"{design}, {rates}")
            axes.label_outer()
    figure.suptitle(
        f"d = {d}, m = {m}, σ = {sigma}: mean of {runs} runs, shaded from the 10th to the 90th percentile"
    )

    curves: list[Row] = []
    summary: list[Row] = []
    for design, by_learner in results.items():
        for name, result in by_learner.items():
            key, mean, (low, high) = {"design": design, "learner": name}, result.mean, _band(result)
            curves += [
                {**key, "step": t + 1, "mean": mean[t], "p10": low[t], "p90": high[t], **bounds}
                for t in range(steps)
            ]
            best = int(mean.argmin())
            error = float(result.errors[:, best].std(ddof=1) / np.sqrt(runs)) if runs > 1 else ""
            summary.append(
                {
                    **key,
                    "best_step": best + 1,
                    "best_mean": mean[best],
                    "standard_error": error,
                    "diverged": int(result.diverged.sum()),
                }
            )
    return [
        *write_picture(figure, out, "figure2"),
        write_table(curves, out, "figure2"),
        write_table(summary, out, "figure2-summary"),
    ]


def _run(
    design: str, problem: Problem, runs: int, steps: int, seed: int, progress: Progress
) -> dict[str, Runs]:
    learners = _CAPTION | _CORRECTED
    results = simulate_together(
        list(learners.values()),
        problem,
        runs=runs,
        steps=steps,
        seed=seed,
        finished=lambda done: progress(design, done, runs),
    )
    return dict(zip(learners, results, strict=True))


def _band(result: Runs) -> Array:
    # Order statistics, since interpolating toward a diverged run's inf gives NaN.
    return np.asarray(np.quantile(result.errors, [0.1, 0.9], axis=0, method="inverted_cdf"))


def _draw(axes: Axes, results: Mapping[str, Runs], lower_bound: float, upper_bound: float) -> None:
    for colour, (name, result) in zip(_COLOURS, results.items(), strict=True):
        steps, diverged = np.arange(1, len(result.mean) + 1), int(result.diverged.sum())
        axes.plot(
            steps, result.mean, color=colour, label=name + (f" ({diverged} diverged)" if diverged else "")
        )
        axes.fill_between(steps, *_band(result), color=colour, alpha=0.15, linewidth=0)
    axes.axhline(lower_bound, color="black", linestyle=":", label="Theorem 2's lower bound")
    axes.axhline(upper_bound, color="black", linestyle="--", linewidth=1, label="Theorem 6's upper bound")
    axes.set(xscale="log", yscale="log", xlabel="step t", ylabel="excess risk")
    axes.margins(x=0)
    axes.legend(loc="lower left", fontsize="x-small")
