"""Independence and the like, by comparing the probabilities of the events that a table of values makes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from mpmath import mp

from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, Inexact, inexact
from proofs_check.crosscheck.mpmath.arrays import leaves
from proofs_check.crosscheck.mpmath.moments import MomentExpansion

_SLOPES = [sign * Fraction(4) ** k for k in range(-4, 4) for sign in (1, -1)]


@dataclass(frozen=True)
class FiniteSpace:
    chances: Sequence[Any]
    same: Callable[[Any, Any], bool]

    def events(self, values: Sequence[Any]) -> set[frozenset[int]]:
        """Where a quantity has each of its values."""
        rows = [[Fraction(x) if isinstance(x, bool) else x for x in leaves(value)] for value in values]
        if any(isinstance(x, MomentExpansion) or callable(x) for row in rows for x in row):
            raise CannotTell
        return {frozenset(k for k, other in enumerate(rows) if self.same(row, other)) for row in rows}

    def chance(self, event: frozenset[int]) -> Any:
        return sum((self.chances[k] for k in event), Fraction(0))

    def independent(self, quantities: Sequence[Sequence[Any]]) -> bool:
        """Each is independent of all those before it together."""
        past = {frozenset(range(len(self.chances)))}
        for values in quantities:
            pairs = [(a, b) for b in self.events(values) for a in past]
            if not all(self.same(self.chance(a & b), self.chance(a) * self.chance(b)) for a, b in pairs):
                return False
            past = {a & b for a, b in pairs}
        return True

    def alike(self, first: Sequence[Any], second: Sequence[Any]) -> bool:
        count = len(first)
        return all(
            self.same(*(self.chance(frozenset(k % count for k in event if k // count == j)) for j in (0, 1)))
            for event in self.events([*first, *second])
        )

    def determined(self, values: Sequence[Any], given: Sequence[Any]) -> bool:
        events = self.events(values)
        return all(any(cell <= event for event in events) for cell in self.events(given))

    def excesses(self, values: Sequence[Any], proxy: Any) -> list[Any]:
        """By how much the generating function passes a Gaussian's, at some places and in its first terms."""
        self.events(values)
        pairs = list(zip(self.chances, values, strict=True))
        mean, square = sum(p * x for p, x in pairs), sum(p * x * x for p, x in pairs)

        def excess(s: Fraction) -> Inexact:
            terms = (inexact(p).value * mp.exp(inexact(x * s).value) for p, x in pairs)
            return Inexact(mp.log(mp.fsum(terms)) - inexact(proxy * s * s / 2).value, mp.sqrt(mp.eps))

        return [mean, -mean, square - proxy, *map(excess, _SLOPES)]
