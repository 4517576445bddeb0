"""Edits that are worked out from how far a claim's sides are apart, where a list would never hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

import numpy as np

from proofs_check.claims.edits import Edit, with_constant, with_factor, with_term
from proofs_check.claims.sites import Site, constant_at, literal, sites
from proofs_check.floating import Floats
from proofs_check.probe.oddities import length
from proofs_check.probe.samples import Margins
from proofs_check.terms import build
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term, variables

#: A formula at each of the claim's points.
Reader = Callable[[Term], Margins | None]
_MAX_CONSTANTS, _MAX_PARTS, _MAX_LENGTH, _MAX_POINTS = 8, 12, 7, 40
_PRODUCTS = ("mul", "div", "neg", "pow", "sqrt")


def fitted_edits(statement: Term, scope: Scope, read: Reader) -> Iterator[Edit]:
    """Only guesses: each is screened and proved as any other edit is."""
    if statement.op not in ("eq", "le", "ge") or statement.args[0].shape or not (written := read(statement)):
        return
    places = [site for site in sites(statement, scope) if site.parent and site.term.sort.is_scalar]
    numbers = [site for site in places if constant_at(site) and not (site.counts or site.is_exponent)]
    for site in numbers[:_MAX_CONSTANTS]:
        yield from _tight(site, written, read, is_equation=statement.op == "eq")
    if statement.op == "eq":
        yield from _missing(statement, places, written, read)


def _lead(reading: Margins) -> Floats:
    return reading.rows[1] - reading.rows[0]


def _tight(site: Site, written: Margins, read: Reader, *, is_equation: bool) -> Iterator[Edit]:
    """The value at which the sides just meet, if they are affine in this number or in its reciprocal."""
    value = constant_at(site) or Fraction(0)
    formula = site.holding(literal(2 * value))
    if not (doubled := formula and read(formula)):
        return
    steps = (_lead(written) / (_lead(written) - _lead(doubled)))[written.fails & written.is_sure]
    if not (steps := steps[np.isfinite(steps)]).size:
        return
    step = np.median(steps) if is_equation else steps[np.abs(steps).argmax()]
    for ratio in (1 + step, 1 / (1 - step / 2)):
        wanted = float(value) * ratio
        found = _fraction(wanted, 1000, 1e-8) if is_equation else _fraction(wanted, 4, 0.01)
        if found and ratio > 0:
            yield with_constant(site, found, 5.0 + (found.denominator > value.denominator))


def _fraction(value: float, denominator: int, tolerance: float) -> Fraction | None:
    if not 1e-4 < abs(value) < 1e4:
        return None
    found = Fraction(value).limit_denominator(denominator)
    return found if abs(found - value) <= tolerance * abs(value) else None


def _missing(statement: Term, places: list[Site], written: Margins, read: Reader) -> Iterator[Edit]:
    """The difference of the sides, or what a summand must be multiplied by, if that is a short product."""
    points = np.flatnonzero(written.fails & written.is_sure)[:_MAX_POINTS]

    def measured(terms: list[Term]) -> dict[Term, Floats]:
        readings = ((term, read(build.eq(term, 0))) for term in dict.fromkeys(terms))
        return {term: reading.rows[0, points] for term, reading in readings if reading}

    sides = [site for site in places if site.context is statement]
    summands = [site for site in places if site.parent in sides and site.context.op == "add"]
    values = measured([site.term for site in (*sides, *summands)])
    symbols = [x for x in variables(statement) if x.sort.is_scalar and not x.random]
    parts = [site.term for site in places if not (site.bound or site.term.op in _PRODUCTS or site in sides)]
    parts = [it for it in parts if it.free and not it.random and length(it) <= _MAX_LENGTH]
    shifted = [join(x, 1) for x in symbols for join in (build.add, build.sub)]
    known = measured(list(dict.fromkeys([*symbols, *parts, *shifted]))[:_MAX_PARTS])
    lead = _lead(written)[points]
    # To copy a summand to the other side, or to cancel it, mends anything.
    if not any(np.allclose(np.abs(lead), np.abs(it)) for it in values.values()):
        # Either side would do. It goes to the longer sum, or else to the right.
        side = max(sides, key=lambda it: (len(it.term.args) * (it.term.op == "add"), it.position))
        # Any two numbers differ by a number.
        if (found := _product(-lead if side.position else lead, known, 3)) and found[2]:
            yield with_term(side, found[0], found[1], 3.8 + 0.6 * found[2])
    for site in (it for it in (sides[1], *summands) if it.term in values):
        factor = 1 + (lead if site.is_given else -lead) / values[site.term]
        if (found := _product(factor, known, 2)) and not found[1]:
            yield with_factor(
                site, found[0], 4.0 + 0.8 * found[2] + (site in summands and found[0].op == "div")
            )


def _product(target: Floats, known: dict[Term, Floats], most: int) -> tuple[Term, bool, int] | None:
    """A fraction times powers of the fewest known terms; whether the target is minus that; how many."""
    for count in range(most + 1):
        for chosen in combinations(known, count):
            columns = np.array([target, *(known[it] for it in chosen)])
            columns = columns[:, (np.isfinite(columns) & (np.abs(columns) > 1e-6)).all(axis=0)]
            if columns.shape[1] < max(len(target) / 2, 4 * count, 1):
                continue
            logs = np.log(np.abs(columns))
            powers = np.rint(np.linalg.lstsq(np.vstack([logs[1:], logs[0] ** 0]).T, logs[0])[0][:-1])
            if not powers.all() or (np.abs(powers) > 4).any():
                continue
            ratios = columns[0] / np.prod(columns[1:] ** powers[:, None], axis=0)
            middle = float(np.median(ratios))
            if np.allclose(ratios, middle, rtol=1e-5, atol=0) and (size := _fraction(abs(middle), 24, 1e-6)):
                return _written(size, dict(zip(chosen, map(int, powers), strict=True))), middle < 0, count
    return None


def _written(size: Fraction, powers: dict[Term, int]) -> Term:
    def line(coefficient: int, sign: int) -> Term:
        own = [it if k == sign else build.power(it, abs(k)) for it, k in powers.items() if k * sign > 0]
        return build.mul(*[coefficient] * (coefficient != 1), *own)

    above, below = line(size.numerator, 1), line(size.denominator, -1)
    return above if below is build.ONE else build.div(above, below)
