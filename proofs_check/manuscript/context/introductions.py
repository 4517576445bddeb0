"""What the first mention of a symbol says of it, in any mood and place.

An equation for a new name defines it: that makes no false statement about the old names true. A sign or a
range declares it. What the sentence doubts, denies or supposes is said of the thing, and not of its name.
"""

from __future__ import annotations

import re

from proofs_check.manuscript.context.passage import HeardPassage
from proofs_check.manuscript.context.premises import Head, Premise, head_of, names_in, subscript_letters
from proofs_check.manuscript.discourse.grammar import clause_at, is_a_clause
from proofs_check.manuscript.discourse.moods import ASSERTING, Mood, Voice
from proofs_check.manuscript.discourse.reservations import COUNTED, confinement, is_in_apposition
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES, Saying
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.vocabulary import GREEK, RATES
from proofs_check.manuscript.tokens import Unread

_NAMES = r"(?:[^=<>_(]|_\d|_\*|_\{\\?(?:max|min)\})+"
#: The ranges that only say what kind of number a symbol is.
DOMAIN = re.compile(rf"{_NAMES}(?:>0|\\ge ?\d|\\in[(\[]0,1[)\]])|0(?:<|\\le){_NAMES}(?:<|\\le) ?1")
#: After these, an equation is a statement that is spoken of.
SPOKEN_OF = re.compile(
    r"\b(?:case|choice|assumption|condition|regime|event|constraint|equation|system|hypothesis|whether|"
    r"solv\w+|want|need|achieve|to have|either|if|when|unless|half|opposite)(?: of| that)? $"
)
#: Before these it stands for a number, and not for a statement.
_OF_A_QUANTITY = re.compile(
    r" (?:is (?:at (?:most|least)|the|less|greater|\w+er than|positive|negative|bounded|small|large)|"
    r"at (?:most|least)(?= \$)|exceeds|reaches|lies|stays|denotes)\b"
)
_ABBREVIATED = re.compile(r"\b(?:depend\w* (?:\w+ )?on|(?:terms|function) of|governed by|than|exceeds) $")
_THE_THING = re.compile(
    r"(?<! has )(?<!attains )(?<!achieves )(?<!converges to )(?<!converge to )(?<! at )"
    r"\bthe(?: (?!optimal|best|natural|is\b|are\b|of\b|choice|case)[a-z-]+){1,2} $"
)
_A_THING = re.compile(r"\b(?:an?|the)(?: (?!(?:is|are|of|that|which|ha(?:s|ve))\b)[a-z-]+){1,3} $")
ONE_OF_A_KIND = re.compile(r"\ban? (?:[a-z-]+ ){1,3}$")
#: "Given a rate $\eta > 1$, the update is ..." brings it in for good.
_SETS_OUT = re.compile(
    r"^given [^@]*, (?:(?:we )?(?:define|set|let|put|consider|form)\b|"
    r"the [a-z -]+ (?:is|are)(?:, for #\d+,)? (?:(?:determined|defined|given) by )?[#@])"
)
#: An equation for one of these may only try a value.
TUNED = RATES - {"kappa"}
_GLOSS = re.compile(r" (?:for|over) (?:the|an?|its|their) ")
_A_CONSTANT = re.compile(r"\b(?:some|a constant) $")
_TUNING = re.compile(r"\b(?:size|step|stepsize|rate|value|parameter|setting|weight|limit) $")
_TRAILING_CASE = re.compile(r"[#$@]\d+,? (?:if|when\w*) [a-z]")
_OF_THE_FORM = re.compile(r"\b(?:for|and|with) (?:an?|any) (?:update|step|point|iterate) of the form $")
_ADDED = re.compile(r"(?:\d,|\d and|\bwith|\bwhere|^given|\bto fix) \(?$|\($")
_ANOTHER_WORD = re.compile(r" (?!(?:then|and|or|we|it|the|one|this|there|holds?|is|was|fails)\b)[a-z]")
#: In such a clause, it is in question whether there is such a thing.
_IN_QUESTION = re.compile(
    r"assum|requir|(?<!we )(?:need|want)|exist|whether|without|unless|regime|\bcase|\b(?:even|or)\b"
)
#: Such a sentence tries one formula for a symbol that otherwise stands for any.
AN_INSTANCE = re.compile(
    r"\b(?:(?:for|as an) (?:example|instance)|(?:typical|standard|simple|common) example|examples include|"
    r"e\.g|such as|special case|(?<=\d )recovers|reduces to|null hypothesis|whether the|tight|experiments|"
    r"in practice(?=.* (?:sets?|takes?|uses?|chooses?|picks?|is|are) ))\b"
)
_A_REMARK = re.compile(r"(?:for|with) the(?= [a-z -]+ #\d+,? (?:the|this|it|we recover)\b[^#@]*$)")
_LOOSELY = re.compile(
    r"\b(?:approximately|roughly|on average|in the limit|up to|with (?:high )?probability(?![a-z ]{0,9} #))"
)
_CONDITIONAL = re.compile(r"\b(?:if(?! we have)|when\w*|provided|as (?:long|soon) as)\b")


