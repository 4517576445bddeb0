"""Replaying a proof. This is the only place where a `Theorem` is made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from proofs_check.core.facts import grounds_of
from proofs_check.core.rules import RULES
from proofs_check.core.sequent import Proof, Rejected, Sequent, require
from proofs_check.errors import InputError
from proofs_check.library.saved import with_axioms
from proofs_check.terms.tree import Term

_GROUNDS: dict[str, Callable[..., Iterable[str]]] = {"fact": grounds_of, "normalize": lambda laws, *_: laws}


@dataclass(frozen=True)
class Theorem:
    sequent: Sequent
    proof: Proof

    @property
    def facts(self) -> list[str]:
        """The facts that the proof uses, the laws behind its normal forms, and the axioms under both."""
        named = (_GROUNDS[step.rule](*step.arguments) for step in self.proof.steps() if step.rule in _GROUNDS)
        return sorted(with_axioms(name for names in named for name in names))


def premises(sequent: Sequent, name: str, *arguments: object) -> list[Sequent]:
    """What is left to prove after one rule. Raises `Rejected` if the rule does not apply."""
    require(name in RULES, f"there is no rule `{name}`")
    try:
        return RULES[name](sequent, *arguments)
    except InputError as error:
        raise Rejected(f"{name}: {error}") from None


def check(sequent: Sequent, proof: Proof) -> Theorem:
    """Accept `proof` without any search, or raise `Rejected`."""
    open_goals, given = [(sequent, proof)], _random_variables(sequent)
    while open_goals:
        goal, step = open_goals.pop()
        require(not any(formula.random for formula in goal.formulas), "a random variable stands free")
        require(_random_variables(goal) <= given, "a proof cannot introduce a random variable")
        left = premises(goal, step.rule, *step.arguments)
        require(len(left) == len(step.premises), f"`{step.rule}` has {len(left)} premise(s)")
        open_goals.extend(zip(left, step.premises, strict=True))
    return Theorem(sequent, proof)


def _random_variables(sequent: Sequent) -> set[Term]:
    return {variable for formula in sequent.formulas for variable in formula.free if variable.random}
