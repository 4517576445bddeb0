"""A claim: what is stated, under which hypotheses, and what it is said to follow from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from proofs_check import notebook
from proofs_check.budget import Budget
from proofs_check.claims.hints import Hint
from proofs_check.core.assertion import Assertion
from proofs_check.core.evidence import Observation
from proofs_check.results import Result
from proofs_check.terms.scope import Definition, Scope
from proofs_check.terms.tree import Term, subterms

REPAIRED = ".repaired"


@dataclass(frozen=True)
class Source:
    file: str = ""
    line: int = 0
    #: The path by which the file was read, if `file` names it from the project's folder instead.
    opened: str = field(default="", compare=False)
    #: The line itself, if the file lies in an archive and so cannot be opened.
    packed: str | None = field(default=None, compare=False)

    def naming(self, other: str) -> str:
        """Another path that was read, named as `file` is."""
        if not self.opened:
            return other
        way = os.path.relpath(other, os.path.dirname(self.opened))
        return os.path.normpath(os.path.join(os.path.dirname(self.file), way))

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Outcome:
    """What an experiment observed, and its account of that: fields of the same names in `Result`."""

    observed: Observation
    method: str
    reason: str
    simulation: Mapping[str, Any]
    witness: Mapping[str, str] | None = None
    sides: Mapping[str, str] | None = None
    timed_out: bool = False


class Experiment(Protocol):
    """A property of running code, which stands in for a claim's statement."""

    def bound_to(self, scope: Scope) -> Experiment:
        """The experiment with its formulas read in `scope`. Bad input raises InputError."""

    def describe(self) -> str: ...

    def stated(self) -> tuple[str | Term, ...]:
        """What is claimed, without the code. Baselines hold its digest, so no release may change it."""

    def run(self, claim: Claim, budget: Budget) -> Outcome: ...


class UsedPremise(NamedTuple):
    """A premise of a manuscript, as it is written there."""

    file: str
    line: int
    statement: str


class TextContext(Protocol):
    """What a manuscript says around one of its steps."""

    @property
    def given(self) -> tuple[UsedPremise, ...]:
        """The premises from the text that bear on the step. Earlier lines are not among them."""

    @property
    def gist(self) -> str:
        """It changes whenever the step's result could. The cache follows a `line N` in it when that moves."""

    @property
    def struck(self) -> frozenset[str]:
        """The ids of the lines that are no premises."""

    def without(self, steps: Iterable[str]) -> TextContext:
        """The same, but that these lines are no premises."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim(Assertion):
    """One step of a paper. Make claims with a `Section`."""

    hints: tuple[Hint, ...] = ()
    experiment: Experiment | None = None
    theorem: bool = False
    #: All there is of a formula that is `unread`.
    written: str = ""
    source: Source = Source()
    section: str = ""
    title: str = ""
    where: str = ""
    note: str = ""
    label: str = ""
    #: Of a manuscript's relation: "given", "step" or "statement".
    role: str = ""
    context: TextContext | None = None
    #: Of a formula that is `unread` since it cannot be meant as it is printed: as in `Result`.
    slip: str = ""
    suspicion: float = 0
    #: As in `Result`. It is among its own hypotheses then, so the core's proof of it shows nothing.
    derivation: tuple[str, ...] = ()
    #: If above 0, the processor seconds that it gets in the place of the time limit.
    turn: float = 0
    #: The theorem in or for which it stands, as a reader would call it.
    within: str = ""
    #: The places that name it and its theorem: labels, and (file, first line, last line).
    places: tuple[str | tuple[str, int, int], ...] = ()
    #: Of a manuscript's relation: the signs of any LaTeX, as the reader would spell them where it stands.
    signs_of: Callable[[str], list[str]] = str.split

    @property
    def repairs(self) -> str:
        """The id of the claim that this one corrects, if any."""
        return self.id.removesuffix(REPAIRED) if self.id.endswith(REPAIRED) else ""

    @property
    def is_inline(self) -> bool:
        """Whether a manuscript has it within a sentence."""
        return self.written.startswith("$")

    @property
    def text(self) -> str:
        if self.experiment:
            return self.experiment.describe()
        return self.written if self.unread else str(self.statement)

    @property
    def definitions(self) -> list[Definition]:
        """Those that the statement and hypotheses use, in the order in which they were made."""
        used = {term.name for term in subterms(self.statement, *self.hypotheses) if term.op == "defined"}
        return [definition for name, definition in self.scope.definitions.items() if name in used]

    def result(self, status: str, **evidence: object) -> Result:
        """A result about this claim, with the status that `core.status.decide` gave and further fields."""
        known = {"id": self.id, "statement": self.text, "file": self.source.file, "line": self.source.line}
        known |= {"role": self.role, "slip": self.slip, "suspicion": self.suspicion}
        return Result.from_json({"status": status, **known, **evidence})

    @property
    def typeset(self) -> str:
        """The statement in LaTeX, if it is a formula."""
        from proofs_check.terms.latex import latex

        return "" if self.experiment or self.unread else latex(self.statement)

    def _repr_markdown_(self) -> str:
        from proofs_check.terms.latex import latex

        equations = {
            "assuming": map(latex, self.hypotheses),
            "where": (f"{latex(it.applied(*it.parameters))} = {latex(it.body)}" for it in self.definitions),
        }
        remarks = [(name, ", ".join(f"${tex}$" for tex in listed)) for name, listed in equations.items()]
        remarks.append(("citing", notebook.text(", ".join(citation.id for citation in self.cites))))
        return notebook.card(self.id, formula=self.typeset, written=self.text, remarks=remarks)

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.text}>"
