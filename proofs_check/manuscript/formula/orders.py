"""A relation with `O(...)` or `\\lesssim`, as one that implies it.

What stands on the left may be any value, and on the right any one choice will do: the same value as on the
left, or else a large multiple. So a proof is a proof of the step, while a failure says nothing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from proofs_check.manuscript.formula.references import References
from proofs_check.manuscript.formula.syntax import ROUGH, Phrase
from proofs_check.manuscript.tokens import Unread
from proofs_check.operators import INEQUALITIES
from proofs_check.terms import build
from proofs_check.terms.build import make
from proofs_check.terms.tree import REAL, Term

#: Among the operators that a step leaves uninterpreted, this shows that it is no premise for another.
HIDDEN_CONSTANT = "O(...)"
_LARGE = 1000


def instance(reader: References, relation: Phrase) -> Term:
    if relation is not reader.shapes.formulas[0]:
        raise Unread("a relation that hides a constant is no premise", relation.at)
    (left, right), op = relation.children, relation.text.removeprefix(ROUGH)
    if op not in ("eq", *INEQUALITIES):
        raise Unread("asymptotic notation is read only in an equation or an inequality", relation.at)
    reader.opaque[HIDDEN_CONSTANT] = None
    reader.caveats["a constant is hidden in it"] = None
    unknowns, chosen = defaultdict[tuple[object, ...], list[Term]](list), set[int]()
    for k, node in enumerate(_orders(left, is_plain=True), 1):
        operands = list(map(reader.term, node.children))
        reader.orders[id(node)] = value = reader._unknown(f"{node.text}_{k}", operands, REAL)
        unknowns[node.text, *operands].append(value)
    for node in _orders(right, is_plain=False):
        size, *others = map(reader.term, node.children)
        if alike := unknowns[node.text, size, *others]:
            reader.orders[id(node)] = alike.pop(0)
            continue
        if node.text in ("O", "Omega"):
            reader.supposed[f"the hidden constant is taken to be {_LARGE}"] = None
            reader.orders[id(node)] = build.mul(_LARGE, size) if node.text == "O" else build.div(size, _LARGE)
            chosen.add(id(node))
        else:
            reader.orders[id(node)] = reader._unknown(node.text, [size], REAL)
    terms = right.children if right.kind == "add" else (right,)
    slack = [it for it in terms if id(it) in chosen and it.text == "O"]
    if op == "eq" and slack:
        rest = [reader.term(it) for it in terms if not any(it is other for other in slack)]
        gap = build.sub(reader.term(left), build.add(*rest)) if rest else reader.term(left)
        return build.le(make("Abs", gap), build.add(*map(reader.term, slack)))
    is_floor = op == "eq" and id(right) in chosen and right.text == "Omega"
    return make("ge" if is_floor else op, reader.term(left), reader.term(right))


def _orders(node: Phrase, *, is_plain: bool) -> Iterator[Phrase]:
    """The inner ones first. Under a mean or a derivative, an unknown number would not be any value."""
    for child in node.children:
        found = list(_orders(child, is_plain=is_plain))
        if found and is_plain and node.kind in ("moment", "opaque", "binder") and node.text != "sum":
            raise Unread("asymptotic notation is not read under this operator", node.at)
        yield from found
    yield from [node] * (node.kind == "order")
