"""Sums of squares: p = s_0 + sum g_k s_k modulo the equations, found numerically and then made exact."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, combinations_with_replacement
from operator import mul as times

import numpy as np
from flint import fmpq

from proofs_check.budget import Budget
from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.provers.scalar.polynomials import PolynomialGoal, by_certificate
from proofs_check.provers.scalar.proved import Proved
from proofs_check.provers.scalar.reading import fraction, scaled
from proofs_check.provers.scalar.semidefinite import (
    central_solution,
    exact_solution,
    rational_range,
    squares_of,
)
from proofs_check.provers.scalar.task import Task
from proofs_check.terms.build import add, ge, power

_MAX_BASIS = 45
_MAX_ENTRIES = 1500

#: The constraints that multiply a sum of squares, and the polynomials that the squares are made of.
Block = tuple[tuple[FlintPolynomial, ...], list[FlintPolynomial]]


def _is_homogeneous(polynomial: FlintPolynomial) -> bool:
    return len({sum(powers) for powers in polynomial.monoms()}) == 1


def _monomials(goal: PolynomialGoal, degrees: range) -> list[FlintPolynomial]:
    ring = goal.polynomial.context()
    return [
        reduce(times, chosen, ring.constant(1))
        for d in degrees
        for chosen in combinations_with_replacement(ring.gens(), d)
    ]


def _within_newton_polytope(basis: list[FlintPolynomial], target: FlintPolynomial) -> list[FlintPolynomial]:
    """Drops each monomial whose square is neither in the target nor a product of two others."""
    present = set(target.monoms())
    while True:
        mixed = {(a * b).monomial(0) for a, b in combinations(basis, 2)}
        kept = [m for m in basis if (m * m).monomial(0) in present or (m * m).monomial(0) in mixed]
        if len(kept) == len(basis):
            return kept
        basis = kept


def _layouts(goal: PolynomialGoal) -> Iterator[list[Block]]:
    """Ever larger shapes for the certificate."""
    target, constraints = goal.polynomial, [p for p, _ in goal.constraints][:7]
    homogeneous = all(map(_is_homogeneous, (target, *constraints, *goal.equations)))
    degree = target.total_degree()
    shapes = [(0, degree), (1, degree), (3, degree)] if constraints else [(0, degree)]
    for most, top in (*shapes, *([] if homogeneous else [(2, degree + 1), (2, degree + 2)])):
        blocks = []
        for chosen in (group for size in range(most + 1) for group in combinations(constraints, size)):
            room = top - sum(p.total_degree() for p in chosen)
            if room < 0 or (homogeneous and room % 2) or (room + 2) ** min(len(goal.atoms), 3) > 10**4:
                continue
            basis = _monomials(goal, range(room // 2 if homogeneous else 0, room // 2 + 1))
            if len(basis) > 300:
                return
            if not most and not goal.equations:
                basis = _within_newton_polytope(basis, target)
            basis = [
                m
                for m in basis
                if all(
                    m % equation == m
                    for equation in goal.equations
                    if equation.total_degree() == sum(equation.monomial(0))
                )
            ]
            blocks += [(chosen, basis)] if basis else []
        sizes = [len(basis) for _, basis in blocks]
        if blocks and max(sizes) <= _MAX_BASIS and sum(n * (n + 1) // 2 for n in sizes) <= _MAX_ENTRIES:
            yield blocks


def _remainder(goal: PolynomialGoal, polynomial: FlintPolynomial) -> FlintPolynomial:
    return reduce(lambda rest, equation: rest % equation, goal.equations * 2, polynomial)


def _decompose(
    goal: PolynomialGoal, blocks: list[Block], budget: Budget
) -> list[tuple[fmpq, tuple[FlintPolynomial, ...], FlintPolynomial]] | None:
    """Weights, constraints and roots of the squares.

    While the solution is singular, the bases shrink to its range.
    """
    scale = max(map(abs, goal.polynomial.coeffs()))
    for _ in range(4):
        entries = [
            (b, i, j) for b, (_, basis) in enumerate(blocks) for i in range(len(basis)) for j in range(i + 1)
        ]
        columns = [
            reduce(times, blocks[b][0], blocks[b][1][i] * blocks[b][1][j] * (1 + (i != j)))
            for b, i, j in entries
        ]
        rows: dict[tuple[int, ...], list[fmpq]] = {}
        for k, column in enumerate((*columns, goal.polynomial / scale)):
            for powers, coefficient in _remainder(goal, column).terms():
                rows.setdefault(powers, [fmpq(0)] * (len(columns) + 1))[k] = coefficient
        if not entries or not rows or len(rows) > 500 or budget.spent:
            return None
        system = list(rows.values())
        solution = _solved(
            np.array([[float(e) if e else 0.0 for e in row] for row in system]), blocks, entries, budget
        )
        if solution is None:
            return None
        ranges = [rational_range(block) for block in solution]
        guess = [solution[b][i, j] for b, i, j in entries]
        for denominator in (12, 10**4, 10**9) if not any(r is not None for r in ranges) else (12,):
            values = exact_solution(system, guess, denominator)
            if values and (found := _squares(blocks, dict(zip(entries, values, strict=True)))) is not None:
                return [(weight * scale, chosen, root) for weight, chosen, root in found]
        if all(spanning is None for spanning in ranges):
            return None
        blocks = [
            (
                chosen,
                basis
                if spanning is None
                else [_combined([fmpq(*c.as_integer_ratio()) for c in row], basis) for row in spanning],
            )
            for (chosen, basis), spanning in zip(blocks, ranges, strict=True)
            if spanning != []
        ]
    return None


def _solved(
    system: np.ndarray, blocks: list[Block], entries: list[tuple[int, int, int]], budget: Budget
) -> list[np.ndarray] | None:
    left, values, right = np.linalg.svd(system[:, :-1], full_matrices=False)
    rank = int(np.sum(values > 1e-9 * values[0]))
    projected = left[:, :rank].T @ system[:, -1]
    if not rank or np.abs(left[:, :rank] @ projected - system[:, -1]).max() > 1e-8:
        return None
    constraints = [np.zeros((rank, len(basis), len(basis))) for _, basis in blocks]
    for k, (b, i, j) in enumerate(entries):
        constraints[b][:, i, j] = constraints[b][:, j, i] = right[:rank, k] / (1 + (i != j))
    return central_solution(constraints, projected / values[:rank], budget)


def _combined(coefficients: list[fmpq], basis: list[FlintPolynomial]) -> FlintPolynomial:
    return sum((c * p for c, p in zip(coefficients, basis, strict=True)), basis[0] * 0)


def _squares(
    blocks: list[Block], values: dict[tuple[int, int, int], fmpq]
) -> list[tuple[fmpq, tuple[FlintPolynomial, ...], FlintPolynomial]] | None:
    found = []
    for b, (chosen, basis) in enumerate(blocks):
        squares = squares_of(
            [[values[b, max(i, j), min(i, j)] for j in range(len(basis))] for i in range(len(basis))]
        )
        if squares is None:
            return None
        found += [(weight, chosen, _combined(vector, basis)) for weight, vector in squares]
    return found


def by_squares(task: Task, goal: PolynomialGoal) -> Proved | None:
    margin = min(map(abs, goal.polynomial.coeffs())) / 1024 if task.is_strict else fmpq(0)
    lowered = PolynomialGoal(goal.atoms, goal.polynomial - margin, goal.constraints, goal.equations)
    for blocks in _layouts(lowered):
        squares = _decompose(lowered, blocks, task.budget)
        if squares is None:
            continue
        rest = lowered.polynomial - sum(
            (reduce(times, chosen, w * root**2) for w, chosen, root in squares), 0
        )
        for equation in goal.equations * 2:
            quotient, rest = divmod(rest, equation)
            goal = goal.less(quotient, equation) if quotient else goal
        terms = [
            scaled(fraction(w), *map(goal.term, chosen), power(goal.term(root), 2))
            for w, chosen, root in squares
        ]
        signs = dict.fromkeys(ge(goal.term(p), 0) for _, chosen, _ in squares for p in chosen)
        return by_certificate(task, goal, add(*terms, *filter(None, [fraction(margin)])), list(signs))
    return None
