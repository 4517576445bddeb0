"""Proofs that know which hypotheses they need, so that they can be used under any others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from proofs_check.core.check import premises
from proofs_check.core.scalar.lemmas import lemma_at
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.core.sequent import Argument, Proof, Sequent
from proofs_check.terms.build import TRUE, conjuncts, implies
from proofs_check.terms.tree import Term


class Unprovable(Exception):
    """The goal fails at a point that meets the hypotheses, so no method need be tried."""


@dataclass(frozen=True)
class Proved:
    sequent: Sequent
    proof: Proof

    @property
    def goal(self) -> Term:
        return self.sequent.goal

    @property
    def needs(self) -> tuple[Term, ...]:
        return self.sequent.hypotheses

    def under(self, sequent: Sequent) -> Proof:
        """The proof for a sequent with the same goal and at least these hypotheses."""
        if sequent.hypotheses == self.needs or (
            self.proof.rule in ("lemma", "congruence") and not self.proof.premises
        ):
            return self.proof
        return Proof("keep", tuple(map(sequent.hypotheses.index, self.needs)), (self.proof,))


def narrowed(sequent: Sequent, needs: Iterable[Term]) -> Sequent:
    needed = set(needs)
    return Sequent(tuple(h for h in sequent.hypotheses if h in needed), sequent.goal)


def by_rule(
    sequent: Sequent, name: str, arguments: tuple[Argument, ...], parts: Sequence[Proved], *needs: Term
) -> Proved:
    """A rule that passes hypotheses on unchanged, with its premises proved."""
    small = narrowed(sequent, (*needs, *(h for part in parts for h in part.needs)))
    return by_whole_rule(small, name, arguments, parts)


def by_whole_rule(
    sequent: Sequent, name: str, arguments: tuple[Argument, ...], parts: Sequence[Proved]
) -> Proved:
    left = premises(sequent, name, *arguments)
    proofs = tuple(part.under(premise) for part, premise in zip(parts, left, strict=True))
    return Proved(sequent, Proof(name, arguments, proofs))


def with_facts(sequent: Sequent, facts: Sequence[Proved], last: Proved) -> Proved:
    """`last`, after cutting in those facts that it rests on. Each may use the earlier ones."""
    given = set(sequent.hypotheses)
    needed, chain = set(last.needs), []
    for fact in reversed(facts):
        supplied = needed.intersection(conjuncts(fact.goal)).difference(given, fact.needs)
        if supplied:
            needed = (needed - supplied).union(fact.needs)
            chain.append(fact)
    stages = [narrowed(sequent.proving(last.goal), needed)]
    for fact in reversed(chain):
        stages.append(stages[-1].assuming(fact.goal))
    proof = last.under(stages[-1])
    for fact, stage in zip(chain, reversed(stages[:-1]), strict=True):
        proof = Proof("cut", (fact.goal,), (fact.under(stage), proof))
    return Proved(stages[0], proof)


@lru_cache(maxsize=256)
def ranges_of(hypotheses: tuple[Term, ...]) -> Ranges:
    return Ranges(hypotheses)


def evident(ranges: Ranges, formula: Term) -> Proved | None:
    if formula in ranges.hypotheses and formula.op != "and":
        return Proved(Sequent((formula,), formula), Proof("assumption"))
    uses = ranges.shows(formula)
    if uses is None:
        return None
    needs = tuple(h for h in ranges.hypotheses if h in uses)
    # Where variables bound each other, what is found depends on the order of the questions.
    if (
        any(len(h.free) > 1 or h.depth > 2 for h in needs)
        and len(needs) > 1
        and Ranges(needs).shows(formula) is None
    ):
        return None
    return Proved(Sequent(needs, formula), Proof("bounds"))


def lemma_instance(name: str, values: tuple[Term, ...], guard: Proved | None = None) -> Proved:
    """The lemma's statement if its guard is proved, or else the implication."""
    condition, statement = lemma_at(name, *values)
    if guard is None or condition is TRUE:
        return Proved(Sequent((), implies(condition, statement)), Proof("lemma", (name, *values)))
    return Proved(Sequent(guard.needs, statement), Proof("lemma", (name, *values), (guard.proof,)))
