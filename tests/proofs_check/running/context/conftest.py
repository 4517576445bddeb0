import pytest

from proofs_check.running.workers import pool


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """A fork for each of these many small manuscripts would double their cost."""
    monkeypatch.setattr(pool, "in_workers", lambda job, ids, **_: ((id, job(id)) for id in ids))
