"""Choosing, among many inequalities, a few that imply a goal, by linear reasoning on monomials."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction

from proofs_check.budget import Budget
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.scalar.solver import session
from proofs_check.core.structure.polynomial import Monomial, Polynomial
from proofs_check.core.structure.words import WordAlgebra
from proofs_check.operators import OPPOSITE
from proofs_check.provers.matrices.forms import is_form
from proofs_check.terms import build
from proofs_check.terms.build import conjuncts
from proofs_check.terms.tree import Term

MAX_MULTIPLIERS, SECONDS = 14, 0.3
_SIGNS = {"gt": ">", "ge": ">=", "eq": "=", "lt": ">", "le": ">="}
#: A polynomial, its sign, and the places of the facts that say so.
_Row = tuple[Polynomial, str, tuple[int, ...]]


def support(algebra: WordAlgebra, goal: Term, facts: Sequence[Term], budget: Budget) -> list[int] | None:
    """The places of facts whose products with the numbers at hand add up to the goal. All are normal."""
    denial = [_row(algebra, it, ()) for it in _denied(goal)]
    rows = [
        _row(algebra, part, (place,))
        for place, fact in enumerate(facts)
        for part in conjuncts(fact)
        if part.op in _SIGNS and part.args[0].sort.is_scalar
    ]
    units = {row[0].atoms[0]: row[2] for row in rows if row[1] == "=" and _is_unit(row[0])}
    rows = [_at_units(row, units) for row in rows]
    chosen = [place for places in units.values() for place in places]
    for case in (_at_units(row, units) for row in denial):
        found = _core([case, *rows, *_products(algebra, case[0], rows)], budget)
        if found is None:
            return None
        chosen += found
    return sorted(set(chosen)) if denial else None


def _denied(goal: Term) -> list[Term]:
    """The cases in which the goal fails."""
    if goal.op == "eq":
        return [build.gt(*goal.args), build.lt(*goal.args)]
    if goal.op in ("le", "lt") and goal.args[0].op == "Abs":
        inner = goal.args[0].args[0]
        return [build.make(OPPOSITE[goal.op], side, goal.args[1]) for side in (inner, build.neg(inner))]
    return [build.make(OPPOSITE[goal.op], *goal.args)] if goal.op in _SIGNS else []


def _row(algebra: WordAlgebra, relation: Term, places: tuple[int, ...]) -> _Row:
    above, below = relation.args[::-1] if relation.op in ("lt", "le") else relation.args
    return algebra.number(above) - algebra.number(below), _SIGNS[relation.op], places


def _is_unit(value: Polynomial) -> bool:
    atoms = value.atoms
    return len(atoms) == 1 and is_form(atoms[0]) and not value - Polynomial.of(*atoms) + 1


def _at_units(row: _Row, units: dict[Term, tuple[int, ...]]) -> _Row:
    return Polynomial((tuple(a for a in m if a not in units), c) for m, c in row[0].terms.items()), *row[1:]


def _products(algebra: WordAlgebra, target: Polynomial, rows: list[_Row]) -> list[_Row]:
    """Facts about forms, times the goal's coefficients and times the facts about other numbers."""
    plain = [row for row in rows if row[0].atoms and not any(map(is_form, row[0].atoms))]
    bounds = tuple(
        build.make({">": "gt", ">=": "ge", "=": "eq"}[sign], it.term(), 0) for it, sign, _ in plain
    )
    ranges, factors = Ranges(bounds), list[_Row]()
    coefficients = (tuple(atom for atom in monomial if not is_form(atom)) for monomial, _ in target)
    for monomial in dict.fromkeys(filter(None, coefficients)):
        value = Polynomial.of(*monomial)
        for sign, relation in ((">", build.gt), (">=", build.ge)):
            if (used := ranges.shows(relation(value.term(), 0))) is not None:
                places = (
                    place
                    for row, bound in zip(plain, bounds, strict=True)
                    if bound in used
                    for place in row[2]
                )
                factors.append((value, sign, tuple(places)))
                break
    spoken_of = set(target.atoms)
    factors += sorted(plain, key=lambda row: spoken_of.isdisjoint(row[0].atoms))
    forms = [row for row in rows if any(map(is_form, row[0].atoms))]
    return [
        (algebra.times(a, b), "=" if "=" in (first, second) else max(first, second), (*these, *those))
        for a, first, these in factors[:MAX_MULTIPLIERS]
        for b, second, those in forms
        if len(a) == 1 or len(b) == 1 or len(forms) < MAX_MULTIPLIERS
    ]


def _core(rows: list[_Row], budget: Budget) -> list[int] | None:
    names: dict[Monomial, str] = {}

    def text(value: Polynomial) -> str:
        terms = (
            f"(* {_number(c)} {names.setdefault(m, f'u{len(names)}') if m else '1.0'})"
            for m, c in value.terms.items()
        )
        return f"(+ 0.0 0.0 {' '.join(terms)})"

    asserted = [f"(assert (! ({sign} {text(it)} 0.0) :named r{k}))" for k, (it, sign, _) in enumerate(rows)]
    declared = [f"(declare-const {name} Real)" for name in names.values()]
    with session() as solver:
        if solver.check("".join((*declared, *asserted, "(check-sat)")), min(budget.left, SECONDS)) != "unsat":
            return None
        core = solver.ask("(get-unsat-core)")
    return [place for k in re.findall(r"r(\d+)", core) for place in rows[int(k)][2]]


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size
