"""A step seldom changes more than one part of the line before. What both sides share is taken off."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from proofs_check.core.scalar.linear import linear_form
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.provers.scalar.reading import linear_term, product_of, scaled
from proofs_check.running.context.derivation.forms import factors, is_arithmetic, outer_parts
from proofs_check.running.context.instances import parts_of
from proofs_check.terms.build import ONE, add, div, eq, ge, gt, le, lt, make, mul, sub
from proofs_check.terms.tree import Term

#: The functions that rise, each with how its argument must stand to 0.
_RISING = {"exp": "", "log": "gt", "sqrt": "ge", "Max": "", "Min": ""}


class Peeled(NamedTuple):
    """The goal follows from these. The conditions are only worth showing if they are evident."""

    parts: list[Term]
    conditions: tuple[Term, ...] = ()
    #: Nearly always, the goal holds only if they do.
    is_same: bool = False


def peeled(goal: Term) -> Iterator[Peeled]:
    """The goal is an equation, or has its smaller side first."""
    left, right = goal.args
    if not left.shape:
        (small, a), (big, b) = linear_form(left), linear_form(right)
        shared = {part for part in small if big.get(part) == small[part]}
        sides = [{part: c for part, c in side.items() if part not in shared} for side in (small, big)]
        if shared or (a and a == b):
            ends = (a - b, b - b) if sides[1] or a == b else (a, b)
            yield Peeled([make(goal.op, *map(linear_term, zip(sides, ends, strict=True)))], is_same=True)
            return
        if len(small) == len(big) > 1 and a == b:
            pairs = zip(small.items(), big.items(), strict=True)
            yield Peeled([make(goal.op, *(scaled(c, part) for part, c in pair)) for pair in pairs])
            return
        above, below = Counter(factors(left)), Counter(factors(right))
        if common := above & below:
            factor, *rest = (product_of(it.elements()) for it in (common, above - common, below - common))
            yield from _without_factor(goal.op, factor, *rest)
            return
    if (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args)) and left.args:
        yield from _by_congruence(left, right) if goal.op == "eq" else _by_monotony(left, right, goal.op)
    if (goal.op, left.op, right.op) == ("le", "pow", "exp"):
        (base, p), own = left.args, Counter(factors(right.args[0]))
        if not (count := Counter(factors(p))) - own:
            root = make("exp", product_of((own - count).elements()))
            yield Peeled([le(base, root)], (ge(base, 0), ge(p, 0)), is_same=True)
    yield from in_logarithms(goal)


def is_exponential(term: Term) -> bool:
    return term.op == "exp" or (term.op == "pow" and bool(term.args[1].free))


def in_logarithms(relation: Term) -> Iterator[Peeled]:
    """Where a side has an exponential factor. Under the conditions, the two relations say the same."""
    bases = list[Term]()

    def logarithm(term: Term) -> Term:
        if term.op in ("mul", "div"):
            return (add if term.op == "mul" else sub)(*map(logarithm, term.args))
        if term.op in ("pow", "sqrt"):
            return mul(term.args[1] if term.op == "pow" else div(1, 2), logarithm(term.args[0]))
        bases.extend([term] * (term.op != "exp"))
        return term.args[0] if term.op == "exp" else make("log", term)

    own = [it for side in relation.args for it, _ in factors(side)] if is_comparison(relation) else []
    hidden = (part for it in own if it.op == "add" for part in outer_parts(it))
    if any(map(is_exponential, own)) and not any(map(is_exponential, hidden)):
        other = make(relation.op, *map(logarithm, relation.args))
        is_plain = {it.op for it in relation.args} == {"pow", "exp"}
        yield Peeled([other], tuple(gt(it, 0) for it in bases), is_same=is_plain)


def _without_factor(op: str, factor: Term, left: Term, right: Term) -> Iterator[Peeled]:
    if op == "eq":
        yield Peeled([eq(left, right)], is_same=True)
    else:
        yield Peeled([make(op, left, right)], (make(op, 0, factor),), is_same=True)
        yield Peeled([make(op, right, left)], (make(op, factor, 0),), is_same=True)


def _by_congruence(left: Term, right: Term) -> Iterator[Peeled]:
    pairs = [(a, b) for a, b in zip(parts_of(left), parts_of(right), strict=True) if a is not b]
    are_values = all(
        (a.sort.is_scalar and b.sort.is_scalar) or (a.shape and a.shape == b.shape) for a, b in pairs
    )
    is_inside = left.bound or left.op == "index" or any(it.random for pair in pairs for it in pair)
    if are_values and not is_inside:
        yield Peeled([eq(*pair) for pair in pairs], is_same=left.op in ("pow", *_RISING) and len(pairs) == 1)


def _by_monotony(left: Term, right: Term, op: str) -> Iterator[Peeled]:
    a, b = left.args[0], right.args[0]
    if left.op in _RISING and not a.shape:
        parts = [make(op, *pair) for pair in zip(left.args, right.args, strict=True)]
        yield Peeled(parts, (make(_RISING[left.op], a, 0),) if _RISING[left.op] else (), len(parts) == 1)
    elif left.op == "div" and a is b is ONE:
        yield Peeled([make(op, right.args[1], left.args[1])], (gt(right.args[1], 0),))
    elif left.op == "div" and op == "le":
        yield Peeled([le(a, b), le(right.args[1], left.args[1])], (ge(b, 0), gt(right.args[1], 0)))
    elif left.op == "mul" and op == "le" and [it.op for it in left.args] == [it.op for it in right.args]:
        yield Peeled(list(map(le, left.args, right.args)), tuple(ge(it, 0) for it in left.args))
    elif left.op == "pow" and op == "le":
        p, q = left.args[1], right.args[1]
        if p is q:
            yield Peeled([le(a, b)], (ge(p, 0), ge(a, 0), ge(b, 0)), is_same=True)
            yield Peeled([le(a, b)], (ge(p, 0), ge(a, 0)))
            yield Peeled([le(b, a)], (le(p, 0), gt(b, 0)))
        elif a is b:
            yield Peeled([le(p, q)], (ge(a, 1),), is_same=True)
            yield Peeled([le(q, p)], (lt(0, a), le(a, 1)), is_same=True)
    if op == "le" and not is_arithmetic(left):
        yield from _by_congruence(left, right)
