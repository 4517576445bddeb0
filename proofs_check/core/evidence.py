"""What may be said for or against a claim. Those who supply it decide nothing; `status.decide` does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from proofs_check.verdict import Verdict

# A run from the cache loads neither z3 nor Arb.
if TYPE_CHECKING:
    from proofs_check.core.check import Theorem
    from proofs_check.core.refutation import Refutation


@dataclass(frozen=True, kw_only=True)
class Dossier:
    """What proof and search found about a formula, supposing that the lines it cites are true."""

    #: By the name of the goal in `Obligation`: "vacuous", "defined" or "holds".
    theorems: Mapping[str, Theorem] = field(default_factory=dict)
    #: Of the goals in `limits_of`.
    limits: tuple[Theorem, ...] = ()
    refutation: Refutation | None = None
    #: The refutation is of `Obligation.argued`, and need not be of the statement itself.
    of_argument: bool = False
    #: The precision at which mpmath agreed with the refutation, if it did.
    confirmation: Mapping[str, int] | None = None
    #: What an evaluation holds against the proof.
    objection: str = ""
    #: Some point met the hypotheses.
    satisfiable: bool = False
    #: At some such point the statement was put to the test, and held.
    informative: bool = False
    #: The same about the claim `under_provisos`.
    narrowed: Dossier | None = None


class Observation(Enum):
    """What running a claim's code showed."""

    #: A violation that survived scrutiny and, if the claim is statistical, fresh draws.
    VIOLATION = auto()
    #: No violation where one could have been caught, or the witness that was asked for.
    SUPPORT = auto()
    NOTHING = auto()


class NoAnswer:
    """The claim could not be examined, as when its worker was lost."""


@dataclass(frozen=True)
class Dependencies:
    #: By id, the final verdict on each claim that it cites, and on each of its parts.
    others: Mapping[str, Verdict]
    #: The verdict on its own evidence. A claim made of parts has none.
    own: Verdict | None = None
