"""The normal form of matrices keeps every value, wherever what is given holds."""

from fractions import Fraction

import pytest

from proofs_check.budget import Budget
from proofs_check.core.check import premises
from proofs_check.core.sequent import Rejected, Sequent
from proofs_check.core.structure.words import algebra_of
from proofs_check.crosscheck.mpmath.arithmetic import NoValue
from proofs_check.crosscheck.mpmath.interpreter import Interpreter
from proofs_check.terms.binding import expand
from proofs_check.terms.build import TRUE, eq, number
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.point import Point
from proofs_check.terms.scope import Scope

TYPES = dict.fromkeys("ASU", "matrix(d, d)") | dict.fromkeys("xyw", "vector(d)")
SCOPE = declare(Scope(), TYPES | {"X": "matrix(n, d)", "c": "real", "e": "real"})
RIDGE = "(X.T @ X + c*eye(d))"
GIVEN = ["d >= 1", "c != 0", "S == S.T", "U.T @ U == eye(d)", "w == A @ x - y"]
GIVEN += [f"inverse({RIDGE}) @ {RIDGE} == eye(d)", f"{RIDGE} @ inverse({RIDGE}) == eye(d)"]
GIVEN += ["inverse(A) @ A == eye(d)"]
#: The leaves, and the larger forms, of numbers, vectors and matrices.
FORMS = {
    "s": ("c|e|2|d", "dot({v}, {v})|trace({m})|det({m})|{s}*{s}|{s}/c|{s} - {s}|norm({v})**2|{v} @ {m} @ {v}"
          "|norm({m}, 'fro')**2|Sum({v}[i]*{v}[i], (i, 1, d))|{m}[1, d]|Sum(e*{s}, (k, 1, 2))"),
    "v": ("x|y|w", "{m} @ {v}|{v} @ {m}|{v} + {v}|{s}*{v}|{v}*{v}|-{v}/c"
          "|Sum(k*{v}, (k, 2 - 1, d - 1 + d))|Array(i*{s}, (i, 1, d))"),
    "m": (f"A|S|U|eye(d)|inverse(A)|inverse({RIDGE})|X.T @ X|diag(x)",
          "{m} @ {m}|{m} @ {m} @ {m}|{m}.T|{m} - {m}|{s}*{m}|outer({v}, {v})|diag({v})|inverse({m})"),
}  # fmt: skip


def read(text):
    return expand(parse(text, SCOPE))


def formula(rng, kind, depth):
    first, *rest = rng.choice(FORMS[kind][depth > 0 and rng.random() < 0.85].split("|")).split("{")
    return "(" + first + "".join(formula(rng, part[0], depth - 1) + part[2:] for part in rest) + ")"


def interpreter(rng):
    d, n = rng.choice([1, 2, 2, 3]), rng.randint(1, 3)

    def array(*shape):
        return [array(*shape[1:]) for _ in range(shape[0])] if shape else Fraction(rng.randint(-3, 3))

    def exact(value):
        return tuple(map(exact, value)) if isinstance(value, list) else number(Fraction(value))

    def at(values):
        return Interpreter(Point({SCOPE.variables[k]: exact(it) for k, it in values.items()}), Budget(10))

    values = {"d": d, "n": n, "c": rng.choice([2, Fraction(1, 2)]), "e": rng.randint(-1, 1), "X": array(n, d)}
    values |= {"A": array(d, d), "x": array(d), "y": array(d)}
    mirror = "(eye(d) - 2*outer({0}, {0})/dot({0}, {0}))"
    turn = " @ ".join(mirror.format(f"({u} + ones(d)/2)") for u in "xy")
    for name, text in {"S": "A + A.T", "U": turn, "w": "A @ x - y"}.items():
        values[name] = at(values).evaluate(read(text))
    return at(values)


def test_a_term_equals_its_normal_form(fuzz):
    givens = tuple(map(read, GIVEN))
    algebra = algebra_of(givens)

    def compare(rng):
        term, at = read(formula(rng, rng.choice("ssvm"), 3)), interpreter(rng)
        try:
            assert all(map(at.evaluate, givens))
            at.evaluate(term)
            normal = algebra.term(algebra.array(term), term.shape) if term.shape else algebra.simplified(term)
        except (NoValue, Rejected):
            return False
        assert at.evaluate(eq(term, normal)), (term, normal)
        return True

    compared = fuzz(compare, 60, size=128, batch=10)
    assert sum(compared) > len(compared) / 2


def settles(goal, *given):
    givens = tuple(map(read, given))
    return premises(Sequent(givens, read(goal)), "words", *givens)[0].goal is TRUE


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("c*A/c == A", "c != 0"),
        ("trace(eye(d))*A == d*A", "d >= 1"),
        ("dot(x, S @ y)*A == dot(y, S @ x)*A", "S == S.T"),
        ("inverse(A) @ A @ x == x", "inverse(A) @ A == eye(d)"),
    ],
)
def test_an_identity_needs_what_is_given(goal, given):
    assert settles(goal, given)
    assert not settles(goal)


def test_an_equation_is_not_divided_by_what_may_be_zero():
    assert settles("A == S", "c != 0", "c*A == c*S")
    assert not settles("A == S", "c*A == c*S")


def test_what_is_given_of_a_variable_does_not_reach_a_bound_one():
    algebra = algebra_of((read("x == y"),))
    assert algebra.simplified(read("ForAll(A @ x == A @ y, (w, vector(d)))")).args[0] is TRUE
    assert algebra.simplified(read("ForAll(A @ x == A @ y, (x, vector(d)))")).args[0] is not TRUE


def test_an_entry_that_may_lie_outside_its_vector_is_left_alone():
    algebra = algebra_of((read("x == y"),))
    for limits, same in (("1, d", True), ("0, d", False), ("1, n", False)):
        left, right = (algebra.simplified(read(f"Sum({u}[i], (i, {limits}))")) for u in "xy")
        assert (left is right) == same


def test_only_a_hypothesis_can_be_given():
    with pytest.raises(Rejected, match="no hypothesis"):
        premises(Sequent((), read("A == S")), "words", read("A == S"))


def test_the_name_of_an_index_and_the_spelling_of_a_limit_do_not_matter():
    assert settles("A @ Array(i*c, (i, 1, d)) == A @ Array(j*c, (j, 1, d))")
    assert not settles("A @ Array(i*c, (i, 1, d)) == A @ Array(d*c, (j, 1, d))")
    assert settles("Sum(k*A, (k, 1, n - 1 + 1)) == Sum(k*A, (k, 1, n))")
    assert not settles("Sum(k*A, (k, 1, n - 1)) == Sum(k*A, (k, 1, n))")


def test_a_rule_that_nests_sums_without_end_is_rejected():
    total = "Sum(k*dot(x, y), (k, 1, d))"
    with pytest.raises(Rejected, match="normal form"):
        algebra_of((read(f"x == {total}*w"),)).simplified(read(total))
