"""TeX's tokens, each with its place in the source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from string import ascii_letters
from typing import NamedTuple

from proofs_check.errors import InputError
from proofs_check.manuscript.comments import annotation_in, runs_on

# The first character of a token that is not TeX's own says what it is.
FAULT = "\0"  # something that cannot be read; the reason follows
AMBIGUITY = FAULT + "\2"  # something that can be read in two ways
ANNOTATION = "%"  # what follows `%check:`
WORDS = '"'  # upright text inside a formula

PARAGRAPH = r"\par"
#: A blank after a command. TeX does not see it, but it parts the words of the prose.
SKIPPED = "  "

_ORDINARY = re.compile(r"[-\w ,.;:!?()\[\]+*/^'|]+(?<! )", re.ASCII)
_PIECE = re.compile(r" +|([a-zA-Z]+|.)")
_BLANK_LINE_REST = re.compile(r"\n[ \t]*(?![ \t\n])")
_FURTHER_ANNOTATION = re.compile(r"(?i)(?<=[^%\\])(?=%\s*check\s*:)")


class Token(NamedTuple):
    """A command, a run of letters, or one other character."""

    text: str
    file: str = ""
    line: int = 0
    column: int = 0
    #: How many macros were expanded to reach it.
    depth: int = 0
    #: Why it is not certain that it is printed, or that the annotation is meant.
    doubt: str = ""
    #: How many changes of meaning came before it was printed.
    moment: int = 0

    def saying(self, text: str) -> Token:
        return Token(text, *self[1:])

    def fault(self, reason: str) -> Token:
        return self.saying(FAULT + reason)

    def ambiguity(self, reason: str) -> Token:
        return self.saying(AMBIGUITY + reason)

    @property
    def error(self) -> Unread:
        """Of a fault."""
        return (Ambiguous if self.text.startswith(AMBIGUITY) else Unread)(self.text.lstrip(AMBIGUITY), self)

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


class Ambiguous(Unread):
    """Print allows two readings, and the author can settle which."""


@contextmanager
def shallow(at: Token) -> Iterator[None]:
    """A formula that exhausts the stack is one more that cannot be read."""
    try:
        yield
    except RecursionError:
        raise Unread("the formula is nested too deeply", at) from None


@cache
def _pattern(letters: str) -> re.Pattern[str]:
    return re.compile(rf"%.*|\s+|\\[a-zA-Z{re.escape(letters)}]+|\\(?s:.)|[a-zA-Z]+|.")


class Lexer:
    """Cuts a text into tokens one at a time, since commands can change how the rest is cut."""

    def __init__(self, text: str, file: str = "", line: int = 1) -> None:
        self.text, self.file, self.line = text, file, line
        self.position = self._line_start = 0
        self._skips_blanks = False

    def next(self, letters: str = "", changed: Mapping[str, str] | None = None) -> Token | None:
        """`letters` may stand in a command's name. A `changed` character acts as another, or as none."""
        while match := _pattern(letters).match(self.text, self.position):
            found, line, column = match[0], self.line, self.position - self._line_start + 1
            said, doubt = found, ""
            if changed and found[0] in changed:
                found, said = found[0], changed[found[0]]
            elif found[0].isspace():
                said = PARAGRAPH if found.count("\n") > 1 else SKIPPED if self._skips_blanks else " "
            elif found[0] == "%":
                first = _FURTHER_ANNOTATION.split(found)[0]
                if annotation := annotation_in(first):
                    found, said = first, ANNOTATION + annotation[0]
                    doubt = annotation[1] or runs_on(self.text, self.position + len(first))
                else:
                    self._skip_comment()
                    continue
            elif found in ("\\\n", "\\\t"):
                said = "\\ "
            elif found == WORDS:
                said = r"\textquotedbl"
            if said == "%" != found[0]:
                self._skip_comment()
                continue
            self.advance(self.position + len(found))
            self._skips_blanks = found[0] == "%" or (
                found[0] == "\\" and found[-1] in ascii_letters + letters
            )
            if said:
                return Token(said, self.file, line, column, 0, doubt)
        return None

    def ordinary(self) -> list[Token]:
        """The words, digits and punctuation that come next in this line. Taking them at once is faster."""
        run = None if self._skips_blanks else _ORDINARY.match(self.text, self.position)
        if not run:
            return []
        file, line, start = self.file, self.line, self._line_start - 1
        pieces = _PIECE.finditer(self.text, self.position, run.end())
        self.position = run.end()
        return [Token(piece[1] or " ", file, line, piece.start() - start) for piece in pieces]

    def advance(self, position: int) -> None:
        if lines := self.text.count("\n", self.position, position):
            self.line += lines
            self._line_start = self.text.rindex("\n", 0, position) + 1
        self.position, self._skips_blanks = position, False

    @property
    def end_of_line(self) -> int:
        end = self.text.find("\n", self.position)
        return len(self.text) if end < 0 else end

    def _skip_comment(self) -> None:
        end, skips_blanks = self.end_of_line, self._skips_blanks
        rest = _BLANK_LINE_REST.match(self.text, end)
        self.advance(rest.end() if rest else end)
        self._skips_blanks = skips_blanks


def tokenize(text: str, file: str = "", line: int = 1) -> list[Token]:
    """Comments are left out."""
    tokens = iter(Lexer(text, file, line).next, None)
    return [token.saying(" ") if token.text == SKIPPED else token for token in tokens]


def balanced(tokens: list[Token]) -> list[Token]:
    """A brace without a partner becomes a fault."""
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.text == "{":
            opened.append(position)
        elif token.text == "}" and opened:
            opened.pop()
        elif token.text == "}":
            tokens[position] = token.fault("this `}` closes nothing")
    for position in opened:
        tokens[position] = tokens[position].fault("this `{` is never closed")
    return tokens


def letters_of(token: Token) -> list[Token]:
    text, file, line, column, *_ = token
    return [Token(letter, file, line, column + k, *token[4:]) for k, letter in enumerate(text)]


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
        if not self.rest or self.rest[-1].text in ("}", PARAGRAPH):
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
