"""Words that make a formula say less than it does alone. A premise under them is only possible.

Nouns and verbs are mostly harmless. What weakens a formula is a small class of words: modals, negations,
"or", and the prepositions that open a phrase which was not read. Sentences are searched as `moods` has them.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from proofs_check.manuscript.discourse.grammar import reach_of
from proofs_check.manuscript.discourse.words import strange_word

_PART = r"[#$]\d+"
_PARTS = rf"{_PART}(?:(?:,| and|, and) {_PART}(?!\d|(?<=, and \$\d) (?:is|has|be)\b))*"
#: Each opens a phrase that narrows what stands before it.
NARROWING = (
    r"(?!\w+ which)(?:in|on|at|for|over|near|around|along|within|among|inside|outside|during|after|before|"
    r"except|until|under|up to|away|off|from|relative|subject|restricted|with (?:respect|high|probability)|"
    r"w\.r\.t|w\.p|times|plus|minus|once|otherwise|else|"
    r"(?!(?:app|mu|imp|sup)\w*ly|family|namely|similarly)\w+ly)\b"
)
#: What may stand between "for all" and a symbol: a noun, after adjectives that are read or say nothing.
_ADJECTIVES = (
    r"(?:(?:real|positive|negative|non-?negative|non-?zero|integer|unit|fixed|given|known|two|time|data|"
    r"training|natural|step|learning|convex|smooth|symmetric|definite|random|arbitrary|pairs? of) )*"
)
_ONE = rf"{_ADJECTIVES}(?:(?!(?:even|odd|large|small|such|other|good|bad|\w+(?:ble|ive|ed))\b)[a-z]+ )?"
_MANY = rf"{_ADJECTIVES}(?:[a-z]+[^us ]s )?"
_FOR = r"(?:for|in|at|on(?= (?:each|every) round))"
EVERY = rf"\b{_FOR} (?:all {_MANY}|(?:every|each|any|(?:an )?arbitrary) {_ONE})"
NO_CONDITION = (
    r"(?:the sake of |a |ease of |notational )?"
    r"(?:simplicity|brevity|short|convenience|notation|contradiction|now|the moment|"
    r"the (?:rest|remainder) of th\w+ (?:section|paper|note|proof))\b"
)
_READ = re.compile(
    rf"(?:[ ()]+|(?P<ranged>(?:{EVERY}|for (?:some |an? )?{_ONE}|(?:in|at) (?:round|step|time|iteration) )"
    rf"{_PARTS})|(?:for|in|at) (?:all|every|each) (?!coord|comp|arg|var|block)[a-z]+\b"
    r"(?= ?(?:$|[,;@]|and\b))|"
    rf"(?:if|when(?:ever)?|with|such that|where) {_PARTS}|with probability (?:one|1)\b(?! ?[-/]| minus)|"
    rf"between {_PARTS}|for {_PART} (?:iteration|step|round|epoch)s\b|for {NO_CONDITION}|"
    r"(?:with respect to|for|in) the (?:euclidean|usual) norm|"
    r"(?:holds?|is satisfied|(?:almost )?surely|a\.s\.?|throughout|simultaneously|uniformly|arbitrarily|"
    r"recursively|inductively|respectively|initially|in (?:what follows|the sequel|addition)|from now on|"
    r"(?:in|for) (?:th(?:e|is) (?:rest|remainder|proof|section|paper))(?: of th\w+ \w+)?)\b)*"
)
#: What may follow "for all $t$".
_AFTER_RANGE = re.compile(
    r"$|[,;:@#.]|(?:and|let|then|we|it|one|the|there|so|where|define|set|be|by|as|since)\b"
)
#: Right after "let" or "suppose", a relation is whole only if one of these follows it.
_SUPPOSED = re.compile(r"\b(?:let|(?:suppose|assume)(?: that)?) $")
_AFTER_GIVEN = re.compile(
    r"$|[,;:.@#§-]|(?:and|be|is|are|denotes?|stand|represent|then|so|such|with|where|as|by|that|which|to|if|"
    r"when\w*|provided|let|we|satisf\w+|ha(?:s|ve)|i\.e|since|because|lies?|belongs?|m(?:in|ax)imi[sz]e|"
    r"count|measure|record|\w+s be)\b"
)
#: The relation is spoken of, or is a part of a longer one.
_MENTIONED = re.compile(
    r"(?:``|\"|\bresp\. ?|\b(?:opposite|half|negation) of |\b(?:regimes|cases),? |"
    r"\b(?:be|denotes?) the (?:condition|hypothesis|statement|inequality) |"
    r"(?<![,(])(?<!\d)(?<!and)(?<!case)(?<!setting)(?<!situation)(?<!model) where |"
    r"\b(?:choice|(?:optimal|best)(?: \w+){1,2}) is |"
    r"\b(?:(?:anything|everything|all) but|than|below|above|near|beyond|(?:away|far|apart) from|unlike|"
    r"instead of|(?:except|not|only) (?:at|for)|(?:(?:not|never|tempting to) (?:use|take|choose|pick)|"
    r"(?:prior|previous|earlier) works? \w+))(?<!defined above)(?: (?:the|an?)(?: [a-z-]+){1,3})? |"
    r"\bthe (?:boundary|line|curve|(?:hyper)?plane) |^it is |"
    r"\b(?:believes?|thinks?|hopes?|claims|checks?|tests?) that )$"
)
_GOES_ON = re.compile(r" ?[+*/]|[#$]")
_AFTERTHOUGHT = re.compile(
    r", (?:at least|except|unless|but only|or else|"
    r"(?!defined|denoted|indexed|introduced|used|obtained|described|stated|referred|assumed)"
    r"\w+ed(?= (?:at|to|onto|by|up|down) ))\b"
)
_OPENER = re.compile(r"(?:^|[,;:(]|\b(?:let|that|assume|suppose|and|set|take|put|then|have|if|where))\s*$")
_NARROWED = re.compile(NARROWING)
#: After these, nothing in the sentence is simply so.
TENTATIVE = re.compile(
    r"\b(?:could|might|would(?! like)|typically|usually|often|sometimes|ideally|tempting|"
    r"naive\w*(?=.*\b(?:think|expect|guess|hope|write))|(?:mistake|error) (?:is )?to|"
    r"(?:one|either|some|none) of(?= the following| these| #\d+(?! [a-z]+s\b)| $)|are equivalent|"
    r"^most|(?<=the )probability that(?![^@]* is(?: at most| at least| bounded by| equal to)?[ :]*$)|"
    r"^no \w+(?=(?: \w+){1,2} $))\b"
)
_NOT_OURS = re.compile(
    r"\b(?:(?:as an|for|in this) (?:example|illustration|instance)(?! \$)|experiments?|in practice|"
    r"null hypothesis|under the null|"
    r"special case|later|(?:in|for) (?:section (?:\d|§\d)+|the lower bound)(?=,? we)|^section \S+ \w+s|"
    r"we call|stops?|terminates?|"
    r"(?:not|false)\b(?:(?!, and)[^#$@])*\bthat\b(?![^#$@]*\b(?:but|instead)\b)|"
    r"(?:citation|authors|they(?! (?:are|satisfy|obey|equal|lie|sum)\b)|(?<!from the )literature|"
    r"(?:prior|previous|earlier|existing|classical|most) "
    r"(?:works?|analys[ei]s|results?|papers?))\b(?!.*\b(?:we|our|let|assume|suppose)\b)|"
    r"(?:citation|authors|they|\w+ works?|papers|analyses|(?<!convenient )to) (?:assume|suppose)s?)\b"
)
_IN_ITS_CLAUSE = re.compile(
    r"(?:n't|\bno longer|\bwithout(?! (?:a |any )?loss| proof)|\beven (?:if|when|for|with)|"
    r"\brather than|\binstead of)\b[^,;]*$"
)
#: The relation says which things are gathered or counted.
_GATHERED = re.compile(
    r"\b(?:indicator|probability|chance|likelihood|frequency|negation) (?:of|that) $|"
    r"\b(?:set|subset|number|fraction|class|family|collection) of\b[^,;#@]*"
    r"\b(?:(?:for|in|at|on) which|(?<!\w\w\w\w )with|such that|where|when|satisf\w+) $|"
    r"\b(?:set|subset|number|fraction) of (?:all|those|rounds|indices|times)\b[^,;#@]*\bwith $"
)
_OR = re.compile(r"(?<!whether )\bor\b(?!,? (?:equivalently|equal|not|simply|more|in other))")
_IMPLICATION = re.compile(r"(?<=assume that )#\d+ impl\w+|(?<=suppose that )#\d+ impl\w+")
_CLAUSES = re.compile(r";|\b(?:then|hence|thus|so|we|let|where)\b|, and (?=their |its )|@\d+")
_OPERATES = (
    r"(?:sum|add|subtract|multiply|divide|combine|expand|rearrange|square|integrate|differentiate|unroll|"
    r"take (?:expectations|logarithms))\b"
)
_CONDITION = re.compile(
    rf"\b(?:(?<!only )(?<!even )(?<!as )if(?! and only| needed| necessary| we (?:now )?{_OPERATES})|"
    rf"when(?:ever)?(?! we\b)|provided|"
    r"(?:as|so) long as|suppose|assum(?:e|ing)|"
    r"^case \d+\W+(?=[a-z])|(?:in|for) the (?!general|worst)(?:[\w-]+ ){1,2}(?:case|regime))\b"
)


_END_OF_CONDITION = (
    r"$|;|\bthen\b|\bwe\b(?! (?:now )?(?:set|let|take|choose|pick|define|have) #)|,(?! for)(?<!if,)(?<!that,)"
    r"|(?<!if )(?<!when )(?<!that )(?<!and )(?<!now )\bwe (?:set|let|take|choose|pick)\b"
)
#: A phrase that opens a sentence and says where it holds. In a theorem, any phrase may.
_WHERE = re.compile(
    r"(?:on|after|during|before|until|outside|away|near)(?= )(?! the (?:other|one) hand| the (?:left|right)|"
    r" \w+ing [a-z ]+ we may assume| proceeding| input| (?:each|every) round)"
)
_PHRASE = re.compile(
    r"(?:in|for|under|at|with|over|given|on|after|during)(?= )"
    r"(?! (?:particular|addition|fact|general|other words|probability|"
    r"the (?:other|one) hand|the (?:same|above|previous|notation)|th(?:is|ese) |all\b|any\b|each\b|every\b))"
)
_NOUN_PHRASE = re.compile(
    r"(?:\b(?:an?|the|with|and|of|its|their|some|any|each|every|given|from|around|most|least|"
    r"ha(?:s|ve)(?= \w)) |, )"
    r"(?:(?!(?:that|which|we|is|are|for|in|on|at|to|if|when)\b)[\w$-]+ ){0,4}$"
)
_STATEMENT = re.compile(
    r"\b(?:case(?: of)?|choice|assumption|condition|regime|setting|limit|inequality|event) $"
)
_A_RANGE = re.compile(
    r"(?:^(?:for|given|(?:in|at|before|after) \w+|for \w+s)|\b(?:at|in) (?:level|round|step|time|iteration|"
    r"stage|epoch|layer)) $|(?:\b(?:are|is|by|as|some|bounded[,:])|\bwith .*#\d+ such that)[ :]*$"
)
COUNTED = re.compile(r" (?!impl)(?:[a-z]+ )?(?!(?:is|has|was|does|holds|gives|yields|as)\b)(?:\w+s|strata)\b")


def reservation(text: str, start: int, end: int) -> str:
    """The words, if any, that weaken what is supposed or described between these positions."""
    before = text[reach_of(text, start) : start]
    found = TENTATIVE.search(before) or _NOT_OURS.search(before) or _IN_ITS_CLAUSE.search(before)
    return found[0].strip() if found else confinement(text, start, end)


def confinement(text: str, start: int, end: int) -> str:
    """Those of them that say when it holds, and not whether it is the paper's own."""
    before = text[:start]
    edges = [0, *(it.start() for it in _CLAUSES.finditer(text)), len(text)]
    clause = text[max(k for k in edges if k <= start) : min(k for k in edges if k >= end)]
    if text[start] == "@":
        clause = re.split(r" (?:with|that|which|whose)\b", clause, maxsplit=1)[0]
    if found := _GATHERED.search(before) or _OR.search(clause) or _IMPLICATION.search(text):
        return found[0].strip()
    narrowed = narrowing_at(text, end)
    if text[start] == "#" and (found := _MENTIONED.search(before) or _GOES_ON.match(text, end)):
        return found[0].strip()
    is_whole = _AFTER_GIVEN.match(text, passed(text, end)) or re.match(r" with \$[^#@,]*(?:$|,)", text[end:])
    if text[start] == "#" and _SUPPOSED.search(before) and not is_whole:
        return narrowed or text[end:].split()[0]
    if re.search(r"\b(?:write|denote)", before) and narrowed == "for":
        return ""
    # In "a ball of radius $R > 0$ around the origin", the phrase belongs to the noun.
    is_named = text[start] == "#" and not _OPENER.search(before)
    is_free = re.match(r" only [a-z]+s\b", text[end:])
    return "" if is_named and (is_free or narrowed not in ("for", "only", "otherwise")) else narrowed


