"""The functions and lemmas of the records, grouped by how the prover treats them."""

from __future__ import annotations

from functools import cache

from proofs_check.operators import FUNCTIONS, LEMMAS, OPERATORS
from proofs_check.operators.records import Course, Tactic

#: Lemmas that are tried at every choice of function values, level by level.
LEVELS = tuple(tuple(name for name, lemma in LEMMAS.items() if lemma.use == level) for level in range(5))

#: Monotone functions that stay atoms, and whose values are compared with each other.
COMPARED = tuple(
    name
    for name, function in FUNCTIONS.items()
    if function.course in (Course.RISING, Course.FALLING) and any(it.use == 0 for it in function.lemmas)
)
#: Those of them that are gone from their own derivatives.
TRANSIENT = tuple(name for name in COMPARED if name not in FUNCTIONS[name].derivative)
WAVES = tuple(name for name, function in FUNCTIONS.items() if function.crest is not None)
#: Atoms for which no lemma on order says that equal arguments give equal values.
UNORDERED = (
    "pow",
    *(name for name, it in FUNCTIONS.items() if it.lemmas and it.course in (None, Course.STEPPING)),
)


@cache
def lemmas_of(op: str, use: Tactic) -> tuple[str, ...]:
    return tuple(lemma.name for lemma in OPERATORS[op].lemmas if lemma.use is use)
