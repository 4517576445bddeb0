"""Replaying a proof. This is the only place where a `Theorem` is made."""

from __future__ import annotations

from dataclasses import dataclass

from proofs_check.core import logic  # noqa: F401  (importing a module registers its rules)
from proofs_check.core.sequent import RULES, Proof, Rejected, Sequent, require
from proofs_check.errors import InputError


@dataclass(frozen=True)
class Theorem:
    sequent: Sequent
    proof: Proof

    @property
    def facts(self) -> list[str]:
        """The names of the library facts that the proof uses."""
        return sorted({str(step.arguments[0]) for step in self.proof.steps() if step.rule == "fact"})


def premises(sequent: Sequent, name: str, *arguments: object) -> list[Sequent]:
    """What is left to prove after one rule. Raises `Rejected` if the rule does not apply."""
    require(name in RULES, f"there is no rule `{name}`")
    try:
        return RULES[name](sequent, *arguments)
    except InputError as error:
        raise Rejected(f"{name}: {error}") from None


def check(sequent: Sequent, proof: Proof) -> Theorem:
    """Accept `proof` without any search, or raise `Rejected`."""
    open_goals = [(sequent, proof)]
    while open_goals:
        goal, step = open_goals.pop()
        require(not any(formula.random for formula in goal.formulas), "a random variable stands free")
        left = premises(goal, step.rule, *step.arguments)
        require(len(left) == len(step.premises), f"`{step.rule}` has {len(left)} premise(s)")
        open_goals.extend(zip(left, step.premises, strict=True))
    return Theorem(sequent, proof)
