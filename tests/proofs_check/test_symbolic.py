"""SymPy's objects go in wherever a formula does, and come back out."""

import os
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from sympy import stats

from proofs_check import InputError, Section, check, mean_of, prove, step, to_sympy
from proofs_check.simulation.formulas import Unusable, number_at

FUZZ = int(os.environ.get("PROOFS_CHECK_FUZZ", "1"))
x, s, n, d = sp.Symbol("x"), sp.Symbol("s", positive=True), sp.Symbol("n"), sp.Symbol("d")
A, u, v = sp.MatrixSymbol("A", n, d), sp.MatrixSymbol("u", d, 1), sp.MatrixSymbol("v", d, 1)
j, k, T = sp.symbols("j k T", integer=True)
Z, W = stats.Normal("Z", x, s), stats.Normal("W", 0, 1)


def made(statement, **options):
    return Section("S", **options).claim("c", statement)


@pytest.mark.parametrize(
    "links",
    [
        [s, ("<=", s + x**2), step(("<", s + x**2 + 1))],
        [s, s <= s + x**2, s + x**2 + 1 > s + x**2],
        [s <= s + x**2, "< s + x**2 + 1"],
    ],
)
def test_the_links_of_a_chain(links):
    chain = Section("S").chain("c", *links)
    assert (chain.text, str(chain.hypotheses)) == ("s <= s + x**2 < s + x**2 + 1", "(s > 0,)")


def test_definitions_and_the_bounds_of_simulations_declare_their_symbols():
    f, t = sp.Function("f"), sp.Symbol("t", positive=True)
    claim = made(f(-1) > 0, let={f(t): t * s})
    assert (set(claim.scope.variables), str(claim.hypotheses)) == ({"s"}, "(s > 0,)")
    mean = mean_of(lambda rng, s: rng.uniform(0, s), "<=", s / 2, within=(0, s), over={"s": (1, 2)})
    assert str(Section("S").experiment("c", mean).hypotheses) == "(s > 0,)"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (sp.Trace(u.T * A.T * A * u) >= 0, "dot(u @ A.T @ A, u) >= 0"),
        (sp.Eq(u * v.T * u, sp.Trace(v.T * u) * u), "outer(u, v) @ u == dot(v, u)*u"),
        (sp.Eq((A.T * A) ** -2 * u, v), "inverse(A.T @ A) @ inverse(A.T @ A) @ u == v"),
        (A[0, d - 1] <= u[1, 0], "A[1, d] <= u[2]"),
        (sp.Eq(u.applyfunc(sp.exp), v), "Array(exp(u[i0]), (i0, 1, d)) == v"),
        (stats.Probability(Z > 1, W > 0) < stats.Variance(Z), "Probability(Z > 1, W > 0) < Variance(Z)"),
    ],
    ids=str,
)
def test_matrices_and_random_variables_are_read(value, text):
    assert made(value).text.replace("(", "").replace(")", "") == text.replace("(", "").replace(")", "")


def test_they_get_the_right_verdicts():
    section, sign = Section("S"), sp.Symbol("c", real=True)
    section.claim("second-moment", sp.Eq(stats.Expectation(Z**2), x**2 + s**2))
    section.claim("not-the-deviation", sp.Eq(stats.Variance(Z), s))
    section.claim("proper", stats.Variance(stats.Normal("Y", 0, sign)) >= sign**2 - sign)
    section.claim("gram", sp.Trace(u.T * A.T * A * u) >= 0)
    section.claim(
        "explicit", sp.Eq(sp.MatMul(sp.Matrix([[1, x], [0, 1]]), sp.Matrix([0, 1])), sp.Matrix([x, 1]))
    )
    refuted = [id for id, result in check(section, jobs=1).items() if result.status != "proved"]
    assert refuted == ["not-the-deviation"]


def test_dummies_of_one_name_stay_apart():
    first, second = (stats.Normal(sp.Dummy("z"), 0, 1) for _ in range(2))
    assert prove(sp.Eq(stats.Expectation(first * second), 0)).status == "proved"
    assert prove(sp.Dummy("t") >= sp.Dummy("t")).status == "refuted"


def test_a_dummy_may_be_the_parameter_of_a_definition():
    f, t = sp.Function("f"), sp.Dummy("t")
    assert check(made("f(2) == 4", let={f(t): t**2}), jobs=1)["c"].status == "proved"


