"""Hypothesis chooses parameter points, climbs toward the tightest, and shrinks one that looks violated."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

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
    """Each distinct point tried. If any looks violated, the simplest such comes first."""
    tried: dict[tuple[object, ...], tuple[Point, Trial]] = {}
    suspects: list[tuple[object, ...]] = []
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

        def index(size: int) -> int:
            return data.draw(strategies.integers(0, size - 1))

        point = draw(index)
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
            suspects.append(key)
            limit = min(limit, len(tried) + _SHRINKS)
            raise _Violated
        hypothesis.target(steering(trial))

    try:
        with _without_harvested_constants(), suppress(_Violated, Unsatisfiable):
            search()
    except _Stop as stop:
        if stop.__cause__ and not suspects:
            raise OutOfTime from None
    # Hypothesis ends by replaying the simplest.
    return [tried[key] for key in dict.fromkeys([*suspects[-1:], *tried])]


def steering(trial: Trial) -> float:
    """Finite, and lowest where nothing could be caught."""
    if trial.outcome == "unusable" or math.isnan(trial.closeness):
        return -5.0
    return min(trial.closeness, 1e6) if trial.informative else min(trial.closeness, 1) - 3


@contextmanager
def _without_harvested_constants() -> Iterator[None]:
    """Hypothesis parses every local module for constants to draw, and keeps them in the working directory.

    It leaves out integers below 100, which are all that we draw. So this only saves the time and the files,
    and the points are the same under a version that lacks the hook.
    """
    providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
    if not (hasattr(providers, "_get_local_constants") and hasattr(providers, "Constants")):
        yield
        return
    harvest, providers._get_local_constants = providers._get_local_constants, providers.Constants
    try:
        yield
    finally:
        providers._get_local_constants = harvest
