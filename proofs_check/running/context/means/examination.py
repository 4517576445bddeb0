"""A step with means is examined in several readings, the cheapest first."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Protocol

from proofs_check.budget import Budget
from proofs_check.claims.claim import Claim
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.setting import StepSetting, use_of
from proofs_check.manuscript.context.situation import Situation
from proofs_check.results import Result
from proofs_check.running.context.means.operators import has_means, is_named, means_of, relation_in
from proofs_check.running.context.means.readings import Reader, Reduction
from proofs_check.running.context.means.spot import Basis
from proofs_check.running.context.means.text import Text
from proofs_check.running.context.means.variables import by_variables
from proofs_check.running.context.rounds import VERIFIED
from proofs_check.running.wording import unanswered
from proofs_check.terms.tree import subterms

_PARTLY = "its means were not interpreted in full"
#: A reason that may hold on average, and at no single outcome.
_OF_LAWS = re.compile(
    r"(?:un|non-?|sub-?)?(?:independ|zero|vanish|mean|cent|ortho|correl|biased|martin|distrib|symm|gauss|normal)"
)
#: Processor seconds for a first try at each reading.
_FIRST_TRY = 0.25


class Examination(Protocol):
    """Of a step without means."""

    def derived(self, budget: Budget) -> Result | None: ...

    def result(self) -> Result: ...


Examiner = Callable[[Situation, Budget], Examination]


def examine_means(
    claim: Claim, setting: StepSetting, situation: Situation, budget: Budget, examiner: Examiner
) -> Result:
    if not situation.chance:
        return examiner(situation, budget).result()
    try:
        return _examined(Text(setting, situation), budget, examiner)
    except InputError as error:
        return unanswered(claim, f"its means could not be interpreted: {error}")


def _examined(text: Text, budget: Budget, examiner: Examiner) -> Result:
    written, unfolded = cache(Reader(text).by_moments), text.unfolded()
    if not has_means(unfolded.goal):
        return _worded(written(), examiner(written().situation, budget).result())
    readings, results = list[Reduction](), list[Result]()
    for reading in _readings(written, unfolded):
        readings.append(reading)
        time = budget.share(0.15, at_most=_FIRST_TRY)
        result = None if reading.is_exact else examiner(_for_proofs(reading), time).derived(time)
        if result is not None:
            return _worded(reading, result)
        if budget.spent:
            break
    # A failing point says nothing where it may give a mean any value.
    telling = [it for it in readings if not (it.strangers or it.is_pointwise or it.text.is_stronger)]
    telling.sort(key=lambda it: not it.is_model or it.is_exact)
    outcomes = [it for it in readings if it.is_pointwise and all(map(has_means, unfolded.goal.args))]
    notions = (relation_in(it.formula).args[0].name for it in text.notions)
    if text.goal.op == "eq" or any(map(_OF_LAWS.match, (*text.setting.reasons, *notions))):
        outcomes = []
    tries = [(it, True) for it in telling[:1] if not it.is_exact]
    tries += ((it, it in telling) for it in readings if it.is_pointwise or it.is_exact)
    tries += ((it, True) for it in (*telling, *outcomes) if not it.text.is_stronger)
    lead = None
    for reading, may_fail in dict.fromkeys(tries or [(written(), False)]):
        is_stronger = reading.is_exact or not may_fail
        if results and (budget.spent or (lead is not None and not is_stronger)):
            continue
        situation = reading.situation if may_fail and lead is None else _for_proofs(reading)
        result = _worded(reading, examiner(situation, budget.share(0.6 if may_fail else 0.4)).result())
        if result.status in VERIFIED:
            return result
        if result.suspicion and (result.slip or reading.is_model) and not _may_lack_words(reading):
            lead = result
        results.append(result)
    if lead is not None:
        return lead
    return replace(
        results[0],
        reason="no proof was found from the premises that were read and the laws of expectations",
        brief=None,
        witness=None,
        sides=None,
        mpmath=None,
        suspicion=0,
        needs="",
        leans_on=tuple(dict.fromkeys(step for it in results for step in it.leans_on)),
        timed_out=budget.spent or any(it.timed_out for it in results),
    )


def _may_lack_words(reading: Reduction) -> bool:
    """Words mostly say why one event is less likely than another."""
    text = reading.text
    has_events = any(is_named(value, "Indicator") for _, value in means_of(text.goal))
    is_open = reading.is_exact or (has_events and reading.is_pointwise)
    is_worked_out = reading.is_model and not reading.is_exact and has_means(text.goal)
    return (is_open and text.goal.op != "eq" and text.has_unread_words) or not (
        text.is_understood or is_worked_out
    )


def _for_proofs(reading: Reduction) -> Situation:
    """A caveat keeps the examiner from looking for a slip."""
    certain = [it for it in reading.situation.known if it.source.standing is not Standing.POSSIBLE]
    return replace(reading.situation, known=certain, caveats=(*reading.situation.caveats, _PARTLY))


def _readings(written: Callable[[], Reduction], text: Text) -> Iterator[Reduction]:
    """Each is made only once those before it have failed."""
    narrowed = text.narrowed()
    in_full = cache(Reader(text, in_full=True).by_moments)
    sides = [set(means_of(side)) for side in text.goal.args]
    has_sums = any(it.op == "sum" for it in subterms(text.goal))

    def by_outcomes() -> Reduction | None:
        return Reader(narrowed).by_outcomes() or Reader(text).by_outcomes()

    def if_told() -> Reduction | None:
        """Where the means differ, the text's equations most often tell how."""
        is_told = sides[:1] != sides[1:] and not has_sums and not in_full().strangers
        return in_full() if in_full().basis.premises and (is_told or in_full().is_model) else None

    def if_enough() -> Reduction | None:
        return None if written().strangers else written()

    ways: list[Callable[[], Reduction | None]] = [if_told, if_enough, by_outcomes, written, in_full]
    if all(len(it) == 1 for it in sides) and len({mean for it in sides for mean, _ in it}) == 1:
        # One mean on each side: most often only what stands under it was changed.
        ways.insert(0, by_outcomes)
    if narrowed is not text:
        ways.append(Reader(narrowed, in_full=True).by_moments)
    seen = set()
    ways += (partial(Reader(text).by_outcomes, is_towered=True), partial(by_variables, narrowed))
    for way in ways:
        with suppress(InputError):
            if reading := way():
                content = reading.situation.statement, *(it.formula for it in reading.situation.known)
                yield from [reading] * (content not in seen)
                seen.add(content)


