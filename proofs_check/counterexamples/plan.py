"""An order in which to choose the cells, so that each constraint can be solved for the last cell in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from proofs_check.counterexamples.folding import filled, fold, in_order, is_opaque, minus
from proofs_check.counterexamples.solving import Coefficients, as_polynomial, roots
from proofs_check.operators import RELATIONS
from proofs_check.terms.build import TRUE, conjuncts, fits
from proofs_check.terms.tree import Term

_FEW_CELLS = 16
_MAX_BOUNDARIES = 10
# In nodes: a formula always worth solving, a value worth substituting, and all that one plan may solve.
_SMALL, _SUBSTITUTED, _ALLOWANCE = 25, 80, 6_000


@dataclass(frozen=True)
class CellChoice:
    """How to choose a cell, once the earlier ones have values."""

    cell: Term
    #: The hypotheses that this cell can put right.
    required: Term
    #: A part of the target that it may be able to reach.
    wanted: Term | None
    #: Values at which one of those changes its truth.
    boundaries: tuple[Term, ...]
    #: Values at which some part of the target vanishes.
    landmarks: tuple[Term, ...] = ()
    #: A polynomial in the cell that must or should vanish, and that no formula solves.
    polynomial: Coefficients | None = None
    determined: bool = False


@lru_cache(maxsize=1 << 12)
def _difference(relation: Term) -> Term:
    return minus(*relation.args)


@lru_cache(maxsize=1 << 12)
def _size(formula: Term) -> int:
    return len(in_order([formula]))


@lru_cache(maxsize=1 << 12)
def _is_rational(value: Term) -> bool:
    return not any(node.op in ("sqrt", "pow", "log") for node in in_order([value]))


class CellPlan:
    """`required` is what the hypotheses ask, with some choices between alternatives already made."""

    def __init__(
        self,
        cells: Iterable[Term],
        hypotheses: Iterable[Term],
        target: Term,
        random: Random,
        *,
        early: Collection[Term] = (),
        varied: bool = False,
        solving: bool = True,
    ) -> None:
        self.target, self._random, self._varied, self._early = target, random, varied, early
        self._open = list(dict.fromkeys(part for formula in hypotheses for part in self._decided(formula)))
        self._left, self._allowance = list(cells), _ALLOWANCE
        self._wanted = list(target.args) if target.op == "or" else [target]
        self.required = list(self._open)
        self.steps: list[CellChoice] = []
        if not solving:
            self.steps, self._left = [CellChoice(cell, TRUE, None, ()) for cell in reversed(self._left)], []
        while self._left:
            self._take(self._by_equation() or self._by_inequalities())
        self.steps.reverse()
        self.cells = [step.cell for step in self.steps]

    def _decided(self, formula: Term) -> list[Term]:
        """Commits to one of any alternatives that hold an equation; most often the last, a conclusion."""
        if formula.op == "and":
            return [part for arg in formula.args for part in self._decided(arg)]
        if formula.op == "or" and any(part.op == "eq" for arg in formula.args for part in conjuncts(arg)):
            keep_last = not self._varied or self._random.random() < 0.6
            return self._decided(formula.args[-1] if keep_last else self._random.choice(formula.args))
        return [formula]

    def _affordable(self, relation: Term) -> bool:
        """Large systems are solved only in part; the rest is left to the search."""
        size = _size(relation)
        self._allowance -= size
        return size <= _SMALL or self._allowance > 0

    def _boundaries(self, formula: Term, cell: Term) -> list[Term]:
        if formula.op in RELATIONS:
            defines = cell in formula.args and any(cell not in side.free for side in formula.args)
            return list(roots(_difference(formula), cell)) if defines or self._affordable(formula) else []
        parts = formula.args if formula.op in ("and", "or") else ()
        mentioning = [part for part in parts if cell in part.free][:_MAX_BOUNDARIES]
        return [root for part in mentioning for root in self._boundaries(part, cell)]

    def _polynomial(self, formula: Term, cell: Term) -> Coefficients | None:
        if formula.op not in RELATIONS or not self._affordable(formula):
            return None
        found = as_polynomial(_difference(formula), cell)
        return found[1] if found and found[0] is cell and len(found[1]) > 3 else None

    def _ease(self, formula: Term, cell: Term) -> int:
        """How well the formula can be solved for the cell; 0 if not at all."""
        found = self._boundaries(formula, cell)
        if not found:
            return int(formula.op == "eq" and self._polynomial(formula, cell) is not None)
        plain = cell in formula.args or all(map(_is_rational, found))
        return 2 + (len(found) == 1) + plain + (cell in formula.args)

    def _jitter(self) -> float:
        return self._random.random() * 2.5 if self._varied else 0.0

    def _by_equation(self) -> Term | None:
        equations = [formula for formula in self._open if formula.op == "eq"]
        uses = Counter(cell for equation in equations for cell in equation.free)
        options = []
        for equation in reversed(equations):
            cells = [cell for cell in reversed(self._left) if cell in equation.free]
            cells = sorted(cells, key=lambda cell: (uses[cell] > 1, cell not in equation.args))[:6]
            options += [
                (ease - 4 * cell.is_integer - 3 * (uses[cell] > 1) + self._jitter(), equation, cell)
                for cell in cells
                if (ease := self._ease(equation, cell))
            ]
            if len(options) > 12 or any(score >= 5 for score, _, _ in options):
                break
        if not options:
            return None
        _, equation, cell = max(options, key=lambda option: option[0])
        solutions = self._boundaries(equation, cell)
        if solutions and (len(solutions) == 1 or uses[cell] > 1):
            value = solutions[0] if len(solutions) == 1 else self._random.choice(solutions)
            small = _size(value) <= _SUBSTITUTED and self._allowance > 0
            if small and len(self._left) <= 4 * _FEW_CELLS and fits(value, cell.sort):
                # The other constraints on this cell become constraints on those that determine it.
                for formulas in (self._open, self._wanted):
                    formulas[:] = [
                        f if f is equation or cell not in f.free else filled(f, {cell: value})
                        for f in formulas
                    ]
                self._open[self._open.index(equation)] = (
                    fold("eq", cell, value) if solutions[1:] else equation
                )
        return cell

    def _by_inequalities(self) -> Term:
        if len(self._left) > _FEW_CELLS:
            return self._left[-1]

        def score(cell: Term) -> float:
            eases = [self._ease(formula, cell) for formula in self._open if cell in formula.free]
            reaches = any(self._boundaries(part, cell) for part in self._wanted[:4] if cell in part.free)
            shared = sum(cell in formula.args and len(formula.free) > 1 for formula in self._open)
            # A real number can meet narrow bounds that no integer lies between.
            return (
                -4 * eases.count(0)
                - 1.5 * cell.is_integer
                + reaches
                + min(shared, 1)
                - 9 * (cell in self._early)
                + self._jitter()
            )

        return max(reversed(self._left), key=score)

    def _take(self, cell: Term) -> None:
        self._left.remove(cell)
        mine = [formula for formula in self._open if cell in formula.free]
        wanted = [formula for formula in self._wanted if cell in formula.free]
        self._open = [formula for formula in self._open if cell not in formula.free]
        self._wanted = [formula for formula in self._wanted if cell not in formula.free]
        solved = {formula: found for formula in mine if (found := self._boundaries(formula, cell))}
        equations = [formula for formula in mine if formula.op == "eq"]
        determined = next((solved[formula] for formula in equations if formula in solved), None)
        if determined:
            required = fold("and", *(f for f in mine if f in solved))
            self.steps.append(CellChoice(cell, required, None, tuple(determined), determined=True))
            return
        self._random.shuffle(wanted)
        reachable = {formula: found for formula in wanted[:4] if (found := self._boundaries(formula, cell))}
        boundaries = dict.fromkeys(
            root for found in (*solved.values(), *reachable.values()) for root in found
        )
        unsolved = [*equations, *(f for f in wanted[:4] if f not in reachable and f.op in ("eq", "le", "ge"))]
        polynomial = next((p for formula in unsolved if (p := self._polynomial(formula, cell))), None)
        checked = [f for f in mine if f in solved or not any(map(is_opaque, in_order([f])))]
        self.steps.append(
            CellChoice(
                cell,
                fold("and", *checked) if boundaries or polynomial else TRUE,
                fold("or", *reachable) if reachable else unsolved[-1] if polynomial else None,
                tuple(boundaries)[:_MAX_BOUNDARIES],
                self._landmarks(cell, wanted),
                polynomial,
            )
        )

    def _landmarks(self, cell: Term, wanted: list[Term]) -> tuple[Term, ...]:
        if not self._varied or len(self._left) > _FEW_CELLS:
            return ()
        sums = [node for node in in_order(wanted[:2]) if node.op == "add" and cell in node.free]
        chosen = filter(self._affordable, self._random.sample(sums, min(3, len(sums))))
        return tuple(root for node in chosen for root in roots(node, cell))[:4]
