"""Whether the clause around a supposition is built in a way that the reader knows.

`reservations` knows words that weaken a formula. Here the burden is the other way round: an unknown word may
name a thing, but not be the verb, the predicate or the phrase that opens the sentence. Each function gives
the first word that is out of place, if any.
"""

from __future__ import annotations

import re

from proofs_check.manuscript.discourse.grammar import main_clause_of, reach_of
from proofs_check.manuscript.discourse.words import (
    DETERMINERS,
    PLAIN_GRAMMAR,
    PREPOSITIONS,
    QUALIFIERS,
    is_among,
    is_verb,
    strange_word,
)

_PART = re.compile(r"[#$@§~]")
#: What may open a sentence without saying where it holds.
_OPENER = re.compile(
    r"(?:\W*\(\w{1,4}\)\W*|[^\w#$@§~]+|what [a-z ]+: |after \w+ing [a-z ]+(?= we may assume)|"
    r"(?:instead|however|but|yet|besides|just|only(?= assume)|"
    r"without (?:loss of generality|further mention)|from (?:now|here) on|at this point|(?:with|for|"
    r"at) (?:th(?:is|at|ese)|the stated) (?:choice|value|notation)s?|with the following|"
    r"in what follows|in order(?= to)|"
    r"(?:in|for|throughout) (?:th(?:e|is)|our) (?:rest of th\w+ |remainder of th\w+ |whole |entire )?"
    r"(?:(?:sub)?section|paper|work|note|chapter|lecture|appendix|sequel|analysis|setting|set-?up|proof)s?|"
    r"in (?:the|an?|this|our) (?:[\w-]+ ){0,4}(?:problem|model|game|framework|protocol|algorithm|method|"
    r"task)|"
    r"in (?!(?:the|an?|that|these|those|such|some|most|many|other|either|both|all|\w+s)\b)[a-z -]+(?=,)|"
    r"(?:in|at|on|for) (?:each|every|all) (?:time )?(?:round|step|iteration|time|epoch|episode|stage)s?|"
    r"for (?:simplicity|convenience|brevity|concreteness|completeness|reference|this purpose|"
    r"contrast|comparison|the sake of \w+|(?:ease|simplicity) of \w+|"
    r"(?:notational|later) \w+)|with (?:\w+ ){0,2}(?:abuse of notation|in (?:hand|place|mind))|"
    r"(?:more )?(?:specifically|concretely|additionally|initially|alternatively|crucially|importantly|"
    r"of course|meanwhile|intuitively|informally|essentially|naturally|interestingly|notably|"
    r"mathematically|independently(?: of the past)?))\b)*"
)
_LABEL = re.compile(r"^\W*\(\w{1,4}\)")
_ONE_CASE = re.compile(r"in the (?:first|second|third|last|former|latter)(?: case)?")
_END_OF_OPENER = re.compile(r"$|,| (?:we|one|let|assume|suppose|set|define|take|there)\b")
#: In these phrases a qualifier weakens nothing.
_IDIOMS = re.compile(
    r"\b(?:at most|ha(?:s|ve) been|(?:the|our) only assumption|in what follows|there (?:is|exists) some|"
    r"no (?:\w+er|more|less) than|not necessarily|whether or not|without (?:loss|proof)|"
    r"(?:for|from|of|with|to|fix|take|choose|pick) some|or equ\w+|almost surely|"
    r"(?<=we )may(?= (?:\w+ ){0,2}(?:assume|suppose|take))|"
    r"(?:only|just|instead)(?= (?:assume|suppose|require|use|fix|set|take|let|that))|once (?:more|again)|"
    r"(?:^|(?<=, ))(?:but|however|yet|instead|while|whereas)|on the other hand|in other words|"
    r"other(?= \w+ ha)|any other|well(?=[ -]known)|^what [a-z ]+(?= ,))\b"
)
_NEW_CLAUSE = re.compile(
    r".*(?:; |(?=\b(?:we|let)\b(?<!do we)(?<!should we))|, (?:and|but|so) (?=the|its|it))"
)
_CONJUNCT = re.compile(r"[,:(]|\b(?:and|where)\b|@\d+")
_OUR_VERB = re.compile(
    r"\bwe (?:(?:will|shall|can|may|also|now|first|next|then|further|always|only|just|thus|instead|\w+ly) )*"
    r"([a-z]+)"
)
_PREDICATE = re.compile(
    r"\b(?:is|are) (?!\w+ in the sense)(?:(?:also|then|now|thus|always|well|convenient|\w+ly) )*([a-z]+)"
)
_REPORTED = re.compile(
    r"\b(?<!so )(?!(?:such|so|and|proof|granted|known|assumptions?|section|paper|generality|sense|^say)\b)"
    r"([a-z]+) that [~ ]*$"
)
#: "Let $B$ be the region $x > 1$" does not suppose it.
_IDENTIFIED = re.compile(
    r"\$\d+ (?:be|denotes?|is) (?:the|an?)(?: (?!of|with|where|satisf|such|at)[a-z-]+){1,2} $"
)
_ONE_OF_THEM = re.compile(
    r"\bthe (\w{2,}est|best|final|last|optimal|chosen|selected) \w+ (?:is|has|satisfies) $"
)
_COMPARED = re.compile(
    r"\b(as|to|from|than|beyond|generali\w+) (?:(?:in |for )?the (?:base )?case|for|when) $"
)
_IS_WHOLE = re.compile(r"@|(?:is|are) [\w -]+(?::| sense that) #|\$\d+ (?:and |, )?~+(?: and ~+)?(?:$|,)")
_NEUTRAL = frozenset(
    {"smallest", "largest", "such", "equal", "true", "valid", "unknown", "arbitrary", "constant", "available"}
)
_TRAILING = re.compile(r" ?[,(] ?([a-z]+)([^,;#$@§]*)")


