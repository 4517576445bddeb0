"""The grammar of conditions: `0 < x \\le 1`, `a, b > 0`, `x \\in [0, 1]`, `i = 1, \\dots, n`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.grids import by_cells
from proofs_check.manuscript.formula.laws import event_in, law
from proofs_check.manuscript.formula.parser import Parser
from proofs_check.manuscript.formula.symbols import usage_name
from proofs_check.manuscript.formula.syntax import (
    ROUGH,
    Cursor,
    Phrase,
    ambiguous,
    as_set,
    items,
    joined,
    split,
)
from proofs_check.manuscript.formula.usage import bare_text
from proofs_check.manuscript.formula.vocabulary import (
    LOOSE_RELATIONS,
    ORDERS,
    PREDICATES,
    RELATIONS,
    ROW,
    UP_TO_CONSTANTS,
    closes,
    opens,
)
from proofs_check.manuscript.tokens import WORDS, Ambiguous, Token, Unread, spelled

_ORDER_LETTERS = ("O", "o", r"\Omega", r"\Theta")
#: `1 \le i, j \le n`
INDEX_PAIR = re.compile(r"[01]\\le[ijkst],[ijklst](\\le|<).+")
#: What a list that counts in whole numbers may add them to.
_WHOLE = re.compile(r"(\d?(?:[ijklmnpqrstKMNT]|\\ell|\\tau)(_.+)?)?")
_SHIFTED = re.compile(r"(.*?)((?:^-?|(?<=[\w})])[-+])\d{1,9})?", re.DOTALL)
_DECIMAL = re.compile(r"-?\d{0,9}\.(\d{1,15})")
_TAG = re.compile(r"\((\d\d?|[A-Za-z]|[ivx]+|[IVX]+)\)")
_NUMBERS = re.compile(r"\\mathbb([RZN])(?:[_^](\+\+?|>0|\\ge[01]|[0*]))?")


def relation(op: str, left: Phrase, right: Phrase) -> Phrase:
    return Phrase("relation", left.at, op, (left, right))


def conjunction(nodes: Sequence[Phrase], at: Token) -> Phrase:
    return joined("logic", nodes, "and") if nodes else Phrase("logic", at, "and")


def condition(parser: Parser, tokens: Sequence[Token]) -> Phrase:
    """All of `tokens` as one formula."""
    spoken = [_connective(token) for token in tokens]
    if spoken and spoken[0].text in (r"\exists", r"\forall") and len(split(spoken, ":", ",")) > 1:
        return _quantified(parser, spoken)
    alternatives = _connected(spoken, r"\lor")
    if len(alternatives) > 1:
        return joined("logic", [condition(parser, part) for part in alternatives], "or")
    parts = [part for listed in items(spoken, ",", ";", ROW) for part in _connected(listed, r"\land")]
    if any(map(_is_dots, parts[1:-1])) and all(_is_dots(it) or _has_relation(it) for it in parts):
        return _each_of(parser, parts)
    found: list[Phrase] = []
    waiting: list[list[Token]] = []
    while parts:
        part = parts.pop(0)
        if _is_bracketed_relation(part):
            found.append(condition(parser.inner(part), part[1:-1]))
        elif not _has_relation(part):
            waiting.append(part)
        elif any(map(_is_dots, parts[:4])) and len(split(part, "=")) == 2:
            end = next(k for k, later in enumerate(parts) if _is_dots(later)) + 2
            index, first = split(part, "=")
            found += (_counted(parser, parser.value(it), [first, *parts[:end]]) for it in (*waiting, index))
            parts, waiting = parts[end:], []
        else:
            first = split(part, *RELATIONS)[0]
            if parts and INDEX_PAIR.fullmatch(bare_text([*part, first[0].saying(","), *parts[0]])):
                high = parts.pop(0)
                found += (chain(parser, it) for it in ([*part, *high[1:]], [*part[:-1], *high]))
                continue
            if parts and _shares_bounds(part, parts[0]):
                written = f"{spelled(part)}, {spelled(parts[0])}"
                raise ambiguous(written, "both bounds on both symbols", "one bound on each", part[0])
            is_family = len(first) == 1 and any(f"_{first[0].text}" in bare_text(it) for it in waiting)
            if waiting and (found or is_family):
                raise Ambiguous("it is ambiguous to which relation this list belongs", part[0])
            found += (chain(parser, [*left, *part[len(first) :]]) for left in (*waiting, first))
            waiting = []
    if waiting and found and (found[-1].kind, found[-1].text) == ("relation", "ne"):
        # `k \ne i, j`
        found += [relation("ne", found[-1].children[0], parser.value(part)) for part in waiting]
    elif waiting:
        raise Unread(f"`{spelled(tokens)}` is not a relation", tokens[0] if tokens else parser.here)
    return conjunction(found, parser.here)


def _is_dots(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].text == r"\dots"


def _has_relation(tokens: list[Token]) -> bool:
    return len(split(tokens, *RELATIONS)) > 1


def _each_of(parser: Parser, parts: list[list[Token]]) -> Phrase:
    """`X_1 = x_1, \\dots, X_n = x_n`"""
    said = filled("list", [Phrase("dots", it[0]) if _is_dots(it) else chain(parser, it) for it in parts])
    return joined("logic", [it._replace(text="forall") if it.kind == "binder" else it for it in said], "and")


def _connected(tokens: list[Token], sign: str) -> list[list[Token]]:
    """The formulas that `sign` joins. Between values it is a minimum or a maximum instead."""
    parts = split(tokens, sign)
    formulas = sum(_has_relation(part) or _is_bracketed_relation(part) for part in parts)
    if 1 < formulas < len(parts):
        raise Ambiguous(f"it is ambiguous whether `{sign}` joins formulas or values", tokens[0])
    return parts if formulas == len(parts) else [tokens]


def _quantified(parser: Parser, tokens: list[Token]) -> Phrase:
    """`\\exists x \\in S: ...`"""
    at = tokens[0]
    head, *rest = split(tokens[1:], ":" if len(split(tokens, ":")) > 1 else ",")
    is_bare = not _has_relation(head)
    if is_bare and len(rest) > 1 and len(rest[0]) == 1 and tokens[len(head) + 1].text == ",":
        # `\forall i, j, ...`
        return _quantified(parser, [at, *head, at.saying(":"), at, *tokens[len(head) + 2 :]])
    # In `\forall a, b > 0` the relation is their range.
    is_unclear = len(rest) > 1 or (is_bare and len(split(rest[0], *RELATIONS)[0]) <= 1)
    if tokens[len(head) + 1].text == "," and is_unclear:
        raise Unread(f"it is not clear where the range of `{at.text}` ends; write `:`", at)
    named, *bounds = split(head, *RELATIONS)
    variable = parser.value(named)
    if not variable.is_lone or len(bounds) > 1:
        raise Unread(f"it is not clear which variable `{at.text}` binds", at)
    domain = Phrase("where", at, "", (chain(parser, head),)) if bounds else Phrase("all", at)
    body = condition(parser.inner(()), tokens[len(head) + 2 :])
    return Phrase("binder", at, at.text[1:], (Phrase("variables", at, "", (variable,)), domain, body))


def _shares_bounds(first: list[Token], second: list[Token]) -> bool:
    """`0 < a, b < 1`"""
    left, right = (split(part, "<", r"\le") for part in (first, second))
    return len(left) == len(right) == 2 and bool(re.match(r"[-\d]", spelled(left[0]))) and len(right[0]) <= 3


def _is_bracketed_relation(tokens: list[Token]) -> bool:
    whole = tokens and tokens[0].text == "(" and Cursor(tokens, tokens[0]).closing() == len(tokens) - 1
    return bool(whole) and _has_relation(tokens[1:-1])


def _connective(token: Token) -> Token:
    word = token.text[1:].strip() if token.text[0] == WORDS else ""
    return token.saying({"and": ",", "or": r"\lor", "s.t.": ":", "such that": ":"}.get(word, token.text))


def chain(parser: Parser, tokens: Sequence[Token]) -> Phrase:
    sides = split(tokens, *RELATIONS)
    links, position = [], -1
    for left, right in pairwise(sides):
        position += len(left) + 1
        sign = tokens[position]
        if (sign.text, spelled(right).lstrip("+")) == ("<", r"\infty") and len(sides) == 2 and left:
            links.append(Phrase("member", sign, "finite", (parser.value(left),)))
        elif sign.text in PREDICATES and left and right:
            value = law(parser, right) if sign.text == r"\sim" else as_set(parser.value(right))
            operands = (parser.value(left), value)
            links.append(Phrase("member", sign, sign.text[1:], operands))
        elif sign.text == "=:" and len(sides) == 2 and left and right:
            links.append(link(parser, right, sign.saying(":="), left))
        else:
            links.append(link(parser, left, sign, right))
            if links[-1].text.startswith(ROUGH):
                raise Unread("a relation that hides a constant is no premise", sign)
    return conjunction(links, tokens[0])


def link(parser: Parser, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Phrase:
    if len(right) > 4 and right[0].text in ("_", "^") and right[1].text == "{":
        end = Cursor(right[1:], sign).closing() + 1
        right = right[end + 1 :] if _TAG.fullmatch(spelled(right[2:end])) else right  # `\le_{(a)}`
    if sign.text in (r"\approx", r"\simeq") and (rounded := _rounded(parser, left, sign, right)):
        return rounded
    order, bound = (
        UP_TO_CONSTANTS.get(sign.text, (sign.text, "")) if parser.roles.may_suppose else (sign.text, "")
    )
    if order in LOOSE_RELATIONS:
        raise Unread(f"`{sign.text}` {LOOSE_RELATIONS[sign.text]}", sign)
    if not left or not right:
        raise Unread(f"`{sign.text}` has nothing on its {'right' if left else 'left'}", sign)
    for side in (side for side in (left, right) if _TAG.fullmatch(spelled(side))):
        if spelled(side) in parser.roles.terms:
            continue
        raise ambiguous(spelled(side), "the name of a formula", "a value", side[0])
    if ORDERS.get(order) == "eq" and (said := event_in(left, right)):
        return relation(
            "eq", parser.value(left), Phrase("opaque", sign, "event_that", (condition(parser, said),))
        )
    if sign.text != r"\in":
        first, second = parser.value(left), parser.value(right)
        sides = first, Phrase("order", sign, bound, (second,)) if bound else second
        has_orders = bound or any(token.text in _ORDER_LETTERS for token in (*left, *right))
        is_rough = has_orders and any(node.kind == "order" for side in sides for node in side.walk())
        found = Phrase("relation", sign, ROUGH * bool(is_rough) + ORDERS[order], sides)
        return by_cells(found) if any(it.text.startswith(r"\begin") for it in (*left, *right)) else found
    elements = parser.arguments(list(left))
    if len(elements) > 1:
        return Phrase("member", sign, "", (*elements, as_set(parser.value(right))))
    return _membership(parser, elements[0], list(right))


def _rounded(parser: Parser, left: Sequence[Token], sign: Token, right: Sequence[Token]) -> Phrase | None:
    """A constant is near a decimal number if that is its first digits, rounded or not."""
    decimal = _DECIMAL.fullmatch(spelled(right))
    if not (decimal and left and parser.roles.may_suppose):
        return None
    value = parser.value(left)
    if any(
        it.kind == "verbatim" or (it.kind == "symbol" and it.text not in ("e", "pi")) for it in value.walk()
    ):
        return None
    written = Decimal(spelled(right))
    unit = Decimal(1).scaleb(-len(decimal[1]))
    ends = sorted(written + unit.copy_sign(written) * share for share in (Decimal("-0.5"), 1))
    low, high = (parser.value([sign.saying(digit) for digit in f"{end:f}"]) for end in ends)
    near = conjunction([relation("le", low, value), relation("le", value, high)], sign)
    return near._replace(taken=f"`{sign.text}` gives its digits, rounded or cut off")


def _membership(parser: Parser, element: Phrase, tokens: list[Token]) -> Phrase:
    written, at = spelled(tokens).replace(r"\mathbb R", r"\mathbb{R}"), tokens[0]
    numbers = _NUMBERS.fullmatch(re.sub("[{} ]", "", written))
    if numbers and (parts_of_it := _number_set(element, numbers[1], numbers[2] or "", written)):
        return conjunction(parts_of_it, at)
    if written.startswith(r"\mathbb{R}"):
        rest = written.removeprefix(r"\mathbb{R}")
        if not rest or (rest[0] == "^" and "_" not in rest and "+" not in rest and r"\setminus" not in rest):
            return Phrase(
                "space", at, "matrix" if r"\times" in rest else "vector" if rest else "real", (element,)
            )
    enclosed = opens(at.text) and closes(tokens[-1].text) and Cursor(tokens, at).closing() == len(tokens) - 1
    parts = list(items(tokens[1:-1], ",")) if enclosed else []
    if at.text == "[" and len(parts) == 1:
        return _counted(parser, element, [[at.saying("1")], [at.saying(r"\dots")], parts[0]])
    if at.text in ("[", "(") and len(parts) == 2:
        low, high = (None if spelled(p).lstrip("+-") == r"\infty" else parser.value(p) for p in parts)
        above = [relation("le" if at.text == "[" else "lt", low, element)] if low else []
        below = [relation("le" if tokens[-1].text == "]" else "lt", element, high)] if high else []
        return conjunction(above + below, at)
    if at.text == r"\{" and any(spelled(part) == r"\dots" for part in parts):
        return _counted(parser, element, parts)
    if at.text == r"\{" and parts and len(split(tokens[1:-1], ":", r"\mid")) == 1:
        return joined("logic", [relation("eq", element, parser.value(part)) for part in parts], "or")
    within = parser.value(tokens)
    if within.kind == "symbol":
        parser.roles.seen.sets.add(usage_name(within))
    return Phrase("member", at, "", (element, as_set(within)))


def _number_set(element: Phrase, letter: str, script: str, written: str) -> list[Phrase]:
    """What `\\mathbb{Z}_{>0}` and the like say. Authors differ on whether 0 is in N and in R_+."""
    if script in ("0", "*") and letter != "N":
        return []
    found = [Phrase("whole", element.at, written, (element,))] * (letter != "R")
    if (letter, script) in (("N", ""), ("R", "+"), ("Z", "+")):
        return [*found, Phrase("unsigned", element.at, written, (element,))]
    if script:
        bound = Phrase("number", element.at, "1" if script[-1] == "1" else "0")
        found.append(relation("ge" if script[0] in "\\0" else "gt", element, bound))
    return found


def _counted(parser: Parser, index: Phrase, listed: list[list[Token]]) -> Phrase:
    """`index` is one of `first, ..., last` or `first, first + 1, ..., last`."""
    texts = list(map(spelled, listed))
    if texts[-1] == r"\dots" and len(texts) > 2 and _count_up(texts[:-1]):
        bounds = (Phrase("whole", index.at, "", (index,)), relation("ge", index, parser.value(listed[0])))
        return conjunction(bounds, index.at)
    if texts[-2:-1] != [r"\dots"] or len(texts) < 3 or not _count_up(texts[:-2]):
        raise Unread("an ellipsis leaves terms to be guessed", index.at)
    # `t = T, \dots, 1` counts down.
    descends = texts[-1] in ("0", "1") and len(texts) == 3 and not re.match(r"-|[01]\b", texts[0])
    ends = (listed[-1], listed[0]) if descends else (listed[0], listed[-1])
    return Phrase("counted", index.at, "", (index, *map(parser.value, ends)))


def _count_up(texts: list[str]) -> bool:
    """`0, 1, 2` and `n, n + 1` do."""
    parts = [(found[1], int(found[2] or 0)) for it in texts if (found := _SHIFTED.fullmatch(it))]
    return all(_WHOLE.fullmatch(base) and (base, k + 1) == after for (base, k), after in pairwise(parts))
