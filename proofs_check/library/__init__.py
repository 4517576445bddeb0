"""Mathematics in the claim language: a few axioms, and theorems proved from them (notes/facts.md)."""

from __future__ import annotations

from collections import ChainMap
from types import MappingProxyType

from proofs_check.library.axioms import AXIOMS
from proofs_check.library.theorems import THEOREMS

#: The axioms, and then the theorems in order.
FACTS = MappingProxyType(ChainMap(THEOREMS, AXIOMS))
