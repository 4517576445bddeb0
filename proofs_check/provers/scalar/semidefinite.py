"""A small interior-point solver for semidefinite feasibility, and exact rounding of its answer."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from proofs_check.budget import Budget
from proofs_check.floating import Floats


def _longest_step(blocks: list[Floats], moves: list[Floats]) -> float:
    least = 0.0
    for block, move in zip(blocks, moves, strict=True):
        root = np.linalg.inv(np.linalg.cholesky(block))
        least = min(least, np.linalg.eigvalsh(root @ move @ root.T)[0])
    return min(1.0, -0.9 / least) if least < 0 else 1.0


def central_solution(constraints: list[Floats], target: Floats, budget: Budget) -> list[Floats] | None:
    """Positive semidefinite X_b with sum_b <constraints[b][i], X_b> = target[i], of the greatest possible
    rank.

    This follows the central path with the HKM direction, from an infeasible start.
    """
    flat = [block.reshape(len(target), -1) for block in constraints]
    primal = [10 * np.eye(block.shape[1]) for block in constraints]
    dual = [np.eye(block.shape[1]) for block in constraints]
    multipliers = np.zeros(len(target))
    size, best, best_miss = sum(map(len, primal)), None, 1e-6

    def applied(blocks: list[Floats]) -> Floats:
        return sum(a @ x.ravel() for a, x in zip(flat, blocks, strict=True))

    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        for _ in range(70):
            miss = np.abs(target - applied(primal)).max()
            if miss < best_miss:
                best, best_miss = primal, miss
            if miss < 1e-13 or budget.spent or target @ multipliers > 1e4:
                break
            centre = 0.25 * sum(np.vdot(x, z) for x, z in zip(primal, dual, strict=True)) / size
            inverses = [np.linalg.inv(z) for z in dual]
            slack = [-np.tensordot(multipliers, a, 1) - z for a, z in zip(constraints, dual, strict=True)]
            schur = sum(
                f @ (x @ a @ w).reshape(len(target), -1).T
                for f, a, x, w in zip(flat, constraints, primal, inverses, strict=True)
            )
            aims = [centre * w - x @ r @ w for x, r, w in zip(primal, slack, inverses, strict=True)]
            change = np.linalg.solve(schur, target - applied(aims))
            dual_moves = [r - np.tensordot(change, a, 1) for r, a in zip(slack, constraints, strict=True)]
            moves = [centre * w - x - x @ d @ w for x, d, w in zip(primal, dual_moves, inverses, strict=True)]
            moves = [(move + move.T) / 2 for move in moves]
            step, dual_step = _longest_step(primal, moves), _longest_step(dual, dual_moves)
            primal = [x + step * move for x, move in zip(primal, moves, strict=True)]
            dual = [z + dual_step * move for z, move in zip(dual, dual_moves, strict=True)]
            multipliers = multipliers + dual_step * change
    return best


def rational_range(block: Floats) -> list[list[Fraction]] | None:
    """Rows of simple fractions that span the range of a singular block; None if it is regular."""
    values, vectors = np.linalg.eigh(block)
    rows = vectors[:, values > 2e-4].T.copy()
    if len(rows) == len(block):
        return None
    for k in range(len(rows)):
        row, column = np.unravel_index(np.abs(rows[k:]).argmax(), rows[k:].shape)
        rows[[k, k + row]] = rows[[k + row, k]]
        rows[k] /= rows[k, column]
        rows -= np.outer(np.where(np.arange(len(rows)) == k, 0, rows[:, column]), rows[k])
    return [[_simple_fraction(entry) for entry in row] for row in rows]


def _simple_fraction(value: float) -> Fraction:
    candidates = (Fraction(value).limit_denominator(limit) for limit in (1, 4, 12, 40, 200))
    return next((c for c in candidates if abs(c - value) < 2e-3), Fraction(value).limit_denominator(1000))


def exact_solution(system: list[list[fmpq]], guess: list[float], denominator: int) -> list[fmpq] | None:
    """A solution of an augmented linear system whose free coordinates are the rounded guess."""
    reduced, rank = fmpq_mat(system).rref()
    values = [fmpq(round(entry * denominator), denominator) for entry in guess]
    rows = reduced.tolist()[:rank]
    for row in rows:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == len(values):
            return None
        values[pivot] = row[-1] - sum(
            (row[k] * values[k] for k in range(pivot + 1, len(values)) if row[k]), fmpq(0)
        )
    return values


def squares_of(gram: list[list[fmpq]]) -> list[tuple[fmpq, list[fmpq]]] | None:
    """Weights and vectors with gram = sum w v v^T and w > 0, by elimination; None if it is not
    semidefinite.
    """
    found = []
    for k in range(len(gram)):
        weight = gram[k][k]
        if weight < 0 or (not weight and any(gram[k])):
            return None
        if weight:
            vector = [entry / weight for entry in gram[k]]
            gram = [
                [entry - weight * a * b for entry, b in zip(row, vector, strict=True)] if a else row
                for row, a in zip(gram, vector, strict=True)
            ]
            found.append((weight, vector))
    return found
