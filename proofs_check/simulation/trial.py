"""What is tried at one parameter point, and what comes of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Protocol

import numpy as np

from proofs_check.budget import Budget
from proofs_check.simulation.formulas import OutOfTime, Point, Unusable, number_at
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.noise import position
from proofs_check.simulation.program import Program
from proofs_check.simulation.rounding import Rounding
from proofs_check.simulation.scrutiny import Scrutiny
from proofs_check.terms.tree import Term

#: Given how to read numbers from a call's result, how far each may be off.
Errors = Callable[[Callable[[Any], Array]], Array]


@dataclass(frozen=True, kw_only=True)
class Trial:
    """The evidence at one point. An infinite `resolution` means that nothing could have been caught."""

    outcome: Literal["violated", "holds", "consistent", "unusable"]
    runs: int = 0
    estimate: float = math.nan
    interval: tuple[float, float] = (-math.inf, math.inf)
    bound: float = math.nan
    resolution: float = math.inf
    #: Larger nearer to a violation. It steers the search, and decides nothing.
    closeness: float = 0.0
    diverged: int = 0
    remark: str = ""
    witness: Mapping[str, str] = field(default_factory=dict)
    #: The declaration, "within" or "variance", that a violation rests on; and one that the runs break.
    trusts: str = ""
    contradicts: str = ""

    @property
    def informative(self) -> bool:
        return self.resolution < math.inf

    def to_json(self) -> dict[str, Any]:
        def finite(value: float) -> float | None:
            return float(value) if math.isfinite(value) else None

        return {
            "runs": self.runs,
            "estimate": finite(self.estimate),
            "interval": [*map(finite, self.interval)],
            "bound": finite(self.bound),
            "resolution": finite(self.resolution),
            "outcome": self.outcome,
            "diverged": self.diverged,
        }


@dataclass(frozen=True, kw_only=True)
class Bench:
    """One parameter point, with the noise, the number of runs and the false-alarm rate allotted to it."""

    point: Point
    #: What the code may ask for by name: parameters, cases and the section's definitions.
    arguments: Mapping[str, object]
    terms: Mapping[str, Term]
    rng: np.random.Generator
    runs: int
    chunk: int
    alpha: float
    budget: Budget
    #: Whether a violation here refutes the claim.
    confirming: bool
    #: Present on a second pass over the same draws, once the first has seen a violation.
    scrutiny: Scrutiny | None = None
    rounding: Rounding = field(default_factory=Rounding)

    def number(self, role: str, default: float = math.nan) -> float:
        """The value here of the experiment's formula for `role`, if it has one."""
        if role not in self.terms:
            return default
        value = number_at(self.terms[role], self.point)
        if math.isinf(value):
            raise Unusable(f"`{self.terms[role]}` is too large for floating point")
        return value

    def call(self, program: Program, **more: object) -> tuple[Any, Errors | None]:
        """What the program gives and, under scrutiny, the means to measure its errors."""
        if self.budget.spent:
            raise OutOfTime
        if not self.scrutiny:
            return program.call({**self.arguments, "rng": self.rng, **more}), None
        call = self.scrutiny.call(program, {**self.arguments, **more}, self.rng)
        return call.returned, partial(self.scrutiny.errors, call)

    def _measured(self, program: Program, **more: object) -> tuple[Any, Array | float]:
        returned, errors = self.call(program, **more)
        return returned, errors(program.numbers) if errors else 0.0

    def draws(self, program: Program, runs: int) -> Iterator[tuple[Array, Array]]:
        """The outcomes of `runs` independent runs, a chunk at a time, and how far each may be off."""
        errors: Any
        for start in range(0, runs, self.chunk):
            size, before = min(self.chunk, runs - start), position(self.rng)
            if program.is_batched:
                returned, errors = self._measured(program, runs=size)
            else:
                calls = [self._measured(program) for _ in range(size)]
                returned, errors = [given for given, _ in calls], [error for _, error in calls]
            values = program.numbers(returned)
            self.rounding.allow_for_values(np.asarray(returned))
            if values.shape != (size,):
                raise Unusable(
                    f"{program.name} gave shape {values.shape} for {size} runs; it must give one number a "
                    "run: an array of them if it takes `runs`, and otherwise one number a call"
                )
            if np.isnan(values).any():
                raise Unusable(f"{program.name} gave NaN; for a run that diverges, give inf")
            if position(self.rng) == before:
                # A seed of its own would repeat the same runs, and the intervals need independent ones.
                raise Unusable(f"{program.name} drew nothing from `rng`, where all its noise must come from")
            yield values, np.broadcast_to(errors, size)

    def residues(self, values: Array) -> Array:
        """Under scrutiny, the size of each value that may be a rounded 0; for a claim that compares with 0.

        Repeating a call misses an error made before it, as at import, and 0 sets no scale to judge one by.
        """
        sizes = np.where(np.abs(values) <= self.rounding.relative, np.abs(values), 0.0)
        if not self.scrutiny:
            return np.zeros_like(sizes)
        self.scrutiny.note(
            float(sizes.max()),
            f"a value as small as {sizes.max():.2g} may be a rounded 0 (compare with a number at the scale "
            "that matters, or rescale)",
        )
        return sizes

    @property
    def is_last_word(self) -> bool:
        return self.confirming and self.scrutiny is not None

    @property
    def looks(self) -> list[int]:
        """The numbers of runs between looks at the evidence. Each look doubles the total."""
        totals = [self.runs]
        while totals[0] >= 64:
            totals.insert(0, totals[0] // 2)
        return [after - before for before, after in zip([0, *totals], totals, strict=False)]


class Property(Protocol):
    """One kind of statement about running code."""

    @property
    def kind(self) -> str: ...

    @property
    def relation(self) -> str: ...

    @property
    def method(self) -> str: ...

    @property
    def programs(self) -> tuple[Program, ...]: ...

    def describe(self, formula: Callable[[str], str]) -> str:
        """The statement in words. `formula` gives the text for a role, or nothing."""

    def trial(self, bench: Bench) -> Trial: ...


def lowered(values: Array, errors: Array) -> Array:
    """The least that each value may really be."""
    return np.where(np.isinf(errors), -math.inf, values - errors)


def relative_excess(value: float, bound: float) -> float:
    """From -1 to 1, and 0 where the two meet."""
    if math.isinf(value):
        return math.copysign(1, value)
    return (value - bound) / (abs(value) + abs(bound) or 1)
