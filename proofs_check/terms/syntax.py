"""Text to an untyped syntax tree. Nothing here evaluates anything."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NoReturn

from proofs_check.errors import InputError
from proofs_check.terms.spelling import plain_name

MAX_LENGTH = 100_000
MAX_NESTING = 64

_SPELLINGS = {
    "^": "**",
    "=": "==",
    "≤": "<=",
    "⩽": "<=",
    "≦": "<=",
    "≥": ">=",
    "⩾": ">=",
    "≧": ">=",
    "≠": "!=",
}
_SPELLINGS |= {"−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "÷": "/", "&": "and", "|": "or"}
_SPELLINGS |= {"∧": "and", "∨": "or", "¬": "not", "~": "not", "and": "and", "or": "or", "not": "not"}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\ufeff\u200b]+)
      | (?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<superscript>⁻?[{_SUPERSCRIPTS}]+)
      | (?P<name>[^\W\d{_SUPERSCRIPTS}½⅓¼¾][^\W{_SUPERSCRIPTS}]*)
      | (?P<string>'(?:[-+]+|[a-z]+)'|"(?:[-+]+|[a-z]+)")
      | (?P<sign>\*\*|<=|>=|==|!=|\.T\b|.)""",
    re.VERBOSE | re.DOTALL,
)
RELATION_SIGNS = ("<", "<=", ">", ">=", "==", "!=")
_LEVELS = {"or": 1, "and": 2} | dict.fromkeys(RELATION_SIGNS, 4) | {"+": 5, "-": 5, "*": 6, "/": 6, "@": 6}
_ADVICE = {
    "or": "for an absolute value write Abs(x)",
    "√": "write sqrt(x)",
    "\\": "formulas use SymPy's syntax, not LaTeX",
    "{": "group with round brackets",
    "'": "for a derivative write Derivative(f, x)",
    "%": "write a remainder with floor",
    ",": "a decimal has a point, and each relation is given separately",
}


class Origin(StrEnum):
    """Whose a name is. Text leaves that to the declarations, and SymPy's objects say it."""

    EITHER = auto()
    AUTHOR = auto()
    LANGUAGE = auto()


@dataclass(frozen=True)
class Syntax:
    """`kind` is number, name, string, call, index, applied, tuple, prefix, postfix, power or series.

    A series is operands at one level of precedence, with `signs` between them.
    """

    kind: str
    text: str
    #: None if it was not read from text.
    position: int | None = None
    children: tuple[Syntax, ...] = ()
    signs: tuple[str, ...] = ()
    #: A name as its author spelled it.
    typed: str = ""
    origin: Origin = Origin.EITHER

    def walk(self) -> Iterator[Syntax]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


@dataclass(frozen=True)
class Written:
    """A formula as its author gave it. The tree is what counts; the text is for messages."""

    text: str
    tree: Syntax

    @property
    def names(self) -> list[str]:
        return [node.typed for node in self.tree.walk() if node.typed]

    def __str__(self) -> str:
        return self.text


def located(text: str, position: int | None, complaint: str) -> InputError:
    if position is None:
        return InputError(f"{complaint} (in `{text[:80]}{'...' * (len(text) > 80)}`)")
    start = max(0, position - 40)
    excerpt = ("..." if start else "") + " ".join(text[start : position + 40].split())
    excerpt += "..." if position + 40 < len(text) else ""
    return InputError(f"{complaint} (column {position + 1} of `{excerpt}`)")


def read(text: str) -> Written:
    reader = _SyntaxReader(text)
    tree = reader.series(0)
    if reader.token.kind != "end":
        reader.unexpected()
    return Written(text, tree)


def read_link(text: str) -> tuple[str, Written]:
    """The sign and the right side of a chain's link, such as `<= b`."""
    reader = _SyntaxReader(text)
    sign = next(filter(reader.take, RELATION_SIGNS), None)
    tree = sign and reader.series(_LEVELS[sign])
    if not sign or not tree or reader.token.text in _LEVELS:
        raise InputError(f"the link `{text}` must be one sign and one expression, as in '<= b'")
    if reader.token.kind != "end":
        reader.unexpected()
    return sign, Written(text, tree)