def introduced(passage: HeardPassage, saying: Saying) -> Voice | None:
    """Its voice, if it brings in a symbol. A condition stays one, and `outlasts` its sentence."""
    voice = saying.voice
    if words := _tried(passage, saying):
        return voice._replace(reserve=words)
    if voice.mood is not Mood.CONDITION and _defines(passage, saying):
        reserve = confinement(*passage.span(saying))
        # In "put $q = 2p$ for the odds", a symbol without an index has no values among which to choose.
        is_a_gloss = _GLOSS.match(passage.after(saying)) and head_of(_equation(passage, saying)).is_plain
        return Voice(Mood.GIVEN, "define", reserve * (not (is_a_gloss and reserve in ("for", "over"))))
    is_own = voice.mood is not Mood.CONDITION or voice.cue in ("with", "given") or "we have" in voice.cue
    if is_own and not saying.in_words and _declares(passage, saying) and not _is_conditional(passage, saying):
        return Voice(Mood.GIVEN, "declare", confinement(*passage.span(saying)))
    is_new = bool(passage.fresh.get(saying.position, COUNTERS) - COUNTERS) and not passage.argues
    if is_new and voice.cue == "given" and _SETS_OUT.search(passage.text):
        is_setting = all(it.voice.mood is not Mood.CLAIM for it in passage.utterance.sayings)
        return voice._replace(mood=Mood.GIVEN) if is_setting else None
    is_named = is_new and _A_THING.search(passage.before(saying))
    # "It plays, and then sees a label $y \le 1$" concludes nothing.
    is_told = voice.mood is Mood.CLAIM and re.search(r"^then|\b(?:use|have|observe)\b", voice.cue)
    return voice._replace(mood=Mood.PLAIN) if is_named and is_told else None


def _tried(passage: HeardPassage, saying: Saying) -> str:
    """The words, if any, by which running text gives a new symbol a formula as an instance, or loosely."""
    voice, text, is_new = saying.voice, passage.text, passage.fresh.get(saying.position)
    is_laid_down = voice.mood is Mood.GIVEN and not voice.cue.endswith("ing") and not voice.reserve
    if passage.argues or is_laid_down or not is_new or ":=" in saying.text or saying.in_words:
        return ""
    if (voice.mood is Mood.CONDITION and "@" in text) or not head_of(_equation(passage, saying)):
        return ""
    clause, is_a_quantity = clause_at(text, saying.position), _OF_A_QUANTITY.match(passage.after(saying))
    loosely = None if is_a_quantity else _LOOSELY.search(text, clause.start, clause.end)
    found = AN_INSTANCE.search(text, 0, clause.end) or _A_REMARK.match(text) or loosely
    return found[0] if found else ""


