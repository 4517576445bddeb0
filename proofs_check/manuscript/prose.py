"""Signs that a display is a condition or a definition, and so no claim about all values."""

from __future__ import annotations

import re

from proofs_check.manuscript.remarks import words_between_rows
from proofs_check.manuscript.source.outline import Display

_INTRODUCES = re.compile(
    r"\b(if|iff|either|suppose|supposing|assume|assumes|assuming|provided|whenever|when|unless|such that|"
    r"so long as|as long as|subject to|let|letting|defin\w+|denote\w*|set|setting|put|choose|choosing|"
    r"pick|where|(?:that|which|must|should|to) satisf\w+|satisfying|"
    r"solv\w+|solutions?|(?<!square )roots?|requir\w+|constraints?|conditions?|updates?|recursion|recurrence|"
    r"(?:take|consider)(?= an?y? |\W*$| the (?:\w+ )?(?:equation|inequality|system))|"
    r"given by|suffices|need|want|ensure|is equivalent to|contradiction|event|hypothesis|false|wrong\w*|"
    r"whether|fails?|not (?:true|hold|have)|with (?:high )?probability|for some|there (?:is|are|exists?)|"
    r"(?:equal |derivative |gradient |it |this )to (?:zero|0)|"
    r"(?:attained|achieved|m(?:in|ax)imi[sz]ed) (?:at|by|for))\b"
)
_CONCLUDES = re.compile(
    r"\b(then|hence|thus|therefore|so|we (?:\w+ )?(?:have|find|see|bound|compute)|"
    r"get|obtain|conclude|deduce|arrive at|leads? to|results? in|"
    r"gives?|yields?|follows|implies|shows?|becomes)\b"
    r"(?! (?:that )?(?:long|the (?:update|constraint|condition|equation)))"
)
# In "assume that for all $x$ we have" and "we need to show", nothing is concluded yet.
_STILL_POSITED = re.compile(
    r"^((?:\w+ that|\w+ for (?:all|any|every|each) \$,?)(?: for (?:all|any|every|each) \$,?)?|"
    r"(?:suffices|need|want) to) (?:we have|show)"
)
# The claim is about some values or some constant only, or is not meant exactly.
_ASYMPTOTIC = re.compile(
    r"\b(sufficiently (?:large|small)|(?:large|small) enough|for (?:all )?(?:even|odd)|"
    r"(?:universal|absolute|numerical|some) constants?|up to (?:[\w-]+ ){0,3}(?:constants?|factors?|terms?)|"
    r"(?:ignor|neglect|omitt)ing|to (?:first|leading) order|heuristically|roughly|mod(?:ulo)?(?= \d| \$))\b"
)
# These hold of the whole sentence, whatever follows them.
_PERVASIVE = ("with probability", "with high probability", "for some", "there ", "contradiction", "event")
_VANISHES = (" to zero", " to 0")
_FOLLOWS = re.compile(
    r"^\W*(?:\w+ ){0,4}?(contradict\w*|with (?:high )?probability|for some|if and only if|"
    r"is equivalent to|holds? (?:exactly|precisely) when|"
    r"only (?:if|when|for)|is (?:false|wrong|impossible|absurd)|does not hold|fails|"
    r"has (?:\w+ ){1,3}?(?:solutions?|roots?)|for (?:all )?(?:sufficiently )?(?:large|small))\b"
)
_DENIES = re.compile(r"\b(not|no|never|cannot|unless|except\w*|otherwise|outside|fails?|false|violat\w+)\b")
# These only sound like cues.
_IDIOMS = re.compile(
    r"\blet(?: us|'s| me)\b(?! (?:\w+ )?(?:take|fix|consider|introduce|impose|restrict))|"
    r"\bput(?= \w* ?together)|\bneed the following(?: \w+)? (?:bound|inequality|"
    r"identity|lemma|fact|estimate)|\b(?:by|from|in view of|(?!follow|satisfy)\w+ing) (?:the |our |this )?"
    r"(?:\w+ )?(?:definitions?|conditions?|updates?|recursion|recurrence|hypothesis|constraints?)\b(?=[^,]*,)"
)
# The clause of one of these ends at a comma, and the display is then the main clause.
_SUBORDINATE = re.compile(r"(?:if|when|whenever|provided|(?:as|so) long as|\w+ing) [^,]*,$")
# So does this, where the condition is the inline formula.
_SETTLED = re.compile(r"\w+(?: that)? (?:\w+ ){0,2}\$(?:,? (?:and )?\$)*[,:]$")
# In "suppose that for all $x$, [display]" the clause goes on.
_QUANTIFIES = re.compile(r"(?:\w+ that|\w+),? for\b")


def role_of(display: Display, *, derived: bool) -> str:
    """Why the sentence around it makes it no claim, or "". No definition or condition is `derived`."""
    for words in (display.before.words, *words_between_rows(display.tokens)):
        if cue := _cue_in(" ".join(words.lower().split()), derived=derived):
            return f"the text introduces it with `{cue}`"
    after = " ".join(display.after.words.lower().split())
    if "or" in (after.strip(" ,"), display.before.words.strip(" ,")):
        return "it may be one of two alternatives"
    following = _FOLLOWS.match(after) or _ASYMPTOTIC.search(after[:60])
    return f"the text goes on with `{following[1]}`" if following else ""


def _cue_in(words: str, *, derived: bool) -> str:
    if limited := _ASYMPTOTIC.search(words):
        return limited[1]
    before = _IDIOMS.sub("", words)
    for cue in reversed(list(_INTRODUCES.finditer(before))):
        clause = _STILL_POSITED.sub(r"\1", before[cue.start() :])
        ended = (_SUBORDINATE.match(clause) or _SETTLED.match(clause)) and not _QUANTIFIES.match(clause)
        pervades = cue[0].startswith(_PERVASIVE) or cue[0].endswith(_VANISHES)
        if pervades or not (derived or ended or _CONCLUDES.search(clause, len(cue[0]))):
            return cue[0]
    return ""


def denies(display: Display) -> bool:
    """Whether its sentence may be saying that a formula in it does not hold."""
    return bool(_DENIES.search(f"{display.before.words} {display.after.words}".lower()))
