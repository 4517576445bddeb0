"""Turns each `using` into citations of the steps that its label names."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from proofs_check.claims.claim import Claim
from proofs_check.core.assertion import Citation
from proofs_check.errors import InputError
from proofs_check.manuscript.annotated import StepContext
from proofs_check.manuscript.formula.orders import HIDDEN_CONSTANT
from proofs_check.manuscript.tokens import Token


@dataclass
class Draft:
    claim: Claim
    #: The labels by which it can be cited.
    labels: list[str] = field(default_factory=list)
    #: The labels that it uses, each with the annotation that says so.
    using: list[tuple[str, Token]] = field(default_factory=list)
    #: The annotations in force, and whether they already say it.
    annotated: StepContext | None = None
    is_restated: bool = False


def cite(drafts: list[Draft]) -> list[Claim]:
    named: dict[str, list[str]] = {}
    for draft in drafts:
        for label in dict.fromkeys(draft.labels):
            named.setdefault(label, []).append(draft.claim.id)
    cited: dict[str, list[str]] = {}
    for draft in drafts:
        for label, at in draft.using:
            if label not in named:
                close = get_close_matches(label, named, n=1)
                advice = f"; did you mean `{close[0]}`?" if close else ""
                raise InputError(
                    f"{at.file}:{at.line}: no displayed relation has the label `{label}`{advice}"
                )
        cited[draft.claim.id] = list(dict.fromkeys(id for label, _ in draft.using for id in named[label]))
    claims = {draft.claim.id: draft.claim for draft in drafts}
    try:
        for id in TopologicalSorter(cited).static_order():
            if cited[id]:
                claims[id] = _citing(claims[id], [claims[other] for other in cited[id]])
    except CycleError as error:
        places = " -> ".join(str(claims[id].source) for id in error.args[1][::-1])
        raise InputError(f"{claims[error.args[1][0]].source}: `using` goes in a circle: {places}") from None
    return list(claims.values())


def _citing(claim: Claim, lines: list[Claim]) -> Claim:
    """What was supposed or doubted of a cited line bears on the claim as well."""
    variables, kept = dict(claim.scope.variables), []
    supposed, caveats = list(claim.supposed), list(claim.caveats)
    for line in lines:
        clashes = [name for name, v in line.scope.variables.items() if variables.get(name, v) is not v]
        if HIDDEN_CONSTANT in line.uninterpreted:
            caveats.append(f"{line.id} was left out, since it hides a constant")
            continue
        if clashes:
            caveats.append(f"{line.id} was left out, since `{clashes[0]}` has another type there")
            continue
        kept.append(Citation(line.id))
        variables |= line.scope.variables
        supposed += line.supposed
        if line.unread:
            caveats.append(f"{line.id} could not be read")
    return replace(
        claim,
        cites=tuple(kept),
        scope=replace(claim.scope, variables=variables),
        supposed=tuple(dict.fromkeys(supposed)),
        caveats=tuple(caveats),
    )
