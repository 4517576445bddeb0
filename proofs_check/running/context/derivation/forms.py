"""Terms in one spelling, and their parts. As in the core, 1/0 is 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from proofs_check.operators import FUNCTIONS, RELATIONS
from proofs_check.running.context.instances import parts_of, plain_index
from proofs_check.terms.binding import instance
from proofs_check.terms.build import ONE, ZERO, div, make, mul, neg, number, rebuild, var
from proofs_check.terms.tree import CONNECTIVES, NAMED, Term

_ARITHMETIC = frozenset({"add", "neg", "mul", "div", "pow", "if", *FUNCTIONS, *RELATIONS, *CONNECTIVES})
#: The provers know these by their form.
_AS_WRITTEN = ("array", "derivative", "iterate")

#: A factor, and 1 if it stands above the bar or -1 if below.
Factor = tuple[Term, int]


@lru_cache(maxsize=1 << 14)
def tidy(term: Term) -> Term:
    """With plain indices, bound variables named by their height, and the meaning of notation for numbers."""
    if term.op == "defined" or (term.op in NAMED and not any(it.shape or it.random for it in term.args)):
        return tidy(term.args[0])
    if term.bound and term.op not in _AS_WRITTEN:
        bound = tuple(var(f"b'{_height(term)}{'_' * k}", x.sort) for k, x in enumerate(term.bound))
        rest = (plain_index(it) if it.is_integer else it for it in map(tidy, term.args[1:]))
        if term.free.isdisjoint(bound):
            return make(term.op, tidy(instance(term, *bound)), *rest, bound=bound, name=term.name)
    if _is_extremum(term):
        bound = tuple(var(f"b'{_height(term)}{'_' * k}", x.sort) for k, x in enumerate(term.bound))
        if term.free.isdisjoint(bound):
            term = make(term.op, instance(term, *bound), *term.args[1:], bound=bound)
    args = list(map(tidy, term.args))
    if term.op == "index":
        args[1:] = map(plain_index, args[1:])
    return rebuild(term, args)


@lru_cache(maxsize=1 << 14)
def _height(term: Term) -> int:
    return bool(term.bound) + max(map(_height, term.args), default=0)


def _is_extremum(term: Term) -> bool:
    return term.op == "iterate" and term.args[0].op in ("Max", "Min")


def is_arithmetic(term: Term) -> bool:
    return term.op in _ARITHMETIC and not any(arg.shape for arg in term.args)


@lru_cache(maxsize=1 << 14)
def quantities(term: Term) -> tuple[Term, ...]:
    """The unknown numbers of which it is a known function."""
    if is_arithmetic(term):
        return tuple(dict.fromkeys(it for arg in term.args for it in quantities(arg)))
    return (term,) if term.sort.is_scalar and (term.free or term.bound) else ()


def with_quantities(term: Term, values: Mapping[Term, Term]) -> Term:
    """With these put for its quantities, and not for what stands inside others."""
    if term in values or not is_arithmetic(term):
        return values.get(term, term)
    return rebuild(term, (with_quantities(arg, values) for arg in term.args))


def weighted(c: Term, part: Term) -> Term:
    return ZERO if ZERO in (c, part) else part if c is ONE else neg(part) if c is neg(ONE) else mul(c, part)


def summands(term: Term, carries: Callable[[Term], object]) -> Iterator[tuple[Term, Term]]:
    """It is the sum of these coefficients times these parts. Only what `carries` is multiplied out."""
    places = [k for k, arg in enumerate(term.args) if carries(arg)]
    if term.op in ("add", "neg"):
        parts = (it for arg in term.args for it in summands(arg, carries))
        yield from ((c if term.op == "add" else neg(c), it) for c, it in parts)
    elif places and term.op == "mul":
        others = term.args[: places[-1]] + term.args[places[-1] + 1 :]
        inner = summands(term.args[places[-1]], carries)
        yield from ((mul(*others, *[c] * (c is not ONE)), it) for c, it in inner)
    elif 0 in places and term.op == "div":
        yield from ((div(c, term.args[1]), it) for c, it in summands(term.args[0], carries))
    else:
        yield ONE, term


@lru_cache(maxsize=1 << 14)
def outer_parts(term: Term) -> tuple[Term, ...]:
    """Itself, and its parts that stand under no binder."""
    parts = term.args[1 + _is_extremum(term) :] if term.bound else parts_of(term)
    return tuple(dict.fromkeys((term, *(it for part in parts for it in outer_parts(part)))))


def head(term: Term) -> Term | str:
    """The sequence or function of which it is a value; or else its operation."""
    base = term
    while base.op in ("index", "apply", "grad"):
        base = base.args[0]
    return base if base.op == "var" else term.op + term.name


def factors(term: Term, place: int = 1) -> Iterator[Factor]:
    if term.op in ("mul", "div", "neg") and not term.shape:
        yield from [(number(-1), 1)] * (term.op == "neg")
        for k, arg in enumerate(term.args):
            yield from factors(arg, -place if (term.op, k) == ("div", 1) else place)
    elif term is not number(1):
        yield term, place
