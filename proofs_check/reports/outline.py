"""The body of a report, in any format: sections, their claims, and each claim's lines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from proofs_check.claims.audit import Audit
from proofs_check.claims.claim import REPAIRED, Claim
from proofs_check.reports.changes import describe_change
from proofs_check.reports.evidence import (
    ROOM,
    SimulationTable,
    experiment_statement,
    facts_under,
    reference,
    remarks_on,
    simulation_of,
    stated_terms,
    with_formulas,
)
from proofs_check.reports.prose import Code, Formula, Reference, Remark, Run, listed, prose, sentence
from proofs_check.reports.theorems import is_manuscript, name_of, passages_of, place_of
from proofs_check.results import Result
from proofs_check.terms.build import is_chain
from proofs_check.terms.latex import Typesetter, pieces
from proofs_check.terms.latex_boxes import BREAK, row
from proofs_check.terms.scope import Definition
from proofs_check.terms.tree import Sort, Term, subterms, variables

_Named = TypeVar("_Named", Term, Definition)
# More hypotheses than this are not repeated from one claim to the next.
_MOST_REPEATED = 2


@dataclass(frozen=True)
class Line:
    """One checked statement. In a chain, its left side is the right side of the line above."""

    claim: Claim
    result: Result
    statement: list[Run]
    remarks: list[Remark]
    simulation: SimulationTable | None
    #: The repair of this line alone, if it is one of several.
    repair: Derivation | None


@dataclass(frozen=True)
class Derivation:
    claim: Claim
    result: Result
    place: str
    setting: list[Remark]
    #: The first expression of a chain.
    lead: Formula | None
    lines: list[Line]
    notes: list[Remark]
    repair: Derivation | None

    @property
    def name(self) -> str:
        return name_of(self.claim)

    @property
    def aside(self) -> str:
        """What follows its name and title."""
        return (
            ", ".join(filter(None, [self.claim.role, self.claim.label])) if self.claim.fixed else self.place
        )

    @property
    def title(self) -> list[Run]:
        return title_of(self.claim)

    def with_repairs(self) -> Iterator[Derivation]:
        yield self
        for repair in (*(line.repair for line in self.lines), self.repair):
            if repair:
                yield from repair.with_repairs()


@dataclass(frozen=True)
class Chapter:
    """A section of the audit, or a theorem of a manuscript. Its `setting` holds for every entry."""

    title: str
    setting: list[Remark]
    entries: list[Derivation]


@dataclass(frozen=True)
class _Setting:
    variables: list[Term] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    hypotheses: list[Term] = field(default_factory=list)

    @staticmethod
    def of(claim: Claim) -> _Setting:
        terms = (*stated_terms(claim), *claim.hypotheses)
        definitions = replace(claim, hypotheses=terms).definitions
        used = variables(*terms)
        order = {name: place for place, name in enumerate(claim.scope.variables)}
        used.sort(key=lambda variable: order.get(variable.name, len(order)))
        return _Setting(used, definitions, list(claim.hypotheses))

    def without(self, known: _Setting) -> _Setting:
        return _Setting(
            [variable for variable in self.variables if variable not in known.variables],
            [definition for definition in self.definitions if definition not in known.definitions],
            [hypothesis for hypothesis in self.hypotheses if hypothesis not in known.hypotheses],
        )

    def terms(self) -> list[Term]:
        defined = [term for d in self.definitions for term in (d.applied(*d.parameters), d.body)]
        return [*self.variables, *defined, *self.hypotheses]

    def remarks(self, typesetter: Typesetter) -> list[Remark]:
        by_sort: dict[Sort, list[Term]] = {}
        for variable in self.variables:
            by_sort.setdefault(variable.sort, []).append(variable)
        sides = [(typesetter.box(d.applied(*d.parameters)), typesetter.box(d.body)) for d in self.definitions]
        equations = [row(name, f" {BREAK}:= ", body) for name, body in sides if name.tex != body.tex]
        groups = {
            "Symbols": [typesetter.membership(group) for group in by_sort.values()],
            "Let": equations,
            "Assume": [typesetter.box(hypothesis) for hypothesis in self.hypotheses],
        }
        return [
            Remark(label, [*listed((Formula(pieces(box)) for box in boxes), "; "), "."])
            for label, boxes in groups.items()
            if boxes
        ]


class Outline:
    """The claims that have a result. Each stands once: a part in its whole, a repair by its claim."""

    def __init__(self, audit: Audit, results: Mapping[str, Result]) -> None:
        self._audit, self._results = audit, results
        self._claims = [claim for claim in audit if claim.id in results]
        self._wholes = Counter(part for claim in self._claims for part in claim.parts)
        self._previous: tuple[str, list[Term]] = ("", [])

    def chapters(self) -> list[Chapter]:
        if is_manuscript(self._claims):
            return [self._chapter(it.title, it.claims) for it in passages_of(self._claims, self._results)]
        inner = {part.id for claim in self._claims for part in self._parts(claim)}
        sections: dict[str, list[Claim]] = {}
        for claim in self._claims:
            if claim.id not in inner and claim.repairs not in self._results:
                sections.setdefault(claim.section, []).append(claim)
        return [self._chapter(title, claims) for title, claims in sections.items()]

    def standalone(self) -> Iterator[Derivation]:
        """Each claim that is not shown inside another, with all its hypotheses and no repair."""
        inner = {part.id for claim in self._claims for part in self._parts(claim)}
        for claim in self._claims:
            if claim.id not in inner:
                self._previous = ("", [])
                yield self._entry(claim, _Setting(), _typesetter([claim]), repairs=False)

    def _chapter(self, title: str, claims: list[Claim]) -> Chapter:
        everything = [shown for claim in claims for shown in self._with_repairs(claim)]
        # Claims under no title have nothing to do with each other.
        shared = _shared(everything) if title and len(everything) > 1 else _Setting()
        typesetter = _typesetter(everything if title else [])
        self._previous = ("", [])
        entries = [
            self._entry(claim, shared, typesetter if title else _typesetter(self._with_repairs(claim)))
            for claim in claims
        ]
        return Chapter(title or "Claims", shared.remarks(typesetter), entries)

    def _parts(self, claim: Claim) -> list[Claim]:
        """Its parts, if they can stand as its lines."""
        parts = [self._audit[id] for id in claim.parts]
        plain = all(
            part.id in self._results
            and self._wholes[part.id] == 1
            and not (part.parts or part.repairs)
            and part.hypotheses == claim.hypotheses
            for part in parts
        )
        return parts if plain else []

    def _repair(self, claim: Claim) -> Claim | None:
        return self._audit[claim.id + REPAIRED] if claim.id + REPAIRED in self._results else None

    def _with_repairs(self, claim: Claim) -> list[Claim]:
        repairs = filter(None, map(self._repair, (*self._parts(claim), claim)))
        return [claim, *(shown for repair in repairs for shown in self._with_repairs(repair))]

    def _entry(
        self, claim: Claim, shared: _Setting, typesetter: Typesetter, *, repairs: bool = True
    ) -> Derivation:
        def repair_of(original: Claim) -> Derivation | None:
            repair = self._repair(original) if repairs else None
            return self._entry(repair, shared, typesetter) if repair else None

        setting = self._own_setting(claim, shared, typesetter)
        if (
            repairs
            and claim.repairs
            and setting[1:]
            and _Setting.of(claim) == _Setting.of(self._audit[claim.repairs])
        ):
            setting = [Remark("Setting", ["as for ", Reference(claim.repairs), "."])]
        parts = self._parts(claim)
        links = tuple(part.statement for part in parts)
        chained = bool(parts) and is_chain(links)
        lines = []
        for part in parts or [claim]:
            result = self._results[part.id]
            remarks = remarks_on(part, result, self._results, self._audit)
            if parts:
                remarks += [
                    Remark(label, with_formulas(sentence(text), part))
                    for label, text in (("Step", part.title), ("Note", part.note))
                    if text
                ]
            elif claim.parts:
                remarks.append(Remark("Parts", listed(reference(id, self._results) for id in claim.parts)))
            statement: list[Run] = (
                [Formula(pieces(typesetter.link(part.statement)))]
                if chained
                else statement_of(part, typesetter)
            )
            repair = repair_of(part) if parts else None
            lines.append(Line(part, result, statement, remarks, simulation_of(part, result), repair))
        notes = [Remark("Note", with_formulas(sentence(claim.note), claim))] if claim.note else []
        # Between its links they would break up a chain.
        notes[:0] = facts_under(claim, (line.result for line in lines), self._audit)
        if claim.repairs and repairs:
            notes.insert(0, Remark("Change", describe_change(self._audit[claim.repairs], claim, typesetter)))
        lead = Formula(typesetter.pieces(links[0].args[0])) if chained else None
        return Derivation(
            claim, self._results[claim.id], place_of(claim), setting, lead, lines, notes, repair_of(claim)
        )

    def _own_setting(self, claim: Claim, shared: _Setting, typesetter: Typesetter) -> list[Remark]:
        own = _Setting.of(claim).without(shared)
        earlier, repeated = self._previous
        if len(repeated) > _MOST_REPEATED and all(formula in own.hypotheses for formula in repeated):
            more = own.without(_Setting(hypotheses=repeated))
            remarks = more.remarks(typesetter)
            further = [", and ", *remarks.pop().runs] if more.hypotheses else ["."]
            return [
                *remarks,
                Remark("Assume", ["the hypotheses of ", reference(earlier, self._results), *further]),
            ]
        self._previous = (claim.id, own.hypotheses)
        return own.remarks(typesetter)


def title_of(claim: Claim) -> list[Run]:
    return with_formulas(prose(claim.title), claim)


def statement_of(claim: Claim, typesetter: Typesetter) -> list[Run]:
    # What stands in for an operator that is not interpreted, such as a sum over a set, would only puzzle.
    if claim.unread or (claim.uninterpreted and any(it.op == "lambda" for it in subterms(claim.statement))):
        return [Code(claim.written)]
    if claim.experiment:
        return experiment_statement(claim, typesetter)
    return [Formula(typesetter.pieces(claim.statement))]


def _typesetter(claims: list[Claim]) -> Typesetter:
    terms = [term for claim in claims for term in (*stated_terms(claim), *_Setting.of(claim).terms())]
    return Typesetter(terms, room=ROOM)


def _shared(claims: list[Claim]) -> _Setting:
    """The hypotheses of them all, and the most usual meaning of each name."""
    settings = [_Setting.of(claim) for claim in claims]
    uses: Counter[Term | Definition] = Counter(
        named for setting in settings for group in (setting.variables, setting.definitions) for named in group
    )
    meanings = {named.name: named for named, _ in reversed(uses.most_common())}

    def usual(found: Iterable[_Named]) -> list[_Named]:
        return [named for named in dict.fromkeys(found) if meanings[named.name] == named]

    return _Setting(
        usual(variable for setting in settings for variable in setting.variables),
        usual(definition for setting in settings for definition in setting.definitions),
        [h for h in settings[0].hypotheses if all(h in setting.hypotheses for setting in settings)],
    )
