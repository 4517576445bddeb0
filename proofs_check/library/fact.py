"""How an axiom or a theorem is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Fact:
    """The fields of a user's claim, kept as text until a proof needs them.

    Certificates that users have saved name facts and their variables, so a released one must not change.
    """

    title: str
    _: KW_ONLY
    vars: Mapping[str, str]
    assume: Sequence[str] = ()
    claim: str
