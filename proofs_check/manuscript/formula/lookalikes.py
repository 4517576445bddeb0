"""Notation that parses as one thing and is often meant as another. All of it is refused."""

from __future__ import annotations

from collections.abc import Container

from proofs_check.manuscript.formula.symbols import usage_name
from proofs_check.manuscript.formula.syntax import ENTRY_LETTERS, Phrase, ambiguous, has_value, outline_of
from proofs_check.manuscript.formula.vocabulary import SET_OPERATIONS
from proofs_check.manuscript.tokens import WORDS, Ambiguous, Unread

_OPTIMA = ("min", "max", "inf", "sup", "argmin", "argmax")


def refuse_non_product(head: Phrase, factor: Phrase, declared: Container[str]) -> None:
    """Of two factors side by side, the first may be an operator, and either may be prose."""
    if head.kind == "dots":
        return
    for node in (head, factor):
        word = node.children[0] if node.kind == "call" else node
        if word.kind == "symbol" and word.at.text[0] == WORDS and len(word.at.text[1:].split()) > 2:
            raise Unread(f"the words `{word.at.text[1:].strip()}` are no factor", word.at)
        if _is_set(node):
            raise Ambiguous("it is ambiguous whether this set is a factor or an argument", node.at)
    if (factor.kind, factor.text) == ("number", "1"):
        raise ambiguous("1", "a number", "a vector of ones", factor.at)
    head, factor = (node.children[0] if node.kind == "pow" else node for node in (head, factor))
    if head.kind != "symbol":
        return
    is_operator = head.at.text[0] == WORDS and head.text[0].islower() and not head.children
    if is_operator and factor.kind in ("symbol", "call") and usage_name(head) not in declared:
        raise ambiguous(head.text, "an operator", "a factor", head.at)
    indices = {part.text for part in head.children if part.is_lone and part.text in ENTRY_LETTERS}
    if head.text in ("Pi", "Sigma") and factor.mentions(indices):
        raise ambiguous(head.at.text, r"\prod" if head.text == "Pi" else r"\sum", "a symbol", head.at)
    function = factor.children[0].text.split()[0] if factor.kind == "call" else ""
    acts_on_function = function in ("f", "g", "h", "F") or (head.text == "D" and function)
    if head.text == "E" and usage_name(head) not in declared and factor.kind not in ("number", "div"):
        raise ambiguous("E", "an expectation", "a factor", head.at)
    letter, *marks = head.text.split()
    if letter in ("d", "D") and "bf" not in marks and acts_on_function and usage_name(head) not in declared:
        raise ambiguous(head.at.text, "a derivative", "a factor", head.at)


def _is_set(node: Phrase) -> bool:
    while node.kind == "group":
        node = node.children[0]
    return node.kind in ("binder", "opaque") and node.text in ("set", *SET_OPERATIONS)


def refuse_open_end(term: Phrase, following: Phrase) -> None:
    """An operator that ends `term` may be meant to reach over the next one, to another effect."""
    if any(node.kind == "opaque" and node.text in SET_OPERATIONS for node in (term, following)):
        raise Ambiguous("it is ambiguous which of these operations on sets comes first", following.at)
    last = term
    while last.kind in ("product", "cdot", "neg"):
        last = last.children[-1]
    if last.kind != "binder":
        return
    # In `\sum_t f(x_t) - f(u)`, u is usually compared in every round.
    subtracted = following.children[0] if following.kind == "neg" else following
    heads = [node.children[0] if node.kind == "call" else node for node in (last.children[2], subtracted)]
    calls = [outline_of(head).removesuffix(" star") for head in heads if last.children[2].kind == "call"]
    is_regret = (
        term is last and last.text == "sum" and following.kind == "neg" and calls[1:] == calls[:1] != []
    )
    if is_regret or last.text in ("argmin", "argmax"):
        raise Ambiguous(f"it is ambiguous where the `{last.text}` ends; add brackets", last.at)


def _uses(node: Phrase, symbol: Phrase) -> bool:
    operands = node.children[node.kind == "call" :]
    return outline_of(node) == outline_of(symbol) or any(_uses(operand, symbol) for operand in operands)


def refuse_non_equation(relation: Phrase) -> None:
    """`x \\gets x + 1` changes x, and `\\min_x f(x) = x^2` says what f is."""
    for side in relation.children if relation.kind == "relation" else ():
        if (side.kind, side.text) == ("group", r"\{") and side.children[0].kind in ("symbol", "div"):
            raise Ambiguous(
                "it is ambiguous whether these braces are a set, a fractional part or brackets", side.at
            )
    if (relation.kind, relation.text) != ("relation", "eq"):
        return
    left, right = relation.children
    if relation.at.text == ":=" and left.kind in ("symbol", "call") and _uses(right, left):
        raise Unread("an assignment that uses the old value is no equation", relation.at)
    if left.kind == "binder" and left.text in _OPTIMA and left.children[2].kind == "call":
        names = {node.text for node in left.children[0].children if has_value(right, node.text)}
        if right.mentions(names):
            raise ambiguous("=", "the value of the optimum", "the definition of its objective", relation.at)
