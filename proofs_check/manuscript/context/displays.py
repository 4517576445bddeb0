"""Whether a display lays something down, or is a step."""

from __future__ import annotations

import re

from proofs_check.manuscript.context.introductions import AN_INSTANCE, SPOKEN_OF, is_first_definition
from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import head_of, names_in, only_types
from proofs_check.manuscript.context.rivals import are_siblings
from proofs_check.manuscript.context.standing import holds_at_an_optimum, is_plain_bound
from proofs_check.manuscript.discourse.moods import A_RULE, INEXACT, OPTIMUM, QUOTING, SUPPOSED, Mood, Voice
from proofs_check.manuscript.discourse.reservations import confinement, reservation
from proofs_check.manuscript.discourse.sayings import COUNTERS, Saying
from proofs_check.manuscript.discourse.words import APPLIES, DERIVES
from proofs_check.manuscript.formula.names import SLOPE, as_derivative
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
#: The sentence works something out.
_WORKS_OUT = re.compile(
    r"\b(?:difference|derivative|ratio|root|limit|expansion|trace)s?\b|\bto (?:find|get|obtain|see|"
    r"conclude)\b"
)
_OPERATES = re.compile(r"\b(?:derivative|root|limit|trace|term|side)s?(?::|, which \w+) $")
_SOLVED = re.compile(r"determined|characteri|(?:sett?(?:ing)?|equating) .* to zero")
_SOLVES = re.compile(r"\b(?:solves|(?:is|are) the (?:unique )?solutions? (?:of|to))[ :]*$")
_A_THING_WITH = re.compile(r"(?:\$\d+|iterates|points|vectors) with $")
_EVOLVES = re.compile(
    r"^(?!.*(?:along|creas)).*\b(?:flow|ode|differential \w+|dynamics|evolv\w+|continuous time|solves)\b"
)
#: The display is what these words name: a quantity, and no statement.
_A_QUANTITY = re.compile(
    r"\b(?:the|its|their)(?: (?!identit|bound|formula|relation|recur|equa|inequal|expan|decomp|repres|follow)"
    r"[a-z-]+){1,4}(?: (?:is|are)(?: thus| then| therefore)?)?:? $"
)
_DEFINED_AS = re.compile(r"(?<!we )\bdefined (?:\w+ly )?(?:as|by|to be|through|via)(?: follows)?[ :]*$")


def voice_of(passage: HeardPassage, saying: Saying, goal: Phrase) -> Voice:
    """After a word that need not suppose, a display is given only if it looks so."""
    voice, before = saying.voice, passage.before(saying)
    if found := _of_a_solution(passage, saying, goal):
        return found
    if voice.cue == "repeat" and not head_of(goal):
        return Voice(Mood.PLAIN)
    if voice.mood is Mood.GIVEN and A_RULE.match(voice.cue) and _is_derived_rule(passage, goal, before):
        return Voice(Mood.CLAIM, voice.cue)
    if voice.mood not in (Mood.GIVEN, Mood.DENIED) and _is_a_flow(passage, goal, before):
        return Voice(Mood.GIVEN, "flow", voice.reserve, voice.opening)
    if is_first_definition(passage, goal) and voice.reserve == reservation(*passage.span(saying)):
        voice = voice._replace(reserve=confinement(*passage.span(saying)))
    is_told = voice.mood in (Mood.PLAIN, Mood.UNSURE) and not passage.argues
    if is_told and is_first_definition(passage, goal) and (instance := AN_INSTANCE.search(before)):
        return voice._replace(reserve=instance[0])
    if _is_unheard_of(passage, saying, goal):
        return voice._replace(mood=Mood.GIVEN if passage.in_theorem else Mood.PLAIN, cue="")
    is_weak = voice.mood in SUPPOSED and _WEAK.fullmatch(voice.cue.partition(" ")[0])
    if not is_weak or re.match(QUOTING, voice.cue) or _POSES.search(before) or _DEFINED_AS.search(before):
        return voice
    return _by_its_form(passage, goal, voice, before)


