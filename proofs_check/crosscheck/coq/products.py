"""Products of known signs that contradict each other linearly, found by linear programming (Handelman)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement

import numpy as np
from flint import fmpq_mat
from scipy.optimize import linprog
from scipy.sparse import csc_array

from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.crosscheck.coq.polynomials import Ring, SignProof

Exponents = tuple[int, ...]
_MAX_COLUMNS = 3000


def contradiction(ring: Ring, signs: Sequence[SignProof], rounds: int) -> list[str] | None:
    """Proofs from which `lra` derives False. With no rounds, the signs are used as they are."""
    usable = [sign for sign in signs if sign.kind != "<>"]
    letters = _Letters(ring, usable)
    factors = [SignProof(letters.shifted(sign.polynomial), sign.kind, sign.proof) for sign in usable]
    factors.append(SignProof(ring.one, ">", "Rlt_0_1"))
    columns = dict.fromkeys((k, (0,) * ring.context.nvars()) for k in range(len(factors)))
    for round_ in range(rounds):
        if round_ == 1:
            inequalities = [f for f in factors if f.kind != "=" and len(f.polynomial) > 1]
            products = [one.times(other) for one, other in combinations_with_replacement(inequalities, 2)]
            for product in (*products, *_squares(ring, usable, letters)):
                columns[len(factors), (0,) * ring.context.nvars()] = None
                factors.append(product)
        present = {_sum(own, by) for k, by in columns for own in factors[k].polynomial.monoms()}
        for k, factor in enumerate(factors):
            for by in _quotients(present, factor.polynomial):
                if len(columns) < _MAX_COLUMNS and (factor.kind == "=" or letters.kind(by)):
                    columns[k, by] = None
    chosen = [(factors[k], by) for k, by in columns]
    support = _support(
        [factor.polynomial * ring.context.from_dict({by: 1}) for factor, by in chosen],
        [factor.kind if factor.kind != ">" else letters.kind(by) for factor, by in chosen],
    )
    return None if support is None else [letters.product(*chosen[k]) for k in support]


def _squares(ring: Ring, signs: Sequence[SignProof], letters: _Letters) -> Iterator[SignProof]:
    """(x - y)**2 and (x + y)**2, where each is a variable or 1."""
    used = [x for k, x in enumerate(ring.context.gens()) if any(s.polynomial.degrees()[k] > 0 for s in signs)]
    for x, y in combinations([*used, ring.one], 2):
        for base in (x - y, x + y):
            yield SignProof(letters.shifted(base) ** 2, ">=", f"(pow2_ge_0 {ring.text(base)})")


def _sum(one: Exponents, other: Exponents) -> Exponents:
    return tuple(map(int.__add__, map(int, one), map(int, other)))


def _quotients(present: set[Exponents], polynomial: FlintPolynomial) -> Iterator[Exponents]:
    """The monomials by which the polynomial comes to share a monomial with those present."""
    for own in [tuple(-int(n) for n in monomial) for monomial in polynomial.monoms()]:
        yield from (by for monomial in sorted(present) if min(by := _sum(monomial, own)) >= 0)


class _Letters:
    """Coordinates in which a variable that has a bound is its distance from that bound."""

    def __init__(self, ring: Ring, signs: Sequence[SignProof]) -> None:
        self.ring, self.bounds = ring, dict[int, SignProof]()
        self.images = list(ring.context.gens())
        # The last one is kept: lower bounds come after upper ones, and tight after loose.
        linear = [s for s in signs if s.kind != "=" and s.polynomial.total_degree() == 1]
        for sign in sorted(linear, key=self._tightness):
            if sum(sign.polynomial.degrees()) == 1:
                self.bounds[list(sign.polynomial.degrees()).index(1)] = sign
        for k, sign in self.bounds.items():
            slope = sign.polynomial.leading_coefficient()
            self.images[k] = (self.images[k] - (sign.polynomial - slope * self.images[k])) / slope

    def _tightness(self, sign: SignProof) -> tuple[object, ...]:
        slope = sign.polynomial.leading_coefficient()
        return slope > 0, -sign.polynomial[(0,) * len(self.images)] / abs(slope), sign.kind == ">"

    def shifted(self, polynomial: FlintPolynomial) -> FlintPolynomial:
        return polynomial.compose(*self.images)

    def kind(self, monomial: Exponents) -> str:
        """What is known of its sign, if anything."""
        kinds = {
            self.bounds[k].kind if k in self.bounds else "" if n % 2 else ">="
            for k, n in enumerate(monomial)
            if n
        }
        return "" if "" in kinds else ">=" if ">=" in kinds else ">"

    def product(self, factor: SignProof, monomial: Exponents) -> str:
        """A proof of the sign of their product."""
        gens, one = self.ring.context.gens(), self.ring.one
        if factor.kind == "=":
            letters = (self.bounds[k].polynomial if k in self.bounds else gens[k] for k in range(len(gens)))
            multiplier = reduce(type(one).__mul__, map(pow, letters, monomial))
            return f"(times_zero {self.ring.text(multiplier)} {factor.proof})"
        for k, n in enumerate(monomial):
            if k in self.bounds:
                factor = reduce(SignProof.times, [self.bounds[k]] * n, factor)
            elif n:
                factor = factor.times(
                    SignProof(one, ">=", f"(pow2_ge_0 {self.ring.text(gens[k] ** (n // 2))})")
                )
        return factor.proof


def _support(polynomials: list[FlintPolynomial], kinds: list[str]) -> list[int] | None:
    """The members of a combination that is zero, and yet positive by the signs of its members."""
    rows: dict[Exponents, int] = {(): 0}
    entries = [(0, k, 1.0) for k, kind in enumerate(kinds) if kind == ">"]
    for k, polynomial in enumerate(polynomials):
        size = max(map(abs, polynomial.coeffs()), default=1)
        entries += [(rows.setdefault(m, len(rows)), k, float(c / size)) for m, c in polynomial.terms()]
    at_rows, at_columns, values = zip(*entries, strict=True)
    found = linprog(
        [float(kind != "=") for kind in kinds],
        A_eq=csc_array((values, (at_rows, at_columns)), shape=(len(rows), len(kinds))),
        b_eq=np.eye(1, len(rows))[0],
        bounds=[(None if kind == "=" else 0, None) for kind in kinds],
        method="highs-ds",
    )
    support = [int(k) for k in np.flatnonzero(found.x)] if found.status == 0 else []
    exact = support and _is_exact([polynomials[k] for k in support], [kinds[k] for k in support])
    return support if exact else None


def _is_exact(polynomials: list[FlintPolynomial], kinds: list[str]) -> bool:
    """Floating point misses a difference of 1e-30, so the weights are found again as rationals."""
    monomials = {monomial for polynomial in polynomials for monomial in polynomial.monoms()}
    system = [[*(polynomial[monomial] for polynomial in polynomials), 0] for monomial in monomials]
    reduced, rank = fmpq_mat([*system, [*(int(kind == ">") for kind in kinds), 1]]).rref()
    for row in reduced.tolist()[:rank]:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == len(kinds) or (row[-1] < 0 and kinds[pivot] != "="):
            return False
    return True
