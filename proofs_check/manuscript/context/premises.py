"""All that the text has said so far, indexed by the symbols that it speaks of."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import product
from math import inf

from proofs_check.manuscript.annotated import StepContext
from proofs_check.manuscript.context.hearsay import Hearsay
from proofs_check.manuscript.discourse.blocks import Block, Genre
from proofs_check.manuscript.formula.names import as_derivative
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.tokens import Token

#: Hypotheses are indexed under this name too, since a claim may need one with which it shares no symbol.
ANYTHING = "*"
#: Words may speak of an unnamed symbol: nearby of any, further on of one that no annotation bounds.
ANY_SYMBOL, UNBOUNDED = "+", "?"
#: How many of the latest premises on one symbol are looked at.
_RECENT = 60
#: A clause such as "where x > 0" is read this many ticks, at most, after the claim that it bears on.
_HINDSIGHT = 40
_SLOPE = re.compile(r"^(?:grad|hess)_|(?:_prime)+$")


class Standing(Enum):
    GIVEN = auto()
    #: An earlier claim. It holds under what was given there.
    LINE = auto()
    #: The text may mean it. No proof may use it, and a witness must meet it.
    POSSIBLE = auto()
    #: The text says something of these symbols that was not understood.
    UNREAD = auto()


class Bearing(Enum):
    """Until when words that were not understood may bear on a step."""

    NEXT_SENTENCE = auto()
    BLOCK = auto()
    SECTION = auto()
    DOCUMENT = auto()


@dataclass(frozen=True)
class Head:
    """What an equation gives a value: `y`, `x_t`, `x_0` or `f(x)`. It is false if there is no such thing."""

    name: str = ""
    #: For each subscript: its text if it is a label or a number, else "*", or "*/" if it has a fraction.
    scripts: tuple[str, ...] = ()
    is_call: bool = False

    def __bool__(self) -> bool:
        return bool(self.name)

    @property
    def is_plain(self) -> bool:
        return bool(self.name) and not (self.scripts or self.is_call)

    @property
    def is_indexed(self) -> bool:
        return any("*" in it for it in self.scripts)

    def is_family(self, name: str) -> bool:
        """It has this name, and its first subscript is an index."""
        return self.name == name and bool(self.scripts) and self.scripts[0].startswith("*")


@dataclass(eq=False)
class Premise:
    standing: Standing
    at: Token
    text: str
    names: frozenset[str]
    formula: Phrase | None = None
    #: It holds for all values of these that meet the `conditions`.
    general: tuple[Phrase, ...] = ()
    conditions: tuple[Phrase, ...] = ()
    #: Of a definition: the parameters that stand for any function, as the f of `R(f) = f(0)^2` does.
    functions: frozenset[str] = frozenset()
    #: Of a definition: the conditions outside which the text gives its symbol no meaning.
    domain: list[Premise] = field(default_factory=list)
    #: Bounds on its parameters, which become conditions if the text goes on to another case.
    ranges: tuple[Phrase, ...] = ()
    #: It is in force between these ticks, unless one of its `masks` is.
    born: float = 0
    dies: float = inf
    masks: list[Premise] = field(default_factory=list)
    #: While one of these is in force, its symbol may have another meaning, and it is only possible.
    shadows: list[Premise] = field(default_factory=list)
    #: The symbols that it brings in afresh.
    renews: frozenset[str] = frozenset()
    #: The text says "if" or "suppose" of it.
    is_hypothesis: bool = False
    #: Its words can only define: they pick out no point, and give no other case.
    is_introduced: bool = False
    head: Head = field(default_factory=Head)
    #: It gives a range to all values of a symbol, so that earlier bounds on that symbol are set aside.
    is_universal: bool = False
    #: A supposition in a proof, which ends when the next case begins.
    is_case: bool = False
    is_annotation: bool = False
    #: The text states it as a fact, and it is not checked.
    is_asserted: bool = False
    in_words: bool = False
    #: Words such as "nonnegative" bound each value of a function.
    is_of_values: bool = False
    #: The text has turned to the values that a bound on its symbol left out.
    is_opposite: bool = False
    #: A theorem calls these a root, a probability or the like, so they stand for no other value.
    of_a_kind: frozenset[str] = frozenset()
    #: Besides its subjects, the symbols that put it in doubt if they are brought in afresh.
    ties: frozenset[str] = frozenset()
    section: int = 0
    #: From the prose of a section that only other sections may not share.
    is_local: bool = False
    #: It defines a name that the text had not used, and so holds beyond its section or theorem.
    is_coined: bool = False
    #: An earlier theorem was the first to name its symbol. It holds until that is brought in anew.
    is_inherited: bool = False
    #: After this section, another chapter, method or definition has taken its place.
    last_section: float = inf
    #: It defines a symbol anew.
    is_successor: bool = False
    block: Block | None = None
    labels: list[str] = field(default_factory=list)
    #: Of a line: the id of its claim, its chain, and what was in force there.
    step: str = ""
    chain: object = None
    moment: Moment | None = None

    @property
    def is_stated(self) -> bool:
        return self.block is not None and self.block.genre is Genre.THEOREM

    def is_in_force(self, times: tuple[float, ...]) -> bool:
        return any(self.born <= time < self.dies for time in times)

    def is_foreign_to(self, moment: Moment) -> bool:
        """Another section said it for its own purposes."""
        is_named = self.block in moment.assumptions or (self.head and moment.labels.intersection(self.labels))
        is_apart = (self.is_local and not self.is_coined) or self.is_outlived_at(moment)
        return is_apart and not is_named and self.section not in moment.sections

    def is_outlived_at(self, moment: Moment) -> bool:
        return self.last_section < min(moment.sections)

    def is_interposed_at(self, moment: Moment) -> bool:
        """It stands after a theorem, and before the section that proves it."""
        return any(stated < self.born for stated in moment.times[1:]) and self.section != moment.sections[0]

    @cached_property
    def bound(self) -> frozenset[str]:
        """The names of the `general` symbols. Ask only once its sentence has been read."""
        return frozenset(name for letter in self.general for name in free_letters(letter))

    @cached_property
    def free(self) -> frozenset[str]:
        return self.names - self.bound

    @cached_property
    def letters(self) -> frozenset[str]:
        """The `free` names, less each x that it has only as `x_t` or `x_0`, which are other symbols."""
        uses = [
            it
            for root in (self.formula, *self.conditions)
            if root
            for it in root.walk()
            if it.kind == "symbol"
        ]
        plain = (it for it in uses if not it.children or any(k.text in ("i", "j") for k in it.walk()))
        return self.free - ({*map(name_of, uses)} - {*map(name_of, plain)})

    @cached_property
    def key(self) -> tuple[str, int, str]:
        """The same for its copy in a proof."""
        return self.at.file, self.at.line, self.text


@dataclass(frozen=True, eq=False)
class Moment:
    """A place in the text. A proof stands at its own place and at its theorem's, so it has two times."""

    times: tuple[float, ...]
    sections: tuple[int, ...]
    blocks: tuple[Block, ...]
    annotated: StepContext
    #: The symbols that its sentence, or its theorem, names after "for all".
    quantified: Mapping[str, Phrase]
    #: The assumptions that its theorem names. If there are any, no other is made.
    assumptions: frozenset[Block]
    #: The text of the premises that annotations strike out.
    struck: frozenset[str]
    is_inductive: bool = False
    #: The author's labels that its sentence and its display name.
    labels: frozenset[str] = frozenset()
    #: Of the `quantified` symbols, those that its sentence takes at all values.
    universal: frozenset[str] = frozenset()
    #: The symbols that its section has called arbitrary.
    arbitrary: frozenset[str] = frozenset()


