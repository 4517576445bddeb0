"""Integrals, series, limits, extrema and rates by sampling.

No finite sample shows what happens in the limit. So these values can confirm a verdict, and are never held
against one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from typing import Any

from mpmath import mp

from proofs_check.crosscheck.mpmath.arithmetic import SAFETY, CannotTell, Inexact, NoValue
from proofs_check.crosscheck.mpmath.curves import Curves
from proofs_check.operators.analysis import ENDS, LIMITING, SUBJECTS
from proofs_check.terms.build import PI, make, mul, sub
from proofs_check.terms.tree import Term, subterms

Curve = Callable[[Any], Any]
#: Three distances, with the digits that they need. The nearer ones are for what cannot be computed far out.
_SCALES = (((10**30, 10**60, 10**120), 700), ((60, 480, 3840), 40), ((5, 15, 45), 60))
#: A limit within a limit must go further than that one.
_INNER_SCALE = ((10**300, 10**450, 10**800), 2000)
#: A difference is believed if it is so many times the last change in an estimate.
_MARGIN = 8
_DIGITS = 26


def estimate(term: Term, curves: Curves) -> Any:
    """The value of a node, or its truth value."""
    op = SUBJECTS.get(term.op, term.op)
    nested = any(part.op in LIMITING for part in subterms(term.args[0]))
    try:
        with mp.workdps(mp.dps if op in ("limit", "eventually") else 14 if nested else _DIGITS):
            value = _METHODS[op](make(op, *term.args, bound=term.bound), curves)
    except TimeoutError:
        raise CannotTell from None
    except NoValue:
        if term.op in SUBJECTS:
            return False
        raise
    return term.op in SUBJECTS or value


def _curve(node: Term, curves: Curves, body: Term | None = None) -> Curve:
    return lambda x: curves.value(body or node.args[0], {node.bound[0]: x})


def _end(term: Term, curves: Curves) -> Any:
    return ENDS[term.op] * mp.inf if term.op in ENDS else curves.value(term, {})


def _settles(first: Any, second: Any, third: Any) -> bool:
    return bool(abs(third - second) <= 0.9 * abs(second - first) + 1e-12 * (1 + abs(first)))


def _result(value: Any, change: Any) -> Inexact:
    return Inexact(+value, (abs(change) + abs(value) * max(100 * mp.eps, 1e-14)) * _MARGIN / SAFETY + mp.eps)


def _far(
    f: Curve, point: Term, side: int, curves: Curves, weight: Curve = lambda t: 1, *, nearer: bool = False
) -> list[list[Any]]:
    """At each of three distances, the values at several neighbouring places."""
    for distances, digits in (_INNER_SCALE,) * (mp.dps == _SCALES[0][1]) + _SCALES[nearer:]:
        with suppress(CannotTell), mp.workdps(digits):
            end = _end(point, curves)
            near = [[mp.mpf(t + k) for k in (0, 1, 2, 3, 10, 23)] for t in distances]
            return [
                [f(end + side / t if mp.isfinite(end) else -side * t) * weight(t) for t in row]
                for row in near
            ]
    raise CannotTell


def _sides(node: Term) -> list[int]:
    return [int(node.args[2].value)] if node.args[2].value else [1, -1]


def _limit(node: Term, curves: Curves) -> Inexact:
    # Far out, an integrand's mass may lie where no quadrature finds it.
    found, nearer = [], any(part.op == "integral" for part in subterms(node.args[0]))
    for side in _sides(node):
        rows = _far(_curve(node, curves), node.args[1], side, curves, nearer=nearer)
        first, second, third = (max(row) for row in rows)
        spreads = [max(row) - min(row) for row in rows]
        if not _settles(first, second, third) or spreads[2] > spreads[0] / 4 + 1e-12:
            raise NoValue
        found.append((third, abs(third - second) + spreads[2]))
    (value, change), (other, more) = found[0], found[-1]
    if abs(value - other) > _MARGIN * (change + more) + 1e-20:
        raise NoValue
    return _result(value, change)


def _eventually(node: Term, curves: Curves) -> bool:
    return all(all(_far(_curve(node, curves), node.args[1], side, curves)[2]) for side in _sides(node))


def _rate(node: Term, curves: Curves) -> bool:
    excess, order = (_curve(node, curves, part) for part in node.args[0].args)

    def ratio(x: Any) -> Any:
        above, below = excess(x), abs(order(x))
        return max(above, 0) / below if below else x * x * (above > 0)

    rows = [list(map(max, _far(ratio, node.args[1], side, curves))) for side in _sides(node)]
    return all(row[2] <= row[1] or row[2] <= row[0] or _settles(*row) for row in rows)


def _escapes(f: Curve, point: Term, side: int, curves: Curves) -> bool | None:
    """Whether its integral diverges at the point; None if it converges only by changing sign."""
    power = 1 if point.op in ENDS else -1
    rows = _far(f, point, side, curves, lambda t: t**power * mp.log(t))
    first, _, last = (max(map(abs, row)) for row in rows)
    if last <= 0.8 * first:
        return False
    if min(rows[2]) >= 0 or max(rows[2]) <= 0:
        return True
    first, _, last = (max(map(abs, row)) for row in _far(f, point, side, curves))
    return True if last > first / 8 else None


def _window(x: Any, length: Any) -> Any:
    """It falls smoothly from 1 at 0 to 0 at `length`, so that what oscillates leaves no trace of the cut."""
    return mp.erfc(12 * x / length - 6) / 2


def _series(node: Term, curves: Curves) -> Inexact:
    f, low = _curve(node, curves), curves.value(node.args[1], {})
    terms = [f(low + k) for k in range(160)]
    if (escapes := _escapes(f, make("oo"), -1, curves)) is True:
        raise NoValue
    if max(map(abs, terms[-8:])) <= mp.eps * max(map(abs, terms)):
        return _result(mp.fsum(terms), 0)
    alternates = escapes is None or min(terms[-8:]) < 0 < max(terms[-8:])

    def faded(length: int, x: Any) -> Any:
        return f(low + x) * (1 - _window(x, length))

    sums = []
    for length in (100, 160):
        head = mp.fsum(term * _window(k, length) for k, term in enumerate(terms))
        tail = error = 0
        if not alternates:
            # A smooth function's sum is its integral, but for a part that falls faster than any power.
            try:
                parts = [_quad(partial(faded, length), 0, length), _quad(f, low + length, mp.inf)]
            except NoValue:
                raise CannotTell from None
            tail, error = map(sum, zip(*parts, strict=True))
        sums.append(head + tail)
    return _result(sums[1], abs(sums[1] - sums[0]) + error)


def _quad(f: Curve, low: Any, high: Any) -> tuple[Any, Any]:
    def within(x: Any) -> Any:
        try:
            return f(x)
        except (NoValue, CannotTell):
            # Rounding may put a place on an end, and the last places are too far out to count.
            if min(abs(x - low), abs(x - high), 1 / (1 + abs(x))) < 1e-9:
                return 0
            raise

    value, error = mp.quad(within, [low, high], error=True, maxdegree=6)
    return value, error


def _watched(term: Term, x: Term) -> Iterator[Term]:
    """Terms at whose zeros it may have a pole, a kink or a jump."""
    for part in subterms(term):
        if x not in part.free or part.bound or not part.free <= term.free:
            continue
        if part.op in ("Min", "Max") or (part.sort.kind == "truth" and part.args[0].sort.is_scalar):
            yield sub(*part.args[:2])
        elif part.op in ("tan", "floor", "ceiling"):
            yield make("cos", part.args[0]) if part.op == "tan" else make("sin", mul(PI, part.args[0]))
        elif part.op in ("div", "pow", "log", "sqrt", "Abs") and x in part.args[part.op == "div"].free:
            yield part.args[part.op == "div"]


def _grid(low: Any, high: Any) -> list[Any]:
    shares = [(k + mp.mpf(3) / 7) / 48 for k in range(48)]
    if mp.isfinite(low) or mp.isfinite(high):
        if mp.isfinite(high - low):
            return [low + (high - low) * s for s in shares]
        return sorted(low + 3 * s / (1 - s) if mp.isfinite(low) else high - 3 * s / (1 - s) for s in shares)
    return [4 * mp.log(s / (1 - s)) for s in shares]


def _breaks(node: Term, curves: Curves, low: Any, high: Any) -> list[Any]:
    found = set()
    round_places = [x for k in range(-8, 9) for x in (mp.mpf(k) / 2, k * mp.pi / 2) if low < x < high]
    for watched in dict.fromkeys(_watched(node.args[0], node.bound[0])):
        g = _curve(node, curves, watched)
        with suppress(NoValue, CannotTell):
            found |= (exact := {x for x in round_places if abs(g(x)) < 1e-20 < abs(g(x + 0.01))})
            for (a, left), (b, right) in pairwise((x, g(x)) for x in _grid(low, high)):
                if left * right < 0 and not any(a < x < b for x in exact):
                    found.add(mp.findroot(g, (a, b), solver="anderson", verify=False))
    return sorted(x for x in found if low < x < high)


def _almost(node: Term, curves: Curves) -> bool:
    return all(map(_curve(node, curves), _grid(*sorted(_end(end, curves) for end in node.args[1:]))))


def _integral(node: Term, curves: Curves) -> Inexact:
    f, (start, stop) = _curve(node, curves), (_end(end, curves) for end in node.args[1:])
    (low, first), (high, last) = sorted(zip((start, stop), node.args[1:], strict=True), key=lambda it: it[0])
    if low == high:
        return _result(mp.zero, 0)
    for x in _grid(low, high)[:: 1 if mp.dps == _DIGITS else 12]:
        with suppress(CannotTell):
            f(x)
    tails = {first: False, last: False}
    if mp.dps == _DIGITS:
        tails = {end: _escapes(f, end, side, curves) for end, side in ((first, 1), (last, -1))}  # type: ignore[misc]
    if True in tails.values():
        raise NoValue
    breaks = _breaks(node, curves, low, high) if None not in tails.values() else []
    for x, side in product(breaks, (1, -1)):
        near = [abs(f(x + side * h)) * h * -mp.log(h) for h in (mp.mpf(10) ** -4, mp.mpf(10) ** -10)]
        if near[1] > 0.8 * near[0] > 0:
            raise NoValue
    middle = [mp.zero] if not breaks and not mp.isfinite(low) and not mp.isfinite(high) else breaks
    parts = [_piece(f, a, b) for a, b in pairwise([low, *middle, high])]
    value, error = map(sum, zip(*parts, strict=True))
    return _result(value if start < stop else -value, error)


def _piece(f: Curve, low: Any, high: Any, depth: int = 2) -> tuple[Any, Any]:
    value, error = _quad(f, low, high)
    # On a wave without end, the rule gives a huge value with an error that is small beside it.
    if error <= 1e-10 * (1 + min(abs(value), 1e4)) or not depth:
        return value, error
    if mp.isfinite(high - low):
        halves = [_piece(f, a, b, depth - 1) for a, b in pairwise([low, (low + high) / 2, high])]
        return halves[0][0] + halves[1][0], halves[0][1] + halves[1][1]
    end, side = (low, 1) if mp.isfinite(low) else (high, -1)
    places = [mp.mpf(k) for k in range(2, 322, 4)]
    with mp.workdps(17):
        rule = mp.gauss_quadrature(14)
        nodes = [(x + 2 + 2 * s, 2 * w) for x in places for s, w in zip(*rule, strict=True)]
        values = [(x, w * f(end + side * x)) for x, w in nodes]
        head = _quad(lambda x: f(end + side * x), mp.zero, places[0])[0]
        sums = [head + mp.fsum(v * _window(x - 2, n) for x, v in values if x < n + 2) for n in (80, 160, 320)]
    # What does not oscillate may leave a tail that falls as 1/length.
    coarse, fine = 2 * sums[1] - sums[0], 2 * sums[2] - sums[1]
    return min(
        (value, error), (fine, abs(fine - coarse)), (sums[2], abs(sums[2] - sums[1])), key=lambda it: it[1]
    )


def _sup(node: Term, curves: Curves) -> Inexact:
    """The best of a grid and of far places, and then of ever finer grids around that."""
    (x,), (condition, body), sign = node.bound, node.args[0].args, 1 if node.op == "sup" else -1
    size = int(curves.value(x.shape[0], {})) if len(x.shape) == 1 else 1
    if size > 2 or not (x.sort.is_scalar or len(x.shape) == 1):
        raise CannotTell

    def merit(place: Sequence[Any]) -> Any:
        places = {x: list(place) if x.shape else place[0]}
        with suppress(CannotTell):
            return sign * curves.value(body, places) if curves.value(condition, places) else -mp.inf
        return -mp.inf

    line = range(-60, 61) if x.is_integer else [mp.mpf(k) / 8 for k in range(-40, 41, 1 if size == 1 else 4)]
    wide = [s * mp.mpf(2) ** k for k in range(0 if x.is_integer else -24, 25) for s in (1, -1)] * (size == 1)
    best = max(product([*map(mp.mpf, line), *wide], repeat=size), key=merit)
    if merit(best) == -mp.inf:
        raise NoValue
    found, step = [], max(*map(abs, best), mp.mpf(1) / 8) / 2
    with mp.workdps(60):
        for far, rounds in ((10**8, 20), (10**16, 20), (10**32, 40)):
            for _ in range(rounds):
                moves = product(
                    [mp.nint(k * step) if x.is_integer else k * step for k in (0, -1, 1, -2, 2)], repeat=size
                )
                best = max((tuple(map(sum, zip(best, move, strict=True))) for move in moves), key=merit)
                step /= 2
            found.append(
                max(merit(best), *(merit([mp.mpf(s * far + k)] * size) for s in (1, -1) for k in (0, 1)))
            )
    if not _settles(*found):
        raise NoValue
    return _result(sign * found[2], abs(found[2] - found[1]) + (1e-3 if size > 1 else 0))


_METHODS: dict[str, Callable[[Term, Curves], Any]] = {
    "integral": _integral,
    "almost": _almost,
    "series": _series,
    "limit": _limit,
    "eventually": _eventually,
    "rate": _rate,
    "sup": _sup,
    "inf": _sup,
}
