"""The premises that are in force at a place, and how certain each is there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from proofs_check.manuscript.context.premises import (
    ANYTHING,
    Head,
    Moment,
    Premise,
    PremiseIndex,
    Standing,
    bounded_symbols,
    free_letters,
    names_in,
)
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.sayings import COUNTERS
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.vocabulary import RATES

MAX_GIVENS = 45
_DEPTH = 4
_MAX_FOREIGN = 2
_NEAR_SECTIONS = 3


@lru_cache(maxsize=1 << 8)
def givens_of(index: PremiseIndex, moment: Moment, names: frozenset[str]) -> Sequence[Premise]:
    """Those that share a symbol with these or with each other, the nearest first."""
    found: dict[object, Premise] = {}
    wanted, asked, weighed = set(names), set[str](), 0
    annotated = [
        Premise(Standing.GIVEN, node.at, written, names_in(node), node, is_annotation=True)
        for node, written in moment.annotated.links
    ]
    lets = {name.rstrip("_"): names_in(body) for name, (_, body) in moment.annotated.vocabulary.lets.items()}
    for _ in range(_DEPTH):
        if "more" in found:
            break
        fresh, asked = sorted(wanted - asked), set(wanted)
        near = [premise for name in fresh for premise in in_force(index, moment, name)]
        for premise in (
            *near,
            *(premise for premise in annotated if not premise.names or premise.names.intersection(fresh)),
        ):
            if weighed < MAX_GIVENS or not premise.formula:
                key = premise.key, premise.standing is Standing.POSSIBLE
                weighed += bool(premise.formula) and key not in found
                found.setdefault(key, premise)
                wanted |= premise.free if premise.formula else set()
            elif "more" not in found:
                found["more"] = Premise(Standing.UNREAD, premise.at, "more premises than are weighed", names)
        wanted |= {name for defined in fresh for name in lets.get(defined, ())}
    ranged = {
        name for p in found.values() if p.is_universal and p.formula for name in bounded_symbols(p.formula)
    }
    certain = {premise.key for premise in found.values() if premise.standing is Standing.GIVEN}
    values = [it for it in found.values() if it.head and not it.is_foreign_to(moment)]
    return [
        replace(premise, standing=Standing.POSSIBLE)
        if premise.is_annotation
        and premise.formula
        and ranged & free_letters(premise.formula, in_subscripts=False).keys()
        else _pinned(premise, values)
        for premise in found.values()
        if premise.standing is not Standing.POSSIBLE or premise.key not in certain
    ]


def _pinned(premise: Premise, values: Sequence[Premise]) -> Premise:
    """Beside `h = 2x`, the h of `f(x) = h + x` is no constant, so that holds of the one x only."""
    if not (premise.head and premise.general):
        return premise
    held = set(premise.letters) - {premise.head.name}
    # A sequence or a function may hide a rate too, but who optimises a bound holds the iterates fixed.
    for it in (it for it in values if it.head.name in premise.free - {premise.head.name}):
        is_recursive = it.formula and it.head.name in names_in(it.formula.children[1])
        held |= set() if is_recursive else it.letters & RATES - COUNTERS
    for _ in range(_DEPTH):
        held.update(*(it.letters for it in values if it.head in map(Head, held - premise.bound)))
    general = tuple(it for it in premise.general if held.isdisjoint(free_letters(it)))
    return premise if len(general) == len(premise.general) else replace(premise, general=general)


@lru_cache(maxsize=1 << 13)
def in_force(index: PremiseIndex, moment: Moment, name: str) -> tuple[Premise, ...]:
    """Of what other sections say for themselves, the latest is weighed and the rest counts as unread."""
    premises = list(_as_they_stand(index, moment, name))
    said = f"what earlier sections say of {name}"
    foreign = [it for it in premises if it.is_foreign_to(moment)] * (name != ANYTHING)
    near = (it for it in foreign if abs(moment.sections[-1] - it.section) <= _NEAR_SECTIONS)
    close = [it for it in near if not index.is_of_another_chapter(it, moment)][:_MAX_FOREIGN]
    distant = [it for it in foreign if it not in close]
    # A letter that these sections have taken up is not the one of long ago. Only a defect asks for more care.
    is_taken_up = name not in moment.annotated.declared and f"{name}_" not in moment.annotated.declared
    is_taken_up &= any(it.formula and it.section in moment.sections for it in premises)
    rest = [
        Premise(Standing.UNREAD, it.at, said, frozenset([name]), section=it.section, is_local=True)
        for it in distant[: not is_taken_up]
    ]
    dropped = set(distant)
    return (*(it for it in premises if it not in dropped), *rest)


def _bears(rival: Premise, premise: Premise, moment: Moment) -> bool:
    """A proof keeps the definitions under which its theorem was stated."""
    is_later = rival.is_successor and rival.is_interposed_at(moment) and not premise.is_interposed_at(moment)
    return rival.is_in_force(moment.times) and not is_later


def _as_they_stand(index: PremiseIndex, moment: Moment, name: str) -> Iterator[Premise]:
    for premise in index.about(name, moment.times):
        if name in premise.bound or (moment.struck and "".join(premise.text.split()) in moment.struck):
            continue
        if any(_bears(mask, premise, moment) for mask in premise.masks):
            continue
        if premise.is_successor and premise.is_interposed_at(moment):
            continue
        is_shadowed = any(_bears(shadow, premise, moment) for shadow in premise.shadows)
        block = premise.block
        is_unnamed = bool(
            block
            and block.genre is Genre.ASSUMPTION
            and moment.assumptions
            and block not in moment.assumptions
        )
        is_foreign = premise.is_foreign_to(moment)
        # A theorem does not get what the text supposes between it and its proof.
        is_setting = not (block and block.genre is not Genre.ASSUMPTION) and not premise.head
        is_later = is_setting and any(stated < premise.born for stated in moment.times[1:])
        if premise.standing is Standing.GIVEN and (is_shadowed or is_unnamed or is_foreign or is_later):
            yield replace(premise, standing=Standing.POSSIBLE)
        else:
            yield premise


def with_domains(givens: Sequence[Premise], formula: Phrase, chain: object) -> Sequence[Premise]:
    """Who speaks of a symbol that is defined for `0 < p < 1` only, supposes that."""
    defining = [it for it in givens if it.head and it.formula]
    if not any(it.domain for it in defining):
        return givens
    formulas = (
        [formula, *(it.formula for it in chain if it.formula)] if isinstance(chain, list) else [formula]
    )
    used = set[str]().union(*map(names_in, formulas))
    for _ in range(_DEPTH):
        used.update(*(it.free for it in defining if it.head.name in used))
    calls = {outline_of(it) for root in formulas for it in root.walk() if it.kind == "call"}
    certain = [it for it in givens if it.standing is Standing.GIVEN and it.formula]
    bounded = {
        name for it in certain if it.formula and not it.general for name in bounded_symbols(it.formula)
    }
    found = {}
    for it in (it for it in defining if it.domain and it in certain and it.head.name in used):
        assert it.formula is not None
        is_alone = all(other is it or other.head != it.head for other in defining)
        is_as_defined = outline_of(it.formula.children[0]) in calls
        for guard in it.domain if is_alone else ():
            if guard.free.isdisjoint(it.bound) or (is_as_defined and guard.names.isdisjoint(bounded)):
                found[guard.key] = guard
    return [*(it for it in givens if it.key not in found), *found.values()]
