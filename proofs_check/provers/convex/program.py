"""The semidefinite program: multipliers that leave of a goal only squares and a constant. It uses floats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from proofs_check.core.structure.gram import Form
from proofs_check.floating import Floats
from proofs_check.provers.convex.ratios import evaluated
from proofs_check.terms.tree import Term

_TOLERANCE = 4e-7
_LIMITS = (30, 1e4)
_STRICT = 1e-4


@cache
def _nothing(size: int) -> Any:
    from scipy.sparse import csc_matrix

    return csc_matrix((size, size))


def solved(cost: Floats, zero: Floats, positive: Floats, triangle: Floats, size: int) -> Floats | None:
    """The x of least cost at which each affine function, a row (constant, coefficients), lies in its cone."""
    import clarabel
    from scipy.sparse import csc_matrix

    rows = np.vstack([zero, positive, triangle])
    cones = [clarabel.ZeroConeT(len(zero)), clarabel.NonnegativeConeT(len(positive))]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 80, 1
    settings.chordal_decomposition_enable = False
    solution: Any = clarabel.DefaultSolver(
        _nothing(len(cost)),
        cost,
        csc_matrix(-rows[:, 1:]),
        rows[:, 0].copy(),
        cones + [clarabel.PSDTriangleConeT(size)] * (size > 0),
        settings,
    ).solve()
    found = np.array(solution.x)
    return None if "Infeasible" in str(solution.status) or not np.isfinite(found).all() else found


class MonomialTable:
    """Forms at each of some points: `entries[point, key, form]`. The constant's key is first."""

    def __init__(self, forms: Sequence[Form], values: Floats) -> None:
        self.keys = list(dict.fromkeys([(), *(atoms for form in forms for atoms in form)]))
        self.vectors: list[Term] = list(dict.fromkeys(u for atoms in self.keys if atoms[1:] for u in atoms))
        places, known = {atoms: k for k, atoms in enumerate(self.keys)}, dict[str, Floats]()
        self.entries = np.zeros((values.shape[1], len(self.keys), len(forms)))
        for column, form in enumerate(forms):
            for atoms, coefficient in form.items():
                if (text := coefficient.key) not in known:
                    known[text] = evaluated(coefficient, values)
                self.entries[:, places[atoms], column] = known[text]
        self.unknowns = [k for k, atoms in enumerate(self.keys) if len(atoms) == 1]
        #: `matrices[point, i, j, form]` is symmetric in i and j.
        self.matrices = np.zeros((values.shape[1], len(self.vectors), len(self.vectors), len(forms)))
        for k, atoms in enumerate(self.keys):
            for i, j in (ends := [*map(self.vectors.index, atoms)], ends[::-1]) if atoms[1:] else ():
                self.matrices[:, i, j] += self.entries[:, k] / 2


@dataclass(frozen=True)
class GramProgram:
    """The table's first form is the goal's margin. The others are not negative if `signed`, or else are 0."""

    table: MonomialTable
    signed: Sequence[bool]
    strict: bool

    def multipliers(
        self, point: int, used: Sequence[int], equations: Sequence[Floats] = (), costs: Floats | None = None
    ) -> Floats | None:
        """One for each form in `used`. An equation has a coefficient for each form; the goal's is constant.

        Without `costs` they lie inside the set of all solutions, so what vanishes for them does for all.
        """
        table, columns, count = self.table, [0, *used], len(used)
        entries = table.entries[point][:, columns]
        if not np.isfinite(entries).all():
            return None
        scale = abs(entries).max(axis=0)
        scale = np.where(scale > 0, scale, 1) * [1, *[-1] * count]
        entries, matrices = entries / scale, table.matrices[point][:, :, columns] / scale
        present = abs(matrices).sum(axis=(1, 2)) > 0
        matrices = matrices[present][:, present]
        extra = [row[columns] / abs(scale) for row in equations]
        zero = np.array([*entries[table.unknowns], *(row / (abs(row).max() or 1) for row in extra)])
        zero = zero.reshape(-1, count + 1)
        zero = zero[abs(zero).sum(axis=1) > 0]
        # The last variable is a shortfall, which is allowed so that there is an interior.
        unit, one = np.eye(count + 2), np.eye(count + 2)[0]
        free = np.array([not self.signed[form] for form in used]).reshape(-1, 1)
        constant = np.append(entries[0], 1) - _STRICT * self.strict * one
        i, j = np.tril_indices(len(matrices))
        triangle = np.column_stack([matrices[i, j] * np.where(i == j, 1, np.sqrt(2))[:, None], i == j])
        cost = np.append(np.zeros(count) if costs is None else costs * 1e-5, 1.0)
        zero = np.column_stack([zero, np.zeros(len(zero))])
        # Large multipliers cost accuracy, so they are allowed only if small ones will not do.
        for limit in _LIMITS if costs is None else _LIMITS[-1:]:
            positive = np.vstack(
                [unit[1:-1] + free * limit * one, limit * one - unit[1:-1], unit[-1], constant]
            )
            found = solved(cost, zero, positive, triangle, len(matrices))
            if found is not None and (
                costs is not None or _meets(np.append(1, found[:-1]), zero, matrices, constant)
            ):
                return found[:-1] * scale[0] / abs(scale[1:])
            if found is not None and abs(found[:-1]).max(initial=0) < 0.9 * limit:
                break
        return None

    def residual(self, point: int, used: Sequence[int], multipliers: Floats) -> Floats:
        return self.table.matrices[point][:, :, [0, *used]] @ np.append(1, -multipliers)


def _meets(x: Floats, zero: Floats, matrices: Floats, constant: Floats) -> bool:
    least = min([constant[:-1] @ x, *np.linalg.eigvalsh(matrices @ x), *-abs(zero[:, :-1] @ x)])
    return bool(least > -_TOLERANCE)