def _of_a_solution(passage: HeardPassage, saying: Saying, goal: Phrase) -> Voice | None:
    """ "It is smallest at" and "it is determined by" give a value to a free symbol only."""
    cue, head, before = saying.voice.cue, head_of(goal), passage.before(saying)
    is_optimum, is_solved = OPTIMUM.match(cue), _SOLVED.match(cue)
    if (is_optimum or (is_solved and passage.is_defined(head))) and head and passage.has_a_meaning(head.name):
        return Voice(Mood.CLAIM, cue)
    # In "smallest at $s = 1$, with value [display]", the display is not the point.
    if is_optimum and (passage.in_theorem or re.search(r"#\d+,? (?:with|where)(?: [a-z]+)+ $", before)):
        return Voice(Mood.UNSURE, cue)
    if holds_at_an_optimum(passage, saying, goal):
        return Voice(Mood.CLAIM if any(it.head for it in passage.scopes.conditions) else Mood.UNSURE, cue)
    if goal.text == "eq" and _SOLVES.search(before) and _has_an_unknown(passage, goal.children[0], before):
        return Voice(Mood.GIVEN, "determined", confinement(*passage.span(saying)))
    is_drawn = re.match("hence|thus|therefore", before) or goal.text in INEQUALITIES
    return Voice(Mood.UNSURE, cue) if is_solved and is_drawn and not head else None


def _has_an_unknown(passage: HeardPassage, formula: Phrase, before: str) -> bool:
    """In a setting, nothing can have been derived of a symbol that this sentence brings in."""
    scopes, symbols = passage.scopes, (it for it in formula.walk() if it.kind == "symbol")
    is_new = any(it.text not in COUNTERS and scopes.index.is_new(it, scopes.began[0]) for it in symbols)
    return is_new and not (passage.argues or DERIVES.search(before) or APPLIES.search(before))


def _by_its_form(passage: HeardPassage, goal: Phrase, voice: Voice, before: str) -> Voice:
    """Of one after "write", "take", "where" and the like."""
    head, block = head_of(goal), passage.scopes.level.block
    may_redefine = voice.cue in ("consider", "where", "take", "with")
    may_redefine &= not (voice.cue in ("consider", "take") and _OPERATES.search(before))
    may_redefine &= not re.fullmatch(r"(?:this|it) \w+s an? [a-z -]+, with ", before)
    earlier = [it for it in passage.scopes.about(head.name) if it.head == head]
    is_new = not any(not may_redefine or (block and it.block is block) for it in earlier)
    spells_out = "mean" in voice.cue and not passage.scopes.in_proof and not re.search(r"this|#\d+,", before)
    if spells_out or (is_new if head else is_plain_bound(goal) or only_types(goal)):
        return voice
    if voice.mood is Mood.GIVEN and _A_THING_WITH.search(before) and _has_an_unknown(passage, goal, before):
        return voice
    is_claimed = voice.cue in ("consider", "take") and not head and _WORKS_OUT.search(before)
    is_claimed = is_claimed or (goal.text == "eq" and re.search(r"\b(?:is|are) [a-z -]+, with $", before))
    return Voice(Mood.UNSURE if may_redefine and not is_claimed else Mood.CLAIM, voice.cue)


def _is_derived_rule(passage: HeardPassage, goal: Phrase, before: str) -> bool:
    """ "The recursion" and "the update" lay nothing down if they follow from what has been laid down."""
    if re.search(r"\b(?:assum|suppos|let\b|defin(?:e|ed)\b|consider|instead|new\b|variant|modif)", before):
        return False
    scopes, left = passage.scopes, goal.children[0] if goal.kind == "relation" else goal
    rules = [it for name in names_in(left) - COUNTERS for it in scopes.about(name) if it.head.is_family(name)]
    is_set = any(it.section == scopes.section or scopes.in_proof for it in rules)
    is_drawn = DERIVES.search(before) or re.search(r"\breads|\bin terms|^\w+ing\b|^(?:with|by)\b", before)
    if not head_of(goal):
        return bool((is_drawn or rules or scopes.in_proof) if goal.text != "eq" else is_set and is_drawn)
    return bool((is_set and "recur" in before) or (is_drawn and (rules or passage.is_defined(head_of(goal)))))


