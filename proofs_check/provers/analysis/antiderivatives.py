"""Guesses at an antiderivative, the quick ways first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import sympy
from sympy.integrals.heurisch import heurisch
from sympy.integrals.manualintegrate import manualintegrate
from sympy.integrals.rationaltools import ratint
from sympy.integrals.risch import risch_integrate

from proofs_check.provers.analysis.ansatz import fitted

_WAVES = (sympy.sin, sympy.cos, sympy.tan)
_INVERSES = (sympy.log, sympy.atan, sympy.asin, sympy.acos, sympy.asinh, sympy.erf, sympy.erfc)
SPECIAL = (sympy.Ei, sympy.Si, sympy.Ci, sympy.li, sympy.polylog, sympy.fresnels, sympy.fresnelc, sympy.erfi)
#: So many of the last ways are worth a try only after symmetries and substitutions.
SLOW = 4
_T = sympy.Dummy("t", positive=True)


def ways(f: Any, x: Any) -> Iterator[tuple[Callable[[], Any], float]]:
    """Each gives an antiderivative or fails, and has a number of seconds that it is worth."""
    if f.is_rational_function(x):
        yield partial(_rational, f, x), 1.5
    yield partial(_waves, f, x), 0.5
    yield partial(_gaussian, f, x), 0.5
    yield partial(_with_fewer_roots, f, x), 0.7
    yield partial(_substituted, f, x, rational_only=True), 0.7
    yield partial(fitted, f, x), 0.3
    yield partial(_by_parts, f, x), 0.5
    yield partial(manualintegrate, f, x), 0.35
    yield partial(_conic, f, x), 0.6
    yield partial(_substituted, f, x, rational_only=False), 0.8
    yield partial(risch_integrate, f, x), 0.3
    yield partial(heurisch, f, x), 0.6
    yield partial(sympy.integrate, f, x), 3.0


def generic(primitive: Any) -> Any:
    """Each case distinction by its first case that is not about one special value."""

    def chosen(*pieces: Any) -> Any:
        return next(value for value, condition in pieces if not condition.has(sympy.Eq))

    return primitive.replace(sympy.Piecewise, chosen)


def written(primitive: Any) -> list[Any]:
    return [generic(primitive)]


def _rational(f: Any, x: Any) -> Any:
    if f.is_polynomial(x):
        high = [it.base for it in f.atoms(sympy.Pow) if it.base.is_Add and it.has(x) and it.exp > 8]
        if len(high) == 1 and sympy.degree(high[0], x) == 1:
            a, b = sympy.Poly(high[0], x).all_coeffs()
            return _rational(sympy.expand(f.subs(x, (_T - b) / a) / a), _T).subs(_T, high[0])
        return manualintegrate(f, x) if high else sympy.Poly(f, x).integrate().as_expr()
    top, bottom = sympy.fraction(sympy.cancel(sympy.together(f)))
    if not (top.is_polynomial(x) and bottom.is_polynomial(x)):
        raise ValueError
    if bottom.free_symbols <= {x}:
        return ratint(top / bottom, x, real=True)
    return sympy.Add(*(_partial_fraction(it, x) for it in sympy.Add.make_args(sympy.apart(top / bottom, x))))


def _partial_fraction(f: Any, x: Any) -> Any:
    """A quadratic with parameters is taken to have no real root, unless it plainly has."""
    top, bottom = sympy.fraction(sympy.factor(f))
    constant, rest = bottom.as_independent(x, as_Add=False)
    base, n = rest.as_base_exp()
    if not (base.is_Add and sympy.degree(base, x) == 2):
        return ratint(f, x, real=True)
    a, b, c = sympy.Poly(base, x).all_coeffs()
    if (gap := sympy.factor(4 * a * c - b**2)).is_negative:
        return ratint(f, x, real=True)
    slope = top.diff(x) / (2 * a)
    unit = 2 * sympy.atan((2 * a * x + b) / sympy.sqrt(gap)) / sympy.sqrt(gap)
    for k in range(1, n):
        unit = ((2 * a * x + b) / base**k + (4 * k - 2) * a * unit) / (k * gap)
    first = sympy.log(base) if n == 1 else base ** (1 - n) / (1 - n)
    return (slope * first + (top.subs(x, 0) - slope * b) * unit) / constant


def _waves(f: Any, x: Any) -> Any:
    """A sum of products of powers of x, exponentials and waves, through complex exponentials."""
    parts = f.atoms(sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.exp)
    linear = [it for it in parts if it.has(x) and not it.args[0].diff(x).has(x)]
    if not linear or (
        not f.is_polynomial(x, *linear) and not f.xreplace(dict.fromkeys(linear, _T)).is_polynomial(x, _T)
    ):
        raise ValueError
    total = sympy.S.Zero
    if any(it.exp > 40 for it in f.atoms(sympy.Pow) if it.exp.is_Integer):
        raise ValueError
    flat = sympy.expand(f.xreplace({it: it.rewrite(sympy.exp) for it in linear}))
    for summand in sympy.Add.make_args(flat):
        factors = sympy.Mul.make_args(summand)
        exponent = sympy.Add(*(it.exp for it in factors if isinstance(it, sympy.exp)))
        rest, rate = sympy.Mul(*(it for it in factors if not isinstance(it, sympy.exp))), exponent.diff(x)
        if rate == 0:
            primitive = sympy.Poly(rest, x).integrate().as_expr()
        else:
            a, b = rate.as_real_imag()
            inverse = (a - sympy.I * b) / (a**2 + b**2) if b else 1 / a
            primitive = -sum(
                rest.diff(x, k) * (-inverse) ** (k + 1) for k in range(sympy.degree(rest, x) + 1)
            )
        growth, angle = exponent.as_real_imag()
        whole = sympy.expand(primitive * (sympy.cos(angle) + sympy.I * sympy.sin(angle)), deep=True)
        total += whole.subs(sympy.I, 0) * sympy.exp(growth)
    return total


def _gaussian(f: Any, x: Any) -> Any:
    """A polynomial times the exponential of a quadratic. Each power is reduced to lower ones by parts."""
    factors = sympy.Mul.make_args(sympy.powsimp(sympy.factor_terms(f)))
    exponent = sympy.Add(*(it.exp for it in factors if isinstance(it, sympy.exp)))
    rest = sympy.Poly(sympy.Mul(*(it for it in factors if not isinstance(it, sympy.exp))), x)
    a, b, c = sympy.Poly(exponent, x).all_coeffs()
    outside, slope = sympy.S.Zero, sympy.Poly(2 * a * x + b, x)
    while rest.degree() > 0:
        quotient, remainder = rest.to_field().div(slope)
        outside, rest = outside + quotient.as_expr(), remainder - quotient.diff(x)
    root = sympy.sqrt(sympy.factor(-a))
    bell = sympy.sqrt(sympy.pi) / (2 * root) * sympy.exp(sympy.factor(c - b**2 / (4 * a)))
    return outside * sympy.exp(exponent) + rest.as_expr() * bell * sympy.erf(root * (x + b / (2 * a)))


def _with_fewer_roots(f: Any, x: Any) -> Any:
    """Squares come out of roots, whatever their sign, and sums of roots out of the denominator."""

    def extracted(root: Any) -> Any:
        base = sympy.trigsimp(root.base) if root.base.atoms(sympy.Function) else root.base
        constant, rest = sympy.factor(base).as_independent(x, as_Add=False)
        powers = [it.as_base_exp() for it in sympy.Mul.make_args(rest)]
        if not all(n.is_Integer for _, n in powers) or all(abs(n) < 2 for _, n in powers):
            return root
        outside = sympy.Mul(*(u ** (n // 2) for u, n in powers))
        return (outside * sympy.sqrt(constant * rest / outside**2)) ** root.exp.p

    roots = [it for it in f.atoms(sympy.Pow) if it.base.has(x) and it.exp.is_Rational and it.exp.q == 2]
    plain = f.xreplace({it: extracted(it) for it in roots})
    undone = (it for it in f.atoms(*_WAVES) if it.has(sympy.atan, sympy.asin, sympy.acos))
    plain = plain.xreplace({it: sympy.expand_trig(it) for it in undone})
    below = sympy.denom(f)
    if plain == f and below.is_Add and len(below.args) == 2 and any(it.has(x) for it in roots):
        a, b = below.args
        gap = sympy.expand(a**2 - b**2)
        plain = sympy.expand(sympy.numer(f) * (a - b) / gap) if gap.is_polynomial(x) and not gap.is_Add else f
    if plain == f:
        raise ValueError
    return sympy.Add(*(_plain(it, x) for it in sympy.Add.make_args(plain)))


def _conic(f: Any, x: Any) -> Any:
    """A rational function of x and the root of a*y**2 + k, with y = x - centre: by Abel's or Euler's t."""
    roots = [it for it in f.atoms(sympy.Pow) if it.base.has(x) and it.exp.is_Rational and it.exp.q == 2]
    (base,) = {it.base for it in roots}
    a, b, c = sympy.Poly(base, x).all_coeffs()
    centre, k, root = -b / (2 * a), c - b**2 / (4 * a), sympy.sqrt(base)
    y, r = sympy.Dummy("y"), sympy.Dummy("r")
    g = f.xreplace({it: r**it.exp.p for it in roots}).subs(x, y + centre)
    abel = sympy.cancel((g * r**3 / k).subs(y, _T * r)).subs(r, sympy.sqrt(k / (1 - a * _T**2)))
    if abel.is_rational_function(_T):
        return _rational(abel, _T).subs(_T, (x - centre) / root)
    if a.is_positive:
        t, value = sympy.sqrt(a) * (x - centre) + root, (_T**2 - k) / (2 * sympy.sqrt(a) * _T)
        height = (_T**2 + k) / (2 * _T)
    else:
        t, value = (x - centre) / (sympy.sqrt(k) + root), 2 * sympy.sqrt(k) * _T / (1 - a * _T**2)
        height = sympy.sqrt(k) * (1 + a * _T**2) / (1 - a * _T**2)
    return _rational(g.subs({y: value, r: height}) * value.diff(_T), _T).subs(_T, t)


def _merged(g: Any) -> Any:
    """With sqrt(1 + t)/sqrt(1 - t**2) as one root."""
    roots = [it for it in sympy.Mul.make_args(g) if it.is_Pow and it.exp.is_Rational and it.exp.q == 2]
    square = sympy.cancel(sympy.Mul(*(it**2 for it in roots)))
    return g / sympy.Mul(*roots) * sympy.sqrt(square) if len(roots) > 1 else g


def _changes(f: Any, x: Any) -> Iterator[tuple[Any, Any]]:
    """New variables t, each as a function of x, with the integrand in t."""
    if waves := [it for it in f.atoms(*_WAVES) if it.has(x)]:
        s, c = sympy.Dummy("s"), sympy.Dummy("c")
        angle = min((it.args[0] for it in waves), key=lambda it: abs(it.as_coeff_Mul()[0]))
        slope, y = angle.diff(x), sympy.Dummy("y")
        if not slope.has(x):
            plain = sympy.expand_trig(
                f.xreplace({it: it.func(sympy.cancel(it.args[0] / angle) * y) for it in waves})
            )
            g = plain.xreplace({sympy.sin(y): s, sympy.cos(y): c, sympy.tan(y): s / c}) / slope
            root, secant = sympy.sqrt(1 - _T**2), sympy.sqrt(1 + _T**2)
            options = []
            for t, values, speed in (
                (sympy.sin(angle), {s: _T, c: root}, root),
                (sympy.cos(angle), {s: root, c: _T}, -root),
                (sympy.tan(angle), {s: _T / secant, c: 1 / secant}, secant**2),
                (sympy.tan(angle / 2), {s: 2 * _T / secant**2, c: (1 - _T**2) / secant**2}, secant**2 / 2),
            ):
                if not g.has(x, y):
                    options.append((t, _merged(sympy.factor(g.xreplace(values) / speed))))
                    yield from options[-1:] if options[-1][1].is_rational_function(_T) else ()
            yield from sorted(options, key=lambda it: sympy.count_ops(it[1]))
    f = f.replace(
        lambda it: isinstance(it, sympy.sinh | sympy.cosh | sympy.tanh), lambda it: it.rewrite(sympy.exp)
    )
    roots = [
        it for it in f.atoms(sympy.Pow) if it.base.has(x) and it.exp.is_Rational and not it.exp.is_Integer
    ]
    inner = [
        it.base ** sympy.Rational(1, sympy.ilcm(1, *(r.exp.q for r in roots if r.base == it.base)))
        for it in roots
    ]
    inner += [it for it in f.atoms(sympy.Function, sympy.Pow) if it.has(x) and it not in roots]
    inner += [1 / x]
    for t in sorted(
        dict.fromkeys(inner),
        key=lambda it: (
            not (it.is_Pow and it.exp.is_Rational and it.exp.q > 1),
            -sympy.count_ops(it) if it in roots else sympy.count_ops(it),
            str(it),
        ),
    ):
        direct = (
            sympy.cancel((f / t.diff(x)).subs(t, _T))
            if not t.is_Pow or t.exp.is_Integer or t.exp.has(x)
            else f
        )
        if not direct.has(x):
            yield t, direct
        elif t.count(x) == 1 or (t.is_Pow and t.base.is_rational_function(x)):
            for back in sympy.solve(t - _T, x, check=False, simplify=False)[-1:]:
                yield t, sympy.factor(f.subs(t, _T).subs(x, back) * back.diff(_T))


def _substituted(f: Any, x: Any, *, rational_only: bool) -> Any:
    for t, g in _changes(f, x):
        if g.is_rational_function(_T):
            if rational_only:
                return _rational(g, _T).subs(_T, t)
        elif not rational_only and sympy.count_ops(g) <= sympy.count_ops(f) + 4:
            with suppress(ValueError, sympy.PolynomialError):
                return _conic(g, _T).subs(_T, t)
            primitive = manualintegrate(g, _T)
            if not primitive.has(sympy.Integral):
                return generic(primitive).subs(_T, t)
    raise ValueError


def _plain(f: Any, x: Any, depth: int = 2) -> Any:
    """By the quick ways alone."""
    if f.is_rational_function(x):
        return _rational(f, x)
    quick: list[Callable[[Any, Any], Any]] = [_with_fewer_roots, partial(_substituted, rational_only=True)]
    quick += [_conic, _waves, *[partial(_by_parts, depth=depth - 1)] * (depth > 0)]
    for way in quick:
        with suppress(Exception):  # SymPy fails in many ways.
            return way(f, x)
    return generic(manualintegrate(f, x))


def parts(f: Any, x: Any, *, of_waves: bool = False) -> tuple[Any, Any]:
    """u*v, and f less its derivative. u is a logarithm or an inverse function, or else x or a wave."""
    factors = [it for it in sympy.Mul.make_args(f) if it.has(x)]
    waves = [it for it in factors if it.has(*_WAVES, sympy.exp)]
    u, *_ = (
        *(it for it in factors if isinstance(it.as_base_exp()[0], _INVERSES)),
        *(it for it in factors if it == x),
        *[sympy.Mul(*waves)] * (of_waves and 0 < len(waves) < len(factors)),
    )
    v = _plain(f / u, x, 0)
    return u * v, sympy.factor(-v * u.diff(x))


def _by_parts(f: Any, x: Any, depth: int = 2) -> Any:
    product, rest = parts(f, x)
    rational = sympy.Mul(*(it for it in sympy.Mul.make_args(rest) if it.is_rational_function(x)))
    is_mixed = rational != rest and rest.has(*_INVERSES)
    summands = sympy.Add.make_args(sympy.apart(rational, x)) if is_mixed else [rational]
    return product + sympy.Add(*(_plain(it * (rest / rational), x, depth) for it in summands))
