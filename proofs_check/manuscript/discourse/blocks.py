"""The theorems, assumptions, definitions and proofs of a manuscript, each proof tied to what it proves."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from proofs_check.manuscript.discourse.grammar import GOES_ON
from proofs_check.manuscript.source.outline import Display, Event, Marker, Sentence
from proofs_check.manuscript.tokens import Token, plain

_PROOF_OF = re.compile(
    r"(?i)proof of (?:the )?(?P<kind>[a-z]*)[ ~]*"
    r"(?:(?:\\hyperref ?\[[^\]]*\] ?\{\w*[ ~]*)?\\(?:c|auto)?ref ?\{(?P<label>[^{},]*)\}\}?|"
    r"(?P<number>[1-9]\d?))[ .:]*(?:\([^()]*\)|\\label ?\{[^{}]*\})?"
)
_RUN_IN = re.compile(
    r"(?i)\W*(?:(?P<typed>proof(?: sketch)?(?:\W*$|:))|indeed\b|to (?:see|prove) (?:this|it)\b)"
)
#: A proof without an end mark says that it is over, or that it stands elsewhere.
_IS_OVER = re.compile(
    r"(?i)\b(?:(?:complet|conclud|finish|end)\w* the proof(?! of (?:the )?(?:claim|step|case|part|first))|"
    r"proof is (?:now )?complete|proves the (?:lemma|theorem|proposition|corollary)|q\.?e\.?d)\b"
)
_AS_CLAIMED = re.compile(
    r"(?i)\b(?:as (?:claimed|desired|required|stated)|we are done|(?:claim|result|lemma|theorem) follows|"
    r"(?:is|proves) the (?:claim|result))\W*$"
)
_ELSEWHERE = re.compile(r"(?i)\b(?:appendix|supplement\w*|omitted|deferred|well[ -]known|dropped)\b")
_MARKUP = re.compile(r"[{}]|\\(?:text(?:bf|it|sc|rm|sf|tt|up|normal)?|emph|em|bf|it|sc|\w+(?:series|shape))")


class Genre(Enum):
    """Each with the names of its environments. The first that fits is meant."""

    PROOF = r".*(proof|sketch|solution).*|pf"
    ASSUMPTION = r".*(assum|hypothes|condition|axiom).*|asm"
    DEFINITION = r"def.*|.*definition.*|notation"
    ALGORITHM = r".*algorithm.*|algo?|protocol|procedure"
    THEOREM = r".*(theorem|lemma|proposition|corollary|claim|thm).*|fact|lemm?|prop|coro?|result|obs\w*"
    #: A remark, an example or the like, from which nothing is carried on.
    ASIDE = r".*"


@dataclass(eq=False)
class Block:
    genre: Genre
    at: Token
    #: As a reader would call it: "Lemma 2 (Descent)". The number counts the blocks of this name.
    title: str
    labels: list[str] = field(default_factory=list)
    #: The labels that its caption names.
    references: list[str] = field(default_factory=list)
    #: Of a proof.
    proves: Block | None = None
    #: Where it begins and ends among the events.
    start: int = 0
    end: int = 0
    #: Of a theorem: where its last proof ends.
    proved_at: int = 0
    #: Of a theorem: those that its proofs cite.
    cites: set[Block] = field(default_factory=set)

    @cached_property
    def foundations(self) -> set[Block]:
        """Itself, and the theorems that it rests on by citations."""
        found, waiting = {self}, [self]
        while waiting:
            waiting += (fresh := waiting.pop().cites - found)
            found |= fresh
        return found


def blocks_of(events: Sequence[Event]) -> dict[int, Block]:
    """By the position of the event that opens each."""
    blocks: dict[int, Block] = {}
    counts, inside = Counter[str](), list[Block]()
    named: list[tuple[Block, list[str], Block | None]] = []
    latest, hinted = None, list[str]()
    for position, event in enumerate(events):
        if isinstance(event, Sentence):
            if not inside and re.search(r"(?i)\bpro(of|ve)\b", event.words):
                hinted = [p.text for p in event.parts if isinstance(p, Marker) and p.kind == "reference"]
        elif not isinstance(event, Marker):
            continue
        elif event.kind == "enter":
            block = blocks[position] = _opened(event, position, len(events), counts)
            if block.genre is Genre.PROOF:
                own = _references(event.tokens)
                named.append((block, own or hinted, latest if _may_prove(event, latest) else None))
            inside.append(block)
            hinted = []
        elif event.kind == "leave" and inside:
            block = inside.pop()
            block.end = position
            latest = block if block.genre is Genre.THEOREM else None if block.genre is Genre.PROOF else latest
        elif event.kind == "label" and inside:
            inside[-1].labels.append(event.text)
        elif event.kind == "restated":
            hinted = [event.text]
        elif event.kind == "section":
            latest, hinted = None, re.findall(r"(?i)^proof.*?ref ?\{([^{}]*)\}", event.text)
    theorems = {label: b for b in blocks.values() if b.genre is Genre.THEOREM for label in b.labels}
    for proof, labels, before in named:
        proof.proves = next((theorems[label] for label in labels if label in theorems), before)
    for start, end, theorem in list(_proof_sections(events, blocks, theorems)):
        if unmarked := _unmarked_proof(events, start, end, theorem, blocks):
            blocks[unmarked.start] = unmarked
            named.append((unmarked, [], None))
    for theorem in [it for it in blocks.values() if it.genre is Genre.THEOREM]:
        if not any(it.proves is theorem for it, _, _ in named) and (
            run_in := _run_in_proof(events, theorem, blocks)
        ):
            blocks[run_in.start] = run_in
            named.append((run_in, [], None))
    for proof, _, _ in named:
        if proof.proves:
            proof.proves.proved_at = max(proof.proves.proved_at, proof.end)
    for block in blocks.values():
        displays = (it for it in events[block.start : block.end] if isinstance(it, Display))
        if block.genre is Genre.THEOREM:
            written = "".join(token.text for display in displays for token in display.tokens)
            theorems |= dict.fromkeys(re.findall(r"\\label\s*\{([^{}]*)\}", written), block)
    for proof, _, _ in named:
        if proof.proves:
            cited = _cited(events[proof.start : proof.end])
            proof.proves.cites.update(theorems[label] for label in cited if label in theorems)
    return blocks


def _proof_sections(
    events: Sequence[Event], blocks: dict[int, Block], theorems: dict[str, Block]
) -> Iterator[tuple[int, int, Block]]:
    """From where to where a heading says that one theorem is proved, and which."""
    headings: list[tuple[int, int, str]] = []
    outside = 0
    for position, event in enumerate(events):
        if position in blocks:
            outside = max(outside, blocks[position].end)
        elif isinstance(event, Marker) and event.kind == "section":
            headings.append((position, 0, event.text))
        elif isinstance(event, Sentence) and event.heading and position >= outside:
            headings.append(
                (position, event.heading.startswith(r"\paragraph"), event.heading.partition(" ")[2])
            )
    stated = [it for it in blocks.values() if it.genre is Genre.THEOREM]
    for k, (start, depth, title) in enumerate(headings):
        if not (found := _PROOF_OF.fullmatch(title)):
            continue
        # A number must mean the same one whether or not the kinds of theorem share a counter.
        counted = stated[int(found["number"]) - 1 :][:1] if found["number"] else []
        alike = (
            it for it in counted if it.title.lower().split()[:2] == [found["kind"].lower(), found["number"]]
        )
        theorem = theorems.get(found["label"]) or next(alike, None)
        if theorem and theorem.end < start:
            yield start, next((at for at, its, _ in headings[k + 1 :] if its <= depth), len(events)), theorem


def _unmarked_proof(
    events: Sequence[Event], start: int, end: int, theorem: Block, blocks: dict[int, Block]
) -> Block | None:
    """The running text under such a heading, after the last lemma that is proved there."""
    inner = [blocks[k] for k in range(start, end) if k in blocks]
    parts = [it for it in inner if it.genre in (Genre.THEOREM, Genre.PROOF)]
    if parts and parts[0].genre is Genre.PROOF and not parts[0].proves:
        parts[0].proves = theorem
    if any(it.proves is theorem for it in parts) or (parts and parts[-1].genre is Genre.THEOREM):
        return None
    after = max([start, *(it.end for it in parts)])
    first = next((k for k in range(after + 1, end) if isinstance(events[k], Sentence) or k in blocks), end)
    if first == end or first in blocks or any(it.start < first < it.end for it in inner):
        return None
    return Block(Genre.PROOF, events[first].at, "Proof", proves=theorem, start=first, end=end)


def _run_in_proof(events: Sequence[Event], theorem: Block, blocks: dict[int, Block]) -> Block | None:
    """The text right after a theorem that opens with a typed "Proof.", or with "to see this"."""
    following = range(theorem.end + 1, min(theorem.end + 4, len(events)))
    start = next((k for k in following if isinstance(events[k], Sentence) or k in blocks), None)
    first = None if start is None or start in blocks else events[start]
    if start is None or not isinstance(first, Sentence) or not (cue := _RUN_IN.match(first.words)):
        return None
    end, has_display = start + 1, any(isinstance(it, Display) for it in first.parts)
    last, claimed = first, 0
    if not cue["typed"] and _ELSEWHERE.search(first.words):
        return None
    while end < len(events) and end not in blocks:
        if isinstance(event := events[end], Marker) and event.kind in ("section", "leave", "qed"):
            claimed *= event.kind != "qed"
            break
        if isinstance(event, Sentence):
            is_over = has_display and not cue["typed"] and not GOES_ON.match(event.words)
            is_over |= bool(
                _IS_OVER.search(last.words) or (not has_display and _ELSEWHERE.search(last.words))
            )
            if event.heading or is_over:
                break
            # Without an end mark further on, it may be over here.
            claimed = claimed or end * bool(_AS_CLAIMED.search(last.words))
            last = event
            has_display |= any(isinstance(it, Display) for it in event.parts)
        end += 1
    end = claimed if claimed and not _IS_OVER.search(last.words) else end
    return Block(Genre.PROOF, first.at, "Proof", proves=theorem, start=start, end=end)


def _may_prove(proof: Marker, theorem: Block | None) -> bool:
    """Whether its title leaves open that it is about the theorem before it."""
    named = re.search(
        r"(?i)\bof (?:the )?(?:main )?(the(?=orem)|lem|pro(?=pos)|cor|cla)", plain(proof.tokens)
    )
    is_other = bool(named and theorem and not theorem.title.lower().startswith((named[1].lower(), "thm")))
    return not is_other and not _references(proof.tokens)


def _cited(events: Sequence[Event]) -> Iterator[str]:
    for event in events:
        if isinstance(event, Display):
            yield from references_in(event.tokens)
        elif isinstance(event, Sentence):
            named = (it.text for it in event.parts if isinstance(it, Marker) and it.kind == "reference")
            yield from (label.strip() for labels in named for label in labels.split(","))


def _opened(mark: Marker, position: int, last: int, counts: Counter[str]) -> Block:
    name = mark.text.capitalize()
    genre = next(genre for genre in Genre if re.fullmatch(genre.value, name.lower()))
    counts[name] += 1
    printed = (it for it in mark.tokens if not _MARKUP.fullmatch(it.text))
    caption = " ".join(plain(printed).replace("~", " ").split()) if not _references(mark.tokens) else ""
    title = f"{name} {counts[name]}" + f" ({caption})" * bool(caption)
    return Block(genre, mark.at, title, references=references_in(mark.tokens), start=position, end=last)


def _references(tokens: Sequence[Token]) -> list[str]:
    written = "".join(token.text for token in tokens)
    return re.findall(r"ref\s*\{([^{}]*)\}", written)


def references_in(tokens: Sequence[Token]) -> list[str]:
    """The labels that a display names, in its tags and reasons."""
    return [label.strip() for labels in _references(tokens) for label in labels.split(",")]
