"""Terms and points as JSON. In a table each row refers to earlier rows, so shared parts are stored once."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from proofs_check.terms.build import make, number, var
from proofs_check.terms.point import Copies, Envelope, Hull, Outcomes, Point, Root, Table, Value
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


def write_point(point: Point, table: TermTable) -> dict[str, Any]:
    return {
        "values": [[table.add(name), _write(value, table)] for name, value in point.values.items()],
        "probabilities": [table.add(number(chance)) for chance in point.probabilities],
    }


def read_point(record: Mapping[str, Any], terms: list[Term]) -> Point:
    values = {terms[name]: _read(value, terms) for name, value in record["values"]}
    return Point(values, tuple(terms[row].value for row in record["probabilities"]))


def _write(value: Value, table: TermTable) -> Any:
    if isinstance(value, Term):
        return table.add(value)
    if isinstance(value, Root):
        return {"root": [table.add(number(c)) for c in value.coefficients], "index": value.index}
    if isinstance(value, Table):
        return {"entries": _write(value.entries, table), "default": _write(value.default, table)}
    if isinstance(value, Envelope):
        return {"envelope": _write((value.curvature, value.smoothing, value.planes), table)}
    if isinstance(value, Copies):
        return {"copies": True}
    if isinstance(value, Hull):
        return {"hull": _write(value.vertices, table)}
    if isinstance(value, Outcomes):
        return {"outcomes": _write(value.values, table)}
    return [_write(part, table) for part in value]


def _read(record: Any, terms: list[Term]) -> Any:
    if isinstance(record, int):
        return terms[record]
    if isinstance(record, list):
        return tuple(_read(part, terms) for part in record)
    if "root" in record:
        return Root(tuple(int(terms[row].value) for row in record["root"]), int(record["index"]))
    if "envelope" in record:
        return Envelope(*_read(record["envelope"], terms))
    if "copies" in record:
        return Copies()
    if "hull" in record:
        return Hull(_read(record["hull"], terms))
    if "outcomes" in record:
        return Outcomes(_read(record["outcomes"], terms))
    return Table(_read(record["entries"], terms), _read(record["default"], terms))
