"""Before a refutation: how much of what the code gave may be floating point?

Each call is repeated on the same draws under other rounding. Rounding that is harmless moves a value in its
last digits, however tiny it is; a value left by cancellation, or by a comparison at a tie, moves by all of
itself. This is an estimate, and can only withhold a refutation.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from proofs_check.budget import Budget
from proofs_check.simulation.formulas import OutOfTime, Unusable
from proofs_check.simulation.intervals import Array
from proofs_check.simulation.noise import Noise, global_generators_kept
from proofs_check.simulation.program import Program
from proofs_check.simulation.rewriting import Rewritten
from proofs_check.simulation.rounding import MIXED, STEADY, rounded

# An error is taken to be at most this many times the largest movement seen.
_MARGIN = 2
# Rounding down and up should enclose a value. If both move it the same way, as they do the outcome of
# `x == 0`, the truth may lie far off on the other side.
_UNENCLOSED = 16

#: A way to round, the name of an argument to be moved in its last digit, or the code with operators watched.
Way = int | str | Rewritten


@dataclass(frozen=True)
class Call:
    """What a call gave, and all that it takes to make it again."""

    program: Program
    arguments: Mapping[str, object]
    noise: Noise
    returned: Any
    #: The floating-point errors that NumPy reported, by its names for them.
    signals: frozenset[str]


class Scrutiny:
    """`inexact` names the arguments that were rounded to be given to the code."""

    def __init__(self, inexact: Sequence[str], budget: Budget) -> None:
        self._inexact, self._budget = inexact, budget
        self._ways: dict[Program, list[Way]] = {}
        #: The largest source of error that was met.
        self.cause, self._largest = "it is no larger than a rounding error", 0.0

    def note(self, size: float, cause: str) -> None:
        if size > self._largest:
            self.cause, self._largest = cause, size

    def call(self, program: Program, arguments: Mapping[str, object], rng: np.random.Generator) -> Call:
        noise, signals = Noise(rng), set[str]()
        with np.errstate(all="call", call=lambda signal, flags: signals.add(signal)):
            returned = program.call({**arguments, "rng": rng})
        return Call(program, arguments, noise, returned, frozenset(signals))

    def errors(self, call: Call, read: Callable[[Any], Array]) -> Array:
        """How far each number that `read` finds in the call's result may be off; inf if it says nothing.

        Only the first call is repeated in every way. An error that the steady ways miss comes of the
        parameters, not of the draws, so the way that showed it best will show it again.
        """
        values, name = read(call.returned), call.program.name
        lost = self._lost(call, values)
        if lost.all():
            return np.full(values.shape, math.inf)
        # Mixed ways round two copies of one computation differently, which would break exact ties.
        is_discrete = (
            not isinstance(call.returned, tuple | Mapping) and np.asarray(call.returned).dtype.kind != "f"
        )
        ways = self._ways.get(call.program) or [
            Rewritten(call.program.function, call.arguments),
            *STEADY,
            *self._inexact,
            *(() if is_discrete else MIXED),
        ]
        with global_generators_kept():
            moves = {way: np.where(lost, 0, self._moved(call, way, read, values)) for way in ways}
        best = max(reversed(ways), key=lambda way: np.abs(moves[way]).mean())
        self._ways.setdefault(call.program, list(dict.fromkeys([ways[0], *STEADY, best])))
        moved: Array = np.abs([*moves.values()]).max(axis=0)
        change = "near ties taken as ties and no integer overflow" if best is ways[0] else "other rounding"
        self.note(
            float(moved.max()),
            f"repeated on the same draws from `rng` with {change}, {name} "
            + (f"moves by up to {moved.max():.2g}" if moved.max() < math.inf else "gives something else"),
        )
        down, up = (np.sign(moves[way]) for way in STEADY)
        return np.where(lost, math.inf, _MARGIN * moved * np.where(down * up > 0, _UNENCLOSED, 1))

    def _lost(self, call: Call, values: Array) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Infinity may be the overflow of any number. An error that left no infinity may be in any value."""
        lost, name = np.isinf(values), call.program.name
        if lost.any():
            self.note(math.inf, f"{name} gave {values[lost].flat[0]}, which may be an overflow")
            return lost
        for signal in sorted(call.signals):
            # Underflow is common, and harmless unless it leaves a 0 or decides a truth value.
            lost |= signal != "underflow" or ((values == 0) | np.isin(values, (0, 1)).all())
            if lost.any():
                remedy = "if that is harmless, silence it there with `numpy.errstate`"
                self.note(math.inf, f"NumPy reported {signal} in {name} ({remedy})")
        return lost

    def _moved(self, call: Call, way: Way, read: Callable[[Any], Array], values: Array) -> Array:
        def again(rounding: AbstractContextManager[None], **changed: float) -> Array:
            """NaN if the code now fails, or gives nothing of the same shape."""
            if self._budget.spent:
                raise OutOfTime
            arguments = {**call.arguments, **changed, "rng": call.noise.rewound()}
            returned = None
            with rounding, suppress(Unusable):
                returned = call.program.call(arguments)
            with suppress(Unusable):
                if (numbers := read(returned)).shape == values.shape:
                    return numbers
            return np.full(values.shape, math.nan)

        if not isinstance(way, str):
            setting = rounded(way, call.program.namespace) if isinstance(way, int) else way.in_force()
            return np.nan_to_num(again(setting) - values, nan=math.inf, posinf=math.inf, neginf=-math.inf)
        if way not in call.program.parameters:
            return np.zeros(values.shape)
        # The slope beside the argument, since code may rightly single out the value itself, as in x == 0.1.
        near = math.nextafter(cast(float, call.arguments[way]), 0)
        slope = again(nullcontext(), **{way: math.nextafter(near, 0)}) - again(nullcontext(), **{way: near})
        return np.where(np.isnan(slope), 0, slope)
