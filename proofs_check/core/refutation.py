"""Checking a counterexample. This is the only place where a `Refutation` is made."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from proofs_check.budget import Budget
from proofs_check.core.check import check
from proofs_check.core.domains import necessary, sufficient
from proofs_check.core.evaluation.evaluator import PRECISIONS, Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined
from proofs_check.core.sequent import Proof, Rejected, Sequent, opened, require
from proofs_check.terms.binding import expand, substitute, substitute_sort
from proofs_check.terms.build import conjunction, eq, make, negation, var
from proofs_check.terms.point import Point, Value
from proofs_check.terms.tree import INTEGER, Sort, Term, subterms


@dataclass(frozen=True)
class Refutation:
    """At `point`, every hypothesis holds and the goal is false or, if `undefined`, has no value."""

    sequent: Sequent
    point: Point
    undefined: bool
    #: Of `failure_at`, if the point was not simply evaluated.
    proof: Proof | None = None


def admit(sequent: Sequent, point: Point, budget: Budget | None = None) -> Evaluator | None:
    """An evaluator at the point, if it is well typed and meets the hypotheses. May raise Undecided."""
    chances = point.probabilities
    if (
        sum(chances) != 1
        or min(chances) <= 0
        or any(f.random or f.sort.kind != "truth" for f in sequent.formulas)
    ):
        return None
    evaluator = Evaluator(point, budget)
    for variable in sequent.variables:
        evaluator.variables.check(variable)
    try:
        return evaluator if all(map(evaluator.value, sequent.hypotheses)) else None
    except Undefined:
        return None


def refute(
    sequent: Sequent, point: Point, *, budget: Budget | None = None, precisions: Iterable[int] = PRECISIONS
) -> Refutation | None:
    """None unless the point is certainly a counterexample. It gives values to the `opened` sequent."""
    sequent = opened(sequent)

    def attempt() -> Refutation | None:
        evaluator = admit(sequent, point, budget)
        try:
            if evaluator is None or evaluator.value(sequent.goal):
                return None
        except Undefined:
            return Refutation(sequent, point, undefined=True)
        return Refutation(sequent, point, undefined=False)

    try:
        return refined(attempt, precisions)
    except Undecided:
        return None


def at_point(formula: Term, point: Point) -> Term:
    """With the point's values for its variables. Only numbers, Lambdas and arrays can be put in."""
    numbers = {x: value for x, value in point.values.items() if x.sort.is_scalar and isinstance(value, Term)}
    values = {
        x: substitute(_written(point.values.get(x), substitute_sort(x.sort, numbers)), numbers)
        for x in formula.free
    }
    return substitute(expand(formula), values)


def _written(value: Value | None, sort: Sort) -> Term:
    if isinstance(value, Term) and not sort.shape and not sort.law:
        return value
    if not isinstance(value, tuple) or not sort.shape:
        raise Rejected("a value cannot be written as a term")
    indices = tuple(var(name, INTEGER) for name in "ij"[: len(sort.shape)])

    def entry(part: Value, depth: int) -> Term:
        if not isinstance(part, tuple):
            return _written(part, INTEGER)
        found = entry(part[-1], depth + 1)
        for k in reversed(range(len(part) - 1)):
            found = make("if", eq(indices[depth], k + 1), entry(part[k], depth + 1), found)
        return found

    return make("array", entry(value, 0), *sort.shape, bound=indices)


def failure_at(sequent: Sequent, point: Point, *, undefined: bool) -> Sequent:
    """What shows the point to be a counterexample, where the goal or a hypothesis cannot be evaluated."""
    sequent = opened(sequent)
    require(not any(x.random for x in sequent.variables), "a random variable has no value to put in")

    def left_open() -> list[Term]:
        evaluator, undecided = admit(Sequent((), conjunction(*sequent.formulas)), point), []
        require(evaluator, "the point is not well formed")
        for hypothesis in sequent.hypotheses if evaluator else ():
            with suppress(Undecided):
                require(evaluator and evaluator.value(hypothesis), "the point fails a hypothesis")
                continue
            undecided += [sufficient(hypothesis), hypothesis]
        return undecided

    try:
        owed = refined(left_open, PRECISIONS[:2])
    except (Undecided, Undefined):
        raise Rejected("the point is ill typed, or a hypothesis has no value there") from None
    goal = sequent.goal
    # sin(x)/x == 1 + O(x**2) says nothing of x = 0 itself.
    has_order = any((part.op, part.name) == ("notation", "O") for part in subterms(goal))
    require(not (undefined and has_order), "an O(...) may hold where its sides have no value")
    owed += [negation(necessary(goal))] if undefined else [sufficient(goal), negation(goal)]
    return Sequent((), at_point(conjunction(*owed), point))


def refute_by_proof(sequent: Sequent, point: Point, proof: Proof, *, undefined: bool) -> Refutation:
    """Raises `Rejected` unless the proof shows `failure_at`."""
    check(failure_at(sequent, point, undefined=undefined), proof)
    return Refutation(opened(sequent), point, undefined, proof)
