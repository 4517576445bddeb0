"""The laws of norms and inner products, at those that are spoken of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations, product

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.sequent import Rejected
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.core.structure.words import algebra_of
from proofs_check.running.context.derivation.forms import tidy
from proofs_check.terms.binding import expand
from proofs_check.terms.build import ONE, add, eq, le, make, mul, rebuild
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term

_UNKNOWN_NORMS = ("norm_any", "norm_inf", "norm_op", "norm_dual", "norm_1", "norm_2")
_DUALS = ({"norm"}, {"norm 1", "norm oo"}, {"norm_any", "norm_dual"})
#: The first norm is at most the second, times this power of the root of the size.
_ORDERS = {("norm oo", "norm"): 0, ("norm", "norm 1"): 0, ("norm oo", "norm 1"): 0, ("norm 2", "norm fro"): 0}
_ORDERS |= {
    ("norm", "norm oo"): 1,
    ("norm 1", "norm"): 1,
    ("norm 1", "norm oo"): 2,
    ("norm fro", "norm 2"): 1,
}
_MAX_NORMS = 12

#: The coefficient of each vector that is no combination of others.
Combination = dict[tuple[object, ...], Polynomial]


def kind_of(term: Term) -> str:
    if term.op == "apply":
        return term.args[0].name.rstrip("_") * (len(term.args) == 2)
    return term.name if term.op == "notation" else term.op


def is_norm(term: Term) -> bool:
    return kind_of(term) in (
        _UNKNOWN_NORMS if term.op == "apply" else ("norm", "norm 1", "norm 2", "norm oo", "norm fro")
    )


def supposed_of(*terms: Term) -> frozenset[str]:
    is_unknown = any(it.op == "apply" and is_norm(it) for it in terms)
    return frozenset(["an unknown norm has the laws of a norm"] * is_unknown)


def vector_in(norm: Term) -> Term:
    return norm.args[-1]


def norm_like(norm: Term, vector: Term) -> Term:
    """The same norm of another vector."""
    return notation(norm.name, vector) if norm.op == "notation" else rebuild(norm, (*norm.args[:-1], vector))


@lru_cache(maxsize=1 << 10)
def _combination(vector: Term) -> Combination:
    algebra, vector = algebra_of(()), expand(vector)
    try:
        if vector.shape:
            return dict(algebra.array(vector).items())
        return {monomial: Polynomial.of(times=c) for monomial, c in algebra.number(vector)}
    except Rejected:
        return {(vector,): Polynomial.of()}


def _coefficients(whole: Term, *parts: Term) -> list[Term] | None:
    """Those with which the parts add up to the whole, if they are easily seen."""
    target, given = _combination(whole), [_combination(part) for part in parts]
    counts = Counter(x for it in (target, *given) for x in it)
    if 1 in counts.values():
        return None
    options: list[list[Polynomial]] = []
    for own in given:
        lone = (x for x, c in own.items() if c.is_constant and sum(x in it for it in given) == 1)
        x = next(lone, None)
        seen = [] if x is None else [target.get(x, Polynomial()) * (1 / own[x].constant)]
        options.append(seen or [Polynomial.of(), Polynomial.of() * -1])
    for chosen in product(*options):
        rest = dict(target)
        for c, own in zip(chosen, given, strict=True):
            rest |= {x: rest.get(x, Polynomial()) - c * it for x, it in own.items()}
        if all(chosen) and not any(rest.values()):
            return [tidy(c.term()) for c in chosen]
    return None


def _times(c: Term, norm: Term) -> Term:
    value = rational_value(c)
    return norm if value in (1, -1) else mul(make("Abs", c) if value is None else abs(value), norm)


def norms_beside(dot: Term) -> list[Term]:
    return [tidy(notation("norm", it)) for it in dot.args]


def laws_of_norms(spoken_of: Sequence[Term], wanted: Sequence[Term]) -> Iterator[Term]:
    """Homogeneity, the triangle inequality, and the laws of Cauchy-Schwarz and Hölder.

    The triangle inequality is given only where it speaks of `wanted` quantities.
    """
    norms = [it for it in spoken_of if is_norm(it)][:_MAX_NORMS]
    dots = [it for it in spoken_of if it.op == "dot"][:_MAX_NORMS]
    for whole in norms:
        yield from [eq(whole, 0)] * (not _combination(vector_in(whole)))
        alike = [it for it in norms if it is not whole and _is_same_norm(it, whole)]
        for parts in (it for count in (1, 2, 3) for it in combinations(alike, count)):
            is_wanted = len(parts) == 1 or whole in wanted or all(it in wanted for it in parts)
            if is_wanted and (scales := _coefficients(vector_in(whole), *map(vector_in, parts))):
                yield (le if parts[1:] else eq)(whole, add(*map(_times, scales, parts)))
    for u, v in (it for it in permutations(norms, 2) if tuple(map(kind_of, it)) in _ORDERS):
        if _coefficients(vector_in(u), vector_in(v)) == [ONE]:
            roots = [make("sqrt", d) for d in vector_in(u).shape[:1]] * _ORDERS[kind_of(u), kind_of(v)]
            yield le(u, mul(*roots, v))
    for dot, (u, v) in product(dots, product(norms, norms)):
        if {kind_of(u), kind_of(v)} in _DUALS:
            a, b = (_coefficients(x, vector_in(it)) for x, it in zip(dot.args, (u, v), strict=True))
            yield from [le(make("Abs", dot), mul(_times(a[0], u), _times(b[0], v)))] if a and b else []
    for dot, other in permutations(dots, 2):
        for sides in (other.args, other.args[::-1]):
            a, b = map(_coefficients, dot.args, sides)
            yield from [eq(dot, mul(a[0], b[0], other))] if a and b else []


def bounds_on_products(spoken_of: Sequence[Term]) -> Iterator[Term]:
    """For each two dual norms, whether or not the inner product of their vectors is written."""
    for u, v in combinations([it for it in spoken_of if is_norm(it)][: _MAX_NORMS // 2], 2):
        a, b = vector_in(u), vector_in(v)
        if {kind_of(u), kind_of(v)} in _DUALS and len(a.shape) == 1 and a.shape == b.shape:
            yield le(make("Abs", make("dot", a, b)), mul(u, v))


def _is_same_norm(one: Term, other: Term) -> bool:
    return (one.op, kind_of(one), vector_in(one).shape) == (other.op, kind_of(other), vector_in(other).shape)
