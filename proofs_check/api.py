"""Checking claims from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.claims.jsonl import claim_of
from proofs_check.claims.section import Section
from proofs_check.errors import InputError
from proofs_check.results import Result, Results
from proofs_check.running.context.pace import TURNS
from proofs_check.running.schedule import Settings, run
from proofs_check.running.targets.loading import load, validated


def prove(
    statement: object,
    *,
    assume: Sequence[object] = (),
    vars: Mapping[str, str] | None = None,
    timeout: float = 10.0,
    suggest: bool = False,
) -> Result:
    """Prove or refute one formula, given as text or as a SymPy relation. Variables not in `vars` are real.

    With `suggest`, a claim that fails gets a proved repair in `repairs`, if a small one is found.

    >>> print(prove("x**2 >= x", assume=["x >= 1"]).status)
    proved
    >>> print(prove("x**2 >= x").status)
    refuted
    """
    claim = claim_of("claim", statement, assume=assume, vars=vars)
    return _results(Audit([claim]), Settings(timeout=timeout), suggest)[claim.id]


def check(
    *subjects: Section | Claim | str | os.PathLike[str],
    timeout: float | None = None,
    jobs: int | None = None,
    suggest: bool = False,
) -> dict[str, Result]:
    """The results, by id, of sections, claims, and targets such as `audit` takes. Give all that they cite.

    >>> squares = Section("Squares", vars={"x": "real"})
    >>> _ = squares.claim("positive", "x**2 > 0")
    >>> check(squares)["positive"].witness
    {'x': '0'}
    """
    if not subjects:
        raise InputError("check needs a section, a claim, a path or the name of a bundled audit")
    settings = Settings(turns=TURNS, jobs=jobs) if timeout is None else Settings(timeout=timeout, jobs=jobs)
    claims = dict.fromkeys(claim for subject in subjects for claim in _claims_of(subject))
    ids = {claim.id for claim in claims}
    for claim in claims:
        if not ids.issuperset(claim.parts):
            raise InputError(f"{claim.id} is made of parts: give its section to check")
    return _results(validated(Audit(claims)), settings, suggest)


def _results(audit: Audit, settings: Settings, suggest: bool) -> Results:
    found = run(audit, settings)
    if suggest:
        from proofs_check.probe.suggestions import with_suggestions

        found = with_suggestions(audit, found, settings, warn=warnings.warn)
    return Results(
        (id, replace(result, typeset=audit[id].typeset, claim=None if audit[id].experiment else audit[id]))
        for id, result in found.items()
    )


def _claims_of(subject: object) -> list[Claim]:
    if isinstance(subject, Section):
        return subject.claims
    if isinstance(subject, Claim):
        return [subject]
    if isinstance(subject, str | os.PathLike):
        return list(load(subject))
    if isinstance(subject, list | tuple):
        return [claim for item in subject for claim in _claims_of(item)]
    raise InputError(f"check takes sections, claims and paths, not {type(subject).__name__}")
