"""Every run of pytest loads this, so it imports nothing until a test file asks for claims."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

#: The attribute by which `claim_tests` marks what it returns.
REQUEST = "_proofs_check_request"
#: The property of an item that passes with something to say. A warning would fail under `-W error`.
REMARK = "proofs-check"


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    if type(obj) is not type(pytest_pycollect_makeitem) or REQUEST not in vars(obj):
        return None
    from proofs_check.testing.items import Claims

    return Claims.from_parent(collector, name=name, request=vars(obj)[REQUEST])


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for report in terminalreporter.stats.get("passed", ()):
        for name, text in getattr(report, "user_properties", ()):
            if name == REMARK:
                terminalreporter.write_line(f"note {text}")
