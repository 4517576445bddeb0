import sys

import pytest


@pytest.fixture(autouse=True)
def without_jax(monkeypatch):
    """If an earlier test has loaded JAX, each new interpreter would spend seconds on doing the same."""
    monkeypatch.delitem(sys.modules, "jax", raising=False)
