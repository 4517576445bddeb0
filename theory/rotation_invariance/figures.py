"""Figure 2, with the bounds of Theorems 2 and 6."""

from pathlib import Path

from sympy import Symbol, exp, log, sqrt

from numerics.figures import figure2 as experiment
from numerics.progress import Progress, silent
from theory.rotation_invariance.derivations.ridge import LOWER_BOUND, d, m, sigma

delta = Symbol("delta", positive=True)
UPPER_BOUND = 10 * sigma**2 * log(2 * d / delta) / (m * d) + 9 * exp(-8 * sqrt(d) / 3 + 2 * log(d))


def figure2(out: Path, *, progress: Progress = silent) -> list[Path]:
    caption = {d: experiment.D, m: experiment.M, sigma: experiment.SIGMA, delta: experiment.DELTA}
    lower, upper = (float(bound.evalf(30, subs=caption)) for bound in (LOWER_BOUND, UPPER_BOUND))
    return experiment.figure2(out, lower_bound=lower, upper_bound=upper, progress=progress)
