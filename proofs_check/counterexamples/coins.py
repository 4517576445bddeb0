"""Finite spaces made of coin tosses, on which variables are independent and a filtration learns by steps.

An outcome's bits are the tosses. A variable that is to be independent sees the parities of some masks.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import prod

from proofs_check.core.sequent import Sequent
from proofs_check.terms.binding import expand
from proofs_check.terms.build import ZERO, number
from proofs_check.terms.point import Outcomes, Table
from proofs_check.terms.tree import GIVEN_LAWS, Term, is_filtration, subterms, variables

MAX_COINS = 4


@dataclass(frozen=True)
class Coins:
    count: int
    #: The variables that get coins of their own, and those of them whose entries have one law.
    apart: tuple[Term, ...]
    copied: frozenset[Term]
    #: When a filtration sees the first coin.
    start: int = 1
    #: The coins that each variable or entry gets.
    width: int = 1
    backwards: bool = False
    #: When the coins run out, the next variable sees a parity, and so is independent only pair by pair.
    parities: bool = False
    #: Every sequence starts with the first coin, so that they depend on each other.
    shared: bool = False
    #: The turns that are passed over, whose coins only a filtration sees by themselves.
    skipped: int = 0

    def masks(self, turn: int) -> tuple[int, ...]:
        """For the variable or entry whose turn this is."""
        turn += self.skipped
        own = range(turn * self.width, min((turn + 1) * self.width, self.count))
        if own or not self.parities:
            return tuple(1 << (self.count - 1 - k if self.backwards else k) for k in own)
        return tuple([mask for mask in range(1 << self.count) if mask & (mask - 1)][turn - self.count :][:1])

    def known(self, outcome: int, time: Term) -> Term:
        """What a filtration has seen."""
        seen = max(0, min(self.count, int(time.value) - self.start + 1))
        return number(outcome % (1 << seen))

    def filtration(self) -> Outcomes:
        def tosses(outcome: int) -> Table:
            rows = (((number(self.start + k),), number(outcome >> k & 1)) for k in range(self.count))
            return Table(tuple(rows), ZERO)

        return Outcomes(tuple(map(tosses, range(1 << self.count))))

    def is_independent(self, columns: Sequence[Sequence[Hashable]], uneven: bool) -> bool:
        """Whether it holds for any values of the cells; a column has a quantity's formula at each outcome."""
        odds = [1 + uneven * (2 if self.copied else k + 2) for k in range(self.count)]
        whole = prod(x + 1 for x in odds)
        laws: list[dict[Hashable, Fraction]] = [defaultdict(Fraction) for _ in range(len(columns) + 1)]
        for outcome, row in enumerate(zip(*columns, strict=True)):
            for law, value in zip(laws, (row, *row), strict=True):
                law[value] += Fraction(prod(x for k, x in enumerate(odds) if outcome >> k & 1), whole)
        joint, *margins = laws
        return all(
            joint[row] == prod(law[x] for law, x in zip(margins, row, strict=True))
            for row in product(*margins)
        )


def coins_for(sequent: Sequent) -> Coins | None:
    """None if any finite space will do."""
    stated = [it for it in subterms(*map(expand, sequent.hypotheses)) if it.op in ("independent", "iid")]
    asked = any(it.op in ("independent", "iid") for it in subterms(sequent.goal))
    if not (stated or asked or any(map(is_filtration, sequent.variables))):
        return None

    def own(*claims: Term) -> list[Term]:
        found = (x for claim in claims for arg in claim.args for x in variables(arg))
        return [x for x in found if x.random and x.sort.law not in GIVEN_LAWS and not is_filtration(x)]

    return Coins(
        2, tuple(dict.fromkeys(own(*stated))), frozenset(own(*(it for it in stated if it.op == "iid")))
    )


def variants(coins: Coins, length: int, level: int, *, timed: bool) -> Iterator[Coins]:
    """Spaces for sequences of about this length. `timed` says that there is a filtration."""
    turns = sum(max(length, 1) if x.sort.result else 1 for x in coins.apart)
    count = max(1 if turns and not timed else 2, min(max(turns, length * timed), MAX_COINS))
    plain = replace(coins, count=count)
    yield plain
    if timed and not turns and length > 1:
        yield replace(coins, count=1)
    if timed and turns == 2:
        yield replace(coins, parities=True, skipped=1)
    if turns > 2 and not coins.copied:
        yield replace(coins, parities=True)
    if sum(x.sort.kind == "sequence" for x in coins.apart) > 1:
        yield replace(plain, shared=True)
    if level and 0 < turns <= 2:
        yield replace(plain, count=2 * turns, width=2)
    if timed and (level or coins.apart):
        yield replace(plain, start=(2, 0, length + 1)[level % 3], backwards=level > 2)
