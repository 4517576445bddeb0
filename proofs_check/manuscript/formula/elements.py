"""Letters that only name the elements of a set, as the x of `\\sum_x p(x) f(x)` does.

No formula computes with such a letter, so that the elements of a finite set may as well be 1 to n.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from proofs_check.manuscript.formula.names import UNSTATED
from proofs_check.manuscript.formula.shapes import SCALAR, ShapeOptions, slot
from proofs_check.manuscript.formula.sizes import Ties, tied_indices
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import Noun

_TOTALS, _EXTREMA = ("sum", "prod"), ("max", "min")


@dataclass
class Elements:
    """What the formulas have of one set: all that fills the same places of symbols, or is compared."""

    #: Each sum, product or extremum over it, with the key of its variable.
    binders: list[tuple[Phrase, str]] = field(default_factory=list)
    #: Those that no sum or extremum binds.
    uses: list[Phrase] = field(default_factory=list)
    #: What they are said to be in.
    sets: set[str] = field(default_factory=set)
    #: A formula depends on how they are numbered.
    is_computed: bool = False
    #: A place of theirs is also filled by a free symbol that is computed with, and may not be one of them.
    has_stranger: bool = False


class ElementSets:
    def __init__(self, shapes: ShapeOptions) -> None:
        self._shapes, self._ties = shapes, Ties()
        self._sets = defaultdict[Hashable, Elements](Elements)
        places = [it for node in shapes.nodes for it in self._places(node)]
        named = {id(operand) for _, operand in places}
        values = {it.text for it in shapes.nodes if it.kind == "ref" and id(it) not in named}
        strangers = {id(it) for place, it in places if it.text in values and self._is_stranger(place, it)}
        for place, operand in (it for it in places if it[1].kind == "ref" and id(it[1]) not in strangers):
            self._ties.tie(place, operand.text)
        for place, operand in places:
            own = self.of(place)
            if id(operand) in strangers:
                own.has_stranger = True
            elif operand.kind != "ref" or operand.text in values or shapes.of(operand) != SCALAR:
                own.is_computed = True
            elif not any(it.kind == "ref" and shapes.symbols[it.text].bound for it in operand.walk()):
                own.uses.append(operand)
        for node in shapes.nodes:
            if node.kind == "binder" and node.text in (*_TOTALS, *_EXTREMA):
                for x in node.children[0].children:
                    self.of(x.text).binders.append((node, x.text))
            elif node[:3:2] == ("member", "") and len(node.children) == 2:
                self.of(node.children[0].text).sets.add(outline_of(node.children[1]))
        #: The keys that have been made integers.
        self.numbered = {key for it in self._sets.values() for key in self._number(it)}

    @cached_property
    def _letters(self) -> Ties:
        return tied_indices(self._shapes)

    def of(self, place: Hashable) -> Elements:
        """By the key of a symbol or of a slot."""
        return self._sets[self._ties.root(place)]

    def is_idle(self, member: Phrase) -> bool:
        """Whether `x \\in X` says only that x is an element at all, since X is the whole set."""
        element, within = member.children[0], member.children[-1]
        if within.kind != "ref" or not self._shapes.is_called(within.text, Noun.DOMAIN):
            return False
        own, symbols = self.of(element.text), self._shapes.symbols
        # Sums that share a letter end at one number, which cannot be the size of two sets.
        letters = {self._letters.root(symbols[key].name) for _, key in own.binders}
        sets = {
            name
            for it in self._sets.values()
            if any(self._letters.root(symbols[key].name) in letters for _, key in it.binders)
            for name in it.sets
        }
        is_whole = len(sets) == 1 and not (
            own.has_stranger or self._shapes.is_called(within.text, Noun.SUBSET)
        )
        return is_whole and any(key in self.numbered for _, key in own.binders)

    def call_of(self, function: Phrase, count: int) -> Phrase | None:
        """A use of that symbol with so many elements as its arguments."""
        symbols = self._shapes.symbols
        if function.kind != "ref" or symbols[function.text].arguments:
            return None
        name, indices = symbols[function.text].name, symbols[function.text].indices
        for node in (it for it in self._shapes.nodes if it.kind == "ref" and self._shapes.of(it) == SCALAR):
            own = symbols[node.text]
            if own.is_undeclared and (own.name, own.indices, own.arguments) == (name, indices, count):
                slots = (self.of(slot(node.text, indices + k)) for k in range(count))
                return None if any(it.is_computed for it in slots) else node
        return None

    def _is_stranger(self, place: Hashable, operand: Phrase) -> bool:
        is_free = operand.kind == "ref" and not self._shapes.symbols[operand.text].bound
        return is_free and isinstance(place, str)

    def _places(self, node: Phrase) -> Iterator[tuple[Hashable, Phrase]]:
        """Its operands that need be no numbers, each with its place. That of a slot is a string."""
        if node.kind == "variables":
            yield from ((it.text, it) for it in node.children)
        elif node.kind == "ref" and not ((own := self._shapes.symbols[node.text]).known or own.body):
            yield from ((slot(node.text, k), it) for k, it in enumerate(node.children))
        elif node[:3:2] == ("opaque", "value_of"):
            yield from ((slot(node.text, k), it) for k, it in enumerate(node.children) if k)
        elif node.kind == "relation" and node.text in ("eq", "ne"):
            yield from ((id(node), it) for it in node.children)
        elif node[:3:2] == ("member", "") and len(node.children) == 2:
            yield (outline_of(node.children[1]),), node.children[0]
        elif node.kind == "binder" and node.text in _EXTREMA:
            yield from ((it.text, it) for it in self._counted(node))

    def _counted(self, extremum: Phrase) -> list[Phrase]:
        """The a of `\\max_{1 \\le a \\le K}`, beside `\\sum_{a=1}^K`."""
        links = [it for it in extremum.children[1].walk() if it.kind == "relation"]
        if [it.text for it in links] != ["le", "le"]:
            return []
        (low, x), (again, high) = (it.children for it in links)
        ranges = (it.children for it in self._shapes.nodes if it.kind == "range")
        is_summed = any([*map(outline_of, it)] == [outline_of(low), outline_of(high)] for it in ranges)
        return [x, again] if is_summed and x.kind == "ref" and x.text == again.text else []

    def _number(self, own: Elements) -> list[str]:
        """`\\max_x f(x)` is over the integers of `\\sum_{k=1}^n f(k)` only if it has that letter too."""
        symbols = self._shapes.symbols
        totals = [(it.children[1].kind, symbols[key]) for it, key in own.binders if it.text in _TOTALS]
        is_unranged = any(kind != "range" for kind, _ in totals)
        letters = {it.name for _, it in totals}
        bound = [key for _, key in own.binders if is_unranged or symbols[key].name in letters]
        bound = [key for key in bound if not symbols[key].integer]
        if own.is_computed or not bound or any(symbols[it.text].known for it in own.uses):
            return []
        for key in (*bound, *(it.text for it in own.uses)):
            symbols[key].integer = True
        for binder, key in own.binders:
            if key in bound and binder.children[1].kind == "all":
                symbols[key].stops_at = UNSTATED
        return bound
