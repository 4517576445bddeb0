"""Two sides that are one increasing function of different means compare as those means do."""

from __future__ import annotations

from collections import Counter

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.running.context.means.operators import BOUND, has_means, is_named, is_nonnegative, range_of
from proofs_check.terms import build
from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.tree import INTEGER, Term


def peeled(relation: Term, bounds: Ranges, taken: list[Term]) -> tuple[Term, list[Term]]:
    """A relation from which it follows, and the ranges of the indices that this has."""
    if relation.op not in ("le", "ge", "eq"):
        return relation, []
    (left, right), ranges = relation.args, list[Term]()

    def has_sign(term: Term) -> bool:
        return relation.op == "eq" or is_nonnegative(term) or bounds.shows(build.ge(term, 0)) is not None

    if plain := without_logarithm(relation):
        return plain, []
    if relation.op != "eq" and (found := _one_of_many(relation, taken)):
        return found
    while left.op == right.op and has_means(left) | has_means(right):
        op, smaller = left.op, (left if relation.op == "le" else right).args[:1]
        is_alike = left.args[1:] == right.args[1:]
        if op in ("add", "mul"):
            shared = Counter(it for it in left.args if op == "add" or has_sign(it)) & Counter(right.args)
            rests = [list((Counter(side.args) - shared).elements()) for side in (left, right)]
            if not shared or not all(rests) or any(it.shape for it in shared):
                break
            left, right = ((build.add if op == "add" else build.mul)(*rest) for rest in rests)
        elif (
            op in ("sqrt", "exp", "log")
            or (op == "div" and is_alike and has_sign(left.args[1]))
            or (op == "pow" and is_alike and (rational_value(left.args[1]) or 0) > 0 and has_sign(*smaller))
        ):
            left, right = left.args[0], right.args[0]
        elif is_alike and (op == "sum" or (op == "product" and has_sign(*smaller))):
            k = fresh(left.bound[0].name, INTEGER, *taken, *ranges)
            ranges += (build.le(left.args[1], k), build.le(k, left.args[2]))
            left, right = instance(left, k), instance(right, k)
        elif (
            left.args[2:] == right.args[2:]
            and (own := range_of(left, "sum_over"))
            and (other := range_of(right, "sum_over"))
        ):
            point, conditions = _typical(*own, [*taken, *ranges])
            left, right, ranges = instance(own[0], *point), instance(other[0], *point), ranges + conditions
        else:
            break
    return build.make(relation.op, left, right), ranges


def without_logarithm(relation: Term) -> Term | None:
    """The same of a mean, where this bounds its logarithm."""
    if relation.op not in ("le", "ge", "eq") or relation.args[0].op != "log":
        return None
    (value,), bound = relation.args[0].args, relation.args[1]
    return (
        build.make(relation.op, value, build.make("exp", bound))
        if has_means(value) and not has_means(bound)
        else None
    )


def _one_of_many(relation: Term, taken: list[Term]) -> tuple[Term, list[Term]] | None:
    """The greatest of some means is below whatever each is below, and the least above."""
    small, large = relation.args[:: 1 if relation.op == "le" else -1]
    for side, names in (
        (small, ("maximum", "sup_over", "max_over")),
        (large, ("minimum", "inf_over", "min_over")),
    ):
        if has_means(side) and side.op in names:
            k = fresh(side.bound[0].name, INTEGER, *taken)
            one, ranges = instance(side, k), [build.le(side.args[1], k), build.le(k, side.args[2])]
        elif has_means(side) and (own := range_of(side, *names)):
            point, ranges = _typical(*own, taken)
            one = instance(own[0], *point)
        else:
            continue
        return (build.le(one, large) if side is small else build.le(small, one)), ranges
    return None


def _typical(body: Term, domain: Term, taken: list[Term]) -> tuple[list[Term], list[Term]]:
    """A point of the domain, and what is known of it."""
    point = [fresh(x.name.removesuffix(BOUND) + "_one" + BOUND, x.sort, *taken) for x in body.bound]
    weight = instance(domain, *point)
    return point, build.conjuncts(weight.args[1]) if is_named(weight, "Indicator") else []
