"""The formula that a template of `properties` stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.manuscript.discourse.mentions import Mention, is_indexed, links_of, subject_of
from proofs_check.manuscript.formula.syntax import split
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Token, spelled, tokenize

_DUMMIES = ("u", "v", "z", "y", "w", "q", "r", "p")
_POINTS, _SMALL = {*"uvwxyz", r"\theta"}, re.compile(r"(?:\\\w+ ?\{?)?\\?[a-z]+\}?(?:\^.+)?")
_AN_ORDER = re.compile(r"(?:\\\w+ ?)?\{?(?:[Oo]|\\Theta|\\Omega)\}?(?:\\left)?\(")


def notion_as_written(notion: str, operands: Sequence[list[Token]]) -> str:
    """ "The minimum" of f is a value if it is written $f^*$, and a point if $x^*$. Else it is not read."""
    if notion not in ("minimum", "bottom", "bounds"):
        return notion
    function, other = operands
    is_value = spelled(other).startswith(re.split(r"[(_]", spelled(function))[0])
    is_marked = bool(re.search(r"\*|star|opt", spelled(other))) or function[0].text in ("f", "F")
    if is_value and (notion == "minimum" or is_marked):
        return "floor" if notion == "bounds" else "infimum"
    is_point = notion == "bottom" and other[0].text in _POINTS and function[0].text not in _POINTS
    return "minimum" * (notion == "minimum" or (is_point and is_marked))


def filled(template: str, mentions: Sequence[Mention], at: Token) -> list[Token] | None:
    """None if it does not fit these. Besides X, A and B, a template may have further letters.

    `U` and `V` are bound, `Y` is the member after X, and `W` is all of the last formula.
    `M` is the length of the list among them, and `J` its j-th member. `T` is X and `S` is A, if that is one
    thing; `K` is A, if no point occurs in it, and `G` if it is a norm; `L` is X, if it looks like a vector.
    `P` is the value that the equation X gives, and `Q` the one that B gives the same symbol.
    """
    if len(each := split(subject_of(mentions[0].tokens), ",")) > 1 and template[:2] != "X ":
        said = [filled(template, [Mention(it), *mentions[1:]], at) for it in each]
        return [token for it in said for token in [at.saying(","), *(it or ())]][1:] if all(said) else None
    values = dict(zip("XABCD", (subject_of(it.tokens) for it in mentions), strict=False))
    taken = {token.text for it in mentions for token in it.tokens}
    values |= zip("UV", ([at.saying(letter)] for letter in _DUMMIES if letter not in taken), strict=False)
    subject, last = mentions[0], mentions[-1]
    if is_indexed(values["X"]) and len(script := split(values["X"], "_")[1]) == 1 and not subject.span:
        values["Y"] = [*values["X"][:-1], at.saying("{"), *script, *map(at.saying, "+1}")]
    for mention in mentions:
        if len(ends := split([*links_of(mention)][-1].span, r"\le")) == 3 and spelled(ends[0]) == "1":
            values["M"], values["J"] = ends[2], [*split(mention.tokens, "_")[0], *map(at.saying, "_j")]
    x, a = values["X"], values.get("A", [])
    values["A"] = a = [] if _AN_ORDER.match(spelled(a)) else a
    values["T"], values["S"] = x * (not subject.span), a * (not last.span and is_indexed(a) <= is_indexed(x))
    values["K"] = a * _POINTS.isdisjoint(it.text for it in a)
    values["G"] = a * bool(re.match(r"\\?\||\\lVert", spelled(a)))
    values["L"], values["W"] = x * bool(_SMALL.fullmatch(spelled(x))), last.tokens
    for letter, mention in zip("PQ", mentions[::2], strict=False):
        *left, right = split(mention.tokens, *RELATIONS)
        is_own = len(split(mention.tokens, "=")) == 2 and [*map(spelled, left)] == [spelled(values["X"])]
        if is_own or (letter == "Q" and not left):
            values[letter] = right
    if not all(values.get(it) for it in re.findall(r"\b[XAUVYMPQJSKTLG](?![A-Za-z])", template)):
        return None
    written = (token._replace(column=at.column) for token in tidy(tokenize(template, at.file, at.line)))
    return [new for token in written for new in values.get(token.text, [token])]
