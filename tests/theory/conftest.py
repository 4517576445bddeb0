from dataclasses import replace

import pytest
from hypothesis import Phase, settings

from proofs_check.budget import Budget
from proofs_check.running.examine import examine
from proofs_check.running.targets.loading import load
from proofs_check.terms.parser import parse_formula


@pytest.fixture(scope="session")
def audit():
    return load("rotation-invariance")


@pytest.fixture(scope="session")
def seeded():
    """A planted bug is only to be found, so nothing is shrunk."""
    return settings(max_examples=30, derandomize=True, database=None, deadline=None, phases=[Phase.generate])


@pytest.fixture(scope="session")
def enough_for():
    """A time limit within which the claim has just been proved."""

    def seconds(claim, cited):
        limits = (
            limit for limit in (1, 2, 4, 8, 16) if examine(claim, cited, Budget(limit)).status == "proved"
        )
        return next(limits)

    return seconds


@pytest.fixture
def altered(audit, enough_for):
    """The status of one claim of the module's audit, after an edit or without a hypothesis or a citation.

    With `seconds=None` it gets as long as the unaltered claim needs, so that it does not fail for time alone.
    """

    def status(id, *, edit=None, without=None, seconds=4):
        claim = original = audit[id]
        if edit:
            text = edit[1].join(claim.text.rsplit(edit[0], 1))
            claim = replace(claim, statement=parse_formula(text, claim.scope))
        if without:
            hypotheses = tuple(h for h in claim.hypotheses if without not in str(h))
            claim = replace(
                claim, hypotheses=hypotheses, cites=tuple(c for c in claim.cites if c.id != without)
            )
        parts = [(c.statement, c.hypotheses, c.cites) for c in (claim, original)]
        assert parts[0] != parts[1], "nothing was altered"
        seconds = seconds or enough_for(original, audit.cited_by(original))
        return examine(claim, audit.cited_by(claim), Budget(seconds)).status

    return status
