"""The hypotheses of a theorem and of an induction. To take a conclusion for one would prove it by itself."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from proofs_check.manuscript.context.introductions import DOMAIN
from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import Premise, Standing, subscript_letters, with_letter
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.moods import A_RULE, SUPPOSED, Mood, Voice
from proofs_check.manuscript.discourse.sayings import COUNTERS, Saying
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.manuscript.tokens import Unread, spelled

#: A hypothesis follows these.
_RUNS = re.compile(
    r"\b(?:(?:generated|produced|defined) by|(?:using|with) (?:the|a|an) (?:\w+ )?"
    r"(?:update(?: rule)?|iteration))[ :]*$"
)
_IS_TUNED = re.compile(
    r"^(?:any|every|each) (?:[a-z]+ )?(?:size|step|stepsize|rate|value|choice|parameter) # (?!\w+ed by)[a-z]|"
    r"\bit suffices to (?:take|choose|set) #(?!\d)|^(?!no\b)[a-z -]+ with # (?:never|does not|cannot)\b"
)
_STEPS = r"(?:steps|iterations|rounds|epochs)"
#: A theorem that opens so says how long the method runs, and with which step.
_AFTER = re.compile(rf"(?:with [^@]*, )?after (#\d+) {_STEPS}\b")
_OF_SIZE = re.compile(rf"after [#$]\d+ {_STEPS} of (?:size|length) (#\d+),")
_STOPS = re.compile(r"\b(?:stop|halt|terminat|end|return|exit|steps at most)")
_STILL_SUPPOSING = re.compile(r"\b(?:assum|suppos|let\b|consider|if\b|run\b|fix\b)(?!.*\bthen\b)")
#: These go on with what is concluded, unless the theorem is still supposing.
_SPELLING_OUT = re.compile(r"mean|by which|determined|characteri")
_AN_AIM = re.compile(r"(?:\bthere (?:is|are|exists?) [^,;]*for which|\bsufficient conditions? for) $")
#: "Suppose that $s > 0$, it holds that" has a comma for "then".
_SPLICE = re.compile(
    r"^(?:suppose|assume|let)\b(?:(?!\b(?:for|if|when\w*|given)\b)[^@])*\d[,;] "
    r"(?:(?!\b(?:and|where|with|which|let|such|that|i\.e|assume|suppose|define\w*|given)\b)[^,;@#])+"
    r"\b(?:holds(?: that)?|satisf(?:y|ies)|have|is|bounded by)[ :]*$"
)
_TO_HOLD = re.compile(r" to hold|,? it (?:suffices|is (?:enough|sufficient))")
#: What stands before and after a hypothesis, where the conclusion is in words.
_TRAILS = re.compile(
    r"\w,? (?:(?:if|when(?:ever)?|provided(?: that)?|as (?:long|soon) as)(?: [a-z $\d]+ (?:obey|satisfie)s)?|"
    r"(?<!, )for(?: (?:all|every|each|any)(?: \w+)?)?) (?:#\d+(?:,| and|, and) )*$"
)
_CONCLUDES = re.compile(
    r"\bthen\b|^, the \w+ \w+s\b|^[^;]*\b(?:is|are|has|have|converges?|satisf\w+|achieves?|we|there)\b"
)
_OPENS = re.compile(r"(?:suppose|assume|consider|let)[a-z ]*|(?:if|when\w*|provided(?: that)?|for|with) ")
#: What may follow a conclusion.
_WHERE = re.compile(r",? where\b(?:(?!\bthen\b)[^,;])*")
_ADDED = re.compile(r"(?:,? (?:and|with|for(?: all| every)?) [#$]\d+)*(?: as well| too)?\.?")
#: "It is accepted with probability $p = 1/M$" claims that value.
_A_RESULT = re.compile(r"\b(?:is|are) \w+ed with probability $")
_IS_SUPPOSED = re.compile(
    r"(?:claim|it|this|statement|bound|inequality|result|§\d+) "
    r"(?:holds |is (?:\w+ )?(?:true|known|valid) |(?=(?:for|at) \$\d+(?:$|,| and)))"
    r"(?:for|at|of|up to)(?: some| step| round| time)? [$#](\d+)"
)
_TO_SHOW = re.compile(r"\b(?:check|verify|show|prove|see) (?:that )?(?:\w+ ){0,2}$")


def suppose_inductively(passage: HeardPassage, announced: Premise | None) -> bool:
    """Takes in "assume that the claim holds for $t$", of the last `announced` claim or of the theorem's."""
    scopes, utterance, found = passage.scopes, passage.utterance, _IS_SUPPOSED.search(passage.text)
    is_near = announced and announced.block is scopes.level.block and announced.dies > scopes.index.clock
    claims = [announced] if announced and is_near else scopes.proved.statements if scopes.proved else None
    if not found or claims is None:
        return False
    voice, before = utterance.voice_at(found.start()), passage.text[: found.start()]
    has_verb = re.search(r"holds|\bis\b", found[0]) or re.search(r"assume (?:the )?$", before)
    is_supposed = voice.mood in SUPPOSED and not voice.cue.startswith(("with", "for", "under"))
    if not (has_verb and is_supposed) or _TO_SHOW.search(before):
        return False
    tokens = utterance.inline(int(found[1]))
    with suppress(Unread):
        value = passage.reader.value(tokens, utterance.at)
        for claim in claims:
            if claim.formula and len(letters := subscript_letters(claim.formula)) == 1:
                formula = with_letter(claim.formula, min(letters), value)
                text = f"{claim.text}, at {spelled(tokens)}"
                premise = scopes.premise(Standing.GIVEN, tokens[0], text, formula)
                premise = scopes.add(replace(premise, is_case=True, is_hypothesis=True))
                scopes.passing["@" not in passage.text] += [premise] * (not scopes.in_proof)
    return True


