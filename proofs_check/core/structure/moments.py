"""Expectations in normal form: linearity, independence, and the moments of the normal and sphere laws.

The expectation of a term that is not integrable counts as 0. A normal vector is the start of an infinite
independent sequence, and a sphere vector or a Haar matrix continues with zeros, so an index out of range does
no harm.
"""

from __future__ import annotations

from collections import Counter
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache

from proofs_check.core.structure import sums
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.place import NormalForms
from proofs_check.core.structure.polynomial import Monomial, Polynomial
from proofs_check.operators import FUNCTIONS
from proofs_check.operators.records import Growth
from proofs_check.terms import build
from proofs_check.terms.binding import replace
from proofs_check.terms.tree import Term

MAX_DEGREE = 12
_UNIFORM = ("sphere", "haar")


class Tails(IntEnum):
    BOUNDED = 0
    LINEAR = 1  # at most a constant times (1 + the sum of finitely many |normal|)
    ALL_MOMENTS = 2
    UNKNOWN = 3


@lru_cache(maxsize=1 << 14)
def growth(term: Term) -> Tails:
    op = term.op
    own = FUNCTIONS[op].growth if op in FUNCTIONS else None
    if not term.random or own is Growth.BOUNDED:
        return Tails.BOUNDED
    if found := coordinate(term):
        laws = dict.fromkeys(_UNIFORM, Tails.BOUNDED) | {"normal": Tails.LINEAR, "random": Tails.ALL_MOMENTS}
        return laws.get(found[0].sort.law, Tails.UNKNOWN)
    if op == "if":
        return max(map(growth, term.args[1:]))
    levels = [growth(arg) for arg in term.args]
    worst = max(levels, default=Tails.UNKNOWN)
    if op in ("add", "neg", "sum") or own is Growth.LINEAR:
        return worst
    if op == "div" and not term.args[1].random:
        return worst
    natural_power = (
        op == "pow" and term.args[1].op == "number" and term.args[1].is_integer and term.args[1].value >= 0
    )
    if op in ("mul", "product") or natural_power:
        single = op == "mul" and sum(level > Tails.BOUNDED for level in levels) == 1
        return worst if single or worst == Tails.BOUNDED else max(worst, Tails.ALL_MOMENTS)
    if own is Growth.EXPONENTIAL and worst <= Tails.LINEAR:
        return Tails.ALL_MOMENTS if worst == Tails.LINEAR else worst
    return Tails.UNKNOWN


