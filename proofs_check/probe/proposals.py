"""A claim with one edit, or with one more hypothesis, and how doubtful it is that the author meant it.

People leave little room between the sides, write nothing idle, and assume no more than they need.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from proofs_check.claims.claim import Claim
from proofs_check.claims.edits import Edit, EditKind
from proofs_check.floating import Floats
from proofs_check.operators import RELATIONS
from proofs_check.probe.hypotheses import Hypothesis
from proofs_check.terms.build import TRUE, conjuncts
from proofs_check.terms.tree import Term

Marks = dict[str, float]

#: The doubt that each mark adds, as fitted to the tuning half of benchmarks/repairs.py.
WEIGHTS = {
    # The least and the mean room between the sides, and the least where the claim itself fails.
    "apart": 3.3,
    "room": 1.3,
    "excess": 1.5,
    # An inequality whose sides are always equal, and only rearrange each other.
    "identity": 2.0,
    "odd": 1.9,
    "longer": 0.55,
    "lost symbol": 2.8,
    # What was dropped held a symbol that only the hypotheses have, or a factor that only the other side has.
    "found symbol": -0.8,
    # The left side is less often wrong; but of an inequality, either may be the one that was worked out.
    "bounded": -0.7,
    # That an equation comes out right is seldom chance.
    "equation": -1.0,
    "unmeasured": 1.5,
    "unmeasured inequality": 2.0,
    "hypothesis": 1.5,
    # The share of the points at which the claim holds that a hypothesis rules out.
    "narrow": 4.0,
    "overrides": 0.8,
    "spoken of": 1.3,
}


@dataclass(frozen=True, eq=False)
class Proposal:
    source: Edit | Hypothesis
    statement: Term
    marks: Marks
    #: Floats have shown it to hold at points where that means something.
    is_measured: bool
    #: Its two sides at those points.
    sides: Floats = None
    room: Floats = None

    @property
    def doubt(self) -> float:
        """Roughly minus the logarithm of the chance that it was meant."""
        return self.source.surprise + float(sum(WEIGHTS[name] * value for name, value in self.marks.items()))

    @property
    def is_far_fetched(self) -> bool:
        """A rare slip, whose repair lets the sides come close nowhere."""
        return self.source.surprise >= 5 and self.marks.get("apart", 0) > 0.3

    @property
    def narrows(self) -> bool:
        return isinstance(self.source, Hypothesis)

    @property
    def bound(self) -> Term:
        return self.source.formula if isinstance(self.source, Hypothesis) else TRUE

    @property
    def description(self) -> str:
        source = self.source
        return source.description if isinstance(source, Edit) else f"the hypothesis {self.bound} is missing"

    @property
    def _factor_of_a_side(self) -> tuple[object, Term] | None:
        """The factor and the relation. To multiply one side by it is to divide the other."""
        edit = self.source
        if isinstance(edit, Edit) and edit.kind is EditKind.FACTOR and edit.site.context.op in RELATIONS:
            return edit.part, edit.site.context
        return None

    def applied_to(self, claim: Claim) -> Claim:
        hypotheses = (*claim.hypotheses, *conjuncts(self.bound))
        return replace(claim, statement=self.statement, hypotheses=hypotheses, assumed="")

    def is_looser_than(self, other: Proposal) -> bool:
        """At every point, and there are many."""
        if self.room is None or other.room is None or self.room.shape != other.room.shape:
            return False
        return bool((self.room >= other.room - 1e-9).all() and (self.room > other.room + 0.01).sum() > 12)

    def is_like(self, other: Proposal) -> bool:
        """They differ by arithmetic or a factor of both sides, or assume things of the same variables."""
        if self.narrows and other.narrows:
            return self.bound.free == other.bound.free
        if (factor := self._factor_of_a_side) and factor == other._factor_of_a_side:
            return True
        if self.sides is None or other.sides is None or self.sides.shape != other.sides.shape:
            return self is other
        known = (np.abs(self.sides) < 1e100).all(axis=0) & (np.abs(other.sides) < 1e100).all(axis=0)
        (a, b), (c, d) = self.sides[:, known], other.sides[:, known]
        if _agree(a, b) or _agree(c, d):
            return _agree(a, b) and _agree(c, d) and _agree(a * np.abs(c).sum(), c * np.abs(a).sum())
        return _agree(a * d, b * c) or _agree(a + d, b + c)


def _agree(one: Floats, other: Floats) -> bool:
    return bool(one.size and np.isclose(one, other, rtol=1e-6, atol=1e-10).mean() > 0.95)
