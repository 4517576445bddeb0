"""What a person came for, the same in every format: the theorems that are in trouble, and the errata."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import REPAIRED, Claim
from proofs_check.reports.prose import counted
from proofs_check.reports.theorems import place_of
from proofs_check.results import Result, Status


@dataclass(frozen=True)
class SummaryRow:
    claim: Claim
    place: str
    status: Status
    repair: Result | None
    possibly_vacuous: bool
    #: Its paper's title, if the audit has several.
    paper: str

    @property
    def title(self) -> str:
        return self.claim.title.replace("`", "")

    @property
    def is_settled(self) -> bool:
        return self.status == Status.PROVED and not self.possibly_vacuous


@dataclass(frozen=True)
class Findings:
    #: By paper, and in each the defects first. A paper with a defect comes before one without.
    troubled: list[SummaryRow]
    proved: list[SummaryRow]
    #: The claims in which a defect begins.
    errata: list[SummaryRow]
    undecided: int = 0

    @property
    def theorems(self) -> list[SummaryRow]:
        return [*self.troubled, *self.proved]

    @property
    def headline(self) -> list[str]:
        faulty = sum(row.status.is_defect for row in self.troubled)
        counts = {"with a defect": faulty, "not fully proved": len(self.troubled) - faulty}
        counts["proved"] = len(self.proved)
        parts = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        theorems = [f"{counted(len(self.theorems), 'theorem')}: {parts}."] * bool(parts)
        undecided = [f"{counted(self.undecided, 'claim')} not decided."] * bool(self.undecided)
        if not self.errata:
            return theorems + ["No defect was found."] * (not faulty) + undecided
        mended = sum(row.repair is not None and row.repair.status == Status.PROVED for row in self.errata)
        errata = "1 erratum" if len(self.errata) == 1 else f"{len(self.errata):,} errata"
        return [*theorems, errata + f", {mended:,} with a proved repair" * bool(mended) + ".", *undecided]


def findings_of(audit: Audit, results: Mapping[str, Result]) -> Findings:
    claims = [claim for claim in audit if claim.id in results]
    parts = {part for claim in claims for part in claim.parts}

    def row(claim: Claim) -> SummaryRow:
        repairs = [results[id + REPAIRED] for id in (claim.id, *claim.parts) if id + REPAIRED in results]
        faulty = [id for id in claim.parts if id in results and results[id].status.is_defect]
        repair = results.get(claim.id + REPAIRED)
        # Repairs of its links repair a chain only if no faulty link is left without one.
        if repair is None and repairs and all(id + REPAIRED in results for id in faulty):
            repair = min(repairs, key=lambda result: result.status.strength)
        result, paper = results[claim.id], audit.papers.get(claim.id, "")
        return SummaryRow(claim, place_of(claim), result.status, repair, result.possibly_vacuous, paper)

    def is_erratum(claim: Claim) -> bool:
        """A defect of its own, rather than one inherited from a cited line."""
        result = results[claim.id]
        if claim.parts:
            return any(is_erratum(audit[id]) for id in claim.parts if id in results)
        return result.status.is_defect and (not result.blocked_by or result.witness is not None)

    theorems = [row(claim) for claim in claims if claim.theorem and claim.repairs not in results]
    troubled = sorted((it for it in theorems if not it.is_settled), key=lambda it: not it.status.is_defect)
    errata = [row(claim) for claim in claims if claim.id not in parts and is_erratum(claim)]
    papers = list(dict.fromkeys(it.paper for it in (*troubled, *theorems, *errata)))

    def by_paper(rows: list[SummaryRow]) -> list[SummaryRow]:
        return sorted(rows, key=lambda it: papers.index(it.paper))

    proved = [it for it in theorems if it.is_settled]
    undecided = sum(results[claim.id].status in (Status.UNKNOWN, Status.UNREAD) for claim in claims)
    return Findings(by_paper(troubled), by_paper(proved), by_paper(errata), undecided)