def coordinate(term: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """The variable and the fixed indices, if `term` is a random variable or an entry of one."""
    indices: tuple[Term, ...] = ()
    while term.op == "index":
        term, indices = term.args[0], (*term.args[1:], *indices)
    return (
        (term, indices) if term.op == "var" and term.random and not any(i.random for i in indices) else None
    )


def is_integrable(normal: NormalForms, value: Polynomial) -> bool:
    if len(value) == 1 and [atom.op for atom in value.atoms] == ["Abs"] and len(next(iter(value))[0]) == 1:
        inner = normal(value.atoms[0].args[0])
        if is_integrable(normal, inner):
            return True
    whole = value.primitive(signed=True).terms
    return _splits(normal, value) or any(
        whole == known.primitive(signed=True).terms for known in normal.integrable
    )


def _splits(normal: NormalForms, value: Polynomial) -> bool:
    """Whether every monomial has all moments, or is a bounded multiple of one known to be integrable."""
    known = [Counter(monomial) for single in normal.integrable if len(single) == 1 for monomial, _ in single]

    def bounded_multiple(monomial: Monomial, base: Counter[Term]) -> bool:
        return base <= Counter(monomial) and all(growth(a) == Tails.BOUNDED for a in Counter(monomial) - base)

    return all(
        _has_moments(monomial) or any(bounded_multiple(monomial, base) for base in known)
        for monomial, _ in value
    )


def _has_moments(monomial: Monomial) -> bool:
    return all(growth(atom) < Tails.UNKNOWN for atom in monomial)


def is_affine(term: Term) -> bool:
    """Whether `term` is a constant plus a linear combination of normal variables."""
    if not term.random:
        return True
    if found := coordinate(term):
        return found[0].sort.law == "normal"
    random = [arg for arg in term.args if arg.random]
    scaled = len(random) == 1 and (term.op == "mul" or (term.op == "div" and not term.args[1].random))
    return (scaled or term.op in ("add", "neg", "sum")) and all(map(is_affine, random))


def mean(normal: NormalForms, value: Polynomial) -> Polynomial:
    if len(value) > 1 and not _splits(normal, value):
        whole = build.make("expectation", value.primitive(signed=True).term())
        return Polynomial.of(whole, times=value.content(signed=True))
    parts = []
    for monomial, coefficient in value:
        fixed = Polynomial.of(*(atom for atom in monomial if not atom.random), times=coefficient)
        parts.append(fixed * _mean(normal, tuple(atom for atom in monomial if atom.random)))
    return Polynomial.total(parts)


def _mean(normal: NormalForms, monomial: Monomial) -> Polynomial:
    if not monomial:
        return Polynomial.of()
    if _has_moments(monomial):
        for step in (_inside_sum, _independent, _gaussian, _uniform):
            if (result := step(normal, monomial)) is not None:
                return result
    body = Polynomial.of(*monomial).term()
    # The entries of a normal vector have one law, so any one entry may as well be the first.
    read = set(_reads(body))
    found = coordinate(next(iter(read))) if len(read) == 1 else None
    if found and found[0].sort.law == "normal" and next(iter(read)).sort.is_scalar:
        first = found[0]
        for _ in found[1]:
            first = build.make("index", first, 1)
        if first not in read:
            return mean(normal, normal(replace(body, {read.pop(): first}, within_expectations=False)))
    return Polynomial.of(build.make("expectation", body))


@lru_cache(maxsize=1 << 14)
def _reads(term: Term) -> tuple[Term, ...]:
    """The entries on which `term` depends; a whole variable where the entry is not fixed."""
    if not term.random:
        return ()
    if coordinate(term):
        return (term,)
    found = (read for arg in term.args for read in _reads(arg))
    return tuple(dict.fromkeys(read if read.free.isdisjoint(term.bound) else _root(read) for read in found))


def _root(entry: Term) -> Term:
    return _root(entry.args[0]) if entry.op == "index" else entry


def _inside_sum(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    """E[a Sum_k b(k)] = Sum_k E[a b(k)]."""
    for k, atom in enumerate(monomial):
        if atom.op == "sum":
            span, body = normal.open(atom, *monomial)
            inner = normal.within([span])
            return sums.total(
                normal, (span,), mean(inner, inner(body) * Polynomial.of(*monomial[:k], *monomial[k + 1 :]))
            )
    return None


def _independent(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    def dependent(left: Term, right: Term) -> bool:
        (x, at_x), (y, at_y) = (coordinate(read) or (read, ()) for read in (left, right))
        laws = {x.sort.law, y.sort.law}
        if x is not y:
            return "measurable" in laws or laws == {"random"}
        apart = (normal.comparison("eq", i, j) is build.FALSE for i, j in zip(at_x, at_y, strict=False))
        return laws != {"normal"} or not any(apart)

    groups = sums.components(
        monomial, lambda a, b: any(dependent(x, y) for x in _reads(a) for y in _reads(b))
    )
    return Polynomial.product(_mean(normal, tuple(group)) for group in groups) if groups[1:] else None


def _gaussian(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    """For products of normal entries and exponentials of affine terms.

    Stein's lemma, E[x g] = E[x] E[g] + sum_y Cov(x, y) E[dg/dy], lowers the degree, and the moment
    generating function, E exp(L) = exp(E L + Var L / 2), ends it.
    """
    entries = [atom for atom in monomial if coordinate(atom) and is_affine(atom)]
    exponentials = [atom for atom in monomial if atom.op == "exp" and is_affine(atom.args[0])]
    if len(entries) + len(exponentials) < len(monomial) or len(entries) > MAX_DEGREE:
        return None
    exponent = Polynomial.total(normal(atom.args[0]) for atom in exponentials)
    centred = exponent - mean(normal, exponent)
    if not entries:
        return normal(
            build.make("exp", (exponent - centred + mean(normal, centred * centred) * Fraction(1, 2)).term())
        )
    x, *rest = entries
    average, variance = (normal(lower(parameter)) for parameter in _root(x).sort.parameters)
    if exponentials:
        average += mean(normal, Polynomial.of(x) * centred)
    parts = [average * _mean(normal, (*rest, *exponentials))] if average else []
    for y, count in Counter(rest).items():
        if _root(y) is _root(x):
            fewer = (*(Counter(rest) - Counter([y])).elements(), *exponentials)
            parts.append(variance * _same_entry(normal, x, y) * _mean(normal, fewer) * count)
    return Polynomial.total(parts)


def _same_entry(normal: NormalForms, x: Term, y: Term) -> Polynomial:
    if x.op == "var":
        return Polynomial.of()
    same = normal.indicator(normal.formula(build.eq(x.args[1], y.args[1])))
    return same * _same_entry(normal, x.args[0], y.args[0])


def _uniform(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    """Odd moments vanish, E[w_i w_j] = [i = j]/d, and E[U_ij U_kl] = [i = k][j = l]/d."""
    array = _root(monomial[0])
    if array.sort.law not in _UNIFORM or not all(
        coordinate(atom) and _root(atom) is array for atom in monomial
    ):
        return None
    if len(monomial) % 2:
        return Polynomial()
    if len(monomial) > 2:
        return None
    size, (first, second) = array.shape[0], (atom.args[1:] for atom in monomial)
    same = (normal.indicator(normal.formula(build.eq(i, j))) for i, j in zip(first, second, strict=True))
    inside = build.conjunction(*(build.between(1, i, size) for i in first))
    return Polynomial.product(same) * normal(build.make("if", inside, build.div(1, size), 0))
