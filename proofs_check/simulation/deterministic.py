"""Claims that a single run can settle: a value against a formula, and a search for a witness."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from proofs_check.simulation.formulas import Unusable, number_at
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench, Trial, relative_excess
from proofs_check.terms.tree import Term, variables


@dataclass(frozen=True)
class Value:
    function: Program
    relation: str
    kind = "value"
    method = "running the code, to a stated tolerance"

    @property
    def programs(self) -> tuple[Program, ...]:
        return (self.function,)

    def describe(self, formula: Callable[[str], str]) -> str:
        absolute = f", absolute {formula('absolute')}" if formula("absolute") else ""
        tolerance = f"relative tolerance {formula('tolerance')}{absolute}"
        return f"{self.function.name} {self.relation} {formula('formula')} ({tolerance})"

    def trial(self, bench: Bench) -> Trial:
        runs: list[Trial] = []
        while len(runs) < bench.runs and not (runs and runs[-1].outcome == "violated"):
            runs.append(self._run(bench))
        worst = max(runs, key=lambda run: (run.outcome == "violated", run.informative, run.closeness))
        return replace(worst, runs=len(runs))

    def _run(self, bench: Bench) -> Trial:
        returned = bench.call(self.function)
        drawn: Mapping[str, object] = {}
        if isinstance(returned, tuple) and len(returned) == 2 and isinstance(returned[1], Mapping):
            returned, drawn = returned
        values, name = self._finite(returned), self.function.name
        point: dict[Term, object] = {**bench.point}
        for variable in variables(bench.terms["formula"]):
            if variable not in point:
                if variable.name not in drawn:
                    raise Unusable(f"`{variable}` has no value: put it in `over`, or have {name} return it")
                point[variable] = self._finite(drawn[variable.name]).tolist()
        trial = self._compared(bench, values, point)
        # The code was given 0.1, not 1/10, and is not to blame for what the formula makes of the difference.
        if trial.outcome == "violated":
            given = {x: number_at(x, bench.point) for x in bench.point if not x.is_integer}
            lenient = self._compared(bench, values, point | given)
            trial = trial if lenient.outcome == "violated" else lenient
        return replace(trial, witness=_written(drawn))

    def _compared(self, bench: Bench, values: Array, point: Mapping[Term, object]) -> Trial:
        formula = number_at(bench.terms["formula"], point)
        if math.isinf(formula):
            raise Unusable(f"`{bench.terms['formula']}` is too large for floating point")
        allowed = bench.number("tolerance") * abs(formula) + bench.number("absolute", 0)
        if allowed < 0:
            raise Unusable("the tolerance is negative")
        excesses = {"<=": values - formula, ">=": formula - values, "==": np.abs(values - formula)}
        excess = float(excesses[self.relation].max())
        value = float(values.flat[excesses[self.relation].argmax()])
        underflow = formula != 0 and max(abs(formula), abs(value)) < sys.float_info.min
        return Trial(
            outcome="violated" if excess > allowed and not underflow else "holds",
            estimate=value,
            interval=(value, value),
            bound=formula,
            resolution=math.inf if underflow else allowed,
            closeness=math.copysign(relative_excess(value, formula), excess),
            remark="both sides are too small for floating point" if underflow else "",
        )

    def _finite(self, returned: object) -> Array:
        values = self.function.numbers(returned)
        if not np.isfinite(values).all():
            raise Unusable(f"{self.function.name} gave {values[~np.isfinite(values)].flat[0]}")
        return values


@dataclass(frozen=True)
class Witness:
    """`violated` means that a witness was found; `wanted` says whether the claim is that there is one."""

    finder: Program
    wanted: bool
    kind = "witness"
    method = "running the code"

    @property
    def relation(self) -> str:
        return "exists" if self.wanted else ""

    @property
    def programs(self) -> tuple[Program, ...]:
        return (self.finder,)

    def describe(self, formula: Callable[[str], str]) -> str:
        return f"{self.finder.name} finds {'a' if self.wanted else 'no'} witness"

    def trial(self, bench: Bench) -> Trial:
        for run in range(1, bench.runs + 1):
            found = bench.call(self.finder)
            if isinstance(found, Mapping) and found:
                return Trial(outcome="violated", runs=run, resolution=0, witness=_written(found))
            if found is not None:
                raise Unusable(
                    f"{self.finder.name} must return None, or a witness as a dict, but gave {found!r:.60}"
                )
        return Trial(outcome="holds", runs=bench.runs, resolution=0)


def _written(witness: Mapping[str, object]) -> dict[str, str]:
    """Arrays keep every digit, so that the run can be repeated."""
    return {
        str(name): str(value.tolist() if isinstance(value, np.ndarray) else value)
        for name, value in witness.items()
    }
