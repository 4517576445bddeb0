"""Follows the text beside the annotations, and gives each relation its role and its setting."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs_check.manuscript.annotated import StepContext, formula_of, only_names, statement_of
from proofs_check.manuscript.citations import Draft
from proofs_check.manuscript.context.allusions import Allusions
from proofs_check.manuscript.context.displays import is_definition, voice_of
from proofs_check.manuscript.context.formulas import InlineReader
from proofs_check.manuscript.context.generality import running_letters
from proofs_check.manuscript.context.hearing import Listener
from proofs_check.manuscript.context.hearsay import odds_in
from proofs_check.manuscript.context.lines import ends_of
from proofs_check.manuscript.context.premises import (
    ANYTHING,
    Bearing,
    Moment,
    Premise,
    Standing,
    free_letters,
    head_of,
    names_in,
)
from proofs_check.manuscript.context.rivals import named_afresh, new_sequences
from proofs_check.manuscript.context.scopes import Scopes
from proofs_check.manuscript.context.setting import StepSetting
from proofs_check.manuscript.discourse.blocks import Block, Genre, blocks_of, references_in
from proofs_check.manuscript.discourse.conventions import Notation
from proofs_check.manuscript.discourse.grammar import Link, clauses_of
from proofs_check.manuscript.discourse.moods import ANNOUNCING, Mood, Moods, Voice
from proofs_check.manuscript.discourse.remarks import reasons_in_words, remarks_in, words_above, words_in
from proofs_check.manuscript.discourse.sayings import CONTENT, COUNTERS, Saying, Utterance
from proofs_check.manuscript.discourse.words import strange_word
from proofs_check.manuscript.formula import conditions
from proofs_check.manuscript.formula.constructs import parser_of
from proofs_check.manuscript.formula.syntax import Phrase, split, without_layout
from proofs_check.manuscript.formula.usage import Roles, Usage
from proofs_check.manuscript.formula.vocabulary import RELATIONS
from proofs_check.manuscript.source.outline import Display, Event, Marker, Sentence
from proofs_check.manuscript.steps import DisplayStep, steps_of
from proofs_check.manuscript.survey import Survey
from proofs_check.manuscript.tokens import Token, Unread, shallow, spelled
from proofs_check.terms.tree import Term

GIVEN, STEP, STATEMENT = "given", "step", "statement"
_ORDERS = {"=", "<", ">", r"\le", r"\ge", r"\preceq", r"\succeq"}
#: Reasons that need nothing from the text, or that a notion of this name among the premises explains.
_PLAIN_REASONS = re.compile(r"sum of|average|rows?")
#: A clause with one of these says why a display holds, and not only what it says.
_ARGUING = re.compile(
    r"\b(?:by|since|because|as|us(?:e|es|ed|ing)|from|thanks|due|under|with|for|if|when|in the|"
    r"gives?|yields?|impl(?:y|ies)|shows?|leads?|tells?|ensures?|guarantees?|recall|appl\w+)\b(?! ?@)|"
    r"^\W*(?:and )?\w+ing\b|\b(?:gives?|yields?|impl(?:y|ies))\b"
)
_ROUGHLY = re.compile(
    r"up to|ing$|order|asympt|heurist|roughly|approx|mod|as [$#]|large|small|mistake|naive|tempt"
)
_ODDS = re.compile(r"with (?:high )?probability")
_ON_AN_EVENT = re.compile(r"probability|w\.(?:h\.)?p|^(?:on|under|given) .*event")
_CONDITIONAL = re.compile(r"\W*(?:if|when|on|unless|otherwise)\b")
#: After a display, these do something more to it.
_GOES_FURTHER = re.compile(r"\b(?:which|we|\w+ing)\b")
_MAY_DEFINE = re.compile(r"\b(?:given by|otherwise|the equation)(?=[ :,]*@)")


class Narrative:
    def __init__(self, events: Sequence[Event], survey: Survey) -> None:
        self._events, self._survey, self._blocks = events, survey, blocks_of(events)
        self.scopes = Scopes()
        self.scopes.index.running, self.scopes.index.summed = running_letters(survey), survey.summed
        self._listener = Listener(self.scopes)
        self._notation = Notation(), Notation()
        self._around: tuple[Usage, ...] = (Usage(), Usage())
        self._sayings: deque[Saying] = deque()
        #: The words of this sentence and the one before that were not understood, and the labels they name.
        self._reasons: deque[tuple[list[str], list[str]]] = deque([([], [])], maxlen=2)
        self._is_spent = False
        self._allusions = Allusions(self.scopes)
        self._proofs: dict[Block, list[Premise]] = {}
        #: How this sentence says that its claims are likely; and the last display of a proof that said so.
        self._odds = ""
        self._likely: dict[tuple[Block | None, str], list[Premise]] = {}
        self._likely_in: Saying | None = None
        self._above: list[tuple[list[Premise], list[Premise]]] = []

    def meet(self, event: Marker | Sentence, position: int, annotated: StepContext) -> None:
        scopes = self.scopes
        if (block := scopes.level.block) and event.kind != "leave" and position >= block.end:
            # A proof that only a heading marks ends at the next one.
            self._leave()
        if isinstance(event, Sentence):
            if position in self._blocks:
                self._enter(self._blocks[position])
            self._around = self._survey.around[id(event)]
            self._notation[0].hear(event, self._notation[1])
            self._listener.reader = InlineReader(annotated.declared, self._around)
            utterance = Utterance(event, self._listener.referents)
            scopes.index.hearsay.hear(
                utterance, scopes.level.block, scopes.index.clock, self._listener.reader.names
            )
            scopes.disinherit(map(self._listener.reader.names, named_afresh(utterance)))
            block = scopes.level.block
            later = (self._events[k] for k in range(position + 1, block.end if block else 0))
            self._listener.is_closing = not any(isinstance(it, Sentence) for it in later)
            self._sayings = deque(self._listener.begin(utterance))
            for tokens, is_flat in new_sequences(utterance):
                scopes.restart(self._listener.reader.names(tokens), is_flat=is_flat)
            self._odds = odds_in(utterance)
            if self._is_spent:
                self._reasons[-1][0].clear()
            # The words of a sentence that has a display, or supposes something, are no reason for the next.
            self._is_spent = any(it.display or it.voice.mood is Mood.GIVEN for it in self._sayings)
            cited = [*utterance.references, *self._allusions.labels_in(utterance.text)]
            self._reasons.append((_reasons_in(" ".join(_reasoning_in(utterance))), cited))
        elif event.kind == "enter":
            self._enter(self._blocks[position])
        elif event.kind == "leave":
            self._leave()
        elif event.kind in ("section", "document"):
            scopes.start_section(event.at, event.text)
            self._notation = Notation(norm_line=self._notation[0].norm_line), self._notation[1]

    def _enter(self, block: Block) -> None:
        if theorem := block.proves or (block if block.genre is Genre.THEOREM else None):
            said = (it for it in self._events[theorem.start : theorem.end] if not isinstance(it, Sentence))
            self._listener.revisions.withdraw(self._listener.reader.names(list(it.tokens)) for it in said)
        self.scopes.enter(block)
        self.scopes.level.in_use = self._listener.seen | self._listener.mentioned
        self._listener.generaliser.concluded = self._concluded(block)
        self._reasons.append(([], []))

    def _leave(self) -> None:
        self.scopes.leave()
        self._reasons.append(([], []))

    def finish(self) -> None:
        self.scopes.end_sentence()

    def supposed(self, statement: Term) -> Iterator[str]:
        return self._notation[0].supposed(statement)

    def _concluded(self, block: Block) -> frozenset[str]:
        """The letters that are free in a theorem's last relation, which is taken for its conclusion."""
        for event in reversed(self._events[block.start : block.end] if block.genre is Genre.THEOREM else ()):
            with suppress(Unread), shallow(event.at):
                if isinstance(event, Display):
                    steps, roles = self._survey.steps[id(event)], Roles({}, self._survey.evidence[id(event)])
                    return frozenset(
                        name for step in steps for name in free_letters(statement_of(step, roles))
                    )
                if isinstance(event, Sentence):
                    claims = [
                        it for it in Utterance(event).sayings if it.tokens and it.voice.mood is Mood.CLAIM
                    ]
                    if claims:
                        return frozenset(free_letters(self._listener.reader.said(claims[-1])))
        return frozenset()

    def inline_claims(self, until: Display | None) -> Iterator[tuple[Saying, list[DisplayStep]]]:
        """Takes in what the sentence says up to that display, and hands on the relations that it asserts."""
        scopes = self.scopes
        while self._sayings and not (until and self._sayings[0].display is until):
            saying = self._sayings.popleft()
            self._listener.reach(saying)
            self._listener.referents.side *= saying.voice.mood is Mood.CONDITION
            argues = scopes.in_proof or scopes.level.genre is Genre.THEOREM
            signs = {token.text for part in split(saying.tokens, ",") for token in _signs(part)}
            if saying.voice.mood is Mood.CLAIM and argues and signs and signs <= _ORDERS:
                if steps := steps_of(saying.tokens):
                    yield saying, steps
            elif not saying.display:
                self._listener.hear(saying)
            self._listener.pass_by(saying)

    def evidence_for(self, steps: list[DisplayStep]) -> tuple[Usage, ...]:
        roles = Roles({})
        for step in steps:
            with suppress(Unread), shallow(step.sign):
                statement_of(step, roles)
        return (roles.seen, *self._around)

    def saying_of(self, display: Display) -> Saying:
        if self._sayings and self._sayings[0].display is display:
            self._listener.reach(self._sayings[0])
            return self._sayings.popleft()
        return Saying(Voice(Mood.PLAIN), display.at, 0, display=display)

    def place(
        self,
        saying: Saying,
        steps: list[DisplayStep],
        drafts: list[Draft],
        evidence: tuple[Usage, ...],
        struck: frozenset[str],
    ) -> None:
        """Gives each of the drafts its role and its setting, and takes the relations in as premises."""
        display, scopes = saying.display, self.scopes
        remarks = [*remarks_in(display.tokens), *(steps[0].remarks if steps else ())] if display else []
        local = [p for tokens in remarks if len(split(tokens, *RELATIONS)) > 1 for p in self._remark(tokens)]
        words = " ".join(words_in(display.tokens)).lower() if display else ""
        chain: list[Premise] = []
        if display and (word := strange_word(" ".join(reasons_in_words(display.tokens)))):
            local.append(scopes.describe(display.at, f"`{word}`", [ANYTHING], Bearing.NEXT_SENTENCE))
        for step, draft in zip(steps, drafts, strict=True):
            if step.first:
                self._close(chain)
                chain = []
            assert draft.annotated is not None
            roles = Roles(draft.annotated.declared, evidence)
            draft.claim = replace(draft.claim, within=self._within, places=self._places(step, steps))
            sentence_conditions, quantified = list(scopes.conditions), dict(scopes.quantified)
            try:
                with shallow(step.sign):
                    goal = _goal_of(step, roles)
                    names_in(goal)  # The walks below must not exhaust the stack.
                    self._own_conditions(step, roles, goal)
            except Unread:
                names = self._listener.reader.names(step.left) | self._listener.reader.names(step.right)
                if saying.voice.mood is not Mood.CLAIM and not (
                    scopes.in_proof and saying.voice.mood is Mood.PLAIN
                ):
                    scopes.unread(step.sign, step.written, names - COUNTERS)
                    if step.first and step.sign.text in ("=", ":="):
                        scopes.redefine(self._listener.reader.names(step.left))
                self._membership(saying, step)
                self._listener.mentioned |= names
                scopes.describe(step.sign, step.written, names, None if scopes.in_proof else Bearing.SECTION)
                draft.claim = replace(draft.claim, role=self._role(saying, step, None, draft))
            else:
                if step is steps[0] and step.sign.text not in (":=", "=:"):
                    saying.voice = voice_of(self._listener, saying, goal)
                role = self._role(
                    saying, step, goal, draft, follows_equation=steps[0].sign.text in ("=", ":=")
                )
                draft.claim = replace(draft.claim, role=role)
                if role == GIVEN:
                    self._give(saying, step, goal, draft, sentence_conditions)
                else:
                    setting = self._setting(saying, step, goal, draft, evidence, struck, words, chain)
                    chain.append(self._state(saying, step, draft, setting))
            for premise in scopes.conditions:
                premise.dies = premise.dies if premise in sentence_conditions else scopes.index.tick()
            scopes.conditions = [it for it in scopes.conditions if it.dies > scopes.index.clock]
            scopes.quantified = quantified
            scopes.universal &= quantified.keys()
        self._close(chain)
        after = self._listener.utterance.text[saying.position :] if self._listener.utterance else ""
        is_one_chain = display and sum(step.first for step in steps) == 1 and not _GOES_FURTHER.search(after)
        self._listener.referents.side = [*without_layout(steps[-1].right)] if is_one_chain else []
        for premise in local:
            premise.dies = scopes.index.tick()
        self._listener.pass_by(saying)

    def _membership(self, saying: Saying, step: DisplayStep) -> None:
        """`x \\in \\arg\\min ...` is not checked, but may be given."""
        is_given = saying.voice.mood is Mood.GIVEN or (
            saying.voice.mood is Mood.PLAIN and not self.scopes.level.block
        )
        if is_given and step.first and step.sign.text == r"\in" and not (step.conditions or step.doubt):
            with suppress(Unread):
                formula = self._listener.reader.formula([*step.left, step.sign, *step.right])
                voice = saying.voice._replace(mood=Mood.GIVEN)
                self._listener.suppose(formula, step.sign, step.written, voice, is_late=True)

    def _remark(self, tokens: list[Token]) -> list[Premise]:
        """A formula in a reason may be a hypothesis that nothing else gives."""
        scopes = self.scopes
        try:
            return self._listener.suppose(
                self._listener.reader.formula(tokens), tokens[0], spelled(tokens), Voice(Mood.UNSURE)
            )
        except Unread:
            return [scopes.unread(tokens[0], spelled(tokens), self._listener.reader.names(tokens))]

    def _own_conditions(self, step: DisplayStep, roles: Roles, goal: Phrase) -> None:
        for condition in step.conditions:
            tokens = condition.tokens
            if only_names(tokens, roles):
                for letter in parser_of([], tokens[0], roles).arguments(tokens):
                    self.scopes.quantify(letter, is_universal=True)
            else:
                formula = formula_of(tokens, roles)
                cue = "if" if head_of(formula) or not names_in(formula) & names_in(goal) else "for"
                self._listener.suppose(formula, tokens[0], spelled(tokens), Voice(Mood.CONDITION, cue))

    def _role(
        self,
        saying: Saying,
        step: DisplayStep,
        goal: Phrase | None,
        draft: Draft,
        *,
        follows_equation: bool = False,
    ) -> str:
        mood, genre = saying.voice.mood, self.scopes.level.genre
        claimed = STATEMENT if genre is Genre.THEOREM else STEP
        if draft.using or draft.claim.assumed or step.premises:
            return claimed
        if step.sign.text in (":=", "=:"):
            return GIVEN
        # The first link of `y = a = b` defines y, and the others work it out.
        is_worked_out = (
            self.scopes.in_proof and follows_equation and saying.voice.cue not in ("suppose", "assume")
        )
        if not step.first and (
            step.derived or step.sign.text == "=" or (is_worked_out and mood is Mood.GIVEN)
        ):
            return claimed
        if mood in (Mood.GIVEN, Mood.CONDITION) or genre is Genre.DEFINITION:
            return GIVEN
        is_unsaid = mood is Mood.PLAIN and step.first and goal is not None
        return GIVEN if is_unsaid and goal and is_definition(self._listener, goal) else claimed

    def _give(
        self, saying: Saying, step: DisplayStep, goal: Phrase, draft: Draft, kept: list[Premise]
    ) -> None:
        if step.sign.text == "=:":
            goal = goal.over(*reversed(goal.children))
        defines = step.sign.text in (":=", "=:") or saying.voice.mood in (Mood.PLAIN, Mood.CLAIM)
        # A definition that a sentence makes in passing is not weakened by what it says of its claim.
        reserve = saying.voice.reserve * (saying.voice.mood is not Mood.CLAIM)
        reserve *= not (step.sign.text in (":=", "=:") and reserve in ("we call", "citation"))
        voice = Voice(Mood.GIVEN, reserve=reserve, opening=saying.voice.opening) if defines else saying.voice
        said = next(filter(_CONDITIONAL.match, words_in(saying.display.tokens if saying.display else [])), "")
        if said and not step.conditions and not any(node.kind == "cases" for node in goal.walk()):
            voice = voice._replace(reserve=said.strip())
        # A constraint, or one of several cases, is not simply so.
        voice = (
            Voice(Mood.UNSURE)
            if step.is_restricted and not head_of(goal) and voice.mood is Mood.GIVEN
            else voice
        )
        labels = [*step.labels, *self._labels, *self._allusions.of_given(goal)]
        if head_of(goal):
            self._listener.referents.defined(without_layout(step.left))
        kept += self._listener.suppose(goal, step.sign, step.written, voice, labels=labels, is_late=True)
        if not (draft.is_restated or draft.claim.unread):
            reason = "a definition" if defines or head_of(goal) else "the text supposes it"
            draft.claim = replace(draft.claim, assumed=reason)

    def _setting(
        self,
        saying: Saying,
        step: DisplayStep,
        goal: Phrase,
        draft: Draft,
        evidence: tuple[Usage, ...],
        struck: frozenset[str],
        words: str,
        chain: list[Premise],
    ) -> StepSetting:
        scopes, display = self.scopes, saying.display
        assert draft.annotated is not None
        scopes.index.tick()
        theorem = scopes.proved
        cites = [label for _, named in self._reasons for label in named] + [label for label, _ in draft.using]
        cites += references_in(display.tokens) if display else ()
        moment = Moment(
            scopes.times,
            (scopes.section, *([theorem.section] if theorem else [])),
            tuple(level.block for level in scopes.levels if level.block),
            draft.annotated,
            {name: x for level in scopes.levels for name, x in level.quantified.items()} | scopes.quantified,
            frozenset(block for level in scopes.levels for block in level.assumptions),
            struck,
            scopes.level.is_inductive,
            frozenset(label for label in cites if not label.startswith("%")),
            frozenset(scopes.universal),
            scopes.arbitrary,
        )
        hedges = [
            *step.caveats,
            *(f"`{text}` may be a claim or a reason" for c in step.conditions for text in c.unsure),
        ]
        # Whatever is wished or doubted of a chain, its later equations mostly work it out.
        cue = saying.voice.cue
        is_worked_out = (
            not step.first and (step.sign.text == "=" or cue == "would") and not _ROUGHLY.search(cue)
        )
        is_meant = cue in ("for example", "for instance", "e.g") or bool(re.fullmatch(ANNOUNCING, cue))
        # "Another way would give" says what it does give, unless it leads to an absurdity.
        said = self._listener.utterance.text if self._listener.utterance else ""
        is_meant |= cue == "would" and not re.search(
            r"\b(?:if|otherwise|else|then|contradict\w*|think|expect|hope)\b", said
        )
        is_doubted = saying.voice.mood is Mood.UNSURE and (is_worked_out or is_meant)
        is_exact = _ON_AN_EVENT.search(cue) or (step.sign.text == "=" and not _ROUGHLY.search(cue))
        is_affirmed = saying.voice.mood is Mood.UNSURE and not is_doubted and bool(is_exact)
        if saying.voice.mood in (Mood.UNSURE, Mood.DENIED) and not is_doubted:
            hedges.append(f"the text says `{saying.voice.cue}` of it")
        for said in words_above(display.tokens, step.sign) if display else ():
            voice = Moods(said + " @0").at(len(said) + 1)
            hedges += [f"the text says `{voice.cue}` of it"] * (voice.mood not in (Mood.PLAIN, Mood.CLAIM))
        if step.sign.text == r"\equiv":
            hedges.append(r"`\equiv` may be a definition or a congruence")
        reasons = [word for said, _ in self._reasons for word in said] + _reasons_in(words)
        reasons += [saying.voice.cue] * is_doubted
        if (
            step.first
            and (head := head_of(goal))
            and not self._listener.is_defined(head)
            and not draft.is_restated
            and not draft.using
        ):
            reasons.append("the form of a definition")
        block = scopes.level.block
        likely = self._likely_lines(saying) if draft.claim.role == STATEMENT or self.scopes.in_proof else []
        return StepSetting(
            goal,
            moment,
            scopes.index,
            evidence,
            self._notation,
            chain=chain,
            cites=tuple(cites),
            hedges=tuple(hedges),
            is_affirmed=is_affirmed and len(hedges) == 1,
            reasons=tuple(dict.fromkeys(reasons)),
            is_reread=step.is_deduced,
            proof=self._proofs.setdefault(block, []) if block and draft.claim.role == STATEMENT else [],
            on_its_event=likely if draft.claim.role == STATEMENT else self._before(saying, likely),
            sentence_began=scopes.began[0],
        )

    def _likely_lines(self, saying: Saying) -> list[Premise]:
        """One display only, since two of them hold together with a smaller probability."""
        if not (self._odds and saying.voice.mood is Mood.UNSURE and _ODDS.fullmatch(saying.voice.cue)):
            return []
        key = f"{self._odds} {sorted(self.scopes.universal)}"
        return self._likely.setdefault((self._theorem, key), [])

    def _before(self, saying: Saying, likely: list[Premise]) -> list[Premise]:
        """A theorem's list is still to be filled by its proof. A step gets what stands above its display."""
        if self._likely_in is not saying:
            self._likely_in, self._above = saying, []
        if not any(it is likely for it, _ in self._above):
            self._above.append((likely, [*likely]))
            likely.clear()
        return next(above for it, above in self._above if it is likely)

    def _state(self, saying: Saying, step: DisplayStep, draft: Draft, setting: StepSetting) -> Premise:
        scopes = self.scopes
        draft.claim = replace(draft.claim, context=setting)
        line = scopes.premise(Standing.LINE, step.sign, draft.claim.written.strip("$"), setting.goal)
        line.step, line.chain, line.moment = draft.claim.id, setting.chain, setting.moment
        line.labels = [*step.chain_labels, *self._labels, *self._allusions.of_line(saying.display)]
        if saying.voice.mood is Mood.UNSURE:
            self._listener.suppose(setting.goal, step.sign, line.text, saying.voice)
            if scopes.in_proof and len(setting.hedges) == 1 and not draft.claim.unread:
                self._likely_lines(saying).append(line)
        elif not (setting.hedges or draft.claim.unread):
            self._take_in(line)
        self._listener.seen |= line.names
        scopes.level.claimed = scopes.index.tick()
        return line

    def _take_in(self, line: Premise) -> None:
        self.scopes.state(line)
        theorem = self.scopes.proved
        if theorem and theorem.block:
            self._proofs.setdefault(theorem.block, []).append(line)

    def _close(self, chain: list[Premise]) -> None:
        """A chain also says how its two ends compare."""
        level = self.scopes.level
        taken = [it for it in chain if it in reversed(level.premises) or it in level.statements]
        if ends := ends_of(chain) if taken == chain else None:
            self._take_in(ends)
        for line in [*taken[:1], ends] if ends else taken:
            is_inner = ends is not None and line is not ends
            self.scopes.keep_beyond_proof(line, is_inner=is_inner)

    @property
    def _labels(self) -> list[str]:
        block = self.scopes.level.block
        return block.labels if block else []

    @property
    def _theorem(self) -> Block | None:
        blocks = (level.block for level in self.scopes.levels if level.block)
        return next(
            (block.proves or block for block in blocks if block.genre in (Genre.THEOREM, Genre.PROOF)), None
        )

    @property
    def _within(self) -> str:
        return self._theorem.title if self._theorem else ""

    def _places(self, step: DisplayStep, steps: list[DisplayStep]) -> tuple[str | tuple[str, int, int], ...]:
        blocks = [level.block for level in self.scopes.levels if level.block]
        blocks += filter(None, [self._theorem])
        spans = [
            (b.at.file, b.at.line, self._events[min(b.end, len(self._events) - 1)].at.line) for b in blocks
        ]
        last = max(token.line for token in steps[-1].tokens)
        labels = (
            *(label for it in steps for label in it.labels),
            *(label for b in blocks for label in b.labels),
        )
        return tuple(dict.fromkeys((*labels, *spans, (step.sign.file, steps[0].tokens[0].line, last))))


