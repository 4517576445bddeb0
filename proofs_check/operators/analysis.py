"""Integrals, series, limits, extrema and rates (notes/analysis.md).

Each is a functional of its first operand as a total function. One that may fail to exist has a `criterion`:
a binder over the same operands, which is true where it exists.
"""

from __future__ import annotations

from dataclasses import dataclass

from proofs_check.operators.records import EVERYWHERE, Binder, Operator, Over


@dataclass(frozen=True, kw_only=True)
class Limiting(Binder):
    """A binder over infinitely many values, which no evaluator can go through."""

    domain: str = EVERYWHERE
    criterion: str = ""
    is_relation: bool = False


OPERATORS = (
    # The ends of the line. They are no numbers, and stand only as the ends of a range or as a limit's point.
    Operator(name="oo", domain=EVERYWHERE, arity=(0,)),
    Operator(name="minus_oo", domain=EVERYWHERE, arity=(0,)),
    # Two operands under one binder.
    Operator(name="pair", domain=EVERYWHERE, arity=(2,)),
    # Lebesgue's integral, improper at the ends and at finitely many points between. Reversed ends negate it.
    Limiting(name="integral", over=Over.INTERVAL, arity=(3,), criterion="integrates", calls=("Integral",)),
    Limiting(name="integrates", over=Over.INTERVAL, arity=(3,), is_relation=True),
    Limiting(name="almost", over=Over.INTERVAL, arity=(3,), is_relation=True, calls=("AlmostEverywhere",)),
    # The limit of the partial sums, from the index that is its second operand.
    Limiting(name="series", over=Over.TAIL, arity=(2,), criterion="summable"),
    Limiting(name="summable", over=Over.TAIL, arity=(2,), is_relation=True),
    # The further operands are a point and a side: 1 from above, -1 from below, 0 from both.
    Limiting(name="limit", over=Over.APPROACH, arity=(3,), criterion="tends", calls=("Limit",)),
    Limiting(name="tends", over=Over.APPROACH, arity=(3,), is_relation=True),
    Limiting(name="eventually", over=Over.APPROACH, arity=(3,), is_relation=True, calls=("Eventually",)),
    # Of a pair (f, g): for some C, eventually f <= C*|g|.
    Limiting(name="rate", over=Over.APPROACH, arity=(3,), is_relation=True),
    # Of a pair (condition, f). The criterion says that some point meets the condition, and f is bounded.
    Limiting(name="sup", over=Over.SELECTION, criterion="has_sup", calls=("Sup",)),
    Limiting(name="inf", over=Over.SELECTION, criterion="has_inf", calls=("Inf",)),
    Limiting(name="has_sup", over=Over.SELECTION, is_relation=True),
    Limiting(name="has_inf", over=Over.SELECTION, is_relation=True),
    # Sup and Inf over a finite range of integers, from x to y.
    Binder(name="maximum", over=Over.RANGE, domain="x <= y", arity=(3,)),
    Binder(name="minimum", over=Over.RANGE, domain="x <= y", arity=(3,)),
)

LIMITING = {it.name: it for it in OPERATORS if isinstance(it, Limiting)}
#: For each criterion, the operator that it speaks of.
SUBJECTS = {it.criterion: name for name, it in LIMITING.items() if it.criterion}
ENDS = {"oo": 1, "minus_oo": -1}
FINITE_EXTREMA = {"maximum": "sup", "minimum": "inf"}
