"""The formulas of the prose as trees, under the conventions of their place."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from contextlib import suppress

from proofs_check.manuscript.annotated import formula_of
from proofs_check.manuscript.context.premises import names_in
from proofs_check.manuscript.discourse.properties import JOINT
from proofs_check.manuscript.discourse.sayings import Saying
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.symbols import starts_symbol
from proofs_check.manuscript.formula.syntax import Phrase, items
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.tokens import Token, Unread, shallow

#: The notions whose first operand is a function.
OF_FUNCTIONS = frozenset(
    {"convex", "strongly_convex", "differentiable", "smooth", "lipschitz", "minimum", "least", "floor"}
)


class InlineReader:
    """`around` has the uses of symbols in the section and in the document."""

    def __init__(self, declared: dict[str, bool], around: tuple[Usage, ...]) -> None:
        self._declared, self._around = declared, around

    def _read(self, at: Token, read: Callable[[Roles], Phrase]) -> Phrase:
        with shallow(at):
            with suppress(Unread):
                read(survey := Roles(self._declared))
            return read(Roles(self._declared, (survey.seen, *self._around)))

    def formula(self, tokens: Sequence[Token]) -> Phrase:
        return self._read(tokens[0], lambda roles: formula_of(tokens, roles))

    def value(self, tokens: list[Token], at: Token) -> Phrase:
        return self._read(at, lambda roles: parser_of([], at, roles).value(tokens))

    def said(self, saying: Saying) -> Phrase:
        """Raises `Unread`."""
        if not saying.notion:
            return self.formula(saying.tokens)
        if f"{saying.notion} X" in JOINT:
            members = (self.value(x, saying.at) for operand in saying.operands for x in items(operand, ","))
            return Phrase("notion", saying.at, saying.notion, tuple(members))
        subjects, *others = saying.operands
        rest = [self.value(operand, saying.at) for operand in others]
        found = [_notion(saying.notion, self.value(x, saying.at), rest) for x in items(subjects, ",")]
        return conditions.conjunction(found, saying.at)

    def names(self, tokens: list[Token]) -> frozenset[str]:
        """The symbols that it is about, whether it can be read or not. A subscript is none of them."""
        found: set[str] = set()
        position = 0
        while position < min(len(tokens), 200):
            parser = parser_of(tokens[position : position + 30], tokens[position], Roles({}))
            with suppress(Unread), shallow(tokens[position]):
                if starts_symbol(parser.peek()):
                    symbol = parser.symbol()
                    found |= names_in(Phrase("call", symbol.at, "", (symbol.over(),)))
            position += max(parser.position, 1)
        return frozenset(found)


def _notion(name: str, subject: Phrase, rest: list[Phrase]) -> Phrase:
    if name == "between":
        rising, falling = (
            conditions.conjunction(
                [conditions.relation("le", low, subject), conditions.relation("le", subject, high)],
                subject.at,
            )
            for low, high in (rest, rest[::-1])
        )
        counts = rest[0].kind == "number" and subject.text in "ijklmnst"
        return rising if counts else Phrase("logic", subject.at, "or", (rising, falling))
    if name in OF_FUNCTIONS:
        is_applied = subject.kind == "call" and len(subject.children) == 2
        symbol = subject.children[0] if is_applied and subject.children[1].kind == "symbol" else subject
        if symbol.kind != "symbol":
            raise Unread("this is said of no single function", subject.at)
        # A 0 fits any kind of argument, and leaves that to the function's other uses.
        subject = Phrase("call", subject.at, "", (symbol, Phrase("number", subject.at, "0")))
    return Phrase("notion", subject.at, name, (subject, *rest))


def in_base(node: Phrase, base: str, natural: Container[tuple[str, int, int]]) -> Phrase:
    """With this base for each logarithm that names none, and does not stand at a `natural` place."""
    children, at = [in_base(child, base, natural) for child in node.children], node.at
    is_bare = (node.kind, node.text, len(children)) == ("function", "log", 1)
    if is_bare and (at.file, at.line, at.column) not in natural:
        children.append(Phrase("number" if base.isdigit() else "symbol", at, base))
    return node.over(*children)
