"""Counterexamples by performance estimation: the worst Gram matrix, made into vectors and actual functions.

Like any search it only proposes points, and `core.refutation` accepts them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from proofs_check.budget import Budget
from proofs_check.core.refutation import Refutation, refute
from proofs_check.core.sequent import Rejected, Sequent, opened
from proofs_check.core.structure.gram import Form, margin
from proofs_check.errors import InputError
from proofs_check.floating import Floats
from proofs_check.provers.convex import functions, inequalities
from proofs_check.provers.convex.context import Context, Provers
from proofs_check.provers.convex.hypotheses import MAX_STEPS, offset, parts_of
from proofs_check.provers.convex.program import Table, solved
from proofs_check.provers.convex.ratios import exactly
from proofs_check.provers.convex.samples import simple_samples
from proofs_check.provers.convex.strategy import is_convex_goal, prove
from proofs_check.terms import build
from proofs_check.terms.binding import expand, instance, substitute
from proofs_check.terms.point import Envelope, Hull, Point, Value
from proofs_check.terms.point import Table as Entries
from proofs_check.terms.tree import Term

_LENGTHS = (1, 2, 3, 5)
_PARAMETER_POINTS = 8
_SECONDS_A_POINT = 2.0
_LARGEST = 1e4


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
            floats = np.array(parameters, dtype=float).reshape(-1, 1)
            for found in _solutions(Table(self.forms, floats), self.equal):
                with suppress(ZeroDivisionError):
                    yield _Reading(self, parameters, found, size).values()
            yield None


def _solutions(table: Table, equal: Floats) -> Iterator[dict[Term, list[Fraction]]]:
    """Values of the atoms: the very worst case, in case it is simple, and then one with room to spare."""
    matrices, scalars = table.matrices[0], table.entries[0][table.unknowns]
    if not (np.isfinite(matrices).all() and np.isfinite(table.entries).all() and len(matrices)):
        return
    vectors = _independent(matrices.reshape(len(matrices), -1).T)
    unknowns = _independent(scalars.T)
    i, j = np.tril_indices(len(vectors))
    weights = np.where(i == j, 1, np.sqrt(2))
    # The variables are a slack, the unknowns, and the triangle of the Gram matrix.
    parts = [table.entries[0][0], 0 * table.entries[0][0], *scalars[unknowns]]
    small, large, *others = np.array([*parts, *(matrices[vectors][:, vectors][i, j] * weights[:, None])]).T
    unit, rows = np.eye(len(small)), np.array(others).reshape(-1, len(small))
    rows /= abs(rows).max(axis=1, keepdims=True)
    triangle, homogeneous = unit[len(parts) :], not table.entries[0][0].any()
    trace, zero = triangle[i == j].sum(axis=0), [*rows[equal]]
    bounded = [
        _LARGEST * unit[0] - trace,
        *(_LARGEST * unit[0] + sign * x for x in unit[1 : len(parts)] for sign in (1, -1)),
    ]
    if homogeneous:
        scale = large / (abs(large).max() or 1)
        bounded += [unit[0] - scale, unit[0] + scale] * bool(scale.any()) or [unit[0] - trace]

    def best(cost: Floats, *positive: Floats) -> Floats | None:
        found = solved(
            cost[1:],
            np.array(zero).reshape(-1, len(unit)),
            np.array([*bounded, *positive]),
            triangle,
            len(vectors),
        )
        return None if found is None else np.append(1, found)

    def gram_of(x: Floats) -> Floats:
        gram = np.zeros((len(vectors), len(vectors)))
        gram[i, j] = gram[j, i] = x[len(parts) :] / weights
        return gram

    def atoms(x: Floats, least: float, denominator: int) -> dict[Term, list[Fraction]]:
        sizes, axes = np.linalg.eigh(gram_of(x))
        factor = (axes * np.sqrt(abs(sizes)))[:, sizes >= least * sizes.max()]
        factor = np.linalg.qr(factor.T)[1].T
        length = abs(factor).max() if homogeneous and factor.any() else 1.0
        numbers = [[x[2 + k] / length**2] for k in range(len(unknowns))]
        keys = [*(table.vectors[k] for k in vectors), *(table.keys[table.unknowns[k]][0] for k in unknowns)]
        found = (
            [Fraction(y).limit_denominator(denominator) for y in row] for row in (*factor / length, *numbers)
        )
        return dict(zip(keys, found, strict=True))

    violation = (small - large) / (abs(small - large).max() or 1)
    worst = best(-violation, *rows[~equal])
    if (
        worst is None
        or violation @ worst < -1e-6
        or small @ worst < 1e-5 * abs(small).max() > violation @ worst
    ):
        return
    yield from (atoms(worst, 1e-3, denominator) for denominator in (30, 300, 3000))
    slackened = [*(rows[~equal] - unit[1]), violation - unit[1]]
    if (roomy := best(-unit[1], *slackened, unit[0] - unit[1])) is None or roomy[1] < 1e-9:
        return
    # A small trace, weighted by the last solution's inverse, makes for few dimensions.
    flat: Floats | None = roomy
    for _ in range(3):
        if flat is not None:
            gram = gram_of(flat)
            inverse = np.linalg.inv(gram + 1e-2 * np.trace(gram) * np.eye(len(gram)))
            flat = best(
                (inverse[i, j] * weights / abs(inverse).max()) @ triangle,
                *slackened,
                unit[1] - roomy[1] / 2 * unit[0],
            )
    yield from () if flat is None else (atoms(flat, 1e-6, 10**digits) for digits in (1, 2, 3, 5))
    yield atoms(roomy, 1e-12, 10**9)


class _Reading:
    """The variables' values, from those of the parameters and the atoms."""

    def __init__(
        self, problem: _Estimation, parameters: list[Fraction], atoms: dict[Term, list[Fraction]], size: Term
    ) -> None:
        self.problem, self.parameters, self.atoms, self.size = problem, parameters, atoms, size
        self.rank = max((len(value) for atom, value in atoms.items() if atom.shape), default=1)
        self.rank = int(size.value) if size.op == "number" else self.rank

    def of(self, term: Term) -> Floats:
        form: Form = self.problem.context.gram.of(term)
        parts = (exactly(c, self.parameters) * self._product(atoms) for atoms, c in form.items())
        return sum(parts, self._padded([]) if term.shape else Fraction(0))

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
                found[x] = Entries(rows, rows[-1][1] if rows else build.ZERO)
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
        if (it := sampled.get(self._name(term))) is None or not it.curvatures:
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


def _written(value: Floats) -> Value:
    return tuple(map(_written, value)) if isinstance(value, np.ndarray) else build.number(value)
