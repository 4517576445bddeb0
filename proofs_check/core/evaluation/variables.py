"""What each variable stands for at a point, and whether that has the variable's type and law."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from flint import fmpq

from proofs_check.core.evaluation.convexity import Polytope, SmoothedMaximum
from proofs_check.core.evaluation.gaussian import GaussianBox
from proofs_check.core.evaluation.numbers import ZERO, Number, Undecided, Undefined, real_root, sign, whole
from proofs_check.core.evaluation.operations import (
    entries,
    equal,
    identity,
    integer,
    matmul,
    rational,
    transpose,
)
from proofs_check.core.evaluation.spectra import least_eigenvalue
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.terms.build import fits, number
from proofs_check.terms.point import Copies, Envelope, Hull, Outcomes, Point, Root, Table, Value
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import GIVEN_LAWS, REAL, SYMMETRIC_LAWS, Sort, Term, is_filtration

MAX_SIZE = 100_000
MAX_DEGREE = 64


class Mistyped(Undecided):
    """A value does not have its variable's type."""


def _require(condition: object) -> None:
    if not condition:
        raise Mistyped


class Lookup:
    """A `Table`, evaluated. Its default is None for `Copies`, which cannot be read."""

    def __init__(self, entries: list[tuple[list[Any], Any]], default: Any) -> None:
        self.entries, self.default = entries, default
        self._whole: dict[int, Any] | None = None
        if all(len(key) == 1 and _is_whole(key[0]) for key, _ in entries):
            self._whole = {int(key[0].p): entry for key, entry in reversed(entries)}

    @property
    def is_sequence(self) -> bool:
        return self._whole is not None

    def __call__(self, *arguments: Any) -> Any:
        if (found := self._entry(*arguments)) is None:
            raise Undecided
        return found

    def _entry(self, *arguments: Any) -> Any:
        if self._whole is not None and len(arguments) == 1 and _is_whole(arguments[0]):
            return self._whole.get(int(arguments[0].p), self.default)
        for key, entry in self.entries:
            if len(key) == len(arguments) and equal(key, list(arguments)):
                return entry
        return self.default


def _require_symmetric(value: Any, law: str) -> None:
    if isinstance(value, Lookup):
        for matrix in (value.default, *(entry for _, entry in value.entries)):
            _require_symmetric(matrix, law)
        return
    _require(isinstance(value, list) and equal(value, transpose(value)))
    _require(law == "symmetric" or sign(least_eigenvalue(value)) >= (law == "pd"))


def _haar(name: Hashable, size: int, region: GaussianBox) -> list[list[Number]]:
    """A uniform rotation, by its angle or its quaternion, with a fair sign on its first row."""
    rows: list[list[Number]]
    if size == 1:
        rows = [[fmpq(1)]]
    elif size == 2:
        cos, sin = region.sphere((name, "turn"), 2)
        rows = [[cos, -sin], [sin, cos]]
    elif size == 3:
        a, b, c, d = region.sphere((name, "turn"), 4)
        rows = [
            [a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c)],
            [2 * (b * c + a * d), a * a - b * b + c * c - d * d, 2 * (c * d - a * b)],
            [2 * (b * d - a * c), 2 * (c * d + a * b), a * a - b * b - c * c + d * d],
        ]
    else:
        raise Undecided
    (flip,) = region.sphere((name, "flip"), 1)
    return [[flip * x for x in rows[0]], *rows[1:]]


def _require_tables(values: list[Any]) -> None:
    """A sequence's values at the outcomes. If it has copies, it has them everywhere, of the same entry."""
    _require(all(isinstance(table, Lookup) and table.is_sequence for table in values))
    if any(table.default is None for table in values):
        keys = [[key for key, _ in table.entries] for table in values]
        _require(keys[0] and all(table.default is None for table in values) and keys == keys[:1] * len(keys))


def _is_whole(x: Any) -> bool:
    return isinstance(x, fmpq) and x.q == 1


