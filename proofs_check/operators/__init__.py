"""Every operator of the language, as a record. To add a function, see notes/operators.md."""

from __future__ import annotations

from types import MappingProxyType

from proofs_check.operators import (
    analysis,
    arithmetic,
    convexity,
    exponential,
    logic,
    probability,
    special,
    spectral,
    structures,
    trigonometric,
)
from proofs_check.operators.records import Binder, Function, Operator, Relation

_ALL: list[Operator] = [
    record
    for family in (
        arithmetic,
        exponential,
        trigonometric,
        special,
        logic,
        structures,
        convexity,
        analysis,
        spectral,
        probability,
    )
    for record in family.OPERATORS
]

OPERATORS = MappingProxyType({it.name: it for it in _ALL})
FUNCTIONS = MappingProxyType({it.name: it for it in _ALL if isinstance(it, Function)})
UNARY_FUNCTIONS = MappingProxyType({name: it for name, it in FUNCTIONS.items() if it.arity == (1,)})
RELATIONS = MappingProxyType({it.name: it for it in _ALL if isinstance(it, Relation)})
BINDERS = MappingProxyType({it.name: it for it in _ALL if isinstance(it, Binder)})
LEMMAS = MappingProxyType({lemma.name: lemma for it in _ALL for lemma in it.lemmas})
OPPOSITE = MappingProxyType({name: it.opposite for name, it in RELATIONS.items()})
INEQUALITIES = ("lt", "le", "gt", "ge")
#: What is left of a comparison in a sum that may be empty, or in a limit.
WEAKENED = MappingProxyType({"lt": "le", "le": "le", "gt": "ge", "ge": "ge", "eq": "eq"})
MIRRORED = MappingProxyType({name: it.mirrored for name, it in RELATIONS.items()})
