"""Counterexamples by performance estimation: the worst Gram matrix, made into vectors and actual functions.

Like any search it only proposes points, and `core.refutation` accepts them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from proofs_check.budget import Budget
from proofs_check.core.refutation import Refutation, refute
from proofs_check.core.sequent import Rejected, Sequent, opened
from proofs_check.core.structure.gram import Form, margin
from proofs_check.errors import InputError
from proofs_check.floating import Floats
from proofs_check.provers.convex import functions, inequalities
from proofs_check.provers.convex.context import Context, Provers
from proofs_check.provers.convex.hypotheses import MAX_STEPS, offset, parts_of
from proofs_check.provers.convex.program import MonomialTable, solved
from proofs_check.provers.convex.ratios import exactly
from proofs_check.provers.convex.samples import simple_samples
from proofs_check.provers.convex.strategy import is_convex_goal, prove
from proofs_check.terms import build
from proofs_check.terms.binding import expand, instance, substitute
from proofs_check.terms.point import Envelope, Hull, Point, Table, Value
from proofs_check.terms.tree import Term

_LENGTHS = (1, 2, 3, 5)
_PARAMETER_POINTS = 8
_SECONDS_A_POINT = 2.0
_LARGEST = 300


def worst_cases(sequent: Sequent) -> Iterator[Refutation | None]:
    """One attempt after another."""
    sequent = opened(sequent)
    if not is_convex_goal(sequent) or any(x.random for x in sequent.variables):
        return
    spaces = (sort for x in sequent.variables for sort in (x.sort, x.sort.result, *x.sort.arguments) if sort)
    sizes = {size for sort in spaces for size in sort.shape}
    counts = [x for x in sequent.variables if x.is_integer and x not in sizes]
    for length in _LENGTHS if counts and len(sizes) == 1 else (1,) * (len(sizes) == 1):
        fixed = dict.fromkeys(counts, build.number(length))
        with suppress(Rejected, InputError):
            problem = _Estimation(sequent.mapped(lambda f: _unrolled(substitute(expand(f), fixed))))  # noqa: B023
            for values in problem.points(*sizes):
                found = values and refute(
                    sequent, Point({**values, **fixed}), budget=Budget(_SECONDS_A_POINT)
                )
                yield found or None
        yield None


def _unrolled(term: Term) -> Term:
    if term.op in ("sum", "forall") and term.args[1:]:
        low, high = (offset(end, build.ZERO) for end in term.args[1:])
        if low is not None and high is not None and 0 <= high - low < MAX_STEPS:
            parts = [_unrolled(instance(term, build.number(k))) for k in range(int(low), int(high) + 1)]
            return build.add(*parts) if term.op == "sum" else build.conjunction(*parts)
    return build.rebuild(term, map(_unrolled, term.args))


def _independent(columns: Floats) -> list[int]:
    """The earliest columns that span the others. What the others stand for can be taken to be 0."""
    kept: list[int] = []
    for k in range(columns.shape[1]):
        kept += [k] * bool(np.linalg.matrix_rank(columns[:, [*kept, k]], tol=1e-9) > len(kept))
    return kept


class _Estimation:
    def __init__(self, sequent: Sequent) -> None:
        while sequent.goal.op == "implies":
            sequent = sequent.assuming(sequent.goal.args[0]).proving(sequent.goal.args[1])
        self.sequent, goal = sequent, sequent.goal
        self.context = context = Context(Provers(Budget(_SECONDS_A_POINT), prove, lambda *_: None), sequent)
        self.sampled = inequalities.with_functions(context, inequalities.with_equations(context))
        smooth = [it for it in self.sampled if it.smoothness]
        rows = [*inequalities.stated(context), *functions.angles(context), *functions.interpolations(smooth)]
        rows += (row for row in functions.tangents(self.sampled) if row.fact == "lipschitz_slope")
        rows += functions.tangents([it for it in self.sampled if not it.smoothness])
        margin(goal)
        small, large = goal.args[:: 1 if goal.op in ("le", "lt") else -1]
        if small.op == "sqrt":
            small, large = build.power(small, 2), build.power(large, 2)
        known = [(context.gram.of(margin(row.formula)), row.formula.op == "eq") for row in rows]
        self.forms = [*map(context.gram.of, (small, large)), *(form for form, _ in known if any(form))]
        self.equal = np.array([equal for form, equal in known if any(form)], dtype=bool)

    def points(self, size: Term) -> Iterator[dict[Term, Value] | None]:
        for parameters in simple_samples(self.context.gram, self.context.hypotheses)[:_PARAMETER_POINTS]:
            table = MonomialTable(self.forms, np.array(parameters, dtype=float).reshape(-1, 1))
            usable = table.vectors and np.isfinite(table.entries).all()
            for found in _GramProgram(table, self.equal).solutions() if usable else ():
                with suppress(ZeroDivisionError):
                    yield _Reading(self, parameters, found, size).values()
            yield None


class _GramProgram:
    """Its variables are 1, a slack, the unknowns and the Gram matrix. The goal's sides come first."""

    def __init__(self, table: MonomialTable, equal: Floats) -> None:
        matrices, scalars, constants = (
            table.matrices[0],
            table.entries[0][table.unknowns],
            table.entries[0][0],
        )
        vectors, unknowns = _independent(matrices.reshape(len(matrices), -1).T), _independent(scalars.T)
        self.vectors = [table.vectors[k] for k in vectors]
        self.unknowns = [table.keys[table.unknowns[k]][0] for k in unknowns]
        self.i, self.j = i, j = np.tril_indices(len(vectors))
        self.weights, self.homogeneous = np.where(i == j, 1, np.sqrt(2)), not constants.any()
        products = matrices[vectors][:, vectors][i, j] * self.weights[:, None]
        small, large, *others = np.array([constants, 0 * constants, *scalars[unknowns], *products]).T
        rows = np.array([row / (abs(row).max() or 1) for row in (small - large, large, *others)])
        unit = np.eye(len(small))
        (self.one, self.slack, *numbers), self.triangle = np.split(unit, [2 + len(unknowns)])
        self.violation, self.zero, self.positive = rows[0], rows[2:][equal], rows[2:][~equal]
        self.trace = self.triangle[i == j].sum(axis=0)
        sizes = [
            self.trace / _LARGEST,
            *(sign * x / _LARGEST for x in (self.slack, *numbers) for sign in (1, -1)),
        ]
        if self.homogeneous:
            sizes += [rows[1], -rows[1]] if rows[1].any() else [self.trace]
        self.bounded = self.one - np.array(sizes)

    def _best(self, gain: Floats, *positive: Floats) -> Floats | None:
        found = solved(
            -gain[1:], self.zero, np.vstack([self.bounded, *positive]), self.triangle, len(self.vectors)
        )
        return None if found is None else np.append(1, found)

    def _gram(self, x: Floats) -> Floats:
        gram = np.zeros((len(self.vectors),) * 2)
        gram[self.i, self.j] = gram[self.j, self.i] = self.triangle @ x / self.weights
        return gram

    def _atoms(self, x: Floats, least: float, denominator: int) -> dict[Term, list[Fraction]]:
        sizes, axes = np.linalg.eigh(self._gram(x))
        factor = np.linalg.qr((axes * np.sqrt(abs(sizes)))[:, sizes >= least * sizes.max()].T)[1].T
        length = abs(factor).max() if self.homogeneous and factor.any() else 1.0
        rows = (*factor / length, *x[2 : 2 + len(self.unknowns), None] / length**2)
        rounded = ([Fraction(y).limit_denominator(denominator) for y in row] for row in rows)
        return dict(zip((*self.vectors, *self.unknowns), rounded, strict=True))

    def solutions(self) -> Iterator[dict[Term, list[Fraction]]]:
        """Values of the atoms: the very worst case, which may be simple, and then ones with room to spare."""
        worst = self._best(self.violation - 1e-7 * self.trace, self.positive)
        if worst is None or self.violation @ worst < -1e-6 or self.trace @ worst < 1e-4:
            return
        yield from (self._atoms(worst, 1e-3, denominator) for denominator in (30, 300, 3000))
        slackened = (self.positive - self.slack, self.violation - self.slack, self.one - self.slack)
        if (roomy := self._best(self.slack, *slackened)) is None or (room := self.slack @ roomy) < 1e-9:
            return
        # A small trace, weighted by the last solution's inverse, makes for few dimensions.
        for turn in range(3):
            gram = self._gram(roomy)
            inverse = np.linalg.inv(turn * gram + 1e-2 * np.trace(gram) * np.eye(len(gram)))
            gain = -(inverse[self.i, self.j] * self.weights / abs(inverse).max()) @ self.triangle
            flatter = self._best(gain, *slackened, self.slack - room / 2 * self.one)
            roomy = roomy if flatter is None else flatter
        yield from (self._atoms(roomy, 1e-8, 10**digits) for digits in (1, 2, 3, 5))


