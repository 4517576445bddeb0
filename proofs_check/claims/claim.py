"""A claim: what is stated, under which hypotheses, and what it is said to follow from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from proofs_check.budget import Budget
from proofs_check.claims.hints import Citation, Hint
from proofs_check.results import Result
from proofs_check.terms.scope import Definition, Scope
from proofs_check.terms.tree import Term, subterms

REPAIRED = ".repaired"


@dataclass(frozen=True)
class Source:
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Experiment(Protocol):
    """A property of running code, which stands in for a claim's statement."""

    def bound_to(self, scope: Scope) -> Experiment:
        """The experiment with its formulas read in `scope`. Bad input raises InputError."""

    def describe(self) -> str: ...

    def fingerprint(self) -> str:
        """Text that changes whenever the outcome could, the code that is run included."""

    def run(self, claim: Claim, budget: Budget) -> Result: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """One step of a paper. Make claims with a `Section`."""

    id: str
    statement: Term
    hypotheses: tuple[Term, ...] = ()
    scope: Scope = field(default_factory=Scope)
    cites: tuple[Citation, ...] = ()
    hints: tuple[Hint, ...] = ()
    #: Definitions of which the argument may know only what the cited lines say.
    hiding: tuple[str, ...] = ()
    #: The ids of its links or parts, whose conjunction is the statement.
    parts: tuple[str, ...] = ()
    #: Why it is taken on trust, if it is.
    assumed: str = ""
    experiment: Experiment | None = None
    theorem: bool = False
    #: Its symbols are those of a manuscript: cited lines constrain them, and nothing is instantiated.
    fixed: bool = False
    #: Why the formula could not be read, if it could not; `written` is then all there is of it.
    unread: str = ""
    written: str = ""
    #: Types that were supposed for undeclared symbols. Such a claim is never proved, nor a defect.
    supposed: tuple[str, ...] = ()
    source: Source = Source()
    section: str = ""
    title: str = ""
    where: str = ""
    note: str = ""
    label: str = ""

    @property
    def repairs(self) -> str:
        """The id of the claim that this one corrects, if any."""
        return self.id.removesuffix(REPAIRED) if self.id.endswith(REPAIRED) else ""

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
        """A result about this claim; `evidence` holds further fields of `Result`."""
        known = {"id": self.id, "statement": self.text, "file": self.source.file, "line": self.source.line}
        return Result.from_json({"status": status, "rests_on": (), "blocked_by": (), **known, **evidence})

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.text}>"
