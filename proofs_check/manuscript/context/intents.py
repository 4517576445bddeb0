"""How each part of a sentence is meant where it stands: as a supposition, a condition or a claim."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from proofs_check.manuscript.context.hypotheses import as_concluded, as_supposed
from proofs_check.manuscript.context.introductions import ONE_OF_A_KIND, introduced
from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import Head
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.grammar import clause_at, is_a_clause, is_argued_for
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.moods import ASSERTING, EXISTS, QUOTING, RECALLS, Mood, Voice
from proofs_check.manuscript.discourse.reservations import confinement, is_in_apposition
from proofs_check.manuscript.discourse.sayings import COUNTERS, Saying, with_conditions_first
from proofs_check.manuscript.discourse.words import APPLIES, DERIVES
from proofs_check.manuscript.tokens import spelled

#: The display that follows lays down a method.
_LAYS_DOWN = re.compile(
    r"\b(?:repeat|the following (?:iteration|update|recursion)s?|proceeds as follows|"
    r"(?:algorithm|method|learner|we) (?:updates?|iterates?)(?: [a-z]+| \$\d+){0,4} (?:as|by|via)"
    r"(?: follows)?)[ :]*(?:@\d+ )?$"
)
_CHOSEN = re.compile(
    r"(?:^|[,;] |\b(?:and|so|now|then|thus|hence) )(?:once|after|at|(?:any|every|each)(?: [a-z]+){0,2}|"
    r"(?:we )?(?:plug\w*(?: in)?|substitut\w+|insert\w*|speciali[sz]\w+ to|evaluat\w+(?: this| it)? at)|"
    r"it (?:suffices|is enough) to (?:take|choose|set)|at the(?: [a-z]+){1,3}|the [a-z ]+ balance at|"
    r"(?:in )?(?:the|a) (?:(?!other|opposite)[a-z]+ )?(?:choice|value|condition|regime|case|setting|range|"
    r"stated|m..imi[sz]er)(?: is)?|for (?:example|instance),) (?:#\d+(?:,| and) )*$"
)
#: After a value, these say that the display is about that value.
AT_WHICH = re.compile(r",? (?:(?:for|at|with) which(?: (?:choice|value|point))?|where)(?: we \w+)? @")
_AT_BEST = re.compile(r"\b(?:at|(?:best|optimal|worst|right) [a-z ]+ is) $")
_UP_TO_DISPLAY = re.compile(r"(?:(?!\b(?:but|while|whereas|general|otherwise|or|if|always)\b)[^;@])*@")
#: Between a value and a display: the text has done with that value, or is only going to check it.
_SET_ASIDE = re.compile(
    r"^ (?:holds|follows|is (?:implied|satisfied|met))\b|\b(?:excluded|would|too|clear|trivial|obvious|"
    r"(?:agree|coincide|vanish)\w*, and|for (?:every|all|any|larger|smaller|other)(?! [#$]))\b"
)
#: A condition after these is claimed to be needed, or says where an extremum lies.
_IS_NEEDED = re.compile(r"\b(?:only|exactly|precisely|equality|its m..imum) (?:if|when|for) $")
_OF_A_CHOICE = re.compile(r"special case|(?:choice|(?:best|optimal) [a-z ]+) is|for (?:example|instance)|")
_AN_EQUATION = re.compile(r"\\?[A-Za-z]+(?:_(?:\w|\{[^}]*\}))?(?:\(\w\))?=")
_A_FACT = re.compile(
    r"\b(?:bound|inequality|fact|estimate|claim|relation|hypothesis|assumption|is|are|by|as)\W*$"
)
_ANOTHERS = re.compile(r"(?:as an|for|in this) (?:example|illustration|instance)|in practice|special case")
_A_PARAMETER = re.compile(r"\\?[A-Za-z]+(?:_\d)?")
#: A relation after these is a case, a member of a list, or what something is.
_NO_STEP = re.compile(r"\b(?:case|otherwise|whether|either|or)\b|(?:\d,? and|\d,|\bis|\bare) $")
_TAKES_A_CASE = re.compile(r"(?:now,? |we |let us )*(?:consider|take|restrict \w+ to|focus on) the case\b")
#: A phrase that opens a further clause is about what follows it.
_FRONTED = re.compile(r"(?:, and|and,) (?:for|if|when)[a-z ]*$")


def voiced(passage: HeardPassage, *, is_an_example: bool) -> tuple[list[Saying], set[Saying]]:
    """The sayings of a sentence, each after its conditions; and those of them that state a fact."""
    utterance = passage.utterance
    sayings = [replace(it, voice=_voice(passage, it)) for it in utterance.sayings]
    for saying in sayings if is_an_example and not passage.scopes.level.block else ():
        saying.voice = saying.voice._replace(opening="an example")
    has_claims = any(it.voice.mood in (Mood.CLAIM, Mood.UNSURE) or it.display for it in sayings)
    facts = {it for it in sayings if _is_stated(passage, it)}
    fronted = (k for k, it in enumerate(sayings[:-1]) if _FRONTED.search(passage.before(it)))
    edges = [0, *(k for k in fronted if sayings[-1].voice.mood is Mood.GIVEN), len(sayings)]
    sayings = [it for a, b in pairwise(edges) for it in with_conditions_first(sayings[a:b], facts, utterance)]
    for k, saying in enumerate(sayings * (not has_claims)):
        is_range = saying.is_range and any(it.voice.mood is not Mood.CONDITION for it in sayings[k:])
        if not (saying.governs or is_range):
            saying.voice = _without_claims(passage, saying)
    return sayings, facts


def _voice(passage: HeardPassage, saying: Saying) -> Voice:
    voice, genre = saying.voice, passage.genre
    is_a_rule = saying.display and voice.mood in ASSERTING and _LAYS_DOWN.search(passage.before(saying))
    if is_a_rule and not (passage.argues or DERIVES.search(passage.before(saying))):
        voice = voice._replace(mood=Mood.GIVEN, cue="repeat")
    if passage.utterance.is_apart and (voice.cue != "repeat" or genre is Genre.ALGORITHM):
        return voice._replace(reserve="set apart")
    if genre is Genre.ALGORITHM and voice.mood in ASSERTING:
        return voice._replace(mood=Mood.GIVEN)
    if passage.argues and re.fullmatch(QUOTING.replace("(?= #)", ""), voice.cue):
        return voice._replace(mood=Mood.CLAIM)
    if passage.in_theorem and voice.mood is Mood.CONDITION and _IS_NEEDED.search(passage.before(saying)):
        return Voice(Mood.UNSURE, voice.cue)
    if passage.in_theorem:
        voice = as_supposed(passage, saying, voice)
        if (concluded := as_concluded(passage, saying, voice)) and ":=" not in saying.text:
            return concluded
    voice = introduced(passage, saying) or _as_condition(passage, saying) or voice
    return _in_its_block(passage, saying, voice)


def _in_its_block(passage: HeardPassage, saying: Saying, voice: Voice) -> Voice:
    if reserve := passage.scopes.level.reserve:
        is_claim = voice.mood in ASSERTING and passage.genre is not Genre.ASSUMPTION
        voice = Voice(Mood.UNSURE, reserve) if is_claim else voice._replace(reserve=reserve)
    if voice.mood is Mood.UNSURE and EXISTS.match(voice.cue) and not passage.argues:
        return Voice(Mood.GIVEN, voice.cue)
    if passage.genre is Genre.ASSUMPTION and voice.mood in ASSERTING:
        return voice._replace(mood=Mood.GIVEN, cue="assumption")
    if voice.mood is Mood.PLAIN and passage.in_theorem:
        implies = passage.after(saying).startswith(" implies")
        return Voice(Mood.CONDITION, "if") if implies else Voice(Mood.CLAIM)
    is_plain = voice.mood is Mood.PLAIN and not (saying.in_words or saying.display or voice.reserve)
    is_a_step = is_plain and passage.scopes.in_proof and is_a_clause(*passage.span(saying))
    is_other = voice.opening or _NO_STEP.search(passage.before(saying))
    return Voice(Mood.CLAIM) if is_a_step and not is_other else voice


def _as_condition(passage: HeardPassage, saying: Saying) -> Voice | None:
    """ "After $k \\ge 1$ steps" and "the value $s = 1$" govern the next display, if s is free."""
    voice, before, after = saying.voice, passage.before(saying), passage.after(saying)
    if voice.mood is Mood.CONDITION and _ANOTHERS.match(voice.reserve) and _UP_TO_DISPLAY.match(after):
        # Whoever makes the claim makes it under this condition.
        return Voice(Mood.CONDITION, "if", confinement(*passage.span(saying)))
    if saying.in_words or voice.mood in (Mood.GIVEN, Mood.DENIED) or APPLIES.search(before):
        return None
    names = passage.reader.names(subject := subject_of(saying.tokens))
    if not _A_PARAMETER.fullmatch(spelled(subject)) or any(passage.is_defined(Head(it)) for it in names):
        return None
    is_next = "@" in passage.text[saying.position : clause_at(passage.text, saying.position).end + 3]
    is_at_best = "=" in saying.text and _AT_BEST.search(before) and AT_WHICH.match(after)
    if _CHOSEN.search(before) or (is_at_best and not passage.in_theorem):
        if "@" in after and _SET_ASIDE.search(after.partition("@")[0]):
            return Voice(Mood.UNSURE, voice.cue)
        if not ((is_next or _UP_TO_DISPLAY.match(after)) and _is_for_this_sentence(passage, saying)):
            return None
        if not re.search(r"\b(?:any|every|each)\b", before):
            return Voice(Mood.CONDITION, "if")
    elif not (is_next and _is_a_range(passage, saying)):
        return None
    return Voice(Mood.CONDITION, "for", confinement(*passage.span(saying)))


def _is_for_this_sentence(passage: HeardPassage, saying: Saying) -> bool:
    """In running text, a plain "the choice $s = 1/L$" lasts; "after $k \\le n$ steps" is a claim."""
    voice, written = saying.voice, saying.text
    lasts = voice.mood is Mood.PLAIN and not (passage.scopes.level.block or voice.reserve)
    is_tuned = lasts and "=" in written and len(passage.reader.names(saying.tokens)) > 1
    is_counted = re.match(r" (?:step|iteration|round)s", passage.after(saying))
    is_at_most = is_counted and re.search(r"\\le|<", written)
    return not (is_tuned or is_at_most) and bool(_OF_A_CHOICE.fullmatch(voice.reserve))


def _is_a_range(passage: HeardPassage, saying: Saying) -> bool:
    """As in "a horizon $T \\ge 2n$ makes", of a counter or a new symbol."""
    voice, subject = saying.voice, spelled(subject_of(saying.tokens)).lstrip("\\")
    if voice.mood not in ASSERTING or voice.reserve or voice.cue in RECALLS or passage.in_theorem:
        return False
    is_any = voice.mood is Mood.PLAIN and ONE_OF_A_KIND.search(passage.before(saying))
    is_free = is_any or subject in COUNTERS | {"ell"} or passage.fresh.get(saying.position)
    is_a_noun = is_in_apposition(*passage.span(saying)) and not _A_FACT.search(passage.before(saying))
    return bool(is_free and is_a_noun and re.search(r"\\ge|>|\\in[(\[]", saying.text))


def _is_stated(passage: HeardPassage, saying: Saying) -> bool:
    """Whether running text says flatly that it is so, and does not go on to show it."""
    voice, before, in_proof = saying.voice, passage.before(saying), passage.scopes.in_proof
    if voice.mood not in ASSERTING or voice.reserve or voice.opening or voice.unframed:
        return False
    if saying.display or saying.notion or passage.genre not in (None, Genre.ASIDE, Genre.PROOF):
        return False
    is_cited = voice.cue == "recall" and "=" in saying.text and not saying.in_words
    if voice.cue in RECALLS and not (in_proof or is_cited):
        return False  # A reason that nothing has given may be just what is missing.
    if saying.in_words:
        is_whole = passage.utterance.only_names(saying)
    else:
        # "The criterion is [relation]" only names it.
        is_named = re.search(r"\b(?:is|are) $", before) and not _AN_EQUATION.match(saying.text)
        is_whole = is_a_clause(*passage.span(saying))
        is_whole &= not (is_named or in_proof or passage.utterance.restricts(saying))
    # "It is not symmetric, that is, [relation]" may spell out what it lacks.
    is_lacking = re.search(r"\b(?:not|no|never|fails?|lacks?)\b.*(?:i\.e|that is|namely|:)", before)
    is_generic = re.fullmatch(r"an? [a-z -]+ (?:satisfies|obeys) ", before)
    return is_whole and not (is_lacking or is_generic or is_argued_for(passage.text, saying.position))


def _without_claims(passage: HeardPassage, saying: Saying) -> Voice:
    """In "Case 1: $x > 0$" and "a learner plays for $T \\ge 1$ rounds", a condition is simply given."""
    voice, in_proof, opens_case = saying.voice, passage.scopes.in_proof, passage.text.startswith("case")
    if opens_case and voice.mood is Mood.PLAIN and not passage.scopes.level.block:
        return voice._replace(mood=Mood.CONDITION, cue="case")
    is_a_case = (opens_case or voice.cue.endswith("case")) and (in_proof or _TAKES_A_CASE.match(passage.text))
    if is_a_case and voice.mood in (Mood.CONDITION, Mood.PLAIN):
        return voice._replace(mood=Mood.GIVEN, cue="case")
    is_setting = voice.cue in ("for", "for some", "with", "given") and not passage.argues
    if voice.mood is Mood.CONDITION and is_setting:
        given = voice._replace(mood=Mood.GIVEN, cue="")
        is_a_noun = ONE_OF_A_KIND.search(passage.before(saying))
        return (is_a_noun and introduced(passage, replace(saying, voice=given))) or given
    return voice
