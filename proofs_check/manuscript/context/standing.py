"""How certain a premise the formula of a saying makes, given its voice and its form."""

from __future__ import annotations

import re

from proofs_check.manuscript.context.introductions import DOMAIN, is_special_value
from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import Standing, bounded_symbols, head_of, names_in, only_types
from proofs_check.manuscript.context.scopes import LASTING
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.grammar import is_argued_for
from proofs_check.manuscript.discourse.moods import ASSERTING, OPTIMUM, RECALLS, Mood, Voice
from proofs_check.manuscript.discourse.sayings import COUNTERS, Saying
from proofs_check.manuscript.discourse.words import APPLIES
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.formula.vocabulary import GREEK, RATES

IN_WORDS = "words"
_ANOTHER_CLAUSE = re.compile(
    r"\b(?:and if|and when|and the (?!same|bound|inequality|identity)\w+|"
    r"strict|this|which|it|but|equality|tight|so|latter|right|left|term)"
    r"\b(?! (?:holds|is valid|is true)\b)"
)
_SPELLS_OUT = re.compile(r"[#$]\d[^@]*, (?:so that|i\.e\.,?|that is,) $|^[a-z ]+, so that $")
_AT_AN_OPTIMUM = re.compile(
    rf"(?:{OPTIMUM.pattern}|attained|achieved|m..imum|vanishes) (?:at|for|when) #\d+,? where [a-z ]*$"
)
#: A bound after these is a part of what is brought in, and picks out none among others.
_A_BOUNDED_THING = re.compile(
    r"(?:[#$]\d+ (?:be|is)|receives?|observes?|given|(?:with|by)(?=[a-z -]+\$)) (?:an?|any)(?: [a-z-]+){1,2}"
    r"(?: \$\d+)? (?:with|for which|such that|satisfying) $|^the [a-z ]+ is \w+ in the sense that $"
)


def mood_of(passage: HeardPassage, formula: Phrase, voice: Voice) -> Mood | None:
    """None if it says nothing that lasts."""
    head, text, genre = head_of(formula), passage.text, passage.genre
    is_new = bool(head) and head.name not in passage.seen
    is_a_parameter = voice.cue in ("let", "fix") and is_plain_bound(formula) and names_in(formula) <= RATES
    if genre is Genre.DEFINITION and not (head or is_a_parameter):
        return None
    is_a_value = head and voice.cue in ("with", "for", "at", "setting", "taking")
    before = text[: max(text.rfind(voice.cue), 0)]
    if is_a_value and APPLIES.search(before) and not (voice.mood is Mood.GIVEN and before.endswith(" and ")):
        # These may be the letters of what is applied, and not the proof's own.
        is_free = is_new or _is_left_free(passage, head.name)
        return Mood.CONDITION if is_free else Mood.UNSURE if voice.cue != "at" else None
    if voice.mood is Mood.CONDITION:
        lasts = voice.cue == "with" and is_new and not passage.in_theorem
        lasts |= genre is None and voice.cue in ("with", "for some")
        return Mood.GIVEN if lasts else Mood.CONDITION
    if voice.mood not in ASSERTING:
        return voice.mood
    if only_types(formula):
        return None if passage.in_theorem else Mood.GIVEN
    is_setting = voice.mood is Mood.PLAIN and not passage.scopes.in_proof and genre is not Genre.ASIDE
    describes = voice.cue == IN_WORDS or is_plain_bound(formula) or (head and not passage.is_defined(head))
    return Mood.GIVEN if is_setting and describes else Mood.UNSURE


def _is_left_free(passage: HeardPassage, name: str) -> bool:
    """Whether it is a Greek letter to which neither the setting nor the theorem at hand gives a role."""
    theorem = passage.scopes.proved
    said = (*passage.scopes.about(name), *(theorem.statements if theorem else ()))
    has_a_role = any(it.standing is not Standing.POSSIBLE and it.formula and name in it.names for it in said)
    return bool(theorem) and f"\\{name}" in GREEK and not has_a_role


def out_of_place(passage: HeardPassage, formula: Phrase, voice: Voice) -> str:
    """The words, if any, that keep a supposition from being certain. They say nothing of a new name."""
    head, in_algorithm = head_of(formula), passage.genre is Genre.ALGORITHM
    defines = bool(head and names_in(formula.children[1]))
    is_loop = bounded_symbols(formula).keys() & COUNTERS or (formula.text == "eq" and not head)
    if head.is_plain and "initially" in passage.text:
        return "initially"
    if head and not passage.argues and passage.text.startswith("with probability") and voice.cue != "where":
        return "with probability"
    if in_algorithm and (is_loop or head.is_plain):
        return "an algorithm may change it"
    is_a_type = only_types(formula) and not any(it.kind == "notion" for it in formula.walk())
    if is_a_type or (defines and (head.name not in passage.seen or head.name in passage.newcomers)):
        return ""
    return voice.opening * (passage.genre in LASTING) or voice.unframed * (not (defines or in_algorithm))


