"""The functions of one number in mpmath's terms. Nothing here is taken from the operators' records."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from mpmath import mp

from proofs_check.crosscheck.mpmath.arithmetic import smooth

SignOf = Callable[[Any], int]


class Analytic(NamedTuple):
    value: Callable[[Any], Any]
    #: Whether it has a value at x, given the means to tell a sign and to round down.
    defined: Callable[[Any, SignOf, Callable[[Any], Any]], object] = lambda x, sign, floor: True
    #: It changes so slowly that a huge argument need only be known relatively.
    slow: bool = False


ANALYTIC = {
    "exp": Analytic(mp.exp),
    "log": Analytic(mp.log, lambda x, sign, floor: sign(x) > 0),
    "sin": Analytic(mp.sin),
    "cos": Analytic(mp.cos),
    "tan": Analytic(mp.tan, lambda x, sign, floor: sign(smooth(mp.cos, x))),
    "asin": Analytic(mp.asin, lambda x, sign, floor: sign(x * x - 1) <= 0),
    "acos": Analytic(mp.acos, lambda x, sign, floor: sign(x * x - 1) <= 0),
    "atan": Analytic(mp.atan, slow=True),
    "sinh": Analytic(mp.sinh),
    "cosh": Analytic(mp.cosh),
    "tanh": Analytic(mp.tanh),
    "asinh": Analytic(mp.asinh, slow=True),
    "atanh": Analytic(mp.atanh, lambda x, sign, floor: sign(x * x - 1) < 0),
    "erf": Analytic(mp.erf),
    "erfc": Analytic(mp.erfc),
    "Gamma": Analytic(mp.gamma, lambda x, sign, floor: sign(x) > 0 or sign(x - floor(x))),
}
#: The interpreter works these out exactly where it can.
EXACT = frozenset({"Abs", "sqrt", "floor", "ceiling", "factorial"})
