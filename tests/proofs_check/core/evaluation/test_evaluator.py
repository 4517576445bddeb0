from fractions import Fraction

import pytest
from flint import arb
from mpmath import mp

from proofs_check.core.evaluation.evaluator import Evaluator, refined
from proofs_check.core.evaluation.numbers import Undecided, Undefined, ball_of
from proofs_check.terms.build import FALSE, TRUE, number
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Outcomes, Point, Root, Table
from proofs_check.terms.scope import Scope

SCOPE = declare(
    Scope(),
    {"x": "real", "r": "real", "d": "integer", "u": "vector(d)", "A": "matrix(d, d)", "a": "sequence"}
    | {"f": "function", "X": "random", "G": "event", "w": "sphere(3)", "z": "normal_vector(d, 4)"}
    | {"Z": "normal(0, 1)", "W": "normal(1, 4)", "K": "normal(3, 0)", "g": "sequence(normal(0, 1))"},
)
ONE, TWO = number(1), number(2)
VALUES = {
    "x": number(0),
    "r": Root((-1, -1, 0, 0, 0, 1), 0),
    "d": TWO,
    "u": (number(3), number(4)),
    "A": ((ONE, TWO), (number(0), ONE)),
    "a": Table((((ONE,), number(5)), ((TWO,), number(7))), ONE),
    "f": parse("Lambda(t, 1/t)", SCOPE),
    "X": Outcomes((number(-1), number(3))),
    "G": Outcomes((TRUE, FALSE)),
}
POINT = Point({SCOPE.variables[name]: x for name, x in VALUES.items()}, (Fraction(3, 4), Fraction(1, 4)))


def value(text):
    return refined(lambda: Evaluator(POINT).value(parse(text, SCOPE)))


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(2)*sqrt(3) == sqrt(6) and 1/(sqrt(2) - 1) == sqrt(2) + 1 and r**5 == r + 1",
        "exp(log(2)/2) == sqrt(2) and log(6) == log(2) + log(3) and cosh(1)**2 - sinh(1)**2 == 1",
        "sin(pi/6) == 1/2 and cos(5*pi/6) == -sqrt(3)/2 and erfc(1) + erfc(-1) == 2",
        "sqrt(2) != sqrt(2) + 1/10**200 and 9**9**9 > 2 and exp(exp(100)) > 2",
        "x == 0 or 1/x > 0",
        "Implies(x > 0, log(x) > 0) and Piecewise((1/x, x != 0), (7, True)) == 7",
        "Sum(1/x, (k, 1, 0)) == 0 and Product(k, (k, 3, 1)) == 1 and Sum(u, (k, 1, 0)) == 0",
        "Sum(a[k], (k, 0, 2)) == 13 and Iterate(2*s + k, (s, 1), (k, 1, 2)) == 8",
        "Sum(Sum(k, (k, 1, k)), (k, 1, 3)) == 10",
        "ForAll(a[k] >= 1, (k, integer)) and Not(ForAll(a[k + 9] < 7, (k, integer)))",
        "norm(u) == 5 and (A @ u)[1] == 11 and (u @ A)[2] == 10 and inverse(A)[1, 2] == -2",
        "Derivative(sin(x)/(1 + x), x, 3) == 5 and Derivative(Abs(x - 1), x) == -1",
        "tan(x) == x + x**3/3 + O(x**5)",
        "Expectation(X) == 0 and Variance(X) == 3 and Probability(G) == 3/4 and Expectation(X, G) == -1",
        "Expectation(W**3) == 13 and Expectation(X**2*W) == 3 and Expectation(exp(W)) == E**3",
        "Expectation(K**2) == 9 and Probability(K >= 3) == 1 and Probability(Z == 0) == 0",
        "Expectation(norm(z)**4) == 128 and Expectation((g[1] + g[2] + g[1])**2) == 5",
        "Expectation(exp(Z**2/4)) == sqrt(2) and Not(Integrable(exp(Z**2/2)))",
        "Expectation(Abs(dot(u, z))) == 10*sqrt(2/pi) and Expectation(Max(Z, g[1])) == 1/sqrt(pi)",
        "Probability(ForAll(Abs(z[i]) <= 2, (i, 1, d))) == erf(1/sqrt(2))**2",
        "Probability(Z**2 > 2) == erfc(1) and Probability(exp(Z) > 1) == 1/2",
        "Expectation(w[1]**4) == 1/5 and Expectation(w[1]**2*w[3]**2) == 1/15 and Surely(norm(w) == 1)",
        "Gaussian(A @ z) and Not(Gaussian(Z**2)) and Not(Gaussian(X*Z)) and Not(Surely(Z < 100))",
        "IsotropicNormal(z/2, 1) and Derivative(Expectation(exp(x*W)), x, 2) == 5",
    ],
)
def test_true(text):
    assert value(text) is True


