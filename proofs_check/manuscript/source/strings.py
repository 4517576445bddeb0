"""The primitives that turn commands into characters and back, order expansion, or go through a list."""

from __future__ import annotations

import re

from proofs_check.manuscript.source.definitions import name_in
from proofs_check.manuscript.source.expansion import Expander, Handler
from proofs_check.manuscript.source.meanings import RELAX, Original, spelling
from proofs_check.manuscript.source.reading import braced, is_barrier, without_outer_braces
from proofs_check.manuscript.source.state import is_settled
from proofs_check.manuscript.tokens import Token

MAX_ROUNDS = 1_000

#: Characters that have lost their powers are given other shapes.
_HARMLESS = str.maketrans('\\{}$&#%"~', "⧵❴❵＄＆＃％＂～")
_RANGE = re.compile(r"(-?\d{1,9}),(?:(-?\d{1,9}),)?\.\.\.,(-?\d{1,9})")


def characters_of(tokens: list[Token]) -> str:
    """As `\\detokenize` spells them."""
    return "".join(text + " " * (len(text) > 1 and text[-1].isalpha()) for text in spelling(tokens))


def command_named(tex: Expander) -> str:
    """The command that is spelled up to `\\endcsname`, or "" if that is not known."""
    found = []
    while (token := tex.next_unexpandable()).text != r"\endcsname":
        if is_barrier(token):
            return ""
        found.append(token)
    is_known = is_settled(found) and not any(token.is_command for token in found)
    return "\\" + "".join(token.text for token in found) if is_known and found else ""


def _csname(tex: Expander, at: Token) -> None:
    name = command_named(tex)
    if re.fullmatch(r"\\[A-Za-z]+ ", name) and name not in tex.meanings.values:
        # Here LaTeX keeps the code of a robust command.
        tex.meanings.values[name] = Original(name.rstrip())
    elif name and tex.exists(tex.meanings[name]) is False and not tex.is_modelled(name):
        tex.meanings.assign(name, RELAX)
    tex.input.push([at.saying(name) if name else at.fault(r"only TeX knows what this `\csname` spells")])


def _expandafter(tex: Expander, at: Token) -> None:
    first, second = tex.input.next(), tex.input.next()
    if not tex.expand(second):
        tex.input.put_back(second)
    tex.input.put_back(first)


def _general_text(tex: Expander) -> list[Token]:
    tex.input.put_back(tex.next_unexpandable(skip_blanks=True))
    return tex.input.required()


def _string(tex: Expander, at: Token) -> None:
    tokens = [tex.input.next()] if at.text == r"\string" else _general_text(tex)
    if not is_settled(tokens):
        tex.input.push([at.fault("only TeX knows the text that stands here")])
        return
    text = tokens[0].text if at.text == r"\string" else characters_of(tokens)
    tex.input.give_back([at.saying(character) for character in text.translate(_HARMLESS)])


def _lowercase(tex: Expander, at: Token) -> None:
    tokens = tex.expanded(tex.input.required())
    tex.input.push([token.saying(token.text.lower()) if token.is_letters else token for token in tokens])


def _compare(tex: Expander, at: Token) -> None:
    """A command that is not followed may stand for any text, but a public one hardly for none."""
    sides = [tex.expanded(_general_text(tex)) for _ in range(2)]
    left, right = map(characters_of, sides)
    unknown = [
        t.text for side in sides for t in side if t.is_command and isinstance(tex.usable(t.text), Original)
    ]
    may_be_empty = all(token.text in unknown and "@" in token.text for side in sides for token in side)
    is_open = left != right and unknown and ((left and right) or may_be_empty)
    if is_open or not is_settled(token for side in sides for token in side):
        tex.input.push([at.fault("only TeX can compare these texts")])
    else:
        tex.input.push([at.saying(digit) for digit in str((left > right) - (left < right))])


def items_in(tokens: list[Token]) -> list[list[Token]]:
    """The parts between commas, without the blanks around them."""
    items: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "," and not depth:
            items.append([])
        elif items[-1] or token.text[0] != " ":
            items[-1].append(token)
    for item in items:
        while item and item[-1].text[0] == " ":
            item.pop()
    return [item for item in items if item]


def _for_each(tex: Expander, at: Token) -> None:
    """`\\@each\\x{a, b}{code}`, where the list may be `1, ..., 5`."""
    variable, listed, code = (tex.input.required() for _ in range(3))
    variable = [token for token in variable if token.text[0] != " " and token.text != r"\@empty"]
    items, text = items_in(listed), name_in(tex, listed).replace(" ", "")
    if counted := _RANGE.fullmatch(text):
        first, last = int(counted[1]), int(counted[3])
        step = int(counted[2] or first) - first or (1 if last >= first else -1)
        numbers = range(first, last + (1 if step > 0 else -1), step)[: MAX_ROUNDS + 1]
        items = [[at.saying(digit) for digit in str(number)] for number in numbers]
    is_open = len(variable) != 1 or not is_settled(listed) or ("..." in text and not counted)
    if is_open or len(items) > MAX_ROUNDS:
        reason = "only TeX can go through this list"
        names = [token for token in variable if token.is_command]
        unknown = [
            token for name in names for token in (at.saying(r"\def"), name, *braced(at, [at.fault(reason)]))
        ]
        tex.maybe(at, [*unknown, *code], reason)
        return
    for item in reversed(items):
        tex.input.give_back([at.saying(r"\def"), *variable, *braced(at, without_outer_braces(item)), *code])


EXPANDABLE: dict[str, Handler] = {
    r"\csname": _csname,
    r"\expandafter": _expandafter,
    r"\string": _string,
    r"\detokenize": _string,
    r"\@lowercase": _lowercase,
    r"\pdfstrcmp": _compare,
    r"\expanded": lambda tex, at: tex.input.give_back(tex.expanded(_general_text(tex))),
    r"\unexpanded": lambda tex, at: tex.input.push(_general_text(tex)),
}
EXECUTED: dict[str, Handler] = {r"\@each": _for_each, r"\noexpand": lambda tex, at: None}
