"""Whether a sentence supposes a formula, makes it a condition of its claim, or asserts it.

A sentence is searched as lower-case text in which part k is `#k` if it is a relation, `$k` if it is another
inline formula, `@k` if it is a display, and `§k` if it is a reference.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from enum import Enum, auto
from typing import NamedTuple

from proofs_check.manuscript.discourse.reservations import NO_CONDITION, TENTATIVE, reservation


class Mood(Enum):
    #: Nothing says how it is meant.
    PLAIN = auto()
    #: Supposed or defined from here on.
    GIVEN = auto()
    #: Supposed for the claims of this sentence.
    CONDITION = auto()
    CLAIM = auto()
    #: Wished for, or true of some values only, or roughly.
    UNSURE = auto()
    #: It may be said not to hold.
    DENIED = auto()


class Voice(NamedTuple):
    mood: Mood
    #: The words that set it.
    cue: str = ""
    #: Words that weaken it, and were not understood.
    reserve: str = ""
    #: The words, if any, that `frames` finds out of place: at the start of its sentence, and in its clause.
    opening: str = ""
    unframed: str = ""


_PART = r"[#$@]\d+"
_OPENING = r"(?:^\W*|(?<=[,;:] )|(?<=\band )|(?<=\bwe )|(?<=\bnow )|(?<=\bfirst )|(?<=\bnext )|(?<=\balso )|"
_OPENING += r"(?<=\bthen )|(?<=\bus )|(?<=\bmay )|(?<=\bcan )|(?<=\bwill )|(?<=\binstead )|(?<=\d )|"
_OPENING += r"(?<=\bfurther )|(?<=\bthroughout )|(?<=\bsection )|(?<=\bsimply ))"
_ASIDE = r"(?: \w+)? (?:together|it|this|these|differently|aside)\b| out\b| down\b"
#: The text takes these from elsewhere, and offers no reason.
QUOTING = r"take (?:it )?(?:as known|for granted)|without proof|we quote|use the (?:\w+ )?facts(?= #)"
#: "It remains to bound the sum: [display]" goes on to do so.
_NO_WISH = (
    r"(?! not\b|(?: is)?(?: to)? (?:bound|control|compute|average|estimate|evaluate|sum|expand|simplify|"
    r"combine|"
    r"apply|use|note|observe|handle|treat|add|integrate|unroll|telescope)\b[^@#]*[,:])"
)
#: Main clauses. Each holds until the next.
_MAIN = {
    Mood.GIVEN: (
        rf"\bmake the (?:\w+ )?assumptions?\b|\b(?:{QUOTING})|^\W*\([ah]\d\)(?=\W* #)|\bask that\b|"
        r"\b(?:our|standing|following) (?:conditions|assumptions|hypotheses)(?: are)?(?=:)|"
        r"\b(?:point|iterate|step|update|estimat\w+)[^,;@]* is (?:determined|characteri[sz]ed) by(?= @)|"
        r"\b(?:without loss of generality|w\.?l\.?o\.?g\.?)(?=,? #)|\b(?:normali[sz]|scal)ed so that\b|"
        r"^(?:our|the) (?:only |main |key |standing )?assumption(?: on the \w+)? is that\b|"
        r"\brestrict (?:our )?(?:attention|ourselves) to\b(?=[a-z ]* #)|"
        r"\b(?:suppose|assume)s?\b|\blet\b(?!'s| us| me)|"
        r"\b(?:define|denote)[sd]?\b(?! above| earlier| before)(?: by| as)?|"
        rf"{_OPENING}(?:fix|set|put|choose|pick|take|consider|write|introduce|initiali[sz]e|require)\b"
        rf"(?!{_ASIDE})(?!(?: [a-z]+)* \$\d+ as\b|"
        r" (?:total |the )?(?:expectations?|logarithms?|norms?|sum|identity|inequality)\b)"
        r"(?<!can write)(?<!may write)|"
        r"\babbreviate\b|\b(?:by which we mean|means that|meaning that|initiali[sz]ed|"
        r"(?<!this )(?<!ing the )(?<!by the )(?<!from the )"
        r"(?:iterates|updates?(?: rule)?|recursion|recurrence))"
        r"(?=[ :]*(?:(?:is|are|by|as|reads?|follows|via|according to|that)[ :,]*)*(?:[#@]|for ))|"
        r"\bstart(?:s|ing)? (?:from|at|with)\b(?= [a-z ]*#)|"
        r"\b(?:sett?(?:ing)?|equating) (?:[\w$]+ ){1,5}to (?:zero|\$\d+)(?:,? (?:we )?\w+s?(?= @))?|"
        r"\b(?:smallest|largest|m(?:in|ax)imi[sz]ed|optimi[sz]ed) (?:at|by|for|when)\b"
        r"(?: (?:\w+ing|the choice))?"
    ),
    Mood.CLAIM: (
        r"\b(?:then|hence|thus|therefore|consequently|whence|so(?! long| far)|implies|imply|yields?|gives?|"
        r"follows|leads? to|results? in|arrive at|obtain|get|conclude|deduce|leaves|shows?|becomes|proves|"
        r"we (?:\w+ )?(?:have|find|see|bound|compute|know|used?|read off)|it holds|ensures|tells us|"
        r"one (?:\w+ )?(?:has|checks|finds|gets|obtains|sees)|(?<!this )note|observe|notice|recall|"
        r"guarantees?|clearly|"
        r"rewrite|can be written|in (?:which|this|that) case)\b"
    ),
    Mood.UNSURE: (
        rf"\b(?:(?:suffices|enough to|need|want|wish|aim(?! for)|goal|remains to){_NO_WISH}|"
        r"whether(?! or not)|solv\w+|solutions?(?![^@#]*[,:][^@#]*\b(?:we|then)\b)|"
        r"roots? of|is equivalent to|if and only if|iff|only if|ensure|must satisfy|we claim|"
        r"(?:will|shall|to|us|we|we (?:now|first|next)) (?:show|prove|verify|establish)|"
        r"(?:claim|result) (?:is|reads|states|says)(?=(?: that)?[ :]*[#@])|either|we say|is (?:called|said)|"
        r"for example|for instance|e\.g|the event|"
        r"impos\w+|(?:attained|achieved) (?:at|by|for)|holds? (?:exactly|precisely) when|th(?:is|at) event|"
        r"(?:constraints?|conditions?|hypothesis|requir\w+|subject to|restrict to|regime|once|say|satisfying|"
        r"(?:that|which|should|to) satisf\w+)(?: is| are| reads?| that)?(?=[ :]*@))\b"
    ),
    Mood.CONDITION: r"\b(?:if|when(?:ever)?|provided(?: that)?)(?=,? for )",
}
#: Subordinate clauses and phrases. Each ends at a comma.
_SUBORDINATE = {
    Mood.CONDITION: (
        rf"\b(?:for(?! {NO_CONDITION})(?: all| every| each| any| some)?|"
        r"if(?: we (?:now )?(?:set|let|take|choose|pick)(?= #))?|"
        r"when(?:ever)?|provided|as (?:soon|long) as|so long as|"
        r"given|with|assuming|supposing|under|in (?:the )?case|case)\b(?! by| in)"
    ),
    Mood.GIVEN: r"\b(?:where|here|setting|letting|taking|choosing|writing|defining|denoting|picking)\b",
    Mood.CLAIM: (
        r"\b(?:(?:together|along|combin\w+(?: \w+)?|compar\w+) with(?= #)|"
        r"since|because|using|as(?= #)|by(?= #)|due to|recalling|noting|the fact that|thanks to)\b"
    ),
    Mood.UNSURE: (
        r"\b(?:(?<!ize )(?<!ise )at|until|before|than|like|unlike|instead of|replacing|substituting|"
        r"plugging)(?: in)?(?= #)"
    ),
}
_CUES = re.compile(
    "|".join(
        f"(?P<{level}{mood.name}>{pattern})"
        for level, table in (("main", _MAIN), ("sub", _SUBORDINATE))
        for mood, pattern in table.items()
    )
    + r"|(?P<stop>[,;:])|(?P<display>@\d+)"
)
_STRONG = ("then", "hence", "thus", "therefore", "consequently", "whence", "so")
#: What holds of the whole sentence, wherever it stands in it.
INEXACT = re.compile(
    r"\b(sufficiently (?:large|small)|(?:large|small) enough|for (?:all )?(?:even|odd|large|small)|"
    r"(?:universal|absolute|numerical|some) constants?|up to (?:[\w-]+ ){0,3}(?:constants?|factors?|terms?)|"
    r"(?:ignor|neglect|omitt)ing|to (?:first|leading) order|eventually|asymptotically|"
    r"as [$#]\d+ (?:grows|tends|goes|increases)|heuristically|roughly|approximately|"
    r"mod(?:ulo)?(?= \d| \$)|"
    r"with (?:high )?probability(?! #\d+, and| one\b(?![ -]half| minus)| 1\b(?! ?[-/]))|"
    r"w\.p|w\.h\.p|(?:on|under|given) th(?:e|is|at) (?:\w+ )?event|conjecture|"
    r"condition(?:ed|ing|al|ally) on(?! the past)|outside|^(?:on|off|in)(?= \$))\b"
)
EXISTS = re.compile(r"\b(for some|there (?:is|are|exists?))\b")
_NOTHING_NEW = re.compile(r"there (?:is|are) (?:no|fewer|less|more|at (?:most|least)|only|exactly)\b")
_DENIAL = re.compile(
    r"\b(?:(?<!whether or )not(?! necessarily)|never|cannot|unless|fails?|false|violate[sd]|neither|nor|"
    r"except|impossible|absurd|wrong\w*|contradict\w*)\b"
)
#: What follows one of these says nothing of a formula before it.
_ONWARD = re.compile(
    r"\b(?:so|hence|thus|therefore|and (?:the|there))\b|\b(?:which|this)(?! holds| is| was)\b|$"
)
#: Right after these, a display tells which things are meant.
_POSED = {
    Mood.CLAIM: re.compile(
        r"\b(?:such that|satisfies the system|(?:differential equation|ode|sde)\W*)[ :]*$"
    ),
    Mood.PLAIN: re.compile(r"\b(?:such that|system|equation|ode|sde|problem|program|form|case)\W*$"),
}
_DEFINED_AS = re.compile(r"\bdefine[ds]?(?: (?!and\b|then\b)[a-z]+| \$\d+){0,5} as $")
_ALTERNATIVE = re.compile(rf"{_PART},? or (?:else )?{_PART}")
_SET_ASIDE = re.compile(r" (?:is|was|are|being|follows|can|has|will)\b")
_CONNECTIVE = re.compile(
    r"[ ,;]*(?:and|\(\w+\))?[ ,:]*$|.*\b(?:that|satisf\w+|obey\w*|for (?:all|every|each|any)|where|with)\b|"
    r"[^;]*\b(?:by|as|be|is|are|and|follows|via|rule|update|iterates?)[ ,:]*$"
)


class Moods:
    """`at` gives the voice at each position of a sentence."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts, self._voices = [0], [Voice(Mood.PLAIN)]
        main, sub, since = Voice(Mood.PLAIN), None, 0
        for cue in _CUES.finditer(text):
            kind, words = str(cue.lastgroup), cue[0].strip(" ([")
            if kind == "stop" or kind == "display":
                if not sub or self._goes_on(sub, text[since : cue.start()], text[cue.start() :]):
                    continue
                sub = None
            elif kind.startswith("sub"):
                mood = Mood[kind[3:]]
                if words == "as" and re.search(
                    r"\b(?:define|and)(?: [a-z]+){0,3} [#$]\d+ $", text[: cue.start()]
                ):
                    mood = Mood.GIVEN if main.cue == "define" else mood
                if words == "with" and sub and sub.mood is Mood.CONDITION and sub.cue != "with":
                    words = sub.cue if sub.cue.startswith("for ") or main.mood is not Mood.GIVEN else words
                if main.mood is Mood.GIVEN and words == "with":
                    mood = Mood.GIVEN
                sub, since = Voice(mood, words), cue.end()
            elif words.startswith("to ") and main.cue.startswith("use") and text.startswith(" @", cue.end()):
                sub = None
            elif not _stays(main, Mood[kind[4:]], words, text[: cue.start()]):
                main, sub = Voice(Mood[kind[4:]], words), None
            elif sub and sub.mood is Mood.CONDITION:
                sub = None
            self._starts.append(cue.start())
            self._voices.append(sub or main)

    @staticmethod
    def _goes_on(sub: Voice, so_far: str, rest: str) -> bool:
        """Whether this comma or display is within the subordinate clause."""
        if rest[0] == "@":
            is_object = re.search(r"(?:^|\band|\bthat|\bis|\bare|\bas|\bby|satisf\w+)[ ,]*$", so_far)
            is_object = is_object or re.search(
                r"^(?: an?| the| constant)* (?:step ?size|learning rate) $", so_far
            )
            is_phrase = sub.cue in ("under", "with", "given") and re.search(
                r"\b(?:is|are|satisfies)[ ,]*$", so_far
            )
            is_object = None if re.search(r"#\d+ (?!and|that|such)[a-z]", so_far) else is_object
            return bool(is_object) and not sub.cue.startswith("for") and not is_phrase
        listed = re.match(r", (?:and )?[#$]\d+(?:,| and\b)(.*)", rest)
        ends_list = re.match(r", (?:and )?[#$]\d+ (?:then|we|it|@)|, and [#$]", rest)
        is_last = sub.cue in ("where", "here") and re.match(r", (?:and )?#", rest)
        return rest[0] == "," and bool(ends_list or is_last or (listed and re.search(_PART, listed[1])))

    def at(self, position: int) -> Voice:
        voice, text = self._unreserved(position), self.text
        part = re.compile(_PART).match(text, position)
        if voice.mood in (Mood.PLAIN, Mood.CLAIM) and (doubt := TENTATIVE.search(text, 0, position)):
            return Voice(Mood.UNSURE, doubt[0])
        if not part or voice.mood in (Mood.UNSURE, Mood.DENIED):
            return voice
        if voice.cue.endswith("case") and _SET_ASIDE.match(text, part.end()):
            return Voice(Mood.DENIED, "the case")
        if voice.mood is Mood.GIVEN and part[0][0] == "@" and _is_out_of_reach(text[:position], voice.cue):
            voice = Voice(Mood.PLAIN)
        inexact = INEXACT.search(text, 0, position) if voice.cue in ("suppose", "assume") else None
        if inexact and voice.cue in text[: inexact.start()]:
            return voice._replace(reserve=inexact[0])
        # After a mere symbol comes its predicate, which `properties` weighs.
        return voice._replace(
            reserve=reservation(text, position, len(text) if part[0][0] == "$" else part.end())
        )

    def _unreserved(self, position: int) -> Voice:
        voice, text = self._voices[bisect_right(self._starts, position) - 1], self.text
        start = max(text.rfind(sign, 0, position) for sign in ",;") + 1
        after = re.match(r"[#$@]?\d*[ ,]*((?:which |this |but )?(?:[a-z]+ ){0,3}[a-z]*)", text[position:])
        denial = _DENIAL.search(text, start, position) or (
            after
            and _DENIAL.search(after[1].split(" for")[0].removesuffix("is not" * text.endswith("is not")))
        )
        if denial and not (voice.mood is Mood.GIVEN and denial[0].startswith("contradict")):
            return Voice(Mood.DENIED, denial[0])
        if any(found.start() <= position < found.end() for found in _ALTERNATIVE.finditer(text)):
            return Voice(Mood.DENIED, "or")
        if voice.mood in (Mood.PLAIN, Mood.CLAIM):
            trailing = after and re.search(_MAIN[Mood.UNSURE], after[1])
            is_derived = voice.mood is Mood.CLAIM and trailing and trailing[0] == "is equivalent to"
            posed = _POSED[voice.mood].search(text, 0, position) if text.startswith("@", position) else None
            trailing = posed or (None if is_derived else trailing)
            onward = _ONWARD.search(text, position)
            own = text[: onward.start() if onward else None]
            if hedge := INEXACT.search(own) or EXISTS.search(_NOTHING_NEW.sub("", own)) or trailing:
                return Voice(Mood.UNSURE, hedge[0])
        elif hedge := INEXACT.search(text, position):
            # "Suppose that [display] with high probability" supposes less than the display says.
            return Voice(Mood.UNSURE, hedge[0]) if text[position] == "@" else voice
        return voice


