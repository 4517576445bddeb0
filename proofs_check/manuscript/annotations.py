"""The language of `%check:` comments and side files."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

from proofs_check.manuscript.comments import KEYWORDS, close_keyword
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.names import declared_name, is_family
from proofs_check.manuscript.formula.references import DIMENSION
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, split
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.tokens import Token, Unread, spelled
from proofs_check.terms.build import number, var
from proofs_check.terms.tree import INTEGER, REAL, Sort, Term

_SIZES = re.compile(
    r"\\mathbb(?:\{R\}| R)\^\{?([A-Za-z]|[1-9]\d{0,3})(?:\\times ?([A-Za-z]|[1-9]\d{0,3}))?\}?"
)
_PLAIN = {"real": REAL, "sequence": REAL, "integer": INTEGER, "random": Sort("real", law="random")}


@dataclass(frozen=True, eq=False)
class Declaration:
    #: That of a family ends in `_`.
    name: str
    variable: Term
    #: The letters in a family's subscripts.
    indices: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Let:
    name: str
    head: Phrase
    body: list[Token]


@dataclass(frozen=True, eq=False)
class AssumedFormula:
    tokens: list[Token]


@dataclass(frozen=True, eq=False)
class Doubt:
    """Something in force that could not be used. It concerns these names, or all if none is listed."""

    reason: str
    names: frozenset[str] = frozenset()
    #: The names to which it may give another meaning than the one in force.
    redefined: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Strike:
    """A premise that the text seems to give, and does not."""

    spellings: tuple[str, ...]


Fact = Declaration | Let | AssumedFormula | Strike | Doubt


def keyword_of(text: str, at: Token) -> tuple[str, str]:
    if at.doubt:
        raise Unread(f"this annotation was not used: {at.doubt}", at)
    keyword, rest = re.split(r"(?<![A-Za-z])(?=[^A-Za-z])|(?=[^A-Za-z])|$", text, maxsplit=1)
    keyword = keyword.lower()
    if keyword not in KEYWORDS:
        close = get_close_matches(keyword, KEYWORDS, n=1)
        advice = f"did you mean `{close[0]}`?" if close else f"the keywords are {', '.join(KEYWORDS)}"
        raise Unread(f"`{keyword or text}` does not start an annotation; {advice}", at)
    if not rest.strip():
        raise Unread(f"nothing follows `{keyword}`", at)
    return keyword, rest.strip()


def doubt_of(text: str, in_force: list[Fact]) -> Doubt:
    """For an annotation that could not be used. A hypothesis that is left out proves nothing false."""
    first, _, rest = text.strip().partition(" ")
    only_adds = close_keyword(first) in ("assume", "using", "trust")
    heads = "" if only_adds else re.sub(r"=[^;,]*", "", rest)
    words = {word.lstrip("\\") for word in re.findall(r"\\[A-Za-z]+|[A-Za-z]", heads)}
    names = {fact.name.rstrip("_") for fact in in_force if isinstance(fact, Declaration | Let)}
    redefined = frozenset(name for name in names if name.partition("_")[0] in words)
    return Doubt(f"the annotation `{text}` could not be read", redefined=redefined)


def facts_of(keyword: str, tokens: list[Token], at: Token) -> list[Fact]:
    parts = [part[:-1] if part[-1].text in ".," else part for part in split(tokens, ";") if part]
    parts = [part for part in parts if part]
    if keyword == "assume":
        return [AssumedFormula(part) for part in parts]
    if keyword == "let":
        return [_let(definition, at) for part in parts for definition in split(part, ",")]
    return [fact for part in parts for fact in _declarations(keyword, part, at)]


def reconciled(fact: Fact, in_force: list[Fact], adjacent: list[Fact]) -> list[Fact]:
    """What a declaration adds to those in force. No display parts it from the `adjacent` ones."""
    if not isinstance(fact, Declaration):
        return [fact]
    old = next(
        (f for f in reversed(in_force) if isinstance(f, Declaration | Let) and f.name == fact.name), None
    )
    if isinstance(old, Let):
        return [] if old in adjacent else [fact]
    if old is None or not (fact.variable.random or (old.variable.random and old in adjacent)):
        return [fact]
    # `random` says nothing of the shape.
    typed = old.variable if fact.variable.random else fact.variable
    value = typed.sort.result if typed.sort.result else typed.sort
    if value.kind == "integer":
        reason = f"that the random `{typed.name}` is an integer is not used"
        return [fact if fact.variable.random else old, Doubt(reason, frozenset({typed.name}))]
    return [replace(fact, variable=var(typed.name, replace(typed.sort, law="random")))]


def _head(tokens: list[Token], at: Token) -> Phrase:
    parser = parser_of(tokens, at, Roles({}))
    symbol = parser.symbol()
    if parser.peek() == "^":
        # No power can be declared, so this superscript counts iterates.
        parser = parser_of(tokens, at, Roles({}, (Usage(iterated={name_of(symbol)}),)))
        symbol = parser.symbol()
    if parser.peek() == "(":
        symbol = Phrase("call", symbol.at, "", (symbol, *parser.values(parser.enclosed())))
    if parser.peek():
        raise Unread(f"`{spelled(tokens)}` is not one symbol; put commas between symbols", at)
    return symbol


def _let(tokens: list[Token], at: Token) -> Let:
    sides = split(tokens, "=", ":=")
    if len(sides) != 2:
        raise Unread(r"write a definition as `let \beta = ...` or `let f(x) = ...`", at)
    head = _head(sides[0], at)
    symbol, *arguments = head.children if head.kind == "call" else (head,)
    parameters = [*(part for part in symbol.children if part.kind != "label" and is_family(head)), *arguments]
    if not all(part.is_lone for part in parameters) or len({part.text for part in parameters}) < len(
        parameters
    ):
        raise Unread("the parameters of a definition are distinct letters; for a recursion use `assume`", at)
    return Let(declared_name(head), head, sides[1])


def _declarations(keyword: str, tokens: list[Token], at: Token) -> list[Fact]:
    listed, *space = split(tokens, r"\in")
    shape = (DIMENSION,) * {"vector": 1, "matrix": 2}.get(keyword, 0)
    if space:
        sizes = _SIZES.fullmatch(spelled(space[0]))
        given = [size for size in sizes.groups() if size] if sizes else []
        if len(space) > 1 or not given or len(given) != len(shape):
            raise Unread(r"a size is given as in `vector w \in \mathbb{R}^d`; for a range use `assume`", at)
        shape = tuple(number(int(size)) if size.isdigit() else var(size, INTEGER) for size in given)
    facts: list[Fact] = [Declaration(s.name, s) for s in shape if s.op == "var" and s is not DIMENSION]
    value = (
        Sort("function", result=REAL) if keyword == "function" else _PLAIN.get(keyword, Sort(keyword, shape))
    )
    for part in split(listed, ","):
        head = _head(part, at)
        symbol = head.children[0] if head.kind == "call" else head
        name, sort = declared_name(head), value
        scripts = [node for node in symbol.children if node.kind != "label"] if is_family(head) else []
        for _ in range(len(scripts) or keyword == "sequence"):
            sort = Sort("sequence", result=REAL if sort == _PLAIN["random"] else sort, law=value.law)
        letters = tuple(node.text for script in scripts for node in script.walk() if node.kind == "symbol")
        name = name.removesuffix("_")
        facts.append(Declaration(name + "_" * (sort.kind == "sequence"), var(name, sort), letters))
    return facts