def outlasts(passage: HeardPassage, saying: Saying) -> bool:
    """Whether a part of a condition only names a thing: "when the ratio $r = a/b$ exceeds $c > 0$"."""
    if saying.governs or saying.in_words or confinement(*passage.span(saying)):
        return False
    is_a_noun = _A_THING.search(passage.before(saying)) and _ANOTHER_WORD.match(passage.after(saying))
    is_a_noun = is_a_noun or ONE_OF_A_KIND.search(passage.before(saying))
    is_kept = (is_a_noun and _is_conditional(passage, saying)) or _A_CONSTANT.search(passage.before(saying))
    return bool(is_kept and _declares(passage, saying)) or _defines(passage, saying)


def _equation(passage: HeardPassage, saying: Saying) -> Phrase:
    """In `y = 2x > 0` the rest only bounds it."""
    try:
        formula = passage.reader.said(saying)
    except Unread:
        return Phrase("all", saying.at)
    is_bounded = formula.kind == "logic" and all(it.text != "eq" for it in formula.children[1:])
    return formula.children[0] if is_bounded and not passage.argues else formula


def _defines(passage: HeardPassage, saying: Saying) -> bool:
    voice, signs = saying.voice, {token.text for token in saying.tokens}
    if saying.in_words or voice.cue == "or" or signs.isdisjoint(("=", ":=")):
        return False
    if ":=" in signs and voice.mood in (Mood.DENIED, Mood.UNSURE):
        return True
    if not is_explicit(equation := _equation(passage, saying)):
        return False
    if ":=" in signs and voice.mood in ASSERTING:
        return True
    head, is_shown = head_of(equation), bool(_OF_THE_FORM.search(passage.before(saying)))
    is_member = _is_new_member(passage, equation)
    is_first = head.name in passage.fresh.get(saying.position, frozenset()) - INDICES
    if not (is_first or is_member or (is_shown and passage.in_theorem)):
        return False
    return ":=" in signs or (is_shown and voice.mood in ASSERTING) or _names(passage, saying, head, is_member)


def _names(passage: HeardPassage, saying: Saying, head: Head, is_member: bool) -> bool:
    """Whether an equation for a new symbol is no value that is tried, and no claim about a thing in words."""
    voice, before, after = saying.voice, passage.before(saying), passage.after(saying)
    is_a_quantity = bool(_OF_A_QUANTITY.match(after) or _ABBREVIATED.search(before))
    is_a_point = voice.cue == "at" and (is_member or head.name.endswith("star"))
    if voice.mood is Mood.CONDITION:
        is_a_thing = voice.cue in ("for", "with") and _THE_THING.search(before) and not _TUNING.search(before)
        return is_a_point or (bool(is_a_quantity or is_a_thing) and head.name not in TUNED - {"rho"})
    # "We do not assume $p = q$" and "we iterate until $p = q$" have no noun, and no mark of a new name.
    is_marked = voice.mood is Mood.UNSURE and (head.scripts or re.search("_|star", head.name))
    has_a_noun = _A_THING.search(before) or after.startswith((" is ", " are "))
    is_bare = voice.mood in (Mood.UNSURE, Mood.DENIED) and not (is_marked or has_a_noun)
    is_a_statement = is_bare or is_a_clause(*passage.span(saying)) or SPOKEN_OF.search(before)
    is_a_name = is_a_quantity or not is_a_statement
    is_weakened = voice.mood is not Mood.GIVEN or bool(voice.reserve)
    if not (voice.mood in ASSERTING or (is_a_name and is_weakened) or is_a_point):
        return False
    is_a_subject = passage.utterance.names_a_subject(saying.position)
    if is_a_quantity or is_a_subject or (_THE_THING.search(before) and voice.mood in ASSERTING):
        return True
    if passage.argues:
        return passage.scopes.in_proof and is_a_name and voice.mood is not Mood.CLAIM
    return is_member or head.name not in TUNED


