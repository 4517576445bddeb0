"""What a repair changes in the claim it repairs."""

from __future__ import annotations

from proofs_check.claims.claim import Claim
from proofs_check.reports.prose import Formula, Run, listed
from proofs_check.terms.latex import Typesetter
from proofs_check.terms.tree import NAMED, Term

_MOST_CHANGES = 3


def describe_change(original: Claim, repair: Claim, typesetter: Typesetter) -> list[Run]:
    def shown(term: Term) -> Formula:
        return Formula(typesetter.pieces(term))

    clauses: list[list[Run]] = []
    if original.text != repair.text:
        pairs = list(dict.fromkeys(differences(original.statement, repair.statement)))
        if 0 < len(pairs) <= _MOST_CHANGES and pairs[0][0] is not original.statement:
            clauses += [[shown(old), " becomes ", shown(new)] for old, new in pairs]
        else:
            clauses.append(["the statement is replaced"])
    before = {definition.name: definition for definition in original.definitions}
    clauses += [
        [shown(new.applied(*new.parameters)), " is redefined"]
        for new in repair.definitions
        if before.get(new.name, new) != new
    ]
    if not clauses:
        clauses.append(["the statement is kept"])
    for verb, these, those in (("also assumes ", repair, original), ("no longer assumes ", original, repair)):
        if extra := [shown(formula) for formula in these.hypotheses if formula not in those.hypotheses]:
            clauses.append([f"it {verb}", *listed(extra)])
    return [*listed(clauses, "; "), "."]


def differences(old: Term, new: Term) -> list[tuple[Term, Term]]:
    """The smallest written parts in which two terms differ, left to right."""
    if old is new:
        return []
    alike = (old.op, old.name, old.bound, len(old.args)) == (new.op, new.name, new.bound, len(new.args))
    if not alike or not old.args:
        return [(old, new)]
    written = slice(1 if old.op in NAMED else 0, None)
    pairs = [
        pair
        for parts in zip(old.args[written], new.args[written], strict=True)
        for pair in differences(*parts)
    ]
    # Two changes in one product read better as one, and a lone symbol is found by its neighbours.
    product = len(set(pairs)) > 1 and old.op in ("mul", "div", "pow")
    lone = old.op in ("add", "mul", "div", "pow") and any(
        before.op in ("var", "number") for before, _ in pairs
    )
    return [(old, new)] if product or lone else pairs
