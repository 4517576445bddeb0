"""The lemma of a claim that cites others, from their lemmas and the one that has them as premises."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from proofs_check.claims.claim import Claim
from proofs_check.core.citations import values_for
from proofs_check.core.domains import sufficient
from proofs_check.core.obligation import obligation_of
from proofs_check.core.schema import Schema
from proofs_check.crosscheck.coq.lemmas import CoqLemma, declared, derivatives
from proofs_check.crosscheck.coq.script import lines
from proofs_check.crosscheck.coq.translation import CoqNames, Unsupported
from proofs_check.terms.binding import expand
from proofs_check.terms.build import TRUE, make
from proofs_check.terms.tree import Term, variables

#: A lemma and its name in Coq.
Named = tuple[str, CoqLemma]


def discharged(claim: Claim, step: Named, cited: Sequence[tuple[Claim, Sequence[Named]]]) -> CoqLemma:
    """`cited` has, for each of `claim.cites`, that claim and its lemma or those of its parts."""
    goal, domain = expand(claim.statement), expand(sufficient(claim.statement))
    if derivatives(goal):
        raise Unsupported("it has a derivative")
    uses = [(step, _unhidden(claim))]
    for citation, (other, lemmas) in zip(claim.cites, cited, strict=True):
        schema = Schema(other.hypotheses, other.statement)
        values = {} if claim.fixed else values_for(schema, citation, claim.scope)[0]
        uses += [(named, {old.name: expand(new) for old, new in values.items()}) for named in lemmas]
    instances = [(name, [values.get(v.name, v) for v in lemma.variables]) for (name, lemma), values in uses]
    own = obligation_of(replace(claim, cites=(), hiding=()), ()).vacuous.hypotheses
    names, binders = declared(
        variables(goal, *own, *(v for _, values in instances for v in values)), CoqNames()
    )
    hypotheses = "".join(f"{names.premise(h)} ->\n  " for h in own if names.can_state(h))
    conclusion = names.text(goal if domain is TRUE else make("and", domain, goal))
    introduced = " ".join(names.text(variable).removeprefix("IZR ") for variable in binders)
    script = lines(
        f"intros {introduced}." if binders else "",
        *(_instance(names, name, values) for name, values in instances),
        "cbv beta; literal_powers; tauto.",
    )
    quantifier = f"forall {' '.join(binders.values())},\n  " if binders else ""
    return CoqLemma(quantifier + hypotheses + conclusion, script, variables=tuple(binders))


def _unhidden(claim: Claim) -> Mapping[str, Term]:
    """What the variable for each hidden definition stands for."""
    hidden = {name: claim.scope.definitions[name] for name in claim.hiding}
    return {
        name: expand(make("lambda", it.body, bound=it.parameters) if it.parameters else it.body)
        for name, it in hidden.items()
    }


def _instance(names: CoqNames, lemma: str, values: Sequence[Term]) -> str:
    """Adds the lemma at these values to the goal's premises, one variable at a time."""
    steps = [f"generalize {lemma}"]
    for value in values:
        if value.op == "lambda" and len(value.bound) == 1:
            steps.append(f"put {names.function(value.bound[0], value.args[0])}")
        else:
            steps.append(f"put {names.argument(value)}")
    return "; ".join(steps) + "."
