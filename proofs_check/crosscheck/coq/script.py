"""Pieces of a Coq proof script. Names made here contain a prime, which no user's name does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import count

from proofs_check.budget import Budget
from proofs_check.crosscheck.coq.translation import Unsupported

_LABEL = re.compile(r"\bH'\d+")


class Stuck(Unsupported):
    """No script was found for a step."""


class Labels:
    """New names for hypotheses, for as long as the budget lasts."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self._numbers = budget, count(1)

    def new(self) -> str:
        if self.budget.spent:
            raise Stuck("no proof script was found in the time allowed")
        return f"H'{next(self._numbers)}"


def mentioned(script: str) -> set[str]:
    return set(_LABEL.findall(script))


def block(script: str) -> str:
    if "\n" not in script:
        return f"{{ {script} }}"
    return "{ " + script.replace("\n", "\n  ") + " }"


def lines(*parts: str) -> str:
    return "\n".join(part for part in parts if part)


def after(derivations: Sequence[tuple[str, str]], script: str) -> str:
    """The script, preceded by those of the (label, sentences that prove it) that it needs."""
    needed, kept = mentioned(script), [script]
    for label, sentences in reversed(derivations):
        if label in needed:
            needed |= mentioned(sentences)
            kept.append(sentences)
    return lines(*reversed(kept))


def linearly(proofs: Iterable[str]) -> str:
    """A tactic: linear arithmetic from these alone."""
    used = " ".join(dict.fromkeys(proofs))
    return f"generalize {used}; linear" if used else "linear"


def derived(label: str, statement: str, *proofs: str) -> tuple[str, str]:
    return label, f"assert ({label} : {statement}) by ({linearly(proofs)})."


def as_given(proof: str) -> str:
    """A tactic: the goal is what `proof` says, once small literal exponents are written with `^`."""
    return f"generalize ({proof}); literal_powers; exact (fun h' => h')"
