"""A term that cannot be read, but is written again nearby, stands as an unknown.

Its name comes from its text, so it must be a whole term, and one that has the same value wherever it stands.
It is a function of all the symbols in it, which keeps its dependence on indices and on chance.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256

from proofs_check.manuscript.formula import symbols
from proofs_check.manuscript.formula.scripts import SymbolParser
from proofs_check.manuscript.formula.syntax import UNREAD_TERM, Phrase, outline_of, split, summands, with_mid
from proofs_check.manuscript.formula.usage import Noun, bare_text
from proofs_check.manuscript.formula.vocabulary import (
    BIG_OPERATORS,
    FUNCTIONS,
    GREEK,
    OPERANDS,
    OPERATORS,
    RATES,
    closes,
    commands,
    opens,
)
from proofs_check.manuscript.tokens import FAULT, WORDS, Token, Unread, spelled

#: The signs that bind more tightly than a plus does, and so may stand outside all brackets.
_TIGHT = OPERANDS - commands("pm mp oplus cup cap setminus land lor mid dots infty") | commands(
    "| bullet top overrightarrow diffp diff pdv dv iint oint"
)
#: Each of these stands for another value each time.
_VAGUE = re.compile(
    r"\\pm|\\mp|\\dots ?[)\]]|"
    r"(?<![a-z])(?:[Oo]|\\Omega|\\Theta)\}*(?:[_^]\S{1,4})? ?\{?[(\[]|const|poly|terms?\b"
)
#: These reach no further than their indices do.
_WITH_INDICES = commands("sum prod min max sup inf")
_MODULUS = re.compile(r"(?:(?:\\?\||\\l[vV]ert)[^|]+(?:\\?\||\\r[vV]ert)(?:[_^]\w)*)+")
_DIFFERENTIAL = re.compile(r"(?:d|\\dif) ?\\?\w+$")


def with_unknowns(parser: SymbolParser, tokens: Sequence[Token]) -> list[Token] | None:
    """With one token for each such term, which `parser.unknowns` explains. None if that is not enough."""
    pieces, found, mended = summands(tokens), list[Token](), False
    while pieces:
        count = _reach(pieces[:200])
        for position in range(1, min(len(pieces), 200)):
            count = max(count, position + _reach(pieces[position:200])) if position < count else count
        term, pieces = [token for piece in pieces[:count] for token in piece], pieces[count:]
        sign = term[:1] if term[0].text == "+" or (term[0].text == "-" and count == 1) else []
        body = term[len(sign) :]
        error = None if spelled(body) == r"\dots" else _error_in(parser, body)
        if error:
            factors, body = _coefficient(parser, body) if count == 1 else ([], body)
            if not (_is_definite(body) and (parser.roles.is_repeated(body) or _is_set_builder(body))):
                return None
            if _may_be_complex(parser, body):
                return None
            mark = body[0].saying(_name_of(spelled(body)))
            parser.unknowns[mark], mended = _unknown(parser, mark, body, error), True
            term = [*(sign or [mark.saying("+")] * bool(found)), *factors, mark]
        found += term
    return found if mended else None


def _may_be_complex(parser: SymbolParser, term: list[Token]) -> bool:
    """An unknown is real, as a modulus is."""
    names = (it.text.lstrip("\\") + script for it in term for script in ("", "_", "_bf"))
    is_complex = any(parser.roles.is_called(it, Noun.COMPLEX) for it in names)
    return is_complex and not _MODULUS.fullmatch(bare_text(term))


def _is_set_builder(term: list[Token]) -> bool:
    """It may stand once, since a set is mostly defined, and then used by its name."""
    is_braced = term[0].text == r"\{" and [k for k, _ in _outermost(term)] == [0, len(term) - 1]
    return is_braced and len(split(with_mid(term[1:-1]), ":", r"\mid")) > 1


def _name_of(text: str) -> str:
    letters = re.sub("[^A-Za-z]", "", re.sub(r"\\(math\w+|text)", "", text))[:12]
    return f"{UNREAD_TERM}{letters}{sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def _error_in(parser: SymbolParser, tokens: list[Token]) -> Unread | None:
    try:
        parser.as_written(tokens)
    except Unread as error:
        return error
    return None


def _outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Those outside all brackets and scripts."""
    depth = 0
    for position, token in enumerate(tokens):
        depth -= closes(token.text) and depth > 0
        if not depth and not (position and tokens[position - 1].text in ("^", "_")):
            yield position, token
        depth += opens(token.text)


