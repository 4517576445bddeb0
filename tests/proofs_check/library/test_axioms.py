"""Each axiom holds at many informative points, and needs each side condition. mpmath evaluates them."""

import random
from fractions import Fraction

import pytest
from mpmath import mp

from proofs_check.budget import Budget
from proofs_check.core.facts import schema_of
from proofs_check.crosscheck.mpmath.arithmetic import CannotTell, NoValue
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.library import analysis, axioms, convexity, probability, rotations
from proofs_check.library.matrix_axioms import MATRIX_AXIOMS
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import conjuncts, make, negation, number, rebuild, var
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope
from proofs_check.terms.tree import INTEGER

# Those of convexity, matrices, analysis and rotations have test files of their own.
APART = convexity.AXIOMS | MATRIX_AXIOMS | analysis.CLASSICAL_VALUES | rotations.AXIOMS
AXIOMS = {name: fact for name, fact in axioms.AXIOMS.items() if name not in APART}
AXIOMS = {name: fact for name, fact in AXIOMS.items() if name not in probability.AXIOMS}
# This one needs a variable with infinitely many values.
AXIOMS["bounded_between"] = probability.AXIOMS["bounded_between"]
POINTS = 25
DRAWS = 1500

#: Where the conclusion says something: the range is not short, the matrix is no number, the variable varies.
INFORMATIVE = {
    "product_step": "hi > lo and Product(a[k], (k, lo, hi)) != 0 and a[hi] != 1",
    "recursion_step": "hi > lo and f(hi, start) != f(lo, start) != start",
    "vector_recursion_step": "hi > lo and d > 1 and f(hi, start) != f(lo, start) != start",
    "inverse": "A != A.T",
    "inverse_unique": "A != A.T",
    "dominated": "not Surely(Abs(X) <= 1000)",
    "bounded_between": "not Surely(X == 0)",
    "expectation_positive": "not Surely(X >= Expectation(X))",
    "normal_distribution": "t != mu and v != 1",
    "normal_absolute_mean": "v != 0 and v != 1 and mu != 0",
    "chi_square_mgf": "hi > lo and c*v != 0",
    "independent_coordinates": "hi > lo and 1/100 < Probability(P(z[1])) < 99/100",
    "normal_rotation": "v > 0 and d > 1 and V != V.T and Expectation(f(z)) != Expectation(f(2*z))",
}
#: Values by type, with a random number for each {}.
FUNCTIONS = {
    "sequence": ["Lambda(k, {}*k**2 + {}*k + {})"],
    "function(integer, real, real)": ["Lambda((k, x), {}*x**2 + k*x + {})"],
    "function(integer, vector(d), vector(d))": ["Lambda((k, u), {}*u*u + k*u[d]*ones(d) + {}*u)"],
    "function(real, relation)": ["Lambda(x, x < {})", "Lambda(x, -1 < x < {})", "Lambda(x, x**2 > {})"],
    "function(vector(d), real)": [
        "Lambda(u, (u[1] + {})**3*(u[d] + {}))",
        "Lambda(u, u[d]**2 + exp({}*u[1]))",
        "Lambda(u, exp({}*u[1]**2))",
    ],
}
# A finite space has nothing that is not integrable. So outcome n = 1, 2, ... has probability 2**-n, and a
# measurable variable is c*r**n, which is integrable just if |r| < 2. Forty outcomes tell these r apart.
RATIOS = ["-3", "-5/4", "1/2", "1", "6/5", "5/4", "4/3", "4/3", "2"]
OVER_OUTCOMES = {
    "surely": ("sequence(relation)", "ForAll(B[n], (n, 1, 40))"),
    "bounded": ("sequence", "Abs(B[40]) < 100"),
    "integrable": ("sequence", "Abs(B[40])/2**40 < 1/1000"),
    "expectation": (
        "sequence",
        "Piecewise((Sum(B[n]/2**n, (n, 1, 40)), Abs(B[40])/2**40 < 1/1000), (log(0), True))",
    ),
}
OUTCOME = var("outcome", INTEGER)


def rational(rng):
    return Fraction(rng.randint(-6, 6), rng.choice([1, 2, 3]))


def numbers(value):
    return tuple(map(numbers, value)) if isinstance(value, list) else number(Fraction(value))


