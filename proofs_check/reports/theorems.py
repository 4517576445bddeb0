"""A manuscript's results as its author sees them: what is wrong, and how far each theorem is verified."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path, PurePath

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.reports.prose import counted
from proofs_check.results import Result, Status

_STEP_ID = re.compile(r"[\w:.-]+@[0-9a-f]{6}(?:-\d+)?")
_WORTH_READING = 5


def is_manuscript(claims: Iterable[Claim]) -> bool:
    return {claim.fixed for claim in claims} == {True}


def is_verified(result: Result) -> bool:
    return result.status in (Status.PROVED, Status.CONDITIONAL)


def is_given(result: Result) -> bool:
    return result.role == "given" and not result.status.is_defect


def is_cut_short(result: Result) -> bool:
    """It is open, and more time might settle it."""
    return result.timed_out and not (is_verified(result) or is_given(result) or result.status.is_defect)


def place_at(file: str, line: int) -> str:
    """Folders are left out, since a report is sent to others."""
    return f"{PurePath(file).name}:{line}"


def place_of(claim: Claim) -> str:
    """Where the paper has it."""
    return claim.where if claim.where or not claim.fixed else place_at(claim.source.file, claim.source.line)


def name_of(claim: Claim) -> str:
    """A manuscript's ids are digests, which say nothing to a reader."""
    return place_of(claim) if claim.fixed else claim.id


def with_places(text: str, claims: Audit) -> str:
    """The text with each step's place for its id."""
    return _STEP_ID.sub(lambda id: place_of(claims[id[0]]) if id[0] in claims else id[0], text)


def source_line(claim: Claim) -> str:
    """The line of its relation sign; or the formula, if there is no such file, as with `filecontents`."""
    if claim.source.packed is not None:
        return claim.source.packed
    try:
        line = Path(claim.source.opened or claim.source.file).read_bytes().splitlines()[claim.source.line - 1]
    except (OSError, IndexError):
        return claim.written
    return line.decode(errors="replace").strip()


def findings_in(claims: Iterable[Claim], results: Mapping[str, Result]) -> list[Claim]:
    """The defects in the author's order, then the leads by rank."""
    flagged = [claim for claim in claims if results[claim.id].status.is_defect or results[claim.id].lead]
    return sorted(flagged, key=lambda claim: results[claim.id].lead or 0)


def worth_reading(claims: Iterable[Claim], results: Mapping[str, Result]) -> list[Claim]:
    """If findings are few, the open steps that a statement rests on; first those that fail at a point."""
    claims = list(claims)
    leaning = Counter(id for it in claims if it.role == "statement" for id in results[it.id].rests_on)
    flagged = findings_in(claims, results)
    steps = [it for it in claims if leaning[it.id] and not is_verified(results[it.id]) and it.role == "step"]
    steps = [step for step in steps if step not in flagged]
    steps.sort(key=lambda step: (not results[step.id].witness, -leaning[step.id]))
    return steps[: max(0, _WORTH_READING - len(flagged))]


def why_open(result: Result) -> str:
    if result.status == Status.UNREAD:
        return "not read"
    return "fails at a point, but a premise may be missing" if result.witness else "no proof was found"


@dataclass(frozen=True)
class Passage:
    """A theorem with its proofs, or what a section holds outside its theorems."""

    title: str
    claims: list[Claim]
    #: Those of the whole manuscript.
    results: Mapping[str, Result]

    @property
    def place(self) -> str:
        return place_of(next((it for it in self.claims if it.role in ("step", "statement")), self.claims[0]))

    @cached_property
    def steps(self) -> list[Result]:
        return [self.results[claim.id] for claim in self.claims if claim.role == "step"]

    @cached_property
    def statements(self) -> list[Result]:
        return [self.results[claim.id] for claim in self.claims if claim.role == "statement"]

    @property
    def verified(self) -> int:
        return sum(map(is_verified, self.steps))

    @property
    def open(self) -> int:
        return len(self.steps) - self.verified

    @property
    def flagged(self) -> str:
        """Its defects and leads, counted."""
        own = [self.results[claim.id] for claim in self.claims]
        counts = {"defect": sum(it.status.is_defect for it in own), "lead": sum(bool(it.lead) for it in own)}
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)

    @property
    def is_verified(self) -> bool:
        return not self.open and self.conclusion in ("", "verified")

    @property
    def rank(self) -> tuple[float, bool, bool]:
        """Defects come first, then leads in their order, then what is open. Theorems precede mere text."""
        own = [self.results[claim.id] for claim in self.claims]
        first = min(0 if result.status.is_defect else result.lead or inf for result in own)
        return first, self.is_verified, not self.claims[0].within

    @property
    def conclusion(self) -> str:
        """What became of the theorem's own statement, if that is a formula."""
        if not all(map(is_verified, self.statements)):
            return "open"
        if any(_rests_on_open_steps(statement, self.results) for statement in self.statements):
            return "rests on open steps"
        return "verified" if self.statements else ""


def _rests_on_open_steps(result: Result, results: Mapping[str, Result]) -> bool:
    lines = filter(_STEP_ID.fullmatch, result.rests_on)
    return any(id not in results or not (is_verified(results[id]) or is_given(results[id])) for id in lines)


def passages_of(claims: Iterable[Claim], results: Mapping[str, Result]) -> list[Passage]:
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        outside = f"Section: {claim.section}" if claim.section else "Outside theorems"
        groups.setdefault(claim.within or outside, []).append(claim)
    return [Passage(title, group, results) for title, group in groups.items()]


def tally(results: Mapping[str, Result]) -> list[str]:
    """The counts of a manuscript, as sentences. A statement is verified only if all that it needs is."""
    listed = list(results.values())
    parts = []
    for role in ("step", "statement"):
        if own := [result for result in listed if result.role == role]:
            verified = sum(
                is_verified(it) and (role == "step" or not _rests_on_open_steps(it, results)) for it in own
            )
            unread = sum(it.status == Status.UNREAD for it in own)
            counts = f"{verified:,} verified, {len(own) - verified:,} open"
            parts.append(f"{counted(len(own), role)}: {counts}" + f" ({unread:,} unread)" * bool(unread))
    if givens := list(filter(is_given, listed)):
        unread = sum(given.status == Status.UNREAD for given in givens)
        parts.append(counted(len(givens), "given") + f" ({unread:,} unread)" * bool(unread))
    if lost := sum(not result.role for result in listed):
        parts.append(f"{lost:,} more unread")
    defects, leads = sum(it.status.is_defect for it in listed), sum(bool(it.lead) for it in listed)
    parts.append(f"{counted(defects, 'defect')}, {counted(leads, 'lead')}")
    if doubtful := sum(result.possibly_vacuous for result in listed):
        parts.append(f"{doubtful:,} possibly vacuous")
    if late := sum(map(is_cut_short, listed)):
        parts.append(f"{late:,} of the open ones ran out of time")
    return [part + "." for part in parts]
