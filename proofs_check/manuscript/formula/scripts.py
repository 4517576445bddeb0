"""The grammar of a symbol with its scripts and its arguments."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Self, TypeVar

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.syntax import (
    ENTRY_LETTERS,
    Cursor,
    Node,
    ambiguous,
    as_set,
    bars_of,
    outline_of,
    split,
)
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import (
    ACCENTS,
    BIG_OPERATORS,
    FONTS,
    GREEK,
    RATES,
)
from proofs_check.manuscript.tokens import Token, Unread, spelled

MAX_NESTING = 30
MAX_TOKENS = 3_000
_Read = TypeVar("_Read")
_STRETCHES = {"<": "before", r"\le": "upto", ">": "after", r"\ge": "from"}
_EXPONENTS = set("dmnpqr")
_SHIFT = re.compile("[ijkst][-+]1")
_SPECTRAL = re.compile(r"(sigma|lambda)_(min|max)")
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
        self.factors_begun, self.leads_term = 0, True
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
        return filled("list", [self.listed(part) for part in items(_unbraced(tokens), ",", ";")])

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
            start, increment = self.position, self.symbol()
            if any("Delta" in usage.bare for usage in self.roles.evidence[: 1 + increment.text[0].isupper()]):
                raise ambiguous(rf"\Delta {self.since(start)}", "an increment", "a product", token)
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
                symbol = self.subscripted(symbol, script)
            elif marks := symbols.marks_in(script):
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
            elif not exponent and (marks := symbols.marks_before_power(script)):
                # `x^{*2}` is the square of `x^*`.
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
                exponent = [self.tokens[start], script[-1]]
            elif not exponent and spelled(script).endswith((r")\top", ")T")) and script[0].text == "(":
                # `x^{(k)\top}`
                symbol = symbols.decorated(symbol, "sup").over(
                    *self.subscripts(script[1:-2]), *symbol.children
                )
                exponent = [self.tokens[start], script[-1].saying(r"\top")]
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
        is_number = symbols.name_of(symbol) in (*RATES, "lambda", "sigma") or power in _EXPONENTS
        is_call = self.peek() == "("
        second = symbol.children and power.isalpha() and power != "T" and (self.in_subscript or not is_number)
        named = symbol.children and any((symbol.text, power) in usage.named for usage in self.roles.evidence)
        # Beside `x^+` and `x^-`, `x^\theta` is a third label.
        sibling = f"{symbols.name_of(symbol)}_minus"
        named = named or (power in GREEK and any(sibling in usage.bare for usage in self.roles.evidence[:2]))
        if not is_declared and ((second and not is_call) or named or self.may_be_iterate(symbol, power)):
            raise Unread(f"it is ambiguous whether `^{{{power}}}` is a power or a second index", exponent[0])
        self.tokens[self.position : self.position] = exponent
        return symbol

    def subscripted(self, symbol: Node, script: list[Token]) -> Node:
        """`g_{1:t}` and `x_{<t}` name a stretch of a sequence, and are symbols of their own."""
        ends = split(script, ":")
        if len(ends) == 2:
            return symbols.decorated(symbol, "slice").over(*symbol.children, *map(self.value, ends))
        if script and script[0].text in _STRETCHES:
            symbol, script = symbols.decorated(symbol, _STRETCHES[script[0].text]), script[1:]
        return symbol.over(*symbol.children, *self.subscripts(script))

    def may_be_iterate(self, symbol: Node, power: str) -> bool:
        """Whether `b^t` stands where other letters, or this one elsewhere, count iterates in that way."""
        if not self.roles.evidence or not re.fullmatch(r"[kst]([-+]1)?", power):
            return False
        _, section, document = self.roles.evidence
        name = symbols.name_of(symbol)
        is_number = name in (*RATES, "e", "lambda") and not symbol.children
        return not is_number and (power[0] in section.counters or name in document.stepped)

    def is_whole_term(self) -> bool:
        ends = self.peek() in ("+", "-", r"\|") or (
            not self.peek() and (self.in_subscript or self.is_argument)
        )
        return self.leads_term and ends

    def counter(self, symbol: Node, script: list[Token]) -> list[Node]:
        """The superscript of an iterate, such as `x^{(k)}`."""
        name, texts = symbols.name_of(symbol), [token.text for token in script]
        if texts == ["T"] and self.roles.is_iterated(name) and self.is_whole_term():
            return self.subscripts(script)  # the last iterate: a transpose would have a factor after it
        if name == "e" or not texts or texts[-1] in (r"\top", "T"):
            return []
        if texts[0] == "(" and Cursor(script, self.end).closing() == len(script) - 1:
            if len(texts) == 4 and all(map(str.isalpha, texts[1:3])):
                raise ambiguous(spelled(script), "a product", "two indices", script[0])
            self.roles.seen.iterated.add(name)
            plain_power = self.roles.declared.get(name) is False and len(script) > 3
            return [] if plain_power and not self.roles.is_iterated(name) else self.subscripts(script[1:-1])
        advances = len(texts) == 3 and texts[0].isalpha() and texts[1:] == ["+", "1"]
        counts = texts in (["0"], ["1"]) or (texts[0].isalpha() and texts[1:2] in ([], ["+"], ["-"]))
        is_side = self.nesting <= 1 and self.factors_begun == 1 and name not in RATES
        alone = not self.peek() and (self.is_argument or (advances and is_side))
        is_vector = "bf" in symbol.text.split() and symbol.text[0].islower()
        if texts == ["0"] or (counts and texts[0] in "kst" and (alone or is_vector)):
            self.roles.seen.iterated.add(name)
            self.roles.seen.stepped.add(name)
            self.roles.seen.counters.add(texts[0])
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
        if (
            symbol.text == "chi"
            and self.since(start) + spelled(self.tokens[self.position :][:3]) == r"\chi^2("
        ):
            self.position += 2
            symbol = symbols.decorated(symbol, "squared")
        if self.peek() == "^" and (symbols.is_word(symbol) or name in roles.declared or roles.evidence):
            power = self.power_of_function(symbol, start)
            if power:
                return power
        if self.peek() == r"\{" and symbols.is_word(symbol):
            if any(part.is_lone and part.text in ENTRY_LETTERS for part in symbol.children):
                raise Unread("it is ambiguous whether this operator binds its subscript", symbol.at)
            bracket = self.position
            self.enclosed()
            return Node("call", symbol.at, "", (symbol, self.value(self.tokens[bracket : self.position])))
        if self.peek() not in ("(", "["):
            composed = r"\circ" in (self.peek(), self.tokens[start - 1].text)
            if not (self.in_subscript or composed):
                roles.seen.bare.add(name)
            return symbol
        if symbol.text in _ASYMPTOTIC and name not in roles.declared and not symbol.children:
            raise Unread("asymptotic notation hides constants, so its relations are not checked", symbol.at)
        head, bracket = self.since(start), self.position
        content = self.enclosed()
        content = _with_plain_bars(
            content, divergence=symbols.is_word(symbol) or symbol.text.startswith(("D", "chi"))
        )
        listed = len(split(_unbraced(content), ",", ";", r"\mid")) > 1
        lone = self.is_one_operand(content, is_function_letter=symbol.text == "f")
        roles.seen.bracketed[name] += 1
        if listed or lone:
            roles.seen.applied.add(name)
        is_function = roles.is_function(name)
        shifted = _SHIFT.fullmatch(spelled(content)) and any(name in u.applied for u in roles.evidence[:1])
        spectral = _SPECTRAL.fullmatch(name) and any(map(_may_be_matrix, content))
        if name not in roles.declared and (listed or lone or shifted or spectral or symbols.is_word(symbol)):
            is_function = True
        if is_function is False and name not in roles.declared and self.needs_no_brackets(symbol, content):
            is_function = None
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
        arguments = self.arguments(content)
        if self.peek() == "^" and list(map(outline_of, arguments)) == [outline_of(symbol)]:
            self.position = bracket  # `x (x)^\top`
            return symbol
        if symbol.text.lower() == "vol":
            arguments = list(map(as_set, arguments))
        return Node("call", symbol.at, "", (symbol, *arguments))

    def needs_no_brackets(self, symbol: Node, content: list[Token]) -> bool:
        """As a product, `c(g(x))` would be written without its outer brackets."""
        base, *parts = symbol.text.split()
        is_factor = base in (*RATES, "e", "pi", "lambda") or (base.isupper() and "bf" in parts)
        ends_operator = any(token.text in BIG_OPERATORS for token in content[:1])
        return (
            not (is_factor or ends_operator)
            and self.peek() != "^"
            and len(split(content, "+", "-", "/", r"\pm")) == 1
        )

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

    def is_one_operand(self, content: list[Token], *, is_function_letter: bool = False) -> bool:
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
        return not parser.peek() and (is_function_letter or not (scripted and self.peek() == "^"))

    def arguments(self, content: list[Token]) -> list[Node]:
        """A pair among them, as in `\\ell((x, y), h)`, counts as two."""
        found = []
        for part in items(_unbraced(content), ",", ";", r"\mid"):
            is_list = part[:1] and part[0].text == "(" and Cursor(part, self.end).closing() == len(part) - 1
            found += self.values(part[1:-1]) if is_list else [self.listed(part)]
        return filled("list", found)

    def check_bracket(self, start: int) -> None:
        pair = self.tokens[start].text + self.tokens[self.position - 1].text
        if pair not in ("()", "[]", r"\{\}", r"\langle\rangle", r"\lfloor\rfloor", r"\lceil\rceil", "{}"):
            raise Unread(f"the brackets `{pair}` do not match", self.tokens[start])


def items(tokens: list[Token], *separators: str) -> Iterator[list[Token]]:
    """In a list, one of the commas around an ellipsis is often left out."""
    parts = split(tokens, *separators)
    for part in parts:
        if len(parts) > 1 and len(part) > 1 and part[0].text == r"\dots":
            yield from (part[:1], part[1:])
        elif len(parts) > 1 and len(part) > 1 and part[-1].text == r"\dots":
            yield from (part[:-1], part[-1:])
        else:
            yield part


def _may_be_matrix(token: Token) -> bool:
    return token.text.lstrip("\\")[0].isupper() or token.text in (r"\nabla", r"\top")


def _with_plain_bars(content: list[Token], *, divergence: bool) -> list[Token]:
    """The bar in `p(y | x)` is `\\mid`, and the two in `KL(p || q)` are a comma."""
    bars = bars_of(content)
    texts = [content[position].text for position in bars]
    if not bars or bars[0] == 0 or bars[-1] == len(content) - 1:
        return content
    doubled = texts == [r"\|"] or (texts == ["|", "|"] and bars[1] == bars[0] + 1)
    if not (doubled and divergence) and texts != ["|"]:
        return content
    return [
        *content[: bars[0]],
        content[bars[0]].saying("," if doubled else r"\mid"),
        *content[bars[-1] + 1 :],
    ]


def _unbraced(tokens: Sequence[Token]) -> list[Token]:
    content = list(tokens)
    while content and content[0].text == "{" and Cursor(content, content[0]).closing() == len(content) - 1:
        content = content[1:-1]
    return content
