"""What holds of each value of an extremum holds of the extremum."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.running.context.derivation.aggregates import Aggregate, Gathering, aggregate
from proofs_check.running.context.derivation.forms import is_arithmetic, quantities, with_quantities
from proofs_check.running.context.derivation.knowledge import (
    Knowledge,
    Locus,
    Solver,
    Uses,
    all_of,
    conditions_of,
)
from proofs_check.running.context.derivation.magnitudes import course
from proofs_check.terms.build import conjunction, le, make, neg, sub
from proofs_check.terms.tree import Term

_CONTINUOUS = ("add", "neg", "mul", "div", "pow", "exp", "log", "sqrt", "Abs", "Min", "Max")


def by_a_value(knowledge: Knowledge, goal: Term, place: Locus, prove: Solver) -> Iterator[Uses | None]:
    """The goal is an equation, or has its smaller side first."""
    extrema = [it for it in map(aggregate, quantities(goal)) if it and not it.law.is_cumulative]
    small, big = goal.args
    if not extrema:
        return
    if goal.op == "eq":
        yield prove(conjunction(le(small, big), le(big, small)), place)
    elif small.op == "Abs" and any(it.term in quantities(small) for it in extrema):
        yield prove(
            conjunction(*(make(goal.op, it, big) for it in (small.args[0], neg(small.args[0])))), place
        )
    else:
        # A value is no use in the place of one that works for the goal.
        against = (it for it in extrema if not _helps(knowledge, goal, it, place))
        for whole, _ in zip(against, range(2), strict=False):
            if (uses := _is_approached(knowledge, goal, whole, place)) is not None:
                inside = knowledge.inside(whole, place)
                each = prove(with_quantities(goal, {whole.term: inside.value}), inside.place)
                yield None if each is None else uses | inside.closed(each)


def _helps(knowledge: Knowledge, goal: Term, whole: Aggregate, place: Locus) -> bool:
    found = course(knowledge, sub(*goal.args), whole.term, (whole.term, whole.term), place)
    return found is not None and found[0] == (1 if whole.law is Gathering.LEAST else -1)


def _is_approached(knowledge: Knowledge, goal: Term, whole: Aggregate, place: Locus) -> Uses | None:
    """That it is one of its values; or else that the goal is weak, and continuous at it."""
    if whole.is_finite:
        return knowledge.shows(le(*whole.limits), place, 0)

    def is_continuous(term: Term) -> bool:
        if not is_arithmetic(term) or whole.term not in quantities(term):
            return True
        is_exponent = term.op == "pow" and whole.term in quantities(term.args[1])
        return term.op in _CONTINUOUS and not is_exponent and all(map(is_continuous, term.args))

    if goal.op != "le" or not all(map(is_continuous, goal.args)):
        return None
    defined = (it for it in conditions_of(goal) if whole.term in quantities(it))
    return all_of(knowledge.shows(it, place) for it in defined)
