from fractions import Fraction

import pytest

from proofs_check import InputError
from proofs_check.terms.declarations import declare, define
from proofs_check.terms.parser import MAX_DIGITS, parse, parse_formula
from proofs_check.terms.scope import Scope
from proofs_check.terms.syntax import MAX_LENGTH, MAX_NESTING

TYPES = {"n": "integer", "a": "sequence", "f": "function", "Z": "normal(0, 1)"}
TYPES |= {"u": "vector(d)", "v": "vector(n)", "A": "matrix(n, d)"}
SCOPE = declare(Scope(undeclared_are_real=True), TYPES)


def read(text):
    return parse(text, SCOPE)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("x^2", "x**2"),
        ("x² + y⁻¹", "x**2 + y**-1"),
        ("ln(x) = abs(y)", "log(x) == Abs(y)"),
        ("0 ≤ x ≠ 1", "0 <= x != 1"),
        ("η·σ − λ ≥ π", "eta*sigma - lambda >= pi"),
        ("\ufeffx\u00a0+\t1\r\n", "x + 1"),
        ("max(x, y) + ceil(x) + arctan(x)", "Max(x, y) + ceiling(x) + atan(x)"),
        ("n!", "factorial(n)"),
        ("(x > 0) & (y > 0)", "x > 0 and y > 0"),
        ("-x**2", "-(x**2)"),
        ("x**y**z", "x**(y**z)"),
        ("x/y/z", "(x/y)/z"),
        ("x/y*z", "(x/y)*z"),
        ("2**-x*y", "(2**(-x))*y"),
    ],
)
def test_formulas_as_people_type_them(typed, clean):
    assert read(typed) is read(clean)


@pytest.mark.parametrize(
    "text", ["x/x", "sqrt(x)**2", "exp(log(x))", "y + x - x", "0.10*x", "(x*y)*z", "x != 0"]
)
def test_a_formula_is_kept_as_written(text):
    assert str(read(text)) == text


@pytest.mark.parametrize(
    ("text", "value"), [("0.1", "1/10"), ("2.5e-3", "1/400"), (".5", "1/2"), ("1E2", "100")]
)
def test_decimals_are_exact(text, value):
    assert read(text).value == Fraction(value)


@pytest.mark.parametrize("name", ["I", "S", "N", "O", "Q", "beta", "gamma", "zeta", "lambda"])
def test_names_that_sympy_reserves_are_variables(name):
    assert read(name).op == "var"


def test_eulers_number_gives_way_to_a_declaration():
    assert read("E").op == "E"
    assert parse("E", declare(Scope(), {"E": "real"})).op == "var"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("2x > 0", r"as in 2\*x \(column 2"),
        ("e**x > 0", r"write exp\(x\)"),
        ("|x| > 0", r"Abs\(x\)"),
        ("x > 0,5", "decimal has a point"),
        (r"\eta > 0", "not LaTeX"),
        ("sqr(x) > 0", "unknown function `sqr`.*`sqrt`"),
        ("(x + 1 > 0", "ends too early"),
        ("", "ends too early"),
        ("x + 1", "needs a relation"),
        ("x < oo", "infinity"),
        ("n(x) > 0", "not a function"),
        ("x! > 0", "needs integers"),
        ("n!! > 0", "ambiguous"),
        ("u + v == u", "one shape"),
        ("u <= u", "no order"),
        ("dot(u, v) > 0", "one size"),
        ("A @ v == v", "inner sizes"),
        ("A*A == A", "A @ B"),
        ("trace(A) > 0", "square"),
        ("a[x] > 0", "must be an integer"),
        ("x[1] > 0", "declare it"),
        ("Sum(a[t], (t, 1, x)) > 0", "must be integers"),
        ("Sum(u[d], (d, 1, 2)) > 0", "depends on the bound variable"),
    ],
)
def test_a_bad_formula_gets_its_cause(text, advice):
    with pytest.raises(InputError, match=advice):
        parse_formula(text, SCOPE)


def test_text_is_never_run(tmp_path):
    trace = tmp_path / "ran"
    with pytest.raises(InputError):
        read(f"open('{trace}', 'w')")
    assert not trace.exists()


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("x" * (MAX_LENGTH + 1), "characters"),
        ("(" * 200 + "x" + ")" * 200, "nested"),
        ("-" * 5000 + "x", "nested"),
        ("x" + "**x" * 5000, "nested"),
        ("x" + "/x" * 5000, "deep"),
        ("9" * (MAX_DIGITS + 1), "digits"),
        ("1e999999999", "digits"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text, limit):
    with pytest.raises(InputError, match=limit):
        read(text)


def test_input_within_the_limits_is_read():
    assert len(read(" + ".join(["x"] * 5000)).args) == 5000
    assert read("(" * (MAX_NESTING - 1) + "x" + ")" * (MAX_NESTING - 1)) is read("x")
    assert read("9" * MAX_DIGITS).value == 10**MAX_DIGITS - 1
    assert read("9**9**9").op == "pow"


@pytest.mark.parametrize(
    ("types", "cause"),
    [
        ({"x": "quaternion"}, "not a type"),
        ({"x": 1}, "must be text"),
        ({"u": "vector(0)"}, "at least 1"),
        ({"u": "vector(x)", "x": "real"}, "must be an integer"),
        ({"η": "real", "eta": "real"}, "twice"),
        ({"2x": "real"}, "cannot name"),
    ],
)
def test_a_bad_declaration_gets_its_cause(types, cause):
    with pytest.raises(InputError, match=cause):
        declare(Scope(), types)


def test_an_undeclared_name_is_an_error_where_declarations_are_required():
    scope = define(declare(Scope(), {"sigma": "real"}), "tau", "sigma**2")
    with pytest.raises(InputError, match="did you mean `sigma`"):
        parse("sigm + tau", scope)
