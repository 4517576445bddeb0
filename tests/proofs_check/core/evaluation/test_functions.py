"""Every function three ways: against mpmath, at two precisions, and by an identity. Then on wide boxes."""

from fractions import Fraction
from random import Random

import pytest
from flint import arb, ctx, fmpq
from mpmath import mp

from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.evaluation.numbers import Undefined, ball_of
from proofs_check.core.evaluation.scalars import bounds, decide, enclose
from proofs_check.operators import FUNCTIONS
from proofs_check.terms.build import number
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope

SCOPE = declare(Scope(), {"x": "real", "n": "integer"})
X, N = SCOPE.variables["x"], SCOPE.variables["n"]
# term: (mpmath's version, a term with the same value)
CASES = {
    "sqrt(Abs(x))": (lambda x, n: mp.sqrt(abs(x)), "exp(log(x**2)/4)"),
    "exp(x)": (lambda x, n: mp.exp(x), "cosh(x) + sinh(x)"),
    "log(x**2)": (lambda x, n: mp.log(x**2), "2*log(Abs(x))"),
    "Abs(x)": (lambda x, n: abs(x), "sqrt(x**2)"),
    "floor(pi*x)": (lambda x, n: mp.floor(mp.pi * x), "ceiling(pi*x) - 1"),
    "ceiling(E*x)": (lambda x, n: mp.ceil(mp.e * x), "-floor(-E*x)"),
    "sin(x)": (lambda x, n: mp.sin(x), "cos(x - pi/2)"),
    "cos(x)": (lambda x, n: mp.cos(x), "1 - 2*sin(x/2)**2"),
    "tan(x)": (lambda x, n: mp.tan(x), "sin(x)/cos(x)"),
    "atan(x)": (lambda x, n: mp.atan(x), "2*atan(x/(1 + sqrt(1 + x**2)))"),
    "sinh(x)": (lambda x, n: mp.sinh(x), "(exp(x) - exp(-x))/2"),
    "cosh(x)": (lambda x, n: mp.cosh(x), "sqrt(1 + sinh(x)**2)"),
    "tanh(x)": (lambda x, n: mp.tanh(x), "1 - 2/(1 + exp(2*x))"),
    "asinh(x)": (lambda x, n: mp.asinh(x), "log(x + sqrt(1 + x**2))"),
    "asin(x/(1 + Abs(x)))": (lambda x, n: mp.asin(x / (1 + abs(x))), "atan(x/sqrt(1 + 2*Abs(x)))"),
    "acos(x/(1 + Abs(x)))": (lambda x, n: mp.acos(x / (1 + abs(x))), "pi/2 - atan(x/sqrt(1 + 2*Abs(x)))"),
    "atanh(x/(1 + Abs(x)))": (
        lambda x, n: mp.atanh(x / (1 + abs(x))),
        "log((1 + Abs(x) + x)/(1 + Abs(x) - x))/2",
    ),
    "Gamma(x + E)": (lambda x, n: mp.gamma(x + mp.e), "pi/(sin(pi*(x + E))*Gamma(1 - x - E))"),
    "erf(x)": (lambda x, n: mp.erf(x), "1 - erfc(x)"),
    "erfc(x)": (lambda x, n: mp.erfc(x), "2 - erfc(-x)"),
    "Min(x, n)": (min, "(x + n - Abs(x - n))/2"),
    "Max(x, n)": (max, "x + n - Min(x, n)"),
    "factorial(n**2)": (lambda x, n: mp.factorial(n**2), "Product(k, (k, 1, n**2))"),
    "binomial(n, 3)": (lambda x, n: mp.binomial(n, 3), "binomial(n - 1, 2) + binomial(n - 1, 3)"),
    "x**n": (lambda x, n: x**n, "x**(n + 1)/x"),
    "Abs(x)**x": (lambda x, n: abs(x) ** x, "exp(x*log(Abs(x)))"),
}


def value(text, x=0, n=0, bits=128):
    with ctx.workprec(bits):
        return Evaluator(Point({X: number(x), N: number(n)})).value(parse(text, SCOPE))


def ball(text, x, n, bits):
    with ctx.workprec(bits):
        return ball_of(value(text, x, n, bits))


def test_every_function_has_a_case():
    assert {text.partition("(")[0] for text in CASES} >= FUNCTIONS.keys()


