"""Checks of what a caller passes in. Each returns the value in the type that the library computes with."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

_MOST_GIBIBYTES = 8


def non_negative(name: str, value: Any) -> float:
    number = _real(name, value)
    if number < 0:
        raise ValueError(f"{name} must be at least 0, got {value}")
    return number


def positive(name: str, value: Any) -> float:
    number = _real(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be positive, got {value}")
    return number


def count(name: str, value: Any, *, least: int = 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be an integer, got {value!r}") from None
    if number < least:
        raise ValueError(f"{name} must be at least {least}, got {number}")
    return number


def finite_array(name: str, value: ArrayLike, *, shape: str, dimensions: tuple[int, ...]) -> Array:
    """`value` as a read-only float64 array; `shape` describes the allowed `dimensions` in messages."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; drop or fill them first")
    try:
        raw = np.asarray(value)
        if raw.dtype.kind in "cSUmM":
            raise TypeError(f"its type is {raw.dtype}")
        array = raw.astype(np.float64, copy=False).view()
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers of shape {shape}: {error}") from None
    if array.ndim not in dimensions or array.size == 0:
        raise ValueError(f"{name} must be non-empty and of shape {shape}, got shape {array.shape}")
    # The extremes show any NaN or infinity without a temporary as large as the array.
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        place = tuple(int(i) for i in np.argwhere(~np.isfinite(array))[0])
        raise ValueError(f"{name}{list(place)} is {array[place]}; drop or fill entries that are not finite")
    array.flags.writeable = False
    return array


def require_instance(name: str, value: object, kind: type, *, remedy: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be {remedy}; got {type(value).__name__}")


def refuse_oversize(what: str, rows: int, columns: int, *, remedy: str) -> None:
    gibibytes = 8 * rows * columns / 2**30
    if gibibytes > _MOST_GIBIBYTES:
        raise ValueError(
            f"{what}, {rows} x {columns}, would take {gibibytes:.1f} GiB, over the limit of "
            f"{_MOST_GIBIBYTES} GiB; {remedy}"
        )


def _real(name: str, value: Any) -> float:
    try:
        number = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{name} must be a finite real number, got {value!r}")
    return number
