"""TeX's tokens, each with its place in the source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from proofs_check.errors import InputError

# The first character of a token that is not TeX's own says what it is.
FAULT = "\0"  # something that cannot be read; the reason follows
ANNOTATION = "%"  # what follows `%check:`
WORDS = '"'  # upright text inside a formula

PARAGRAPH = r"\par"

_TOKEN = re.compile(
    r"""(?P<verbatim>\\begin[ ]*\{(?P<kind>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}
                     (?s:.*?)(?:\\end[ ]*\{(?P=kind)\}|\Z)
                   | \\verb\*?(?P<fence>[^a-zA-Z\s*]).{0,500}?(?P=fence)
                   | \\(?:url|href)\{[^{}\n]*\})
      | %+[ \t]*(?i:check)[ \t]*:(?P<annotation>.*)
      | (?P<comment>%.*(?:\n[ \t]*(?![ \t\n]))?)
      | (?P<space>\s+)
      | \\[a-zA-Z@]+ | \\(?s:.) | [a-zA-Z]+ | .""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """A command, a run of letters, or one other character."""

    text: str
    file: str = ""
    line: int = 0
    column: int = 0
    #: How many macros were expanded to reach it.
    depth: int = 0

    def saying(self, text: str) -> Token:
        return Token(text, self.file, self.line, self.column, self.depth)

    def fault(self, reason: str) -> Token:
        return self.saying(FAULT + reason)

    @property
    def is_command(self) -> bool:
        return self.text[0] == "\\"

    @property
    def is_letters(self) -> bool:
        return self.text.isalpha() and self.text.isascii()


class Unread(InputError):
    """A formula cannot be read without guessing."""

    def __init__(self, reason: str, at: Token) -> None:
        super().__init__(f"{reason} (line {at.line}, column {at.column})" if at.line else reason)
        self.reason = reason


@contextmanager
def shallow(at: Token) -> Iterator[None]:
    """A formula that exhausts the stack is one more that cannot be read."""
    try:
        yield
    except RecursionError:
        raise Unread("the formula is nested too deeply", at) from None


def tokenize(text: str, file: str = "", line: int = 1) -> list[Token]:
    """Comments and verbatim text are left out. A brace without a partner becomes a fault."""
    tokens: list[Token] = []
    opened: list[int] = []
    line_start = 0
    for match in _TOKEN.finditer(text):
        found, kind = match[0], match.lastgroup
        said = found
        if kind == "space":
            said = PARAGRAPH if found.count("\n") > 1 else " "
        elif kind == "annotation":
            said = ANNOTATION + match[kind].strip()
        elif found in ("\\\n", "\\\t"):
            said = "\\ "
        if kind not in ("comment", "verbatim"):
            token = Token(said, file, line, match.start() - line_start + 1)
            if found == "{":
                opened.append(len(tokens))
            elif found == "}" and opened:
                opened.pop()
            elif found == "}":
                token = token.fault("this `}` closes nothing")
            elif found == WORDS:
                token = token.saying(r"\textquotedbl")
            tokens.append(token)
        if "\n" in found:
            line += found.count("\n")
            line_start = match.start() + found.rindex("\n") + 1
    for position in opened:
        tokens[position] = tokens[position].fault("this `{` is never closed")
    return tokens


def letters_of(token: Token) -> list[Token]:
    text, file, line, column, depth = token
    return [Token(letter, file, line, column + k, depth) for k, letter in enumerate(text)]


def plain(tokens: Iterable[Token]) -> str:
    """The characters of a name or a path."""
    return "".join(token.text for token in tokens if token.text[0] not in (FAULT, ANNOTATION)).strip()


def spelled(tokens: Sequence[Token]) -> str:
    """The tokens as LaTeX on one line."""
    pieces, after_command = [], False
    for token in tokens:
        text = token.text
        if text[0] == FAULT:
            text = "{?}"
        elif text[0] == WORDS:
            text = rf"\text{{{text[1:]}}}"
        pieces.append(" " + text if after_command and text[0].isalnum() else text)
        after_command = text[0] == "\\" and text[-1].isalpha()
    return "".join(pieces).strip()


class Stream:
    """Tokens still to be read, with TeX's ways of taking an argument."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.rest = list(reversed(tokens))

    def __bool__(self) -> bool:
        return bool(self.rest)

    def push(self, tokens: Sequence[Token]) -> None:
        self.rest.extend(reversed(tokens))

    def pop(self) -> Token:
        return self.rest.pop()

    def peek(self) -> str:
        """The next text that is not a space. Nothing is consumed."""
        return next((token.text for token in reversed(self.rest) if token.text != " "), "")

    def skip_spaces(self) -> None:
        while self.rest and self.rest[-1].text == " ":
            self.rest.pop()

    def accept(self, text: str) -> bool:
        if self.peek() != text:
            return False
        self.skip_spaces()
        self.rest.pop()
        return True

    def argument(self) -> list[Token]:
        """A group without its braces, or else one character or command."""
        self.skip_spaces()
        if not self.rest or self.rest[-1].text in ("}", PARAGRAPH, ANNOTATION):
            return []
        first = self.rest.pop()
        if first.text == "{":
            return self.until("}", limit=len(self.rest)) or []
        if first.is_letters:
            first, *others = letters_of(first)
            self.push(others)
        return [first]

    def optional(self) -> list[Token] | None:
        if self.peek() != "[":
            return None
        self.skip_spaces()
        bracket = self.rest.pop()
        found = self.until("]")
        if found is None:
            self.rest.append(bracket)
        return found

    def until(self, closer: str, *, limit: int = 2_000) -> list[Token] | None:
        """What comes before `closer` outside all braces. If that never comes, nothing is consumed."""
        depth = 0
        for position in range(len(self.rest) - 1, max(len(self.rest) - limit, 0) - 1, -1):
            text = self.rest[position].text
            if text == closer and not depth:
                found = self.rest[:position:-1]
                del self.rest[position:]
                return found
            depth += (text == "{") - (text == "}")
            if depth < 0:
                break
        return None
