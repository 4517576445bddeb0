"""Probing a claim: each variant is examined as any claim is, in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import Any

from proofs_check.budget import Budget
from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim
from proofs_check.claims.sites import constant_at, sites
from proofs_check.errors import InternalError
from proofs_check.probe.mutants import mutants
from proofs_check.probe.sharpness import Reach, reach
from proofs_check.probe.suggestions import suggestions
from proofs_check.results import Result, Status
from proofs_check.running.examine import examine
from proofs_check.running.schedule import Settings
from proofs_check.running.wording import unanswered
from proofs_check.running.workers.pool import in_workers
from proofs_check.simulation.experiment import Study
from proofs_check.terms import build

#: Processor seconds for each variant of a formula. That of a simulation gets the full time of a claim.
SECONDS = 3.0
MAX_MUTANTS = 40
MAX_CONSTANTS = 12
_REPAIRS = 3
_REPAIR_SECONDS = 10.0
_CLAIMED_ROLES = ("at least", "at most", "formula", "threshold")


@dataclass(frozen=True)
class Variant:
    change: str
    statement: str
    status: Status
    witness: Mapping[str, str] | None


@dataclass(frozen=True)
class Constant:
    value: str
    within: str
    down: Reach
    up: Reach


@dataclass(frozen=True)
class Probe:
    result: Result
    repairs: Sequence[str] = ()
    #: The claim without each hypothesis in turn.
    hypotheses: Sequence[Variant] = ()
    constants: Sequence[Constant] = ()
    mutants: Sequence[Variant] = ()
    remarks: list[str] = field(default_factory=list)


def probe(audit: Audit, results: Mapping[str, Result], id: str, settings: Settings) -> list[Probe]:
    """One for the claim, or one for each of its parts."""
    return [_probe(audit, results, audit[part], settings) for part in audit[id].parts or [id]]


def _probe(audit: Audit, results: Mapping[str, Result], claim: Claim, settings: Settings) -> Probe:
    result, cited = results[claim.id], audit.cited_by(claim)
    if result.status.is_defect:
        found = suggestions(audit, results, settings, [claim.id], most=_REPAIRS, seconds=_REPAIR_SECONDS)
        if claim.id not in found and result.blocked_by:
            return Probe(result, remarks=[f"probe what it cites: {', '.join(result.blocked_by)}"])
        return Probe(
            result,
            list(map(str, found.get(claim.id, ()))),
            remarks=[] if found.get(claim.id) else ["no small repair was proved"],
        )
    if claim.unread or claim.supposed:
        return Probe(result, remarks=["only a step that is read, with every symbol declared, can be probed"])
    claim = replace(claim, assumed="")
    seconds = settings.timeout if claim.experiment else min(SECONDS, settings.timeout)
    dropped, mutated = list(_without_each_hypothesis(claim)), list(_mutants(claim))
    numbers = [site for site in sites(claim.statement, claim.scope) if constant_at(site) is not None]
    remarks = [
        f"only the first {limit} of {count} {things} were tried"
        for things, count, limit in (
            ("mutants", len(mutated), MAX_MUTANTS),
            ("constants", len(numbers), MAX_CONSTANTS),
        )
        if count > limit
    ]
    if unproved := [other.id for other in cited if results[other.id].status != Status.PROVED]:
        remarks.append(f"every proof here takes {', '.join(unproved)} as true")
    variants, numbers = [*dropped, *mutated[:MAX_MUTANTS]], numbers[:MAX_CONSTANTS]
    jobs: list[Callable[[Budget], Any]] = [partial(examine, variant, cited) for _, variant in variants]
    jobs += [partial(reach, claim, cited, site, direction) for site in numbers for direction in (-1, 1)]
    answers = _answers(jobs, seconds, settings)
    judged = []
    for (change, variant), answer in zip(variants, answers, strict=False):
        own = answer if isinstance(answer, Result) else unanswered(variant, "its worker gave no answer")
        judged.append(Variant(change, variant.text, own.status, own.witness))
    reaches = [it if isinstance(it, Reach) else Reach(None, None) for it in answers[len(variants) :]]
    constants = [
        Constant(str(site.term), str(site.context), *reaches[2 * k : 2 * k + 2])
        for k, site in enumerate(numbers)
    ]
    return Probe(result, (), judged[: len(dropped)], constants, judged[len(dropped) :], remarks)


def _answers(jobs: Sequence[Callable[[Budget], object]], seconds: float, settings: Settings) -> list[object]:
    running = in_workers(
        lambda k: jobs[k](Budget(seconds)), range(len(jobs)), timeout=seconds, jobs=settings.jobs
    )
    with closing(running) as outcomes:
        answers: dict[int, object] = dict(outcomes)
    for answer in answers.values():
        if isinstance(answer, InternalError):
            raise InternalError(f"a variant of the claim: {answer}")
    return [answers[k] for k in range(len(jobs))]


def _without_each_hypothesis(claim: Claim) -> Iterator[tuple[str, Claim]]:
    hypotheses = list(dict.fromkeys(part for whole in claim.hypotheses for part in build.conjuncts(whole)))
    for hypothesis in hypotheses:
        others = tuple(other for other in hypotheses if other is not hypothesis)
        yield str(hypothesis), replace(claim, hypotheses=others)


def _mutants(claim: Claim) -> Iterator[tuple[str, Claim]]:
    simulation = claim.experiment
    if not isinstance(simulation, Study):
        for statement, description in mutants(claim.statement, claim.scope).items():
            yield description, replace(claim, statement=statement)
        return
    # Before the fork, so that each worker need not import SciPy again.
    import_module("proofs_check.simulation.campaign")
    claimed = {role: term for role, term in simulation.terms.items() if role in _CLAIMED_ROLES}
    for formula in dict.fromkeys(claimed.values()):
        changes = mutants(formula, claim.scope) | {
            build.mul(2, formula): f"{formula} is doubled",
            build.div(formula, 2): f"{formula} is halved",
        }
        for mutant, description in changes.items():
            terms = {role: mutant for role, term in claimed.items() if term is formula}
            yield (
                description,
                replace(claim, experiment=replace(simulation, terms={**simulation.terms, **terms})),
            )