def _is_out_of_reach(before: str, cue: str) -> bool:
    """In "let $y = 2x$ and expand: [display]", the word "let" has been used up."""
    clause = before[max(before.rfind(cue), 0) :]
    *said, rest = re.split(r"[#@]\d+", clause)
    is_open = re.search(r"\b(?:for|if|when\w*|surely|follows)\b", clause)
    is_closed = not is_open and re.search(r"(?:#\d+|\$\d+ (?:is|be|are) [^$]*), $", clause)
    return bool(is_closed or (said and not _CONNECTIVE.match(rest)))


def _stays(main: Voice, mood: Mood, words: str, before: str) -> bool:
    """In "assume that for all x we have" and "we need to show", nothing is concluded yet."""
    if mood is not Mood.CLAIM or words in _STRONG:
        return False
    if (words == "follows" and _DEFINED_AS.search(before)) or before.endswith(("assume ", "suppose ")):
        return True
    is_reported = re.search(r"\b(?:suppose|assume|such|mean)s?\b[^;]*\b(?:that|i\.e)\b", before) is not None
    # In "to show this, we have", the purpose has been stated.
    if main.cue.startswith("to ") and re.search(rf"{main.cue} (?:this|it|the \w+|§\d+),[^#@]*$", before):
        return False
    is_pending = main.mood is Mood.UNSURE or (main.mood is Mood.CONDITION and "@" not in before)
    return is_pending or (main.mood is Mood.GIVEN and is_reported)