class PremiseIndex:
    def __init__(self) -> None:
        self.clock = 0
        self._by_name: dict[str, list[tuple[int, Premise]]] = defaultdict(list)
        #: For a symbol, the places at which words that were not understood may bound it.
        self._described: dict[tuple[str, Bearing], list[Premise]] = defaultdict(list)
        self.by_label: dict[str, list[Premise]] = defaultdict(list)
        #: For a symbol of the setting, the lines of proofs that work it out or bound it.
        self.findings: dict[str, list[Premise]] = defaultdict(list)
        #: The statements of theorems that speak of no symbol but their own.
        self.lemmas: list[Premise] = []
        #: The text of each, without blanks.
        self.texts: set[str] = set()
        self.hearsay = Hearsay()
        #: The sections with which chapters begin.
        self.chapters = [0]
        #: Further letters that the text sums over, and never uses for a size.
        self.running: frozenset[str] = frozenset()
        #: The letters over which the text sums.
        self.summed: frozenset[str] = frozenset()

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def add(self, premise: Premise) -> Premise:
        self.texts.add("".join(premise.text.split()))
        names = [premise.head.name] if premise.is_inherited else premise.names
        for name in (*names, *[ANYTHING] * premise.is_hypothesis):
            self._by_name[name].append((self.clock, premise))
        for label in premise.labels:
            self.by_label[label].append(premise)
        return premise

    def is_of_another_chapter(self, premise: Premise, moment: Moment) -> bool:
        own, *here = (bisect_right(self.chapters, it) for it in (premise.section, *moment.sections))
        return own not in here

    def is_new(self, symbol: Phrase, since: float) -> bool:
        """Whether no formula had it before that tick. A word in its subscript makes a name of its own."""
        said = (it.formula for tick, it in self._by_name.get(name_of(symbol), ()) if tick < since)
        if symbol.children and all(it.kind == "label" for it in symbol.children):
            return not any(outline_of(symbol) in outline_of(it) for it in said if it)
        return not any(said)

    def describe(self, premise: Premise, name: str, bearing: Bearing) -> None:
        """One that an earlier one covers is not kept, so that a long text costs no more than a short one."""
        kept = self._described[name, bearing]
        if bearing is Bearing.NEXT_SENTENCE or not kept or kept[-1].dies < inf:
            kept.append(premise)

    def descriptions(self, name: str, times: tuple[float, ...]) -> Iterator[Premise]:
        for bearing, time in product(Bearing, times):
            kept = self._described.get((name, bearing), [])
            end = bisect_right(kept, time, key=lambda premise: premise.born)
            yield from (it for it in kept[max(end - 8, 0) : end + 8] if it.is_in_force((time,)))

    def about(self, name: str, times: tuple[float, ...], *, lines: bool = False) -> Iterator[Premise]:
        """Those in force, the latest first."""
        entries = self._by_name.get(name, [])
        for time in times:
            end, found = bisect_right(entries, time + _HINDSIGHT, key=lambda entry: entry[0]), 0
            # What has expired can be most of a long paper, and its setting stands at the very start.
            for position in (
                *range(end - 1, max(end - 5 * _RECENT, 0) - 1, -1),
                *range(min(_RECENT, end - 5 * _RECENT)),
            ):
                premise = entries[position][1]
                if premise.born <= time < premise.dies and (premise.standing is Standing.LINE) == lines:
                    yield premise
                    found += 1
                    if found == _RECENT:
                        break


