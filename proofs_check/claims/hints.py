"""Citations, and hints to the prover. What a hint leads to is checked like any other step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from proofs_check.claims.formulas import written
from proofs_check.core.assertion import Citation
from proofs_check.terms.syntax import Written


@dataclass(frozen=True)
class Hint:
    """`kind` is use, instantiate, cases, induction, lemma, focus or substitution."""

    kind: str
    formulas: tuple[str | Written, ...] = ()
    fact: Citation | None = None
    by: tuple[Hint, ...] = ()


def _kept(formula: object) -> str | Written:
    """Text is read with its claim, whose place an error can then name."""
    return formula if isinstance(formula, str) else written(formula)


def cite(id: str, /, *, forall: str = "", **bindings: object) -> Citation:
    """Cite a claim at other values of its variables: `cite("tangent", x="-eta")`.

    A variable that is not given here keeps its name. `forall` names integer indices, as in
    `cite("tangent", x="a[t]", forall="t")`.
    """
    values = tuple((name, _kept(value)) for name, value in bindings.items())
    return Citation(id, values, tuple(forall.replace(",", " ").split()))


def use(fact: str, /, *, forall: str = "", **bindings: object) -> Hint:
    """Use an axiom or a theorem of the library (notes/facts.md), given like a citation."""
    return Hint("use", fact=cite(fact, forall=forall, **bindings))


def instantiate(**bindings: object) -> Hint:
    """Use the hypotheses `ForAll(..., (u, TYPE))` at values given by name: `instantiate(u="2*x")`."""
    return Hint("instantiate", fact=cite("", forall="", **bindings))


def cases(*conditions: str) -> Hint:
    """Split on each condition in turn; the last case is that none holds."""
    return Hint("cases", tuple(map(_kept, conditions)))


def induction(variable: str, *, start: object = 1) -> Hint:
    """Induct on an integer variable. The hypotheses that mention it are part of the invariant.

    Values below `start`, if the hypotheses allow any, are a case of their own.
    """
    return Hint("induction", (_kept(variable), _kept(start)))


def lemma(formula: object, *, by: Sequence[Hint] = ()) -> Hint:
    """Prove `formula` first, then use it."""
    return Hint("lemma", (_kept(formula),), by=tuple(by))


def focus(*kept: object) -> Hint:
    """Set aside the hypotheses that have a quantifier or are about each outcome, but for those given.

    They still serve as conditions of the cited lines.
    """
    return Hint("focus", tuple(map(_kept, kept)))


def substitution(name: str, expression: object) -> Hint:
    """Treat every occurrence of `expression` as one new variable: `substitution("q", "exp(-eta)")`."""
    return Hint("substitution", (name, _kept(expression)))
