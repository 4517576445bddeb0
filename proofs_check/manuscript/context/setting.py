"""What bears on one step: the premises in force, and the earlier lines, each with what it was said under."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

from proofs_check.claims.claim import UsedPremise
from proofs_check.manuscript.context.givens import givens_of, in_force, with_domains
from proofs_check.manuscript.context.premises import (
    ANY_SYMBOL,
    ANYTHING,
    UNBOUNDED,
    Moment,
    Premise,
    PremiseIndex,
    Standing,
    bounded_symbols,
    free_letters,
    names_bound_in,
    names_in,
    only_types,
    subscript_letters,
)
from proofs_check.manuscript.context.scopes import VARIABLES
from proofs_check.manuscript.discourse.blocks import Genre
from proofs_check.manuscript.discourse.conventions import Notation
from proofs_check.manuscript.discourse.sayings import COUNTERS, INDICES
from proofs_check.manuscript.formula.conditions import conjunction, relation
from proofs_check.manuscript.formula.symbols import name_of
from proofs_check.manuscript.formula.syntax import Phrase, outline_of
from proofs_check.manuscript.formula.usage import Usage

MAX_LINES = 14
#: So many earlier lines are considered, lest a step's cost grow with the text above it.
_MAX_TRIED = 2 * MAX_LINES
_ONE_POINT = re.compile(r"optim|m..imi[sz]er|fixed|root|solution|stationary|equilibri|output|return")


class EarlierLine(NamedTuple):
    """An earlier claim as it may be used here."""

    premise: Premise
    general: tuple[Phrase, ...]
    #: What it was said under, and is not known here or is about the `general` symbols.
    conditions: tuple[Phrase, ...]
    #: The definitions that it was said under, and that have ended since.
    definitions: tuple[Premise, ...]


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
        return [*givens, *(replace(it, names=names) for it in in_words)]

    @cached_property
    def ranges(self) -> dict[str, list[Phrase]]:
        """For the x of a bare `\\max_x`, the bounds that the text has given to an x."""
        formulas = (self.goal, *(it.formula for it in self.givens if it.formula and it.head))
        letters = {name for root in formulas for it in root.walk() for name in _unranged(it)}
        found: dict[str, list[Phrase]] = {}
        for name in sorted(letters - COUNTERS):
            for it in in_force(self.index, self.moment, name):
                if it.formula and _bounds_only(it) and not (it.general or it.is_foreign_to(self.moment)):
                    is_plain = all(
                        part.kind not in ("member", "space", "notion") for part in it.formula.walk()
                    )
                    if is_plain and name in bounded_symbols(it.formula):
                        found.setdefault(name, []).append(it.formula)
        return found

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
        names = names_in(self.goal).union(*(given.names for given in self.givens if given.head)) - COUNTERS
        own = names_in(self.goal) - COUNTERS
        near = {
            line: None
            for name in sorted(names)
            for line in self.index.about(name, self.moment.times, lines=True)
        }
        proved = [line for line in self.proof if line.names & names]
        ranked = sorted(near, key=lambda line: (not line.names & own, -line.born))
        cited = sorted(
            (line for line in self.cited if line.standing is Standing.LINE), key=lambda line: line.key
        )
        # The links of a display that was refused, or of a long proof, must not crowd out the theorems.
        stated = [line for line in ranked if line.block and line.block.genre is Genre.THEOREM]
        candidates = dict.fromkeys([*cited, *proved[::-1][:MAX_LINES], *stated[:4], *ranked[:6]])
        candidates |= dict.fromkeys([*self._findings(own), *self._lemmas(), *ranked])
        sound = filter(self._may_use, map(self._before_a_slip, candidates))
        usable = map(self._line, islice(sound, _MAX_TRIED + len(cited)))
        return [*self._lines_on_its_event(), *islice(filter(None, usable), MAX_LINES + len(cited))]

    def _before_a_slip(self, line: Premise) -> Premise:
        """A chain that has a wrong link still leads as far as that."""
        if not (self.struck and " " in line.step and isinstance(line.chain, list)):
            return line
        links = [*takewhile(lambda it: it.step not in self.struck, line.chain)]
        return (ends_of(links) if len(links) < len(line.chain) else None) or line

    def _lines_on_its_event(self) -> Iterator[EarlierLine]:
        """At other values of its letters, such as one that is chosen later, it holds on another event."""
        for line in self.on_its_event:
            later = (it for it in self.givens if it.born > line.born and it.standing is not Standing.POSSIBLE)
            chosen = (
                {it.head.name} if it.head else it.names
                for it in later
                if not it.is_universal and (it.formula or it.born < self.sentence_began)
            )
            is_void = line.step in self.struck or any(line.names & names for names in chosen)
            found = None if is_void else self._line(line)
            yield from [found._replace(general=())] if found else []

    def _lemmas(self) -> list[Premise]:
        """The latest of those about any numbers, which may share functions with the step, and no letter."""
        lemmas = self.index.lemmas
        end = bisect_right(
            lemmas, self.moment.times[0], key=lambda it: it.moment.times[0] if it.moment else 0
        )
        alike = (it for it in lemmas[max(end - _MAX_TRIED, 0) : end] if it.formula and _functions(it.formula))
        return [it for it in alike if it.formula and _functions(it.formula) <= _functions(self.goal)][:-3:-1]

    def _findings(self, names: frozenset[str]) -> Iterator[Premise]:
        """What earlier proofs have worked out of these: those of this section, and those that it cites."""
        moment = self.moment
        around = {part for block in moment.blocks for part in (block, block.proves)}
        for name in sorted(names):
            lines = self.index.findings.get(name, [])
            end = bisect_right(lines, moment.times[0], key=lambda line: line.born)
            usable = [
                it
                for it in lines[max(end - _MAX_TRIED, 0) : end]
                if it.block and (theorem := it.block.proves) and around.isdisjoint(theorem.foundations)
                if it.section in moment.sections or moment.labels.intersection(theorem.labels)
            ]
            yield from usable[:-3:-1]

    def _may_use(self, line: Premise) -> bool:
        if line.chain is self.chain or self.struck.intersection(line.step.split()):
            return False
        if self.index.is_of_another_chapter(line, self.moment) and line not in (*self.cited, *self.proof):
            return False
        if self._has_another_count(line):
            return False
        around = {part for block in self.moment.blocks for part in (block, block.proves)}
        if line.block and line.block.genre is Genre.THEOREM:
            if not around.isdisjoint(line.block.foundations):
                return False
            # One whose proof is further down, or was not found, may rest on this very step.
            proved_at = max(block.proved_at for block in line.block.foundations)
            is_pending = proved_at > self.moment.blocks[0].start if self.moment.blocks else False
            return line in self.cited or (bool(line.block.proved_at) and not is_pending)
        is_far = line.section not in self.moment.sections and line not in (*self.cited, *self.proof)
        if is_far and line.formula and outline_of(line.formula) == outline_of(self.goal):
            return False  # To say it again in another section is no proof.
        return line.born < max(self.moment.times) or line in self.proof

    def _has_another_count(self, line: Premise) -> bool:
        """Its sum ends at a letter that has been brought in since, and that counts nothing here."""
        later = (it for it in self.givens if it.born > line.born)
        anew = {x for it in later for x in ([it.head.name] if it.formula else it.names)}
        if not (line.formula and (ends := anew & _counts(line.formula, in_subscripts=False))):
            return False
        since = (it.formula for it in self.givens if it.formula and it.born > line.born)
        return bool(ends.difference(*map(_counts, (self.goal, *since))) & names_in(self.goal) - COUNTERS)

    def _line(self, line: Premise) -> EarlierLine | None:
        assert line.moment is not None and line.formula is not None
        then, now = line.moment.annotated.vocabulary, self.moment.annotated.vocabulary
        for key in (spelling for name in line.names for spelling in (name, name + "_")):
            if then.lets.get(key) != now.lets.get(key) or then.variables.get(key) is not now.variables.get(
                key
            ):
                return None
        hypotheses = in_force(self.index, line.moment, ANYTHING)
        spoken, under, about_functions = _said_under(self.index, line)
        here = [*givens_of(self.index, self.moment, spoken), *in_force(self.index, self.moment, ANYTHING)]
        known = {
            premise.key for premise in (*here, *self.givens) if premise.standing is not Standing.POSSIBLE
        }
        under = [it for it in under if not (it in about_functions and it.key in known)]
        ended = [it for it in under if it.key not in known and not it.is_foreign_to(line.moment)]
        unread = {name for premise in ended if premise.standing is Standing.UNREAD for name in premise.names}
        is_guarded = any(p.block and not p.formula and p.key not in known for p in hypotheses)
        if (is_guarded or unread & line.names) and line not in self.cited and line not in self.proof:
            return None
        taken = names_in(self.goal).union(*(it.names for it in here if it.standing is not Standing.POSSIBLE))
        definitions = [p for p in ended if p.head and not p.is_case and p.head.name not in taken]
        definitions = [
            p for p in definitions if p.formula and p.head.name not in names_in(p.formula.children[1])
        ]
        formulas = [line.formula, *(p.formula for p in ended if p.formula and not p.general)]
        letters = {name: x for formula in formulas for name, x in free_letters(formula).items()}
        lasting = {
            name
            for premise in under
            if premise.key in known and not _bounds_only(premise)
            for name in premise.letters
        }
        is_closed = line.block is not None and line.block not in self.moment.blocks
        introduced = {name for premise in ended if premise.formula for name in premise.names}
        # A later remark in words cannot narrow what was claimed.
        bearing = (p for p in here if p.standing is not Standing.POSSIBLE and (p.formula or p in under))
        spoken_here = {x for p in bearing for x in p.letters}
        running = (
            INDICES
            | {"l", "ell"}
            | self.index.running - lasting
            | (COUNTERS & {*line.moment.quantified, *introduced})
        )
        running |= {"s", "tau"} & names_bound_in(self.goal) - lasting - spoken_here
        counters = subscript_letters(line.formula).keys() & (set() if line.moment.is_inductive else running)
        likely = {*self._arguments(line, under), *self._unspoken(line)}
        arbitrary = {*line.moment.quantified, *(it for it in likely if not self._is_described(it, line))}
        general = {
            name: letter
            for name, letter in letters.items()
            if name not in unread
            and name not in ("e", "pi")
            and not any(p.head.name == name and name in p.letters | p.bound for p in under)
            and (
                name in counters
                or (
                    name not in lasting
                    and (name in arbitrary or (is_closed and name in introduced and name not in spoken_here))
                )
            )
            and not any(p.standing is Standing.UNREAD and name in p.names for p in under)
        }
        points = _points(line, under)
        general |= points
        guards = [
            premise
            for premise in under
            if premise.formula
            and premise not in definitions
            and (premise in ended or _spoken_of(premise, line, points) & general.keys())
        ]
        # An index that nothing bounds there is taken to lie where the givens speak of it.
        loose = general.keys() - {name for p in under if p.formula and not p.general for name in p.names}
        ranges = {
            outline_of(it): it
            for premise in under
            for it in premise.conditions
            if bounded_symbols(it).keys() & loose & premise.bound and names_in(it) & premise.bound <= loose
        }
        conditions = (*map(closed, guards), *ranges.values())
        return EarlierLine(line, tuple(general.values()), conditions, tuple(definitions))

    def _is_described(self, letter: str, line: Premise) -> bool:
        """Words such as "at the optimum" may make it one value."""
        assert line.moment is not None
        said = (it for name in (letter, ANYTHING) for it in self.index.descriptions(name, line.moment.times))
        return any(it.block is line.block and _ONE_POINT.search(it.text) for it in said)

    def _unspoken(self, line: Premise) -> frozenset[str]:
        """The x of a lemma that only says `\\cosh x \\le e^{x^2/2}`, of which nothing else has spoken."""
        assert line.moment is not None and line.formula is not None
        names, times = line.names - {"e", "pi"}, line.moment.times
        is_stated = line.block and line.block.genre is Genre.THEOREM and line.formula.kind == "relation"
        if not (is_stated and names <= VARIABLES) or any(any(self.index.about(it, times)) for it in names):
            return frozenset()
        return names if all(names <= free_letters(it).keys() for it in line.formula.children) else frozenset()

    def _arguments(self, line: Premise, under: list[Premise]) -> set[str]:
        """The a of `r(a) \\le a^2`, where r(a) is defined for every a, and no claim singles an a out."""
        assert line.moment is not None
        defined = [it for it in under if it.head.is_call and not line.moment.is_inductive]
        return {
            name
            for name in {name for it in defined for name in it.bound} & line.names
            if _works_out(line, name, defined)
            and all(
                it.chain is line.chain or _works_out(it, name, defined)
                for it in self.index.about(name, line.moment.times, lines=True)
            )
        }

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
                [*map(outline_of, (*it.general, *it.conditions))],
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
            self.hedges,
            self.reasons,
            [notation.gist for notation in self.notation],
            [(file, f"line {line}", column) for file, line, column in sorted(natural)],
            [usage.usual_shapes(names) for usage in self.evidence],
            self.is_reread,
        )
        return repr(content)


def ends_of(lines: list[Premise]) -> Premise | None:
    """How the two ends of a chain compare."""
    links = [line.formula for line in lines if line.formula and line.formula.kind == "relation"]
    signs = {link.text for link in links} - {"eq"}
    is_joined = all(a.children[1].at == b.children[0].at for a, b in pairwise(links))
    if not (len(links) == len(lines) > 1 and is_joined and (signs <= {"le", "lt"} or signs <= {"ge", "gt"})):
        return None
    sign = max(signs, key=lambda op: op.endswith("t"), default="eq")
    ends = relation(sign, links[0].children[0], links[-1].children[1])
    text, steps = f"the chain from line {lines[0].at.line}", " ".join(line.step for line in lines)
    return replace(lines[-1], formula=ends, names=names_in(ends), text=text, step=steps)


def use_of(premise: Premise) -> UsedPremise:
    return UsedPremise(premise.at.file, premise.at.line, premise.text)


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


def _unranged(node: Phrase) -> list[str]:
    is_extremum = node.kind == "binder" and node.text in ("max", "min", "sup", "inf")
    return (
        [*map(name_of, node.children[0].children)] if is_extremum and node.children[1].kind == "all" else []
    )


def _counts(formula: Phrase, *, in_subscripts: bool = True) -> set[str]:
    """The letters in its limits and subscripts."""
    kinds = ("range", "symbol") if in_subscripts else ("range",)
    places = (it for node in formula.walk() if node.kind in kinds for it in node.children)
    return {name for it in places for name in free_letters(it)}


def _functions(formula: Phrase) -> set[str]:
    return {it.text for it in formula.walk() if it.kind == "function"} - {"exp", "Abs"}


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
def _said_under(index: PremiseIndex, line: Premise) -> tuple[frozenset[str], list[Premise], set[Premise]]:
    """The names that bear on a line, and its premises. The last of these bind it only if they have ended."""
    assert line.moment is not None and line.formula is not None
    spoken = line.names.union(*(it.names for it in in_force(index, line.moment, ANYTHING)))
    given = with_domains(givens_of(index, line.moment, spoken), line.formula, line.chain)
    under = [it for it in given if it.standing is not Standing.POSSIBLE]
    # "For $k \\ge 1$" is no condition of a line without k.
    for name in INDICES - line.names:
        about = [it for it in under if name in it.free]
        if len(about) == 1 and about[0].names == {name} and _bounds_only(about[0]):
            under.remove(about[0])
    # "Let $N(r) \\ge 1$ be ..." is about N, and not about the r of a later "for all $r$".
    called = {name_of(it.children[0]) for it in line.formula.walk() if it.kind == "call"}
    of_calls = (it for it in under if it.names & called and not (it.general or it.is_hypothesis))
    return spoken, under, {it for it in of_calls if set() < it.names - called <= line.moment.universal}


def _points(line: Premise, under: list[Premise]) -> dict[str, Phrase]:
    """The x and y of a theorem's "for all $x, y$" that functions take. Earlier prose is of other points."""
    assert line.moment is not None and line.formula is not None
    if not line.block or line.block.genre is not Genre.THEOREM:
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


def _spoken_of(premise: Premise, line: Premise, points: dict[str, Phrase]) -> frozenset[str]:
    return premise.letters - (set() if premise.block is line.block else points.keys())


def _bounds_only(premise: Premise) -> bool:
    return bool(premise.formula and not premise.head and bounded_symbols(premise.formula))
