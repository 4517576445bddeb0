"""An author's hint with its formulas read."""

from __future__ import annotations

from dataclasses import dataclass

from proofs_check.core.sequent import Argument
from proofs_check.terms.tree import Term


@dataclass(frozen=True)
class Advice:
    """By `kind`: the conditions of cases; (variable, start) of induction; the formula of a lemma;
    (variable, expression) of a substitution; or, for use, the `arguments` of the rule `fact`.
    Those of instantiate are pairs of a name and a value.
    The kind `without` names hypotheses that a first attempt, with no hints, is to leave out;
    `forget` names those that every attempt is, and `focus` those that serve only the cited lines."""

    kind: str
    terms: tuple[Term, ...] = ()
    arguments: tuple[Argument, ...] = ()
    by: tuple[Advice, ...] = ()
