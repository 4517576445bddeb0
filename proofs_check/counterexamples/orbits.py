"""A recurrence on all integers is met on a few. Here the sequences get formulas that may go on meeting it."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from proofs_check.core.sequent import Sequent
from proofs_check.counterexamples.folding import fold
from proofs_check.terms import build
from proofs_check.terms.notation import notation
from proofs_check.terms.point import Point, Table, Value
from proofs_check.terms.tree import INTEGER, Term, subterms

_T = build.var("t", INTEGER)


@lru_cache(maxsize=8)
def _sequences(sequent: Sequent) -> list[Term]:
    """Those that an equation on all integers gives."""
    universal = (t for t in subterms(*sequent.hypotheses) if t.op == "forall" and len(t.args) == 1)
    equations = (t for h in universal if h.bound[0].is_integer for t in subterms(h) if t.op == "eq")
    sides = (side for equation in equations for side in equation.args if side.op == "index")
    return list(dict.fromkeys(side.args[0] for side in sides if side.args[0].op == "var"))


def continued(point: Point, sequent: Sequent) -> Point:
    formulas = {
        x: _formula(x, table) for x in _sequences(sequent) if isinstance(table := point.values.get(x), Table)
    }
    return (
        replace(point, values={**point.values, **{x: f for x, f in formulas.items() if f}})
        if formulas
        else point
    )


def _numbers(value: Value) -> list[Fraction] | None:
    parts = value if isinstance(value, tuple) else (value,)
    found = [x.value for x in parts if isinstance(x, Term) and x.op == "number"]
    return found if len(found) == len(parts) else None


def _formula(sequence: Term, table: Table) -> Term | None:
    """Geometric or arithmetic if the entries are, and else constant before and after them."""
    rows = sorted(
        (key[0], entry) for k, v in table.entries if (key := _numbers(k)) and (entry := _numbers(v))
    )
    if len(rows) != len(table.entries) or len(rows) < 2 or not sequence.sort.result:
        return None
    size = sequence.sort.result.shape

    def scaled(factor: Term, entries: list[Fraction]) -> list[Term]:
        units = (
            [notation("basis", build.number(k + 1), *size) for k in range(len(entries))]
            if size
            else [build.ONE]
        )
        return [fold("mul", x, factor, unit) for x, unit in zip(entries, units, strict=True) if x]

    def total(*parts: Term) -> Term:
        return build.add(*parts) if parts or not size else build.mul(0, notation("ones", *size))

    (start, first), (_, second), (_, third) = [*rows, rows[-1]][:3]
    step = [b - a for a, b in zip(first, second, strict=True)]
    ratio = next(((c - b) / s for s, b, c in zip(step, second, third, strict=True) if s), Fraction(1))
    shift = [s if ratio == 1 else s / (ratio - 1) for s in step]

    def fitted(k: Fraction) -> list[Fraction]:
        growth = k - start if ratio == 1 else ratio ** int(k - start) - 1
        return [a + growth * s for a, s in zip(first, shift, strict=True)]

    if ratio and abs(start) < 50 and all(fitted(k) == entry for k, entry in rows):
        moving = shift if ratio == 1 else [s / ratio ** int(start) for s in shift]
        fixed = [a - (start * s if ratio == 1 else s) for a, s in zip(first, shift, strict=True)]
        body = total(*scaled(build.ONE, fixed), *scaled(_T if ratio == 1 else build.power(ratio, _T), moving))
    else:
        body = total(*scaled(build.ONE, rows[-1][1]))
        for k, entry in reversed(rows[:-1]):
            body = build.make("if", build.le(_T, k), total(*scaled(build.ONE, entry)), body)
    return build.make("lambda", body, bound=(_T,))
