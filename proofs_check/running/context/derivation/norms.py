"""The laws of norms and inner products, at those that are spoken of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations, product

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.structure.normal import Normalizer
from proofs_check.core.structure.polynomial import Polynomial
from proofs_check.running.context.derivation.forms import tidy
from proofs_check.terms.binding import expand
from proofs_check.terms.build import ONE, add, div, eq, le, make, mul, neg, rebuild
from proofs_check.terms.notation import notation
from proofs_check.terms.tree import Term, subterms

_UNKNOWN_NORMS = ("norm_any", "norm_inf", "norm_op", "norm_dual", "norm_1", "norm_2")
_DUALS = ({"norm"}, {"norm_any", "norm_dual"})
_MAX_NORMS = 8

#: The coefficient of each vector that is no combination of others.
Combination = dict[Term, Polynomial]


def _kind(term: Term) -> str:
    if term.op == "apply":
        return term.args[0].name.rstrip("_") * (len(term.args) == 2)
    return term.name if term.op == "notation" else term.op


def is_norm(term: Term) -> bool:
    return _kind(term) in (_UNKNOWN_NORMS if term.op == "apply" else ("norm", "norm 1", "norm 2", "norm oo"))


def supposed_of(*terms: Term) -> frozenset[str]:
    is_unknown = any(it.op == "apply" and is_norm(it) for it in terms)
    return frozenset(["an unknown norm has the laws of a norm"] * is_unknown)


def vector_in(norm: Term) -> Term:
    return norm.args[-1]


def norm_like(norm: Term, vector: Term) -> Term:
    """The same norm of another vector."""
    return notation(norm.name, vector) if norm.op == "notation" else rebuild(norm, (*norm.args[:-1], vector))


def _summands(vector: Term) -> Iterator[tuple[Term, Term]]:
    arrays = [arg for arg in vector.args if arg.shape]
    if vector.op in ("add", "neg"):
        parts = (it for arg in vector.args for it in _summands(arg))
        yield from ((c if vector.op == "add" else neg(c), it) for c, it in parts)
    elif vector.op == "mul" and len(arrays) == 1:
        numbers = [arg for arg in vector.args if not arg.shape]
        yield from ((mul(*numbers, c), it) for c, it in _summands(arrays[0]))
    elif vector.op == "div" and vector.shape and not vector.args[1].shape:
        yield from ((div(c, vector.args[1]), it) for c, it in _summands(vector.args[0]))
    elif vector.op == "matmul":
        yield from ((c, make("matmul", vector.args[0], it)) for c, it in _summands(vector.args[1]))
    else:
        yield ONE, vector


@lru_cache(maxsize=1 << 10)
def _combination(vector: Term) -> Combination:
    found: Combination = {}
    for c, part in _summands(vector):
        if any(it.shape for it in subterms(c)):
            return {vector: Polynomial.of()}
        found[part] = found.get(part, Polynomial()) + Normalizer()(expand(c))
    return {part: c for part, c in found.items() if c}


def _coefficients(whole: Term, *parts: Term) -> list[Term] | None:
    """Those with which the parts add up to the whole, if they are easily seen."""
    target, given = _combination(whole), [_combination(part) for part in parts]
    options: list[list[Polynomial]] = []
    for own in given:
        lone = (x for x, c in own.items() if c.is_constant and sum(x in it for it in given) == 1)
        x = next(lone, None)
        seen = [target.get(x, Polynomial()) * (1 / own[x].constant)] if x else []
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
    """Homogeneity, the triangle inequality, and those of Cauchy-Schwarz and Hölder.

    The triangle inequality is given only where it speaks of `wanted` quantities.
    """
    norms = [it for it in spoken_of if is_norm(it)][:_MAX_NORMS]
    dots = [it for it in spoken_of if it.op == "dot"][:_MAX_NORMS]
    for whole in norms:
        yield from [eq(whole, 0)] * (not _combination(vector_in(whole)))
        alike = [it for it in norms if it is not whole and _is_same_norm(it, whole)]
        for parts in (*combinations(alike, 1), *combinations(alike, 2)):
            is_wanted = len(parts) == 1 or whole in wanted or all(it in wanted for it in parts)
            if is_wanted and (scales := _coefficients(vector_in(whole), *map(vector_in, parts))):
                yield (le if parts[1:] else eq)(whole, add(*map(_times, scales, parts)))
    for dot, (u, v) in product(dots, product(norms, norms)):
        if {_kind(u), _kind(v)} in _DUALS:
            a, b = (_coefficients(x, vector_in(it)) for x, it in zip(dot.args, (u, v), strict=True))
            yield from [le(make("Abs", dot), mul(_times(a[0], u), _times(b[0], v)))] if a and b else []
    for dot, other in permutations(dots, 2):
        for sides in (other.args, other.args[::-1]):
            a, b = map(_coefficients, dot.args, sides)
            yield from [eq(dot, mul(a[0], b[0], other))] if a and b else []


def _is_same_norm(one: Term, other: Term) -> bool:
    return (one.op, _kind(one), vector_in(one).shape) == (other.op, _kind(other), vector_in(other).shape)
