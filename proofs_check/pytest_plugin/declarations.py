"""What a test file uses."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass

from proofs_check.api import check
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.claims.section import Section
from proofs_check.errors import InputError
from proofs_check.gate.findings import evidence
from proofs_check.gate.judging import RETRY_FACTOR
from proofs_check.pytest_plugin.marks import REQUEST
from proofs_check.results import Result, Status
from proofs_check.running.schedule import needed
from proofs_check.running.targets.loading import load

PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class Request:
    target: PathName | None
    baseline: PathName | None


def claim_tests(target: PathName | None = None, *, baseline: PathName | None = None) -> Callable[[], None]:
    """A test for each claim, judged as the gate judges it. In a test file: `test_claims = claim_tests()`.

    Paths start at the test file's folder. Without them, the project's settings decide.
    """

    def without_plugin() -> None:
        raise AssertionError("no claim was checked: run pytest with `-p proofs_check.pytest_plugin`")

    setattr(without_plugin, REQUEST, Request(target, baseline))
    return without_plugin


def assert_status(
    claim: Claim | str,
    status: str = "proved",
    *,
    within: Section | PathName | None = None,
    timeout: float = 30.0,
) -> Result:
    """Checks one claim, or the claim with this id, and raises AssertionError unless it has this status.

    `within` is the section or target that holds its parts and all that it cites.

    >>> squares = Section("Squares", vars={"x": "real"})
    >>> assert_status(squares.claim("large", "x**2 >= x", assume=["x >= 1"])).id
    'large'
    >>> assert_status(squares.claim("positive", "x**2 > 0"))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: positive should be proved, and is refuted: x**2 > 0; at x = 0...
    """
    __tracebackhide__ = True
    if status not in list(Status):
        raise InputError(f"`{status}` is no status; there are {', '.join(Status)}")
    id = claim.id if isinstance(claim, Claim) else claim
    claims = _with_citations(claim, within)
    results = check(*claims, timeout=timeout)
    if results[id].status != status and any(result.timed_out for result in results.values()):
        results = check(*claims, timeout=RETRY_FACTOR * timeout)
    if results[id].status != status:
        raise AssertionError(f"{id} should be {status}, and is {evidence(results[id])}")
    return results[id]


def _with_citations(claim: Claim | str, within: Section | PathName | None) -> list[Claim]:
    if isinstance(claim, Claim) and within is None:
        return [claim]
    audit = Audit(within.claims) if isinstance(within, Section) else load(within)
    return needed(audit, [claim.id if isinstance(claim, Claim) else claim])
