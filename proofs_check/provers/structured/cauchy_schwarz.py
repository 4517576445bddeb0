"""The Cauchy-Schwarz inequality, for three sums or means whose terms are in geometric progression."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.polynomial import is_reciprocal
from proofs_check.provers.structured.atoms import MAX_ATOMS, Use, present, use
from proofs_check.provers.structured.goal import Goal, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import instance
from proofs_check.terms.tree import INTEGER, Term


def cauchy_schwarz(goal: Goal) -> Iterator[Use]:
    normal, sums, k = goal.normal, present("sum", goal)[:MAX_ATOMS], goal.new("k", INTEGER)
    for low, high in dict.fromkeys(total.args[1:] for total in sums):
        bodies = [instance(total, k) for total in sums if total.args[1:] == (low, high)]
        for triple in _progressions(normal, bodies):
            a, b, c = (sequence(k, body) for body in triple)
            yield use("cauchy_schwarz", a=a, b=b, c=c, lo=low, hi=high)
    for x, y, w in _progressions(normal, [atom.args[0] for atom in present("expectation", goal)[:MAX_ATOMS]]):
        yield use("expectation_cauchy_schwarz", X=x, Y=y, W=w)


def _progressions(normal: Normalizer, bodies: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """(a, b, c) with c**2 = a b, up to signs."""
    powers = {body: _powers(normal, body) for body in (*bodies, build.ONE)}
    for a, b in combinations(powers, 2):
        mean = {atom: (powers[a][atom] + powers[b][atom]) / 2 for atom in (*powers[a], *powers[b])}
        for c in powers:
            if c not in (a, b) and all(powers[c][atom] == mean.get(atom, 0) for atom in (*mean, *powers[c])):
                yield a, b, c


def _powers(normal: Normalizer, body: Term) -> dict[Term, Fraction]:
    total: dict[Term, Fraction] = defaultdict(Fraction)
    for monomial, _ in normal(body) if len(normal(body)) == 1 else [((body,), 1)]:
        for atom in monomial:
            if atom.op == "sum" and len(monomial) == 1:
                return _powers(normal, atom.args[0])
            if is_reciprocal(atom) or atom.op in ("sqrt", "Abs"):
                scale = {"div": Fraction(-1), "sqrt": Fraction(1, 2), "Abs": Fraction(1)}[atom.op]
                for inner, power in _powers(normal, atom.args[-1]).items():
                    total[inner] += scale * power
            else:
                total[atom] += Fraction(1)
    return total
