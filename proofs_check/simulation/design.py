"""What a campaign is to do: the property, the points, and the effort."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from proofs_check.simulation.parameters import Space
from proofs_check.simulation.trial import Property
from proofs_check.terms.tree import Term


@dataclass(frozen=True, kw_only=True)
class Effort:
    """`alpha` is 0 for a property that one run can settle."""

    runs: int
    points: int
    chunk: int
    alpha: float
    seed: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    tested: Property
    effort: Effort
    #: By their role in the property.
    terms: Mapping[str, Term] = field(default_factory=dict)
    space: Space = field(default_factory=Space)
    #: The section's definitions that the code asks for by name.
    defined: Mapping[str, Term] = field(default_factory=dict)
