"""Every run of pytest loads this, so it imports nothing until a test file asks for claims."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

#: The attribute by which `claim_tests` marks what it returns.
REQUEST = "_proofs_check_request"


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    if type(obj) is not type(pytest_pycollect_makeitem) or REQUEST not in vars(obj):
        return None
    from proofs_check.testing.items import Claims

    return Claims.from_parent(collector, name=name, request=vars(obj)[REQUEST])
