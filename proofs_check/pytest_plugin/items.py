"""The collector and the items that the pytest plugin makes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from proofs_check.errors import InputError
from proofs_check.gate.findings import REMINDERS, Kind
from proofs_check.gate.judging import Gate
from proofs_check.gate.opening import open_gate
from proofs_check.pytest_plugin.declarations import Request
from proofs_check.pytest_plugin.marks import REMARK
from proofs_check.reports.terminal import plain

if TYPE_CHECKING:
    from _pytest._code.code import TerminalRepr

_UPDATE = "`proofs-check gate --update` records it"


class KnownErratum(AssertionError):
    """The only failure that is expected of a recorded defect."""


class Claims(pytest.Collector):
    def __init__(self, *, request: Request, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._request = request

    def collect(self) -> Iterator[pytest.Item]:
        target, baseline = self._request.target, self._request.baseline
        try:
            with chdir(self.path.parent):
                gate = open_gate(target, baseline=Path(baseline).absolute() if baseline else None)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for claim in gate.audit:
            yield ClaimItem.from_parent(self, name=claim.id, gate=gate, root=gate.here.root)
        yield Completeness.from_parent(self, name="(no claim is gone)", gate=gate)


class _GateItem(pytest.Item):
    def __init__(self, *, gate: Gate, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.gate = gate

    def repr_failure(
        self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None
    ) -> str | TerminalRepr:
        if isinstance(excinfo.value, AssertionError | InputError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ClaimItem(_GateItem):
    def __init__(self, *, root: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        source = self.gate.audit[self.name].source
        self._place = root / source.file, max(source.line - 1, 0)
        recorded = self.gate.records.get(self.name)
        if recorded and recorded.is_erratum:
            finding = "a lead" if recorded.is_lead else recorded.status
            reason = f"recorded as {finding}; once it is mended, {_UPDATE}"
            # Where the checker alone can make it go away, the gate passes, and so must this.
            strict = not (recorded.is_lead or self.gate.is_dated)
            self.add_marker(pytest.mark.xfail(reason=reason, raises=KnownErratum, strict=strict))

    def runtest(self) -> None:
        [finding] = self.gate.findings([self.name])
        message = f"{finding.file}:{finding.line}: {finding.id}: {finding.message}"
        if finding.kind == Kind.ERRATUM:
            raise KnownErratum(message)
        if finding.fails:
            raise AssertionError(message)
        if finding.possibly_vacuous:
            self.user_properties.append((REMARK, plain(message)))
        if finding.kind in REMINDERS:
            self.add_report_section("call", "proofs-check", f"{message}; {_UPDATE}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return *self._place, self.name


class Completeness(_GateItem):
    def runtest(self) -> None:
        if findings := self.gate.of_the_whole():
            raise AssertionError("\n".join(f"{finding.id}: {finding.message}" for finding in findings))
