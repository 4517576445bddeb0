"""Expectations that have no closed form, as integrals over standard normal coordinates.

The integrand is interpreted once for each of its branches, which leaves a tape of mpmath operations to run
at every node. A rule can miss a narrow feature, so its error is only an estimate.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from itertools import pairwise
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

from mpmath import mp
from mpmath.libmp import mpf_sum, round_nearest

from proofs_check.budget import Budget
from proofs_check.crosscheck.mpmath.arithmetic import SAFETY, CannotTell, Inexact, NoValue, inexact
from proofs_check.crosscheck.mpmath.moments import Cell, MomentExpansion

DIGITS = 50
#: With fewer digits than these, two numbers that cannot be told apart are not thereby equal.
FINE = 6
# Standard deviations: the density there is below 1e-55.
_REACH = 16
_SCANNED, _MAX_BRANCHES = 128, 64
_NODES, _MAX_COORDINATES = 512, 16

#: Each term is a coefficient, as mpmath's sign, mantissa, exponent and length, and the slots of its factors.
_Polynomial: TypeAlias = list[tuple[tuple[int, int, int, int], tuple[int, ...]]]


class Estimate(NamedTuple):
    value: Inexact
    #: How many are estimated to be right, relative to the integrand's size.
    digits: int


class _Instruction(NamedTuple):
    function: Callable[..., Any]
    arguments: list[_Polynomial]
    #: The tape is valid only where the function has this value.
    required: int | None = None


class Tape:
    """One branch of an integrand. A quantity is a polynomial in the values of earlier instructions."""

    def __init__(self, names: list[Hashable], node: Sequence[Any] | None) -> None:
        """With no `node` it is the first, and learns the coordinates' `names` at a node of its own."""
        self._names, self._node = names, node
        self._instructions: list[_Instruction | int] = []
        self._values: list[Any] = []
        self._known: dict[Hashable, MomentExpansion] = {}

    def coordinate(self, name: Hashable) -> MomentExpansion:
        if name not in self._known:
            if name not in self._names:
                if self._node is not None or (isinstance(name, tuple) and name[0] == "sphere"):
                    raise CannotTell
                self._names.append(name)
            k = self._names.index(name)
            self._known[name] = self._added(k, self._node[k] if self._node else mp.sin(k + 1))
        return self._known[name]

    def apply(self, function: Callable[..., Any], *arguments: Any) -> MomentExpansion:
        key = (function, *arguments)
        if key not in self._known:
            instruction = _Instruction(function, list(map(_compiled, arguments)))
            self._known[key] = self._added(instruction, _executed(instruction, self._values))
        return self._known[key]

    def sign(self, x: MomentExpansion) -> int:
        return self._branch(_sign, x)

    def floor(self, x: MomentExpansion) -> int:
        return self._branch(_floor, x)

    def shortened(self, x: Any) -> Any:
        """As one value, so that the polynomials of a recursion do not grow."""
        return self.apply(mp.mpf, x) if isinstance(x, MomentExpansion) else x

    def end_with(self, result: Any) -> None:
        self._instructions.append(_Instruction(mp.mpf, [_compiled(result)]))

    def run(self, node: Sequence[Any]) -> Any:
        """None if the node is on another branch."""
        values: list[Any] = []
        for step in self._instructions:
            values.append(node[step] if isinstance(step, int) else _executed(step, values))
            if not isinstance(step, int) and step.required not in (None, values[-1]):
                return None
        return values[-1]

    def _branch(self, function: Callable[[Any], int], x: MomentExpansion) -> int:
        (((slot,), _),) = self.apply(function, x).terms
        self._instructions[slot] = _Instruction(function, [_compiled(x)], self._values[slot])
        return int(self._values[slot])

    def _added(self, instruction: _Instruction | int, value: Any) -> MomentExpansion:
        self._instructions.append(instruction)
        self._values.append(value)
        return MomentExpansion({((len(self._values) - 1,), ()): Fraction(1)})


def _sign(x: Any) -> int:
    return int(mp.sign(x))


def _floor(x: Any) -> int:
    return int(mp.floor(x))


def _compiled(x: Any) -> _Polynomial:
    terms = MomentExpansion.of(x).terms
    # A negative coordinate is the increment of a derivative, which has no value.
    if any(exponents or min(slots, default=0) < 0 for slots, exponents in terms):
        raise CannotTell
    return [(mp.mpf(inexact(c).value)._mpf_, slots) for (slots, _), c in terms.items()]


def _executed(instruction: _Instruction, values: list[Any]) -> Any:
    arguments = [_total(polynomial, values) for polynomial in instruction.arguments]
    # mpmath needs as many extra bits for exp(x) as x has before its point.
    if instruction.function is not _sign and any(exponent + bits > 4_000 for *_, exponent, bits in arguments):
        raise CannotTell
    try:
        value = instruction.function(*map(mp.make_mpf, arguments))
    except (ArithmeticError, ValueError):
        raise CannotTell from None
    # A mantissa of 0 with an exponent marks an infinity or NaN.
    if not isinstance(value, int) and (not isinstance(value, mp.mpf) or (value.exp and not value.man)):
        raise CannotTell
    return value


def _total(polynomial: _Polynomial, values: list[Any]) -> Any:
    """The products are exact, and only their sum is rounded, which is far quicker than rounding each."""
    terms = []
    for (sign, mantissa, exponent, _), slots in polynomial:
        for k in slots:
            factor = values[k]._mpf_
            sign, mantissa, exponent = sign ^ factor[0], mantissa * factor[1], exponent + factor[2]
        if mantissa:
            terms.append((sign, mantissa, exponent, mantissa.bit_length()))
    return mpf_sum(terms, mp.prec, round_nearest)


