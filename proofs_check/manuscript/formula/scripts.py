"""The grammar of a symbol with its scripts and its arguments."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import count
from typing import Self, TypeVar

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.syntax import Cursor, Node, ambiguous, split
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import (
    ACCENTS,
    FONTS,
)
from proofs_check.manuscript.tokens import Token, Unread, spelled

MAX_NESTING = 30
MAX_TOKENS = 3_000
_Read = TypeVar("_Read")
_ASYMPTOTIC = {"O", "o", "O cal", "O tilde", "O cal tilde", "Omega", "Omega tilde", "Theta", "Theta tilde"}


class SymbolParser(Cursor, ABC):
    @abstractmethod
    def sum(self) -> Node: ...

    def __init__(self, tokens: Sequence[Token], at: Token, roles: Roles, nesting: int = 0) -> None:
        super().__init__(tokens, at)
        self.roles, self.nesting = roles, nesting
        #: The bare `|` and `\|` that are open.
        self.bars: list[str] = []
        self.in_subscript = self.is_argument = False
        #: Looking ahead reads some parts twice, which nesting would compound.
        self.visits = count()
        if nesting > MAX_NESTING * 2:
            raise Unread(f"a formula may nest {MAX_NESTING} deep", at)
        if len(tokens) > MAX_TOKENS:
            raise Unread(f"a formula may have {MAX_TOKENS:,} signs at most", at)

    def inner(self, tokens: Sequence[Token]) -> Self:
        parser = type(self)(tokens, self.here, self.roles, self.nesting + 1)
        parser.in_subscript, parser.visits = self.in_subscript, self.visits
        if next(self.visits) > MAX_TOKENS * 3:
            raise Unread("the formula is too intricate", self.here)
        return parser

    def whole(self, read: Callable[[], _Read]) -> _Read:
        result = read()
        if self.peek():
            raise self.unexpected()
        return result

    def value(self, tokens: Sequence[Token]) -> Node:
        parser = self.inner(tokens)
        return parser.whole(parser.sum)

    def values(self, tokens: Sequence[Token]) -> list[Node]:
        return filled("list", [self.listed(part) for part in split(_unbraced(tokens), ",", ";")])

    def listed(self, tokens: Sequence[Token]) -> Node:
        return Node("dots", tokens[0]) if spelled(tokens) == r"\dots" else self.value(tokens)

    def argument(self) -> list[Token]:
        """What TeX takes as one argument or script."""
        if self.peek() == "{":
            return _unbraced(self.enclosed())
        start, command = self.position, self.take().text
        for _ in range(2 if command == r"\frac" else command in FONTS or command in (*ACCENTS, r"\sqrt")):
            if self.peek() not in (*FONTS, *ACCENTS):
                self.argument()
        return self.tokens[start : self.position]

    def symbol(self) -> Node:
        if self.nesting > MAX_NESTING * 2:
            raise Unread(f"a formula may nest {MAX_NESTING} deep", self.here)
        if self.peek() == "{":
            parser = self.inner(self.enclosed())
            return self.scripts(parser.whole(parser.symbol))
        token = self.take()
        part = FONTS.get(token.text) or ACCENTS.get(token.text)
        if (
            token.text == r"\Delta"
            and "Delta" not in self.roles.declared
            and symbols.starts_symbol(self.peek())
        ):
            self.nesting += 1
            increment = self.symbol()
            return increment._replace(text="Delta_" + increment.text)
        if not part:
            return self.scripts(symbols.letter(token))
        if self.peek() in (*FONTS, *ACCENTS):
            self.nesting += 1
            return symbols.decorated(self.symbol(), part)
        content = self.argument()
        parser = self.inner(content)
        is_digit = len(content) == 1 and content[0].text.isdigit()
        base = symbols.letter(content[0], decorated=True) if is_digit else parser.whole(parser.symbol)
        return self.scripts(symbols.decorated(base, part))

    def scripts(self, symbol: Node) -> Node:
        """Takes the scripts that belong to the name, and leaves an exponent for `postfix`."""
        exponent: list[Token] = []
        power = ""
        while self.peek() in ("_", "^", "'"):
            start, sign = self.position, self.take().text
            script = self.argument() if sign != "'" else [self.tokens[start]]
            if sign == "_":
                symbol = symbol.over(*symbol.children, *self.subscripts(script))
            elif marks := symbols.marks_in(script):
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
            elif not exponent and (marks := symbols.marks_before_power(script)):
                # `x^{*2}` is the square of `x^*`.
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
                exponent = [self.tokens[start], script[-1]]
            elif counter := self.counter(symbol, script):
                symbol = symbols.decorated(symbol, "sup").over(*counter, *symbol.children)
            elif exponent:
                self.position = start
                break
            else:
                exponent = self.tokens[start : self.position]
                power = spelled(script)
                del self.tokens[start : self.position]
                self.position = start
        is_declared = symbols.usage_name(symbol) in self.roles.declared
        if self.in_subscript and symbol.children and power.isalpha() and power != "T" and not is_declared:
            raise Unread(f"it is ambiguous whether `^{power}` is a power or a second index", exponent[0])
        self.tokens[self.position : self.position] = exponent
        return symbol

    def counter(self, symbol: Node, script: list[Token]) -> list[Node]:
        """The superscript of an iterate, such as `x^{(k)}`."""
        name, texts = symbols.name_of(symbol), [token.text for token in script]
        if name == "e" or not texts or texts[-1] in (r"\top", "T"):
            return []
        if texts[0] == "(" and Cursor(script, self.end).closing() == len(script) - 1:
            self.roles.seen.iterated.add(name)
            plain_power = self.roles.declared.get(name) is False and len(script) > 3
            return [] if plain_power and not self.roles.is_iterated(name) else self.subscripts(script[1:-1])
        advances = len(texts) == 3 and texts[0].isalpha() and texts[1:] == ["+", "1"]
        counts = texts in (["0"], ["1"]) or (texts[0].isalpha() and texts[1:2] in ([], ["+"], ["-"]))
        alone = not self.peek() and (
            self.is_argument or (advances and self.nesting <= 1 and self.position <= 3)
        )
        is_vector = "bf" in symbol.text.split() and symbol.text[0].islower()
        if texts == ["0"] or (counts and texts[0] in "kst" and (alone or is_vector)):
            self.roles.seen.iterated.add(name)
        return self.subscripts(script) if counts and self.roles.is_iterated(name) else []

    def subscripts(self, script: list[Token]) -> list[Node]:
        found: list[Node] = []
        for part in split(script, ","):
            parser = self.inner(part)
            parser.in_subscript = True
            if spelled(part) == r"\dots":
                found.append(Node("dots", part[0]))
            elif label := symbols.label_in(part):
                found.append(Node("label", part[0], label))
            elif len(part) > 1 and all(token.text.isalpha() for token in part):
                found += map(symbols.letter, part)
            elif len(part) == 2 and part[0].text.isalpha() and part[1].text.isdigit():
                found += [symbols.letter(part[0]), Node("number", part[1], part[1].text)]
            else:
                found.append(parser.whole(parser.sum))
        return filled("list", found)

    def used(self, symbol: Node, start: int) -> Node:
        """The symbol as a value, or applied to what follows it."""
        name, roles = symbols.usage_name(symbol), self.roles
        if symbol.text == "zero bf" and not symbol.children and not start and not self.peek():
            return Node("number", symbol.at, "0")
        if self.peek() == "{" and self.peek(1) in ("(", "["):
            self.drop_braces()
        if self.peek() == "^" and (symbols.is_word(symbol) or name in roles.declared or roles.evidence):
            power = self.power_of_function(symbol, start)
            if power:
                return power
        if self.peek() == r"\{" and symbols.is_word(symbol):
            bracket = self.position
            self.enclosed()
            return Node("call", symbol.at, "", (symbol, self.value(self.tokens[bracket : self.position])))
        if self.peek() not in ("(", "["):
            if not self.in_subscript:
                roles.seen.bare.add(name)
            return symbol
        if symbol.text in _ASYMPTOTIC and name not in roles.declared and not symbol.children:
            raise Unread("asymptotic notation hides constants, so its relations are not checked", symbol.at)
        head, bracket = self.since(start), self.position
        content = self.enclosed()
        listed = len(split(_unbraced(content), ",", ";", r"\mid")) > 1
        lone = self.is_one_operand(content)
        roles.seen.bracketed[name] += 1
        if listed or lone:
            roles.seen.applied.add(name)
        is_function = roles.is_function(name)
        if name not in roles.declared and (listed or lone or symbols.is_word(symbol)):
            is_function = True
        if is_function is None:
            written = self.since(bracket)
            raise ambiguous(
                head + written, f"{head} applied to {written}", rf"{head} \cdot {written}", symbol.at
            )
        if not is_function:
            self.position = bracket
            return symbol
        self.check_bracket(bracket)
        if len(split(content, r"\mid")) > 1:
            symbol = symbols.decorated(symbol, "given")
        return Node("call", symbol.at, "", (symbol, *self.arguments(content)))

    def power_of_function(self, symbol: Node, start: int) -> Node | None:
        """`f^2(x)`, which is the square of f(x) or f applied twice."""
        position, name = self.position, symbols.usage_name(symbol)
        self.take()
        script = self.argument()
        known = self.roles.declared.get(name, any(name in usage.applied for usage in self.roles.evidence[:1]))
        applied = self.peek() == "(" and (
            known or (name not in self.roles.declared and self.is_one_operand(self.enclosed()))
        )
        if (
            applied
            and len(script) == 1
            and symbols.starts_symbol(script[0].text)
            and name not in self.roles.declared
        ):
            self.position = position
            self.take()
            counter = self.subscripts(self.argument())
            if script[0].text != "T":
                return self.used(symbols.decorated(symbol, "sup").over(*counter, *symbol.children), start)
        if applied and spelled(script) not in (r"\top", "T"):
            written = spelled(self.tokens[start:position])
            raise Unread(
                f"`{written}^{{{spelled(script)}}}(...)` may be a power, an iterate or an inverse", symbol.at
            )
        self.position = position
        return None

    def is_one_operand(self, content: list[Token]) -> bool:
        if not content or content[0].text == "-":
            return False
        parser = self.inner(content)
        if not symbols.starts_symbol(parser.peek()) and parser.peek() != "{":
            return all(token.text.isdigit() for token in content)
        parser.is_argument = self.peek() != "^"
        try:
            parser.symbol()
        except Unread:
            return False
        # The brackets in `\eta (x^*)^2` are there for the square.
        scripted = any(token.text in ("^", "'") for token in content)
        return not parser.peek() and not (scripted and self.peek() == "^")

    def arguments(self, content: list[Token]) -> list[Node]:
        """A pair among them, as in `\\ell((x, y), h)`, counts as two."""
        found = []
        for part in split(_unbraced(content), ",", ";", r"\mid"):
            is_list = part[:1] and part[0].text == "(" and Cursor(part, self.end).closing() == len(part) - 1
            found += self.values(part[1:-1]) if is_list else [self.listed(part)]
        return filled("list", found)

    def check_bracket(self, start: int) -> None:
        pair = self.tokens[start].text + self.tokens[self.position - 1].text
        if pair not in ("()", "[]", r"\{\}", r"\langle\rangle", r"\lfloor\rfloor", r"\lceil\rceil", "{}"):
            raise Unread(f"the brackets `{pair}` do not match", self.tokens[start])


def _unbraced(tokens: Sequence[Token]) -> list[Token]:
    content = list(tokens)
    while content and content[0].text == "{" and Cursor(content, content[0]).closing() == len(content) - 1:
        content = content[1:-1]
    return content
