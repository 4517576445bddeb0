"""The rule that uses a fact of the library."""

from __future__ import annotations

from functools import cache

from proofs_check.core.averaging import FUBINI
from proofs_check.core.schema import Schema
from proofs_check.core.sequent import Sequent, require
from proofs_check.library import FACTS
from proofs_check.library.saved import is_established
from proofs_check.terms.binding import expand
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import Term


@cache
def schema_of(name: str) -> Schema:
    entry = FACTS[name]
    scope = declare(Scope(), entry.vars)
    return Schema(
        tuple(parse_formula(text, scope) for text in entry.assume), parse_formula(entry.claim, scope)
    )


def fact(sequent: Sequent, name: str, values: tuple[tuple[str, Term], ...], *general: Term) -> list[Sequent]:
    """From H, (side conditions -> statement) |- G, the fact being taken at these values of its variables."""
    require(is_established(name), f"`{name}` is no axiom, and no theorem with a certificate")
    schema, named = schema_of(name), dict(values)
    require({variable.name for variable in schema.variables} == named.keys(), "every variable needs a value")
    return [sequent.assuming(expand(schema.at({v: named[v.name] for v in schema.variables}, general)))]


def grounds_of(name: str, values: tuple[tuple[str, Term], ...], *_: Term) -> tuple[str, ...]:
    """What a use of `fact` rests on."""
    schema, named = schema_of(name), dict(values)
    return (name, FUBINI) if schema.is_averaged({v: named[v.name] for v in schema.variables}) else (name,)
