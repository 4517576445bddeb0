"""The library of facts: general textbook statements, trusted, each with a numerical test."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Fact:
    title: str
    vars: Mapping[str, str]
    assume: tuple[str, ...]
    claim: str


FACTS: dict[str, Fact] = {}
