"""A sentence as a list of what it says, each in its mood, and of the symbols of which it says more."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from proofs_check.manuscript.discourse.descriptions import descriptions_in
from proofs_check.manuscript.discourse.frames import compared, opening, unframed
from proofs_check.manuscript.discourse.mentions import (
    WHOLE_SPACE,
    after_forall,
    is_drawn_independently,
    is_indexed,
    last_member,
    links_of,
    mention_of,
    shortened,
    subject_of,
    value_in,
)
from proofs_check.manuscript.discourse.moods import INEXACT, Mood, Moods, Voice
from proofs_check.manuscript.discourse.properties import COUNT, JOINT, Predicate, reworded
from proofs_check.manuscript.discourse.referents import Referents
from proofs_check.manuscript.discourse.reservations import (
    EVERY,
    TENTATIVE,
    conditions_in_words,
    is_in_apposition,
    narrowing_at,
    passed,
)
from proofs_check.manuscript.discourse.templates import filled, notion_as_written
from proofs_check.manuscript.formula.syntax import items, split
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.source.outline import PART, Display, Marker, Sentence
from proofs_check.manuscript.tokens import Token, spelled

#: Words that say something mathematical. One that no property accounts for was not understood.
_MATHEMATICAL = r"""
    positiv\w+ negativ\w+ zero vanish\w+ convex\w* concav\w+ smooth\w* lipschitz\w* linear affine monoton\w+
    increas\w+ decreas\w+ bounded\w* symmetr\w+ definite diagonal ortho\w+ unit normali[sz]ed independen\w+
    correlated biased cent(?:er|r)ed gaussian normal uniform\w* rademacher bernoulli even odd distribut\w+
    m(?:in|ax)imi[sz]\w+ optim(?:al\w*|um) eigen\w+ project\w+ small(?:est)? large(?:st)? radius diameter ball
    average (?<!we_)mean(?!_squared)
    covariance variance rows? columns? sorted simplex measurable inverse stationary subgradient
    martingale sum_of number_of rank margin interval between at_least at_most jensen taylor citation
    first-order_conditions? kkt fixed_point rescal\w+_so
    (?:lemma|theorem|proposition|assumption)_\d+ by_\(\d+(?=\))