def passed(text: str, position: int) -> int:
    found = _READ.match(text, position)
    return found.end() if found else position


def narrowing_at(text: str, position: int) -> str:
    """The word that opens a narrowing phrase here, once those that are read have been passed."""
    read = _READ.match(text, position)
    assert read is not None
    rest = text[read.end() :]
    if read["ranged"] and read[0].rstrip().endswith(read["ranged"]) and not _AFTER_RANGE.match(rest):
        return "for"
    found = _NARROWED.match(rest) or _AFTERTHOUGHT.match(rest)
    return found[0].strip(", ") if found else ""


def is_in_apposition(text: str, start: int, end: int) -> bool:
    """Whether a relation only names a thing: "with step size $\\eta > 0$", "for $T \\ge 1$ rounds"."""
    before = text[:start]
    if _STATEMENT.search(before):
        return False
    is_said = re.match(r" (?:is|are) (?:an?|the|arbitrary|fixed|given|known)\b", text[end:])
    if is_said or _A_RANGE.search(before) or (COUNTED.match(text, end) and before):
        return True
    phrase = _NOUN_PHRASE.search(before)
    # In "the support vectors satisfy $a_i = 1$", the last word is the verb.
    is_subject = phrase is not None and not phrase.start() and not re.match(r" [a-z]", text[end:])
    is_object = re.search(
        r" (?:an?|the) [a-z -]+ $|\b(?:play|receive|pick|choose|select|observe|output)s $", before
    )
    return phrase is not None and (bool(is_object) or not is_subject)


def conditions_in_words(text: str, read: Collection[int], *, is_theorem: bool) -> Iterator[tuple[int, str]]:
    """Where a condition opens that has nothing at the positions that were `read`, and its words."""
    opening = _WHERE.match(text) or (_PHRASE.match(text) if is_theorem else None)
    for cue in (*filter(None, [opening]), *_CONDITION.finditer(text)):
        is_whole = cue[0].startswith(("suppose", "assume", "case"))
        stop = re.compile(r"$|\bthen\b" if is_whole else _END_OF_CONDITION)
        end = stop.search(text, cue.end())
        last = cue.end() + 7 if cue[0].endswith(" case") else end.start() if end else len(text)
        words = text[cue.start() : last]
        is_read = "§" in words or any(cue.start() <= position < last for position in read)
        is_read |= is_theorem and bool(re.match(r", (?:meaning|in the sense) that #", text[last:]))
        is_read |= words.startswith("after ") and not strange_word(words[6:])
        if not is_read and not (cue is opening and re.search(r"assumption|^(?:in|at) \w+ \$", words)):
            yield cue.start(), re.sub(r"[#$@]\d*", "...", words).strip()
