"""Notes what a sentence says that was not understood, so that nothing is refuted against it."""

from __future__ import annotations

import re

from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import ANY_SYMBOL, ANYTHING, UNBOUNDED, Bearing, Premise
from proofs_check.manuscript.context.scopes import LASTING
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.grammar import EXPLAINS
from proofs_check.manuscript.discourse.moods import ASSERTING, SUPPOSED, SUPPOSING, Mood, Voice
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES
from proofs_check.manuscript.discourse.words import is_about_the_text, strange_word
from proofs_check.manuscript.tokens import Token, spelled

_THROUGHOUT = re.compile(r"\b(?:assum\w+|suppose|throughout|convention|always|generality)\b|^(?:all|every)\b")


def note_strange_words(passage: HeardPassage) -> None:
    """Unless each of its words is known to be harmless, a sentence may make any step near it right."""
    scopes, utterance, text, genre = passage.scopes, passage.utterance, passage.text, passage.genre
    is_claim = genre is Genre.THEOREM and not text.startswith(("let ", "suppose ", "assume ", "fix "))
    # What a theorem claims in words is no premise, and so was not taken in.
    in_words = is_claim and any(it.notion and it.voice.mood in ASSERTING for it in utterance.sayings)
    word = next(utterance.circumstances(), "") or strange_word(text if in_words else utterance.residue)
    if not word or (is_about_the_text(text) and not utterance.places):
        return
    at, said = utterance.at, f"`{word}`"
    scopes.passing[0].append(scopes.describe(at, said, [ANYTHING], Bearing.NEXT_SENTENCE))
    near = scopes.describe(at, said, [ANY_SYMBOL], Bearing.NEXT_SENTENCE)
    if scopes.level.claimed > scopes.began[1] and ("@" not in text or EXPLAINS.match(text)):
        near.born = scopes.began[1]
    names = frozenset[str]().union(*map(passage.reader.names, utterance.mentions()))
    scopes.describe(at, said, names - INDICES, Bearing.DOCUMENT if is_claim else None)
    if genre not in LASTING:
        scopes.describe(at, said, [ANY_SYMBOL])
    if genre in LASTING or is_claim:
        is_general = genre is Genre.ASSUMPTION or (genre is None and _THROUGHOUT.search(text))
        scopes.describe(at, said, [UNBOUNDED], Bearing.DOCUMENT if is_general else Bearing.SECTION)


def note_particular_values(passage: HeardPassage) -> frozenset[str]:
    """The letters of which the sentence means particular values."""
    scopes, utterance, named = passage.scopes, passage.utterance, set[str]()
    for tokens, is_any in utterance.particular():
        named |= (names := passage.reader.names(tokens))
        lasts = passage.in_theorem or (scopes.in_proof and not is_any)
        if lasts or utterance.sayings:
            premise = scopes.unread(tokens[0], f"which {spelled(tokens)} is meant", names)
            premise.born = scopes.began[utterance.text.startswith("here")]
            scopes.passing[0] += [premise] * (not lasts)
    return frozenset(named - scopes.universal)


def note_predicates(passage: HeardPassage) -> None:
    scopes = passage.scopes
    for tokens in filter(None, passage.utterance.described()):
        names = passage.reader.names(tokens) - COUNTERS
        scopes.describe(tokens[0], f"what the text calls {spelled(tokens)}", names)
    for tokens, voice, only_recalls in passage.utterance.not_understood():
        names, is_supposed = passage.reader.names(tokens), voice.mood in SUPPOSED
        is_known = only_recalls and all(any(it.formula for it in scopes.about(name)) for name in names)
        if not is_known and (is_supposed or not passage.in_theorem):
            said = f"what the text says of {spelled(tokens)}"
            premise = scopes.unread(tokens[0], said, names - COUNTERS or names)
            scopes.passing[-1] += [premise] * (scopes.in_proof and not is_supposed)


def note_conditions(passage: HeardPassage) -> dict[Premise, int]:
    """Those in words, each with its place in the sentence."""
    scopes, places = passage.scopes, {}
    for position, words in passage.utterance.conditions_in_words(is_theorem=passage.in_theorem):
        lasts = words.startswith(("suppose", "assume", "case"))
        if lasts and not scopes.level.block and "..." in words:
            continue
        premise = scopes.unread(passage.utterance.at, words, (), is_hypothesis=True)
        premise.is_case, places[premise] = scopes.in_proof and lasts, position
        scopes.conditions += [premise] * (not lasts)
    return places


def note_hypothesis(passage: HeardPassage, at: Token, text: str, voice: Voice, names: frozenset[str]) -> None:
    scopes = passage.scopes
    premise = scopes.unread(at, text, names, is_hypothesis=voice.cue.startswith(SUPPOSING))
    premise.is_case = scopes.in_proof
    if voice.mood is Mood.CONDITION:
        premise.born = scopes.began[0]
        scopes.conditions.append(premise)
