"""A term as a quick function of its bound variables, in plain mpmath numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, Inexact, NoValue, inexact
from proofs_check.crosscheck.mpmath.functions import ANALYTIC
from proofs_check.operators import RELATIONS
from proofs_check.terms.tree import Term

Places = Mapping[Term, Any]
_MAX_TERMS = 6_000
#: The binary size of the largest argument that exp and its like are given.
_MAX_SIZE = 3_000


def _power(base: Any, exponent: Any) -> Any:
    if mp.mag(exponent) > _MAX_SIZE:
        raise CannotTell
    if base > 0 and abs(exponent) > 1000:
        return mp.exp(exponent * mp.log(base))
    if base < 0 and mp.isint(exponent):
        return _power(-base, exponent) * (-1 if int(exponent) % 2 else 1)
    return base**exponent


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in RELATIONS},
    **{name: function.value for name, function in ANALYTIC.items()},
    "add": lambda *terms: mp.fsum(terms),
    "mul": lambda *factors: mp.fprod(factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "not": operator.not_,
    "pow": _power,
    "sqrt": mp.sqrt,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "floor": mp.floor,
    "ceiling": mp.ceil,
    "factorial": mp.factorial,
    "binomial": mp.binomial,
}


def plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(plain, value))
    return value if isinstance(value, bool) else inexact(value).value


def _tracked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_tracked, value))
    return Fraction(int(value)) if mp.isint(value) and abs(value) < 10**9 else Inexact(value)


class Curves:
    """`interpret` is the interpreter, which is given what is constant and what is not known here."""

    def __init__(self, interpret: Callable[[Term, Places], Any], budget: Budget) -> None:
        self._interpret, self._budget, self._calls = interpret, budget, 0
        self._constants: dict[tuple[Term, int], Any] = {}

    def value(self, term: Term, places: Places) -> Any:
        if term in places:
            return places[term]
        if term.free.isdisjoint(places):
            if (key := (term, mp.prec)) not in self._constants:
                self._constants[key] = plain(self._interpret(term, {}))
            return self._constants[key]
        self._calls += 1
        if self._calls % 32 == 0 and self._budget.spent:
            raise TimeoutError  # Unlike a place that cannot be evaluated, this is never passed over.
        op, args = term.op, term.args
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.value(arg, places) for arg in args)
        if op in ("if", "implies"):
            chosen = self.value(args[0], places)
            return self.value(args[1], places) if chosen else op == "implies" or self.value(args[2], places)
        if op in ("sum", "product") and not term.shape:
            low, high = (int(self.value(limit, places)) for limit in args[1:])
            if high - low > _MAX_TERMS:
                raise CannotTell
            parts = (self.value(args[0], {**places, term.bound[0]: mp.mpf(k)}) for k in range(low, high + 1))
            return (mp.fsum if op == "sum" else mp.fprod)(parts)
        if (
            op == "index"
            and args[0].op == "var"
            and args[0].shape == ()
            and not mp.isint(self.value(args[1], places))
        ):
            raise NoValue
        if op not in _OPERATIONS or any(arg.shape for arg in args):
            return plain(self._interpret(term, {x: _tracked(value) for x, value in places.items()}))
        return self._applied(op, [self.value(arg, places) for arg in args])

    @staticmethod
    def _applied(op: str, values: list[Any]) -> Any:
        if op in ANALYTIC and op != "log" and mp.mag(values[0]) > _MAX_SIZE:
            raise CannotTell
        try:
            found = _OPERATIONS[op](*values)
        except (ZeroDivisionError, ValueError):
            raise NoValue from None
        except (OverflowError, mp.NoConvergence):
            raise CannotTell from None
        if not isinstance(found, bool) and (isinstance(found, mp.mpc) or not mp.isfinite(found)):
            raise NoValue
        return found
