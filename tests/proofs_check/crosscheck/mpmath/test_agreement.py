"""The two evaluators on random terms. PROOFS_CHECK_FUZZ multiplies the number of examples."""

from collections import Counter
from fractions import Fraction

import pytest
from flint import arb, ctx
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.evaluation.numbers import Undecided, Undefined, ball_of
from proofs_check.crosscheck.mpmath.arithmetic import SAFETY, CannotTell, NoValue, inexact
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.terms.binding import expand
from proofs_check.terms.build import number
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Outcomes, Point, Table
from proofs_check.terms.scope import Scope

SCOPE = declare(
    Scope(),
    dict.fromkeys("xy", "real")
    | dict.fromkeys("nd", "integer")
    | dict.fromkeys("uv", "vector(d)")
    | dict.fromkeys("AB", "matrix(d, d)")
    | dict.fromkeys("XY", "random")
    | {"a": "sequence", "f": "function", "Z": "normal(x, y**2)", "W": "normal(0, 2)"}
    | {"z": "normal_vector(d, 3)", "w": "sphere(d)"},
)
SMOOTH = ["exp", "log", "sqrt", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "erfc"]
# A capital letter after $ stands for any of that symbol's expansions. The first two are leaves.
GRAMMAR = {
    "R": [
        *["$C", "$C", "($R + $R)", "($R - $R)", "$R*$R", "$R/($R)", "($R)**($C)", "($R)**($I)", "$I"],
        *[f"{name}($R)" for name in (*SMOOTH, "Abs", "floor", "ceiling", "sign", "f")],
        *["Min($R, $R)", "Max($R, $R)", "Piecewise(($R, $F), ($R, True))"],
    ],
    "C": ["x", "y", "0", "1", "2", "(1/2)", "(-3/2)", "pi", "E", "n"],
    "I": ["n", "2", "(n - 2)", "(-n)", "binomial($I, $I)", "factorial($I)", "floor($C)"],
    "F": [
        *["$C < $C", "$C == $C", "$R <= $R", "$R > $R", "$R != $R", "($F and $F)", "($F or $F)", "Not($F)"],
        *[
            "Implies($F, $F)",
            "$C < $R <= $R",
            "ForAll(a[k] >= $R/k, (k, $I, 3))",
            "Exists(a[k] == k, (k, 1, $I))",
        ],
    ],
    "S": [
        *["a[$I]", "u[$I]", "Sum(a[k]*$S, (k, $I, 3))", "Product(k + $C, (k, 1, $I))", "dot($V, $V)"],
        *["norm($V)", "trace($M)", "($M)[1, d]", "Iterate(s*$C + a[k], (s, $C), (k, 1, n))"],
        *["Indicator($V == $V)", "Indicator(Invertible($M))", "Sum(Sum(a[k - j], (j, 1, k)), (k, 1, n))"],
    ],
    "V": [
        "u",
        "v",
        "($V + $V)",
        "($C*$V)",
        "($M @ $V)",
        "($V @ $M)",
        "exp($V)",
        "($V/v)",
        "Sum(k*$V, (k, 1, n))",
    ],
    "M": ["A", "B", "($M @ $M)", "($M).T", "inverse($M)", "($M + eye(d))", "outer($V, $V)", "diag($V)"],
    "D": [
        "Derivative($T, x)",
        "Derivative($T, x, 2)",
        "Derivative($T, x, y)",
        "Subs(Derivative($T, x, 3), x, 0)",
    ],
    "T": [
        *["x", "(x*y + 1)", "($T + $T)", "$T*$T", "$T/($T)", "($T)**3", "($T)**y", "2**($T)", "Max($T, y)"],
        *[f"{name}($T)" for name in (*SMOOTH, "Abs", "floor")],
    ],
    "E": [
        "Expectation($P)",
        "Variance($P)",
        "Probability($Q)",
        "Expectation($P, $Q)",
        "Expectation($P*exp($L))",
    ],
    "P": [
        "$L",
        "X",
        "($P + $P)",
        "$P*$L",
        "Abs($L)",
        "Max($L, $C)",
        "norm(z)**2",
        "dot(u, w)**2",
        "cosh($L)",
    ],
    "L": ["Z", "W", "(Z - 2*W)", "dot(u, z)", "z[1]", "(Y*W + X)", "(Z*$C + $C)"],
    "Q": [
        "$L >= $C",
        "X < Y",
        "Abs($L) <= $C",
        "$L**2 > 2",
        "($Q and $Q)",
        "($Q or $Q)",
        "ForAll(z[i] < x, (i, 1, d))",
    ],
}


def spelled(symbol, random, depth):
    options = GRAMMAR[symbol]
    first, *rest = random.choice(options if depth > 0 or symbol == "C" else options[:2]).split("$")
    return first + "".join(spelled(part[0], random, depth - 1) + part[1:] for part in rest)


def random_point(random):
    def scalar():
        return number(Fraction(random.randint(-4, 6), random.choice([1, 1, 2, 3])))

    d = random.randint(1, 3)

    def vector():
        return tuple(scalar() for _ in range(d))

    def table():
        return Table(tuple(((number(k),), scalar()) for k in range(3)), scalar())

    values = {"x": scalar(), "y": scalar(), "n": number(random.randint(-1, 4)), "d": number(d)}
    values |= {name: vector() for name in "uv"} | {name: table() for name in "af"}
    values |= {name: tuple(vector() for _ in range(d)) for name in "AB"}
    values |= {name: Outcomes((scalar(), scalar())) for name in "XY"}
    return Point({SCOPE.variables[name]: x for name, x in values.items()}, (Fraction(1, 3), Fraction(2, 3)))


def first_opinion(term, point):
    try:
        with ctx.workprec(200):
            value = Evaluator(point, Budget(0.1)).value(term)
            return value if isinstance(value, bool) else ball_of(value)
    except Undefined:
        return "undefined"
    except Undecided:
        return None


def second_opinion(term, point):
    try:
        with mp.workdps(60):
            value = Interpreter(point, Budget(2), thorough=True).evaluate(expand(term))
            return value if isinstance(value, bool) else inexact(value)
    except NoValue:
        return "undefined"
    except CannotTell:
        return None


def as_ball(x):
    mantissa, exponent = x.man_exp
    return arb(int(mantissa) * int(mp.sign(x))) * arb(2) ** int(exponent)


@pytest.mark.parametrize(
    ("symbol", "examples"), [("R", 600), ("F", 300), ("S", 300), ("D", 150), ("E", 80)], ids=str
)
def test_the_evaluators_agree(symbol, examples, fuzz):
    def case(random):
        text, point = spelled(symbol, random, random.choice([2, 3, 4])), random_point(random)
        term = parse(text, SCOPE)
        first = first_opinion(term, point)
        second = None if first is None else second_opinion(term, point)
        if isinstance(first, arb) and second not in (None, "undefined"):
            with ctx.workprec(300):
                reach = arb(as_ball(second.value), (SAFETY * as_ball(second.error)).upper())
                assert first.overlaps(reach), f"{text} at {point}"
        elif second is not None:
            assert first == second, f"{text} at {point}"
        return "undecided" if second is None else "compared"

    tally = Counter(fuzz(case, examples, batch=40))
    assert tally["compared"] > 2 * tally["undecided"]
