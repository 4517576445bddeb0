"""Guesses from SymPy at the value of a sum. They can be wrong, so each is then proved by induction."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from proofs_check.budget import Budget
from proofs_check.provers.structured.atoms import reads_entry, with_bounds_for_entries
from proofs_check.provers.structured.goal import Goal, atoms
from proofs_check.terms import build
from proofs_check.terms.binding import instance, substitute
from proofs_check.terms.build import add, le, sub
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term

MAX_SUMS = 3


def guesses(goal: Goal, written: list[Term], budget: Budget) -> Iterator[list[Term]]:
    """Lemmas to prove in order: the last by induction, and any before it term by term."""
    k = goal.new("k", INTEGER)
    own = atoms("sum", goal.sequent.goal)
    wanted = [total for total in written if set(goal.normal(total).atoms).intersection(own)]
    for total in wanted[:MAX_SUMS]:
        body, limits = instance(total, k), total.args[1:]
        candidates = with_bounds_for_entries(goal, body, k) if reads_entry(body, k) else [body]
        for simpler in (candidate for candidate in candidates if not reads_entry(candidate, k)):
            bound = build.bind("sum", k, simpler, *limits)
            for guess in _values(goal, simpler, k, bound, budget):
                yield [guess] if simpler is body else [le(total, bound), guess]


def _values(goal: Goal, body: Term, k: Term, total: Term, budget: Budget) -> Iterator[Term]:
    """A closed form; then the bounds that comparison with an integral gives for a monotone term."""
    import sympy

    from proofs_check.terms.from_sympy import from_sympy
    from proofs_check.terms.to_sympy import to_sympy

    low, high = total.args[1:]
    scope = Scope().with_variables(k, *goal.sequent.variables)

    def read(expression: sympy.Expr) -> Term:
        generic = expression.replace(sympy.Piecewise, lambda *pieces: _general_piece(pieces))
        return parse(from_sympy(generic), scope)

    # SymPy fails in many ways, and a failed guess is only a guess less.
    with suppress(Exception):
        closed = sympy.summation(to_sympy(body), tuple(map(to_sympy, (k, low, high))))
        if not closed.has(sympy.Sum) and not budget.spent:
            yield build.eq(total, read(closed))
            return
    with suppress(Exception):
        x = sympy.Dummy("x", positive=True)
        primitive = read(
            sympy.integrate(to_sympy(body).subs(to_sympy(k), x), x, risch=None, meijerg=False).subs(
                x, to_sympy(k)
            )
        )

        def area(start: Term, end: Term) -> Term:
            return sub(substitute(primitive, {k: end}), substitute(primitive, {k: start}))

        for estimate in (add(substitute(body, {k: low}), area(low, high)), area(low, add(high, 1))):
            yield from ([le(total, estimate), le(estimate, total)] if not budget.spent else [])


def _general_piece(pieces: tuple[tuple[object, object], ...]) -> object:
    """The case that is no special value of a parameter."""
    return next(value for value, condition in pieces if type(condition).__name__ not in ("Equality", "Or"))
