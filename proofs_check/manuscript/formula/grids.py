"""Matrices that are written out, entry by entry or in blocks: their algebra is done on their cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from proofs_check.manuscript.formula.shapes import is_zero
from proofs_check.manuscript.formula.symbols import usage_name
from proofs_check.manuscript.formula.syntax import Phrase, joined, outline_of
from proofs_check.manuscript.formula.vocabulary import RATES

Grid = Sequence[Sequence[Phrase]]

_MAX_NODES = 300
_SIZE = re.compile(r"matrix_\d+by(\d+)")
#: Before a matrix these are numbers, while rho and kappa may be functions of it.
_COEFFICIENTS = {*RATES, *"abcst", "lambda", "mu"} - {"rho", "kappa"}
_TAKEN = "written-out matrices are real, and their blocks fit each other"


def written_out(rows: Grid) -> Phrase:
    name = "column" if len(rows[0]) == 1 else f"matrix_{len(rows)}by{len(rows[0])}"
    return Phrase("opaque", rows[0][0].at, name, tuple(cell for row in rows for cell in row))


def capitals_in(cell: Phrase) -> Iterator[str]:
    """Those that are its terms or factors, and so are likely blocks, by the names that count their shapes."""
    if cell.kind == "call" and cell.children[0].text[0].isupper():
        yield usage_name(cell.children[0]).removesuffix("_") + "()"
    elif cell.kind == "symbol" and cell.text[0].isupper():
        name = usage_name(cell)
        places = ("[t]", f"[{'i' * len(cell.children)}]") if name.endswith("_") else ("",)
        yield from (name.removesuffix("_") + it for it in places)
    elif cell.kind in ("add", "neg", "product", "cdot", "group"):
        yield from (it for part in cell.children for it in capitals_in(part))
    elif cell.kind in ("pow", "transpose", "div"):
        yield from capitals_in(cell.children[0])


def by_cells(relation: Phrase) -> Phrase:
    """With such matrices multiplied out, and an equation between two of them as one for each cell."""
    grids = [grid for node in relation.walk() if (grid := _grid(node))]
    if all(map(_may_be_binomial, grids)) or _may_be_raised_to_t(relation):
        return relation
    found = relation.over(*map(_Algebra(relation).side, relation.children))
    left, right = map(_grid, found.children)
    if relation.text == "eq" and left and _shape(left) == _shape(right):
        equations = list(zip(chain(*left), chain(*right), strict=True))
        telling = [it for it in equations if outline_of(it[0]) != outline_of(it[1])] or equations
        found = joined("logic", [relation.over(*sides) for sides in telling], "and")
    elif found == relation:
        return relation
    if any(it.kind == "number" and "." in it.text for it in relation.walk()):
        return found._replace(taken=f"{_TAKEN}; no decimal is rounded", is_doubtful=True)
    # Those of zeros and ones may be over a finite field.
    cells = (cell for grid in grids for cell in chain(*grid))
    return found._replace(taken=_TAKEN, is_doubtful=all(it.text in ("0", "1") for it in cells))


def _may_be_binomial(grid: Grid) -> bool:
    letters = (it for row in grid for it in row[0].walk() if it.kind == "symbol")
    return _shape(grid) == (2, 1) and all(it.is_lone and it.text in set("dijklmnrstKMNT") for it in letters)


def _may_be_raised_to_t(relation: Phrase) -> bool:
    """Whether it has a `^T`, and a T elsewhere."""
    marks = Counter(it.kind for it in relation.walk() if it.text == "T")
    return 0 < marks["transpose"] < marks["symbol"]


def _grid(node: Phrase) -> Grid:
    """Empty, unless it is a matrix all of whose cells are written."""
    while node.kind == "group":
        node = node.children[0]
    size, cells = _SIZE.fullmatch(node.text), node.children
    if node.kind != "opaque" or not (size or node.text == "column") or any(c.text == "list" for c in cells):
        return []
    width = int(size[1]) if size else 1
    return [cells[k : k + width] for k in range(0, len(cells), width)]


def _shape(grid: Grid) -> tuple[int, int]:
    return len(grid), len(grid[0]) if grid else 0


def _each(grid: Grid, change: Callable[[Phrase], Phrase]) -> Phrase:
    return written_out([[change(cell) for cell in row] for row in grid])


def _sum(terms: Sequence[Phrase]) -> Phrase:
    return joined("add", [it for it in terms if not is_zero(it)] or terms[:1])


def _times(*factors: Phrase) -> Phrase:
    kept = [it for it in factors if it[:3:2] != ("number", "1")] or factors[:1]
    flat = [part for it in kept for part in (it.children if it.kind == "product" else (it,))]
    return next(filter(is_zero, factors), joined("product", flat))


def _product(left: Grid, right: Grid) -> Grid:
    nodes = sum(1 for cell in chain(*left, *right) for _ in cell.walk())
    if _shape(left)[1] != len(right) or nodes > _MAX_NODES:
        return []
    return [[_sum([*map(_times, row, column)]) for column in zip(*right, strict=True)] for row in left]


def _is_coefficient(node: Phrase) -> bool:
    if node.kind == "symbol":
        return node.text in _COEFFICIENTS and all(it.kind != "label" for it in node.children)
    if node.kind == "div":
        return _is_coefficient(node.children[0])
    is_arithmetic = node.kind in ("number", "add", "neg", "product", "cdot", "group", "pow", "function")
    return is_arithmetic and all(map(_is_coefficient, node.children))


def _is_bold(node: Phrase) -> bool:
    return any(it.kind == "symbol" and not {"bf", "vec"}.isdisjoint(it.text.split()) for it in node.walk())


class _Algebra:
    def __init__(self, relation: Phrase) -> None:
        nodes = list(relation.walk())
        self.has_bold = _is_bold(relation)
        #: Whether a cell may be more than a number.
        self.has_blocks = (
            self.has_bold
            or any(any(capitals_in(cell)) for it in nodes for row in _grid(it) for cell in row)
            or any(it.kind in ("norm", "inner") or it.text.startswith(("grad_", "hess_")) for it in nodes)
            or any(it.kind == "transpose" and not _grid(it.children[0]) for it in nodes)
        )

    def side(self, node: Phrase) -> Phrase:
        """Beside matrices that have only a name, a multiple is better known as it was written."""
        found = self.worked_out(node)
        return found if _grid(found) or not any(map(_grid, found.walk())) else node

    def worked_out(self, node: Phrase) -> Phrase:
        if node.kind == "symbol" or not node.children:
            return node
        node = node.over(*map(self.worked_out, node.children))
        grid, *_ = grids = list(map(_grid, node.children))
        if node.kind == "product" or (node.kind == "cdot" and not all(len(it[0]) == 1 for it in grids if it)):
            return self.product(node) if any(grids) else node
        if not grid:
            return node
        if node.kind == "add" and all(_shape(it) == _shape(grid) for it in grids):
            return written_out([[*map(_sum, zip(*rows, strict=True))] for rows in zip(*grids, strict=True)])
        if node.kind == "neg":
            return _each(grid, lambda cell: cell if is_zero(cell) else node.over(cell))
        if node.kind == "transpose":
            return written_out([[*map(self.transposed, column)] for column in zip(*grid, strict=True)])
        if (node.kind, node.text, _shape(grid)) == ("function", "det", (2, 2)) and not self.has_blocks:
            (a, b), (c, d) = grid
            return _sum([_times(a, d), Phrase("neg", node.at, "", (_times(b, c),))])
        return node

    def product(self, node: Phrase) -> Phrase:
        first, *others = node.children
        done = [first]
        for factor in others:
            if cells := _product(_grid(done[-1]), _grid(factor)):
                done[-1] = cells[0][0] if _shape(cells) == (1, 1) else written_out(cells)
            else:
                done.append(factor)
        *numbers, last = done
        # The letter in `\lambda (M)` may be a function.
        is_applied = last.kind == "group" and numbers and numbers[-1].kind == "symbol"
        if numbers and _grid(last) and all(map(_is_coefficient, numbers)) and not is_applied:
            return _each(_grid(last), lambda cell: _times(*numbers, cell))
        return node.over(*done) if numbers else last

    def transposed(self, cell: Phrase) -> Phrase:
        if cell.kind == "transpose":
            return cell.children[0]
        letters = {it.text for it in cell.walk() if it.kind == "symbol"}
        is_number = not _is_bold(cell) if self.has_bold else not self.has_blocks or letters <= {*RATES, "t"}
        # Some write vectors in bold, and matrices not.
        return cell if is_number and not any(capitals_in(cell)) else Phrase("transpose", cell.at, "", (cell,))
