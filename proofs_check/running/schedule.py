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
from proofs_check.claims.repairs import require_faithful, restates
from proofs_check.errors import InputError, InternalError
from proofs_check.results import Result, Status
from proofs_check.running.context.pace import Answers, Pace
from proofs_check.running.context.rounds import ranked, without_wrong_lines
from proofs_check.running.wording import combined, settled, unanswered
from proofs_check.verdict import Ground

MAX_TIMEOUT = 1_000_000

#: By id, each claim with those that it cites.
_Questions = Mapping[str, tuple[Claim, Sequence[Claim]]]


@dataclass(frozen=True)
class Examined:
    """A claim's own result, which depends on the cited claims' statements but not on their statuses."""

    result: Result
    #: The proofs and witnesses that its status rests on, as `replay.written` gives them.
    evidence: str = ""
    #: A prover raised, for want of memory, say, and may well run the next time.
    faulty: bool = False
    #: It was read from a file, and the core has not seen its evidence in this run.
    stored: bool = False


class Memory(Protocol):
    def get(self, claim: Claim, cited: Sequence[Claim]) -> Examined | None: ...

    def put(self, claim: Claim, cited: Sequence[Claim], examined: Examined) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Settings:
    #: Processor seconds for each claim.
    timeout: float = 30.0
    #: If there are any, the steps of a manuscript share their time in turns of so many seconds.
    turns: tuple[float, ...] = ()
    #: Worker processes; by default, one for each core.
    jobs: int | None = None
    cache: Memory | None = None
    #: Whether a stored proof or witness must pass the core again before it is believed.
    replay: bool = False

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
    claims, settings = needed(audit, ids), settings or Settings()
    known: dict[tuple[str, object], Result | InternalError] = {}

    pace = Pace(settings.turns, claims)

    def examined(asked: list[Claim]) -> Answers:
        return _own_results({it.id: (it, audit.cited_by(it)) for it in asked}, settings)

    def own_results(asked: list[Claim]) -> Answers:
        keys = {claim.id: (claim.id, claim.context.struck if claim.context else None) for claim in asked}
        yield from ((id, known[key]) for id, key in keys.items() if key in known)
        with closing(pace.answers([it for it in asked if keys[it.id] not in known], examined)) as found:
            for id, own in found:
                known[keys[id]] = own
                yield id, own

    results = _settled(audit, claims, settings, own_results, progress)
    # A line that was not asked for may be wrong, and is then no premise.
    while (
        lines := {line for result in results.values() for line in result.leans_on if line in audit}
        - results.keys()
    ):
        results = _settled(audit, needed(audit, [*results, *lines]), settings, own_results, None)
    wanted = {claim.id for claim in claims}
    results = ranked({id: it if id in wanted else replace(it, suspicion=0) for id, it in results.items()})
    return {claim.id: _with_files_named(claim, results[claim.id]) for claim in claims}


def _settled(
    audit: Audit,
    claims: list[Claim],
    settings: Settings,
    own_results: Callable[[list[Claim]], Answers],
    progress: Callable[[Result], None] | None,
) -> dict[str, Result]:
    ledger = _Ledger(audit, claims, progress)
    with closing(own_results([claim for claim in claims if not claim.parts])) as found:
        for id, own in found:
            ledger.enter(id, own)

    def again(changed: list[Claim]) -> dict[str, Result]:
        with closing(own_results(changed)) as found:
            return {
                id: own if isinstance(own, Result) else unanswered(audit[id], str(own)) for id, own in found
            }

    sound = {id: own for id, own in ledger.evidence.items() if isinstance(own, Result)}
    overturned = without_wrong_lines({claim.id: claim for claim in claims}, sound, again)
    if overturned := overturned | _false_among_blocked(claims, ledger.results, settings):
        evidence, ledger = ledger.evidence | overturned, _Ledger(audit, claims, None)
        for id, own in evidence.items():
            ledger.enter(id, own)
    if ledger.faults:
        raise InternalError("; ".join(sorted(ledger.faults)))
    for claim in claims:
        if claim.repairs in ledger.results:
            require_faithful(claim, audit[claim.repairs], ledger.results[claim.repairs])
    return {claim.id: ledger.results[claim.id] for claim in claims}