def is_an_outcome(passage: HeardPassage, formula: Phrase, voice: Voice) -> bool:
    """`X = x` and `X_i = 1` name an event of a random X, wherever nothing expressly lays them down."""
    head = head_of(formula)
    if not head or head.is_call or any(it.isdigit() for it in head.scripts):
        return False
    value = formula.children[1]
    if head.name.isupper() and value.kind == "symbol" and value.text == head.name.lower():
        return True
    is_random = head.name in ("X", "Y") or head.name in passage.scopes.index.hearsay.random
    is_random |= bool(re.search(r"\b(?:probability|chance)\b", passage.text)) and head.name not in "pqnTK"
    return is_random and not names_in(value) and voice.cue not in ("let", "set", "take", "put", "fix")


def describes(passage: HeardPassage, saying: Saying, formula: Phrase) -> bool:
    """Whether it is taken for a part of the setting, and so is no fact that would need a proof."""
    voice = saying.voice._replace(cue=IN_WORDS) if saying.in_words else saying.voice
    return mood_of(passage, formula, voice) is Mood.GIVEN and not is_in_passing(passage, saying, formula)


def is_in_passing(passage: HeardPassage, saying: Saying, formula: Phrase) -> bool:
    """Whether a saying that no "let" or "assume" introduces may not be the paper's own supposition."""
    voice, utterance, head, scopes = saying.voice, passage.utterance, head_of(formula), passage.scopes
    is_plain = voice.mood is Mood.PLAIN or (voice.mood is Mood.GIVEN and not voice.cue)
    if saying.notion:
        is_derived = voice.mood is Mood.CLAIM and voice.cue not in RECALLS
        is_shown = is_derived and is_argued_for(utterance.text, saying.position)
        return is_shown or ((is_plain or voice.mood is Mood.CLAIM) and not utterance.only_names(saying))
    if only_types(formula):
        return False
    if formula.text in ("le", "lt") and _A_BOUNDED_THING.search(passage.before(saying)):
        return False
    if utterance.restricts(saying) and not (head or saying.governs or scopes.in_proof):
        return voice.mood is not Mood.CONDITION or not scopes.level.block
    if scopes.level.block:
        return False
    if is_special_value(formula):
        return is_plain or voice.cue in ("with", "here") or voice.cue.endswith("ing")
    is_definition = bool(head and names_in(formula.children[1])) or head.scripts[:1] in (("0",), ("1",))
    return is_plain and not (is_definition or utterance.only_names(saying))


def spells_out(passage: HeardPassage, saying: Saying) -> bool:
    """In a setting, "let ..., so that [relation]" tells what was meant."""
    before = passage.before(saying)
    if re.fullmatch(r"[^_]+_[01]=[01]", saying.text):
        before = re.sub(r"^(let .*, so) $", r"\1 that ", before)
    is_setting = passage.genre is None and not passage.scopes.conditions and not saying.in_words
    return is_setting and saying.voice.mood is Mood.CLAIM and bool(_SPELLS_OUT.search(before))


def holds_at_an_optimum(passage: HeardPassage, saying: Saying, formula: Phrase) -> bool:
    """In "smallest at $s = 1$, where [relation]", only a new symbol's definition is not claimed."""
    if not _AT_AN_OPTIMUM.search(passage.before(saying)):
        return False
    if head := head_of(formula):
        return passage.has_a_meaning(head.name)
    return not (saying.in_words or only_types(formula) or DOMAIN.fullmatch(saying.text))


def is_in_another_clause(passage: HeardPassage, saying: Saying) -> bool:
    """The condition of "[display], and this vanishes when $z = 0$" is not the display's."""
    earlier = (it for it in passage.utterance.sayings if it.position < saying.position)
    claims = [it.position for it in earlier if it.display or it.voice.mood is Mood.CLAIM]
    return bool(claims and _ANOTHER_CLAUSE.search(passage.text[claims[-1] : saying.position]))


def ends_its_clause(passage: HeardPassage, saying: Saying) -> bool:
    """Whether no claim follows it."""
    later = [it for it in passage.utterance.sayings if it.position > saying.position]
    is_joined = later and ", and " in passage.text[saying.position : later[0].position]
    return bool(is_joined) or not any(it.voice.mood in ASSERTING for it in later)


def is_plain_bound(formula: Phrase) -> bool:
    """A symbol or its norm, between values that are at most as simple as `1/L`."""
    if formula.kind == "logic":
        return all(map(is_plain_bound, formula.children))
    sides = (it.children[0] if it.kind == "norm" or it.text == "Abs" else it for it in formula.children)
    sizes = [0 if _is_a_value(it, formula) else len(list(it.walk())) for it in sides]
    return formula.kind != "binder" and 0 in sizes and max(sizes) <= 3


def _is_a_value(side: Phrase, relation: Phrase) -> bool:
    """`x`; or `f(x)`, which an equation would define."""
    is_a_call = side.kind == "call" and all(it.is_lone for it in side.children[1:])
    return side.kind == "symbol" or (is_a_call and relation.text != "eq")
