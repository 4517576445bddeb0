import pytest
import sympy

from proofs_check import Section, prove
from proofs_check.claims.formulas import with_symbols
from proofs_check.claims.jsonl import claim_of
from proofs_check.errors import InputError
from proofs_check.terms.declarations import declare
from proofs_check.terms.from_sympy import from_sympy, unknowns
from proofs_check.terms.parser import parse
from proofs_check.terms.printer import show_sort
from proofs_check.terms.scope import Scope
from proofs_check.terms.to_sympy import to_sympy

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
    assert to_sympy(parse(from_sympy(value), SCOPE)) == value


def test_a_sum_with_reversed_limits_stays_empty():
    total = to_sympy(parse("Sum(k, (k, 5, n))", SCOPE))
    assert [total.subs(n, last).doit() for last in (1, 6)] == [0, 11]


def test_assumptions_become_hypotheses():
    p, m = sympy.Symbol("p", positive=True), sympy.Symbol("m", integer=True, nonnegative=True)
    entry, call = sympy.IndexedBase("a")[k], sympy.Function("f")(x)
    claim = claim_of("c", p**m > call, assume=[sympy.Sum(entry, (k, 1, m)) > 0])
    types = {name: show_sort(variable.sort) for name, variable in claim.scope.variables.items()}
    assert types == {"f": "function", "m": "integer", "p": "real", "x": "real", "a": "sequence"}
    assert list(map(str, claim.hypotheses)) == ["m >= 0", "p > 0", "Sum(a[k], (k, 1, m)) > 0"]


@pytest.mark.parametrize(
    ("symbol", "hypotheses"),
    [
        (sympy.Idx("i", (1, 5)), ["i >= 1", "i <= 5"]),
        (sympy.Idx("i", sympy.Symbol("d", integer=True, positive=True)), ["i >= 0", "i <= d - 1", "d > 0"]),
        (sympy.Idx("i", (2, sympy.oo)), ["i >= 2"]),
        (sympy.Idx(sympy.Symbol("i", integer=True, positive=True)), ["i > 0"]),
        (sympy.Symbol("s", negative=False), ["s >= 0"]),
        (sympy.Symbol("s", extended_positive=True), ["s > 0"]),
        (sympy.Symbol("s", zero=False), ["s != 0"]),
        (sympy.Symbol("s", integer=True, even=False), ["s != 0", "s != 2*floor(s/2)"]),
    ],
    ids=str,
)
def test_a_symbol_keeps_its_range(symbol, hypotheses):
    assert list(map(str, claim_of("c", sympy.sin(symbol) <= y).hypotheses)) == hypotheses


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (sympy.Ne(x > 0, y > 0), "Not(Implies(y > 0, x > 0) and Implies(x > 0, y > 0))"),
        (sympy.Eq(x > 0, y > 0), "Implies(y > 0, x > 0) and Implies(x > 0, y > 0)"),
        (-x * y / 2 - sympy.Rational(1, 3) < 2**-x * y, "-x*y/2 - 1/3 < y/2**x"),
        (sympy.Eq(sympy.exp(x), 1 + x + sympy.O(x**2)), "exp(x) == 1 + x + O(x**2, (x, 0))"),
        (sympy.Mul(y, 1 / sympy.UnevaluatedExpr(x / 2)) > 0, "y*(x/2)**(-1) > 0"),
    ],
    ids=str,
)
def test_a_tree_keeps_its_structure(value, text):
    assert claim_of("c", value).text == text


def test_a_name_of_the_author_and_one_of_sympy_stay_apart():
    own = claim_of("c", sympy.Eq(sympy.Function("sin")(x), sympy.sin(x))).statement
    assert [side.op for side in own.args] == ["apply", "sin"]
    defined = Section("", let={"a": sympy.Symbol("E") + 1}).claim("c", "a > 0")
    assert [variable.name for variable in defined.statement.free] == ["E"]
    with pytest.raises(InputError, match="no meaning"):
        claim_of("c", sympy.zeta(x) > 0, vars={"zeta": "function"})
    assert claim_of("c", sympy.gamma(x) > 0, vars={"Gamma": "function"}).statement.args[0].op == "Gamma"


@pytest.mark.parametrize("value", [(x + 1) ** 2 == x**2 + 2 * x + 1, sympy.Eq(x / x, 1)], ids=str)
def test_what_was_evaluated_on_the_way_gets_no_verdict(value):
    with pytest.raises(InputError, match="already evaluated"):
        Section("").claim("c", value)


def test_a_hypothesis_that_sympy_evaluated_refutes_nothing():
    assert prove("p > 0", assume=[sympy.Symbol("p", positive=True) > 0]).status == "unknown"
    assert prove("p > 0").status == "refuted"


@pytest.mark.parametrize("name", ["E", "I", "S", "N", "O", "Q", "beta", "gamma", "zeta", "lambda"])
def test_the_names_that_sympy_reserves_are_variables(name):
    value = sympy.Symbol(name, real=True) + sympy.E
    assert to_sympy(parse(from_sympy(value), with_symbols(Scope(), [value])[0])) == value


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (x <= 0.1, r"Rational\('0.1'\)"),
        (x + sympy.I, "no meaning"),
        (sympy.Symbol("x + 1"), "cannot name"),
        (sympy.Symbol("pi"), "cannot name"),
        (sympy.O(x, (x, 1)), "tends to 0"),
        (sympy.Mod(n, 2), "no meaning"),
        ("__import__('os')", "not str"),
    ],
    ids=str,
)
def test_what_would_be_misread_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        from_sympy(value)


@pytest.mark.parametrize(
    "value",
    [
        x + sympy.Symbol("x", positive=True),
        sympy.Symbol("p", prime=True),
        sympy.Symbol("q", rational=True),
        sympy.Function("f", positive=True)(x),
        sympy.IndexedBase("a", integer=True)[n],
        sympy.Symbol("z", complex=True),
        sympy.Symbol("m", integer=True, prime=False),
        sympy.Symbol("η") + sympy.Symbol("eta"),
    ],
    ids=str,
)
def test_an_assumption_is_never_lost(value):
    with pytest.raises(InputError):
        unknowns([value])
