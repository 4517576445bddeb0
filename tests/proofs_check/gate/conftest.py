import pytest

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Source
from proofs_check.claims.jsonl import claim_of
from proofs_check.gate.judging import Gate
from proofs_check.project import Project
from proofs_check.running import Settings


@pytest.fixture
def gate_of(tmp_path):
    """A gate whose claims get the statuses given, so that every pair of them can be tried."""

    def made(statuses, *, statement="x > 0", file="paper.py"):
        def runner(audit, settings, ids):
            return {claim.id: claim.result(statuses[claim.id]) for claim in audit}

        audit = Audit(claim_of(id, statement, source=Source(file, 7)) for id in statuses)
        return Gate(audit, Settings(), Project(root=tmp_path), runner=runner)

    return made


@pytest.fixture
def record(gate_of):
    def recorded(statuses):
        gate = gate_of(statuses)
        assert gate.record(gate.judge()).updated
        return gate.path

    return recorded
