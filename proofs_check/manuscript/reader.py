"""A manuscript as an audit: one claim for each step."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from functools import partial

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.manuscript.annotated import StepContext, StepReading
from proofs_check.manuscript.annotations import (
    AssumedFormula,
    Declaration,
    Doubt,
    Fact,
    Let,
    Strike,
    doubt_of,
    facts_of,
    keyword_of,
    reconciled,
)
from proofs_check.manuscript.citations import Draft, cite
from proofs_check.manuscript.context.narrative import STEP, Narrative
from proofs_check.manuscript.discourse.blocks import Block
from proofs_check.manuscript.discourse.conventions import roundings
from proofs_check.manuscript.discourse.sayings import Saying
from proofs_check.manuscript.document import Document
from proofs_check.manuscript.formula.nonsense import Senseless
from proofs_check.manuscript.formula.usage import Usage
from proofs_check.manuscript.source.outline import Display, Marker
from proofs_check.manuscript.source.project import SourceTree
from proofs_check.manuscript.steps import DisplayStep, StepIds
from proofs_check.manuscript.survey import Survey
from proofs_check.manuscript.tokens import ANNOTATION, Token, Unread, shallow, spelled
from proofs_check.terms.build import TRUE


def read_manuscript(
    path: str | os.PathLike[str] | SourceTree, *, folder: str | os.PathLike[str] | None = None
) -> Audit:
    """One claim for each relation in each display of a LaTeX project, read or not.

    Only files in `folder` are opened. It is that of the main file, unless one further up is named.
    """
    document = Document(path, folder=folder)
    return Audit(cite(_Drafter(document).drafts), title=document.project.main.name)


@dataclass(eq=False)
class _Frame:
    """The preamble, a section, or a theorem or proof."""

    environment: str = ""
    facts: list[Fact] = field(default_factory=list)
    #: How many of the facts came before its latest display.
    settled: int = 0
    labels: list[str] = field(default_factory=list)
    #: It is an environment that may be a theorem, or only layout.
    is_box: bool = False


class _Drafter:
    def __init__(self, document: Document) -> None:
        self.document, self.survey = document, Survey(document.events)
        self.narrative = Narrative(document.events, self.survey)
        self.drafts: list[Draft] = []
        self.frames = [_Frame()] if document.has_preamble else [_Frame(), _Frame()]
        self.section = ""
        self.using: list[tuple[str, Token]] = []
        self.trust = ""
        #: The annotations that gave those two, each with the frame in which it stands.
        self.waiting: list[tuple[Marker, _Frame]] = []
        self._context: StepContext | None = None
        self._reported: set[Fact] = set()
        self._ids = StepIds()
        self._names_at: dict[str, set[str]] = {}
        #: Each `strike`, with where it is written and the theorem in which it stands.
        self._strikes: list[tuple[Strike, Token, Block | None]] = []
        for mark in document.everywhere:
            self.annotate(mark, self.frames[0])
        for position, event in enumerate(document.events):
            if isinstance(event, Display):
                self.read_on(until=event)
                self.display(event)
                continue
            if event.kind in ("sentence", "enter", "leave", "section", "document"):
                self.read_on()
            if isinstance(event, Marker):
                self.mark(event)
            self.narrative.meet(event, position, self.context)
        self.read_on()
        self.narrative.finish()
        for strike, at, _ in self._strikes:
            if self.narrative.scopes.index.texts.isdisjoint(strike.spellings):
                self.unread(
                    at, f"%check: strike {strike.spellings[0]}", "no premise is spelled so; `init` shows them"
                )

    def read_on(self, until: Display | None = None) -> None:
        """Through the current sentence, making a claim of each relation that it asserts."""
        for saying, steps in self.narrative.inline_claims(until):
            evidence = self.narrative.evidence_for(steps)
            drafts = [self.step(step, evidence, inline=True) for step in steps]
            self.settle(saying, steps, drafts, evidence)

    def settle(
        self, saying: Saying, steps: list[DisplayStep], drafts: list[Draft], evidence: tuple[Usage, ...]
    ) -> None:
        theorem = self.narrative.scopes.proved
        inherited = (strike for strike, _, block in self._strikes if theorem and block is theorem.block)
        strikes = [fact for fact in (*self.facts, *inherited) if isinstance(fact, Strike)]
        struck = frozenset(text for strike in strikes for text in strike.spellings)
        self.narrative.place(saying, steps, drafts, evidence, struck)
        self.drafts += (
            draft for draft in drafts if saying.display or draft.claim.role != STEP or not draft.claim.unread
        )

    def mark(self, mark: Marker) -> None:
        if mark.kind == "annotation":
            self.annotate(mark, self.frames[-1])
        elif mark.kind == "lost":
            self.unread(mark.at, r"\input", mark.text)
        elif mark.kind == "label" and self.frames[-1].environment:
            self.frames[-1].labels.append(mark.text)
        elif mark.kind == "enter":
            self.frames.append(_Frame(mark.text))
        elif mark.kind == "leave" and self.frames[-1].environment:
            if self.frames.pop().facts:
                self._context = None
        elif mark.kind == "open":
            self.frames.append(
                _Frame(self.frames[-1].environment, labels=self.frames[-1].labels, is_box=True)
            )
        elif mark.kind == "close" and self.frames[-1].is_box:
            self.close_box(mark.at)
        elif mark.kind in ("section", "document"):
            may_go_on = mark.at.doubt and any(frame.facts for frame in self.frames[1:])
            doubts: list[Fact] = [Doubt(f"the section of line {mark.at.line} may not be printed")]
            self.frames[1:], self._context = [_Frame(facts=doubts if may_go_on else [])], None
            self.section = mark.text
        self.expire()

    def expire(self) -> None:
        """A `trust` or `using` whose scope has ended was not meant for the display that comes next."""
        waiting = self.waiting
        if any(frame not in self.frames and not frame.is_box for _, frame in waiting):
            self.using, self.trust, self.waiting = [], "", []
            for mark, frame in waiting:
                if frame in self.frames:
                    self.annotate(mark, frame)
                else:
                    self.unread(mark.at, f"%check: {mark.text}", "no display follows it in its scope")

    def close_box(self, at: Token) -> None:
        """Its annotations may or may not be meant to outlast it, so they give neither proofs nor defects."""
        box = self.frames.pop()
        if box.facts:
            reason = f"the annotations of an environment may be meant to hold after its end in line {at.line}"
            names = frozenset(f.name.rstrip("_") for f in box.facts if isinstance(f, Declaration | Let))
            self.frames[-1].facts.append(Doubt(reason, redefined=names))
            self._context = None

    def annotate(self, mark: Marker, frame: _Frame) -> None:
        try:
            keyword, rest = keyword_of(mark.text, mark.at)
            if keyword in ("trust", "using"):
                self.waiting.append((mark, frame))
            if keyword == "trust":
                self.trust = rest
            elif keyword == "using":
                self.using += ((label, mark.at) for label in self.survey.labels_in(rest))
            elif keyword == "strike":
                for part in filter(str.strip, re.split(r"(?<!\\);", rest)):
                    # As `init` shows it, which may be in words, or with the author's macros.
                    spellings = part, spelled(self.document.formula(part, mark.at))
                    frame.facts.append(strike := Strike(tuple("".join(it.split()) for it in spellings)))
                    self._strikes.append((strike, mark.at, self.narrative.scopes.level.block))
            else:
                with shallow(mark.at):
                    facts = facts_of(keyword, self.document.formula(rest, mark.at), mark.at)
                for fact in facts:
                    frame.facts += reconciled(fact, self.facts, frame.facts[frame.settled :])
                self._context = None
        except Unread as error:
            self.unread(mark.at, f"%check: {mark.text}", str(error))
            frame.facts.append(doubt_of(mark.text, self.facts))
            self._context = None

    @property
    def facts(self) -> list[Fact]:
        return [fact for frame in self.frames for fact in frame.facts]

    @property
    def context(self) -> StepContext:
        if not self._context:
            facts = self.facts
            self._context = StepContext(facts)
            self._context.doubts += (fact for fact in facts if isinstance(fact, Doubt))
            for fact, error in self._context.faults.items():
                if fact not in self._reported and isinstance(fact, AssumedFormula | Let):
                    self._reported.add(fact)
                    tokens = fact.tokens if isinstance(fact, AssumedFormula) else fact.body
                    at = tokens[0] if tokens else fact.head.at if isinstance(fact, Let) else Token(" ")
                    self.unread(at, f"%check: {spelled(tokens)}", str(error))
        return self._context

    def claim(self, at: Token, content: str, label: str = "") -> Claim:
        id, source = self._ids.next(content, label), Source(at.file, at.line)
        return Claim(id=id, statement=TRUE, fixed=True, source=source, section=self.section, label=label)

    def unread(self, at: Token, written: str, reason: str) -> None:
        self.drafts.append(Draft(replace(self.claim(at, written), written=written, unread=reason)))

    def display(self, display: Display) -> None:
        inside = [Marker("annotation", t, t.text[1:]) for t in display.tokens if t.text[0] == ANNOTATION]
        steps, evidence = self.survey.steps[id(display)], self.survey.evidence[id(display)]
        drafts = []
        for step in steps:
            while inside and inside[0].at.line <= step.sign.line:
                self.annotate(inside.pop(0), self.frames[-1])
            drafts.append(self.step(step, evidence))
        self.settle(self.narrative.saying_of(display), steps, drafts, evidence)
        for frame in self.frames:
            frame.settled = len(frame.facts)
        self.using, self.trust, self.waiting = [], "", []
        for mark in inside:
            self.annotate(mark, self.frames[-1])

    def step(self, step: DisplayStep, evidence: tuple[Usage, ...], *, inline: bool = False) -> Draft:
        """Its claim on the annotations alone."""
        context, using, trust = self.context, [] if inline else self.using, "" if inline else self.trust
        labels = [*step.chain_labels, *(label for frame in self.frames[-1:] for label in frame.labels)]
        claim = self.claim(step.sign, step.content + " $" * inline, step.label)
        claim = replace(claim, written=f"${step.written}$" if inline else step.written, role=STEP)
        claim = replace(claim, signs_of=partial(self.document.signs_of, at=step.sign))
        related = set[str]().union(*(self._names_at.get(label, ()) for label, _ in using))
        try:
            reading = context.read(step, evidence, related)
        except Unread as error:
            if isinstance(error, Senseless) and not (inline or trust):
                claim = replace(claim, slip=error.slip, suspicion=error.suspicion)
            return Draft(replace(claim, unread=str(error)), [] if inline else labels, annotated=context)
        for label in labels:
            self._names_at.setdefault(label, set()).update(reading.names)
        for doubt in context.doubts:
            reading.supposed += (
                f"{name} keeps its meaning" for name in sorted(doubt.redefined & reading.names)
            )
        reading.supposed += self.narrative.supposed(reading.statement)
        reading.caveats += roundings(reading.statement)
        claim = replace(
            claim,
            statement=reading.statement,
            hypotheses=reading.hypotheses,
            scope=reading.scope,
            supposed=tuple(reading.supposed),
            caveats=tuple(dict.fromkeys(reading.caveats)),
            provisos=tuple(dict.fromkeys(reading.provisos)),
            uninterpreted=reading.uninterpreted,
            assumed=trust,
        )
        return Draft(
            claim, [] if inline else labels, list(using), reading.narrowed or context, _restates(reading)
        )


def _restates(reading: StepReading) -> bool:
    """Whether the annotations already say it."""
    statement = reading.statement
    return statement in reading.hypotheses or (statement.op == "eq" and statement.args[0].op == "defined")
