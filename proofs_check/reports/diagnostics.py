"""Findings as editors and code scanners take them: a place, a level and one line of text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import REPAIRED, Claim, Source
from proofs_check.reports.terminal import POSSIBLY_VACUOUS, plain
from proofs_check.reports.theorems import is_given, with_places
from proofs_check.results import Result, Status

ERROR, WARNING, NOTE = "error", "warning", "note"
RULES = {
    "vacuous": "The hypotheses contradict each other.",
    "ill-defined": "The claim has no value at a point that meets its hypotheses.",
    "refuted": "The claim is false at a point that meets its hypotheses.",
    "gap": "The claim does not follow from what it cites.",
    "lead": "The step is probably a slip.",
    "possibly-vacuous": "The claim has a proof, but no point was found to meet its hypotheses.",
    "unread": "A formula, an annotation or a file could not be read.",
    "unknown": "The claim was neither proved nor refuted.",
    "assumed": "The claim is taken without a proof.",
    "tested": "The claim has no proof, but survived a search or a simulation.",
    "conditional": "The claim follows from premises, or from claims that are not proved.",
}
_LONGEST = 1000


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    rule: str
    description: str
    level: str
    message: str
    source: Source
    #: What it is about, in a way that outlasts a move to another line.
    subject: str

    @property
    def path(self) -> Path | None:
        """None for a file in an archive."""
        return None if self.source.packed is not None else Path(self.source.opened or self.source.file)

    @property
    def text(self) -> str:
        text = " ".join(plain(self.message).split())
        return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."


def subject_of(claim: Claim) -> str:
    """A claims file names a line without an id by its number."""
    is_numbered = claim.id == f"line-{claim.source.line}"
    return " ".join([claim.text, *map(str, claim.hypotheses)]) if is_numbered else claim.id


def diagnostics_of(audit: Audit, results: Mapping[str, Result], *, everything: bool) -> Iterator[Diagnostic]:
    """Defects are errors, and what wants a look is a warning. `everything` adds all else that is unproved."""
    for claim in audit:
        # A chain's parts speak for it.
        if claim.id not in results or not results.keys().isdisjoint(claim.parts):
            continue
        rule, level = _kind(claim, results[claim.id])
        if rule in RULES and (everything or level != NOTE):
            yield Diagnostic(
                rule=rule,
                description=RULES[rule],
                level=level,
                message=with_places(_message(claim, rule, results), audit),
                source=claim.source,
                subject=subject_of(claim),
            )


def as_lines(diagnostics: Iterable[Diagnostic]) -> str:
    """An editor opens a file from the working directory."""
    return "".join(f"{_shown(it)}:{it.source.line or 1}: {it.level}: {it.text}\n" for it in diagnostics)


def _shown(diagnostic: Diagnostic) -> str:
    name = os.path.relpath(diagnostic.path) if diagnostic.path else diagnostic.source.file
    return plain(name).replace("\n", " ")


def _kind(claim: Claim, result: Result) -> tuple[str, str]:
    if result.status.is_defect:
        return result.status.value, ERROR
    if result.lead or result.possibly_vacuous:
        return "lead" if result.lead else "possibly-vacuous", WARNING
    if is_given(result) and not claim.unread:
        return "given", NOTE
    # Most steps of a manuscript stay open, and would bury its findings.
    is_undecided = result.status in (Status.UNKNOWN, Status.UNREAD) and not claim.role
    return result.status.value, WARNING if is_undecided else NOTE


def _message(claim: Claim, rule: str, results: Mapping[str, Result]) -> str:
    result, repair = results[claim.id], results.get(claim.id + REPAIRED)
    reason = result.reason if result.brief is None else result.brief
    point = ", ".join(f"{name} = {value}" for name, value in (result.witness or {}).items())
    sides = " and ".join(f"the {side} side is {value}" for side, value in (result.sides or {}).items())
    is_flagged = result.status.is_defect or result.lead
    heading = f"lead {result.lead}" if result.lead else result.status.value
    parts = [
        f"{heading}: {'' if claim.fixed else claim.id + ': '}{result.statement}",
        POSSIBLY_VACUOUS * (rule == "possibly-vacuous"),
        result.slip and f"likely slip: {result.slip}",
        " ".join(filter(None, [point and f"at {point}", sides])) if is_flagged else "",
        "" if rule == "possibly-vacuous" or (result.lead and sides) else reason,
        f"{repair.id} is {repair.status}"
        if repair
        else result.suggestion and f"suggestion: {result.suggestion}",
    ]
    return "; ".join(filter(None, parts))
