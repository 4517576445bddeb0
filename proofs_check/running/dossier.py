"""The evidence about a formula, with what the examination has to say of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from proofs_check.core.evidence import Dossier
from proofs_check.provers.impasse import Impasse

if TYPE_CHECKING:
    from proofs_check.core.witness import Explanation


@dataclass(frozen=True, kw_only=True)
class AnnotatedDossier(Dossier):
    """What this adds goes into the wording of a result, and has no bearing on its status."""

    narrowed: AnnotatedDossier | None = None
    #: The refutation, in words.
    witness: Explanation | None = None
    #: The hypotheses that contradict each other.
    offending: tuple[str, ...] = ()
    #: How far mpmath re-checked the proved statement.
    rechecked: Mapping[str, int] | None = None
    #: What the search tried.
    searched: str = ""
    #: How the provers or the search broke, if they did.
    faults: tuple[str, ...] = ()
    #: Where a proof that was not found is stuck.
    impasse: Impasse | None = None
    proof_timed_out: bool = False
    search_timed_out: bool = False