def test_a_bound_dummy_is_named_alike_in_every_run_and_captures_nothing():
    t, free = sp.Dummy("t", integer=True), sp.Symbol("t_1")
    claim = made(sp.Eq(sp.Sum(t * free * x, (t, 1, 2)), 3 * free * x))
    assert claim.text == "Sum(t_2*t_1*x, (t_2, 1, 2)) == 3*t_1*x"
    assert check(claim, jobs=1)["c"].status == "proved"


@pytest.mark.parametrize(
    "value",
    [
        sp.Sum(k**2, (k, 1, T)),
        sp.Product(k**2 + 1, (k, 1, T)),
        sp.Sum(j * k + 1, (j, 2, k), (k, T, 1)),
        sp.Sum(T * sp.Sum(j, (j, 1, T)), (T, -4, T)),
    ],
    ids=str,
)
@pytest.mark.parametrize("least", [-4, 0, 1])
def test_reversed_limits_mean_what_they_do_to_sympy(value, least):
    side = made(sp.Eq(value, x), assume=[least <= T]).statement.args[0]
    for last in range(least, 5):
        assert number_at(side, dict.fromkeys(side.free, last)) == pytest.approx(value.subs(T, last).doit())


def test_a_range_that_the_hypotheses_keep_in_order_stays_as_written():
    total, text = sp.Sum(j, (j, k, T), (k, 2, T)), "Sum(Sum(j, (j, k, T)), (k, 2, T))"
    assert made(total >= 0, vars={"T": "integer"}, assume=["T > 0"]).text == f"{text} >= 0"
    assert Section("S").chain("c", total, ">= 0", assume=[T >= 1]).text == f"{text} >= 0"
    scope = made("a > 0", let={"a": total, sp.Function("f")(T): total}, assume=[T >= 1]).scope
    assert [str(scope.definitions[name].body) == text for name in "af"] == [True, False]
    assert prove(sp.Sum(k**2, (k, 1, T)) >= 0).status == "refuted"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: made(stats.Expectation(stats.Cauchy("C", 0, 1)) > 0), "law of `C` has no meaning"),
        (lambda: made(stats.Expectation(stats.given(W, W > 0)) > 0), "law of `W` has no meaning"),
        (lambda: made(stats.Expectation(Z + W, sp.Eq(W, 1)) > 0), "probability 0"),
        (lambda: made(stats.Expectation(stats.rv.RandomSymbol(x)) > 0), "has no law"),
        (lambda: made(stats.Covariance(W, stats.Normal("W", 0, 2)) > 0), "two different symbols"),
        (lambda: made(stats.Expectation(W) > 0, vars={"W": "normal(0, 2)"}), r"is normal\(0, 2\)"),
        (lambda: made(u[0, 0] > 0, vars={"u": "vector(n)"}), r"is vector\(n\)"),
        (lambda: made(u[-1, 0] > 0), "count entries from 0"),
        (lambda: made(sp.Trace((A.T * A) ** x) > 0), "whole number"),
        (lambda: made(sp.Eq(u, v.T, evaluate=False)), "differ in shape"),
        (lambda: made(sp.Sum(k * sp.Symbol("k"), (k, 1, 2)) > 4), "two different symbols"),
        (lambda: made(sp.Sum(sp.Symbol("k"), (k, 1, 2)) > 2), "two different symbols"),
        (lambda: made(sp.Integral(s * sp.Symbol("s"), (s, 0, 1)) > 0), "two different symbols"),
        (lambda: made(u[0, 0] > sp.MatrixSymbol("u", 1, d)[0, 0]), "two different symbols"),
        (lambda: made(sp.Function("f")(x) > sp.Function("f", real=True)(x)), "two different symbols"),
        (lambda: made(sp.Eq(sp.exp(u * v.T), sp.Symbol("B"))), "applyfunc"),
        (lambda: made(sp.Eq(sp.Sum(k * u * v.T, (k, 1, 2)) ** 2, sp.Symbol("B"))), "inside its sum"),
        (lambda: made(stats.Variance(stats.Normal(s, 0, 1)) > 0), "only that it is real"),
        (lambda: made(stats.Expectation(stats.Normal("V", [0, 0], sp.eye(2))[0]) > 0), "random vector"),
        (lambda: made(k**2 >= k, let={"k": "1/2"}), "`let` gives it another type"),
        (lambda: made(x > 0, let={sp.Function("f")(x + 1): x}), "a definition is of a symbol"),
        (lambda: made(sp.Symbol("p", prime=True) > x), "assumed prime"),
        (lambda: Section("S").chain("c", x, s <= 2 * x), "is no link"),
        (lambda: to_sympy(made("ForAll(k >= 1, (k, 1, 3))")).statement, "nothing that means `ForAll"),
        (lambda: to_sympy("x > 0"), "takes a claim"),
    ],
)
def test_what_has_no_counterpart_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.parametrize(
    "value",
    [
        sp.Function("f")(x) + sp.IndexedBase("a")[2] >= sp.Symbol("η", positive=True),
        sp.Eq(sp.Trace(u.T * v) * A.T * A, sp.Identity(d) + u * v.T),
        stats.Expectation(Z**2) >= stats.Probability(Z > W),
    ],
    ids=str,
)
def test_a_claim_comes_back_with_the_authors_symbols(value):
    assert to_sympy(made(value)).statement == value