def as_supposed(passage: HeardPassage, saying: Saying, voice: Voice) -> Voice:
    """Words that otherwise claim may say which run of a method the theorem is about."""
    before = passage.before(saying)
    is_opening = not (passage.scopes.level.claimed or re.search(r"\bthen\b|@", before))
    if voice.cue in ("by", "using") and is_opening and _RUNS.search(before):
        return voice._replace(mood=Mood.GIVEN, cue="define")
    is_tuned = voice.mood not in SUPPOSED and _IS_TUNED.search(f"{before}#{passage.after(saying)}")
    if is_tuned or (voice.mood is Mood.PLAIN and _sets_the_run(passage.text, saying)):
        return voice._replace(mood=Mood.CONDITION, cue="with")
    return voice


def _sets_the_run(text: str, saying: Saying) -> bool:
    """Not so "after $k \\le n$ steps", which claims that few are needed."""
    places = [found.start(1) for pattern in (_AFTER, _OF_SIZE) if (found := pattern.match(text))]
    is_claimed = {token.text for token in saying.tokens} & {r"\le", "<"} or _STOPS.search(text)
    return saying.position in places and not is_claimed


def as_concluded(passage: HeardPassage, saying: Saying, voice: Voice) -> Voice | None:
    """Words that otherwise suppose may be a part of the conclusion."""
    before, after, unsure = passage.before(saying), passage.after(saying), Voice(Mood.UNSURE, voice.cue)
    if voice.mood is Mood.GIVEN and _SPLICE.search(before) and not re.search(r" and |\bthen\b", after):
        return unsure
    if _may_conclude(passage, saying) or (voice.cue == "for" and _TO_HOLD.match(after)):
        return unsure
    if _STILL_SUPPOSING.search(before):
        return None
    is_drawn = re.search(r"\b(?:then|satisf\w+|obeys?)\b", before) or after.startswith(" hold")
    if (A_RULE.match(voice.cue) and is_drawn) or (voice.cue == "with" and _A_RESULT.search(before)):
        return Voice(Mood.CLAIM, voice.cue)
    if _AN_AIM.search(before) or (_SPELLING_OUT.match(voice.cue) and "where" not in before):
        return unsure
    is_added = voice.cue in ("with", "where") and _ADDED.fullmatch(after)
    is_chosen = voice.cue in ("take", "choose") and is_drawn
    return unsure if (is_added or is_chosen) and _bounds_a_result(saying) else None


def _bounds_a_result(saying: Saying) -> bool:
    """ "The estimate is unbiased, with variance $v \\le 1$", unlike "..., with $\\eta \\le 1$"."""
    signs = {it.text for it in saying.tokens}
    is_bound = signs & {r"\le", "<", r"\ge", ">"} and "=" not in signs and not saying.in_words
    return bool(is_bound) and not _tunes(saying, RATES | COUNTERS | {"T", "lambda", "delta"})


def _tunes(saying: Saying, parameters: set[str]) -> bool:
    subject = spelled(subject_of(saying.tokens)).lstrip("\\")
    return subject in parameters or bool(DOMAIN.fullmatch(saying.text))


def _may_conclude(passage: HeardPassage, saying: Saying) -> bool:
    """A theorem claims something. If no other formula does, its last may, whatever cue it has."""
    formulas = [it for it in passage.utterance.sayings if not it.in_words]
    if saying.in_words or not passage.is_closing or passage.scopes.level.claimed:
        return False
    before, rest = passage.before(saying), _WHERE.sub("", passage.after(saying))
    is_trailed = _ADDED.fullmatch(rest) and not passage.text.startswith(("suppose", "assume", "let"))
    is_last = formulas[-1].position == saying.position or is_trailed
    if not is_last or any(it.voice.mood not in SUPPOSED for it in formulas):
        return False
    is_new = "=" in saying.text and passage.reader.names(subject_of(saying.tokens)) <= passage.newcomers
    is_first = _OPENS.fullmatch(before) or (before.endswith("where ") and is_new)
    return not (_tunes(saying, RATES) or is_first or _TRAILS.search(before) or _CONCLUDES.search(rest))
