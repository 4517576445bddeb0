"""Confidence bounds that hold at every sample size. Nothing else may refute a statistical claim."""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

#: The probability with which a violation of the stated resolution is to be caught.
POWER = 0.99
#: Withholding `tested` refutes nothing, so it takes less evidence than a refutation.
DOUBT = 1e-4
_STAKES = 2.0 ** np.arange(-12, 13)
_SLOPES = 2.0 ** np.arange(-14, 3, 0.5)


class Betting:
    """A lower confidence sequence for the mean mu of variables that are at least `floor`.

    For t > 0 the product of (1 + t (X - floor)) / (1 + t (mu - floor)) is a non-negative martingale, so by
    Ville's inequality it ever reaches 1/a with probability at most a. No upper bound or moment is needed.
    `near` is where the bound should be sharpest.
    """

    def __init__(self, *, floor: float, near: float, alpha: float) -> None:
        self._floor, self.scale = floor, max(abs(near - floor), 1e-300)
        self._evidence = math.log(len(_STAKES)) - math.log(alpha)
        self._log_products = np.zeros(len(_STAKES))
        self._runs = 0

    def add(self, values: Array) -> None:
        # Truncating from above only lowers the mean, and lets a diverged run count.
        scaled = np.clip((values - self._floor) / self.scale, 0, 1e250)
        self._log_products += np.log1p(_STAKES[:, None] * scaled).sum(axis=1)
        self._runs += len(values)

    @property
    def lower(self) -> float:
        ends = np.expm1((self._log_products - self._evidence) / max(self._runs, 1)) / _STAKES
        return self._floor + self.scale * max(float(ends.max()), 0.0)

    @property
    def noiseless_reach(self) -> float:
        """How far a constant must lie above `near` for the bound to pass `near`."""
        return self.scale * math.expm1(min(self._evidence / self._runs, 700))

    def reach(self, deviation: float, runs: int) -> float:
        """About how far the bound lags behind the mean of values with this standard deviation."""
        return deviation * math.sqrt(2 * self._evidence / runs)


class Catoni:
    """A lower confidence sequence for the mean mu of variables whose variance is at most `variance`.

    With Y = (X - near)/sqrt(variance), g = E Y and Catoni's increasing phi, exp(phi(y)) <= 1 + y + y^2/2
    gives E exp(phi(s Y)) <= (1 + s^2 + max(1 + s g, 0)^2)/2. Ville's inequality does the rest.
    """

    def __init__(self, *, variance: float, near: float, alpha: float) -> None:
        self._near, self.scale = near, max(math.sqrt(variance), 1e-12 * abs(near), 1e-300)
        self._evidence = math.log(len(_SLOPES)) - math.log(alpha)
        self._log_products = np.zeros(len(_SLOPES))
        self._runs = 0

    def add(self, values: Array) -> None:
        y = _SLOPES[:, None] * np.clip((values - self._near) / self.scale, -1e100, 1e100)
        self._log_products += (np.sign(y) * np.log1p(np.abs(y) + y * y / 2)).sum(axis=1)
        self._runs += len(values)

    @property
    def lower(self) -> float:
        squares = 2 * np.exp((self._log_products - self._evidence) / self._runs) - 1 - _SLOPES**2
        ends = (np.sqrt(squares[squares > 0]) - 1) / _SLOPES[squares > 0]
        return self._near + self.scale * float(ends.max(initial=-np.inf))

    def reach(self, runs: int) -> float:
        """How far the mean of noiseless data must lie above `near` for the bound to pass `near`."""
        needed = np.expm1(min(self._evidence / runs, 600) + np.log1p(_SLOPES**2 / 2))
        return self.scale * float(((np.sqrt(1 + 2 * needed) - 1) / _SLOPES).min())


def binomial_lower(successes: int, runs: int, alpha: float) -> float:
    """Clopper and Pearson's exact lower bound on a probability."""
    from scipy.special import betaincinv

    return float(betaincinv(successes, runs - successes + 1, alpha)) if successes else 0.0


def binomial_resolution(bound: float, runs: int, alpha: float) -> float:
    """The least excess of a probability over `bound` that `binomial_lower` shows with probability POWER."""
    needed = bisect_left(range(runs + 1), True, key=lambda k: binomial_lower(k, runs, alpha) > bound)
    return binomial_lower(needed, runs, POWER) - bound if needed <= runs else math.inf


def kolmogorov_radius(runs: int, alpha: float) -> float:
    """How far two samples' Kolmogorov distance can lie from that of their laws: Massart's bound, twice."""
    return math.sqrt(2 * (math.log(4) - math.log(alpha)) / runs)


def kolmogorov_lead(first: Array, second: Array) -> float:
    """The largest F(t) - G(t), for two samples of one size."""
    behind = np.searchsorted(np.sort(second), np.sort(first), side="right")
    return float(np.max(np.arange(1, len(first) + 1) - behind, initial=0)) / len(first)
