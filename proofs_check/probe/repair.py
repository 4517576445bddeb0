"""Searching for a small change that makes a failed claim provable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.core.domains import sufficient
from proofs_check.probe.edits import Edit, Family, repairs
from proofs_check.probe.screening import Screen
from proofs_check.results import Result, Status
from proofs_check.running.examine import examine
from proofs_check.terms import build
from proofs_check.terms.tree import Term

_STRICT = {"le": "lt", "ge": "gt"}
_LONGER_LOOK = 0.15


def proved_repairs(claim: Claim, cited: Sequence[Claim], failure: Result, budget: Budget) -> Iterator[Edit]:
    """Each has been proved from the cited lines as any claim is. No two change the same place."""
    screen, seen = Screen(claim, cited, budget), {(claim.statement, build.TRUE)}
    screen.learn_from(failure)
    mended: set[object] = set()
    undefined = failure.status == Status.ILL_DEFINED
    for family in repairs(claim, _missing_domain(claim, screen) if undefined else build.TRUE):
        if mended.intersection(edit.place for edit in family):
            continue
        fresh = [edit for edit in family if (edit.statement, edit.bound) not in seen]
        for edit in _survivors(fresh, screen, budget):
            seen.add((edit.statement, edit.bound))
            result = examine(edit.applied_to(claim), cited, budget.share(0.6))
            if result.status == Status.PROVED:
                mended.add(edit.place)
                yield edit
                break
            screen.learn_from(result)
            # Past a constant that may be right, a bolder one would only mislead. A bound can be narrowed.
            if not result.status.is_defect and edit.bound is build.TRUE:
                break
        if budget.spent:
            return


def _missing_domain(claim: Claim, screen: Screen) -> Term:
    conditions = build.conjuncts(sufficient(claim.statement))
    tried = zip(conditions, screen.sequents(conditions), strict=True)
    return build.conjunction(*(condition for condition, sequent in tried if screen.fails(sequent)))


def _survivors(family: Family, screen: Screen, budget: Budget) -> Iterator[Edit]:
    statements = [build.implies(edit.bound, edit.statement) for edit in family]
    for edit, sequent in zip(family, screen.sequents(statements), strict=True):
        if budget.spent:
            return
        if (edit.bound is build.TRUE and _repeats_itself(edit.statement)) or screen.known_to_fail(sequent):
            continue
        if screen.seems_to_fail(sequent):
            continue
        # Later edits of the family are bolder, so they would be neither tight nor roomy either.
        if edit.if_tight and not screen.fails(sequent.proving(_strict(sequent.goal))):
            return
        if screen.fails(sequent):
            continue
        if edit.bound is build.TRUE or _leaves_room(edit.bound, screen):
            yield edit
        elif edit.bound.op != "ne":
            return


def _strict(relation: Term) -> Term:
    return build.make(_STRICT[relation.op], *relation.args) if relation.op in _STRICT else relation


def _leaves_room(bound: Term, screen: Screen) -> bool:
    """With x >= 0, the bound x <= 0 leaves a single value."""
    return screen.fails(next(screen.sequents([build.negation(_strict(bound))])), seconds=_LONGER_LOOK)


def _repeats_itself(statement: Term) -> bool:
    """Such as x**2 >= x*x, which is true and says nothing."""
    if statement.op == "eq":
        return statement.args[0] is statement.args[1]
    return statement.op in _STRICT and not any(_exponents(*statement.args).values())


def _exponents(above: Term, below: Term) -> dict[Term, Fraction]:
    """The quotient as a product of powers, by the form of the two terms alone."""
    found = defaultdict[Term, Fraction](Fraction)
    waiting = [(above, Fraction(1)), (below, Fraction(-1))]
    for term, exponent in waiting:
        power = build.constant_value(term.args[1]) if term.op == "pow" else None
        if term.op in ("mul", "div"):
            waiting += [
                (arg, -exponent if k and term.op == "div" else exponent) for k, arg in enumerate(term.args)
            ]
        elif power is not None:
            waiting.append((term.args[0], exponent * power))
        elif term is not build.ONE:
            found[term] += exponent
    return found
