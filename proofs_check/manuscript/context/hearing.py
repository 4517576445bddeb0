"""Takes in what each sentence supposes, as a premise that is as certain as its words allow."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from proofs_check.manuscript.context.generality import Generaliser
from proofs_check.manuscript.context.intents import ASSERTING, IN_WORDS, OPTIMUM, Intents, is_special_value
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
from proofs_check.manuscript.discourse.blocks import Block, Genre
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.moods import Mood, Voice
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
from proofs_check.manuscript.tokens import Token, Unread, spelled

_HYPOTHESIS = re.compile(
    r"(?:claim|it|this|statement|bound|inequality|result|§\d+) (?:holds|is (?:\w+ )?(?:true|known|valid)) "
    r"(?:for|at|up to)(?: some| step| round| time)? [$#](\d+)"
)
#: The cues of what a claim may need although it shares no symbol with it.
_SUPPOSING = ("suppos", "assum", "case", "in case", "in the case", "if", "when", "provided", "as ", "so long")
_CONSTRAINED = re.compile(r"\b(?:constrain\w+|feasible|convex (?:set|body|domain)|projected)\b")
_THROUGHOUT = re.compile(r"\b(?:assum\w+|suppose|throughout|convention|always|generality)\b|^(?:all|every)\b")
_EXAMPLE = re.compile(r" (?:illustration|special case)$|\b(?:an|toy|simple|following) example\b")
_ADOPTS = re.compile(
    r"\bth(?:is|at|ese) (?:choice|value)|\b(?:which|this) (?:gives|yields|leads)|\b(?:giving|yielding|"
    r"for which)|\b(?:substitut|plugg?|insert)|\bwe (?:get|obtain|arrive)"
)
#: Follows a premise that the text states as a consequence, and that was not checked.
_ASSERTED = ", as the text asserts"
#: Such a sentence gives the reason for the one before it.
_EXPLAINS = re.compile(r"here|this (?:holds|is|follows|uses)|the \w+ (?:step|line|(?:in)?equality)")


class Listener(Intents):
    def __init__(self, scopes: Scopes) -> None:
        super().__init__(scopes)
        self.generaliser = Generaliser(scopes)
        #: For each head, the sentence that last defined it.
        self._defined_in: dict[str, str] = {}
        #: A theorem's first sentence, if it has no formula: a hypothesis if more follows.
        self._preamble: tuple[Block | None, Utterance] | None = None
        #: The values at which the last sentence said something to be optimal.
        self._offered: list[tuple[Phrase, Token, str, Voice]] = []
        self.referents = Referents()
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
            self._fresh[position] = names - self.mentioned - self.seen
            self.mentioned |= names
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
        if any(
            it.is_coined and it.is_local and it.section != self.scopes.section for it in self._about(names)
        ):
            self.scopes.renew(tokens[0], names)
        said = self._defined_in.get(f"{min(names)}[]") if len(names) == 1 else None
        is_nearby = any(it.born > self.scopes.began[0] for it in self._about(names) if it.head)
        if said is not None and not is_nearby and not any(word in said for word in words if len(word) > 3):
            self.scopes.renew(tokens[0], names)

    def _about(self, names: Iterable[str]) -> list[Premise]:
        return [it for name in names for it in self.scopes.about(name)]

    def _strange_words(self, utterance: Utterance) -> None:
        """Unless each of its words is known to be harmless, a sentence may make any step near it right."""
        scopes, text, genre = self.scopes, utterance.text, self.scopes.level.genre
        is_claim = genre is Genre.THEOREM and not text.startswith(("let ", "suppose ", "assume ", "fix "))
        # What a theorem claims in words is no premise, and so was not taken in.
        in_words = is_claim and any(it.notion and it.voice.mood in ASSERTING for it in utterance.sayings)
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
        if self._preamble and self._preamble[0] is scopes.level.block:
            scopes.unread(self._preamble[1].at, self._preamble[1].text, (), is_hypothesis=True)
        self._preamble = None
        is_opening = scopes.level.genre is Genre.THEOREM and not scopes.level.claimed and not utterance.places
        if is_opening and not re.search(r"^then\b|\b(?:following|holds?)\b", utterance.text):
            self._preamble = scopes.level.block, utterance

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
            text += _ASSERTED * (is_derived or (voice.mood in ASSERTING and self.scopes.in_proof))
        voice = voice._replace(cue=IN_WORDS) if saying.in_words and voice.mood is Mood.PLAIN else voice
        if OPTIMUM.match(voice.cue) and self.utterance:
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
        """The survey has taken in the shapes that it gives."""
        if re.search(r"\\to ?\\mathbb\{?R\}?(\^\S+)?$", spelled(saying.tokens)):
            return
        self.scopes.unread(saying.at, saying.text, self.reader.names(subject_of(saying.tokens)))
        with suppress(Unread):
            if saying.voice.mood is Mood.GIVEN and (formula := self.reader.values_of(saying.tokens)):
                self.suppose(formula, saying.at, saying.text, saying.voice)

    def _unread_hypothesis(self, at: Token, text: str, voice: Voice, names: frozenset[str]) -> None:
        premise = self.scopes.unread(at, text, names, is_hypothesis=voice.cue.startswith(_SUPPOSING))
        premise.is_case = self.scopes.in_proof
        if voice.mood is Mood.CONDITION:
            premise.born = self.scopes.began[0]
            self.scopes.conditions.append(premise)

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
        is_tried = is_considered or (mood is Mood.GIVEN and is_special_value(formula))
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
        premise.is_coined = is_certain and mood is Mood.GIVEN and self._coins(premise)
        scopes.displace(premise)
        if mood is Mood.UNSURE:
            premise.dies = premise.born + LINGERING
            if voice.mood in ASSERTING and not scopes.in_proof:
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


def _is_assignment(formula: Phrase) -> bool:
    """`w = w - \\eta g`."""
    if not head_of(formula) or formula.children[0].kind == "call":
        return False
    left, right = formula.children
    return any(outline_of(part) == outline_of(left) for part in right.walk())