class Integrand:
    """`interpret` evaluates it on a tape."""

    def __init__(self, interpret: Callable[[Tape], Any], budget: Budget) -> None:
        self._interpret, self._budget = interpret, budget
        self.names: list[Hashable] = []
        self._tapes: list[Tape] = []
        self._record(None)

    def at(self, *node: Any) -> tuple[Tape, Any]:
        """The branch that the node is on, and the value there."""
        if self._budget.spent:
            raise CannotTell
        for tape in self._tapes:
            if (value := tape.run(node)) is not None:
                self._tapes.sort(key=lambda other: other is not tape)
                return tape, value
        self._record(node)
        return self.at(*node)

    def _record(self, node: Sequence[Any] | None) -> None:
        if len(self._tapes) == _MAX_BRANCHES:
            raise CannotTell
        tape = Tape(self.names, node)
        try:
            tape.end_with(self._interpret(tape))
        except NoValue:  # One node has no weight, so this says nothing of the mean.
            raise CannotTell from None
        self._tapes.insert(0, tape)


def reduced(source: Any, cell: Cell) -> tuple[Callable[[MomentExpansion], Any], int]:
    """A normal or a scaled chi-square quantity as a function of one coordinate, and that one's freedom."""
    coefficients = {key: inexact(c).value for key, c in MomentExpansion.of(source).polynomial().items()}
    offset, scales = Inexact(coefficients.pop((), mp.zero)), list(coefficients.values())
    if cell.limits or not cell.is_normal or not scales or any(cell.sphere_of(key[0]) for key in coefficients):
        raise CannotTell
    if all(len(key) == 1 for key in coefficients):
        return lambda g: g * Inexact(mp.norm(scales)) + offset, 0
    if all(key == (key[0],) * 2 and mp.almosteq(c, scales[0]) for key, c in coefficients.items()):
        return lambda g: g * g * Inexact(scales[0]) + offset, len(scales)
    raise CannotTell


def along_a_line(integrand: Integrand, freedom: int = 0) -> Estimate:
    """Its one coordinate is standard normal or, given degrees of `freedom`, has the chi distribution."""
    with mp.workdps(DIGITS + 8):
        half = mp.mpf(freedom) / 2
        constant = 2 ** (1 - half) / mp.gamma(half) if freedom else 1 / mp.sqrt(2 * mp.pi)

        def weighted(g: Any) -> Any:
            return integrand.at(g)[1] * mp.exp(-g * g / 2) * (g ** (freedom - 1) if freedom else 1)

        middle = mp.sqrt(freedom)
        low, high = max(middle - _REACH, mp.zero) if freedom else middle - _REACH, middle + _REACH
        # Off the round numbers, where integrands have their poles.
        grid = [low + (high - low) * (k + mp.euler) / _SCANNED for k in range(_SCANNED)]
        cuts = [cut for pair in pairwise([low or grid[0] / 2**60, *grid]) for cut in _cuts(integrand, *pair)]
        size = max(abs(weighted(g)) for g in grid) or mp.one
        lost = sum(abs(weighted(end)) for end in (low, high) if end) / size
        ends = sorted({low, *cuts, high} if cuts else {low, middle, high})
        with mp.workdps(DIGITS + 1):
            value, error = mp.quad(lambda g: weighted(g) / size, ends, error=True, maxdegree=8)
        estimate = _estimate(value * size * constant, error + lost, size * constant)
    if estimate.digits < FINE:
        raise CannotTell
    return estimate


def _cuts(integrand: Integrand, low: Any, high: Any) -> list[Any]:
    """Where it changes branch, and so may jump or have a kink."""
    cuts: list[Any] = []
    last = integrand.at(high)[0]
    while (first := integrand.at(low)[0]) is not last:
        above = high
        for _ in range(mp.prec - 16):
            middle = (low + above) / 2
            low, above = (middle, above) if integrand.at(middle)[0] is first else (low, middle)
        cuts.append(low := above)
        if len(cuts) > _MAX_BRANCHES:
            raise CannotTell
    return cuts


def on_a_lattice(integrand: Integrand) -> Estimate:
    """Roberts's evenly spread nodes. The error is taken to be that of as many random ones, which is more."""
    count = len(integrand.names)
    if count > _MAX_COORDINATES:
        raise CannotTell
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (count + 1))
    nodes = ([(0.5 + n / ratio**k) % 1 for k in range(1, count + 1)] for n in range(1, _NODES + 1))
    values = [integrand.at(*map(mp.mpf, map(NormalDist().inv_cdf, node)))[1] for node in nodes]
    mean, size = mp.fsum(values) / _NODES, max(map(abs, values)) or mp.one
    deviation = mp.norm([value - mean for value in values]) / _NODES
    # The second term is for what no node met.
    return _estimate(mean, 4 * deviation / size + mp.mpf(5) / _NODES, size, safety=1)


def _estimate(value: Any, share: Any, size: Any, *, safety: int = SAFETY) -> Estimate:
    """The error is this `share` of `size`. A difference is believed if it is `safety` times that."""
    share = max(share, mp.mpf(10) ** -(DIGITS + 1))
    return Estimate(Inexact(value, share * size * safety / SAFETY), min(DIGITS, _floor(-mp.log10(share))))
