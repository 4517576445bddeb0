"""An antiderivative as a combination of terms like the integrand's own, fitted in floating point."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
import sympy

_MAX_TERMS = 150
# In the right half-plane, functions that look alike on an interval are far from dependent.
_PLACES = (0.1 + np.linspace(0.01, 2, 2 * _MAX_TERMS) ** 2) * np.exp(1.5j * np.sin(np.arange(2 * _MAX_TERMS)))
_AROUND = 1e-3 * 1j ** np.arange(4)


def fitted(f: Any, x: Any) -> Any:
    """Raises ValueError if no combination with small rational coefficients fits."""
    if f.free_symbols != {x}:
        raise ValueError
    terms = _terms(f, x)
    evaluate = sympy.lambdify(x, [f, *terms], "scipy")
    with np.errstate(all="ignore"):
        wanted = evaluate(_PLACES)[0]
        slopes = np.sum([np.array(evaluate(_PLACES + h)[1:]) / (4 * h) for h in _AROUND], axis=0)
        weights = 1 / np.abs([wanted, *slopes]).max(axis=0)
        wanted, slopes = wanted * weights, slopes * weights
    if not np.isfinite([wanted, *slopes]).all():
        raise ValueError
    kept, basis = [], np.zeros((0, len(_PLACES)), complex)
    for k, slope in enumerate(slopes):
        rest = slope - (basis.conj() @ slope) @ basis
        rest -= (basis.conj() @ rest) @ basis
        if np.linalg.norm(rest) > 1e-6 * np.linalg.norm(slope) + 1e-9:
            kept.append(k)
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
            if np.linalg.norm(wanted - (basis.conj() @ wanted) @ basis) < 1e-9 * np.linalg.norm(wanted):
                break
    for _ in range(3):
        found = np.linalg.lstsq(slopes[kept].T, wanted, rcond=None)[0]
        kept, found = np.array(kept)[np.abs(found) > 1e-3].tolist(), found[np.abs(found) > 1e-3]
    exact = [Fraction(c.real).limit_denominator(300) for c in found]
    if not np.linalg.norm(np.array(exact, float) @ slopes[kept] - wanted) < 1e-7 * np.linalg.norm(wanted):
        raise ValueError
    return sympy.Add(*(sympy.Rational(c) * terms[k] for c, k in zip(exact, kept, strict=True)))


def _terms(f: Any, x: Any) -> list[Any]:
    """Each summand with each factor kept, dropped or raised by one, times x or a wave. The simplest first."""
    above, below = f.as_numer_denom()
    angles = {it.args[0] for it in f.atoms(sympy.sin, sympy.cos, sympy.tan) if it.has(x)}
    waves = [wave(angle) for angle in angles for wave in (sympy.sin, sympy.cos)]
    summands = {*sympy.Add.make_args(sympy.expand_mul(f, deep=False))}
    summands |= {it / below for it in sympy.Add.make_args(sympy.expand_mul(above, deep=False))}
    found = set()
    for summand in summands:
        factors = [it for it in sympy.Mul.make_args(summand) if it.has(x)][:4]
        options = [[it] if it.func == sympy.exp else [it, 1, it * it.as_base_exp()[0]] for it in factors]
        found |= {sympy.Mul(*chosen) for chosen in product(*options, (1, x), (1, *waves))}
    return sorted((it for it in found if it.has(x)), key=lambda it: (it.count_ops(), str(it)))[:_MAX_TERMS]
