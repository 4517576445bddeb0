"""The part of a claim that its status depends on."""

from __future__ import annotations

from dataclasses import dataclass, field

from proofs_check.terms.scope import Scope
from proofs_check.terms.syntax import Written
from proofs_check.terms.tree import Term


@dataclass(frozen=True)
class Citation:
    """A claim or a library fact, with formulas for some of its variables."""

    id: str
    bindings: tuple[tuple[str, str | Written], ...] = ()
    forall: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Assertion:
    id: str
    statement: Term
    hypotheses: tuple[Term, ...] = ()
    scope: Scope = field(default_factory=Scope)
    cites: tuple[Citation, ...] = ()
    #: Definitions of which the argument may know only what the cited lines say.
    hiding: tuple[str, ...] = ()
    #: The ids of its links or parts, whose conjunction is the statement.
    parts: tuple[str, ...] = ()
    #: Why it is taken on trust, if it is.
    assumed: str = ""
    #: Running code, which stands in for the statement.
    experiment: object = None
    #: Its symbols are those of a manuscript: cited lines constrain them, and nothing is instantiated.
    fixed: bool = False

    # The doubts of whoever read it.
    #: Why the formula could not be read, if it could not.
    unread: str = ""
    #: Why the formula may say something else than its author meant. Nothing is then concluded.
    ambiguous: str = ""
    #: Types that were supposed for undeclared symbols. Such a claim is never proved, nor a defect.
    supposed: tuple[str, ...] = ()
    #: Why its author may not mean it for all values. Such a claim can be proved, but is never a defect.
    caveats: tuple[str, ...] = ()
    #: Further hypotheses that its author may mean, each with why. A defect must stand under these too.
    provisos: tuple[tuple[str, Term], ...] = ()
    #: Operators that stand in it as unknown functions. A point at which it then fails means nothing.
    uninterpreted: tuple[str, ...] = ()

    @property
    def is_formula(self) -> bool:
        return not self.experiment and not self.unread
