"""What bears on one step: the premises in force, and the earlier lines, each with what it was said under."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

from proofs_check.claims.claim import UsedPremise
from proofs_check.manuscript.context.carrying import EarlierLine, Vantage, bounds_only
from proofs_check.manuscript.context.givens import givens_of, in_force, with_domains
from proofs_check.manuscript.context.lines import LineFinder
from proofs_check.manuscript.context.premises import (
    ANY_SYMBOL,
    ANYTHING,
    UNBOUNDED,
    Moment,
    Premise,
    PremiseIndex,
    Standing,
    bounded_symbols,
    closed,
    names_in,
)
from proofs_check.manuscript.discourse.conventions import Notation
from proofs_check.manuscript.discourse.sayings import COUNTERS
from proofs_check.manuscript.formula.conditions import conjunction
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import Noun, Usage


@dataclass(eq=False)
class StepSetting:
    """Nothing is worked out before it is asked for, and by then the whole text has been read."""

    goal: Phrase
    moment: Moment
    index: PremiseIndex
    evidence: tuple[Usage, ...]
    #: Of its section, and of the document.
    notation: tuple[Notation, Notation]
    chain: object = None
    #: The labels that its sentence, its display and its annotations name.
    cites: tuple[str, ...] = ()
    #: Why it may not be meant for all values. It is then neither a defect nor a lead.
    hedges: tuple[str, ...] = ()
    #: Its hedge says only where it holds, or why an equation is stated. A slip in it is a lead all the same.
    is_affirmed: bool = False
    #: What it is said to follow by, in words that were not understood.
    reasons: tuple[str, ...] = ()
    #: The annotations alone make another formula of it than the text does.
    is_reread: bool = False
    #: Of a theorem's claim: the lines of its proofs.
    proof: list[Premise] = field(default_factory=list)
    #: The lines that hold on the event on which it is claimed, and on that event only.
    on_its_event: list[Premise] = field(default_factory=list)
    sentence_began: int = 0
    #: The ids of the lines that were found to be wrong.
    struck: frozenset[str] = frozenset()
    #: Its extrema are read `within_ranges`.
    is_narrowed: bool = False

    def without(self, steps: Iterable[str]) -> StepSetting:
        return replace(self, struck=frozenset(steps))

    @cached_property
    def givens(self) -> list[Premise]:
        names = names_in(self.goal)
        in_words = (it for it in in_force(self.index, self.moment, ANYTHING) if not it.names)
        givens = with_domains(givens_of(self.index, self.moment, names), self.goal, self.chain)
        return [
            *(_within_domain(it, self.goal) for it in givens),
            *(replace(it, names=names) for it in in_words),
        ]

    @cached_property
    def ranges(self) -> dict[str, list[Phrase]]:
        """For the x of a bare `\\max_x`, the bounds that the text has given to an x."""
        formulas = (self.goal, *(it.formula for it in self.givens if it.formula and it.head))
        letters = {name for root in formulas for it in root.walk() for name in _unranged(it)}
        found: dict[str, list[Phrase]] = {}
        for name in sorted(letters - COUNTERS):
            for it in in_force(self.index, self.moment, name):
                if it.formula and bounds_only(it) and not (it.general or it.is_foreign_to(self.moment)):
                    is_plain = all(part.kind not in ("space", "notion") for part in it.formula.walk())
                    if is_plain and name in bounded_symbols(it.formula):
                        found.setdefault(name, []).append(it.formula)
        return found

    def called(self, noun: Noun) -> set[str]:
        return {name for usage in self.evidence for name, it in usage.nouns if it is noun}

    def within_ranges(self, node: Phrase) -> Phrase:
        node = node.over(*map(self.within_ranges, node.children))
        if bounds := [it for name in _unranged(node) for it in self.ranges.get(name, ())]:
            where = Phrase("where", node.at, "", (conjunction(bounds, node.at),))
            return node.over(node.children[0], where, node.children[2])
        return node

    @cached_property
    def descriptions(self) -> list[Premise]:
        """The first place where words that were not understood may bound its symbols."""
        # Where annotations bound a symbol, they say what its name implies.
        bounded = {name for premise in self.givens if premise.is_annotation for name in premise.names}
        own, declared = names_in(self.goal), self.moment.annotated.declared
        names = sorted(own.union(*(it.names for it in self.givens if it.formula)) - bounded)
        is_free = any(name not in self.moment.annotated.vocabulary.lets for name in own - bounded)
        wanted = (*names, ANYTHING, *[ANY_SYMBOL] * bool(own), *[UNBOUNDED] * is_free)
        said = (it for name in wanted for it in self.index.descriptions(name, self.moment.times))
        defined = {premise.head.name for premise in self.givens}
        with_strangers = (
            premise
            for premise in self.givens
            for node in (premise.formula.walk() if premise.formula and not premise.is_annotation else ())
            if node.kind == "call" and not names_in(node.over(node.children[0])) <= {*declared, *defined}
        )
        return list(islice(chain(said, with_strangers), 1))

    @cached_property
    def masked(self) -> list[Premise]:
        """What the annotations assume, and the text sets aside for this step."""
        return [it for it in self.givens if it.standing is Standing.POSSIBLE and it.is_annotation]

    @cached_property
    def cited(self) -> set[Premise]:
        return {premise for label in self.cites for premise in self.index.by_label.get(label, ())}

    @cached_property
    def lines(self) -> list[EarlierLine]:
        here = Vantage(self.goal, self.moment, self.index, self.givens, {*self.cited, *self.proof})
        finder = LineFinder(here, self.chain, self.cited, self.proof, self.struck)
        return [*finder.on_one_event(self.on_its_event, self.sentence_began), *finder.lines()]

    @cached_property
    def given(self) -> tuple[UsedPremise, ...]:
        """What the text gives this step, for the gate and for `init`."""
        read = (it for it in self.givens if it.standing is Standing.GIVEN and not it.is_annotation)
        return tuple(sorted({use_of(premise) for premise in read}))

    @property
    def gist(self) -> str:
        def placed(premise: Premise) -> tuple[object, ...]:
            return (
                premise.at.file,
                f"line {premise.at.line}",
                premise.at.line > self.goal.at.line,
                premise.text,
            )

        def spelled(premise: Premise) -> tuple[object, ...]:
            return (
                premise.standing.name,
                premise.formula and outline_of(closed(premise)),
                sorted(premise.names),
                placed(premise),
                premise in self.cited,
                self.index.hearsay.of(premise.names, premise.at, premise.block),
            )

        lines = [
            (
                spelled(it.premise),
                it.premise.step,
                [*map(outline_of, (it.formula, *it.general, *it.conditions))],
                [*map(spelled, it.definitions)],
            )
            for it in self.lines
        ]
        natural = self.notation[1].natural if self.notation[1].base or self.notation[0].bits_line else ()
        names = names_in(self.goal).union(*(it.names for it in self.givens))
        names = names.union(*(it.premise.names for it in self.lines))
        content = (
            outline_of(self.goal),
            [*map(spelled, self.givens)],
            lines,
            [*map(placed, self.descriptions)],
            self.index.hearsay.of(names_in(self.goal), self.goal.at, None),
            [
                (x, it.at.line, *it[1:])
                for x, it in self.index.hearsay.draws_at(max(self.moment.times)).items()
            ],
            self.index.hearsay.origins_at(max(self.moment.times), names),
            [outline_of(it) for bounds in self.ranges.values() for it in bounds],
            sorted(self.moment.arbitrary & names),
            self.hedges,
            self.reasons,
            [notation.gist for notation in self.notation],
            [(file, f"line {line}", column) for file, line, column in sorted(natural)],
            [usage.usual_shapes(names) for usage in self.evidence],
            self.is_reread,
        )
        return repr(content)


def use_of(premise: Premise) -> UsedPremise:
    return UsedPremise(premise.at.file, premise.at.line, premise.text)


def _within_domain(given: Premise, goal: Phrase) -> Premise:
    """A function's letters are supposed to lie where it is defined. A number or a `-x` must be shown to."""
    calls = (it for it in goal.walk() if given.ranges and it.kind == "call")
    arguments = (x for it in calls if name_of(it.children[0]) == given.head.name for x in it.children[1:])
    bounds = (it for root in given.ranges for it in root.walk() if it.text in ("le", "ge"))
    ends = {outline_of(side) for it in bounds for side in it.children}
    if any((it.kind == "neg" or not names_in(it)) and outline_of(it) not in ends for it in arguments):
        return replace(given, conditions=(*given.conditions, *given.ranges), ranges=())
    return given


def _unranged(node: Phrase) -> list[str]:
    is_extremum = node.kind == "binder" and node.text in ("max", "min", "sup", "inf")
    return (
        [*map(name_of, node.children[0].children)] if is_extremum and node.children[1].kind == "all" else []
    )
