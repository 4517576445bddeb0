"""Which parameter points are tried: the corners, a sample, and a climb toward the tightest.

A point is named by a position from 0 to 1 along each parameter's values, so that it stays at the end of a
range that depends on earlier parameters. Chance comes from `Random.random` alone, whose stream Python
promises not to change.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice, product

from proofs_check.simulation.claimed import SUSPICIOUS
from proofs_check.simulation.formulas import OutOfTime, Point
from proofs_check.simulation.trial import Trial

MOST_CORNERS = 256
# Positions tried, beyond one for each point wanted, in search of points that meet the hypotheses.
_MISSES = 2000
_FIRST_STEP = 1 / 8

Draw = Callable[[Callable[[int], int]], Point | None]
Position = tuple[float, ...]


@dataclass(frozen=True)
class Place:
    """A point that meets the hypotheses, and the number of values that each parameter has there."""

    position: Position
    sizes: tuple[int, ...]
    point: Point

    @property
    def key(self) -> tuple[object, ...]:
        return tuple(self.point.values())

    def index(self, axis: int) -> int:
        return _index(self.position[axis], self.sizes[axis])


class Terrain:
    """The points that meet the hypotheses. `ranging` says of each parameter whether it has several values."""

    def __init__(self, draw: Draw, ranging: list[bool], *, points: int, seed: int) -> None:
        self._draw, self._ranging, self.points = draw, ranging, points
        self.axes = [axis for axis, ranges in enumerate(ranging) if ranges]
        self._places: dict[Position, Place | None] = {}
        chance = random.Random(seed)
        self.sample = self._sampled(chance)
        self.corners = _distinct(self._corners(chance), 2 * MOST_CORNERS)

    def at(self, position: Position) -> Place | None:
        if position not in self._places:
            sizes: list[int] = []

            def choose(size: int) -> int:
                sizes.append(size)
                return _index(position[len(sizes) - 1], size)

            point = self._draw(choose)
            self._places[position] = None if point is None else Place(position, tuple(sizes), point)
        return self._places[position]

    def moved(self, place: Place, axis: int, index: int) -> Place | None:
        last = place.sizes[axis] - 1
        return self.at(_with(place.position, axis, min(max(index, 0), last) / max(last, 1)))

    def pushed(
        self, place: Place, axis: int, end: float, allowed: Callable[[Place], bool] = lambda place: True
    ) -> Place:
        """As near to one end of an axis as is allowed: back from it in doubling steps, then bisected."""
        good, bad, step = place.index(axis), place.sizes[axis] if end else -1, 1
        start = place
        while abs(good - bad) > 1:
            index = bad + min(step, abs(good - bad) // 2) * (1 if good > bad else -1)
            other = self.moved(start, axis, index)
            if other and allowed(other):
                good, place = index, other
            else:
                bad, step = index, 2 * step
        return place

    def _sampled(self, chance: random.Random) -> list[Place]:
        positions = (tuple(chance.random() for _ in self._ranging) for _ in count())
        found: dict[tuple[object, ...], Place] = {}
        repeats = 0
        for place in filter(None, map(self.at, islice(positions, self.points + _MISSES))):
            repeats = repeats + 1 if place.key in found else 0
            found.setdefault(place.key, place)
            # After so many repeats in a row, no point of a small region is likely to be left.
            if len(found) == self.points or repeats > 20 + 10 * len(found):
                break
        return list(found.values())

    def _corners(self, chance: random.Random) -> Iterator[Place]:
        """For a corner that the hypotheses cut off: a point near it, and where each edge to it is cut."""
        corners = [
            *islice(product(*((0.0, 1.0)[: 1 + ranges] for ranges in self._ranging)), MOST_CORNERS + 1)
        ]
        if len(corners) > MOST_CORNERS:
            corners = [corners[0], tuple(map(float, self._ranging))] + [
                tuple(float(chance.random() < 0.5 and ranges) for ranges in self._ranging)
                for _ in range(MOST_CORNERS - 2)
            ]
        anchors = [*filter(None, map(self.at, corners)), *self.sample]
        if not anchors:
            return
        nearest = {corner: self.at(corner) or self._near(corner, anchors) for corner in corners}
        yield from nearest.values()
        for (corner, place), axis in product(nearest.items(), self.axes):
            if not self.at(_with(corner, axis, 1 - corner[axis])):
                yield self.pushed(place, axis, 1 - corner[axis])

    def _near(self, corner: Position, anchors: list[Place]) -> Place:
        place = min(anchors, key=lambda anchor: sum(abs(anchor.position[k] - corner[k]) for k in self.axes))
        # One parameter's move may make room for an earlier one.
        for axis in 2 * self.axes:
            place = self.pushed(place, axis, corner[axis])
        return place


class Exploration:
    """One case's search, which ends at the first violation. `attempt` is told whether to scrutinise one."""

    def __init__(self, terrain: Terrain, attempt: Callable[[Point, bool], Trial]) -> None:
        self._terrain, self._attempt = terrain, attempt
        self._tried: dict[tuple[object, ...], tuple[Place, Trial]] = {}

    def ranked(self) -> list[tuple[Point, Trial]]:
        """The violation at its simplest and as it was found; or else every point tried, tightest first."""
        for place in self._itinerary():
            if self._trial(place, scrutinised=True).outcome == "violated":
                found = _distinct(iter([self._shrunk(place), place]), 2)
                return [(place.point, self._tried[place.key][1]) for place in found]
        tried = sorted(self._tried.values(), key=lambda item: -steering(item[1]))
        return [(place.point, trial) for place, trial in tried]

    def _trial(self, place: Place, *, scrutinised: bool) -> Trial:
        if place.key not in self._tried:
            self._tried[place.key] = place, self._attempt(place.point, scrutinised)
        return self._tried[place.key][1]

    @property
    def _tightest(self) -> Place:
        return max(self._tried.values(), key=lambda item: steering(item[1]))[0]

    def _itinerary(self) -> Iterator[Place]:
        terrain = self._terrain
        if not terrain.corners:
            return
        yield from terrain.corners
        # Where the corners are too many to try, this reaches the worst if each parameter has a worse end.
        start = None
        while 2 ** len(terrain.axes) > MOST_CORNERS and start is not self._tightest:
            start = self._tightest
            for axis, end in product(terrain.axes, (0, 1)):
                yield terrain.pushed(self._tightest, axis, end)
        limit, half = len(self._tried) + terrain.points, (terrain.points + 1) // 2
        for places in (terrain.sample[:half], self._climb(), terrain.sample[half:]):
            for place in places:
                if len(self._tried) >= limit:
                    return
                yield place

    def _climb(self) -> Iterator[Place]:
        """A compass search: a step each way along each axis, halved once none comes closer."""
        step = _FIRST_STEP
        while True:
            start = self._tightest
            for axis, sign in product(self._terrain.axes, (1, -1)):
                place = self._tightest
                index = place.index(axis) + sign * math.ceil(step * (place.sizes[axis] - 1))
                yield from filter(None, [self._terrain.moved(place, axis, index)])
            if start is self._tightest:
                if step * (max(start.sizes) - 1) <= 1:
                    return
                step /= 2

    def _shrunk(self, place: Place) -> Place:
        def violated(other: Place) -> bool:
            return self._trial(other, scrutinised=False).outcome == "violated"

        with suppress(OutOfTime):
            for axis in 2 * self._terrain.axes:
                place = self._terrain.pushed(place, axis, 0, violated)
        return place


def steering(trial: Trial) -> float:
    """Finite, and lowest where nothing could be caught and nothing looks wrong."""
    if trial.outcome == "unusable" or math.isnan(trial.closeness):
        return -5.0
    if trial.informative or trial.closeness > SUSPICIOUS:
        return min(trial.closeness, 1e6)
    return min(trial.closeness, 1) - 3


def _index(position: float, size: int) -> int:
    return min(int(position * size), size - 1)


def _with(position: Position, axis: int, value: float) -> Position:
    return (*position[:axis], value, *position[axis + 1 :])


def _distinct(places: Iterator[Place], most: int) -> list[Place]:
    found: dict[tuple[object, ...], Place] = {}
    for place in places:
        found.setdefault(place.key, place)
        if len(found) == most:
            break
    return list(found.values())
