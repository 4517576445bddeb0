import json
from dataclasses import replace
from fractions import Fraction

import pytest

from proofs_check.claims.jsonl import claim_of
from proofs_check.core.sequent import Sequent
from proofs_check.core.witness import certify, read_certificate
from proofs_check.errors import InputError
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Outcomes, Point, Root, Table

TYPES = {"n": "integer", "u": "vector(n)", "V": "orthogonal(2)", "X": "random", "a": "sequence"}
TYPES |= {"s": "real", "Z": "normal(0, s)", "b": "sequence(integer)"}
HALVES = (Fraction(1, 2), Fraction(1, 2))


def attempt(statement, assume=(), *, chances=(Fraction(1),), **values):
    claim = claim_of("claim", statement, assume=assume, vars=TYPES)

    def read(x, expected=None):
        if isinstance(x, str | int):
            return parse(str(x), claim.scope, expected=expected)
        if isinstance(x, dict):
            return Table(tuple(((read(key),), read(entry)) for key, entry in x.items()), read(0))
        if isinstance(x, Outcomes):
            return Outcomes(read(x.values))
        return x if isinstance(x, Root) else tuple(map(read, x))

    point = Point({read(name): read(x, read(name).sort) for name, x in values.items()}, chances)
    return certify(Sequent(claim.hypotheses, claim.statement), point)


def test_a_refutation_shows_the_link_that_fails_and_its_sides():
    found = attempt("0 <= x**2 <= x", x="3/2")
    assert (found.refutation.undefined, str(found.offending)) == (False, "x**2 <= x")
    assert (found.refutation.point.texts(), found.sides) == ({"x": "3/2"}, {"left": "9/4", "right": "3/2"})


def test_close_sides_are_given_to_enough_digits_to_differ():
    sides = attempt("exp(x) >= 1 + x + 1e-30", x=0).sides
    assert Fraction(sides["right"]) - Fraction(sides["left"]) == Fraction(1, 10**30)


def test_a_failing_instance_is_named():
    assert "for k = 2" in attempt("ForAll(a[k] <= 1, (k, 1, 3))", a={2: 5}).reason


def test_an_undefined_goal_is_ill_defined():
    found = attempt("x/x == 1", x=0)
    assert (found.refutation.undefined, str(found.offending), found.sides) == (True, "x/x", None)


def test_witnesses_read_as_formulas():
    found = attempt("x + y + r < 0", x="12e40", y="1e-30", r=Root((-1, -1, 0, 2), 0))
    assert found.refutation.point.texts() == {
        "r": "CRootOf(2*x**3 - x - 1, 0)",
        "x": "12*10**40",
        "y": "1/10**30",
    }


# Each has a genuine witness, and a forgery that differs from it in one thing.
@pytest.mark.parametrize(
    ("statement", "assume", "genuine", "forged"),
    [
        ("x <= 1", [], {"x": 2}, {"x": 1}),
        ("x < 0", ["x > 1"], {"x": 2}, {"x": 1}),
        ("x < 0", ["x**2 == 2"], {"x": "sqrt(2)"}, {"x": "sqrt(2) + 1e-900"}),
        ("x > 5", ["Not(log(x) > 0)"], {"x": 1}, {"x": -1}),
        ("x > 5", ["sin(x)**2 + cos(x)**2 <= 1"], {"x": 0}, {"x": 1}),
        ("sin(x) <= 1/2", [], {"x": 1}, {"x": 0}),
        ("x > 5", [], {"x": 1}, {"x": "1/0"}),
        ("x > 5", [], {"x": 1, "y": 1}, {"x": "y"}),
        ("x > 5", [], {"x": Root((-2, 0, 1), 1)}, {"x": Root((2, 0, 1), 0)}),
        ("n > 5", [], {"n": 1}, {"n": "1/2"}),
        ("n > 5", [], {"n": 1}, {"n": Root((-2, 0, 1), 1)}),
        ("b[1] > 5", [], {"b": {1: 1}}, {"b": {1: "1/2"}}),
        ("b[1] > 5", [], {"b": "Lambda(t, t)"}, {"b": "Lambda(t, t/2)"}),
        ("a[0] > 5", [], {"a": "Lambda(t, t)"}, {"a": "Lambda(t, 1/t)"}),
        ("norm(u) > 5", [], {"n": 1, "u": [1]}, {"u": [1, 1]}),
        ("norm(u) > 5", [], {"n": 1, "u": [1]}, {"n": 0, "u": []}),
        ("trace(V) > 5", [], {"V": [[0, 1], [1, 0]]}, {"V": [[1, 1], [0, 1]]}),
        ("Variance(Z) > 5", [], {"s": 0}, {"s": -1}),
        ("Variance(X) > 5", ["X >= 0"], {"X": Outcomes((0, 1)), "chances": HALVES}, {"X": Outcomes((-1, 1))}),
        ("Variance(X) > 5", [], {"X": Outcomes((0, 1)), "chances": HALVES}, {"chances": (2, -1)}),
        ("Variance(X) > 5", [], {"X": Outcomes((0, 1)), "chances": HALVES}, {"chances": (1, 1)}),
        ("Variance(X) > 5", [], {"X": Outcomes((0, 1)), "chances": HALVES}, {"X": Outcomes((0,))}),
        ("a[1] > 5", ["ForAll(a[k] >= 0, (k, integer))"], {"a": {1: 1}}, {"a": {1: 1, 99: -1}}),
        ("ForAll(x**2 > 0, x)", [], {"x": 0}, {"x": 1}),
    ],
)
def test_forgeries_are_rejected(statement, assume, genuine, forged):
    assert not attempt(statement, assume, **genuine).refutation.undefined
    assert attempt(statement, assume, **genuine | forged) is None


def test_every_variable_needs_a_value():
    assert attempt("x > 0 and y > 0", x=0) is None


def stored():
    values = {
        "x": Root((-1, -1, 0, 1), 0),
        "n": 2,
        "u": [1, "sqrt(2)"],
        "a": {1: "1/3"},
        "X": Outcomes((0, 1)),
    }
    found = attempt("x + norm(u) + a[1] < Expectation(X)", ["x**3 == x + 1"], chances=HALVES, **values)
    return found, json.loads(json.dumps(found.certificate))


def test_a_stored_witness_is_certified_again():
    found, certificate = stored()
    assert certify(*read_certificate(certificate)) == found
    sequent, point = read_certificate(certificate)
    assert certify(sequent, replace(point, probabilities=(Fraction(1),))) is None


@pytest.mark.parametrize("damage", [{"version": 2}, {"goal": 10**6}, {"witness": {}}, {"terms": [["add"]]}])
def test_a_damaged_certificate_gets_a_message(damage):
    with pytest.raises(InputError):
        read_certificate(stored()[1] | damage)
