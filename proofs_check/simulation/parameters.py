"""The parameter values over which a claim is tried."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product

from proofs_check.claims.formulas import written
from proofs_check.errors import InputError
from proofs_check.simulation.formulas import Point, Unusable, holds_at, rational_at
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term, variables

_GRID = 65
# An excluded end is approached to within a step of the grid, divided by this.
_INSIDE = 20
_MOST_LISTED = 100
_RESERVED = ("rng", "runs")


@dataclass(frozen=True)
class Variation:
    """A variable with the values listed or, if it `spans`, all between the two."""

    variable: Term
    listed: tuple[Term, ...]
    spans: bool

    def __str__(self) -> str:
        values = ", ".join(map(str, self.listed))
        if len(self.listed) == 1:
            return f"{self.variable} = {values}"
        return f"{self.variable} in [{values}]" if self.spans else f"{self.variable} in {{{values}}}"

    def values(self, earlier: Point) -> list[Fraction]:
        """Smallest first."""
        values = [rational_at(term, earlier) for term in self.listed]
        whole = self.variable.is_integer
        if self.spans:
            return _grid(*values, whole=whole)
        return sorted(value for value in values if value.denominator == 1 or not whole)


@lru_cache(maxsize=1024)
def _grid(low: Fraction, high: Fraction, *, whole: bool) -> list[Fraction]:
    """Short numbers from end to end, geometric if the span covers a factor of 10, or counts from 0."""
    if whole:
        low, high = Fraction(math.ceil(low)), Fraction(math.floor(high))
        if high - low < _GRID:
            return [Fraction(k) for k in range(int(low), int(high) + 1)]
    if low >= high:
        return [low] if low == high else []
    steps = [Fraction(k, _GRID - 1) for k in range(1, _GRID - 1)]
    start = Fraction(1, 2) if whole and low == 0 else low
    if 0 < 10 * start <= high:
        logs = [math.log(end.numerator) - math.log(end.denominator) for end in (start, high)]
        inner = [Fraction(f"{math.exp(logs[0] + s * (logs[1] - logs[0])):.2g}") for s in steps]
    else:
        digits = 2 - math.floor(math.log10(high - low))
        inner = [round(low + step * (high - low), digits) for step in steps]
    if whole:
        # Round numbers are all even.
        inner = [Fraction(round(value) | (k % 2 * (abs(value) >= 100))) for k, value in enumerate(inner)]
    return sorted({low, high, *(value for value in inner if low < value < high)})


@dataclass(frozen=True)
class Space:
    """Numeric parameters, which are searched, and labelled cases, each of which is tried in full."""

    parameters: tuple[Variation, ...] = ()
    labelled: tuple[tuple[str, Mapping[str, object]], ...] = ()

    @staticmethod
    def read(over: Mapping[str, object], scope: Scope) -> Space:
        parameters: list[Variation] = []
        labelled = []
        for name, values in over.items():
            if name in _RESERVED:
                raise InputError(f"`{name}` is the engine's own argument; rename the parameter")
            if isinstance(values, Mapping | list | range) and not values:
                raise InputError(f"`over` gives `{name}` no value")
            if not isinstance(values, Mapping):
                parameters.append(_parameter(name, values, scope, parameters))
            elif name in scope:
                raise InputError(
                    f"`{name}` is declared in the section, so its values are numbers, not a dict"
                )
            else:
                labelled.append((name, {str(label): value for label, value in values.items()}))
        return Space(tuple(parameters), tuple(labelled))

    @property
    def variables(self) -> set[Term]:
        return {parameter.variable for parameter in self.parameters}

    @property
    def ranging(self) -> list[bool]:
        return [len(parameter.listed) > 1 for parameter in self.parameters]

    def cases(self) -> Iterator[dict[str, str]]:
        """Each choice of one label a name."""
        names = [name for name, _ in self.labelled]
        for labels in product(*(options for _, options in self.labelled)):
            yield dict(zip(names, labels, strict=True))

    def draw(self, choose: Callable[[int], int], hypotheses: tuple[Term, ...]) -> Point | None:
        """The point that `choose(n)`, an index below n, picks; None if it does not meet the hypotheses.

        An end of a range that they exclude, as `x > 0` does, gives way to a value just inside.
        """
        point: Point = {}
        for parameter in self.parameters:
            x, values = parameter.variable, parameter.values(point)
            if not values:
                return None
            candidates = [value := values[choose(len(values))]]
            if parameter.spans and not x.is_integer and values[1:] and value in (values[0], values[-1]):
                candidates.append(value + (values[1 if value == values[0] else -2] - value) / _INSIDE)
            due = [it for it in hypotheses if x in it.free and it.free <= {x, *point}]
            met = (it for it in candidates if all(holds_at(formula, point | {x: it}) for formula in due))
            if (found := next(met, None)) is None:
                return None
            point[x] = found
        return point if all(holds_at(formula, point) for formula in hypotheses) else None

    def __str__(self) -> str:
        cases = [f"{name} in {{{', '.join(options)}}}" for name, options in self.labelled]
        return ", ".join([*cases, *map(str, self.parameters)])


def _parameter(name: str, values: object, scope: Scope, earlier: list[Variation]) -> Variation:
    variable = scope.variables.get(name)
    if variable is None or not variable.sort.is_scalar or variable.random:
        raise InputError(f"`over` names `{name}`, which the section must declare as real or integer")
    if isinstance(values, tuple) and len(values) != 2:
        raise InputError(f"the range of `{name}` must be (low, high); to list its values, use [...]")
    listed = values if isinstance(values, tuple | list | range) else [values]
    if len(listed) > _MOST_LISTED:
        raise InputError(f"at most {_MOST_LISTED} values of `{name}` can be listed; give a range (low, high)")
    terms = tuple(read_number(value, scope) for value in listed)
    require_values(terms, {parameter.variable for parameter in earlier}, f"before `{name}` in `over`")
    parameter = Variation(variable, terms, isinstance(values, tuple))
    if not variables(*terms):
        try:
            count = len(parameter.values({}))
        except Unusable as error:
            raise InputError(f"in the values of `{name}`: {error}") from None
        if count < (1 if parameter.spans else len(terms)):
            raise InputError(f"`{parameter}` is empty, or gives an integer a value that is not whole")
    return parameter


def read_number(formula: object, scope: Scope) -> Term:
    if not (isinstance(formula, str | int | float | Fraction) or hasattr(formula, "free_symbols")):
        raise InputError(f"write a formula as text, such as '1/n', not {formula!r:.60}")
    term = parse(written(formula), scope)
    if not term.sort.is_scalar:
        raise InputError(f"`{term}` must be a number")
    return term


def require_values(terms: tuple[Term, ...], known: set[Term], where: str = "in `over`") -> None:
    for term in terms:
        for variable in variables(term):
            if variable not in known:
                raise InputError(f"`{term}` needs a value for `{variable}`: give it one {where}")
