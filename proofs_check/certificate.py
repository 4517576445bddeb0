"""Proofs as JSON, so that they can be saved, shown and replayed (notes/certificates.md)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from proofs_check.core.sequent import Argument, Proof, Sequent
from proofs_check.errors import InputError
from proofs_check.terms.codec import TermTable, read_table
from proofs_check.terms.tree import Term

# A run from the cache loads none of the rules.
if TYPE_CHECKING:
    from proofs_check.core.check import Theorem

VERSION = 1


def write_proofs(theorems: Mapping[str, Theorem]) -> dict[str, Any]:
    """A certificate. The keys name the obligations: "defined" and "holds", or "vacuous"."""
    table = TermTable()

    def argument(value: Argument) -> Any:
        if isinstance(value, Term):
            return {"term": table.add(value)}
        return list(map(argument, value)) if isinstance(value, tuple) else value

    proofs = {
        name: {
            "hypotheses": list(map(table.add, theorem.sequent.hypotheses)),
            "goal": table.add(theorem.sequent.goal),
            "steps": [
                [step.rule, argument(step.arguments), len(step.premises)] for step in theorem.proof.steps()
            ],
        }
        for name, theorem in theorems.items()
    }
    return {"version": VERSION, "terms": table.rows, "proofs": proofs}


def read_proofs(certificate: Mapping[str, Any]) -> dict[str, tuple[Sequent, Proof]]:
    """The goals and proofs of a certificate, not yet checked. A witness's certificate has none."""
    if certificate.get("version") != VERSION:
        raise InputError(
            f"this release reads certificates of version {VERSION}, not {certificate.get('version')}"
        )
    terms = read_table(certificate["terms"])

    def argument(value: Any) -> Any:
        if isinstance(value, dict):
            return terms[value["term"]]
        return tuple(map(argument, value)) if isinstance(value, list) else value

    def tree(steps: Sequence[Any]) -> Proof:
        finished: list[Proof] = []
        for name, arguments, count in reversed(steps):
            finished.append(Proof(name, argument(arguments), tuple(finished.pop() for _ in range(count))))
        return finished.pop()

    return {
        name: (Sequent(tuple(terms[k] for k in part["hypotheses"]), terms[part["goal"]]), tree(part["steps"]))
        for name, part in certificate.get("proofs", {}).items()
    }
