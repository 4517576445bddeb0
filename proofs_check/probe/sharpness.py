"""How far one constant of a true claim can move."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.claims.edits import nearby
from proofs_check.claims.sites import Site, constant_at, literal
from proofs_check.probe.screening import Screen
from proofs_check.results import Status
from proofs_check.running.examine import examine

_REFINEMENTS = 6
_PROOFS = 4


@dataclass(frozen=True)
class Reach:
    """In one direction: the furthest value at which the claim is proved, and the nearest where it fails."""

    proved: Fraction | None
    fails: Fraction | None


def reach(claim: Claim, cited: Sequence[Claim], site: Site, direction: int, budget: Budget) -> Reach:
    """`direction` is 1 for larger values and -1 for smaller ones."""
    start, screen = constant_at(site) or Fraction(0), Screen(claim, cited, budget)
    whole = site.is_exponent and start.denominator == 1
    passed, failed = [start], None

    def try_value(value: Fraction) -> None:
        nonlocal failed
        statement = site.holding(literal(value))
        if statement is None or budget.spent:
            return
        if screen.fails(next(screen.sequents([statement]))):
            failed = value
        else:
            passed.append(value)

    for value in _outward(site, start, direction, whole=whole):
        if failed is None:
            try_value(value)
    for _ in range(0 if whole else _REFINEMENTS):
        if failed is not None:
            try_value(simplest_between(*sorted((passed[-1], failed))))
    # Surviving a glance shows little, so each end is examined in full, stepping back until one is proved.
    for _ in range(_PROOFS):
        statement = site.holding(literal(passed[-1]))
        if len(passed) == 1 or statement is None:
            break
        status = examine(replace(claim, statement=statement), cited, budget.share(0.5)).status
        if status == Status.PROVED:
            return Reach(passed[-1], failed)
        failed = passed[-1] if status.is_defect else failed
        del passed[-1 if status.is_defect else (len(passed) + 1) // 2 :]
    return Reach(None, failed)


def _outward(site: Site, start: Fraction, direction: int, *, whole: bool) -> Iterator[Fraction]:
    values = {*nearby(site), Fraction(0)}
    ahead = (value for value in values if (value - start) * direction > 0)
    yield from sorted((v for v in ahead if v.denominator == 1 or not whole), key=lambda v: abs(v - start))


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator strictly between the two, by continued fractions.

    >>> simplest_between(Fraction(1, 3), Fraction(1, 2))
    Fraction(2, 5)
    """
    whole = floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))
