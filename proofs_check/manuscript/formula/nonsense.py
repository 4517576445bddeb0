"""Formulas that cannot be meant as they are printed. Each is a lead, though no point shows it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from proofs_check.manuscript.formula.shapes import MATRIX, SCALAR, VECTOR, ShapeOptions
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, has_value
from proofs_check.manuscript.formula.usage import bare_text
from proofs_check.manuscript.formula.vocabulary import BRACKETS
from proofs_check.manuscript.tokens import FAULT, WORDS, Token, Unread

#: As `Result.suspicion`. Few of these are meant, so only an identity that one edit mends ranks higher.
MISPRINT, WRONG_INDEX = 2.3, 2.6
_INDICES = set("ijklnst")
_NUMBERED = re.compile(r"\\(sum|prod)(\^[^_]{1,8})?_(\d+=)")


class Senseless(Unread):
    def __init__(self, slip: str, at: Token, suspicion: float) -> None:
        super().__init__(f"it cannot be meant as it is printed: {slip}", at)
        self.slip, self.suspicion = slip, suspicion


def refuse_misprints(side: Sequence[Token]) -> None:
    """Of one whole side of a relation, before it is read."""
    if any(token.text[0] == FAULT for token in side):
        return
    for position, token in enumerate(side):
        if token.text in (r"\sum", r"\prod") and (found := _NUMBERED.match(bare_text(side[position:][:20]))):
            raise Senseless(
                f"the index of this `{token.text}` is the number {found[3][:-1]}", token, WRONG_INDEX
            )
        before = [it.text for it in side[max(position - 2, 0) : position]]
        if token.text == "+" and before[-1:] in (["+"], ["-"]) and before[0] not in ("^", "_", "{"):
            raise Senseless(f"`{before[-1]} +` is a sign too many, or a term is missing", token, MISPRINT)
    if stray := _stray_bracket(side):
        fault = "is never closed" if stray.text in BRACKETS else "closes nothing"
        raise Senseless(f"the `{stray.text}` in line {stray.line} {fault}", stray, MISPRINT)


def _stray_bracket(side: Sequence[Token]) -> Token | None:
    """Only where the counts differ, since `(0, 1]` is an interval, and a brace may stand alone."""
    if any(it.text[0] == WORDS and re.search(r"[()\[\]]", it.text) for it in side):
        return None
    opened: list[Token] = []
    strays = []
    for token in side:
        if token.text in ("(", "["):
            opened.append(token)
        elif token.text in (")", "]"):
            strays += [] if opened and opened.pop() else [token]
    return None if bool(opened) == bool(strays) else (opened or strays)[0]


def refuse_lost_indices(relation: Phrase, named: set[str], *, first: bool) -> None:
    """`named` has the letters in the display's conditions. Only a `first` link answers for its left side."""
    sums = list(_sums(relation, frozenset())) if relation.kind == "relation" else []
    if not sums:
        return
    conditioned, named = named, named | _letters(relation)
    sides = [list(_free_indices(side, frozenset())) for side in relation.children]
    for node, around in sums if first else _sums(relation.children[1], frozenset()):
        (index, *others), domain, body = node.children[0].children, *node.children[1:]
        if others or not index.is_lone or index.text in around | named:
            continue
        if (domain.kind, domain.text) == ("range", "") and _is_shifted(domain.children[1], index.text):
            raise Senseless(f"the index `{name_of(index)}` stands in its own limit", node.at, WRONG_INDEX)
        inside = [] if body.mentions({index.text}) else [it.text for it in _free_indices(body, around)]
        for other in sorted(set(inside) - named - {"s", "n"}) if index.text in _INDICES else ():
            count = sum(it.text == other for side in sides for it in side)
            if count == inside.count(other) and not (domain.mentions({other}) or _is_apart(relation, other)):
                slip = f"this sum is over `{index.text}`, and its terms have only the index `{other}`"
                raise Senseless(slip, node.at, WRONG_INDEX)
    if relation.text == "eq":
        _refuse_lone_indices(relation, [node for node, _ in sums], named, first=first)
    # One term may be below a sum or above a mean, and is then on the left or the smaller side.
    summed = {it.text for node, _ in sums for it in node.children[0].children[:1] if it.is_lone} - conditioned
    summed -= {
        it.text for node, _ in sums for it in node.children[1].walk() if node.children[1].kind == "range"
    }
    sides = [list(_free_indices(side, frozenset(), is_script=True)) for side in relation.children]
    for side, facing in {"eq": (sides, sides[::-1]), "le": (sides[::-1],), "lt": (sides[::-1],)}.get(
        relation.text, ()
    ):
        for index in side if first or side is sides[1] else ():
            is_alone = all(it.text != index.text for it in facing) and not _is_apart(relation, index.text)
            if index.text in summed and is_alone:
                raise Senseless(f"the index `{index.text}` is used outside its sum", index.at, WRONG_INDEX)


