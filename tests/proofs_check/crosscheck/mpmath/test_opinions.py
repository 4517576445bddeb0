from fractions import Fraction
from types import SimpleNamespace

import pytest

from proofs_check.budget import Budget
from proofs_check.claims.jsonl import claim_of
from proofs_check.core.sequent import Sequent
from proofs_check.crosscheck.mpmath import confirm_witness, recheck_proved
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
        "Expectation(cos(Z)) == exp(-1/2)",
        "Expectation(norm(z)) == sqrt(8/pi)",
    ],
)
def test_expectations_are_evaluated(statement):
    assert rechecked(statement)["points"] == 1
    assert confirmed(f"Not({statement})") is not None


def test_a_point_outside_the_hypotheses_does_not_count():
    assert rechecked("x > 1", ["x > 2"], x=0)["points"] == 0
