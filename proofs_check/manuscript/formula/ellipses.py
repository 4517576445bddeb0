"""`a_1 + \\dots + a_n` and `x_1, \\dots, x_n`, where the first and last terms differ only in a counter."""

from __future__ import annotations

from collections.abc import Sequence

from proofs_check.manuscript.formula.syntax import Phrase, has_value, outline_of
from proofs_check.manuscript.tokens import Unread


def filled(operator: str, terms: Sequence[Phrase]) -> list[Phrase]:
    """`terms` with a binder in place of each ellipsis and the terms around it."""
    found = list(terms)
    while (gap := next((k for k, term in enumerate(found) if term.kind == "dots"), None)) is not None:
        if not 0 < gap < len(found) - 1:
            raise _guess(found[gap])
        before, last = found[gap - 1], found[gap + 1]
        ends = set(_differences(before, last))
        if len(ends) != 1:
            raise _guess(found[gap])
        low, high = _pairs(before, last)[0]
        if any(node.kind == "binder" or (node is before and node.children) for node in (low, high)):
            raise _guess(found[gap])
        taken = {node.text for node in last.walk()}
        index = Phrase("symbol", before.at, next((k for k in "ijklmst" if k not in taken), "tau"))
        pattern, start = _generalised(before, last, index), gap - 1
        has_capitals = any(it.text[:1].isupper() and it.kind == "symbol" for it in before.walk())
        if operator == "prod" and has_capitals and before.kind not in ("moment", "opaque", "call"):
            raise _guess(found[gap])  # matrices do not commute
        if (
            operator != "list"
            and high.text in ("0", "1")
            and low.is_lone
            and not has_value(pattern, index.text)
        ):
            # `a_n + ... + a_1`, with no further member written beside its ends
            if any(_is_member(other, last) for other in found[:start][-1:] + found[gap + 2 :][:1]):
                raise _guess(found[gap])
            found[start : gap + 2] = [_binder(operator, index, high, low, pattern)]
            continue
        is_stretch = operator == "list" or not (
            has_value(pattern, index.text) or any(_is_member(it, last) for it in found[:start][-1:])
        )
        if is_stretch and low.kind != "number" and high.kind != "number":
            found[start : gap + 2] = [_binder(operator, index, low, high, pattern)]
            continue
        if low.kind != "number" or not low.text.isdigit() or high.kind == "number" or before.kind == "dots":
            raise _guess(found[gap])
        while start and set(_differences(found[start - 1], last)) == {
            (str(int(low.text) - 1), outline_of(high))
        }:
            start, low = start - 1, low._replace(text=str(int(low.text) - 1))
        # `1 + 3 + ... + n` and `x_2 + ... + x_n` after an unrelated term leave the step in doubt.
        # So does `1 + 2 + ... + 2^n`.
        # In `x + x^2 + ... + x^n` the first power is not written as one.
        is_geometric = start and low.text == "2" and before.kind == "pow" and high.is_lone
        if is_geometric and outline_of(found[start - 1]) == outline_of(before.children[0]):
            start, low = start - 1, low._replace(text="1")
        if int(low.text) > 1 or any(node.kind in ("pow", "function") for node in high.walk()):
            raise _guess(found[gap])
        found[start : gap + 2] = [_binder(operator, index, low, high, pattern)]
    return found


def _binder(operator: str, index: Phrase, low: Phrase, high: Phrase, pattern: Phrase) -> Phrase:
    parts = (
        Phrase("variables", index.at, "", (index,)),
        Phrase("range", index.at, "dots", (low, high)),
        pattern,
    )
    return Phrase("binder", index.at, operator, parts)


def _is_member(term: Phrase, last: Phrase) -> bool:
    return _alike(term, last) and len(set(_differences(term, last))) == 1


def _guess(dots: Phrase) -> Unread:
    return Unread("an ellipsis leaves terms to be guessed", dots.at)


def _alike(first: Phrase, last: Phrase) -> bool:
    return (first.kind, first.text, len(first.children)) == (last.kind, last.text, len(last.children))


def _pairs(first: Phrase, last: Phrase) -> list[tuple[Phrase, Phrase]]:
    if not _alike(first, last):
        return [(first, last)]
    return [pair for a, b in zip(first.children, last.children, strict=True) for pair in _pairs(a, b)]


def _differences(first: Phrase, last: Phrase) -> list[tuple[str, str]]:
    return [(outline_of(a), outline_of(b)) for a, b in _pairs(first, last)]


def _generalised(first: Phrase, last: Phrase, index: Phrase) -> Phrase:
    if not _alike(first, last):
        return index
    return first.over(
        *(_generalised(a, b, index) for a, b in zip(first.children, last.children, strict=True))
    )