def _worded(reading: Reduction, result: Result) -> Result:
    """As a result of the step that was written, with all that its reading rests on."""
    text = reading.text
    uses = {tuple(use.values()) for use in result.uses}
    whole = Basis()
    for basis in (reading.basis, *(it for source, it in reading.bases if use_of(source) in uses)):
        whole.add(basis)
    premises = [*text.rests_on, *whole.premises]
    steps = (step for it in premises for step in it.source.step.split())
    result = replace(
        result,
        statement=str(text.situation.statement),
        leans_on=tuple(dict.fromkeys((*result.leans_on, *steps))),
    )
    if result.status not in VERIFIED:
        return result
    supposed = [f"{it.spelled('.')} holds {' and '.join(sorted(x))} fixed" for it, x in whole.fixed.items()]
    supposed += [*["each mean is finite"] * has_means(text.goal), *text.supposed, *whole.supposed]
    if any(it.formula.op == "forall" for it in premises):
        premises, supposed = premises + text.counts, supposed + list(map(str, text.usual))
    added = {use_of(it.source) for it in premises if use_of(it.source) not in uses}
    every = sorted((*result.uses, *(use._asdict() for use in added)), key=lambda use: tuple(use.values()))
    supposed = [it for it in dict.fromkeys(supposed) if it not in result.rests_on]
    return replace(
        result,
        uses=tuple(every),
        rests_on=(*result.rests_on, *supposed),
        reason=", ".join([result.reason, *supposed]),
    )
