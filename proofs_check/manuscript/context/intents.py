"""How a formula is meant where it stands: as a definition, a supposition, a claim, or only in passing."""

from __future__ import annotations

import re
from contextlib import suppress

from proofs_check.manuscript.context.formulas import InlineReader
from proofs_check.manuscript.context.premises import (
    Standing,
    bounded_symbols,
    head_of,
    names_in,
    only_types,
)
from proofs_check.manuscript.context.scopes import LASTING, Scopes
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.moods import EXISTS, QUOTING, Mood, Voice
from proofs_check.manuscript.discourse.sayings import (
    COUNTERS,
    Saying,
    Utterance,
)
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.vocabulary import RATES
from proofs_check.manuscript.tokens import Token, Unread

_ANOTHER_CLAUSE = re.compile(
    r"\b(?:and if|and when|strict|this|which|it|but|equality|tight|so|latter|right|left|term)"
    r"\b(?! (?:holds|is valid|is true)\b)"
)
_APPLIES = re.compile(r"\b(?:appl\w+|us(?:e|es|ing)|invok\w+|lemma|inequality)\b|§")
_WEAK = re.compile(r"write|take|consider|where|with|here|mean\w*|defined|denoted")
_POSES = re.compile(r"\b(?:such that|satisf\w+|for which|equation|model|problem|system|constraints?)\b")
_RECALLS = ("since", "because", "as", "recall", "recalling", "using", "the fact that")
_SPELLS_OUT = re.compile(r"[#$]\d[^@]*, (?:so that|i\.e\.,?|that is,) $|^[a-z ]+, so that $")
OPTIMUM = re.compile(r"smallest|largest|m(?:in|ax)imi[sz]ed|optimi[sz]ed")
_USES_A = re.compile(r"\bwe (?:use|have|observe) an?(?: [a-z-]+){1,3} $")
_REASONED = re.compile(
    r"\b(?:by (?:§|\w+ §)|(?:us(?:e|ing)|appl\w+) [^@]*(?:§|theorem|lemma|inequality)|to reason|^indeed)"
)
_UPDATES = re.compile(r"\b(?:updat|iterat|step|algorithm|method|comput|scheme)")
IN_WORDS = "words"
ASSERTING = (Mood.PLAIN, Mood.CLAIM)


class Intents:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.reader = scopes, InlineReader({}, ())
        self.utterance: Utterance | None = None
        #: Every name that has stood in a formula, and every one that has been mentioned at all.
        self.seen: set[str] = set()
        self.mentioned: set[str] = set()
        #: The symbols that a theorem names by themselves, as in "the divergence $\kappa$ equals".
        self._stated: set[str] = set()
        #: The names in each part of this sentence that have not been mentioned before.
        self._fresh: dict[int, frozenset[str]] = {}

    def _voice(self, saying: Saying) -> Voice:
        voice, genre = saying.voice, self.scopes.level.genre
        argues = genre in (Genre.PROOF, Genre.THEOREM) or self.scopes.in_proof
        if self.utterance and self.utterance.is_apart:
            return voice._replace(reserve="set apart")
        before = self.utterance.text[: saying.position] if self.utterance else ""
        if not argues and self._fresh.get(saying.position) and _USES_A.search(before):
            voice = voice._replace(mood=Mood.PLAIN) if voice.mood is Mood.CLAIM else voice
        if genre is Genre.ALGORITHM and voice.mood in ASSERTING:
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
        is_open = voice.mood in ASSERTING or voice.cue in ("would", "could") or ":=" in signs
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

    def _out_of_place(self, formula: Phrase, voice: Voice, *, is_new: bool) -> str:
        """A new symbol means what its definition says, whatever the sentence does with it."""
        head, genre = head_of(formula), self.scopes.level.genre
        defines = bool(head and names_in(formula.children[1]))
        is_loop = bounded_symbols(formula).keys() & COUNTERS or (formula.text == "eq" and not head)
        if head.endswith("[]") and self.utterance and "initially" in self.utterance.text:
            return "initially"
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
                voice.cue == IN_WORDS or _is_plain_bound(formula) or (head and not self.is_defined(head))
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
        if is_special_value(formula):
            return is_plain or voice.cue in ("with", "here") or voice.cue.endswith("ing")
        is_definition = bool(head and names_in(formula.children[1])) or bool(re.match(r"\w+\[[01]\b", head))
        return is_plain and not (is_definition or utterance.only_names(saying))

    def voice_of(self, saying: Saying, goal: Phrase) -> Voice:
        """Of a display. After a word that need not suppose, it is given only if it looks so."""
        voice, head, block = saying.voice, head_of(goal), self.scopes.level.block
        if OPTIMUM.match(voice.cue) and head and self._has_a_meaning(goal):
            return Voice(Mood.CLAIM, voice.cue)
        if OPTIMUM.match(voice.cue) and self.scopes.level.genre is Genre.THEOREM:
            return Voice(Mood.UNSURE, voice.cue)
        before = self.utterance.text[: saying.position] if self.utterance else ""
        if (
            voice.mood not in (Mood.GIVEN, Mood.CONDITION)
            or not _WEAK.fullmatch(voice.cue.partition(" ")[0])
            or re.match(QUOTING, voice.cue)
            or _POSES.search(before)
            or re.search(r"(?<!we )\bdefined (?:as|by|to be)[ :]*$", before)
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
            return is_new and (bool(head) or not (self.scopes.in_proof or name in self.mentioned))
        if any(outline_of(part) == outline_of(left) for part in right.walk()):
            return False
        earlier = [it for it in self.scopes.about(name) if it.head == head]
        if _REASONED.search(text) and not (is_new and name not in self.mentioned):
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


def is_special_value(formula: Phrase) -> bool:
    """`x = 2`, which is often only tried."""
    return head_of(formula).endswith("[]") and not names_in(formula.children[1])
