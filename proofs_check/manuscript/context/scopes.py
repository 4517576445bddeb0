"""From where to where each thing that the text says is in force."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from math import inf

from proofs_check.manuscript.context.premises import (
    UNBOUNDED,
    Bearing,
    Premise,
    PremiseIndex,
    Standing,
    free_letters,
    head_of,
    names_in,
)
from proofs_check.manuscript.context.rivals import compatible, displace, frees, is_abbreviation, taken_up_by
from proofs_check.manuscript.discourse import turns
from proofs_check.manuscript.discourse.blocks import Block, Genre
from proofs_check.manuscript.discourse.frames import opening
from proofs_check.manuscript.discourse.kinds import field_of, picked_indices
from proofs_check.manuscript.discourse.sayings import COUNTERS, Utterance
from proofs_check.manuscript.discourse.words import strange_word
from proofs_check.manuscript.formula.symbols import is_word
from proofs_check.manuscript.formula.syntax import Phrase
from proofs_check.manuscript.tokens import Token, spelled

#: These mostly stand for any number.
VARIABLES = frozenset("abstuvxyz")
#: The counters that mostly name a size, and so one value.
SIZES = "nm"
#: For so many ticks, a sentence may still be about what the one before it supposed.
LINGERING = 60
#: One sentence makes at most so many premises.
_NEARBY = 20
#: That of a definition which has outlived its theorem.
_NO_SECTION = -1
#: What the text says in these holds after their end. None is the text outside all blocks.
LASTING = (None, Genre.ASSUMPTION, Genre.DEFINITION, Genre.ALGORITHM)


@dataclass(eq=False)
class Level:
    """The document, or a block within it."""

    block: Block | None
    premises: list[Premise] = field(default_factory=list)
    quantified: dict[str, Phrase] = field(default_factory=dict)
    assumptions: set[Block] = field(default_factory=set)
    #: The names that the text had used before it.
    in_use: Set[str] = frozenset()
    #: The letters that it has given one value.
    fixed: set[str] = field(default_factory=set)
    #: Of a theorem: the conditions of each sentence that has any, and its claims.
    parts: list[list[Premise]] = field(default_factory=list)
    statements: list[Premise] = field(default_factory=list)
    #: The tick of its latest claim, of its latest item, and of its end.
    claimed: int = 0
    item: int = 0
    closed: int = 0
    section: int = 0
    #: Of a proof: the conditions of the first part of its theorem alone, and of the further parts.
    opening: list[Premise] = field(default_factory=list)
    waiting: list[Premise] = field(default_factory=list)
    #: Words such as "one of the following", which weaken all that it goes on to say.
    reserve: str = ""
    #: It has said "if" or "suppose", so an equation in it may be a hypothesis and no definition.
    supposes: bool = False
    #: Of a theorem: it says what happens otherwise, so its proof has to leave its conditions.
    is_two_sided: bool = False
    #: Of a proof: it has spoken of induction, so its lines may hold at their own index only.
    is_inductive: bool = False

    @property
    def genre(self) -> Genre | None:
        return self.block.genre if self.block else None

    def introduces(self, equation: Premise) -> bool:
        return equation.head.name not in self.in_use and not (equation.is_hypothesis and self.supposes)


class Scopes:
    def __init__(self) -> None:
        self.index = PremiseIndex()
        self.levels = [Level(None)]
        self.section, self._sets_up = 0, True
        #: This section is about examples or a special case.
        self.is_special = False
        self.theorems: dict[Block, Level] = {}
        self._labelled: dict[str, Level] = {}
        self._assumptions: dict[str, Block] = {}
        #: The conditions of this sentence, and the symbols that it quantifies.
        self.conditions: list[Premise] = []
        self.quantified: dict[str, Phrase] = {}
        #: Of those symbols, the ones that it takes at all values, and not at an arbitrary one.
        self.universal: set[str] = set()
        #: The a of this sentence's "an arm $a$ with ...".
        self.picked: set[str] = set()
        #: The symbols that this section has called arbitrary, and what it has defined for one field only.
        self.arbitrary, self.of_a_field = frozenset[str](), list[Premise]()
        #: When this sentence and the one before began.
        self.began = (0, 0)
        #: What was not understood, and bears on this sentence and the next only.
        self.passing: list[list[Premise]] = [[], []]
        self._text = ""
        self._echoes: list[Premise] = []
        self._inherited: dict[str, list[Premise]] = defaultdict(list)
        self._of_section: list[Premise] = []
        #: What has outlasted its block, in this chapter; and the last section that laid down a method.
        self._of_chapter: list[Premise] = []
        self._method = _NO_SECTION
        #: The latest heading below a section's, and its tick.
        self._heading = "", 0
        #: When the paragraph of an example began, if this is one.
        self._example: float = inf

    @property
    def level(self) -> Level:
        return self.levels[-1]

    @property
    def in_proof(self) -> bool:
        return any(level.genre is Genre.PROOF for level in self.levels)

    @property
    def proved(self) -> Level | None:
        """The theorem whose proof this is."""
        blocks = (level.block.proves for level in reversed(self.levels) if level.block and level.block.proves)
        return self.theorems.get(next(blocks, None))  # type: ignore[arg-type]

    @property
    def times(self) -> tuple[float, ...]:
        return (self.index.clock, *([self.proved.closed - 0.5] if self.proved else []))

    @property
    def has_other_case(self) -> bool:
        """This sentence may define its symbols outside its conditions too."""
        return bool(turns.OTHERWISE.search(self._text))

    @property
    def lays_down_a_flow(self) -> bool:
        return bool(turns.FLOW.search(self._text))

    @property
    def lays_down_an_assumption(self) -> bool:
        is_of_setting = not self.level.block and not self._text.startswith("assume")
        return self.level.genre is Genre.ASSUMPTION or (is_of_setting and "assum" in self._text)

    @property
    def names_a_constant(self) -> bool:
        """As in "for a constant $c > 0$", which is said of one value."""
        return bool(turns.A_CONSTANT.search(self._text))

    def about(self, name: str) -> Iterator[Premise]:
        return self.index.about(name, self.times)

    def start_section(self, at: Token, title: str) -> None:
        self.end_sentence()
        self._start_subsection("")
        self._end_echoes()
        if at.text == r"\chapter" or (at.text == r"\part" and not turns.APPENDIX.search(title)):
            self._end_chapter()
        elif turns.METHOD.match(title):
            self._outlive(it for it in self._of_chapter if it.section == self._method and not it.is_coined)
            self._method = self.section + 1
        self.section, self.arbitrary = self.section + 1, frozenset()
        self.levels[0].fixed &= set(SIZES)
        self.is_special = bool(turns.SPECIAL.search(title))
        self._sets_up = (self.section <= 2 or bool(turns.SETS_UP.search(title))) and not self.is_special
        now, outermost = self.index.tick(), self.levels[0]
        for premise in (*self._of_section, *(it for it in outermost.premises if not it.names)):
            premise.dies = min(premise.dies, now)
        self._of_section, outermost.premises = [], []
        if self.is_special and " " in title:
            self.describe(at, title, [UNBOUNDED], Bearing.SECTION)

    def _end_chapter(self) -> None:
        """Only a word, such as `KL`, keeps its meaning throughout a book."""
        self._outlive(it for it in self._of_chapter if not (it.is_coined and _defines_a_word(it)))
        self._of_chapter, self.levels[0].fixed = [], set()
        self.index.chapters.append(self.section + 1)

    def _outlive(self, premises: Iterable[Premise]) -> None:
        for premise in premises:
            premise.last_section = min(premise.last_section, self.section)

    def _start_subsection(self, heading: str) -> None:
        """What the last one supposed may have been for itself alone."""
        self._end_example()
        self._example = self.index.clock if turns.EXAMPLE.match(heading) else inf
        title, start = self._heading
        is_within = title.startswith(r"\sub") and heading.startswith(r"\paragraph")
        if title and not is_within:
            own = [it for it in self.levels[0].premises if it.born > start]
            is_special, sets_up = turns.SPECIAL.search(title), turns.SETS_UP.search(title)
            self.lapse(it for it in own if is_special or (it.is_hypothesis and not sets_up))
        self._heading = self._heading if is_within else (heading, self.index.tick())

    def _end_example(self) -> None:
        """Its values are not those of the next theorem or paragraph."""
        self.lapse(it for it in self.levels[0].premises if it.born > self._example or it in self.of_a_field)
        self._example, self.of_a_field = inf, []

    def enter(self, block: Block) -> None:
        self.end_sentence()
        if block.genre is Genre.THEOREM:
            self._end_example()
        if block.genre is Genre.THEOREM or block.proves:
            self._end_echoes()
        self.levels.append(level := Level(block, section=self.section))
        if block.genre is Genre.ASSUMPTION:
            level.reserve = next(iter(re.findall(r"(?i)\b(?:only|optional|alternative)\b", block.title)), "")
            self._assumptions |= dict.fromkeys(block.labels or [block.title], block)
        if theorem := self.theorems.get(block.proves):  # type: ignore[arg-type]
            level.assumptions, level.quantified = theorem.assumptions, dict(theorem.quantified)
            first, *later = compatible(theorem.parts) or [[]]
            if theorem.is_two_sided:
                first = [_possible(it, 0) if it.formula and not it.is_universal else it for it in first]
            level.opening = [copy for copy in map(self._again, first) if copy.is_hypothesis and later]
            level.waiting = [premise for part in later for premise in part]
            for premise in level.waiting:
                self._again(replace(premise, standing=Standing.POSSIBLE, is_hypothesis=False))

    def _again(self, premise: Premise) -> Premise:
        """A theorem's condition, in its proof."""
        copy = replace(premise, born=self.index.tick(), dies=inf, masks=[], shadows=[], labels=[])
        copy.last_section = inf
        older = (it for name in copy.names | copy.renews for it in self.about(name) if not it.block)
        displace(copy, older, began=copy.born, settled=())
        return self.add(copy)

    def leave(self) -> None:
        self.end_sentence()
        if len(self.levels) == 1:
            return
        self._end_item()
        self.index.tick()
        level = self.levels.pop()
        level.closed = self.index.tick()
        if level.genre not in LASTING:
            for premise in level.premises:
                premise.dies = min(premise.dies, level.closed)
        if level.block and level.genre is Genre.THEOREM:
            self.theorems[level.block] = level
            self._labelled |= dict.fromkeys(level.block.labels, level)
            for statement in level.statements:
                statement.born, statement.dies = level.closed, inf
            self._bequeath(level)
        if level.block and (theorem := self.theorems.get(level.block.proves or level.block)):
            self._echoes += self._echo(theorem)

    def _bequeath(self, theorem: Level) -> None:
        """A symbol that a theorem is the first to name keeps the meaning that it got there."""
        conditions = [it for part in theorem.parts for it in part]
        own = dict.fromkeys((*conditions, *(it for it in theorem.premises if it.dies == theorem.closed)))
        for it in (it for it in own if it.standing is Standing.GIVEN and not (it.masks or it.shadows)):
            lasting = replace(it, born=theorem.closed, dies=inf, masks=[], shadows=[], labels=[])
            lasting.block, lasting.is_local, lasting.is_hypothesis = None, True, False
            if it.is_coined and it.dies == theorem.closed:
                self.add(replace(lasting, section=_NO_SECTION))
            elif is_abbreviation(it, theorem.premises) and theorem.introduces(it):
                self._inherited[it.head.name].append(self.add(replace(lasting, is_inherited=True)))

    def disinherit(self, mentions: Iterable[frozenset[str]]) -> None:
        """Each has the names of something that may be brought in anew."""
        for name in [min(it) for it in mentions if len(it) == 1] if self._inherited else ():
            self.lapse(self._inherited.pop(name, ()))

    def start_sentence(self, utterance: Utterance) -> None:
        level, text = self.level, utterance.text
        is_new_case = bool(
            turns.NEW_CASE.search(text) or (self.in_proof and turns.REFUTES.search(self._text))
        )
        level.supposes |= bool(turns.HYPOTHESIS.search(text))
        level.is_two_sided |= bool(turns.TWO_SIDED.search(text))
        if field_of(text) or "recall that" in self._text:
            self.lapse(self.of_a_field)
        has_ended = bool(turns.ENDED.search(self._text))
        level.is_inductive |= self.in_proof and ("induct" in self._text or bool(turns.INDUCTS.search(text)))
        self.end_sentence(goes_on=bool(turns.GOES_ON.match(text)) and not is_new_case)
        self._text = text
        self.picked = {spelled(utterance.inline(int(it))).lstrip("\\") for it in turns.picked_in(text)}
        self.picked.update(picked_indices(utterance))
        self.disinherit(frozenset([it]) for it in [*self._inherited] if turns.ANY_OF_A_KIND.search(text))
        if utterance.heading and not level.block:
            self._start_subsection(utterance.heading)
        if utterance.opens_item:
            self._end_item()
            level.item = self.index.tick()
        elif not level.block:
            level.reserve = ""
        if self.in_proof and (is_new_case or utterance.heading):
            self._end_cases(inf)
        elif self.in_proof and turns.SUPPOSES.search(text) and not turns.ADDS.search(text):
            self._end_cases(level.claimed)
        elif self.in_proof and not level.is_inductive and (has_ended or _may_turn(utterance)):
            self.lapse(it for it in level.premises if it.is_case and it.born < level.claimed)
        elif not level.block and ((is_new_case and "general" in text) or turns.RETRACTS.search(text)):
            self.lapse(it for it in level.premises if it.is_hypothesis and it.section == self.section)
        if level.block and level.claimed and turns.RETRACTS.search(text):
            self.lapse(it for it in level.premises if it.is_hypothesis and (it.is_case or not self.in_proof))
        for premise in level.premises[-_NEARBY:] if turns.OTHERWISE.search(text) else ():
            if premise.born > self.began[0]:
                premise.domain, premise.conditions = [], (*premise.conditions, *premise.ranges)
        if turns.UNDONE.search(text):
            self.lapse(takewhile(lambda it: it.born > self.began[0], reversed(level.premises)))
        if re.search(turns.NEXT_PART, text):
            self.lapse(level.opening)
        self.began = (self.index.tick(), self.began[0])
        is_cited = any(label in utterance.references for it in level.waiting for label in it.labels)
        if level.waiting and (is_cited or turns.LATER_PART.search(text)):
            for premise in level.waiting:
                self._again(premise)
            level.waiting = []
        if level.block and level.genre is Genre.THEOREM:
            level.assumptions |= self._assumptions_named(utterance, level.block)
            named = [self._labelled[label] for label in utterance.references if label in self._labelled]
            latest = islice(reversed(self.theorems.values()), bool(turns.AS_BEFORE.search(text)))
            is_adopted = len(named) == 1 and turns.ADOPTS.match(text) and not turns.AMENDS.search(text)
            if is_adopted and len(named[0].parts) <= 1 and not level.claimed:
                self._adopt(named[0])
            else:
                for theorem in named or latest:
                    self._echo(theorem)

    def _adopt(self, theorem: Level) -> None:
        """All that it supposed, read or not, is supposed again."""
        conditions = [it for part in theorem.parts for it in part if not it.is_universal and it.text]
        for it in (*conditions, *(it for it in theorem.premises if it.dies == theorem.closed)):
            is_certain = it.standing is Standing.GIVEN and not (it.masks or it.shadows)
            standing = it.standing if is_certain or not it.formula else Standing.POSSIBLE
            self._again(replace(it, block=self.level.block, standing=standing, is_coined=False))
        self.level.assumptions |= theorem.assumptions
        self.level.fixed |= theorem.fixed

    def _echo(self, theorem: Level) -> list[Premise]:
        """What a theorem supposed, where the text may still be speaking of it."""
        first = (compatible(theorem.parts) or [[]])[0]
        said = (*first, *(it for it in theorem.premises if it.dies == theorem.closed))
        own = (it for it in said if it.head.name not in self._inherited)
        now = self.index.tick()
        return [self.add(_possible(it, now)) for it in own if it.formula and it.standing is Standing.GIVEN]

    def _end_echoes(self) -> None:
        for premise in self._echoes:
            premise.dies = min(premise.dies, self.index.tick())
        self._echoes = []

    def end_sentence(self, *, goes_on: bool = False) -> None:
        now, level = self.index.tick(), self.level
        has_claim = level.claimed > self.began[0]
        if level.genre is Genre.THEOREM and not self.conditions and turns.IN_WORDS.match(self._text):
            # The proof is of this claim too, which has none of the other sentences' conditions.
            level.is_two_sided |= bool(level.parts and turns.ALWAYS.search(self._text))
            has_claim |= not level.parts
        if level.genre is Genre.THEOREM and (self.conditions or has_claim):
            level.quantified = level.quantified if level.parts else self.quantified
            level.parts.append(self.conditions)
        if not (goes_on and self.in_proof and has_claim):
            self.end_conditions(self.conditions)
            self.quantified, self.universal = {}, set()
        for premise in self.passing.pop(0):
            premise.dies = min(premise.dies, now)
        self.passing.append([])
        self._text = ""

    def end_conditions(self, ended: list[Premise]) -> None:
        now, level = self.index.tick(), self.level
        for premise in ended:
            premise.dies = min(premise.dies, now)
            if level.genre is Genre.THEOREM or premise.masks:
                continue
            if self.in_proof and premise.is_hypothesis and not premise.formula:
                self.add(replace(premise, born=now, dies=inf, is_case=True))
            elif level.claimed > self.began[0]:
                # The sentences that follow may still be about this case.
                self.add(replace(_possible(premise, now), dies=now + LINGERING, is_case=True))
            elif self.in_proof and premise.is_hypothesis:
                self.unread(premise.at, f"the case that follows `{premise.text}`", premise.names)
        self.conditions = [it for it in self.conditions if it not in ended]

    def lapse(self, premises: Iterable[Premise]) -> None:
        """From here on, they are only possible."""
        now = self.index.tick()
        for premise in [it for it in premises if it.standing is Standing.GIVEN and it.dies > now]:
            premise.dies = now
            self.add(_possible(premise, now))

    def _end_item(self) -> None:
        """An item that supposes something and makes a claim is a case by itself."""
        level = self.level
        if level.item and level.claimed > level.item:
            own = (it for it in level.premises if level.item < it.born < level.claimed and not it.head)
            self.lapse(it for it in own if it.is_hypothesis or level.genre is Genre.THEOREM)

    def _end_cases(self, before: float) -> None:
        now = self.index.clock
        ended = [it for it in self.level.premises if it.is_case and it.born < before and it.dies > now]
        for premise in ended:
            premise.dies = now
        # The new case may be the opposite of the last one, and a supposition may have been meant for all.
        for premise in ended:
            if premise.standing is Standing.GIVEN:
                text = f"the case that follows `{premise.text}`"
                self.unread(premise.at, text, premise.names).is_case = True

    def _assumptions_named(self, utterance: Utterance, theorem: Block) -> set[Block]:
        """The theorem itself stands for a choice among them that was not understood."""
        text, known = utterance.text, self._assumptions
        labels = [*utterance.references, *theorem.references]
        named = [known[label] for label in labels if label in known]
        is_numbered = re.search(r"\bassumptions? \(?[a-z]?\d", text) and len(set(known.values())) > 1
        if is_numbered or re.search(r"\b(?:without|not|except|instead of) assumption|§\d+,? or\b", text):
            return {theorem}
        if re.search(r"§\d+ ?(?:-+|–|to|through) ?§", text) and named:
            return {b for b in known.values() if named[0].start <= b.start <= named[-1].start}
        # One item of an assumption does not give the others.
        if re.search(r"§\d+ ?\((?:[ivx]+|\w)\)", text):
            return {theorem}
        return {it if it.labels[0] in labels or set(it.labels[1:]) < set(labels) else theorem for it in named}

    def premise(self, standing: Standing, at: Token, text: str, formula: Phrase | None) -> Premise:
        names = names_in(formula) if formula else frozenset()
        is_local = self.level.genre in (None, Genre.ASSUMPTION, Genre.DEFINITION) and (
            not self._sets_up or bool(turns.THIS_SECTION.search(self._text))
        )
        here = {"section": self.section, "is_local": is_local, "block": self.level.block}
        return Premise(standing, at, text, names, formula, born=self.index.tick(), **here)  # type: ignore[arg-type]

    def add(self, premise: Premise) -> Premise:
        self.level.premises.append(premise)
        self._of_chapter += [premise] * (self.level.genre in LASTING)
        return self.index.add(premise)

    def unread(self, at: Token, text: str, names: Iterable[str], *, is_hypothesis: bool = False) -> Premise:
        premise = self.premise(Standing.UNREAD, at, text, None)
        return self.add(replace(premise, names=frozenset(names), is_hypothesis=is_hypothesis))

    def describe(self, at: Token, text: str, names: Iterable[str], bearing: Bearing | None = None) -> Premise:
        """Notes words that stand in the way of a defect, and of nothing else. They last like a premise."""
        premise = self.premise(Standing.UNREAD, at, text, None)
        bearing = bearing or (Bearing.DOCUMENT if self.level.genre in LASTING else Bearing.BLOCK)
        ends = {
            Bearing.NEXT_SENTENCE: self.passing[-1],
            Bearing.BLOCK: self.level.premises,
            Bearing.SECTION: self._of_section,
        }
        ends.get(bearing, []).append(premise)
        for name in names:
            self.index.describe(premise, name, bearing)
        return premise

    def displace(self, premise: Premise) -> None:
        freed = (x for x in premise.names if any(frees(premise, it) for it in self._inherited.get(x, ())))
        self.disinherit(frozenset([it]) for it in (*taken_up_by(premise), *freed))
        older = {it: None for name in premise.names | premise.renews for it in self.about(name)}
        settled = (it for it in older if it.block is self.level.block and it.born < self.level.claimed)
        displace(premise, older, began=self.began[0], settled=settled)

    def redefine(self, names: frozenset[str]) -> None:
        """A definition that was not read sets aside those of other sections all the same."""
        self.disinherit([names])
        marker = self.add(self.premise(Standing.GIVEN, Token(" "), "", None))
        for name in names if len(names) == 1 else ():
            for it in self.about(name):
                it.shadows += [marker] * (it.head.name == name and it.section != self.section)

    def restart(self, names: frozenset[str], *, is_flat: bool) -> None:
        """Another sequence takes this letter. Unless the words are flat, this section's rules still stand."""
        marker = self.add(self.premise(Standing.GIVEN, Token(" "), "", None))
        for name in names - COUNTERS:
            for it in (it for it in self.about(name) if it.head.is_family(name)):
                it.shadows += [marker] * (is_flat or it.section != self.section)

    def renew(self, at: Token, names: Iterable[str]) -> Premise:
        """What was said of these symbols is in doubt while this is in force."""
        premise = replace(self.premise(Standing.GIVEN, at, "", None), renews=frozenset(names))
        self.displace(premise)
        return self.add(premise)

    def quantify(self, letter: Phrase, *, is_universal: bool) -> None:
        named = free_letters(letter) if letter.is_lone else {}
        self.quantified |= named
        if is_universal and named:
            self.universal.update(named)
            self.conditions.append(self.renew(letter.at, named))

    def state(self, premise: Premise) -> None:
        """Takes in a claim, for the lines below it to use."""
        if self.level.genre is Genre.THEOREM:
            premise.born = inf
            self.level.statements.append(premise)
            self.index.lemmas += [premise] * (premise.names <= {*VARIABLES, *self.quantified, "e", "pi"})
            self.index.add(premise)
        else:
            self.add(premise)

    def keep_beyond_proof(self, line: Premise, *, is_inner: bool) -> None:
        """An identity of the setting's symbols is kept. If the theorem is in words, so is a bound."""
        formula, level, theorem = line.formula, self.level, self.proved
        if not (theorem and formula and formula.kind == "relation") or level.is_inductive:
            return
        is_minor = is_inner and not head_of(formula._replace(text="eq"))
        cases = (it for it in (*self.conditions, *(it for it in level.premises if it.is_case)))
        is_apart = any(not (it.formula and it.names <= COUNTERS and not it.is_hypothesis) for it in cases)
        # What its theorem may have supposed would not go with it.
        is_apart |= any(it.standing is Standing.POSSIBLE for it in theorem.premises)
        local = {it.head.name for it in level.premises if it.standing is Standing.GIVEN}
        if not (is_minor or is_apart or (theorem.statements and formula.text != "eq")):
            for name in line.names - COUNTERS if line.names - COUNTERS - local <= level.in_use else ():
                self.index.findings[name].append(line)


def _defines_a_word(premise: Premise) -> bool:
    assert premise.formula is not None
    left = premise.formula.children[0]
    return is_word(left.children[0] if left.kind == "call" else left)


def _may_turn(utterance: Utterance) -> bool:
    """A case goes on only while each sentence is known to go on with it."""
    text = utterance.text
    is_remark = not utterance.places and not turns.POINTS_BACK.match(text)
    subject = re.match(r"the ([a-z -]+?) (?:is|are)\b", text)
    return bool(
        opening(utterance.residue) or strange_word(text if is_remark else subject[1] if subject else "")
    )


def _possible(premise: Premise, now: int) -> Premise:
    plain = replace(premise, is_universal=False, is_hypothesis=False, renews=frozenset(), masks=[], labels=[])
    return replace(plain, standing=Standing.POSSIBLE, born=now, dies=inf)