def _is_new_member(passage: HeardPassage, equation: Phrase) -> bool:
    """`m_0` and `T_\\lambda` are new names beside a plain m and T."""
    head, left = head_of(equation), equation.children[0]
    scripts = (left.children[0] if head.is_call else left).children
    is_greek = bool(scripts) and all(f"\\{it.text}" in GREEK and it.text not in COUNTERS for it in scripts)
    if passage.is_defined(head) or not (is_greek or not (head.is_indexed or head.is_plain or passage.argues)):
        return False
    said = (node for it in passage.scopes.about(head.name) if it.formula for node in it.formula.walk())
    return not any(it.kind == "symbol" and it.children and name_of(it) == head.name for it in said)


def _declares(passage: HeardPassage, saying: Saying) -> bool:
    """As in "not knowing the horizon $T \\ge 1$"."""
    text, start, end = passage.span(saying)
    fresh = passage.newcomers - (INDICES - {"k"} if COUNTED.match(text, end) else INDICES)
    if passage.argues or not DOMAIN.fullmatch(saying.text) or passage.reader.names(saying.tokens) - fresh:
        return False
    clause = clause_at(text, start)
    is_a_noun = _ADDED.search(text, 0, start) or is_in_apposition(text, start, end)
    return bool(is_a_noun) and not _IN_QUESTION.search(text, clause.start, clause.end)


def _is_conditional(passage: HeardPassage, saying: Saying) -> bool:
    """A condition that opens the sentence has ended at a comma that the main clause follows."""
    clause = clause_at(passage.text, saying.position)
    own = re.split(r", (?=(?:we|one|the|it) )", passage.text[clause.start : saying.position])[-1]
    return bool(_CONDITIONAL.search(own))


def is_first_definition(passage: HeardPassage, formula: Phrase) -> bool:
    """Whether it defines a name of which no earlier sentence or formula has spoken."""
    name = head_of(formula).name
    is_unmentioned = name in passage.newcomers or name not in passage.mentioned
    return is_explicit(formula) and is_unmentioned and name not in passage.seen


def is_only_a_name(passage: HeardPassage, formula: Phrase, voice: Voice) -> bool:
    """Whether it brings in a symbol, of which a condition cannot mean some members or one value only."""
    if not is_first_definition(passage, formula):
        return voice.cue == "declare"
    is_tried = head_of(formula).name in TUNED and voice.cue != "where"
    is_a_member = subscript_letters(formula.children[0]).keys() - set("mnNT")
    is_a_piece = passage.scopes.has_other_case or _TRAILING_CASE.search(passage.text)
    return not (is_tried or is_a_member or is_a_piece)


def coins(passage: HeardPassage, premise: Premise) -> bool:
    """Whether a new symbol's definition gives it a name that the text is unlikely to use for another."""
    scopes, name, scripts = passage.scopes, premise.head.name, premise.head.scripts
    if not (name and premise.formula) or scopes.in_proof or scopes.is_special or premise.is_hypothesis:
        return False
    left, value = premise.formula.children[0], names_in(premise.formula.children[1])
    is_letter = len(name) == 1 and (not scripts or name in "fghwxyz")
    is_greek = f"\\{name}" in GREEK and name.islower() and not scripts
    is_tuned = name in TUNED or (passage.in_theorem and is_greek and name != "kappa")
    is_common = (is_tuned or is_letter) and not "".join(scripts)[:1].isalpha()
    if not value - COUNTERS or name in value or is_common or (premise.conditions and scopes.level.block):
        return False
    return scopes.index.is_new(left.children[0] if left.kind == "call" else left, scopes.began[0])


def is_explicit(formula: Phrase) -> bool:
    """`y = 2x`, but not `y = 2` or `y = y - x`."""
    return bool(head_of(formula) and names_in(formula.children[1])) and not is_assignment(formula)


def is_assignment(formula: Phrase) -> bool:
    """`w = w - \\eta g`."""
    if not head_of(formula) or formula.children[0].kind == "call":
        return False
    left, right = formula.children
    return any(outline_of(part) == outline_of(left) for part in right.walk())


def is_special_value(formula: Phrase) -> bool:
    """`x = 2`, which is often only tried."""
    return head_of(formula).is_plain and not names_in(formula.children[1])
