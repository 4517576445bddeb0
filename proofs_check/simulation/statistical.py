"""Claims on a probability and on equality in distribution, at one parameter point."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from proofs_check.simulation import intervals
from proofs_check.simulation.claimed import SUSPICIOUS, Claimed, statement_of
from proofs_check.simulation.formulas import Unusable
from proofs_check.simulation.independence import further_runs
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench, Trial, relative_excess

_Truths = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
COMPARISONS: dict[str, Callable[[Array, float], _Truths]] = {
    "<=": np.less_equal,
    "<": np.less,
    ">=": np.greater_equal,
    ">": np.greater,
}
# What rounding can do to a probability near 1.
_ULP = 2.0**-52


@dataclass(frozen=True)
class Probability:
    simulator: Program
    relation: str
    #: How the simulator's value is compared with the threshold; nothing if it gives truth values.
    event: str
    kind = "probability"
    method = "simulation, with exact binomial intervals"

    @property
    def programs(self) -> tuple[Program, ...]:
        return (self.simulator,)

    def describe(self, formula: Callable[[str], str]) -> str:
        event = f"{self.simulator.name} {self.event} {formula('threshold')}".strip()
        return statement_of(f"P[{event}]", self.relation, formula)

    def trial(self, bench: Bench) -> Trial:
        claimed, threshold = replace(Claimed.at(bench), slack=lambda end: _ULP), bench.number("threshold")
        alpha = bench.alpha / (2 * len(bench.looks))
        # A value that misses the threshold by rounding alone could belong on either side.
        runs = hits = surely = possibly = diverged = 0
        for size in bench.looks:
            for values in bench.draws(self.simulator, size):
                happened = self._happened(values, threshold)
                tied = (values != threshold) & (np.abs(values - threshold) <= bench.rounding.slack(threshold))
                hits += int(happened.sum())
                surely += int((happened & ~tied).sum())
                possibly += int((happened | tied).sum())
                diverged += int(np.isinf(values).sum())
            runs += size
            lower, upper = _binomial_interval(surely, possibly, runs, alpha)
            if (outcome := claimed.outcome(lower, upper)) != "consistent":
                break
        if (
            outcome != "violated"
            and claimed.outcome(*_binomial_interval(hits, hits, runs, alpha)) == "violated"
        ):
            raise Unusable(
                f"the outcome turns on {possibly - surely} values that differ from {threshold:.6g} by "
                f"rounding alone; have {self.simulator.name} give truth values"
            )
        if outcome == "violated" and bench.confirming and self.simulator.is_batched:
            further_runs(bench, self.simulator, runs)
        bound = claimed.nearest(hits / runs)
        closeness = claimed.closeness(hits / runs, math.sqrt(max(bound * (1 - bound), 0) / runs))
        if self.event and closeness <= SUSPICIOUS and self.relation in ("<=", ">="):
            # Counts are flat where the event always happens; the quantile at stake still has a slope.
            level = min(max(bound if "<" in self.event else 1 - bound, 0), 1)
            excess = relative_excess(float(np.quantile(values, level, method="inverted_cdf")), threshold)
            closeness = excess if ("<" in self.event) == (self.relation == ">=") else -excess
        ends = [end + _ULP for end in (claimed.high, 1 - claimed.low) if end < 1]
        resolution = max(
            (intervals.binomial_resolution(e, bench.runs, alpha) for e in ends), default=math.inf
        )
        if outcome == "consistent" and possibly > surely:
            resolution += (possibly - surely) / runs
            resolution = resolution if max(ends, default=1) + resolution <= 1 else math.inf
        blind = f"{bench.runs} runs cannot contradict a probability of {bound:.3g}"
        blind += ", as some differ from the threshold by rounding alone" * (possibly > surely)
        return Trial(
            outcome=outcome,
            runs=runs,
            estimate=hits / runs,
            interval=(lower, upper),
            bound=bound,
            resolution=resolution,
            closeness=closeness,
            diverged=diverged,
            remark=blind if resolution == math.inf else "",
        )

    def _happened(self, values: Array, threshold: float) -> _Truths:
        if self.event:
            return COMPARISONS[self.event](values, threshold)
        if not np.isin(values, (0, 1)).all():
            raise Unusable(
                f"{self.simulator.name} must give truth values, unless `event` compares its numbers"
            )
        return values.astype(bool)


def _binomial_interval(surely: int, possibly: int, runs: int, alpha: float) -> tuple[float, float]:
    lower = intervals.binomial_lower(surely, runs, alpha)
    return lower, 1 - intervals.binomial_lower(runs - possibly, runs, alpha)


@dataclass(frozen=True)
class SameDistribution:
    """The estimate is the Kolmogorov distance, which the claim says is 0."""

    programs: tuple[Program, Program]
    relation = "=="
    kind = "distribution"
    method = "simulation, with the Dvoretzky-Kiefer-Wolfowitz inequality"

    def describe(self, formula: Callable[[str], str]) -> str:
        return " and ".join(program.name for program in self.programs) + " have the same distribution"

    def trial(self, bench: Bench) -> Trial:
        alpha = bench.alpha / len(bench.looks)
        samples = np.empty((2, 0))
        for size in bench.looks:
            fresh = [np.concatenate([*bench.draws(program, size)]) for program in self.programs]
            samples = np.concatenate([samples, fresh], axis=1)
            sizes = np.abs(samples[np.isfinite(samples)])
            slack = bench.rounding.slack(float(np.quantile(sizes, 0.9))) if sizes.size else 0.0
            apart = partial(intervals.kolmogorov_distance, *samples, relative=bench.rounding.relative)
            distance = apart(slack=slack)
            radius = intervals.kolmogorov_radius(samples.shape[1], alpha)
            if distance > radius:
                break
        if distance <= radius < apart(slack=0):
            raise Unusable(
                f"the two laws differ, but only by less than {slack:.2g}, which may be rounding; "
                "round the values, or compare their logarithms"
            )
        if distance > radius and bench.confirming:
            for program in self.programs:
                if program.is_batched:
                    further_runs(bench, program, samples.shape[1])
        # Hoeffding's inequality at the point where the two laws differ most.
        reach = intervals.kolmogorov_radius(bench.runs, alpha) + math.sqrt(
            -math.log(1 - intervals.POWER) / bench.runs
        )
        trial = Trial(
            outcome="violated" if distance > radius else "consistent",
            runs=samples.size,
            estimate=distance,
            interval=(max(distance - radius, 0), min(distance + radius, 1)),
            bound=0,
            resolution=reach if reach < 1 else math.inf,
            closeness=distance,
            diverged=samples.size - sizes.size,
            remark="" if reach < 1 else f"{bench.runs} runs cannot tell two distributions apart",
        )
        if trial.diverged and trial.outcome != "violated":
            return replace(
                trial, outcome="unusable", remark=f"{trial.diverged} of {trial.runs} runs diverged"
            )
        return trial