def _reach(pieces: list[list[Token]]) -> int:
    """How many of these summands an operator in the first may reach over."""
    first, count = pieces[0], 1
    for position, token in _outermost(first):
        is_open = token.text == r"\int" and not _DIFFERENTIAL.search(spelled(first))
        if is_open or token.text in BIG_OPERATORS:
            rest = first[position + 1 :] if token.text in _WITH_INDICES else []
            end = next((k for k, it in _outermost(rest) if it.text not in ("^", "_", "}")), len(rest))
            letters = {it.text for it in rest[:end] if it.text.isalpha() or it.text in GREEK}
            sharing = (k for k, it in enumerate(pieces, 1) if not letters or letters & {t.text for t in it})
            count = max([count, *sharing])
    return count


def _coefficient(parser: SymbolParser, term: list[Token]) -> tuple[list[Token], list[Token]]:
    """The plain numbers that lead it, and the rest."""
    reader, end = parser.inner(term), 0
    with suppress(Unread):
        while True:
            node = reader.factor()
            is_plain = node.kind in ("number", "div") or node.text in ("sqrt", *RATES)
            reader.accept(r"\cdot")
            is_open = reader.peek() in ("", *OPERATORS) or (node.kind, reader.peek()) == ("number", r"\frac")
            if not is_plain or is_open or (node.kind == "symbol" and opens(reader.peek())):
                break
            end, term = reader.position, list(reader.tokens)
    return term[:end], term[end:]


def _is_definite(term: list[Token]) -> bool:
    texts = [token.text for token in term]
    if not term or texts[0] in ("+", "/", "*") or (texts[-1] in OPERATORS and texts[-2:-1] != ["^"]):
        return False
    if texts[-1] in FUNCTIONS and texts[-2:-1] != ["_"]:
        return False
    if any(text[0] == FAULT or (text[0] == WORDS and len(text.split()) > 2) for text in texts):
        return False
    if any(symbols.is_prose(token) for _, token in _outermost(term)):
        return False
    signs = (token.text for _, token in _outermost(term))
    are_tight = all(
        text in _TIGHT or opens(text) or closes(text) or text.isalnum() or text in "^_'!|" or text[0] == WORDS
        for text in signs
    )
    brackets = [text for text in texts if text != r"\rvert" and text != r"\lvert"]
    is_closed = sum(map(opens, brackets)) == sum(map(closes, brackets))
    return are_tight and is_closed and not _VAGUE.search(spelled(term))


def _unknown(parser: SymbolParser, mark: Token, term: list[Token], error: Unread) -> Phrase:
    """A `mention` is a function or a family. It is an argument only where something binds it."""
    found: dict[str, Phrase] = {}
    for position, token in enumerate(term):
        if not symbols.starts_symbol(token.text) or token.text[0] == WORDS:
            continue
        reader = parser.inner(term[position : position + 60])
        with suppress(Unread):
            letter = symbols.letter(token)
            found.setdefault("?" + letter.text, Phrase("mention", token, "", (letter,)))
        with suppress(Unread):
            symbol = reader.symbol()
            found.setdefault("?" + symbol.text, Phrase("mention", token, "", (symbol.over(),)))
            is_called = reader.peek() in ("(", "[") and parser.roles.is_function(symbols.usage_name(symbol))
            if not is_called and symbol.text not in ("e", "pi"):
                found.setdefault(outline_of(symbol), symbol)
    taken = f"{mark.text} stands for `{spelled(term)}`, which was not read: {error.reason}"
    return Phrase("verbatim", mark, mark.text, tuple(found.values()), taken)