def _with_files_named(claim: Claim, result: Result) -> Result:
    return replace(
        result, uses=tuple({**use, "file": claim.source.naming(use["file"])} for use in result.uses)
    )


def _false_among_blocked(
    claims: list[Claim], results: Mapping[str, Result], settings: Settings
) -> dict[str, Result]:
    """A false line proves anything, so what cites one is searched again by itself, as an assumption is."""
    alone = {
        claim.id: (replace(claim, cites=(), hints=(), hiding=(), assumed="it cites a defect"), ())
        for claim in claims
        if Ground.CITED_DEFECT in results[claim.id].grounds and not (claim.fixed or claim.experiment)
    }
    with closing(_own_results(alone, settings)) as found:
        return {id: own for id, own in found if isinstance(own, Result) and own.status.is_defect}


def _own_results(questions: _Questions, settings: Settings) -> Answers:
    """From the cache what may be believed, then what can be replayed; the rest is examined."""
    missing, doubted = dict(questions), {}
    for id, question in questions.items():
        known = settings.cache.get(*question) if settings.cache else None
        if known and known.stored and settings.replay and _rests_on_a_certificate(known.result.status):
            doubted[id] = known
        elif known:
            del missing[id]
            yield id, known.result
    if doubted:
        with closing(_replays(questions, doubted, settings)) as replays:
            for id, result in replays:
                del missing[id]
                yield id, result
    if missing:
        yield from _examinations(missing, settings)


def _rests_on_a_certificate(status: Status) -> bool:
    return status.is_defect or status in (Status.PROVED, Status.CONDITIONAL)


def _replays(
    questions: _Questions, doubted: Mapping[str, Examined], settings: Settings
) -> Generator[tuple[str, Result], None, None]:
    """Those whose evidence gives the stored status again. Nothing else of the stored result is used."""
    from proofs_check.running.replay import replayed
    from proofs_check.running.workers.pool import in_workers

    timeout = settings.timeout

    def job(id: str) -> Result:
        return replayed(*questions[id], doubted[id].evidence, Budget(timeout))

    with closing(in_workers(job, list(doubted), timeout=timeout, jobs=settings.jobs)) as outcomes:
        for id, outcome in outcomes:
            known = doubted[id]
            if isinstance(outcome, Result) and outcome.status == known.result.status and settings.cache:
                result = replace(outcome, seconds=known.result.seconds)
                settings.cache.put(*questions[id], Examined(result, known.evidence))
                yield id, result


def _examinations(questions: _Questions, settings: Settings) -> Answers:
    # Imported late, so that a run from the cache loads no prover, but before the fork, so workers share them.
    from proofs_check.running.examine import examine_with_evidence, load_for
    from proofs_check.running.replay import written
    from proofs_check.running.workers.pool import Lost, in_workers

    load_for(claim for claim, _ in questions.values())
    timeout, is_kept = settings.timeout, settings.cache is not None

    def job(id: str) -> Examined:
        result, found = examine_with_evidence(*questions[id], Budget(questions[id][0].turn or timeout))
        replayable = is_kept and _rests_on_a_certificate(result.status)
        return Examined(result, written(found) if replayable else "", faulty=bool(found.faults))

    running = in_workers(job, list(questions), timeout=timeout, jobs=settings.jobs, failed=_never_ran)
    with closing(running) as outcomes:
        for id, outcome in outcomes:
            if isinstance(outcome, InputError):
                raise outcome
            if isinstance(outcome, Lost):
                yield id, unanswered(questions[id][0], outcome.reason, timed_out=outcome.timed_out)
            elif isinstance(outcome, InternalError):
                yield id, outcome
            else:
                if settings.cache:
                    settings.cache.put(*questions[id], outcome)
                yield id, outcome.result


def _never_ran(examined: Examined) -> bool:
    """The simulator could not be run at any point that was tried."""
    points = (examined.result.simulation or {}).get("points", ())
    return bool(points) and not any(point["runs"] for point in points)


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
            return combined(claim, self.results)
        own = self.evidence[claim.id]
        try:
            if isinstance(own, InternalError):
                raise InternalError(f"{claim.id}: {own}")
            return settled(claim, own, self.results)
        except InternalError as error:
            self.faults.append(str(error))
            return unanswered(claim, f"internal error: {error}")
