"""Two sides that are one increasing function of different means compare as those means do."""

from __future__ import annotations

from collections import Counter

from proofs_check.core.scalar.linear import rational_value
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.running.context.means.operators import has_means, is_nonnegative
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
        else:
            break
    return build.make(relation.op, left, right), ranges
