"""A proof's steps as JSON. This is not trusted: what is read back is checked again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from proofs_check.core.sequent import Argument, Proof
from proofs_check.terms.codec import TermTable
from proofs_check.terms.tree import Term


def write_steps(proof: Proof, table: TermTable) -> list[Any]:
    def argument(value: Argument) -> Any:
        if isinstance(value, Term):
            return {"term": table.add(value)}
        return list(map(argument, value)) if isinstance(value, tuple) else value

    return [[step.rule, argument(step.arguments), len(step.premises)] for step in proof.steps()]


def read_steps(steps: Sequence[Any], terms: Sequence[Term]) -> Proof:
    def argument(value: Any) -> Any:
        if isinstance(value, dict):
            return terms[value["term"]]
        return tuple(map(argument, value)) if isinstance(value, list) else value

    finished: list[Proof] = []
    for name, arguments, count in reversed(steps):
        finished.append(Proof(name, argument(arguments), tuple(finished.pop() for _ in range(count))))
    return finished.pop()
