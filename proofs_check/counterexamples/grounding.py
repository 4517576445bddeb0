"""Writing a claim out at fixed sizes, so that it speaks of scalars only.

What remains opaque is an expectation over normal or sphere variables, or a derivative.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

from flint import fmpq

from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.evaluation.operations import entrywise, transpose
from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples import convex
from proofs_check.counterexamples.folding import UNDEFINED, fold, minus
from proofs_check.counterexamples.layout import FAR, CellTable, Layout, Shape, TooManyCells, flattened
from proofs_check.counterexamples.spectra import OF_ARRAYS, definite
from proofs_check.errors import InputError
from proofs_check.operators.analysis import FINITE_EXTREMA, LIMITING
from proofs_check.operators.convexity import CONVEXITY_OPS
from proofs_check.operators.probability import PROBABILITY_OPS
from proofs_check.terms.binding import expand
from proofs_check.terms.build import FALSE, TRUE, conjuncts, make, mul, number, var
from proofs_check.terms.point import Point
from proofs_check.terms.tree import GIVEN_LAWS, Term, subterms, variables

MAX_STEPS = 25_000


def size_variables(sequent: Sequent) -> list[Term]:
    """The scalar variables that must have values before the claim can be written out."""
    deciding: list[Term] = []
    sorts = [variable.sort for variable in sequent.variables]
    for sort in sorts:
        sorts += [*sort.arguments, sort.result] if sort.result else []
        deciding += sort.shape
    for term in subterms(*map(expand, sequent.formulas)):
        if term.op in ("sum", "product", "forall", "exists", "array", "index", "iterate", *FINITE_EXTREMA):
            deciding += term.args[2 if term.op == "iterate" else 1 :]
    free = set(sequent.variables)
    return [x for x in variables(*deciding) if x in free and x.sort.is_scalar and not x.random]


class Grounding:
    """Raises TooLarge, here or in `formula`, if the claim cannot be written out."""

    def __init__(self, sequent: Sequent, shape: Shape) -> None:
        self.steps = 0
        self._runs: tuple[Fraction, Fraction] | None = None
        self._known: dict[tuple[Any, ...], Any] = {}
        self.layout = Layout(shape, lambda term: self._ground(expand(term), {}, 0))
        stated = [part for formula in sequent.hypotheses for part in conjuncts(expand(formula))]
        rest = [formula for formula in stated if not self._builds_in(formula, stated)]
        for variable in sequent.variables:
            self.layout.value(variable)
        for universal in (t for t in subterms(*rest) if t.op == "forall") if shape.bend else ():
            if (
                (anchor := convex.anchor_of(universal))
                and anchor.op == "var"
                and anchor in self.layout.values
            ):
                for value in convex.taken_at(universal.args[0], universal.bound[0]):
                    if isinstance(model := self.layout.values.get(value.args[0]), convex.BentQuadratic):
                        model.place(self.layout.values[anchor])
        # The goal comes first: a hypothesis on all arguments of a function is applied to those seen so far.
        self.goal = self.formula(sequent.goal)
        rest.sort(key=lambda formula: formula.op == "forall" and len(formula.args) == 1)
        variances = [
            x
            for variable in sequent.variables
            if variable.sort.law == "normal"
            for x in variable.sort.parameters[1:]
        ]
        conditions = [*map(self.formula, rest), *(fold("ge", self.formula(x), 0) for x in variances)]
        self.hypotheses = conjuncts(fold("and", *self.layout.conditions, *conditions))

    def formula(self, term: Term) -> Term:
        found: Term = self._ground(expand(term), {}, 0)
        return found

    def _builds_in(self, formula: Term, stated: list[Term]) -> bool:
        """Meets X.T @ X == D or X @ X.T == D, with D diagonal, by the choice of X."""
        if formula.op == "implies" and set(conjuncts(formula.args[0])) <= set(stated):
            return self._builds_in(formula.args[1], stated)
        for gram, other in (formula.args, formula.args[::-1]) if formula.op == "eq" else ():
            gram, scale = gram.args if gram.op == "div" else (gram, number(1))
            if gram.op != "matmul" or not other.shape or not any(arg.op == "transpose" for arg in gram.args):
                continue
            tall = gram.args[0].op == "transpose"
            x = gram.args[tall]
            fresh = (
                x.op == "var" and not x.sort.law and x not in (*self.layout.values, *other.free, *scale.free)
            )
            if not fresh or gram.args[not tall].args != (x,):
                continue
            square = self._ground(other, {}, 0)
            if any(
                entry is not number(0) for i, row in enumerate(square) for entry in row[:i] + row[i + 1 :]
            ):
                continue
            rows, columns = map(self.layout.size, x.shape if tall else x.shape[::-1])
            lengths = [fold("sqrt", fold("mul", self.formula(scale), row[k])) for k, row in enumerate(square)]
            unit = self.layout.orthonormal(x.name, rows, columns)
            scaled = [entrywise(partial(fold, "mul"), lengths, row) for row in unit]
            self.layout.values[x] = scaled if tall else transpose(scaled)
            return True
        return False

    def _ground(self, term: Term, bound: dict[Term, Any], outcome: int) -> Any:
        if term in bound:
            return bound[term]
        if term.op == "number":
            return number(term.value)
        # The values are kept in the entry, so that their ids stay theirs.
        values = [value for name, value in bound.items() if name in term.free]
        names = [name for name in bound if name in term.free]
        key = (term, outcome if term.random else 0, *names, *map(id, values))
        if key not in self._known:
            self._spend(1)
            self._known[key] = self._compute(term, bound, outcome), values
        return self._known[key][0]

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooManyCells

    def _compute(self, term: Term, bound: dict[Term, Any], outcome: int) -> Any:
        op = term.op
        if op == "var":
            value = self.layout.value(term)
            return value[outcome] if term.sort.law in ("random", "measurable") else value
        if op in CONVEXITY_OPS:
            return self._of_model(term, bound, outcome)
        if op in LIMITING:
            raise TooManyCells
        if term.bound:
            return self._binder(term, bound, outcome)
        if op in PROBABILITY_OPS:
            return self._of_laws(term, bound, outcome)
        if op in ("expectation", "surely", "integrable", "gaussian"):
            return self._over_outcomes(
                op, [self._ground(term.args[0], bound, k) for k in self._outcomes(term)]
            )
        if op in ("ge", "gt") and term.args[0].op == "eigmin" and term.args[1] is number(0):
            return definite(self._ground(term.args[0].args[0], bound, outcome), op)
        args = [self._ground(arg, bound, outcome) for arg in term.args]
        if args[2:] and isinstance(args[0], convex.BentQuadratic):
            raise TooManyCells
        if op in ("index", "apply"):
            return args[0](*args[1:]) if callable(args[0]) else _entry(args[0], args[1:])
        if op in ("eq", "ne"):
            same = fold("and", *flattened(entrywise(partial(fold, "eq"), *args)))
            return same if op == "eq" else fold("not", same)
        if op in ("dot", "matmul"):
            return self._matmul(*args)
        if op in ("transpose", "trace"):
            return (
                transpose(args[0])
                if op == "transpose"
                else fold("add", *(r[k] for k, r in enumerate(args[0])))
            )
        if op in OF_ARRAYS:
            return OF_ARRAYS[op](*args)
        if not term.shape:
            return _counted(fold(op, *args))
        self._spend(len(flattened(args)))
        return entrywise(partial(fold, op), *args)

    def _of_model(self, term: Term, bound: dict[Term, Any], outcome: int) -> Any:
        holder, *rest = term.args[:: -1 if term.op == "contains" else 1]
        if holder.op == "lambda" and term.op in ("grad", "differentiable") and rest:
            try:
                slope = convex.slope_of(holder.args[0], holder.bound[0]) or mul(0, rest[0])
            except InputError:
                raise TooManyCells from None
            at = bound | {holder.bound[0]: self._ground(rest[0], bound, outcome)}
            return self._ground(slope, at, outcome) if term.op == "grad" else TRUE
        model, *operands = (self._ground(arg, bound, outcome) for arg in (holder, *rest))
        if not isinstance(model, convex.BentQuadratic | convex.Cuboid):
            raise TooManyCells
        return model.operation(term.op, *operands)

    def _of_laws(self, term: Term, bound: dict[Term, Any], outcome: int) -> Any:
        """A formula here is only a sufficient condition, which the core then checks."""
        op, shape = term.op, self.layout.shape
        first, *others = columns = [
            [self._ground(x, bound, k) for k in range(shape.outcomes)] for x in term.args
        ]
        if op in ("independent", "iid"):
            own = [(arg, it) for arg, it in zip(term.args, columns, strict=True) if not _has_its_law(arg)]
            if not own or not shape.coins:
                return FALSE if own else TRUE
            if any(callable(column[0]) for _, column in own):
                allowed = shape.coins.copied if op == "iid" else shape.coins.apart
                roots = [x for arg, _ in own for x in arg.free if x.random]
                return TRUE if all(x in allowed and roots.count(x) == 1 for x in roots) else FALSE
            rows = [[tuple(flattened(value)) for value in column] for _, column in own]
            return TRUE if shape.coins.is_independent(rows, shape.uneven) else FALSE
        if op == "bounded" or (op == "subgaussian" and any(x.random for x in first)):
            return TRUE
        if op == "subgaussian":
            gaps = (fold("pow", minus(*pair), 2) for pair in combinations(dict.fromkeys(first), 2))
            narrow = (fold("le", gap, fold("mul", 4, others[0][0])) for gap in (*gaps, number(0)))
            return fold("and", fold("eq", self._over_outcomes("expectation", first), 0), *narrow)
        labels = others[0]
        if op == "measurable_in":
            pairs = (
                zip(flattened(x), flattened(first[labels.index(it)]), strict=True)
                for x, it in zip(first, labels, strict=True)
            )
            return fold("and", *(_same(*pair) for both in pairs for pair in both))
        inside = [k for k, label in enumerate(labels) if label is labels[outcome]]
        chances = [self.layout.probabilities[k] for k in inside]

        def mean(*entries: Term) -> Term:
            means = [make("expectation", x) if x.random else x for x in entries]
            weighted = fold("add", *map(partial(fold, "mul"), chances, means))
            return fold("div", weighted, fold("add", *chances)) if len(set(means)) > 1 else means[0]

        return entrywise(mean, *(first[k] for k in inside))

    def _outcomes(self, term: Term) -> range:
        discrete = any(variable.sort.law in ("random", "measurable") for variable in term.free)
        return range(self.layout.shape.outcomes if discrete else 1)

    def _over_outcomes(self, op: str, values: list[Any]) -> Any:
        if op == "integrable":
            return TRUE
        if op == "surely":
            return fold("and", *(make(op, x) if x.random else x for x in values))
        if op == "gaussian":
            pairs = (
                pair for value in values for pair in zip(*map(flattened, (value, values[0])), strict=True)
            )
            return fold("and", *(fold("eq", a, b) for a, b in pairs if not a.random and not b.random))

        def mean(*entries: Term) -> Term:
            means = [make(op, x) if x.random else x for x in entries]
            weighted = map(partial(fold, "mul"), self.layout.probabilities, means)
            return fold("add", *weighted) if len(set(means)) > 1 else means[0]

        return entrywise(mean, *values)

    def _matmul(self, left: Any, right: Any) -> Any:
        if isinstance(left[0], list):
            return [self._matmul(row, right) for row in left]
        if isinstance(right[0], list):
            return [self._matmul(left, column) for column in transpose(right)]
        self._spend(len(left))
        return fold("add", *map(partial(fold, "mul"), left, right))

    def _range(self, low: Term, high: Term) -> Iterator[Term]:
        if low.op != "number" or high.op != "number":
            raise TooManyCells
        self._spend(max(0, int(high.value - low.value)))
        return map(number, range(int(low.value), int(high.value) + 1))

    def _binder(self, term: Term, bound: dict[Term, Any], outcome: int) -> Any:
        op, rest = term.op, [self._ground(arg, bound, outcome) for arg in term.args[1:]]

        def body(*values: Any) -> Any:
            return self._ground(term.args[0], bound | dict(zip(term.bound, values, strict=True)), outcome)

        if op == "lambda":
            return body
        if op == "forall" and self.layout.shape.bend and (x := term.bound[0]).sort.kind in ("real", "vector"):
            entries = self.layout.size(*x.shape) if x.shape else 1
            return convex.for_all(
                term, entries, lambda part, at: self._ground(part, bound | {x: at}, outcome)
            )
        if op == "derivative":
            # Repeated derivatives by one variable keep one name, so that they are evaluated in one pass.
            repeated = "#by" in rest[0].name and term.args[1] is term.bound[0]
            x = rest[0] if repeated else var(f"{term.bound[0].name}#by{self.steps}")
            return entrywise(lambda entry: make(op, entry, rest[0], bound=(x,)), body(x))
        if op == "array":
            rows, columns = (list(self._range(number(1), size)) for size in (rest[0], rest[-1]))
            if not rows or not columns:
                raise TooManyCells
            return [[body(i, j) for j in columns] if rest[1:] else body(i) for i in rows]
        if op == "iterate":
            state = rest[0]
            for k in self._range(*rest[1:]):
                state = body(k, state)
            return state
        parts = [body(k) for k in (self._range(*rest) if rest else self._samples(term))]
        if op in ("forall", "exists"):
            return fold("and" if op == "forall" else "or", *parts)
        if op in FINITE_EXTREMA:
            return fold("Max" if op == "maximum" else "Min", *parts, parts[0]) if parts else UNDEFINED
        zero: Any = number(int(op == "product"))
        for size in reversed(term.shape):
            zero = [zero] * self.layout.size(size)
        return entrywise(partial(fold, "add" if op == "sum" else "mul"), zero, *parts)

    def _samples(self, quantifier: Term) -> list[Term]:
        """Stand-ins for all numbers: where tables have been read, next to there, and far away."""
        x = quantifier.bound[0]
        if not x.sort.is_scalar:
            raise TooManyCells
        tables = [t for name in variables(quantifier) for t in flattened(self.layout.values.get(name))]
        keys = [key[0] for table in tables if isinstance(table, CellTable) for key in table.entries]
        keys = [key for key in keys if isinstance(key, Term) and (key.is_integer or not x.is_integer)]
        if self.layout.shape.bend and keys and all(key.op == "number" for key in keys):
            # An unbroken run, from which `orbits` can go on.
            self._runs = self._runs or (min(key.value for key in keys), max(key.value for key in keys))
            return list(self._range(number(self._runs[0]), number(max(self._runs[1], self._runs[0] + 1))))
        near = [fold("add", key, step) for key in keys for step in (-1, 1)] if x.is_integer else []
        return list(dict.fromkeys([*keys, *near, number(FAR)]))[-40:]


def _has_its_law(term: Term) -> bool:
    return all(x.sort.law in GIVEN_LAWS for x in term.free if x.random)


def _same(left: Term, right: Term) -> Term:
    if left.random or right.random:
        return FALSE
    if left.sort.kind == "truth":
        return fold("or", fold("and", left, right), fold("not", fold("or", left, right)))
    return fold("eq", left, right)


def _counted(term: Term) -> Term:
    """A closed integer such as ceiling(log(9)) as a plain number, since it may be a size or a limit."""
    if term.free or not term.args or not term.is_integer:
        return term
    try:
        value = refined(lambda: Evaluator(Point({})).value(term))
    except (Undecided, Undefined):
        return term
    return number(int(value.p)) if isinstance(value, fmpq) and value.height_bits() < 64 else term


def _entry(array: Any, indices: list[Term]) -> Any:
    for index in indices:
        if index.op != "number":
            raise TooManyCells
        if not 1 <= index.value <= len(array):
            return UNDEFINED
        array = array[int(index.value) - 1]
    return array
