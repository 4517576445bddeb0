"""What words say of a round's noise given the past, in terms of the mean that the step writes for that."""

from __future__ import annotations

from collections.abc import Iterator

from proofs_check.running.context.instances import plain_index
from proofs_check.running.context.means.ingredients import Ingredient, is_algebra, leaves, offset
from proofs_check.running.context.means.operators import (
    Averaging,
    is_list,
    mapped,
    mean_in,
    means_of,
    relation_in,
)
from proofs_check.running.context.means.randomness import Randomness
from proofs_check.terms.build import sub
from proofs_check.terms.tree import Term, subterms


def with_mean(term: Term, old: Averaging, new: Averaging) -> Term:
    found = mapped(term, lambda it: with_mean(it, old, new))
    return new.of(found.args[1]) if mean_in(term) == old else found


def noise_in(formula: Term, randomness: Randomness) -> Ingredient | None:
    """The one member of a sequence of which it states a moment, if that is no iterate."""
    side = (relation_in(formula).args or [formula])[0]
    found = {it for it in leaves(side, inside=True) if it.indices and it.symbol not in randomness.states}
    noise = found.pop() if mean_in(side) and len(found) == 1 else None
    return noise if noise and len(noise.indices) == 1 and noise.indices[0].free else None


def restated(formula: Term, randomness: Randomness, shift: int | None) -> Iterator[Term]:
    """A formula whose mean is given the past, with each mean of the step that may stand for that.
    `shift` is that of the σ-algebra or the iterate by which the words name the past."""
    noise = noise_in(formula, randomness)
    if not noise or (past := Averaging("at", noise.indices)) != mean_in(relation_in(formula).args[0]):
        return
    iterates = {it for it in leaves(relation_in(formula).args[1]) if it.symbol in randomness.states}
    for mean in {it.kind: it for it, _ in means_of(randomness.goal) if it.time and it.form != "at"}.values():
        lag = _lag(mean, noise.symbol, randomness, shift)
        own = mean.at(plain_index(sub(noise.indices[0], lag or 0)))
        tags = {next(leaves(it)) for it in own.tags}
        is_by_iterates = iterates <= tags and {it.symbol for it in tags} <= randomness.states
        is_given = mean.form == "given" and (is_by_iterates or all(map(is_algebra, mean.tags)))
        if lag is not None and (is_given or (mean.form == "over" and mean.tags[0].is_integer)):
            yield with_mean(formula, past, own)


def _lag(mean: Averaging, noise: Term, randomness: Randomness, shift: int | None) -> int | None:
    """Some texts average the noise of round t under `E_t`, and others under `E_{t-1}`. None if unclear."""
    lead, lags = randomness.lead_of(noise), set() if shift is None else {float(-shift)}
    leads = {noise: 0.0} | ({} if lead is None else dict.fromkeys(randomness.states, lead))
    for other, value in means_of(randomness.goal, *(it.formula for it in randomness.known)):
        gaps = ((offset(it, other.time), leads[it.symbol]) for it in leaves(value) if it.symbol in leads)
        newest = max((gap - own for gap, own in gaps if gap is not None), default=-1)
        lags.update([newest] * (other.kind == mean.kind and newest >= 0))
    lag = min(lags, default=0)
    if len(lags) > 1 or lag not in (0, 1):
        return None
    # `F_t` holds the iterate of round t, and the last member of a list that generates it.
    rules = (relation_in(it.formula) for it in randomness.known if it.source.head)
    rules = (it for it in rules if it.op == "eq" and it.args[0].op == "index" and is_algebra(it.args[0]))
    is_listed = any(
        is_list(it) and noise in it.free and it.args[-1] is rule.args[0].args[1]
        for rule in rules
        for it in subterms(rule)
    )
    is_known = is_listed or (shift is None if lead is None else lead < 1)
    return None if mean.form == "given" and lag == 0 and is_known else int(lag)