def test_a_bound_variable_does_not_take_what_the_free_one_assumes():
    claim = made("Integral(Abs(s), (s, -1, 1)) <= Abs(s)", assume=[s < 5])
    assert to_sympy(claim).statement.doit() == sp.Le(1, s)


def test_a_witness_and_a_repair_come_back():
    wrong = sp.Eq(sp.Trace((u + v).T * (u + v)), sp.Trace(u.T * u) + sp.Trace(v.T * v))
    assert wrong.xreplace(to_sympy(prove(wrong)).witness).doit() == sp.false
    back = to_sympy(prove(sp.Ne(x**3 - x, 1)))
    assert sp.minimal_polynomial(back.witness[x], x) == x**3 - x - 1
    assert to_sympy(prove(sp.log(x) <= x - 1, suggest=True)).repairs == [
        sp.Implies(x > 0, sp.log(x) <= x - 1)
    ]


TYPES = {"x": "real", "y": "real", "n": "integer", "u": "vector(2)", "A": "matrix(2, 2)", "B": "matrix(3, 2)"}
# A capital letter in braces stands for a number, a vector or a matrix. The simplest forms come first.
FORMS = {
    "R": "x | y | n | 2 | (-3/2) | ({R} + {R}) | ({R} - {R}) | {R}*{R} | {R}/({R}) | ({R})**n | exp({R}) | "
    "sqrt({R}) | log({R}) | Abs({R}) | Max({R}, {R}) | Piecewise(({R}, x < y), ({R}, True)) | "
    "dot({V}, {V}) | norm({V}) | ({V})[2] | ({M})[1, 2] | trace({M}) | det({M}) | Sum(k*{R}, (k, 1, n))",
    "V": "u | ones(2) | basis(1, 2) | ({V} - {V}) | ({R}*{V}) | ({V}/({R})) | ({M} @ {V}) | ({V} @ {M}) | "
    "({V}*{V}) | exp({V}) | Array(i*{R}, (i, 1, 2))",
    "M": "A | eye(2) | (B.T @ B) | ({M} + {M}) | ({M} @ {M}) | {M}.T | inverse({M}) | outer({V}, {V})",
}


@st.composite
def texts(draw, kind="R", depth=3):
    forms = [form for form in FORMS[kind].split(" | ") if ("{" in form) == (depth > 0) or depth == 1]
    first, *rest = draw(st.sampled_from(forms)).split("{")
    return first + "".join(draw(texts(part[0], depth - 1)) + part[2:] for part in rest)


@settings(
    max_examples=40 * FUZZ,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(text=texts(depth=2) | texts(), n=st.integers(-1, 3), seed=st.integers(0, 99))
def test_a_round_trip_keeps_values(text, n, seed):
    numbers = (Fraction((seed + 7 * k * k) % 19 - 6, 4) for k in range(14))
    point = {"x": next(numbers), "y": next(numbers), "n": n, "u": [next(numbers), next(numbers)]}
    point |= {
        name: [[next(numbers), next(numbers)] for _ in range(rows)] for name, rows in [("A", 2), ("B", 3)]
    }

    def value(claim):
        side = claim.statement.args[0]
        return number_at(side, {variable: point[variable.name] for variable in side.free})

    claim = made(f"{text} == 0", vars=TYPES)
    try:
        expected = value(claim)
    except Unusable:
        assume(False)
    there = to_sympy(claim).statement
    assume(not there.has(sp.I, sp.zoo, sp.nan))  # What SymPy makes of log(-1) in a case that is not reached.
    assert value(made(there, vars=TYPES)) == pytest.approx(expected)
    explicit = {
        it: sp.ImmutableMatrix(point[it.name]) if it.is_Matrix else sp.S(point[it.name])
        for it in there.free_symbols
    }
    plain = there.lhs.xreplace(explicit).replace(
        lambda it: isinstance(it, sp.MatrixExpr), lambda it: it.as_explicit()
    )
    assert complex(plain.doit()) == pytest.approx(expected)