def names_in(formula: Phrase) -> frozenset[str]:
    """Without subscripts. What is said of a gradient or a derivative is said of its function."""
    parts = list(formula.walk())
    named = {name_of(part) for part in parts if part.kind == "symbol"}
    called = {name_of(part.children[0]) for part in parts if part.kind == "call"}
    if any(part.kind == "binder" for part in parts):
        named -= names_bound_in(formula) - free_letters(formula).keys()
    named |= {it["f"] for it in map(as_derivative, named) if it}
    return frozenset(_SLOPE.sub("", name) if name in called else name for name in named)


def names_bound_in(formula: Phrase) -> set[str]:
    return {name_of(x) for part in formula.walk() if part.kind == "binder" for x in part.children[0].children}


def free_letters(node: Phrase, *, in_subscripts: bool = True) -> dict[str, Phrase]:
    """The symbols that have no subscript and are neither called nor bound."""
    if node.kind == "symbol" and not (node.children and in_subscripts):
        return {} if node.children else {name_of(node): node}
    found: dict[str, Phrase] = {}
    scripts = node.children[0].children if node.kind == "call" and in_subscripts else ()
    for child in (*scripts, *node.children[node.kind in ("call", "binder") :]):
        found |= free_letters(child, in_subscripts=in_subscripts)
    bound = {name_of(x) for x in node.children[0].children} if node.kind == "binder" else ()
    return {name: letter for name, letter in found.items() if name not in bound}


