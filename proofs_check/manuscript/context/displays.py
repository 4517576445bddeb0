"""Whether a display lays something down, or is a step."""

from __future__ import annotations

import re

from proofs_check.manuscript.context.intents import A_RULE, DERIVES, OPTIMUM, Intents, is_plain_bound
from proofs_check.manuscript.context.premises import (
    head_of,
    names_in,
    only_types,
)
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.moods import QUOTING, Mood, Voice
from proofs_check.manuscript.discourse.sayings import (
    COUNTERS,
    Saying,
)
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.operators import INEQUALITIES

_WEAK = re.compile(r"write|take|consider|where|with|here|mean\w*|defined|denoted")
_POSES = re.compile(r"\b(?:such that|satisf\w+|for which|equation|model|problem|system|constraints?)\b")
_REASONED = re.compile(
    r"\b(?:by (?:§|\w+ §)|(?:us(?:e|ing)|appl\w+) [^@]*(?:§|theorem|lemma|inequality)|to reason|^indeed)"
)
_UPDATES = re.compile(r"\b(?:updat|iterat|step|algorithm|method|comput|scheme)")
_AGAIN = re.compile(r"\b(?:form\b|reads|simplif|reduce|equivalent|rewrit|same)")
#: After these, an equation for a symbol that has never been mentioned is still a definition.
_NAMING = re.compile(r"form\b|is called|want|goal|aim")
#: The sentence works something out.
_WORKS_OUT = re.compile(
    r"\b(?:difference|derivative|ratio|root|limit|expansion|trace)s?\b|\bto (?:find|get|obtain|see|"
    r"conclude)\b"
)
_OPERATES = re.compile(r"\b(?:derivative|root|limit|trace|term|side)s?(?::|, which \w+) $")
_SOLVED = re.compile(r"determined|characteri|(?:sett?(?:ing)?|equating) .* to zero")
_EVOLVES = re.compile(r"\b(?:flow|ode|differential equations?|dynamics|evolv\w+|in continuous time)\b")
_DERIVATIVE = re.compile(r"(?:partial|grad|hess)_(.+?)(?:_wrt_.*)?|(.+?)(?:_prime|_d?dot)+")


