"""What the prose lets on about chance: what is random, how it is drawn, and what holds on an event."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from proofs_check.manuscript.discourse.blocks import Block
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.sayings import COUNTERS, Utterance
from proofs_check.manuscript.tokens import Token, spelled

_RANDOM = (
    r"\b(?:random\w*|stochastic|nois[ey](?! ratio| power| scale| bound| floor)|"
    r"sampled|draw(?:s|n)?|stopping|(?:data|sample)-dependent|adaptive\w*|"
    r"depend(?:s|ing)? on the (?:data|sample|past|history|noise)|estimat(?:or|e)s?|i\.i\.d|iid)\b"
)
#: After one of these, the words speak of something else.
_WORD = (
    r"(?!(?:with|of|and|from|for|i[nstf]|on|at|to|by|where|mean|variance|level|size|then|let|we)\b)[a-z-]+"
)
_BEFORE = re.compile(rf"{_RANDOM}\.?(?: {_WORD}){{0,3}} (?:\$\d+,? (?:and )?)*$")
_AFTER = re.compile(
    rf"\d+(?:,? (?:and )?\$\d+)*,?(?: which)?(?: is| are| be| denotes?| may)?(?: {_WORD}){{0,4}} {_RANDOM}"
    r"(?!(?<=estimator) \$)"
)
_SEVERAL = r"([$#]\d+(?:(?:,| and|, and) [$#]\d+)*)"
_SETTLED = r"(?:fixed(?! point)|deterministic|non-?random|constants?(?= ?(?:$|[,;$#]|and\b)))"
_FIXED = re.compile(
    rf"(?<!of )(?<!given ){_SEVERAL} (?:is|are|be)(?: an?)?(?: (?:positive|real|known|unknown))* {_SETTLED}"
    rf"(?! given| by| once| after| before)|"
    rf"(?<!not )(?<!for )(?<!for a )\b{_SETTLED}(?: {_WORD}){{0,2}} {_SEVERAL}"
)
_COUNTS = re.compile(r"\d+ (?:(?!is|has|denotes|takes|satisfies)[a-z]+s\b|i\.?i\.?d|independent\b|random)")
_EVENT = re.compile(
    r"\b(?:events?|(?:probability|w\.p)(?!\.? (?:one|1\b|space|distrib|vector))|"
    r"w\.?h\.?p|outside|confidence|in (?:distribution|law))\b"
)
#: "Under $E$", "if $G$ holds".
_UNDER = re.compile(r"\b(?:under|on|given) \$(\d+)|\$(\d+) (?:holds|occurs|happens)")
#: A condition in words, none of which was read.
_WHENEVER = re.compile(r"(?:^|, )(?:when(?:ever)?|if|as long as) (?!we\b)[^,#@~]*,")
_EVENT_NAME = re.compile(r"(?:\\math(?:cal|scr|sf))?(?:[ABEG]|\\Omega)(?:[_^(][^=<>]*)?")
_CLAUSE = r"[;@]|(?:,| and) (?:#|\$\d+ (?:be|is|are|an?|the)\b)|\b(?:where|let|assume|suppose|then)\b|, and "
_DESCRIBED = re.compile(
    rf"(?:denote by [#$](\d+)|[#$](\d+) (?:be|is|are|denotes?)) ([a-z](?:(?!{_CLAUSE}).)*)"
)
#: What is called so is random.
_OUTCOME = re.compile(
    r"\b(?:empirical|erm|output|returned|(?:mini-?)?batch(?! size)|distributed|"
    r"(?:gaussian|normal|bernoulli|binomial|poisson|geometric) (?:variable|matrix)|"
    r"(?:hitting|exit|passage) time|adagrad|sample (?:median|variance|standard|quantile)|of the sample$|"
    r"number of (?:times|pulls|plays|visits|mistakes|successes|\w+ (?:in which|until)))\b"
)
#: What is called so is not random for being that of something random.
_NO_OUTCOME = re.compile(
    r"\b(?:means?|expect\w+|(?:co)?variance|moment|bound\w*|probabilit\w+|distribution|law|density|dimension|"
    r"number|size$|parameter|constant|population|true|fixed|deterministic|independent|\w*convex|smooth|"
    r"lipschitz|measurable|filtration|algebra|field)\b"
)
#: A time at which a run stops, and what a run puts out.
_RESULTS = re.compile(
    r"\b(?:stop|halt|terminat)\w* (?:at|in|after) (?:[a-z]+ )?\$(\d+).*\b(?:soon|once|when)|"
    r"\b(?:train|fit|learner|algorithm)[^;@$#]* (?:obtain|get|return|output)s? \$(\d+)|"
    r"\$(\d+) (?:\w+ ){0,2}by (?:cross-?)?validation|\$(\d+) counts\b"
)
_DEPENDS = re.compile(
    r"\$(\d+),? (?:(?:which|may|can|also|itself|is|be|an?|\w+ly|implicit) )*"
    r"(?:depend(?:s|ing|ent)? on|(?:var|chang|grow|scal)\w+ with|function of|"
    r"the (?:hessian|jacobian|curvature|gradient|slope|derivative)(?: of \$\d+)? at) "
    r"((?:\$\d+(?:,? and |, )?)+)"
)
_WITH_THE_ROUND = re.compile(
    r"\$(\d+),? (?:(?:which|may|can|also|is) )*(?:(?:var|chang)\w+|depends? on) "
    r"(?:from |with |over |at |in )?(?:the |each |every )?(?:step|round|iteration|time)\b(?! size)"
)
#: What is called so is worked out from the parameters, whichever they are; and a path moves with time.
_WORKED_OUT = re.compile(
    r"\$(\d+) (?:be|is|denotes?) (?:the|an?|its) (?:\w+ ){0,2}?"
    r"(?:normali[sz]\w+|(?:log-)?partition function|m(?:in|ax)imi[sz]er|solution|prediction|output)\b"
)
_PATH = re.compile(
    r"\$(\d+) (?:(?:follows?|solves?|evolves?|be|is|denotes?) [a-z -]*\b(?:flow|ode|dynamics|trajectory)\b)"
)
_NO_PARAMETERS = (*"ijknstuvxyz", "eta")
_INDEX = re.compile(r"([ijIJ]|\\tau|[aA](?=_[tk]|\\sim[pq]))(?:_[tk])?(?:$|\\in|\\sim)")
_PICKS = r"(?:draw|sampl|pick|choos|chosen|select|play|uniform)\w*"
_PICKED = re.compile(rf"\b{_PICKS}(?: [a-z-]+){{0,4}} $")
_IS_PICKED = re.compile(rf"\d+,? (?:is |be |are )?(?:[a-z]+ly )?{_PICKS}")
_RANGE = re.compile(r"\[([A-Za-z])\]|\\\{?1,(?:2,)?\\dots,?([A-Za-z])\\|\\\{?0,(?:1,)?\\dots,?([A-Za-z])-1\\")
_WEIGHT = re.compile(r"\\sim([pq])(?:_[tk])?$|^([pq])_(?:[tk],)?[ij](?:$|=)")
#: Such an index is not drawn afresh in each round.
_ONCE = re.compile(r"\b(?:once(?! (?:per|in|at?|each|every|more|again)\b)|beforehand|throughout|keep it)\b")
#: It may name what an index is drawn from.
_DOMAIN = re.compile(r"\b(?:from|on|over|between|of the|in the|remaining|active)\b|\bin \$")
_DOUBT = re.compile(
    r"\b(?:not|non|could|would|might|instead|unless|without|batch|minibatch|"
    r"\w*shuffl\w+|permut\w+|or|among|such that)\b"
)
_CHOSEN = re.compile(
    r"\$(\d+) (?:be|is|denotes?) (?:the|an?)\b[a-z -]*\b(?:\w+est|first|last|m..imi\w+|chosen|selected)\b"
)
_OF_A_LAW = r"(?:independen|i\.?i\.?d|mean|variance|cent(?:er|r)e|gaussian|normal|distributed|drawn)"
_CONDITIONAL = re.compile(
    rf"{_OF_A_LAW}[^;]*\b(?:given (?:\$|the)|condition)|\b(?:given|condition\w*) (?:on )?\$.*{_OF_A_LAW}|"
    rf"{_OF_A_LAW}[^;]*, (?:and |then )*"
    r"(?:truncated|clipped|restricted|sorted|ordered|arranged) (?:to|at|in|by|so)\b"
)
_GIVEN_PAST = re.compile(
    r"\b(?:given|condition\w* on|independent of) (?:the (?:past|history|current iterate)\b|\$(\d+))|"
    r"\b(conditional) mean"
)
_UNCONDITIONAL = re.compile(r"\b(?:not|nor|but|(?:uncondition|margin|over|tot)al\w*)\b")
_OTHER_CLAUSE = re.compile(r";|\b(?:while|whereas|where|its|whose)\b|\band (?:that|the|[$#])")
_PAST = re.compile(r"(?:\\math(?:cal|scr)[FH]|[xw]|\\theta)[_^][tkn](-1)?")
#: What follows is said given that, to the end of its proof.
_CONDITIONS_ON = re.compile(
    r"(?:^|[,;:] |\b(?:we|us|now|first|next|and|then|will|shall|may|to) )condition (?:\w+ )?on\b|"
    r"^(?!.*[@#]).*\bcondition(?:al|ally|ed|ing) on\b"
)
_ODDS = re.compile(r"\bwith (?:high probability|probability (?:at least )?[$#](\d+))")
_UNSURE_ODDS = re.compile(
    r"\b(?:not?|never|fails?|false|if|when\w*|unless|provided|given|condition\w*|some|exists?|either|or|"
    r"enough|sufficiently|large|small|up to|roughly|approx\w+|suffices|want|need|would|could|might|hope)\b"
)
_AT_ONCE = re.compile(r"\b(?:all|every|each|any|simultaneous\w*|uniform\w*)\b(?:(?: [a-z]+){0,2} [$#](\d+))?")
_PRIMED = re.compile(r"(?:.*,)?\\?([A-Za-z]+)(?:'|\^\\prime)(\\in(?:\\math(?:cal|scr))?[FGH])?")
_ANOTHER = re.compile(
    r"^(?!.*(?:derivative|gradient|slope)).*\b(?:(?:an)?other|second|two|different|alternative|competitor|"
    r"hypothes[ie]s|classifier|predictor|policy)"
)
#: How many lines such words reach in running text.
_REACH = 12


class Draw(NamedTuple):
    """An index with the chances of the letter `weight`; or else uniform on `size` integers from `first`.
    With neither, it is uniform on all the members of what it picks from."""

    at: Token
    weight: str = ""
    first: int = 1
    size: str = ""
    #: It is independent of all else.
    is_apart: bool = False
    is_once: bool = False


class Provenance(NamedTuple):
    """What the words that bring a symbol in say of it."""

    is_outcome: bool = False
    #: The symbols that it is made of, and by how many rounds it comes after them.
    parts: tuple[str, ...] = ()
    delay: int = 0
    is_fixed: bool = False
    #: The letters that it is said to change with, and whether it may do so with any parameter.
    moves_with: tuple[str, ...] = ()
    is_worked_out: bool = False


@dataclass
class Hearsay:
    #: The symbols that some sentence calls random, noisy, drawn or the like, and where.
    random: dict[str, list[Token]] = field(default_factory=dict)
    #: The indices that are called the best, the first or the like; and the lines that speak of conditions.
    chosen: set[str] = field(default_factory=set)
    conditional: set[tuple[str, int]] = field(default_factory=set)
    #: The places of what is spoken of given the past, and its shift from their round if they name it.
    pasts: dict[tuple[str, int, int], int | None] = field(default_factory=dict)
    #: The f of an `f'` that is called another function, and so is no derivative.
    twins: set[str] = field(default_factory=set)
    #: For the place and the letter of a list that is called independent: its first index, and its last.
    ends: dict[tuple[str, int, str], tuple[str, str]] = field(default_factory=dict)
    _draws: list[tuple[int, str, Draw | None]] = field(default_factory=list)
    _origins: dict[str, list[tuple[int, Provenance]]] = field(default_factory=dict)
    _conditioned: dict[Block | None, Token] = field(default_factory=dict)
    _events: dict[Block | None, list[Token]] = field(default_factory=dict)

    def hear(
        self,
        utterance: Utterance,
        block: Block | None,
        clock: int,
        names: Callable[[list[Token]], frozenset[str]],
    ) -> None:
        text = utterance.text
        named = (_written(utterance, int(it[1] or it[2])) for it in _UNDER.finditer(text))
        if (
            _EVENT.search(utterance.residue)
            or _WHENEVER.search(utterance.residue)
            or any(map(_EVENT_NAME.fullmatch, named))
        ):
            self._events.setdefault(block, []).append(utterance.at)
        primed = filter(None, (_PRIMED.fullmatch(_written(utterance, k)) for k in utterance.places))
        self.twins.update(it[1] for it in primed if it[2] or _ANOTHER.match(text))
        self.ends.update(_ends_in(utterance, names))
        self._draws += ((clock, *it) for it in _draws_in(utterance))
        for name, origin in _origins_in(utterance, names):
            self._origins.setdefault(name, []).append((clock, origin))
        for name, letters, is_worked_out in _dependences_in(utterance, names):
            said = self._origins.setdefault(name, [])
            origin = said[-1][1] if said else Provenance()
            letters = (*origin.moves_with, *letters)
            said.append((clock, origin._replace(moves_with=letters, is_worked_out=is_worked_out)))
        self.chosen.update(*(names(utterance.inline(int(it[1]))) for it in _CHOSEN.finditer(text)))
        if _CONDITIONS_ON.search(text) and not _CONDITIONAL.search(text):
            self._conditioned[block] = utterance.at
        since = self._conditioned.get(block)
        if _CONDITIONAL.search(text) or (since and (block or utterance.at.line <= since.line + 3 * _REACH)):
            self.conditional.update(
                (it.file, it.line) for k in utterance.places for it in utterance.inline(k)
            )
        self.pasts.update(_pasts_in(utterance))
        for k, position in utterance.places.items() if re.search(_RANDOM, text) else ():
            is_after = text[position] == "$" and _AFTER.match(text, position + 1)
            if (_BEFORE.search(text, 0, position) or is_after) and not _COUNTS.match(text, position + 1):
                found_names = names(tokens := subject_of(utterance.inline(k)))
                # Noise of the law `N(0, s^2)` does not make s random.
                is_list = re.match(r"\(?[^(]*,", spelled(tokens))
                for name in found_names if len(found_names) == 1 or is_list else ():
                    self.random.setdefault(name, []).append(utterance.at)

    def is_random_near(self, name: str, at: Token) -> bool:
        return any(
            it.file == at.file and abs(it.line - at.line) <= 8 * _REACH for it in self.random.get(name, ())
        )

    def of(self, names: frozenset[str], at: Token, block: Block | None) -> tuple[object, ...]:
        """All that bears on a formula, for the cache."""
        said = [(x, x in self.random, self.is_random_near(x, at), x in self.chosen) for x in sorted(names)]
        events = (self.may_be_on_an_event(at, block, is_setting=it) for it in (False, True))
        ends = [self.ends.get((at.file, at.line, x)) for x in sorted(names)]
        given = (at.file, at.line) in self.conditional, self.pasts.get((at.file, at.line, at.column), "")
        return said, ends, sorted(self.twins & names), *given, *events

    def origins_at(self, time: float, names: Iterable[str]) -> dict[str, Provenance]:
        """The latest that is said of each of these, and of what they are made of."""
        found, waiting = dict[str, Provenance](), sorted(names)
        while waiting:
            said = self._origins.get(name := waiting.pop(), [])
            if name not in found and (end := bisect_right(said, time, key=lambda it: it[0])):
                found[name] = said[end - 1][1]
                waiting += found[name].parts
        return found

    def may_move(self, name: str, letter: str, time: float) -> bool:
        """Whether the words make it depend on the letter. A `w^*` is one value of w, and no function."""
        origin = self.origins_at(time, [name]).get(name, Provenance())
        own, plain = name.partition("_")[0], letter.partition("_")[0]
        is_implied = origin.is_worked_out and plain not in _NO_PARAMETERS and "star" not in name
        is_implied |= letter in origin.parts
        return letter in origin.moves_with or (is_implied and own != plain and not origin.is_fixed)

    def draws_at(self, time: float) -> dict[str, Draw]:
        """The latest that is said of each index."""
        latest = {name: draw for clock, name, draw in self._draws if clock <= time}
        return {name: draw for name, draw in latest.items() if draw}

    def may_be_on_an_event(self, at: Token, block: Block | None, *, is_setting: bool = False) -> bool:
        """Whether what is said there may hold at some outcomes only."""
        first, last = (
            (at.line - 1, at.line) if is_setting else (0 if block else at.line - _REACH, at.line + 3)
        )
        return any(it.file == at.file and first <= it.line <= last for it in self._events.get(block, ()))


def odds_in(utterance: Utterance) -> str:
    """The same for two sentences that say "with probability at least $1 - \\delta$" alike; else ""."""
    text = utterance.text
    found = _ODDS.findall(text)
    if len(found) != 1 or len(_EVENT.findall(text)) != 1 or _UNSURE_ODDS.search(text):
        return ""
    bound = _written(utterance, int(found[0])) if found[0] else "1-"
    # "For each t, with probability ..." says less than "with probability ..., for each t".
    start = text.index("probability")
    over = [(it.start() > start, it[1] and _written(utterance, int(it[1]))) for it in _AT_ONCE.finditer(text)]
    return f"{bound} {over}" if re.match(r"(?:\\ge)?1-", bound) else ""


def _written(utterance: Utterance, k: int) -> str:
    return re.sub(r"[{} ]", "", spelled(utterance.inline(k)))


def _pasts_in(utterance: Utterance) -> Iterator[tuple[tuple[str, int, int], int | None]]:
    """Such words speak of the formula before them. If they open a sentence, of the one after them."""
    found = _GIVEN_PAST.search(utterance.text)
    named = _PAST.fullmatch(_written(utterance, int(found[1]))) if found and found[1] else None
    if found and (named or not found[1]) and not _UNCONDITIONAL.search(utterance.text):
        before = [it for it in utterance.sayings if it.position < found.start()]
        between = utterance.text[before[-1].position if before else 0 : found.start()]
        is_apart = _OTHER_CLAUSE.search(between) or (" is " in between and not (before or found[2]))
        for at in [it.at for it in before[-1:] or utterance.sayings[:1] if not is_apart]:
            yield (at.file, at.line, at.column), -bool(named[1]) if named else 0 if found[2] else None


def _ends_in(
    utterance: Utterance, names: Callable[[list[Token]], frozenset[str]]
) -> Iterator[tuple[tuple[str, int, str], tuple[str, str]]]:
    for said in (it for it in utterance.sayings if it.notion in ("independent", "iid", "copy") and it.span):
        first, _, last = re.sub(r"[{} ]", "", spelled(said.span)).partition(r"\lei")
        for name in names(said.operands[0]) - COUNTERS:
            yield (said.at.file, said.at.line, name), (first, last.removeprefix(r"\le"))


def _origins_in(
    utterance: Utterance, names: Callable[[list[Token]], frozenset[str]]
) -> Iterator[tuple[str, Provenance]]:
    for found in _RESULTS.finditer(utterance.text):
        subject = names(utterance.inline(int(found[found.lastindex or 0])))
        yield from ((name, Provenance(is_outcome=True)) for name in subject - COUNTERS or subject)
    said = (k for it in _FIXED.finditer(utterance.text) for k in re.findall(r"\d+", it[1] or it[2]))
    subjects = [names(subject_of(utterance.inline(int(k)))) for k in said]
    fixed = {name for it in subjects if len(it) == 1 and "condition" not in utterance.text for name in it}
    yield from ((name, Provenance(is_fixed=True)) for name in sorted(fixed))
    for found in _DESCRIBED.finditer(utterance.text):
        k, words = int(found[1] or found[2]), found[3]
        subject = names(subject_of(utterance.inline(k)))
        own = subject - COUNTERS or subject
        noun = re.split(r"[#$,]| (?:and|with) ", words)[0]
        is_of_law = _NO_OUTCOME.search(re.sub(r"(?:sample|empirical) \w+|step size", "", noun).strip())
        others = [] if is_of_law else [int(it) for it in re.findall(r"[#$](\d+)", words)]
        # "Its sign" and "their maximum" are of something that came before.
        others += (
            it for it in utterance.places if it < k and not is_of_law and re.match("its |their ", words)
        )
        parts = {name for it in others for name in names(utterance.inline(it))} - own
        is_later = ["+1" in _written(utterance, it) for it in (k, *others)]
        is_outcome = bool(_OUTCOME.search(noun)) and "population" not in words
        origin = Provenance(is_outcome, tuple(sorted(parts)), is_later[0] > any(is_later[1:]), own <= fixed)
        yield from ((name, origin) for name in own if len(own) == 1)


def _dependences_in(
    utterance: Utterance, names: Callable[[list[Token]], frozenset[str]]
) -> Iterator[tuple[str, tuple[str, ...], bool]]:
    implied = {_PATH: ("t",), _WITH_THE_ROUND: ("k", "n", "t")}
    for pattern in (_WORKED_OUT, _DEPENDS, *implied):
        for found in pattern.finditer(utterance.text):
            places = re.findall(r"\d+", found[2]) if pattern is _DEPENDS else []
            letters = [x for k in places for x in sorted(names(utterance.inline(int(k))))]
            letters += (x for k in places for x in re.findall(r"[_^]([knt])\b", _written(utterance, int(k))))
            for name in sorted(names(subject_of(utterance.inline(int(found[1]))))):
                yield name, (*letters, *implied.get(pattern, ())), pattern is _WORKED_OUT


def _draws_in(utterance: Utterance) -> Iterator[tuple[str, Draw | None]]:
    """None, where an index is drawn in a way that was not understood."""
    text = utterance.text
    parts = {k: _written(utterance, k) for k in utterance.places}
    indices = [
        (found[1].lstrip("\\"), k)
        for k, position in utterance.places.items()
        if (found := _INDEX.match(parts[k]))
        if r"\sim" in parts[k] or _PICKED.search(text, 0, position) or _IS_PICKED.match(text, position + 1)
    ]
    ranges = {it.groups() for part in parts.values() for it in _RANGE.finditer(part)} if indices else set()
    weights = {
        found[1] or found[2]
        for k, position in (utterance.places.items() if indices else ())
        if (found := _WEIGHT.search(parts[k]))
        and (found[1] or text.endswith("with probability ", 0, position))
    }
    is_uniform = "uniform" in text or any(re.search(r"\\sim.*U", it) for it in parts.values())
    is_apart = bool(re.search(r"independent(?:ly)? of (?:everything|all) (?:else|other)", text))
    is_once = bool(_ONCE.search(text))
    for name, k in indices:
        at = utterance.inline(k)[0]
        if len(indices) > 1 or _DOUBT.search(text) or len(weights) + is_uniform != 1:
            draw = None
        elif weights:
            draw = Draw(at, min(weights)) if "proportional" not in text else None
        else:
            a, b, from_zero = min(ranges, key=str, default=(None,) * 3)
            is_whole = not (re.search(r"\\in|\\sim", parts[k]) or _DOMAIN.search(text, utterance.places[k]))
            is_plain = (
                (len(ranges) == 1 or (is_whole and not ranges))
                and "with probability" not in text
                and not any(r"\setminus" in it for it in parts.values())
            )
            draw = Draw(at, "", not from_zero, a or b or from_zero or "", is_apart) if is_plain else None
        yield name, (draw or Draw(at, "unknown"))._replace(is_once=True) if is_once else draw
