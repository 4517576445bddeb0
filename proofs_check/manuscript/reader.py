"""A manuscript as an audit: one claim for each step."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import Claim, Source
from proofs_check.manuscript.annotations import (
    Assumption,
    Declaration,
    Doubt,
    Fact,
    Let,
    doubt_of,
    facts_of,
    keyword_of,
    reconciled,
)
from proofs_check.manuscript.citations import Draft, cite
from proofs_check.manuscript.context import Reading, StepContext
from proofs_check.manuscript.conventions import Conventions
from proofs_check.manuscript.document import Document
from proofs_check.manuscript.doubts import MAX_PROVISOS, doubts_around
from proofs_check.manuscript.formula.usage import Usage
from proofs_check.manuscript.prose import denies, role_of
from proofs_check.manuscript.source.outline import Display, Marker
from proofs_check.manuscript.steps import DisplayStep, StepIds
from proofs_check.manuscript.survey import Survey
from proofs_check.manuscript.tokens import ANNOTATION, Token, Unread, shallow, spelled
from proofs_check.terms.build import TRUE, constant_value
from proofs_check.terms.tree import Term, subterms


def read_manuscript(path: str | os.PathLike[str]) -> Audit:
    """One claim for each relation in each display of a LaTeX project, read or not."""
    document = Document(path)
    return Audit(cite(_Drafter(document).drafts), title=document.project.main.name)


@dataclass(eq=False)
class _Frame:
    """The preamble, a section, or a theorem or proof."""

    environment: str = ""
    facts: list[Fact] = field(default_factory=list)
    #: How many of the facts came before its latest display.
    settled: int = 0
    labels: list[str] = field(default_factory=list)
    #: The displays that seemed to define or constrain some names.
    tied: list[Doubt] = field(default_factory=list)
    #: It is an environment that may be a theorem, or only layout.
    is_box: bool = False


class _Drafter:
    def __init__(self, document: Document) -> None:
        self.document, self.survey = document, Survey(document.events)
        self.conventions = Conventions(document.events)
        self.drafts: list[Draft] = []
        self.frames = [_Frame()] if document.has_preamble else [_Frame(), _Frame()]
        self.section = ""
        self.using: list[tuple[str, Token]] = []
        self.trust = ""
        #: The annotations that gave those two, each with the frame in which it stands.
        self.waiting: list[tuple[Marker, _Frame]] = []
        #: What the prose makes of the current display's steps, by whether they are derived.
        self.prose_roles: dict[bool, str] = {}
        self._context: StepContext | None = None
        self._reported: set[Fact] = set()
        self._doubted: tuple[StepContext, int] | None = None
        self._doubts: list[Doubt] = []
        self._ids = StepIds()
        self._names_at: dict[str, set[str]] = {}
        for mark in document.everywhere:
            self.annotate(mark, self.frames[0])
        for event in document.events:
            if isinstance(event, Display):
                self.display(event)
            else:
                self.mark(event)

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
        self.frames[-1].tied += box.tied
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
                if fact not in self._reported and isinstance(fact, Assumption | Let):
                    self._reported.add(fact)
                    tokens = fact.tokens if isinstance(fact, Assumption) else fact.body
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
        tied: list[Doubt] = []
        self.prose_roles = {derived: role_of(display, derived=derived) for derived in (False, True)}
        for step in steps:
            while inside and inside[0].at.line <= step.sign.line:
                self.annotate(inside.pop(0), self.frames[-1])
            self.drafts.append(self.step(step, display, evidence, tied))
        self.frames[-1].tied += tied
        for frame in self.frames:
            frame.settled = len(frame.facts)
        self.using, self.trust, self.waiting = [], "", []
        for mark in inside:
            self.annotate(mark, self.frames[-1])

    def step(
        self,
        step: DisplayStep,
        display: Display,
        evidence: tuple[Usage, ...],
        tied: list[Doubt],
    ) -> Draft:
        context = self.context
        labels = [*step.chain_labels, *(label for frame in self.frames[-1:] for label in frame.labels)]
        claim = self.claim(step.sign, step.content, step.label)
        claim = replace(claim, written=step.written)
        related = set[str]().union(*(self._names_at.get(label, ()) for label, _ in self.using))
        try:
            reading = context.read(step, evidence, related)
        except Unread as error:
            return Draft(replace(claim, unread=str(error)), labels)
        for label in labels:
            self._names_at.setdefault(label, set()).update(reading.names)
        defines = step.sign.text in (":=", "=:") and not _restates(reading)
        role = "" if self.trust else self.role(step, reading)
        if defines or role:
            reason = (
                f"line {step.sign.line} may define or constrain its symbols (add `let`, `assume` or `using`)"
            )
            subject = _assigned(reading)
            names = {subject.name.rstrip("_")} if subject else reading.names
            is_plain = len(reading.formulas) == 1 and not (reading.caveats or denies(display))
            formula = reading.formulas[0] if is_plain else None
            tied.append(Doubt(reason, frozenset(names), frozenset(labels), formula))
        reading.caveats[:0] = filter(None, [role])
        self.weigh(step, display, reading, related)
        for doubt in context.doubts:
            reading.supposed += (
                f"{name} keeps its meaning" for name in sorted(doubt.redefined & reading.names)
            )
        reading.supposed += self.conventions.supposed(display, reading.statement)
        claim = replace(
            claim,
            statement=reading.statement,
            hypotheses=reading.hypotheses,
            scope=reading.scope,
            supposed=tuple(reading.supposed),
            caveats=tuple(dict.fromkeys(reading.caveats)),
            provisos=tuple(dict.fromkeys(reading.provisos)),
            uninterpreted=reading.uninterpreted,
            assumed=self.trust or "a definition" * defines,
        )
        return Draft(claim, labels, list(self.using))

    def role(self, step: DisplayStep, reading: Reading) -> str:
        """Why the step seems to be a definition or a condition, or ""."""
        if _restates(reading) or self.using:
            return ""
        if self.frames[-1].environment.lower().startswith(("def", "assum", "condition", "hypothes")):
            return f"it stands in a `{self.frames[-1].environment}` environment"
        if step.sign.text == r"\equiv":
            return r"`\equiv` may be a definition or a congruence"
        if step.first and _assigned(reading):
            return "it has the form of a definition or an update"
        return self.prose_roles[step.derived]

    def weigh(self, step: DisplayStep, display: Display, reading: Reading, related: set[str]) -> None:
        """Adds what the text may say of the step's symbols: as provisos if it can be, else as caveats."""
        if reading.supposed and not self.context.declared:
            return
        used = {label for label, _ in self.using}
        earlier = [d for frame in self.frames for d in frame.tied if not d.labels & used]
        nearby = self.sentence_doubts(step, display)
        bearing = [doubt for doubt in earlier if doubt.names & reading.names][-3:]
        bearing += (doubt for doubt in nearby if doubt.names & reading.names)
        worthwhile = bearing and not (reading.supposed or reading.caveats) and len(earlier) <= MAX_PROVISOS
        if worthwhile and (provisos := self.context.weigh(reading, earlier + nearby, related)):
            reading.provisos += provisos
        else:
            reading.caveats += (doubt.reason for doubt in bearing)
        if reading.statement.op == "eq" and any(map(_is_rounded, reading.statement.args)):
            reading.caveats.append("the decimal may be rounded")

    def sentence_doubts(self, step: DisplayStep, display: Display) -> list[Doubt]:
        """They are the same for each step of a display, until an annotation comes."""
        if self._doubted != (self.context, id(display)):
            self._doubted = self.context, id(display)
            self._doubts = doubts_around(display, step.remarks, self.context, cites=bool(self.using))
        return self._doubts


def _restates(reading: Reading) -> bool:
    """Whether the annotations already say it."""
    statement = reading.statement
    return statement in reading.hypotheses or (statement.op == "eq" and statement.args[0].op == "defined")


def _assigned(reading: Reading) -> Term | None:
    """The y, x or f of `y = ...`, `x_{t+1} = ...` or `f(x) = ...`, where nothing else says what it is."""
    if reading.statement.op != "eq":
        return None
    left, right = reading.statement.args
    head = left
    while head.op in ("index", "apply") and (head.op == "index" or all(a.op == "var" for a in head.args[1:])):
        head = head.args[0]
    if head.op != "var" or any(h.op == "eq" and left in subterms(h) for h in reading.hypotheses):
        return None
    updated = right.op == "add" and right.args[0] is left
    is_new = head not in right.free if left.op == "apply" else left not in subterms(right)
    return head if updated or is_new else None


def _is_rounded(side: Term) -> bool:
    digits = side.args[0] if side.op == "neg" else side
    return constant_value(digits) is not None and len(digits.name.partition(".")[2]) > 1
