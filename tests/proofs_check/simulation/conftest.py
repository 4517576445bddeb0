import pytest

from proofs_check import Section
from proofs_check.budget import Budget
from proofs_check.running.examine import examine


@pytest.fixture
def claim_of():
    def made(experiment, *, let=None, assume=()):
        section = Section("Test", vars={"n": "integer", "x": "real", "v": "vector(n)"}, let=let)
        return section.experiment("claim", experiment, assume=assume)

    return made


@pytest.fixture
def run(claim_of):
    def result(experiment, *, seconds=60, **context):
        claim = claim_of(experiment, **context)
        return examine(claim, (), Budget(seconds))

    return result
