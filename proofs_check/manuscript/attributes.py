"""What a sentence says of a symbol in words, as in "where $x$ is positive"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofs_check.manuscript.source.outline import Sentence
from proofs_check.manuscript.tokens import Token

_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": r"\ge",
    "nonpositive": r"\le",
    "nonzero": r"\ne",
}
_QUALITY = (
    r"(?:(?:non|semi|sub|quasi|log)-?)?(?:positive|negative|zero|convex|concave|smooth|lipschitz|linear|affine|"
    r"monoton\w+|increasing|decreasing|bounded|continuous|symmetric|definite|psd|diagonal|invertible|"
    r"ortho\w+|unit|normali[sz]ed|independent|uncorrelated|cent(?:er|r)ed|gaussian|normal|uniform\w*|"
    r"rademacher|bernoulli|integers?|even|odd|probabilit\w+|distributions?|m(?:in|ax)imi[sz]er|optimal|"
    r"eigen\w+|projection|small|large|convexity|concavity|smoothness|linearity|symmetry|independence|optimality)"
)
_COMPARISON = r"at (?:least|most)|(?:less|more|greater|larger|smaller|bigger) than|between|interval|simplex"
_BEFORE = re.compile(rf"\b({_QUALITY})(?: (?!for |and |if |when )[\w-]+){{0,2}} $")
_AFTER = re.compile(
    rf" (?:is|are|be|being|has|have|lies?)\b(?: (?!and )[\w$-]+){{0,4}}?[ -]({_QUALITY}|{_COMPARISON})\b"
)
#: Formulas in a list share what is said of it.
_LIST = re.compile(r"\$(?:(?:,| and|, and) \$(?!-))*")
_NO_PLAIN_SIGN = re.compile(r"\b(not|never|or|definite|semi-?definite|integers?|entries)\b")


class Attribute(NamedTuple):
    subject: list[Token]
    word: str
    #: The relation of the subject to 0, if that is all it says.
    sign: str


def attributes_in(sentence: Sentence) -> Iterator[Attribute]:
    words = " ".join(sentence.words.lower().split())
    # Formulas that were carried over from before a display have no place in its words.
    formulas = sentence.formulas[max(len(sentence.formulas) - words.count("$"), 0) :]
    for listed in _LIST.finditer(words):
        before, after = words[: listed.start()], words[listed.end() :]
        subjects = formulas[before.count("$") :][: listed[0].count("$")]
        for found in filter(None, (_BEFORE.search(before[-60:]), _AFTER.match(after))):
            phrase = found.string[found.start() : found.end() + 15]
            sign = "" if _NO_PLAIN_SIGN.search(phrase) else _SIGNS.get(found[1].replace("-", ""), "")
            yield from (Attribute(subject, found[1], sign) for subject in subjects)
