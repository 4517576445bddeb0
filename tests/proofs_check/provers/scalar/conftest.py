"""Sequents from text, and an evaluator in mpmath that shares no code with the core."""

import math
import re
from fractions import Fraction

import mpmath
import pytest

from proofs_check.core.schema import with_domains
from proofs_check.core.sequent import Sequent
from proofs_check.terms.binding import expand
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope

SCOPE = declare(
    Scope(undeclared_are_real=True),
    {**dict.fromkeys("nmk", "integer"), "f": "function", "g": "function", "w": "sequence"},
)
MP = mpmath.mp.clone()
MP.dps = 150
TIE = MP.mpf(10) ** -120


def read_term(text):
    return expand(parse(text, SCOPE))


def read_sequent(text, *, domains=False):
    """`hypothesis; hypothesis |- goal`. With `domains`, the hypotheses are also taken to be defined."""
    *hypotheses, goal = (read_term(part) for part in re.split(r";|\|-", text) if part.strip())
    return Sequent((), goal).assuming(*(with_domains(hypotheses) if domains else hypotheses))


def snapped(x):
    """Rounding must not move a value off an integer, where domains end and floor jumps."""
    return MP.nint(x) if abs(x - MP.nint(x)) < TIE else x


def power(base, exponent):
    base, exponent = snapped(base), snapped(exponent)
    if (base < 0 and exponent != MP.floor(exponent)) or (base == 0 and exponent < 0) or abs(exponent) > 60:
        raise ArithmeticError
    return base**exponent


def function(name, x):
    x = snapped(x)
    outside = {"log": x <= 0, "sqrt": x < 0, "factorial": x < 0, "tan": abs(MP.cos(x)) < TIE}
    outside |= {"asin": abs(x) > 1, "acos": abs(x) > 1, "atanh": abs(x) >= 1, "Gamma": x <= 0 and x == int(x)}
    if outside.get(name) or (abs(x) > 60 and name in ("Gamma", "exp", "sinh", "cosh", "tanh", "erf", "erfc")):
        raise ArithmeticError
    if abs(x) > 11 and name in ("erf", "erfc"):
        raise ArithmeticError
    return getattr(MP, {"Abs": "fabs", "ceiling": "ceil", "Gamma": "gamma"}.get(name, name))(x)


OPERATIONS = {
    "pi": lambda: +MP.pi,
    "E": lambda: +MP.e,
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "neg": lambda x: -x,
    "div": lambda x, y: x / snapped(y),
    "pow": power,
    "Min": min,
    "Max": max,
    "not": lambda truth: not truth,
    "binomial": lambda n, k: math.prod((n - j) / (j + 1) for j in range(int(k))) * MP.mpf(k >= 0),
}


def value_at(term, point):
    """Raises ArithmeticError outside the domain, and where numbers grow too large to tell a tie."""
    op, args = term.op, term.args
    if op in ("number", "var"):
        exact = term.value if op == "number" else point[term]
        return MP.mpf(exact.numerator) / exact.denominator if isinstance(exact, Fraction | int) else +exact
    if op in ("and", "or"):
        return (all if op == "and" else any)(value_at(arg, point) for arg in args)
    if op == "implies":
        return not value_at(args[0], point) or value_at(args[1], point)
    if op == "if":
        return value_at(args[1] if value_at(args[0], point) else args[2], point)
    values = [value_at(arg, point) for arg in args]
    if op in ("lt", "le", "gt", "ge", "eq", "ne"):
        gap = values[0] - values[1]
        gap = 0 if abs(gap) < TIE * (1 + abs(values[0])) else gap
        return {"lt": gap < 0, "le": gap <= 0, "gt": gap > 0, "ge": gap >= 0, "eq": gap == 0, "ne": gap != 0}[
            op
        ]
    result = OPERATIONS[op](*values) if op in OPERATIONS else function(op, *values)
    if op != "not" and (abs(result) > 1e25 or TIE < abs(result) < 1e-25):
        raise ArithmeticError
    return result


# The least and the greatest numerator, and the denominator. None is an earlier value or its reciprocal.
INTEGERS = [(-2, 3, 1), (-4, 7, 1)]
REALS = [(-1, 2, 1), (-4, 6, 2), (-700, 700, 100), (-99, 160, 100), (-30, 30, 1000), None]


def draw_point(rng, variables):
    """Small whole numbers, halves and ties are frequent, since mistakes hide there."""
    point = {}
    for x in variables:
        if (kind := rng.choice(INTEGERS if x.is_integer else REALS)) is not None:
            point[x] = Fraction(rng.randint(*kind[:2]), kind[2])
        else:
            other = rng.choice([value for y, value in point.items() if not y.is_integer] or [Fraction(0)])
            point[x] = rng.choice([other, 1 / (other or Fraction(1))])
    return point


@pytest.fixture(scope="session")
def term():
    return read_term


@pytest.fixture(scope="session")
def sequent():
    return read_sequent


@pytest.fixture(scope="session")
def evaluate():
    return value_at


@pytest.fixture(scope="session")
def draw():
    return draw_point


@pytest.fixture(scope="session")
def mp():
    return MP
