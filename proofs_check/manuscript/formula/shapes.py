"""Finds, for each undeclared symbol, a shape under which the formula makes sense: number, vector or matrix.

A set of shapes is a bit mask. Symbols are settled one at a time, each to the likeliest shape that leaves
the formula possible. The choice is listed with the result, so it is a stated supposition.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce

from proofs_check.manuscript.formula.names import Names, Symbol
from proofs_check.manuscript.formula.syntax import Node
from proofs_check.terms.tree import Sort

SCALAR, VECTOR, ROW, MATRIX = 1, 2, 4, 8
ANY = SCALAR | VECTOR | MATRIX
MAX_TRIALS = 150

_PRODUCTS = {(VECTOR, ROW): MATRIX, (ROW, VECTOR): SCALAR, (ROW, MATRIX): ROW, (MATRIX, VECTOR): VECTOR}
_PRODUCTS |= {(MATRIX, MATRIX): MATRIX}
_PRODUCTS |= {pair: s for s in (SCALAR, VECTOR, ROW, MATRIX) for pair in ((SCALAR, s), (s, SCALAR))}
#: For each likeliest shape, all shapes from the likeliest.
_ORDERS: dict[int, tuple[int, ...]] = {
    SCALAR: (SCALAR, VECTOR, MATRIX),
    VECTOR: (VECTOR, SCALAR, MATRIX),
    MATRIX: (MATRIX, VECTOR, SCALAR),
}
_POINTS = {"x", "y", "z", "w", "u", "v", "g", "theta", "Delta", "xi", "e"}
_COUNTS = {"L", "T", "N", "K", "R", "G", "D", "C"}


def shape_of(sort: Sort) -> int:
    return shape_of(sort.result) if sort.result else (SCALAR, VECTOR, MATRIX)[len(sort.shape)]


@cache
def _times(left: int, right: int) -> int:
    return reduce(int.__or__, (s for (a, b), s in _PRODUCTS.items() if a & left and b & right), 0)


def _transposed(mask: int) -> int:
    return (mask & (SCALAR | MATRIX)) | (ROW if mask & VECTOR else 0) | (VECTOR if mask & ROW else 0)


def is_zero(node: Node) -> bool:
    return node.kind == "number" and node.text == "0"


def slot(key: str, position: int) -> str:
    """The key of a function's argument."""
    return f"{key}@{position}"


