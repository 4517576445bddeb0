"""A status and its grounds, as plain data. Only `core.status.decide` makes one."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto


class Status(StrEnum):
    """Defects first, in order of precedence; then the others, from weakest to strongest."""

    VACUOUS = "vacuous"
    ILL_DEFINED = "ill-defined"
    REFUTED = "refuted"
    GAP = "gap"
    UNREAD = "unread"
    UNKNOWN = "unknown"
    ASSUMED = "assumed"
    TESTED = "tested"
    CONDITIONAL = "conditional"
    PROVED = "proved"

    @property
    def is_defect(self) -> bool:
        return self.strength <= Status.GAP.strength

    @property
    def is_false(self) -> bool:
        """A gap is a defect of the argument alone."""
        return self.strength < Status.GAP.strength

    @property
    def strength(self) -> int:
        return list(Status).index(self)


class Ground(Flag):
    NONE = 0
    # What was shown.
    PROOF = auto()
    VACUITY = auto()
    COUNTEREXAMPLE = auto()
    COUNTERMODEL = auto()
    # Why that falls short, mostly by the field of `Assertion` that says so.
    AMBIGUOUS = auto()
    UNINTERPRETED = auto()
    CAVEAT = auto()
    SUPPOSED = auto()
    PROVISO = auto()
    NO_LIMIT = auto()
    ALL_INTEGERS = auto()
    OMITTED_LINE = auto()
    UNCONFIRMED = auto()
    NOWHERE_DEFINED = auto()
    #: A proof from the cited lines stands against an evaluation.
    DISPUTE = auto()
    #: The same, with no line to blame: a fault of the checker.
    CONTRADICTION = auto()
    # What other claims add.
    CITED_DEFECT = auto()
    CITED_UNPROVED = auto()


@dataclass(frozen=True)
class Verdict:
    status: Status
    grounds: Ground = field(default=Ground.NONE, repr=False)
    #: The claims that the grounds speak of: omitted or unproved lines, or the part that gave the status.
    causes: tuple[str, ...] = field(default=(), repr=False)
    rests_on: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
