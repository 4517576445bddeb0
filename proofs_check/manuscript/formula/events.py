"""The grammar of events: `A^c`, `A \\cup \\{X > t\\}`, `\\bigcap_{i=1}^n E_i`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs_check.manuscript.formula import binders
from proofs_check.manuscript.formula.conditions import condition, conjunction
from proofs_check.manuscript.formula.parser import Parser
from proofs_check.manuscript.formula.syntax import Cursor, Phrase, joined, split
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.tokens import Ambiguous, Token, Unread, spelled

_NAME = re.compile(r"[A-Z]|\\(?:math(?:cal|scr)|Omega|bar|overline|bigc[au]p|neg|lnot)")
_PLAIN = re.compile(r"(?:[ABCE]|\\mathcalE)(?:_[ij\d])?(?:\^[cC])?")
_COMPLEMENT = re.compile(r"(?:\\(?:math(?:sf|rm)|text))?[cC]|\\complement")
_JOINS = ((r"\cup", r"\lor"), (r"\cap", r"\land", ","), (r"\setminus",))
_QUANTIFIERS = {r"\bigcup": "exists", r"\bigcap": "forall"}


def names_events(tokens: Sequence[Token]) -> bool:
    """Not so the argument of a density, as in `P(x, y)`."""
    first = next((token.text for token in tokens if token.text not in ("(", "{")), "")
    return first == r"\{" or bool(_NAME.fullmatch(first))


def is_plainly_an_event(tokens: Sequence[Token]) -> bool:
    """After a bar, other letters may be variables or σ-algebras."""
    return (
        bool(_PLAIN.fullmatch(re.sub(r"[{} ]", "", spelled(tokens))))
        or len(split(tokens, r"\cap", r"\cup")) > 1
    )


def event(parser: Parser, tokens: Sequence[Token]) -> Phrase:
    tokens = list(tokens)
    if not tokens or len(split(tokens, *RELATIONS)) > 1 or tokens[0].text in (r"\exists", r"\forall"):
        return condition(parser, tokens)
    at = tokens[0]
    if at.text in _QUANTIFIERS:
        return _of_many(parser, tokens)
    joins = [signs for signs in _JOINS if len(split(tokens, *signs)) > 1]
    if len(joins) > 1:
        raise Ambiguous("it is ambiguous which of these operations on events comes first", at)
    if joins:
        first, *others = (event(parser, part) for part in split(tokens, *joins[0]))
        others = list(map(_complement, others)) if joins[0] == _JOINS[2] else others
        return joined("logic", [first, *others], "or" if joins[0] == _JOINS[0] else "and")
    if at.text in (r"\neg", r"\lnot"):
        return _complement(event(parser, tokens[1:]))
    base, *power = split(tokens, "^")
    script, *lower = split(power[0], "_") if len(power) == 1 else [[]]
    if _COMPLEMENT.fullmatch(re.sub(r"[{} ]", "", spelled(script))):
        return _complement(event(parser, [*base, *(x for it in lower for x in (at.saying("_"), *it))]))
    if at.text in ("(", "[", "{", r"\{") and Cursor(tokens, at).closing() == len(tokens) - 1:
        return event(parser, tokens[1:-1])
    name = parser.value(tokens)
    if name.kind not in ("symbol", "call"):
        raise Unread(f"`{spelled(tokens)}` is not read as an event", at)
    return Phrase("member", at, "occurs", (name,))


def _complement(node: Phrase) -> Phrase:
    return Phrase("logic", node.at, "not", (node,))


def _of_many(parser: Parser, tokens: list[Token]) -> Phrase:
    at, inner = tokens[0], parser.inner(tokens[1:])
    lower, upper = binders.limits(inner)
    named, *rest = split(lower, *RELATIONS)
    if upper and len(split(lower, "=")) == 2:
        lower = [*rest[0], at.saying(r"\le"), *named]
        lower += [at.saying(r"\le"), *upper] * (spelled(upper) != r"\infty")
    elif len(rest) == 2:
        named = rest[0]
    elif upper:
        raise Unread(f"the range of `{at.text}` is not understood", at)
    index, body = parser.value(named), inner.tokens[inner.position :]
    if not index.is_lone or any(len(split(body, *signs)) > 1 for signs in _JOINS):
        raise Unread(f"it is not clear over what `{at.text}` ranges, or how far it reaches", at)
    where = Phrase("where", at, "", (condition(parser, lower) if rest else conjunction([], at),))
    variables = Phrase("variables", at, "", (index,))
    return Phrase("binder", at, _QUANTIFIERS[at.text], (variables, where, event(parser, body)))
