"""Examining the claims of an audit in parallel, and settling each once all that it needs is known."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Protocol

from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit, needs
from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError, InternalError
from proofs_check.results import Result, Status
from proofs_check.verdicts.status import BLOCKED, combine, require_faithful, restates, settle

MAX_TIMEOUT = 1_000_000


class Memory(Protocol):
    """Keeps what `examine` found, which depends on the cited claims' statements but not on their statuses."""

    def get(self, claim: Claim, cited: Sequence[Claim]) -> Result | None: ...

    def put(self, claim: Claim, cited: Sequence[Claim], result: Result) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Settings:
    #: Processor seconds for each claim.
    timeout: float = 30.0
    #: Worker processes; by default, one for each core.
    jobs: int | None = None
    cache: Memory | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(f"timeout must be above 0 and at most {MAX_TIMEOUT:,} s, not {self.timeout!r}")
        if self.jobs is not None and (not isinstance(self.jobs, int) or self.jobs < 1):
            raise InputError(f"jobs must be a whole number, at least 1, not {self.jobs!r}")


def needed(audit: Audit, ids: Iterable[str] | None) -> list[Claim]:
    """The claims that `run` gives results for."""
    if ids is None:
        return list(audit)
    claims = audit.closure(ids)
    originals = [claim.repairs for claim in claims if claim.repairs and restates(claim, audit[claim.repairs])]
    return audit.closure([*(claim.id for claim in claims), *originals])


def run(
    audit: Audit,
    settings: Settings | None = None,
    ids: Iterable[str] | None = None,
    progress: Callable[[Result], None] | None = None,
) -> dict[str, Result]:
    """The results of `ids` and all they need, in the author's order. `progress` hears of each as it is known.

    If two methods disagree on a claim, the others are still finished before InternalError is raised.
    """
    claims = needed(audit, ids)
    settings = settings or Settings()
    ledger = _Ledger(audit, claims, progress)
    with closing(_evidence(audit, [claim for claim in claims if not claim.parts], settings)) as found:
        for id, own in found:
            ledger.enter(id, own)
    if overturned := _false_among_blocked(claims, ledger.results, settings):
        evidence, ledger = ledger.evidence | overturned, _Ledger(audit, claims, None)
        for id, own in evidence.items():
            ledger.enter(id, own)
    if ledger.faults:
        raise InternalError("; ".join(sorted(ledger.faults)))
    for claim in claims:
        if claim.repairs in ledger.results:
            require_faithful(claim, audit[claim.repairs], ledger.results[claim.repairs])
    return {claim.id: ledger.results[claim.id] for claim in claims}


def _false_among_blocked(
    claims: list[Claim], results: Mapping[str, Result], settings: Settings
) -> dict[str, Result]:
    """A false line proves anything, so what cites one is searched again by itself, as an assumption is."""
    alone = [
        replace(claim, id=f"{claim.id} alone", cites=(), hints=(), hiding=(), assumed="it cites a defect")
        for claim in claims
        if results[claim.id].method == BLOCKED and not (claim.fixed or claim.experiment)
    ]
    with closing(_evidence(Audit(alone), alone, settings)) as found:
        false = [own for _, own in found if isinstance(own, Result) and own.status.is_defect]
    renamed = (replace(own, id=own.id.removesuffix(" alone")) for own in false)
    return {own.id: own for own in renamed}


def _evidence(
    audit: Audit, claims: list[Claim], settings: Settings
) -> Generator[tuple[str, Result | InternalError], None, None]:
    cache, missing = settings.cache, []
    for claim in claims:
        known = None if cache is None else cache.get(claim, audit.cited_by(claim))
        if known is None:
            missing.append(claim.id)
        else:
            yield claim.id, known
    if not missing:
        return
    # Imported late, so that a run from the cache loads no prover, but before the fork, so workers share them.
    from proofs_check.running.workers.pool import Lost, in_workers
    from proofs_check.verdicts.examine import examine

    timeout = settings.timeout

    def job(id: str) -> Result:
        return examine(audit[id], audit.cited_by(audit[id]), Budget(timeout))

    with closing(
        in_workers(job, missing, timeout=timeout, jobs=settings.jobs, failed=_never_ran)
    ) as outcomes:
        for id, outcome in outcomes:
            claim = audit[id]
            if isinstance(outcome, InputError):
                raise outcome
            if isinstance(outcome, Lost):
                yield id, claim.result(Status.UNKNOWN, reason=outcome.reason, timed_out=outcome.timed_out)
                continue
            if cache is not None and isinstance(outcome, Result):
                cache.put(claim, audit.cited_by(claim), outcome)
            yield id, outcome


def _never_ran(result: Result) -> bool:
    """The simulator was of no use at any point that was tried."""
    points = (result.simulation or {}).get("points", ())
    return bool(points) and all(point["outcome"] == "unusable" for point in points)


class _Ledger:
    """Takes claims' own evidence in any order, and settles them in the order of their citations."""

    def __init__(self, audit: Audit, claims: list[Claim], progress: Callable[[Result], None] | None) -> None:
        self.results: dict[str, Result] = {}
        self.faults: list[str] = []
        self._audit, self._progress = audit, progress
        self.evidence: dict[str, Result | InternalError] = {}
        self._order = TopologicalSorter({claim.id: needs(claim) for claim in claims})
        self._order.prepare()
        self._unblocked = set(self._order.get_ready())

    def enter(self, id: str, own: Result | InternalError) -> None:
        self.evidence[id] = own
        ready = [id] if id in self._unblocked else []
        while ready:
            result = self._settled(self._audit[ready.pop()])
            self.results[result.id] = result
            if self._progress:
                self._progress(result)
            self._order.done(result.id)
            unblocked = self._order.get_ready()
            self._unblocked.update(unblocked)
            ready += [other for other in unblocked if other in self.evidence or self._audit[other].parts]

    def _settled(self, claim: Claim) -> Result:
        if claim.parts:
            return combine(claim, self.results)
        own = self.evidence[claim.id]
        try:
            if isinstance(own, InternalError):
                raise InternalError(f"{claim.id}: {own}")
            return settle(claim, own, self.results)
        except InternalError as error:
            self.faults.append(str(error))
            return claim.result(Status.UNKNOWN, reason=f"internal error: {error}")
