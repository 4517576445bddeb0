"""Which hypotheses bear on a goal."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from proofs_check.core.sequent import Sequent
from proofs_check.provers.scalar.proved import evident, narrowed, ranges_of
from proofs_check.provers.scalar.reading import is_algebraic, unknowns
from proofs_check.terms.build import ZERO
from proofs_check.terms.tree import Term


@lru_cache(maxsize=1 << 14)
def _subjects(formula: Term) -> frozenset[Term]:
    """Its unknowns, and the functions and sequences whose values may coincide with others."""
    own = unknowns(formula)
    return frozenset((*own, *(unknown.args[0] for unknown in own if unknown.op in ("apply", "index"))))


def _linked(hypotheses: Iterable[Term], subjects: frozenset[Term]) -> list[Term]:
    found: list[Term] = []
    waiting = list(hypotheses)
    while joining := [h for h in waiting if not subjects.isdisjoint(_subjects(h))]:
        found += joining
        subjects = subjects.union(*map(_subjects, joining))
        waiting = [h for h in waiting if h not in joining]
    return found


def connected(sequent: Sequent) -> Sequent:
    """Without the hypotheses that share no unknown with the goal, even through others."""
    return narrowed(sequent, _linked(sequent.hypotheses, _subjects(sequent.goal)))


def without_evident(sequent: Sequent) -> Sequent:
    """Without the domain conditions that plain bounds imply. They would only bring atoms into the problem."""
    conditions = {
        h for h in sequent.hypotheses if h.op == "or" or (h.args[1:] == (ZERO,) and not is_algebraic(h))
    }
    if not conditions:
        return sequent
    ranges = ranges_of(tuple(h for h in sequent.hypotheses if h not in conditions))
    return narrowed(sequent, (h for h in sequent.hypotheses if h not in conditions or not evident(ranges, h)))


def separate_groups(sequent: Sequent) -> list[tuple[Term, ...]]:
    """The hypotheses that `connected` drops. They matter only if a group contradicts itself."""
    kept = set(connected(sequent).hypotheses)
    waiting, groups = [h for h in sequent.hypotheses if h not in kept], []
    while waiting:
        group = {waiting[0], *_linked(waiting, _subjects(waiting[0]))}
        groups.append(tuple(h for h in waiting if h in group))
        waiting = [h for h in waiting if h not in group]
    return groups


def tiers(sequent: Sequent) -> list[Sequent]:
    """Growing selections: what speaks of the goal's unknowns alone, of few others, and then everything."""
    if len(sequent.hypotheses) <= 8:
        return [sequent]
    near = set(unknowns(sequent.goal))
    selections = []
    for _ in range(3):
        selections.append(narrowed(sequent, (h for h in sequent.hypotheses if near.issuperset(unknowns(h)))))
        strangers = [
            (set(unknowns(h)) - near, h) for h in sequent.hypotheses if not near.isdisjoint(unknowns(h))
        ]
        fewest = min((len(new) for new, _ in strangers if new), default=0)
        near = near.union(*(new for new, h in strangers if len(new) <= (max(fewest, 1) + 2 * (h.op == "eq"))))
    kept = [sequent]
    for selection in reversed(selections):
        if len(selection.hypotheses) <= 0.7 * len(kept[0].hypotheses):
            kept.insert(0, selection)
    return kept
