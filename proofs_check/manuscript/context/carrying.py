"""An earlier line is known as: for all its free letters, what it was said under implies it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from proofs_check.manuscript.context.givens import givens_of, in_force, with_domains
from proofs_check.manuscript.context.premises import (
    ANYTHING,
    Head,
    Moment,
    Premise,
    PremiseIndex,
    Standing,
    bounded_symbols,
    closed,
    free_letters,
    head_of,
    names_bound_in,
    names_in,
    only_types,
    subscript_letters,
    with_letter,
)
from proofs_check.manuscript.context.scopes import VARIABLES
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of

_ONE_POINT = re.compile(r"optim|m..imi[sz]er|fixed|root|solution|stationary|equilibri|output|return")


class EarlierLine(NamedTuple):
    """An earlier claim as it may be used here."""

    premise: Premise
    formula: Phrase
    general: tuple[Phrase, ...]
    #: What it was said under, and is not known here or is about the `general` symbols.
    conditions: tuple[Phrase, ...]
    #: The definitions that it was said under, and that have ended since.
    definitions: tuple[Premise, ...]


@dataclass(frozen=True)
class Vantage:
    """The step to which lines are carried."""

    goal: Phrase
    moment: Moment
    index: PremiseIndex
    givens: list[Premise]
    #: What it cites, and the lines of its own proof.
    named: set[Premise]


def carried(line: Premise, here: Vantage) -> EarlierLine | None:
    """None if its symbols mean something else here, or if it has a hypothesis that was not read."""
    assert line.moment is not None
    then, now = line.moment.annotated.vocabulary, here.moment.annotated.vocabulary
    for key in (spelling for name in line.names for spelling in (name, name + "_")):
        if then.lets.get(key) != now.lets.get(key) or then.variables.get(key) is not now.variables.get(key):
            return None
    passage = _Passage(line, here)
    return passage.line_here() if line in here.named or not passage.is_guarded else None


class _Passage:
    """From the place of a line to that of a step."""

    def __init__(self, line: Premise, here: Vantage) -> None:
        assert line.moment is not None and line.formula is not None
        self.line, self.formula, self.then, self.here = line, line.formula, line.moment, here
        self.index = index = here.index
        spoken, self.under = _said_under(index, line)
        said = (*givens_of(index, here.moment, spoken), *in_force(index, here.moment, ANYTHING))
        #: What is in force here of the line's symbols. A definition that only it needs is put into it.
        self.now = [it for it in said if it.standing is not Standing.POSSIBLE and not it.is_inherited]
        needed = (it for it in here.givens if not (it.is_inherited and it.letters & {*self.then.quantified}))
        self.known = {it.key for it in (*self.now, *needed) if it.standing is not Standing.POSSIBLE}
        self.ended = [it for it in self.under if it.key not in self.known and not it.is_foreign_to(self.then)]

    @property
    def is_guarded(self) -> bool:
        hypotheses = in_force(self.index, self.then, ANYTHING)
        return any(it.block and not it.formula and it.key not in self.known for it in hypotheses) or any(
            it.standing is Standing.UNREAD and it.names & self.line.names for it in self.ended
        )

    def line_here(self) -> EarlierLine:
        definitions, points = self._definitions(), _points(self.line, self.under)
        kinds = set[str]().union(*(it.of_a_kind for it in self.under))
        general = {name: x for name, x in (self._general() | points).items() if name not in kinds}
        are_moved = any(it.letters & general.keys() - {it.head.name} for it in definitions)
        # Otherwise they are put in outside the quantifier, and so hold their letters to one value.
        plain, apart = (definitions, []) if are_moved and self._can_put_in(definitions) else ([], definitions)
        held = set[str]().union(*(it.letters for it in apart), (it.head.name for it in plain))
        general = {name: x for name, x in general.items() if name not in held}
        elsewhere = general.keys() - points.keys()
        guards = [
            it
            for it in self.under
            if it.formula and it not in definitions
            if it in self.ended or it.letters & (general.keys() if it.block is self.line.block else elsewhere)
        ]
        written = (self.formula, *map(closed, guards), *self._ranges(general.keys()))
        formula, *conditions = (_with_values(it, plain) for it in written)
        return EarlierLine(self.line, formula, tuple(general.values()), tuple(conditions), tuple(apart))

    def _can_put_in(self, definitions: list[Premise]) -> bool:
        """Whether their symbols only stand by themselves, and no binder would capture a letter."""
        names = {it.head.name for it in definitions}
        if not all(it.head.is_plain and not it.general for it in definitions):
            return False
        formulas = [self.formula, *(closed(it) for it in self.under if it.formula)]
        mentioning = [it for it in formulas if names & names_in(it)]
        nodes = [node for it in mentioning for node in it.walk()]
        uses = [it.children[0] for it in nodes if it.kind == "call"]
        uses += (it for it in nodes if it.kind == "symbol" and it.children)
        letters = set[str]().union(*(it.names for it in definitions))
        is_captured = any(letters & names_bound_in(it) for it in mentioning)
        return not (is_captured or any(names & names_in(it) for it in uses))

    def _definitions(self) -> list[Premise]:
        """Those that have ended, of symbols that have no other meaning here."""
        taken = names_in(self.here.goal).union(*(it.names for it in self.now))
        taken -= {it.head.name for it in self.here.givens if it.is_inherited}
        return [
            it
            for it in self.ended
            if it.head and it.formula and not it.is_case
            if it.head.name not in taken | names_in(it.formula.children[1])
        ]

    def _general(self) -> dict[str, Phrase]:
        """The letters that may be given other values."""
        formulas = [self.formula, *(it.formula for it in self.ended if it.formula and not it.general)]
        letters = {name: x for formula in formulas for name, x in free_letters(formula).items()}
        held = {"e", "pi"}.union(*(it.names for it in self.under if it.standing is Standing.UNREAD))
        held.update(it.head.name for it in self.under if it.head.name in it.letters | it.bound)
        for name in self.line.names:
            # What may be its definition may tie it to other letters.
            values = (it for it in in_force(self.index, self.then, name) if it.head == Head(name))
            held.update(*(it.letters - {name} for it in values if it.standing is Standing.POSSIBLE))
        lasting = set[str]().union(
            *(it.letters for it in self.under if it.key in self.known and not bounds_only(it))
        )
        introduced = set[str]().union(*(it.names for it in self.ended if it.formula))
        # A later remark in words cannot narrow what was claimed.
        spoken_here = set[str]().union(*(it.letters for it in self.now if it.formula or it in self.under))
        running = INDICES | {"l", "ell"} | self.index.running - lasting
        running |= COUNTERS & {*self.then.quantified, *introduced}
        running |= {"s", "tau"} & names_bound_in(self.here.goal) - lasting - spoken_here
        counters = set() if self.then.is_inductive else subscript_letters(self.formula).keys() & running
        likely = {*self._arguments(), *self._unspoken(), *self._ranged()}
        arbitrary = {*self.then.quantified, *(it for it in likely if not self._is_described(it))}
        arbitrary |= (
            introduced - spoken_here if self.line.block not in (None, *self.here.moment.blocks) else set()
        )
        free = (counters | arbitrary - lasting) - held
        return {name: letter for name, letter in letters.items() if name in free}

    def _ranges(self, general: Set[str]) -> Iterable[Phrase]:
        """An index that nothing bounds there is taken to lie where the givens speak of it."""
        loose = general - {name for it in self.under if it.formula and not it.general for name in it.names}
        return {
            outline_of(it): it
            for premise in self.under
            for it in premise.conditions
            if bounded_symbols(it).keys() & loose & premise.bound and names_in(it) & premise.bound <= loose
        }.values()

    def _is_described(self, letter: str) -> bool:
        """Words such as "at the optimum" may make it one value."""
        said = (it for name in (letter, ANYTHING) for it in self.index.descriptions(name, self.then.times))
        return any(it.block is self.line.block and _ONE_POINT.search(it.text) for it in said)

    def _ranged(self) -> set[str]:
        """The x of a lemma "if $x > 0$ then $f(x) \\le x$", in which nothing else could depend on x."""
        own = (it.formula for it in self.ended if it.formula and it.block is self.line.block)
        ranged = {name for it in own if not head_of(it) for name in free_letters(it)}
        calls = [it for it in self.formula.walk() if it.kind == "call"]
        taken = {name_of(x) for it in calls for x in it.children[1:] if x.is_lone}
        defined = {it.head.name for it in self.under if it.head.is_call}
        is_explicit = self.line.is_stated and self.line.names - {"e", "pi"} <= ranged | defined
        return ranged & taken if is_explicit else set()

    def _unspoken(self) -> frozenset[str]:
        """The x of a lemma that only says `\\cosh x \\le e^{x^2/2}`, of which nothing else has spoken."""
        names, times = self.line.names - {"e", "pi"}, self.then.times
        is_stated = self.line.is_stated and self.formula.kind == "relation"
        if not (is_stated and names <= VARIABLES) or any(any(self.index.about(it, times)) for it in names):
            return frozenset()
        return names if all(names <= free_letters(it).keys() for it in self.formula.children) else frozenset()

    def _arguments(self) -> set[str]:
        """The a of `r(a) \\le a^2`, where r(a) is defined for every a, and no claim singles an a out."""
        defined = [it for it in self.under if it.head.is_call and not self.then.is_inductive]
        return {
            name
            for name in {name for it in defined for name in it.bound} & self.line.names
            if _works_out(self.line, name, defined)
            and all(
                it.chain is self.line.chain or _works_out(it, name, defined)
                for it in self.index.about(name, self.then.times, lines=True)
            )
        }


def _with_values(formula: Phrase, definitions: list[Premise]) -> Phrase:
    for it in definitions * len(definitions):
        assert it.formula is not None
        value = it.formula.children[1]
        formula = with_letter(formula, it.head.name, Phrase("group", value.at, "(", (value,)))
    return formula


def _works_out(line: Premise, letter: str, definitions: list[Premise]) -> bool:
    """Its chain starts from one of these functions at the letter, and has the letter on both sides."""
    first = line.chain[0].formula if isinstance(line.chain, list) and line.chain else line.formula
    if not (first and line.formula and first.kind == line.formula.kind == "relation"):
        return False
    heads = {it.head.name for it in definitions if letter in it.bound}
    calls = (it for it in first.children[0].walk() if it.kind == "call" and letter in free_letters(it))
    is_of_one = any(heads & names_in(it.over(it.children[0])) for it in calls)
    return is_of_one and all(letter in free_letters(it) for it in (*first.children, *line.formula.children))


@lru_cache(maxsize=1 << 8)
def _said_under(index: PremiseIndex, line: Premise) -> tuple[frozenset[str], list[Premise]]:
    """The names that bear on a line, and its premises."""
    assert line.moment is not None and line.formula is not None
    spoken = line.names.union(*(it.names for it in in_force(index, line.moment, ANYTHING)))
    given = with_domains(givens_of(index, line.moment, spoken), line.formula, line.chain)
    under = [it for it in given if it.standing is not Standing.POSSIBLE]
    # "For $k \\ge 1$" is no condition of a line without k.
    for name in INDICES - line.names:
        about = [it for it in under if name in it.free]
        if len(about) == 1 and about[0].names == {name} and bounds_only(about[0]):
            under.remove(about[0])
    return spoken, under


def _points(line: Premise, under: list[Premise]) -> dict[str, Phrase]:
    """The x and y of a theorem's "for all $x, y$" that functions take. Earlier prose is of other points."""
    assert line.moment is not None and line.formula is not None
    if not line.is_stated:
        return {}
    calls = (it for it in line.formula.walk() if it.kind == "call")
    taken = {name for call in calls for it in call.children[1:] if it.is_lone for name in free_letters(it)}
    letters = free_letters(line.formula)
    points = taken & letters.keys() & line.moment.universal
    own = [it for it in under if it.block is line.block]
    unread = {name for it in under if not it.formula for name in it.names}
    explained = {name for it in own if it.formula and not _is_type(it.formula) for name in it.names}
    # Another letter may be a function of them, by a formula or by words that were not read.
    tied = {name for it in under if it.formula and it not in own for name in free_letters(closed(it))}
    tied |= {name for it in own if not it.formula or it.head for name in it.names}
    is_safe = points.isdisjoint(tied) and unread.isdisjoint(letters.keys() - points - explained)
    return {name: letters[name] for name in sorted(points)} if is_safe else {}


def _is_type(formula: Phrase) -> bool:
    return only_types(formula) and all(it.kind != "notion" for it in formula.walk())


def bounds_only(premise: Premise) -> bool:
    return bool(premise.formula and not premise.head and bounded_symbols(premise.formula))
