"""Where a formula has both a vector x and numbers x_i, these are likely its entries."""

from __future__ import annotations

from proofs_check.manuscript.formula.names import UNSTATED
from proofs_check.manuscript.formula.shapes import SCALAR, VECTOR, ShapeOptions
from proofs_check.manuscript.formula.syntax import Phrase


def namesakes(shapes: ShapeOptions) -> dict[str, Phrase]:
    """For the key of each such family, the vector."""
    uses = {node.text: node for node in shapes.nodes if node.kind == "ref"}
    found = {}
    for key in uses:
        family = shapes.symbols[key]
        is_plain = (family.indices, family.arguments) == (1, 0) and shapes.masks[key] == SCALAR
        if is_plain and family.name in uses and shapes.masks[family.name] == VECTOR:
            found[key] = uses[family.name]
    return found


def numbered(shapes: ShapeOptions) -> list[str]:
    """The numbers such as `x_1` that are declared beside a vector x."""
    keys = {node.text for node in shapes.nodes if node.kind == "ref"}
    parts = {key: key.rpartition("_") for key in keys if shapes.masks[key] == SCALAR}
    return sorted(
        k for k, (x, _, i) in parts.items() if i.isdigit() and x in keys and shapes.masks[x] == VECTOR
    )


def common_end(shapes: ShapeOptions, families: dict[str, Phrase]) -> str:
    """The key of the n to which all their subscripts run from 1, or UNSTATED, or "" if there is none."""
    scripts = [node.children[0] for node in shapes.nodes if node.kind == "ref" and node.text in families]
    ends = {shapes.symbols[script.text].stops_at if script.kind == "ref" else "" for script in scripts}
    vectors = {key for key in shapes.symbols if shapes.masks.get(key) == VECTOR}
    if not vectors <= {vector.text for vector in families.values()}:
        return ""  # the others may be of another size
    end, *others = ends - {UNSTATED} or {UNSTATED}
    symbol = shapes.symbols.get(end)
    return (
        ""
        if others or (symbol and (symbol.bound or symbol.body or symbol.indices or symbol.arguments))
        else end
    )
