"""Every run of pytest loads this, so it imports nothing until a test file asks for claims."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs_check.pytest_plugin.marks import REMARK, REQUEST

if TYPE_CHECKING:
    import pytest


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    if type(obj) is not type(pytest_pycollect_makeitem) or REQUEST not in vars(obj):
        return None
    from proofs_check.pytest_plugin.items import Claims

    return Claims.from_parent(collector, name=name, request=vars(obj)[REQUEST])


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for report in terminalreporter.stats.get("passed", ()):
        for name, text in getattr(report, "user_properties", ()):
            if name == REMARK:
                terminalreporter.write_line(f"note {text}")
