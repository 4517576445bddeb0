"""A judgement as text, JSON, GitHub annotations, diagnostics and JUnit XML."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Source
from proofs_check.gate.findings import REMINDERS, UNRECORDABLE, Finding, Kind
from proofs_check.gate.judging import Judgement
from proofs_check.reports.diagnostics import ERROR, NOTE, WARNING, Diagnostic, subject_of
from proofs_check.reports.terminal import plain
from proofs_check.results import Status
from proofs_check.running.project import Project


def as_text(judgement: Judgement) -> str:
    # One premise bears on many steps, so its change is told once.
    alike: dict[object, list[Finding]] = {}
    for finding in _notable(judgement):
        is_shared = (
            finding.kind in (Kind.CHANGED, Kind.READ_ANEW)
            and finding.result is not None
            and finding.result.role
        )
        alike.setdefault(finding.message if is_shared else id(finding), []).append(finding)
    lines = []
    for finding, *others in alike.values():
        more = f"; so too for {len(others)} more" * bool(others)
        place = f"{finding.file}:{finding.line}" if finding.line else finding.file
        word = "FAIL" if finding.fails else "note"
        word = "recorded" if judgement.updated and _is_change(finding) else word
        lines.append(
            _printable(f"{word} {place + ': ' if place else ''}{finding.id}: {finding.message}{more}")
        )
    return "\n".join([*lines, *summary(judgement)])


def as_json(judgement: Judgement) -> str:
    findings = [
        {
            "id": finding.id,
            "kind": finding.kind,
            "fails": finding.fails and not judgement.updated,
            "message": finding.message,
            "status": None if finding.result is None else finding.result.status,
            "recorded": finding.recorded,
            "possibly_vacuous": finding.possibly_vacuous,
            "file": finding.file,
            "line": finding.line,
        }
        for finding in judgement.findings
    ]
    document = {
        "schema": 1,
        "passed": judgement.passed,
        "baseline": judgement.baseline if judgement.has_baseline or judgement.updated else None,
        "updated": judgement.updated,
        "findings": findings,
        "summary": _statuses(judgement),
    }
    return json.dumps(document, indent=2)


def as_annotations(judgement: Judgement) -> str:
    """Workflow commands, which GitHub shows beside the lines of a pull request."""
    lines = []
    for finding in _notable(judgement):
        properties = {
            "file": _in_workspace(finding.file, judgement.root),
            "line": finding.line,
            "title": finding.id,
        }
        listed = ",".join(
            f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for name, value in properties.items()
            if value
        )
        level = "warning" if finding.possibly_vacuous else "notice"
        level = "error" if finding.fails and not judgement.updated else level
        lines.append(f"::{level} {listed}::{_escaped(finding.message)}")
    return "\n".join([*lines, *summary(judgement)])


def as_diagnostics(judgement: Judgement, audit: Audit) -> Iterator[Diagnostic]:
    for finding in _notable(judgement):
        claim = None if finding.result is None else audit[finding.id]
        level = WARNING if finding.possibly_vacuous else NOTE
        yield Diagnostic(
            rule=f"gate/{finding.kind}",
            description=f"Against the baseline: {finding.kind.replace('-', ' ')}.",
            level=ERROR if finding.fails and not judgement.updated else level,
            message=f"{claim.text if claim and claim.fixed else finding.id}: {finding.message}",
            source=claim.source if claim else Source(finding.file, 0, str(judgement.root / finding.file)),
            subject=subject_of(claim) if claim else finding.id,
        )


def as_junit(judgement: Judgement) -> str:
    """A test case for each finding. A known erratum is skipped, as pytest reports an expected failure."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="proofs-check")
    for finding in judgement.findings:
        seconds = 0.0 if finding.result is None else finding.result.seconds
        file, message = _printable(finding.file), _printable(finding.message)
        case = ElementTree.SubElement(suite, "testcase", name=_printable(finding.id), file=file)
        case.attrib |= {"classname": file or "audit", "line": str(finding.line), "time": f"{seconds:.3f}"}
        if finding.fails and not judgement.updated:
            ElementTree.SubElement(case, "failure", type=finding.kind.value, message=message).text = message
        elif finding.kind == Kind.ERRATUM:
            ElementTree.SubElement(case, "skipped", message=message)
        elif finding.possibly_vacuous:
            ElementTree.SubElement(case, "system-out").text = message
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(pattern))) for name, pattern in counted.items()}
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _is_change(finding: Finding) -> bool:
    return finding.fails or finding.kind in REMINDERS


def _notable(judgement: Judgement) -> list[Finding]:
    return [finding for finding in judgement.findings if _is_change(finding) or finding.possibly_vacuous]


def _statuses(judgement: Judgement) -> dict[str, int]:
    counts = Counter(finding.result.status for finding in judgement.findings if finding.result is not None)
    return {status.value: counts[status] for status in reversed(Status) if counts[status]}


def summary(judgement: Judgement) -> list[str]:
    statuses, update = _statuses(judgement), f"`{_printable(judgement.update_command)}`"
    baseline = _printable(Project(root=Path.cwd()).relative(judgement.root / judgement.baseline))
    total, failures = sum(statuses.values()), sum(finding.fails for finding in judgement.findings)
    listed = ", ".join(f"{count} {status}" for status, count in statuses.items())
    if doubtful := sum(finding.possibly_vacuous for finding in judgement.findings):
        listed += f"; {doubtful} possibly vacuous"
    if leads := sum(bool(result.lead) for result in judgement.results.values()):
        listed += f"; {leads} lead{'s' * (leads != 1)}"
    claims = f"{total} claim{'s' * (total != 1)}" + (f" ({listed})" if listed else "")
    if judgement.updated:
        return [f"Recorded {claims} in {baseline}."]
    verdict = f"fails with {failures} finding{'s' * (failures != 1)}" if failures else "passes"
    lines = [f"The gate {verdict}: {claims}."]
    if any(finding.kind in UNRECORDABLE for finding in judgement.findings):
        return lines
    if not judgement.has_baseline:
        lines.append(f"There is no baseline {baseline}; {update} writes it.")
    elif failures:
        lines.append(f"If a change is intended, {update} records it in {baseline}.")
    elif judgement.is_dated:
        lines.append(f"Run {update} to record the premises of each step, so that a change in them fails.")
    elif any(map(_is_change, judgement.findings)):
        lines.append(f"Run {update} to record the progress in {baseline}.")
    elif judgement.unguarded:
        lines.append(f"Run {update} to record the effort of each simulation, so that a cut in it fails.")
    return lines


def _printable(text: str) -> str:
    """One line that neither a terminal nor an XML parser takes for anything but text."""
    return plain(text).replace("\n", " ")


def _escaped(text: str) -> str:
    return _printable(text).replace("%", "%25")


def _in_workspace(file: str, root: Path) -> str:
    """GitHub wants paths from the repository's root, wherever the job runs."""
    path, top = root / file, os.environ.get("GITHUB_WORKSPACE")
    return path.relative_to(top).as_posix() if file and top and path.is_relative_to(top) else file
