"""Calling an author's function with the arguments that it names."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from proofs_check.errors import InputError
from proofs_check.simulation.formulas import Unusable
from proofs_check.simulation.intervals import Array


class Program:
    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function
        named = getattr(function, "func", function)
        self.name: str = getattr(named, "__name__", type(named).__name__)
        try:
            listed = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            raise InputError(f"give a Python function to run, not {function!r:.60}") from None
        if any(parameter.kind is parameter.POSITIONAL_ONLY for parameter in listed):
            raise InputError(f"{self.name} gets its arguments by name, so none may be positional-only")
        plain = [p for p in listed if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        # What functools.partial has fixed stays as the author fixed it.
        self.parameters = [p.name for p in plain if p.name not in getattr(function, "keywords", ())]
        self.required = [p.name for p in plain if p.default is p.empty]
        self.is_batched = "runs" in self.parameters

    @property
    def namespace(self) -> dict[str, Any]:
        return getattr(getattr(self.function, "func", self.function), "__globals__", {})

    def call(self, arguments: Mapping[str, object]) -> Any:
        try:
            return self.function(**{name: arguments[name] for name in self.parameters if name in arguments})
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise Unusable(
                f"{self.name} raised {type(error).__name__}: {str(error)[:200]} "
                f"({Path(place.filename).name}, line {place.lineno})"
            ) from None

    def numbers(self, returned: object) -> Array:
        try:
            values = np.asarray(returned)
            if values.dtype.kind in "biuf" and values.size and not np.ma.is_masked(returned):
                return values.astype(np.float64)
        except (TypeError, ValueError):
            pass
        raise Unusable(f"{self.name} must give real numbers, but gave {returned!r:.60}")
