"""Choosing where to use the Cauchy-Schwarz and triangle inequalities."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from proofs_check.core.sequent import Sequent
from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.polynomial import is_reciprocal
from proofs_check.provers.structured.atoms import MAX_ATOMS, Use, present, terms_of, use
from proofs_check.provers.structured.goal import Goal, atoms, is_scalar, sequence
from proofs_check.terms import build
from proofs_check.terms.binding import instance
from proofs_check.terms.tree import INTEGER, Term


def cauchy_schwarz(goal: Goal, original: Sequent) -> Iterator[Use]:
    """`original` is the goal before its normal form, which no longer shows what was squared."""
    yield from _written_sums(goal, atoms("sum", *reversed(original.formulas))[:MAX_ATOMS])
    yield from _written_means(goal.normal, atoms("expectation", *reversed(original.formulas))[:MAX_ATOMS])
    normal, sums, k = goal.normal, present("sum", goal)[:MAX_ATOMS], goal.new("k", INTEGER)
    for low, high in dict.fromkeys(total.args[1:] for total in sums):
        bodies = [instance(total, k) for total in sums if total.args[1:] == (low, high)]
        for triple in _progressions(normal, bodies):
            a, b, c = (sequence(k, body) for body in triple)
            yield use("cauchy_schwarz", a=a, b=b, c=c, lo=low, hi=high)
    for x, y, w in _progressions(normal, [atom.args[0] for atom in present("expectation", goal)[:MAX_ATOMS]]):
        yield use("expectation_cauchy_schwarz", X=x, Y=y, W=w)
    for absolute in present("Abs", goal):
        if absolute.args[0].op == "sum":
            yield use("sum_triangle", **terms_of(absolute.args[0]))


def _written_sums(goal: Goal, written: list[Term]) -> Iterator[Use]:
    """For inner products and pairs of norms, where that brings in no new sum."""
    normal, sums, k = goal.normal, set(present("sum", goal)), goal.new("k", INTEGER)

    def pair(fact: str, u: Term, v: Term, low: Term, high: Term) -> Use:
        return use(fact, a=sequence(k, u), b=sequence(k, v), lo=low, hi=high)

    for total in written:
        body, limits = instance(total, k), total.args[1:]
        if body.op == "mul" and len(set(body.args)) == len(body.args) == 2 and not is_scalar(body):
            both = build.add(*(build.power(factor, 2) for factor in body.args))
            if _sums(normal, build.bind("sum", k, both, *limits)) <= sums:
                yield pair("cauchy_schwarz_norms", body.args[0], body.args[1], limits[0], limits[1])
    squares = {root: total.args[1:] for total in written if (root := _root(instance(total, k))) is not None}
    lengths = {normal(root).primitive(signed=True).term() for root in squares}
    for u, v in combinations(squares, 2):
        low, high = squares[u]
        if (
            squares[v] == (low, high)
            and _sums(normal, build.bind("sum", k, build.mul(u, v), low, high)) <= sums
        ):
            yield pair("cauchy_schwarz_norms", u, v, low, high)
            for side in (v, build.neg(v)):
                if normal(build.add(u, side)).primitive(signed=True).term() in lengths:
                    yield pair("minkowski", u, side, low, high)


def _written_means(normal: Normalizer, written: list[Term]) -> Iterator[Use]:
    roots = [root for mean in written if (root := _root(mean.args[0])) is not None]
    for u, v in combinations(roots, 2):
        if len(normal(u)) == len(normal(v)) > 1:
            yield use(
                "expectation_cauchy_schwarz", X=build.power(u, 2), Y=build.power(v, 2), W=build.mul(u, v)
            )


def _sums(normal: Normalizer, term: Term) -> set[Term]:
    return {atom for atom in normal(term).atoms if atom.op == "sum"}


def _root(square: Term) -> Term | None:
    if square.op == "mul" and len(square.args) == 2 and square.args[0] is square.args[1]:
        return square.args[0]
    return square.args[0] if square.op == "pow" and square.args[1] is build.number(2) else None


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
