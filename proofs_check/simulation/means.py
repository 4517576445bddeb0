"""Claims on a mean, at one parameter point."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from proofs_check.simulation.claimed import Claimed, statement_of
from proofs_check.simulation.formulas import Unusable
from proofs_check.simulation.independence import further_runs
from proofs_check.simulation.intervals import DOUBT, Array, Betting, Catoni
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench, Trial, lowered

# In standard errors. A mean this far beyond the bound is not `tested`, even if no interval can refute it.
_PLAINLY = 6
# Fewer will do for a mean too far from its floor or ceiling, since a long tail then only widens the error.
_PLAINLY_IF_BOUNDED = 4


class _LowerEnd:
    """The better of the lower bounds on a mean that a floor and a variance give. Each gets half of alpha."""

    def __init__(self, *, floor: float, ceiling: float, variance: float, near: float, alpha: float) -> None:
        self._floor, self._ceiling, self._near = floor, ceiling, near
        self._betting = Betting(floor=floor, near=near, alpha=alpha / 2) if floor > -math.inf else None
        self.catoni = Catoni(variance=variance, near=near, alpha=alpha / 2) if variance < math.inf else None

    def add(self, values: Array) -> None:
        for sequence in (self._betting, self.catoni):
            if sequence:
                sequence.add(values)

    @property
    def value(self) -> float:
        return max((end.lower for end in (self._betting, self.catoni) if end), default=-math.inf)

    @property
    def by_range(self) -> float:
        return self._betting.lower if self._betting else -math.inf

    def resolution(self, estimate: float, deviation: float, runs: int, planned: int) -> float:
        """Twice the reach of the bound. A violation would have kept it going for all `planned` runs."""
        reaches = [self.catoni.reach(planned)] if self.catoni else []
        if self._betting:
            reach = max(estimate - self._betting.lower, self._betting.noiseless_reach)
            stretched = self._betting.reach(self._deviation_gained(estimate, deviation), planned)
            reaches.append(max(reach * math.sqrt(runs / planned), stretched))
        resolution = 2 * min(reaches, default=math.inf)
        return resolution if self._near + resolution <= self._ceiling else math.inf

    def is_far_exceeded_by(self, estimate: float) -> bool:
        return estimate - self._near > self._gross

    def is_coarse(self, runs: int) -> bool:
        """Whether a gross violation would go unseen even if there were no noise."""
        reaches = [self.catoni.reach(runs)] if self.catoni else []
        reaches += [self._betting.noiseless_reach] if self._betting else []
        return min(reaches, default=math.inf) > self._gross

    @property
    def _gross(self) -> float:
        """The bound's distance from the floor, or the declared deviation if that is less."""
        return min((end.scale for end in (self._betting, self.catoni) if end), default=0)

    def _deviation_gained(self, estimate: float, deviation: float) -> float:
        """By values that are stretched away from the floor until they meet the bound, as errors grow."""
        height, gap = estimate - self._floor, self._near - self._floor
        if not (height < gap and self._floor < self._near < self._ceiling):
            return 0.0
        most = math.sqrt(gap) * math.sqrt(self._ceiling - self._near)
        if not (deviation > 0 and height > 0):
            return most if most < math.inf else 0.0
        return min(deviation / height * gap * math.sqrt(1 - (height / gap) ** 2), most)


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
        statement = statement_of(f"E[{self.simulator.name}]", self.relation, formula)
        return f"{statement} ({declared})" if declared else statement

    def trial(self, bench: Bench) -> Trial:
        try:
            return self._trial(bench)
        except _Contradicted as error:
            return Trial(outcome="unusable", remark=str(error), contradicts="within")

    def _trial(self, bench: Bench) -> Trial:
        evidence = _MeanEvidence(bench, self.simulator.name)
        for size in bench.looks:
            for values, errors in bench.draws(self.simulator, size):
                evidence.add(values, errors)
            trial = evidence.trial()
            if trial.outcome in ("violated", "holds"):
                break
        if bench.is_last_word and trial.outcome == "violated":
            # An early stop may have come before the first value that breaks a declaration.
            evidence.check_declarations(further_runs(bench, self.simulator, trial.runs).ravel())
            return evidence.trial()
        if not (bench.confirming and trial.outcome == "consistent" and trial.informative):
            return trial
        if evidence.is_plainly_off or evidence.is_grossly_off:
            remark = (
                f"the runs average {trial.estimate:.6g} against {trial.bound:.6g}, but no valid interval "
                "shows a violation; raise `runs`, or tighten `within` or `variance`"
            )
            return replace(trial, outcome="unusable", remark=remark)
        if evidence.is_coarse:
            remark = f"{bench.runs} runs would miss even a gross violation; raise `runs`"
            return replace(trial, resolution=math.inf, remark=remark)
        return trial


class _Contradicted(Unusable):
    """A value lies outside `within`."""


