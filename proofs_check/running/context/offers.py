"""The premises that could be added to a selection, the most promising first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from proofs_check.budget import Budget
from proofs_check.core.scalar.ranges import is_comparison
from proofs_check.errors import InputError
from proofs_check.manuscript.context.premises import Standing
from proofs_check.manuscript.context.situation import Known
from proofs_check.running.context.directions import pulls_of, rewrites
from proofs_check.running.context.instances import (
    ANY_INDEX,
    atoms_of,
    definition_in,
    instances_of,
    occurrences,
)
from proofs_check.running.context.selection import Offer, Selection, holds_at, is_bound
from proofs_check.running.disproofs import is_limiting
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import conjuncts, rebuild
from proofs_check.terms.point import Point
from proofs_check.terms.tree import Term, subterms, variables

#: How many premises may lie between the step and one that is offered.
MAX_REACH = 2


@lru_cache(maxsize=4)
def offers_for(selection: Selection) -> list[Offer]:
    return _Offering(selection).ranked()


def broken_at(selection: Selection, point: Point, budget: Budget, most: float) -> Offer | None:
    """The best offer, of at most this novelty, that is not seen to hold there."""
    near = (offer for offer in offers_for(selection) if offer.novelty <= most)
    return next(
        (it for it in near if it.defines or not holds_at(_of_members(it.formula), point, budget)), None
    )


def _of_members(formula: Term) -> Term:
    """What it says of points that lie in some sets. Those that a step speaks of mostly do."""
    guards = conjuncts(formula.args[0]) if formula.op == "implies" else ()
    is_about_members = guards and all(it.op == "apply" and it.args[0].name == "member" for it in guards)
    return formula.args[1] if is_about_members else formula


class _Offering:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.statement = selection, selection.claim.statement
        premises = selection.situation.known
        # An instance outlives the bounds that met its conditions, so these must be certain.
        certain = selection.keeping(offer for offer in selection.chosen if offer.is_certain)
        self.bounds = tuple(filter(is_comparison, certain.claim.hypotheses))
        self.definitions = _definitions(premises, self.bounds)
        added = [it for it in selection.chosen if not it.defines and not is_bound(it.formula)]
        self.givens_speak_of = {x for it in added if not it.steps for x in it.formula.free}
        self.formulas = [self.statement, *(selection.unfolded(offer.formula) for offer in added)]
        self.reaches = [0, *(offer.reach + 1 for offer in added)]
        self.own, self.present = atoms_of(self.statement), frozenset().union(*map(atoms_of, self.formulas))
        self.free = selection.without_strangers().variables
        turned = ((atom, -way) for formula in self.formulas[1:] for atom, way in pulls_of(formula))
        self.wanted = pulls_of(self.statement).union(turned)
        #: The givens that hold at no index in general, with what each speaks of.
        self.ground = {
            it: atoms_of(selection.unfolded(it.formula))
            for it in premises
            if it.source.standing is Standing.GIVEN and it.formula.op != "forall" and not is_bound(it.formula)
        }

    def ranked(self) -> list[Offer]:
        found: dict[Term, Offer] = {}
        taken = {
            *self.selection.claim.hypotheses,
            *self.formulas,
            *(it.formula for it in self.selection.chosen),
        }
        # Text does not tell apart two names for one bound index.
        ranged = {str(it.formula) for it in self.selection.chosen if it.formula.op == "forall"}
        for offer in self.candidates():
            if offer.formula.op == "forall" and ranged and str(offer.formula) in ranged:
                continue
            if offer.formula not in taken and offer.formula not in found and self.may_help(offer):
                found[offer.formula] = replace(
                    offer, novelty=self.novelty(offer), is_aside=self.is_aside(offer)
                )
        return sorted(
            found.values(),
            key=lambda offer: (
                offer.novelty + (not offer.is_certain),
                -len(atoms_of(offer.formula) & self.own),
            ),
        )

    def candidates(self) -> Iterator[Offer]:
        selection, situation = self.selection, self.selection.situation
        fixed = variables(situation.statement, *(known.formula for known in situation.known))
        for known, value in self.definitions.items():
            if value[0] in self.free and known not in selection.ignored:
                yield Offer(known.formula, known, value)
        others = [it for it in situation.known if it not in self.definitions and it not in selection.ignored]
        for reach in range(MAX_REACH):
            near = (formula for formula, far in zip(self.formulas, self.reaches, strict=True) if far <= reach)
            terms = occurrences(near, fixed)
            for known in others:
                with suppress(InputError):
                    instances = instances_of(
                        selection.unfolded(with_own_definitions(known)), terms, self.bounds
                    )
                    yield from (_offer(it, known, reach) for it in instances if it.free & self.free)

    def is_start(self, offer: Offer) -> bool:
        """Such as `w[0] == 0`, which a sum needs though it does not show it."""
        return offer.known in self.ground and offer.formula.op == "eq" and offer.formula.free <= self.free

    def is_aside(self, offer: Offer) -> bool:
        assert offer.known is not None
        if offer.defines:
            return offer.defines[0] not in self.statement.free | self.givens_speak_of
        return bool(offer.steps) and not offer.known.is_cited and not atoms_of(offer.formula) <= self.own

    def may_help(self, offer: Offer) -> bool:
        """One that brings in further unknowns must bound something on the side that is wanted."""
        formula, atoms = offer.formula, atoms_of(_of_members(offer.formula))
        if is_limiting(formula) and not is_limiting(*self.formulas):
            return bool(offer.defines)
        guards = (it.args[0] for it in subterms(formula) if it.op == "implies")
        if offer.steps and any(part.op == "forall" for part in subterms(*guards)):
            return False
        if offer.defines or (not offer.steps and (self.is_start(offer) or atoms <= self.present)):
            return True
        is_inequality = all(part.op != "eq" for part in subterms(formula))
        if self.statement.op == "eq" and offer.steps and is_inequality and not atoms <= self.own:
            return False
        return rewrites(formula, self.present, self.formulas) and not self.wanted.isdisjoint(
            pulls_of(formula)
        )

    def novelty(self, offer: Offer) -> float:
        assert offer.known is not None
        if offer.defines:
            return 0.9 if offer.defines[0] in self.statement.free else 1.4
        atoms, own, present = atoms_of(_of_members(offer.formula)), self.own, self.present
        if not atoms:
            return 0
        settled = frozenset().union(
            *(said for known, said in self.ground.items() if known is not offer.known)
        )
        defined = tuple(f"{name}[" for name, _ in self.definitions.values())
        # A plain number is less of a stranger than an unknown value, and so is one that a given settles.
        found = sum(
            0.3 if atom in settled or atom.startswith(defined) else 0.4 if atom.isidentifier() else 1
            for atom in atoms - present
        )
        # Of a sum that telescopes, the step shows only the ends.
        families = {it.rpartition("[")[0] for it in own} - {""}
        found -= 0.1 * sum(
            ANY_INDEX.name in it and it.rpartition("[")[0] in families for it in atoms - present
        )
        found += 0.3 * min(len(_norms_in(offer.formula) - _norms_in(*self.formulas)), 2)
        found += 0.3 * len(atoms - own) / max(len(atoms), 1) + 0.5 * offer.reach
        found += 2 * (not atoms & present) + 0.3 * (not atoms & own)
        found += 0.1 * bool(offer.steps) - 0.5 * offer.known.is_cited
        return min(found, 1) if self.is_start(offer) else found


def _offer(formula: Term, known: Known, reach: int) -> Offer:
    """No point shows whether a condition on all vectors holds. What a given says under one is possible."""
    plain = formula if known.source.step else _unguarded(formula)
    if plain is not formula:
        known = known._replace(source=replace(known.source, standing=Standing.POSSIBLE))
    return Offer(plain, known, reach=reach)


def _unguarded(formula: Term) -> Term:
    if formula.op == "forall":
        return rebuild(formula, (_unguarded(formula.args[0]), *formula.args[1:]))
    guard = subterms(formula.args[0]) if formula.op == "implies" else ()
    return formula.args[1] if any(it.op == "forall" and it.bound[0].shape for it in guard) else formula


def _norms_in(*formulas: Term) -> set[frozenset[str]]:
    """Each is told by the quantities in it."""
    return {atoms_of(it) for it in subterms(*formulas) if "norm" in (it.name, it.op.partition(" ")[0])}


def _definitions(premises: Sequence[Known], bounds: Sequence[Term]) -> dict[Known, tuple[Term, Term]]:
    """Those of which the text gives one value only."""
    given = [known for known in premises if known.source.standing is Standing.GIVEN]
    heads = Counter(known.source.head.name for known in given if known.source.head)
    found = {
        known: definition_in(known.formula, bounds) for known in given if heads[known.source.head.name] == 1
    }
    sized = {size for known in premises for x in known.formula.free for size in x.free - {x}}
    return {known: it for known, it in found.items() if it and it[0] not in sized}


def with_own_definitions(line: Known) -> Term:
    formula = line.formula
    definitions = [definition_in(it) for it in line.definitions]
    if None in definitions:
        raise InputError("a definition that it was said under cannot be put in")
    for _ in definitions:
        formula = substitute(formula, dict(filter(None, definitions)))
    return formula
