"""The commands that define macros, and the use of a macro."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from proofs_check.manuscript.tokens import ANNOTATION, Stream, Token, plain, tokenize


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...] = ()
    #: For each parameter, the token that ends its argument, or "" for an ordinary argument.
    parameters: tuple[str, ...] = ()
    #: The value of an optional first argument.
    default: tuple[Token, ...] | None = None
    #: What must come between the name and the first argument.
    prefix: str = ""
    #: It takes a star or a size first, as paired delimiters do.
    sized: bool = False
    #: Its body is a built-in command, whatever that name has been given to since.
    primitive: bool = False
    #: Why it cannot be used, if it cannot.
    broken: str = ""

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.parameters, [token.text for token in self.body]

    def arguments(self, stream: Stream) -> list[list[Token]] | None:
        if self.sized:
            stream.accept("*")
            stream.optional()
        if self.prefix and not stream.accept(self.prefix):
            return None
        found = []
        for position, closer in enumerate(self.parameters):
            if position == 0 and self.default is not None:
                given = stream.optional()
                found.append(list(self.default) if given is None else given)
            elif (argument := stream.until(closer) if closer else stream.argument()) is not None:
                found.append(argument)
            else:
                stream.push([token for argument in found for token in argument])
                return None
        return found

    def expansion(self, call: Token, arguments: list[list[Token]]) -> list[Token]:
        """The body stands where the call does; the arguments keep their own places."""
        _, file, line, column, depth = call
        result: list[Token] = []
        body = iter(self.body)
        for token in body:
            text = token.text
            if text == "#":
                text = next(body, token).text
                if text in "123456789" and int(text[0]) <= len(arguments):
                    result += (
                        part._replace(depth=depth + 1) if part.is_command else part
                        for part in arguments[int(text[0]) - 1]
                    )
                    continue
            result.append(Token(text, file, line, column, depth + 1))
        return result


Definitions = list[tuple[str, Macro]]


def _name(stream: Stream) -> str:
    return plain(stream.argument())


def _body(stream: Stream) -> tuple[Token, ...]:
    while stream.peek()[:1] == ANNOTATION and stream.peek() != ANNOTATION:
        stream.accept(stream.peek())
    return tuple(stream.argument())


def _with_parameters(stream: Stream) -> Macro:
    count = plain(stream.optional() or ())
    default = stream.optional()
    parameters = ("",) * (int(count) if len(count) == 1 and count in "123456789" else 0)
    return Macro(_body(stream), parameters, None if default is None else tuple(default))


def _command(stream: Stream) -> Definitions:
    stream.accept("*")
    return [(_name(stream), _with_parameters(stream))]


def _environment(stream: Stream) -> Definitions:
    stream.accept("*")
    name = _name(stream)
    return [(rf"\begin{{{name}}}", _with_parameters(stream)), (rf"\end{{{name}}}", Macro(_body(stream)))]


def _def(stream: Stream) -> Definitions:
    name = _name(stream)
    pattern = stream.until("{", limit=40)
    if pattern is None:
        return []
    body = tuple(stream.until("}", limit=len(stream.rest)) or ())
    between: list[list[str]] = [[]]
    texts = (token.text for token in pattern if token.text != " ")
    for text in texts:
        if text == "#":
            next(texts, "")
            between.append([])
        else:
            between[-1].append(text)
    if any(len(texts) > 1 for texts in between):
        return [(name, Macro(broken="has a pattern of arguments that is not supported"))]
    prefix, *closers = map("".join, between)
    return [(name, Macro(body, tuple(closers), prefix=prefix))]


def _operator(stream: Stream) -> Definitions:
    stream.accept("*")
    return [(_name(stream), Macro((Token(r"\operatorname"), Token("{"), *_body(stream), Token("}"))))]


def _delimiter(stream: Stream) -> Definitions:
    name, left, right = _name(stream), _body(stream), _body(stream)
    body = (Token(r"\left"), *left, *tokenize("#1"), Token(r"\right"), *right)
    return [(name, Macro(body, ("",), sized=True))]


def _delimiter_with_body(stream: Stream) -> Definitions:
    name, opening = _name(stream), _with_parameters(stream)
    right, inside = _body(stream), _body(stream)
    body = (Token(r"\left"), *opening.body, *inside, Token(r"\right"), *right)
    return [(name, Macro(body, opening.parameters, sized=True))]


def _document_command(stream: Stream) -> Definitions:
    name, signature, body = _name(stream), _name(stream).replace(" ", ""), _body(stream)
    if signature.strip("m"):
        return [(name, Macro(broken="has arguments other than `m`, which are not supported"))]
    return [(name, Macro(body, ("",) * len(signature)))]


DEFINERS: dict[str, Callable[[Stream], Definitions]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand"), _command),
    **dict.fromkeys((r"\DeclareRobustCommand", r"\newrobustcmd"), _command),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _environment),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **dict.fromkeys((r"\NewDocumentCommand", r"\RenewDocumentCommand"), _document_command),
    r"\DeclareDocumentCommand": _document_command,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiter,
    r"\DeclarePairedDelimiterX": _delimiter_with_body,
}
