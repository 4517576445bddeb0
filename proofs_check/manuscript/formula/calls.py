"""The grammar of a symbol before a bracket, which is a function or a factor."""

from __future__ import annotations

import re

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.scripts import SymbolParser
from proofs_check.manuscript.formula.syntax import (
    ENTRY_LETTERS,
    Cursor,
    Phrase,
    ambiguous,
    as_set,
    bars_of,
    items,
    outline_of,
    split,
    unbraced,
)
from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    RATES,
)
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread, spelled

_SHIFT = re.compile("[ijkst][-+]1")
_SPECTRAL = re.compile(r"(sigma|lambda)_(min|max)")
_ASYMPTOTIC = {"O", "o", "O cal", "O tilde", "O cal tilde", "Omega", "Omega tilde", "Theta", "Theta tilde"}

_LISTING = (",", ";", r"\mid", r"\cup", r"\cap", r"\setminus")


class CallParser(SymbolParser):
    def used(self, symbol: Phrase, start: int) -> Phrase:
        """The symbol as a value, or applied to what follows it."""
        name, roles = symbols.usage_name(symbol), self.roles
        if symbol.text == "zero bf" and not symbol.children and not start and not self.peek():
            return Phrase("number", symbol.at, "0")
        if self.peek() == "{" and self.peek(1) in ("(", "["):
            self.drop_braces()
        if symbol.text == "chi" and (self.peek(), self.peek(1), self.peek(2)) == ("^", "2", "("):
            self.position += 2
            symbol = symbols.decorated(symbol, "squared")
        may_be_function = symbols.is_word(symbol) or name in roles.declared or roles.evidence
        if self.peek() == "^" and may_be_function and (power := self.power_of_function(symbol, start)):
            return power
        if self.peek() == r"\{" and symbols.is_word(symbol):
            if any(part.is_lone and part.text in ENTRY_LETTERS for part in symbol.children):
                raise Ambiguous("it is ambiguous whether this operator binds its subscript", symbol.at)
            bracket = self.position
            self.enclosed()
            return Phrase("call", symbol.at, "", (symbol, self.value(self.tokens[bracket : self.position])))
        if self.peek() in ("(", "["):
            return self.before_bracket(symbol, start)
        if not (self.in_subscript or r"\circ" in (self.peek(), self.tokens[start - 1].text)):
            roles.seen.bare.add(name)
        return symbol

    def before_bracket(self, symbol: Phrase, start: int) -> Phrase:
        if (
            symbol.text in _ASYMPTOTIC
            and symbols.usage_name(symbol) not in self.roles.declared
            and not symbol.children
        ):
            raise Unread("asymptotic notation hides constants, so its relations are not checked", symbol.at)
        head, bracket = self.since(start), self.position
        divergence = symbols.is_word(symbol) or symbol.text.startswith(("D", "chi"))
        content = _with_plain_bars(self.enclosed(), divergence=divergence)
        is_function = self.is_applied(symbol, content)
        if is_function is None:
            written = self.since(bracket)
            raise ambiguous(
                head + written, f"{head} applied to {written}", rf"{head} \cdot {written}", symbol.at
            )
        if is_function:
            self.check_bracket(bracket)
            arguments = self.arguments(content)
            # `x (x)^\top` is an outer product.
            if self.peek() != "^" or list(map(outline_of, arguments)) != [outline_of(symbol)]:
                name = symbols.decorated(symbol, "given") if len(split(content, r"\mid")) > 1 else symbol
                operands = map(as_set, arguments) if symbol.text.lower() == "vol" else arguments
                return Phrase("call", symbol.at, "", (name, *operands))
        self.position = bracket
        return symbol

    def is_applied(self, symbol: Phrase, content: list[Token]) -> bool | None:
        """Whether the symbol is a function of `content`, or None if that cannot be told."""
        name, roles = symbols.usage_name(symbol), self.roles
        listed = len(split(unbraced(content), *_LISTING)) > 1
        plainly = self.is_one_operand(content, is_function_letter=symbol.text == "f") or listed
        roles.seen.bracketed[name] += 1
        if plainly:
            roles.seen.applied.add(name)
        if name in roles.declared:
            return roles.declared[name]
        shifted = _SHIFT.fullmatch(spelled(content)) and any(name in u.applied for u in roles.evidence[:1])
        spectral = _SPECTRAL.fullmatch(name) and any(map(_may_be_matrix, content))
        if plainly or shifted or spectral or symbols.is_word(symbol):
            return True
        is_function = roles.is_function(name)
        return None if is_function is False and self.needs_no_brackets(symbol, content) else is_function

    def needs_no_brackets(self, symbol: Phrase, content: list[Token]) -> bool:
        """As a product, `c(g(x))` would be written without its outer brackets."""
        base, *parts = symbol.text.split()
        is_factor = base in (*RATES, "e", "pi", "lambda") or (base.isupper() and "bf" in parts)
        has_purpose = self.peek() == "^" or any(token.text in BIG_OPERATORS for token in content[:1])
        # They mark an inner product.
        has_purpose |= any(token.text in (r"\cdot", r"\top") for token in content[1:-1])
        return not (is_factor or has_purpose) and len(split(content, "+", "-", "/", r"\pm")) == 1

    def power_of_function(self, symbol: Phrase, start: int) -> Phrase | None:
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
                return self.used(symbols.iterate(symbol, counter), start)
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

    def arguments(self, content: list[Token]) -> list[Phrase]:
        """A pair among them, as in `\\ell((x, y), h)`, counts as two."""
        found = []
        for part in items(unbraced(content), ",", ";", r"\mid"):
            is_list = part[:1] and part[0].text == "(" and Cursor(part, self.end).closing() == len(part) - 1
            found += self.values(part[1:-1]) if is_list else [self.listed(part)]
        return filled("list", found)

    def check_bracket(self, start: int) -> None:
        pair = self.tokens[start].text + self.tokens[self.position - 1].text
        if pair not in ("()", "[]", r"\{\}", r"\langle\rangle", r"\lfloor\rfloor", r"\lceil\rceil", "{}"):
            raise Unread(f"the brackets `{pair}` do not match", self.tokens[start])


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
