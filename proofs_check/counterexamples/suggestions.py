"""Exact values worth trying: small ones, the claim's own constants, and every scale."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from random import Random

from flint import ctx, fmpq

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.counterexamples.exact import fraction, rounded
from proofs_check.counterexamples.folding import bits, fold
from proofs_check.operators import trigonometric
from proofs_check.terms.binding import expand
from proofs_check.terms.build import PI, make, number, var
from proofs_check.terms.point import Point
from proofs_check.terms.tree import INTEGER, Term, subterms

_SMALL = [
    Fraction(text) for text in ("0", "1", "1", "-1", "2", "1/2", "-1/2", "-2", "3", "1/3", "1/4", "4", "3/2")
]
_SMALL += [Fraction(text) for text in ("1/10", "3/4", "5", "10", "-3", "9/10", "-10")]
_CENTRES = (Fraction(0), Fraction(1), Fraction(1, 2))
_EXPONENTS = (2, 3, 4, 6, 9, 12, 16, 20, 30, 45, 70, 120, 400)
_OF_ANGLES = {it.name for it in trigonometric.OPERATORS}
_T = var("t", INTEGER)
#: Sequences that are extreme for many inequalities, as terms in t.
PATTERNS = (
    number(1),
    fold("div", 1, fold("sqrt", _T)),
    fold("div", 1, _T),
    _T,
    fold("pow", -1, _T),
    fold("pow", Fraction(1, 2), _T),
    fold("sqrt", _T),
    fold("pow", 2, _T),
    fold("pow", _T, 2),
)


def sequence(scale: Term, pattern: Term) -> Term:
    return make("lambda", fold("mul", scale, pattern), bound=(_T,))


class Suggestions:
    def __init__(self, formulas: Iterable[Term], random: Random) -> None:
        self._random = random
        nodes = list(subterms(*map(expand, formulas)))
        closed = [node for node in nodes if not node.free and node.sort.is_scalar and node.depth < 8][:40]
        if any(node.op in _OF_ANGLES for node in nodes):
            closed += [fold("mul", Fraction(k, 4), PI) for k in (1, 2, 4, 6, 8)]
        self.constants: dict[Term, Fraction] = {}
        evaluator = Evaluator(Point({}), Budget(0.1))
        for node in closed:
            try:
                with ctx.workprec(256):
                    found = evaluator.value(node)
                    value = fraction(found)
            except (Undecided, Undefined):
                continue
            if value and bits(value) < 8_000:
                self.constants[number(value) if isinstance(found, fmpq) else node] = value

    def for_cells(self, cells: Iterable[Term], turn: int) -> dict[Term, Term]:
        """Successive turns go through the manners of drawing."""
        manner = (self.small, self.moderate, self.any, None, self.any, self.small, self.any)[turn % 7]
        if manner:
            return {cell: manner(cell) for cell in cells}
        # A wrong constant shows just beside the point at which the right one is tight.
        random = self._random
        centre, step = random.choice(_CENTRES), Fraction(1, 10 ** random.choice([2, 4, 6, 12, 30]))
        return {
            cell: self.small(cell)
            if cell.is_integer or random.random() < 0.15
            else number(centre + step * random.choice([0, 1, -1, 2]))
            for cell in cells
        }

    def small(self, cell: Term, reach: int = len(_SMALL)) -> Term:
        return self._fitted(cell, self._random.choice(_SMALL[:reach]))

    def moderate(self, cell: Term) -> Term:
        random = self._random
        if cell.is_integer:
            return number(random.randint(-2, random.choice([4, 12, 60])))
        return number(Fraction(random.randint(-20, 60), random.choice([7, 10, 20, 61])))

    def any(self, cell: Term) -> Term:
        random, kind = self._random, self._random.random()
        if kind < 0.4:
            return self.small(cell) if kind < 0.25 else self.moderate(cell)
        scale = Fraction(10) ** random.choice(_EXPONENTS[: random.choice([4, len(_EXPONENTS)])])
        sign = random.choice([1, 1, -1])
        if kind < 0.7 or not self.constants:
            return self._fitted(
                cell, sign * (scale if cell.is_integer or random.random() < 0.5 else 1 / scale)
            )
        term, c = random.choice(list(self.constants.items()))
        if kind < 0.8 and not cell.is_integer:
            return term if sign > 0 else fold("neg", term)
        near = [c + 1, c - 1, c, -c, 1 / c, c / 2, 2 * c, c * c, c * (1 + sign / scale), 1 + sign * c]
        return self._fitted(
            cell, rounded(random.choice(near), 60) if term.op != "number" else random.choice(near)
        )

    @staticmethod
    def _fitted(cell: Term, value: Fraction) -> Term:
        return number(-(-value // 1) if cell.is_integer else value)
