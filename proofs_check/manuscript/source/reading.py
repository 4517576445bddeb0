"""TeX's input: the open files, the tokens that were put back, and the ways of taking an argument."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from proofs_check.manuscript.source.meanings import Uncertainty, spelling
from proofs_check.manuscript.tokens import ANNOTATION, PARAGRAPH, SKIPPED, Lexer, Token, balanced, letters_of

#: No argument reaches past a token that starts with this.
BARRIER = "\0\1"
END = BARRIER + "end"
#: A `[` that is still open after so many tokens, at the end of a paragraph, began no argument.
MAX_OPTION = 2_000


@dataclass(eq=False)
class OpenFile:
    lexer: Lexer
    #: The package or class to which it belongs, such as `macros.sty`.
    package: str = ""
    #: What is read when it has ended.
    after: list[Token] = field(default_factory=list)
    doubts_before: int = 0
    conditionals_before: int = 0
    #: Those that last until it ends.
    doubts: list[Uncertainty] = field(default_factory=list)
    #: It has a `document` environment of its own, inside that of the main file.
    is_part: bool = False


def is_barrier(token: Token) -> bool:
    return token.text.startswith(BARRIER)


def braced(at: Token, tokens: Sequence[Token]) -> list[Token]:
    return [at.saying("{"), *tokens, at.saying("}")]


class Input:
    def __init__(self) -> None:
        self.files: list[OpenFile] = []
        #: The last one is read first.
        self.pending: list[Token] = []
        self.letters = ""
        self.changed: dict[str, str] = {}
        #: How many tokens macros have added, or were read in vain.
        self.spent = 0

    def open(self, file: OpenFile) -> None:
        file.after, self.pending = self.pending, []
        self.files.append(file)

    def close(self) -> OpenFile:
        self.pending = self.files[-1].after
        return self.files.pop()

    @contextmanager
    def only(self, tokens: Sequence[Token]) -> Iterator[None]:
        pending, self.pending = self.pending, [Token(END), *reversed(tokens)]
        try:
            yield
        finally:
            self.pending = pending

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def give_back(self, tokens: Sequence[Token]) -> None:
        self.spent += len(tokens)
        self.push(tokens)

    def pop(self) -> Token:
        if self.pending:
            return self.pending.pop()
        return self.files[-1].lexer.next(self.letters, self.changed) or Token(END)

    def next(self, *, skip_blanks: bool = False) -> Token:
        """The next character or command that TeX sees. A barrier is returned, and stays."""
        annotations = []
        while (
            (token := self.pop()).text == SKIPPED
            or token.text[0] == ANNOTATION
            or (skip_blanks and token.text == " ")
        ):
            annotations += [token] if token.text[0] == ANNOTATION else []
        if is_barrier(token):
            self.push([*annotations, token])
            return token
        if len(token.text) > 1 and token.is_letters:
            self.pending.append(token._replace(text=token.text[1:], column=token.column + 1))
            token = token.saying(token.text[0])
        self.push(annotations)
        return token

    def put_back(self, token: Token) -> None:
        if not is_barrier(token):
            self.pending.append(token)

    def peek(self) -> Token:
        """The next token that is no blank. Nothing is consumed."""
        passed = [self.pop()]
        while passed[-1].text[0] in (" ", ANNOTATION):
            passed.append(self.pop())
        self.push(passed)
        return passed[-1]

    def is_at_annotation(self) -> bool:
        """To look beyond one would move it out of its branch or environment."""
        while (token := self.pop()).text == SKIPPED:
            pass
        self.pending.append(token)
        return token.text[0] == ANNOTATION

    def accept(self, text: str) -> bool:
        following = self.peek()
        if (following.text[0] if following.is_letters else following.text) != text:
            return False
        self.next(skip_blanks=True)
        return True

    def argument(self) -> list[Token] | None:
        """A group without its braces, or else one character or command."""
        first = self.peek()
        if first.text == "}" or is_barrier(first):
            return None
        if self.next(skip_blanks=True).text != "{":
            return [first.saying(first.text[0]) if first.is_letters else first]
        return self.rest_of_group(first)

    def rest_of_group(self, brace: Token) -> list[Token] | None:
        found, depth = [brace], 1
        while not is_barrier(token := self.pop()):
            depth += (token.text == "{") - (token.text == "}")
            if not depth:
                return found[1:]
            found.append(token)
        self.give_back([*balanced(found), token])
        return None

    def required(self) -> list[Token]:
        return self.argument() or []

    def optional(self, opener: str = "[", closer: str = "]", *, nests: bool = False) -> list[Token] | None:
        bracket, depth = self.peek(), 1
        if not self.accept(opener):
            return None

        def is_closed(found: list[Token]) -> int:
            nonlocal depth
            depth += -1 if found[-1].text == closer else nests and found[-1].text == opener
            return -1 if found[-1].text == PARAGRAPH and not nests and len(found) > MAX_OPTION else not depth

        found = self._until(is_closed)
        if found is None:
            self.pending.append(bracket)
        return found

    def delimited(self, closer: tuple[str, ...]) -> list[Token] | None:
        def is_closed(found: list[Token]) -> int:
            if found[-1].text != closer[-1]:
                return 0
            lengths = range(len(closer), 2 * len(closer) + 1)
            return next((length for length in lengths if spelling(found[-length:]) == closer), 0)

        return self._until(is_closed, by_letter=any(map(str.isalpha, closer)))

    def environment_body(self, name: str, *, nests: bool = True) -> list[Token] | None:
        """All before the `\\end` of this environment, which stays to be read."""
        found, depth = [], 1
        while not is_barrier(token := self.pop()):
            found.append(token)
            if token.text in (r"\end", r"\begin") and self.peek().text == "{":
                written = self.argument()
                edge = [token, *(braced(token, written) if written is not None else ())]
                if "".join(spelling(written or ())) == name:
                    depth += -1 if token.text == r"\end" else nests
                if not depth:
                    self.push(edge)
                    return found[:-1]
                found += edge[1:]
        self.give_back([*found, token])
        return None

    def _until(
        self, is_closed: Callable[[list[Token]], int], *, by_letter: bool = False
    ) -> list[Token] | None:
        """What comes, outside braces, before a closer whose length `is_closed` returns; -1 gives up."""
        found: list[Token] = []
        depth = 0
        while not is_barrier(token := self.pop()) and (depth or token.text != "}"):
            if by_letter and not depth and len(token.text) > 1 and token.is_letters:
                self.push(letters_of(token))
                continue
            found.append(token)
            if not depth and (length := is_closed(found)):
                if length > 0:
                    return without_outer_braces(found[:-length])
                token = found.pop()
                break
            depth += (token.text == "{") - (token.text == "}")
        self.give_back([*found, token])
        return None


def without_outer_braces(tokens: list[Token]) -> list[Token]:
    seen = tokens[1:] if tokens and tokens[0].text == SKIPPED else tokens
    depth = 0
    for position, token in enumerate(seen, 1):
        depth += (token.text == "{") - (token.text == "}")
        if not depth:
            return seen[1:-1] if 1 < position == len(seen) else tokens
    return tokens
