"""The Bayes predictor for a target uniform on the unit sphere, when X^T X is a multiple of the identity.

With X^T X = n I, z = X^T y / n is the target plus N(0, tau^2 I) noise, tau^2 = sigma^2 / n. The posterior is
von Mises-Fisher with kappa = |z| / tau^2; its mean is A(kappa) z / |z|, A = I_{d/2} / I_{d/2-1}.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from numerics.arguments import Array, count, positive
from numerics.data import Data
from numerics.learners.interface import Checked

_FRACTION_DEPTH = 64
_NODES = 200
_REACH = 11.0  # standard deviations: the mass beyond is below 1e-26


@dataclass(frozen=True)
class SphereBayes(Checked):
    """The posterior mean of a target uniform on the unit sphere, under label noise of deviation `sigma`."""

    sigma: float

    def __call__(self, data: Data, rng: Generator) -> Iterator[Array]:
        if data.gram is not None:
            scale = data.gram[..., :1, :1]
            if np.any(np.abs(data.gram - scale * np.eye(data.d)) > 1e-9 * scale):
                raise ValueError(
                    "SphereBayes needs X^T X to be a multiple of the identity, as in StackedRotations; "
                    "for other designs the posterior mean has no closed form, and Ridge is close to it"
                )
        natural = data.moment * (data.n / self.sigma**2)
        kappa = np.linalg.norm(natural, axis=-1, keepdims=True)
        yield natural / (kappa + _excess(data.d, kappa))


def sphere_bayes_risk(*, d: int, m: int, sigma: float) -> float:
    """SphereBayes's expected error 1 - E A^2 on m stacked rotations, by quadrature.

    >>> round(sphere_bayes_risk(d=2, m=1, sigma=1), 9)
    0.467104112
    """
    d = count("d", d)
    snr = math.sqrt(count("m", m) * d) / positive("sigma", sigma)  # 1 / tau
    if d == 1:
        # E sech^2(kappa) for kappa ~ N(snr^2, snr^2), tilted to mean 0, where sech has its mass.
        kappa, weights = _legendre(0, min(_REACH * snr, 40))
        density = np.exp(-(snr**2 + (kappa / snr) ** 2) / 2) / (snr * math.sqrt(2 * math.pi))
        return float(2 * weights @ (density / np.cosh(kappa)))
    # |z| / tau = hypot(snr + g, s), with g standard normal and s chi with d - 1 degrees of freedom.
    g, g_weights = _legendre(-_REACH, _REACH)
    g_weights *= np.exp(-(g**2) / 2)
    mode = math.sqrt(d - 2)
    s, s_weights = _legendre(max(0, mode - _REACH), mode + _REACH)
    log_density = (d - 2) * np.log(s) - s**2 / 2
    s_weights *= np.exp(log_density - log_density.max())
    kappa = snr * np.hypot(snr + g[:, None], s)
    excess = _excess(d, kappa)
    shortfall = excess / (kappa + excess)  # 1 - A, without cancellation
    return float(g_weights @ (shortfall * (2 - shortfall)) @ s_weights / (g_weights.sum() * s_weights.sum()))


def _excess(d: int, kappa: Array) -> Array:
    """kappa / A(kappa) - kappa, by Perron's continued fraction: the Bessel functions themselves underflow."""
    if d == 1:  # A = tanh
        return np.divide(
            2 * kappa * np.exp(-2 * kappa), -np.expm1(-2 * kappa), out=np.ones_like(kappa), where=kappa > 0
        )
    tail = np.zeros_like(kappa)
    for k in range(_FRACTION_DEPTH, 0, -1):
        tail = (d + 2 * k - 1) * kappa / (d + k + 2 * kappa - tail)
    return d - tail


def _legendre(low: float, high: float) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    half = (high - low) / 2
    return low + half * (nodes + 1), half * weights
