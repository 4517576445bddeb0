"""The grammar of named events, and of the laws in which brackets matter: `U[0, 1]`, `Unif\\{0, 1\\}`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.manuscript.formula.parser import Parser
from proofs_check.manuscript.formula.syntax import Cursor, Phrase, as_set, split, unbraced
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Token, spelled

_UNIFORM = re.compile(r"(?:\\(?:math\w+?|text|operatorname))?\W?(?:U|[Uu]nif|[Uu]niform)")
_EVENT = re.compile(r"(?:(?:\\math(?:cal|scr|sf))?[ABEG]|\\Omega)(?:_[\w,]+)?")
_OPENERS = ("(", "[", r"\{")


def law(parser: Parser, tokens: Sequence[Token]) -> Phrase:
    """What follows `\\sim`."""
    name, parameters = _uniform(list(tokens)) or _chi_squared(list(tokens)) or ("", [])
    if not name:
        return as_set(parser.value(list(tokens)))
    return Phrase("opaque", tokens[0], name, tuple(map(parser.value, parameters)))


def event_in(name: Sequence[Token], value: Sequence[Token]) -> list[Token]:
    """The condition of `E = \\{X > t\\}`. Not so that of a set of points, as in `\\{x : x > 0\\}`."""
    if not (value[0].text == r"\{" and _is_enclosed(list(value)) and _EVENT.fullmatch(_bare(name))):
        return []
    said = list(value[1:-1])
    is_quantified = bool(said) and said[0].text in (r"\forall", r"\exists")
    is_plain = len(split(said, ":", r"\mid", r"\colon")) == 1 and _bare(said).count("|") % 2 == 0
    is_plain &= not any(it.text in (r"\forall", r"\exists", r"\dots") for it in said)
    return said if is_quantified or (is_plain and len(split(said, *RELATIONS)) > 1) else []


def _bare(tokens: Sequence[Token]) -> str:
    return re.sub(r"[{} ]", "", spelled(tokens))


def _is_enclosed(tokens: list[Token]) -> bool:
    return tokens[0].text in _OPENERS and Cursor(tokens, tokens[0]).closing() == len(tokens) - 1


def _uniform(tokens: list[Token]) -> tuple[str, list[list[Token]]] | None:
    start = next((k for k, it in enumerate(tokens) if it.text in _OPENERS), 0)
    if not (_UNIFORM.fullmatch(_bare(tokens[:start])) and _is_enclosed(rest := tokens[start:])):
        return None
    rest = rest[1:-1] if len(rest) > 2 and rest[0].text == "(" and _is_enclosed(rest[1:-1]) else rest
    at, parts = rest[0], split(rest[1:-1], ",")
    texts = list(map(_bare, parts))
    if not all(parts) or len(split(rest[1:-1], ":", r"\mid", *RELATIONS)) > 1:
        return None
    if at.text != r"\{":
        is_count = at.text == "[" and len(parts) == 1
        return (
            ("Uniform_integer", [[at.saying("1")], *parts])
            if is_count
            else ("Uniform", parts)
            if len(parts) == 2
            else None
        )
    if texts[-2:-1] == [r"\dots"]:
        is_by_one = len(texts) == 3 or texts[:-2] in (["0", "1"], ["1", "2"])
        return ("Uniform_integer", [parts[0], parts[-1]]) if is_by_one else None
    if texts == [r"\pm1"]:
        parts = [[at.saying("-"), at.saying("1")], [at.saying("1")]]
    return ("Uniform_pair", parts) if len(parts) == 2 and r"\dots" not in texts else None


def _chi_squared(tokens: list[Token]) -> tuple[str, list[list[Token]]] | None:
    name, *scripts = split(tokens, "^", "_")
    signs = [it.text for it in tokens if it.text in ("^", "_")]
    if _bare(name) != r"\chi" or sorted(signs) != ["^", "_"]:
        return None
    power, degrees = scripts[:: 1 if signs[0] == "^" else -1]
    is_whole = len(degrees) == 1 or len(unbraced(degrees)) < len(degrees)
    return ("Chi_squared", [unbraced(degrees)]) if _bare(power) == "2" and is_whole else None