class DisplayIntents(Intents):
    def voice_of(self, saying: Saying, goal: Phrase) -> Voice:
        """Of a display. After a word that need not suppose, it is given only if it looks so."""
        voice, head, block = saying.voice, head_of(goal), self.scopes.level.block
        before = self.utterance.text[: saying.position] if self.utterance else ""
        is_optimum, is_solved = OPTIMUM.match(voice.cue), _SOLVED.match(voice.cue)
        if (is_optimum or (is_solved and self.is_defined(head))) and head and self._has_a_meaning(goal):
            return Voice(Mood.CLAIM, voice.cue)
        # In "smallest at $s = 1$, with value [display]", the display is not the point.
        is_value = re.search(r"#\d+,? (?:with|where)(?: [a-z]+)+ $", before)
        if is_optimum and (is_value or self.scopes.level.genre is Genre.THEOREM):
            return Voice(Mood.UNSURE, voice.cue)
        is_drawn = re.match("hence|thus|therefore", before) or goal.text in INEQUALITIES
        if (is_solved and is_drawn and not head) or self._holds_at_an_optimum(saying, goal):
            return Voice(Mood.UNSURE, voice.cue)
        if voice.cue == "repeat" and not head:
            return Voice(Mood.PLAIN)
        if voice.mood is Mood.GIVEN and A_RULE.match(voice.cue) and self._is_derived_rule(goal, before):
            return Voice(Mood.CLAIM, voice.cue)
        if voice.mood not in (Mood.GIVEN, Mood.DENIED) and self._is_a_flow(goal, before):
            return Voice(Mood.GIVEN, "flow", voice.reserve, voice.opening)
        if self._is_unheard_of(goal, voice, before):
            return voice._replace(mood=Mood.PLAIN, cue="")
        if (
            voice.mood not in (Mood.GIVEN, Mood.CONDITION)
            or not _WEAK.fullmatch(voice.cue.partition(" ")[0])
            or re.match(QUOTING, voice.cue)
            or _POSES.search(before)
            or re.search(r"(?<!we )\bdefined (?:\w+ly )?(?:as|by|to be)(?: follows)?[ :]*$", before)
        ):
            return voice
        may_redefine = voice.cue in ("consider", "where", "take", "with")
        may_redefine &= not (voice.cue in ("consider", "take") and _OPERATES.search(before))
        may_redefine &= not re.fullmatch(r"(?:this|it) \w+s an? [a-z -]+, with ", before)
        earlier = [it for it in self.scopes.about(head.name) if it.head == head]
        is_new = not any(not may_redefine or (block and it.block is block) for it in earlier)
        spells_out = "mean" in voice.cue and not self.scopes.in_proof and not re.search(r"this|#\d+,", before)
        if spells_out or (is_new if head else is_plain_bound(goal) or only_types(goal)):
            return voice
        is_worked_out = voice.cue in ("consider", "take") and not head and _WORKS_OUT.search(before)
        return Voice(Mood.UNSURE if may_redefine and not is_worked_out else Mood.CLAIM, voice.cue)

    def _is_derived_rule(self, goal: Phrase, before: str) -> bool:
        """ "The recursion" and "the update" lay nothing down if they follow from what has been laid down."""
        if re.search(
            r"\b(?:assum|suppos|let\b|defin(?:e|ed)\b|consider|instead|new\b|variant|modif)", before
        ):
            return False
        left = goal.children[0] if goal.kind == "relation" else goal
        names = names_in(left) - COUNTERS
        rules = [it for name in names for it in self.scopes.about(name) if it.head.is_family(name)]
        is_set = any(it.section == self.scopes.section or self.scopes.in_proof for it in rules)
        is_drawn = DERIVES.search(before) or re.search(r"\breads|\bin terms|^\w+ing\b|^(?:with|by)\b", before)
        if not head_of(goal):
            return (bool(is_drawn or rules or self.scopes.in_proof) and goal.text != "eq") or bool(
                is_set and is_drawn
            )
        return bool(
            (is_set and "recur" in before) or (is_drawn and (rules or self.is_defined(head_of(goal))))
        )

    def _is_a_flow(self, goal: Phrase, before: str) -> bool:
        """A differential equation for a function of which no formula has spoken lays down how that moves."""
        name = _differentiated(goal)
        is_set_up = not self.scopes.level.block and _EVOLVES.search(before) and not DERIVES.search(before)
        said = (it for it in self.scopes.about(name) if it.formula and not only_types(it.formula))
        return bool(name and is_set_up and not any(said))

    def _is_unheard_of(self, goal: Phrase, voice: Voice, before: str) -> bool:
        """Nothing can have been derived of a symbol that stands here for the first time."""
        name = head_of(goal).name
        is_open = voice.mood is Mood.CLAIM or (voice.mood is Mood.UNSURE and _NAMING.match(voice.cue))
        is_named = re.search(r"\b(?:use|recall|goal|want|aim)\b.* the(?: [a-z-]+){1,2}(?: is)?:? $", before)
        is_own = head_of(goal).is_call and not self.scopes.level.block
        if not (is_open and name and (is_own or is_named)) or self.scopes.level.genre is Genre.THEOREM:
            return False
        clause = re.split(r", and (?=we |the )|;", before)[-1]
        return name not in self.seen | self.mentioned | names_in(goal.children[1]) and not DERIVES.search(
            clause
        )

    def is_definition(self, formula: Phrase) -> bool:
        """Of a display whose sentence does not say."""
        head, text = head_of(formula), self.utterance.text if self.utterance else ""
        if self.scopes.level.genre is Genre.THEOREM or (formula.kind, formula.text) != ("relation", "eq"):
            return False
        left, right = formula.children
        if any(
            it.head.name == _differentiated(formula) != ""
            for it in self.scopes.about(_differentiated(formula))
        ):
            return False
        name = head.name or (min(names_in(left.over(left.children[0]))) if left.kind == "call" else "")
        is_new = bool(name) and name not in self.seen | self._stated | names_in(right)
        if self.scopes.in_proof or not head:
            return is_new and (bool(head) or not (self.scopes.in_proof or name in self.mentioned))
        if any(outline_of(part) == outline_of(left) for part in right.walk()):
            return False
        earlier = [it for it in self.scopes.about(name) if it.head == head]
        if _REASONED.search(text) and not (is_new and name not in self.mentioned):
            return False
        # A later section may have an algorithm of its own.
        is_update = (
            head.is_indexed and name in names_in(right) and _UPDATES.search(text) and not _AGAIN.search(text)
        )
        return not earlier or bool(is_update and all(it.section != self.scopes.section for it in earlier))


def _differentiated(equation: Phrase) -> str:
    """The f of `f'(x) = ...`, `\\nabla f(x) = ...` or `\\partial f / \\partial x = ...`; else ""."""
    left = equation.children[0] if (equation.kind, equation.text) == ("relation", "eq") else equation
    is_bound = (left.kind, left.text) == ("binder", "derivative")
    left = left.children[-1] if is_bound else left
    symbol = left.children[0] if left.kind == "call" else left
    if symbol.kind != "symbol":
        return ""
    found = _DERIVATIVE.fullmatch(name_of(symbol))
    return name_of(symbol) if is_bound else (found[1] or found[2]) if found else ""
