import pytest
import sympy

from proofs_check.errors import InputError
from proofs_check.terms.declarations import declare
from proofs_check.terms.parser import parse
from proofs_check.terms.scope import Scope
from proofs_check.terms.symbolic import declarations, from_sympy, text_of, to_sympy

x, y = sympy.symbols("x y", real=True)
n, k = sympy.symbols("n k", integer=True)
SCOPE = declare(Scope(undeclared_are_real=True), {"n": "integer", "f": "function", "a": "sequence"})


@pytest.mark.parametrize(
    "value",
    [
        sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi),
        sympy.E * x ** sympy.Rational(-2, 3) - 1 / y,
        sympy.Eq(sympy.Max(x, y), sympy.Abs(x)),
        sympy.Or(sympy.Ne(x, 0), sympy.And(y > 1, y <= 2)),
        sympy.Implies(x > 0, sympy.erfc(x) < 1),
        sympy.Piecewise((x, x > 0), (y, True)),
        sympy.binomial(n, 2) + sympy.factorial(n) + sympy.ceiling(x),
        sympy.Derivative(sympy.sin(x * y), x),
        sympy.Function("f", real=True)(x) + sympy.IndexedBase("a", real=True)[n],
    ],
    ids=str,
)
def test_an_object_comes_back_unchanged(value):
    assert to_sympy(from_sympy(value, SCOPE)) == value


def test_a_sum_with_reversed_limits_stays_empty():
    total = to_sympy(parse("Sum(k, (k, 5, n))", SCOPE))
    assert [total.subs(n, last).doit() for last in (1, 6)] == [0, 11]


def test_assumptions_become_hypotheses():
    p, m = sympy.Symbol("p", positive=True), sympy.Symbol("m", integer=True, nonnegative=True)
    entry, call = sympy.IndexedBase("a")[k], sympy.Function("f")(x)
    assert declarations([p**m > call, sympy.Sum(entry, (k, 1, m)) > 0]) == (
        {"f": "function", "m": "integer", "p": "real", "x": "real", "a": "sequence"},
        ["m >= 0", "p > 0"],
    )


@pytest.mark.parametrize("name", ["E", "I", "S", "N", "O", "Q", "beta", "gamma", "zeta", "lambda"])
def test_the_names_that_sympy_reserves_are_variables(name):
    value = sympy.Symbol(name, real=True) + sympy.E
    assert to_sympy(from_sympy(value, declare(Scope(), declarations([value])[0]))) == value


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (x <= 0.1, r"Rational\('0.1'\)"),
        (x + sympy.I, "no meaning"),
        (sympy.Symbol("x + 1"), "cannot name"),
        (sympy.Symbol("pi"), "cannot name"),
        ((x + 1) ** 2 == x**2 + 2 * x + 1, "already evaluated"),
        ("__import__('os')", "not str"),
    ],
    ids=str,
)
def test_what_would_be_misread_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        text_of(value)


@pytest.mark.parametrize(
    "value",
    [
        x + sympy.Symbol("x", positive=True),
        sympy.Symbol("p", prime=True),
        sympy.Symbol("q", rational=True),
        sympy.Function("f", positive=True)(x),
    ],
    ids=str,
)
def test_an_assumption_is_never_lost(value):
    with pytest.raises(InputError):
        declarations([value])


def test_vectors_are_refused():
    with pytest.raises(InputError):
        to_sympy(parse("dot(u, u)", declare(Scope(), {"u": "vector(d)"})))