def _is_open(word: str) -> bool:
    return not any(word in known for known in (DETERMINERS, PREPOSITIONS, PLAIN_GRAMMAR, QUALIFIERS))


def opening(text: str) -> str:
    """As in "for sparse inputs we assume", "previously we set" and "should we assume"."""
    position = main_clause_of(text)
    for _ in range(3):
        known = _OPENER.match(text, position)
        position = known.end() if known else position
        end = _END_OF_OPENER.search(text, position)
        phrase = text[position : end.start() if end else None]
        first = phrase.partition(" ")[0]
        if first in QUALIFIERS or _ONE_CASE.fullmatch(phrase):
            return first
        is_phrase = first in PREPOSITIONS - {"to", "by"} or (first.endswith("ly") and not is_verb(first))
        is_phrase |= first in DETERMINERS and text.startswith(" we ", position + len(phrase))
        if is_phrase and not _PART.search(phrase) and strange_word(phrase):
            return phrase
        if (
            not phrase
            or "@" in phrase
            or not (is_phrase or first in PLAIN_GRAMMAR - {"we", "let", "if", "when", "there"})
        ):
            break
        position += len(phrase)
    return ""


def compared(text: str, start: int) -> str:
    """As in "just as for $x > 1$", which is no condition."""
    found = _COMPARED.search(text, max(start - 40, 0), start)
    return found[0].strip() if found and not text.startswith("as ") else ""


def unframed(text: str, start: int, end: int, *, is_introduced: bool) -> str:
    """Of what stands between these positions. It `is_introduced` by a word such as "let" or "where"."""
    reach = reach_of(text, start)
    clause = _NEW_CLAUSE.match(text, reach, start)
    before = text[clause.end() if clause else reach : start].lstrip(",; ")
    first, *others = _CONJUNCT.split(before)
    own = others[-1] if others else first
    near = re.findall("[a-z]+", _IDIOMS.sub("", f"{first * bool(clause or not is_introduced)} , {own}"))
    verbs = [*_OUR_VERB.findall(before)[: "," not in before], *_PREDICATE.findall(own)]
    verbs += _REPORTED.findall(own)
    verbs += (word for word, verb in re.findall(r"\b([a-z]+s) to ([a-z]+)", own) if is_verb(verb))
    near += re.findall("[a-z]+", _IDIOMS.sub("", "".join(re.findall(r"^ ?(?:be|as) ([a-z -]+)", text[end:]))))
    is_relation = text[start] == "#"
    if is_relation and own.endswith("that "):
        verbs += filter(None, [(said := _PREDICATE.match(text, end)) and said[1]])
    found = [
        *(word for word in near if word in QUALIFIERS),
        *(word for word in verbs if _is_open(word) and not is_verb(word) and not is_among(word, _NEUTRAL)),
        *_ONE_OF_THEM.findall(own),
        *["be"] * bool(is_relation and _IDENTIFIED.search(own)),
        *filter(None, [_afterthought(text, end)]),
        *filter(None, ["" if is_introduced or _has_verb(text) else strange_word(_LABEL.sub("", text))]),
    ]
    return found[0] if found else ""


def _afterthought(text: str, end: int) -> str:
    """As in ", barring outliers" and ", on separable data"."""
    found = _TRAILING.match(text, end)
    if not found or _IDIOMS.match(text, found.start(1)):
        return ""
    word, rest = found.groups()
    is_phrase = word in PREPOSITIONS - {"by", "to"} and found.end() == len(text) and strange_word(rest)
    return word * bool(word in QUALIFIERS or is_phrase or (word.endswith("ing") and not is_verb(word)))


def _has_verb(text: str) -> bool:
    words = re.findall(r"[a-z]+|[#$@§~]", text)
    return bool(_IS_WHOLE.search(text)) or any(
        (is_verb(word) and before not in DETERMINERS)
        or word in ("has", "have")
        or (word in ("is", "are") and (not after.isalpha() or after in DETERMINERS or is_verb(after)))
        for before, word, after in zip(["", *words], words, [*words[1:], "-"], strict=False)
    )
