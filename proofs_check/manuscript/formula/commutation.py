"""An unknown function of a matrix may be a matrix, though it was given the shape of a number."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations, permutations, product

from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, ShapeOptions
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.operators import INEQUALITIES

#: Measures, and the usual numbers of a matrix.
_NUMERIC = re.compile(
    r"(?i:rank|vol|dim|cond|perm?|nnz|deg|card|area)|[PN]|"
    r"lambda|sigma|kappa|rho|mu|nu|pi|alpha|beta|gamma|eta|delta|epsilon|varepsilon|ell"
)
#: The other capitals are mostly counts, constants or random numbers.
_MATRIX_LETTERS = {"A", "B", "C", "H", "M", "P", "Q", "U", "V", "W", "Sigma", "Lambda"}
_ARITHMETIC = ("add", "neg", "product", "cdot", "div", "pow", "transpose")


def reordered(shapes: ShapeOptions) -> str:
    """Why the step may hold only because such values were let commute, or ""."""
    factors = _Factors(shapes)
    ordered = (it for it in shapes.nodes if it.kind == "relation" and it.text in INEQUALITIES)
    factors.numbers = {part.text for it in ordered for side in it.children for part in _operands(side)}
    own = {name for node in shapes.formulas[0].walk() for name, is_call in factors.of(node) if is_call}
    pairs = {pair for node in shapes.nodes if own for pair in factors.pairs(node)}
    is_swapped = any((b, a) in pairs for a, b in pairs if a != b and a in own)
    return "it multiplies unknown functions of what may be matrices, in two orders" * is_swapped


def _operands(node: Phrase) -> list[Phrase]:
    return [it for part in node.children for it in _operands(part)] if node.kind in _ARITHMETIC else [node]


class _Factors:
    def __init__(self, shapes: ShapeOptions) -> None:
        self.shapes = shapes
        #: The keys of the symbols that are compared, and so are numbers.
        self.numbers: set[str] = set()

    def of(self, node: Phrase) -> Iterator[tuple[str, bool]]:
        """What may be a matrix in it, each with whether that is a call which is taken for a number."""
        for it in _operands(node):
            if it.kind == "ref" and ((is_call := self._is_open_call(it)) or self._may_be_matrix(it)):
                yield outline_of(it), is_call

    def pairs(self, node: Phrase) -> Iterator[tuple[str, str]]:
        """Those that it multiplies, in their order."""
        parts = [[name for name, _ in self.of(it)] for it in node.children if node.kind in _ARITHMETIC]
        if node.kind in ("product", "cdot"):
            yield from (pair for first, second in combinations(parts, 2) for pair in product(first, second))
        elif node.kind in ("div", "pow", "transpose"):
            yield from permutations([name for part in parts for name in part], 2)

    def _may_be_matrix(self, node: Phrase) -> bool:
        symbol = self.shapes.symbols[node.text]
        is_open = symbol.is_undeclared and not (
            symbol.arguments or symbol.integer or node.text in self.numbers
        )
        return self.shapes.masks[node.text] == MATRIX or (
            is_open and symbol.name.split("_")[0] in _MATRIX_LETTERS
        )

    def _is_open_call(self, node: Phrase) -> bool:
        symbol = self.shapes.symbols[node.text]
        return (
            symbol.is_undeclared
            and self.shapes.masks[node.text] == SCALAR
            and node.text not in self.numbers
            and not _NUMERIC.fullmatch(symbol.name.split("_")[0])
            and any(any(self.of(it)) for it in node.children[symbol.indices :])
        )
