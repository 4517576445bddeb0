"""Before a refutation: are the runs of one call independent, as every interval supposes?

A simulator that draws one design a call, and only the noise a run, would get true claims refuted. This
test can only withhold a refutation, so it may rest on an approximation.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from proofs_check.simulation.formulas import Unusable
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench

_CALLS = 32
_LEAST_RUNS = 1024
_DOUBT = 1e-6


def further_runs(bench: Bench, program: Program, used: int) -> Array:
    """About as many runs again as were `used`, a row a call. Raises Unusable if the calls differ."""
    size = min(max(min(max(used, _LEAST_RUNS), bench.runs) // _CALLS, 4), bench.chunk)
    plain = replace(bench, scrutiny=None)
    calls = np.array([next(plain.draws(program, size))[0] for _ in range(_CALLS)])
    if program.is_batched and _rows_differ(calls):
        raise Unusable(
            f"the runs of one call of {program.name} are not independent; draw everything anew for each "
            "run, or do not take `runs`"
        )
    return calls


def _rows_differ(calls: Array) -> bool:
    """Kruskal and Wallis's test, on the ranks and, for a shared scale, on their distance from the middle."""
    from scipy.special import chdtrc

    _, places, counts = np.unique(calls, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[places].reshape(calls.shape)
    return any(
        chdtrc(len(calls) - 1, (calls.size - 1) * scores.mean(axis=1).var() / scores.var()) < _DOUBT
        for scores in (ranks, np.abs(ranks - calls.size / 2))
        if scores.var() > 0
    )
