"""Results as JSON (notes/command-line.md). The text is ASCII, so it survives any terminal."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable

from proofs_check.reports.theorems import is_given
from proofs_check.results import Result, Status

SCHEMA = 1


def by_status(results: Iterable[Result]) -> dict[Status, int]:
    """The count of each status that occurs, strongest first."""
    counts = Counter(result.status for result in results)
    return {status: counts[status] for status in reversed(Status) if counts[status]}


def summary(results: list[Result]) -> dict[str, int]:
    """A manuscript's givens are counted apart from the statuses."""
    givens = sum(map(is_given, results))
    counts = by_status(result for result in results if not is_given(result))
    return {status.value: count for status, count in counts.items()} | ({"given": givens} if givens else {})


def result_json(result: Result) -> str:
    return json.dumps(result.to_json())


def audit_json(results: Iterable[Result]) -> str:
    listed = list(results)
    claims = [result.to_json() for result in listed]
    return json.dumps({"schema": SCHEMA, "claims": claims, "summary": summary(listed)}, indent=2)
