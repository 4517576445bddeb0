"""Signs that a display is a condition or a definition, and so no claim about all values."""

from __future__ import annotations

import re

from proofs_check.manuscript.source.outline import Display

_INTRODUCES = re.compile(
    r"\b(if|iff|suppose|supposing|assume|assumes|assuming|provided|whenever|when|unless|such that|so long as|"
    r"as long as|subject to|let|letting|defin\w+|denote\w*|set|setting|put|choose|choosing|pick|where|"
    r"solv\w+|solutions?|roots?|satisf\w+|requir\w+|constraints?|conditions?|updates?|recursion|recurrence|"
    r"given by|suffices|need|want|ensure|is equivalent to|contradiction|event|hypothesis|false|wrong\w*|"
    r"whether|fails?|not (?:true|hold|have)|with (?:high )?probability|for some|there (?:is|are|exists?))\b"
)
_CONCLUDES = re.compile(
    r"\b(then|hence|thus|therefore|so|we (?:\w+ )?(?:have|get|obtain|find|see|conclude|deduce)|"
    r"gives?|yields?|follows|implies|shows?|becomes)\b"
    r"(?! (?:that )?(?:long|the (?:update|constraint|condition|equation)))"
)
# These hold of the whole sentence, whatever follows them.
_PERVASIVE = ("with probability", "with high probability", "for some", "there ", "contradiction", "event")
_FOLLOWS = re.compile(
    r"^\W*(?:\w+ ){0,4}?(contradict\w*|with (?:high )?probability|for some|if and only if|"
    r"only (?:if|when|for)|is (?:false|wrong|impossible|absurd)|does not hold|fails|"
    r"has (?:\w+ ){1,3}?(?:solutions?|roots?)|for (?:all )?(?:sufficiently )?(?:large|small))\b"
)


def role_of(display: Display) -> str:
    """Why the sentence around it makes it no claim, or ""."""
    before = " ".join(display.before.words.lower().split())
    cues = list(_INTRODUCES.finditer(before))
    for cue in reversed(cues):
        if cue[0].startswith(_PERVASIVE) or not _CONCLUDES.search(before, cue.end()):
            # In "if $x > 0$, [display]" the condition is the inline formula.
            settled = re.match(r"(?: that)? (?:\w+ ){0,2}\$(?:,? (?:and )?\$)*[,:]$", before[cue.end() :])
            if not settled or cue[0].startswith(_PERVASIVE):
                return f"the text introduces it with `{cue[0]}`"
    following = _FOLLOWS.match(" ".join(display.after.words.lower().split()))
    return f"the text goes on with `{following[1]}`" if following else ""
