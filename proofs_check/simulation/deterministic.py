"""Claims that a single run can settle: a value against a formula, and a search for a witness."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from proofs_check.simulation.formulas import Unusable, number_at
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.program import Program
from proofs_check.simulation.trial import Bench, Trial, lowered, relative_excess
from proofs_check.terms.tree import Term, variables

# Not the digits of a name or of an address.
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?(?!\w)")
# Two witnesses are the same if their numbers agree to this fraction of the largest in each entry.
_SAME_WITNESS = 1e-3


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
        while len(runs) < bench.runs:
            returned, errors = bench.call(self.function)
            runs.append(self._judged(bench, returned, None))
            if runs[-1].outcome == "violated":
                if errors:
                    runs[-1] = self._judged(bench, returned, errors(partial(self._sides, bench)))
                break
        worst = max(runs, key=lambda run: (run.outcome == "violated", run.informative, run.closeness))
        return replace(worst, runs=len(runs))

    def _judged(self, bench: Bench, returned: object, errors: Array | None) -> Trial:
        values, drawn, point = self._read(bench, returned)
        trial = self._compared(bench, values, errors, point)
        # The code was given 0.1, not 1/10, and is not to blame for what the formula makes of the difference.
        if trial.outcome == "violated":
            given = {x: number_at(x, bench.point) for x in bench.point if not x.is_integer}
            lenient = self._compared(bench, values, errors, point | given)
            trial = trial if lenient.outcome == "violated" else lenient
        return replace(trial, witness=_written(drawn))

    def _read(self, bench: Bench, returned: object) -> tuple[Array, Mapping[str, object], dict[Term, object]]:
        """The values, what the run drew, and the point at which the formula is to be taken."""
        drawn: Mapping[str, object] = {}
        if isinstance(returned, tuple) and len(returned) == 2 and isinstance(returned[1], Mapping):
            returned, drawn = returned
        values, name = self._finite(returned), self.function.name
        bench.rounding.allow_for_values(np.asarray(returned))
        point: dict[Term, object] = {**bench.point}
        for variable in variables(bench.terms["formula"]):
            if variable not in point:
                if variable.name not in drawn:
                    raise Unusable(f"`{variable}` has no value: put it in `over`, or have {name} return it")
                point[variable] = self._finite(drawn[variable.name]).tolist()
        return values, drawn, point

    def _sides(self, bench: Bench, returned: object) -> Array:
        """The values and, last, the formula, which moves with what the run drew."""
        values, _, point = self._read(bench, returned)
        return np.append(values, number_at(bench.terms["formula"], point))

    def _compared(
        self, bench: Bench, values: Array, errors: Array | None, point: Mapping[Term, object]
    ) -> Trial:
        formula, values = number_at(bench.terms["formula"], point), values.ravel()
        if math.isinf(formula):
            raise Unusable(f"`{bench.terms['formula']}` is too large for floating point")
        allowed = bench.number("tolerance") * abs(formula) + bench.number("absolute", 0)
        if allowed < 0:
            raise Unusable("the tolerance is negative")
        excesses = {"<=": values - formula, ">=": formula - values, "==": np.abs(values - formula)}
        beyond = excesses[self.relation]
        if errors is not None:
            beyond = lowered(beyond, errors[-1] + _pooled(errors[:-1]))
            beyond -= _unseen_error(bench, values, formula, allowed)
        excess, value = float(beyond.max()), float(values[beyond.argmax()])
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


def _pooled(errors: Array) -> Array:
    """Among many entries, some have an error like the others' that did not show."""
    return np.maximum(errors, np.quantile(errors, 0.9, method="lower"))


def _unseen_error(bench: Bench, values: Array, formula: float, allowed: float) -> Array:
    """What repeating a call cannot show, as in work that JAX does on threads of its own.

    What is left of a difference of numbers near 1 is a whole number of units in their last place.
    """
    cancelled = np.where(values % 2.0**-53 == 0, bench.rounding.relative, 0.0)
    residues = 0 if formula or allowed else bench.residues(values)
    return np.maximum(cancelled, bench.rounding.slack(formula) + residues)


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
            found, errors = bench.call(self.finder)
            if isinstance(found, Mapping) and found:
                if errors and not _is_steady(found, errors(_numbers_in)):
                    return Trial(outcome="consistent", runs=run)
                return Trial(outcome="violated", runs=run, resolution=0, witness=_written(found))
            if found is not None:
                raise Unusable(
                    f"{self.finder.name} must return None, or a witness as a dict, but gave {found!r:.60}"
                )
        return Trial(outcome="holds", runs=bench.runs, resolution=0)


def _is_steady(witness: Mapping[str, object], errors: Array) -> bool:
    sizes = [np.full(len(entry), np.abs(entry).max(initial=0)) for entry in _entries(witness)]
    return bool((errors <= _SAME_WITNESS * np.concatenate(sizes)).all())


def _numbers_in(found: object) -> Array:
    return np.concatenate(_entries(found)) if isinstance(found, Mapping) else np.zeros(0)


def _entries(witness: Mapping[str, object]) -> list[Array]:
    """How many entries there are, and the numbers that each is written with, whatever its type."""
    texts = [str(len(witness)), *_written(witness).values()]
    return [np.array(_NUMBER.findall(text), dtype=float) for text in texts]


def _written(witness: Mapping[str, object]) -> dict[str, str]:
    """Arrays keep every digit, so that the run can be repeated."""
    return {
        str(name): str(value.tolist() if isinstance(value, np.ndarray) else value)
        for name, value in witness.items()
    }
