"""The axioms on Haar measure and changes of law, by mpmath; and both evaluators against Monte Carlo."""

import random
from fractions import Fraction

import numpy as np
import pytest
from mpmath import mp

from numerics.problems import haar_rotation
from proofs_check import InputError, prove
from proofs_check.budget import Budget
from proofs_check.core.domains import necessary
from proofs_check.core.evaluation.evaluator import Evaluator
from proofs_check.core.facts import schema_of
from proofs_check.crosscheck.mpmath.arithmetic import NoValue
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.library.rotations import AXIOMS
from proofs_check.terms.binding import expand, substitute
from proofs_check.terms.build import conjuncts, number
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Outcomes, Point
from proofs_check.terms.scope import Scope

POINTS = 12
#: Functions, with random numbers for p and q. No symmetry of theirs makes an axiom hold.
FUNCTIONS = {
    "haar_invariant": {"f": "Lambda(M, (M[1, 1] + {p}*M[1, d])**2*(M[d, 1] + {q}*M[2, 2] + 1)**2)"},
    "haar_direction": {"f": "Lambda(u, (u[1] + {p}*u[d] + {q})**4)"},
    "sphere_by_parts": {"f": "Lambda(x, (x + {p})**5 + {q}*x)", "g": "Lambda(x, 5*(x + {p})**4 + {q})"},
    "normal_shift": {"f": "Lambda(u, (u[1] + {p})**3*exp({q}*u[d]))"},
    "same_law": {"f": "Lambda(x, Abs(x - {p}) + exp({q}*x))"},
}
CHANCES = tuple(map(Fraction, ["1/4", "1/8", "1/8", "1/2"]))


def exact(value):
    return tuple(map(exact, value)) if isinstance(value, list) else number(Fraction(value))


def holds(name, formulas, seed, **changed):
    """At a random point that meets the side conditions, but for the `changed` values."""
    rng, variables = random.Random(seed), schema_of(name).variables
    d = rng.randint(2, 3 if name.startswith("haar") else 4)

    def draw(count):
        return [Fraction(rng.choice([-5, -3, -2, 1, 2, 4]), rng.randint(1, 3)) for _ in range(count)]

    def reflection():
        u = np.array(draw(d))
        return np.eye(d, dtype=int) - 2 * np.outer(u, u) / (u @ u)

    turn, (x, y, z), (p, q) = (reflection() @ reflection()).tolist(), draw(3), draw(2)
    values = {"d": d, "R": turn, "a": turn[0] if name == "haar_direction" else draw(d), "b": draw(d)}
    values |= {"v": x * x, "X": [x, y, y, z], "Y": [y, x, x, z]} | FUNCTIONS[name] | changed
    scope, point, terms = Scope().with_variables(*variables), {}, {}
    for variable in (variable for variable in variables if variable.name in values):
        value = values[variable.name]
        if variable.sort.result:
            terms[variable] = parse(value.format(p=f"({p})", q=f"({q})"), scope, expected=variable.sort)
        else:
            point[variable] = Outcomes(exact(value)) if variable.random else exact(value)
    with mp.workdps(30):
        interpreter = Interpreter(Point(point, CHANCES), Budget(60))
        try:
            return all(interpreter.evaluate(substitute(formula, terms)) for formula in formulas)
        except NoValue:
            return False


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_holds_at_many_points(name):
    schema = schema_of(name)
    assert all(holds(name, [*schema.hypotheses, schema.statement], seed) for seed in range(POINTS))


BROKEN = {
    "haar_direction": {"d": 2, "a": [1, 1]},
    "sphere_by_parts": {"g": "Lambda(x, 4*(x + {p})**4)"},
    "normal_shift": {"v": 0},
    "same_law": {"X": [1, 2, 2, 3], "Y": [2, 1, 2, 3]},
}


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_needs_each_side_condition(name):
    schema = schema_of(name)
    *others, integrable = schema.hypotheses
    # Without the last, the statement itself has no value.
    assert expand(integrable) in map(expand, conjuncts(necessary(schema.statement)))
    assert len(others) == (name in BROKEN)
    for condition in others:
        assert not holds(name, [condition], 0, **BROKEN[name])
        assert not holds(name, [schema.statement], 0, **BROKEN[name])


def test_invariance_is_under_orthogonal_matrices_only():
    assert not holds("haar_invariant", [schema_of("haar_invariant").statement], 0, d=2, R=[[1, 1], [0, 1]])


@pytest.mark.parametrize("d", [1, 2, 3])
def test_both_evaluators_agree_with_sampled_matrices(d):
    rng = np.random.default_rng(d)
    U = np.array([haar_rotation(d, rng) for _ in range(4000)])
    scope = declare(Scope(), {"U": f"haar({d})"})
    sampled = {
        "U[1, 1]**4": U[:, 0, 0] ** 4,
        f"(U[1, 1]*U[{d}, {d}])**2": (U[:, 0, 0] * U[:, -1, -1]) ** 2,
        "trace(U @ U)": np.einsum("nij,nji->n", U, U),
        "det(U)": np.linalg.det(U),
        "(trace(U) + 1)**3": (np.einsum("nii->n", U) + 1) ** 3,
    }
    for text, values in sampled.items():
        mean = parse(f"Expectation({text})", scope)
        found = Interpreter(Point({}), Budget(60)).evaluate(mean)
        assert Fraction(str(Evaluator(Point({})).value(mean))) == found
        assert abs(found - values.mean()) <= 5 * values.std() / np.sqrt(len(U)) + 1e-12


TYPES = {"U": "haar(d)", "V": "haar(d)", "z": "normal_vector(d, 1)"}


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("Expectation(U[1, d]**2) == 1/d", "proved"),
        ("Expectation(trace(U @ V)**2) == 1", "proved"),
        ("Expectation(norm(U @ z)**2) == d", "proved"),
        ("Expectation(trace(U @ V.T)) == Expectation(trace(U @ U.T))", "refuted"),
        ("Expectation(U[1, 1]**4) == 1/d**2", "refuted"),
        ("Expectation(det(U)) == 1", "refuted"),
        ("Surely(U[0, 1] == 0)", "ill-defined"),
    ],
)
def test_a_claim_about_a_haar_matrix(statement, status):
    assert prove(statement, vars=TYPES).status == status


@pytest.mark.parametrize("kind", ["haar(0)", "haar(d, d)", "sequence(haar(d))"])
def test_a_bad_type_is_refused(kind):
    with pytest.raises(InputError, match="in the type of `U`"):
        declare(Scope(), {"U": kind})
