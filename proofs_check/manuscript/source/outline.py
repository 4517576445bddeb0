"""A manuscript as a list of what matters: displays, annotations, and the edges of their scopes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import zip_longest

from proofs_check.manuscript.formula.vocabulary import RELATIONS, ROW, SYNONYMS
from proofs_check.manuscript.source.marks import CLOSE, DISPLAYS, ENTER, HEADINGS, INPUT, LEAVE, LOST, OPEN
from proofs_check.manuscript.tokens import ANNOTATION, FAULT, PARAGRAPH, Stream, Token, plain, spelled

_EDGE = re.compile(r"\\(begin|end)\{(.*?)\*?\}")
_ABBREVIATIONS = ("i.e", "e.g", "s.t", "w.p", "w.r.t", "cf", "eq", "resp", "i.i.d")
#: How many formulas a sentence keeps from before its latest display.
MAX_CARRIED = 10
#: Stands for an inline formula in a sentence.
INLINE = "$"


@dataclass
class Sentence:
    words: str = ""
    formulas: list[list[Token]] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Its words, with each formula spelled in its place."""
        pieces = zip_longest(self.words.split(INLINE), map(spelled, self.formulas), fillvalue="")
        return " ".join("".join(piece for pair in pieces for piece in pair).split())


@dataclass
class Display:
    at: Token
    tokens: list[Token]
    #: Whether each row has a number, and so a label, of its own.
    numbered_rows: bool
    #: The two parts of the sentence in which it stands.
    before: Sentence
    after: Sentence

    @property
    def doubt(self) -> str:
        """Why it is not certain that it is printed so, or ""."""
        printed = (token for token in self.tokens if token.text[0] not in (" ", ANNOTATION))
        return next((token.doubt for token in (self.at, *printed) if token.doubt), "")


@dataclass(frozen=True)
class Marker:
    """`kind` is document, section, enter, leave, open, close, input, label, annotation, inline, lost
    or sentence.

    Only a sentence that may name the base of logarithms is marked.
    """

    kind: str
    at: Token
    text: str = ""
    tokens: tuple[Token, ...] = ()


Event = Display | Marker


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
        self.sentence = Sentence()
        self.latest: Display | None = None
        while self.stream:
            token, sentence = self.stream.pop(), self.sentence
            self.read(token)
            if self.sentence is not sentence and re.search(r"\b(bases?|binary)\b", sentence.words):
                self.events.append(Marker("sentence", token, sentence.text))

    def read(self, token: Token) -> None:
        text = token.text
        if text[0] not in "\\$%\0":
            self.prose(text)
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
            self.events.append(Marker("inline", token, self.sentence.words[-40:], tuple(formula)))
            self.sentence.formulas.append(formula)
            self.prose(INLINE)
        elif text[0] == ANNOTATION:
            self.events.append(_annotation(token))
        elif text.startswith(LOST):
            self.events.append(Marker("lost", token, text.lstrip(FAULT)))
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
            self.sentence = Sentence()
        elif text == r"\begin{document}":
            self.events.append(Marker("document", token))
        elif text.startswith((ENTER, LEAVE)):
            self.events.append(Marker("leave" if text == LEAVE else "enter", token, text.removeprefix(ENTER)))
            self.sentence = Sentence()
        elif text in (OPEN, CLOSE, INPUT):
            self.events.append(Marker(text[1:].strip(), token))
        elif text in (PARAGRAPH, r"\item") and not self.sentence.words.rstrip().endswith((":", ",")):
            self.sentence = Sentence()

    def prose(self, text: str) -> None:
        words = self.sentence.words
        spaced = not self.stream or self.stream.rest[-1].text in (" ", PARAGRAPH)
        if text in ".?!" and spaced and not words.lower().endswith(_ABBREVIATIONS):
            self.sentence = Sentence()
        elif text not in "{}" and len(words) < 1_000:
            self.sentence.words += " " if text == "~" else text

    def whole(self, part: Sentence) -> Sentence:
        """With what came before the latest display, if this is still the same sentence."""
        between = part.words.strip(" ,")
        if not self.latest or self.latest.after is not part or between[:1].isupper():
            return part
        earlier = self.latest.before
        words = earlier.words if between in ("and", "as well as", "and also") else part.words
        return Sentence(words, [*earlier.formulas[-MAX_CARRIED:], *part.formulas])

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
        before, self.sentence = self.sentence, Sentence()
        rows = bool(re.search("align|gather|eqnarray", plain(opening) if "empheq" in closer else closer))
        above = next((e for e in reversed(self.events) if isinstance(e, Display) or e.kind != "input"), None)
        if (
            isinstance(above, Display)
            and above.after is before
            and not before.words.strip()
            and _continues(body)
        ):
            above.numbered_rows = above.numbered_rows or all(token.text != ROW for token in above.tokens)
            above.tokens += [opener.saying(ROW), *body]
            above.after = self.sentence
        else:
            self.latest = Display(opener, body, rows, self.whole(before), self.sentence)
            self.events.append(self.latest)
        if re.search(r"\.\s*(\\label\{[^}]*\}|\\nonumber|\\notag|[\s}])*$", spelled(body[-60:])):
            self.sentence = Sentence()


def _continues(body: list[Token]) -> bool:
    """Whether the display starts with a sign, and so is a further row of the one before it."""
    first = next((token.text for token in body if token.text not in (" ", "&", r"\quad", r"\qquad")), "")
    return SYNONYMS.get(first, first) in (*RELATIONS, "+", r"\cdot", r"\times")


def _annotation(token: Token) -> Marker:
    return Marker("annotation", token, token.text[1:])
