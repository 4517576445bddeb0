"""Expectations in normal form: linearity, independence, conditioning, and the moments of the given laws.

The expectation of a term that is not integrable counts as 0. A normal vector is the start of an infinite
independent sequence, and a sphere vector or a Haar matrix continues with zeros, so an index out of range does
no harm.
"""

from __future__ import annotations

from collections import Counter
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import factorial

from proofs_check.core.structure import sums
from proofs_check.core.structure.assumptions import assumed
from proofs_check.core.structure.dependence import (
    MAX_PARTS,
    are_independent,
    coordinate,
    draw_of,
    halves,
    is_function_of,
    is_same,
    is_sequence_of,
    operands,
    precedes,
)
from proofs_check.core.structure.entries import lower
from proofs_check.core.structure.place import NormalForms
from proofs_check.core.structure.polynomial import Monomial, Polynomial
from proofs_check.operators import FUNCTIONS
from proofs_check.operators.analysis import FINITE_EXTREMA
from proofs_check.operators.probability import SCALAR_LAWS
from proofs_check.operators.records import Growth
from proofs_check.terms import build
from proofs_check.terms.binding import replace
from proofs_check.terms.templates import filled
from proofs_check.terms.tree import Term

MAX_DEGREE = 12
_UNIFORM = ("sphere", "haar")


class Tails(IntEnum):
    BOUNDED = 0
    LINEAR = 1  # exp(c |it|) is integrable for every c
    ALL_MOMENTS = 2
    UNKNOWN = 3


_TAILS = dict.fromkeys((*_UNIFORM, *SCALAR_LAWS), Tails.BOUNDED) | {"normal": Tails.LINEAR}
_TAILS |= dict.fromkeys(("random", "exponential"), Tails.ALL_MOMENTS)


@lru_cache(maxsize=1 << 14)
def growth(term: Term) -> Tails:
    """By its form alone."""
    if not term.random:
        return Tails.BOUNDED
    if found := coordinate(term):
        return _TAILS.get(found[0].sort.law, Tails.UNKNOWN)
    return _combined(term, [growth(arg) for arg in term.args])


def tails(normal: NormalForms, term: Term) -> Tails:
    """By its form, and by what is assumed to be bounded, sub-Gaussian, smooth or Lipschitz."""
    if growth(term) == Tails.BOUNDED or not normal.assumptions:
        return growth(term)
    if term not in normal.tails:
        normal.tails[term] = min(growth(term), _assumed_tails(normal, term))
    found: Tails = normal.tails[term]
    return found


def _assumed_tails(normal: NormalForms, term: Term) -> Tails:
    for op, level in (("bounded", Tails.BOUNDED), ("subgaussian", Tails.LINEAR)):
        for inner, known in assumed(normal, op, term) if term.sort.is_scalar else ():
            if {x for x in known.args[0].free ^ term.free if x.random} == set():
                own, other = (moving(inner(it)).primitive(signed=True).terms for it in (term, known.args[0]))
                if own == other:
                    return level
    if coordinate(term):
        return Tails.UNKNOWN
    levels = [tails(normal.within(at), part) for at, part in operands(normal, term, [])]
    if term.op in ("apply", "grad") and len(term.args) == 2:  # It grows like a polynomial at most.
        classes = (known for op in ("smooth", "lipschitz") for _, known in assumed(normal, op, term))
        if any(is_same(normal, known.args[0], term.args[0]) for known in classes):
            return max(levels) and max(*levels, Tails.ALL_MOMENTS)
    fixed_entry = term.op == "index" and term.args[0].op in ("grad", "project") and not term.args[1].random
    return max(levels) if fixed_entry or term.op in ("array", "project") else _combined(term, levels)


def moving(value: Polynomial) -> Polynomial:
    """Its random monomials."""
    return Polynomial(item for item in value if any(atom.random for atom in item[0]))


def _combined(term: Term, levels: list[Tails]) -> Tails:
    op, worst = term.op, max(levels, default=Tails.UNKNOWN)
    own = FUNCTIONS[op].growth if op in FUNCTIONS else None
    if own is Growth.BOUNDED:
        return Tails.BOUNDED
    if op in ("if", "conditional"):
        return max(levels[1:]) if op == "if" else levels[0]
    if op in ("add", "neg", "sum", *FINITE_EXTREMA) or own is Growth.LINEAR:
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
    return all(_is_integrable(normal, monomial) for monomial, _ in value)


def _is_integrable(normal: NormalForms, monomial: Monomial) -> bool:
    """Whether it has all moments, or is a bounded multiple or an independent product of integrable ones."""
    if _has_moments(normal, monomial):
        return True
    known = [Counter(base) for single in normal.integrable if len(single) == 1 for base, _ in single]
    known += [Counter([atom]) for atom in monomial if atom.op == "conditional"]
    own = Counter(monomial)
    if any(base <= own and all(tails(normal, a) == Tails.BOUNDED for a in own - base) for base in known):
        return True
    factors = _factors(normal, tuple(atom for atom in monomial if atom.random))
    return factors is not None and all(_splits(normal, factor) for factor in factors)