def _goal_of(step: DisplayStep, roles: Roles) -> Phrase:
    goal = statement_of(step, roles)
    if not step.premises or step.is_deduced:
        return goal
    premise = conditions.conjunction([formula_of(tokens, roles) for tokens in step.premises], step.sign)
    goal = Phrase("logic", step.sign, "implies", (premise, goal))
    if step.converse:
        return conditions.conjunction([goal, goal.over(formula_of(step.converse, roles), premise)], step.sign)
    return goal


def _signs(tokens: list[Token]) -> Iterator[Token]:
    position = -1
    for side in split(tokens, *RELATIONS)[:-1]:
        position += len(side) + 1
        yield tokens[position]


def _reasoning_in(utterance: Utterance) -> Iterator[str]:
    """Its clauses, less those that say a display in words, or draw something from the last one."""
    text, clauses = utterance.text, clauses_of(utterance.text)
    for clause, after in zip(clauses, [*clauses[1:], None], strict=True):
        words = text[clause.start : clause.end]
        introduces = "@" in words or bool(after and after.link is Link.COLON and "@" in text[after.start :])
        follows = 0 <= text.rfind("@") < clause.start
        if not (introduces or follows) or _ARGUING.search(words):
            yield utterance.residue[clause.start : clause.end]


def _reasons_in(words: str) -> list[str]:
    said = [found[0] for found in CONTENT.finditer(words) if not _PLAIN_REASONS.fullmatch(found[0])]
    return said + _MAY_DEFINE.findall(words)
