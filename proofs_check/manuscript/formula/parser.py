"""The grammar of arithmetic as it is printed. Where print allows two readings, it refuses and gives both."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import count
from typing import Self, TypeVar

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.ellipses import filled
from proofs_check.manuscript.formula.syntax import Cursor, Node, ambiguous, joined, split
from proofs_check.manuscript.formula.usage import Roles
from proofs_check.manuscript.formula.vocabulary import (
    ACCENTS,
    FONTS,
    IMPLICATIONS,
    NAMED_OPERATORS,
    OPERATORS,
    RELATIONS,
    closes,
)
from proofs_check.manuscript.tokens import WORDS, Token, Unread, spelled

MAX_NESTING = 30
MAX_TOKENS = 3_000

_Read = TypeVar("_Read")
_ENDS = {"", ",", ";", ":", "!", "^", "_", "'", r"\mid", *RELATIONS, *OPERATORS, *IMPLICATIONS}
_INFIXES = (r"\odot", r"\otimes", r"\circ", r"\cup", r"\cap", r"\setminus")
_ASYMPTOTIC = {"O", "o", "O cal", "O tilde", "O cal tilde", "Omega", "Omega tilde", "Theta", "Theta tilde"}


class Parser(Cursor, ABC):
    """Sums, products, scripts and symbols. `constructs.FormulaParser` adds all that starts with a command."""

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

    @abstractmethod
    def construct(self) -> Node: ...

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

    def sum(self) -> Node:
        terms = [self.signed()]
        while self.peek() in ("+", "-"):
            if (self.peek(), self.peek(1), self.peek(2)) == ("+", r"\dots", "+"):
                terms.append(Node("dots", self.take()))
                self.take()
            terms.append(self.signed())
            self.widen(terms)
        return joined("add", filled("sum", terms))

    def widen(self, terms: list[Node]) -> None:
        """In `\\sum_i a_i + b_i` the second term has no meaning outside the sum."""
        for position in range(len(terms) - 2, -1, -1):
            wider = _extended(terms[position], terms[position + 1 :], self.roles)
            if wider:
                terms[position:] = [wider]
                return

    def signed(self) -> Node:
        sign = self.here
        if not self.accept("+", "-"):
            return self.term()
        negative = sign.text == "-"
        operand = Node("neg", sign, "", (self.term(),)) if self.accept("-") else self.term()
        return Node("neg", sign, "", (operand,)) if negative else operand

    def term(self) -> Node:
        start = self.position
        result = joined("product", self.factors())
        while self.peek() in (r"\cdot", r"\times", "*", "/", *_INFIXES):
            numerator, sign = self.since(start), self.take()
            if sign.text in _INFIXES:
                right = joined("product", self.factors())
                result = Node(
                    "hadamard" if sign.text == r"\odot" else "opaque", sign, sign.text[1:], (result, right)
                )
                continue
            if sign.text != "/":
                negative = self.accept("-")
                right = joined("product", self.factors())
                right = Node("neg", sign, "", (right,)) if negative else right
                result = Node("cdot", sign, sign.text, (result, right))
                continue
            middle = self.position
            divisor = self.factor()
            if self.starts_factor() or self.peek() == "/":
                first, rest = self.since(middle), self.position
                self.accept("/")
                self.factors()
                last = self.since(rest)
                raise ambiguous(
                    self.since(start), f"({numerator}/{first}){last}", f"{numerator}/({first} {last})", sign
                )
            result = Node("div", sign, "", (result, divisor))
        return result

    def starts_factor(self) -> bool:
        text = self.peek()
        if text in ("|", r"\|"):
            return not self.bars or self.bars[-1][0] != text[0]
        return text not in _ENDS and not closes(text)

    def factors(self, until: Callable[[], bool] = lambda: False) -> list[Node]:
        start = self.position
        found = [self.factor()]
        while self.starts_factor() and not until():
            whole, middle = self.since(start) if found[-1].kind == "number" else "", self.position
            found.append(self.factor())
            if whole and found[-1].kind == "div" and all(n.kind == "number" for n in found[-1].children):
                part = self.since(middle)
                raise ambiguous(whole + part, f"{whole} + {part}", rf"{whole} \cdot {part}", found[-2].at)
        return found

    def factor(self) -> Node:
        self.nesting += 1
        try:
            if self.nesting > MAX_NESTING * 2:
                raise Unread(f"a formula may nest {MAX_NESTING} deep", self.here)
            while self.peek() == "{" and self.peek(self.closing() - self.position + 1) not in ("^", "_", "'"):
                # Braces print nothing, so they group nothing.
                del self.tokens[self.closing()], self.tokens[self.position]
            start = self.position
            return self.postfix(self.primary(), start)
        finally:
            self.nesting -= 1

    def primary(self) -> Node:
        text, start = self.peek(), self.position
        if text.isdigit() or (text == "." and self.peek(1).isdigit()):
            while self.peek().isdigit() or (self.peek() == "." and self.peek(1).isdigit()):
                self.take()
            if self.since(start).count(".") > 1 or self.position - start > 100:
                raise Unread(f"`{self.since(start)[:20]}` is not a number", self.tokens[start])
            after = self.tokens[self.position - 1 : self.position + 3]
            if re.match(r"\de-?\d", spelled(after)) and after[-1].column - after[0].column == len(after) - 1:
                raise ambiguous(spelled(after), "a power of ten", "a product with Euler's number", after[0])
            return Node("number", self.tokens[start], self.since(start))
        if text == "{":
            return self.scripted_group()
        if text.isalpha() and (word := symbols.italic_word(self)):
            self.unspell(word)
        return self.construct()

    def unspell(self, word: str) -> None:
        """Makes one token of `log` or `cost(`, typed in italics, unless the letters are declared factors."""
        factors = all(letter in self.roles.declared for letter in word)
        if factors and word not in NAMED_OPERATORS:
            return
        end = self.position + len(word)
        called = self.peek(len(word)) in ("(", "[") and (len(word) > 3 or word == "KL")
        if factors or not (called or word in NAMED_OPERATORS):
            raise ambiguous(word, rf"\mathrm{{{word}}}", r" \cdot ".join(word), self.here)
        self.tokens[self.position : end] = [self.here.saying(NAMED_OPERATORS.get(word, WORDS + word))]

    def scripted_group(self) -> Node:
        start, content = self.position, self.enclosed()
        parser = self.inner(content)
        if symbols.starts_symbol(parser.peek()):
            symbol = parser.symbol()
            if not parser.peek():
                return self.used(self.scripts(symbol), start)
        node = self.value(content)
        if (
            node.kind in ("add", "neg", "product", "cdot", "binder")
            and len(split(content, "+", "-"))
            + (content[0].text not in ("(", "["))
            + (content[-1].text not in (")", "]"))
            > 1
        ):
            written = spelled(content)
            raise Unread(f"it is ambiguous whether the script after `{{{written}}}` is on all of it", node.at)
        return node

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
        while self.peek() in ("_", "^", "'"):
            start, sign = self.position, self.take().text
            script = self.argument() if sign != "'" else [self.tokens[start]]
            if sign == "_":
                symbol = symbol.over(*symbol.children, *self.subscripts(script))
            elif marks := symbols.marks_in(script):
                for mark in marks:
                    symbol = symbols.decorated(symbol, mark)
            elif counter := self.counter(symbol, script):
                symbol = symbols.decorated(symbol, "sup").over(*counter, *symbol.children)
            elif exponent:
                self.position = start
                break
            else:
                exponent = self.tokens[start : self.position]
                del self.tokens[start : self.position]
                self.position = start
        self.tokens[self.position : self.position] = exponent
        return symbol

    def counter(self, symbol: Node, script: list[Token]) -> list[Node]:
        """The superscript of an iterate, such as `x^{(k)}`."""
        name, texts = symbols.name_of(symbol), [token.text for token in script]
        if name == "e" or not texts or texts[-1] in (r"\top", "T"):
            return []
        if texts[0] == "(" and Cursor(script, self.end).closing() == len(script) - 1:
            plain_power = self.roles.declared.get(name) is False and len(script) > 3
            return [] if plain_power else self.subscripts(script[1:-1])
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
            del self.tokens[self.closing()], self.tokens[self.position]
        if self.peek() == "^" and (symbols.is_word(symbol) or name in roles.declared or roles.evidence):
            power = self.power_of_function(symbol, start)
            if power:
                return power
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

    def postfix(self, node: Node, start: int) -> Node:
        for _ in range(6):
            if self.peek() not in ("^", "_", "!"):
                return node
            sign = self.take()
            if sign.text == "!":
                if self.peek() == "!":
                    raise self.unexpected()
                node = Node("function", sign, "factorial", (node,))
            elif sign.text == "_":
                node = self.lowered(node, self.argument(), sign)
            else:
                node = self.raised(node, self.argument(), sign)
        raise Unread(f"`{self.since(start)}` has too many scripts", node.at)

    def lowered(self, node: Node, script: list[Token], sign: Token) -> Node:
        if spelled(script) == "+":
            return Node("function", sign, "Max", (node, Node("number", sign, "0")))
        indices = self.subscripts(script)
        if len(script) == 2 and all(token.text.isalpha() for token in script):
            indices = list(map(symbols.letter, script))
        if node.kind in ("pow", "number") or any(index.kind == "label" for index in indices):
            raise Unread(f"the subscript `{spelled(script)}` is not understood here", sign)
        return Node("entry", sign, "", (node, *indices))

    def raised(self, node: Node, script: list[Token], sign: Token) -> Node:
        written = spelled(script)
        if written == r"\top":
            return Node("transpose", sign, "", (node,))
        if script[:1] and script[0].text == r"\odot":
            return Node("hadamard", sign, "power", (node, self.value(script[1:])))
        if written == "T":
            return Node("transpose", sign, "T", (node, self.value(script)))
        if written in (r"-\top", "-T") and node.kind == "symbol" and written != "-T":
            return Node("transpose", sign, "", (self.raised(node, [script[0], sign.saying("1")], sign),))
        is_label = len(written) > 1 and written.isalpha() and written.isupper() and node.text != "e"
        if (is_label and written[0] not in self.roles.declared) or written[:1] == WORDS:
            raise Unread(f"`^{{{written}}}` may be an exponent or a part of the name", sign)
        return Node("pow", sign, "", (node, self.value(script)))


def _unbraced(tokens: Sequence[Token]) -> list[Token]:
    content = list(tokens)
    while content and content[0].text == "{" and Cursor(content, content[0]).closing() == len(content) - 1:
        content = content[1:-1]
    return content


def _extended(term: Node, later: list[Node], roles: Roles) -> Node | None:
    """`term` with the `later` terms inside the binder that ends it, if the last of them needs that."""
    if term.kind == "binder":
        variables, domain, body = term.children
        inner = _extended(body, later, roles)
        if inner:
            return term.over(variables, domain, inner)
        names = {variable.text for variable in variables.children}
        if (
            term.text in ("integral", "derivative", "list", "set")
            or domain.text == "dots"
            or not later[-1].mentions(names)
        ):
            return None
        if (len(later) > 1 and term.text in ("sum", "prod")) or not names.isdisjoint(roles.declared):
            raise Unread(f"it is ambiguous where the `{term.text}` ends; add brackets", term.at)
        terms = body.children if body.kind == "add" and body.text else (body,)
        return term._replace(children=(variables, domain, Node("add", body.at, "widened", (*terms, *later))))
    if term.kind in ("product", "cdot", "neg") and (inner := _extended(term.children[-1], later, roles)):
        if term.kind == "neg":
            raise Unread("it is ambiguous where this negated operator ends; add brackets", term.at)
        return term.over(*term.children[:-1], inner)
    return None
