"""Which sizes and ranges the formulas tie together. Those that may differ are not taken for one."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise

from proofs_check.manuscript.formula.names import IDENTITY
from proofs_check.manuscript.formula.shapes import MATRIX, ROW, SCALAR, VECTOR, ShapeOptions, slot
from proofs_check.manuscript.formula.syntax import Phrase

#: What stands for an array's numbers of rows and of columns, or for a vector's length.
Sides = tuple[Hashable, ...]

_RANKS = {VECTOR: 1, ROW: 1, MATRIX: 2}


class Ties:
    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def root(self, item: Hashable) -> Hashable:
        while item in self._parents:
            item = self._parents[item]
        return item

    def is_alone(self, item: Hashable) -> bool:
        return item not in self._parents and item not in self._parents.values()

    def tie(self, one: Hashable, other: Hashable) -> None:
        if self.root(one) != self.root(other):
            self._parents[self.root(other)] = self.root(one)


def tied_indices(shapes: ShapeOptions) -> Ties:
    """Two letters have one range if they fill the same place of a symbol, or are compared."""
    ties = Ties()
    for node in shapes.nodes:
        for position, child in enumerate(node.children if node.kind in ("ref", "relation", "entry") else ()):
            place = slot(node.text, position) if node.kind == "ref" else id(node)
            for part in child.children if child.kind == "add" else (child,):
                if part.kind == "ref" and shapes.symbols[part.text].bound:
                    ties.tie(shapes.symbols[part.text].name, place)
    return ties


class ArraySizes:
    """Zeros make any matrix square, and that is harmless unless it is inverted or meets the identity."""

    def __init__(self, shapes: ShapeOptions) -> None:
        self._shapes, self._ties = shapes, Ties()
        self._sides: dict[int, Sides] = {}
        #: The sizes that are not the common one.
        self.apart: list[Hashable] = []
        matrices = [it for it in shapes.nodes if it.kind == "ref" and shapes.masks[it.text] == MATRIX]
        oblong = [it for it in matrices if shapes.symbols[it.text].is_oblong]
        units = list({it.text: it for it in matrices if self._is_unit(it) and it.text[-2:-1] == "_"}.values())
        if not (units[1:] or (oblong and any(map(self._needs_square, shapes.nodes)))):
            return
        for root in shapes.formulas:
            self._visit(root)
        for key, body in shapes.lets.items():
            self._same(self._own(key), self._visit(body))
        pairs = [self._sides[id(it)] for it in oblong]
        pairs += ((self._sides[id(a)][0], self._sides[id(b)][0]) for a, b in pairwise(units))
        # Any other matrix stays square if it can.
        for sides in (self._sides[id(it)] for it in matrices):
            if all({*map(self._ties.root, sides)} != {*map(self._ties.root, pair)} for pair in pairs):
                self._ties.tie(*sides)
        roots = (tuple(map(self._ties.root, pair)) for pair in pairs)
        self.apart = list(dict.fromkeys(first for first, second in roots if first != second))

    def of(self, use: Phrase | str) -> list[int]:
        """For each side of a node, a symbol or an argument: 0 for the common size, or its own number."""
        sides = self._own(use) if isinstance(use, str) else self._sides.get(id(use), ())
        return [self.apart.index(it) + 1 if it in self.apart else 0 for it in map(self._ties.root, sides)]

    def _is_unit(self, node: Phrase) -> bool:
        return node.kind == "ref" and bool(IDENTITY.fullmatch(self._shapes.symbols[node.text].name))

    def _needs_square(self, node: Phrase) -> bool:
        is_spectral = node.kind == "ref" and self._shapes.symbols[node.text].name == "lambda_min"
        is_power = node.kind == "pow" and self._shapes.of(node) == MATRIX
        return is_spectral or is_power or self._is_unit(node) or node.text in ("det", "invertible", "pd")

    def _own(self, key: Hashable, mask: int = 0) -> Sides:
        return tuple((key, k) for k in range(_RANKS.get(mask or self._shapes.masks.get(str(key), 0), 0)))

    def _same(self, *arrays: Sides) -> None:
        for one, other in pairwise(filter(None, arrays)):
            for pair in zip(one, other, strict=False):
                self._ties.tie(*pair)

    def _visit(self, node: Phrase) -> Sides:
        parts, mask = list(map(self._visit, node.children)), self._shapes.of(node)
        own = self._own(id(node), mask)
        if node.kind == "ref":
            symbol = self._shapes.symbols[node.text]
            for k, part in enumerate(parts):
                self._same(self._own(symbol.parameters[k] if symbol.body else slot(node.text, k)), part)
            # Each plain I has the size that its place asks for.
            is_free = symbol.name in ("I", "I_bf", "zero_bf")
            self._same(own, () if is_free else self._own(node.text))
            self._same(own, *parts[-1:] * symbol.name.startswith(("grad_", "hess_")))
        elif node.kind in ("product", "cdot"):
            self._same(own, self._multiplied(node, parts))
        elif node.kind == "transpose":
            self._same(own, parts[0][::-1])
        elif node.kind != "logic":
            self._same(own, *parts)
        is_square = node.kind == "pow" or node.text in ("trace", "det") or self._is_unit(node)
        square = own or next(iter(parts), ())
        self._same(square, square[::-1] * is_square)
        self._sides[id(node)] = own
        return own

    def _multiplied(self, node: Phrase, parts: list[Sides]) -> Sides:
        """A factor's first side meets the last open one, but a row after a vector opens another."""
        open_: Sides = ()
        for child, sides in zip(node.children, parts, strict=True):
            mask = self._shapes.of(child)
            if open_ and mask not in (SCALAR, ROW):
                self._same(open_[-1:], sides)
                open_ = (*open_[:-1], *sides[1:])
            else:
                open_ = (*open_, *sides)
        return open_
