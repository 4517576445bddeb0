"""What "both", "their average" and "the weights" stand for."""

from __future__ import annotations

import re
from collections import defaultdict

from proofs_check.manuscript.discourse.mentions import Mention, is_indexed, subject_of
from proofs_check.manuscript.discourse.properties import opens_predicate
from proofs_check.manuscript.discourse.words import is_verb
from proofs_check.manuscript.tokens import Token, spelled

_NAMING = re.compile(r"(?:^|\b([a-z]+) |(?<=\d ))([a-z]{3,}?)s? (?:is |are )?[#$](\d+)")
_NAMED = re.compile(r"[#$](\d+) (?:be|are|denote) (the) ([a-z]{3,}?)s\b")
#: After any other word, as in "the cumulative loss", the noun alone may mean something else.
_BARE = {"", "a", "an", "the", "with", "and", "of", "its", "their", "each"}
_PHRASE = re.compile(
    r"(?:^|(?<=, )|(?<=that )|(?<=and )|(?<=if )|(?<=since )|(?<=assume )|(?<=suppose ))"
    r"(?:(?:all (?:the )?|the |these )(?P<noun>[a-z]{3,}?)s|(?:each|every) (?P<one>[a-z]{3,})|"
    r"(?P<pronoun>it|both|they|each of them))(?= )"
)
_INTRODUCED = re.compile(r"\$(\d+)(?= (?:be|denotes?)\b|(?:,| and) \$\d+ be\b)")
_POINTS = {"x", "w", r"\theta"}


class Referents:
    def __init__(self) -> None:
        self._nouns: dict[str, dict[str, Mention]] = defaultdict(dict)
        #: The symbols that the last sentence brought in, and those of this one.
        self._before: list[Mention] = []
        self._now: list[Mention] = []

    def defined(self, left: list[Token]) -> None:
        """Takes in the left side of a displayed definition."""
        self._now.append(Mention(left))
        if re.search(r"_\{[tk]\+1\}$", spelled(left)) and not _POINTS.isdisjoint(it.text for it in left):
            self._name("iterate", Mention([*left[:-3], left[-1]]))

    def _name(self, noun: str, mention: Mention) -> None:
        self._nouns[noun.removesuffix("e").rstrip("s")].setdefault(re.sub("_.*", "", mention.text), mention)

    def resolved(self, text: str, mentions: list[Mention]) -> str:
        """With a further one of the `mentions` for each phrase whose meaning is beyond doubt."""
        subjects = [Mention(subject_of(it.tokens), it.span) for it in mentions]
        own: dict[str, Mention] = {}
        namings = [*_NAMING.findall(text), *((b, c, a) for a, b, c in _NAMED.findall(text))]
        for before, noun, k in (it for it in namings if is_indexed(subjects[int(it[2])].tokens)):
            own[noun.removesuffix("e").rstrip("s")] = subjects[int(k)]
            if before in _BARE or is_verb(before):
                self._name(noun, subjects[int(k)])
        self._before, self._now = self._now, [subjects[int(k)] for k in _INTRODUCED.findall(text)]
        self._now += (s for s, it in zip(subjects, mentions, strict=True) if re.match(r"[^<>]*=", it.text))
        lists = [it for it in subjects if it.span]

        def marks(*meant: Mention) -> str:
            mentions.extend(meant)
            return " and ".join(f"${k}" for k in range(len(mentions) - len(meant), len(mentions)))

        def phrase(found: re.Match[str]) -> str:
            noun = (found["noun"] or found["one"] or "").removesuffix("e").rstrip("s")
            meant = [own[noun]] if noun in own else [*self._nouns.get(noun, {}).values()]
            if found["pronoun"]:
                meant = self._before * (found.start() == 0)
            count = 1 if noun or found["pronoun"] == "it" else 2
            return marks(*meant) if len(meant) == count and opens_predicate(text, found.end()) else found[0]

        text = _PHRASE.sub(phrase, text)
        if len(lists) == 1:
            # The mean of random variables may be their expectation, unless it has a bar.
            if any(it.text.startswith(r"\bar") for it in subjects):
                text = text.replace("their mean", "their average")
            text = re.sub(r"\btheir (average|sum)\b", lambda it: f"the {it[1]} of {marks(*lists)}", text)
        sets = re.findall(r"[#$](\d+) (?:be|is) (?:[a-z,-]+ ){1,5}(?:sub)?set\b", text)
        if len(sets) == 1:
            text = re.sub(r"\b(onto|over) it\b", lambda it: f"{it[1]} {marks(subjects[int(sets[0])])}", text)
        return text
