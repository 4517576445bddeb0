"""Takes in what each sentence supposes, as a premise that is as certain as its words allow."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from proofs_check.manuscript.context.formulas import InlineReader
from proofs_check.manuscript.context.generality import Generaliser
from proofs_check.manuscript.context.optima import optimality
from proofs_check.manuscript.context.premises import (
    ANY_SYMBOL,
    ANYTHING,
    UNBOUNDED,
    Bearing,
    Premise,
    Standing,
    bounded_symbols,
    head_of,
    names_in,
    only_types,
    subscript_letters,
    with_letter,
)
from proofs_check.manuscript.context.scopes import LASTING, LINGERING, Scopes
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.moods import EXISTS, QUOTING, Mood, Voice
from proofs_check.manuscript.discourse.referents import Referents
from proofs_check.manuscript.discourse.sayings import (
    COUNTERS,
    INDICES,
    Saying,
    Utterance,
    with_conditions_first,
)
from proofs_check.manuscript.discourse.words import is_about_the_text, strange_word
from proofs_check.manuscript.formula.syntax import Phrase, items, outline_of, split
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.manuscript.tokens import Token, Unread, spelled

_HYPOTHESIS = re.compile(
    r"(?:claim|it|this|statement|bound|inequality|result|§\d+) (?:holds|is (?:\w+ )?(?:true|known|valid)) "
    r"(?:for|at|up to)(?: some| step| round| time)? [$#](\d+)"
)
_ANOTHER_CLAUSE = re.compile(
    r"\b(?:and if|and when|strict|this|which|it|but|equality|tight|so|latter|right|left|term)"
    r"\b(?! (?:holds|is valid|is true)\b)"
)
_APPLIES = re.compile(r"\b(?:appl\w+|us(?:e|es|ing)|invok\w+|lemma|inequality)\b|§")
#: The cues of what a claim may need although it shares no symbol with it.
_SUPPOSING = ("suppos", "assum", "case", "in case", "in the case", "if", "when", "provided", "as ", "so long")
_WEAK = re.compile(r"write|take|consider|where|with|here|mean\w*|defined|denoted")
_POSES = re.compile(r"\b(?:such that|satisf\w+|for which|equation|model|problem|system|constraints?)\b")
_RECALLS = ("since", "because", "as", "recall", "recalling", "using", "the fact that")
_CONSTRAINED = re.compile(r"\b(?:constrain\w+|feasible|convex (?:set|body|domain)|projected)\b")
_THROUGHOUT = re.compile(r"\b(?:assum\w+|suppose|throughout|convention|always|generality)\b|^(?:all|every)\b")
_EXAMPLE = re.compile(r" (?:illustration|special case)$|\b(?:an|toy|simple|following) example\b")
_SPELLS_OUT = re.compile(r"[#$]\d[^@]*, (?:so that|i\.e\.,?|that is,) $|^[a-z ]+, so that $")
_OPTIMUM = re.compile(r"smallest|largest|m(?:in|ax)imi[sz]ed|optimi[sz]ed")
_ADOPTS = re.compile(
    r"\bth(?:is|at|ese) (?:choice|value)|\b(?:which|this) (?:gives|yields|leads)|\b(?:giving|yielding|"
    r"for which)|"
    r"\b(?:substitut|plugg?|insert)|\bwe (?:get|obtain|arrive)"
)
_USES_A = re.compile(r"\bwe (?:use|have|observe) an?(?: [a-z-]+){1,3} $")
_REASONED = re.compile(
    r"\b(?:by (?:§|\w+ §)|(?:us(?:e|ing)|appl\w+) [^@]*(?:§|theorem|lemma|inequality)|to reason|^indeed)"
)
_UPDATES = re.compile(r"\b(?:updat|iterat|step|algorithm|method|comput|scheme)")
_IN_WORDS = "words"
#: Follows a premise that the text states as a consequence, and that was not checked.
_ASSERTED = ", as the text asserts"
_ASSERTING = (Mood.PLAIN, Mood.CLAIM)
#: Such a sentence gives the reason for the one before it.
_EXPLAINS = re.compile(r"here|this (?:holds|is|follows|uses)|the \w+ (?:step|line|(?:in)?equality)")


class Listener:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.generaliser = scopes, Generaliser(scopes)
        self.reader = InlineReader({}, ())
        #: Every name that has stood in a formula.
        self.seen: set[str] = set()
        #: The symbols that a theorem names by themselves, as in "the divergence $\kappa$ equals".
        self._stated: set[str] = set()
        #: Every name that the prose has mentioned, and for each head the sentence that last defined it.
        self._mentioned: set[str] = set()
        self._defined_in: dict[str, str] = {}
        #: The names in each part of this sentence that the prose has not mentioned before.
        self._fresh: dict[int, frozenset[str]] = {}
        #: A theorem's first sentence, if it has no formula: a hypothesis if more follows.
        self._preamble: Utterance | None = None
        #: The values at which the last sentence said something to be optimal.
        self._offered: list[tuple[Phrase, Token, str, Voice]] = []
        self.referents = Referents()
        self.utterance: Utterance | None = None
        self._governing: dict[Saying, list[Premise]] = {}
        #: Where in this sentence each of its conditions stands.
        self._places: dict[Premise, int] = {}
        #: The functions whose domain is not the whole space.
        self._confined: set[str] = set()

    def begin(self, utterance: Utterance) -> list[Saying]:
        """What the sentence says, in the moods that its place gives."""
        scopes, level = self.scopes, self.scopes.level
        scopes.start_sentence(utterance)
        follows_example = bool(
            self.utterance and _EXAMPLE.search(self.utterance.text) and not self.utterance.places
        )
        self.utterance, self._places, self._fresh = utterance, {}, {}
        for k, position in utterance.places.items():
            names = self.reader.names(subject_of(utterance.inline(k)))
            self._fresh[position] = names - self._mentioned - self.seen
            self._mentioned |= names
        if level.genre is Genre.THEOREM:
            self._stated.update(*(self.reader.names(utterance.inline(k)) for k in utterance.places))
        offered, self._offered = self._offered, []
        for choice in offered if _ADOPTS.search(utterance.text) else ():
            self.suppose(*choice)
        self._confined.update(*map(self.reader.names, utterance.confined()))
        self._confined.update([ANYTHING] * bool(_CONSTRAINED.search(utterance.text)))
        for tokens in filter(None, utterance.described()):
            names = self.reader.names(tokens) - COUNTERS
            scopes.describe(tokens[0], f"what the text calls {spelled(tokens)}", names)
        self._strange_words(utterance)
        for tokens, is_universal in utterance.quantified():
            with suppress(Unread):
                for letter in (self.reader.value(x, tokens[0]) for x in items(tokens, ",")):
                    scopes.quantify(letter, is_universal=is_universal)
        for tokens in filter(None, utterance.renewed()):
            scopes.renew(tokens[0], self.reader.names(tokens))
        for tokens, words in utterance.renamed():
            self._rename(tokens, words)
        level.fixed.update(utterance.singled_out(is_theorem=level.genre is Genre.THEOREM))
        self._particular_values(utterance)
        for tokens, voice, only_recalls in utterance.not_understood():
            if not (only_recalls and all(map(self._is_described, self.reader.names(tokens)))):
                self._not_understood(tokens, voice)
        if not self._induction_hypothesis(utterance):
            self._conditions_in_words(utterance)
        sayings = [replace(saying, voice=self._voice(saying)) for saying in utterance.sayings]
        level.reserve = level.reserve or utterance.weakens_what_follows()
        for saying in sayings if follows_example and not level.block else ():
            saying.voice = saying.voice._replace(opening="an example")
        sayings = with_conditions_first(sayings)
        if not any(saying.voice.mood in (Mood.CLAIM, Mood.UNSURE) or saying.display for saying in sayings):
            for k, saying in enumerate(sayings):
                is_range = saying.is_range and any(it.voice.mood is not Mood.CONDITION for it in sayings[k:])
                saying.voice = saying.voice if saying.governs or is_range else self._without_claims(saying)
        return sayings

    def _rename(self, tokens: list[Token], words: list[str]) -> None:
        """ "Let $y$ be the label" sets aside a definition of y, unless that was made in the same words."""
        names = self.reader.names(tokens)
        said = self._defined_in.get(f"{min(names)}[]") if len(names) == 1 else None
        is_nearby = any(
            it.born > self.scopes.began[0] for name in names for it in self.scopes.about(name) if it.head
        )
        if said is not None and not is_nearby and not any(word in said for word in words if len(word) > 3):
            self.scopes.renew(tokens[0], names)

    def _strange_words(self, utterance: Utterance) -> None:
        """Unless each of its words is known to be harmless, a sentence may make any step near it right."""
        scopes, text, genre = self.scopes, utterance.text, self.scopes.level.genre
        is_claim = genre is Genre.THEOREM and not text.startswith(("let ", "suppose ", "assume ", "fix "))
        # What a theorem claims in words is no premise, and so was not taken in.
        in_words = is_claim and any(it.notion and it.voice.mood in _ASSERTING for it in utterance.sayings)
        word = next(utterance.circumstances(), "") or strange_word(text if in_words else utterance.residue)
        if not word or (is_about_the_text(text) and not utterance.places):
            return
        at, said = utterance.at, f"`{word}`"
        scopes.passing[0].append(scopes.describe(at, said, [ANYTHING], Bearing.NEXT_SENTENCE))
        near = scopes.describe(at, said, [ANY_SYMBOL], Bearing.NEXT_SENTENCE)
        if scopes.level.claimed > scopes.began[1] and ("@" not in text or _EXPLAINS.match(text)):
            near.born = scopes.began[1]
        names = frozenset[str]().union(*map(self.reader.names, utterance.mentions()))
        scopes.describe(at, said, names - INDICES, Bearing.DOCUMENT if is_claim else None)
        if genre not in LASTING:
            scopes.describe(at, said, [ANY_SYMBOL])
        if genre in LASTING or is_claim:
            is_general = genre is Genre.ASSUMPTION or (genre is None and _THROUGHOUT.search(text))
            scopes.describe(at, said, [UNBOUNDED], Bearing.DOCUMENT if is_general else Bearing.SECTION)

    def _particular_values(self, utterance: Utterance) -> None:
        scopes, named = self.scopes, set[str]()
        for tokens, is_any in utterance.particular():
            named |= (names := self.reader.names(tokens))
            lasts = scopes.level.genre is Genre.THEOREM or (scopes.in_proof and not is_any)
            if lasts or utterance.sayings:
                premise = scopes.unread(tokens[0], f"which {spelled(tokens)} is meant", names)
                premise.born = scopes.began[utterance.text.startswith("here")]
                scopes.passing[0] += [premise] * (not lasts)
        self.generaliser.particular = frozenset(named - scopes.universal)

    def _conditions_in_words(self, utterance: Utterance) -> None:
        scopes = self.scopes
        for position, words in utterance.conditions_in_words(is_theorem=scopes.level.genre is Genre.THEOREM):
            lasts = words.startswith(("suppose", "assume", "case"))
            if lasts and not scopes.level.block and "..." in words:
                continue
            premise = scopes.unread(utterance.at, words, (), is_hypothesis=True)
            premise.is_case, self._places[premise] = scopes.in_proof and lasts, position
            scopes.conditions += [premise] * (not lasts)
        block, preamble, self._preamble = scopes.level.block, self._preamble, None
        if block and preamble and scopes.level.genre is Genre.THEOREM and preamble.at.line >= block.at.line:
            scopes.unread(preamble.at, preamble.text, (), is_hypothesis=True)
        is_opening = scopes.level.genre is Genre.THEOREM and not scopes.level.claimed and not utterance.places
        if is_opening and not re.search(r"^then\b|\b(?:following|holds?)\b", utterance.text):
            self._preamble = utterance

    def reach(self, saying: Saying) -> None:
        """Ends the conditions from which the sentence has turned away before this."""
        scopes, utterance = self.scopes, self.utterance
        self.generaliser.is_under_quantifier = bool(utterance and utterance.quantifies_first(saying.position))
        ended = [
            it
            for it in scopes.conditions
            if utterance
            and it.is_hypothesis
            and it in self._places
            and utterance.turns(self._places[it], saying.position, has_claim=scopes.level.claimed > it.born)
        ]
        if ended and scopes.level.genre is Genre.THEOREM:
            scopes.level.parts.append(list(scopes.conditions))
        if ended:
            scopes.end_conditions(ended)

    def _is_described(self, name: str) -> bool:
        return any(premise.formula for premise in self.scopes.about(name))

    def pass_by(self, saying: Saying) -> None:
        """Ends the conditions that govern this given, and nothing after it."""
        for premise in self._governing.pop(saying, ()):
            premise.dies = self.scopes.index.tick()
            self.scopes.conditions = [it for it in self.scopes.conditions if it is not premise]
            for name in bounded_symbols(premise.formula) if premise.formula else ():
                self.scopes.quantified.pop(name, None)
                self.scopes.universal.discard(name)

    def _voice(self, saying: Saying) -> Voice:
        voice, genre = saying.voice, self.scopes.level.genre
        argues = genre in (Genre.PROOF, Genre.THEOREM) or self.scopes.in_proof
        if self.utterance and self.utterance.is_apart:
            return voice._replace(reserve="set apart")
        before = self.utterance.text[: saying.position] if self.utterance else ""
        if not argues and self._fresh.get(saying.position) and _USES_A.search(before):
            voice = voice._replace(mood=Mood.PLAIN) if voice.mood is Mood.CLAIM else voice
        if genre is Genre.ALGORITHM and voice.mood in _ASSERTING:
            return voice._replace(mood=Mood.GIVEN)
        if argues and re.fullmatch(QUOTING.replace("(?= #)", ""), voice.cue):
            return voice._replace(mood=Mood.CLAIM)
        if voice.mood is not Mood.DENIED and self._defines_in_passing(saying, argues=argues):
            is_modal = voice.mood is Mood.UNSURE or voice.reserve in ("we call", "would", "could")
            voice = Voice(Mood.GIVEN, "define", "" if is_modal else voice.reserve)
        if reserve := self.scopes.level.reserve:
            is_claim = voice.mood in (Mood.PLAIN, Mood.CLAIM) and genre is not Genre.ASSUMPTION
            voice = Voice(Mood.UNSURE, reserve) if is_claim else voice._replace(reserve=reserve)
        if voice.mood is Mood.UNSURE and EXISTS.match(voice.cue) and not argues:
            return Voice(Mood.GIVEN, voice.cue)
        if genre is Genre.ASSUMPTION and voice.mood in (Mood.PLAIN, Mood.CLAIM):
            return voice._replace(mood=Mood.GIVEN, cue="assumption")
        if voice.mood is Mood.PLAIN and genre is Genre.THEOREM:
            text = self.utterance.text if self.utterance else ""
            implies = re.match(r"[#@]\d+ implies", text[saying.position :])
            return Voice(Mood.CONDITION, "if") if implies else Voice(Mood.CLAIM)
        return voice

    def _defines_in_passing(self, saying: Saying, *, argues: bool) -> bool:
        """As in "the error $e_k = x_k - x^*$ satisfies": an equation for a symbol that has no meaning yet."""
        fresh, voice, utterance = self._fresh.get(saying.position), saying.voice, self.utterance
        signs = {token.text for token in saying.tokens} & {"=", ":="}
        is_open = voice.mood in _ASSERTING or voice.cue in ("would", "could") or ":=" in signs
        if not (utterance and fresh and signs and is_open) or saying.in_words:
            return False
        with suppress(Unread):
            formula = self.reader.said(saying)
            # In `y = 2x > 0` the rest only bounds it.
            is_bounded = formula.kind == "logic" and all(it.text != "eq" for it in formula.children[1:])
            first = formula.children[0] if is_bounded and not argues else formula
            name = head_of(first).partition("[")[0]
            others = names_in(first.children[1]) if name else frozenset()
            if name in fresh - COUNTERS and others and name not in others:
                is_named = ":=" in signs or utterance.names_a_subject(saying.position)
                return is_named if argues else is_named or name not in RATES
        return False

    def _without_claims(self, saying: Saying) -> Voice:
        """In "Case 1: $x > 0$" and "a learner plays for $T \\ge 1$ rounds", a condition is simply given."""
        cue = saying.voice.cue
        is_setting = (
            not self.scopes.in_proof
            and self.scopes.level.genre is not Genre.THEOREM
            and cue in ("for", "for some", "with", "given")
        )
        lasts = (
            is_setting or cue.endswith("case") or (self.utterance and self.utterance.text.startswith("case"))
        )
        is_open = saying.voice.mood is Mood.CONDITION or (
            saying.voice.mood is Mood.PLAIN and self.scopes.in_proof
        )
        given = saying.voice._replace(mood=Mood.GIVEN, cue="case" * self.scopes.in_proof)
        return given if lasts and is_open else saying.voice

    def _induction_hypothesis(self, utterance: Utterance) -> bool:
        found, theorem = _HYPOTHESIS.search(utterance.text), self.scopes.proved
        if (
            not found
            or not theorem
            or utterance.voice_at(found.start()).mood not in (Mood.GIVEN, Mood.CONDITION)
        ):
            return False
        tokens = utterance.inline(int(found[1]))
        with suppress(Unread):
            value = self.reader.value(tokens, utterance.at)
            for claim in theorem.statements:
                letters = subscript_letters(claim.formula) if claim.formula else {}
                if claim.formula and len(letters) == 1:
                    formula = with_letter(claim.formula, next(iter(letters)), value)
                    text = f"{claim.text}, at {spelled(tokens)}"
                    premise = self.scopes.premise(Standing.GIVEN, tokens[0], text, formula)
                    self.scopes.add(replace(premise, is_case=True, is_hypothesis=True))
        return True

    def _not_understood(self, tokens: list[Token], voice: Voice) -> None:
        is_supposed = voice.mood in (Mood.GIVEN, Mood.CONDITION)
        if not tokens or (self.scopes.level.genre is Genre.THEOREM and not is_supposed):
            return
        names = self.reader.names(tokens)
        premise = self.scopes.unread(
            tokens[0], f"what the text says of {spelled(tokens)}", names - COUNTERS or names
        )
        self.scopes.passing[-1] += [premise] * (self.scopes.in_proof and not is_supposed)

    def hear(self, saying: Saying) -> None:
        """Takes in an inline formula, or words, that are no claim to be checked."""
        if len(split(saying.tokens, r"\to")) > 1 and len(split(saying.tokens, ":", r"\colon")) > 1:
            self._signature(saying)
            return
        if saying.notion == "minimum" and {ANYTHING, *self.reader.names(saying.operands[0])} & self._confined:
            saying = replace(saying, notion="least")
        try:
            formula = self.reader.said(saying)
            span = self.reader.formula(saying.span) if saying.span else None
        except Unread:
            tokens = saying.tokens or saying.operands[0]
            self.scopes.unread(saying.at, saying.text, self.reader.names(tokens) - COUNTERS)
            if saying.voice.mood is Mood.CONDITION or saying.voice.cue.startswith(_SUPPOSING):
                self._unread_hypothesis(saying.at, saying.text, saying.voice, self.reader.names(tokens))
            return
        is_late = self._ends(saying) and not saying.governs
        is_apart = is_late and saying.voice.mood is Mood.CONDITION and self._is_in_another_clause(saying)
        voice = Voice(Mood.UNSURE, saying.voice.cue) if is_apart else saying.voice
        if self._is_in_passing(saying, formula):
            # "Setting $x = 2$, we get ..." holds for its sentence.
            is_tried = voice.mood is Mood.GIVEN and voice.cue.endswith("ing") and not is_late
            voice = (
                voice._replace(mood=Mood.CONDITION)
                if is_tried
                else voice._replace(reserve=voice.reserve or "in passing")
            )
        if self.scopes.in_proof and voice.mood is Mood.GIVEN and not voice.cue.startswith(_SUPPOSING):
            if formula.kind == "logic" and head_of(formula.children[0]) and not saying.is_range:
                # The first link of `y = a \le b` defines y, and the others are claims.
                self.suppose(formula, saying.at, saying.text, Voice(Mood.UNSURE))
                formula = formula.children[0]
            elif voice.cue in ("where", "here") and not head_of(formula) and self._is_a_reason(saying):
                voice = Voice(Mood.UNSURE, voice.cue)
        text = saying.text
        if self._spells_out(saying):
            voice, text = saying.voice._replace(mood=Mood.GIVEN, cue="so that"), text + _ASSERTED
        elif saying.in_words and not (only_types(formula) and not saying.notion):
            subjects = (
                f"{name}[]" for name in self.reader.names(saying.operands[0] if saying.notion else [])
            )
            is_derived = voice.mood is Mood.PLAIN and any(it + "()" in self._defined_in for it in subjects)
            text += _ASSERTED * (is_derived or (voice.mood in _ASSERTING and self.scopes.in_proof))
        voice = voice._replace(cue=_IN_WORDS) if saying.in_words and voice.mood is Mood.PLAIN else voice
        if _OPTIMUM.match(voice.cue) and self.utterance:
            if self.scopes.level.genre is Genre.THEOREM:
                return
            is_free = bool(head_of(formula)) and not self._has_a_meaning(formula)
            if not (is_free and _ADOPTS.search(self.utterance.text, saying.position)):
                self._offered += [(formula, saying.at, text, voice)] * is_free
                voice = Voice(Mood.UNSURE, voice.cue)
        supposed = self.suppose(formula, saying.at, text, voice, is_late=is_late, span=span)
        self._places |= dict.fromkeys(supposed, saying.position)
        if saying.governs:
            self._governing.setdefault(saying.governs, []).extend(supposed)

    def _signature(self, saying: Saying) -> None:
        if not re.search(r"\\to ?\\mathbb\{?R\}?(\^\S+)?$", spelled(saying.tokens)):
            self.scopes.unread(saying.at, saying.text, self.reader.names(subject_of(saying.tokens)))
        with suppress(Unread):
            if (formula := self.reader.signature(saying.tokens)) and saying.voice.mood is not Mood.DENIED:
                is_lasting = only_types(formula) and saying.voice.mood is not Mood.CONDITION
                self.suppose(
                    formula, saying.at, saying.text, Voice(Mood.GIVEN) if is_lasting else saying.voice
                )

    def _spells_out(self, saying: Saying) -> bool:
        """In a setting, "let ..., so that [relation]" tells what was meant."""
        before = self.utterance.text[: saying.position] if self.utterance else ""
        is_setting = self.scopes.level.genre is None and not self.scopes.conditions and not saying.in_words
        return is_setting and saying.voice.mood is Mood.CLAIM and bool(_SPELLS_OUT.search(before))

    def _has_a_meaning(self, equation: Phrase) -> bool:
        """ "It is smallest at $s = 1$" offers a value for s; but if s is defined already, it is a claim."""
        name = head_of(equation).partition("[")[0]
        said = (it for it in self.scopes.about(name) if it.formula and it.standing is Standing.GIVEN)
        return any(
            it.head.startswith(name + "[")
            or any(part.kind == "notion" or part.text == "forall" for part in it.formula.walk())
            for it in said
            if it.formula
        )

    def _is_a_reason(self, saying: Saying) -> bool:
        before = self.utterance.text[: saying.position] if self.utterance else ""
        return bool(
            re.search(
                r"\b(?:step|line|(?:in)?equality|bound|we)\b(?! size)", before.rpartition(saying.voice.cue)[2]
            )
        )

    def _unread_hypothesis(self, at: Token, text: str, voice: Voice, names: frozenset[str]) -> None:
        premise = self.scopes.unread(at, text, names, is_hypothesis=voice.cue.startswith(_SUPPOSING))
        premise.is_case = self.scopes.in_proof
        if voice.mood is Mood.CONDITION:
            premise.born = self.scopes.began[0]
            self.scopes.conditions.append(premise)

    def _is_in_another_clause(self, saying: Saying) -> bool:
        """The condition of "[display], and this vanishes when $z = 0$" is not the display's."""
        assert self.utterance is not None
        earlier = (it for it in self.utterance.sayings if it.position < saying.position)
        claims = [it.position for it in earlier if it.display or it.voice.mood is Mood.CLAIM]
        between = self.utterance.text[claims[-1] : saying.position] if claims else ""
        return bool(_ANOTHER_CLAUSE.search(between))

    def _ends(self, saying: Saying) -> bool:
        """Whether no claim follows it in its sentence."""
        later = (
            [other for other in self.utterance.sayings if other.position > saying.position]
            if self.utterance
            else []
        )
        is_joined = (
            bool(later)
            and self.utterance is not None
            and ", and " in self.utterance.text[saying.position : later[0].position]
        )
        return is_joined or not any(other.voice.mood in (Mood.CLAIM, Mood.PLAIN) for other in later)

    def suppose(
        self,
        formula: Phrase,
        at: Token,
        text: str,
        voice: Voice,
        *,
        labels: Iterable[str] = (),
        is_late: bool = False,
        span: Phrase | None = None,
    ) -> list[Premise]:
        """If it `is_late`, no claim follows it in its sentence."""
        mood, names = self._mood_of(formula, voice), names_in(formula)
        is_new = head_of(formula).partition("[")[0] not in self.seen
        self.seen |= names
        if mood is None:
            return []
        if mood is Mood.DENIED:
            return [self.scopes.unread(at, f"{text}, which may be denied", names - COUNTERS or names)]
        scopes = self.scopes
        is_supposed = voice.cue.startswith(_SUPPOSING) and voice.cue != "assumption"
        if _is_assignment(formula) and not is_supposed:
            name = head_of(formula).partition("[")[0]
            scopes.lapse(it for it in scopes.about(name) if it.head.startswith(name + "["))
            return [scopes.unread(at, f"{text}, which may be an assignment", names)]
        if mood is Mood.GIVEN and not voice.reserve:
            voice = voice._replace(reserve=self._out_of_place(formula, voice, is_new=is_new))
        is_guarded = mood is Mood.GIVEN and any(it.standing is Standing.UNREAD for it in scopes.conditions)
        is_certain = not (mood is Mood.UNSURE or is_guarded or voice.reserve)
        premise = scopes.premise(Standing.GIVEN if is_certain else Standing.POSSIBLE, at, text, formula)
        premise.head, premise.labels = head_of(formula), [*labels]
        is_tuned = bool(premise.head) and mood is Mood.CONDITION and scopes.level.genre is Genre.THEOREM
        premise.is_hypothesis = (is_supposed or is_tuned) and is_certain
        is_considered = voice.cue == "consider" and not premise.head and not only_types(formula)
        is_tried = is_considered or (mood is Mood.GIVEN and _is_special_value(formula))
        premise.is_case = scopes.in_proof and (
            (is_supposed and mood is Mood.GIVEN) or is_tried or mood is Mood.UNSURE
        )
        if voice.reserve and mood is not Mood.UNSURE:
            self._unread_hypothesis(
                at, f"`{voice.reserve}`, said of {text}", voice, names - COUNTERS or names
            )
        if mood is Mood.CONDITION:
            premise.is_universal = (
                voice.cue.startswith("for") and voice.cue != "for some" and not premise.head
            )
            ranged = bounded_symbols(formula) if premise.is_universal else {}
            scopes.universal.update(ranged)
            scopes.quantified |= ranged
            scopes.conditions.append(premise)
        if premise.is_universal or self._is_fresh(formula, at, voice):
            premise.renews = frozenset(bounded_symbols(formula))
        self.generaliser.generalise(premise, span, is_condition=mood is Mood.CONDITION)
        scopes.displace(premise)
        if mood is Mood.UNSURE:
            premise.dies = premise.born + LINGERING
            if voice.mood in _ASSERTING and not scopes.in_proof:
                scopes.describe(at, text, names - COUNTERS, Bearing.SECTION).born = premise.dies
        said = self.utterance.text if self.utterance else ""
        explains = said.startswith("here") or (mood is Mood.UNSURE and bool(_EXPLAINS.match(said)))
        if voice.cue in ("where", "here") or (is_late and mood in (Mood.CONDITION, Mood.UNSURE)):
            # It bears on the claims before it too.
            premise.born = scopes.began[explains]
        if premise.head and is_certain:
            self._defined_in[premise.head] = said
        sides = formula.children if formula.kind == "member" or premise.head else ()
        best = optimality(*sides) if len(sides) == 2 else None
        implied = self.suppose(best, at, f"the optimality of {text}", voice, is_late=is_late) if best else []
        return [scopes.add(premise), *implied]

    def _out_of_place(self, formula: Phrase, voice: Voice, *, is_new: bool) -> str:
        """A new symbol means what its definition says, whatever the sentence does with it."""
        head, genre = head_of(formula), self.scopes.level.genre
        defines = bool(head and names_in(formula.children[1]))
        is_loop = bounded_symbols(formula).keys() & COUNTERS or (formula.text == "eq" and not head)
        if genre is Genre.ALGORITHM and (is_loop or head.endswith("[]")):
            return "an algorithm may change it"
        if (only_types(formula) and not any(it.kind == "notion" for it in formula.walk())) or (
            defines and is_new
        ):
            return ""
        opening = voice.opening * (genre in LASTING)
        return opening or voice.unframed * (not defines and genre is not Genre.ALGORITHM)

    def _is_fresh(self, formula: Phrase, at: Token, voice: Voice) -> bool:
        """Whether "let" brings its symbol in anew: "now let $x < 1$", or a theorem's "let $x \\in R$"."""
        scopes, utterance = self.scopes, self.utterance
        if voice.cue != "let" or not utterance or head_of(formula):
            return False
        if scopes.level.genre is Genre.THEOREM:
            return formula.kind == "space" and any(
                it.at is at and not it.in_words for it in utterance.sayings
            )
        said = (it for name in bounded_symbols(formula) for it in scopes.about(name) if it.formula)
        return utterance.text.startswith("now let") and any(it.block is scopes.level.block for it in said)

    def _mood_of(self, formula: Phrase, voice: Voice) -> Mood | None:
        """None if it says nothing that lasts."""
        head, text, genre = (
            head_of(formula),
            self.utterance.text if self.utterance else "",
            self.scopes.level.genre,
        )
        is_new = bool(head) and head.partition("[")[0] not in self.seen
        if genre is Genre.DEFINITION and not head:
            return None
        before = text[: max(text.rfind(voice.cue), 0)]
        if voice.cue in ("with", "for", "at", "setting", "taking") and head and _APPLIES.search(before):
            # These may be the letters of what is applied, and not the proof's own.
            return Mood.CONDITION if is_new else Mood.UNSURE if voice.cue != "at" else None
        if voice.mood is Mood.CONDITION and voice.cue == "with" and (is_new or genre is None):
            return Mood.GIVEN if genre is not Genre.THEOREM else Mood.CONDITION
        if voice.mood is Mood.CONDITION and voice.cue == "for some":
            return Mood.GIVEN if genre is None else Mood.CONDITION
        if voice.mood in (Mood.PLAIN, Mood.CLAIM):
            if formula.kind == "notion" or only_types(formula):
                return Mood.GIVEN if genre is not Genre.THEOREM else None
            is_setting = voice.mood is Mood.PLAIN and not self.scopes.in_proof and genre is not Genre.ASIDE
            describes = (
                voice.cue == _IN_WORDS or _is_plain_bound(formula) or (head and not self.is_defined(head))
            )
            return Mood.GIVEN if is_setting and describes else Mood.UNSURE
        return voice.mood

    def _is_in_passing(self, saying: Saying, formula: Phrase) -> bool:
        """Whether a saying that no "let" or "assume" introduces may not be the paper's own supposition."""
        voice, utterance, head = saying.voice, self.utterance, head_of(formula)
        is_plain = voice.mood is Mood.PLAIN or (voice.mood is Mood.GIVEN and not voice.cue)
        if not utterance or (only_types(formula) and not saying.notion):
            return False
        if saying.notion:
            is_derived = voice.mood is Mood.CLAIM and voice.cue not in _RECALLS
            return is_derived or ((is_plain or voice.mood is Mood.CLAIM) and not utterance.only_names(saying))
        if not head and not saying.governs and not self.scopes.in_proof and utterance.restricts(saying):
            return voice.mood is not Mood.CONDITION or not self.scopes.level.block
        if self.scopes.level.block:
            return False
        if _is_special_value(formula):
            return is_plain or voice.cue in ("with", "here") or voice.cue.endswith("ing")
        is_definition = bool(head and names_in(formula.children[1])) or bool(re.match(r"\w+\[[01]\b", head))
        return is_plain and not (is_definition or utterance.only_names(saying))

    def voice_of(self, saying: Saying, goal: Phrase) -> Voice:
        """Of a display. After a word that need not suppose, it is given only if it looks so."""
        voice, head, block = saying.voice, head_of(goal), self.scopes.level.block
        if _OPTIMUM.match(voice.cue) and head and self._has_a_meaning(goal):
            return Voice(Mood.CLAIM, voice.cue)
        if _OPTIMUM.match(voice.cue) and self.scopes.level.genre is Genre.THEOREM:
            return Voice(Mood.UNSURE, voice.cue)
        before = self.utterance.text[: saying.position] if self.utterance else ""
        if (
            voice.mood not in (Mood.GIVEN, Mood.CONDITION)
            or not _WEAK.fullmatch(voice.cue.partition(" ")[0])
            or re.match(QUOTING, voice.cue)
            or _POSES.search(before)
        ):
            return voice
        may_redefine = voice.cue in ("consider", "where", "take", "with")
        earlier = [it for it in self.scopes.about(head.partition("[")[0]) if it.head == head]
        is_new = not any(not may_redefine or (block and it.block is block) for it in earlier)
        spells_out = "mean" in voice.cue and not self.scopes.in_proof and not re.search(r"this|#\d+,", before)
        if spells_out or (is_new if head else _is_plain_bound(goal) or only_types(goal)):
            return voice
        return Voice(Mood.UNSURE if may_redefine else Mood.CLAIM, voice.cue)

    def is_defined(self, head: str) -> bool:
        return any(other.head == head for other in self.scopes.about(head.partition("[")[0]))

    def is_definition(self, formula: Phrase) -> bool:
        """Of a display whose sentence does not say."""
        head, text = head_of(formula), self.utterance.text if self.utterance else ""
        if self.scopes.level.genre is Genre.THEOREM or (formula.kind, formula.text) != ("relation", "eq"):
            return False
        left, right = formula.children
        name = head.partition("[")[0] or (
            min(names_in(left.over(left.children[0]))) if left.kind == "call" else ""
        )
        is_new = bool(name) and name not in self.seen | self._stated | names_in(right)
        if self.scopes.in_proof or not head:
            return is_new and (bool(head) or not (self.scopes.in_proof or name in self._mentioned))
        if any(outline_of(part) == outline_of(left) for part in right.walk()):
            return False
        earlier = [it for it in self.scopes.about(name) if it.head == head]
        if _REASONED.search(text) and not (is_new and name not in self._mentioned):
            return False
        # A later section may have an algorithm of its own.
        is_update = "*" in head and name in names_in(right) and _UPDATES.search(text)
        return not earlier or bool(is_update and all(it.section != self.scopes.section for it in earlier))


def _is_plain_bound(formula: Phrase) -> bool:
    """A symbol or its norm, between values that are at most as simple as `1/L`."""
    if formula.kind == "logic":
        return all(map(_is_plain_bound, formula.children))
    sides = [
        side.children[0] if side.kind == "norm" or side.text == "Abs" else side for side in formula.children
    ]
    sizes = [0 if side.kind == "symbol" else len(list(side.walk())) for side in sides]
    return formula.kind != "binder" and 0 in sizes and max(sizes) <= 3


def _is_assignment(formula: Phrase) -> bool:
    """`w = w - \\eta g`."""
    if not head_of(formula) or formula.children[0].kind == "call":
        return False
    left, right = formula.children
    return any(outline_of(part) == outline_of(left) for part in right.walk())


def _is_special_value(formula: Phrase) -> bool:
    """`x = 2`, which is often only tried."""
    return head_of(formula).endswith("[]") and not names_in(formula.children[1])
