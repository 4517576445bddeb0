"""A simulation's points against its bound, as coordinates from 0 to 1 that either format can draw."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_MARGIN = 0.08
_MOST_TICKS = 5
_HUGE = 1e300


@dataclass(frozen=True)
class PlottedPoint:
    """An interval that is unbounded, or leaves the plot, ends at 0 or 1."""

    number: int
    x: float
    estimate: float | None
    low: float | None
    high: float | None
    bound: float | None
    violated: bool


@dataclass(frozen=True)
class Plot:
    marks: list[PlottedPoint]
    ticks: list[tuple[float, str]]
    logarithmic: bool


def plot_of(points: Sequence[tuple[int, Mapping[str, Any]]]) -> Plot | None:
    """`points` are numbered entries of `Result.simulation["points"]`."""
    values = [p[name] for _, p in points for name in ("estimate", "bound") if p.get(name) is not None]
    if not values:
        return None
    logarithmic = min(values) > 0 and max(values) > 50 * min(values)

    def scaled(value: float) -> float:
        if logarithmic:
            return math.log10(value) if value > 0 else -math.inf
        return max(-_HUGE, min(_HUGE, value))

    low, high = scaled(min(values)), scaled(max(values))
    reach = (high - low) or abs(high) or 1.0
    # A very wide interval runs off the plot, or it would flatten all the others.
    ends = [scaled(end) for _, point in points for end in point.get("interval") or () if end is not None]
    near = [low, high, *(end for end in ends if low - reach <= end <= high + reach)]
    margin = _MARGIN * max(max(near) - min(near), 0.1 * reach, 1e-6 * abs(high), 1 / _HUGE)
    low, high = min(near) - margin, max(near) + margin

    def height(value: float | None, missing: float | None = None) -> float | None:
        return missing if value is None else max(0.0, min(1.0, (scaled(value) - low) / (high - low)))

    marks = []
    for place, (number, point) in enumerate(points):
        start, end = point.get("interval") or (None, None)
        bounded = start is not None or end is not None
        marks.append(
            PlottedPoint(
                number,
                (place + 0.5) / len(points),
                height(point.get("estimate")),
                height(start, 0.0) if bounded else None,
                height(end, 1.0) if bounded else None,
                height(point.get("bound")),
                point.get("outcome") == "violated",
            )
        )
    ticks = [
        ((tick - low) / (high - low), f"1e{tick:.0f}" if logarithmic else f"{tick:.8g}")
        for tick in _round_values(low, high, smallest_step=1.0 if logarithmic else 0.0)
    ]
    return Plot(marks, ticks, logarithmic)


def _round_values(low: float, high: float, *, smallest_step: float) -> list[float]:
    least = max((high - low) / _MOST_TICKS, smallest_step)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(factor * decade for factor in (1, 2, 5, 10, 20) if factor * decade >= least)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
