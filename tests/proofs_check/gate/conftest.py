import sys

import pytest

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Source
from proofs_check.claims.jsonl import claim_of
from proofs_check.cli import exit_status
from proofs_check.gate.judging import Gate
from proofs_check.running.project import Project
from proofs_check.running.schedule import Settings


@pytest.fixture
def gate_of(tmp_path):
    """A gate whose claims get the statuses given, so that every pair of them can be tried."""

    def made(statuses, *, statement="x > 0", file="paper.py", **evidence):
        def runner(audit, settings, ids):
            return {claim.id: claim.result(statuses[claim.id], **evidence) for claim in audit}

        audit = Audit(claim_of(id, statement, source=Source(file, 7)) for id in statuses)
        return Gate(audit, Settings(), Project(root=tmp_path), runner=runner)

    return made


@pytest.fixture
def gate(tmp_path, monkeypatch, capsys, without_workers):
    """Runs the command at the root of a repository, and gives its exit status and all that it printed."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    return lambda *arguments: (exit_status(["gate", "--jobs", "1", *arguments]), "".join(capsys.readouterr()))


@pytest.fixture
def record(gate_of):
    def recorded(statuses):
        gate = gate_of(statuses)
        assert gate.record(gate.judge()).updated
        return gate.path

    return recorded
