"""mpmath evaluates each axiom of probability at many informative points, and without each side condition."""

import random
from fractions import Fraction

import pytest
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.core.facts import schema_of
from proofs_check.crosscheck.mpmath.arithmetic import NoValue
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.library.probability import AXIOMS
from proofs_check.terms.binding import instance
from proofs_check.terms.build import FALSE, TRUE, conjunction, number
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Outcomes, Point, Table
from proofs_check.terms.scope import Scope

POINTS, DRAWS = 15, 400
#: Where an axiom says something. test_axioms.py has `bounded_between`.
INFORMATIVE = {
    "expectation_null": "Surely(X >= 0) and not Surely(X == 0)",  # as its contrapositive
    "subgaussian_by_definition": "SubGaussian(X, v) and 3*Variance(X) > v",
    "subgaussian_mgf": "SubGaussian(X, v) and 3*Variance(X) > v and s != 0",
    "subgaussian_moments": "SubGaussian(X, v) and 3*Variance(X) > v",
    "uniform_distribution": "a < t < b",
    "uniform_mgf": "s != 0",
    "uniform_extremes": "lo < hi",
    "exponential_distribution": "t > 0",
    "exponential_mgf": "s != 0 and s < c",
    "exponential_extremes": "lo < hi",
    "independent_events": "Independent(A) and lo < hi and 0 < Probability(ForAll(A[k], (k, lo, hi))) < 1",
    "khintchine": "lo < hi and a[lo]*a[hi] != 0",
}
SLOPES = [number(sign * Fraction(2) ** k) for k in range(-12, 7, 2) for sign in (1, -1)]


def points(name):
    rng, variables = random.Random(name), schema_of(name).variables

    def rational():
        return Fraction(rng.randint(-6, 6), rng.choice([1, 2, 3]))

    for _ in range(DRAWS):
        weights = [rng.randint(1, 4) for _ in range(rng.choice([2, 3]))]
        chances = tuple(Fraction(weight, sum(weights)) for weight in weights)
        xs = [rational() for _ in chances]
        mean = sum(p * x for p, x in zip(chances, xs, strict=True))
        xs = rng.choice([xs, list(map(abs, xs)), *[[x - mean for x in xs]] * 3])
        variance = sum(p * x * x for p, x in zip(chances, xs, strict=True))
        given = {"v": variance * rng.choice([Fraction(1, 2), 1, Fraction(5, 4), 2]), "lo": rng.randint(0, 2)}
        given["hi"] = given["lo"] + rng.randint(-1, 2)
        values = {}
        for x in variables:
            if x.sort.law == "measurable" and x.sort.result:  # events on two coins, which may share one
                chances = tuple(
                    p * q for p in (chances[0], 1 - chances[0]) for q in (chances[1], 1 - chances[1])
                )
                coins = {given["lo"]: 1, given["lo"] + 1: rng.choice([1, 2, 2, 2])}
                rows = (
                    [((number(k),), TRUE if n & coin else FALSE) for k, coin in coins.items()]
                    for n in range(4)
                )
                values[x] = Outcomes(tuple(Table(tuple(row), TRUE) for row in rows))
            elif x.sort.law == "measurable":
                values[x] = Outcomes(tuple(map(number, xs)))
            elif x.sort.result and not x.random:
                values[x] = Table(tuple(((number(k),), number(rational())) for k in range(5)), number(0))
            elif not x.random:
                values[x] = number(given.get(x.name, rational()))
        point = Point(values, chances)
        if all(map(Interpreter(point, Budget(30)).is_well_typed, variables)):
            yield point


def holds(formula, point):
    if formula.op == "forall":  # over all slopes
        formula = conjunction(*(instance(formula, s) for s in SLOPES))
    with mp.workdps(30):
        try:
            return Interpreter(point, Budget(30)).evaluate(formula)
        except NoValue:
            return False


def test_every_axiom_is_tested():
    assert AXIOMS.keys() == {*INFORMATIVE, "bounded_between"}


@pytest.mark.parametrize("name", INFORMATIVE)
def test_an_axiom_holds_at_many_informative_points(name):
    schema, seen = schema_of(name), set()
    informative = parse(INFORMATIVE[name], Scope().with_variables(*schema.variables))
    for point in points(name):
        assert not all(holds(it, point) for it in schema.hypotheses) or holds(schema.statement, point), point
        seen |= {str(point)} if holds(informative, point) else set()
        if len(seen) == POINTS:
            break
    assert len(seen) == POINTS


@pytest.mark.parametrize(
    ("name", "dropped"), [(name, it) for name in INFORMATIVE for it in schema_of(name).hypotheses], ids=str
)
def test_an_axiom_fails_without_a_side_condition(name, dropped):
    schema = schema_of(name)
    kept = [it for it in schema.hypotheses if it is not dropped]
    assert any(all(holds(it, x) for it in kept) and not holds(schema.statement, x) for x in points(name))