class Variables:
    def __init__(self, point: Point, evaluate: Callable[[Term], Any]) -> None:
        self.point, self._evaluate = point, evaluate
        self._known: dict[Term, Any] = {}

    def check(self, variable: Term) -> None:
        """Raises Undecided unless the variable certainly has its type and law."""
        sorts = [variable.sort]
        for sort in sorts:
            sorts += [*sort.arguments, sort.result] if sort.result else []
            self._sizes(sort)
        if variable.sort.law == "normal":
            _, variance = map(self._defined, variable.sort.parameters)
            _require(sign(variance) >= 0)
        if variable.sort.law in SCALAR_LAWS and variable.sort.parameters:
            _require(self._defined(filled(SCALAR_LAWS[variable.sort.law].valid, *variable.sort.parameters)))
        if variable.sort.law not in GIVEN_LAWS:
            self.fixed(variable)

    def fixed(self, variable: Term) -> Any:
        """Its value; for a `random` or `measurable` variable, the list of its values by outcome."""
        if variable not in self._known:
            value = self.point.values.get(variable)
            if value is None:
                raise Mistyped
            if not variable.random:
                found = self._read(value, variable.sort, variable)
            elif isinstance(value, Outcomes) and len(value.values) == len(self.point.probabilities):
                found = [self._read(part, variable.sort, variable) for part in value.values]
                if is_filtration(variable) or any(isinstance(x, Lookup) and x.default is None for x in found):
                    _require_tables(found)
            else:
                raise Mistyped
            if variable.sort.law == "orthogonal":
                _require(equal(matmul(transpose(found), found), identity(len(found))))
            if variable.sort.law in SYMMETRIC_LAWS:
                _require_symmetric(found, variable.sort.law)
            self._known[variable] = found
        return self._known[variable]

    def at(self, variable: Term, outcome: int, region: GaussianBox) -> Any:
        sort = variable.sort
        if sort.law == "sphere":
            return region.sphere(variable, *self._sizes(sort))
        if sort.law == "haar":
            return _haar(variable, self._sizes(sort)[0], region)
        if sort.law == "normal":
            mean, variance = map(self._defined, sort.parameters)
            _require(sign(variance) >= 0)
            return self._normal(variable, sort, region, mean, variance)
        if sort.law in SCALAR_LAWS:
            self.check(variable)
            return self._drawn(variable, sort, sort, region)
        if is_filtration(variable):
            tables = self.fixed(variable)
            own, times = tables[outcome], sorted({key[0] for table in tables for key, _ in table.entries})
            return lambda time: [own.default, *(own(t) for t in times if t <= integer(time))]
        return self.fixed(variable)[outcome]

    def _drawn(self, name: Hashable, sort: Sort, whole: Sort, region: GaussianBox) -> Any:
        if result := sort.result:
            return lambda k: self._drawn((name, integer(k)), result, whole, region)
        if atoms := SCALAR_LAWS[whole.law].atoms:
            given = whole.parameters or (number(0),)
            return region.pick(name, [(ZERO + x, self._defined(filled(text, *given))) for x, text in atoms])
        first, *rest = map(self._defined, whole.parameters)
        if whole.law == "uniform":
            return first + (rest[0] - first) * region.flat(name, 0)
        return region.flat(name, 1) / first

    def _normal(self, name: Hashable, sort: Sort, region: GaussianBox, mean: Number, variance: Number) -> Any:
        if result := sort.result:
            return lambda k: self._normal((name, integer(k)), result, region, mean, variance)

        def draw(entry: Hashable) -> Number:
            return mean + region.normal(entry, variance) if sign(variance) else mean

        return [draw((name, k)) for k in range(*self._sizes(sort))] if sort.shape else draw(name)

    def _defined(self, term: Term) -> Any:
        try:
            return self._evaluate(term)
        except Undefined:
            raise Mistyped from None

    def _sizes(self, sort: Sort) -> list[int]:
        sizes = [integer(self._defined(size)) for size in sort.shape]
        _require(all(1 <= size <= MAX_SIZE for size in sizes))
        return sizes

    def _envelope(self, value: Envelope, sort: Sort, variable: Term) -> SmoothedMaximum:
        space, *others = sort.arguments or (REAL,)
        _require(sort.kind == "function" and sort.result == REAL and not others and value.planes)
        _require(space.kind in ("real", "vector"))
        numbers = (value.curvature, value.smoothing, *(intercept for _, intercept in value.planes))
        curvature, smoothing, *intercepts = (self._read(number, REAL, variable) for number in numbers)
        _require(sign(smoothing) >= 0)
        slopes = [entries(self._read(slope, space, variable)) for slope, _ in value.planes]
        return SmoothedMaximum(curvature, smoothing, slopes, intercepts)

    def _read(self, value: Value, sort: Sort, variable: Term) -> Any:
        if isinstance(value, Term) and value.op == "number" and sort.kind in ("real", value.sort.kind):
            return rational(value)
        if sort.kind == "set":
            if not isinstance(value, Hull) or not value.vertices:
                raise Mistyped
            return Polytope([self._read(vertex, sort.arguments[0], variable) for vertex in value.vertices])
        if sort.kind == "algebra":
            return self._read(value, REAL, variable)
        if isinstance(value, Envelope):
            return self._envelope(value, sort, variable)
        if sort.result and isinstance(value, Table):
            rows = []
            for key, entry in value.entries:
                sorts = sort.arguments or (REAL,) * len(key)
                _require(len(sorts) == len(key))
                arguments = [self._read(part, kind, variable) for part, kind in zip(key, sorts, strict=True)]
                rows.append((arguments, self._read(entry, sort.result, variable)))
            if isinstance(value.default, Copies):
                _require(variable.random and sort is variable.sort and not is_filtration(variable))
                return Lookup(rows, None)
            return Lookup(rows, self._read(value.default, sort.result, variable))
        if sort.shape:
            size = self._sizes(sort)[0]
            if not isinstance(value, tuple) or len(value) != size:
                raise Mistyped
            inner = Sort("vector", sort.shape[1:]) if sort.shape[1:] else REAL
            return [self._read(part, inner, variable) for part in value]
        if isinstance(value, Root) and sort.kind == "real" and len(value.coefficients) <= MAX_DEGREE:
            return real_root(value.coefficients, value.index)
        # A value may mention only the variables that its type does, so that none depends on itself.
        if not isinstance(value, Term) or not value.free < variable.free or variable in value.free:
            raise Mistyped
        _require(fits(value, sort) or (sort.is_scalar and value.sort.is_scalar))
        found = self._defined(value)
        _require(sort.kind != "integer" or whole(found) is not None)
        return _total(found)


def _total(value: Any) -> Any:
    """Where a witness's Lambda is undefined, the fault is not the claim's."""
    if not callable(value):
        return value

    def function(*arguments: Any) -> Any:
        try:
            return _total(value(*arguments))
        except Undefined:
            raise Undecided from None

    return function
