"""The clauses of a sentence, and so how far a denial, a wish or a doubt reaches.

A sentence is searched as lower-case text in which part k is `#k` if it is a relation, `$k` if it is another
inline formula, `@k` if it is a display, and `§k` if it is a reference.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Link(Enum):
    """How a clause is joined to the one before it."""

    #: It starts afresh: nothing that was wished or doubted before governs it.
    TURN = auto()
    RESULT = auto()
    REASON = auto()
    AND = auto()
    RELATIVE = auto()
    #: It spells out the one before it.
    COLON = auto()


class ProseClause(NamedTuple):
    link: Link
    start: int
    end: int


_BREAK = r"(?:, |(?<=\d) )"
_THEREFORE = r"(?:hence|thus|therefore|whence|consequently)\b"
#: A sentence that opens so goes on from the last one.
GOES_ON = re.compile(rf"(?i)\W*(?:{_THEREFORE}|(?:so|then|it follows)\b)")
#: Such a sentence gives the reason for the one before it.
EXPLAINS = re.compile(r"here|this (?:holds|is|follows|uses)|the \w+ (?:step|line|(?:in)?equality)")
_LINKS = {
    Link.RESULT: (
        rf"(?:[,;]? and |; |{_BREAK})(?:so(?! long| far| called)|then|in (?:this|that|which) case)\b|"
        rf"(?:[,;]? and |[,;] |(?<=\d) ){_THEREFORE}| so that\b|, (?:giving|yielding|with equality|"
        rf"an? \w+ that|i\.e|that is,|namely)"
    ),
    Link.TURN: (
        r", and (?=let\b|we (?:also |further )?(?:assume|suppose|let|define|denote|write)\b)|"
        rf"; (?!and\b|or\b|that\b)(?=[a-z])|{_BREAK}(?:but(?! only)|whereas|while|yet|(?:al)?though)\b"
    ),
    Link.REASON: r",? (?:since|because)\b|, (?:as|for)(?= @)|, as(?= #| the| it| we)",
    Link.AND: r"(?:, |(?<=@\d) |(?<=@\d\d) )and (?![#$@]|that\b)",
    Link.RELATIVE: rf"{_BREAK}(?:where|which)\b",
    Link.COLON: r":(?= )",
}
_LINKING = re.compile("|".join(f"(?P<{link.name}>{words})" for link, words in _LINKS.items()))
#: A purpose, a means, a reason or a concession before the main clause. It says nothing of where that holds.
_FRONTED = re.compile(
    r"\W*(?:(?:and|but|so|hence|thus|now|next|first|then|finally|therefore),? )*"
    r"(?:to|in order to|while|(?:al)?though|since|because|by|as(?! an? | long| soon)|"
    r"(?:not )?(?!assum|suppos|dur|ignor|neglect|omitt|condition|fail|barr|lack|regard|concern|restrict|"
    r"speciali|(?:no|some|any|every)thing)[a-z]{2,}ing)\b[^@]*?"
    r"(?=, (?:we|the|this|it|its|one|let|there|our|an?|set|take|note|observe|suppose|assume)\b|, @)"
)


@lru_cache(maxsize=64)
def clauses_of(text: str) -> tuple[ProseClause, ...]:
    starts = {it.start(): Link[str(it.lastgroup)] for it in _LINKING.finditer(text)} | {0: Link.TURN}
    for start, link in list(starts.items()):
        if (
            link is not Link.COLON
            and (fronted := _FRONTED.match(text, start))
            and not (start and link is Link.REASON)
        ):
            starts[fronted.end()] = Link.TURN if link is Link.TURN else Link.RESULT
    edges = sorted(starts)
    return tuple(ProseClause(starts[a], a, b) for a, b in zip(edges, [*edges[1:], len(text)], strict=True))


def clause_at(text: str, position: int) -> ProseClause:
    return [it for it in clauses_of(text) if it.start <= position][-1]


def main_clause_of(text: str) -> int:
    """Where it starts, after a purpose, a means or the like."""
    return found.end() + 2 if (found := _FRONTED.match(text)) else 0


def reach_of(text: str, position: int) -> int:
    """From where on a word such as "could" bears on what stands here. A displayed reason stands by itself."""
    own = clause_at(text, position)
    if own.link is Link.REASON and text.startswith("@", position):
        return own.start
    return max(it.start for it in clauses_of(text) if it.start <= position and it.link is Link.TURN)


def introduction_of(text: str, position: int) -> str:
    """The words of its own clause before this; after a colon, with those of the clause that it spells out."""
    own = clause_at(text, position)
    start = clause_at(text, own.start - 1).start if own.link is Link.COLON else own.start
    return text[start:position]


def is_argued_for(text: str, position: int) -> bool:
    """Whether a display follows as the reason for what stands here."""
    later = (it for it in clauses_of(text) if it.start > position and it.link in (Link.REASON, Link.COLON))
    return any("@" in text[it.start :] for it in later)


#: "It is monotone: [relation]" states it, but "goal: [relation]" does not.
_GLOSS = (
    r"(?:^|, and )(?!.*\b(?:question|goal|aim|following|claim|event|condition|cases?|options?|open)\b)"
    r"(?:it|they|the(?: [\w-]+){1,3}|\$\d+) (?:is|are|has|have)(?: [\w#-]+){1,4}: "
)
_STATES = re.compile(
    rf"(?:^|{_GLOSS}|; |, (?=$)|\b(?:so|then|likewise|similarly|(?<!such )that|since|because|as|have|get|"
    r"obtain|satisf\w+|obeys?|reads|either case|^now|^indeed|^moreover|"
    rf"gives?|yields?|impl(?:y|ies)|holds|namely|i\.e\.?|that is|recall|clearly|and|is|are|{_THEREFORE}),? )$"
)


def is_a_clause(text: str, start: int, end: int) -> bool:
    """Whether the relation between these positions is a statement by itself, and not the name of a thing."""
    ends = re.compile(r"$|[,;]| (?:and|for|so|holds|where|if|when\w*|by|since|because)\b").match(text, end)
    return bool(ends and _STATES.search(text, 0, start))
