"""Polynomial inequalities by successive difference substitution.

The domain is covered by cones, each spanned by linear forms that are non-negative on it. A cone is settled
when the polynomial, written in those forms, has no negative coefficient. Otherwise it is cut in two where
two forms agree.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from proofs_check.core.scalar.linear import combination, linear_form
from proofs_check.core.scalar.ranges import is_finite
from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.provers.scalar.polynomials import PolynomialGoal, by_certificate
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import fraction, linear_term, raised, scaled
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.build import ONE, add, ge, gt, neg, sub
from proofs_check.terms.tree import Term

_MAX_CONES = 400
_MAX_DEPTH = 24


@dataclass(frozen=True)
class Cone:
    forms: tuple[Term, ...]
    #: Which forms are known not to vanish.
    positive: tuple[bool, ...]
    #: The goal, then the constraints, each homogeneous in the forms.
    polynomials: tuple[FlintPolynomial, ...]

    def part(self, larger: int, smaller: int, *, strictly: bool) -> Cone:
        variables = list(self.polynomials[0].context().gens())
        variables[larger] += variables[smaller]
        forms, positive = list(self.forms), list(self.positive)
        forms[larger] = linear_term(linear_form(sub(forms[larger], forms[smaller])))
        positive[larger] = strictly
        return Cone(tuple(forms), tuple(positive), tuple(p.compose(*variables) for p in self.polynomials))

    def has_sign(self, polynomial: FlintPolynomial, *, strictly: bool) -> bool:
        if any(coefficient < 0 for coefficient in polynomial.coeffs()):
            return False
        return not strictly or any(
            all(known or not n for known, n in zip(self.positive, powers, strict=True))
            for powers in polynomial.monoms()
        )

    def written(self, polynomial: FlintPolynomial) -> Term:
        def monomial(powers: tuple[int, ...]) -> Iterator[Term]:
            return (
                raised(form, int(n))
                for form, n in zip(self.forms, powers, strict=True)
                if n and form is not ONE
            )

        return add(*(scaled(fraction(c), *monomial(powers)) for powers, c in polynomial.terms()))


@dataclass(frozen=True)
class Cut:
    condition: Term
    sides: tuple[Cut | Settled, Cut | Settled]


@dataclass(frozen=True)
class Settled:
    cone: Cone
    #: 0 if the goal holds here, else the number of the constraint that fails.
    by: int


class _Cover:
    def __init__(self, task: Task, goal: PolynomialGoal) -> None:
        self.task, self.goal, self.cones = task, goal, 0

    def of(
        self, cone: Cone, depth: int = 0, last_cut: dict[tuple[int, int], int] | None = None
    ) -> Cut | Settled | None:
        self.cones += 1
        if cone.has_sign(cone.polynomials[0], strictly=self.task.is_strict):
            return Settled(cone, 0)
        for k, (_, strict) in enumerate(self.goal.constraints, 1):
            if cone.has_sign(-cone.polynomials[k], strictly=not strict):
                return Settled(cone, k)
        if depth > _MAX_DEPTH or self.cones > _MAX_CONES or self.task.budget.spent:
            return None
        last_cut = last_cut or {}
        options = []
        for i, j in _pairs(cone):
            parts = cone.part(i, j, strictly=False), cone.part(j, i, strictly=True)
            # The pair that helps most, but none is left waiting for ever.
            options.append(
                (sum(map(_badness, parts)) * 0.8 ** (depth - last_cut.get((i, j), 0)), (i, j), parts)
            )
        if not options:
            return None
        _, (i, j), parts = min(options, key=lambda option: option[0])
        first = self.of(parts[0], depth + 1, {**last_cut, (i, j): depth})
        second = first and self.of(parts[1], depth + 1, {**last_cut, (i, j): depth})
        return Cut(ge(cone.forms[i], cone.forms[j]), (first, second)) if first and second else None


def _pairs(cone: Cone) -> list[tuple[int, int]]:
    """Where the cone may be cut. The boundary of the domain comes first."""
    for constraint in cone.polynomials[1:]:
        if (
            constraint.total_degree() == 1
            and min(constraint.coeffs()) < 0 < max(constraint.coeffs())
            and len(constraint) == 2
        ):
            i, j = (powers.index(1) for powers in constraint.monoms())
            if sum(constraint.coeffs()) == 0:
                return [(i, j)]
    used = [k for k in range(len(cone.forms)) if cone.polynomials[0].degrees()[k] > 0]
    return list(combinations(used, 2))


def _badness(cone: Cone) -> float:
    coefficients = cone.polynomials[0].coeffs()
    negative = -sum(c for c in coefficients if c < 0)
    if not negative or any(all(c <= 0 for c in p.coeffs()) for p in cone.polynomials[1:]):
        return 0
    return float(negative / sum(map(abs, coefficients))) + 0.02


def _cone(goal: PolynomialGoal, chosen: tuple[tuple[Term, bool], ...]) -> Cone | None:
    """The goal in these forms, if they are a basis of the affine functions."""
    size = len(goal.atoms) + 1
    rows = []
    for form, _ in chosen:
        parts, constant = linear_form(form)
        rows.append(
            [
                fmpq(*Fraction(c).as_integer_ratio())
                for c in (*(parts.get(x, 0) for x in goal.atoms), constant)
            ]
        )
    matrix = fmpq_mat(rows)
    if not matrix.det():
        return None
    ring, inverse = fmpq_mpoly_ctx.get(("y", size), "lex"), matrix.inv()
    # Unless 1 is a non-negative combination of the forms, the cone reaches beyond the domain.
    if any(inverse[size - 1, j] < 0 for j in range(size)):
        return None
    images = [sum((inverse[i, j] * ring.gen(j) for j in range(size)), ring.constant(0)) for i in range(size)]

    def homogeneous(polynomial: FlintPolynomial) -> FlintPolynomial:
        degree = polynomial.total_degree()
        return ring.from_dict(
            {(*powers, degree - sum(powers)): c for powers, c in polynomial.terms()}
        ).compose(*images)

    forms, positive = zip(*chosen, strict=True)
    return Cone(
        forms, positive, tuple(map(homogeneous, (goal.polynomial, *(p for p, _ in goal.constraints))))
    )


def _bounding_forms(task: Task, goal: PolynomialGoal) -> list[tuple[Term, bool]]:
    """Affine functions known to be non-negative, those that tie several unknowns first."""
    found = {}
    for polynomial, strict in goal.constraints:
        if polynomial.total_degree() == 1 and sum(map(bool, polynomial.degrees())) > 1:
            found[goal.term(polynomial)] = strict
    for sign in (1, -1):
        for x in goal.atoms:
            end, excluded = task.ranges.of(x).low if sign > 0 else task.ranges.of(x).high
            if is_finite(end) and end.denominator < 10**6:
                found[linear_term(combination((sign, ({x: Fraction(1)}, -end))))] = excluded
    return [*found.items(), (ONE, True)]


def _replayed(task: Task, goal: PolynomialGoal, tree: Cut | Settled) -> Proved | None:
    if isinstance(tree, Cut):
        return task.by_cases(
            tree.condition, *(partial(_replayed, goal=goal, tree=side) for side in tree.sides)
        )
    cone = tree.cone
    signs = [
        (gt if known else ge)(form, 0)
        for form, known in zip(cone.forms, cone.positive, strict=True)
        if form is not ONE
    ]
    if tree.by == 0:
        return by_certificate(task, goal, cone.written(cone.polynomials[0]), signs)
    polynomial, strict = goal.constraints[tree.by - 1]
    stated = goal.term(polynomial)
    denied = task.on(task.sequent.proving((ge if strict else gt)(neg(stated), 0)))
    holds = task.prove((gt if strict else ge)(stated, 0), quick=True)
    return task.combining(
        by_certificate(denied, replace(goal, multiples=()), cone.written(-cone.polynomials[tree.by]), signs),
        holds,
    )


def by_cones(task: Task, goal: PolynomialGoal) -> Proved | None:
    forms = _bounding_forms(task, goal)
    bounded = {x for form, _ in forms for x in linear_form(form)[0]}
    signless = [x for x in goal.atoms if x not in bounded]
    size = len(goal.atoms) + 1 - len(signless)
    if len(signless) > 3 or len(goal.atoms) > 6:
        return None
    bases = islice(combinations(forms, size), 200)
    tried = 0
    for chosen in sorted(bases, key=lambda chosen: -sum(len(linear_form(form)[0]) for form, _ in chosen)):
        orthants = [
            tuple((neg(x), True) if flip else (x, False) for x, flip in zip(signless, flips, strict=True))
            for flips in product((False, True), repeat=len(signless))
        ]
        cones = [cone for orthant in orthants if (cone := _cone(goal, (*chosen, *orthant)))]
        if not cones:
            continue
        cover, trees = _Cover(task.on(task.sequent, 0.35), goal), []
        for cone in cones:
            if not (tree := cover.of(cone)):
                break
            trees.append(tree)
        else:
            for x in reversed(signless):
                trees = [Cut(ge(x, 0), (trees[k], trees[k + 1])) for k in range(0, len(trees), 2)]
            return _replayed(task, goal, trees[0])
        tried += 1
        if tried == 2:
            break
    return None
