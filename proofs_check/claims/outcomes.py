"""What a relation between random quantities claims."""

from __future__ import annotations

from proofs_check.errors import InputError
from proofs_check.terms import build
from proofs_check.terms.binding import expand
from proofs_check.terms.tree import OVER_OUTCOMES, Term, subterms


def surely(statement: Term) -> Term:
    """A relation between random quantities is claimed at almost every outcome."""
    if not statement.random:
        return statement
    require_one_reading(expand(statement))
    return build.make("surely", statement)


def require_one_reading(formula: Term) -> None:
    """Implies(X >= 0, Expectation(X) >= 0) is true if its premise is meant almost surely, and else false."""
    if formula.op == "implies":
        premise, conclusion = formula.args
        if premise.random and any(part.op in OVER_OUTCOMES for part in subterms(conclusion)):
            raise InputError(
                f"`{premise}` may be meant almost surely, or at one outcome: "
                "put Surely(...) round it, or round the whole formula"
            )
    for part in formula.args:
        if part.random and part.sort.kind == "truth":
            require_one_reading(part)
