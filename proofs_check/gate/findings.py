"""Comparing what was found with what was recorded."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from proofs_check.gate.baseline import Baseline, Recorded
from proofs_check.gate.entries import EFFORT, SPELLED, Entry
from proofs_check.gate.matching import predates_premises
from proofs_check.reports.terminal import POSSIBLY_VACUOUS
from proofs_check.results import Result, Status


class Kind(StrEnum):
    AS_RECORDED = "as-recorded"
    ACCEPTED = "accepted"
    ERRATUM = "known-erratum"
    IMPROVED = "improved"
    NEW_PROVED = "new-proved"
    READ_ANEW = "read-anew"
    LEAD_LOST = "lead-lost"
    DEFECT = "defect"
    LEAD = "lead"
    WEAKER = "weaker"
    LESS_EFFORT = "less-effort"
    ERRATUM_LOST = "erratum-lost"
    CHANGED = "changed"
    GONE = "gone"
    UNRECORDED = "unrecorded"
    UNDECIDED = "undecided"
    UNTIED = "untied"
    TIMED_OUT = "timed-out"
    NOT_KERNEL_CHECKED = "not-kernel-checked"
    NOTHING_CHECKED = "nothing-checked"


REMINDERS = frozenset({Kind.IMPROVED, Kind.NEW_PROVED, Kind.READ_ANEW, Kind.LEAD_LOST})
PASSING = REMINDERS | {Kind.AS_RECORDED, Kind.ACCEPTED, Kind.ERRATUM}
#: Failures that no baseline excuses.
UNRECORDABLE = frozenset({Kind.NOTHING_CHECKED, Kind.UNTIED, Kind.NOT_KERNEL_CHECKED})
#: Failures that a search cut short can cause.
NEED_TIME = frozenset({Kind.WEAKER, Kind.ERRATUM_LOST, Kind.UNRECORDED, Kind.UNDECIDED})


@dataclass(frozen=True)
class Finding:
    """What the gate makes of one claim. One that is gone has no result, and the baseline as its file."""

    id: str
    kind: Kind
    message: str
    result: Result | None = None
    recorded: Status | None = None
    file: str = ""
    line: int = 0

    @property
    def fails(self) -> bool:
        return self.kind not in PASSING

    @property
    def possibly_vacuous(self) -> bool:
        return self.result is not None and self.result.possibly_vacuous


def compare(
    entry: Entry, result: Result, recorded: Recorded | None, *, has_baseline: bool, is_dated: bool
) -> Finding:
    """A baseline `is_dated` if it predates the reading of premises."""
    if entry.untied:
        kind, message = Kind.UNTIED, entry.untied
    elif is_dated and entry.names and (excused := _read_anew(recorded, entry, result)):
        kind, message = excused
    elif recorded:
        kind, message = _with_effort(recorded.entry, entry, *_against(recorded, entry, result, is_dated))
    else:
        kind, message = _unrecorded(result, has_baseline=has_baseline)
    if result.possibly_vacuous and kind in PASSING:
        message += f"; {POSSIBLY_VACUOUS}"
    was = recorded.status if recorded else None
    return Finding(result.id, kind, message, result, was, result.file, result.line)


def of_the_whole(
    records: Iterable[Recorded], baseline: Baseline | None, *, file: str, has_claims: bool, read_any: bool
) -> list[Finding]:
    """The failures that belong to no claim of the audit. `records` are those that do."""
    present = {key for record in records for key in (record.entry.key, *record.joined)}
    is_dated = predates_premises(baseline)
    findings = [
        Finding(key, Kind.GONE, _gone(record), recorded=record.status, file=file)
        for key, record in (baseline or {}).items()
        if key not in present and not (is_dated and _is_lost_file(record))
    ]
    if not read_any:
        why = "no formula could be read" if has_claims else "the target holds no claim"
        findings.append(Finding("(audit)", Kind.NOTHING_CHECKED, f"nothing was checked: {why}"))
    return findings


def requiring_kernel(finding: Finding) -> Finding:
    """The finding under the further demand that a proof assistant has accepted every proof."""
    result = finding.result
    if result is None or result.status != Status.PROVED or result.kernel_checked:
        return finding
    message = "proved, but no proof assistant has accepted the proof"
    return replace(finding, kind=Kind.NOT_KERNEL_CHECKED, message=message)


def evidence(result: Result) -> str:
    """The status and its grounds, on one line."""
    at = ", ".join(f"{name} = {value}" for name, value in (result.witness or {}).items())
    grounds = [at and f"at {at}", result.reason]
    return "; ".join(filter(None, [f"{result.status}: {result.statement}", *grounds]))


def _unrecorded(result: Result, *, has_baseline: bool) -> tuple[Kind, str]:
    if result.status.is_defect:
        return Kind.DEFECT, f"a new defect, {evidence(result)}"
    if result.lead:
        return Kind.LEAD, f"a new lead, {evidence(result)}"
    if has_baseline and result.status == Status.PROVED:
        return Kind.NEW_PROVED, "new, and proved"
    if has_baseline:
        return Kind.UNRECORDED, f"new, not proved and not recorded; it is {evidence(result)}"
    if result.status in (Status.UNKNOWN, Status.UNREAD):
        return Kind.UNDECIDED, evidence(result)
    return Kind.ACCEPTED, result.status


def _read_anew(recorded: Recorded | None, entry: Entry, result: Result) -> tuple[Kind, str] | None:
    """The same text may get another status now that its context is read. Only a new fault fails."""
    was, now = recorded.status if recorded else None, result.status
    if now.is_defect and was and was.is_defect:
        return Kind.ERRATUM, f"a known erratum, {evidence(result)}"
    if now.is_defect or result.lead or now == was:
        return None
    if was is None:
        is_found_now = entry.is_inline or now == Status.UNREAD
        return (Kind.READ_ANEW, f"it was not recorded, and is {now}") if is_found_now else None
    # A `trust` that came or went is an edit.
    if entry.is_trusted != (was == Status.ASSUMED) and Status.UNREAD not in (was, now):
        return None
    return Kind.READ_ANEW, f"it was {was}, and in its context is {now}"


def _against(recorded: Recorded, entry: Entry, result: Result, is_dated: bool) -> tuple[Kind, str]:
    was, now = recorded.status, result.status
    if entry.fingerprint != recorded.entry.fingerprint and not entry.names:
        return Kind.CHANGED, f"{_changes(recorded.entry, entry)}; it was {was}, and is {evidence(result)}"
    if not is_dated and (change := _change_of_context(recorded.entry, entry)):
        flaw = (
            ""
            if recorded.is_erratum or not (result.lead or now.is_defect)
            else f"; it is now {evidence(result)}"
        )
        return Kind.CHANGED, change + flaw
    if result.lead:
        kind, word = (Kind.ERRATUM, "known") if recorded.is_erratum else (Kind.LEAD, "new")
        return kind, f"a {word} lead, {evidence(result)}"
    if recorded.is_lead and now == was:
        # A lead depends on wording and on the search's luck, which a defect does not.
        return Kind.LEAD_LOST, f"it was a lead, and is not now, though it has no proof: {result.statement}"
    if now == was:
        return (
            (Kind.ERRATUM, f"a known erratum, {evidence(result)}")
            if now.is_defect
            else (Kind.AS_RECORDED, now)
        )
    if now.is_defect:
        return Kind.DEFECT, f"a new defect: it was {was}, and is {evidence(result)}"
    if was.is_defect and now.strength < Status.CONDITIONAL.strength:
        # Failing to find a defect again does not mend it.
        return Kind.ERRATUM_LOST, f"it was {was}, and with no proof it is now {evidence(result)}"
    if now.strength < was.strength:
        return Kind.WEAKER, f"weaker: it was {was}, and is {evidence(result)}"
    return Kind.IMPROVED, f"it was {was}, and is now {now}"


def _with_effort(old: Entry, new: Entry, kind: Kind, message: str) -> tuple[Kind, str]:
    """What passes on its status still fails if its simulation could catch less than the recorded one."""
    if kind not in PASSING or not (old.effort and new.effort):
        return kind, message
    changes = {
        name: f"`{name}` was {old.effort[name]}, and is {new.effort[name]}"
        for name in EFFORT
        if new.effort[name] != old.effort[name]
    }
    if cuts := [change for name, change in changes.items() if new.effort[name] < old.effort[name]]:
        return Kind.LESS_EFFORT, f"its simulation can catch less: {'; '.join(cuts)}"
    if changes and kind == Kind.AS_RECORDED:
        return Kind.IMPROVED, f"its simulation can catch more: {'; '.join(changes.values())}"
    return kind, message


def _changes(old: Entry, new: Entry) -> str:
    changes = (
        _change(name, *(_as_list(entry.spelled.get(field, [])) for entry in (old, new)))
        for field, name in SPELLED.items()
    )
    return ", ".join(filter(None, changes)) or "its meaning changed, through a type or a definition"


def _change_of_context(old: Entry, new: Entry) -> str:
    if (old.role == "given") != (new.role == "given"):
        return _change("role", [old.role], [new.role])
    return _change("premises", sorted(old.premises), sorted(new.premises))


def _change(name: str, before: list[str], after: list[str]) -> str:
    removed = [f"`{text}`" for text in before if text not in after]
    added = [f"`{text}`" for text in after if text not in before]
    both = [f"{verb} {', '.join(texts)}" for verb, texts in (("was", removed), ("now", added)) if texts]
    return f"its {name} changed ({'; '.join(both)})" if both else ""


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _is_lost_file(record: Recorded) -> bool:
    """It holds no formula, and the file may be found now."""
    return record.status == Status.UNREAD and record.entry.spelled.get("statement") == r"\input"


def _gone(record: Recorded) -> str:
    statement = record.entry.spelled.get("statement", "")
    return f"gone from the audit, though recorded as {record.status}: {statement}"
