"""Claims, witnesses and repairs as SymPy objects."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from proofs_check.claims.claim import Claim
from proofs_check.core.witness import read_certificate
from proofs_check.errors import InputError
from proofs_check.results import Result
from proofs_check.terms import build
from proofs_check.terms import to_sympy as bridge
from proofs_check.terms.notation import notation
from proofs_check.terms.parser import parse_formula
from proofs_check.terms.point import Point
from proofs_check.terms.tree import SYMMETRIC_LAWS, Term, variables


def to_sympy(subject: Claim | Result) -> Symbolic:
    """A claim or a result in SymPy's terms, with the author's own symbols where it was made of them.

    >>> import sympy
    >>> from proofs_check import prove
    >>> x = sympy.Symbol("x", positive=True)
    >>> back = to_sympy(prove(x**2 >= x))
    >>> back.statement, back.hypotheses
    (x**2 >= x, [x > 0])
    >>> (x**2 >= x).subs(back.witness)
    False
    """
    result = subject if isinstance(subject, Result) else None
    claim = result.claim if result is not None else subject
    if not isinstance(claim, Claim) or claim.experiment or claim.unread:
        raise InputError("to_sympy takes a claim that is a formula, or what `prove` or `check` says of one")
    return Symbolic(claim, result)


@dataclass(frozen=True)
class Symbolic:
    """Each part is converted when it is asked for, so one that SymPy cannot hold spoils no other."""

    claim: Claim
    result: Result | None

    @property
    def statement(self) -> Any:
        return self._of(self.claim.statement)

    @property
    def hypotheses(self) -> list[Any]:
        """With what the type of a matrix says."""
        given = self.claim.hypotheses
        typed = (formula for x in variables(self.claim.statement, *given) for formula in _said_by_type(x))
        return list(map(self._of, (*typed, *given)))

    @property
    def witness(self) -> dict[Any, Any] | None:
        """Exact values by symbol, if the claim failed at a point."""
        if not (point := self._point()):
            return None
        return {self._of(x): bridge.value_to_sympy(value) for x, value in point.values.items()}

    @property
    def probabilities(self) -> list[Any] | None:
        """Of the outcomes at which a witness gives its random variables their values."""
        point = self._point()
        return [self._of(build.number(chance)) for chance in point.probabilities] if point else None

    @property
    def repairs(self) -> list[Any]:
        """What `suggest=True` found. One that needs a further hypothesis is an implication."""
        scope = self.claim.scope
        return [
            self._of(build.implies(parse_formula(it.assuming, scope), parse_formula(it.statement, scope)))
            for it in (self.result.repairs if self.result is not None else ())
        ]

    def _point(self) -> Point | None:
        if self.result is None or self.result.witness is None:
            return None
        if not self.result.certificate:
            raise InputError(f"{self.claim.id} has no exact witness of its own; take the result of its part")
        return read_certificate(self.result.certificate)[1]

    def _of(self, term: Term) -> Any:
        return bridge.to_sympy(term, self.claim.scope.symbols)


def _said_by_type(x: Term) -> list[Term]:
    if x.sort.law == "orthogonal" and x.shape:
        return [build.eq(build.make("matmul", build.make("transpose", x), x), notation("eye", x.shape[0]))]
    if x.sort.law == "symmetric" and x.shape:
        return [build.eq(x, build.make("transpose", x))]
    if x.sort.law in SYMMETRIC_LAWS:
        raise InputError(f"SymPy has no relation that says that `{x}` is {x.sort.law}")
    return []
