"""Running an audit and judging it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from proofs_check.claims.audit import Audit
from proofs_check.gate.baseline import Recorded, read_baseline, usual_place, write_baseline
from proofs_check.gate.entries import entries_of
from proofs_check.gate.findings import (
    NEED_TIME,
    UNRECORDABLE,
    Finding,
    Kind,
    compare,
    of_the_whole,
    requiring_kernel,
)
from proofs_check.gate.matching import predates_premises, records_of
from proofs_check.results import Result
from proofs_check.running.cache import Remembering
from proofs_check.running.context.pace import is_paced
from proofs_check.running.project import Project
from proofs_check.running.schedule import Settings, run
from proofs_check.saving import is_stream

#: A claim that fails for lack of time gets this many times as long.
RETRY_FACTOR = 4

Runner = Callable[[Audit, Settings, Sequence[str] | None], Mapping[str, Result]]


@dataclass(frozen=True)
class Judgement:
    findings: Sequence[Finding]
    #: The folder from which files are named.
    root: Path
    baseline: str
    has_baseline: bool
    #: What the user would type to record this judgement.
    update_command: str
    #: How many simulations the baseline records without their effort.
    unguarded: int = 0
    #: The baseline has a manuscript's steps without their premises.
    is_dated: bool = False
    updated: bool = False

    @property
    def passed(self) -> bool:
        return self.updated or not any(finding.fails for finding in self.findings)

    @property
    def results(self) -> dict[str, Result]:
        return {finding.id: finding.result for finding in self.findings if finding.result is not None}

    def requiring_kernel(self, marked: Mapping[str, Result]) -> Judgement:
        """The judgement of these results, whose proofs a proof assistant must have accepted."""
        findings = [replace(finding, result=marked.get(finding.id)) for finding in self.findings]
        return replace(self, findings=list(map(requiring_kernel, findings)))


class Gate:
    """An audit and its baseline. The baseline is read first, so that a damaged one costs no waiting."""

    def __init__(
        self,
        audit: Audit,
        settings: Settings,
        here: Project,
        *,
        path: Path | None = None,
        runner: Runner = run,
        updating: bool = False,
        update_command: str = "proofs-check gate --update",
    ) -> None:
        self.audit, self.here, self.update_command = audit, here, update_command
        self.path = path or usual_place(here)
        # An empty file, as mktemp makes, has nothing to lose.
        is_empty = updating and self.path.exists() and (is_stream(self.path) or not self.path.stat().st_size)
        self.baseline = None if is_empty else read_baseline(self.path)
        self.entries = entries_of(audit, here.root)
        #: By id, what the baseline has of each claim.
        self.records = records_of(self.entries, self.baseline)
        self.is_dated = predates_premises(self.baseline)
        self.settings = replace(settings, cache=Remembering(settings.cache), replay=True)
        self._runner = runner

    def judge(self) -> Judgement:
        findings = [*self.findings(), *self.of_the_whole()]
        unguarded = sum(
            bool(self.entries[id].effort) and not it.entry.effort for id, it in self.records.items()
        )
        baseline, exists = self.here.relative(self.path), self.baseline is not None
        return Judgement(
            findings, self.here.root, baseline, exists, self.update_command, unguarded, self.is_dated
        )

    def of_the_whole(self) -> list[Finding]:
        read_any = any(not claim.unread for claim in self.audit)
        return of_the_whole(
            self.records.values(),
            self.baseline,
            file=self.here.relative(self.path),
            has_claims=bool(self.entries),
            read_any=read_any,
        )

    def findings(self, ids: Sequence[str] | None = None) -> list[Finding]:
        """One for each of these claims, by default all."""
        results = dict(self._runner(self.audit, self.settings, ids))
        wanted = list(results if ids is None else ids)
        turns = tuple(turn * RETRY_FACTOR for turn in self.settings.turns[-1:])
        longer = replace(self.settings, timeout=self.settings.timeout * RETRY_FACTOR, turns=turns)
        late = [id for id in wanted if self._cut_short(id, results)]
        if late:
            results.update(self._runner(self.audit, longer, late))
        findings = {id: self._compared(results[id]) for id in wanted}
        for id in late:
            if slow := self._cut_short(id, results):
                seconds = turns[0] if turns and is_paced(self.audit[id]) else longer.timeout
                message = (
                    f"{', '.join(slow)} ran out of time twice, the second time after {seconds:g} s, "
                    f"so this says nothing about the mathematics; raise `timeout` ({findings[id].message})"
                )
                findings[id] = replace(findings[id], kind=Kind.TIMED_OUT, message=message)
        return list(findings.values())

    def record(self, judgement: Judgement) -> Judgement:
        """Makes what was found the baseline, unless no baseline could make it pass."""
        if any(finding.kind in UNRECORDABLE for finding in judgement.findings):
            return judgement
        found = [finding.result for finding in judgement.findings if finding.result is not None]
        write_baseline(self.path, (Recorded(self.entries[it.id], it.status, bool(it.lead)) for it in found))
        return replace(judgement, updated=True)

    def _compared(self, result: Result) -> Finding:
        entry, recorded = self.entries[result.id], self.records.get(result.id)
        return compare(
            entry, result, recorded, has_baseline=self.baseline is not None, is_dated=self.is_dated
        )

    def _cut_short(self, id: str, results: Mapping[str, Result]) -> list[str]:
        """If the claim fails, those among it and all it needs to which more time might make a difference."""
        finding = self._compared(results[id])
        # A refutation that was not found in time can leave a recorded erratum a mere gap.
        other_defect = finding.kind == Kind.DEFECT and finding.recorded and finding.recorded.is_defect
        if finding.kind not in NEED_TIME and not other_defect:
            return []
        # Most steps of a real paper stay open however long they are given.
        if self.settings.turns and is_paced(self.audit[id]) and finding.kind != Kind.WEAKER:
            return []
        return [claim.id for claim in self.audit.closure([id]) if results[claim.id].timed_out]
