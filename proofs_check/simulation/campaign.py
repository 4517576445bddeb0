"""One run of an experiment: search, shrink, confirm on fresh draws, and report.

Only confirmations can refute a statistical claim. Each case gets at most two, at points chosen without
their draws, and alpha is divided among them in advance. So searching and shrinking cost no false alarms.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim, Outcome
from proofs_check.core.evidence import Observation
from proofs_check.simulation.claimed import SUSPICIOUS
from proofs_check.simulation.design import Design
from proofs_check.simulation.exploration import MOST_CORNERS, Exploration, Terrain, steering
from proofs_check.simulation.formulas import (
    OutOfTime,
    Point,
    Unusable,
    is_rounded,
    number_at,
    rational_at,
)
from proofs_check.simulation.noise import seeded
from proofs_check.simulation.scrutiny import Scrutiny
from proofs_check.simulation.trial import Bench, Trial, relative_excess
from proofs_check.terms.tree import Term, variables

_CONFIRMATIONS = 2
# A point of the search gets this fraction of the runs, but no fewer than _LEAST_PILOT.
_PILOT = 16
_LEAST_PILOT = 32
# As a relative excess: half as much again as the bound.
_FAR = 0.2


@dataclass(frozen=True)
class _Entry:
    parameters: Mapping[str, str]
    stage: str
    trial: Trial
    scrutinised: bool = False

    @property
    def place(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.parameters.items())
        return f" at {values}" if values else ""


class Campaign:
    def __init__(self, design: Design, claim: Claim, budget: Budget) -> None:
        self._design, self._claim, self._budget = design, claim, budget
        self._effort, self._space = design.effort, design.space
        self._cases = list(self._space.cases())
        self._entries: dict[tuple[str, ...], _Entry] = {}
        self._obstacle = ""

    def outcome(self) -> Outcome:
        for hypothesis in self._claim.hypotheses:
            for variable in set(variables(hypothesis)) - self._space.variables:
                return self._report(
                    Observation.NOTHING, f"`over` must give `{variable}` a value, for `{hypothesis}`"
                )
        decisive: list[_Entry] = []
        wanted = self._design.tested.relation == "exists"
        try:
            for case in self._cases:
                entry = self._decide(case)
                violated = entry is not None and entry.trial.outcome == "violated"
                if entry and violated and not wanted:
                    return self._refuted(entry)
                if entry and violated == wanted:
                    decisive.append(entry)
        except OutOfTime:
            faults = [f"{it.trial.remark}{it.place}" for it in self._log if it.trial.outcome == "unusable"]
            reason = "; ".join([f"out of time after {self._runs:,} runs", *faults[:1]])
            return self._report(Observation.NOTHING, reason, timed_out=True)
        if wanted and len(decisive) == len(self._cases):
            return self._found(decisive[0])
        return self._survived(decisive, wanted)

    def _decide(self, case: dict[str, str]) -> _Entry | None:
        """The trial that speaks for this case; None if no point meets the hypotheses."""
        if not any(self._space.ranging):
            point = self._draw(lambda size: 0)
            return None if point is None else self._attempt(case, point, "confirmation")
        ranked = Exploration(
            self._terrain, lambda point, scrutinised: self._attempt(case, point, "search", scrutinised).trial
        ).ranked()
        stage = "confirmation" if self._effort.alpha else "search"
        entries: list[_Entry] = []
        for point, pilot in ranked[:_CONFIRMATIONS]:
            if entries and entries[0].trial.outcome != "unusable" and not _looks_wrong(pilot):
                break
            entries.append(self._attempt(case, point, stage))
            if entries[-1].trial.outcome == "violated":
                return entries[-1]
        return min(entries, key=lambda entry: entry.trial.informative, default=None)

    @cached_property
    def _terrain(self) -> Terrain:
        return Terrain(self._draw, self._space.ranging, points=self._effort.points, seed=self._effort.seed)

    def _draw(self, choose: Callable[[int], int]) -> Point | None:
        if self._budget.spent:
            raise OutOfTime
        try:
            return self._space.draw(choose, self._claim.hypotheses)
        except Unusable as error:
            self._obstacle = f": {error}"
            return None

    def _attempt(self, case: dict[str, str], point: Point, stage: str, scrutinised: bool = True) -> _Entry:
        """A violation is kept only if it survives scrutiny. No point is run twice at one stage."""
        parameters = case | {variable.name: _written(value) for variable, value in point.items()}
        key = (stage, *parameters.values())
        entry = self._entries.get(key) or _Entry(parameters, stage, self._trial(parameters, point, stage))
        wanted = self._design.tested.relation == "exists"
        if scrutinised and entry.trial.outcome == "violated" and not (entry.scrutinised or wanted):
            entry = _Entry(parameters, stage, self._scrutinised(entry, point), scrutinised=True)
        self._entries[key] = entry
        return entry

    def _scrutinised(self, entry: _Entry, point: Point) -> Trial:
        inexact = [
            name
            for name, term in self._numbers(point).items()
            if not term.is_integer and is_rounded(term, point)
        ]
        scrutiny = Scrutiny(inexact, self._budget)
        trial = self._trial(entry.parameters, point, entry.stage, scrutiny)
        # One with no runs was cut short by a fault of its own.
        if trial.outcome == "violated" or not trial.runs:
            return trial
        remark = f"a violation was seen, but floating point may have caused it: {scrutiny.cause}"
        if trial.contradicts:
            remark = trial.remark
        return replace(entry.trial, outcome="unusable", remark=remark, contradicts=trial.contradicts)

    def _trial(
        self, parameters: Mapping[str, str], point: Point, stage: str, scrutiny: Scrutiny | None = None
    ) -> Trial:
        effort, runs = self._effort, self._effort.runs
        if effort.alpha and stage == "search":
            runs = min(runs, max(runs // _PILOT, _LEAST_PILOT))
        # The noise depends on the point and the stage alone, never on what was tried before.
        stream = hashlib.sha256(repr((effort.seed, stage, parameters)).encode()).digest()
        try:
            with np.errstate(all="ignore"), seeded(stream) as rng:
                bench = Bench(
                    point=point,
                    arguments={name: _argument(term, point) for name, term in self._numbers(point).items()}
                    | {name: options[parameters[name]] for name, options in self._space.labelled},
                    terms=self._design.terms,
                    rng=rng,
                    runs=runs,
                    chunk=effort.chunk,
                    alpha=effort.alpha / (_CONFIRMATIONS * len(self._cases)),
                    budget=self._budget,
                    confirming=stage == "confirmation",
                    scrutiny=scrutiny,
                )
                return self._design.tested.trial(bench)
        except Unusable as error:
            return Trial(outcome="unusable", remark=str(error))

    def _numbers(self, point: Point) -> dict[str, Term]:
        return {variable.name: variable for variable in point} | dict(self._design.defined)

    def _refuted(self, entry: _Entry) -> Outcome:
        trial, kind = entry.trial, self._design.tested.kind
        # A declaration that fails at one point is not trusted at another.
        for other in self._log:
            if trial.trusts and other.trial.contradicts == trial.trusts:
                return self._report(Observation.NOTHING, f"{other.trial.remark}{other.place}")
        evidence: dict[str, object] = {"witness": {**entry.parameters, **trial.witness}}
        reason = "the code found a witness"
        if self._effort.alpha:
            low, high = trial.interval
            left = f"{trial.estimate:.6g}, within [{low:.6g}, {high:.6g}]"
            evidence["sides"] = {"left": left, "right": f"{trial.bound:.6g}"}
            subject = "Kolmogorov distance" if kind == "distribution" else kind
            reason = (
                f"in {trial.runs:,} fresh runs the {subject} is {left}, against {trial.bound:.6g}; "
                f"a true claim fails so with probability at most {self._effort.alpha:g}"
            )
        elif kind == "value":
            evidence["sides"] = {"left": repr(trial.estimate), "right": repr(trial.bound)}
            reason = (
                f"the code gives {trial.estimate:.6g} and the formula {trial.bound:.6g}, beyond the tolerance"
            )
        if trial.diverged:
            reason += f"; {trial.diverged} of these runs diverged, and were not counted against it"
        return self._report(Observation.VIOLATION, reason, trial.resolution, **evidence)

    def _found(self, entry: _Entry) -> Outcome:
        witness = {**entry.parameters, **entry.trial.witness}
        return self._report(Observation.SUPPORT, f"the code found a witness{entry.place}", witness=witness)

    def _survived(self, decisive: list[_Entry], wanted: bool) -> Outcome:
        tested = self._design.tested
        faults = [entry for entry in self._log if entry.trial.outcome == "unusable"]
        # A divergence that fresh draws did not repeat still happened.
        if tested.kind != "probability":
            faults += [entry for entry in self._log if entry.trial.diverged]
        if faults:
            return self._report(
                Observation.NOTHING, f"{faults[0].trial.remark or 'a run diverged'}{faults[0].place}"
            )
        if not self._log or (len(decisive) < len(self._cases) and not wanted):
            return self._report(Observation.NOTHING, f"no point tried meets the hypotheses{self._obstacle}")
        if wanted:
            return self._report(Observation.NOTHING, f"no witness was found in {self._runs:,} runs")
        for entry in self._log:
            if entry.trial.outcome == "violated":
                return self._report(
                    Observation.NOTHING, f"fresh draws did not confirm a violation seen{entry.place}"
                )
        for entry in decisive:
            if not entry.trial.informative:
                return self._report(
                    Observation.NOTHING, f"nothing could have been caught: {entry.trial.remark}"
                )
        count = len({tuple(entry.parameters.values()) for entry in self._log})
        reason = f"no violation in {self._runs:,} runs at {count} point{'s' * (count != 1)}"
        if (corners := 2 ** sum(self._space.ranging)) > MOST_CORNERS:
            reason += f", with only some of the {corners:,} corners"
        if tested.kind == "witness":
            return self._report(Observation.SUPPORT, reason)
        closest = max(decisive, key=lambda entry: steering(entry.trial))
        trial = closest.trial
        reason += f"; closest{closest.place}: " if count > 1 else ": "
        reason += f"{trial.estimate:.6g} against {trial.bound:.6g}"
        if trial.bound and tested.relation != "==" and tested.kind != "probability":
            reason += f" (ratio {_ratio(trial.estimate / trial.bound)})"
        reason += f", where a violation of {trial.resolution:.2g} would have been caught"
        diverged = sum(entry.trial.diverged for entry in self._log)
        return self._report(
            Observation.SUPPORT, reason + f"; {diverged} runs diverged" * bool(diverged), trial.resolution
        )

    @property
    def _log(self) -> list[_Entry]:
        return list(self._entries.values())

    @property
    def _runs(self) -> int:
        return sum(entry.trial.runs for entry in self._log)

    def _report(
        self, observed: Observation, reason: str, resolution: float = math.inf, **evidence: Any
    ) -> Outcome:
        tested = self._design.tested
        simulation = {
            "kind": tested.kind,
            "relation": tested.relation,
            "runs": self._runs,
            "alpha": self._effort.alpha,
            "resolution": resolution if resolution < math.inf and tested.kind != "witness" else None,
            "seed": self._effort.seed,
            "points": [
                {"parameters": dict(entry.parameters), "stage": entry.stage, **entry.trial.to_json()}
                for entry in self._log
            ],
        }
        return Outcome(observed, tested.method, reason, simulation, **evidence)


def _looks_wrong(pilot: Trial) -> bool:
    far = steering(pilot) > 0 and abs(relative_excess(pilot.estimate, pilot.bound)) > _FAR
    return pilot.outcome == "violated" or steering(pilot) > SUSPICIOUS or (far and pilot.bound != 0)


def _argument(term: Term, point: Point) -> int | float:
    return int(rational_at(term, point)) if term.is_integer else number_at(term, point)


def _ratio(ratio: float) -> str:
    if 0 < abs(ratio - 1) < 0.01:
        return f"1 {'+' if ratio > 1 else '-'} {abs(ratio - 1):.2g}"
    return f"{ratio:.3g}"


def _written(value: Fraction) -> str:
    """The shorter of a decimal and a fraction, if the decimal is exact."""
    decimal = f"{float(value):.12g}"
    return min(decimal, str(value), key=len) if Fraction(decimal) == value else str(value)
