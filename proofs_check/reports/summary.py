"""A report's first page and its last: what was found, and what was trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import REPAIRED, Claim
from proofs_check.core.facts import schema_of
from proofs_check.library import FACTS
from proofs_check.library.axioms import AXIOMS
from proofs_check.reports.evidence import ROOM, figure, reference
from proofs_check.reports.outline import statement_of
from proofs_check.reports.prose import Code, Formula, Remark, Run, counted, listed, prose, sentence
from proofs_check.reports.theorems import (
    Passage,
    findings_in,
    is_given,
    is_manuscript,
    passages_of,
    place_of,
    tally,
)
from proofs_check.results import Result, Status
from proofs_check.terms.latex import Typesetter

MEANINGS = {
    Status.PROVED: "holds for every allowed value, and so does all it cites",
    Status.CONDITIONAL: "follows by checked steps from premises or claims that are not proved",
    Status.TESTED: "not proved; survived a stated search or simulation",
    Status.ASSUMED: "taken on trust, for a stated reason",
    Status.UNKNOWN: "not decided",
    Status.UNREAD: "not decided: the formula could not be read without guessing",
    Status.GAP: "does not follow from the lines it cites; it may still be true",
    Status.REFUTED: "false, at a certified witness or by simulation",
    Status.ILL_DEFINED: "a term has no value at a point that meets the hypotheses",
    Status.VACUOUS: "no point meets the hypotheses",
}
_OF_LEADS = " A lead fails at a point that meets the premises which were read, and is probably a slip."
_ALWAYS_COUNTED = (Status.PROVED, Status.TESTED, Status.ASSUMED, Status.UNKNOWN)


@dataclass(frozen=True)
class SummaryRow:
    claim: Claim
    place: str
    status: Status
    repair: Result | None
    possibly_vacuous: bool


@dataclass(frozen=True)
class FlaggedStep:
    """A defect or a lead of a manuscript."""

    claim: Claim
    result: Result

    @property
    def place(self) -> str:
        return place_of(self.claim)

    @property
    def statement(self) -> list[Run]:
        return statement_of(self.claim, Typesetter([self.claim.statement], room=ROOM))


@dataclass(frozen=True)
class Summary:
    title: str
    overview: str
    #: Steps by status. A step is a claim without parts.
    counts: dict[Status, int]
    kernel_checked: int
    possibly_vacuous: int
    theorems: list[SummaryRow]
    errata: list[SummaryRow]
    trusted: list[Remark]
    #: A manuscript has these instead of `theorems` and `errata`, a passage for each chapter.
    flagged: list[FlaggedStep]
    passages: list[Passage]


def summarise(audit: Audit, results: Mapping[str, Result]) -> Summary:
    claims = [claim for claim in audit if claim.id in results]
    steps = [results[claim.id] for claim in claims if not claim.parts]
    found = Counter(step.status for step in steps if not is_given(step))
    parts = {part for claim in claims for part in claim.parts}
    outer = [claim for claim in claims if claim.id not in parts]

    def finding(claim: Claim) -> SummaryRow:
        repairs = [results[id + REPAIRED] for id in (claim.id, *claim.parts) if id + REPAIRED in results]
        faulty = [id for id in claim.parts if id in results and results[id].status.is_defect]
        repair = results.get(claim.id + REPAIRED)
        # Repairs of its links repair a chain only if no faulty link is left without one.
        if repair is None and repairs and all(id + REPAIRED in results for id in faulty):
            repair = min(repairs, key=lambda result: result.status.strength)
        result = results[claim.id]
        return SummaryRow(claim, place_of(claim), result.status, repair, result.possibly_vacuous)

    def is_erratum(claim: Claim) -> bool:
        """A defect of its own, rather than one inherited from a cited line."""
        result = results[claim.id]
        if claim.parts:
            return any(is_erratum(audit[id]) for id in claim.parts if id in results)
        return result.status.is_defect and (not result.blocked_by or result.witness is not None)

    of_manuscript = claims if is_manuscript(claims) else []
    errata = [finding(claim) for claim in outer if not of_manuscript and is_erratum(claim)]
    return Summary(
        audit.title,
        tally(results) + _OF_LEADS * any(step.lead for step in steps)
        if of_manuscript
        else _overview(len(outer), steps, len(errata)),
        {status: found[status] for status in MEANINGS if found[status] or status in _ALWAYS_COUNTED},
        sum(step.kernel_checked for step in steps),
        sum(step.possibly_vacuous for step in steps),
        [finding(claim) for claim in claims if claim.theorem and claim.repairs not in results],
        errata,
        _trusted(audit, results),
        [FlaggedStep(claim, results[claim.id]) for claim in findings_in(of_manuscript, results)],
        passages_of(of_manuscript, results),
    )


def _overview(claims: int, steps: list[Result], errata: int) -> str:
    proved = [step for step in steps if step.status == Status.PROVED]
    defects = sum(step.status.is_defect for step in steps)
    text = f"This report covers {counted(claims, 'claim')} in {counted(len(steps), 'step')}"
    text += ", counting repairs and each link of a chain. "
    if defects:
        text += f"A defect was found in {counted(defects, 'step')}; "
        text += f"the errata list the {counted(errata, 'claim')} where one begins. "
        text += "A faulty step does not make its theorem false."
    else:
        text += "No defect was found."
    if rechecked := sum(step.kernel_checked for step in proved):
        share = 100 * rechecked // len(proved)
        text += f" A proof assistant checked {rechecked:,} of the "
        text += f"{counted(len(proved), 'proved step')} again ({share}%)."
    return text


def _trusted(audit: Audit, results: Mapping[str, Result]) -> list[Remark]:
    claims = [claim for claim in audit if claim.id in results]
    checker = (
        f"the rules and lemma schemas in the core of proofs-check {version('proofs-check')}; "
        f"z3 {version('z3-solver')}; Arb, through python-flint {version('python-flint')}; "
        f"and the operations of SymPy {version('sympy')} that the core uses. Provers and searches only "
        "propose: the core accepts each proof and each exact witness."
    )
    remarks = [
        Remark("Software", [checker]),
        Remark(
            "Transcription",
            ["each verdict is about the formula printed here, under the hypotheses printed here."],
        ),
    ]
    if rechecked := sum(bool(result.mpmath and result.mpmath.get("points")) for result in results.values()):
        second = (
            f"mpmath {version('mpmath')} evaluated {counted(rechecked, 'result')} again, with separate code."
        )
        remarks.append(Remark("Second opinion", [second]))
    if alpha := sum(result.simulation.get("alpha") or 0 for result in results.values() if result.simulation):
        chance = "the chance that any of them refutes a true claim is at most "
        remarks.append(Remark("Simulations", [chance, figure(alpha), "."]))
    grounds = dict.fromkeys(name for claim in claims for name in results[claim.id].rests_on)
    remarks += [
        Remark("Axiom" if name in AXIOMS else "Library theorem", _fact(name))
        for name in grounds
        if name in FACTS and name not in results
    ]
    remarks += [
        Remark("Assumption", [reference(claim.id, results), ": ", *sentence(claim.assumed)])
        for claim in claims
        if results[claim.id].status == Status.ASSUMED and claim.role != "given"
    ]
    if any(result.uses for result in results.values()):
        remarks.append(Remark("Premises", ["that the text says what each step is shown to use."]))
    if supposed := [name for name in grounds if name not in FACTS and name not in audit]:
        remarks.append(Remark("Also relied on", [*listed(map(prose, supposed), "; "), "."]))
    return remarks


def _fact(name: str) -> list[Run]:
    schema = schema_of(name)
    typesetter = Typesetter([*schema.hypotheses, schema.statement], room=ROOM)
    conditions = listed(Formula(typesetter.pieces(condition)) for condition in schema.hypotheses)
    premise = ["if ", *conditions, ", then "] if conditions else []
    statement = Formula(typesetter.pieces(schema.statement))
    return [FACTS[name].title, " (", Code(name), "): ", *premise, statement, "."]