class Shapes:
    def __init__(self, names: Names, formulas: Sequence[Node], likely: Mapping[str, int]) -> None:
        """`likely` has shapes that these names had nearby."""
        self.symbols, self.likely = names.symbols, likely
        keys = set[str]().union(*map(names.keys_in, formulas))
        self.lets = {key: s.body for key, s in self.symbols.items() if s.body and key in keys}
        self.formulas = formulas
        self.nodes = [node for root in (*formulas, *self.lets.values()) for node in root.walk()]
        self.masks: dict[str, int] = {}
        #: Allows the norm of a number, and an order between vectors.
        self.lenient = False
        self._has_bold, self._trials = False, 0

    def settle(self) -> bool:
        choices = dict(self._choices())
        for self.lenient in (False, True):
            self.masks = {key: shapes[0] for key, shapes in choices.items()}
            if self._possible():
                return True
            self.masks = {key: sum(shapes) for key, shapes in choices.items()}
            self._trials = 0
            if self._possible() and self._search([item for item in choices.items() if len(item[1]) > 1]):
                return True
        return False

    def _search(self, choices: list[tuple[str, tuple[int, ...]]]) -> bool:
        if not choices:
            return True
        key, shapes = choices[0]
        for shape in shapes:
            self.masks[key] = shape
            self._trials += 1
            if self._trials <= MAX_TRIALS and self._possible() and self._search(choices[1:]):
                return True
        self.masks[key] = sum(shapes)
        return False

    def _possible(self) -> bool:
        return all(self.of(body) & self.masks[key] for key, body in self.lets.items()) and all(
            map(self.of, self.formulas)
        )

    def _choices(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each symbol with its shapes from the likeliest, those of which we are surest first."""
        refs = {node.text: self.symbols[node.text] for node in self.nodes if node.kind == "ref"}
        refs |= {key: self.symbols[key] for name in self.lets for key in self.symbols[name].parameters}
        spatial = any(map(self._is_spatial, self.nodes))
        operators = {key for node in self.nodes for key in self._acting(node)} if spatial else set()
        ranked = {key: self._prior(s, spatial, key in operators) for key, s in refs.items()}
        for key in (key for node in self.nodes for key in self._between_vectors(node)):
            if refs[key].is_undeclared and refs[key].name[0].isupper():
                ranked[key] = 2, (MATRIX, SCALAR, VECTOR)
        for node in (f for whole in self.nodes if whole.kind == "product" for f in whole.children[:-1]):
            base = node.children[0] if self._may_be_row(node) else node
            if base is not node and base.kind == "ref" and refs[base.text].is_undeclared:
                rank, shapes = ranked[base.text]
                ranked[base.text] = min(rank, 2), tuple(sorted(shapes, key=lambda shape: shape == SCALAR))
        self._has_bold = any("_bf" in symbol.name for symbol in refs.values())
        for key in sorted(ranked, key=lambda key: ranked[key][0]):
            yield key, ranked[key][1]
        for key, symbol in refs.items():
            for position in range(symbol.indices, symbol.indices + symbol.arguments):
                yield slot(key, position), (SCALAR, VECTOR, MATRIX)

    def _is_spatial(self, node: Node) -> bool:
        if node.kind == "ref":
            symbol = self.symbols[node.text]
            known = (
                shape_of(symbol.variable.sort) if symbol.variable else self.likely.get(symbol.name, SCALAR)
            )
            return known != SCALAR or symbol.name.startswith(("grad_", "hess_")) or "_bf" in symbol.name
        if node.kind == "product":
            return any(self._may_be_row(factor) for factor in node.children[:-1])
        is_transpose = node.kind == "transpose" and not node.text
        return (
            is_transpose
            or node.kind in ("norm", "inner", "hadamard")
            or node.text in ("trace", "preceq", "succeq")
        )

    def _may_be_row(self, factor: Node) -> bool:
        """Whether `x^T`, before another factor, is more likely a transpose than a power."""
        if factor.kind != "transpose":
            return False
        uses = sum(node.kind == "ref" and node.text == "T" for node in self.nodes)
        powers = sum(node.kind == "transpose" and node.text == "T" for node in self.nodes)
        return not factor.text or uses == powers

    def _acting(self, node: Node) -> list[str]:
        """The symbols that stand where a matrix would."""
        found: Sequence[Node] = ()
        if node.kind == "product":
            pairs = zip(node.children, node.children[1:], strict=False)
            found = [a for a, b in pairs if b.kind in ("ref", "add", "transpose")]
        elif node.kind in ("transpose", "norm") or node.text in ("trace", "det", "preceq", "succeq"):
            found = [part for child in node.children for part in (child, *child.children)]
        elif node.kind == "pow" and node.children[1].kind == "neg":
            found = node.children[:1]
        return [part.text for part in found if part.kind == "ref"]

    def _between_vectors(self, node: Node) -> list[str]:
        """The symbols that stand like the A in a quadratic form."""
        factors = node.children if node.kind == "product" else ()
        triples = zip(factors, factors[1:], factors[2:], strict=False)
        return [
            b.text for a, b, _ in triples if a.kind == "transpose" and b.kind == "ref" and self._may_be_row(a)
        ]

    def _prior(self, symbol: Symbol, spatial: bool, acts: bool) -> tuple[int, tuple[int, ...]]:
        if symbol.known:
            return 0, (shape_of(symbol.known.sort),)
        if symbol.integer:
            return 0, (SCALAR,)
        if symbol.body:
            return 9, (SCALAR, VECTOR, MATRIX)
        base, *parts = symbol.name.removeprefix("Delta_").split("_")
        capital = base[0].isupper()
        orders = dict(_ORDERS)
        if not capital and not symbol.arguments and base != "zero":
            orders |= {SCALAR: (SCALAR, VECTOR), VECTOR: (VECTOR, SCALAR)}
        if base in ("grad", "hess", "diag"):
            return 1, orders[VECTOR if base == "grad" else MATRIX]
        if symbol.arguments and not (acts and capital and "bf" in parts):
            return 3, (SCALAR, MATRIX, VECTOR) if capital and acts else orders[SCALAR]
        if "bf" in parts or "vec" in parts:
            # With a subscript it may be an entry.
            scripted = symbol.indices or any(len(part) == 1 for part in parts)
            return 1, orders[MATRIX if capital else VECTOR][
                : 3 if scripted or base in ("zero", "one") else 1 + capital
            ]
        if symbol.name + "_" * bool(symbol.indices) in self.likely:
            return 2, orders[self.likely[symbol.name + "_" * bool(symbol.indices)]]
        if symbol.name == "I" and spatial and not symbol.indices:
            return 1, (MATRIX,)
        if capital and spatial and base not in _COUNTS | _POINTS and acts:
            return 6, orders[MATRIX]
        if base in _POINTS and spatial:
            return 5, orders[VECTOR]
        return (7, (SCALAR, MATRIX, VECTOR)) if capital else (4 if len(base) > 1 else 7, orders[SCALAR])

    def of(self, node: Node) -> int:
        """The shapes that `node` can have. A formula counts as a scalar."""
        kind = node.kind
        if kind == "ref":
            return self._reference(node)
        masks = list(map(self.of, node.children))
        if not all(masks):
            return 0
        if kind in ("add", "neg", "cases"):
            return self._common(node.children[kind == "cases" :], masks[kind == "cases" :])
        if kind == "product":
            return reduce(_times, masks)
        if kind == "cdot":
            dotted = node.text == r"\cdot" and masks[0] & masks[1] & VECTOR
            return _times(*masks) | (SCALAR if dotted else 0)
        if kind == "hadamard":
            return masks[0] & (SCALAR | VECTOR) & (masks[1] if node.text != "power" else ~0)
        if kind == "div":
            return masks[0] if masks[1] & SCALAR else 0
        if kind == "pow":
            return masks[0] & (SCALAR | MATRIX) if masks[1] & SCALAR else 0
        if kind == "transpose":
            return _transposed(masks[0] if node.text or self.lenient else masks[0] & ~SCALAR)
        if kind == "relation":
            ordered = {"eq": ~0, "ne": ~0, "lt": SCALAR, "gt": SCALAR}.get(node.text, MATRIX)
            if node.text in ("le", "ge"):
                ordered = SCALAR | VECTOR * self.lenient
            return SCALAR if self._common(node.children, masks) & ordered else 0
        if kind == "binder":
            return self._binder(node, masks)
        return self._operator(node, masks)

    def _common(self, nodes: Sequence[Node], masks: list[int]) -> int:
        shaped = [mask for node, mask in zip(nodes, masks, strict=True) if not is_zero(node)]
        return reduce(int.__and__, shaped) if shaped else SCALAR

    def _reference(self, node: Node) -> int:
        symbol, result = self.symbols[node.text], self.masks[node.text]
        for position, child in enumerate(node.children):
            if symbol.parameters:
                wanted = self.masks[symbol.parameters[position]]
            else:
                wanted = SCALAR if position < symbol.indices else self.masks[slot(node.text, position)]
            given = self.of(child)
            if not (given & wanted or is_zero(child) or (given and self.lenient and not symbol.parameters)):
                return 0
            is_point = position == symbol.indices and symbol.arguments == 1 and not is_zero(child)
            if is_point and symbol.name.startswith("grad_") and "_wrt_" not in symbol.name:
                result &= given
        return result

    def _binder(self, node: Node, masks: list[int]) -> int:
        if node.text in ("argmin", "argmax"):
            return self.of(node.children[0].children[0]) if masks[2] & SCALAR else 0
        if node.text == "derivative" and not masks[1] & self.of(node.children[0].children[0]) & SCALAR:
            return 0
        if node.text in ("list", "set"):
            return SCALAR
        return masks[2] if node.text in ("sum", "E", "integral", "derivative", "lim") else masks[2] & SCALAR

    def _operator(self, node: Node, masks: list[int]) -> int:
        kind, loose = node.kind, SCALAR * (self.lenient and not self._has_bold)
        if kind == "norm":
            allowed = MATRIX if node.text in ("F", "op") else VECTOR | ROW | MATRIX | loose
            return SCALAR if masks[0] & allowed else 0
        if kind == "inner":
            return SCALAR if masks[0] & masks[1] & (VECTOR | MATRIX | loose) else 0
        if kind == "entry":
            return SCALAR if masks[0] & {2: VECTOR | ROW, 3: MATRIX}.get(len(masks), 0) else 0
        if kind == "space":
            return SCALAR if masks[0] & {"real": SCALAR, "vector": VECTOR, "matrix": MATRIX}[node.text] else 0
        if kind in ("moment", "opaque") and node.text.split("_")[0] == "E":
            return masks[0]
        if (kind, node.text) == ("opaque", "Cov"):
            return MATRIX
        if node.text in ("trace", "det") and kind == "function":
            return SCALAR if masks[0] & (MATRIX | loose) else 0
        if node.text in ("exp", "log", "sqrt") and kind == "function" and self.lenient:
            return masks[0] & (SCALAR | MATRIX)
        numeric = kind in ("function", "moment", "range", "counted", "whole", "unsigned")
        if numeric and not all(mask & SCALAR for mask in masks):
            return 0
        return SCALAR
