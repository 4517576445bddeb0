"""The use of a macro: taking its arguments, and putting them in its body."""

from __future__ import annotations

from proofs_check.manuscript.source.meanings import Macro, Slot
from proofs_check.manuscript.source.reading import Input, braced
from proofs_check.manuscript.tokens import Token


def arguments(macro: Macro, source: Input, environment: str) -> list[list[Token]] | None:
    """None if the text does not fit the macro. What was taken is then given back."""
    for text in macro.prefix:
        if text != " " and not source.accept(text):
            return None
    found: list[list[Token]] = []
    for parameter in macro.parameters:
        argument = _argument(parameter, source, environment)
        if argument is None:
            source.give_back([token for taken in found if taken for token in braced(taken[0], taken)])
            return None
        found.append(argument)
    return found


def _argument(parameter: Slot, source: Input, environment: str) -> list[Token] | None:
    at = source.peek() if parameter.kind != "delimited" else Token(" ")
    match parameter.kind:
        case "plain":
            return source.argument()
        case "body":
            return source.environment_body(environment)
        case "flag":
            return [at.saying(r"\BooleanTrue" if source.accept(parameter.opener) else r"\BooleanFalse")]
        case "delimited":
            found = source.delimited(parameter.closer)
            if found is not None and parameter.closer[-1] == "{":
                source.push([at.saying("{")])
            return found
    if parameter.opener == "{":
        given = source.argument() if at.text == "{" else None
    else:
        given = source.optional(parameter.opener, parameter.closer[0], nests=parameter.nests)
    # A default has no place of its own.
    return [token._replace(line=0) for token in parameter.default] if given is None else given


def expansion(macro: Macro, call: Token, given: list[list[Token]]) -> list[Token]:
    """The body stands where the call does; the arguments keep their own places."""
    _, file, line, column, depth, doubt, _ = call
    result: list[Token] = []
    body = iter(macro.body)
    for token in body:
        text = token.text
        if text == "#":
            text = next(body, token).text
            if text in "123456789" and int(text[0]) <= len(given):
                for part in given[int(text[0]) - 1]:
                    part = part if part.line else call.saying(part.text)
                    result.append(part._replace(depth=depth + 1) if part.is_command else part)
                continue
        result.append(Token(text, file, line, column, depth + 1, token.doubt or doubt))
    return result
