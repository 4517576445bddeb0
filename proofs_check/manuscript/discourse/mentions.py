"""An inline formula as prose means it: a list by its typical member, a relation by its subject."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from proofs_check.manuscript.formula.syntax import items, split, without_layout
from proofs_check.manuscript.formula.typography import tidy
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.source.outline import Display, Marker
from proofs_check.manuscript.tokens import Token, spelled

#: The index of the typical member of a list.
LISTED = "i"
_SEQUENCE = re.compile(
    r"(?:\(|\\\{)[^,()]+_\{?([ijknst])\}?(?:\)|\\\})(?:_\{\1(?:=(\d)\}\^(.+)|\\ge ?(\d)\}))?"
)
WHOLE_SPACE = re.compile(r"\\math(?:bb|bf) ?\{?R\}?(?:\^\S+)?")
#: How a list that has no last member begins.
_FALLING = re.compile(r"([^_]+)_([01])(?:\\ge ?\1_\d)+")
#: The subscripts of a list that leaves out no member.
_ONE_BY_ONE = re.compile(r"(?:0|(?:0,)?1(?:,2)?),\{?\\?[a-zA-Z]+\}?")


class Mention(NamedTuple):
    tokens: list[Token]
    #: Of a list: the range of its typical member.
    span: Sequence[Token] = ()

    @property
    def text(self) -> str:
        return spelled(self.tokens)


def mention_of(part: Marker | Display) -> Mention:
    if isinstance(part, Display) or part.kind != "inline":
        return Mention([])
    tokens = without_layout(tidy(part.tokens))
    tokens = tokens[:-1] if tokens and tokens[-1].text in ".,;" else tokens
    return _of_sequence(tokens) or _of_list(tokens)


def value_in(display: Display, subject: Mention) -> Mention:
    """Its first side, after "$x$ is at most". Nothing if it says the comparison again, or more than that."""
    side = split(without_layout(tidy(display.tokens)), *RELATIONS)[0]
    side = [it for it in side if it.text[0] != "#" and not (it is side[-1] and it.text in ".,;")]
    signs = {token.text for token in side}
    is_plain = len(split(side, ",")) == 1 and not any(it.startswith((r"\text", r"\forall")) for it in signs)
    return Mention(side if is_plain and not signs >= {it.text for it in subject_of(subject.tokens)} else [])


def shortened(text: str, mentions: Sequence[Mention]) -> str:
    """Without the sizes and spaces of "a $d \\times d$ matrix", "vectors in $R^d$" and "convex on $R^d$"."""
    spaces = "|".join(str(k) for k, it in enumerate(mentions) if WHOLE_SPACE.fullmatch(it.text))
    sizes = "|".join(str(k) for k, it in enumerate(mentions) if re.fullmatch(r"\w ?\\times ?\w", it.text))
    ones = "|".join(str(k) for k, it in enumerate(mentions) if it.text == "1")
    space = rf"\$(?:{spaces})(?!\d)"
    text = re.sub(rf" (?:on|over)(?: all of)? {space}| \$(?:{sizes})(?= [a-z])", "", text)
    typed = r"(vectors?|matri\w+|functions?|origin|subset|simplex) (?:from|in|of) "
    typed += rf"{space}(?: (?:in)?to {space}|(?! \w*to \$))"
    return re.sub(rf"\b(sum(?:s|ming)?|up) to \$(?:{ones})(?!\d)", r"\1 to one", re.sub(typed, r"\1", text))


def after_forall(part: Marker | Display) -> Mention | None:
    """The range in `$\\forall x \\in K$`, which prose uses for the words."""
    tokens = (
        mention_of(part).tokens if isinstance(part, Marker) and r"\forall" in spelled(part.tokens) else []
    )
    signs = [it.text for it in tokens[1:]]
    if not signs or tokens[0].text != r"\forall" or {":", r"\forall", r"\exists"}.intersection(signs):
        return None
    return Mention(tokens[1:]) if len(split(tokens, *RELATIONS)) <= 2 else None


def is_drawn_independently(part: Marker | Display) -> bool:
    """Whether it has "iid" over a `\\sim`."""
    written = re.sub(r"[{} .]", "", spelled(part.tokens))
    return isinstance(part, Marker) and written.count(r"\sim") == written.count(r"iid\sim") == 1


def _member(name: list[Token], first: list[Token], last: list[Token]) -> Mention:
    index, at_most = name[0].saying(LISTED), name[0].saying(r"\le")
    return Mention(
        [*name, index.saying("_"), index], [*first, at_most, index, *[at_most] * bool(last), *last]
    )


def _of_list(tokens: list[Token]) -> Mention:
    """`x_i > 0` and `1 \\le i \\le n`, for `x_1, \\dots, x_n > 0`."""
    listed = split(tokens, *RELATIONS)[0]
    members = [split(member, "_") for member in items(listed, ",")]
    named = [member for member in members if len(member) == 2 and member[0]]
    has_dots = any(spelled(member[0]) == r"\dots" for member in members)
    if not has_dots or len(named) + 1 != len(members) or len({spelled(name) for name, _ in named}) != 1:
        return Mention(tokens)
    if any(token.text in ",^" for _, script in named for token in script):
        return Mention(tokens)
    typical = _member(named[0][0], named[0][1], named[-1][1] * (len(members[-1]) == 2))
    return typical._replace(tokens=[*typical.tokens, *tokens[len(listed) :]])


def _of_sequence(tokens: list[Token]) -> Mention | None:
    """Of `(a_t)`, `(a_t)_{t \\ge 1}` and `\\{a_t\\}_{t=1}^T`."""
    found = _SEQUENCE.fullmatch(spelled(tokens)) if tokens and tokens[0].text in ("(", r"\{") else None
    if not found:
        return None
    inner = tokens[1 : next(k for k, it in enumerate(tokens) if it.text in (")", r"\}"))]
    if not (first := found[2] or found[4]):
        return Mention(inner)
    last = split(tokens, "^")[-1] if found[3] and "infty" not in found[3] else []
    name = split(inner, "_")[0]
    return _member(name, [tokens[0].saying(first)], last) if name else None


def _beside_the_next(typical: Mention, sign: str) -> Mention:
    saying = typical.tokens[0].saying
    return typical._replace(
        tokens=[*typical.tokens, saying(sign), *typical.tokens[:-1], *map(saying, "{i+1}")]
    )


def links_of(mention: Mention) -> Iterator[Mention]:
    """Itself; or what `a_1 \\ge \\dots \\ge a_n > 0` says, without the dots."""
    tokens = mention.tokens
    dots = next((k for k, it in enumerate(tokens[1:-1], 1) if it.text == r"\dots"), 0)
    signs = {tokens[dots - 1].text, tokens[dots + 1].text} if dots else set()
    sign = r"\ge" if signs <= {">", r"\ge"} else r"\le" if signs <= {"<", r"\le"} else ""
    head, tail = tokens[: dots - 1], tokens[dots + 2 :]
    ends = split(head, *RELATIONS)[-1], split(tail, *RELATIONS)[0]
    first, last = (split(end, "_") for end in ends)
    if dots and sign and spelled(tail) == "0" and (start := _FALLING.fullmatch(spelled(head))):
        typical = _member(first[0], [head[0].saying(start[2])], [])
        yield _beside_the_next(typical, sign)
        yield typical._replace(tokens=[*typical.tokens, *tokens[dots + 1 :]])
        return
    if not (
        dots and sign and len(first) == len(last) == 2 and first[0] and spelled(first[0]) == spelled(last[0])
    ):
        yield mention
        return
    yield from (Mention(part) for part in (head, tail) if len(split(part, *RELATIONS)) > 1)
    scripts = (it for side in (*split(head, *RELATIONS), ends[1]) for it in split(side, "_")[1:])
    if _ONE_BY_ONE.fullmatch(",".join(map(spelled, scripts))):
        yield _beside_the_next(_member(first[0], first[1], [*last[1], *map(head[0].saying, "-1")]), sign)
    typical, between = _member(first[0], first[1], last[1]), tokens[dots].saying(sign)
    yield typical._replace(tokens=[*ends[0], between, *typical.tokens, between, *ends[1]])


def last_member(mention: Mention) -> list[Token] | None:
    """The `a_n` of `a_1, \\dots, a_n` and of `a_1 \\ge \\dots \\ge a_n > 0`."""
    name, *start = split(split(mention.tokens, *RELATIONS)[0], "_")
    ends = split(list(links_of(mention))[-1].span, r"\le")
    first = ends[0] if mention.span else start[0] if start else []
    if len(ends) != 3 or spelled(first) != "1":
        return None
    return [*name, name[0].saying("_"), name[0].saying("{"), *ends[2], name[0].saying("}")]


def subject_of(tokens: list[Token]) -> list[Token]:
    """The x of `x > 0`, of `0 < x < 1` and of `x: A \\to B`."""
    sides = split(split(tokens, ":", r"\colon")[0], *RELATIONS)
    return sides[len(sides) == 3 and bool(re.match(r"[-\d]", spelled(sides[0])))]


def is_indexed(tokens: list[Token]) -> bool:
    """Whether it is a typical member, such as `x_t`."""
    return bool(re.fullmatch(r"[^_(,+-]+_(?:[ijknst]|\{[ijknst](?:,?[ijknst])?\})", spelled(tokens)))