class _MeanEvidence:
    """All that is kept of the runs: a few dozen sums."""

    def __init__(self, bench: Bench, name: str) -> None:
        self._name, self._planned, self._claimed = name, bench.runs, Claimed.at(bench)
        self._residues = bench.residues
        self._floor, self._ceiling = bench.number("floor", -math.inf), bench.number("ceiling", math.inf)
        self._variance, self._slack = bench.number("variance", math.inf), bench.rounding.slack
        if self._variance < 0:
            raise Unusable(f"the declared variance is negative: {self._variance:.6g}")
        floor, ceiling = self._range
        ends = [*filter(math.isfinite, (self._claimed.low, self._claimed.high))]
        low, high = ends[0], ends[-1]
        shared = {"variance": self._variance, "alpha": bench.alpha / 2}
        self._below = _LowerEnd(floor=floor, ceiling=ceiling, near=high, **shared)
        self._above = _LowerEnd(floor=-ceiling, ceiling=-floor, near=-low, **shared)
        self._spread = Betting(floor=0, near=self._variance, alpha=DOUBT)
        self._runs = self._diverged = 0
        # The second is the root of the sum of squared deviations, whose squares could underflow.
        self._mean = self._scatter = 0.0
        self._total_error, self._doubt = 0.0, ""

    @property
    def _range(self) -> tuple[float, float]:
        return self._floor - self._slack(self._floor), self._ceiling + self._slack(self._ceiling)

    def add(self, values: Array, errors: Array) -> None:
        self._total_error += float(errors[np.isfinite(errors)].sum())
        if 0 in (self._claimed.low, self._claimed.high):
            errors = np.maximum(errors, self._residues(values))
        self._below.add(lowered(values, errors))
        self._above.add(lowered(-values, errors))
        self._diverged += int(np.isinf(values).sum())
        self._runs += len(values)
        self._mean = self._mean * (1 - len(values) / self._runs) + float((values / self._runs).sum())
        self._scatter = float(np.hypot.reduce(values - self._mean, initial=self._scatter))
        self.check_declarations(values)

    def check_declarations(self, values: Array) -> None:
        floor, ceiling = self._range
        outside = values[(values < floor) | (values > ceiling)]
        if outside.size:
            raise _Contradicted(
                f"{self._name} gave {outside[0]:.6g}, outside its declared range "
                f"[{self._floor:.6g}, {self._ceiling:.6g}]"
            )
        if self._variance < math.inf:
            # Half the squared difference of two runs is non-negative, and its mean is the variance.
            self._spread.add((values[:-1:2] - values[1::2]) ** 2 / 2)
            rounding = self._slack(self._mean)
            if np.isinf(values).any() or self._spread.lower > self._variance + rounding * rounding:
                self._doubt = f"the variance of {self._name} exceeds the declared {self._variance:.3g}"
                self._below.catoni = self._above.catoni = None

    @property
    def is_plainly_off(self) -> bool:
        down, up = (
            (_PLAINLY_IF_BOUNDED if math.isfinite(end) else _PLAINLY) * self._scatter / self._runs
            for end in (self._floor, self._ceiling)
        )
        return self._claimed.outcome(self._mean - down, self._mean + up) == "violated"

    @property
    def is_grossly_off(self) -> bool:
        off = self._claimed.outcome(self._mean, self._mean) == "violated"
        return off and any(end.is_far_exceeded_by(centre) for end, centre in self._sides)

    @property
    def is_coarse(self) -> bool:
        return any(end.is_coarse(self._runs) for end, _ in self._sides)

    @property
    def _sides(self) -> list[tuple[_LowerEnd, float]]:
        """A side that the declared range already grants needs no test."""
        sides = [(self._below, self._mean)] * (self._claimed.high < self._ceiling)
        return sides + [(self._above, -self._mean)] * (self._claimed.low > self._floor)

    def trial(self) -> Trial:
        claimed, mean, deviation = self._claimed, self._mean, self._scatter / math.sqrt(self._runs)
        interval = self._below.value, -self._above.value
        outcome = claimed.outcome(*interval)
        by_range = claimed.outcome(self._below.by_range, -self._above.by_range) == "violated"
        # The mean itself must be off. Catoni's interval discounts runs that are far out for the declared
        # variance, and a run whose error did not show may have one like the others.
        error = self._total_error / self._runs
        if outcome == "violated" and claimed.outcome(mean - error, mean + error) != "violated":
            outcome = "consistent"
        resolutions = [end.resolution(at, deviation, self._runs, self._planned) for end, at in self._sides]
        trial = Trial(
            outcome=outcome,
            runs=self._runs,
            estimate=mean,
            interval=interval,
            bound=claimed.nearest(mean),
            resolution=max(resolutions, default=math.inf) + self._slack(claimed.nearest(mean)),
            closeness=claimed.closeness(mean, self._scatter / self._runs),
            diverged=self._diverged,
            trusts="within" if by_range else "variance",
            contradicts="variance" if self._doubt else "",
        )
        fault = f"{self._diverged} of {self._runs} runs diverged" if self._diverged else self._doubt
        if fault:
            return replace(trial, outcome="violated" if outcome == "violated" else "unusable", remark=fault)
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