def _has_moments(normal: NormalForms, monomial: Monomial) -> bool:
    return all(tails(normal, atom) < Tails.UNKNOWN for atom in monomial)


def is_affine(term: Term) -> bool:
    """Whether `term` is a constant plus a linear combination of normal variables."""
    if not term.random:
        return True
    if found := coordinate(term):
        return found[0].sort.law == "normal"
    random = [arg for arg in term.args if arg.random]
    scaled = len(random) == 1 and (term.op == "mul" or (term.op == "div" and not term.args[1].random))
    return (scaled or term.op in ("add", "neg", "sum")) and all(map(is_affine, random))


def mean(normal: NormalForms, value: Polynomial, *given: Term) -> Polynomial:
    """The expectation; or, `given` a σ-algebra, the conditional one."""
    if len(value) > 1 and not _splits(normal, value):
        whole = build.make(
            "conditional" if given else "expectation", value.primitive(signed=True).term(), *given
        )
        return Polynomial.of(whole, times=value.content(signed=True))
    parts = []
    for monomial, coefficient in value:
        fixed = Polynomial.of(*(atom for atom in monomial if not atom.random), times=coefficient)
        random = tuple(atom for atom in monomial if atom.random)
        parts.append(fixed * (_given(normal, random, *given) if given else _mean(normal, random)))
    return Polynomial.total(parts)


def _given(normal: NormalForms, monomial: Monomial, algebra: Term) -> Polynomial:
    """What is known comes out, and what is independent has its plain mean."""
    if not monomial:
        return Polynomial.of()
    if _is_integrable(normal, monomial):
        rest = tuple(atom for atom in monomial if not is_function_of(normal, atom, [algebra]))
        if rest != monomial and _is_integrable(normal, rest):
            return Polynomial.of(*(atom for atom in monomial if atom not in rest)) * _given(
                normal, rest, algebra
            )
        if _has_moments(normal, monomial) and (result := _inside_sum(normal, monomial, algebra)) is not None:
            return result
        if are_independent(normal, monomial, [algebra]):
            return _mean(normal, monomial)
        if (result := _by_towers(normal, monomial, algebra)) is not None:
            return result
    return Polynomial.of(build.make("conditional", Polynomial.of(*monomial).term(), algebra))


def _by_towers(normal: NormalForms, monomial: Monomial, *given: Term) -> Polynomial | None:
    """E[Y A] = E[Y B], if Y is known in a finer σ-algebra, given which A and B have one mean."""
    laws: list[tuple[NormalForms, Monomial, Term, Term]] = [
        (normal, (it,), it.args[0], it.args[1]) for it in monomial if it.op == "conditional"
    ]
    for inner, equation in assumed(normal, "eq", *monomial, *given):
        (body, *finer), value = equation.args[0].args, equation.args[1]
        for part, coefficient in inner(body) if len(inner(body)) == 1 else ():
            same = len(finer) == len(given) and all(
                is_same(inner, *pair) for pair in zip(finer, given, strict=True)
            )
            if same and coefficient == 1 and Counter(part) == Counter(monomial):
                return inner(value)
            laws += [(inner, part, value, finer[0])] if finer and coefficient == 1 else []
    for inner, part, value, known in laws:
        rest = Polynomial.of(*(Counter(monomial) - Counter(part)).elements())
        if (
            part
            and Counter(part) <= Counter(monomial)
            and all(precedes(normal, algebra, known) for algebra in given)
            and is_function_of(normal, rest.term(), [known])
            and all(_splits(normal, it) for it in (Polynomial.of(*part), Polynomial.of(*monomial)))
            and all(is_integrable(inner, it) for it in (inner(value), rest * inner(value)))
        ):
            return mean(inner, rest * inner(value), *given)
    return None


def _factors(normal: NormalForms, monomial: Monomial) -> list[Polynomial] | None:
    """As a product of two independent factors and a constant. The exponential of a sum is a product."""
    if not normal.assumptions and not any(x.sort.law in SCALAR_LAWS for it in monomial for x in it.free):
        return None
    exponent = Polynomial.total(normal(atom.args[0]) for atom in monomial if atom.op == "exp")
    powers = {build.make("exp", it.term()): it for it in (Polynomial([item]) for item in moving(exponent))}
    others = [atom for atom in monomial if atom.op != "exp"]

    def factor(lot: list[Term], power: Polynomial) -> Polynomial:
        rest = Polynomial.of(*(atom for atom in others if atom in lot))
        return rest * normal(build.make("exp", power.term())) if power else rest

    for lots in halves([*dict.fromkeys(others), *powers]):
        if are_independent(normal, *lots):
            shares = (Polynomial.total(powers[it] for it in lot if it in powers) for lot in lots)
            return [*map(factor, lots, shares), factor([], exponent - moving(exponent))]
    return None


