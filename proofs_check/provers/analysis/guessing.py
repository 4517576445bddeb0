"""SymPy's guesses. Any of them may be wrong, so each serves only as an argument of a rule of the core."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FrameType
from typing import Any, TypeVar

import sympy

from proofs_check.budget import Budget
from proofs_check.core.scalar.ranges import Ranges
from proofs_check.errors import InputError
from proofs_check.provers.scalar.reading import unknowns
from proofs_check.terms.binding import replace, substitute
from proofs_check.terms.build import var
from proofs_check.terms.from_sympy import from_sympy
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.to_sympy import to_sympy
from proofs_check.terms.tree import INTEGER, REAL, Term

_Guess = TypeVar("_Guess")
_SPELLED = {
    sympy.cot: lambda u: sympy.cos(u) / sympy.sin(u),
    sympy.sec: lambda u: 1 / sympy.cos(u),
    sympy.csc: lambda u: 1 / sympy.sin(u),
    sympy.coth: lambda u: sympy.cosh(u) / sympy.sinh(u),
    sympy.sech: lambda u: 1 / sympy.cosh(u),
    sympy.acot: lambda u: sympy.atan(1 / u),
    sympy.asec: lambda u: sympy.acos(1 / u),
    sympy.acosh: lambda u: sympy.log(u + sympy.sqrt(u**2 - 1)),
    sympy.acoth: lambda u: sympy.log((u + 1) / (u - 1)) / 2,
    sympy.atanh: lambda u: sympy.log((1 + u) / (1 - u)) / 2,
}


class _OutOfTime(BaseException):
    """SymPy catches ordinary exceptions."""


def _interrupt(_: int, frame: FrameType | None) -> None:
    # Other code, such as a finaliser, must not be broken off. The timer will come again.
    if frame and frame.f_globals.get("__name__", "").startswith(("sympy", "mpmath")):
        raise _OutOfTime


def guessed(budget: Budget, guess: Callable[[], _Guess]) -> _Guess | None:
    """None if SymPy fails, as it does in many ways, or is still at work when the budget is spent."""
    # Only the main thread can be interrupted, and some calls never return.
    if budget.spent or threading.current_thread() is not threading.main_thread():
        return None
    before = signal.signal(signal.SIGVTALRM, _interrupt)
    try:
        with suppress(Exception, _OutOfTime):
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, budget.left + 1e-3, 0.005)
                return guess()
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    finally:
        signal.signal(signal.SIGVTALRM, before)
    return None


class Symbols:
    """Terms for SymPy and back. Each unknown is a symbol that has its sign, if the hypotheses bound it."""

    def __init__(self, ranges: Ranges, *terms: Term) -> None:
        self._names: dict[Term, Term] = {}
        self._symbols: dict[Any, Any] = {}
        for unknown in dict.fromkeys(x for term in terms for x in unknowns(term) if x.sort.is_scalar):
            name = self._names[unknown] = var(f"v{len(self._names)}", INTEGER if unknown.is_integer else REAL)
            span = ranges.of(unknown)
            signs = {"positive": span.is_("gt"), "negative": span.is_("lt"), "nonnegative": span.is_("ge")}
            symbol = sympy.Symbol(name.name, **{name.sort.kind: True}, **{k: True for k in signs if signs[k]})
            self._symbols[to_sympy(name)] = symbol

    def __call__(self, term: Term) -> Any:
        return to_sympy(replace(term, self._names)).xreplace(self._symbols)

    def term(self, expression: Any) -> Term | None:
        for function, spelled in _SPELLED.items():
            expression = expression.replace(function, spelled)
        scope = Scope().with_variables(*self._names.values())
        with suppress(InputError):
            parsed = parse(from_sympy(expression), scope)
            return substitute(parsed, {name: unknown for unknown, name in self._names.items()})
        return None

    def terms(self, budget: Budget, guess: Callable[[], Any]) -> Iterator[Term]:
        """Those of a list of guesses that the language can write."""
        yield from guessed(budget, lambda: [t for it in guess() if (t := self.term(sympy.S(it)))]) or ()
