"""Hypothesis chooses parameter points, climbs toward the tightest, and shrinks one that looks violated."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

import hypothesis
from hypothesis import strategies
from hypothesis.errors import Unsatisfiable

from proofs_check.simulation.formulas import Point
from proofs_check.simulation.trial import OutOfTime, Trial

# Shrinking stops after so many new points, rather than after some time, so that every machine agrees.
_SHRINKS = 40


class _Violated(Exception):
    pass


class _Stop(BaseException):
    """Passes through Hypothesis, which would shrink an Exception."""


def explore(
    draw: Callable[[Callable[[int], int]], Point | None],
    attempt: Callable[[Point], Trial],
    *,
    points: int,
    seed: int,
) -> list[tuple[Point, Trial]]:
    """Each distinct point tried. Those that look violated come first, from the simplest."""
    tried: dict[tuple[object, ...], tuple[Point, Trial]] = {}
    suspects: dict[tuple[object, ...], list[bool]] = {}
    limit = math.inf

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=points,
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategies.data())
    def search(data: strategies.DataObject) -> None:
        nonlocal limit
        digits: list[bool] = []
        point = draw(lambda size: _index(data, size, digits))
        if point is None:
            hypothesis.reject()
        key = tuple(point.values())
        if key not in tried:
            if len(tried) >= limit:
                raise _Stop
            try:
                tried[key] = point, attempt(point)
            except OutOfTime as error:
                raise _Stop from error
        trial = tried[key][1]
        if trial.outcome == "violated":
            suspects.setdefault(key, digits)
            limit = min(limit, len(tried) + _SHRINKS)
            raise _Violated
        hypothesis.target(steering(trial))

    try:
        with suppress(_Violated, Unsatisfiable):
            search()
    except _Stop as stop:
        if stop.__cause__ and not suspects:
            raise OutOfTime from None
    order = [*sorted(suspects, key=suspects.__getitem__), *(key for key in tried if key not in suspects)]
    return [tried[key] for key in order]


def steering(trial: Trial) -> float:
    """Finite, and lowest where nothing could be caught."""
    if trial.outcome == "unusable" or math.isnan(trial.closeness):
        return -5.0
    return min(trial.closeness, 1e6) if trial.informative else min(trial.closeness, 1) - 3


def _index(data: strategies.DataObject, size: int, digits: list[bool]) -> int:
    """An index below `size`, drawn digit by digit. Spare codes go to the two ends, where bounds often fail.

    For integers, Hypothesis would mix in the constants of every local module that happens to be loaded, and
    keep them on disk. For truth values it does neither.
    """
    length = (size - 1).bit_length()
    own = [data.draw(strategies.booleans()) for _ in range(length)]
    digits.extend(own)
    code = sum(digit << place for place, digit in enumerate(reversed(own)))
    return min(max(code - ((1 << length) - size) // 2, 0), size - 1)
