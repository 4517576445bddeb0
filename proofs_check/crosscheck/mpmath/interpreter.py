"""A second reading of terms, in fractions and mpmath.

A tie that rounding leaves open is read as an equality, and noted.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.crosscheck.mpmath import analysis, convexity
from proofs_check.crosscheck.mpmath.arithmetic import (
    MAX_FACTORIAL,
    CannotTell,
    Inexact,
    NoValue,
    Unclear,
    binomial,
    clear_sign,
    height,
    inexact,
    logarithm,
    power,
    real_root,
    smooth,
    whole,
)
from proofs_check.crosscheck.mpmath.arrays import accumulated, broadcast, contract, entry_at, flipped, leaves
from proofs_check.crosscheck.mpmath.curves import Curves, Places
from proofs_check.crosscheck.mpmath.dependence import FiniteSpace
from proofs_check.crosscheck.mpmath.functions import ANALYTIC, EXACT
from proofs_check.crosscheck.mpmath.moments import Cell, Infinite, MomentExpansion, cells, haar_matrix
from proofs_check.crosscheck.mpmath.quadrature import (
    Estimate,
    Integrand,
    Tape,
    along_a_line,
    on_a_lattice,
    reduced,
)
from proofs_check.crosscheck.mpmath.spectra import eigenvalues
from proofs_check.operators import RELATIONS
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.operators.probability import PROBABILITY_OPS, SCALAR_LAWS
from proofs_check.terms.binding import expand
from proofs_check.terms.build import space_of
from proofs_check.terms.point import Copies, Envelope, Hull, Outcomes, Point, Root, Table, Value
from proofs_check.terms.tree import GIVEN_LAWS, SYMMETRIC_LAWS, Sort, Term, is_filtration, subterms

_MAX_TERMS = 300_000
_HALF = Fraction(1, 2)


@dataclass
class _Bindings:
    bound: dict[Term, Any] = field(default_factory=dict)
    outcome: int = 0
    cell: Cell | None = None
    seen: dict[Term, Any] = field(default_factory=dict)

    def binding(self, names: tuple[Term, ...], *values: Any) -> _Bindings:
        if len(names) != len(values):
            raise CannotTell
        return _Bindings(self.bound | dict(zip(names, values, strict=True)), self.outcome, self.cell)


class Interpreter:
    """With `thorough`, every instance of a quantified event is evaluated, in case one is undefined.

    With `rough`, a mean over several coordinates may be estimated to a digit or two.
    """

    def __init__(self, point: Point, budget: Budget, *, thorough: bool = False, rough: bool = False) -> None:
        self._point, self._budget, self._thorough, self._rough = point, budget, thorough, rough
        self._tape: Tape | None = None
        self._increments = 0
        #: The digits that each quadrature reached.
        self.quadratures: list[int] = []
        self._constants: dict[tuple[Term, int], Any] = {}
        self._visits = 0
        #: Some step could not be told from a tie, so the result must not be held against anyone.
        self.guessed = False

    def evaluate(self, term: Term) -> Any:
        return self._value(expand(term), _Bindings())

    def is_well_typed(self, variable: Term) -> bool:
        sort = variable.sort
        if sort.law == "normal":
            return self._sign(self.evaluate(sort.parameters[1])) >= 0
        if sort.law in ("bernoulli", "uniform", "exponential"):
            x, *y = map(self.evaluate, sort.parameters)
            return (
                self._sign(x * (1 - x)) >= 0
                if sort.law == "bernoulli"
                else self._sign(y[0] - x if y else x) > 0
            )
        if sort.law in SYMMETRIC_LAWS and not all(
            self._has_law(matrix, sort.law) for matrix in self._matrices(variable)
        ):
            return False
        if variable.random or sort.result:
            return True
        value = part = self.evaluate(variable)
        for size in sort.shape:
            if not isinstance(part, list) or len(part) != self.evaluate(size):
                return False
            part = part[0]
        if sort.law == "orthogonal":
            return all(self._same(contract(u, v), int(u is v)) for u in value for v in value)
        return sort.kind != "integer" or self._same(value, self._floor(value))

    def _matrices(self, variable: Term) -> list[Any]:
        table = self._point.values.get(variable)
        if isinstance(table, Table):
            return list(map(self._datum, (table.default, *(entry for _, entry in table.entries))))
        if variable.sort.result:
            raise CannotTell
        return [self.evaluate(variable)]

    def _has_law(self, matrix: Any, law: str) -> bool:
        if not self._same(matrix, flipped(matrix)):
            return False
        return law == "symmetric" or self._sign(eigenvalues(matrix)[0]) >= (law == "pd")

    def _value(self, term: Term, context: _Bindings) -> Any:
        if term in context.bound:
            return context.bound[term]
        constant = not term.random and term.free.isdisjoint(context.bound)
        store, key = (self._constants, (term, mp.prec)) if constant else (context.seen, term)
        if key not in store:
            self._visits += 1
            if self._visits % 32 == 0 and self._budget.spent:
                raise CannotTell
            store[key] = self._compute(term, context)  # type: ignore[index]
        return store[key]  # type: ignore[index]

    def _compute(self, term: Term, context: _Bindings) -> Any:
        op, args, value = term.op, term.args, partial(self._value, context=context)
        if op == "number":
            return term.value
        if op == "var":
            return self._variable(term, context)
        if op in ("pi", "E"):
            return Inexact(+mp.pi if op == "pi" else +mp.e)
        if op in LIMITING:
            return self._limiting(term, context)
        if term.bound:
            return self._binder(term, context)
        if op in ("expectation", "integrable"):
            try:
                mean = self._expectation(args[0], context)
            except Infinite:
                if op == "expectation":
                    raise NoValue from None
                return False
            return op == "integrable" or mean
        if op in CONVEXITY_OPS:
            return self._convexity(term, *map(value, args))
        if op in PROBABILITY_OPS:
            return self._of_laws(term, context)
        if op in ("surely", "gaussian"):
            return self._over_outcomes(op, args[0], context)
        if op in ("and", "or"):
            truths = [value(arg) for arg in args] if term.name == "chain" else map(value, args)
            return all(truths) if op == "and" else any(truths)
        if op in ("implies", "if"):
            return value(args[1]) if value(args[0]) else op == "implies" or value(args[2])
        if op in ("le", "lt", "ge", "gt") and term.random and args[0].op == "Abs":
            # Dividing the space at 0 as well would double the cells with every coordinate.
            x, limit = value(args[0].args[0]), value(args[1])
            sides = (self._operation(op, [side, limit], context) for side in (x, -x))
            return all(sides) if op in ("le", "lt") else any(sides)
        if op == "pow" and args[0].op == "sqrt" and args[0].args[0].op == "dot":
            square, exponent = args[0].args[0], value(args[1])
            if square.args[0] is square.args[1] and isinstance(exponent, Fraction) and exponent % 2 == 0:
                return self._power(value(square), exponent / 2, context)
        return self._operation(op, [value(arg) for arg in args], context)

    def _limiting(self, term: Term, context: _Bindings) -> Any:
        def interpret(part: Term, places: Places) -> Any:
            return self._value(part, context.binding(tuple(places), *places.values()))

        self.guessed = True
        return analysis.estimate(term, Curves(interpret, self._budget))

    def _operation(self, op: str, values: list[Any], context: _Bindings) -> Any:
        first, last = values[0], values[-1]
        if op in ("add", "mul"):
            return accumulated(getattr(operator, op), values)
        if op in ("eq", "ne"):
            return self._same(first, last, context) == (op == "eq")
        if op in RELATIONS:
            return getattr(operator, op)(self._sign(first - last, context), 0)
        if op in ANALYTIC or op in EXACT:
            return broadcast(partial(self._function, op, context=context), first)
        if op in ("Min", "Max"):
            return reduce(lambda a, b: a if (self._sign(a - b, context) < 0) == (op == "Min") else b, values)
        if op in ("index", "apply"):
            return first(*values[1:]) if callable(first) else reduce(entry_at, values)
        if op in ("inverse", "invertible", "det"):
            return self._by_characteristic(op, first, context)
        if op in ("eigmin", "norm 2", "norm oo"):
            return self._extreme(op, first, context)
        plain: dict[str, Callable[[], Any]] = {
            "not": lambda: not first,
            "neg": lambda: broadcast(operator.neg, first),
            "div": lambda: broadcast(lambda a, b: a * self._power(b, Fraction(-1), context), first, last),
            "pow": lambda: broadcast(partial(self._power, context=context), first, last),
            "binomial": lambda: binomial(whole(first), whole(last)),
            "dot": lambda: contract(first, last),
            "matmul": lambda: contract(first, last),
            "transpose": lambda: flipped(first),
            "trace": lambda: sum(first[k][k] for k in range(len(first))),
        }
        return plain[op]()

    def _sign(self, x: Any, context: _Bindings | None = None) -> int:
        if isinstance(x, MomentExpansion) and self._tape:
            return self._tape.sign(x)
        if isinstance(x, MomentExpansion) and context and context.cell:
            x = context.cell.resolve(MomentExpansion.of(context.cell.settled(x)))
        found = clear_sign(x)
        self.guessed |= found is None
        return found or 0

    def _same(self, left: Any, right: Any, context: _Bindings | None = None) -> bool:
        differences = list(leaves(broadcast(operator.sub, left, right)))
        if any(clear_sign(x) for x in differences if not isinstance(x, MomentExpansion)):
            return False
        return not any(self._sign(x, context) for x in differences)

    def _floor(self, x: Any) -> Fraction:
        if isinstance(x, Fraction | int):
            return Fraction(math.floor(x))
        if isinstance(x, MomentExpansion) and self._tape:
            return Fraction(self._tape.floor(x))
        if inexact(x).error > 1e-9:
            raise Unclear
        nearest = Fraction(int(mp.nint(x.value)))
        return nearest - (self._sign(x - nearest) < 0)

    def _power(self, base: Any, exponent: Any, context: _Bindings) -> Any:
        if isinstance(exponent, Fraction) and exponent.denominator == 1 and exponent >= 0:
            return power(base, exponent)
        if isinstance(base, MomentExpansion) and context.cell:
            base = context.cell.settled(base)
        side = self._sign(base, context)
        if side == 0 and (direction := self._sign(exponent, context)) >= 0:
            return Fraction(1 - direction)
        if side == 0 or (side < 0 and not self._same(exponent, self._floor(exponent))):
            raise NoValue
        exponent = exponent if side > 0 else self._floor(exponent)
        if self._tape and (isinstance(base, MomentExpansion) or isinstance(exponent, MomentExpansion)):
            return self._tape.apply(operator.pow, base, exponent)
        return (
            (exponent * logarithm(base)).exp()
            if isinstance(exponent, MomentExpansion)
            else power(base, exponent)
        )

    def _function(self, name: str, x: Any, context: _Bindings) -> Any:
        if name == "Abs":
            return -x if self._sign(x, context) < 0 else x
        if name == "sqrt":
            return self._power(x, _HALF, context)
        if name in ("floor", "ceiling"):
            return self._floor(x) if name == "floor" else -self._floor(-x)
        if name == "factorial":
            if self._sign(x, context) < 0:
                raise NoValue
            return Fraction(math.factorial(int(x))) if whole(x) < MAX_FACTORIAL else smooth(mp.factorial, x)
        function = ANALYTIC[name]
        if not function.defined(x, partial(self._sign, context=context), self._floor):
            raise NoValue
        if isinstance(x, MomentExpansion) and self._tape:
            return self._tape.apply(function.value, x)
        if isinstance(x, MomentExpansion) and name in ("exp", "cosh", "sinh"):
            return x.exp() if name == "exp" else (x.exp() + (-x).exp() * (1 if name == "cosh" else -1)) / 2
        if name == "log":
            return logarithm(x)
        return smooth(function.value, x, relative=function.slow and bool(clear_sign(x)))

    def _extreme(self, op: str, array: Any, context: _Bindings) -> Any:
        if op == "norm oo":
            return self._operation("Max", [self._function("Abs", x, context) for x in array], context)
        if op == "norm 2":
            return self._power(eigenvalues(contract(flipped(array), array))[-1], _HALF, context)
        if not self._same(array, flipped(array), context):
            raise NoValue
        return eigenvalues(array)[0]

    def _by_characteristic(self, op: str, matrix: Any, context: _Bindings) -> Any:
        """By the Faddeev-LeVerrier recursion, which divides only by the determinant."""
        size = range(len(matrix))
        power_, coefficient = [[Fraction(0) for _ in size] for _ in size], Fraction(1)
        for k in size:
            adjugate = [[power_[i][j] + (coefficient if i == j else 0) for j in size] for i in size]
            power_ = contract(matrix, adjugate)
            coefficient = sum(power_[i][i] for i in size) * Fraction(-1, k + 1)
        if op == "det":
            return coefficient * (-1) ** len(matrix)
        if op == "invertible":
            return bool(self._sign(coefficient, context))
        return broadcast(operator.mul, adjugate, -self._power(coefficient, Fraction(-1), context))

    def _variable(self, variable: Term, context: _Bindings) -> Any:
        sort, cell = variable.sort, context.cell or self._tape
        if cell and sort.law == "sphere":
            size = whole(self.evaluate(sort.shape[0]))
            return [cell.coordinate(("sphere", variable, size, k)) for k in range(size)]
        if cell and sort.law == "haar":
            return haar_matrix(cell.coordinate, variable, whole(self.evaluate(sort.shape[0])))
        if cell and sort.law == "normal":
            mean, variance = map(self.evaluate, sort.parameters)
            return self._normal((variable,), sort, cell, mean, self._power(variance, _HALF, context))
        if cell and sort.law in SCALAR_LAWS:
            return self._draw((sort.law, variable), sort, cell, *map(self.evaluate, sort.parameters))
        value = self._point.values.get(variable)
        if value is None:
            raise CannotTell
        if is_filtration(variable) and isinstance(value, Outcomes):
            labels, times = self._datum(value.values[context.outcome]), _keys(value)
            return lambda now: [labels(max(times, default=0) + 1), *(labels(t) for t in times if t <= now)]
        return self._datum(value.values[context.outcome] if isinstance(value, Outcomes) else value)

    def _draw(self, name: tuple[Any, ...], sort: Sort, cell: Cell | Tape, *given: Any) -> Any:
        if inner := sort.result:
            return lambda k: self._draw((*name, k), inner, cell, *given)
        if name[0] in ("bernoulli", "rademacher"):
            if not isinstance(cell, Cell):
                raise CannotTell
            return cell.toss(name, {1: given[0], 0: 1 - given[0]} if given else {1: _HALF, -1: _HALF})
        z = cell.coordinate(name)
        if isinstance(cell, Tape):  # Its coordinates are normal.
            z = cell.apply(mp.ncdf, z) if given[1:] else cell.apply(mp.log, cell.apply(mp.ncdf, z)) * -1
        return z * (given[1] - given[0]) + given[0] if given[1:] else z * power(given[0], Fraction(-1))

    def _of_laws(self, term: Term, context: _Bindings) -> Any:
        op, first = term.op, term.args[0]
        _require_numbers(term, context)
        if op in ("independent", "iid"):
            laws = [
                x if x.sort.law in GIVEN_LAWS else k
                for k, arg in enumerate(term.args)
                for x in arg.free
                if x.random
            ]
            given = [x for x in laws if isinstance(x, Term)]
            plain = all(arg.op == "var" or arg.sort.kind == "algebra" for arg in term.args)
            if given and plain and len(set(given)) == len(given) and len(set(laws)) <= len(given) + 1:
                return True

        def operands(outcome: int, cell: Cell) -> list[Any]:
            return [self._in_cell(x, context, outcome, cell) for x in term.args]

        parts = [
            (chance, cell, values)
            for k, chance in enumerate(self._point.probabilities)
            for cell, values in cells(partial(operands, k))
        ]
        space = FiniteSpace([chance * cell.integrate(Fraction(1)) for chance, cell, _ in parts], self._same)
        columns = [list(column) for column in zip(*(values for *_, values in parts), strict=True)]
        if op == "conditional":
            here = self._value(term.args[1], context)
            inside = frozenset(k for k, known in enumerate(columns[1]) if self._same(known, here))
            means = [broadcast(operator.mul, broadcast(cell.integrate, x), p) for p, cell, (x, _) in parts]
            mean = accumulated(operator.add, [means[k] for k in inside])
            return broadcast(operator.mul, mean, power(space.chance(inside), Fraction(-1)))
        if op == "measurable_in":
            return space.determined(*columns)
        if op == "bounded":
            return bool(space.events(columns[0]))
        if op == "subgaussian":
            found = all((clear_sign(x) or 0) <= 0 for x in space.excesses(columns[0], columns[1][0]))
            self.guessed |= found
            return found
        for k, arg in enumerate(term.args):
            if arg.sort.result:
                places = _keys(self._point.values.get(arg), beyond=True)
                columns[k] = [[sequence(t) for t in places] for sequence in columns[k]]
        if term.args[1:] or not first.sort.result:
            return space.independent(columns)
        entries = list(zip(*columns[0], strict=True))
        return space.independent(entries) and (
            op != "iid" or all(space.alike(x, entries[0]) for x in entries)
        )

    def _normal(self, name: tuple[Any, ...], sort: Sort, cell: Cell | Tape, mean: Any, deviation: Any) -> Any:
        if inner := sort.result:
            return lambda k: self._normal((*name, k), inner, cell, mean, deviation)
        if sort.shape:
            size = whole(self.evaluate(sort.shape[0]))
            return [self._normal((*name, k), Sort("real"), cell, mean, deviation) for k in range(size)]
        return mean if deviation == 0 else cell.coordinate(name) * deviation + mean

    def _datum(self, value: Value) -> Any:
        if isinstance(value, Term):
            return self.evaluate(value)
        if isinstance(value, Root):
            return real_root(value)
        if isinstance(value, Table):
            rows = [(self._datum(key), self._datum(entry)) for key, entry in value.entries]
            default = None if isinstance(value.default, Copies) else self._datum(value.default)
            exact = {
                key[0]: entry
                for key, entry in reversed(rows)
                if len(key) == 1 and isinstance(key[0], Fraction)
            }

            def look_up(*arguments: Any) -> Any:
                if len(exact) == len(rows) and len(arguments) == 1 and isinstance(arguments[0], Fraction):
                    return exact.get(arguments[0], default)
                matching = (
                    x for key, x in rows if len(key) == len(arguments) and self._same(key, list(arguments))
                )
                return next(matching, default)

            def listed(k: Any) -> Any:
                if k not in exact:
                    raise CannotTell
                return exact[k]

            return listed if default is None else look_up
        if isinstance(value, Envelope):
            return convexity.Planes(*self._datum((value.curvature, value.smoothing, value.planes)))
        if isinstance(value, Hull):
            return convexity.Corners(self._datum(value.vertices))
        if isinstance(value, Outcomes | Copies):
            raise CannotTell
        return list(map(self._datum, value))

    def _binder(self, term: Term, context: _Bindings) -> Any:
        op, rest = term.op, [self._value(arg, context) for arg in term.args[1:]]

        def body(*values: Any) -> Any:
            return self._value(term.args[0], context.binding(term.bound, *values))

        if op in ("lambda", "derivative"):
            return body if op == "lambda" else self._derivative(term, rest[0], context)
        if op == "array":
            rows, columns = (_counting(1, size) for size in (rest[0], rest[-1]))
            return [[body(i, j) for j in columns] if len(rest) == 2 else body(i) for i in rows]
        if op == "iterate":
            shortened = partial(broadcast, self._tape.shortened if self._tape else lambda x: x)
            return reduce(lambda state, k: shortened(body(k, state)), _counting(*rest[1:]), rest[0])
        indices = _counting(*rest) if rest else self._probes(term)
        if op in ("forall", "exists"):
            lazy = term.random and not self._thorough
            truths = map(body, indices) if lazy else [body(k) for k in indices]
            found = all(truths) if op == "forall" else any(truths)
            self.guessed |= not rest and found == (op == "forall")
            return found
        if op in FINITE_EXTREMA:
            if not indices:
                raise NoValue
            return self._operation("Max" if op == "maximum" else "Min", list(map(body, indices)), context)
        empty: Any = Fraction(op == "product")
        for size in reversed(term.shape):
            empty = [empty] * whole(self._value(size, context))
        return accumulated(operator.add if op == "sum" else operator.mul, [empty, *map(body, indices)])

    def _convexity(self, term: Term, first: Any, *rest: Any) -> Any:
        op = term.op
        if op in ("contains", "project"):
            region, x = (first, *rest)[:: -1 if op == "contains" else 1]
            if not isinstance(region, convexity.Corners):
                raise CannotTell
            return region.nearest(x) if op == "project" else self._same(region.nearest(x), x)
        if op == "grad" or (op == "differentiable" and rest):
            first(rest[0])
            try:
                gradient = convexity.gradient(first, rest[0])
            except NoValue:
                if op == "grad":
                    raise
                return False
            return gradient if op == "grad" else True
        if op == "subgradient":
            found = convexity.is_subgradient(first, *rest)
        else:
            found = convexity.is_in(op, first, (*rest, 0)[0], self._points_in(space_of(term.args[0])))
        self.guessed |= found
        return found

    def _points_in(self, space: Sort) -> list[Any]:
        near = (self.evaluate(x) for x in self._point.values if x.sort == space)
        return convexity.probes(whole(self.evaluate(space.shape[0])) if space.shape else None, list(near))

    def _probes(self, quantifier: Term) -> list[Any]:
        """A few values for a variable that has no range."""
        if quantifier.bound[0].sort.kind == "vector":
            return self._points_in(quantifier.bound[0].sort)
        if not quantifier.bound[0].sort.is_scalar:
            raise CannotTell
        tables = [
            x for variable in quantifier.free if isinstance(x := self._point.values.get(variable), Table)
        ]
        keys = [key[0].value for table in tables for key, _ in table.entries if isinstance(key[0], Term)]
        probes = {key + step for key in (Fraction(0), *keys) for step in range(-2, 3)}
        return sorted(x for x in probes if x.denominator == 1 or not quantifier.bound[0].is_integer)

    def _derivative(self, term: Term, point: Any, context: _Bindings) -> Any:
        """A polynomial's is a coefficient. Any other is by differences, with a step far below every scale."""
        inner, order = term.args[0], 1
        while inner.op == "derivative" and inner.bound == inner.args[1:] == term.bound:
            inner, order = inner.args[0], order + 1
        if not context.cell:
            self._increments += 1
            increment = -self._increments
            with suppress(CannotTell):
                moved = MomentExpansion({((increment,), ()): Fraction(1)}) + point
                return broadcast(
                    lambda x: MomentExpansion.of(x).coefficient(increment, order) * math.factorial(order),
                    self._value(inner, context.binding(term.bound, moved)),
                )
        scales = [height(x) for x in (point, *self._constants.values()) if isinstance(x, Fraction)]
        bits = mp.prec // 2 + 2 * max(scales, default=0)
        if bits * order > 40_000:
            raise CannotTell

        def at(x: Any) -> Any:
            return self._value(inner, context.binding(term.bound, x))

        def quotient(h: Fraction) -> Any:
            weights = [(-1) ** k * math.comb(order, k) / (2 * h) ** order for k in range(order + 1)]
            terms = [
                broadcast(operator.mul, at(centre + (order - 2 * k) * h), w) for k, w in enumerate(weights)
            ]
            return accumulated(operator.add, terms)

        def estimate(fine: Any, coarse: Any) -> Any:
            change = inexact(fine - coarse)
            return fine if fine == coarse else Inexact(inexact(fine).value, abs(change.value) + change.error)

        at(point)
        with mp.workprec(mp.prec + bits * order):
            centre = self._value(term.args[1], _Bindings(context.bound, context.outcome, context.cell))
            return broadcast(estimate, quotient(Fraction(1, 2**bits)), quotient(Fraction(2, 2**bits)))

    def _expectation(self, body: Term, context: _Bindings) -> Any:
        _require_numbers(body, context)
        try:
            return self._over_outcomes("expectation", body, context)
        except CannotTell as doubt:
            if isinstance(doubt, Unclear) or any(x.random and x in self._point.values for x in body.free):
                raise
        estimate = self._by_quadrature(body, context)
        self.quadratures.append(estimate.digits)
        return estimate.value

    def _by_quadrature(self, body: Term, context: _Bindings) -> Estimate:
        def interpret(tape: Tape) -> Any:
            with self._writing(tape):
                return self._value(body, _Bindings(context.bound))

        def through(source: Term, law: Callable[[MomentExpansion], Any], tape: Tape) -> Any:
            with self._writing(tape):
                return self._value(
                    body, _Bindings(context.bound, seen={source: law(tape.coordinate(source))})
                )

        whole_space = Integrand(interpret, self._budget)
        if len(whole_space.names) == 1:
            return along_a_line(whole_space)
        # Several coordinates may enter only through one normal or chi-square quantity.
        for source in reversed([part for part in subterms(body) if part.random and part.sort.is_scalar]):
            with suppress(CannotTell, NoValue):
                cell, value = next(cells(partial(self._in_cell, source, context, 0)))
                law, freedom = reduced(value, cell)
                if len((line := Integrand(partial(through, source, law), self._budget)).names) == 1:
                    return along_a_line(line, freedom)
        if not self._rough:
            raise CannotTell
        return on_a_lattice(whole_space)

    @contextmanager
    def _writing(self, tape: Tape | None) -> Iterator[None]:
        outer, self._tape = self._tape, tape
        try:
            yield
        finally:
            self._tape = outer

    def _in_cell(self, body: Term, context: _Bindings, outcome: int, cell: Cell) -> Any:
        with self._writing(None):
            return self._value(body, _Bindings(context.bound, outcome, cell))

    def _over_outcomes(self, op: str, body: Term, context: _Bindings) -> Any:
        _require_numbers(body, context)
        discrete = any(isinstance(self._point.values.get(variable), Outcomes) for variable in body.free)
        # A point on the sphere of the line is a fair sign, of which any function has a mean.
        spheres = (x for x in body.free if x.sort.law == "sphere" and op != "gaussian")
        signs = tuple(x for x in spheres if self.evaluate(x.shape[0]) == 1)
        parts = [
            (chance / 2 ** len(signs), cell, value)
            for k, chance in enumerate(self._point.probabilities if discrete else [Fraction(1)])
            for tossed in itertools.product([[Fraction(1)], [Fraction(-1)]], repeat=len(signs))
            for cell, value in cells(partial(self._in_cell, body, context.binding(signs, *tossed), k))
        ]
        if op == "surely":
            return all(value for _, _, value in parts)
        if op == "gaussian":
            if any(
                cell.limits
                or cell.mirrors
                or not cell.is_normal
                or any(map(cell.sphere_of, range(len(cell.names))))
                for _, cell, _ in parts
            ):
                raise CannotTell
            forms = [cell.linear_form(list(leaves(value))) for _, cell, value in parts]
            keys = {key for form in forms for key in form or ()}
            rows = [[form.get(key, 0) for key in keys] for form in forms if form is not None]
            return len(rows) == len(forms) and all(self._same(row, rows[0]) for row in rows)
        means = [
            broadcast(operator.mul, broadcast(cell.integrate, value), chance) for chance, cell, value in parts
        ]
        return accumulated(operator.add, means)


def _require_numbers(body: Term, context: _Bindings) -> None:
    """The coordinates of an outer mean or derivative would be taken for this mean's own."""
    if any(isinstance(x, MomentExpansion) for name in body.free for x in leaves(context.bound.get(name))):
        raise CannotTell


def _keys(sequence: Value | None, *, beyond: bool = False) -> list[Fraction]:
    """Where a random sequence has entries; with `beyond`, two places more unless only copies stand there."""
    tables = [x for x in sequence.values if isinstance(x, Table)] if isinstance(sequence, Outcomes) else []
    if not isinstance(sequence, Outcomes) or len(tables) < len(sequence.values):
        raise CannotTell
    keys = sorted({key[0].value for table in tables for key, _ in table.entries if isinstance(key[0], Term)})
    further = (1, 2) if beyond and not isinstance(tables[0].default, Copies) else ()
    return [*keys, *(max(keys, default=Fraction(0)) + step for step in further)]


def _counting(low: Any, high: Any) -> list[Fraction]:
    if whole(high) - whole(low) > _MAX_TERMS:
        raise CannotTell
    return list(map(Fraction, range(int(low), int(high) + 1)))
