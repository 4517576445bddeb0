"""What "both", "their average" and "the weights" stand for."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from itertools import takewhile

from proofs_check.manuscript.discourse.descriptions import predicate_at
from proofs_check.manuscript.discourse.mentions import Mention, is_indexed, subject_of
from proofs_check.manuscript.discourse.properties import MEASURE, OF, OPTIMAL, SET
from proofs_check.manuscript.discourse.words import is_verb
from proofs_check.manuscript.tokens import Token, spelled

_NAMING = re.compile(r"(?:^|\b([a-z]+) |(?<=\d ))([a-z]{3,}?)s? (?:is |are )?[#$](\d+)")
_NAMED = re.compile(r"[#$](\d+) (?:be|are|denote) (the) ([a-z]{3,}?)s\b")
#: After any other word, as in "the cumulative loss", the noun alone may mean something else.
_BARE = {"", "a", "an", "the", "with", "and", "of", "its", "their", "each"}
_PHRASE = re.compile(
    r"(?:^|(?<=, )|(?<=that )|(?<=and )|(?<=if )|(?<=since )|(?<=assume )|(?<=suppose ))"
    r"(?:(?:all (?:the )?|the |these )(?P<noun>[a-z]{3,}?)s|(?:each|every) (?P<one>[a-z]{3,})|"
    r"(?P<pronoun>it|both|they|each of them))(?= )"
)
_OPENS = r"(?:(?:throughout|here|now|we|let|suppose|assume|that|moreover),? )*"
#: The symbols that a sentence brings in, or the one of which alone it speaks.
_TOPIC = re.compile(
    rf"(?:(?=[#$]\d+(?:(?:,| and) \$\d+)? (?:be|denotes?)\b)|^{_OPENS}(?:the (?:[a-z]+ ){{1,2}})?"
    r"(?=[#$]\d+ (?:is|has)\b(?!.*(?:(?<!and )\b(?:is|are|has|have)\b|@))))[#$](\d+)"
)
_ITS = re.compile(
    rf"\bits ({MEASURE})(?:(?<!gradient) [#$]\d+)?(?=$|[,;]| (?:and|is|are|be|ha(?:s|ve)|lies?|equals)\b)"
)
#: Another thing that "it" may be: "let $x$ minimise $f$", "let $X$ be a sample from $P$", "the noise is".
_RIVAL = re.compile(
    r"\b(?:of(?! order| size| dimension)|from(?! below)|(?:on)?to|at(?! most| least)|m..imi[sz]es?)"
    r"(?: [a-z]+){0,3} \$\d+(?![\d-])|\b(?:the|an?|every|each)(?: [a-z-]+){1,3} (?:is|has)\b|"
    r"\b(?:since|because|as|have|hence|thus|so|then|using|by|gives?) #|\b(?:adds?|plus)\b"
)
_FUNCTION = re.compile(
    r"[#$](\d+) (?:is|be|has|denotes?|that are)\b[^#@]{0,40}?(?:convex|smooth|lipschitz)|"
    r"(?:minimi[sz]e|(?:convex|smooth|lipschitz|differentiable) (?:function|objective|loss)) [#$](\d+)"
)
#: Each is said of the one function that the text has just spoken of.
_OPTIMUM = re.compile(
    r"(\$\d+) (?:be|is|denotes?) (?:an?|the|its|any) (?:unique |global )*"
    rf"({OPTIMAL}|solution)(?=$|[,;]| and\b)"
)
_OWNER = re.compile(rf"[#$](\d+) be\b(?! \w+ (?:unique |global )*(?:{OPTIMAL}|solution)(?! of))")
_ITS_VALUE = re.compile(
    r"\bits (?:global )?(minimum(?: value)?|optimal value|infimum) is (\$\d+)(?=$|[,;]| and\b)"
)
_ATTAINED = re.compile(rf"(minimum(?: value)?(?: \$\d+)? {OF}\$(\d+)), attained at (\$\d+)$")
#: All that the sentence says of the problem.
_OVER_A_SET = re.compile(
    rf"^we (?:seek )?minimi[sz]e (?:an? (?:[a-z-]+,? ){{1,3}})?\$(\d+) over "
    rf"(?:{SET}|the \w+ simplex )\$(\d+)(?:, #\d+| of diameter [#$]\d+)?(?:$|; (?:let )?\$\d+ (?:be|is|den))"
)
_AT_A_POINT = re.compile(r"\\nabla[^(]+\((x|w|\\theta)\)")
_THROUGHOUT = re.compile(
    rf"#(\d+)(?: holds)? (?:everywhere|(?:on|over|throughout) {SET}\$(\d+))(?=$|;|,? (?:and|with|where)\b)"
)
#: Words that are put more plainly if the formula `k` after them is written so.
_BY_FORMULA = (
    (
        r"(\b(?:(?:fix|pick|choose|play|select)s?(?: [a-z]+){0,2}|a fixed) \$\d+) "
        rf"(?:in|from(?=[a-z ]* set))(?= {SET}\$(?P<k>\d+))",
        r"(?:\\math\w+ ?)?\{?[A-Z]\}?|\[.*\]",
        r"\1 lying in",
    ),
    (r"\bbounded(?= in \$(?P<k>\d+))", r"\[.*\]", "lying"),
    (r"(?<=\d )(is|are)(?= \$(?P<k>\d+))", r"\\pm ?1", r"\1 equal to"),
)
#: The problem may be another than to minimise that function everywhere.
_A_PROBLEM = re.compile(
    r"@|\b(?:over|subject|constrain|feasible|set\b(?! of minimi)|ball|simplex|domain|regulari|penal|"
    r"ridge|plus|add|[io]n [#$]|dual|activation|link|under|within|among|such that|solv|equation|system|"
    r"minimi[sz]e (?![#$]|it\b|an? (?:\S+ ){1,3}function \$))|\d and [#$]\d+ (?:be|are) (?!an?\b|the|its)"
)
_UNCONSTRAINED = re.compile(r"(?:[^=]+=)?\\min(?:_\w|_\{\w\\in\\mathbb\{R\}\^\w\})? ?[fF](?:\(\w\))?")
#: From here on, what is optimal may be largest, or least within a set.
_MAXIMISING = re.compile(r"maximi[sz]|concave|reward|utility|likelihood|payoff|profit|\bdual (?:func|obj)")
_WITHIN_A_SET = re.compile(r"\bwe minimi[sz]e (?:\$\d+|[a-z ]+) (?:(?:on|over) (?:it\b|\$)|subject to)")
_PAIR = re.compile(r"\blet #(\d+) and #(\d+)(?= be (?!an? |the |such )(?:[a-z-]+ ){0,3}[a-z]+[^su]s\b)")
_SIDE = re.compile(
    r"^(?:(?:call|denote) the right[ -]hand side (?:by )?|"
    r"let (?=\$\d+ (?:be|denote) the right[ -]hand side$))"
    r"\$(\d+)(?: \w+ the right[ -]hand side)?$"
)
_OTHER_PLURAL = re.compile(r"\d.*(?<! be)(?<! are)(?<! denote) the [a-z]+s\b.* their ")
_POINTS = {"x", "w", r"\theta"}
_MEAN = r"the (?:sample|empirical) (?:mean|average)"
_AVERAGE = re.compile(
    rf"\$(\d+) (?:(?:be|is|denotes?) {_MEAN}|for their average)(?! of| \w+ed\b)|{_MEAN} \$(\d+)"
)


class Referents:
    def __init__(self) -> None:
        self._nouns: dict[str, dict[str, Mention]] = defaultdict(dict)
        #: The symbols that the last sentence brought in, and those of this one.
        self._before: list[Mention] = []
        self._now: list[Mention] = []
        #: The last sentence, the lists in it, and the last list of each letter.
        self._last, self._lists, self._samples = "", list[Mention](), dict[str, Mention]()
        #: The functions of each of the last sentences; None if it may pose a problem.
        self._functions: deque[dict[str, Mention] | None] = deque(maxlen=3)
        self._may_maximise = self._is_constrained = False
        #: The function and the set of "we minimise $f$ over $K$", if the last sentence said so.
        self._problem: list[Mention] = []
        #: The right side of the display that ended the last sentence.
        self.side: list[Token] = []

    def defined(self, left: list[Token]) -> None:
        """Takes in the left side of a displayed definition."""
        self._now.append(Mention(left))
        if re.search(r"_\{[tk]\+1\}$", spelled(left)) and not _POINTS.isdisjoint(it.text for it in left):
            self._name("iterate", Mention([*left[:-3], left[-1]]))

    def _name(self, noun: str, mention: Mention) -> None:
        self._nouns[noun.removesuffix("e").rstrip("s")].setdefault(re.sub("_.*", "", mention.text), mention)

    def resolved(self, text: str, mentions: list[Mention]) -> str:
        """With a further one of the `mentions` for each phrase whose meaning is beyond doubt."""
        subjects = [Mention(subject_of(it.tokens), it.span) for it in mentions]
        own: dict[str, Mention] = {}
        namings = [*_NAMING.findall(text), *((b, c, a) for a, b, c in _NAMED.findall(text))]
        for before, noun, k in (it for it in namings if is_indexed(subjects[int(it[2])].tokens)):
            own[noun.removesuffix("e").rstrip("s")] = subjects[int(k)]
            if before in _BARE or is_verb(before):
                self._name(noun, subjects[int(k)])
        self._before = [] if _RIVAL.search(self._last) else [*{it.text: it for it in self._now}.values()]
        self._now = [subjects[int(k)] for k in _TOPIC.findall(text)]
        self._now += (s for s, it in zip(subjects, mentions, strict=True) if re.match(r"[^<>]*=", it.text))
        lists = [it for it in subjects if it.span] or self._lists * text.startswith("let $0 be their")
        is_minimising = bool(re.search(r"\bminimi[sz](?:e|ing|ation)\b", f"{self._last} {text}"))
        problem = self._problem * bool(
            re.match(r"(?:let )?\$0 (?:be|denote)", text) and not _FUNCTION.search(text)
        )
        self._problem = [subjects[int(k)] for it in _OVER_A_SET.findall(text) for k in it]
        problem = self._problem or problem
        self._last, self._lists = text, [it for it in subjects if it.span]

        def marks(*meant: Mention) -> str:
            mentions.extend(meant)
            return " and ".join(f"${k}" for k in range(len(mentions) - len(meant), len(mentions)))

        def phrase(found: re.Match[str]) -> str:
            noun = (found["noun"] or found["one"] or "").removesuffix("e").rstrip("s")
            meant = [own[noun]] if noun in own else [*self._nouns.get(noun, {}).values()]
            if found["pronoun"]:
                meant = self._before * (found.start() == 0)
            count = 1 if noun or found["pronoun"] == "it" else 2
            said = predicate_at(text, found.end()) if len(meant) == count else None
            return marks(*meant) if said and said.found else found[0]

        def measure(found: re.Match[str]) -> str:
            before = re.sub(r"[#$]\d+ (?:be |is |denotes? )?$", "", found.string[: found.start()])
            owners = [subjects[k] for k in map(int, _TOPIC.findall(before)) if k < len(subjects)]
            owners = self._before if re.fullmatch(_OPENS, before) else owners
            is_clear = len(owners) == 1 and not (_RIVAL.search(before) or "@" in before)
            return f"the{found[0][3:]} of {marks(*owners)}" if is_clear else found[0]

        def optimum(found: re.Match[str]) -> str:
            known = {name: it for said in self._functions for name, it in (said or {}).items()}
            is_point = found[2].endswith(("er", "point", "solution"))
            start = found[0].partition(found[2])[0] + ("minimiser" if is_point else found[2])
            if problem and is_point and " its " not in start:
                return f"{start} of {marks(problem[0])} over {marks(problem[1])}"
            is_unposed = found[2] == "solution" and not is_minimising
            if len(known) != 1 or None in self._functions or self._is_constrained or is_unposed:
                return found[0]
            owners = _OWNER.findall(found.string, 0, found.start()) * (" its " in found[0])
            if owners and subjects[int(owners[-1])].text.partition("(")[0] not in known:
                return found[0]
            return f"{start} of {marks(*known.values())}"

        def pair(found: re.Match[str]) -> str:
            """Only two that are written alike share a noun: not so "let $n > 1$ and $p, q \\in S$ be"."""
            both = [int(k) for k in found.groups()]
            written = ([it.text for it in mentions[k].tokens] for k in both)
            forms = {tuple(it for it in signs if it != signs[0]) for signs in written}
            return f"{found[0]}, let {marks(*(subjects[k] for k in both))}" if len(forms) == 1 else found[0]

        self._may_maximise |= bool(_MAXIMISING.search(text))
        self._is_constrained |= bool(self._problem or _WITHIN_A_SET.search(text))
        if self._may_maximise or any(re.match(r"[VQ]\^\W*(?:\*|star)", it.text) for it in mentions):
            text = re.sub(r"\boptim(?:al(?= value| point| solution)|um)", "extremal", text)
        text = _PAIR.sub(pair, text)
        side, self.side = self.side, []
        if (named := _SIDE.match(text)) and side and "(" in (name := mentions[int(named[1])]).text:
            text = "define #" + marks(Mention([*name.tokens, side[0].saying("="), *side]))[1:]
        text = _by_formulas(_ITS.sub(measure, text), mentions)
        text = _ITS_VALUE.sub(r"\2 is its minimum", text)
        text = _ATTAINED.sub(lambda it: f"{it[1]}, and {it[3]} minimises {marks(subjects[int(it[2])])}", text)
        text = re.sub(r"(\$\d+) minimi[sz]es? it\b", r"\1 be a minimiser", text)
        self._functions.append(_functions_in(text, mentions))
        text = _OPTIMUM.sub(optimum, _PHRASE.sub(phrase, text))
        self._samples |= {it.text.partition("_")[0]: it for it in self._lists}
        for k in (int(it[1] or it[2]) for it in _AVERAGE.finditer(text)):
            if sample := self._samples.get(re.sub(r"\\bar\W*(\w)\W*(?:_.*)?", r"\1", subjects[k].text)):
                text = f"{text}; let {marks(subjects[k])} be the average of {marks(sample)}"
        if len(lists) == 1 and not _OTHER_PLURAL.search(text):
            # The mean of random variables may be their expectation, unless it has a bar.
            if any(it.text.startswith(r"\bar") for it in subjects):
                text = text.replace("their mean", "their average")
            text = re.sub(
                r"their (average|sum|\w+ mean)\b", lambda it: f"the {it[1]} of {marks(*lists)}", text
            )
        sets = re.findall(r"[#$](\d+) (?:be|is) (?:[a-z,-]+ ){1,5}(?:sub)?set\b", text)
        sets = sets or re.findall(r"\bconvex set [#$](\d+)", text)
        if len(sets) == 1:
            text = re.sub(r"\b(onto|over) it\b", lambda it: f"{it[1]} {marks(subjects[int(sets[0])])}", text)
        return text


def _by_formulas(text: str, mentions: list[Mention]) -> str:
    """In plainer words, where the way in which a formula is written shows what they mean."""
    for words, form, plainer in _BY_FORMULA:
        for found in reversed([*re.finditer(words, text)]):
            if re.fullmatch(form, mentions[int(found["k"])].text):
                text = text[: found.start()] + found.expand(plainer) + text[found.end() :]
    for found in reversed([*_THROUGHOUT.finditer(text)]):
        # A bound at x "on $K$" holds for all x there, unless it has another point too.
        bound = mentions[int(found[1])]
        points = [it for it in bound.tokens if it.text in {*_POINTS, *"uvyz"}]
        if (x := _AT_A_POINT.search(bound.text)) and len(points) == bound.text.count(f"({x[1]})"):
            within = [points[0].saying(r"\in"), *mentions[int(found[2])].tokens] if found[2] else []
            ranged = f"#{found[1]} for all {'#' if within else '$'}{len(mentions)}"
            mentions.append(Mention([points[0].saying(x[1]), *within]))
            text = text[: found.start()] + ranged + text[found.end() :]
    return text


def _functions_in(text: str, mentions: list[Mention]) -> dict[str, Mention] | None:
    is_composite = any(re.match(r"[^=<>_+]*\+", it.text) for it in mentions)
    posed = (it.text for it in mentions if r"\min" in it.text)
    if _A_PROBLEM.search(text) or is_composite or not all(map(_UNCONSTRAINED.fullmatch, posed)):
        return None
    named = [mentions[int(a or b)] for a, b in _FUNCTION.findall(text)]
    named += (it for it in mentions if re.match(r"[^=<>]*(?:\\to|\)=)|[A-Zf-h]:?=", it.text))
    names = ([*takewhile(lambda token: token.text != "(", subject_of(it.tokens))] for it in named)
    return {spelled(it): Mention(it) for it in names if it and not is_indexed(it)}
