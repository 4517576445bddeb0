"""Whether an undeclared letter before a bracket is a function, judged by how else it is used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

_FUNCTION_LETTERS = {"f", "g", "h", "F", "ell", "phi", "varphi", "psi"}
#: Papers use these as numbers in one formula and as functions in the next.
_EITHER_LETTERS = {"delta", "sigma", "Gamma"}


@dataclass
class Usage:
    """What was seen in some formulas."""

    #: Letters before `(x)` or `(x, y)`: nobody writes a product so.
    applied: set[str] = field(default_factory=set)
    #: How often each letter stands before any bracket.
    bracketed: Counter[str] = field(default_factory=Counter)
    #: Letters used as values.
    bare: set[str] = field(default_factory=set)
    #: Letters whose superscript counts iterates, as in `x^0` or `x^{k+1} = ...`.
    iterated: set[str] = field(default_factory=set)
    #: Letters after `\in`, whose `|S|` is a number of elements.
    sets: set[str] = field(default_factory=set)

    def include(self, other: Usage) -> None:
        self.applied |= other.applied
        self.sets |= other.sets
        self.bracketed.update(other.bracketed)
        self.bare |= other.bare
        self.iterated |= other.iterated


@dataclass(frozen=True)
class Roles:
    """With no `evidence`, any undeclared letter before a bracket is a function: good for a survey only."""

    #: For each declared name, whether it is a function. A name with subscripts ends in `_`.
    declared: Mapping[str, bool]
    #: From the nearest to the widest: the display, the section, the document.
    evidence: tuple[Usage, ...] = ()
    seen: Usage = field(default_factory=Usage)

    def is_function(self, name: str) -> bool | None:
        if name in self.declared:
            return self.declared[name]
        if not self.evidence or name.startswith(("grad_", "hess_", "partial")):
            return True
        for distance, usage in enumerate(self.evidence):
            if name in usage.applied and (not distance or name not in usage.bare):
                return True
            if name.split("_")[0] in _FUNCTION_LETTERS and (distance or name not in usage.bare):
                return True
            either = name in _EITHER_LETTERS or name.endswith(("_prime", "_min", "_max"))
            if name in usage.bare and not (distance and either):
                return None if name in usage.applied else False
            if distance and usage.bracketed[name] > 3 and name not in usage.bare:
                return True
        return False if name in ("e", "pi") else None

    def is_iterated(self, name: str) -> bool:
        seen = name not in self.declared and any(name in usage.iterated for usage in self.evidence[:2])
        return seen or f"{name}_sup_" in self.declared
