"""Showing that a formula holds for all numbers or vectors at a point, by writing it out for z3."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any, TypeAlias

from flint import fmpq

from proofs_check.core.domains import sufficient
from proofs_check.core.evaluation.convexity import Polytope, SmoothedMaximum
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.evaluation.operations import entries, entrywise, integer
from proofs_check.core.evaluation.variables import Lookup
from proofs_check.core.scalar.arithmetic import denial
from proofs_check.core.scalar.solver import session, solve
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.operators import FUNCTIONS, RELATIONS
from proofs_check.terms import build
from proofs_check.terms.binding import expand, instance
from proofs_check.terms.build import add, eq, ge, le, make, mul, number, sub
from proofs_check.terms.point import Point
from proofs_check.terms.tree import REAL, Sort, Term, subterms

_MAX_TERMS = 30
_Value: TypeAlias = Callable[[Term], Any]
_HALF = Fraction(1, 2)


def holds_everywhere(formula: Term, point: Point, here: _Value, outside: _Value, seconds: float) -> bool:
    """Whether it is certainly defined and true. Terms are evaluated at its place, or outside all binders."""
    try:
        writer = _ScalarWriter(point, here, outside)
        goal = writer.asserted(expand(build.conjunction(sufficient(formula), formula)), {})
        goal = build.conjunction(goal, *writer.needed)
        # Where a function stands on one side only, the planes below it may be all that is needed.
        rough = [(writer.minorants + writer.squares, "simplex")] * bool(writer.minorants)
        for facts, strategy in (*rough, (writer.minorants + writer.facts, "cylindrical")):
            if (problem := denial(Sequent((), goal).assuming(*facts), strategy, ())) is None:
                return True
            with session() as opened:
                if solve(opened, problem, strategy, seconds / 2) == "unsat":
                    return True
    except (Undefined, Rejected):
        pass
    return False


def _dot(left: Any, right: Any) -> Term:
    return add(*(mul(a, b) for a, b in zip(entries(left), entries(right), strict=True)))


def _written(value: Any) -> Any:
    if isinstance(value, bool):
        return build.TRUE if value else build.FALSE
    if isinstance(value, list):
        return list(map(_written, value))
    if not isinstance(value, fmpq):
        raise Undecided
    return number(Fraction(int(value.p), int(value.q)))


class _ScalarWriter:
    """Vectors become lists of terms. Whatever the bound variables are, the new ones can meet `facts`."""

    def __init__(self, point: Point, here: _Value, outside: _Value) -> None:
        self._point, self._value, self._outside, self._names = point, here, outside, count()
        self.facts: list[Term] = []
        self.minorants: list[Term] = []
        self.squares: list[Term] = []
        #: That the witness's own formulas have values.
        self.needed: list[Term] = []
        self._solved: dict[tuple[Any, ...], tuple[list[Term], Term]] = {}

    def _new(self, sort: Sort = REAL) -> Term:
        return build.var(f"v'{next(self._names)}", sort)

    def asserted(self, term: Term, bound: dict[Term, Any]) -> Term:
        """A formula that implies `term` if it holds for all values of the new variables."""
        if term.op == "forall" and len(term.args) == 1:
            x = term.bound[0]
            if not x.sort.is_scalar and len(x.shape) != 1:
                raise Undecided
            value = (
                [self._new() for _ in self._range(build.ONE, x.shape[0], bound)]
                if x.shape
                else self._new(x.sort)
            )
            # A quadratic that is least at such a point is then bounded by linear reasoning.
            for known in (t.args[1] for t in subterms(term) if t.op == "apply" and t.free <= term.free - {x}):
                if x.shape and known.shape == x.shape and known.free.isdisjoint(bound):
                    gaps = entrywise(sub, value, self.of(known, bound))
                    self.squares += [ge(mul(gap, gap), 0) for gap in gaps]
            return self.asserted(term.args[0], bound | {x: value})
        if term.op == "and":
            return build.conjunction(*(self.asserted(arg, bound) for arg in term.args))
        if term.op == "implies":
            return build.implies(self.of(term.args[0], bound), self.asserted(term.args[1], bound))
        found: Term = self.of(term, bound)
        return found

    def _closed(self, term: Term, bound: dict[Term, Any]) -> Any:
        if not term.free.isdisjoint(bound):
            raise Undecided
        return self._value(term)

    def _range(self, low: Term, high: Term, bound: dict[Term, Any]) -> list[Term]:
        first, last = (integer(self._closed(end, bound)) for end in (low, high))
        if last - first > _MAX_TERMS:
            raise Undecided
        return list(map(number, range(first, last + 1)))

    def of(self, term: Term, bound: dict[Term, Any]) -> Any:
        op, args = term.op, term.args
        if term in bound:
            return bound[term]
        if term.free.isdisjoint(bound):
            return _written(self._value(term))
        if op in ("sum", "forall") and args[1:] and not term.shape:
            parts = (self.of(instance(term, k), bound) for k in self._range(args[1], args[2], bound))
            return add(*parts) if op == "sum" else build.conjunction(*parts)
        if op == "array" and len(term.shape) == 1:
            return [self.of(instance(term, k), bound) for k in self._range(build.ONE, args[1], bound)]
        if term.bound or term.random or any(len(arg.shape) > 1 for arg in args):
            raise Undecided
        if op == "index" and not args[0].shape:
            return self._entry(args[0], args[1], bound)
        if op in ("apply", "grad", "differentiable", "project", "contains"):
            holder, *rest = args[:: -1 if op == "contains" else 1]
            if len(rest) != 1:
                raise Undecided
            return self._of_model(op, self._closed(holder, bound), self.of(rest[0], bound))
        if op == "pow" and args[1].is_integer and args[1].op != "number":
            return self._power(*(self.of(arg, bound) for arg in args))
        return self._operation(op, [self.of(arg, bound) for arg in args])

    def _operation(self, op: str, values: list[Any]) -> Any:
        if op in ("dot", "matmul"):
            return _dot(*values)
        if op == "index" and values[1].op == "number" and 1 <= values[1].value <= len(values[0]):
            return values[0][int(values[1].value) - 1]
        if op in ("eq", "ne"):
            same = build.conjunction(*entries(entrywise(eq, *values)))
            return same if op == "eq" else build.negation(same)
        if op == "sqrt" and isinstance(values[0], Term):
            root = self._new()
            self.facts += [ge(root, 0), build.implies(ge(values[0], 0), eq(mul(root, root), values[0]))]
            return root
        if op in (
            *FUNCTIONS,
            *RELATIONS,
            "add",
            "mul",
            "neg",
            "div",
            "pow",
            "if",
            "and",
            "or",
            "not",
            "implies",
        ):
            return entrywise(partial(make, op), *values)
        raise Undecided

    def _power(self, base: Any, exponent: Term) -> Term:
        """r**(t + k) is r**t r**k, unless r is 0."""
        if not isinstance(base, Term) or base.op != "number" or not base.value:
            raise Undecided
        if exponent.op == "add":
            return mul(*(self._power(base, part) for part in exponent.args))
        return build.power(base, exponent)

    def _entry(self, sequence: Term, index: Term, bound: dict[Term, Any]) -> Any:
        table, k = self._closed(sequence, bound), self.of(index, bound)
        if isinstance(table, Lookup):
            found = _written(table.default)
            for key, entry in reversed(table.entries):
                if len(key) == 1:
                    found = entrywise(partial(make, "if", eq(k, _written(key[0]))), _written(entry), found)
            return found
        formula = self._point.values.get(sequence)
        if not isinstance(formula, Term) or formula.op != "lambda":
            raise Undecided
        # The witness's formula stands outside the claim's binders.
        here, self._value = self._value, self._outside
        body, inner = expand(formula.args[0]), {formula.bound[0]: k}
        self.needed.append(self.asserted(expand(sufficient(body)), inner))
        found, self._value = self.of(body, inner), here
        return found

    def _of_model(self, op: str, model: Any, point: Any) -> Any:
        x = point if isinstance(point, list) else [point]
        if isinstance(model, Polytope) and op in ("project", "contains"):
            vertices = _written(model.vertices)
            nearest, _ = self._balanced(model, x, vertices, [_dot(v, x) for v in vertices], build.ONE)
            return nearest if op == "project" else build.conjunction(*map(eq, nearest, x))
        if not isinstance(model, SmoothedMaximum) or len(x) != len(model.slopes[0]):
            raise Undecided
        if op != "apply" and not model.is_differentiable:
            raise Undecided
        if op == "differentiable":
            return build.TRUE
        curvature, slopes = _written(model.curvature), _written(model.slopes)
        gains = [add(_dot(g, x), b) for g, b in zip(slopes, _written(model.intercepts), strict=True)]
        slope, value = self._balanced(model, x, slopes, gains, _written(model.smoothing))
        if op == "apply":
            return add(mul(_HALF, curvature, _dot(x, x)), value)
        gradient = [add(a, mul(curvature, b)) for a, b in zip(slope, x, strict=True)]
        return gradient if isinstance(point, list) else gradient[0]

    def _balanced(
        self, model: object, x: list[Term], points: list[list[Term]], gains: list[Term], smoothing: Term
    ) -> tuple[list[Term], Term]:
        """As in `convexity._balanced`, with the weights as unknowns."""
        lower = [sub(gain, mul(_HALF, smoothing, _dot(g, g))) for g, gain in zip(points, gains, strict=True)]
        if len(points) == 1:
            return points[0], lower[0]
        if (model, *x) not in self._solved:
            weights, level, value = [self._new() for _ in points], self._new(), self._new()
            mean = [_dot(weights, list(column)) for column in zip(*points, strict=True)]
            self.facts += [
                eq(add(*weights), 1),
                eq(value, add(level, mul(_HALF, smoothing, _dot(mean, mean)))),
            ]
            for weight, g, gain in zip(weights, points, gains, strict=True):
                net = sub(gain, mul(smoothing, _dot(g, mean)))
                self.facts += [
                    ge(weight, 0),
                    le(net, level),
                    build.disjunction(eq(weight, 0), eq(net, level)),
                ]
            self.minorants += [ge(value, bound) for bound in lower]
            self._solved[model, *x] = mean, value
        return self._solved[model, *x]
