"""A report's first page and its last: what was found, and what was trusted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.core.facts import schema_of
from proofs_check.library import FACTS
from proofs_check.library.axioms import AXIOMS
from proofs_check.reports.evidence import ROOM, figure, reference, with_its_terms
from proofs_check.reports.findings import Findings, findings_of
from proofs_check.reports.json import by_status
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
    worth_reading,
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
_OF_STEPS = (
    "A step is verified if it follows from the premises that were read, and open otherwise: an open step may "
    "well be right. A statement is verified only if all the steps that it needs are."
)
_OF_LEADS = " A lead is an open step that is probably a slip."
_ALWAYS_COUNTED = (Status.PROVED, Status.TESTED, Status.ASSUMED, Status.UNKNOWN)


@dataclass(frozen=True)
class FlaggedStep:
    """A step of a manuscript that the reader should look at."""

    claim: Claim
    result: Result

    @property
    def place(self) -> str:
        return place_of(self.claim)

    @property
    def statement(self) -> list[Run]:
        return statement_of(self.claim, Typesetter([self.claim.statement], room=ROOM))

    @property
    def slip(self) -> list[Run]:
        return with_its_terms(self.result.slip, self.claim)


@dataclass(frozen=True)
class Summary:
    title: str
    #: The answer, a sentence at a time.
    headline: list[str]
    overview: str
    #: What is counted: every claim that has an id, as in the terminal, the gate and JSON. Givens are apart.
    noun: str
    counts: dict[Status, int]
    kernel_checked: int
    possibly_vacuous: int
    findings: Findings
    trusted: list[Remark]
    #: A manuscript has these instead of `findings`, a passage for each chapter.
    flagged: list[FlaggedStep]
    doubtful: list[FlaggedStep]
    passages: list[Passage]

    @property
    def ranked(self) -> list[tuple[int, Passage]]:
        """The passages that assert something, the most troubled first, each with its chapter's number."""
        asserting = [(k, it) for k, it in enumerate(self.passages, start=1) if it.steps or it.statements]
        return sorted(asserting, key=lambda item: item[1].rank)


def summarise(audit: Audit, results: Mapping[str, Result]) -> Summary:
    claims = [claim for claim in audit if claim.id in results]
    counted_results = [result for result in results.values() if not is_given(result)]
    found = by_status(counted_results)
    of_manuscript = claims if is_manuscript(claims) else []
    findings = Findings([], [], []) if of_manuscript else findings_of(audit, results)
    papers = list(dict.fromkeys(audit.papers[claim.id] for claim in claims if claim.id in audit.papers))
    has_leads = any(result.lead for result in counted_results)
    return Summary(
        f"An audit of {len(papers)} papers" if papers[1:] else papers[0] if papers else audit.title,
        tally(results) if of_manuscript else findings.headline,
        _OF_STEPS + _OF_LEADS * has_leads if of_manuscript else _overview(counted_results),
        "steps and statements" if of_manuscript else "claims",
        {status: found.get(status, 0) for status in MEANINGS if status in found or status in _ALWAYS_COUNTED},
        sum(result.kernel_checked for result in counted_results),
        sum(result.possibly_vacuous for result in counted_results),
        findings,
        _trusted(audit, results),
        [FlaggedStep(claim, results[claim.id]) for claim in findings_in(of_manuscript, results)],
        [FlaggedStep(claim, results[claim.id]) for claim in worth_reading(of_manuscript, results)],
        passages_of(of_manuscript, results),
    )


def _overview(results: list[Result]) -> str:
    proved = [result for result in results if result.status == Status.PROVED]
    text = f"This report covers {counted(len(results), 'claim')}, counting repairs, chains and their links."
    if any(result.status.is_defect for result in results):
        text += (
            " An erratum is a claim in which a defect begins. A faulty step does not make its theorem false."
        )
    if rechecked := sum(result.kernel_checked for result in proved):
        share = 100 * rechecked // len(proved)
        text += f" A proof assistant checked {rechecked:,} of the "
        text += f"{counted(len(proved), 'proved claim')} again ({share}%)."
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