def _is_a_flow(passage: HeardPassage, goal: Phrase, before: str) -> bool:
    """A differential equation for a function that has no formula, and no other such, says how that moves."""
    name, scopes = _differentiated(goal), passage.scopes
    is_set_up = not scopes.level.block and _EVOLVES.search(before) and not DERIVES.search(before)
    said = [it.formula for it in scopes.about(name) if it.formula]
    is_known = any(it.kind == "notion" or name in (head_of(it).name, _differentiated(it)) for it in said)
    calls = (it for it in goal.children[0].walk() if it.kind == "call") if name else ()
    return bool(name and is_set_up and not is_known) and all(x.is_lone for it in calls for x in it.children)


def _is_unheard_of(passage: HeardPassage, saying: Saying, goal: Phrase) -> bool:
    """Nothing can have been derived of a symbol that stands here for the first time."""
    head, voice, before = head_of(goal), saying.voice, passage.before(saying)
    later = (names for position, names in passage.fresh.items() if position > saying.position)
    is_known = head.name in passage.seen or head.name in passage.mentioned.difference(*later)
    if not head or is_known or head.name in names_in(goal.children[1]) or voice.mood in SUPPOSED:
        return False
    if INEXACT.search(before) or SPOKEN_OF.search(clause := re.split(r" and (?=[a-z])|;", before)[-1]):
        return False
    is_drawn, is_setting = DERIVES.search(clause), not passage.scopes.level.block
    if _A_QUANTITY.search(clause) and passage.in_theorem:
        return bool(re.match(r" (?:is|are|ha(?:s|ve)|satisf|obey|lies?)", passage.after(saying)))
    if _A_QUANTITY.search(clause):
        return is_setting or not is_drawn
    is_wished = voice.mood is Mood.UNSURE and not (_POSES.search(clause) or clause.endswith("that "))
    is_apart = voice.mood is Mood.CLAIM and (head.is_call or voice.cue not in clause)
    return is_setting and (is_wished or is_apart) and not is_drawn


def is_definition(passage: HeardPassage, formula: Phrase) -> bool:
    """Of a display whose sentence does not say."""
    head, text, scopes = head_of(formula), passage.text, passage.scopes
    if passage.in_theorem or (formula.kind, formula.text) != ("relation", "eq"):
        return False
    (left, right), function = formula.children, _differentiated(formula)
    if function and any(it.head.name == function for it in scopes.about(function)):
        return False
    name = head.name or _named_within(left)
    is_new = bool(name) and name not in passage.seen | passage.stated | names_in(right)
    if name in passage.mentioned and _is_worked_out(text):
        return False
    if scopes.in_proof or not head:
        return is_new and (bool(head) or not (scopes.in_proof or name in passage.mentioned))
    if any(outline_of(part) == outline_of(left) for part in right.walk()):
        return False
    if _REASONED.search(text) and not (is_new and name not in passage.mentioned):
        return False
    earlier = [it for it in scopes.about(name) if it.head == head and not are_siblings(it.formula, formula)]
    # A later section may have an algorithm of its own.
    is_update = head.is_indexed and name in names_in(right) and not _AGAIN.search(text)
    is_update = is_update and bool(_UPDATES.search(text))
    return not earlier or (is_update and all(it.section != scopes.section for it in earlier))


def _is_worked_out(text: str) -> bool:
    """Then a formula for a symbol that words have brought in is a claim about it."""
    before = text.partition("@")[0]
    return bool(_REASONED.search(before) or re.match(r"explicitly|(?:regroup|rearrang|expand)ing", before))


def _named_within(left: Phrase) -> str:
    """The f of `f(2x)`, and the s of `s^2`."""
    is_square = left.kind == "pow" and left.children[0].kind == "symbol" and left.children[1].text == "2"
    return min(names_in(left.over(left.children[0])), default="") if left.kind == "call" or is_square else ""


def _differentiated(equation: Phrase) -> str:
    """The f of `f'(x) = ...`, `\\nabla f(x) = ...` or `\\partial f / \\partial x = ...`; else ""."""
    left = equation.children[0] if (equation.kind, equation.text) == ("relation", "eq") else equation
    is_bound = (left.kind, left.text) == ("binder", "derivative")
    left = left.children[-1] if is_bound else left
    symbol = left.children[0] if left.kind == "call" else left
    if symbol.kind != "symbol":
        return ""
    found, primed = as_derivative(name := name_of(symbol)), SLOPE.fullmatch(name)
    return name if is_bound else found["f"] if found else primed[2] if primed else ""
