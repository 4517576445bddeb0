"""Where the reader stands: the sentence at hand, and the symbols that the text has brought in so far."""

from __future__ import annotations

from collections.abc import Iterable

from proofs_check.manuscript.context.formulas import InlineReader
from proofs_check.manuscript.context.premises import Head, Premise, Standing
from proofs_check.manuscript.context.scopes import Scopes
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.mentions import subject_of
from proofs_check.manuscript.discourse.sayings import Saying, Utterance
from proofs_check.manuscript.source.outline import Sentence
from proofs_check.manuscript.tokens import Token


class HeardPassage:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.reader = scopes, InlineReader({}, ())
        self.utterance = Utterance(Sentence(Token(" ")))
        #: No sentence of its block follows this one.
        self.is_closing = False
        #: Every name that has stood in a formula, and every one that has been mentioned at all.
        self.seen: set[str] = set()
        self.mentioned: set[str] = set()
        #: The names in the prose of theorems, as in "the divergence $\kappa$ equals".
        self.stated: set[str] = set()
        #: For each part of this sentence, the names of its subject that have not been mentioned before.
        self.fresh: dict[int, frozenset[str]] = {}

    def turn_to(self, utterance: Utterance) -> None:
        self.utterance, self.fresh = utterance, {}
        for k, position in utterance.places.items():
            names = self.reader.names(subject_of(utterance.inline(k)))
            self.fresh[position] = names - self.mentioned - self.seen
            self.mentioned |= names
        if self.in_theorem:
            self.stated.update(*(self.reader.names(utterance.inline(k)) for k in utterance.places))

    @property
    def text(self) -> str:
        return self.utterance.text

    @property
    def genre(self) -> Genre | None:
        return self.scopes.level.genre

    @property
    def in_theorem(self) -> bool:
        return self.genre is Genre.THEOREM

    @property
    def argues(self) -> bool:
        return self.in_theorem or self.scopes.in_proof

    @property
    def newcomers(self) -> frozenset[str]:
        """The names that this sentence is the first to mention."""
        return frozenset[str]().union(*self.fresh.values())

    def span(self, saying: Saying) -> tuple[str, int, int]:
        return self.text, saying.position, self.utterance.end_of(saying.position)

    def before(self, saying: Saying) -> str:
        return self.text[: saying.position]

    def after(self, saying: Saying) -> str:
        return self.text[self.utterance.end_of(saying.position) :]

    def about(self, names: Iterable[str]) -> list[Premise]:
        return [it for name in names for it in self.scopes.about(name)]

    def is_defined(self, head: Head) -> bool:
        return any(other.head == head for other in self.scopes.about(head.name))

    def has_a_meaning(self, name: str) -> bool:
        """Whether it is defined or singled out, so that an equation for it is a claim and no choice."""
        return any(
            it.head.name == name or any(k.kind == "notion" or k.text == "forall" for k in it.formula.walk())
            for it in self.scopes.about(name)
            if it.formula and it.standing is Standing.GIVEN
        )
