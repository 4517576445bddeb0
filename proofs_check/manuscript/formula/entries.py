"""Where a formula has both a vector x and numbers x_i, these are likely its entries. So too for a matrix."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from proofs_check.manuscript.formula.names import UNSTATED
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions
from proofs_check.manuscript.formula.syntax import Phrase

_PICKING = {"i", "j", "k", "a"}


class Entries(NamedTuple):
    #: A use of the array.
    array: Phrase
    #: Which operands of the family pick the entry. The others pick the array, as the t of `x_{t,i}` does.
    places: tuple[int, ...]


def namesakes(shapes: ShapeOptions) -> dict[str, Entries]:
    """By the key of each such family."""
    uses, arrays = defaultdict[str, list[Phrase]](list), dict[tuple[str, int], Phrase]()
    for node in (node for node in shapes.nodes if node.kind == "ref"):
        symbol, rank = shapes.symbols[node.text], {VECTOR: 1, MATRIX: 2}.get(shapes.masks[node.text])
        if rank and not (symbol.arguments or symbol.bound):
            arrays[symbol.name, symbol.indices + rank] = node
        elif node.children and shapes.masks[node.text] == SCALAR and not symbol.bound:
            uses[node.text].append(node)
    found = {}
    for key, nodes in uses.items():
        family, count = shapes.symbols[key], len(nodes[0].children)
        if array := arrays.get((family.name, count)):
            places = tuple(range(len(array.children), count))
            if len(places) == 1 < count and not family.arguments and not _picks(shapes, nodes, places[0]):
                places = (0,)
            if (count, family.indices) == (1, 1) or all(_picks(shapes, nodes, place) for place in places):
                found[key] = Entries(array, places)
    return found


def _picks(shapes: ShapeOptions, uses: list[Phrase], place: int) -> bool:
    scripts = [shapes.symbols.get(use.children[place].text) for use in uses]
    return all(it and it.integer for it in scripts) and any(it and it.name in _PICKING for it in scripts)


def numbered(shapes: ShapeOptions) -> list[str]:
    """The numbers such as `x_1` that are declared beside a vector x."""
    keys = {node.text for node in shapes.nodes if node.kind == "ref"}
    parts = {key: key.rpartition("_") for key in keys if shapes.masks[key] == SCALAR}
    return sorted(
        k for k, (x, _, i) in parts.items() if i.isdigit() and x in keys and shapes.masks[x] == VECTOR
    )


def common_end(shapes: ShapeOptions, families: dict[str, Entries]) -> str:
    """The key of the n to which all their subscripts run from 1, or UNSTATED, or "" if there is none.

    If the step itself has such entries, it decides.
    """
    nodes = [node for node in shapes.formulas[0].walk() if node.kind == "ref"]
    if not any(node.text in families for node in nodes):
        nodes = [node for node in shapes.nodes if node.kind == "ref"]
    scripts = [
        node.children[k] for node in nodes if node.text in families for k in families[node.text].places
    ]
    ends = {shapes.symbols[script.text].stops_at if script.kind == "ref" else "" for script in scripts}
    vectors = {node.text for node in nodes if shapes.masks[node.text] == VECTOR}
    if not vectors <= {it.array.text for it in families.values()}:
        return ""  # the others may be of another size
    end, *others = ends - {UNSTATED} or {UNSTATED}
    symbol = shapes.symbols.get(end)
    return (
        ""
        if others or (symbol and (symbol.bound or symbol.body or symbol.indices or symbol.arguments))
        else end
    )
