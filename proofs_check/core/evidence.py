"""What may be said for or against a claim. Those who supply it decide nothing; `status.decide` does."""

from __future__ import annotations

from enum import Enum, auto


class Observation(Enum):
    """What running a claim's code showed."""

    #: A violation that survived scrutiny and, if the claim is statistical, fresh draws.
    VIOLATION = auto()
    #: No violation where one could have been caught, or the witness that was asked for.
    SUPPORT = auto()
    NOTHING = auto()