def orthogonal(rng, size):
    """A product of reflections."""
    rows = [[Fraction(i == j) for j in range(size)] for i in range(size)]
    for _ in range(rng.choice([1, 2, 2])):
        u = [rng.choice([-2, -1, 1, 2, 3]) for _ in range(size)]
        along = [2 * sum(x * y for x, y in zip(row, u, strict=True)) / sum(x * x for x in u) for row in rows]
        rows = [[x - c * y for x, y in zip(row, u, strict=True)] for row, c in zip(rows, along, strict=True)]
    return rows


def drawn(name, rng):
    """A point, and terms for the functions and the measurable variables."""
    variables = schema_of(name).variables
    scope = Scope().with_variables(*variables, OUTCOME)
    size, values, terms = rng.randint(1, 3), {}, {}
    for variable in variables:
        sort = variable.sort
        if sort.law == "measurable":
            terms[variable] = parse(f"{rng.randint(-2, 9)}*({rng.choice(RATIOS)})**outcome", scope)
        elif sort.result:
            text = rng.choice(FUNCTIONS[AXIOMS[name].vars[variable.name]])
            terms[variable] = parse(text.format(*(f"({rational(rng)})" for _ in "abc")), scope, expected=sort)
        elif sort.law == "orthogonal":
            values[variable] = orthogonal(rng, size)
        elif sort.kind == "matrix":
            values[variable] = [[rng.randint(-2, 2) for _ in range(size)] for _ in range(size)]
        elif sort.kind == "integer":
            values[variable] = {"d": size, "lo": rng.choice([0, 1, 1, 1, 2, 3])}.get(
                variable.name, rng.choice([0, 1, 2, 2, 3, 3])
            )
        elif not sort.law:
            value = [rational(rng) for _ in range(size)] if sort.shape else rational(rng)
            values[variable] = abs(value) if variable.name == "v" else value
    point = {variable: numbers(value) for variable, value in values.items()}
    if name == "inverse_unique" and rng.random() < 0.7:
        inverse = value_of(parse("inverse(A)", scope), Point(point))
        point |= {scope.variables["B"]: numbers(inverse)} if inverse else {}
    return Point(point), terms


def on_outcomes(term, terms):
    """`term` with these terms put in, and with what it says of measurable variables spelled out."""
    measurable = any(variable.sort.law == "measurable" for variable in term.free)
    if not measurable:
        return substitute(term, terms)
    if term.op not in OVER_OUTCOMES:
        return terms.get(term) or rebuild(term, [on_outcomes(arg, terms) for arg in term.args])
    kind, text = OVER_OUTCOMES[term.op]
    scope = declare(Scope(), {"B": kind})
    body = make("lambda", on_outcomes(term.args[0], terms), bound=(OUTCOME,))
    return substitute(parse(text, scope), {scope.variables["B"]: body})


def value_of(term, point):
    """None where it has no value."""
    with mp.workdps(30):
        try:
            return Interpreter(point, Budget(10)).evaluate(term)
        except NoValue:
            return None


def trials(name, true, others):
    """The values of `others` at random points at which all the formulas in `true` hold."""
    rng = random.Random(name)
    for _ in range(DRAWS):
        point, terms = drawn(name, rng)
        try:
            if all(value_of(on_outcomes(expand(formula), terms), point) for formula in true):
                yield (
                    [value_of(on_outcomes(expand(formula), terms), point) for formula in others],
                    point,
                    terms,
                )
        except CannotTell:
            continue


def conditions_of(name):
    return [part for hypothesis in schema_of(name).hypotheses for part in conjuncts(hypothesis)]


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_holds_at_many_informative_points(name):
    schema = schema_of(name)
    informative = parse(INFORMATIVE[name], Scope().with_variables(*schema.variables))
    seen = set()
    for (holds, tells), point, terms in trials(name, schema.hypotheses, [schema.statement, informative]):
        assert holds, (str(point), terms)
        seen |= {(str(point), *terms.values())} if tells else set()
        if len(seen) == POINTS:
            break
    assert len(seen) == POINTS


@pytest.mark.parametrize(
    ("name", "dropped"), [(name, part) for name in AXIOMS for part in conditions_of(name)], ids=str
)
def test_an_axiom_fails_without_a_side_condition(name, dropped):
    kept = [part for part in conditions_of(name) if part is not dropped]
    found = trials(name, [*kept, negation(dropped)], [schema_of(name).statement])
    assert any(not holds for (holds,), _, _ in found)
