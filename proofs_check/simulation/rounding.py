"""What floating point may have done to a value: a fixed allowance, and running code under other rounding."""

from __future__ import annotations

import ctypes
import math
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from types import FrameType
from typing import Any

import numpy as np

from proofs_check.simulation.formulas import Unusable

#: Ways to round other than to nearest. The first two are always down and always up; the others mix them.
STEADY, MIXED = range(2), range(2, 18)
# Switching is slow, and a long computation gathers errors enough without it.
_SWITCHES = 5000
# FE_DOWNWARD and FE_UPWARD, in either order: on x86, on ARM, and on POWER, RISC-V and s390.
_MODES = ((0x400, 0x800), (0x800000, 0x400000), (3, 2))
# Libraries may compute these to nearest in any mode. Their values are inexact but at 0, or where they are 0.
_DEAF = "sin cos tan sinh cosh tanh exp expm1 log log1p asin acos atan arcsin arccos arctan"


@dataclass
class Rounding:
    """The relative difference that is put down to floating point, in the coarsest type seen so far."""

    relative: float = 1e-12

    def allow_for(self, dtype: np.dtype[Any]) -> None:
        if dtype.kind == "f":
            self.relative = max(self.relative, 16 * float(np.finfo(dtype).eps))

    def allow_for_values(self, values: np.ndarray[Any, Any]) -> None:
        """`float(x)` hides single precision, but not that the digits fill it and end there."""
        self.allow_for(values.dtype)
        if values.dtype == np.float64:
            digits = np.frexp(values[np.isfinite(values) & (values % 1 != 0)])[0]
            if (digits % 2.0**-24 == 0).all() and (digits % 2.0**-16).any():
                self.allow_for(np.dtype(np.float32))

    def slack(self, value: float) -> float:
        return self.relative * abs(value) + 1e-300 if math.isfinite(value) else 0.0


@contextmanager
def rounded(way: int, caller: dict[str, Any]) -> Iterator[None]:
    """This thread's arithmetic, in C too, rounds in one of the ways STEADY or MIXED.

    Rounding both terms of a difference up hides its error, so a mixed way draws a direction for each
    instruction of Python, as in Vignes's stochastic arithmetic. `caller` is the namespace of the code.
    """
    switch, modes = _processor()
    directions, left, tracer = random.Random(way), _SWITCHES, sys.gettrace()

    def step(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal left
        if not left:
            return None
        frame.f_trace_opcodes = True
        switch(modes[directions.getrandbits(1)])
        left -= 1
        if not left:
            sys.settrace(None)
        return step

    replaced = [
        (namespace, name, function)
        for namespace in (vars(math), vars(np), caller)
        for name, function in _elementary()
        if namespace.get(name) is function
    ]
    try:
        for namespace, name, function in replaced:
            namespace[name] = partial(_in_current_mode, function)
        switch(modes[way % 2])
        if way in MIXED:
            # Python 3.12 reports instructions only if some frame has asked for them beforehand.
            sys._getframe().f_trace_opcodes = True
            sys.settrace(step)
        yield
    finally:
        # Frames keep `step`, and a debugger that resumes tracing would call it.
        left = 0
        switch(0)
        sys.settrace(tracer)
        for namespace, name, function in replaced:
            namespace[name] = function


@cache
def _elementary() -> list[tuple[str, Callable[..., Any]]]:
    return [
        (name, vars(module)[name]) for module in (math, np) for name in _DEAF.split() if name in vars(module)
    ]


def _in_current_mode(function: Callable[..., Any], x: Any, *more: Any, **options: Any) -> Any:
    y, tiny = function(x, *more, **options), sys.float_info.min
    # The float next to 1, on the side to which the processor now rounds.
    factor = 1 + tiny - tiny
    if more or options or not isinstance(y, float | np.floating | np.ndarray):
        return y
    if isinstance(y, float):
        return y * factor if x else y
    if isinstance(x, np.ndarray) and x.all():
        return y * np.array(factor).astype(y.dtype)
    return y * np.where(np.equal(x, 0), 1, factor).astype(y.dtype)


@cache
def _processor() -> tuple[Callable[[int], int], tuple[int, int]]:
    """C's `fesetround`, and the two arguments that are seen to round down and up."""
    switch = ctypes.CDLL(None).fesetround

    def tenth(mode: int, one: float = 1.0) -> float:
        try:
            return math.nan if switch(mode) else one / 10
        finally:
            switch(0)

    for modes in _MODES:
        if abs(tenth(modes[0]) - tenth(modes[1])) > 0:
            return switch, modes
    raise Unusable("this processor's rounding cannot be changed, so a violation cannot be told from it")