"""
CONTENT = re.compile(
    rf"\b(?:(?:non|semi|sub|quasi|log|un)-?)?(?:{'|'.join(_MATHEMATICAL.split()).replace('_', ' ')})\b"
)
#: Words that point to what the text has said before.
RECALLING = re.compile(r"\b(?:definitions?|assumptions?|hypothesis|construction|choice)\b(?! §)")
_PARTICULAR = r"some|the|this|that|such|our|suitable|particular|certain"
_THEN = re.compile(r"(?: and [#$]\d+)* for (?:all|every|each) [#$](\d+)(?:,| then\b| and [#$]\d+ for)")
#: The "for" of "for some $L > 0$ and all $x$" governs both.
_AND_ALL = r"\bfor (?:[a-z-]+ )*[#$]\d+(?:(?:,| and) [#$]\d+)*,? and (?:all|every|each|any) "
_FOR_ALL = re.compile(rf"(?:{EVERY}|{_AND_ALL})(?:\$\d+(?:,| and|, and) )*$")
_FOR_CERTAIN = re.compile(r"\bfor (?:almost|infinitely|most|many|all|every|each|any)(?: [a-z]+){0,3} $")
#: An index after these is a particular one.
_ONE_INDEX = re.compile(
    r"\b(?:(?:an?|the|this|that|some|one)(?: (?!of\b|in\b|at\b|for\b|over\b)[a-z]+){1,2}|"
    r"pick|choose|denote by) $"
)
_DESCRIBED = re.compile(
    r" (?:is|be|denotes?) (?:the|an?) (?!~|(?:current )?(?:iteration|round|time|step|index|counter)"
    r"(?: index| counter| number| step)?(?:$|,| and))"
)
_CALLED = re.compile(
    r"(?:\b(?:an?|the)(?: (?!of|in|at|for|to|by|on)[a-z-]+){1,2}|"
    r"\b(?:let|call|write|denote by|where|here|(?:suppose|assume)(?: that)?)|^for(?: [a-z]+)?) $"
)
_CERTAIN = re.compile(r"\bfor (?:an? )?(?:certain|suitabl\w+|appropriate\w*|particular|specific|properly) ")
#: A heading that is typed by hand.
_RUN_IN = re.compile(r"(?:example|lemma|theorem|proposition|corollary|remark|claim)[ \d.]*(?:\(.*\))?")
#: After "for every", these nouns leave a symbol that is no index free to take any value.
ANY_VALUE = re.compile(
    r"\b(?:all|every|each|any|arbitrary|(?:point|vector|number|real|integer|scalar|constant|matri|function|"
    r"value|parameter|pair|variable|positive|negative|(?:non-?)?zero|size|rate|horizon|comparator|round|time|"
    r"direction|table|arm|state|action|input|coordinate|row|column)\w*|of) $"
)
#: Before `$v \in R^d$`, nouns say what it is used for, and not which ones are meant.
_TYPED = re.compile(
    r"\bfor (?:all|every|each|any)(?: (?!\w+(?:ble|ive|ed|al)\b|large|small|such|good)[a-z]+){1,3} $"
)
_A_FUNCTION = re.compile(r"[fghF]|\\(?:var)?(?:phi|psi)|[^(_]+\([a-z]\)")
_AT_LEAST = re.compile(r"[A-Za-z]\\ge ?\d")
_ANEW = re.compile(r" (?:be|denote) (?:an |now )?(?:any|arbitrary)\b")
#: Where the conditions of a sentence stop; the second kind only once something has been claimed.
_TURN = re.compile(r"\b(otherwise|if not|else|whereas|in general)\b|;|\b(?:while|but|and (?:if|when))\b")
_A_SPACE = re.compile(r"(?:\\math(?:cal|scr))?[AHSXYZ]|\\Omega")
_A_POINT = re.compile(
    r"(?:^|\bw?here,? |\band |\bwith )\$(\d+) (?:is |being |denotes )?(?:an?|the|its) (?:[a-z-]+ ){0,2}"
    r"(?:eigen\w+|root|zero\b(?!-)|solution|m..imi[sz]er|optim(?:al|um)|equilibrium|"
    r"(?:fixed|stationary|critical|saddle|crossing) point)"
)
#: These stand for every index unless the text says otherwise. The other counters may be sizes or labels.
INDICES = frozenset("ijkt")
#: Letters that count rounds or coordinates.
COUNTERS = frozenset("ijklmnst") | {"tau"}
_ARBITRARY = re.compile(
    rf"\b(?:for|fix|given)(?: (?!(?:{_PARTICULAR})\b)[a-z]+){{0,3}} (?:\$\d+ and )?$|{_AND_ALL}$"
)
_SINGLED_OUT = re.compile(
    r"\b(?:let|fix|fixed|choose|pick|some|exists?|there is|denote by|particular)"
    r"(?: (?!all|each|every|any)[a-z]+){0,2} $"
)
_MOMENT = re.compile(r"\b(?:at|in) (?:time|round|step|iteration) $")
_ONE_MEMBER = re.compile(r"\b(one|first|last|average|total|(?:small|larg|low|high|b)est|m..imum) $")
_NEAR = 45
_LEAST = ("minimum", "bottom")
_CLAUSE = re.compile(
    r"[;:]|,(?! which| \$)|@\d+| (?:where|so|then|hence)\b| and (?=let|we|the|that|its?\b|an? |"
    r"[#$]\d+ (?:be|is|the))"
)
#: A predicate that only gives a name.
_A_NAME = re.compile(r" (?:is|be|denotes?) (?:the|an?|our)(?: [a-z-]+){1,3}(?: and #\d+)?$")
_NO_SYMBOL = re.compile(r"[-\d./]+|\\mathbb ?\{?[RNZ].*|.*\\times.*|\[.*,.*|\\\{\d.*")
#: These give a symbol another value or range; the second kind may also only say again what it is.
_CHANGED = re.compile(
    r"(?:^|we (?:\w+ )?)(?:re(?:define|place|scale|set|use)|overload|[di][en]crease|double|halve|shift|"
    r"modify) "
    r"\$(\d+)(?![^,;]* in\b)|[#$](\d+) (?:(?:may|can) (?:now )?(?:be|take) any|is (?:now|no longer|"
    r"arbitrary again))"
)
_RENAMED = re.compile(
    r"(?:let \$(\d+) (?:be|denote)|\$(\d+) (?:now |will )?(?:denotes?|stands? for)|write \$(\d+) for|"
    r"denote by \$(\d+)) (?:the|an?) (?P<noun>[a-z -]+)(?![^,;]*(?:[§#@]|above|defined))"
)
#: "The best arm is called $k$" and "it runs for $k$ steps" speak of one k.
_ONE_VALUE = re.compile(r"(?:called|denoted by) \$(\d+)|(?:runs? for|has|have|are|with) \$(\d+) [a-z]+s\b")


@dataclass(eq=False)
class Saying:
    voice: Voice
    at: Token
    position: int
    #: A relation; or, with a `notion`, nothing.
    tokens: list[Token] = field(default_factory=list)
    notion: str = ""
    operands: list[list[Token]] = field(default_factory=list)
    display: Display | None = None
    in_words: bool = False
    #: Of a condition that follows a given: the last given that it governs.
    governs: Saying | None = None
    #: Of what is said of a list: the range of its typical member.
    span: Sequence[Token] = ()
    #: Of a notion of a function: the set on which it holds.
    within: list[Token] = field(default_factory=list)

    @property
    def is_range(self) -> bool:
        """Whether it bounds an index: `t \\ge 2`, `t = 1, \\dots, T`."""
        is_index = spelled(subject_of(self.tokens)).lstrip("\\") in COUNTERS - set("nm")
        signs = {token.text for token in self.tokens} - {"="}
        return is_index and not self.in_words and not signs.isdisjoint((*RELATIONS, r"\dots"))

    @property
    def text(self) -> str:
        operands = ", ".join(map(spelled, self.operands))
        within = f" on {spelled(self.within)}" if self.within else ""
        return f"{self.notion}({operands}){within}" if self.notion else spelled(self.tokens)


class Utterance:
    def __init__(self, sentence: Sentence, referents: Referents | None = None) -> None:
        self.at, self._parts = sentence.at, list(sentence.parts)
        self.is_apart = sentence.is_apart
        self._mentions = [mention_of(part) for part in sentence.parts]
        pieces = " ".join(re.sub(r"[#$@§]", "", sentence.words).lower().split()).split(PART)
        for k, part in enumerate(sentence.parts):
            if ranged := after_forall(part):
                self._mentions[k], pieces[k] = ranged, re.sub(r"(?:\bfor )?$", "for all ", pieces[k], count=1)
            pieces[k] += "i.i.d. " * is_drawn_independently(part)
        self._tokens = [it.tokens for it in self._mentions]
        # A digit right after a part must not run into its number.
        pieces = [" " * piece[:1].isdigit() + piece for piece in pieces]
        marks = [f"{self._sign(k)}{k}" for k in range(len(self._parts))]
        text = "".join(piece + mark for piece, mark in zip(pieces, [*marks, ""], strict=True))
        self.text = re.sub(r"(?<=[^ (])@", " @", re.sub(r"(@\d+)(?=[^\d ])", r"\1 ", text)).strip()
        self.text = re.sub(r"(?<=\d)\.$", "", self.text)
        self.text = reworded(_CERTAIN.sub("for some ", shortened(self.text, self._mentions)))
        if referents:
            self.text = referents.resolved(self.text, self._mentions)
            self._tokens = [it.tokens for it in self._mentions]
            self._parts += (
                Marker("inline", self.at._replace(column=-k))
                for k in range(len(self._parts), len(self._tokens))
            )
        self.heading = sentence.heading or r"\paragraph case" * bool(_RUN_IN.fullmatch(self.text))
        self.opens_item = sentence.opens_item or bool(re.match(r"\((?:[ivx]+|[a-e1-9]|\$0)\) ", self.text))
        self._moods = Moods(self.text)
        self.places = {int(found[1]): found.start() for found in re.finditer(r"[#$@§](\d+)", self.text)}
        #: Its text, with `~` over each property.
        self.residue = self.text
        self._cut_short: set[int] = set()
        #: The parts that a property takes as its values.
        self._values: set[int] = set()
        #: The equations that only name an event, such as that of a value being taken.
        self._outcomes: set[int] = set()
        self.sayings = list(self._in_words())
        domains = [it.operands[2] for it in self.sayings if len(it.operands) == 3 and it.notion[:3] == "arg"]
        domains += map(self.inline, map(int, re.findall(r"imum of \$\d+ over (?:all )?#(\d+)", self.text)))
        own = (k for k in self.places if not any(self._tokens[k] is it for it in domains))
        self.sayings[:0] = [saying for k in own if k not in self._outcomes for saying in self._of_part(k)]
        self.sayings.sort(key=lambda saying: saying.position)
        for saying in self.sayings:
            saying.voice = self._framed(saying)

    def _in_words(self) -> Iterator[Saying]:
        for description in descriptions_in(self.text) if self._parts else ():
            if _NO_SYMBOL.fullmatch(spelled(subject_of(self._tokens[description.subjects[0]]))):
                continue
            self._cut_short.update(description.subjects * description.is_cut_short)
            for said in description.properties:
                if said.template == COUNT and not _AT_LEAST.fullmatch(spelled(self._tokens[said.parts[0]])):
                    continue
                if saying := self._of_property(said):
                    for start, end in filter(None, ((said.start, said.end), said.apart)):
                        read = re.sub(r"(@\d+)|.", lambda it: it[1] or "~", self.residue[start:end])
                        self.residue = self.residue[:start] + read + self.residue[end:]
                    self._values.update(said.parts[1:] * (said.template not in JOINT))
                    self._outcomes.update(said.parts[::2] * ("X = P" in said.template))
                    self._outcomes.update(said.parts[1:] * (r"\{W\}" in said.template))
                    yield saying
                else:
                    self._cut_short.add(said.parts[0])

    def _framed(self, saying: Saying) -> Voice:
        voice, start = saying.voice, saying.position
        if voice.mood is Mood.CONDITION:
            voice = voice._replace(reserve=voice.reserve or compared(self.text, start))
        is_introduced = voice.mood is Mood.GIVEN and voice.cue != "with"
        is_introduced |= self.text.startswith(("case", "base case"))
        end = passed(self.text, self.end_of(start))
        return voice._replace(
            opening=opening(self.residue[:start].rpartition(";")[2] + self.residue[start:]),
            unframed=""
            if saying.display
            else unframed(self.residue, start, end, is_introduced=is_introduced),
        )

    def conditions_in_words(self, *, is_theorem: bool) -> Iterator[tuple[int, str]]:
        yield from conditions_in_words(self.text, [it.position for it in self.sayings], is_theorem=is_theorem)
        for saying in self.sayings if is_theorem else ():
            is_claim = saying.voice.mood in (Mood.PLAIN, Mood.CLAIM) and not saying.in_words
            if is_claim and (word := narrowing_at(self.text, self.end_of(saying.position))):
                yield saying.position, f"{word} ..."

    def end_of(self, position: int) -> int:
        return len(self.text) - len(self.text[position + 1 :].lstrip("0123456789"))

    def only_names(self, saying: Saying) -> bool:
        """Whether a saying that nothing introduces describes a thing of the paper's own."""
        if saying.in_words:
            # "A convex function $g$ lies ..." and "$g$ is convex if ..." are about any g.
            before, after = self.text[: saying.position], self.text[saying.position :]
            is_generic = saying.notion and re.fullmatch(r"(?:\w+ that )?(?:an?|any|every) [^,#@]*", before)
            return not is_generic and not re.search(r"\bif\b", after)
        return is_in_apposition(self.text, saying.position, self.end_of(saying.position))

    def names_a_subject(self, position: int) -> bool:
        """Whether the relation here stands for a thing of which the sentence goes on to claim something."""
        clause = re.split(r"[,;:]|\bthen\b", self.text[:position])[-1]
        rest = self.text[self.end_of(position) :]
        has_verb = re.match(r" (?!as\b|holds|follows)(?:[a-z]+s|satisfy|obey|are|have)\b", rest)
        is_phrase = re.match(r"(?:after|with|for)\b", clause.strip()) and rest.startswith(", ")
        is_said = re.search(r"\b(?:is|are|ha(?:s|ve)|we|that|equals?|attains?|at|by)\b", clause)
        return bool((has_verb or is_phrase) and not is_said)

    def described(self) -> Iterator[list[Token]]:
        """The symbols that it calls something, of which nothing was read."""
        read = {saying.position for saying in self.sayings}
        for k, position in self.places.items():
            is_named = _CALLED.search(self.text, 0, position) and not _FOR_ALL.search(self.text, 0, position)
            if self.text[position] == "$" and position not in read and is_named:
                yield subject_of(self._tokens[k])

    def mentions(self) -> Iterator[list[Token]]:
        """What it speaks of: each inline formula, but of a relation only the subject."""
        return filter(None, (subject_of(self._tokens[k]) for k in self.places))

    def weakens_what_follows(self) -> str:
        """The words of "with high probability the following holds", or of "one of the following"."""
        found = TENTATIVE.search(self.text) or INEXACT.search(self.text)
        return found[0] if found and "following" in self.text else ""

    def confined(self) -> Iterator[tuple[list[Token], bool]]:
        """The f of `f: K \\to \\mathbb{R}`, and whether that set may be a part of a larger one."""
        for tokens in self._tokens:
            name, *rest = split(split(tokens, r"\to")[0], ":", r"\colon")
            if rest and not WHOLE_SPACE.fullmatch(spelled(rest[0]).strip()):
                factors = (re.sub("[{} ]", "", spelled(it)) for it in split(rest[0], r"\times"))
                yield name, not all(WHOLE_SPACE.fullmatch(it) or _A_SPACE.fullmatch(it) for it in factors)

    def named_points(self) -> Iterator[str]:
        """The a of "where $a$ is an eigenvector"."""
        return (spelled(self._tokens[int(k)]).lstrip("\\") for k in _A_POINT.findall(self.text))

    def quantifies_first(self, position: int) -> bool:
        """As in "for all $t$, if $a_t > 0$ ...", and not in "if $a_t > 0$ for all $t$"."""
        return bool(re.search(EVERY, self.text[:position]))

    def quantifies_after(self, saying: Saying) -> list[list[Token]]:
        """The h of "if $a(h) > 0$ for all $h \\in H$, then"."""
        is_if = saying.voice.mood is Mood.CONDITION and saying.voice.cue.startswith(
            ("if", "when", "provided")
        )
        found = is_if and not saying.display and _THEN.match(self.text, self.end_of(saying.position))
        return [subject_of(self._tokens[int(found[1])])] if found else []

    def restricts(self, saying: Saying) -> bool:
        """ "The arms with $a_i > 0$" are only some of them."""
        has_index = _has_subscript([saying], set(INDICES))
        is_general = re.compile(f" {EVERY}").match(self.text, self.end_of(saying.position))
        return has_index and not is_general and bool(re.search(r"[a-z] with $", self.text[: saying.position]))

    def turns(self, start: int, end: int, *, has_claim: bool) -> bool:
        """Whether a condition at the one position no longer holds at the other."""
        return any(found[1] or has_claim for found in _TURN.finditer(self.text, start, end))

    def voice_at(self, position: int) -> Voice:
        return self._moods.at(position)

    @property
    def references(self) -> list[str]:
        """Without the one that "proof of" or "we prove" names."""
        proved = re.findall(r"\b(?:^proof of|to prove|we (?:now )?prove) (?:\w+ )?§(\d+)", self.text)
        named = (
            part.text
            for k, part in enumerate(self._parts)
            if isinstance(part, Marker) and part.kind == "reference" and str(k) not in proved
        )
        return [label.strip() for labels in named for label in labels.split(",")]

    def inline(self, k: int) -> list[Token]:
        return self._tokens[k]

    def quantified(self) -> Iterator[tuple[list[Token], bool]]:
        """The symbols of "for all $x, y$" and of "fix $x$", and whether it is the former."""
        for k, position in self.places.items():
            is_arbitrary = self.text[position] == "$" and _ARBITRARY.search(self.text, 0, position)
            if is_arbitrary and self._tokens[k] and not self._is_particular(k):
                yield self._tokens[k], bool(_FOR_ALL.search(self.text, 0, position))

    def renewed(self) -> Iterator[list[Token]]:
        """The symbols that it brings in afresh: "let $f$ be any ...", "now let $y$ be ..."."""
        yield from (subject_of(self._tokens[int(it[1] or it[2])]) for it in _CHANGED.finditer(self.text))
        for k, position in self.places.items():
            opener = "let " if _ANEW.match(self.text, self.end_of(position)) else "now let "
            if self.text[position] == "$" and self.text.endswith(opener, 0, position):
                yield subject_of(self._tokens[k])

    def renamed(self) -> Iterator[tuple[list[Token], list[str]]]:
        """The symbols that it says stand for something, each with those words."""
        for found in _RENAMED.finditer(self.residue):
            yield self._tokens[int(next(filter(None, found.groups())))], found["noun"].split()[:3]

    def _is_particular(self, k: int) -> bool:
        """Whether words that were not read say which values of this symbol are meant."""
        text, position = self.text, self.places[k]
        after = self.end_of(position)
        is_counter = set(spelled(self._tokens[k]).replace("\\", "").split(",")) <= COUNTERS
        if _FOR_CERTAIN.search(text, 0, position):
            is_narrowed = narrowing_at(text, after) not in ("", "for", "with probability", "with high")
            is_narrowed |= bool(re.match(r" (?:that|which|whose|of|other)\b", text[after:]))
            has_kind = text[position] == "$" and not is_counter and not ANY_VALUE.search(text, 0, position)
            is_typed = WHOLE_SPACE.search(spelled(self._tokens[k])) and _TYPED.search(text, 0, position)
            return is_narrowed or has_kind or not (is_typed or _FOR_ALL.search(text, 0, position))
        is_index = is_counter and not re.match(r"-|th", text[after:])
        return is_index and bool(
            _ONE_INDEX.search(text, 0, position) or _DESCRIBED.match(self.residue, after)
        )

    def particular(self) -> Iterator[tuple[list[Token], bool]]:
        """The symbols of which it means particular values; and whether it may mean any one of them."""
        for k, position in self.places.items():
            if self._tokens[k] and self._is_particular(k):
                yield (
                    subject_of(self._tokens[k]),
                    bool(re.search(r"\ban?(?: [a-z]+){1,2} $", self.text[:position])),
                )

    def circumstances(self) -> Iterator[str]:
        """The phrases and reasons in words that may say where its claims hold."""
        yield from (words for _, words in self.conditions_in_words(is_theorem=True))
        yield from re.findall(r"\b(?:since|because) (?:the|it|this|we) [a-z -]+(?=,| we\b| @|$)", self.text)

    def singled_out(self, *, is_theorem: bool) -> Iterator[str]:
        """The k of "let $k$ be the first round in which ..." and of "for some $k \\ge 1$"."""
        yield from (spelled(self._tokens[int(it[1] or it[2])]) for it in _ONE_VALUE.finditer(self.text))
        for k, position in self.places.items():
            is_moment = is_theorem and _MOMENT.search(self.text, 0, position)
            if self._tokens[k] and (is_moment or _SINGLED_OUT.search(self.text, 0, position)):
                yield from (spelled(it).lstrip("\\") for it in items(subject_of(self._tokens[k]), ","))

    def not_understood(self) -> Iterator[tuple[list[Token], Voice, bool]]:
        """The formulas of which unread words say something; and whether those only recall it."""
        edges = [0, *(it.start() for it in _CLAUSE.finditer(self.residue)), len(self.text)]
        for k, position in self.places.items():
            subject = subject_of(self._tokens[k])
            is_defined = (
                spelled(self._tokens[k][len(subject) :]).startswith(("=", ":=")) and len(subject) < 16
            )
            if not subject or is_defined or k in self._values or _NO_SYMBOL.fullmatch(spelled(subject)):
                continue
            start, end = max(it for it in edges if it <= position), min(it for it in edges if it > position)
            is_relation, rest = self.text[position] == "#", self.residue[self.end_of(position) : end]
            # A display says what the words before it mean.
            is_spelled_out = re.match(r":? ?@", self.text[end:]) and re.search(r" (?:is|be|are)\b", rest)
            is_cut = k in self._cut_short and not is_spelled_out and not (is_relation and _A_NAME.match(rest))
            near = self.residue[max(position - _NEAR // (1 + is_relation), start) : position]
            near += rest[:_NEAR] * (not is_spelled_out and (k in self._cut_short or not is_relation))
            says = is_cut or bool(CONTENT.search(near) and spelled(subject).lstrip("\\") not in INDICES)
            if says or RECALLING.search(near):
                yield subject, self.voice_at(position), not says

    def _sign(self, k: int) -> str:
        part = self._parts[k]
        if isinstance(part, Display) or part.kind == "reference":
            return "@" if isinstance(part, Display) else "§"
        return "#" if len(split(self._tokens[k], *RELATIONS)) > 1 else "$"

    def _of_part(self, k: int) -> Iterator[Saying]:
        part, position = self._parts[k], self.places[k]
        if isinstance(part, Display):
            yield Saying(self.voice_at(position), part.at, position, display=part)
        elif self.text[position] == "#":
            voice = self.voice_at(position)
            yield from (
                Saying(voice, part.at, position, it.tokens, span=it.span)
                for it in links_of(self._mentions[k])
            )

    def _of_property(self, said: Predicate) -> Saying | None:
        at, position = self._parts[said.parts[0]].at, self.places[said.parts[0]]
        voice = self.voice_at(position)
        if voice.mood is not Mood.DENIED and (own := self.voice_at(said.start)).mood is Mood.DENIED:
            voice = own
        named = [spelled(self._tokens[k]) for k in said.parts if said.template.startswith(_LEAST)]
        is_constrained = any(r"\in" in it and not WHOLE_SPACE.search(it) for it in named)
        # What follows a relation here is its predicate, and only what follows that can narrow it.
        own_reserve = "" if voice.reserve == narrowing_at(self.text, self.end_of(position)) else voice.reserve
        if is_indexed(self._tokens[said.parts[0]]) and (one := _ONE_MEMBER.search(self.text, 0, position)):
            own_reserve = one[1]
        voice = voice._replace(reserve=said.reserve or own_reserve or "in" * is_constrained)
        if said.template == COUNT and (voice.reserve or voice.mood in (Mood.DENIED, Mood.UNSURE)):
            voice = Voice(Mood.PLAIN)
        elif voice.mood in (Mood.PLAIN, Mood.CLAIM) and said.reserve:
            voice = voice._replace(mood=Mood.UNSURE)
        elif voice.mood is Mood.PLAIN and said.template[:3] == "X =" and position - 1 in (said.apart or ()):
            # "The norm $r$ of $x$" names it, and claims nothing.
            voice = voice._replace(mood=Mood.GIVEN, cue="define")
        span, (notion, *letters) = self._mentions[said.parts[0]].span, said.template.split()
        # A further value may have been listed before; and "an independent $z$" may have dependent entries.
        is_lone = not (said.apart or said.parts[1:] or _letters(self._tokens[said.parts[0]]) & set("_^,"))
        is_further = re.search(r"\bP\b", said.template) and "with probability" in self.text[: said.start]
        if is_further or (is_lone and said.template in JOINT):
            return None
        if notion.isidentifier() and notion.islower():
            subjects = [subject_of(self._tokens[k]) for k in said.parts]
            order = range(len(subjects)) if said.template in JOINT else list(map("XAB".index, letters))
            operands = [subjects[k] for k in order]
            if not (notion := notion_as_written(notion, operands)):
                return None
            if notion.startswith("eigen"):
                # A list is named by its last member, which says how long it is.
                if not (last := last_member(self._mentions[said.parts[order[1]]])):
                    return None
                operands[1], span = last, ()
            # The set over which something is optimal is kept whole.
            operands[2:] = [self._tokens[said.parts[order[2]]]] if notion[:3] == "arg" else operands[2:]
            within = [] if said.within is None else self._tokens[said.within]
            return Saying(voice, at, position, [], notion, operands, in_words=True, span=span, within=within)
        mentions = [self._mentions[k] for k in said.parts]
        if isinstance(shown := self._parts[said.parts[-1]], Display):
            mentions[-1] = value_in(shown, mentions[0])
        tokens = filled(said.template, mentions, at)
        if "Y" in said.template and _A_FUNCTION.fullmatch(spelled(subject_of(self._tokens[said.parts[0]]))):
            notion = "increasing" if r"\le" in said.template else "decreasing"
            return self._of_property(said._replace(template=f"{notion} X"))
        return Saying(voice, at, position, tokens, in_words=True, span=span) if tokens else None


def _letters(tokens: list[Token]) -> set[str]:
    return {token.text for token in tokens}


def _binds_all(tokens: list[Token]) -> bool:
    """Whether a formula that starts with a sum has that sum's index, and no other, as a subscript."""
    scripts = re.findall(r"_\{?([a-z]+)", spelled(tokens))
    return len(set(scripts)) == 1 and not re.search(r"_\{[a-z],", spelled(tokens))


def _has_subscript(sayings: list[Saying], letters: set[str]) -> bool:
    written = " ".join(spelled(it.display.tokens if it.display else it.tokens) for it in sayings)
    return any(re.search(rf"_(?:\{{[^}}]*)?{re.escape(letter)}", written) for letter in letters)


def _is_another_rule(saying: Saying, before: list[Saying]) -> bool:
    """As the last part of "let $x_{t+1} = x_t/2$ for $t \\ge 0$ and $x_0 = 1$"."""
    ranged = {name for it in before if it.governs and it.is_range for name in _letters(it.tokens) & COUNTERS}
    left, *right = split(saying.tokens, "=")
    is_member = "_" in spelled(left) and re.fullmatch(
        r"(?:\\\w+ ?)?\{?\\?[A-Za-z]+\}?_(?:\w|\{[^{}]*\})", spelled(left)
    )
    return bool(ranged and is_member and len(right) == 1 and ranged.isdisjoint(_letters(left)))


def with_conditions_first(
    sayings: list[Saying], stated: Container[Saying], sentence: Utterance
) -> list[Saying]:
    """In "assume $a_t > 0$ for all $t \\ge 1$", the condition is part of what is assumed."""
    ordered: list[Saying] = []
    start = 0
    for saying in sayings:
        givens = [it for it in ordered[start:] if it.voice.mood is Mood.GIVEN or it in stated]
        subject = {token.text for token in subject_of(saying.tokens) if token.text.lstrip("\\").isalpha()}
        spoken = {token.text for it in givens for token in (it.display.tokens if it.display else it.tokens)}
        if saying.voice.mood is Mood.GIVEN and saying.is_range and _has_subscript(givens, subject):
            # "$a_t > 0$, where $t \ge 2$" is "for $t \ge 2$".
            saying.voice = Voice(Mood.CONDITION, "for")
        if givens and saying.voice.cue.startswith("for") and spelled(saying.tokens).startswith(r"\sum"):
            # In "$p_i > 0$ for all $i$, and $\sum_i p_i = 1$", the sum says nothing of which $i$.
            is_closed = saying.voice.mood is Mood.CONDITION and "=" in _letters(saying.tokens)
            saying.voice = givens[-1].voice if is_closed and _binds_all(saying.tokens) else saying.voice
        if givens and saying.voice.cue.startswith("for") and _is_another_rule(saying, ordered[start:]):
            saying.voice = givens[-1].voice
        cue, is_condition = saying.voice.cue, saying.voice.mood is Mood.CONDITION
        is_linked = subject & spoken or any(
            it.governs and _letters(it.tokens) & _letters(saying.tokens) & COUNTERS for it in ordered[start:]
        )
        trails = (cue.startswith("for") and cue != "for some" and is_linked) or cue.startswith(
            ("if", "when", "provided", "as ", "so long")
        )
        if is_condition and givens and trails and not saying.display:
            saying.governs = givens[-1]
            ordered.insert(ordered.index(givens[0]), saying)
        elif ordered and subject_of(saying.tokens) in sentence.quantifies_after(ordered[-1]):
            within = [it for it in ordered if subject_of(saying.tokens) in sentence.quantifies_after(it)]
            ordered.insert(ordered.index(within[0]), saying)
            start = len(ordered)
        else:
            ordered.append(saying)
            start = start if saying.voice.mood is Mood.GIVEN or saying in stated else len(ordered)
    return ordered