def subscript_letters(formula: Phrase) -> dict[str, Phrase]:
    """The free letters that stand in some subscript."""
    scripts = (script for part in formula.walk() if part.kind == "symbol" for script in part.children)
    inside = {name for script in scripts for name in free_letters(script)}
    return {name: letter for name, letter in free_letters(formula).items() if name in inside}


def head_of(formula: Phrase) -> Head:
    """Of `y = ...`, `x_{t+1} = ...` or `f(x) = ...`."""
    if (formula.kind, formula.text) != ("relation", "eq"):
        return Head()
    left = formula.children[0]
    symbol, *arguments = left.children if left.kind == "call" else (left,)
    if symbol.kind != "symbol" or not all(x.is_lone for x in arguments):
        return Head()
    if name_of(symbol) in ("e", "pi") and not (symbol.children or arguments):
        return Head()
    if (arguments and _SLOPE.search(name_of(symbol))) or re.match(r"partial_\w+_wrt_", name_of(symbol)):
        return Head()
    return Head(name_of(symbol), tuple(map(_form_of, symbol.children)), bool(arguments))


def _form_of(script: Phrase) -> str:
    """`x_{t+1/2}` is defined beside `x_{t+1}`, and not in its place."""
    if script.kind in ("label", "number"):
        return script.text
    return "*/" if any(it.kind == "div" for it in script.walk()) else "*"


def bounded_symbols(formula: Phrase) -> dict[str, Phrase]:
    """The x of `x > 0`, `0 < x \\le 1/L`, `x \\in \\mathbb{R}^d` or `x = 1, \\dots, n`."""
    if formula.kind == "logic":
        parts = [bounded_symbols(part) for part in formula.children]
        merged = {name: letter for part in parts for name, letter in part.items()}
        shared = [name for name in merged if all(name in free_letters(p) for p in formula.children)]
        return {name: merged[name] for name in (shared[:1] if len(parts) > 1 and shared else merged)}
    sides = formula.children[: 2 if formula.kind == "relation" else 1]
    subject = next((side for side in sides if side.is_lone), None)
    is_first = subject is not None and (subject is sides[0] or not free_letters(sides[0]))
    return {name_of(subject): subject} if subject and is_first and formula.kind != "binder" else {}


def with_letter(node: Phrase, name: str, value: Phrase) -> Phrase:
    if node.is_lone:
        return value if name_of(node) == name else node
    if node.kind == "binder" and name not in free_letters(node):
        return node
    return node.over(*(with_letter(child, name, value) for child in node.children))


def only_types(formula: Phrase) -> bool:
    if formula.kind == "logic":
        return all(map(only_types, formula.children))
    return formula.kind in ("space", "whole", "notion")


def closed(premise: Premise) -> Phrase:
    assert premise.formula is not None
    return for_all(premise.formula, premise.general, premise.conditions)


def for_all(formula: Phrase, general: tuple[Phrase, ...], conditions: tuple[Phrase, ...]) -> Phrase:
    at = formula.at
    where = Phrase("logic", at, "and", conditions)
    if not general:
        return Phrase("logic", at, "implies", (where, formula)) if conditions else formula
    variables = Phrase("variables", at, "", general)
    return Phrase("binder", at, "forall", (variables, Phrase("where", at, "", (where,)), formula))