class _Reading:
    """The variables' values, from those of the parameters and the atoms."""

    def __init__(
        self, problem: _Estimation, parameters: list[Fraction], atoms: dict[Term, list[Fraction]], size: Term
    ) -> None:
        self.problem, self.parameters, self.atoms, self.size = problem, parameters, atoms, size
        self.rank = max((len(value) for atom, value in atoms.items() if atom.shape), default=1)
        self.rank = int(size.value) if size.op == "number" else self.rank
        self._meet([form for form, equal in zip(problem.forms[2:], problem.equal, strict=True) if equal])

    def _meet(self, equations: list[Form]) -> None:
        """Rounding has broken them, so the last atom of each is moved as little as will mend it."""
        places = {atom: place for place, atom in enumerate(self.atoms)}
        lasts = [max(places.get(atom, -1) for atoms in form for atom in atoms) for form in equations]
        for atom, place in places.items():
            if not (own := [form for form, last in zip(equations, lasts, strict=True) if last == place]):
                continue
            start, errors = self.atoms[atom], np.array(list(map(self._sum, own)))
            slopes = []
            for step in np.eye(len(start), dtype=int).tolist():
                self.atoms[atom] = [x + k for x, k in zip(start, step, strict=True)]
                slopes.append(np.array(list(map(self._sum, own))) - errors)
            self.atoms[atom] = list(
                np.array(start) - np.array(slopes) @ _solution(np.array(slopes).T @ np.array(slopes), errors)
            )

    def _sum(self, form: Form, zero: Floats = Fraction(0)) -> Floats:
        return sum((exactly(c, self.parameters) * self._product(atoms) for atoms, c in form.items()), zero)

    def of(self, term: Term) -> Floats:
        return self._sum(self.problem.context.gram.of(term), self._padded([]) if term.shape else Fraction(0))

    def _padded(self, entries: list[Fraction]) -> Floats:
        return np.array([*entries, *[Fraction(0)] * self.rank][: self.rank], dtype=object)

    def _product(self, atoms: tuple[Term, ...]) -> Floats:
        values: list[Floats] = [
            self._padded(self.atoms.get(x, [])) if x.shape else self.atoms.get(x, [0])[0] for x in atoms
        ]
        return values[0] @ values[1] if atoms[1:] else values[0] if atoms else 1

    def values(self) -> dict[Term, Value]:
        sampled = {self._name(it.function): it for it in self.problem.sampled}
        found: dict[Term, Value] = {self.size: build.number(self.rank)} if self.size.op == "var" else {}
        for x in self.problem.sequent.variables:
            if x.sort.kind == "sequence":
                taken = (t for t in parts_of(self.problem.context) if t.op == "index" and t.args[0] is x)
                places = {k: t for t in taken if (k := offset(t.args[1], build.ZERO)) is not None}
                rows = tuple(((build.number(k),), self._value(t, sampled)) for k, t in sorted(places.items()))
                found[x] = Table(rows, rows[-1][1] if rows else build.ZERO)
            elif x not in found:
                found[x] = self._value(x, sampled)
        return found

    def _name(self, function: Term) -> object:
        return self.problem.context.gram.structure(function)

    def _value(self, term: Term, sampled: dict[object, functions.Sampled]) -> Value:
        if term.sort.kind == "set":
            inside = (x for region, x in functions.members(self.problem.context) if region is term)
            return Hull(
                tuple(dict.fromkeys(_written(self.of(x)) for x in inside)) or (_written(self._padded([])),)
            )
        if term.sort.kind != "function":
            return _written(self.of(term))
        it = sampled.get(self._name(term))
        if it is None or not it.curvatures or not build.space_of(term).shape:
            raise Rejected("nothing says which kind of function it is to be")
        curvature = max(map(self.of, it.curvatures))
        room = min((self.of(bound) - curvature for bound in it.smoothness), default=0)
        smoothing, planes = 1 / room if room else Fraction(0), {}
        for point, slope in ((point, slope) for point, slopes in it.slopes.items() for slope in slopes):
            x = self.of(point)
            g = self.of(slope) - curvature * x
            height = self.of(build.make("apply", it.function, point)) - curvature * (x @ x) / 2
            planes[_written(g)] = _written(height - g @ x + smoothing * (g @ g) / 2)
        flat = {_written(self._padded([])): build.ZERO}
        return Envelope(_written(curvature), _written(smoothing), tuple((planes or flat).items()))


def _solution(matrix: Floats, right: Floats) -> Floats:
    rows = [[fmpq(*x.as_integer_ratio()) for x in row] for row in (*matrix, right)]
    found = fmpq_mat(rows[:-1]).solve(fmpq_mat(rows[-1:]).transpose())
    return np.array([Fraction(int(x.p), int(x.q)) for x in found.entries()])


def _written(value: Floats) -> Value:
    return tuple(map(_written, value)) if isinstance(value, np.ndarray) else build.number(value)
