"""Exact values for the variables of a claim. A point is only data; the core decides what it shows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from proofs_check.terms.tree import Term, is_filtration

#: A number, an event's truth value or a Lambda is a term. A vector is a tuple, and a matrix a tuple of rows.
Value: TypeAlias = "Term | Root | Table | Outcomes | Envelope | Hull | Copies | tuple[Value, ...]"


@dataclass(frozen=True)
class Root:
    """A polynomial's real root, counted from the least, which is 0. The constant coefficient comes first."""

    coefficients: tuple[int, ...]
    index: int


@dataclass(frozen=True)
class Table:
    """A sequence or function: the first entry with the right arguments gives its value, else `default`."""

    entries: tuple[tuple[tuple[Value, ...], Value], ...]
    default: Value


@dataclass(frozen=True)
class Copies:
    """As a random sequence's default: each other entry is a new independent copy of the first one listed."""


@dataclass(frozen=True)
class Outcomes:
    """A random variable, by its value at each outcome.

    A filtration's value is a table of labels. At time t it knows the default, and the entries up to t.
    """

    values: tuple[Value, ...]


@dataclass(frozen=True)
class Envelope:
    """The function curvature/2 |u|^2 + min over y of (the highest plane at y) + |u - y|^2/(2 smoothing).

    A plane is a slope and an intercept. With no smoothing, y is u. Finitely many values and gradients of any
    convex, strongly convex or smooth function are those of one of these.
    """

    curvature: Value
    smoothing: Value
    planes: tuple[tuple[Value, Value], ...]


@dataclass(frozen=True)
class Hull:
    """The convex hull of some vectors."""

    vertices: tuple[Value, ...]


@dataclass(frozen=True)
class Point:
    """Normal and sphere variables have no value: their types fix them, independently of the outcomes."""

    values: Mapping[Term, Value]
    probabilities: tuple[Fraction, ...] = (Fraction(1),)

    @property
    def is_model(self) -> bool:
        """Whether it has a function, a set or an orbit that is made to meet universal hypotheses."""
        values = (value.default if isinstance(value, Table) else value for value in self.values.values())
        return any(
            isinstance(x, Envelope | Hull) or (isinstance(x, Term) and x.bound and x.args[0].shape)
            for x in values
        )

    def texts(self) -> dict[str, str]:
        ordered = sorted(self.values, key=lambda variable: (len(variable.free), variable.name))
        texts = {
            x.name: (_show_partitions if is_filtration(x) else show_value)(self.values[x]) for x in ordered
        }
        if any(isinstance(value, Outcomes) for value in self.values.values()):
            texts["P(outcome)"] = f"[{', '.join(map(str, self.probabilities))}]"
        return texts

    def __str__(self) -> str:
        return ", ".join(f"{name} = {text}" for name, text in self.texts().items()) or "the only point"


def _show_partitions(value: Value) -> str:
    """Outcomes count from 1."""
    tables = [it for it in value.values if isinstance(it, Table)] if isinstance(value, Outcomes) else []
    times = sorted({t.value for it in tables for (t, *_), _ in it.entries if isinstance(t, Term)})

    def partition(count: int) -> str:
        cells: dict[object, list[str]] = {}
        for outcome, table in enumerate(tables, start=1):
            labels = {t.value: x for (t, *_), x in reversed(table.entries) if isinstance(t, Term)}
            seen = (table.default, *(labels.get(t, table.default) for t in times[:count]))
            cells.setdefault(seen, []).append(str(outcome))
        return " ".join(f"{{{', '.join(cell)}}}" for cell in cells.values())

    stages = (f"from {t}: {partition(k)}" for k, t in enumerate(times, start=1))
    return "; ".join([f"at first: {partition(0)}", *stages])


def show_value(value: Value) -> str:
    if isinstance(value, Copies):
        return "independent copies"
    if isinstance(value, Term):
        return _show_number(value) if value.op == "number" else str(value)
    if isinstance(value, Root):
        powers = ["", "*x", *(f"*x**{k}" for k in range(2, len(value.coefficients)))]
        terms = [f" + {c}{power}" for c, power in zip(value.coefficients, powers, strict=False) if c]
        polynomial = "".join(reversed(terms)).replace("+ -", "- ").replace(" 1*", " ").removeprefix(" +")
        return f"CRootOf({polynomial.strip()}, {value.index})"
    if isinstance(value, Hull):
        return f"ConvexHull({', '.join(map(show_value, value.vertices))})"
    if isinstance(value, Envelope):
        return f"Lambda(u, {_show_envelope(value)})"
    if isinstance(value, Table):
        rows = [
            f"{show_value(key[0] if len(key) == 1 else key)}: {show_value(entry)}"
            for key, entry in value.entries
        ]
        return "{" + ", ".join([*rows, f"{'else' if rows else 'always'}: {show_value(value.default)}"]) + "}"
    return f"[{', '.join(map(show_value, value.values if isinstance(value, Outcomes) else value))}]"


def _show_envelope(function: Envelope) -> str:
    def summed(*parts: str) -> str:
        return " + ".join(part for part in parts if part != "0").replace("+ -", "- ") or "0"

    def times(value: Value, text: str) -> str:
        factor = show_value(value)
        if isinstance(value, tuple):
            return "0" if set(factor) <= set("[0, ]") else f"dot({factor}, {text})"
        return {"0": "0", "1": text, "-1": f"-{text}"}.get(
            factor, f"({factor})*{text}" if " " in factor else f"{factor}*{text}"
        )

    planes = [summed(times(slope, "u"), show_value(intercept)) for slope, intercept in function.planes]
    highest, smoothing = (
        f"Max({', '.join(planes)})" if planes[1:] else planes[0],
        show_value(function.smoothing),
    )
    square = "norm(u)**2/2" if isinstance(function.planes[0][0], tuple) else "u**2/2"
    return summed(
        times(function.curvature, square), highest if smoothing == "0" else f"Moreau({highest}, {smoothing})"
    )


@lru_cache(maxsize=1 << 10)
def _show_number(term: Term) -> str:
    """A long run of zeros is written as a power of ten."""
    value, parts = term.value, []
    for whole in (abs(value.numerator), value.denominator):
        digits = format(Decimal(whole), "f")  # `str` refuses very long integers.
        lead = digits.rstrip("0")
        zeros = len(digits) - len(lead)
        parts.append(digits if zeros < 7 else f"10**{zeros}" if lead == "1" else f"{lead}*10**{zeros}")
    above, below = parts
    return (
        "-" * (value < 0) + above + ("" if below == "1" else f"/({below})" if "*10" in below else f"/{below}")
    )
