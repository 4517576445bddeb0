"""What the names in a formula mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from proofs_check.errors import InputError
from proofs_check.terms.binding import substitute
from proofs_check.terms.build import make
from proofs_check.terms.spelling import distinctly_spelled
from proofs_check.terms.tree import Term

#: How an author made a SymPy symbol: its name as typed and, if they are known, its assumptions.
Appearance: TypeAlias = tuple[str, tuple[tuple[str, bool], ...] | None]


@dataclass(frozen=True)
class Definition:
    """An abbreviation, `name(parameters) = body`. It adds no assumption."""

    name: str
    parameters: tuple[Term, ...]
    body: Term
    #: A Lambda for each Subs that was carried out in it.
    moved: tuple[Term, ...] = ()

    def applied(self, *arguments: Term) -> Term:
        if len(arguments) != len(self.parameters):
            raise InputError(f"`{self.name}` takes {len(self.parameters)} argument(s), not {len(arguments)}")
        meaning = substitute(self.body, dict(zip(self.parameters, arguments, strict=True)))
        return make("defined", meaning, *arguments, name=self.name)


@dataclass(frozen=True)
class Scope:
    """Declared variables and definitions. Where `undeclared_are_real` is off, any other name is an error."""

    variables: Mapping[str, Term] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    undeclared_are_real: bool = False
    #: The names that its formulas have used, as they were typed.
    spellings: tuple[str, ...] = ()
    #: The names that came as SymPy's symbols, so that the same symbols can be given back.
    symbols: Mapping[str, Appearance] = field(default_factory=dict)
    #: A Lambda for each Subs that was carried out in the hypotheses so far.
    moved: tuple[Term, ...] = ()

    def __contains__(self, name: str) -> bool:
        return name in self.variables or name in self.definitions

    def with_variables(self, *added: Term) -> Scope:
        return replace(self, variables={**self.variables, **{variable.name: variable for variable in added}})

    def with_spellings(self, names: Iterable[str]) -> Scope:
        spellings = distinctly_spelled((*self.spellings, *names))
        return self if spellings == self.spellings else replace(self, spellings=spellings)

    def with_definition(self, added: Definition) -> Scope:
        return replace(self, definitions={**self.definitions, added.name: added})
