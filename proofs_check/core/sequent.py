"""Goals and proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from proofs_check.terms.binding import fresh, instance
from proofs_check.terms.build import conjuncts, rebuild
from proofs_check.terms.meanings import meaning
from proofs_check.terms.tree import Term, variables

Argument: TypeAlias = "Term | str | int | tuple[Argument, ...]"


class Rejected(Exception):
    """The core does not accept a step. This says nothing about the claim."""


@dataclass(frozen=True)
class Sequent:
    """For all values of the free variables, the hypotheses imply the goal."""

    hypotheses: tuple[Term, ...]
    goal: Term

    def assuming(self, *formulas: Term) -> Sequent:
        """More hypotheses. Conjunctions are taken apart, and none is listed twice."""
        added = (part for formula in formulas for part in conjuncts(formula))
        return Sequent(tuple(dict.fromkeys((*self.hypotheses, *added))), self.goal)

    def proving(self, goal: Term) -> Sequent:
        return Sequent(self.hypotheses, goal)

    def mapped(self, change: Callable[[Term], Term]) -> Sequent:
        return Sequent((), change(self.goal)).assuming(*map(change, self.hypotheses))

    @property
    def formulas(self) -> tuple[Term, ...]:
        return (*self.hypotheses, self.goal)

    @property
    def variables(self) -> list[Term]:
        return variables(*self.formulas)

    def __str__(self) -> str:
        return f"{', '.join(map(str, self.hypotheses))} |- {self.goal}".strip()


@dataclass(frozen=True)
class Proof:
    """A rule applied to a goal, and a proof of each premise that the rule then asks for."""

    rule: str
    arguments: tuple[Argument, ...] = ()
    premises: tuple[Proof, ...] = ()

    def steps(self) -> Iterator[Proof]:
        stack = [self]
        while stack:
            proof = stack.pop()
            yield proof
            stack.extend(reversed(proof.premises))


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


@lru_cache(maxsize=64)
def opened(sequent: Sequent) -> Sequent:
    """The sequent with a new free variable for each "for all x" without a range that its goal asserts.

    That a function is in a class asserts something for all x.
    """
    used = list(sequent.formulas)

    def visit(formula: Term) -> Term:
        formula = meaning(formula) or formula
        if formula.op == "forall" and len(formula.args) == 1:
            used.append(fresh(formula.bound[0].name, formula.bound[0].sort, *used))
            return visit(instance(formula, used[-1]))
        if formula.op in ("implies", "and") and formula.args:
            # Only the last part, since an earlier one decides whether the later ones must be defined.
            return rebuild(formula, (*formula.args[:-1], visit(formula.args[-1])))
        return formula

    return sequent.proving(visit(sequent.goal))
