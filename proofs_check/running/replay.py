"""Evidence as text, and back. What comes back has passed through the core again."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from proofs_check.budget import Budget
from proofs_check.certificate import read_proofs, write_proofs
from proofs_check.claims.claim import Claim
from proofs_check.claims.dependence import with_doubts
from proofs_check.core.check import Theorem, check
from proofs_check.core.witness import recertify
from proofs_check.crosscheck.mpmath import confirm_witness
from proofs_check.results import Result
from proofs_check.running.dossier import AnnotatedDossier
from proofs_check.running.wording import of_dossier


def written(found: AnnotatedDossier) -> str:
    return json.dumps(_record(found))


def replayed(claim: Claim, cited: Sequence[Claim], evidence: str, budget: Budget) -> Result:
    """The claim's own result from `written` evidence. Raises if that is unsound, or about something else."""
    return of_dossier(with_doubts(claim, cited), cited, _dossier(json.loads(evidence), budget))


def _record(found: AnnotatedDossier) -> dict[str, Any]:
    return vars(found) | {
        "theorems": write_proofs(found.theorems),
        "limits": write_proofs({str(k): theorem for k, theorem in enumerate(found.limits)}),
        "refutation": None,
        "witness": found.witness and found.witness.certificate,
        "narrowed": found.narrowed and _record(found.narrowed),
    }


def _dossier(record: Mapping[str, Any], budget: Budget) -> AnnotatedDossier:
    witness = recertify(record["witness"], budget=budget) if record["witness"] else None
    refutation = witness.refutation if witness else None
    return replace(
        AnnotatedDossier(**record),
        theorems=_theorems(record["theorems"]),
        limits=tuple(_theorems(record["limits"]).values()),
        refutation=refutation,
        witness=witness,
        confirmation=confirm_witness(refutation) if refutation else None,
        narrowed=record["narrowed"] and _dossier(record["narrowed"], budget),
    )


def _theorems(certificate: Mapping[str, Any]) -> dict[str, Theorem]:
    return {name: check(sequent, proof) for name, (sequent, proof) in read_proofs(certificate).items()}