def _refuse_lone_indices(equation: Phrase, sums: list[Phrase], named: set[str], *, first: bool) -> None:
    """Where both sides have an index, a further one that stands once, under a sum, was meant for another."""
    left, right = ([*_free_indices(side, frozenset())] for side in equation.children)
    if {it.text for it in left}.isdisjoint(it.text for it in right):
        return
    counts = Counter(it.text for it in equation.walk() if it.is_lone)
    for index in (*left * first, *right):
        is_summed = any(it is index for node in sums for it in node.children[2].walk())
        if is_summed and counts[index.text] == 1 and index.text in set("ijkl") - named:
            raise Senseless(
                f"the index `{index.text}` stands nowhere else in this equation", index.at, MISPRINT
            )


def refuse_mixed_shapes(shapes: ShapeOptions, firm: Mapping[str, int]) -> None:
    """Of a step that no shapes fit. `firm` has all that each symbol can be, by its type or by the text."""
    shapes.masks = dict(firm)
    nodes = list(shapes.formulas[0].walk())
    for node in (node for node in nodes if node.kind in ("add", "product")):
        masks = [
            shapes.of(it)
            for it in node.children
            if it.kind != "number" and any(p.kind == "ref" for p in it.walk())
        ]
        if node.kind == "add" and SCALAR in masks and VECTOR in masks:
            raise Senseless("a vector is added to a number", node.at, MISPRINT)
        arrays = [mask for mask in masks if not mask & SCALAR]
        has_transposes = any(it.kind == "transpose" for it in nodes)
        if node.kind == "product" and arrays == [VECTOR, MATRIX, VECTOR] and has_transposes:
            raise Senseless("a vector stands before a matrix with no transpose", node.at, MISPRINT)


def _is_shifted(limit: Phrase, index: str) -> bool:
    """`\\sum_{t=1}^t` and `\\sum_{t=1}^{t-1}` are loose, and meant. `\\sum_{j=1}^{n-j}` is not."""
    return has_value(limit, index) and len({it.text for it in limit.walk() if it.kind == "symbol"}) > 1


def _is_apart(node: Phrase, index: str) -> bool:
    """Whether it is free in an operator whose indices are not looked at."""
    if _has_own_indices(node) or not node.mentions({index}):
        return node.mentions({index})
    return any(_is_apart(child, index) for child in node.children)


def _has_own_indices(node: Phrase) -> bool:
    """A mean may be over a random index, a typical member may stand for its family, and a set has its own."""
    if node.kind == "binder":
        return node.text not in ("sum", "prod", "integral")
    return node.kind in ("moment", "opaque", "verbatim") and node.text != "Probability"


def _letters(node: Phrase, bound: frozenset[str] = frozenset()) -> set[str]:
    """Those that are free and stand outside all subscripts."""
    if node.kind == "symbol":
        return set() if node.children else {node.text} - bound
    if node.kind == "binder":
        bound |= {it.text for it in node.children[0].children}
    return {name for child in node.children for name in _letters(child, bound)}


def _sums(node: Phrase, around: frozenset[str]) -> Iterator[tuple[Phrase, frozenset[str]]]:
    if node.kind == "binder":
        yield from [(node, around)] * (node.text in ("sum", "prod") and node.children[1].text != "dots")
        around |= {it.text for it in node.children[0].children}
    for child in node.children:
        yield from _sums(child, around)


def _free_indices(node: Phrase, bound: frozenset[str], *, is_script: bool = False) -> Iterator[Phrase]:
    if node.is_lone and is_script and node.text in _INDICES - bound:
        yield node
    if node.kind == "binder":
        bound |= {it.text for it in node.children[0].children}
    if not _has_own_indices(node) and node.kind != "variables":
        for child in node.children:
            yield from _free_indices(child, bound, is_script=is_script or node.kind == "symbol")