@pytest.mark.parametrize("text", CASES)
def test_three_ways(text):
    reference, same = CASES[text]
    random = Random(text)
    for _ in range(25):
        x = Fraction(random.randint(1, 9999) * random.choice([1, -1]), random.choice([300, 1000, 10**9]))
        n = random.randint(-9, 9)
        rough, fine = ball(text, x, n, 64), ball(text, x, n, 256)
        with mp.workdps(120), ctx.workprec(500):
            expected = arb(mp.nstr(mp.mpf(reference(mp.mpf(x.numerator) / x.denominator, n)), 110))
            assert fine.overlaps(expected * arb(1, 1e-100))
        assert rough.overlaps(fine) and fine.rel_accuracy_bits() > 200
        assert fine.overlaps(ball(same, x, n, 256))


@pytest.mark.parametrize("text", [text for text in CASES if "n" not in map(str, parse(text, SCOPE).free)])
def test_a_box_holds_the_values_in_it(text):
    random, term, enclosed = Random(text), parse(text, SCOPE), 0
    for _ in range(40):
        low, width = Fraction(random.randint(-80, 80), 8), Fraction(random.choice([1, 4, 16, 64]), 16)
        if found := bounds(term, {X: (arb(float(low)), arb(float(low + width)))}):
            enclosed += 1
            for step in range(9):
                inside = ball(text, low + width * step / 8, 0, 128)
                assert not (inside < found[0] or inside > found[1])
    assert enclosed > 10


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(f"{name}(0)", 0) for name in ("sin", "tan", "atan", "sinh", "tanh", "asinh", "erf", "sqrt")],
        *[(f"{name}(0)", 1) for name in ("exp", "cos", "cosh", "erfc", "factorial")],
        *{"log(1)": 0, "0**0": 1, "0**(1/2)": 0, "(-2)**(6/2)": -8, "(27/8)**(2/3)": fmpq(9, 4)}.items(),
        *{"(-1)**(10**100 + 1)": -1, "floor(log(E**3))": 3, "(-2)**(sqrt(2)**2)": 4}.items(),
        *{"binomial(-2, 3)": -4, "binomial(2, 3)": 0, "binomial(-1, -1)": 0, "binomial(-5, 0)": 1}.items(),
    ],
)
def test_exact_values(text, expected):
    found = value(text)
    assert isinstance(found, fmpq) and found == expected


@pytest.mark.parametrize(
    "text", ["log(-1)", "log(0)", "sqrt(-1/10**40)", "0**(-1)", "(-8)**(1/3)", "tan(pi/2)", "factorial(-1)"]
)
def test_outside_a_domain_is_undefined_and_not_merely_incomparable(text):
    with pytest.raises(Undefined):
        value(f"Not({text} < 0)")
    assert decide(parse(f"Not({text} < 0)", SCOPE), {}) is None


def test_an_enclosure_holds_the_value_that_mpmaths_intervals_miss():
    found = enclose(parse("exp(3893924827815215/2**50)", SCOPE), {})
    with mp.workdps(60), ctx.workprec(200):
        assert found.contains(arb(mp.nstr(mp.exp(mp.mpf(3893924827815215) / 2**50), 50)))


def test_the_square_of_a_ball_around_zero_is_not_negative():
    assert bounds(parse("sqrt(x**2)", SCOPE), {X: (arb(-1), arb(1))})[0] == 0
    assert enclose(parse("x**2", SCOPE), {X: arb(0, 1)}) < 1.01
    assert enclose(parse("1/x", SCOPE), {X: arb(0, 1)}) is None


def test_erfc_keeps_its_relative_accuracy_far_out():
    assert ball("erfc(x)", 700_000, 0, 128).rel_accuracy_bits() > 60
    assert enclose(parse("erfc(x)", SCOPE), {X: arb(700_000)}) > 0


@pytest.mark.parametrize("x", [10_001, 123_457, 10**9, 10**12])
@pytest.mark.parametrize("bits", [96, 512, 3072])
def test_erfc_far_out_is_tight_and_holds_mpmaths_value(x, bits):
    found = ball("erfc(x)", x, 0, bits)
    with mp.workprec(2 * bits), ctx.workprec(2 * bits):
        value = mp.erfc(x)
        assert found.contains(arb(int(value.man)) * arb(2) ** int(value.exp))
    assert found.rel_accuracy_bits() > bits - 2 * x.bit_length() - 10


def test_a_formula_on_a_box_is_read_left_to_right():
    box = {X: (arb(-2), arb(-1))}
    assert decide(parse("Implies(x > 0, log(x) < 0)", SCOPE), box) is True
    assert decide(parse("x > 0 and log(x) < 0", SCOPE), box) is False
    assert decide(parse("0 < x < log(x)", SCOPE), box) is None
    assert decide(parse("x < -3/2", SCOPE), box) is None
