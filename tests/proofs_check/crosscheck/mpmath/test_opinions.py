from fractions import Fraction
from types import SimpleNamespace

import pytest
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.sequent import Sequent
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.errors import InternalError
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point

TYPES = {"w": "sphere(3)"}
TYPES |= {"n": "integer", "Z": "normal(0, 1)", "far": "normal(1000, 1/100)", "z": "normal_vector(3, 1)"}


def at(statement, assume=(), **values):
    claim = claim_of("claim", statement, assume=assume, vars=TYPES)
    point = Point({parse(name, claim.scope): parse(str(x), claim.scope) for name, x in values.items()})
    return Sequent(claim.hypotheses, claim.statement), point


def confirmed(statement, assume=(), undefined=False, **values):
    sequent, point = at(statement, assume, **values)
    return confirm_witness(SimpleNamespace(sequent=sequent, point=point, undefined=undefined))


def rechecked(statement, assume=(), **values):
    sequent, point = at(statement, assume, **values)
    return recheck_proved(sequent, [point], Budget(30))


def test_precision_rises_until_the_difference_shows():
    assert confirmed("binomial(2*n, n) > 4**n/sqrt(pi*n)", n=10**6) == {"digits": 50, "points": 1}
    assert confirmed("exp(x) <= 1 + x", x=1) == {"digits": 50, "points": 1}
    assert confirmed("exp(x) <= 1 + x", x="1e-100") == {"digits": 500, "points": 1}


@pytest.mark.parametrize(
    ("statement", "assume", "undefined", "values"),
    [
        ("sin(x) <= 1/2", [], False, {"x": 0}),
        ("1 + x <= exp(x)", [], False, {"x": 0}),
        ("x < 0", ["x > 2"], False, {"x": 1}),
        ("n < 0", [], False, {"n": Fraction(1, 2)}),
        ("1/x < 0", [], False, {"x": 0}),
        ("1/x < 0", [], True, {"x": 1}),
    ],
)
def test_a_false_witness_is_an_internal_error(statement, assume, undefined, values):
    with pytest.raises(InternalError, match="mpmath contradicts"):
        confirmed(statement, assume, undefined, **values)


def test_what_mpmath_cannot_evaluate_is_neither_confirmed_nor_disputed():
    assert confirmed("exp(exp(exp(x))) < 0", x=100) is None
    assert rechecked("exp(exp(exp(x))) > 0", x=100)["points"] == 0


@pytest.mark.parametrize(
    ("statement", "values"),
    [
        ("exp(x) >= 1 + x + 1e-30", {"x": 0}),
        ("log(x) <= x - 1", {"x": -1}),
        ("Derivative(sin(x), x) == -cos(x)", {"x": 1}),
        ("Expectation(Abs(Z)) == 1", {}),
        ("Sum(k, (k, 1, n)) == n**2/2", {"n": 3}),
    ],
)
def test_a_wrong_proof_is_caught_at_its_point(statement, values):
    with pytest.raises(
        InternalError, match="".join(f"{name} = {x}" for name, x in values.items()) or "only point"
    ):
        rechecked(statement, **values)


@pytest.mark.parametrize(
    ("statement", "assume", "values"),
    [
        ("exp(x) > 1 + x", [], {"x": "1e-1500"}),
        ("(exp(x) - 1)/x >= 1", [], {"x": "1e-1500"}),
        ("log(1 + exp(-x)) > 0", [], {"x": "1e6"}),
        ("tanh(x) < 1", [], {"x": "1e6"}),
        ("x**2 > 2", ["x > sqrt(2)"], {"x": "sqrt(2)"}),
        ("x**2 < 2", ["Not(x >= sqrt(2))"], {"x": "sqrt(2) - 1e-900"}),
        ("floor(x**2) == 1", [], {"x": "sqrt(2) - 1e-900"}),
        ("floor(log(x)/log(2)) == 3", [], {"x": 8}),
        ("sqrt(x**2 - 2) == 0", [], {"x": "sqrt(2)"}),
        ("sin(x)**2 + cos(x)**2 == 1", [], {"x": "1e400"}),
        ("Derivative(x*exp(-(c*x)**2), x) == 1", [], {"x": 0, "c": "1e200"}),
        ("Expectation(exp(-10**8*(Z - 3/10)**2)*cosh(tanh(Z))) >= 1e-5", [], {}),
    ],
)
def test_rounding_raises_no_false_alarm(statement, assume, values):
    assert rechecked(statement, assume, **values)["digits"] == 50


@pytest.mark.parametrize(
    "statement",
    [
        "Probability(Abs(far - 1000) < 1) > 0.999 and Expectation(far**2) == 1000000.01",
        "Expectation(exp(2*Z)) == E**2",
        "Surely(norm(w) == 1) and Expectation(w[1]**4) == 1/5",
        "IsotropicNormal(2*z, 4) and Not(Gaussian(Z**2))",
        "Probability(exp(2*Z) >= 1) < 0.51",
        "Expectation(norm(z)) == sqrt(8/pi)",
    ],
)
def test_expectations_are_evaluated(statement):
    assert rechecked(statement)["points"] == 1
    assert confirmed(f"Not({statement})") is not None


def test_a_point_outside_the_hypotheses_does_not_count():
    assert rechecked("x > 1", ["x > 2"], x=0)["points"] == 0


@pytest.mark.parametrize(
    ("mean", "exact"),
    [
        ("Expectation(cos(Z))", "exp(-1/2)"),
        ("Expectation(1/(1 + Z**2))", "sqrt(pi*E/2)*erfc(1/sqrt(2))"),
        ("Expectation(norm(z))", "sqrt(8/pi)"),
        ("Probability(tanh(z[1] + z[2]) > 1/2)", "erfc(atanh(1/2)/2)/2"),
        ("Expectation(Abs(Z)**(1/2))", "2**(1/4)*Gamma(3/4)/sqrt(pi)"),
        ("Expectation(Iterate(sin(u), (u, Z), (k, 1, 3))**2 - sin(sin(sin(-Z)))**2 + cos(Z))", "exp(-1/2)"),
    ],
)
def test_a_quadrature_reaches_the_digits_that_it_states(mean, exact):
    sequent, point = at(f"{mean} == {exact}")
    with mp.workdps(70):
        interpreter = Interpreter(point, Budget(30))
        found, expected = (interpreter.evaluate(side).value for side in sequent.goal.args)
        assert interpreter.quadratures == [50] and abs(found - expected) < mp.mpf(10) ** -50


def test_a_mean_over_several_coordinates_is_said_to_be_rough():
    chance = "Probability(z[1] > Max(z[2], tanh(z[3])*0 + z[3]))"  # It is 1/3.
    assert rechecked(f"1/5 < {chance} < 1/2") == {"digits": 1, "points": 1}
    assert [rechecked(f"{chance} {relation}")["points"] for relation in (">= 1/2", "== 1/3")] == [0, 0]
    assert confirmed(f"{chance} > 1/2") is None


def test_a_mean_that_is_not_finite_gets_no_value():
    assert rechecked("Expectation(1/Abs(Z)) > 0")["points"] == 0


def test_derivatives_in_a_recursion_keep_their_digits():
    descent = "Iterate(u - Subs(Derivative((u + s)**2/4, s), s, 0), (u, sqrt(2)), (k, 1, 20))"
    assert rechecked(f"{descent} == sqrt(2)/2**20") == {"digits": 50, "points": 1}
    with pytest.raises(InternalError):
        rechecked(f"{descent} == sqrt(2)/2**20 + 1e-45")
