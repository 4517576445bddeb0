"""Claims on a probability and on equality in distribution, at one parameter point."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from proofs_check.simulation import intervals
from proofs_check.simulation.claimed import SUSPICIOUS, Claimed, statement_of
from proofs_check.simulation.formulas import Unusable
from proofs_check.simulation.independence import further_runs
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench, Trial, lowered, relative_excess

_Truths = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
COMPARISONS: dict[str, Callable[[Array, float], _Truths]] = {
    "<=": np.less_equal,
    "<": np.less,
    ">=": np.greater_equal,
    ">": np.greater,
}
# What rounding can do to a probability near 1.
_ULP = 2.0**-52
# Runs that would miss a violation this large test nothing.
_GROSS_PROBABILITY = 1 / 3
_GROSS_DISTANCE = 1 / 2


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
        runs = hits = surely = possibly = unsteady = diverged = 0
        for size in bench.looks:
            for values, errors in bench.draws(self.simulator, size):
                happened = self._happened(values, threshold)
                near, moving = self._ties(bench, values, errors, threshold)
                hits += int(happened.sum())
                surely += int((happened & ~(near | moving)).sum())
                possibly += int((happened | near | moving).sum())
                sizes = errors[moving & ~near & np.isfinite(errors)]
                unsteady += len(sizes) if self.event else int(sizes.sum() / 2)
                diverged += int(np.isinf(values).sum())
            runs += size
            # More runs may be as unsteady and not have shown it: as many again, or as the errors say.
            counts = max(surely - unsteady, 0), min(possibly + unsteady, runs)
            lower, upper = _binomial_interval(*counts, runs, alpha)
            if (outcome := claimed.outcome(lower, upper)) != "consistent":
                break
        if outcome == "violated" and bench.is_last_word and self.simulator.is_batched:
            further_runs(bench, self.simulator, runs)
        if outcome != "violated" and not bench.scrutiny:
            if claimed.outcome(*_binomial_interval(hits, hits, runs, alpha)) == "violated":
                raise Unusable(
                    f"the outcome turns on {possibly - surely} values that differ from {threshold:.6g} by "
                    "rounding alone; compute in whole numbers, or move the threshold off the tie"
                )
            doubted = claimed.outcome(*_binomial_interval(surely, possibly, runs, intervals.DOUBT / 2))
            if bench.confirming and doubted == "violated" and outcome != "holds":
                raise Unusable(
                    f"the event's frequency is {hits / runs:.6g} against {claimed.nearest(hits / runs):.6g}, "
                    f"but {runs} runs are too few to refute that; raise `runs`"
                )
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
        if outcome == "consistent" and bench.confirming and resolution > _GROSS_PROBABILITY:
            resolution = math.inf
        blind = f"{bench.runs} runs would miss even a gross violation of a probability of {bound:.3g}"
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

    def _ties(self, bench: Bench, values: Array, errors: Array, threshold: float) -> tuple[_Truths, _Truths]:
        """The runs that could belong on either side: as they all but equal the threshold, or as they move."""
        if not self.event:
            return np.zeros(len(values), dtype=bool), errors > 0
        distances = np.abs(values - threshold)
        slack = bench.rounding.slack(threshold) + (0 if threshold else bench.residues(values))
        # Equality that rounding does not disturb is an exact tie, which the comparison decides.
        near = ((distances > 0) | (errors > 0)) & (distances <= slack)
        return near, (errors > 0) & (distances <= errors)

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
        samples, errors = np.empty((2, 0)), np.empty((2, 0))
        for size in bench.looks:
            fresh = np.array([np.hstack([*bench.draws(program, size)]) for program in self.programs])
            samples, errors = np.hstack([samples, fresh[:, 0]]), np.hstack([errors, fresh[:, 1]])
            finite = np.where(np.isfinite(samples), np.abs(samples), 0)
            slack = bench.rounding.slack(_typical(samples))
            # Rounding must not split an atom.
            own = bench.rounding.relative * finite / 2 + errors + _typical(errors)
            if min(map(_typical, samples)) == 0:
                own += bench.residues(samples)
            distance = _distance(samples, own + slack / 2)
            radius = intervals.kolmogorov_radius(samples.shape[1], alpha)
            if distance > radius:
                break
        if distance <= radius and not bench.scrutiny:
            if radius < _distance(samples, own):
                raise Unusable(
                    f"the two laws differ, but only by less than {slack:.2g}, which may be rounding; "
                    "round the values, or compare their logarithms"
                )
            if bench.confirming and distance > intervals.kolmogorov_radius(bench.runs, intervals.DOUBT):
                raise Unusable(
                    f"the samples lie {distance:.2g} apart, but {bench.runs} runs are too few to refute "
                    "that their laws are equal; raise `runs`"
                )
        if distance > radius and bench.is_last_word:
            for program in self.programs:
                if program.is_batched:
                    further_runs(bench, program, samples.shape[1])
        # Hoeffding's inequality at the point where the two laws differ most.
        reach = intervals.kolmogorov_radius(bench.runs, alpha) + math.sqrt(
            -math.log(1 - intervals.POWER) / bench.runs
        )
        sharp = reach < (_GROSS_DISTANCE if bench.confirming else 1)
        trial = Trial(
            outcome="violated" if distance > radius else "consistent",
            runs=samples.size,
            estimate=distance,
            interval=(max(distance - radius, 0), min(distance + radius, 1)),
            bound=0,
            resolution=reach if sharp else math.inf,
            closeness=distance,
            diverged=int(np.isinf(samples).sum()),
            remark="" if sharp else f"{bench.runs} runs would miss even a gross difference between two laws",
        )
        if trial.diverged and trial.outcome != "violated":
            return replace(
                trial, outcome="unusable", remark=f"{trial.diverged} of {trial.runs} runs diverged"
            )
        return trial


def _typical(values: Array) -> float:
    """A size that most of the finite values stay within."""
    sizes = np.abs(values[np.isfinite(values)])
    return float(np.quantile(sizes, 0.9)) if sizes.size else 0.0


def _distance(samples: Array, errors: Array) -> float:
    """The least Kolmogorov distance between two samples whose values may be off by so much."""
    least, most = lowered(samples, errors), -lowered(-samples, errors)
    return max(intervals.kolmogorov_lead(most[k], least[1 - k]) for k in range(2))
