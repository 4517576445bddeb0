"""The theorems, assumptions, definitions and proofs of a manuscript, each proof tied to what it proves."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from proofs_check.manuscript.source.outline import Display, Event, Marker, Sentence
from proofs_check.manuscript.tokens import Token, plain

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
        if proof.proves:
            proof.proves.proved_at = proof.end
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