@pytest.mark.parametrize(
    ("text", "offending"),
    [
        ("x/x == 1", "x/x"),
        ("1 < x < 1/x", "1/x"),
        ("0*(1/(sqrt(2)**2 - 2)) == 0", "1/(sqrt(2)**2 - 2)"),
        ("u[0] + u[d] > 0", "u[0]"),
        ("ForAll(u[k] > 9, (k, 1, 3))", "u[k]"),
        ("inverse(A - eye(d)) == A", "inverse(A - eye(d))"),
        ("Derivative(log(x), x) > 0", "log(x)"),
        ("Expectation(log(X)) > 0", "log(X)"),
        ("Expectation(sqrt(Z)) > 0", "sqrt(Z)"),
        ("Expectation(exp(Z**2)) > 0", "Expectation(exp(Z**2))"),
    ],
)
def test_undefined_names_the_term(text, offending):
    with pytest.raises(Undefined) as raised:
        value(text)
    assert str(raised.value.term) == offending


@pytest.mark.parametrize(
    "text",
    [
        "sin(1)**2 + cos(1)**2 == 1",
        "exp(exp(exp(100))) > 2",
        "Derivative(Abs(x), x) == 0",
        "Derivative(sqrt(x), x) > 0",
        "Derivative(floor(x), x) == 0",
        "Derivative(Piecewise((1, x == 0), (0, True)), x) == 0",
        "f(0) > 0",
        "Surely(Z != 0)",
        "Expectation(1/Z) == 0",
        "Expectation(exp(Z**2/2)*cos(Z)) < 9",
        "Probability(Z > 0 and Z + W > 0) > 0",
        "ForAll(exp(t) > 0, t)",
        "Sum(1/k, (k, 1, 10**12)) > 0",
    ],
)
def test_what_cannot_be_computed_is_undecided(text):
    with pytest.raises(Undecided):
        value(text)


@pytest.mark.parametrize(
    ("body", "function", "kinks"),
    [
        ("log(1 + exp(3*Z))", lambda g: mp.log(1 + mp.exp(3 * g)), []),
        ("cos(W)*atan(W)", lambda g: mp.cos(1 + 2 * g) * mp.atan(1 + 2 * g), []),
        ("1/(1/100 + Z**2)", lambda g: 1 / (mp.mpf(1) / 100 + g * g), [0]),
        ("Max(tanh(Z), 1/2)*exp(4*Z)", lambda g: max(mp.tanh(g), 0.5) * mp.exp(4 * g), [mp.atanh(0.5)]),
        ("Indicator(Z**3 > 8)", lambda g: int(g > 2), [2]),
        ("Z**3*Indicator(1 < Z < 2)*exp(Z)", lambda g: g**3 * (1 < g < 2) * mp.exp(g), [1, 2]),
        # A root's branch point gives Arb a tight, wrong ball if the integrand does not report it.
        ("sqrt(Abs(Z - 1))", lambda g: mp.sqrt(abs(g - 1)), [1]),
        ("sqrt(Z**2 + 1/100)", lambda g: mp.sqrt(g * g + mp.mpf(1) / 100), [0]),
    ],
)
def test_expectations_against_quadrature(body, function, kinks):
    found = ball_of(value(f"Expectation({body})"))
    expected = float(mp.quad(lambda g: function(g) * mp.npdf(g), sorted({*range(-16, 17, 4), *kinks})))
    assert found.overlaps(expected * arb(1, 1e-11)) and found.rel_accuracy_bits() > 20


def test_functions_of_a_chi_square_variable():
    assert ball_of(value("Expectation(norm(z))")).overlaps((2 * arb.pi()).sqrt())
    assert abs(ball_of(value("Probability(norm(z)**2 > 8)")) - arb(-1).exp()) < 1e-8
