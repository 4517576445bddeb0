"""Whether a sentence supposes a formula, makes it a condition of its claim, or asserts it.

Sentences are searched in the form that `grammar` describes.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from enum import Enum, auto
from typing import NamedTuple

from proofs_check.manuscript.discourse.grammar import (
    Link,
    ProseClause,
    clause_at,
    clauses_of,
    introduction_of,
    reach_of,
)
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


ASSERTING = (Mood.PLAIN, Mood.CLAIM)
SUPPOSED = (Mood.GIVEN, Mood.CONDITION)
#: The cues of what a claim may need although it shares no symbol with it.
SUPPOSING = ("suppos", "assum", "case", "in case", "in the case", "if", "when", "provided", "as ", "so long")
#: The cues of a reason, of a best value, and of an update rule.
RECALLS = ("since", "because", "as", "recall", "recalling", "using", "the fact that")
OPTIMUM = re.compile(r"smallest|largest|least|greatest|m(?:in|ax)imi[sz]ed|optimi[sz]ed")
A_RULE = re.compile(r"iterates|update|recur")
_PART = r"[#$@]\d+"
_OPENING = r"(?:^\W*|(?<=[,;:] )|(?<=\band )|(?<=\bwe )|(?<=\bnow )|(?<=\bfirst )|(?<=\bnext )|(?<=\balso )|"
_OPENING += r"(?<=\bthen )|(?<=\bus )|(?<=\bmay )|(?<=\bcan )|(?<=\bwill )|(?<=\binstead )|(?<=\d )|"
_OPENING += r"(?<=\bfurther )|(?<=\bthroughout )|(?<=\bsection )|(?<=\bsimply )|(?<=\bwe only ))"
_ASIDE = r"(?: \w+)? (?:together|it|this|these|differently|aside)\b| out\b| down\b"
#: The text takes these from elsewhere, and offers no reason.
QUOTING = (
    r"take (?:it )?(?:as known|for granted)|without proof|we (?:quote|borrow|import)|"
    r"take (?:[\w-]+ ){0,5}(?:from the literature|as (?:given|known|our starting point))|"
    r"use the (?:\w+ )?facts(?= #)"
)
#: The text says that it will be shown. It is meant to hold, but nothing may rest on it yet.
ANNOUNCING = (
    r"we claim|(?:will|shall) see|"
    r"(?:will|shall|to|us|we|we (?:now|first|next)) (?:show|prove|verify|establish|argue(?= that))"
)
#: "It remains to bound the sum: [display]" goes on to do so, and "we need two estimates" states them.
_NO_WISH = (
    r"(?! not\b| only consider|(?: to do)?(?: is)?(?: to)? (?:bound|control|compute|average|estimate|"
    r"evaluate|sum|expand|simplify|combine|apply|use|note|observe|handle|treat|add|integrate|unroll|"
    r"telescope|express|write|rewrite|insert|substitute|plug|rearrange)\b(?:[^@#]*[,:]|(?: that)? @)|"
    r"(?<=need)(?: (?!to\b)[\w-]+){1,3} (?:fact|estimate|inequalit|identit|lemma|observation|"
    r"formula|ingredient|tool)\w*(?: of [a-z ]+)?\W* @)"
)
#: Main clauses. Each holds until the next.
_MAIN = {
    Mood.GIVEN: (
        rf"\bmake the (?:\w+ )?assumptions?\b|\b(?:{QUOTING})|^\W*\([ah]\d\)(?=\W* #)|\bask that\b|"
        r"\b(?:our|standing|following) (?:conditions|assumptions|hypotheses)(?: are)?(?=:)|"
        r"(?:(?<=is )|(?<=are ))(?:determined|characteri[sz]ed) by(?= @)|^say(?= we| that(?! again)| #)|"
        r"\b(?:without loss of generality|w\.?l\.?o\.?g\.?)(?=,? #)|\b(?:normali[sz]|scal)ed so that\b|"
        r"^(?:our|the) (?:only |main |key |standing )?(?:assumption|hypothes[ie])s?"
        r"(?: on (?:the \w+|\$\d+))? (?:is|are)(?: that\b|(?= #| the(?! .*consequence)))|"
        r"\brestrict (?:our )?(?:attention|ourselves) to\b(?=[a-z ]* #)|"
        r"\b(?:suppose|assume)s?\b(?! nothing)|\blet\b(?!'s| us| me)|"
        r"\b(?:define|denote)[sd]?\b(?! above| earlier| before)(?: by| as)?|"
        rf"{_OPENING}(?:fix|set|put|choose|pick|take|consider|write|introduce|initiali[sz]e|require)\b"
        rf"(?!{_ASIDE})(?!(?: [a-z]+)* \$\d+ as\b|"
        r" (?:total |the )?(?:expectations?|logarithms?|norms?|sum|identity|inequality)\b)"
        r"(?<!can write)(?<!may write)|"
        r"\bwe use(?= [a-z' -]*(?:parameter|step ?size|learning rate|schedule)s?:? @)|"
        r"\bwe work in the(?: [a-z-]+){1,2} regime(?= #)|^(?:from now on|henceforth),?(?= #)|"
        r"(?:^|(?<=we ))keep(?= #)|\babbreviate\b|\b(?:by which we mean|means that|meaning that|"
        r"initiali[sz]ed|(?<!this )(?<!ing the )(?<!by the )(?<!from the )"
        r"(?:iterates|updates?(?: rule)?|recursion|recurrence))"
        r"(?=[ :]*(?:(?:is|are|by|as|reads?|follows|via|according to|that)[ :,]*)*(?:[#@]|for ))|"
        r"\bstart(?:s|ing|ed)? (?:from|at|with)\b(?= [a-z ]*#)|"
        r"\b(?:sett?(?:ing)?|equating) (?:[\w$]+ ){1,5}to (?:zero|\$\d+)(?:,? (?:we )?\w+s?(?= @))?|"
        rf"\b(?<!at )(?:{OPTIMUM.pattern}) (?:at|by|for|when)\b(?: (?:\w+ing|the choice))?"
    ),
    Mood.CLAIM: (
        r"\b(?:then|hence|thus|therefore|consequently|whence|so(?! long| far| \w+ that)|implies|imply|"
        r"yields?|gives?|(?<=\d )(?:is enough|suffices) to (?:guarantee|ensure|get|have)(?=(?: that)? @)|"
        r"(?<!what )follows|leads? to|results? in|arrive at|obtain|get|conclude|deduce|leaves|shows?|"
        r"becomes|proves|(?:left|ends? up) with|"
        r"we (?!will see|shall see)(?:\w+ )?(?:have|find|see|bound|compute|know|used?|read off|attain)|"
        r"(?<=and )find(?= that| @)|it holds|ensures|tells us|"
        r"one (?:\w+ )?(?:has|checks|finds|gets|obtains|sees)|(?<!this )note|observe(?! an? | \$|"
        r" #\d+ (?!and|for)[a-z])|notice|recall|guarantees?|clearly|"
        r"rewrite|can be written|in (?:which|this|that|either) case)\b"
    ),
    Mood.UNSURE: (
        rf"\b(?:(?:suffices|enough to|need|want|wish|aim(?! for)|goal|remains to(?! show| prove)){_NO_WISH}|"
        r"would like|we hope|whether(?! or not)|solv\w+|solutions? (?:of|to)|"
        rf"roots? of|is equivalent to|if and only if|iff|only if|ensure|must satisfy|{ANNOUNCING}|"
        r"(?:claim|result) (?:is|reads|states|says)(?=(?: that)?[ :]*[#@])|either(?=.*\bor\b)|"
        r"we say(?! more)|is (?:called|said)(?![^@#]*: @)|for example|for instance|e\.g|the event|"
        r"impos\w+|(?:attained|achieved) (?:at|by|for)|holds? (?:exactly|precisely) when|th(?:is|at) event|"
        r"(?:constraints?|conditions?|(?<=the )hypothesis|requir\w+|subject to|restrict to|regime|once|say|"
        r"satisfying|(?:that|which|should|to) satisf\w+)(?: is| are| reads?| that)?(?=[ :]*@))\b"
    ),
    Mood.CONDITION: r"\b(?:if|when(?:ever)?|provided(?: that)?)(?=,? for )",
}
#: Subordinate clauses and phrases. Each ends at a comma.
_SUBORDINATE = {
    Mood.CONDITION: (
        rf"\b(?:(?<!suffices )(?<!suffice )(?<!sufficient )(?<!enough )for(?! {NO_CONDITION})(?: all| every|"
        r" each| any| some)?|if(?: we (?:now )?(?:set|let|take|choose|pick|have)(?= #))?|^at(?= #)|"
        r"when(?:ever)?|provided|as (?:soon|long) as|so long as|given|with(?! respect)|assuming|supposing|"
        r"under|in (?:the )?case|case)\b(?! (?:by|in)\b)"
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
#: In "the method with $s \le 1$ satisfies", the phrase has ended without a comma.
_MAIN_VERB = (
    r"(?<!that )(?<!which )(?<!and )(?<!to )\b(?:satisf(?:y|ies)|obeys?|ha(?:s|ve)|achieves?|attains?|"
    r"incurs?|enjoys?|suffers?|converges?|reach(?:es)?|outputs?|returns?|produces?|finds?|makes?|keeps?|"
    r"is|are)\b|(?<=\d )(?!implies|means)[a-z]+[^s ]s(?= #)"
)
#: What such a thing comes "with" is claimed of it.
_A_RESULT = re.compile(
    r"\b(?:outputs?|returns?|finds?|produces?|reach(?:es)?|yields?|computes?|gives?|obtain|get|(?:arrive|"
    r"end|stop|terminate)s? (?:at|in|with))\b,? (?:an?|some|[#$]\d+)(?: [a-z-]+){0,3}(?: [#$]\d+)? $"
)
_UNFINISHED = re.compile(
    r"(?:for|if|when\w*|given|under|in)\b(?:.*\d|(?: [a-z]+){3})[a-z0-9 ]*(?<!and)(?<! in) (#\d+)"
)
#: In "for any stable method [relation] with $c = 2$", it is not the last formula that is claimed.
_QUALIFIED = re.compile(r"(?:for|under|in)(?: [a-z]+){3,} (#\d+)(?:,? (?:with|for(?: all| every)?) [#$]\d+)+")
#: "Under these assumptions" is whole, and needs no comma.
_WHOLE_PHRASE = re.compile(
    r"\b(?:this|that|these|those|above|same|stated|previous) "
    r"(?:assumptions|conditions|hypotheses|choices?|notation) (?=#\d+(?: and #\d+)*(?:$| holds?\b))"
)
#: These only say which thing is meant: "the point defined by ... satisfies" goes on to claim.
_ATTRIBUTE = re.compile(r"de(?:fin|not)ed|start(?:ed|ing)|initiali[sz]ed|\w+ed so that|iterates|update|recur")
_FRONTED = re.compile(r"(?:(?:then|moreover|hence|thus),? |.*(?:, and|and,) )?(?:for(?: \w+)?|if|when\w*)")
#: A list of conditions that opens a sentence goes on only if something is left to be claimed.
_BEFORE_MAIN_CLAUSE = re.compile(
    r"(?=,)(?:(?:,|,? and) [#$]\d+)+"
    r"(?:(?: (?!hold)[a-z]+)?,(?! (?:and|where\w*|so|hence|thus|with|for|which|while|but|provided|if|"
    r"when\w*|as|i\.e|that is|in|\w+ly)\b)| (?:then|we|it|the|one|@))|"
    r", and (?:for )?(?:all|every|any) "
)
_CUES = re.compile(
    "|".join(
        f"(?P<{level}{mood.name}>{pattern})"
        for level, table in (("main", _MAIN), ("sub", _SUBORDINATE))
        for mood, pattern in table.items()
    )
    + rf"|(?P<verb>{_MAIN_VERB})|(?P<subject>(?<=\d )(?:the|its|our|this|every|each|any|it)\b)|"
    + r"(?P<again>, and that\b)|(?P<stop>[,;:])|(?P<display>@\d+)"
)
#: These wishes are not open to a further clause, as "we want that ..." is: a verb after them concludes.
_CLOSED = re.compile(r"solv|solution|root|impos|attained|achieved")
#: These name a thing, and a verb after them makes a claim of it.
_A_SUBJECT = re.compile(r"solution|root|the event")
#: "We use this to show" does show it.
_MEANS = re.compile(
    r"\b(?:us(?:e|es|ed)|appl(?:y|ies|ied)|combine|invoke)\b(?!.*\b(?:need|want|wish|remain))"
)
_STRONG = ("then", "hence", "thus", "therefore", "consequently", "whence", "so")
#: What holds of the whole sentence, wherever it stands in it.
INEXACT = re.compile(
    r"\b(sufficiently (?:large|small)|(?:large|small) enough|for (?:all )?(?:even|odd|large|small|distinct)|"
    r"(?:universal|absolute|numerical|some) constants?|up to (?:[\w-]+ ){0,3}(?:constants?|factors?|terms?)|"
    r"(?:ignor|neglect|omitt)ing(?! (?:the|an?) (?:last|(?:non-?)?negative|positive) )|to (?:first|"
    r"leading) order|eventually|asymptotically|"
    r"as [$#]\d+ (?:grows|tends|goes|increases)|heuristically|roughly|approximately|"
    r"mod(?:ulo)?(?= \d| \$)|"
    r"with (?:high )?probability(?! #\d+, and|(?: at (?:most|least))? @| one\b(?![ -]half| minus)|"
    r" 1\b(?! ?[-/]))|"
    r"w\.p|w\.h\.p|(?:on|under|given) th(?:e|is|at) (?:\w+ )?event|conjecture|"
    r"condition(?:ed|ing|al|ally) on(?! the past| \$\d+, [a-z ]*\$\d+ has (?:mean zero|zero mean)"
    r"(?: and (?:variance|second moment) at most \$\d+)?$)|outside|^(?:on|off|in)(?= \$))\b"
)
#: This probability is that of a draw, and weakens nothing that is then done with it.
_A_DRAW = re.compile(
    r"\b(?:draw|choose|pick|sample|select)s? [a-z ]*\$\d+[a-z ,]* with probability [#$]\d+,? and "
)
EXISTS = re.compile(
    r"\b(for some|there (?:is|are|exists?))\b(?! (?:no|fewer|less|more|at (?:most|least)|only|exactly)\b| "
    r"(?:[#$]\d+|two|three|four) [a-z]+s\b|[a-z -]*(?:[:,]|, namely) @)"
)
_DENIAL = re.compile(
    r"\b(?:(?<!whether or )not(?! necessarily| (?:hard|difficult) to| only)|never|cannot|unless|fails?|false|"
    r"violate[sd]|neither|nor|except|impossible|absurd|wrong\w*|contradict\w*)\b"
)
#: Only a clause with one of these can deny a whole formula: the one after its colon, or the one before it.
_POINTS_ON = re.compile(
    r"\b(?:following|true|false|holds?|valid|correct|wrong\w*|(?:im)?possible)\b|"
    r"\b(?:that|have|write|conclude|claim|say|be|of)\W*$"
)
_POINTS_BACK = re.compile(
    r"(?:\w+ )?(?:which|this|it|a(?= contradiction))\b(?! suffices| remains| solves| ensures|.{,24} improve|"
    r"(?: \w+)? (?:not|never) "
    r"(?!true|holds?|valid|correct|possible|happen|occur|satisfied|the\b|so\b|be\b))"
)
#: A denial that reaches past the end of its clause, into one that spells out what is denied.
_STILL_DENIED = re.compile(
    r"\b(?:not|never|no longer)(?= (?:make|assume|suppose|require|impose|need)\b[^,;#@]*"
    r"(?::|, (?:namely|i\.e|that is))[.,: ]*$)|"
    r"\b(?:cannot|not)(?= (?:choose|pick|take|set|true)\b[^,;#@]* so(?: that)? $)|"
    r"\bthere (?:is|are|exists?) no(?= [^,;#@]*(?:which|such that|with) $)"
)
#: A display after these is the value of something, whatever is said of that.
_A_VALUE = re.compile(r"\b(?:is|are|at (?:most|least)|by|to|than|probability)[ :]*$")
#: Right after these, a display tells which things are meant.
_POSED = {
    Mood.CLAIM: re.compile(
        r"\b(?:such that|satisfies the system|(?:differential equation|ode|sde)\W*)[ :]*$"
    ),
    Mood.PLAIN: re.compile(
        r"\b(?:such that|system|(?<!bellman )(?<!normal )equation|ode|sde|problem|program|of the form|"
        r"the case)[ :]*$"
    ),
}
_DEFINED_AS = re.compile(r"\bdefine[ds]?(?: (?!and\b|then\b)[a-z]+| \$\d+){0,5} as $")
_MAIN_CLAUSE = re.compile(r"#\d+, (?:the|no|we|it|an?)\b")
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
        outer = main
        fresh = [it.start for it in clauses_of(text) if it.start and _starts_afresh(text, it)]
        for cue in _CUES.finditer(text):
            kind, words = str(cue.lastgroup), cue[0].strip(" ([")
            while fresh and fresh[0] <= cue.start():
                main = Voice(Mood.PLAIN) if main.mood is Mood.UNSURE else main
                self._starts.append(fresh.pop(0))
                self._voices.append(sub or main)
            if kind == "again":
                # "Assume that A, so that B, and that C" goes back to what it assumes.
                assumed = [it for it in self._voices if it.cue in ("assume", "suppose")]
                main, sub = assumed[-1] if assumed and main.cue == "so" else main, None
            elif kind == "verb" and not sub and _A_SUBJECT.match(main.cue):
                main = Voice(Mood.PLAIN)
            elif kind == "verb" and _ends_attribute(main, sub, words):
                main, sub = outer, None
            elif kind in ("verb", "subject"):
                if not (sub and _is_main_clause(main, sub, text[since : cue.start()], cue)):
                    continue
                sub = None
            elif words == "with" and main.mood is not Mood.GIVEN and _A_RESULT.search(text, 0, cue.start()):
                sub, since = Voice(Mood.UNSURE, "such that"), cue.end()
            elif words == "," and _CLOSED.match(main.cue):
                main, sub = Voice(Mood.PLAIN), None
            elif kind == "stop" or kind == "display":
                if not sub or self._goes_on(
                    sub, text[:since], text[since : cue.start()], text[cue.start() :]
                ):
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
            elif _concludes(main, words, introduction_of(text, cue.start())):
                main, sub = Voice(Mood.CLAIM, "show"), None
            elif not _stays(main, Mood[kind[4:]], words, text[: cue.start()]):
                outer = outer if _ATTRIBUTE.match(main.cue) else main
                main, sub = Voice(Mood[kind[4:]], words), None
            elif sub and sub.mood is Mood.CONDITION:
                sub = None
            self._starts.append(cue.start())
            self._voices.append(sub or main)
        # "When $s > 0$ SGD attains [relation]" has a main clause somewhere.
        is_open = all(it.mood is Mood.CONDITION for it in self._voices[1:])
        whole, unfinished = _WHOLE_PHRASE.search(text), _UNFINISHED.fullmatch(text)
        if is_open and (qualified := _QUALIFIED.fullmatch(text)):
            self._starts.insert(place := bisect_right(self._starts, qualified.start(1)), qualified.start(1))
            self._voices.insert(place, Voice(Mood.PLAIN))
        elif is_open and (start := whole.end() if whole else unfinished.start(1) if unfinished else 0):
            kept = bisect_right(self._starts, start)
            self._starts[kept:], self._voices[kept:] = [start], [Voice(Mood.PLAIN)]

    @staticmethod
    def _goes_on(sub: Voice, opening: str, so_far: str, rest: str) -> bool:
        """Whether this comma or display is within the subordinate clause."""
        if rest[0] == "@":
            is_object = re.search(r"(?:^|\band|\bthat|\bis|\bare|\bas|\bby|satisf\w+|obeys?)[ ,]*$", so_far)
            is_object = is_object or re.search(
                r"^(?: an?| the| constant)* (?:step ?size|learning rate) $", so_far
            )
            is_phrase = sub.cue in ("under", "with", "given") and re.search(
                r"\b(?:is|are|satisfies|as|that|by)[ ,]*$", so_far
            )
            is_object = None if re.search(r"#\d+ (?!and|that|such)[a-z]", so_far) else is_object
            # "In the convex case [display]" has nothing else that it could claim.
            if re.search(r"\bin \w+ [\w -]*case$", opening) and rest[1:].isdigit():
                return False
            return bool(is_object) and not sub.cue.startswith("for") and not is_phrase
        if _FRONTED.fullmatch(opening):
            return bool(_BEFORE_MAIN_CLAUSE.match(rest))
        if sub.cue.startswith("for ") and re.fullmatch(r" [#$]\d+", so_far) and rest.startswith(", and #"):
            # "Assume A for all $k$, and B" has left the phrase.
            return not re.search(r"#\d+ for \w+$", opening)
        listed = re.match(r", (?:and )?[#$]\d+(?:,| and\b)(.*)", rest)
        ends_list = re.match(r", (?:and )?[#$]\d+ (?:then|we|it|@)|, and [#$]", rest)
        is_last = sub.cue in ("where", "here") and re.match(r", (?:and )?#", rest)
        return rest[0] == "," and bool(ends_list or is_last or (listed and re.search(_PART, listed[1])))

    def at(self, position: int) -> Voice:
        voice, text = self._unreserved(position), self.text
        part = re.compile(_PART).match(text, position)
        doubt = TENTATIVE.search(text[reach_of(text, position) : position])
        if voice.mood in ASSERTING and doubt:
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

    def _voice(self, position: int) -> Voice:
        return self._voices[bisect_right(self._starts, position) - 1]

    def _unreserved(self, position: int) -> Voice:
        voice, text, after = self._voice(position), self.text, _predicate_of(self.text, position)
        has_ended = voice.cue.startswith(("if", "when", "provided")) and _MAIN_CLAUSE.match(text, position)
        denial = _denial_before(text, position) or (None if has_ended else _DENIAL.search(after))
        if denial and not (voice.mood is Mood.GIVEN and denial[0].startswith("contradict")):
            return Voice(Mood.DENIED, denial[0])
        if any(found.start() <= position < found.end() for found in _ALTERNATIVE.finditer(text)):
            return Voice(Mood.DENIED, "or")
        if voice.mood in ASSERTING:
            trailing = re.search(_MAIN[Mood.UNSURE], after)
            is_derived = voice.mood is Mood.CLAIM and trailing and trailing[0] == "is equivalent to"
            posed = _POSED[voice.mood].search(text, 0, position) if text.startswith("@", position) else None
            trailing = posed or (None if is_derived else trailing)
            end = next(
                (it.start for it in clauses_of(text) if it.start > position and _is_onward(text, it)), None
            )
            # What a hypothesis says to exist has one value from there on.
            existing = (
                it
                for it in EXISTS.finditer(text[:end], reach_of(text, position))
                if not 0 < it.start() < position or self._voice(it.start() - 1).mood in ASSERTING
            )
            start = reach_of(text, position) * (clause_at(text, position).link is Link.REASON)
            start = drawn.end() if (drawn := _A_DRAW.search(text, 0, position)) else start
            inexact = INEXACT.search(
                text[:end], start * (drawn is not None or not re.search("probability|event", text[:start]))
            )
            if hedge := inexact or next(existing, None) or trailing:
                return Voice(Mood.UNSURE, hedge[0])
        elif hedge := INEXACT.search(text, position):
            # "Suppose that [display] with high probability" supposes less than the display says.
            return Voice(Mood.UNSURE, hedge[0]) if text[position] == "@" else voice
        return voice


def _starts_afresh(text: str, clause: ProseClause) -> bool:
    """In "we want that it is small, and the regret obeys", the wish goes on."""
    is_reported = re.search(r"(?:(?<!so)(?<!such) that|want[a-z ]*:) [^,;@#]*$", text[: clause.start])
    is_own = re.match(r"\W*and (?:we|this|it|to|for|by|indeed)\b", text[clause.start :])
    return clause.link is Link.TURN or (clause.link is Link.AND and bool(is_own or not is_reported))


def _ends_attribute(main: Voice, sub: Voice | None, verb: str) -> bool:
    is_within = sub and not sub.cue.startswith(("with", "for", "by"))
    return bool(_ATTRIBUTE.match(main.cue)) and verb not in ("is", "are") and not is_within


def _is_onward(text: str, clause: ProseClause) -> bool:
    """Whether it says nothing of a formula before it, as "which holds only roughly" does."""
    is_about_it = re.match(
        r"\W*(?:\w+ )?(?:which|this|it) (?:holds|(?:is|was)(?: \w+)? (?:true|valid|exact|correct|so))\b",
        text[clause.start :],
    )
    is_new = clause.link in (Link.RESULT, Link.AND) or re.match(r"\W*which", text[clause.start :])
    return bool(is_new and not is_about_it)


def _denial_before(text: str, position: int) -> re.Match[str] | None:
    words = introduction_of(text, position).rpartition(",")[2].rpartition(";")[2]
    if text[position : position + 1] == "@" and _A_VALUE.search(words):
        return None
    # In "the step is never too short: [display]", the display says the same in symbols.
    gloss, _, own = words.rpartition(":")
    denial = _DENIAL.search(words if _POINTS_ON.search(gloss) else own)
    return denial or _STILL_DENIED.search(text, 0, position)


def _predicate_of(text: str, position: int) -> str:
    """The first words that the sentence goes on to say of what stands here."""
    after = re.match(r"[#$@]?\d*[ ,]*((?:which |this |but )?(?:[a-z]+ ){0,3}[a-z]*)", text[position:])
    assert after is not None
    words = after[1].split(" for")[0].removesuffix("is not" * text.endswith("is not"))
    start, end = position + after.start(1), clause_at(text, position).end
    if start < end:
        return words[: end - start]
    return words * bool(_POINTS_BACK.match(text, start))


def _is_main_clause(main: Voice, sub: Voice, so_far: str, cue: re.Match[str]) -> bool:
    """Whether this verb or subject ends a condition, though no comma does."""
    if sub.mood is Mood.GIVEN and sub.cue.endswith("ing"):
        return cue.lastgroup == "verb" and bool(re.fullmatch(r" #\d+(?: and #\d+)? ", so_far))
    if sub.mood is not Mood.CONDITION or (
        main.mood is Mood.GIVEN and not cue[0].startswith(("satisf", "obey"))
    ):
        return False
    if cue.lastgroup == "subject":
        return bool(re.search(r"#\d+ $", so_far))
    # A clause has a verb of its own, and so has a phrase with "that" in it.
    is_phrase = sub.cue.startswith(("with", "for", "under"))
    return is_phrase and not re.search(r"\b(?:that|which|whose|where)\b|there $", so_far)


def _concludes(main: Voice, words: str, before: str) -> bool:
    """Not every "to show" is a purpose, and what is equivalent to a claim is one."""
    if words == "is equivalent to":
        return main.mood is Mood.CLAIM and before.endswith("which ")
    is_purpose = words.startswith("to ") and re.fullmatch(ANNOUNCING, words)
    return bool(is_purpose and main.mood in ASSERTING and _MEANS.search(before))


def _is_out_of_reach(before: str, cue: str) -> bool:
    """In "let $y = 2x$ and expand: [display]", the word "let" has been used up."""
    clause = before[max(before.rfind(cue), 0) :]
    *said, rest = re.split(r"[#@]\d+", clause)
    is_open = re.search(r"\b(?:for|if|when\w*|surely|follows)\b", clause)
    is_closed = not is_open and re.search(r"(?:#\d+|\$\d+ (?:is|be|are) [^$]*), $", clause)
    return bool(is_closed or (said and not _CONNECTIVE.match(rest)))


def _stays(main: Voice, mood: Mood, words: str, before: str) -> bool:
    """In "assume that for all x we have" and "we need to show", nothing is concluded yet."""
    if mood is Mood.UNSURE and re.search("assum|suppos|hypothes", main.cue) and main.mood is Mood.GIVEN:
        return words.startswith(("condition", "constraint", "hypothesis", "satisfying"))
    if mood is not Mood.CLAIM or words in _STRONG:
        return False
    if words in ("note", "notice", "observe", "recall") and re.search(r"\d,? and $", before):
        return main.mood is Mood.UNSURE
    if (words == "follows" and _DEFINED_AS.search(before)) or before.endswith(("assume ", "suppose ")):
        return True
    is_reported = re.search(r"\b(?:suppose|assume|such|mean)s?\b[^;]*\b(?:that|i\.e)\b", before) is not None
    is_pending = main.mood is Mood.UNSURE and not _CLOSED.match(main.cue)
    is_pending |= main.mood is Mood.CONDITION and "@" not in before
    return is_pending or (main.mood is Mood.GIVEN and is_reported)
