"""z3 as a guide: which facts contradict each other, and else which case to split on. Nothing trusts it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import floor
from typing import Any

import z3

from proofs_check.core.scalar.rational import FlintPolynomial
from proofs_check.crosscheck.coq.polynomials import Ring, SignProof

# In z3's own steps, so that a script does not depend on how busy the machine is.
_EFFORT = 2_000_000
# Milliseconds, for the loops of z3 that count no steps.
_PATIENCE = 3000
_MAX_MINIMISED = 12


class Guide:
    def __init__(self, ring: Ring) -> None:
        self._variables = [z3.Real(f"v{k}") for k in range(ring.context.nvars())]
        self._expressions: dict[str, Any] = {}

    def _expression(self, polynomial: FlintPolynomial) -> Any:
        key = str(polynomial)
        if key not in self._expressions:
            monomials = [
                z3.Product(
                    z3.RealVal(str(coefficient)),
                    *(v for v, n in zip(self._variables, exponents, strict=True) for _ in range(n)),
                )
                for exponents, coefficient in polynomial.terms()
            ]
            self._expressions[key] = z3.Sum(z3.RealVal(0), *monomials)
        return self._expressions[key]

    def _relation(self, polynomial: FlintPolynomial, kind: str) -> Any:
        value = self._expression(polynomial)
        return getattr(value, {">": "__gt__", ">=": "__ge__", "=": "__eq__", "<>": "__ne__"}[kind])(0)

    def solve(self, signs: Sequence[SignProof]) -> tuple[list[SignProof] | None, Any]:
        """Some of the signs that cannot hold together, or else a model of them all; or neither."""
        solver = z3.SolverFor("QF_NRA")
        solver.set(rlimit=_EFFORT, timeout=_PATIENCE)
        marks = [z3.Bool(f"m{k}") for k in range(len(signs))]
        for mark, sign in zip(marks, signs, strict=True):
            solver.assert_and_track(self._relation(sign.polynomial, sign.kind), mark)
        answer = solver.check()
        if answer != z3.unsat:
            return None, solver.model() if answer == z3.sat else None
        return [signs[k] for k in sorted(int(str(mark)[1:]) for mark in solver.unsat_core())], None

    def least(self, core: list[SignProof]) -> list[SignProof]:
        """The contradictory signs, less those that are not needed. The longest go first."""
        for sign in sorted(core, key=lambda s: -len(s.polynomial)) if len(core) <= _MAX_MINIMISED else ():
            if sign in core and len(core) > 1:
                core = self.solve([other for other in core if other is not sign])[0] or core
        return core

    def holds(self, model: Any, polynomial: FlintPolynomial, kind: str) -> bool:
        return bool(z3.is_true(model.eval(self._relation(polynomial, kind), model_completion=True)))

    def integer_below(self, model: Any, variable: int) -> int | None:
        """The floor of the variable's value, unless that is an integer."""
        value = model.eval(self._variables[variable], model_completion=True)
        near: Fraction = (value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction()
        return None if near.denominator == 1 else floor(near)
