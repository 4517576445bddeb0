"""Whether words leave a symbol any value, or only those of some kind or region."""

import re
from collections.abc import Iterator

from proofs_check.manuscript.discourse.frames import opening
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.sayings import ANY_VALUE, Saying, Utterance
from proofs_check.manuscript.tokens import spelled

ARBITRARY = re.compile(r"\b(?:any|arbitrary)(?: \w+){0,2} \$(\d+)|\$(\d+) (?:is|be) (?:an )?(?:any|arbitr)")
_FIELD = re.compile(
    r"^(?:in|for) (?!(?:the|an?|th[ie]se?|each|every|all|any|some|our|what|order|bits|nats|\w+ form|"
    r"\w+ notation)\b)([a-z-]+(?: [a-z-]+){0,2}?)(?:,| (?:we|one|the)\b)|\bthat (?:for|in) ([a-z]+s),? #"
)
_KIND = r"(an?|the|some|every|each|any|all)((?: (?!(?:of|with|and|for|if|that|such|then)\b)[a-z~-]+){1,3})"
_PLAIN = re.compile(
    r"~+s?|fixed|given|two|step|learning|confidence|level|threshold|tolerance|target|accuracy|radius|weight|"
    r"feature|data|training|loss|example|sample|sequence|regulari\w+|competitor|iteration|in"
)
_WHEREVER = re.compile(
    r"(?: [a-z-]+| \$\d+){0,4}? (?:wherever|where (?:\$(\d+)|the [a-z]+) (?:is|are) "
    r"(?!(?:an?|the|its|our|some|any|as|defined|given|taken|over|arbitrary|fixed)\b)[a-z])"
)


def field_of(text: str) -> str:
    """As in "for quadratics, ..." and "in regression the ...", but not "for brevity, ..."."""
    return opening(f"for {found[1] or found[2]},") if (found := _FIELD.search(text)) else ""


def kind_at(sentence: Utterance, position: int) -> str:
    """The article of "a root $x$" or "$x$ be a root", whose unread words may leave it only some values."""
    before, after = sentence.residue[:position], sentence.residue[sentence.end_of(position) :]
    for found in re.search(rf"\b{_KIND} $", before), re.match(rf" (?:is|be|denotes?) {_KIND}", after):
        if found and not all(_PLAIN.fullmatch(it) or ANY_VALUE.match(f"{it} ") for it in found[2].split()):
            return found[1]
    return ""


def picked_indices(sentence: Utterance) -> Iterator[str]:
    """The i of "let $x_i$ be a support vector"."""
    for k, position in sentence.places.items():
        member = re.fullmatch(r"[^_,]+_\{?([ij])\}?", spelled(subject_of(sentence.inline(k))))
        if member and kind_at(sentence, position) in ("a", "an", "some"):
            yield from [member[1]] * (not re.search(r"\b(?:each|every)\b", sentence.text))


def is_said_of_a_region(sentence: Utterance, saying: Saying) -> bool:
    """As in "$w$ is positive where $y$ is small", whose y is not in what is said."""
    found = not saying.display and _WHEREVER.match(sentence.text, sentence.end_of(saying.position))
    return bool(found and not (found[1] and spelled(sentence.inline(int(found[1]))[:1]) in saying.text))
