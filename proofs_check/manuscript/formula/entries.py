"""Where a formula has both a vector x and numbers x_i, these are likely its entries. So too for a matrix."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from proofs_check.manuscript.formula.binders import binder
from proofs_check.manuscript.formula.conditions import conjunction, relation
from proofs_check.manuscript.formula.names import UNSTATED
from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions, is_zero
from proofs_check.manuscript.formula.symbols import in_light, name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import Noun

_PICKING = {"i", "j", "k", "a"}
_SIGNS = {"R_bb_subplus": "ge", "R_bb_plus": "ge", "R_bb_from": "ge", "R_bb_after": "gt"}


class Entries(NamedTuple):
    #: A use of the array.
    array: Phrase
    #: Which operands of the family pick the entry. The others pick the array, as the t of `x_{t,i}` does.
    places: tuple[int, ...]
    uses: list[Phrase]


def namesakes(shapes: ShapeOptions) -> dict[str, Entries]:
    """By the key of each such family. An array of which only the space is given needs no entries."""
    uses, arrays = defaultdict[str, list[Phrase]](list), dict[tuple[str, int], Phrase]()
    said = (it for it in shapes.nodes if it.kind == "space" or it[:3:2] == ("notion", "distribution"))
    typed = {id(node.children[0]) for node in said}
    # Beside the bold `v_i`, a light one is likelier its length than an entry.
    members = {(it.name, it.indices) for key, it in shapes.symbols.items() if shapes.masks.get(key) == VECTOR}
    for node in (node for node in shapes.nodes if node.kind == "ref" and id(node) not in typed):
        symbol, rank = shapes.symbols[node.text], {VECTOR: 1, MATRIX: 2}.get(shapes.masks[node.text])
        if rank and not (symbol.arguments or symbol.bound):
            arrays[symbol.name, symbol.indices + rank] = node
            if (symbol.name, symbol.indices + rank) not in members:
                arrays.setdefault((in_light(symbol.name), symbol.indices + rank), node)
        elif node.children and shapes.masks[node.text] == SCALAR and not symbol.bound:
            uses[node.text].append(node)
    found = {}
    for key, nodes in uses.items():
        family, count = shapes.symbols[key], len(nodes[0].children)
        is_start = all(is_zero(it.children[-1]) for it in nodes)
        array = None if is_start else arrays.get((family.name, count))
        # `Q(s, a)` is no entry of `Q_s`.
        if array and not (family.arguments and family.indices < len(array.children)):
            places = tuple(range(len(array.children), count))
            if len(places) == 1 < count and not family.arguments and not _picks(shapes, nodes, places[0]):
                places = (0,)
            if (count, family.indices) == (1, 1) or all(_picks(shapes, nodes, place) for place in places):
                found[key] = Entries(array, places, nodes)
    return found


class Lines(NamedTuple):
    #: A use of it.
    matrix: Phrase
    are_columns: bool


def lines_of(shapes: ShapeOptions) -> dict[str, Lines]:
    """By the key of the vectors `x_i` that the text calls the rows, or the columns, beside a matrix X."""
    refs = {it.text: it for it in shapes.nodes if it.kind == "ref"}
    found = {}
    for key, symbol in ((key, shapes.symbols[key]) for key in refs if shapes.masks[key] == VECTOR):
        rows, columns = (shapes.is_called(key, it) for it in (Noun.ROW, Noun.COLUMN))
        name = symbol.name[0].upper() + symbol.name[1:]
        matrix = next((it for it in (name, name.removesuffix("_bf")) if it in refs), "")
        is_alone = (symbol.indices, symbol.arguments) == (1, 0) and rows != columns
        if matrix and is_alone and shapes.masks[matrix] == MATRIX:
            found[key] = Lines(refs[matrix], columns)
    return found


def diagonal_of(call: Phrase) -> Phrase | None:
    """The list of `diag(a_1, ..., a_d)`."""
    if [it[:3:2] for it in call.children] != [("binder", "list")]:
        return None
    first, last = call.children[0].children[1].children
    return call.children[0] if first.text == "1" and last.kind == "ref" and not last.children else None


def _picks(shapes: ShapeOptions, uses: list[Phrase], place: int) -> bool:
    scripts = [shapes.symbols.get(use.children[place].text) for use in uses]
    are_whole = all(it and (it.integer or (it.name in ("i", "j") and not it.variable)) for it in scripts)
    return are_whole and any(it and (it.name in _PICKING or it.stops_at == UNSTATED) for it in scripts)


def may_pick(shapes: ShapeOptions, script: Phrase) -> bool:
    """Not so a 0, or the number of a round."""
    letters = [shapes.symbols[it.text] for it in script.walk() if it.kind == "ref"]
    return not is_zero(script) and not any(it.name in ("s", "t", "T") and not it.stops_at for it in letters)


def may_be_members(shapes: ShapeOptions, family: Entries) -> bool:
    """Whether they may rather be the terms of a sequence, as `x_0` and a lone `x_t` are."""
    scripts = [use.children[place] for use in family.uses for place in family.places]
    letters = {node.text for script in scripts for node in script.walk() if node.kind == "ref"}
    ranges = (it.children for it in shapes.nodes if it.kind == "binder" and it.children[1].kind == "range")
    starts = [domain.children[0] for bound, domain, _ in ranges if bound.children[0].text in letters]
    is_picked = any(it.stops_at or it.name in ("i", "j") for it in (shapes.symbols[key] for key in letters))
    return any(map(is_zero, (*scripts, *starts))) or not is_picked


def is_a_sequence(shapes: ShapeOptions, key: str) -> bool:
    """As an error `e_t` is, which has a round, a successor or a definition."""
    scripts = [it.children[0] for it in shapes.nodes if (it.kind, it.text) == ("ref", key)]
    names = {shapes.symbols[it.text].name for it in scripts if it.kind == "ref"}
    said = (it for root in shapes.formulas[1:] for it in root.walk() if it[:3:2] == ("relation", "eq"))
    is_defined = any(it.children[0].text == key for it in said)
    return is_defined or "t" in names or any(it.kind == "add" or is_zero(it) for it in scripts)


def numbered(shapes: ShapeOptions) -> list[str]:
    """The numbers such as `x_1` that are declared beside a vector x."""
    keys = {node.text for node in shapes.nodes if node.kind == "ref"}
    parts = {key: key.rpartition("_") for key in keys if shapes.masks[key] == SCALAR}
    return sorted(
        k for k, (x, _, i) in parts.items() if i.isdigit() and x in keys and shapes.masks[x] == VECTOR
    )


def by_entries(node: Phrase, kept: Container[str]) -> Phrase:
    """With what `x \\in [0, 1]^n` and `p = (p_1, ..., p_k)` say of entries. The `kept` sets stay."""
    if node.kind in ("logic", "where") or (node.kind, node.text) == ("binder", "forall"):
        return node.over(*(by_entries(it, kept) for it in node.children))
    if (node.kind, node.text) == ("notion", "distribution") and len(node.children[0].children) == 1:
        return _listed_weights(node.children[0].children[0]) or node
    if len(node.children) != 2 or node.children[0].kind != "symbol":
        return node
    x, said = node.children
    space = Phrase("space", node.at, "vector", (x,))
    if (node.kind, node.text, said.text, len(said.children)) == ("relation", "eq", "tuple", 1):
        listed = said.children[0]
        is_own = listed.text == "list" and (listed.children[2].kind, listed.children[2].text) == x[:3:2]
        return space if is_own else node
    if (node.kind, node.text) != ("member", "") or outline_of(said) in kept:
        return node
    facts = _of_entries(x, said)
    return conjunction([space, *facts], node.at) if facts else node


def _listed_weights(listed: Phrase) -> Phrase | None:
    """What it says that `(p_1, ..., p_k)` is a distribution."""
    if (listed.kind, listed.text) != ("binder", "list"):
        return None
    (variables, span, entry), at = listed.children, listed.at
    where = Phrase("where", at, "", (Phrase("counted", at, "", (*variables.children, *span.children)),))
    signs = listed._replace(text="forall").over(
        variables, where, relation("ge", entry, Phrase("number", at, "0"))
    )
    return conjunction([signs, relation("eq", listed._replace(text="sum"), Phrase("number", at, "1"))], at)


def _of_entries(x: Phrase, within: Phrase) -> list[Phrase]:
    at, taken = x.at, {it.text for root in (x, within) for it in root.walk()}
    zero, one = (Phrase("number", at, it) for it in "01")
    i = Phrase("symbol", at, next((it for it in "ijl" if it not in taken), "tau"))
    entry, size = Phrase("entry", at, "", (x, i)), within.children[-1] if within.children else within
    if size is within or not size.is_lone:
        return []
    base, whole = within.children[0], []
    if (within.kind, within.text, len(within.children)) == ("symbol", "Delta", 1) and size.text in "dkmnKMN":
        total = binder("sum", at, [i], Phrase("range", at, "", (one, size)), entry)
        bound, whole = relation("ge", entry, zero), [relation("eq", total, one)]
    elif within.text != "set_sup":
        return []
    elif (base.kind, base.text, len(base.children)) == ("opaque", "listed", 2):
        bound = conjunction(
            [relation("le", base.children[0], entry), relation("le", entry, base.children[1])], at
        )
    elif (base.kind, base.text) == ("opaque", "set") and all(
        it.kind in ("number", "neg") for it in base.children
    ):
        bound = Phrase("logic", at, "or", tuple(relation("eq", entry, it) for it in base.children))
    elif base.kind == "symbol" and (sign := _sign_of(base)):
        bound = relation(sign, entry, zero)
    else:
        return []
    where = Phrase("where", at, "", (Phrase("counted", at, "", (i, one, size)),))
    return [binder("forall", at, [i], where, bound), *whole]


def _sign_of(reals: Phrase) -> str:
    scripts = (it.text for it in reals.children if not is_zero(it))
    return _SIGNS.get("_".join([name_of(reals), *scripts]), "")
