"""The theorems of Fubini and Tonelli, as a way to use a claim about means.

Suppose that E F(a, B) <= E G(a, B) for each fixed a, and that A is independent of B. Then
E F(A, B) <= E G(A, B), if both are integrable. If F is never negative, it is so whenever G is.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from proofs_check.errors import InputError
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import conjunction, constant_value, implies, make, rebuild
from proofs_check.terms.tree import GIVEN_LAWS, NAMED, OVER_OUTCOMES, Term, variables

#: Its name in `rests_on`.
FUBINI = "the theorems of Fubini and Tonelli"


def needs_averaging(formulas: Iterable[Term], values: Mapping[Term, Term]) -> bool:
    """Whether a variable that is fixed inside a mean has a random value."""
    return any(_means(formula, _freed(values)) for formula in formulas)


def averaged(premise: Term, statement: Term, values: Mapping[Term, Term]) -> Term:
    """What follows at `values`, if the premise implies the statement wherever the fixed variables are."""
    _require_independent(conjunction(premise, statement), values)
    relation = _unnamed(statement)
    if relation.op not in ("le", "ge", "eq") or any(side.shape for side in relation.args):
        raise InputError(
            f"`{statement}` cannot be averaged over a value: it is not one `<=`, `>=` or `==` of numbers"
        )
    sides = map(_unnamed, relation.args)
    bodies = [substitute(side.args[0] if side.op == "expectation" else side, values) for side in sides]
    finite = [make("integrable", body) for body in bodies if body.random]
    # The larger side, or the left of an equation, bounds the other.
    bounded = bodies[relation.op != "le"]
    free = bounded.random and _never_negative(bounded) and bodies[0] is not bodies[1]
    owed = [it for it in finite if not (free and it.args[0] is bounded)]
    means = (make("expectation", body) if body.random else body for body in bodies)
    return implies(
        conjunction(_at_almost_all(premise, values), *owed), conjunction(*finite, make(relation.op, *means))
    )


def _freed(values: Mapping[Term, Term]) -> frozenset[Term]:
    return frozenset(variable for variable, value in values.items() if value.random and not variable.random)


@lru_cache(maxsize=1 << 12)
def _means(term: Term, freed: frozenset[Term]) -> frozenset[Term]:
    """The outermost means, and the like, in which one of these variables is free."""
    if term.free.isdisjoint(freed):
        return frozenset()
    if term.op in OVER_OUTCOMES:
        return frozenset([term])
    inside = freed.difference(term.bound)
    return frozenset[Term]().union(*(_means(arg, freed if k else inside) for k, arg in enumerate(term.args)))


def _require_independent(formula: Term, values: Mapping[Term, Term]) -> None:
    freed = _freed(values)
    for variable in values:
        for parameter in freed & variable.free - {variable}:
            raise InputError(f"the type of `{variable}` has `{parameter}`, which cannot be random")
    outer, inner = (
        {x for x in variables(*(values[key] for key in keys)) if x.random}
        for keys in (freed, [key for key in variables(*_means(formula, freed)) if key.random])
    )
    laws = [{x.sort.law for x in side} - GIVEN_LAWS for side in (outer, inner)]
    if outer & inner or all(laws) or (laws[0] | laws[1]) - {"random"}:
        names = ", ".join(sorted(f"`{x}`" for x in freed))
        raise InputError(
            f"a mean holds {names} fixed, so a random value must be independent, by its type, of all "
            "that the mean is over"
        )


def _at_almost_all(formula: Term, values: Mapping[Term, Term]) -> Term:
    """What implies that `formula` holds at almost all values of the freed variables."""
    if needs_averaging([formula], values):
        formula = _unnamed(formula)
        if formula.op == "and":
            return rebuild(formula, (_at_almost_all(part, values) for part in formula.args))
        if formula.op in ("integrable", "surely"):
            return make(formula.op, substitute(formula.args[0], values))
    # This refuses any other mean of a freed variable.
    found = substitute(formula, values)
    return make("surely", found) if found.random else found


def _unnamed(term: Term) -> Term:
    return _unnamed(term.args[0]) if term.op in NAMED else term


def _never_negative(term: Term) -> bool:
    term = _unnamed(term)
    if term.op == "pow":
        return (constant_value(term.args[1]) or 1) % 2 == 0
    return term.op in ("Abs", "exp") or (term.op == "mul" and all(map(_never_negative, term.args)))
