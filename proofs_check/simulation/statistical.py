"""Claims on a mean, on a probability and on equality in distribution, at one parameter point."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from proofs_check.simulation import intervals
from proofs_check.simulation.formulas import Unusable
from proofs_check.simulation.intervals import Array, Betting, Catoni
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench, Trial, relative_excess

COMPARISONS: dict[str, Callable[[Array, float], np.ndarray[tuple[int, ...], np.dtype[np.bool_]]]] = {
    "<=": np.less_equal,
    "<": np.less,
    ">=": np.greater_equal,
    ">": np.greater,
}
# Relative differences this small are put down to floating point.
_ROUNDING = 1e-12
# Doubting a declared variance refutes nothing, so it takes less evidence than a refutation.
_VARIANCE_DOUBT = 1e-4
# In standard errors. A lesser excess is noise, and must not draw the search away from a tight point.
_SUSPICIOUS = 2.5


@dataclass(frozen=True)
class _Claimed:
    """The values that the claim allows, from `low` to `high`."""

    low: float
    high: float

    @staticmethod
    def at(bench: Bench) -> _Claimed:
        return _Claimed(bench.number("at least", -math.inf), bench.number("at most", math.inf))

    def outcome(self, lower: float, upper: float) -> Literal["violated", "holds", "consistent"]:
        if lower > self.high + _slack(self.high) or upper < self.low - _slack(self.low):
            return "violated"
        return "holds" if self.low <= lower and upper <= self.high else "consistent"

    def nearest(self, estimate: float) -> float:
        return min(filter(math.isfinite, (self.high, self.low)), key=lambda end: abs(end - estimate))

    def closeness(self, estimate: float, standard_error: float) -> float:
        bound = self.nearest(estimate)
        excess = max(estimate - self.high, self.low - estimate)
        score = excess / standard_error if standard_error > 0 else 0.0
        if score > _SUSPICIOUS or self.low == self.high:
            return score
        return math.copysign(relative_excess(estimate, bound), excess)


def _slack(value: float) -> float:
    return _ROUNDING * abs(value) + 1e-300 if math.isfinite(value) else 0.0


def _statement(subject: str, relation: str, formula: Callable[[str], str]) -> str:
    if relation == "in":
        return f"{formula('at least')} <= {subject} <= {formula('at most')}"
    return f"{subject} {relation} {formula('at least') or formula('at most')}"


class _LowerEnd:
    """The better of the lower bounds on a mean that a floor and a variance give. Each gets half of alpha."""

    def __init__(self, *, floor: float, ceiling: float, variance: float, near: float, alpha: float) -> None:
        self._ceiling, self._near = ceiling, near
        self._betting = Betting(floor=floor, near=near, alpha=alpha / 2) if floor > -math.inf else None
        self.catoni = Catoni(variance=variance, near=near, alpha=alpha / 2) if variance < math.inf else None

    def add(self, values: Array) -> None:
        for sequence in (self._betting, self.catoni):
            if sequence:
                sequence.add(values)

    @property
    def value(self) -> float:
        return max((end.lower for end in (self._betting, self.catoni) if end), default=-math.inf)

    def resolution(self, estimate: float, runs: int, planned: int) -> float:
        """Twice the reach of the bound. A violation would have kept it going for all `planned` runs."""
        reaches = [self.catoni.reach(planned)] if self.catoni else []
        if self._betting:
            reach = max(estimate - self._betting.lower, self._betting.noiseless_reach)
            reaches.append(reach * math.sqrt(runs / planned))
        resolution = 2 * min(reaches, default=math.inf) + _slack(self._near)
        return resolution if self._near + resolution <= self._ceiling else math.inf


@dataclass(frozen=True)
class Mean:
    simulator: Program
    relation: str
    kind = "mean"
    method = "simulation, with a confidence sequence for the mean"

    @property
    def programs(self) -> tuple[Program, ...]:
        return (self.simulator,)

    def describe(self, formula: Callable[[str], str]) -> str:
        words = {"floor": "values at least", "ceiling": "values at most", "variance": "variance at most"}
        declared = ", ".join(f"{text} {formula(role)}" for role, text in words.items() if formula(role))
        statement = _statement(f"E[{self.simulator.name}]", self.relation, formula)
        return f"{statement} ({declared})" if declared else statement

    def trial(self, bench: Bench) -> Trial:
        evidence = _MeanEvidence(bench, self.simulator.name)
        for size in bench.looks:
            for values in bench.draws(self.simulator, size):
                evidence.add(values)
            trial = evidence.trial()
            if trial.outcome in ("violated", "holds"):
                break
        return trial


class _MeanEvidence:
    """All that is kept of the runs: a few dozen sums."""

    def __init__(self, bench: Bench, name: str) -> None:
        self._name, self._planned, self._claimed = name, bench.runs, _Claimed.at(bench)
        self._floor, self._ceiling = bench.number("floor", -math.inf), bench.number("ceiling", math.inf)
        self._variance = bench.number("variance", math.inf)
        if self._variance < 0:
            raise Unusable(f"the declared variance is negative: {self._variance:.6g}")
        floor, ceiling = self._floor - _slack(self._floor), self._ceiling + _slack(self._ceiling)
        self._range = floor, ceiling
        ends = [*filter(math.isfinite, (self._claimed.low, self._claimed.high))]
        low, high = ends[0], ends[-1]
        shared = {"variance": self._variance, "alpha": bench.alpha / 2}
        self._below = _LowerEnd(floor=floor, ceiling=ceiling, near=high, **shared)
        self._above = _LowerEnd(floor=-ceiling, ceiling=-floor, near=-low, **shared)
        self._spread = Betting(floor=0, near=self._variance, alpha=_VARIANCE_DOUBT)
        self._runs = self._diverged = 0
        self._mean = self._squares = 0.0
        self._doubt = ""

    def add(self, values: Array) -> None:
        outside = values[(values < self._range[0]) | (values > self._range[1])]
        if outside.size:
            raise Unusable(
                f"{self._name} gave {outside[0]:.6g}, outside its declared range "
                f"[{self._floor:.6g}, {self._ceiling:.6g}]"
            )
        self._below.add(values)
        self._above.add(-values)
        self._diverged += int(np.isinf(values).sum())
        self._runs += len(values)
        self._mean = self._mean * (1 - len(values) / self._runs) + float((values / self._runs).sum())
        self._squares += float(((values - self._mean) ** 2).sum())
        if self._variance < math.inf:
            # Half the squared difference of two runs is non-negative, and its mean is the variance.
            self._spread.add((values[:-1:2] - values[1::2]) ** 2 / 2)
            rounding = _slack(self._mean)
            if self._diverged or self._spread.lower > self._variance + rounding * rounding:
                self._doubt = f"the variance of {self._name} exceeds the declared {self._variance:.3g}"
                self._below.catoni = self._above.catoni = None

    def trial(self) -> Trial:
        claimed, mean = self._claimed, self._mean
        interval = self._below.value, -self._above.value
        sides = [(claimed.high, self._below, mean), (claimed.low, self._above, -mean)]
        trial = Trial(
            outcome=claimed.outcome(*interval),
            runs=self._runs,
            estimate=mean,
            interval=interval,
            bound=claimed.nearest(mean),
            resolution=max(
                end.resolution(centre, self._runs, self._planned)
                for bound, end, centre in sides
                if math.isfinite(bound)
            ),
            closeness=claimed.closeness(mean, math.sqrt(self._squares) / self._runs),
            diverged=self._diverged,
        )
        fault = f"{self._diverged} of {self._runs} runs diverged" if self._diverged else self._doubt
        if fault:
            return replace(
                trial, outcome="violated" if trial.outcome == "violated" else "unusable", remark=fault
            )
        return trial if trial.informative else replace(trial, remark=self._why_blind())

    def _why_blind(self) -> str:
        if self._variance == math.inf:
            if self._claimed.high < math.inf and self._floor == -math.inf:
                return "to show that a mean is too large, declare a floor (`within`) or a `variance`"
            if self._claimed.low > -math.inf and self._ceiling == math.inf:
                return "to show that a mean is too small, declare a ceiling (`within`) or a `variance`"
        return (
            "the bound lies too near the end of the declared range, or beyond it; raise `runs` or tighten it"
        )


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
        return _statement(f"P[{event}]", self.relation, formula)

    def trial(self, bench: Bench) -> Trial:
        claimed, threshold = _Claimed.at(bench), bench.number("threshold")
        alpha = bench.alpha / (2 * len(bench.looks))
        runs = hits = diverged = 0
        for size in bench.looks:
            for values in bench.draws(self.simulator, size):
                hits += self._hits(values, threshold)
                diverged += int(np.isinf(values).sum())
            runs += size
            lower = intervals.binomial_lower(hits, runs, alpha)
            upper = 1 - intervals.binomial_lower(runs - hits, runs, alpha)
            if claimed.outcome(lower, upper) != "consistent":
                break
        bound = claimed.nearest(hits / runs)
        closeness = claimed.closeness(hits / runs, math.sqrt(max(bound * (1 - bound), 0) / runs))
        if self.event and closeness <= _SUSPICIOUS and self.relation in ("<=", ">="):
            # Counts are flat where the event always happens; the quantile at stake still has a slope.
            level = min(max(bound if "<" in self.event else 1 - bound, 0), 1)
            excess = relative_excess(float(np.quantile(values, level, method="inverted_cdf")), threshold)
            closeness = excess if ("<" in self.event) == (self.relation == ">=") else -excess
        ends = filter(math.isfinite, (claimed.high, 1 - claimed.low))
        resolution = max(intervals.binomial_resolution(end, bench.runs, alpha) for end in ends)
        blind = f"{bench.runs} runs cannot contradict a probability of {bound:.3g}"
        return Trial(
            outcome=claimed.outcome(lower, upper),
            runs=runs,
            estimate=hits / runs,
            interval=(lower, upper),
            bound=bound,
            resolution=resolution,
            closeness=closeness,
            diverged=diverged,
            remark=blind if resolution == math.inf else "",
        )

    def _hits(self, values: Array, threshold: float) -> int:
        if self.event:
            return int(COMPARISONS[self.event](values, threshold).sum())
        if not np.isin(values, (0, 1)).all():
            raise Unusable(
                f"{self.simulator.name} must give truth values, unless `event` compares its numbers"
            )
        return int(values.sum())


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
            slack = _slack(float(np.quantile(sizes, 0.9))) if sizes.size else 0.0
            distance = intervals.kolmogorov_distance(samples[0], samples[1], slack=slack)
            radius = intervals.kolmogorov_radius(samples.shape[1], alpha)
            if distance > radius:
                break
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