def _by_factors(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    """If one factor is not integrable, the product is not, or is 0: either way both sides count as 0."""
    factors = _factors(normal, monomial)
    return Polynomial.product(mean(normal, factor) for factor in factors) if factors else None


def _by_draws(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    """For atoms that each read one draw of a sequence: by cases on which draws are the same as the first."""
    draws: dict[Term, list[Term]] = {}
    for atom in monomial:
        own = {_draw(normal, entry) for entry in _reads(atom)}
        if len(own) > 1 or (draw := own.pop()) is None:
            return None
        draws.setdefault(draw, []).append(atom)
    first, *others = draws
    variable = _root(first)
    if any(_root(other) is not variable for other in others) or len(others) >= MAX_PARTS:
        return None

    def at(draw: Term, new: Term) -> Polynomial:
        return normal(replace(build.mul(*draws[draw]), {draw: new}, within_expectations=False))

    if not others:
        alike = variable.sort.law in SCALAR_LAWS or is_sequence_of(normal, variable, "iid")
        return mean(normal, at(first, _first(first))) if alike and first is not _first(first) else None
    cases = []
    for joins in product((True, False), repeat=len(others)):
        weight, here, elsewhere = Polynomial.of(), at(first, first), Polynomial.of()
        for other, joined in zip(others, joins, strict=True):
            same = _same_entry(normal, first, other)
            weight *= same if joined else Polynomial.of() - same
            here, elsewhere = (
                (here * at(other, first), elsewhere) if joined else (here, elsewhere * at(other, other))
            )
        cases += [weight * mean(normal, here) * mean(normal, elsewhere)] if weight else []
    return Polynomial.total(cases)


def _draw(normal: NormalForms, entry: Term) -> Term | None:
    """The independent draw that an entry is, or is part of."""
    variable, indices = coordinate(entry) or (entry, ())
    count = len(draw_of(normal, variable, indices)) if variable.sort.law != "normal" else 0
    if not count or (variable.sort.law in SCALAR_LAWS and not entry.sort.is_scalar):
        return None
    while entry.args[0].op == "index" and count == 1:
        entry = entry.args[0]
    return entry


def _first(entry: Term) -> Term:
    return build.make("index", _first(entry.args[0]), 1) if entry.op == "index" else entry


def _by_law(normal: NormalForms, monomial: Monomial) -> Polynomial | None:
    """By cases on a discrete draw that is independent of the rest; or the moment of a continuous one."""
    body = Polynomial.of(*monomial).term()
    draws = [it for it in _reads(body) if _root(it).sort.law in SCALAR_LAWS and it.sort.is_scalar]
    for draw in draws if len(draws) <= MAX_DEGREE else ():
        sort, n = _root(draw).sort, len(monomial)
        parameters, atoms = [lower(it) for it in sort.parameters], SCALAR_LAWS[sort.law].atoms
        if not atoms and set(monomial) == {draw}:
            if sort.law == "exponential":
                return normal(build.div(factorial(n), build.mul(*parameters * n)))
            terms = (build.mul(*[parameters[0]] * k, *[parameters[1]] * (n - k)) for k in range(n + 1))
            return normal(build.div(build.add(*terms), n + 1))
        cases = [replace(body, {draw: build.number(value)}, within_expectations=False) for value, _ in atoms]
        if (
            cases
            and (not cases[0].random or _has_moments(normal, monomial))
            and are_independent(normal, [draw], cases)
        ):
            chances = (normal(filled(text, *parameters or [build.ZERO])) for _, text in atoms)
            return Polynomial.total(
                p * mean(normal, normal(case)) for p, case in zip(chances, cases, strict=True)
            )
    return None


def _mean(normal: NormalForms, monomial: Monomial) -> Polynomial:
    if not monomial:
        return Polynomial.of()
    steps = (_inside_sum, _independent, _gaussian, _uniform) if _has_moments(normal, monomial) else ()
    for step in (*steps, _by_towers, _by_factors, _by_draws, _by_law):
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
    if term.op == "conditional":
        return _reads(term.args[1])
    found = (read for arg in term.args for read in _reads(arg))
    return tuple(dict.fromkeys(read if read.free.isdisjoint(term.bound) else _root(read) for read in found))


def _root(entry: Term) -> Term:
    return _root(entry.args[0]) if entry.op == "index" else entry


def _inside_sum(normal: NormalForms, monomial: Monomial, *given: Term) -> Polynomial | None:
    """E[a Sum_k b(k)] = Sum_k E[a b(k)]."""
    for k, atom in enumerate(monomial):
        if atom.op == "sum":
            span, body = normal.open(atom, *monomial, *given)
            inner = normal.within([span])
            if tails(inner, body) == Tails.UNKNOWN:  # A sum may be bounded though no term is integrable.
                continue
            return sums.total(
                normal,
                (span,),
                mean(inner, inner(body) * Polynomial.of(*monomial[:k], *monomial[k + 1 :]), *given),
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
