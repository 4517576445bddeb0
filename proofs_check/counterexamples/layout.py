"""Each variable at fixed sizes, as scalar unknowns called cells."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import Any

from proofs_check.counterexamples.coins import Coins
from proofs_check.counterexamples.convex import Bend, BentQuadratic, Cuboid
from proofs_check.counterexamples.folding import filled, fold, minus
from proofs_check.terms.build import ONE, ZERO, make, number, var
from proofs_check.terms.point import Copies, Outcomes, Point, Table, Value
from proofs_check.terms.tree import GIVEN_LAWS, INTEGER, REAL, SYMMETRIC_LAWS, Sort, Term, is_filtration

MAX_CELLS = 1_500
#: An argument so remote that a table's default value is meant.
FAR = 10**6
_FREE_ANGLES = 6


class TooManyCells(Exception):
    """The claim cannot be written out at these sizes."""


@dataclass(frozen=True)
class Shape:
    """What is fixed before a claim becomes one about scalars."""

    #: Values for the variables in sizes, limits and indices.
    sizes: tuple[tuple[Term, Term], ...] = ()
    outcomes: int = 1
    uneven: bool = False
    #: Unknown functions are polynomials of this degree; with None, they are tables.
    degree: int | None = None
    seed: int = 0
    #: If it is given, functions of one argument are quadratics with this added.
    bend: Bend | None = None
    #: If they are given, the outcomes are their tosses.
    coins: Coins | None = None


class CellTable:
    """A sequence or function whose entries are made when they are first asked for."""

    def __init__(self, make_entry: Callable[[int], Any]) -> None:
        self.entries: dict[tuple[Any, ...], Any] = {}
        self.default: Any = None
        self._make_entry = make_entry

    def __call__(self, *arguments: Any) -> Any:
        key = _frozen(list(arguments))
        known = all(isinstance(part, Term) and part.op == "number" for part in key)
        # A table cannot be read at a normal variable or at a function, unless it is constant.
        if any(callable(part) or part.random for part in flattened(key)) or (
            known and any(abs(2 * x.value) > FAR for x in key)
        ):
            self.default = self.default or self._make_entry(0)
            return self.default
        if key not in self.entries:
            self.entries[key] = self._make_entry(int(key[0].value) if known else len(self.entries) + 1)
        value = self.entries[key]
        if isinstance(value, Term) and value.sort.is_scalar and len(self.entries) <= 12:
            # Equal arguments give equal values, the earliest entry's.
            for other in reversed(list(self.entries)[: list(self.entries).index(key)]):
                pairs = zip(flattened(key), flattened(other), strict=False)
                value = fold(
                    "if", fold("and", *(fold("eq", *pair) for pair in pairs)), self.entries[other], value
                )
        return value


@dataclass
class PolynomialModel:
    """A function of real arguments: a sum of polynomials in each, and a multiple of their product."""

    make_cell: Callable[[int], Term]
    degree: int
    formula: Term | None = None

    def __call__(self, *arguments: Term) -> Term:
        if self.formula is None:
            names = tuple(var(name) for name in ["x", *(f"x{k}" for k in range(2, len(arguments) + 1))])
            powers = [fold("pow", x, k) for x in names for k in range(1, self.degree + 1)]
            powers = [ONE, *powers, *([fold("mul", *names)] if names[1:] and self.degree else [])]
            body = fold("add", *(fold("mul", self.make_cell(k), power) for k, power in enumerate(powers)))
            self.formula = make("lambda", body, bound=names)
        return filled(self.formula.args[0], dict(zip(self.formula.bound, arguments, strict=False)))


def _known(coins: Coins, outcome: int, time: Term) -> Term:
    if time.op != "number":
        raise TooManyCells
    return coins.known(outcome, time)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def flattened(value: Any) -> list[Term]:
    return [x for part in value for x in flattened(part)] if isinstance(value, list | tuple) else [value]


class Layout:
    def __init__(self, shape: Shape, ground: Callable[[Term], Any]) -> None:
        self.shape, self._ground, self._random = shape, ground, Random(shape.seed)
        #: Each cell's family (the entries of one variable) and its place in that family.
        self.cells: dict[Term, tuple[str, int]] = {}
        self.values: dict[Term, Any] = dict(shape.sizes)
        self.probabilities = [number(Fraction(1, shape.outcomes))] * shape.outcomes
        self._turns = itertools.count()
        if shape.uneven and (coins := shape.coins):
            ratios = [self.cell("odds", k + 1) for k in range(1 if coins.copied else coins.count)]
            sides = [[fold("div", x, fold("add", 1, it)) for x in (ONE, it)] for it in ratios] * coins.count
            tosses = ([sides[k][n >> k & 1] for k in range(coins.count)] for n in range(shape.outcomes))
            self.probabilities = [fold("mul", *chances) for chances in tosses]
        elif shape.uneven:
            odds = [ONE, *(self.cell("odds", k) for k in range(1, shape.outcomes))]
            self.probabilities = [fold("div", part, fold("add", *odds)) for part in odds]
        self.conditions = [fold("gt", cell, 0) for cell in self.cells]

    def cell(self, family: str, place: int, sort: Sort = REAL) -> Term:
        if len(self.cells) > MAX_CELLS:
            raise TooManyCells
        cell = var(f"{family}#{len(self.cells)}", sort)
        self.cells[cell] = family, place
        return cell

    def size(self, term: Term) -> int:
        found = self._ground(term)
        if found.op != "number" or not 1 <= found.value <= MAX_CELLS:
            raise TooManyCells
        return int(found.value)

    def value(self, variable: Term) -> Any:
        """For a `random` or `measurable` variable, the list of its values by outcome."""
        if variable not in self.values:
            sort = variable.sort
            if sort.law in GIVEN_LAWS:
                found = self._entries(var(variable.name, self._ground_sort(sort)))
            elif (coins := self.shape.coins) and is_filtration(variable):
                found = [partial(_known, coins, k) for k in range(self.shape.outcomes)]
            elif coins and variable in coins.apart:
                found = self._tossed(variable, coins)
            elif variable.random:
                found = [self._unknown(sort, variable.name, k + 1) for k in range(self.shape.outcomes)]
            elif sort.law == "orthogonal":
                found = self.orthonormal(variable.name, *map(self.size, sort.shape))
            elif sort.law in SYMMETRIC_LAWS:
                size = self.size((sort.result or sort).shape[0])
                matrix = partial(self._symmetric, variable.name, size, sort.law)
                found = CellTable(matrix) if sort.result else matrix(0)
            elif sort.is_scalar:
                found = variable
                self.cells[variable] = variable.name, 0
            else:
                found = self._unknown(sort, variable.name, 0)
            self.values[variable] = found
        return self.values[variable]

    def _tossed(self, variable: Term, coins: Coins) -> list[Any]:
        """Its values by outcome, if it or each of its entries sees only coins of its own."""
        inner, copied = variable.sort.result or variable.sort, variable in coins.copied
        turns = itertools.count() if coins.shared else self._turns

        @cache
        def masks(entry: int) -> tuple[int, ...]:
            if not (found := coins.masks(next(turns))) and copied:
                raise TooManyCells
            return found

        @cache
        def unknown(entry: int, seen: int) -> Any:
            return self._unknown(inner, f"{variable.name}.{entry}", seen + 1)

        def at(outcome: int, entry: int) -> Any:
            seen = sum((outcome & mask).bit_count() % 2 << k for k, mask in enumerate(masks(entry)))
            return unknown(0 if copied else entry, seen)

        if not variable.sort.result:
            return [at(outcome, 0) for outcome in range(self.shape.outcomes)]
        tables = [CellTable(partial(at, outcome)) for outcome in range(self.shape.outcomes)]
        for table in tables:
            table.default = at(0, 1) if copied else unknown(FAR, 0)
        return tables

    def _ground_sort(self, sort: Sort) -> Sort:
        return replace(
            sort,
            shape=tuple(number(self.size(size)) for size in sort.shape),
            parameters=tuple(map(self._ground, sort.parameters)),
            result=sort.result and self._ground_sort(sort.result),
        )

    def _entries(self, term: Term) -> Any:
        if term.sort.result:
            return lambda k: self._entries(make("index", term, k))
        if not term.shape:
            return term
        rows, *columns = (range(1, int(size.value) + 1) for size in term.shape)
        return [
            [make("index", term, i, j) for j in columns[0]] if columns else make("index", term, i)
            for i in rows
        ]

    def _model(self, sort: Sort, family: str) -> BentQuadratic | Cuboid | None:
        space, *others = sort.arguments or (REAL,)
        places = itertools.count()

        def cell() -> Term:
            return self.cell(family, next(places))

        if sort.kind == "set":
            return Cuboid(cell, self.size(*space.shape))
        fits = (
            sort.kind == "function"
            and sort.result == REAL
            and not others
            and space.kind in ("real", "vector")
        )
        if not fits or not self.shape.bend:
            return None
        return BentQuadratic(cell, space, self.size(*space.shape) if space.shape else 1, self.shape.bend)

    def _unknown(self, sort: Sort, family: str, place: int) -> Any:
        if model := self._model(sort, f"{family}.{place}" if place else family):
            self.conditions += model.conditions
            return model
        if result := sort.result:
            of_reals = sort.kind == "function" and all(part == REAL for part in (*sort.arguments, result))
            if of_reals and self.shape.degree is not None:
                return PolynomialModel(lambda k: self.cell(family, k), self.shape.degree)
            return CellTable(lambda k: self._unknown(result, f"{family}.{place}" if place else family, k))
        if sort.shape:
            inner = Sort("vector", sort.shape[1:]) if sort.shape[1:] else REAL
            family = f"{family}.{place}" if place else family
            return [self._unknown(inner, family, k + 1) for k in range(self.size(sort.shape[0]))]
        cell = self.cell(family, place, INTEGER if sort.kind == "integer" else REAL)
        return fold("gt", cell, 0) if sort.kind == "truth" else cell

    def _symmetric(self, name: str, size: int, law: str, place: int) -> list[list[Term]]:
        """Its lower triangle is free. If it is to be semidefinite, that triangle holds L and D of L D L.T."""
        places = range(size)
        lower = [[self.cell(f"{name}.{place}.{i}", j + 1) for j in range(i + 1)] for i in places]
        if law != "symmetric":
            pivots = [row.pop() for row in lower]
            self.conditions += [fold("gt" if law == "pd" else "ge", pivot, 0) for pivot in pivots]
            unit = [[*row, ONE] for row in lower]
            lower = [
                [fold("add", *map(partial(fold, "mul"), unit[i], pivots, unit[j])) for j in range(i + 1)]
                for i in places
            ]
        return [[lower[max(i, j)][min(i, j)] for j in places] for i in places]

    def orthonormal(self, family: str, rows: int, columns: int) -> list[list[Term]]:
        """Orthonormal columns: signs, then plane rotations, each the Cayley transform of one number."""
        if rows * columns > MAX_CELLS or rows < columns:
            raise TooManyCells
        signs = [fold("if", fold("lt", self.cell(family, 0), 0), -1, 1) for _ in range(min(columns, 2))]
        matrix = [
            [(signs[j] if j < 2 else ONE) if i == j else ZERO for j in range(columns)] for i in range(rows)
        ]
        planes = [(i, j) for i in range(columns) for j in range(i + 1, rows)]
        if len(planes) > _FREE_ANGLES:
            planes = sorted(self._random.sample(planes, min(len(planes), 2 * rows)))
        for count, (i, j) in enumerate(reversed(planes)):
            fixed = number(self._random.choice([Fraction(1), Fraction(-1), Fraction(1, 2)]))
            t = self.cell(f"{family}.turn", count) if count < _FREE_ANGLES else fixed
            length = fold("add", 1, fold("pow", t, 2))
            cos, sin = (
                fold("div", minus(1, fold("pow", t, 2)), length),
                fold("div", fold("mul", 2, t), length),
            )
            pairs = list(zip(matrix[i], matrix[j], strict=True))
            matrix[i] = [minus(fold("mul", cos, a), fold("mul", sin, b)) for a, b in pairs]
            matrix[j] = [fold("add", fold("mul", sin, a), fold("mul", cos, b)) for a, b in pairs]
        return matrix

    def point(self, close: Callable[[Term], Value]) -> Point:
        """The point, given the exact value of any term in the cells."""
        values: dict[Term, Value] = {}
        for variable, value in self.values.items():
            if (coins := self.shape.coins) and is_filtration(variable):
                values[variable] = coins.filtration()
            elif coins and variable in coins.copied:
                keys = sorted({(ONE,), *(key for table in value for key in table.entries)}, key=str)
                rows = ([(key, self._closed(table(*key), REAL, close)) for key in keys] for table in value)
                values[variable] = Outcomes(tuple(Table(tuple(row), Copies()) for row in rows))
            elif variable.sort.law in ("random", "measurable"):
                values[variable] = Outcomes(tuple(self._closed(part, variable.sort, close) for part in value))
            elif not variable.random:
                values[variable] = self._closed(value, variable.sort, close)
        chances = map(close, self.probabilities)
        return Point(values, tuple(p.value if isinstance(p, Term) else Fraction(0) for p in chances))

    def _closed(self, value: Any, sort: Sort, close: Callable[[Term], Value]) -> Value:
        if isinstance(value, list | tuple):
            return tuple(self._closed(part, REAL, close) for part in value)
        if isinstance(value, Term):
            return close(value)
        if isinstance(value, BentQuadratic | Cuboid):
            return value.closed(close)
        if isinstance(value, PolynomialModel) and value.formula:
            return _closed_formula(value.formula, close)
        if isinstance(value, CellTable) and sort.result:
            if sort.result.result and value.default is None:
                value.default = next(iter(value.entries.values()), None)
            rows: dict[Any, Value] = {}
            for key, entry in value.entries.items():
                rows.setdefault(self._closed(key, REAL, close), self._closed(entry, sort.result, close))
            default = self._closed(value.default, sort.result, close)
            if sort.law == "pd" and value.default is None:
                places = range(self.size(sort.result.shape[0]))
                default = tuple(tuple(number(int(i == j)) for j in places) for i in places)
            return Table(tuple(rows.items()), default)
        if sort.result:
            return Table((), self._closed(None, sort.result, close))
        zero: Value = fold("or") if sort.kind == "truth" else ZERO
        for size in reversed(sort.shape):
            zero = (zero,) * self.size(size)
        return zero


def _closed_formula(formula: Term, close: Callable[[Term], Value]) -> Term:
    values: Mapping[Term, Term] = {cell: x for cell in formula.free if isinstance(x := close(cell), Term)}
    return make("lambda", filled(formula.args[0], values), bound=formula.bound)
