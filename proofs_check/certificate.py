"""Proofs as JSON, so that they can be saved, shown and replayed (notes/certificates.md)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from proofs_check.core.sequent import Proof, Sequent
from proofs_check.core.steps import read_steps, write_steps
from proofs_check.errors import InputError
from proofs_check.terms.codec import TermTable, read_table

# A run from the cache loads none of the rules.
if TYPE_CHECKING:
    from proofs_check.core.check import Theorem

VERSION = 1


def write_proofs(theorems: Mapping[str, Theorem]) -> dict[str, Any]:
    """A certificate. The keys name the obligations: "defined" and "holds", or "vacuous"."""
    table = TermTable()

    proofs = {
        name: {
            "hypotheses": list(map(table.add, theorem.sequent.hypotheses)),
            "goal": table.add(theorem.sequent.goal),
            "steps": write_steps(theorem.proof, table),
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

    return {
        name: (
            Sequent(tuple(terms[k] for k in part["hypotheses"]), terms[part["goal"]]),
            read_steps(part["steps"], terms),
        )
        for name, part in certificate.get("proofs", {}).items()
    }
