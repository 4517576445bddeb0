"""Adding a proved repair to the results of claims that failed."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import islice

from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError, InternalError
from proofs_check.reports.terminal import complain
from proofs_check.results import Repair, Result, Status
from proofs_check.running.cache import Cache
from proofs_check.running.schedule import Settings
from proofs_check.verdict import Ground

#: Processor seconds for each failed claim, and for all of them together.
SECONDS, TOTAL = 3.0, 20.0
_Found = list[tuple[str, str, str]]


def with_suggestions(
    audit: Audit,
    results: Mapping[str, Result],
    settings: Settings,
    ids: Iterable[str] | None = None,
    *,
    warn: Callable[[str], None] = complain,
) -> dict[str, Result]:
    """`results` is what `run` gave. Only the claims in `ids`, by default all, get a suggestion.

    None is sought where the author has written a repair. `warn` hears if the time ran out.
    """
    mended = {id for claim in audit if claim.repairs for id in (claim.repairs, *audit[claim.repairs].parts)}
    wanted = [
        id
        for id in (results if ids is None else ids)
        if id not in mended and _fails_by_itself(audit[id], results[id])
    ]
    found = suggestions(audit, results, settings, wanted, total=TOTAL)
    if left := [id for id in wanted if id not in found]:
        again = "run this again to go on, or " * isinstance(settings.cache, Cache)
        warn(
            f"The search for repairs stopped after {TOTAL:g} processor seconds, with {len(left):,} of "
            f"{len(wanted):,} defects left, from {left[0]} on; "
            f"{again}ask for one with `proofs-check probe ID`."
        )
    first = {id: tuple(repairs[:1]) for id, repairs in found.items()}
    for claim in audit:
        if claim.id in results and claim.parts:
            first[claim.id] = tuple(
                repair._replace(change=f"in {part}, {repair.change}")
                for part in claim.parts
                for repair in first.get(part, ())
            )
    return {id: replace(result, repairs=first.get(id, ())) for id, result in results.items()}


def suggestions(
    audit: Audit,
    results: Mapping[str, Result],
    settings: Settings,
    ids: Iterable[str],
    *,
    most: int = 0,
    seconds: float = SECONDS,
    total: float = TOTAL,
) -> dict[str, list[Repair]]:
    """For each of these claims that fails at a point of its own, and that is reached within `total` seconds.

    It has the one repair that is convincing, if any; or else the `most` likeliest, convincing or not.
    """
    claims = {
        id: _in_its_context(_on_sound_lines(audit[id], results))
        for id in ids
        if _fails_by_itself(audit[id], results[id])
    }
    seconds = min(seconds, settings.timeout)
    cache = settings.cache if isinstance(settings.cache, Cache) else None
    topic = f"{most} repairs in {seconds} s"
    found: dict[str, _Found] = {}
    for id, claim in claims.items():
        if cache and (known := cache.read(topic, claim, audit.cited_by(claim))):
            found[id] = json.loads(known)
    if missing := [id for id in claims if id not in found]:
        # Imported here, so that a run from the cache loads no prover.
        from proofs_check.probe.repair import Repairs
        from proofs_check.running.workers.pool import Lost, in_workers, processor_limit

        def job(id: str) -> tuple[_Found, float]:
            start = time.process_time()
            search = Repairs(claims[id], audit.cited_by(claims[id]), results[id], Budget(seconds))
            variants = islice(search.likeliest(), most) if most else filter(None, [search.convincing()])
            shown = [(it.description, str(it.statement), str(it.bound)) for it in variants]
            return shown, time.process_time() - start

        with closing(in_workers(job, missing, timeout=seconds, jobs=settings.jobs)) as outcomes:
            for id, outcome in outcomes:
                if isinstance(outcome, InternalError):
                    raise InternalError(f"a variant of {id}: {outcome}")
                found[id], spent = outcome if isinstance(outcome, tuple) else ([], processor_limit(seconds))
                # Finding none in the time allowed is no verdict, so it can be kept.
                if cache and (
                    isinstance(outcome, tuple) or (isinstance(outcome, Lost) and outcome.timed_out)
                ):
                    cache.write(topic, claims[id], audit.cited_by(claims[id]), json.dumps(found[id]))
                if (total := total - spent) <= 0:
                    break
    return {
        id: [
            Repair(change, statement, _proviso(claim, results), bound)
            for change, statement, bound in found[id]
        ]
        for id, claim in claims.items()
        if id in found
    }


def _fails_by_itself(claim: Claim, result: Result) -> bool:
    failed = result.status in (Status.REFUTED, Status.ILL_DEFINED, Status.GAP) and result.witness is not None
    return failed and Ground.CITED_DEFECT not in result.grounds and not claim.parts and not claim.experiment


def _on_sound_lines(claim: Claim, results: Mapping[str, Result]) -> Claim:
    """A false line would prove any repair."""
    return replace(
        claim, cites=tuple(cited for cited in claim.cites if not results[cited.id].status.is_defect)
    )


def _in_its_context(claim: Claim) -> Claim:
    """With what the text gives it as hypotheses. Earlier lines may be wrong, and stay out."""
    if claim.context is None:
        return claim
    # Imported here, so that an audit of Python claims loads no reader.
    from proofs_check.manuscript.context.premises import Standing
    from proofs_check.manuscript.context.setting import StepSetting
    from proofs_check.manuscript.context.situation import situation_of

    assert isinstance(claim.context, StepSetting)
    try:
        situation = situation_of(claim.context)
    except InputError:
        return claim
    unsure = Standing.LINE, Standing.POSSIBLE
    givens = (known.formula for known in situation.known if known.source.standing not in unsure)
    hypotheses = tuple(dict.fromkeys(givens))
    return replace(
        claim, statement=situation.statement, scope=situation.scope, hypotheses=hypotheses, context=None
    )


def _proviso(claim: Claim, results: Mapping[str, Result]) -> str:
    unproved = dict.fromkeys(cited.id for cited in claim.cites if results[cited.id].status != Status.PROVED)
    return f" (proved from {', '.join(f'{id}, which is {results[id].status}' for id in unproved)})" * bool(
        unproved
    )
