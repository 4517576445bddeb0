"""Citations, and hints to the prover. What a hint leads to is checked like any other step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from proofs_check.errors import InputError


@dataclass(frozen=True)
class Citation:
    """A claim or a library fact, with formulas for some of its variables."""

    id: str
    bindings: tuple[tuple[str, str], ...] = ()
    forall: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hint:
    """`kind` is use, cases, induction, lemma or substitution."""

    kind: str
    formulas: tuple[str, ...] = ()
    fact: Citation | None = None
    by: tuple[Hint, ...] = ()


def as_text(formula: object) -> str:
    """A formula given as text, an exact number or a SymPy object."""
    if isinstance(formula, str | int | Fraction):
        return str(formula)
    if isinstance(formula, float):
        raise InputError(f"the float {formula!r} is not exact: write it as text, '{formula!r}'")
    from proofs_check.terms.symbolic import text_of

    return text_of(formula)


def cite(id: str, /, *, forall: str = "", **bindings: object) -> Citation:
    """Cite a claim at other values of its variables: `cite("tangent", x="-eta")`.

    A variable that is not given here keeps its name. `forall` names integer indices, as in
    `cite("tangent", x="a[t]", forall="t")`.
    """
    written = tuple((name, as_text(value)) for name, value in bindings.items())
    return Citation(id, written, tuple(forall.replace(",", " ").split()))


def use(fact: str, /, *, forall: str = "", **bindings: object) -> Hint:
    """Use a fact of the library (notes/facts.md), given like a citation."""
    return Hint("use", fact=cite(fact, forall=forall, **bindings))


def cases(*conditions: str) -> Hint:
    """Split on each condition in turn; the last case is that none holds."""
    return Hint("cases", tuple(map(as_text, conditions)))


def induction(variable: str, *, start: object = 1) -> Hint:
    """Induct on an integer variable. The hypotheses that mention it are part of the invariant."""
    return Hint("induction", (as_text(variable), as_text(start)))


def lemma(formula: object, *, by: Sequence[Hint] = ()) -> Hint:
    """Prove `formula` first, then use it."""
    return Hint("lemma", (as_text(formula),), by=tuple(by))


def substitution(name: str, expression: object) -> Hint:
    """Treat every occurrence of `expression` as one new variable: `substitution("q", "exp(-eta)")`."""
    return Hint("substitution", (name, as_text(expression)))
