"""Independence, measurability and conditional means, read off a joint law with finitely many values."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from proofs_check.core.evaluation.numbers import ZERO, Number, Quantity, Undecided, sign
from proofs_check.core.evaluation.operations import entries, equal, total
from proofs_check.core.evaluation.variables import Lookup

MAX_COMBINATIONS = 20_000


class JointLaw(NamedTuple):
    """Parts of the space with positive probabilities. A column has one quantity's value on each part."""

    masses: Sequence[Number]
    columns: Sequence[Sequence[Any]]

    def is_independent(self) -> bool:
        classes = [_classes(column) for column in self.columns]
        if prod(len(set(labels)) for labels in classes) > MAX_COMBINATIONS:
            raise Undecided
        joint = self._weighed(list(zip(*classes, strict=True)))
        margins = [self._weighed(labels).items() for labels in classes]
        return not any(
            sign(joint.get(tuple(label for label, _ in choice), ZERO) - prod(mass for _, mass in choice))
            for choice in product(*margins)
        )

    def is_identical(self) -> bool:
        count, labels = len(self.masses), _classes([value for column in self.columns for value in column])
        laws = [self._weighed(labels[k : k + count]) for k in range(0, len(labels), count)]
        return not any(sign(law.get(k, ZERO) - laws[0].get(k, ZERO)) for law in laws for k in set(labels))

    def is_function(self) -> bool:
        """Whether the second quantity determines the first."""
        values, given = map(_classes, self.columns)
        return len(set(zip(values, given, strict=True))) == len(set(given))

    def of_entries(self) -> JointLaw:
        """For a sequence: its listed entries, and two of the others unless those are independent copies."""
        (tables,) = self.columns
        columns = list(zip(*_listed(tables), strict=True))
        return JointLaw(self.masses, columns if tables[0].default is None else [*columns, columns[-1]])

    def width(self) -> Number:
        """The length of the least interval that holds the one quantity, a number."""
        _classes(self.columns[0])
        low = high = self.columns[0][0]
        for value in self.columns[0]:
            low, high = (value if sign(value - low) < 0 else low), (value if sign(value - high) > 0 else high)
        width: Number = high - low
        return width

    def _weighed(self, labels: Sequence[Any]) -> dict[Any, Number]:
        pairs = list(zip(labels, self.masses, strict=True))
        return {label: total(mass for other, mass in pairs if other == label) for label in set(labels)}


def _listed(tables: Sequence[Any]) -> list[list[Any]]:
    if not all(isinstance(table, Lookup) and table.is_sequence for table in tables):
        raise Undecided
    keys = sorted({key[0] for table in tables for key, _ in table.entries})
    return [[*map(table, keys), *[table.default] * (table.default is not None)] for table in tables]


def _classes(column: Sequence[Any]) -> list[int]:
    """A label for each value, the same for equal values."""
    seen: list[list[Any]] = []
    labels = []
    for value in _listed(column) if callable(column[0]) else column:
        flat = [ZERO + int(x) if isinstance(x, bool) else x for x in entries(value)]
        if any(callable(x) or (isinstance(x, Quantity) and x.level) for x in flat):
            raise Undecided
        labels.append(next((k for k, other in enumerate(seen) if equal(flat, other)), len(seen)))
        seen += [flat] * (labels[-1] == len(seen))
    return labels
