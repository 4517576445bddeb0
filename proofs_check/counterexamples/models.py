"""Asking z3 for a point. What it cannot express becomes a free number, so a model may be spurious."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

import z3

from proofs_check.counterexamples.exact import algebraic
from proofs_check.counterexamples.folding import bits, in_order
from proofs_check.operators import FUNCTIONS, RELATIONS
from proofs_check.operators.records import Image
from proofs_check.terms.build import number
from proofs_check.terms.point import Value
from proofs_check.terms.tree import Term

# z3 ignores its limits on high degrees and long numbers.
_MAX_DEGREE = 10
_MAX_BITS = 400
_MAX_NODES = 400
_RESOURCES = 150_000


def find_model(cells: Sequence[Term], formulas: Sequence[Term], seconds: float) -> dict[Term, Value] | None:
    nodes = in_order(formulas)
    if len(nodes) > _MAX_NODES or any(node.op == "number" and bits(node.value) > _MAX_BITS for node in nodes):
        return None
    translation = _Relaxation()
    for node in nodes:
        translation.add(node)
    solver = z3.Solver(ctx=translation.context)
    solver.set(rlimit=_RESOURCES, timeout=int(1000 * seconds))
    solver.add(*translation.conditions, *(translation.known[formula] for formula in formulas))
    if solver.check() != z3.sat:
        return None
    model = solver.model()
    return {
        cell: _value(model.eval(translation.known[cell], True)) if cell in translation.known else number(0)
        for cell in cells
    }


def _value(found: Any) -> Value:
    if not z3.is_algebraic_value(found):
        return number(Fraction(found.as_string()))
    return algebraic(tuple(int(c.as_string()) for c in found.poly()), found.index() - 1)


class _Relaxation:
    def __init__(self) -> None:
        self.context = z3.Context()
        self.known: dict[Term, Any] = {}
        self.conditions: list[Any] = []
        self._degrees: dict[Term, int] = {}

    def add(self, node: Term) -> None:
        degrees = [self._degrees.get(arg, 1) for arg in node.args]
        degree = sum(degrees) if node.op in ("mul", "div") else max(degrees, default=int(node.op != "number"))
        if node.op == "pow" and node.args[1].op == "number":
            degree = max(1, degrees[0]) * int(abs(node.args[1].value.numerator))
        found = self._exactly(node) if degree <= _MAX_DEGREE and not node.bound else None
        self._degrees[node] = 1 if found is None else degree
        self.known[node] = self._unknown(node) if found is None else found

    def _unknown(self, node: Term) -> Any:
        name = f"x{len(self.known)}"
        if node.sort.kind == "truth":
            return z3.Bool(name, self.context)
        x = z3.ToReal(z3.Int(name, self.context)) if node.is_integer else z3.Real(name, self.context)
        image = FUNCTIONS[node.op].image if node.op in FUNCTIONS else Image()
        if node.op in ("pi", "E") or image.low > 0 or (image.low == 0 and not image.closed):
            self.conditions.append(x > 0)
        return x

    def _exactly(self, node: Term) -> Any:
        op = node.op
        if op == "number":
            return z3.RealVal(str(node.value), self.context)
        if op == "var" or any(arg not in self.known or arg.random for arg in node.args):
            return None
        args = [self.known[arg] for arg in node.args]
        if op in RELATIONS:
            return getattr(args[0], f"__{op}__")(args[1])
        if op in ("and", "or"):
            return (z3.And if op == "and" else z3.Or)(*args, self.context)
        if op in ("Min", "Max"):
            best = args[0]
            for other in args[1:]:
                best = z3.If(other > best if op == "Max" else other < best, other, best)
            return best
        if op == "sqrt" or (op == "pow" and node.args[1].op == "number"):
            return self._power(node, args[0], node.args[1].value if op == "pow" else Fraction(1, 2))
        direct = {
            "add": lambda: z3.Sum(args),
            "mul": lambda: z3.Product(args),
            "neg": lambda: -args[0],
            "div": lambda: args[0] / args[1],
            "not": lambda: z3.Not(args[0]),
            "if": lambda: z3.If(*args),
            "Abs": lambda: z3.If(args[0] < 0, -args[0], args[0]),
            "floor": lambda: z3.ToReal(z3.ToInt(args[0])),
            "ceiling": lambda: -z3.ToReal(z3.ToInt(-args[0])),
        }
        return direct[op]() if op in direct else None

    def _power(self, node: Term, base: Any, exponent: Fraction) -> Any:
        if not exponent or exponent.denominator > 4:
            return None
        if exponent.denominator > 1:
            root = self._unknown(node)
            self.conditions.append(
                z3.Implies(base >= 0, z3.And(root >= 0, prod([root] * exponent.denominator) == base))
            )
            base = root
        result = z3.Product([base] * abs(exponent.numerator))
        return result if exponent > 0 else 1 / result
