"""A model from z3: values of the atoms that meet the constraints, though perhaps not the functions'
graphs.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

import numpy as np
from flint import fmpq

from proofs_check.core.scalar.solver import Session
from proofs_check.floating import as_float
from proofs_check.operators import RELATIONS
from proofs_check.provers.scalar.estimates import Points
from proofs_check.provers.scalar.problem import Problem
from proofs_check.provers.scalar.reading import fraction, unknowns
from proofs_check.terms.build import PI
from proofs_check.terms.tree import Term

_ENTRY = re.compile(r"([vp]\d+)\s+([^vp]*)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class ZeroDivisor(Exception):
    pass


def read_values(opened: Session, names: list[str]) -> tuple[dict[str, Any], bool]:
    """The values, and whether they are exact: an irrational one is rounded."""
    question = f"(get-value ({' '.join(names)}))"
    text = opened.ask(question) if names else ""
    exact = "root-obj" not in text
    if not exact:
        decimals = "(set-option :pp.decimal_precision 40)(set-option :pp.decimal {})"
        text = opened.ask(decimals.format("true") + question + decimals.format("false"))
    values: dict[str, Any] = {}
    for name, written in _ENTRY.findall(text):
        if name[0] == "p":
            values[name] = "true" in written
        elif len(written) < 4000 and (numbers := list(map(Fraction, _NUMBER.findall(written)))):
            value = numbers[0] / (numbers[1] if len(numbers) > 1 and numbers[1] else 1)
            values[name] = fmpq(*(-value if "-" in written else value).as_integer_ratio())
    return values, exact


class Model:
    def __init__(self, problem: Problem, values: Mapping[str, Any], exact: bool) -> None:
        self.problem, self.values, self.exact = problem, values, exact
        self._point = [values.get(f"v{k}", fmpq(1)) for k in range(problem.field.ring.nvars())]
        self._tolerance = fmpq(0) if exact else fmpq(1, 10**25)
        self._known: dict[Term, Any] = {}

    def value(self, term: Term) -> Any:
        if term not in self._known:
            ratio = self.problem.field.of(term)
            bottom = ratio.bottom(*self._point)
            self._known[term] = ratio.top(*self._point) / bottom if bottom else None
        if self._known[term] is None:
            raise ZeroDivisor
        return self._known[term]

    def evaluate(self, template: Term, given: Mapping[Term, Any]) -> Any:
        """The value of part of a lemma, given those of its variables and function values."""
        op, args = template.op, template.args
        if template in given:
            return given[template]
        if op == "number":
            return fmpq(*template.value.as_integer_ratio())
        if op == "pi":
            return self.value(PI) if self.problem.sites[op] else fmpq(355, 113)
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.evaluate(arg, given) for arg in args)
        if op == "implies":
            return not self.evaluate(args[0], given) or self.evaluate(args[1], given)
        parts = [self.evaluate(arg, given) for arg in args]
        if op in RELATIONS:
            gap = parts[0] - parts[1]
            return getattr(gap if abs(gap) > self._tolerance else fmpq(0), f"__{op}__")(0)
        if op in ("add", "mul"):
            return reduce(add if op == "add" else mul, parts)
        if op == "neg":
            return -parts[0]
        return parts[0] / parts[1] if op == "div" else parts[0] ** int(parts[1])

    def points(self, formulas: tuple[Term, ...]) -> Points | None:
        """The values of the unknowns, if those that are integers have whole ones."""
        values = {}
        for unknown in {unknown for formula in formulas for unknown in unknowns(formula)}:
            if unknown.sort.is_scalar:
                value = self.value(unknown)
                if unknown.is_integer and value.q != 1:
                    return None
                values[unknown] = np.array([as_float(fraction(value))])
            else:
                name = self.problem.translation.propositions.get(unknown, "")
                values[unknown] = np.array([self.values.get(name, True)])
        return Points(values, 1, noise=1e-15)