def _tokens(text: str) -> list[Syntax]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, word = match.lastgroup or "", match[0]
        if kind == "name" and any(unicodedata.decomposition(c).startswith(("<super", "<frac")) for c in word):
            raise located(
                text, match.start(), f"`{word}` is no name: write powers with ** and fractions with /"
            )
        if kind == "sign" or word in _SPELLINGS:
            tokens.append(Syntax("sign", _SPELLINGS.get(word, word), match.start()))
        elif kind == "string":
            tokens.append(Syntax(kind, word[1:-1], match.start()))
        elif kind != "space":
            plain = word if word.isascii() else plain_name(word)
            tokens.append(Syntax(kind, plain, match.start(), typed=word if kind == "name" else ""))
    return [*tokens, Syntax("end", "", len(text))]


class _SyntaxReader:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
        self.text = text
        self.rest = _tokens(text)[::-1]
        self.nesting = 0

    @property
    def token(self) -> Syntax:
        return self.rest[-1]

    def take(self, sign: str) -> bool:
        found = self.token.kind == "sign" and self.token.text == sign
        if found:
            self.rest.pop()
        return found

    def unexpected(self) -> NoReturn:
        token = self.token
        if token.kind == "end":
            complaint = "the formula ends too early; is a bracket or an operand missing?"
        elif token.kind in ("name", "number") or token.text == "(":
            complaint = f"an operator is missing before `{token.text}`; write a product with `*`, as in 2*x"
        else:
            advice = _ADVICE.get(token.text)
            complaint = f"unexpected `{self.text[token.position or 0]}`" + (f": {advice}" if advice else "")
        raise located(self.text, token.position, complaint)

    def deeper(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise located(self.text, self.token.position, f"nested more than {MAX_NESTING} deep")

    def series(self, above: int) -> Syntax:
        """The longest formula whose operators all bind more tightly than level `above`."""
        self.deeper()
        left = self.operand()
        while self.token.kind == "sign" and (level := _LEVELS.get(self.token.text, 0)) > above:
            position, operands, signs = self.token.position, [left], []
            while self.token.kind == "sign" and _LEVELS.get(self.token.text) == level:
                signs.append(self.rest.pop().text)
                operands.append(self.series(level))
            left = Syntax("series", "", position, tuple(operands), tuple(signs))
        self.nesting -= 1
        return left

    def operand(self) -> Syntax:
        start = self.token
        for sign, level in (("-", 6), ("+", 6), ("not", 3)):
            if self.take(sign):
                return Syntax("prefix", sign, start.position, (self.series(level),))
        base = self.suffixed(self.atom())
        position = self.token.position
        return Syntax("power", "", position, (base, self.series(6))) if self.take("**") else base

    def atom(self) -> Syntax:
        start = self.token
        if start.kind in ("number", "name", "string"):
            self.rest.pop()
            called = start.kind == "name" and self.take("(")
            return replace(start, kind="call", children=self.listed(")")) if called else start
        if not self.take("("):
            self.unexpected()
        items = self.listed(")")
        return items[0] if len(items) == 1 else Syntax("tuple", "", start.position, items)

    def suffixed(self, node: Syntax) -> Syntax:
        outside = self.nesting
        while True:
            token = self.token
            if self.take("["):
                node = Syntax("index", "", token.position, (node, *self.listed("]")))
            elif node.kind == "index" and self.take("("):
                node = Syntax("applied", "", token.position, (node, *self.listed(")")))
            elif self.take(".T") or self.take("!"):
                node = Syntax("postfix", token.text, token.position, (node,))
            elif token.kind == "superscript":
                self.rest.pop()
                exponent = Syntax("number", token.text.lstrip("−"), token.position)
                if token.text[0] == "−":
                    exponent = Syntax("prefix", "-", token.position, (exponent,))
                node = Syntax("power", "", token.position, (node, exponent))
            else:
                self.nesting = outside
                return node
            self.deeper()

    def listed(self, closing: str) -> tuple[Syntax, ...]:
        items = [self.series(0)]
        while self.take(","):
            items.append(self.series(0))
        if not self.take(closing):
            self.unexpected()
        return tuple(items)
