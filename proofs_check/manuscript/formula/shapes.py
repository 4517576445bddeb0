"""The shapes that a formula can have, given those of its symbols. A set of shapes is a bit mask."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from itertools import product

from proofs_check.manuscript.formula.names import Lexicon
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.formula.usage import Noun, Usage, relatives_of
from proofs_check.terms.tree import Sort

SCALAR, VECTOR, ROW, MATRIX = 1, 2, 4, 8
ANY = SCALAR | VECTOR | MATRIX

# Liberties: what makes sense but is seldom written. Each has a mask too, which holds TAKEN if it is allowed.
NORM_OF_NUMBER = "#norm of a number"
MIXED_ARGUMENTS = "#one function of several shapes"
VECTOR_ORDER = "#order between vectors"
TRAILING_NUMBER = "#number after an array"
MATRIX_FUNCTION = "#function of a matrix"
BARRED_VECTOR = "#vector between single bars"
LIBERTIES = (NORM_OF_NUMBER, MIXED_ARGUMENTS, VECTOR_ORDER, TRAILING_NUMBER, MATRIX_FUNCTION, BARRED_VECTOR)
FORGONE, TAKEN = 1, 2
OF_MATRICES = ("symmetric", "psd", "pd", "eigenvalues", "eigenvectors")
_ENTRYWISE = ("Max", "Min", "tanh")

_PRODUCTS = {(VECTOR, ROW): MATRIX, (ROW, VECTOR): SCALAR, (ROW, MATRIX): ROW, (MATRIX, VECTOR): VECTOR}
_PRODUCTS |= {(MATRIX, MATRIX): MATRIX}
_PRODUCTS |= {pair: s for s in (SCALAR, VECTOR, ROW, MATRIX) for pair in ((SCALAR, s), (s, SCALAR))}


def shape_of(sort: Sort) -> int:
    return shape_of(sort.result) if sort.result else (SCALAR, VECTOR, MATRIX)[len(sort.shape)]


@cache
def _times(left: int, right: int, trailing: bool) -> int:
    fitting = (
        product
        for (a, b), product in _PRODUCTS.items()
        if a & left and b & right and (trailing or b != SCALAR or a == SCALAR)
    )
    return reduce(int.__or__, fitting, 0)


def _transposed(mask: int) -> int:
    return (mask & (SCALAR | MATRIX)) | (ROW if mask & VECTOR else 0) | (VECTOR if mask & ROW else 0)


def is_zero(node: Phrase) -> bool:
    return node.kind == "number" and node.text == "0"


def slot(key: str, position: int) -> str:
    """The key of a function's argument, which is also that of its gradient's."""
    return f"{key.removeprefix('grad_').removeprefix('hess_')}@{position}"


class ShapeOptions:
    def __init__(self, names: Lexicon, formulas: Sequence[Phrase], evidence: Sequence[Usage] = ()) -> None:
        """`evidence` is of the section and of the document, for a step that is read in its context."""
        self.symbols, self.evidence = names.symbols, evidence
        keys = set[str]().union(*map(names.keys_in, formulas))
        self.lets = {key: s.body for key, s in self.symbols.items() if s.body and key in keys}
        self.formulas = formulas
        self.nodes = [node for root in (*formulas, *self.lets.values()) for node in root.walk()]
        #: The names of which the text says something that was not read.
        self.described: frozenset[str] = frozenset()
        self._settled: dict[int, int] = {}
        #: By symbol, argument or liberty.
        self.masks: dict[str, int] = {}

    def is_called(self, key: str, noun: Noun) -> bool:
        symbol = self.symbols[key]
        said = symbol.name + "_" * bool(symbol.indices), noun
        return symbol.is_undeclared and any(said in usage.nouns for usage in self.evidence)

    def is_of(self, key: str, noun: Noun) -> bool:
        """Whether it is called so, or what it is an entry or a value of."""
        names = (self.symbols[key].name + it for it in ("", "_", "_bf"))
        return any((name, noun) in usage.nouns for name, usage in product(names, self.evidence))

    def sizes_of(self, habit: str, rank: int) -> tuple[str, ...]:
        """Those that the text gives it, or else its relatives, if it gives no others."""
        relatives = [relatives_of(habit)] * (habit.rstrip("_") not in self.described)
        for usage, name in product(self.evidence, (habit, *relatives)):
            if found := [it for it in usage.sizes.get(name, ()) if len(it) == rank]:
                return () if found[1:] else found[0]
        return ()

    def upper_bounds(self, key: str) -> list[Phrase]:
        """What the premises put above that symbol, or equal to it."""
        said = (it for root in self.formulas[1:] for it in root.walk() if it.kind == "relation")
        sides = (it.children[:: -1 if it.text in ("gt", "ge") else 1] for it in said if it.text != "ne")
        return [large for small, large in sides if (small.kind, small.text) == ("ref", key)]

    def ends_a_part(self, key: str) -> bool:
        """With `k \\le n`, a sum up to k is likely not the whole."""
        wholes = {"k": "dmnpKMNT", "m": "dnpKMNT", "n": "NT"}.get(key, "")
        return any(it.text in set(wholes) for it in self.upper_bounds(key))

    def is_possible(self) -> bool:
        return all(self.of(body) & self.masks[key] for key, body in self.lets.items()) and all(
            map(self.of, self.formulas)
        )

    def _may(self, liberty: str) -> bool:
        return bool(self.masks[liberty] & TAKEN)

    def settle(self) -> None:
        """No mask changes from here on."""
        self._settled = {id(it): 0 for it in self.nodes}

    def of(self, node: Phrase) -> int:
        """The shapes that `node` can have. A formula counts as a scalar."""
        if id(node) not in self._settled:
            return self._of(node)
        mask = self._settled[id(node)] = self._settled[id(node)] or self._of(node)
        return mask

    def _of(self, node: Phrase) -> int:
        kind = node.kind
        if kind == "ref":
            return self._reference(node)
        masks = list(map(self.of, node.children))
        if not all(masks):
            return 0
        if kind in ("add", "neg", "cases"):
            return self._common(node.children[kind == "cases" :], masks[kind == "cases" :])
        if kind in ("product", "cdot"):
            trailing = self._may(TRAILING_NUMBER)
            dotted = node.text == r"\cdot" and masks[0] & masks[1] & VECTOR
            # The law in `\mu P` is a row.
            is_law = masks[0] & VECTOR and all(map(self._is_stochastic, node.children[1:]))
            product = reduce(lambda left, right: _times(left, right, trailing), masks)
            return product | SCALAR * bool(dotted) | VECTOR * bool(is_law)
        if kind == "hadamard":
            return masks[0] & (SCALAR | VECTOR) & (masks[1] if node.text != "power" else ~0)
        if kind == "div":
            return masks[0] if masks[1] & SCALAR else 0
        if kind == "pow":
            return masks[0] & (SCALAR | MATRIX) if masks[1] & SCALAR else 0
        if kind == "transpose":
            return _transposed(masks[0] if node.text or self._may(NORM_OF_NUMBER) else masks[0] & ~SCALAR)
        if kind == "relation":
            ordered = {"eq": ~0, "ne": ~0}.get(
                node.text, MATRIX if node.text.startswith(("prec", "succ")) else SCALAR
            )
            if node.text in ("le", "ge"):
                ordered = SCALAR | VECTOR * self._may(VECTOR_ORDER)
            return SCALAR if self._common(node.children, masks) & ordered else 0
        if kind == "binder":
            return self._binder(node, masks)
        return self._operator(node, masks)

    def _is_stochastic(self, node: Phrase) -> bool:
        base = node.children[0] if node.kind == "pow" else node
        return base.kind == "ref" and self.symbols[base.text].is_stochastic and bool(self.of(node) & MATRIX)

    def _common(self, nodes: Sequence[Phrase], masks: list[int]) -> int:
        shaped = [mask for node, mask in zip(nodes, masks, strict=True) if not is_zero(node)]
        return reduce(int.__and__, shaped) if shaped else SCALAR

    def _reference(self, node: Phrase) -> int:
        symbol, result = self.symbols[node.text], self.masks[node.text]
        for position, child in enumerate(node.children):
            if symbol.parameters:
                wanted = self.masks[symbol.parameters[position]]
            else:
                wanted = SCALAR if position < symbol.indices else self.masks[slot(node.text, position)]
            given = self.of(child)
            mixed = given and not symbol.parameters and self._may(MIXED_ARGUMENTS)
            if not (given & wanted or is_zero(child) or mixed):
                return 0
            is_point = position == symbol.indices and symbol.arguments == 1 and not is_zero(child)
            if is_point and symbol.name.startswith("grad_") and "_wrt_" not in symbol.name:
                result &= given
        return result

    def _binder(self, node: Phrase, masks: list[int]) -> int:
        variable = self.of(node.children[0].children[0])
        if node.text in ("argmin", "argmax", "gradient"):
            return variable if masks[2] & SCALAR else 0
        if node.text == "at" and not (
            variable & self.of(point := node.children[1].children[0]) or is_zero(point)
        ):
            return 0
        if node.text == "derivative" and not masks[1] & variable & SCALAR:
            return 0
        if node.text in ("list", "set"):
            return SCALAR
        if node.text == "prod":
            return masks[2] & (SCALAR | MATRIX)
        is_linear = node.text in ("sum", "E", "integral", "derivative", "lim", "at")
        return masks[2] if is_linear else masks[2] & SCALAR

    def _operator(self, node: Phrase, masks: list[int]) -> int:
        kind, number = node.kind, SCALAR * self._may(NORM_OF_NUMBER)
        if kind == "norm":
            allowed = MATRIX if node.text in ("F", "op") else VECTOR | ROW | MATRIX | number
            return SCALAR if masks[0] & allowed else 0
        if (kind, node.text) == ("function", "Abs"):
            return SCALAR if masks[0] & (SCALAR | VECTOR * self._may(BARRED_VECTOR)) else 0
        if kind == "inner":
            return SCALAR if masks[0] & masks[1] & (VECTOR | MATRIX | number) else 0
        if kind == "entry":
            return SCALAR if masks[0] & {2: VECTOR | ROW, 3: MATRIX}.get(len(masks), 0) else 0
        if kind == "notion":
            return SCALAR if masks[0] & (MATRIX if node.text in OF_MATRICES else ANY) else 0
        if kind == "space":
            return SCALAR if masks[0] & {"real": SCALAR, "vector": VECTOR, "matrix": MATRIX}[node.text] else 0
        if kind in ("moment", "opaque") and node.text.split("_")[0] == "E":
            return masks[0]
        if kind == "opaque" and (node.text in ("Cov", "column") or node.text.startswith("matrix_")):
            cells = [self.of(it.children[2] if it.text == "list" else it) for it in node.children]
            is_column = node.text == "column" and all(mask & (SCALAR | VECTOR) for mask in cells)
            return VECTOR if is_column else MATRIX
        if kind == "order":
            return masks[0] & SCALAR
        if (kind, node.text) == ("opaque", "circ"):
            # A composition or an entrywise product, whose value may be anything.
            return reduce(int.__and__, masks) or SCALAR
        if node.text in ("trace", "det") and kind == "function":
            # A quadratic form is often written as its own trace.
            is_form = node.children[0].kind == "product" and node.children[0].children[0].kind == "transpose"
            return SCALAR if masks[0] & (MATRIX | number | SCALAR * is_form) else 0
        if node.text in ("exp", "log", "sqrt") and kind == "function" and self._may(MATRIX_FUNCTION):
            return masks[0] & ANY
        is_entrywise = node.text == "sign" or (node.text in _ENTRYWISE and self._may(MATRIX_FUNCTION))
        if is_entrywise and kind == "function":
            arrays = VECTOR * (
                all(it & (SCALAR | VECTOR) for it in masks) and any(it & VECTOR for it in masks)
            )
            return arrays | reduce(int.__and__, masks, SCALAR)
        numeric = kind in ("function", "moment", "range", "counted", "whole", "unsigned")
        if numeric and not all(mask & SCALAR for mask in masks):
            return 0
        return SCALAR
