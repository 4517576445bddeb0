"""Terms as JSON: a table in which each row refers to earlier rows, so shared parts are stored once."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from proofs_check.terms.build import make, number, var
from proofs_check.terms.tree import Sort, Term


class TermTable:
    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._numbers: dict[Term, int] = {}

    def add(self, term: Term) -> int:
        """The number of the row that holds `term`."""
        if term not in self._numbers:
            if term.op == "number":
                row: list[Any] = ["number", term.name, f"{term.value.numerator:x}/{term.value.denominator:x}"]
            elif term.op == "var":
                row = ["var", term.name, self._sort(term.sort)]
            else:
                row = [term.op, term.name, list(map(self.add, term.args)), list(map(self.add, term.bound))]
            self._numbers[term] = len(self.rows)
            self.rows.append(row)
        return self._numbers[term]

    def _sort(self, sort: Sort) -> list[Any]:
        return [
            sort.kind,
            list(map(self.add, sort.shape)),
            list(map(self._sort, sort.arguments)),
            sort.result and self._sort(sort.result),
            sort.law,
            list(map(self.add, sort.parameters)),
        ]


def read_table(rows: list[list[Any]]) -> list[Term]:
    """The terms of a table, type-checked again."""
    terms: list[Term] = []

    def pick(numbers: list[int]) -> tuple[Term, ...]:
        return tuple(terms[k] for k in numbers)

    def sort(row: list[Any]) -> Sort:
        kind, shape, arguments, result, law, parameters = row
        return Sort(
            kind, pick(shape), tuple(map(sort, arguments)), result and sort(result), law, pick(parameters)
        )

    for op, name, content, *bound in rows:
        if op == "number":
            # Hexadecimal, because Python limits the length of decimal integers.
            terms.append(number(Fraction(*(int(part, 16) for part in content.split("/"))), written=name))
        elif op == "var":
            terms.append(var(name, sort(content)))
        else:
            terms.append(make(op, *pick(content), bound=pick(bound[0]), name=name))
    return terms
