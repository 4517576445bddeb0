"""The rule that uses a lemma of an operator's record."""

from __future__ import annotations

from functools import cache, lru_cache

from proofs_check.core.sequent import Sequent, require
from proofs_check.operators import LEMMAS
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import TRUE, implies, var
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER, Term, variables

_SCOPE = Scope().with_variables(*map(var, "abc"), var("k", INTEGER), var("n", INTEGER))


@cache
def schema(name: str) -> tuple[list[Term], Term, Term]:
    """The variables in alphabetical order, the guard and the statement."""
    guard_text, _, text = LEMMAS[name].text.rpartition("=>")
    guard, statement = parse_formula(guard_text, _SCOPE) if guard_text else TRUE, parse_formula(text, _SCOPE)
    return variables(guard, statement), guard, statement


@lru_cache(maxsize=1 << 14)
def lemma_at(name: str, *values: Term) -> tuple[Term, Term]:
    """The guard and the statement at these values of the variables."""
    require(name in LEMMAS, f"there is no lemma `{name}`")
    own, guard, statement = schema(name)
    require(len(values) == len(own), f"`{name}` has {len(own)} variable(s)")
    given = dict(zip(own, values, strict=True))
    return substitute(guard, given), substitute(statement, given)


def lemma(sequent: Sequent, name: str, *values: Term) -> list[Sequent]:
    """H |- guard -> statement; or H |- statement, from H |- guard."""
    guard, statement = lemma_at(name, *values)
    if sequent.goal is implies(guard, statement):
        return []
    require(sequent.goal is statement, f"the goal is no instance of `{name}`")
    return [sequent.proving(guard)]
