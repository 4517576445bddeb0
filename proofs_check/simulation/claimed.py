"""The values that a claim allows a mean or a probability."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from proofs_check.simulation.trial import Bench, relative_excess

# In standard errors. A lesser excess is noise, and must not draw the search away from a tight point.
SUSPICIOUS = 2.5


@dataclass(frozen=True)
class Claimed:
    """The values that the claim allows, from `low` to `high`."""

    low: float
    high: float
    #: What rounding may have done to a value of this size.
    slack: Callable[[float], float]

    @staticmethod
    def at(bench: Bench) -> Claimed:
        ends = bench.number("at least", -math.inf), bench.number("at most", math.inf)
        return Claimed(*ends, bench.rounding.slack)

    def outcome(self, lower: float, upper: float) -> Literal["violated", "holds", "consistent"]:
        if lower > self.high + self.slack(self.high) or upper < self.low - self.slack(self.low):
            return "violated"
        return "holds" if self.low <= lower and upper <= self.high else "consistent"

    def nearest(self, estimate: float) -> float:
        return min(filter(math.isfinite, (self.high, self.low)), key=lambda end: abs(end - estimate))

    def closeness(self, estimate: float, standard_error: float) -> float:
        bound = self.nearest(estimate)
        excess = max(estimate - self.high, self.low - estimate)
        score = excess / standard_error if standard_error > 0 else 0.0
        if score > SUSPICIOUS or self.low == self.high:
            return score
        return math.copysign(relative_excess(estimate, bound), excess)


def statement_of(subject: str, relation: str, formula: Callable[[str], str]) -> str:
    if relation == "in":
        return f"{formula('at least')} <= {subject} <= {formula('at most')}"
    return f"{subject} {relation} {formula('at least') or formula('at most')}"
