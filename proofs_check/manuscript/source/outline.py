"""A manuscript as a list of what matters: displays, annotations, and the edges of their scopes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import ClassVar

from proofs_check.manuscript.formula.vocabulary import RELATIONS, ROW, SYNONYMS
from proofs_check.manuscript.source.marks import CLOSE, DISPLAYS, ENTER, HEADINGS, INPUT, LEAVE, LOST, OPEN
from proofs_check.manuscript.tokens import ANNOTATION, FAULT, PARAGRAPH, Stream, Token, plain, spelled

_EDGE = re.compile(r"\\(begin|end)\{(.*?)\*?\}")
_ABBREVIATION = re.compile(r"(?i)\b(i\.e|e\.g|s\.t|w\.p|w\.r\.t|cf|eqn?s?|resp|i\.i\.d|w\.l\.o\.g|thm|al)$")
_REFERENCES = {r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref"}
_APART = re.compile(r"\\(begin|end)\{(?:\w*figure|\w*table|\w*quot\w+|abstract)\*?\}")
_PSEUDOCODE = re.compile(
    r"(?i)\\(?:(?P<branch>[eul]?if)|(?P<end>endif)|(?P<test>while|until|comment|tc[cp])|"
    r"[ul]?els(?:e|e?if)|statex?|for(?:all|each)?|end\w+|require|ensure|return|kw(?:in|out|data|result)|;)"
)
_TOMBSTONE = re.compile(r"\\(?:(?:black)?square|Box|qed(?:here|symbol)?|QED|v?rule)")
_SUBHEADINGS = {r"\subsection", r"\subsubsection", r"\paragraph"}
#: Past so many characters, a sentence is taken to have ended.
MAX_SENTENCE = 1_500
#: Stands in a sentence for a formula or a reference.
PART = "\ue000"


@dataclass(eq=False)
class Sentence:
    """It comes among the events where it begins, and so before its own displays."""

    kind: ClassVar = "sentence"
    text: ClassVar = ""
    at: Token
    words: str = ""
    #: One for each `PART` of its words.
    parts: list[Marker | Display] = field(default_factory=list)
    #: The title of the subsection or paragraph that it opens, after the command.
    heading: str = ""
    opens_item: bool = False
    #: It stands in a figure, a quotation, a branch of an algorithm or the like.
    is_apart: bool = False


@dataclass(eq=False)
class Display:
    at: Token
    tokens: list[Token]
    #: Whether each row has a number, and so a label, of its own.
    numbered_rows: bool

    @property
    def doubt(self) -> str:
        """Why it is not certain that it is printed so, or ""."""
        printed = (token for token in self.tokens if token.text[0] not in (" ", ANNOTATION))
        return next((token.doubt for token in (self.at, *printed) if token.doubt), "")


@dataclass(frozen=True)
class Marker:
    """`kind` is document, section, enter, leave, open, close, input, label, annotation, inline, reference,
    restated, qed or lost. The tokens of `enter` are its bracketed title.
    """

    kind: str
    at: Token
    text: str = ""
    tokens: tuple[Token, ...] = ()


Event = Display | Marker | Sentence


def outline(tokens: list[Token]) -> list[Event]:
    return _Outliner(tokens).events


def _closer(stream: Stream, token: Token) -> str:
    """What ends the display that `token` opens, if it opens one."""
    if token.text == "$":
        return "$" if stream and stream.rest[-1].text == "$" else ""
    edge = _EDGE.fullmatch(token.text) if token.text.startswith(r"\begin{") else None
    if edge and edge[2] in DISPLAYS:
        return token.text.replace("begin", "end", 1)
    return r"\]" if token.text == r"\[" else ""


class _Outliner:
    def __init__(self, tokens: list[Token]) -> None:
        self.stream = Stream(tokens)
        self.events: list[Event] = []
        self.sentence: Sentence | None = None
        self.heading, self.opens_item, self.apart = "", False, 0
        #: How deep in an algorithm this is, and in its branches; and whether a test or a comment has begun.
        self.algorithms, self.branches, self.in_test = 0, 0, False
        #: The commands that print a `restatable` theorem again.
        self.restatable: set[str] = set()
        while self.stream:
            self.read(self.stream.pop())

    def read(self, token: Token) -> None:
        text = token.text
        if text[0] not in "\\$%\0":
            self.prose(token)
        elif text == "\\ ":
            self.prose(token.saying(" "))
        elif closer := _closer(self.stream, token):
            self.display(token, closer)
        elif text in ("$", r"\("):
            formula = self.stream.until("$" if text == "$" else r"\)", limit=600) or []
            if any(part.text == PARAGRAPH or part.text in (r"\[", r"\]") for part in formula) or any(
                part.text.startswith(r"\begin") and _closer(self.stream, part) for part in formula
            ):
                # A stray `$` must not swallow the displays up to the next one.
                self.stream.push([*formula, token])
                return
            self.events += (_annotation(part) for part in formula if part.text[0] == ANNOTATION)
            inline = Marker(
                "inline", token, self.sentence.words[-40:] if self.sentence else "", tuple(formula)
            )
            self.include(inline)
            self.events.append(inline)
            self.events += [Marker("qed", token)] * _ends_a_proof(formula)
            if formula and formula[-1].text == ".":
                self.sentence = None
        elif text in _REFERENCES:
            self.stream.accept("*")
            self.include(Marker("reference", token, plain(self.stream.argument())))
        elif text == r"\hyperref":
            self.stream.optional()
        elif text.startswith(r"\cite"):
            while self.stream.optional() is not None:
                pass
            self.stream.argument()
            self.prose(token.saying(" citation "))
        elif text in self.restatable:
            self.stream.accept("*")
            self.events.append(Marker("restated", token, text))
        elif text[0] == ANNOTATION:
            self.events.append(_annotation(token))
        elif text.startswith(LOST):
            self.events.append(Marker("lost", token, text.lstrip(FAULT)))
        elif _TOMBSTONE.fullmatch(text):
            self.events.append(Marker("qed", token))
        elif text == r"\label":
            self.events.append(Marker("label", token, plain(self.stream.argument())))
        elif text in HEADINGS:
            self.stream.accept("*")
            self.stream.optional()
            written = self.stream.argument()
            title = [part for part in written if part.text[0] != ANNOTATION and part.text != INPUT]
            self.events.append(Marker("section", token, " ".join(spelled(title).split())))
            self.events += (_annotation(part) for part in written if part.text[0] == ANNOTATION)
            self.stream.push(
                title[next((k for k, t in enumerate(title) if t.text == r"\label"), len(title)) :]
            )
            self.sentence = None
        elif edge := _APART.fullmatch(text):
            self.sentence, self.apart = None, max(self.apart + (1 if edge[1] == "begin" else -1), 0)
        elif self.algorithms and (command := _PSEUDOCODE.fullmatch(text)):
            self.sentence, self.in_test = None, bool(command["test"])
            self.branches = max(self.branches + bool(command["branch"]) - bool(command["end"]), 0)
        elif text in _SUBHEADINGS:
            self.stream.accept("*")
            self.stream.optional()
            title = self.stream.argument()
            self.sentence, self.heading = None, f"{text} {plain(title)}"
            # A title may hold a case's hypothesis, so it is a sentence of its own.
            self.stream.push([*title, token.saying("."), token.saying(" ")])
        elif text == r"\begin{document}":
            self.sentence = None
            self.events.append(Marker("document", token))
        elif text.startswith((ENTER, LEAVE)):
            self.sentence = None
            self.algorithms = max(self.algorithms + (-1 if text == LEAVE else "algorithm" in text), 0)
            self.branches, self.in_test = self.branches * bool(self.algorithms), False
            if text == LEAVE:
                self.events.append(Marker("leave", token))
            else:
                self.enter(token)
        elif text in (OPEN, CLOSE, INPUT):
            self.events.append(Marker(text[1:].strip(), token))
        elif text in (PARAGRAPH, r"\item"):
            goes_on = self.sentence and self.sentence.words.rstrip().endswith((":", ","))
            self.sentence = self.sentence if goes_on else None
            self.opens_item |= text == r"\item"
            if self.sentence:
                self.sentence.opens_item, self.opens_item = self.sentence.opens_item or self.opens_item, False

    def enter(self, token: Token) -> None:
        name, ahead = token.text.removeprefix(ENTER), Stream(self.stream.rest[:-200:-1])
        title = _title(ahead)
        # A bracket that holds more than a name may be the start of the text.
        if any(
            part.text[0] == ANNOTATION or part.text == r"\label" or _closer(ahead, part) for part in title
        ):
            title = []
        elif title:
            _title(self.stream)
        command = ""
        if name.lower() == "restatable":
            name, command = plain(self.stream.argument()), "\\" + plain(self.stream.argument())
            self.restatable.add(command)
        self.events.append(Marker("enter", token, name, tuple(title)))
        self.events += [Marker("label", token, command)] * bool(command)

    def begun(self, at: Token) -> Sentence:
        if self.sentence is None or len(self.sentence.words) > MAX_SENTENCE:
            self.sentence = Sentence(
                at,
                heading=self.heading,
                opens_item=self.opens_item,
                is_apart=bool(self.apart or self.branches or self.in_test),
            )
            self.heading, self.opens_item = "", False
            self.events.append(self.sentence)
        return self.sentence

    def include(self, part: Marker | Display) -> None:
        sentence = self.begun(part.at)
        sentence.words += PART
        sentence.parts.append(part)

    def prose(self, token: Token) -> None:
        text, words = token.text, self.sentence.words if self.sentence else ""
        spaced = not self.stream or self.stream.rest[-1].text in (" ", PARAGRAPH, "}", LEAVE)
        if text in ".?!" and spaced and not _ABBREVIATION.search(words[-9:]):
            self.sentence = None
        elif text not in "{}" and (words or text.strip()):
            parts = self.sentence.parts if self.sentence else []
            if words.rstrip().endswith(PART) and isinstance(parts[-1], Display) and text[0].isupper():
                self.sentence = None
            self.begun(token).words += " " if text == "~" else text.replace(PART, "")

    def display(self, opener: Token, closer: str) -> None:
        stream = self.stream
        if closer == "$":
            stream.pop()
        elif "empheq" in closer:
            stream.optional()
        opening = stream.argument() if re.search("alignat|IEEE|empheq|numcases", closer) else []
        body: list[Token] = []
        while stream:
            token = stream.pop()
            if token.text.replace("*", "") == closer.replace("*", "") and (
                closer != "$" or _closer(stream, token)
            ):
                if closer == "$":
                    stream.pop()
                break
            if (
                not stream
                or token.text in HEADINGS
                or _closer(stream, token)
                or (closer == "$" and token.text == PARAGRAPH)
            ):
                body.append(token)
                end = next((k for k, part in enumerate(body) if part.text == PARAGRAPH), len(body) - 1)
                stream.push(body[end:])
                body[end:] = [opener.fault("this display is never closed")]
                break
            body.append(token)
        if "numcases" in closer:
            body = [*opening, opener.saying(r"\begin{cases}"), *body, opener.saying(r"\end{cases}")]
        rows = bool(re.search("align|gather|eqnarray", plain(opening) if "empheq" in closer else closer))
        above = next(
            (e for e in reversed(self.events) if not isinstance(e, Marker) or e.kind != "input"), None
        )
        is_adjacent = self.sentence is not None and self.sentence.words.rstrip().endswith(PART)
        if isinstance(above, Display) and is_adjacent and _continues(body):
            above.numbered_rows = above.numbered_rows or all(token.text != ROW for token in above.tokens)
            above.tokens += [opener.saying(ROW), *body]
        else:
            display = Display(opener, body, rows)
            self.include(display)
            self.events.append(display)
        self.events += [Marker("qed", opener)] * _ends_a_proof(body)
        if re.search(r"\.\s*(\\label\{[^}]*\}|\\nonumber|\\notag|\\qedhere|[\s}])*$", spelled(body[-60:])):
            self.sentence = None


def _ends_a_proof(formula: list[Token]) -> bool:
    signs = [it.text for it in formula[-12:] if it.text.strip("{}$. ")]
    return bool(signs and _TOMBSTONE.fullmatch(signs[-1]))


def _continues(body: list[Token]) -> bool:
    """Whether the display starts with a sign, and so is a further row of the one before it."""
    first = next((token.text for token in body if token.text not in (" ", "&", r"\quad", r"\qquad")), "")
    return SYNONYMS.get(first, first) in (*RELATIONS, "+", r"\cdot", r"\times")


def _title(stream: Stream) -> list[Token]:
    """TeX has read it before a macro in it became `\\hyperref[...]`."""
    title = stream.optional() or []
    while [it.text for it in title].count(r"\hyperref") > [it.text for it in title].count("]"):
        if (rest := stream.until("]", limit=200)) is None:
            break
        title += (title[-1].saying("]"), *rest)
    return title


def _annotation(token: Token) -> Marker:
    return Marker("annotation", token, token.text[1:])
